"""Short texts written for these tests."""

NOTICES = """Before we start, a few notices. The homework deadline has moved to Friday. Office hours are
in room twelve this week, because the lift is broken. Please register for the midterm on the course
website, and bring your student card. The parking permits have come, and you can fetch them at the front
desk."""

ENZYMES = """Enzymes are proteins that speed up chemical reactions. An enzyme binds its substrate at the
active site. The shape of the active site decides which substrate fits, and so each enzyme does one job.
By holding the substrate, the enzyme lowers the activation energy of the reaction. With less activation
energy needed, the reaction rate climbs. Heat raises the reaction rate too, until the enzyme unfolds and
the active site is lost. We call that denaturation. Acid causes denaturation as well, which is why the
enzymes of the stomach are so unusual."""

INHIBITORS = """Finally, some molecules block an enzyme. A competitive inhibitor sits where the substrate
should go. Add more substrate and the competitive inhibitor is pushed out. Many drugs are competitive
inhibitors, and penicillin is a famous case."""

TREES = """A decision tree asks one question at each node. Decision Trees are easy to read. To grow a
decision tree we pick the split with the best information gain. Deep decision trees overfit the training
data, so we prune the decision tree, or we average many trees in a random forest. A random forest is
harder to read, and it needs more training data."""

SOLAR_POWER = {
    "fr": (
        "panneaux solaires",
        """Les panneaux solaires transforment la lumière du soleil en électricité. Dans le sud, les
        panneaux solaires couvrent déjà de nombreux toits. Une batterie garde l'électricité pour la nuit,
        et le prix des panneaux solaires baisse chaque année.""",
    ),
    "de": (
        "Solarzellen",
        """Solarzellen verwandeln das Licht der Sonne in Strom. Im Süden bedecken Solarzellen schon viele
        Dächer. Eine Batterie speichert den Strom für die Nacht, und es geht um den Preis der
        Solarzellen, der jedes Jahr sinkt.""",
    ),
    "es": (
        "paneles solares",
        """Los paneles solares convierten la luz del sol en electricidad. En el sur, los paneles solares
        ya cubren muchos tejados. Una batería guarda la electricidad para la noche, y el precio de los
        paneles solares baja.""",
    ),
    "pt": (
        "painéis solares",
        """Os painéis solares transformam a luz do sol em eletricidade. No sul, os painéis solares já
        cobrem muitos telhados. Uma bateria guarda a eletricidade para a noite, e o preço dos painéis
        solares não para de cair.""",
    ),
    "it": (
        "pannelli solari",
        """I pannelli solari trasformano la luce del sole in elettricità. Nel sud i pannelli solari
        coprono già molti tetti. Una batteria conserva l'elettricità per la notte, e il prezzo dei
        pannelli solari scende ogni anno.""",
    ),
    "nl": (
        "zonnepanelen",
        """De zonnepanelen zetten het licht van de zon om in stroom. In het zuiden liggen al op veel
        daken zonnepanelen. Een batterij bewaart de stroom voor de nacht, en de prijs van zonnepanelen
        daalt elk jaar.""",
    ),
    "ru": (
        "солнечные панели",
        """Сегодня солнечные панели превращают свет в электричество. На юге солнечные панели уже
        покрывают многие крыши. Аккумулятор хранит электричество на ночь, а цена солнечных панелей падает
        с каждым годом.""",
    ),
    "zh": (
        "太阳能电池",
        "太阳能电池把阳光变成电力。在南方，太阳能电池已经覆盖了很多屋顶。蓄电池可以储存电力，而太阳能电池的价格每年都在下降。",
    ),
    "ja": (
        "太陽電池",
        "太陽電池は光を電気に変えます。南部では太陽電池が多くの屋根を覆っています。バッテリーは電気を蓄え、太陽電池の価格は毎年下がっています。",
    ),
}
