"""Short talks, with room for a word to be misheard."""

from earmark import Transcript, Word

PRISON = """Newgate prison held both felons and debtors in the eighteenth century. The debtors lived in
their own wards, apart from the felons. Many debtors owed only a few shillings to their creditors. A steward
kept order among the {0}, and the keeper of the prison sold them beer. Felons and {0} paid fees for their
beds, and poor debtors begged at the gate. Parliament later passed an act for the relief of insolvent debtors,
and the prison was rebuilt."""

STORAGE = """{0} is a distributed storage system. It keeps objects on a cluster of cheap servers, and {0}
copies each object to several disks. When a disk fails, {1} moves the data by itself. Clients reach {0} as a
block device or as a file system. The monitors of a {1} cluster agree on a map of the storage nodes."""

NAMES = """The linguist Ngozi Okonkwo-Adeyemi spent ten years recording the Tsafiki language in Ecuador. She
worked with the storyteller Catalina Aguavil, whose family has lived near the Toachi river for generations.
Their dictionary of Tsafiki lists the names of plants, birds and medicines. Aguavil now teaches the language
to children at the village school, and Okonkwo-Adeyemi is writing a grammar with her student Przemek
Szczepanik."""


def spoken(text, unsure=(), language="en"):
    """As a recogniser would give it, sure of every word but those in `unsure`."""
    words = (
        Word(
            word,
            0.4 * place,
            0.4 * place + 0.35,
            0.03 if word.strip(".,") in unsure else 0.9 + place % 10 / 101,
        )
        for place, word in enumerate(text.split())
    )
    return Transcript(tuple(words), language)


def texts(result):
    return [phrase.text for phrase in result.keyphrases]


def repairs(transcript):
    return {(word.heard, word.text) for word in transcript.words if word.heard}
