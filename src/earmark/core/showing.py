"""How a transcript and a result show at Python's prompt, and in a notebook."""

from collections.abc import Iterable, Iterator
from itertools import islice

from earmark.core.clock import clock
from earmark.core.html_table import html_paragraph, html_table
from earmark.core.records import Keyphrase, Result, Transcript, Word, joined

_TIMES_SHOWN = 5
_WORDS_IN_REPR, _PHRASES_IN_REPR = 8, 5
_ROWS_SHOWN = 20
_SHORTEST_ROW, _LONGEST_ROW = 20, 60


def transcript_repr(transcript: Transcript) -> str:
    opening = joined(word.text for word in transcript.words[:_WORDS_IN_REPR])
    opening += " …" * (len(transcript.words) > _WORDS_IN_REPR)
    return f"<Transcript {_caption(transcript)}: {opening!r}>"


def result_repr(result: Result) -> str:
    best = [repr(phrase.text) for phrase in result.keyphrases[:_PHRASES_IN_REPR]]
    listed = ", ".join(best + ["…"] * (len(result.keyphrases) > len(best)))
    return f"<Result {_caption(result.transcript)}: {listed or 'no keyphrases'}>"


def transcript_html(transcript: Transcript) -> str:
    rows = list(islice(_rows(transcript.words), _ROWS_SHOWN))
    parts = [html_paragraph(text) for text in (_caption(transcript), *transcript.warnings)]
    if rows:
        cells = [(clock(row[0].start), row[0].speaker or "", joined(w.text for w in row)) for row in rows]
        parts.append(html_table("Transcript", ("Start", "Speaker", "Words"), cells))
    if (shown := sum(map(len, rows))) < len(transcript.words):
        parts.append(html_paragraph(f"These are the first {shown:,} words; .text has them all."))
    return "".join(parts)


def result_html(result: Result) -> str:
    summary = [
        (clock(sentence.start), sentence.speaker or "", sentence.text)
        for sentence in sorted(result.summary, key=lambda sentence: (sentence.start or 0.0, sentence.span))
    ]
    phrases = [
        (str(rank), phrase.text, f"{phrase.score:.2f}", str(len(phrase.mentions)), _times(phrase))
        for rank, phrase in enumerate(result.keyphrases, 1)
    ]
    sections = [
        (str(number), clock(section.start), section.title, ", ".join(section.keyphrases))
        for number, section in enumerate(result.sections, 1)
    ]
    speakers = [(one.name, clock(one.seconds), ", ".join(one.keyphrases)) for one in result.speakers]
    parts = [html_paragraph(_caption(result.transcript))]
    if summary:
        parts.append(html_table("Summary", ("Start", "Speaker", "Sentence"), summary))
    if phrases:
        parts.append(html_table("Keyphrases", ("#", "Keyphrase", "Score", "Mentions", "Said at"), phrases))
    else:
        parts.append("<p>No keyphrases were found.</p>")
    if len(sections) > 1:
        parts.append(html_table("Sections", ("#", "Start", "Title", "Keyphrases"), sections))
    if len(speakers) > 1:
        parts.append(html_table("Speakers", ("Speaker", "Talk", "Keyphrases"), speakers))
    return "".join(parts)


def _caption(transcript: Transcript) -> str:
    words = f"{len(transcript.words):,} word{'s' * (len(transcript.words) != 1)}"
    return " · ".join(
        filter(None, (transcript.source, clock(transcript.duration), transcript.language, words))
    )


def _rows(words: Iterable[Word]) -> Iterator[list[Word]]:
    """A few sentences of one speaker at a time."""
    row: list[Word] = []
    for word in words:
        is_full = len(row) >= _LONGEST_ROW or (
            len(row) >= _SHORTEST_ROW and row[-1].text.endswith((*".?!。",))
        )
        if row and (is_full or word.speaker != row[0].speaker):
            yield row
            row = []
        row.append(word)
    if row:
        yield row


def _times(phrase: Keyphrase) -> str:
    times = [clock(mention.start) for mention in phrase.mentions if mention.start is not None]
    return ", ".join(times[:_TIMES_SHOWN]) + (", …" if len(times) > _TIMES_SHOWN else "")
