"""Transcripts beside what was really said, to train and judge the detector on."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

from rapidfuzz.distance import Levenshtein

import earmark
from earmark import transcripts
from earmark.audio import Recording
from earmark.core.errors import EarmarkError
from earmark.core.records import Transcript, Word
from earmark.evaluation import metrics
from earmark.evaluation.datasets import RecognisedDocument, read_labelled, read_recognised
from earmark.pipeline import api
from earmark.system import files
from earmark.system.writing import atomic_write
from earmark.text.regional import one_spelling
from earmark.transcripts.own import read_own, transcript_members, with_lists_made
from recipes import manifest
from recipes.catalogue import RECIPES

FOLDS = 3
CORRECT = "correct"
"""The set of texts with no errors."""
DERIVED = ("long", "whisper-text")
"""The sets that repeat others' errors in another shape."""
SAMPLE = "sample"
"""The set that only calibrates."""
WHISPER = "openai/whisper-base.en"
"""The default recogniser of English."""
AD_LIBBED = "talk-ceph"
HELD_OUT = (
    "book-newgate",
    "news-senegal",
    "news-wright-brothers",
    "talk-indus-2",
    "talk-software-engineering",
)
"""With the rest of their series, the recordings that the benchmarks score on."""

# Regional spellings that are too rare to matter in ranking, but would be false labels here.
_RARER_SPELLINGS = [
    (re.compile(r"(?<=arch)ae|(?<=pal)ae(?=o)|(?<=h)ae(?=m)|(?<=p)ae(?=d)|(?<=medi)ae"), "e"),
    (re.compile(r"(?<=gram)me(?=s?\b)|(?<=alog)ue(?=s?\b)"), ""),
    (re.compile(r"\bgrey"), "gray"),
]
_RECORDINGS = ("book-", "news-", "story-", "talk-")
_HELD_OUT_ONE_IN = 4
_STORIES_EACH = 450
_STORIES_JOINED, _LONG_ONES_EACH = 6, 5
_CORRECT_TEXTS = {"openstax": 25, "kpcrowd": 80, "inspec": 80}
_SHORT = 300
"""Seconds. Only the shorter recordings are heard by every model."""

_Document = TypeVar("_Document")


def normalised(text: str) -> str:
    """In lower case, and the same whether the spelling was British or American."""
    text = one_spelling(text.lower())
    for pattern, replacement in _RARER_SPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def keywords(phrases: Iterable[str]) -> set[str]:
    return metrics.keywords([normalised(" ".join(phrases))])


class Reference:
    """What was said. British and American spellings count alike."""

    def __init__(self, text: str) -> None:
        self._stems = {*metrics.stems(text), *metrics.stems(normalised(text))}

    def unsaid(self, phrases: Iterable[str]) -> set[str]:
        words = (
            word for word in re.findall(r"\w+", " ".join(phrases)) if metrics.keywords([word]) - self._stems
        )
        return keywords(words) - self._stems


def is_held_out(source: str) -> bool:
    if source.startswith(_RECORDINGS):
        return series_of(source) in map(series_of, HELD_OUT)
    return zlib.crc32(series_of(source)) % _HELD_OUT_ONE_IN == 0


def fold_of(source: str) -> int:
    return zlib.crc32(series_of(source)) % FOLDS


def series_of(source: str) -> bytes:
    """One book, call, article or series of meetings or talks lies on one side, whichever set it is in."""
    series = re.sub(r"^(\w\w\d{4})[a-z]$|^(talk-indus|story-open-boat)-\d$", r"\1\2", source)
    return "".join(filter(str.isalnum, series)).encode()


def spaced(documents: Sequence[_Document], count: int, shift: int = 0) -> list[_Document]:
    """At most so many, from all over the list. Each `shift` gives others, if there are enough."""
    step = max(len(documents) / count, 1)
    return [documents[(int(n * step) + shift) % len(documents)] for n in range(min(count, len(documents)))]


def recogniser_errors(data: Path) -> dict[str, list[RecognisedDocument]]:
    paths = sorted((data / "recognition-errors").glob("*.jsonl*"))
    return {path.name.partition(".")[0]: list(map(_english, read_recognised(path))) for path in paths}


def clean_recordings(data: Path) -> dict[Path, Path]:
    """Each with its script."""
    paths = (path for path in sorted((data / "recordings").iterdir()) if path.stem != AD_LIBBED)
    return {path: data / "recordings-reference" / f"{path.stem}.txt" for path in paths}


def made_recordings(folder: Path) -> dict[Path, Path]:
    return {path: path.with_suffix(".txt") for path in sorted(folder.glob("*.wav"))}


def clean_readings(synthetic: Path) -> dict[Path, Path]:
    return {path: script for path, script in made_recordings(synthetic).items() if ".clean." in path.name}


def heard_by(whisper: str, scripts: Mapping[Path, Path], speech: Path) -> list[RecognisedDocument]:
    """The words are kept in `speech`, so a change to the engine does not have them recognised again."""
    vad = manifest.digest(Path(earmark.__file__).with_name("data") / RECIPES["vad"].file)
    folder = speech / "heard" / f"{Path(whisper).name}-{vad!s:.8}"
    folder.mkdir(parents=True, exist_ok=True)
    kept = {path: folder / f"{path.name}.json" for path in scripts}
    new = [path for path in scripts if not kept[path].is_file()]
    for path, transcript in zip(new, recognise(new, model=whisper) if new else (), strict=True):
        with atomic_write(kept[path]) as file:
            file.write(json.dumps(with_lists_made(transcript_members(transcript))).encode())
    return [
        _document(path, script, read_own(json.loads(kept[path].read_bytes())))
        for path, script in scripts.items()
    ]


