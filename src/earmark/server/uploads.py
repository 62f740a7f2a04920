"""Take uploads, keep them beside the library, and index them one at a time."""

import hashlib
import os
import re
import secrets
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from queue import SimpleQueue
from typing import BinaryIO, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect
from starlette.types import Message

from earmark.core.errors import EarmarkError
from earmark.formatting.display import one_line
from earmark.library import IndexReport, Library, NotIndexedError
from earmark.server.settings import Settings
from earmark.system.cache import places
from earmark.system.cache.sealed import is_plain_file
from earmark.system.writing import atomic_write

_WAITING = ".waiting"
"""Marks the folder of an upload that is not indexed yet, so that a restart takes it up again."""
_REMEMBERED = 1000
_FORM_BYTES = 4096
_UNFIT = re.compile(r'[<>:"|?*]|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.IGNORECASE)
_FORM = {
    "type": "object",
    "required": ["file"],
    "properties": {"file": {"type": "string", "format": "binary"}},
}


@dataclass
class Upload:
    id: str
    name: str
    state: Literal["waiting", "working", "done", "failed"] = "waiting"
    progress: float = 0.0
    recording: int | None = None
    error: str | None = None


class Uploads:
    def __init__(self, library: Library, settings: Settings) -> None:
        self._library, self._settings = library, settings
        self._folder = library.path.with_name(f"{library.path.name}-uploads")
        self._places = threading.Semaphore(settings.queue)
        self._queue: SimpleQueue[tuple[Upload, Path, bool] | None] = SimpleQueue()
        self._closed = False
        self.known: dict[str, Upload] = {}

    def start(self) -> None:
        for mark in self._folder.glob(f"*/{_WAITING}"):
            for file in filter(_is_as_uploaded, mark.parent.glob("[!.]*")):
                self._enqueue(file, holds_place=self._places.acquire(blocking=False))
        threading.Thread(target=self._work, daemon=True).start()

    def close(self) -> None:
        self._closed = True
        self._queue.put(None)

    async def receive(self, request: Request) -> Upload:
        """Refuses before reading the body where it can, and otherwise as soon as the limit is passed."""
        limit = self._settings.upload_megabytes * 10**6
        too_large = HTTPException(413, f"larger than the limit of {self._settings.upload_megabytes:g} MB")
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await request.receive()
            received += len(message.get("body", b""))
            if received > limit + _FORM_BYTES:
                raise too_large
            return message

        if not self._settings.queue:
            raise HTTPException(403, "this server takes no uploads")
        if int(request.headers.get("content-length", 0)) > limit + _FORM_BYTES:
            raise too_large
        if not self._places.acquire(blocking=False):
            raise HTTPException(429, "the queue of uploads is full; try again soon", {"Retry-After": "10"})
        try:
            async with Request(request.scope, counted).form(max_files=1, max_fields=8) as form:
                if not isinstance(file := form.get("file"), UploadFile):
                    raise HTTPException(
                        400, "send a form with the recording as 'file': curl -F file=@talk.mp3"
                    )
                if (file.size or 0) > limit:
                    raise too_large
                path = await run_in_threadpool(self._keep, file.file, file.filename or "")
        except BaseException:
            self._places.release()
            raise
        return self._enqueue(path, holds_place=True)

    def _keep(self, content: BinaryIO, name: str) -> Path:
        """The folder is named after the name and content, so the same upload twice is one item."""
        name = _safe_name(name)
        # An earlier copy that has been edited since is the user's, and this one steps aside.
        paths = (folder / name for folder in places(self._folder / _folder_name(name, content)))
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            path = next(path for path in paths if not os.path.lexists(path) or _is_as_uploaded(path))
            if not path.exists():
                content.seek(0)
                with atomic_write(path) as file:
                    shutil.copyfileobj(content, file)
            path.with_name(_WAITING).touch()
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else error
            raise HTTPException(507, f"{name} cannot be kept: {cause}") from error
        return path

    def _enqueue(self, path: Path, *, holds_place: bool) -> Upload:
        upload = Upload(secrets.token_hex(8), path.name)
        self.known[upload.id] = upload
        if len(self.known) > _REMEMBERED + self._settings.queue:
            del self.known[next(iter(self.known))]
        self._queue.put((upload, path, holds_place))
        return upload

    def _work(self) -> None:
        for upload, path, holds_place in iter(self._queue.get, None):
            if self._closed:
                return
            upload.state = "working"
            try:
                self._index(upload, path)
            except (EarmarkError, OSError) as error:
                upload.error = one_line(str(error))
            if holds_place:
                self._places.release()
            upload.state = "failed" if upload.error else "done"

    def _index(self, upload: Upload, path: Path) -> None:
        def progress(fraction: float, _: IndexReport) -> None:
            upload.progress = round(fraction, 3)

        report = self._library.index(path, progress=progress, **self._settings.options)
        try:
            upload.recording, upload.progress = self._library.recordings(path)[0].id, 1.0
        except NotIndexedError as error:
            message = report.failed[0] if report.failed else str(error)
            upload.error = one_line(message.replace(str(path), path.name))
            if self._closed:  # A server that stops takes its worker with it; the file is not at fault.
                return
            if _is_as_uploaded(path):
                path.unlink()
        path.with_name(_WAITING).unlink(missing_ok=True)
        with suppress(OSError):  # It goes only if it is empty.
            path.parent.rmdir()


def upload_routes(uploads: Uploads) -> APIRouter:
    router = APIRouter(prefix="/api/uploads")

    @router.post(
        "",
        status_code=202,
        responses={
            413: {"description": "Over the size limit"},
            429: {"description": "The queue is full"},
            507: {"description": "It cannot be stored"},
        },
        openapi_extra={
            "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}
        },
    )
    async def upload(request: Request, response: Response) -> Upload:
        """Add a recording or transcript, sent as the field `file` of a form. It is indexed in its turn."""
        try:
            accepted = await uploads.receive(request)
        except ClientDisconnect as error:
            raise HTTPException(400, "the upload was broken off") from error
        response.headers["Location"] = f"/api/uploads/{accepted.id}"
        return accepted

    @router.get("/{id}")
    async def upload_state(id: str) -> Upload:
        """How far an upload has come. When it is done, `recording` is its id in the library."""
        if id not in uploads.known:
            raise HTTPException(404, "there is no such upload")
        return uploads.known[id]

    return router


def _folder_name(name: str, content: BinaryIO) -> str:
    digest = hashlib.sha256(name.encode(errors="replace"))
    while block := content.read(2**20):
        digest.update(block)
    return digest.hexdigest()[:16]


def _is_as_uploaded(path: Path) -> bool:
    """The folder's name proves that a file is Earmark's own copy, unchanged."""
    if is_plain_file(path):
        with suppress(OSError), path.open("rb") as file:
            return path.parent.name.startswith(_folder_name(path.name, file))
    return False


def _safe_name(name: str) -> str:
    """The last part of a client's file name, fit for any file system."""
    last = PureWindowsPath(_UNFIT.sub("_", one_line(re.split(r"[/\\]", name)[-1]).strip(". ")) or "upload")
    return last.stem.encode()[:200].decode(errors="ignore") + last.suffix[:12]
