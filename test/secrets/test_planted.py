"""No planted secret reaches the prompt that holds the most, or stays in a command's output."""

import tomllib
from pathlib import Path

import pytest

from autodev.prompt.builder import build
from autodev.system.secrets import redact

FAKES = {"@1": "FAKE42notreal", "@w": "fakenotreal", "@x": "0123fa4e" * 4}
SETS = tomllib.loads(Path(__file__).with_name("planted.toml").read_text())


@pytest.fixture(params=[(group, path) for group, files in SETS.items() for path in files], ids="-".join)
def planted(request):
    group, path = request.param
    text = SETS[group][path]
    for mark, fake in FAKES.items():
        text = text.replace(mark, fake)
    assert leaks(text)
    return path, f"{text}\n"


def leaks(text):
    return [line for line in text.splitlines() if "fake" in line.lower() or "0123fa4e" in line]


def test_a_planted_secret_is_not_sent(project, planted):
    path, text = planted
    prompt = build(project({path: text.encode(), "main.c": "int main;"}), "file_contents_deep", 32000, depth=9)
    assert "int main;" in prompt
    assert path.rpartition("/")[2] in prompt or path == ".env-prod"
    assert not leaks(prompt)


def test_it_is_blanked_when_a_command_prints_it(planted):
    blanked = redact(f"$ cat it\n{planted[1]}Error: no jq\n")
    assert not leaks(blanked)
    assert blanked.endswith("\nError: no jq\n")
