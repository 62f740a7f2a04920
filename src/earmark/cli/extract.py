"""Find what is talked about in recordings or transcripts, and when.

Everything runs on this computer. The first recording downloads a speech model."""

from argparse import ArgumentParser, Namespace

from earmark.cli.arguments import add_files, add_options
from earmark.cli.skipped import add_list_skipped
from earmark.export import FORMATS

_EXAMPLES = """examples:
  earmark lecture.mp3                           a summary and ten phrases
  earmark podcast.mp3 -f notes -o notes.md      notes to publish or revise from
  earmark lecture.mp4 -o lecture.html           a page that plays each phrase
  earmark talk.mp3 --transcript talk.vtt        use captions, skip recognition
  earmark podcasts/ -o results/ -f json         one file for each recording
  earmark call.wav --channel each --top 20      each channel is a speaker"""


def configure(parser: ArgumentParser) -> None:
    parser.usage = "earmark INPUT... [options]"
    parser.epilog = _EXAMPLES
    add_files(parser, list(FORMATS))
    add_list_skipped(parser)
    add_options(parser)


def run(arguments: Namespace) -> int:
    from earmark.cli.batch import run_batch

    return run_batch(arguments, keyphrases=True)