def recognise(paths: Sequence[Path], **options: Any) -> Iterator[Transcript]:
    for outcome in api.transcribe_many(paths, intonation=False, **options):
        if isinstance(outcome, EarmarkError):
            raise outcome
        yield outcome


def correct_texts(data: Path) -> Iterator[RecognisedDocument]:
    """Edited text that is full of rare names and terms. No test split is among it."""
    for name, count in _CORRECT_TEXTS.items():
        documents = read_labelled(data / "keyphrases" / f"{name}.jsonl.xz")
        for one in spaced([document for document in documents if document.split != "test"], count):
            yield _english(RecognisedDocument(one.id, one.transcript, one.transcript, one.source))


def training_documents(
    data: Path, speech: Path, whispers: Sequence[str]
) -> Iterator[tuple[str, RecognisedDocument]]:
    """With the name of each one's set. The first of the `whispers` hears all the speech."""
    for shift, (name, documents) in enumerate(recogniser_errors(data).items()):
        for number, document in enumerate(spaced(documents, _STORIES_EACH, shift)):
            yield name, document
            if number % 6 == 0:
                yield CORRECT, _as_correct(document, is_bare=number % 12 == 0)
        yield from (("long", one) for one in spaced(list(joined(documents)), _LONG_ONES_EACH, shift))
    clean = clean_recordings(data)
    synthetic = made_recordings(speech / "synthetic")
    made = made_recordings(speech / "degraded") | synthetic
    for number, document in enumerate(heard_by(whispers[0], clean | made, speech)):
        yield "whisper", document
        if number % 3 == 0:
            yield CORRECT, _as_correct(document, is_bare=False)
        elif number % 3 == 1:
            words = tuple(
                Word(word.text, word.start, word.end) if number % 2 else Word(word.text)
                for word in document.recognised.words
            )
            yield "whisper-text", replace(document, recognised=Transcript(words, "en"), media=None)
    for whisper in whispers[1:]:
        scripts = _short(clean) | synthetic if whisper.endswith("tiny") else clean | made
        yield from (("whisper", document) for document in heard_by(whisper, scripts, speech))
    for number, document in enumerate(correct_texts(data)):
        yield CORRECT, _as_correct(document, is_bare=number % 3 == 0)


def sampled_recordings(data: Path, speech: Path) -> dict[Path, Path]:
    """What every size of Whisper hears: the short recordings, and a degraded excerpt of each recording.

    A synthetic voice mispronounces names, so on it all sizes err alike.
    """
    excerpts = made_recordings(speech / "degraded")
    firsts = (next(own) for _, own in groupby(excerpts, lambda path: path.name.partition(".")[0]))
    return _short(clean_recordings(data)) | {path: excerpts[path] for path in firsts}


def _short(scripts: Mapping[Path, Path]) -> dict[Path, Path]:
    return {path: script for path, script in scripts.items() if _seconds(path) < _SHORT}


def _seconds(path: Path) -> float:
    return Recording(path).info().duration or 0.0


def _as_correct(document: RecognisedDocument, *, is_bare: bool) -> RecognisedDocument:
    words = bare(document.manual) if is_bare else document.manual
    if zlib.crc32(document.id.encode()) % 3 and document.recognised.duration:
        words = _timed_like(words, document.recognised)
    return RecognisedDocument(document.id, words, words, document.source)


def _timed_like(script: Transcript, heard: Transcript) -> Transcript:
    """With the times of the rightly heard words, so that times are not learnt as a sign of error."""
    said, written = ([metrics.stems(word.text) for word in side.words] for side in (script, heard))
    words = list(script.words)
    for block in Levenshtein.opcodes(said, written).as_matching_blocks():
        for place, timed in enumerate(heard.words[block.b : block.b + block.size], block.a):
            words[place] = replace(script.words[place], start=timed.start, end=timed.end)
    return replace(script, words=tuple(words))


def joined(documents: Iterable[RecognisedDocument]) -> Iterator[RecognisedDocument]:
    """The first stories of each source as one, since most recordings are longer than a story."""
    by_source = defaultdict(list)
    for document in documents:
        by_source[document.source].append(document)
    for source, stories in by_source.items():
        manual, recognised = (
            Transcript(
                tuple(word for story in stories[:_STORIES_JOINED] for word in getattr(story, side).words),
                "en",
            )
            for side in ("manual", "recognised")
        )
        yield RecognisedDocument(source, manual, recognised, source)


def bare(transcript: Transcript) -> Transcript:
    """With no capitals, punctuation or confidences, so that their lack is not learnt as a sign of error."""
    return Transcript(tuple(map(Word, re.findall(r"\w+(?:'\w+)*", transcript.text.lower()))), "en")


def _document(media: Path, script: Path, heard: Transcript) -> RecognisedDocument:
    manual = transcripts.from_text(files.read_text(script))
    return _english(RecognisedDocument(media.stem, manual, heard, media.stem.partition(".")[0], media))


def _english(document: RecognisedDocument) -> RecognisedDocument:
    manual, recognised = (replace(side, language="en") for side in (document.manual, document.recognised))
    return replace(document, manual=manual, recognised=recognised)
