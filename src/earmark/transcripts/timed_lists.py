"""Read any JSON, XML or table that holds a list whose items have a text and a time."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from earmark.core.records import Transcript, Word
from earmark.core.scripts import UNSPACED_LETTERS
from earmark.core.types import Seconds
from earmark.transcripts.cues import cue_words
from earmark.transcripts.drafts import finish, interleave, untangle
from earmark.transcripts.fields import fields_of, is_time, plain_name, read_time
from earmark.transcripts.pieces import join_pieces, spell_as
from earmark.transcripts.survey import Item, Listing, Survey, items_of, speaker_of, text_of
from earmark.transcripts.values import Draft, probability, seconds, speaker_name

_SPECIAL_TOKEN = re.compile(r"\s*(?:\[_\w+\]|<\|.*\|>)")
_SEVERAL_WORDS = re.compile(rf"\S\s+\S|[{UNSPACED_LETTERS}]{{9}}")
_NUMBERED_CHANNEL = re.compile(r"(?:ch_?)?\d+")
# Names that settings, logs and chats have too, so that a time beside them proves little.
_VAGUE_TEXT = ("message", "value", "line", "content", "body", "token")
_SPEECH = ("transcript", "transcription", "utterance", "displaytext")
_SAME_CLOCK = 0.5


def read_timed_list(document: Any) -> Transcript | None:
    """None if the document holds no such list."""
    survey = Survey(document)
    if (listing := _finest(survey) or _untimed(survey)) is None:
        return None
    pieces = []
    for name, track in _tracks(survey, listing).items():
        reader = _Reader(survey, track)
        pieces += reader.pieces(document, channel=name)
    if all(piece.speaker is None for piece in pieces):
        _mark_speakers(pieces, document, survey, listing)
    _name_speakers(pieces, survey)
    words = _merge_channels(pieces, by_word=reader.by_word)
    return Transcript(words, survey.language, _duration(survey, listing))


def _finest(survey: Survey) -> Listing | None:
    """Of the timed lists that hold the whole speech, the one with the shortest items."""
    timed = [listing for listing in survey.listings.values() if listing.count and _is_timed(listing)]
    most = max((listing.letters for listing in timed), default=0)
    whole = [listing.path for listing in timed if listing.letters >= 0.6 * most]
    # Only some segments may list their words.
    timed = [listing for listing in timed if listing.path in whole or listing.path[:-1] in whole]
    finest = max((listing.count for listing in timed), default=0)
    fine = [listing for listing in timed if listing.count >= 0.7 * finest]
    # A nested list has its segments' speakers and text.
    return max(fine, key=lambda one: len(one.path), default=None)


def _tracks(survey: Survey, found: Listing) -> dict[str | None, Listing]:
    """Each speaker or channel may have a list of its own, under its name."""
    tracks: dict[str | None, Listing] = {}
    for path, other in survey.listings.items():
        names = [pair for pair in zip(found.path, path, strict=False) if pair[0] != pair[1]]
        parallel = len(path) == len(found.path) and len(names) == 1 and other.count and found.start
        if parallel and other.items[0].keys() == found.items[0].keys() and found.takes_turns_with(other):
            tracks |= zip(names[0], (found, other), strict=True)
    return tracks or {None: found}


def _is_timed(listing: Listing) -> bool:
    if not (listing.start or listing.end) or listing.counts_characters():
        return False
    spans = bool(listing.start and (listing.end or listing.duration))
    if listing.origin:
        return spans and listing.has_speakers
    vague = listing.text_name in _VAGUE_TEXT and listing.start is not None and listing.start.rank[0]
    return spans or listing.has_speakers or not (vague or (listing.count == 1 and not listing.path))


def _untimed(survey: Survey) -> Listing | None:
    """Without times, only the names can say that a text was spoken."""
    spoken = (
        listing
        for listing in survey.listings.values()
        if listing.count and not listing.start
        if listing.text_name in _SPEECH
        or plain_name("".join(listing.path[-1:])) in (*_SPEECH, "utterances", "segments")
        or _names_speaker(listing.items[0])
    )
    return max(spoken, key=lambda listing: (listing.letters, len(listing.path)), default=None)


def _names_speaker(item: Item) -> bool:
    keys = fields_of(tuple(item)).speaker
    return any(plain_name(key).startswith(("speaker", "participant")) for key in keys)


class _Reader:
    """Follows a listing's path through the whole document."""

    def __init__(self, survey: Survey, listing: Listing) -> None:
        self._path = path = listing.path
        self._levels = [survey.listings[path[:depth]] for depth in range(len(path) + 1)]
        texts = [text for item in listing.items if (text := text_of(item)) and text.strip()]
        self.by_word = sum(bool(_SEVERAL_WORDS.search(text)) for text in texts) <= 0.2 * len(texts)
        # Whisper starts a word with a space, and the later pieces of a word without one.
        self._spaced = sum(text[0] in " ▁" for text in texts) > (0.2 if self.by_word else 0.7) * len(texts)
        above = [depth for depth, level in enumerate(self._levels[:-1]) if level.count]
        self._segment_depth = above[-1] if above else len(path) - 1

    def pieces(self, value: Any, depth: int = 0, speaker: Any = None, channel: Any = None) -> list[Draft]:
        found: list[Draft] = []
        in_channels = depth > 0 and plain_name(self._path[depth - 1]) == "channels"
        is_whole = depth < len(self._path) and len(self._levels[depth].items) == 1
        for index, item in enumerate(filter(_is_speech, items_of(value))):
            fields = fields_of(tuple(item))
            # The "author" or "name" of a whole document is not its speaker.
            own = None if is_whole and not _names_speaker(item) else speaker_of(item, fields)
            who = speaker if own is None else own
            side = item[fields.channel[0]] if fields.channel else index if in_channels else channel
            if depth < len(self._path):
                inner = self.pieces(item.get(self._path[depth]), depth + 1, who, side)
                found += self._segment(item, inner, who, side) if depth == self._segment_depth else inner
            elif (text := text_of(item)) and not _SPECIAL_TOKEN.fullmatch(text):
                text = text.replace("▁", " ") if self._spaced else " " + text
                found.append(self._piece(item, text, depth, who, side))
            if found and item.get("speaker_turn_next"):
                found[-1].break_after = True
        return found

    def _piece(self, item: Item, text: str, depth: int, speaker: Any, channel: Any) -> Draft:
        start, end = self._levels[depth].times(item)
        scores = fields_of(tuple(item)).confidence
        score = item[scores[0]] if scores else None
        confidence = None if score == "" or isinstance(score, (dict, list)) else probability(score)
        name = None if speaker is None else speaker_name(str(speaker).rstrip(":"))
        side = None if isinstance(channel, (dict, list)) else channel
        return Draft(text, seconds(start), seconds(end), confidence, name, channel=side)

    def _segment(self, item: Item, pieces: list[Draft], speaker: Any, channel: Any) -> list[Draft]:
        """A segment's pieces, checked against its own text and times."""
        text = text_of(item) or ""
        whole = self._piece(item, text if self._spaced else " " + text, self._segment_depth, speaker, channel)
        whole.ends_cue = True
        joined = "".join(piece.text for piece in pieces)
        # Tokens can split a character's bytes, and an editor can leave few of them.
        damaged = joined.count("\ufffd") > text.count("\ufffd") or _letters(joined) < _letters(text) / 2
        timed = any(piece.start or piece.end for piece in pieces)
        if not pieces or (text.strip() and (damaged or not timed)):
            return [whole] if text.strip() else []
        if self.by_word and text.strip() and (not self._spaced or _letters(joined) == _letters(text)):
            opening = pieces[0].text[:1].isspace()
            spell_as(pieces, text)
            pieces[0].text = pieces[0].text if opening or not self._spaced else pieces[0].text.lstrip()
        _fit(pieces, whole.start, whole.end)
        pieces[-1].ends_cue = True
        return pieces


