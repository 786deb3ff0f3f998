"""autodev as a user installs it: in a clean environment, with nothing of the checkout in reach. Needs pip's index."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from autodev import __version__
from autodev.prompt.template import NAMES
from support.git import git, repository

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.install


def output(*command, cwd):
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(how, place):
    """From a copy of the working tree, so that what is not committed yet is tested too. Gives the `bin` folder."""
    source, pip = place / "source", [sys.executable, "-m", "pip", "--quiet"]
    for name in git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    if how == "git":
        wanted = f"git+{repository(source, commit=True).as_uri()}"
    else:  # by way of the source distribution, as a release is built
        output(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", place, cwd=source)
        output(*pip, "wheel", "--no-deps", "--no-build-isolation", *place.glob("autodev_nix-*.tar.gz"), cwd=place)
        (wanted,) = place.glob("autodev_nix-*-py3-none-any.whl")
    output(sys.executable, "-m", "venv", "--without-pip", place / "env", cwd=place)
    output(*pip, "--python", place / "env/bin/python", "install", "--no-compile", wanted, cwd=place)
    shutil.rmtree(source)
    return place / "env/bin"


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_an_installed_autodev_does_its_work(standin, ollama_server, folder, tmp_path, how):
    programs = install(how, tmp_path)
    root = folder({"go.mod": "module a\n\ngo 1.25\n", "Makefile": "test:\n\tgo test ./... | jq .\n"})

    def autodev(*arguments):
        return output(programs / "autodev", *arguments, cwd=root)

    def python(code):
        return output(programs / "python", "-c", code, cwd=root).strip()

    assert autodev("--version") == f"autodev {__version__}\n"
    result = json.loads(autodev("generate", "--json"))
    assert (result["rung"], sorted(result["packages"])) == ("complete", ["go", "jq"])
    assert "complete" in autodev("check")
    assert "go.mod" in autodev("prompt", "-p", "1_shot_shallow")
    ollama_server.always(result["flake"])
    assert json.loads(autodev("generate", "-m", "tiny", "-p", "1_shot_deep", "--dry-run", "--json"))["attempts"] == 1
    assert python("import autodev; print(autodev.check().ok)") == "True"
    # Every module finds its dependencies, those of the commands that were not run included.
    importing = (
        "import autodev, importlib, pkgutil\n"
        "for module in pkgutil.walk_packages(autodev.__path__, 'autodev.'):\n"
        "    if module.name.startswith('autodev.mcp.') is {extra}: importlib.import_module(module.name)"
    )
    python(importing.format(extra=False))
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", programs / "python"]
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["mcp"]
    output(*pip, "install", "--no-compile", *extra, cwd=root)
    python(importing.format(extra=True))

    package = Path(python("import autodev; print(autodev.__path__[0])"))
    assert package.is_relative_to(tmp_path.resolve())
    assert (package / "py.typed").exists()
    assert sorted(path.stem for path in (package / "bundled/prompts").iterdir()) == sorted(NAMES)
    assert (package / "bundled/projects/basic/autodev-bench.toml").exists()
    (info,) = package.parent.glob("autodev_nix-*.dist-info")
    assert "MIT" in (info / "licenses/LICENSE").read_text()
    tops = {line.partition("/")[0] for line in (info / "RECORD").read_text().splitlines()}
    assert tops == {"..", "autodev", info.name}
