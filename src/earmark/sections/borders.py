"""Where the topic changes.

A network gives each sentence its chance of opening a section. It learnt from people's sections of talks,
podcasts, meetings and textbooks, and from joins between unrelated texts. `cues` then move those chances
towards pauses, paragraphs and rises in pitch, and `choosing` takes the borders.
"""

import numpy as np

from earmark.core.errors import OptionError
from earmark.sections import choosing
from earmark.sections.cohesion import SURROUNDINGS, without_subject
from earmark.sections.cues import weigh_openings
from earmark.sections.features import portable_features, reading_features, turn_features, wording_features
from earmark.sections.gaps import Gaps, read_gaps, written_gaps
from earmark.sections.model import shipped_model
from earmark.sections.wording import worded
from earmark.text import TextView
from earmark.text.arrays import Floats, Indexes, logistic, prefix_sums

MOST_SECTIONS = 1000
SECONDS_A_WORD = 0.4
"""Where there are no times."""
_PORTABLE_SHARE = 0.4
"""In English. That network is the better at a change of topic that nobody announces."""
_SIGN_OFF = -3.3
"""Of the encoder's mean log-odds that a word is in an aside. In talk on a topic they are about -7."""
_INSIDE_SENTENCE = -30.0
"""The log-odds of a border there. It is taken only if sentences are too few or too long."""


def find_borders(view: TextView, count: int | None) -> list[int]:
    """The index of each section's first word."""
    if count is not None and min(count, len(view.transcript.words)) > MOST_SECTIONS:
        raise OptionError(f"sections must be at most {MOST_SECTIONS}, not {count}")
    times = _times(view)
    if count == 1 or (count is None and times[-1] <= choosing.CLIP_SECONDS[0]):
        return [0]
    chances = border_chances(view)
    if count:
        return [0, *choosing.exactly(count, chances, times)]
    borders = [0, *choosing.likeliest(chances, times)]
    fewest = choosing.FEWEST_CHAPTERS if times[-1] >= choosing.LONG_ENOUGH else 1
    return borders[:-1] if len(borders) > fewest and _is_sign_off(view, borders[-1]) else borders


def border_chances(view: TextView) -> Floats:
    """For each word, the chance that a person would begin a section there."""
    words = np.arange(len(view.transcript.words))
    if not view.tokens.is_content.any():
        return logistic(_INSIDE_SENTENCE + weigh_openings(view, words)[1])
    gaps, firsts, plain = sentence_chances(view)
    firsts, cues = weigh_openings(view, firsts)
    # The cues move the chance of a border from one gap to another, and leave the number of borders alone.
    odds = np.log((plain + 1e-9) / (1 - plain + 1e-9))
    before, after = (gaps.total(one, SURROUNDINGS, SURROUNDINGS) for one in (plain, plain * np.exp(cues)))
    word_odds = np.full(len(words), _INSIDE_SENTENCE)
    word_odds[firsts] = odds + cues + np.log((before + 1e-9) / (after + 1e-9))
    word_odds[0] = _INSIDE_SENTENCE
    return logistic(word_odds)


def _is_sign_off(view: TextView, start: int) -> bool:
    """From this word on there are only thanks and credits, which make no chapter and give no title."""
    is_after = view.tokens.word >= start
    if view.language.code != "en" or not is_after.any():
        return False
    return bool(view.reading.of_tokens("aside")[is_after].mean() > _SIGN_OFF)


def sentence_chances(view: TextView) -> tuple[Gaps, Indexes, Floats]:
    """The gaps, the word after each, and the chance of a border there by the words alone."""
    gaps, chances = _gap_chances(view)
    return gaps, _first_words(view, gaps), chances


def _gap_chances(view: TextView) -> tuple[Gaps, Floats]:
    model, is_english = shipped_model(), view.language.code == "en"
    gaps = read_gaps(view) if is_english else written_gaps(view)
    features = portable_features(view.tokens, gaps) | turn_features(gaps)
    portable = logistic(model.portable_borders.logits_of(features).astype(float))
    if not is_english:
        return gaps, portable
    vectors = without_subject(view.reading.sentences.vectors, gaps)
    features |= reading_features(view, gaps, vectors)
    features |= wording_features(model.wording.scores(worded(view, gaps, vectors)), gaps)
    english = logistic(model.english_borders.logits_of(features).astype(float))
    return gaps, _PORTABLE_SHARE * portable + (1 - _PORTABLE_SHARE) * english


def _first_words(view: TextView, gaps: Gaps) -> Indexes:
    """Of each sentence, with any fillers and false starts that lead up to it."""
    tokens = view.tokens
    own, after_last = tokens.word[gaps.starts], np.r_[0, tokens.last_word[gaps.starts[1:] - 1] + 1]
    pauses = np.r_[0, np.nan_to_num(view.pauses) + view.speaker_changes + view.break_after[:-1]]
    for gap in np.flatnonzero(after_last < own).tolist():
        own[gap] = after_last[gap] + pauses[after_last[gap] : own[gap] + 1].argmax()
    return own


def _times(view: TextView) -> Floats:
    """Each word's start and then the end, never running backwards."""
    transcript = view.transcript
    ends = [word.end for word in transcript.words if word.end is not None]
    if not ends:
        # A word of an unspaced script may hold many tokens.
        sizes = np.bincount(view.tokens.word, minlength=len(transcript.words)).clip(min=1)
        return np.asarray(SECONDS_A_WORD * prefix_sums(sizes))
    starts = [word.start or 0.0 for word in transcript.words[1:]]
    return np.maximum.accumulate([0.0, *starts, max(*ends, transcript.duration or 0.0)])
