"""What the benchmarks share: the peers' environments, and timing a whole process."""

import compileall
import os
import subprocess
import sys
import threading
import time
import venv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import earmark
from earmark.recognition.checkpoints import checkpoints_of

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

PEERS = Path(__file__).parent / "peers"
WORK = Path(__file__).parent / ".work"
EARMARK = [sys.executable, "-m", "earmark"]

# faster-whisper imports PyTorch if it finds it, which would slow its start: so each peer has an environment.
_PACKAGES = {
    "whisper": ["faster-whisper==1.2.1", "av<19", "yake"],  # It passes an option that later PyAV lacks.
    "senko": ["torch==2.13.0", "senko==0.2.2"],
    "torch": ["torch==2.13.0", "ctranslate2", "transformers", "keybert", "keyphrase-vectorizers"],
}


@dataclass
class Cost:
    seconds: float = 0.0
    megabytes: float = 0.0
    """The peak resident memory of the process and its children together."""
    core_seconds: float = 0.0


def compile_earmark() -> None:
    """As pip does for the peers, and for any install but an editable one."""
    compileall.compile_dir(Path(earmark.__file__).parent, quiet=1)


def peer_python(name: str) -> Path:
    """The interpreter of one of the peers' environments, which is made on first use."""
    folder = WORK / f"env-{name}"
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *_PACKAGES[name]], check=True)
        (folder / "ready").touch()
    return python


def peer_command(model: str, output: Path, recordings: Sequence[Path]) -> list[str | Path]:
    """faster-whisper, with the same weights as `model`, then YAKE. It writes STEM.json into `output`."""
    model = checkpoints_of(model)[-1]  # What Earmark hears English with.
    weights = WORK / model.replace("/", "--")
    if not (weights / "model.bin").exists():
        converter = peer_python("torch").with_name("ct2-transformers-converter")
        options = [
            "--quantization",
            "int8",
            "--force",
            "--copy_files",
            "tokenizer.json",
            "preprocessor_config.json",
        ]
        subprocess.run([converter, "--model", model, "--output_dir", weights, *options], check=True)
    output.mkdir(parents=True, exist_ok=True)
    return [peer_python("whisper"), PEERS / "whisper_yake.py", weights, output, *recordings]


def earmark_command(
    model: str, output: Path, recordings: Sequence[Path], *, cache: bool = False
) -> list[str | Path]:
    """The default main job, writing the same files."""
    return [
        *EARMARK,
        *recordings,
        "--model",
        model,
        "-f",
        "json",
        "-o",
        f"{output}/",
        *["--no-cache"] * (not cache),
    ]


@contextmanager
def watching(pid: int) -> Iterator[Cost]:
    """The time that the block takes, and the memory of a process meanwhile."""
    cost, done, process = Cost(), threading.Event(), psutil.Process(pid)

    def sample() -> None:
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                cost.megabytes = max(cost.megabytes, sum(one.memory_info().rss for one in family) / 1e6)
            if done.wait(0.2):
                return

    sampler = threading.Thread(target=sample)
    began = time.perf_counter()
    sampler.start()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - began
        done.set()
        sampler.join()


def run(command: Sequence[str | Path]) -> Cost:
    before = os.times()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process, watching(process.pid) as cost:
        process.wait()
    after = os.times()
    cost.core_seconds = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return cost


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))
