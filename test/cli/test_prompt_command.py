import json

import pytest

from autodev.cli.main import run

FILES = {"go.mod": "module example.test/app\n\ngo 1.22\n", "main.go": "package main\n" + "// filler\n" * 900}


@pytest.mark.nix
@pytest.mark.parametrize("name", ["grounded", "1_shot_shallow"])
def test_it_prints_exactly_what_generate_sends(folder, ollama_server, standin, capsys, name):
    flags = [str(folder(FILES)), "-p", name, "-m", "tiny"]
    ollama_server.context = 4096
    assert run(["prompt", *flags, "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)["messages"]
    assert ollama_server.requests == []
    ollama_server.always("no idea")
    run(["generate", *flags, "--dry-run"])
    assert ollama_server.requests[0]["messages"] == shown


def test_the_default_is_grounded_and_needs_no_model(folder, capsys):
    assert run(["prompt", str(folder(FILES)), "--verify", "none"]) == 0
    assert "[user]\nShell has: go\nFiles: go.mod\n" in capsys.readouterr().out


def test_flags_decide_what_is_sent_and_notes_stay_off_stdout(folder, capsys):
    root = str(folder(FILES))
    assert run(["prompt", root, "-p", "file_contents_deep", "--context", "2048", "--exclude", "go.mod"]) == 0
    said = capsys.readouterr()
    assert "cut short: main.go" in said.err
    assert "go.mod" not in said.out
    assert said.out.startswith("You write Nix flakes.")
    assert run(["prompt", root, "-p", "file_contents_deep", "--depth", "0"]) == 0
    assert "main.go" not in capsys.readouterr().out


def test_an_unknown_prompt_is_bad_input(folder, capsys):
    assert run(["prompt", str(folder(FILES)), "-p", "two_shot"]) == 2
    assert "1_shot_deep" in capsys.readouterr().err
