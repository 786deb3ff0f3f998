"""A Python project's own commands work in the shell that autodev writes for it."""

import subprocess

import pytest

CHECK = "import sys, numpy; assert sys.version_info[:2] == (3, 12); print(sys.prefix)"
TK = {"viewer.py": "import tkinter\n"}
PROJECT = '[project]\nname = "a"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["numpy"]\n'
POETRY = PROJECT + "[tool.poetry]\npackage-mode = false\n"
UV = PROJECT + "[tool.uv]\npackage = false\n"
PDM = PROJECT + '[tool.pdm]\ndistribution = false\n[tool.pdm.scripts]\na = "true"\n'
HATCH = PROJECT + '[tool.hatch.envs.default]\nskip-install = true\ndependencies = ["numpy"]\n'
INSTALLERS = {
    "pip": ({"requirements.txt": "numpy\n"}, "pip install -r ../requirements.txt &&"),
    "uv": ({"pyproject.toml": UV, ".python-version": "3.12.1\n"}, "uv sync && uv pip install six && uv run"),
    "poetry": ({"pyproject.toml": POETRY}, "poetry install && poetry run"),
    "pdm": ({"pyproject.toml": PDM}, "pdm install && pdm run"),
    "pipenv": ({"Pipfile": '[packages]\nnumpy = "*"\n'}, "pipenv install && pipenv run"),
    "hatch": ({"pyproject.toml": HATCH}, "hatch run"),
}


@pytest.fixture
def generated(enter, folder, autodev):
    """`generated(files)` gives the Shell of a project's flake, with the project in place."""

    def make(files):
        files = {".python-version": "3.12\n"} | files
        ran = autodev("generate", folder(files), "--dry-run")
        assert ran.status == 0, ran.err
        made = enter(ran.out)
        folder(files | {"flake.nix": ran.out, "src/a.txt": ""}, made.work / "project")
        return made

    return make


@pytest.mark.parametrize("name", INSTALLERS)
def test_an_installer_works_at_once_on_the_shells_python_with_its_libraries_and_modules(generated, name):
    files, start = INSTALLERS[name]
    script = f'test -z "${{PYTHONPATH-}}"; cd src; {start} python -c "import tkinter; {CHECK}"'
    assert "\n/work/project/.venv" in generated(files | TK).passes(script)


def test_the_venv_is_made_quietly_and_kept_until_python_changes(generated):
    shell = generated(INSTALLERS["pip"][0])
    assert shell.passes("touch .venv/kept; type -P pip") == "/work/project/.venv/bin/pip\n"
    assert shell.passes("test -e .venv/kept; cat .venv/.gitignore | tail -n1") == "*\n"
    other = generated(INSTALLERS["pip"][0] | {".python-version": "3.11\n"})
    (shell.work / "env").write_text((other.work / "env").read_text())
    said = shell.passes("test ! -e .venv/kept; pip --version")
    assert "is made again" in said
    assert "(python 3.11)" in said


@pytest.mark.parametrize("name", ["uv", "poetry", "pdm"])
def test_a_venv_of_the_users_on_another_python_is_left_alone(generated, folder, name):
    files, start = INSTALLERS[name]
    shell = generated(files)
    own = {".venv/pyvenv.cfg": "home = /usr/bin\n", ".venv/bin/python": "", ".pdm-python": ".venv/bin/python"}
    root = folder(own, shell.work / "project")
    said = shell.passes(f'{start} python -c "{CHECK}"')
    assert "is on another Python" in said
    assert said.endswith("/work/project/.venv-nix\n")
    assert sorted(path.name for path in (root / ".venv").rglob("*")) == ["bin", "python", "pyvenv.cfg"]


def test_a_venv_that_the_user_made_in_the_shell_is_used_as_it_is(generated):
    shell = generated(INSTALLERS["uv"][0])
    shell.passes("uv venv --clear; touch .venv/kept")
    assert shell.passes('test -e .venv/kept; echo "$VIRTUAL_ENV"') == "/work/project/.venv\n"


def test_projects_that_share_a_shell_keep_their_environments_apart(generated):
    files = {"my api/pyproject.toml": POETRY, "my api/a.py": "", "jobs/pyproject.toml": UV, "jobs/a.py": ""}
    shell = generated(files)
    for place, name in (("my api", "poetry"), ("jobs", "uv")):
        said = shell.passes(f'cd "{place}"; {INSTALLERS[name][1]} python -c "{CHECK}"')
        assert said.endswith(f"/work/project/{place}/.venv\n")
    subprocess.run(["git", "init", "-q"], cwd=shell.work / "project", check=True)
    assert b".venv" not in subprocess.check_output(["git", "status", "-suall"], cwd=shell.work / "project")


def test_a_test_runner_that_only_the_shell_has_sees_the_venvs_packages(generated):
    files = {
        "requirements.txt": "six\n",
        "shell.nix": "with import <nixpkgs> {}; mkShell { packages = [(python3.withPackages (p: [p.pytest p.pip]))]; }",
        "test_a.py": "import six\ndef test_a(): pass\n",
    }
    shell = generated(files | {".python-version": "3.13\n"})
    assert "pkgs.pytest" in (shell.work / "project/flake.nix").read_text()
    assert "1 passed" in shell.passes("pip install -r requirements.txt; pytest")


def test_npm_link_writes_inside_the_project(generated):
    manifest = '{"name": "hi", "version": "1.0.0", "bin": "hi.js", "scripts": {"test": "npm link && hi"}}'
    shell = generated(
        {"package.json": manifest, "hi.js": "#!/usr/bin/env node\nconsole.log('linked')", ".python-version": ""}
    )
    assert "\nlinked\n" in shell.passes("npm_config_update_notifier=false npm test")
