"""What the text alone says for and against a term in one place."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein

from earmark.core.records import Transcript
from earmark.misheard.candidates import KNOWN_ZIPF, spelling_of, sureness
from earmark.misheard.evidence import Features
from earmark.misheard.longer_terms import LongerTerms
from earmark.misheard.names import is_name
from earmark.text import language_for
from earmark.text.frequencies import zipf_frequencies
from earmark.text.respelling import Respelling, bare
from earmark.text.sounds import blur, likeness_of, said_by_letter, sound_of

_VOWELS = re.compile("a+")
"""Once they are blurred."""


class Resemblance:
    def __init__(self, transcript: Transcript, longer_terms: LongerTerms) -> None:
        self._words, self._language = transcript.words, language_for(transcript.language)
        self._longer_terms = longer_terms
        self._stems = [self._language.stem(bare(word.text)) for word in self._words]
        self._counts = Counter(self._stems)
        self._sureness: dict[str, float] = defaultdict(float)
        for stem, word in zip(self._stems, self._words, strict=True):
            self._sureness[stem] += sureness([word]) ** 2

    def times_written(self, term: str) -> int:
        """Its rarest word, that is."""
        return min((self._counts[self._language.stem(word)] for word in term.split()), default=0)

    def features(self, changes: Sequence[Respelling]) -> Features:
        rows = [self._of_words(change) | self._of_sounds(change) for change in changes]
        return {name: np.array([row[name] for row in rows], float) for name in rows[0]}

    def _of_sounds(self, change: Respelling) -> dict[str, float]:
        code = self._language.code
        heard, term = map(said_by_letter, (spelling_of(self._words, change), change.text))
        sounds = blur([sound_of(heard, code), sound_of(term, code)])
        consonants = [sound.replace("a", "") for sound in sounds]
        extra_syllables = len(_VOWELS.findall(sounds[0])) - len(_VOWELS.findall(sounds[1]))
        return {
            "likeness": change.likeness,
            # Only the differing words of a longer term are changed. That the others match is evidence too.
            "likeness_from_context": change.likeness - likeness_of(heard, term, code),
            "homophone": change.likeness == 1,
            "term_length": math.log1p(len(sounds[1])),
            "consonants_alike": Levenshtein.normalized_similarity(*consonants),
            "syllables_more": max(extra_syllables, 0),
            "syllables_fewer": max(-extra_syllables, 0),
            "same_first_sound": sounds[0][:1] == sounds[1][:1],
        }

    def _of_words(self, change: Respelling) -> dict[str, float]:
        language, words = self._language, self._words
        forms, term = spelling_of(words, change).lower().split() or [""], change.text.lower().split()
        heard = words[change.first : change.last]
        confidence = sureness(heard)
        heard_zipf = min(zipf_frequencies(forms, language.list_code))
        longer = self._longer_terms.completed_by(change)
        term_zipf = min(zipf_frequencies(term, language.list_code))
        count = self.times_written(change.text)
        is_new_name = not (change.text.islower() or count)
        is_word_for_new_name = is_new_name and len(heard) == 1 and heard[0].text.islower()
        is_name_for_name = is_name(words, change.first) and not change.text.islower()
        is_proper = longer.neighbours or is_name_for_name or is_new_name
        is_everyday = heard_zipf >= KNOWN_ZIPF and not is_name(words, change.first)
        sure_uses = self._sureness[self._stems[change.first]] - confidence**2 if len(heard) == 1 else 0
        return {
            "neighbours": math.log1p(longer.neighbours),
            "letters_alike": Indel.normalized_similarity("".join(forms), "".join(term)),
            "confidence": confidence,
            "heard_zipf": heard_zipf,
            "heard_unknown": heard_zipf == 0,
            "sure_elsewhere": math.log1p(max(sure_uses, 0)) * is_everyday,
            "word_for_word": is_everyday * confidence * (term_zipf >= KNOWN_ZIPF),
            "words_joined": len(forms) > len(term),
            "words_parted": len(forms) < len(term),
            "word_for_new_name": is_word_for_new_name * max(heard_zipf - KNOWN_ZIPF, 0) * confidence,
            "stop_word_at_edge": language.is_stop(forms[0]) or language.is_stop(forms[-1]),
            "same_opening": term[0].startswith(forms[0]) or forms[0].startswith(term[0]),
            "name_for_name": is_name_for_name,
            "term_zipf": term_zipf,
            # A recogniser needs no help with an everyday word, however often that is said.
            "everyday_term": max(term_zipf - KNOWN_ZIPF, 0) * (not is_proper),
            "term_count": math.log1p(count),
            "unwritten": count == 0,
            "bias": 1,
        }
