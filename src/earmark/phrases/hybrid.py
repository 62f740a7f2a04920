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
from earmark.text.view import SILENCE


def rank(
    source: Transcript | text.TextView,
    count: int,
    *,
    ranker: StrPath | RankerModel | None = None,
    exclude: Sequence[str] = (),
    intonation: bool = True,
) -> list[Keyphrase]:
    """The best `count` keyphrases, best first. A longer list begins with the shorter one."""
    model = ranker if isinstance(ranker, RankerModel) else load_ranker(ranker)
    view = text.view_of(source)
    view = view if intonation else replace(view, pause=SILENCE)
    tokens = view.tokens
    has_english = any(form.language.code == "en" for form in tokens.forms)
    description = describe(tokens, model.lexicon if has_english else None)
    if description is None:
        return []
    logits, shortlist, evidence = score(description, model.english, model.portable)
    if intonation:
        evidence["intonation"] = prosody.PROCLAIMING_WEIGHT * prosody.proclaimed(view, description)
        logits = logits + evidence["intonation"]

    exclusions = text.Exclusions(exclude, view.language)
    entries = list(islice(select(description, logits, shortlist, exclusions), count))
    listed = np.array([entry.candidate for entry in entries], dtype=np.intp)
    explanations = explain(description, listed, model.english, model.portable)
    keyphrases = []
    for entry, reasons in zip(entries, explanations, strict=True):
        mentions = tuple(text.mention(view.transcript, tokens[span]) for span in entry.mentions)
        if intonation:
            mentions = prosody.with_introduction(mentions, view.transcript.words)
        reasons |= {signal: float(added[entry.candidate]) for signal, added in evidence.items()}
        probability = 1 / (1 + math.exp(-logits[entry.candidate]))
        keyphrases.append(Keyphrase(entry.text, probability, mentions, evidence=reasons))
    return keyphrases
