"""The default method: a learned ranker over the words, their fit with the topic, and intonation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from earmark import text
from earmark.core.records import Keyphrase, Transcript
from earmark.core.types import StrPath
from earmark.phrases import prosody
from earmark.phrases.ranker import RankerModel, load_ranker
from earmark.phrases.scoring import describe, explain, score
from earmark.phrases.selection import select
from earmark.text.tokens import PAUSE, SILENCE


def rank(
    transcript: Transcript,
    count: int,
    *,
    ranker: StrPath | RankerModel | None = None,
    exclude: Sequence[str] = (),
    intonation: bool = True,
) -> list[Keyphrase]:
    """The best `count` keyphrases, best first. A longer list begins with the shorter one."""
    model = ranker if isinstance(ranker, RankerModel) else load_ranker(ranker)
    language = text.language_for(transcript.language or text.detect_language(transcript))
    tokens = text.tokenize(
        replace(transcript, language=language.code), pause=PAUSE if intonation else SILENCE
    )
    has_english = any(form.language.code == "en" for form in tokens.forms)
    description = describe(tokens, language, model.lexicon if has_english else None)
    if description is None:
        return []
    logits, shortlist, evidence = score(description, model.english, model.portable)
    if intonation:
        evidence["intonation"] = prosody.PROCLAIMING_WEIGHT * prosody.proclaimed(transcript, description)
        logits = logits + evidence["intonation"]

    entries = list(islice(select(description, logits, shortlist, text.Exclusions(exclude, language)), count))
    listed = np.array([entry.candidate for entry in entries], dtype=np.intp)
    keyphrases = []
    for entry, reasons in zip(
        entries, explain(description, listed, model.english, model.portable), strict=True
    ):
        spans = [tokens[span] for span in entry.mentions]
        introduction = prosody.introduction(transcript, spans) if intonation else None
        mentions = tuple(
            text.mention(transcript, span, introduces=place == introduction)
            for place, span in enumerate(spans)
        )
        reasons |= {signal: float(added[entry.candidate]) for signal, added in evidence.items()}
        keyphrases.append(
            Keyphrase(entry.text, 1 / (1 + math.exp(-logits[entry.candidate])), mentions, evidence=reasons)
        )
    return keyphrases
