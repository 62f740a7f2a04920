"""From a span of tokens back to text and times."""

from collections.abc import Sequence

from earmark.core.records import Mention, Transcript
from earmark.text.tokens import Token


def join_tokens(tokens: Sequence[Token]) -> str:
    return "".join(token.text if token.glued else " " + token.text for token in tokens).lstrip()


def mention(transcript: Transcript, tokens: Sequence[Token], *, introduces: bool = False) -> Mention:
    """The place where these tokens were said. Its tone is that of its last word that has one."""
    span = (tokens[0].word, tokens[-1].last_word + 1)
    words = transcript.words[span[0] : span[1]]
    tone = next((word.tone for word in reversed(words) if word.tone), None)
    return Mention(
        join_tokens(tokens), words[0].start, words[-1].end, span, words[0].speaker, tone, introduces
    )
