"""The default method: a learned ranker over the words, their fit with the topic, and intonation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from earmark import text
from earmark.options import StrPath
from earmark.phrases import prosody
from earmark.phrases.ranker import Ranker, load_ranker
from earmark.phrases.scoring import describe, score
from earmark.phrases.selection import select
from earmark.records import Keyphrase, Transcript
from earmark.text.tokens import PAUSE, SILENCE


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
    tokens = text.tokenize(
        replace(transcript, language=language.code), pause=PAUSE if intonation else SILENCE
    )
    english = language.code == "en"
    description = describe(tokens, language, model.lexicon if english else None)
    if description is None:
        return []
    odds, shortlist, evidence = score(description, model.english if english else model.portable)
    if intonation:
        evidence["intonation"] = prosody.PROCLAIMING_WEIGHT * prosody.proclaimed(transcript, description)
        odds = odds + evidence["intonation"]

    keyphrases = []
    for entry in islice(select(description, odds, shortlist, text.Exclusions(exclude, language)), count):
        introduction = prosody.introduction(transcript, entry.mentions) if intonation else None
        mentions = tuple(
            text.mention(transcript, span, introduces=place == introduction)
            for place, span in enumerate(entry.mentions)
        )
        reasons = {signal: float(added[entry.candidate]) for signal, added in evidence.items()}
        keyphrases.append(
            Keyphrase(entry.text, 1 / (1 + math.exp(-odds[entry.candidate])), mentions, evidence=reasons)
        )
    return keyphrases
