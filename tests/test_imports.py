"""What is imported when, since start-up is much of a short job."""

import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest

import earmark

PACKAGES = [one.name for one in pkgutil.walk_packages(earmark.__path__, "earmark.") if one.ispkg]


@pytest.mark.parametrize("name", ["earmark", *PACKAGES])
def test_a_package_has_every_name_that_it_offers(name):
    package = import_module(name)
    assert [offered for offered in getattr(package, "__all__", ()) if not hasattr(package, offered)] == []


def test_recognition_can_start_before_the_second_half_is_imported():
    first_half = "earmark.cli.batch, earmark.pipeline.api, earmark.recognition.whisper"
    code = f"import sys, {first_half}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "earmark.pipeline.hearing" in loaded
    assert loaded.isdisjoint({"earmark.pipeline.analysis", "earmark.text.view", "earmark.phrases"})