def _letters(text: str) -> int:
    return len("".join(text.split()))


def _is_speech(item: Item) -> bool:
    """Not a sound, nor a guess that a later result replaces."""
    final = item.get("final", item.get("is_final", item.get("isFinal", not item.get("IsPartial"))))
    return final is not False and item.get("type") not in ("audio_event", "partial")


def _fit(pieces: Sequence[Draft], start: Seconds | None, end: Seconds | None) -> None:
    """Move words that were timed on another clock, such as one without the silences, into their segment."""
    first = next((piece.start for piece in pieces if piece.start is not None), None)
    last = next((piece.end for piece in reversed(pieces) if piece.end is not None), first)
    # WhisperX gives numerals no times. One that opens a segment belongs with the words after it.
    if len(pieces) > 1 and pieces[0].start is None and pieces[0].end is None:
        pieces[0].end = pieces[1].start
    if start is None or end is None or first is None or last is None or end <= start:
        return
    if (first < start - _SAME_CLOCK and last < end - _SAME_CLOCK) or first > end + _SAME_CLOCK:
        scale = min(1.0, (end - start) / max(last - first, 0.001))
        for piece in pieces:
            piece.start, piece.end = (
                None if time is None else seconds(start + (time - first) * scale)
                for time in (piece.start, piece.end)
            )


