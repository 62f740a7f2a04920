import json

import pytest
from formats.results import result  # noqa: F401
from formats.running import talks  # noqa: F401

from earmark.transcripts import read_transcript


@pytest.fixture
def read(tmp_path):
    """Read text, bytes or JSON values from a file whose name gives no hint."""

    def run(content, name="talk.dat", **options):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_transcript(path, **options)

    return run
