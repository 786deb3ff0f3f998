"""Consent, undo, history and the command line."""

import io
import json
import os
import pty
import select
import subprocess
import sys

import pytest

from autodev.chat.conversation import Conversation
from autodev.commands import config
from autodev.core.errors import AutodevError, InputError
from support import dialogues
from support.dialogues import snapshot
from support.existing import written


@pytest.mark.parametrize("case", dialogues.cases("developed", "revised"), ids=lambda case: case.id)
def test_the_benchmark_cases_that_the_rules_were_built_on(case, tmp_path):
    assert dialogues.play(case, tmp_path / "project", verify="none").faults == []


def test_a_change_is_checked_by_nix_and_the_question_is_answered_after_it(standin, root, autodev):
    ran = autodev("chat", "add redis and tell me how to start it", "-C", root, "--yes", "--json")
    assert (ran.status, ran.json["status"], ran.json["rung"]) == (0, "changed", "complete")
    assert ran.json["written"] == ["flake.nix", "services.nix", "autodev.toml"]
    assert "+            redis" in ran.json["diff"]
    assert ran.json["reply"].startswith("To start Redis")
    assert ran.json["reply"].count("redis-server") == 1


def test_a_failed_change_leaves_the_flake_and_spares_the_other_requests(standin, root, say):
    before = snapshot(root)
    assert say("replace curl with terraform", verify="check").status == "failed"
    assert snapshot(root) == before
    response = say("add terraform and jq", verify="check")
    assert (response.status, response.packages[-1]) == ("failed", "jq")
    assert "terraform" in response.failures[0]
    assert "terraform" not in response.packages


def test_a_broken_flake_is_repaired_on_the_way(standin, folder):
    root = folder(written("pkgconfig"))
    chat = Conversation(root, yes=True)
    assert chat.send("add jq").packages == ["git", "pkg-config", "jq"]
    chat.send("/undo")
    assert (root / "flake.nix").read_bytes() == written("pkgconfig")["flake.nix"]
    assert chat.send("fix the flake").packages == ["git", "pkg-config"]


def test_a_question_starts_no_nix(root, tmp_path, monkeypatch):
    fake = tmp_path / "nix"
    fake.write_text(f"#!/bin/sh\ntouch {tmp_path}/started\n")
    fake.chmod(0o755)
    monkeypatch.setenv("AUTODEV_NIX", str(fake))
    before = snapshot(root)
    response = Conversation(root, yes=True, run=["true"]).send("why is python here?")
    assert ".python-version" in response.text
    assert (snapshot(root), (tmp_path / "started").exists()) == (before, False)


def test_yes_applies_the_sure_part_and_a_person_the_rest(say):
    response = say("Add jq. Maybe add redis.")
    assert [(step.doubtful, step.applied) for step in response.steps] == [(False, True), (True, False)]
    assert "redis" not in response.packages
    agreed = say("yes")
    assert (agreed.status, agreed.task, agreed.packages[-1]) == ("changed", response.task, "redis")


def test_without_consent_one_diff_waits(root, say):
    before = snapshot(root)
    response = say("Add jq. Maybe add redis.", yes=False)
    assert (response.status, len(response.steps), snapshot(root)) == ("proposed", 1, before)
    assert say("go ahead", yes=False).packages[-2:] == ["jq", "redis"]


def test_a_yes_covers_only_the_diff_that_was_shown(root, say):
    say("maybe add redis")
    flake = root / "flake.nix"
    flake.write_text(flake.read_text().replace("sqlite", "duckdb"))
    assert say("yes").status == "proposed"
    assert say("yes").status == "changed"


def test_a_refusal_ends_the_task(root, say):
    before = snapshot(root)
    assert say("add jq", yes=False, consent=lambda _: False).status == "declined"
    assert say("yes").text == "Nothing is waiting for an answer."
    say("maybe add jq")
    say("no thanks")
    assert say("yes").status == "nothing"
    assert snapshot(root) == before


def test_a_dry_run_writes_nothing_anywhere(root, say):
    before = snapshot(root)
    assert len(say("Add jq. Maybe add redis.", dry_run=True).steps) == 2
    assert (snapshot(root), say("/history").text) == (before, "Nothing has been said yet.")


def test_a_swap_waits_whole_for_its_unclear_half(say):
    response = say("replace curl with nodjs")
    assert (response.status, response.clarifications[0].options[0], response.diff) == ("unclear", "nodejs", "")
    assert say("1").packages == ["python313", "git", "postgresql", "sqlite", "nodejs"]


