"""Find the tones of speech from its pitch alone, with no recogniser.

A move is a stretch of pitch that fits one of five tones: fall, rise, rise-fall, fall-rise or level.
A unit ends at a pause, or where the voice slows and resets. Given words, its tone sits on the most
prominent."""

import sys
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.cli import outputs
from earmark.cli.arguments import add_files, channel_value
from earmark.cli.console import say
from earmark.cli.gather import about, files_read, gather
from earmark.cli.joining import Joiner
from earmark.cli.outputs import Target
from earmark.cli.skipped import add_list_skipped, count_skipped, list_skipped
from earmark.core.errors import EarmarkError, InputError, OptionError
from earmark.core.records import Transcript
from earmark.export.saving import save
from earmark.inputs import Item
from earmark.intonation.settings import DEFAULTS, Settings
from earmark.pipeline.options import DEFAULT_MODEL, Options
from earmark.transcripts import read_transcript

if TYPE_CHECKING:
    from earmark.audio import Recording, Samples
    from earmark.audio.spans import Span
    from earmark.intonation.report import Report

_EXTENSIONS = {
    "table": ".txt",
    "json": ".json",
    "csv": ".csv",
    "textgrid": ".TextGrid",
    "png": ".png",
    "svg": ".svg",
}
_PICTURES = ("png", "svg")
_SETTINGS = {
    "pitch_floor": ("HZ", "the lowest pitch to look for"),
    "pitch_ceiling": ("HZ", "the highest pitch to look for"),
    "median": ("N", "how many 10 ms readings the median filter spans"),
    "model": ("M", "polynomial or four-point"),
    "threshold": ("B", "the polynomial model's b, in semitones: a weaker move is level"),
    "min_leg": ("ST", "the four-point model's smallest rise or fall, in semitones"),
    "min_frame": ("S", "the shortest move, in seconds"),
    "max_frame": ("S", "the longest move, in seconds"),
    "min_voiced": ("SHARE", "the share of a move that must be voiced"),
    "min_pause": ("S", "the shortest silence that ends a unit, in seconds"),
    "min_boundary": ("STRENGTH", "a stronger boundary ends a unit even with no pause; from 0 to 1"),
}
_EXAMPLES = """examples:
  earmark tones clip.wav                                  units and moves as a table
  earmark tones clip.wav -o clip.TextGrid -o clip.png     for Praat, and as a picture
  earmark tones talk.mp3 --transcript talk.json --start 60 --end 90 -o talk.svg
  earmark tones clips/ -o tones/ -f csv                   one file for each recording"""


def configure(parser: ArgumentParser) -> None:
    parser.usage = "earmark tones INPUT... [options]"
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add_files(parser, list(_EXTENSIONS), inputs="audio, video, a folder, or - for standard input")
    add_list_skipped(parser)
    add("--tier", metavar="NAME", help="the tier of a TextGrid that holds the words")
    add(
        "--recogniser",
        default=DEFAULT_MODEL,
        metavar="MODEL",
        help=f"the Whisper model that times a script given as --transcript (default: {DEFAULT_MODEL})",
    )
    add("--track", type=int, metavar="N", help="a sound track, counted from 1 (default: the one with speech)")
    add("--channel", type=channel_value, metavar="C", help="1, 2, left or right (default: all, mixed)")
    add("--start", type=float, default=0.0, metavar="S", help="where a picture starts, in seconds")
    add("--end", type=float, metavar="S", help="where a picture ends, at most two minutes on")
    add_settings(parser)


def add_settings(parser: ArgumentParser, *, omit: Sequence[str] = ()) -> None:
    add = parser.add_argument_group("pitch and tone models").add_argument
    for name, (metavar, meaning) in _SETTINGS.items():
        if name not in omit:
            default = getattr(DEFAULTS, name)
            flag = f"--{name.replace('_', '-')}"
            add(flag, type=type(default), metavar=metavar, help=f"{meaning} (default: {default})")


def settings_from(arguments: Namespace) -> Settings:
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Settings)}
    return Settings(**{name: value for name, value in given.items() if value is not None})


def run(arguments: Namespace) -> int:
    settings = settings_from(arguments)
    with ExitStack() as stack:
        found = gather(arguments.inputs, None, stack)
        found.keep_recordings(arguments.inputs)
        if arguments.list_skipped:
            list_skipped(found.skipped)
            return 0
        if not found.items and not found.failed:
            say(f"{', '.join(arguments.inputs)}: holds no recordings")
        finished = bool(found.items) and _work_through(found.items, settings, arguments)
        count_skipped(found.skipped)
        return int(found.failed or not finished)


