"""Transcripts beside what was really said, to train and judge the detector on."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from earmark import transcripts
from earmark.core.errors import EarmarkError
from earmark.core.records import Transcript, Word
from earmark.evaluation import metrics
from earmark.evaluation.datasets import RecognisedDocument, read_labelled, read_recognised
from earmark.pipeline import api
from earmark.system import files
from earmark.text.regional import one_spelling

FOLDS = 4
AD_LIBBED = "talk-ceph"

# Regional spellings that are too rare to matter in ranking, but would be false labels here.
_RARER_SPELLINGS = [
    (re.compile(r"(?<=arch)ae|(?<=pal)ae(?=o)|(?<=h)ae(?=m)|(?<=p)ae(?=d)|(?<=medi)ae"), "e"),
    (re.compile(r"(?<=gram)me(?=s?\b)|(?<=alog)ue(?=s?\b)"), ""),
    (re.compile(r"\bgrey"), "gray"),
]
_STORIES_JOINED = 8
_LARGEST_SET = 600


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


def fold_of(source: str) -> int:
    """One book, call, article or series of meetings or talks lies in one fold, whichever set it is in."""
    series = re.sub(r"^(\w\w\d{4})[a-z]$|^(talk-indus|story-open-boat)-\d$", r"\1\2", source)
    return zlib.crc32("".join(filter(str.isalnum, series)).encode()) % FOLDS


def recogniser_errors(data: Path) -> dict[str, list[RecognisedDocument]]:
    paths = sorted((data / "recognition-errors").glob("*.jsonl*"))
    return {path.name.partition(".")[0]: list(map(_english, read_recognised(path))) for path in paths}


def whisper_errors(data: Path, speech: Path, whisper: str) -> dict[str, list[RecognisedDocument]]:
    clean = [path for path in sorted((data / "recordings").iterdir()) if path.stem != AD_LIBBED]
    sets = {"clean": [(path, data / "recordings-reference" / f"{path.stem}.txt") for path in clean]}
    for name in ("degraded", "synthetic"):
        sets[name] = [(path, path.with_suffix(".txt")) for path in sorted((speech / name).glob("*.wav"))]
    return {
        name: [
            _document(media, script, heard)
            for (media, script), heard in zip(
                pairs, recognise([media for media, _ in pairs], model=whisper), strict=True
            )
        ]
        for name, pairs in sets.items()
    }


def recognise(paths: Sequence[Path], **options: Any) -> Iterator[Transcript]:
    for outcome in api.transcribe_many(paths, intonation=False, **options):
        if isinstance(outcome, EarmarkError):
            raise outcome
        yield outcome


def correct_texts(data: Path) -> list[RecognisedDocument]:
    """Edited text that is full of rare names and terms. No test split is among it."""
    return [
        _english(RecognisedDocument(document.id, document.transcript, document.transcript, document.source))
        for name, step in (("openstax", 5), ("kpcrowd", 2), ("inspec", 5))
        for document in read_labelled(data / "keyphrases" / f"{name}.jsonl.xz")[::step]
        if document.split != "test"
    ]


def training_documents(data: Path, speech: Path, whisper: str) -> Iterator[tuple[str, RecognisedDocument]]:
    """With the name of each one's set."""
    for name, documents in recogniser_errors(data).items():
        for number, document in enumerate(documents[:: 2 if len(documents) > _LARGEST_SET else 1]):
            yield name, document
            if number % 4 == 0 or number % 6 == 1:
                yield "correct", _as_correct(document, is_bare=number % 6 == 1)
        yield from (("long", document) for document in list(joined(documents))[::2])
    yield from from_whisper(whisper_errors(data, speech, whisper))
    for number, document in enumerate(correct_texts(data)):
        yield "correct", _as_correct(document, is_bare=number % 3 == 0)


def from_whisper(
    sets: Mapping[str, Sequence[RecognisedDocument]],
) -> Iterator[tuple[str, RecognisedDocument]]:
    """Each as recognised, as plain text, and as it was said."""
    for name, documents in sets.items():
        for number, document in enumerate(documents):
            yield "whisper", document
            if name != "clean":
                words = tuple(Word(word.text) for word in document.recognised.words)
                yield "whisper-text", replace(document, recognised=Transcript(words, "en"), media=None)
            if name != "synthetic" or number % 2:
                yield "correct", _as_correct(document, is_bare=False)


def _as_correct(document: RecognisedDocument, *, is_bare: bool) -> RecognisedDocument:
    words = bare(document.manual) if is_bare else document.manual
    return RecognisedDocument(document.id, words, words, document.source)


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
