"""The default method: a learned ranker over the words, their fit with the topic, and the speaker's intonation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from earmark import text
from earmark.options import StrPath
from earmark.phrases.ranker import Ranker, load_ranker
from earmark.phrases.scoring import describe, score
from earmark.phrases.selection import select
from earmark.records import Keyphrase, Transcript


def rank(
    transcript: Transcript,
    count: int,
    *,
    ranker: StrPath | Ranker | None = None,
    exclude: Sequence[str] = (),
    intonation: bool = True,
) -> list[Keyphrase]:
    """The best `count` keyphrases, best first. A longer list begins with the shorter one."""
    model = ranker if isinstance(ranker, Ranker) else load_ranker(ranker)
    language = text.language_for(transcript.language or text.detect_language(transcript))
    tokens = text.tokenize(replace(transcript, language=language.code))
    english = language.code == "en"
    description = describe(tokens, language, model.lexicon if english else None)
    if description is None:
        return []
    scores = score(description, model.english if english else model.portable)
    entries = select(description, scores.odds, scores.shortlist, text.Exclusions(exclude, language))
    return [
        Keyphrase(
            entry.text,
            1 / (1 + math.exp(-entry.odds)),
            tuple(text.mention(transcript, span) for span in entry.mentions),
            evidence={signal: float(added[entry.candidate]) for signal, added in scores.evidence.items()},
        )
        for entry in islice(entries, count)
    ]