def _work_through(items: Sequence[Item], settings: Settings, arguments: Namespace) -> bool:
    """Whether every output was delivered."""
    inputs = files_read(items, arguments)
    plan = _plan(items, arguments)
    delivered, joiner = 0, Joiner()
    for item, targets in zip(items, outputs.writable(plan, inputs), strict=True):
        if not targets:
            continue
        try:
            report = _analyse(item, settings, arguments)
        except EarmarkError as error:
            say(about(item, error))
            continue
        for target in targets:
            try:
                _deliver(report, target, arguments, joiner)
                delivered += 1
            except EarmarkError as error:
                say(about(item, error))
    return joiner.finish() and delivered == sum(map(len, plan))


def _plan(items: Sequence[Item], arguments: Namespace) -> list[list[Target]]:
    """Where each recording's tones go. Every wrong option is refused here, before any work."""
    if arguments.channel == "each":
        raise OptionError("tones takes one channel at a time: use a number, left or right")
    Options(track=arguments.track, channel=arguments.channel)
    several = len(items) > 1 or Path(arguments.inputs[0]).is_dir()
    plan = outputs.plan(items, arguments.output or (), arguments.format or (), _EXTENSIONS, several=several)
    if Target(None, "png") in plan[0] and sys.stdout.isatty():
        raise OptionError("png needs a place to go: add --output")
    if any(target.format in _PICTURES for target in plan[0]):
        import earmark.intonation.picture  # noqa: F401  (says at once if the extra is missing)
    elif arguments.start or arguments.end is not None:
        raise OptionError("--start and --end apply to pictures only")
    return plan


def _analyse(item: Item, settings: Settings, arguments: Namespace) -> "Report":
    from earmark.audio import Recording
    from earmark.audio.tracks import choose_track
    from earmark.audio.windows import speech_spans
    from earmark.intonation import Listener
    from earmark.intonation.report import analyse
    from earmark.recognition.alignment import needs_times

    transcript = read_transcript(arguments.transcript, tier=arguments.tier) if arguments.transcript else None
    if item.media is None:
        raise InputError(f"{item.name}: is a transcript, and tones need audio")
    recording, notice = choose_track(Recording(item.media, track=arguments.track))
    if notice:
        say(f"{item.name}: {notice}")
    recording = replace(recording, channel=arguments.channel)
    listener, said = Listener(settings), list[str]()

    def blocks() -> Iterator["Samples"]:
        for block in recording.blocks(said.append):
            listener.feed(block)
            yield block

    if item.transcript and not arguments.transcript:
        speech = speech_spans(blocks())
        try:
            transcript = _captions(item.transcript, speech, arguments.tier)
        except InputError as error:
            said.append(f"shows no words, as {error}")
    else:
        deque(blocks(), maxlen=0)
        if transcript and needs_times(transcript):
            transcript = _aligned(item.media, recording, arguments)
            said += transcript.warnings
    for notice in dict.fromkeys(said):
        say(f"{item.name}: {notice}")
    report = analyse(listener.finish(), transcript, source=item.name)
    if arguments.transcript and not report.words:
        say(f"{arguments.transcript}: has no words with times, so none are shown")
    if not report.units:
        say(f"{item.name}: no speech")
    return report


def _aligned(media: Path, recording: "Recording", arguments: Namespace) -> Transcript:
    from earmark.pipeline.api import transcribe

    words = {"transcript": arguments.transcript, "tier": arguments.tier, "model": arguments.recogniser}
    return transcribe(media, track=recording.track, channel=recording.channel, intonation=False, **words)


def _captions(path: Path, speech: Sequence["Span"], tier: str | None) -> Transcript:
    """The user did not choose these, so they must fit the speech. Its language takes a recogniser to tell."""
    from earmark.inputs.captions import mismatch

    transcript = read_transcript(path, tier=tier)
    if fault := mismatch(transcript, speech, None):
        raise InputError(f"{path.name} {fault}")
    if all(word.start is None for word in transcript.words):
        raise InputError(f"{path.name} has no times; name it with --transcript to have it aligned")
    return transcript


def _deliver(report: "Report", target: Target, arguments: Namespace, joiner: Joiner) -> None:
    from earmark.intonation.report import TEXT_FORMATS

    if target.format in _PICTURES:
        content = _picture(report, target.format, arguments.start, arguments.end)
    else:
        content = TEXT_FORMATS[target.format](report).encode(errors="replace")
    if target.shared:
        joiner.add(content.decode(), target)
    elif target.path is not None:
        save(content, target.path, "report", replace=target.named)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()


def _picture(report: "Report", format: str, start: float, end: float | None) -> bytes:
    from earmark.intonation.picture import LONGEST, draw

    content, duration = draw(report, format, start, end), report.intonation.duration
    if min(end or duration, duration) > start + LONGEST:
        say(f"{report.source}: the picture shows {LONGEST:g} s; choose another part with --start")
    return content
