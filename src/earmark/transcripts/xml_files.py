"""Read transcripts in XML."""

from collections import defaultdict
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from earmark.core.errors import InputError
from earmark.core.records import Transcript
from earmark.transcripts.elan import read_elan
from earmark.transcripts.timed_lists import read_timed_list
from earmark.transcripts.ttml import read_ttml
from earmark.transcripts.values import UnknownFormatError, expecting
from earmark.transcripts.youtube import read_srv3


def read_xml(text: str, tier: str | None) -> Transcript:
    root = _parse(text)
    with expecting("XML"):
        if root.tag == "tt":
            return read_ttml(root)
        if root.tag == "annotation_document":
            return read_elan(root, tier)
        if root.tag == "timedtext" and root.find(".//text") is None:
            return read_srv3(root)
        if transcript := read_timed_list(_as_json(root)):
            return transcript
    raise UnknownFormatError(f"XML of an unknown kind (<{root.tag[:40]}>): not a transcript")


def _parse(text: str) -> Element:
    """The tree, with names in lower case and without namespaces."""
    # No transcript needs entities, and a few lines of them can unfold into gigabytes.
    if "<!ENTITY" in text:
        raise InputError("XML that declares entities of its own, which Earmark does not expand")
    try:
        root = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise InputError(f"damaged or cut-off XML at line {error.position[0]}") from error
    for element in root.iter():
        element.tag = _local(element.tag)
        element.attrib = {_local(name): value for name, value in element.items()}
    return root


def _local(name: str) -> str:
    return name.rpartition("}")[2].lower()


def _as_json(element: Element) -> Any:
    """Attributes, and children that hold only text, become fields; other children become lists."""
    fields: dict[str, Any] = defaultdict(list)
    for child in element:
        fields[child.tag].append(_as_json(child))
    fields = {
        tag: found[0] if len(found) == 1 and isinstance(found[0], str) else found
        for tag, found in fields.items()
    }
    if (element.text or "").strip() or any((child.tail or "").strip() for child in element):
        text = " ".join(element.itertext())
        return {**element.attrib, "text": text} if element.attrib else text
    return element.attrib | fields
