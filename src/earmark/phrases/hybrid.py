"""The default method."""

from collections import defaultdict
from collections.abc import Sequence

from earmark import text
from earmark.options import StrPath
from earmark.records import Keyphrase, Transcript


def rank(
    transcript: Transcript,
    count: int,
    *,
    ranker: StrPath | None = None,
    exclude: Sequence[str] = (),
    intonation: bool = True,
) -> list[Keyphrase]:
    """The best `count` keyphrases, best first."""
    tokens = text.tokenize(transcript)
    exclusions = text.Exclusions(exclude, text.language_for(transcript.language))
    spans = defaultdict(list)
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + 3, len(tokens)) + 1):
            if tokens[end - 1].is_stop:
                break
            spans[tuple(token.key for token in tokens[start:end])].append(tokens[start:end])
            if tokens[end - 1].ends_run:
                break
    weights = {key: (len(found) - 0.8) * len(" ".join(key)) * len(key) for key, found in spans.items()}
    keyphrases: list[Keyphrase] = []
    used: set[str] = set()
    for key in sorted(weights, key=lambda key: -weights[key]):
        shown = text.join_tokens(spans[key][0])
        if len(keyphrases) < count and not used.issuperset(key) and shown not in exclusions:
            used.update(key)
            mentions = tuple(text.mention(transcript, span) for span in spans[key])
            keyphrases.append(Keyphrase(shown, weights[key] / (weights[key] + 30), mentions))
    return keyphrases
