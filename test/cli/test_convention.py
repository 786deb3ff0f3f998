"""What holds for every command."""

import json

import pytest

from autodev.cli.main import COMMANDS, run

GO = {"go.mod": "module a\n\ngo 1.24\n"}
WITHOUT_A_PROJECT = {"models", "bench", "search"}


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - WITHOUT_A_PROJECT))
def test_every_command_on_a_project_takes_the_folder_as_an_option(name, capsys):
    assert run([name, "--help"]) == 0
    assert "-C DIR" in capsys.readouterr().out


@pytest.mark.parametrize("line", ["generate -C {}", "-C {} generate", "generate {}"])
def test_the_folder_may_stand_before_or_after_the_command(folder, line):
    root = folder(GO)
    assert run([*line.format(root).split(), "--verify", "none"]) == 0
    assert "pkgs.go" in (root / "flake.nix").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check -C {}", "flake.nix"),
        ("plan {0} -C {0}", "named twice"),
        ("generate -C {} --no-such-flag", "--no-such-flag"),
        ("generate -C {} --attempts many", "--attempts"),
        ("add -C {}", "PKG"),
        ("plan -C {}/absent", "absent"),
    ],
)
def test_errors_are_json_too(folder, capsys, line, cause):
    assert run([*line.format(folder(GO)).split(), "--json"]) == 2
    printed = capsys.readouterr()
    answer = json.loads(printed.out)
    assert answer["ok"] is False
    assert cause in answer["error"]
    assert cause in printed.err


@pytest.mark.parametrize("name", ["plan", "prompt", "generate"])
def test_a_result_has_ok(folder, capsys, name):
    assert run([name, "-C", str(folder(GO)), "--verify", "none", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["ok"] is True


def test_the_help_begins_with_everyday_use(capsys):
    assert run(["--help"]) == 0
    assert "Everyday use:\n  generate " in capsys.readouterr().out
