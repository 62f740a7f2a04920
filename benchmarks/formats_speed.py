"""CPU seconds to read and write a made-up transcript of 10 and of 100 hours.

python benchmarks/formats_speed.py [--hours 10 100] [--only srt aws]
"""

import argparse
import io
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import docx

from earmark import export
from earmark.system.cores import tune_process
from earmark.transcripts import read_transcript

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from formats.talk import MAKERS, clock, earmark, lines, saved, talk, text_of

WORDS_AN_HOUR = 9000
WRITTEN = ("json", "txt", "srt", "ctm", "textgrid")


def turns(words):
    return [f"{line[0].speaker}  {clock(line[0].start)[:-4]}\n{text_of(line)}" for line in lines(words)]


def timed_text(words):
    return "\n\n".join(turns(words))


def markdown(words):
    return "".join(
        f"**{line[0].speaker}:** \\[{clock(line[0].start)}\\] {text_of(line)}\n\n" for line in lines(words)
    )


def table(words):
    return "start,end,text\n" + "".join(
        f'{line[0].start},{line[-1].end},"{text_of(line)}"\n' for line in lines(words)
    )


def ttml(words):
    cues = (
        f'<p begin="{line[0].start}s" end="{line[-1].end}s">{text_of(line)}</p>\n' for line in lines(words)
    )
    return f"<tt><body>{''.join(cues)}</body></tt>"


def word(words):
    document = docx.Document()
    # Adding at the end searches the whole document each time.
    last = document.add_paragraph()
    for turn in turns(words):
        last.insert_paragraph_before(turn)
    document.save(file := io.BytesIO())
    return file.getvalue()


def cpu_seconds(job: Callable[[], object]) -> float:
    started = time.process_time()
    job()
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", nargs=2, type=int, default=[10, 100])
    parser.add_argument("--only", nargs="+", help="formats to read, or 'write'")
    arguments = parser.parse_args()
    tune_process()
    seconds: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "talk")
        for hours in arguments.hours:
            words = talk(hours * WORDS_AN_HOUR // len(talk()))
            for maker in (*MAKERS, timed_text, markdown, table, ttml, word):
                if not arguments.only or maker.__name__ in arguments.only:
                    path.write_bytes(word(words) if maker is word else saved(maker, words).encode())
                    spent = cpu_seconds(partial(read_transcript, path))
                    seconds.setdefault(f"read {maker.__name__}", []).append(spent)
            if not arguments.only or "write" in arguments.only:
                path.write_text(saved(earmark, words), "utf-8")
                transcript = read_transcript(path)
                for format in WRITTEN:
                    spent = cpu_seconds(partial(export.render, transcript, format))
                    seconds.setdefault(f"write {format}", []).append(spent)
    print(f"{'':24}{arguments.hours[0]:>6} h{arguments.hours[1]:>6} h   ratio")
    for name, (short, long) in seconds.items():
        print(f"{name:24}{short:8.2f}{long:8.2f}{long / short:8.1f}")


if __name__ == "__main__":
    main()
