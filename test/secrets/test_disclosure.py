"""What is said before files go to another host. The scripted Ollama on loopback claims to relay, and relays nothing."""

import logging

import pytest

import autodev as api
from autodev.core.progress import Progress
from support.existing import LET_BOUND
from support.nix import flake
from support.solving import solved

FILES = {"package.json": '{"name": "todo"}', "README.md": "Hello there.\n", "notes.txt": "Private.\n"}
WHOLE = ("-m", "tiny", "-p", "file_contents_shallow", "--attempts", "2", "--repair", "model", "--dry-run")
SAID = "Sending the contents of these files to cloud.example: "


@pytest.fixture
def relay(ollama_server):
    ollama_server.overrides["/api/show"] = (200, {"remote_host": "https://cloud.example:443"})
    return ollama_server


def notices(text):
    return [line for line in text.splitlines() if line.startswith("Sending the contents")]


def test_the_files_and_the_host_are_named_once_even_when_quiet(standin, folder, relay, autodev):
    relay.reply("No.", flake("pkgs.nodejs"))
    ran = autodev("generate", folder(FILES), *WHOLE, "--json", "--quiet", "--exclude", "notes.txt")
    (said,) = notices(ran.err)
    assert said.startswith(f"{SAID}package.json, README.md. ")
    assert "best effort" in said
    assert ran.json["attempts"] == len(relay.requests) == 2


def test_it_is_said_before_anything_is_sent(standin, folder, relay):
    relay.reply(flake("pkgs.nodejs"))
    progress, sent = Progress(), []
    progress.alert = lambda text: sent.extend(len(relay.requests) for _ in notices(text))
    solved(folder(FILES), standin.settings(models=("tiny",), prompt="file_contents_shallow"), progress)
    assert (sent, len(relay.requests)) == ([0], 1)


def test_nothing_is_said_for_this_machine(standin, folder, ollama_server, autodev):
    ollama_server.reply(flake("pkgs.nodejs"))
    ran = autodev("generate", folder(FILES), *WHOLE)
    assert (notices(ran.err), len(ollama_server.requests)) == ([], 1)


def test_nothing_is_said_of_contents_when_only_names_go(standin, folder, relay, autodev):
    relay.reply(flake("pkgs.nodejs"))
    ran = autodev("generate", folder(FILES), "-m", "tiny", "-p", "directory_structure_shallow", "--dry-run")
    assert (notices(ran.err), len(relay.requests)) == ([], 1)


def test_the_api_logs_a_file_that_the_model_asks_for(folder, relay, caplog, capsys):
    root = folder({"go.mod": "module a.test/b\n", "README.md": "The build needs Lemon.\n", "BUILD.md": "Run make.\n"})
    relay.always({"compiler": None, "candidates": {}, "tools": [], "read": "BUILD.md"})
    api.generate(root, models=["tiny"], verify="none", dry_run=True)
    (said,) = [record for record in caplog.records if notices(record.message)]
    assert (said.name, said.levelno) == ("autodev", logging.WARNING)
    assert said.message.startswith(f"{SAID}BUILD.md. ")
    assert tuple(capsys.readouterr()) == ("", "")


def test_fix_names_the_flake_and_blanks_the_line_at_fault(standin, folder, relay, autodev):
    text = LET_BOUND.replace("packages = tools", 'TOKEN = "FAKE1x"; packages = tools + [ ]').replace("ITEMS", "jq")
    relay.always({"edits": []})
    ran = autodev("fix", folder({"flake.nix": text}), "-m", "tiny", "--attempts", "1")
    assert notices(ran.err)[0].startswith(f"{SAID}flake.nix. ")
    assert 'TOKEN = "<redacted>"' in relay.prompts[0]
    assert "FAKE" not in relay.prompts[0]
