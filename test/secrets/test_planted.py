"""No planted secret reaches the prompt that holds the most."""

import tomllib
from pathlib import Path

import pytest

from autodev.prompt.builder import build

FAKES = {"@1": "FAKE42notreal", "@w": "fakenotreal", "@x": "0123fa4e" * 4}
SETS = tomllib.loads(Path(__file__).with_name("planted.toml").read_text())


@pytest.mark.parametrize(("group", "path"), [(group, path) for group, files in SETS.items() for path in files])
def test_a_planted_secret_is_not_sent(project, group, path):
    text = SETS[group][path]
    for mark, fake in FAKES.items():
        text = text.replace(mark, fake)
    assert text != SETS[group][path]
    prompt = build(project({path: f"{text}\n".encode(), "main.c": "int main;"}), "file_contents_deep", 32000, depth=9)
    assert "int main;" in prompt
    assert path.rpartition("/")[2] in prompt or path == ".env-prod"
    assert not [line for line in prompt.splitlines() if "fake" in line.lower() or "0123fa4e" in line]