def test_each_clarifying_question_is_kept_until_it_is_answered(say):
    assert len(say("add a debugger and a web server").clarifications) == 2
    assert len(say("caddy").clarifications) == 1
    assert say("the first one").packages[-2:] == ["caddy", "gdb"]


def test_undo_restores_the_bytes_one_change_at_a_time(root, say):
    start = snapshot(root)
    say("add jq")
    middle = snapshot(root)
    say("use python 3.12 and drop curl")
    assert say("/undo", yes=False).status == "changed"
    assert snapshot(root) == middle
    assert say("undo that", yes=False).status == "proposed"
    say("yes")
    assert snapshot(root) == start
    assert say("/undo").text == "There is no change to undo."


def test_undo_keeps_a_later_edit(root, say):
    say("add jq")
    flake = root / "flake.nix"
    flake.write_text(edited := flake.read_text() + "# mine\n")
    with pytest.raises(AutodevError, match="has been edited since"):
        say("/undo")
    assert flake.read_text() == edited


def test_choices_are_recorded(root, say):
    say("use python 3.12, and we don't need curl")
    settings = config.load(root)
    assert (settings.with_packages, settings.without_packages) == (("python@3.12",), ("curl",))


def test_history_is_private_versioned_and_for_one_project(root, say, tmp_path):
    say("add jq, the token is ghp_" + "a1B2" * 9)
    path = Conversation(root).history.path
    assert (json.loads(path.read_text())["version"], path.stat().st_mode & 0o777) == (1, 0o600)
    assert "a1B2" not in path.read_text()
    other = Conversation(dialogues.lay_out("web", tmp_path / "other"), yes=True, verify="none")
    assert other.send("remove what I just added").status == "unclear"
    say("/forget")
    assert not path.exists()


@pytest.mark.parametrize("text", ["{", "[]", '{"version": 1, "turns": [{"text": 3}]}'])
def test_a_damaged_history_is_set_aside(root, say, text):
    say("add jq")
    path = Conversation(root).history.path
    path.write_text(text)
    assert say("add tmux").status == "changed"
    assert path.with_suffix(".damaged").read_text() == text


def test_a_newer_history_is_left_alone(root, say):
    say("add jq")
    Conversation(root).history.path.write_text('{"version": 2}')
    with pytest.raises(InputError, match="Upgrade autodev"):
        say("add tmux")


def test_the_command_line(root, autodev, monkeypatch, tmp_path):
    monkeypatch.setenv("AUTODEV_VERIFY", "none")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Hi,\n\nplease add jq \xff\n")))
    waiting = autodev("chat", "-C", root)
    assert (waiting.status, waiting.out[:15]) == (1, "--- a/flake.nix")
    assert "To apply it: autodev chat yes" in waiting.err
    assert autodev("chat", "yes", "-C", root).status == 0
    asked = autodev("chat", "is", "jq", "there?", "-C", root)
    assert (asked.status, asked.out[:16]) == (0, "The shell has jq")
    for arguments, cause in (
        (("", "-C", root), "empty"),
        (("/nope", "-C", root), "/undo"),
        (("x", "-C", tmp_path), "generate"),
    ):
        ran = autodev("chat", *arguments)
        assert (ran.status, cause in ran.err) == (2, True)


def test_the_prompt(root):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "autodev", "chat", "-C", root, "--verify", "none"]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "dumb"}
    ) as child:

        def type_and_await(typed, awaited):
            os.write(ours, typed.encode())
            seen = ""
            while awaited not in seen:
                assert select.select([ours], [], [], 120)[0], seen
                seen += os.read(ours, 4096).decode()
            return seen

        try:
            type_and_await("", "autodev> ")
            assert "added jq; added tmux" in type_and_await("Please add:\n- jq\n- tmux\n", "[y/N] ")
            type_and_await("y\n", "autodev> ")
            assert "tmux" in (root / "flake.nix").read_text()
            assert "no command" in type_and_await("/nope\n", "autodev> ")
            type_and_await("/undo\n", "autodev> ")
            os.write(ours, b"/quit\n")
            assert child.wait(120) == 0
        finally:
            child.kill()
            os.close(ours)
            os.close(theirs)
    assert "tmux" not in (root / "flake.nix").read_text()


@pytest.mark.parametrize(
    "text", ["Done with that.", "Done with that. Why is git here?", "I don't need it explained. Why is git here?"]
)
def test_a_pronoun_that_closes_a_task_takes_nothing_out(root, say, text):
    say("add hyperfine")
    before = dialogues.snapshot(root)
    say(text)
    assert dialogues.snapshot(root) == before
