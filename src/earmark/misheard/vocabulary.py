"""Respelling from the user's vocabulary."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from statistics import fmean, mode

from earmark.core.edits import edits_for, heard_words, without_overlaps
from earmark.core.records import Edit, Transcript, Word
from earmark.misheard.biasing import supported_by_sound
from earmark.misheard.candidates import sound_alikes, spelling_of
from earmark.misheard.fitting import fitted
from earmark.misheard.longer_terms import LongerTerms, letters
from earmark.misheard.model import load_tables
from earmark.misheard.rescoring import AcousticRescorer
from earmark.text import Language, language_for
from earmark.text.bigrams import hash_forms, hash_pairs, log_counts
from earmark.text.frequencies import zipf_frequencies
from earmark.text.respelling import Respelling, bare, written_over
from earmark.text.sounds import sounds_of

_LEAST_LIKENESS = 0.85
_LEAST_IF_SAID = 0.74
_SHORTEST_SOUND = 3
_SHORTEST_INEXACT = 5
_UNSURE = 0.5
_JOINTS = re.compile(r"([-./]|(?<=[a-z])(?=[A-Z]))")
# Logarithms of a count in the corpus.
_UNKNOWN = 1.5
_RARE = 4.0


def vocabulary_edits(
    transcript: Transcript, terms: Sequence[str], rescorer: AcousticRescorer | None = None
) -> list[Edit]:
    """Where the user's terms were said but written otherwise. The sound is asked first, if there is any."""
    if not terms or not transcript.words:
        return []
    texts = [word.text for word in transcript.words]
    alikes = sound_alikes(transcript, terms, None if rescorer else _LEAST_IF_SAID)
    chances = supported_by_sound(transcript, terms, alikes, rescorer) if rescorer else {}
    chosen = without_overlaps([*chances, *_supported_by_text(transcript, alikes, chances)])
    longer_terms, changes = LongerTerms(transcript, terms), []
    for change in without_overlaps([*_in_compounds(transcript, chosen), *chosen]):
        heard = texts[change.first : change.last]
        written = written_over(heard, fitted(change, transcript, longer_terms))
        if written != heard:
            changes.append((change.first, change.last, " ".join(written), chances.get(change)))
    return list(edits_for(transcript, changes, "vocabulary"))


def _supported_by_text(
    transcript: Transcript, alikes: Sequence[Respelling], by_sound: Iterable[Respelling]
) -> list[Respelling]:
    """A word that makes sense as written stays, however like a term it sounds."""
    language, words = language_for(transcript.language), transcript.words
    alikes = [change for change in alikes if change.likeness >= _LEAST_IF_SAID]
    by_spelling = defaultdict(list)
    for change in alikes:
        by_spelling[spelling_of(words, change).lower(), change.text].append(change)

    def supported(said: Container[str]) -> set[Respelling]:
        """Places with one spelling share their confidence, but a word that was surely heard stays."""
        found = set()
        for (_, term), changes in by_spelling.items():
            spans = {change: words[change.first : change.last] for change in changes}
            is_unsure = fmean(map(_least_confidence, spans.values())) < _UNSURE
            found |= {
                change
                for change, heard in spans.items()
                if _is_supported(
                    heard, change, language, term.lower() in said, is_unsure and _is_doubted(heard)
                )
            }
        return found

    written = f" {' '.join(bare(word.text) for word in heard_words(transcript))} ".lower()
    said = {term.lower() for _, term in by_spelling if f" {term.lower()} " in written}
    said |= {change.text.lower() for change in by_sound}
    chosen = supported(said | {change.text.lower() for change in supported(said)})
    return [change for change in alikes if change in chosen]


def _in_compounds(transcript: Transcript, chosen: Sequence[Respelling]) -> Iterator[Respelling]:
    """A rare spelling that a term has replaced goes from longer words too, whose other parts stay."""
    language, words = language_for(transcript.language), transcript.words
    replaced = defaultdict(list)
    for change in chosen:
        replaced[spelling_of(words, change).lower()].append(change.text)
    terms = {
        old: mode(new)
        for old, new in replaced.items()
        if old.isalpha() and _commonness([old], language) < _RARE
    }
    taken = {place: change.text for change in chosen for place in range(*change.span)}
    for place, word in enumerate(words if terms else ()):
        parts = _JOINTS.split(bare(word.text))
        respelt = [terms.get(part.lower(), part) for part in parts]
        is_free = place not in taken or taken[place] in respelt
        if len(parts) > 1 and respelt != parts and is_free:
            yield Respelling(place, place + 1, "".join(respelt))


def _is_doubted(words: Sequence[Word]) -> bool:
    return _least_confidence(words) < _UNSURE


def _least_confidence(words: Sequence[Word]) -> float:
    return min(1.0 if word.confidence is None else word.confidence for word in words)


def _is_supported(
    words: Sequence[Word], change: Respelling, language: Language, is_said: bool, is_unsure: bool
) -> bool:
    """A term that `is_said` elsewhere in the recording, as heard or as respelt, needs less likeness."""
    if change.likeness < _LEAST_LIKENESS and not is_said:
        return False
    if any(word.speaker != words[0].speaker for word in words) or any(
        word.break_after for word in words[:-1]
    ):
        return False
    forms = [language.fold(bare(word.text)) for word in words]
    heard, meant = " ".join(forms), language.fold(change.text)
    if re.findall(r"\d+", heard) != re.findall(r"\d+", meant):
        return False
    commonness = _commonness(forms, language)
    if letters(heard) == letters(meant):
        return commonness < _RARE or (len(forms) > 1 and not _go_together(forms, language))
    shortest = min(map(len, sounds_of([heard, meant], language.code)))
    if shortest < _SHORTEST_SOUND or language.is_stop(forms[0]) or language.is_stop(forms[-1]):
        return False
    if change.likeness == 1:
        return commonness < _RARE or (is_unsure and is_said)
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
