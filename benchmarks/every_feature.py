"""Time and peak memory of every feature through the command, Python and HTTP, at three sizes.

python benchmarks/every_feature.py DATA [--only NAME...] [--ten-hours]
"""

import argparse
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
import material
from harness import EARMARK, WORK, Cost, print_heading, print_row, run, watching

import earmark
from earmark import export, intonation
from earmark.audio import decode_blocks

SCRATCH = WORK / "features"
QUERY = "operating system"


@dataclass(frozen=True)
class Feature:
    """Each way is given the input. A feature with no route in the server has no `http`."""

    inputs: str
    command: Callable[[Path], list[str | Path]]
    python: Callable[[Path], object] | None = None
    http: Callable[[Path], Cost] | None = None


def library_of(folder: Path) -> Path:
    return SCRATCH / f"{folder.name}.sqlite"


def fresh(name: str) -> Path:
    return SCRATCH / f"{time.time_ns()}-{name}"


def indexed(folder: Path) -> earmark.Library:
    library = earmark.Library(library_of(folder))
    if not library_of(folder).with_suffix(".done").exists():
        library.index(folder)
        library_of(folder).with_suffix(".done").touch()
    return library


@contextmanager
def serving(library: Path) -> Iterator[tuple[httpx.Client, int]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = [*EARMARK, "serve", "--library", library, "--port", str(port), "--no-cache"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False)
            for _ in range(600):
                with suppress(httpx.ConnectError):
                    client.get("/api/library")
                    break
                time.sleep(0.05)
            yield client, server.pid
        finally:
            server.terminate()


def upload(file: Path) -> Cost:
    with serving(fresh("uploads.sqlite")) as (client, pid), file.open("rb") as content, watching(pid) as cost:
        job = client.post("/api/uploads", files={"file": content}).raise_for_status().json()
        while job["state"] in ("waiting", "working"):
            time.sleep(0.05)
            job = client.get(f"/api/uploads/{job['id']}").json()
    assert job["state"] == "done", job
    return cost


def get(route: str, folder: Path) -> Cost:
    with serving(library_of(folder)) as (client, pid), watching(pid) as cost:
        client.get(route).raise_for_status()
    return cost


def ranking(*flags: str, **options: object) -> Feature:
    return Feature("transcript", lambda file: [file, *flags], partial(earmark.extract, **options))


def writing(kind: str) -> Feature:
    return Feature(
        "transcript", lambda file: [file, "-f", kind], lambda file: export.render(earmark.extract(file), kind)
    )


FEATURES = {
    "main job": Feature(
        "audio", lambda file: [file, "--no-cache"], partial(earmark.extract, cache=False), upload
    ),
    "transcribe": Feature(
        "audio", lambda file: ["transcribe", file, "--no-cache"], partial(earmark.transcribe, cache=False)
    ),
    "tones": Feature(
        "audio",
        lambda file: ["tones", file],
        lambda file: intonation.find_units(intonation.listen(decode_blocks(file))),
    ),
    "hybrid": Feature("transcript", lambda file: [file], earmark.extract, upload),
    "extractor": ranking("--method", "extractor", method="extractor"),
    "sum filter": ranking("--filter", "sum", filter="sum"),
    "json": writing("json"),
    "html": writing("html"),
    "index": Feature(
        "folder",
        lambda folder: ["index", folder, "--library", fresh("index.sqlite")],
        lambda folder: earmark.Library(fresh("index.sqlite")).index(folder),
    ),
    "search": Feature(
        "library",
        lambda folder: ["search", QUERY, "--library", library_of(folder)],
        lambda folder: indexed(folder).search(QUERY),
        partial(get, f"/api/search?q={QUERY}"),
    ),
    "list": Feature(
        "library",
        lambda folder: ["list", "--library", library_of(folder)],
        lambda folder: indexed(folder).recordings(),
        partial(get, "/api/recordings"),
    ),
    "background": Feature(
        "folder", lambda folder: ["background", "build", folder, "-o", fresh("background")]
    ),
}


def inputs_for(kind: str, data: Path) -> dict[str, Path]:
    if kind == "audio":
        return {
            name: material.recording(data, s)
            for name, s in (("10 s", 10), ("10 min", 600), ("100 min", 6000))
        }
    if kind == "transcript":
        return {
            name: material.transcripts(data, h)[0] for name, h in (("1 min", 0.017), ("1 h", 1), ("10 h", 10))
        }
    folders = {
        f"{count} × 15 min": material.transcripts(data, 0.25, count)[0].parent for count in (2, 40, 400)
    }
    for folder in folders.values() if kind == "library" else ():
        indexed(folder)
    return folders


def in_python(call: Callable[[Path], object], source: Path) -> Cost:
    with watching(os.getpid()) as cost:
        call(source)
    return cost


def shown(cost: Cost | None) -> str:
    if cost is None:
        return ""
    # Memory is sampled five times a second, which misses the peak of a shorter run.
    has_peak = cost.megabytes > 0 and cost.seconds >= 1
    return f"{cost.seconds:.3g} s" + f", {cost.megabytes:.0f} MB" * has_peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="*", choices=FEATURES, default=list(FEATURES))
    parser.add_argument(
        "--ten-hours", action="store_true", help="also run the main job on ten hours of speech"
    )
    arguments = parser.parse_args()
    shutil.rmtree(SCRATCH, ignore_errors=True)
    SCRATCH.mkdir(parents=True)
    earmark.extract(material.clips(arguments.data, 1)[0], cache=False)
    print_heading("Feature", "Input", "Command", "Python, warm", "HTTP")
    for name in arguments.only:
        feature = FEATURES[name]
        for size, source in inputs_for(feature.inputs, arguments.data).items():
            command = run([*EARMARK, *feature.command(source)])
            # This process holds whatever earlier rows loaded, so its memory would say nothing.
            python = feature.python and Cost(in_python(feature.python, source).seconds)
            print_row(name, size, shown(command), shown(python), shown(feature.http and feature.http(source)))
    if arguments.ten_hours:
        source = SCRATCH / "ten-hours.mp3"
        material.repeat_recording(material.recording(arguments.data, 6000), 36_000, source)
        print_row("main job", "10 h", shown(run([*EARMARK, source, "--no-cache"])), "", "")


if __name__ == "__main__":
    main()
