"""The bytes of a file that are no sound: tags, indexes and a container's own framing, told from damage."""

import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from earmark.core.types import StrPath

MUCH_BYTES = 6000
"""More than an encoder's header and the usual padding."""

TAG = re.compile(rb"ID3[\x02-\x04]\x00.(?P<id3>[\x00-\x7f]{4})|APETAGEX.{4}(?P<ape>.{4})", re.DOTALL)
_INDEX = re.compile(
    rb"moov|mfra|sidx|udta|uuid|free|skip"  # MP4
    rb"|idx1|ix\d\d|JUNK|LIST"  # AVI and WAV
    rb"|\x1c\x53\xbb\x6b|\x12\x54\xc3\x67|\x19\x41\xa4\x69"  # Matroska's cues, tags and attachments
    rb"|\x90\x08\x00\x33\xb1\xe5"  # ASF
)
_FIRST_CHUNK = re.compile(rb"movi(?:\d\d[a-z_]{2}|ix\d\d|JUNK|LIST)")
_TRANSPORT_PACKETS = ((188, 0), (192, 0), (192, 4), (204, 0))  # Their size, and the place of the sync byte.
_PROGRAM_PACKET = re.compile(
    rb"\0{2,22}\x01(?:\xba[\x20-\x2f].{7}|\xba[\x40-\x7f].{9}\xff{0,7}|\xb9|[\xbb-\xff](?P<size>..))",
    re.DOTALL,
)


@contextmanager
def mapped(path: StrPath) -> Iterator[mmap.mmap]:
    with Path(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        yield content


def read_at(path: StrPath, place: int, size: int) -> bytes:
    with Path(path).open("rb") as file:
        file.seek(place)
        return file.read(size)


def tag_end(tag: re.Match[bytes] | None) -> int:
    """Where a match of `TAG` ends, with any cover in it; zero for no match."""
    if tag is None:
        return 0
    if tag["ape"]:
        return tag.start() + 32 + int.from_bytes(tag["ape"], "little")
    return tag.end() + sum(byte << 7 * place for place, byte in enumerate(reversed(tag["id3"])))


def has_index_or_tag(content: bytes) -> bool:
    return bool(_INDEX.search(content) or TAG.search(content))


def has_first_chunk(path: StrPath, before: int) -> bool:
    """Whether an AVI file's list of sound and pictures begins as it should."""
    with mapped(path) as content:
        return _FIRST_CHUNK.search(content, 0, before) is not None


def is_whole(path: StrPath, kind: str, first: int, stop: int) -> bool:
    """Whether an MPEG stream's framing is unbroken from one place up to a packet. Other kinds cannot tell.

    These streams hold any amount of padding and tables, so bytes outside packets prove nothing.
    """
    if kind not in ("mpegts", "mpeg"):
        return False
    with mapped(path) as content:
        if kind == "mpegts":
            return any(
                not content[first + (stop - first) % size + sync : stop : size].strip(b"G")
                for size, sync in _TRANSPORT_PACKETS
            )
        while first < stop and (packet := _PROGRAM_PACKET.match(content[first : first + 48])):
            first += packet.end() + int.from_bytes(packet["size"] or b"", "big")
        return first >= stop
