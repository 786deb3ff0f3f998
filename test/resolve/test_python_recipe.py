"""Which Python projects get a virtual environment, where, and what an existing flake gains and keeps."""

import re

import pytest

from autodev.detect.run import detect
from autodev.flake.difference import apply
from autodev.flake.render import render
from autodev.flake.source import Flake
from autodev.resolve.names import program
from support.nix import flake
from support.resolving import need, plan_of

PIP = {"requirements.txt": "six\n", "a.py": ""}
POETRY = '[project]\nname = "a"\n[tool.poetry]\npackage-mode = false\n'
PYTHON = need("cmd:python3", file="requirements.txt")


def venvs(shell):
    return re.findall(r'"\$PROJECT_ROOT/([^"]*)\.venv"', "\n".join(shell.hook))


@pytest.mark.parametrize(
    ("files", "places"),
    [
        (PIP, [""]),
        ({"api/requirements.txt": "six", "api/a.py": "", "jobs/requirements.txt": "six", "jobs/a.py": ""}, [""]),
        ({"api/pyproject.toml": POETRY, "api/requirements.txt": "six", "api/a.py": ""}, ["api/"]),
        (PIP | {"api/pyproject.toml": POETRY, "api/a.py": ""}, ["api/", ""]),
        ({"pyproject.toml": "[tool.uv.workspace]", "uv.lock": "", "a/pyproject.toml": "[project]", "a/a.py": ""}, [""]),
        ({"a.py": "import six", "README.md": "# A\n## Development\n```sh\npip install six\n```\n"}, [""]),
        ({"a.py": "import six"}, []),
        ({"pyproject.toml": "[project]\n[tool.pixi.workspace]\nchannels = []", "a.py": ""}, []),
        ({"package.json": '{"dependencies": {"canvas": "*"}}', "binding.gyp": "{}", "a.js": ""}, []),
    ],
)
def test_a_venv_lies_where_the_installer_looks(project, files, places):
    assert venvs(plan_of(*detect(project(files))).shell) == places


def test_only_a_python_project_loses_pythonpath():
    assert "unset PYTHONPATH" in plan_of(need("cmd:python3", file="a.py")).shell.hook
    assert "unset PYTHONPATH" in plan_of(PYTHON, "cmd:cython").shell.hook
    assert plan_of(need("cmd:python3", file="meson.build")).shell.hook == []


def test_a_listed_module_is_bundled_with_the_shells_python_and_takes_no_pythonpath():
    shell = plan_of(PYTHON, "nix:python312", "nix:python3Packages.cython").shell
    assert "unset PYTHONPATH" in shell.hook
    assert "pkgs.python312.pkgs.cython" in shell.bindings["python"]
    assert [each.expression for each in shell.packages] == ["python", "pkgs.python312.pkgs.cython"]


@pytest.mark.parametrize(("release", "told"), [("24.11", True), ("26.11", False), ("unstable", False)])
def test_an_older_wrapper_is_told_to_keep_its_name(release, told):
    shell = plan_of(PYTHON, "feature:python-wheels", nixpkgs=f"github:NixOS/nixpkgs/nixos-{release}").shell
    assert ("--inherit-argv0" in shell.bindings["python"]) is told


def test_the_hook_comes_and_goes_with_python():
    less, more = plan_of("cmd:jq").shell, plan_of("cmd:jq", PYTHON).shell
    assert venvs(more)
    assert apply(Flake(render(less)), less, more, program).flake.text == render(more)
    assert apply(Flake(render(more)), more, less, program).flake.text == render(less)


@pytest.mark.parametrize(
    ("packages", "rest", "gains"),
    [
        ("pkgs.jq", "", True),
        ("pkgs.python3Packages.numpy", "", False),
        ("(pkgs.python3.withPackages (ps: [ ps.numpy ]))", "", False),
        ("pkgs.jq", 'PYTHONPATH = "src";', False),
    ],
)
def test_a_flake_keeps_the_modules_that_it_gives_python_in_its_own_way(packages, rest, gains):
    edited = apply(Flake(flake(packages, rest=rest)), plan_of().shell, plan_of(PYTHON).shell, program).flake.text
    assert ("unset PYTHONPATH" in edited, "-m venv" in edited) == (gains, gains)


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"a.py": "import os, tkinter as tk"}, True),
        ({"a.py": "def draw():\n    from turtle import Turtle"}, True),
        ({"requirements.txt": "CustomTkinter==5.2"}, True),
        ({"a.py": "import turtle", "turtle.py": ""}, False),
        ({"a.py": "import tkinter_tools  # not: import tkinter"}, False),
        ({"examples/a.py": "import tkinter"}, False),
    ],
)
def test_tkinter_is_asked_for_where_the_code_reaches_it(project, files, found):
    assert any("tkinter" in each.values("package") for each in detect(project(PIP | files))) is found


@pytest.mark.parametrize(
    ("script", "readme", "found"),
    [
        ("npm link", "", True),
        ("npm install -g typescript", "", True),
        ("npm install", "npm install -g .", True),
        ("npm install", "npm install -g the-package", False),
    ],
)
def test_npm_gets_a_global_folder_only_where_the_project_writes_to_it(project, script, readme, found):
    files = {
        "package.json": f'{{"scripts": {{"test": "{script}"}}}}',
        "README.md": f"# A\n## Development\n```sh\n{readme}\n```",
    }
    assert ("NPM_CONFIG_PREFIX" in "".join(plan_of(*detect(project(files | {"a.js": ""}))).shell.hook)) is found
