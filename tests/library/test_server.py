import re
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import av
import httpx
import numpy as np
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from library.shelf import CUE_SECONDS, TOPICS, talk, wait_for, write_captions, write_silence, write_talks
from playwright.sync_api import expect
from sound import TINY, load, onsets, silence, tone, write, write_tracks

from earmark import Library, OptionError
from earmark.server import Settings, create_app, open_socket
from earmark.server.media import Version, playable_type

LOCAL = "http://127.0.0.1:8000"
TOKEN = "open-sesame-42"
MARKUP = "&lt;img src=x onerror=alert(1)&gt;"


def encode(path, codec, seconds, **options):
    """Silence, then noise: a varying bit rate has something to vary with."""
    samples = np.random.default_rng(0).normal(0, 0.1, (1, 16000 * seconds)).astype(np.float32)
    samples[:, : 8000 * seconds] = 0
    with av.open(path, "w") as output:
        stream = output.add_stream(codec, rate=16000, layout="mono", options=options)
        frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="mono")
        frame.rate, frame.pts = 16000, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served").resolve()
    write_talks(folder / "archive", 4)
    write_silence(folder / "archive" / "talk-000.wav", 40)
    encode(folder / "archive" / "talk-001.aiff", "pcm_s16be", 40)
    write_captions(folder / "archive" / "a&b 'c'.vtt", [f"The lighthouse said {MARKUP} to the lighthouse."])
    library = Library(folder / "library.sqlite")
    library.index(folder / "archive", threads=1)
    return library


@pytest.fixture(scope="module")
def address(library, command):
    """The command itself, serving on loopback."""
    words = ["serve", "--library", library.path, "--port", "0", "--model", "openai/whisper-tiny"]
    with subprocess.Popen([*command, *words], stderr=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
        server.terminate()
        assert "Traceback" not in server.stderr.read()


def client_for(library, **settings):
    return TestClient(create_app(library, Settings(**settings)), base_url=LOCAL)


@pytest.fixture
def client(library):
    with client_for(library) as client:
        yield client


def id_of(library, name):
    return library.recording(library.path.parent / "archive" / name).id


def finished(client, upload):
    def state():
        answer = client.get(upload.headers["location"]).json()
        return answer["state"] in ("done", "failed") and answer

    return wait_for(state)


def test_the_api_answers_as_the_library_does(library, client):
    hit, expected = (
        client.get("/api/search", params={"q": "glaciers"}).json()[0],
        library.search("glaciers")[0],
    )
    assert (hit["source"], hit["start"], hit["text"]) == (expected.source, expected.start, expected.text)
    assert client.get("/api/phrases?limit=1").json()[0]["text"] == library.phrases()[0].text
    assert len(client.get("/api/recordings").json()) == client.get("/api/library").json()["recordings"]
    recording = f"/api/recordings/{hit['recording']}"
    assert "glacier" in client.get(recording).json()["keyphrases"]
    assert client.get(f"{recording}/result").json()["format"] == 1
    assert client.get(f"{recording}/result?format=vtt").text.startswith("WEBVTT")
    assert client.get(f"{recording}/related").status_code == 200
    for path, status in {
        "/api/recordings/999": 404,
        f"/api/recordings/{10**30}": 404,
        f"{recording}/result?format=doc": 400,
        "/api/search?q=a&limit=0": 422,
        f"/api/search?q={'a' * 1001}": 400,
    }.items():
        answer = client.get(path)
        assert (answer.status_code, "detail" in answer.json()) == (status, True)


def test_the_docs_list_every_route_and_no_page_loads_from_elsewhere(client):
    docs = client.get("/docs").text
    assert all(path in docs for path in client.get("/openapi.json").json()["paths"])
    for path in (
        "/",
        "/?q=sail",
        "/phrases",
        "/recordings",
        "/recordings/1",
        "/recordings/1/related",
        "/upload",
        "/docs",
    ):
        answer = client.get(path)
        assert answer.status_code == 200 and not re.search(r"""(src|href)=["'](https?:)?//""", answer.text)


def test_media_is_served_in_ranges_and_only_if_indexed(library, client):
    file = library.path.parent / "archive" / "talk-000.wav"
    media, content = f"/media/{id_of(library, file.name)}", file.read_bytes()
    part = client.get(media, headers={"Range": "bytes=8-39"})
    assert (part.status_code, part.content, part.headers["content-type"]) == (206, content[8:40], "audio/wav")
    assert client.get(media, headers={"Range": "bytes=99999999-"}).status_code == 416
    for path in (
        "/media/999",
        f"/media/{id_of(library, 'talk-002.vtt')}",
        f"/media/{file}",
        "/media/..%2flibrary.sqlite",
    ):
        assert client.get(path).status_code == 404
    try:
        file.write_text("something else")
        assert client.get(media).status_code == 409
        file.unlink()
        assert client.get(media).status_code == 404
        assert "solar" in client.get(media.replace("media", "recordings")).text
    finally:
        file.write_bytes(content)


def test_the_track_that_was_heard_is_the_one_that_plays(tmp_path):
    late = np.concatenate([silence(1), tone(1)])
    path = write_tracks(tmp_path / "talk.ogg", (tone(2), {}), (late, {}), codec="libopus")
    library = Library(tmp_path / "library.sqlite")
    for track in (1, 2):
        library.index(path, model=TINY, track=track)
        with client_for(library) as client:
            (tmp_path / "played").write_bytes(client.get("/media/1").content)
        assert onsets(load(tmp_path / "played")) == pytest.approx([track - 1], abs=0.1)


def test_a_wav_with_a_stale_header_is_converted(tmp_path):
    path = write(tmp_path / "crashed.wav", tone(2))
    assert playable_type(Version(path, 0)) == "audio/wav"
    path.write_bytes(path.read_bytes() + bytes(32_000))
    assert playable_type(Version(path, 1)) is None


def test_an_mp3_is_converted_only_if_its_bit_rate_varies(tmp_path):
    assert playable_type(Version(encode(tmp_path / "steady.mp3", "mp3", 4), 0)) == "audio/mpeg"
    assert playable_type(Version(encode(tmp_path / "varying.mp3", "mp3", 4, abr="1", b="32000"), 0)) is None


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "example.test"}, 403),
        ({"Host": "localhost.example.test:8000"}, 403),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(client, headers, status):
    assert client.get("/api/library", headers=headers).status_code == status


