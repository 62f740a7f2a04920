"""A model hub that fails or hangs, a full disk, stalled clients and Ctrl-C, all on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest
from library.shelf import talk, wait_for
from server.serving import client_at, client_for, finished, post, running, served_by, stall, stored, upload

from earmark.system.hub import FIRST_ANSWER_SECONDS

KEPT = ["bees.vtt", "bees.wav"]
COMMIT = "c" * 40
WEIGHTS = {"type": "file", "path": "model.safetensors", "size": 10**6, "oid": COMMIT}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A model hub that has nothing cached, and answers with `status` or, if that is None, not at all.

    With 200 it lists a model, and falls silent in the middle of its weights.
    """
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked += "/api/models/" in self.path
            if server.status == 200:
                self.give_model()
            elif server.status or "/api/models/" not in self.path:
                self.send_error(server.status or 404)
            else:
                over.wait(10 * FIRST_ANSWER_SECONDS)

        def do_HEAD(self):
            self.begin(WEIGHTS["size"])

        def give_model(self):
            if "/resolve/" not in self.path:
                answer = json.dumps([WEIGHTS] if "/tree/" in self.path else {"id": "a/b", "sha": COMMIT})
                self.begin(len(answer))
                self.wfile.write(answer.encode())
                return
            self.begin(WEIGHTS["size"])
            self.wfile.write(bytes(1000))
            server.begun += 1
            over.wait(10 * FIRST_ANSWER_SECONDS)

        def begin(self, size):
            self.send_response(200)
            for name, value in (("Content-Length", size), ("ETag", COMMIT), ("X-Repo-Commit", COMMIT)):
                self.send_header(name, value)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.begun, server.status = 0, 0, None
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "*")
        yield server
        over.set()
        server.shutdown()


@pytest.mark.parametrize("status", [403, None, 200], ids=["fails", "hangs", "hangs partway"])
def test_a_first_model_download_that_fails_or_hangs_is_a_failure_with_its_cause(
    library, client, hub, example, status
):
    hub.status = status
    error = upload(client, example)["error"]
    assert hub.asked and error.startswith("solar-sail.opus: ") and "could not be fetched" in error
    assert stored(library) == KEPT and bool(hub.begun) == (status == 200)


def test_an_upload_that_waits_for_a_model_outlasts_a_stop_and_can_be_cancelled(folder, library, hub, example):
    with client_for(library) as client:
        address = post(client, example).headers["location"]
        behind = post(client, folder / "bees.vtt")
        wait_for(lambda: hub.asked)
    asked = hub.asked
    with client_for(library) as client:
        wait_for(lambda: hub.asked > asked)
        assert (
            client.get(address).json()["state"] == "working" and client.get("/?q=pollen").status_code == 200
        )
        assert client.delete(address).status_code == 204
        assert finished(client, behind)["duplicate"]
        assert client.get(address).status_code == 404 and stored(library) == KEPT


def test_stalled_uploads_time_out_and_free_their_places(folder, library):
    with running(library, stall_seconds=1) as address, client_at(address) as client, ExitStack() as stack:
        stalled = [stall(address, stack) for _ in range(8)]
        assert [connection.recv(12) for connection in stalled] == [b"HTTP/1.1 408"] * 8
        assert upload(client, folder / "bees.vtt")["duplicate"]


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
def test_ctrl_c_stops_cleanly_with_uploads_stalled(library, command):
    with served_by(command, library) as (address, server), client_at(address) as client, ExitStack() as stack:
        for _ in range(8):
            stall(address, stack)
        wait_for(lambda: client.post("/api/uploads").status_code == 429, pause=0.1)
        server.send_signal(signal.SIGINT)
        assert (server.stderr.read(), server.wait()) == ("earmark: interrupted\n", 130)


@pytest.fixture
def on_small_disk(folder, command):
    """The command, in a namespace of its own where the library's folder is a disk of 4 MB."""
    data = folder / "data"
    script = 'mount -t tmpfs -o size=4m small "$0" && cp -a "$0-before/." "$0" && exec "$@"'
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, data]
    shutil.copytree(data, folder / "data-before")
    if (
        not shutil.which("unshare")
        or subprocess.run([*words, "true"], capture_output=True, check=False).returncode
    ):
        pytest.skip("needs user namespaces")
    return [*words, *command]


def test_on_a_full_disk_the_library_is_read_and_changes_are_refused_with_the_cause(
    library, ids, on_small_disk
):
    words = ("talk.txt", " ".join(talk(23)))
    with served_by(on_small_disk, library) as (address, server), client_at(address) as client:
        assert client.get("/api/library").json()["recordings"] == len(ids)
        filler = Path(f"/proc/{server.pid}/root{library.path.parent}/filler")
        with suppress(OSError):
            filler.write_bytes(bytes(5 * 2**20))
        answer = post(client, words)
        assert answer.status_code == 507 and "No space left" in answer.json()["detail"]
        for path in (
            "/?q=pollen",
            "/recordings",
            f"/recordings/{ids['bees.wav']}",
            f"/media/{ids['bees.wav']}",
        ):
            assert client.get(path).status_code == 200, path
        answer = client.patch(f"/api/recordings/{ids['bees.wav']}", json={"name": "Hives"})
        assert "disk is full" in answer.json()["detail"]
        filler.unlink()
        assert upload(client, words)["state"] == "done"
        assert client.get("/api/library").json()["recordings"] == len(ids) + 1
        server.terminate()
        assert "Traceback" not in server.stderr.read()


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_writes_that_fail_partway_are_named_lose_nothing_and_are_recovered_from(library, ids, command):
    """The system itself refuses the server's writes, by a limit on the size of its files."""
    words = ("talk.txt", " ".join(talk(23)))
    with served_by(command, library) as (address, server), client_at(address) as client:
        process = psutil.Process(server.pid)
        unlimited = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (40_000, unlimited[1]))
        for size in (100_000, 3_000_000):  # The larger fails sooner, in the temporary folder.
            answer = post(client, ("long.wav", bytes(size)))
            assert answer.status_code == 507 and "File too large" in answer.json()["detail"]
        assert "library.sqlite" in upload(client, words)["error"]
        assert client.get("/api/search?q=pollen").json()
        assert (library.totals().recordings, stored(library)) == (len(ids), KEPT)
        assert not list(library.path.parent.glob("*/.arriving*"))
        process.rlimit(psutil.RLIMIT_FSIZE, unlimited)
        assert upload(client, words)["state"] == "done"
        server.terminate()
        assert "Traceback" not in server.stderr.read()
