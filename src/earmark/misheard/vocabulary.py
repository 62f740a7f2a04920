"""Respelling from the user's vocabulary."""

import re
from collections.abc import Sequence

from earmark.core.edits import edits_for, heard_words, without_overlaps
from earmark.core.records import Edit, Transcript, Word
from earmark.misheard.biasing import supported_by_sound
from earmark.misheard.model import load_tables
from earmark.misheard.rescoring import AcousticRescorer
from earmark.text import Language, language_for
from earmark.text.bigrams import hash_forms, hash_pairs, log_counts
from earmark.text.frequencies import zipf_frequencies
from earmark.text.respelling import Respelling, bare, vocabulary_of, written_over
from earmark.text.sounds import sounds_of

_LEAST_LIKENESS = 0.85
_LEAST_IF_SAID = 0.74
_SHORTEST_SOUND = 3
_SHORTEST_INEXACT = 5
_UNSURE = 0.5
# Logarithms of a count in the corpus.
_UNKNOWN = 1.5
_RARE = 4.0


def vocabulary_edits(
    transcript: Transcript, terms: Sequence[str], rescorer: AcousticRescorer | None = None
) -> list[Edit]:
    """Where the user's terms were said but written otherwise. The sound is asked first, if there is any."""
    if not terms or not transcript.words:
        return []
    chances = dict(supported_by_sound(transcript, terms, rescorer)) if rescorer else {}
    texts = [word.text for word in transcript.words]
    changes = [
        (
            change.first,
            change.last,
            " ".join(written_over(texts[change.first : change.last], change.text)),
            chances.get(change),
        )
        for change in without_overlaps([*chances, *_supported_by_text(transcript, terms)])
    ]
    return list(edits_for(transcript, changes, "vocabulary"))


def _supported_by_text(transcript: Transcript, terms: Sequence[str]) -> list[Respelling]:
    """A word that makes sense as written stays, however like a term it sounds."""
    language, words = language_for(transcript.language), transcript.words
    texts = [word.text for word in words]
    alikes = vocabulary_of(tuple(terms), language).sound_alikes(texts, _LEAST_IF_SAID)
    written = f" {' '.join(bare(word.text) for word in heard_words(transcript))} "
    is_said = {text: f" {text} " in written for text in {change.text for change in alikes}}
    return [
        change
        for change in alikes
        if change.likeness >= _LEAST_LIKENESS or is_said[change.text]
        if _is_supported(words[change.first : change.last], change, language, is_said[change.text])
    ]


def _is_supported(words: Sequence[Word], change: Respelling, language: Language, is_said: bool) -> bool:
    """A term that `is_said` elsewhere in the recording needs less likeness."""
    if any(word.speaker != words[0].speaker for word in words) or any(
        word.break_after for word in words[:-1]
    ):
        return False
    forms = [language.fold(bare(word.text)) for word in words]
    heard, meant = " ".join(forms), language.fold(change.text)
    if re.findall(r"\d+", heard) != re.findall(r"\d+", meant):
        return False
    commonness = _commonness(forms, language)
    if re.sub(r"[\s.-]", "", heard) == re.sub(r"[\s.-]", "", meant):
        return commonness < _RARE or (len(forms) > 1 and not _go_together(forms, language))
    shortest = min(map(len, sounds_of([heard, meant], language.code)))
    if shortest < _SHORTEST_SOUND or language.is_stop(forms[0]) or language.is_stop(forms[-1]):
        return False
    confidence = min(1.0 if word.confidence is None else word.confidence for word in words)
    if change.likeness == 1:
        return commonness < _RARE or (confidence < _UNSURE and is_said)
    if shortest < _SHORTEST_INEXACT or commonness >= _UNKNOWN:
        return False
    return change.likeness >= _LEAST_LIKENESS or len(forms) == 1


def _commonness(forms: Sequence[str], language: Language) -> float:
    """Of the rarest word. In other languages a word is either listed or rare."""
    if language.code == "en":
        return float(log_counts(load_tables().usage, hash_forms("-".join(forms).split("-"))).min())
    return _RARE if min(zipf_frequencies(forms, language.list_code)) > 1 else 0.0


def _go_together(forms: Sequence[str], language: Language) -> bool:
    if all(len(form) == 1 for form in forms):
        return False
    if language.code != "en":
        return any(map(language.is_stop, forms))
    hashes = hash_forms(forms)
    return bool(log_counts(load_tables().usage, hash_pairs(hashes[:-1], hashes[1:])).all())
