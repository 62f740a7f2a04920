"""One made-up talk, saved the way each tool would save it."""

import json
from itertools import groupby
from typing import NamedTuple

SCRIPT = """\
Ann|Engineers build a solar sail from thin film.
Ann|Radiation pressure pushes the solar sail away from the Sun.
Ann|Each photon gives the thin film a tiny push, and the push never stops.
Zoë|How does the spacecraft steer?
Ann|Reaction wheels tilt the solar sail, so radiation pressure changes the orbit.
Zoë|Then the spacecraft needs no rocket fuel, and the café can stay open.
Ann|Right, reaction wheels and radiation pressure replace rocket fuel."""


class Said(NamedTuple):
    text: str
    start: float
    end: float
    speaker: str
    line: int
    confidence: float = 0.875


def talk(repeats=1):
    words, time = [], 1.0
    for line, row in enumerate(SCRIPT.split("\n") * repeats):
        speaker, sentence = row.split("|")
        for text in sentence.split():
            length = 0.05 * (len(text) + 2)
            words.append(Said(text, round(time, 2), round(time + length, 2), speaker, line))
            time = round(time + length, 2)
        time += 0.6
    return words


def lines(words):
    return [list(group) for _, group in groupby(words, key=lambda word: word.line)]


def text_of(words):
    return " ".join(word.text for word in words)


def clock(time, decimal="."):
    seconds, rest = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimal}{rest:03}"


def timing(line, decimal="."):
    return f"{clock(line[0].start, decimal)} --> {clock(line[-1].end, decimal)}"


def apart(words):
    """Words and their punctuation as separate items."""
    for word in words:
        bare = word.text.rstrip(".,?")
        yield word._replace(text=bare), "word"
        if bare != word.text:
            yield word._replace(text=word.text[len(bare) :], start=word.end), "punctuation"


def plain(words):
    return "".join(f"{line[0].speaker}: {text_of(line)}\n" for line in lines(words))


def srt(words):
    return "".join(
        f"{n}\n{timing(line, ',')}\n{line[0].speaker}: {text_of(line[:3])}\n<i>{text_of(line[3:])}</i>\n\n"
        for n, line in enumerate(lines(words), 1)
    )


def zoom(words):
    return "WEBVTT\n\n" + "".join(
        f"{n}\n{timing(line)}\n{line[0].speaker}: {text_of(line)}\n\n"
        for n, line in enumerate(lines(words), 1)
    )


def teams(words):
    return "WEBVTT\n\nNOTE duration: long\n\n" + "".join(
        f"7c1e-4b/{n}-0\n{timing(line)}\n<v {line[0].speaker}>{text_of(line)}</v>\n\n"
        for n, line in enumerate(lines(words))
    )


def youtube(words):
    cues, shown = ["WEBVTT\nKind: captions\nLanguage: en\n"], " "
    for line in lines(words):
        new = line[0].text + "".join(f"<{clock(word.start)}><c> {word.text}</c>" for word in line[1:])
        cues.append(f"{timing(line)} align:start position:0%\n{shown}\n{new}\n")
        shown = text_of(line)
        cues.append(f"{clock(line[-1].end)} --> {clock(line[-1].end + 0.01)} align:start\n{shown}\n \n")
    return "\n".join(cues)


def ass(words):
    return (
        "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
        "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
        "Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,checked by the editor\n"
    ) + "".join(
        f"Dialogue: 0,{clock(line[0].start)[1:-1]},{clock(line[-1].end)[1:-1]},Default,"
        f"{line[0].speaker},0,0,0,,{{\\i1}}{text_of(line[:3])}{{\\i0}}\\N{text_of(line[3:])}\n"
        for line in lines(words)
    )


def ctm(words):
    rows = (f"talk 1 {w.start} {w.end - w.start:.2f} {w.text} {w.confidence}\n" for w in words)
    return ";; a comment\n" + "".join(rows)


def grid(tiers, end):
    """Praat's short format. An entry of two values is a point."""
    rows = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, end, "<exists>", len(tiers)]
    for name, entries in tiers.items():
        rows += [
            '"TextTier"' if len(entries[0]) == 2 else '"IntervalTier"',
            f'"{name}"',
            0,
            end,
            len(entries),
        ]
        rows += (value for *times, label in entries for value in (*times, f'"{label}"'))
    return "".join(f"{row}\n" for row in rows)


def textgrid(words):
    tiers = {"Ann - phones": [(1.0, 1.1, "EH1"), (1.1, 1.2, "N")]}
    for word in words:
        tiers.setdefault(f"{word.speaker} - words", []).append((word.start, word.end, word.text))
    return grid(tiers, words[-1].end)


def entry(word, text="word", confidence="confidence", **more):
    return {text: word.text, "start": word.start, "end": word.end, confidence: word.confidence, **more}


def whisper_segments(words, inside=lambda line: {}):
    segments = [
        {"start": line[0].start, "end": line[-1].end, "text": " " + text_of(line), **inside(line)}
        for line in lines(words)
    ]
    return {"text": text_of(words), "segments": segments, "language": "en"}


