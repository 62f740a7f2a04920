"""Markdown that serves as show notes, revision notes or minutes. No sentence is printed twice."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from earmark.core.clock import clock
from earmark.core.records import Keyphrase, Result, Section, Sentence
from earmark.export.gist import Talker, file_name, in_order, shown_name, talkers
from earmark.formatting.display import counted, percent
from earmark.formatting.markdown import escaped

_SUMMARY = "the summary"


def notes(result: Result) -> str:
    speakers = talkers(result)
    writer = _Writer(named=len(speakers) > 1)
    parts = {
        "Summary": writer.sentences(result.summary, _SUMMARY),
        "Chapters": "\n\n".join(writer.chapters(result.sections)) if len(result.sections) > 1 else "",
        "Key terms": "\n".join(writer.terms(_with_whole_quotes(result))),
        "Speakers": "\n".join(map(speaker_item, speakers)),
        "Tags": escaped(", ".join(phrase.text for phrase in result.keyphrases)),
    }
    title = PurePath(file_name(result.source) or "Notes").stem
    facts = (clock(result.duration), counted(len(result.words), "word"))
    blocks = [f"# {escaped(title)}", " · ".join(filter(None, facts))]
    blocks += (f"## {heading}\n\n{text}" for heading, text in parts.items() if text)
    return "\n\n".join(blocks) + "\n"


def sentence_item(sentence: Sentence, *, named: bool) -> str:
    name = f"**{escaped(shown_name(sentence.speaker))}:**" if named and sentence.speaker else ""
    return " ".join(filter(None, ("-", clock(sentence.start), name, escaped(sentence.text))))


def speaker_item(speaker: Talker) -> str:
    share = escaped(percent(speaker.share))
    facts = (
        f"{share} of the words" if speaker.seconds is None else f"{clock(speaker.seconds)} of talk, {share}"
    )
    if speaker.start is not None:
        facts += f", first at {clock(speaker.start)}"
    phrases = f": {escaped(', '.join(speaker.keyphrases))}" if speaker.keyphrases else ""
    return f"- **{escaped(shown_name(speaker.name))}** ({facts}){phrases}"


class _Writer:
    """Remembers where each sentence was printed."""

    def __init__(self, *, named: bool) -> None:
        self._named = named
        self._places: dict[str, str] = {}

    def sentences(self, sentences: Iterable[Sentence], place: str) -> str:
        items = []
        for sentence in in_order(sentences):
            if _wording(sentence.text) not in self._places:
                self._places[_wording(sentence.text)] = place
                items.append(sentence_item(sentence, named=self._named))
        return "\n".join(items)

    def chapters(self, sections: Sequence[Section]) -> Iterator[str]:
        for number, section in enumerate(sections, 1):
            yield f"### {clock(section.start) or f'{number}.'} {escaped(section.title)}"
            place = f"“{escaped(section.title)}”"
            # A title may be a whole sentence, such as the question that opens the chapter.
            self._places.setdefault(_wording(section.title), place)
            more = (text for text in section.keyphrases if text.casefold() not in section.title.casefold())
            if listed := escaped(", ".join(more)):
                yield f"*{listed}*"
            if items := self.sentences(section.summary, place):
                yield items
            elif above := [said for said in in_order(section.summary) if self._is_in_summary(said)]:
                times = ", ".join(filter(None, (clock(said.start) for said in above)))
                yield f"See {_SUMMARY}{f' at {times}' * bool(times)}."

    def _is_in_summary(self, sentence: Sentence) -> bool:
        return self._places.get(_wording(sentence.text)) == _SUMMARY

    def terms(self, phrases: Iterable[Keyphrase]) -> Iterator[str]:
        """Terms that one sentence explains share an entry."""
        entries: dict[str | int, list[Keyphrase]] = {}
        for rank, phrase in enumerate(phrases):
            entries.setdefault(_wording(phrase.quote.text) if phrase.quote else rank, []).append(phrase)
        for first, *others in entries.values():
            names = ", ".join(f"**{escaped(phrase.text)}**" for phrase in (first, *others))
            time = clock((first.quote or first.best_mention).start)
            yield f"- {names}{f' ({time})' * bool(time)}{self._explanation(first.quote)}"

    def _explanation(self, quote: Sentence | None) -> str:
        if quote is None:
            return ""
        if place := self._places.get(_wording(quote.text)):
            return f": see {place}"
        name = f" — {escaped(shown_name(quote.speaker))}" if self._named and quote.speaker else ""
        return f": “{escaped(quote.text)}”{name}"


def _with_whole_quotes(result: Result) -> Iterator[Keyphrase]:
    """A quote that is a part of another sentence of the notes gives way to it."""
    shown = [*result.summary, *(phrase.quote for phrase in result.keyphrases if phrase.quote)]
    shown += (said for section in result.sections if len(result.sections) > 1 for said in section.summary)
    for phrase in result.keyphrases:
        if quote := phrase.quote:
            first, stop = quote.span
            around = (said for said in shown if said.span[0] <= first < stop <= said.span[1])
            quote = max(around, key=lambda said: len(said.text), default=quote)
        yield replace(phrase, quote=quote)


def _wording(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".?!。？！")
