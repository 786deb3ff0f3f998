"""`add jq web`, where web is a folder."""

import io

import pytest

from autodev.cli.main import run
from support.nix import flake

FLAKE = flake("pkgs.git")


@pytest.fixture
def root(folder, monkeypatch):
    root = folder({"flake.nix": FLAKE, "web/flake.nix": FLAKE, "redis/redis.conf": ""})
    monkeypatch.chdir(root)
    monkeypatch.setenv("AUTODEV_VERIFY", "none")
    return root


def test_without_a_terminal_the_error_names_the_option(root, capsys):
    assert run(["add", "jq", "web"]) == 2
    assert "-C web" in capsys.readouterr().err
    assert "jq" not in (root / "flake.nix").read_text()


def test_a_yes_makes_it_the_project(root, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    for stream in ("stdin", "stderr"):
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    assert run(["add", "jq", "web", "-q"]) == 0
    assert ["jq" in (root / path).read_text() for path in ("flake.nix", "web/flake.nix")] == [False, True]


def test_a_folder_named_after_a_package_raises_no_question(root):
    assert run(["add", "jq", "redis"]) == 0
    assert "redis" in (root / "flake.nix").read_text()
