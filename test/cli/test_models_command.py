import json
import sys

import pytest

from autodev.cli.main import run


def test_pull_list_and_remove(ollama_server, capsys):
    ollama_server.models = []
    assert run(["models", "pull", "tiny:1b"]) == 0
    assert "pulling 1a2b 50%" in capsys.readouterr().err
    assert run(["models", "list"]) == 0
    assert capsys.readouterr().out.split() == ["tiny:1b", "1.0", "GB", "1.7B", "Q4_K_M"]
    assert run(["models", "rm", "tiny:1b"]) == run(["models", "list"]) == 0
    assert "no models yet" in capsys.readouterr().err


def test_a_terminal_gets_a_bar(ollama_server, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert run(["models", "pull", "tiny"]) == 0
    assert "━" in capsys.readouterr().err


def test_both_servers_are_listed_and_one_is_enough(ollama_server, openai_server, capsys):
    assert run(["models", "list", "--json"]) == 0
    assert [row["name"] for row in json.loads(capsys.readouterr().out)] == ["tiny:latest", "openai:tiny"]
    ollama_server.stop()
    assert run(["models", "list"]) == 0
    said = capsys.readouterr()
    assert said.out == "openai:tiny\n"
    assert "ollama serve" in said.err


def test_a_stopped_server_is_named_with_its_cure(ollama_server, capsys):
    ollama_server.stop()
    assert run(["models", "list"]) == 3
    assert "ollama serve" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "said"),
    [(["rm", "absent"], "has no model"), (["pull", "openai:x"], "Only Ollama"), (["rm", ""], "not a")],
)
def test_a_bad_name_is_bad_input(ollama_server, capsys, words, said):
    ollama_server.models = []
    assert run(["models", *words]) == 2
    assert said in capsys.readouterr().err