def _mark_speakers(pieces: Sequence[Draft], document: Any, survey: Survey, words: Listing) -> None:
    """Take speakers from another list, which says who spoke when."""
    others = [one for one in survey.listings.values() if one is not words and one.start and one.has_speakers]
    if not others:
        return
    # A list of turns says as much as the lists of their words do.
    paths = {one.path for one in others}
    listing = max(others, key=lambda one: (one.path[:-1] not in paths, len(one.items)))
    if not listing.count:
        listing.per_second = words.per_second
    turns = sorted(
        (seconds(start) or 0.0, name)
        for item in _items_at(document, listing.path)
        if (start := listing.times(item)[0]) is not None
        if (name := speaker_name(speaker_of(item, fields_of(tuple(item)))))
    )
    starts, speaker = [start for start, _ in turns], None
    for piece in pieces if turns else ():
        if piece.start is not None:
            speaker = turns[max(bisect_right(starts, piece.start + 0.001) - 1, 0)][1]
        piece.speaker = speaker


def _items_at(value: Any, path: Sequence[str]) -> Iterator[Item]:
    for item in items_of(value):
        yield from _items_at(item.get(path[0]), path[1:]) if path else [item]


def _name_speakers(pieces: Sequence[Draft], survey: Survey) -> None:
    """Where items give a speaker's number, and a table of speakers gives the names."""
    names = {
        speaker_name(item.get("id", item.get("speaker_id", item.get("spkid")))): speaker_name(item["name"])
        for path, listing in survey.listings.items()
        if path and plain_name(path[-1]).removesuffix("s") in ("speaker", "participant")
        for item in listing.items
        if isinstance(item.get("name"), str)
    }
    for piece in pieces if names.keys() - {None} else ():
        piece.speaker = piece.speaker and (names.get(piece.speaker) or piece.speaker)


def _merge_channels(pieces: Sequence[Draft], *, by_word: bool) -> tuple[Word, ...]:
    """Where a call has several channels, each stands for a speaker unless it has speakers of its own."""
    channels: dict[Any, list[Draft]] = defaultdict(list)
    channel = None
    for piece in pieces:
        channel = channel if piece.channel is None else piece.channel
        channels[channel].append(piece)
    speakers = [{piece.speaker for piece in track if piece.start is not None} for track in channels.values()]
    everyone = set().union(*speakers)
    if len(channels) > 1 and (None in everyone or len(everyone) < sum(map(len, speakers))):
        for number, channel in enumerate(sorted(channels, key=str), 1):
            named = channel is not None and not _NUMBERED_CHANNEL.fullmatch(str(channel))
            for draft in channels[channel]:
                draft.speaker = speaker_name(channel) if named else f"Channel {number}"
    tracks = [
        untangle(finish(words)) if by_word else cue_words(words, subtitles=False)
        for words in map(join_pieces, channels.values())
    ]
    return tracks[0] if len(tracks) == 1 else interleave(tracks)


def _duration(survey: Survey, words: Listing) -> Seconds | None:
    """The recording's length, if the document states it. A bare number is in the unit of the words."""
    unit = (words.start and words.start.per_second) or words.per_second
    for listing in map(survey.listings.get, ((), ("metadata",), ("job",))):
        if listing and listing is not words and len(listing.items) == 1 and not listing.start:
            (item,) = listing.items
            for field in fields_of(tuple(item)).duration:
                if is_time(item[field.key]):
                    return seconds(read_time(item[field.key], field.per_second or unit))
    return None
