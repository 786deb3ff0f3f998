"""Fixtures that every test gets."""

import os
import textwrap

import pytest

from autodev.project.view import Project

pytest_plugins = ["support.bench", "support.cli", "support.nix", "support.servers"]

KEPT = {"AUTODEV_NIX"}
KEPT_FOR_REAL_PARTS = {"AUTODEV_OVERRIDE_INPUTS", "OLLAMA_HOST"}


@pytest.fixture(autouse=True)
def _isolated(request, monkeypatch, tmp_path_factory):
    """No test sees the user's settings, keys or stored files."""
    if request.node.get_closest_marker("bench"):
        return
    real = any(request.node.get_closest_marker(marker) for marker in ("nixpkgs", "live"))
    for name in os.environ.keys() - KEPT - (KEPT_FOR_REAL_PARTS if real else set()):
        if name.startswith(("AUTODEV_", "OLLAMA_", "OPENAI_")) and not name.startswith("AUTODEV_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)  # it hides faults in writing the output
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("AUTODEV_CACHE_DIR", str(home / "cache/autodev"))
    # Nix keeps its record of real nixpkgs in the cache folder, and making that again takes most of a minute.
    if not request.node.get_closest_marker("nixpkgs"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))


@pytest.fixture
def folder(tmp_path):
    """`folder({"a/b.txt": "text"})` writes the files, dedented, and gives their root."""

    def write(files, name="project"):
        root = tmp_path / name
        root.mkdir(exist_ok=True)
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
            (root / path).write_bytes(data)
        return root

    return write


@pytest.fixture
def project(folder):
    return lambda files: Project(folder(files))