def whisper(words):
    return whisper_segments(
        words,
        lambda line: {"words": [entry(w._replace(text=" " + w.text), "word", "probability") for w in line]},
    )


def whisperx(words):
    return whisper_segments(
        words, lambda line: {"words": [entry(w, "word", "score") for w in line], "speaker": line[0].speaker}
    )


def openai(words):
    bare = [{"word": word.text.rstrip(".,?"), "start": word.start, "end": word.end} for word in words]
    return {"task": "transcribe", "language": "english", "text": text_of(words), "words": bare}


def whisper_cpp(words):
    def part(text, start, end, **more):
        return {"text": text, "offsets": {"from": round(start * 1000), "to": round(end * 1000)}, **more}

    def tokens(line):
        yield part("[_BEG_]", line[0].start, line[0].start, p=0.5)
        for word in line:
            yield part(
                " " + word.text[:2], word.start, word.end, p=0.99 if word.text[2:] else word.confidence
            )
            if word.text[2:]:
                yield part(word.text[2:], word.start + 0.1, word.end, p=word.confidence)

    segments = [
        part(" " + text_of(line), line[0].start, line[-1].end, tokens=list(tokens(line)))
        for line in lines(words)
    ]
    return {"systeminfo": "AVX = 1", "result": {"language": "en"}, "transcription": segments}


def vosk(words):
    results = (
        {"result": [entry(w, "word", "conf") for w in line], "text": text_of(line)} for line in lines(words)
    )
    return '{"text": ""}\n' + "\n".join(
        json.dumps(result, indent=2, ensure_ascii=False) for result in results
    )


def aws(words):
    def item(word, kind):
        times = {"start_time": str(word.start), "end_time": str(word.end)} if kind == "word" else {}
        best = {"confidence": str(word.confidence) if times else "0.0", "content": word.text}
        return {**times, "alternatives": [best], "type": "pronunciation" if times else kind}

    turns = [
        {"items": [{"start_time": str(word.start), "speaker_label": word.speaker} for word in line]}
        for line in lines(words)
    ]
    items = [item(*pair) for pair in apart(words)]
    return {
        "jobName": "talk",
        "results": {"transcripts": [], "speaker_labels": {"segments": turns}, "items": items},
    }


def google(words):
    def listed(line, labelled=False):
        return [
            {"startTime": f"{w.start}s", "endTime": f"{w.end}s", "word": w.text, "confidence": w.confidence}
            | ({"speakerLabel": w.speaker} if labelled else {})
            for w in line
        ]

    results = [
        {"alternatives": [{"transcript": text_of(line), "words": listed(line)}]} for line in lines(words)
    ]
    return {"results": [*results, {"alternatives": [{"words": listed(words, labelled=True)}]}]}


def deepgram(words):
    listed = [entry(w, punctuated_word=w.text, speaker=w.speaker) | {"word": w.text.lower()} for w in words]
    return {"metadata": {"channels": 1}, "results": {"channels": [{"alternatives": [{"words": listed}]}]}}


def assemblyai(words):
    listed = [
        entry(w._replace(start=round(w.start * 1000), end=round(w.end * 1000)), "text", speaker=w.speaker)
        for w in words
    ]
    return {"status": "completed", "audio_url": "talk.mp3", "language_code": "en_us", "words": listed}


def watson(words):
    def best(line):
        return {
            "transcript": text_of(line),
            "timestamps": [[word.text, word.start, word.end] for word in line],
            "word_confidence": [[word.text, word.confidence] for word in line],
        }

    return {
        "result_index": 0,
        "results": [{"final": True, "alternatives": [best(line)]} for line in lines(words)],
        "speaker_labels": [{"from": word.start, "to": word.end, "speaker": word.speaker} for word in words],
    }


def speechmatics(words):
    results = [
        {
            "alternatives": [{"content": w.text, "confidence": w.confidence, "speaker": w.speaker}],
            "start_time": w.start,
            "end_time": w.end,
            "type": kind,
        }
        for w, kind in apart(words)
    ]
    return {"format": "2.9", "results": results}


def earmark(words):
    return {"format": 1, "words": [entry(word, "text", speaker=word.speaker) for word in words]}


# Each maker, and what its format carries: (t)imes of words, (c)onfidences, (s)peakers.
MAKERS = {
    plain: "s",
    srt: "s",
    zoom: "s",
    teams: "s",
    youtube: "t",
    ass: "s",
    ctm: "tc",
    textgrid: "ts",
    whisper_segments: "",
    whisper: "tc",
    whisperx: "tcs",
    openai: "t",
    whisper_cpp: "tc",
    vosk: "tc",
    aws: "tcs",
    google: "tcs",
    deepgram: "tcs",
    assemblyai: "tcs",
    watson: "tcs",
    speechmatics: "tcs",
    earmark: "tcs",
}


def saved(maker, words=None):
    content = maker(words or talk())
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
