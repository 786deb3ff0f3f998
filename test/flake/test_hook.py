"""How a hook finds the project and makes folders there, and how its entries go into a flake and come out again."""

import os
import subprocess

import pytest

from autodev.core.shell import Shell
from autodev.flake import hook
from autodev.flake.difference import apply
from autodev.flake.render import render
from autodev.flake.source import Flake
from autodev.resolve.names import program

GEMS, LIBRARY = hook.folder("GEM_HOME", ".gems"), hook.folder("R_LIBS_USER", ".r-library")


def entered(start, folder="", says="", **env):
    """The root that the hook finds, under the strictest options that direnv sets."""
    script = "\n".join(hook.entries(Shell("", hook=[GEMS], folder=folder))).replace("''${", "${").replace("''\\'", "'")
    command = ["bash", "-euc", f"{script}\nprintenv PROJECT_ROOT"]
    env |= {"PATH": os.environ["PATH"], "PWD": str(start)}
    done = subprocess.run(command, cwd=start, env=env, capture_output=True, text=True, check=True)
    assert says in done.stderr if says else not done.stderr
    return done.stdout[:-1]


@pytest.fixture
def root(tmp_path):
    (tmp_path / "my [own] project/src/deep").mkdir(parents=True)
    (tmp_path / "my [own] project/flake.nix").touch()
    return tmp_path / "my [own] project"


def test_the_root_is_the_flakes_folder_from_anywhere_below_it(root, tmp_path):
    (tmp_path / "link").symlink_to(root / "src")
    for start in (root, root / "src/deep", tmp_path / "link"):
        assert entered(start, PROJECT_ROOT="/of/an/outer/shell") == str(root)
    assert [path.parent for path in tmp_path.rglob(".gems")] == [root]


def test_from_outside_it_is_the_current_folder_unless_it_is_given(root, tmp_path):
    assert entered(tmp_path, DEV_SHELL_ROOT=root.name) == str(root)
    assert entered(tmp_path, says="DEV_SHELL_ROOT") == str(tmp_path)


@pytest.mark.parametrize("part", ["src/deep", "a b/$(false) `false` \"${x}\" '' \\"])
def test_a_parts_root_is_its_folder(root, part):
    assert entered(root / "src", part) == str(root / part)


def test_git_sees_nothing_of_a_folder_that_the_hook_made(root):
    entered(root)
    (root / ".gems/rack.gem").touch()
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=root, text=True) == "?? flake.nix\n"


def flake(*entries):
    return render(Shell("", hook=list(entries)))


def changed(text, before, after):
    result = apply(Flake(text), Shell("", hook=before), Shell("", hook=after), program)
    assert not result.refused
    return result.flake.text


@pytest.mark.parametrize(("less", "more"), [([], [GEMS]), (["a"], ["a", GEMS]), ([GEMS], [GEMS, LIBRARY])])
def test_the_root_comes_with_its_first_use_and_goes_with_its_last(less, more):
    assert ("export PROJECT_ROOT" in flake(*less)) == (GEMS in less)
    assert changed(flake(*less), less, more) == flake(*more)
    assert changed(flake(*more), more, less) == flake(*less)


def test_the_root_stays_for_a_line_of_the_users():
    own = 'echo "$PROJECT_ROOT"'
    assert changed(flake(GEMS, own), [GEMS], []) == flake(own)


def test_a_flake_from_before_the_root_gains_it_and_loses_its_own_spelling():
    old = flake('export R_LIBS_USER="$PWD/.r-library"', 'mkdir -p "$R_LIBS_USER"')
    more = changed(old, [LIBRARY], [LIBRARY, GEMS])
    assert more.index("export PROJECT_ROOT") < more.index("$PWD/.r-library") < more.index("export GEM_HOME")
    assert changed(old, [LIBRARY], []) == flake()