def test_any_address_but_loopback_needs_a_token(monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda address, family: address)
    for host in ("0.0.0.0", "::", "", "example.test"):
        with pytest.raises(OptionError, match="--token"):
            open_socket(host, 8000, Settings())
        assert open_socket(host, 8000, Settings(token=TOKEN)) == (host, 8000)


def test_a_token_guards_every_route(library):
    with client_for(library, token=TOKEN) as client:
        for path in ("/", "/api/library", "/media/1", "/openapi.json", "/?token=wrong"):
            assert client.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert client.post("/api/uploads").status_code == 401
        assert client.get("/api/library", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
        entered = client.get(f"/?q=sail&token={TOKEN}", headers={"Accept": "text/html"})
        assert (entered.status_code, entered.url) == (200, f"{LOCAL}/?q=sail")
        assert client.get("/api/library").status_code == 200
        assert client.get("/api/library", headers={"Origin": "http://example.test"}).status_code == 403


def test_uploads_are_limited_kept_inside_their_folder_and_cleared_if_bad(tmp_path):
    library = Library(tmp_path / "library.sqlite")
    with client_for(library, upload_megabytes=0.01, queue=1) as client:
        for size in (10_001, 100_000):
            assert client.post("/api/uploads", files={"file": ("a.wav", bytes(size))}).status_code == 413
        endless = [
            b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n',
            bytes(100_000),
        ]
        form = {"Content-Type": "multipart/form-data; boundary=x"}
        assert client.post("/api/uploads", content=iter(endless), headers=form).status_code == 413
        assert client.post("/api/uploads", content=b"no form").status_code == 400
        bad = finished(client, client.post("/api/uploads", files={"file": ("bad.mp3", bytes(range(256)))}))
        assert bad["state"] == "failed" and bad["error"].startswith("bad.mp3: ")
        assert not list(tmp_path.rglob("bad.mp3"))
        file = {"file": ("../../out.txt", " ".join(talk(0)))}
        first, second = (finished(client, client.post("/api/uploads", files=file)) for _ in range(2))
    assert first["recording"] == second["recording"] is not None
    assert library.recording(first["recording"]).transcript.parent.parent.name == "library.sqlite-uploads"


def test_uploads_delete_and_replace_nothing_of_the_users(tmp_path):
    library = Library(tmp_path / "library.sqlite")
    good, bad = {"file": ("good.txt", " ".join(talk(0)))}, {"file": ("bad.mp3", bytes(range(256)))}
    stalled = client_for(library)
    for file in (bad, {"file": ("worse.mp3", bytes(range(256)))}, good):
        stalled.post("/api/uploads", files=file)
    spoilt, mended, edited = (next(tmp_path.rglob(name)) for name in ("bad.mp3", "worse.mp3", "good.txt"))
    mine = dict.fromkeys([spoilt.with_name("photo.jpg"), mended], b"\0" * 99) | {edited: b"My own words."}
    for path, content in mine.items():
        path.write_bytes(content)
    with client_for(library) as client:
        upload = finished(client, client.post("/api/uploads", files=good))
    assert library.result(upload["recording"]).transcript.text == good["file"][1]
    assert not spoilt.exists() and {path: path.read_bytes() for path in mine} == mine


def test_an_upload_that_cannot_be_kept_names_the_place(tmp_path):
    (tmp_path / "library.sqlite-uploads").write_text("In the way")
    answer = client_for(Library(tmp_path / "library.sqlite")).post(
        "/api/uploads", files={"file": ("a.txt", "Hi")}
    )
    assert answer.status_code == 507 and "library.sqlite-uploads" in answer.json()["detail"]


def test_opentelemetry_is_told_nothing(library, monkeypatch):
    trace = pytest.importorskip("opentelemetry.trace")
    pytest.importorskip("fastapi.telemetry")
    spans = []

    class Tracer(trace.NoOpTracer):
        def start_span(self, name, *others, **details):
            spans.append(f"{name} {details}")
            return super().start_span(name, *others, **details)

    class Provider(trace.TracerProvider):
        def get_tracer(self, *_, **__):
            return Tracer()

    monkeypatch.setattr(trace, "get_tracer_provider", Provider)
    address = f"/api/search?q=glacier&token={TOKEN}"
    with client_for(library, token=TOKEN) as client:
        assert client.get(address).json()
    assert spans == []
    TestClient(FastAPI()).get(address)
    assert "glacier" in spans[0]


def test_the_queue_is_bounded_and_taken_up_again_after_a_restart(tmp_path):
    library = Library(tmp_path / "library.sqlite")
    # Outside `with`, the server never starts on its queue.
    stalled = client_for(library, queue=2)
    answers = [
        stalled.post("/api/uploads", files={"file": (f"{n}.txt", " ".join(talk(n)))}) for n in range(3)
    ]
    assert [answer.status_code for answer in answers] == [202, 202, 429]
    with client_for(library):
        wait_for(lambda: not list(tmp_path.rglob(".waiting")))
    assert library.totals().recordings == 2


@pytest.mark.parametrize(("topic", "name"), [(0, "talk-000.wav"), (1, "talk-001.aiff")])
def test_a_search_leads_to_playback_at_the_right_second(library, address, page, topic, name):
    query = TOPICS[topic][3]
    hit = next(hit for hit in library.search(query) if hit.start > CUE_SECONDS)
    assert query in talk(topic)[int(hit.start // CUE_SECONDS)]
    page.goto(address)
    page.get_by_role("searchbox").fill(query + "s")
    page.keyboard.press("Enter")
    page.locator(".hit a").nth(library.search(query).index(hit)).click()
    expect(page.locator("h1")).to_have_text(name)
    played = "document.querySelector('#media').played"
    wait_for(lambda: page.evaluate(f"{played}.length && {played}.end(0) - {played}.start(0) > 0.2"))
    assert page.evaluate(f"{played}.start(0)") == pytest.approx(hit.start, abs=0.5)


def test_markup_in_a_query_a_name_or_a_transcript_stays_text(address, page):
    page.goto(f"{address}/?q=lighthouse said <img src=x>")
    expect(page.locator(".hit b").first).to_have_text("a&b 'c'.vtt")
    expect(page.get_by_role("searchbox")).to_have_value("lighthouse said <img src=x>")
    assert page.locator("img").count() == 0


def test_an_upload_ends_in_a_result(address, page, example, tmp_path):
    (tmp_path / "broken.mp3").write_bytes(bytes(range(256)))
    page.goto(f"{address}/upload")
    page.locator("#files").set_input_files([tmp_path / "broken.mp3", shutil.copy(example, tmp_path)])
    page.get_by_role("link", name="Open the result").click(timeout=180_000)
    expect(page.locator("#keyphrases")).to_contain_text("solar sail", ignore_case=True)
    assert wait_for(lambda: page.evaluate("document.querySelector('#media').duration || 0")) > 30


def test_fifty_clients_at_once_get_no_errors_while_the_library_is_written(library, address):
    wav, aiff = id_of(library, "talk-000.wav"), id_of(library, "talk-001.aiff")
    paths = [
        "/",
        "/?q=enzymes",
        "/api/search?q=glasier",
        "/phrases",
        f"/recordings/{wav}",
        f"/api/recordings/{wav}/related",
    ]
    start = threading.Barrier(51)

    def visit(_):
        with httpx.Client(base_url=address, timeout=120, trust_env=False, verify=False) as client:
            start.wait()
            ranges = [
                client.get(f"/media/{number}", headers={"Range": "bytes=0-99"}) for number in (wav, aiff)
            ]
            return [answer.status_code for answer in (*ranges, *map(client.get, paths))]

    with ThreadPoolExecutor(50) as pool:
        visits = pool.map(visit, range(50))
        start.wait()
        assert library.rerank(threads=1).failed == []
        assert list(visits) == [[206, 206] + [200] * len(paths)] * 50
