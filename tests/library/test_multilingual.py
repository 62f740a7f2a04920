import pytest
from library.shelf import write_captions

from earmark import ModelError

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TALKS = {
    "arzt": [
        "Guten Abend und herzlich willkommen zu unserer Sendung.",
        "Der Arzt hat dem Kind gegen das Fieber ein Medikament verschrieben.",
    ],
    "bahn": [
        "Der Zug nach Hamburg hatte wegen eines Sturms zwei Stunden Verspätung.",
        "Wir sind dann mit dem Bus gefahren.",
    ],
    "garden": ["We planted roses and tulips along the garden wall."],
}


def test_other_languages_go_by_words_until_an_encoder_is_named(library, archive):
    for name, cues in TALKS.items():
        write_captions(archive / f"{name}.vtt", cues)
    library.index(archive, threads=1)
    question = "Doktor behandelt kranken Jungen"
    assert library.search(question) == []
    assert library.search("Warum hatte der Zug so viel Verspätung?")[0].source.endswith("bahn.vtt")

    with pytest.raises(ModelError, match=r"it lacks config\.json"):
        library.index(encoder=archive)
    assert len(library.index(encoder=ENCODER, threads=1).encoded) == 2
    for query in (question, "a doctor treats a sick child"):
        [hit] = library.search(query)
        assert (hit.match, hit.start, hit.text[:8]) == ("meaning", 5, "Der Arzt")
    assert library.search("Mondlandung") == []
    assert library.search("growing flowers")[0].source.endswith("garden.vtt")

    write_captions(archive / "brot.vtt", ["Der Bäcker knetet den Teig und schiebt das Brot in den Ofen."])
    report = library.index(archive, threads=1)
    assert (len(report.added), report.encoded) == (1, [])
    assert library.search("baking bread")[0].source.endswith("brot.vtt")
    library.index(encoder="none")
    assert library.search(question) == []
