"""Steps in real shells, in the project's folder, in a copy and in real bubblewrap.

The twin has no `setsid`, so the sandbox is passed this machine's.
"""

import os
import re
import shutil
import signal
import socket
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from autodev.core.errors import InputError, UnavailableError
from autodev.core.need import Evidence
from autodev.core.progress import Progress
from autodev.core.step import Phase, Step
from autodev.core.verdict import Cause
from autodev.nix.evaluate import Staged
from autodev.nix.runner import Nix
from autodev.verify import copying, transcript
from autodev.verify.enter import Visit
from autodev.verify.places import Scratch
from support.nix import NIXPKGS, flake

COPIES, PLACES = ("copy", "sandbox"), ("project", "copy", "sandbox")


def step(command, phase=Phase.TEST, folder=""):
    return Step(phase, command, folder, Evidence("Makefile", 1, "runs it"))


@pytest.fixture
def root(folder):
    return folder({"a.txt": "original", "part/b.txt": "b"}, "my project #1")


@pytest.fixture
def session(standin, folder, root):
    def make(place, hook="", packages="", progress=None, files=(), root=root, derivation="", **settings):
        nix, copy = standin.nix(), None
        if place == "sandbox":
            standin.needs("bubblewrap")
            files = (*files, shutil.which("setsid"))
        if place != "project":
            copy = Scratch.find(nix, NIXPKGS, standin.settings(pass_files=files, **settings))
            if place == "sandbox" and copy.unsandboxed:
                pytest.skip(f"SANDBOX TESTS NOT RUN: {copy.unsandboxed}")
            copy = copy if place == "sandbox" else replace(copy, bwrap=None)
        staged = folder({"flake.nix": flake(packages, rest=f"shellHook = ''\n{hook}\n'';")}, "flake")
        staged = Staged(nix, staged, ["--override-input", "nixpkgs", standin.overrides["nixpkgs"]], ())
        return Visit(staged, root, progress or Progress(), copy, derivation, settings.get("step_timeout"))

    return make


def printed(session, *steps):
    run, problem = session.run([step(each) if isinstance(each, str) else each for each in steps])
    assert problem is None
    return [ran.output for ran in run.ran]


@pytest.fixture
def daemon():
    """A command that leaves its process group, and a function that finds what is left of it."""
    if not shutil.which("setsid"):
        pytest.skip("this machine has no setsid")
    seconds = f"60.{int.from_bytes(os.urandom(4))}"

    def left():
        found = [each for each in psutil.process_iter(["cmdline"]) if seconds in (each.info["cmdline"] or ())]
        return [each for each in psutil.wait_procs(found, 5)[1] if each.status() != psutil.STATUS_ZOMBIE]

    return f"{shutil.which('setsid')} -f sleep {seconds}; sleep 0.2", left


@pytest.mark.parametrize("place", PLACES)
def test_steps_run_in_their_folders_until_one_fails(session, place):
    steps = [step("printf $(cat b.txt)$HOOKED", folder="part"), step("echo no; exit 3"), step("echo never")]
    run, problem = session(place, "export HOOKED=yes; cd /").run(steps)
    assert [(ran.step, ran.status, ran.output) for ran in run.ran] == [(steps[0], 0, "byes"), (steps[1], 3, "no")]
    assert (run.failed, problem.cause, problem.output) == (run.ran[1], Cause.COMMAND, "no")
    assert "$ echo no; exit 3\nno\n[status 3" in run.log.read_text()


@pytest.mark.parametrize("place", PLACES)
def test_which_and_tput_are_supplied(session, place):
    (output,) = printed(session(place), "tput setaf 1; tput cols; which no-such-tool || which cat")
    assert re.fullmatch(r"80\n\S+-coreutils-\S+/bin/cat", output)


@pytest.mark.parametrize("place", COPIES)
def test_the_copy_is_fresh_and_the_home_is_kept_for_its_own_project(session, place, root, folder):
    change = "pwd; cat a.txt; ls . ~; echo changed >a.txt; mkdir -p made ~/cache"
    (first,), (second,) = (printed(session(place, ": >hooked"), change) for _ in range(2))
    assert "made" not in first
    assert second == f"{first}\ncache"
    assert (sorted(os.listdir(root)), (root / "a.txt").read_text()) == (["a.txt", "part"], "original")
    assert printed(session(place, root=folder({}, "other")), "ls ~") == [""]


@pytest.mark.parametrize("place", COPIES)
def test_only_what_the_user_passes_gets_in_and_its_secrets_are_blanked(session, place, folder, monkeypatch):
    home = folder({".npmrc": "//mirror/:_authToken=correct-horse-1\n", "diary": "private"}, "home")
    for name, value in {"HOME": home, "NOTE": "a", "MIRROR": "b", "MIRROR_AUTH": "c2VjcmV0OnNlY3JldDEy"}.items():
        monkeypatch.setenv(name, str(value))
    passing = session(place, files=["~/.npmrc"], pass_variables=("MIRROR", "MIRROR_AUTH", "UNSET"))
    command = 'echo "$CI,$NOTE,$MIRROR,$MIRROR_AUTH"; ls -A ~; IFS== read -r _ token <~/.npmrc; echo $token'
    run, _ = passing.run([step(command), step("(: >~/.npmrc) 2>/dev/null || true")])
    assert run.ran[0].output == "true,,b,<redacted>\n.npmrc\n<redacted>"
    assert not re.search("horse|c2Vj", run.log.read_text())
    assert "horse" in (home / ".npmrc").read_text()
    assert printed(session(place), "ls -A ~") == [""]


@pytest.mark.parametrize("place", COPIES)
def test_a_link_left_in_the_home_is_not_followed(session, place, folder, monkeypatch):
    home, other = folder({".m2/settings.xml": "mine"}, "home"), folder({"settings.xml": "kept"}, "other")
    monkeypatch.setenv("HOME", str(home))
    printed(session(place), f"ln -s {other} ~/.m2")
    assert printed(session(place, files=["~/.m2/settings.xml"]), "cat ~/.m2/settings.xml") == ["mine"]
    assert (other / "settings.xml").read_text() == "kept"


def test_the_sandbox_hides_the_host_from_the_hook_and_the_steps(session, standin, root):
    hidden = f"/usr/include /usr/bin/sed /lib*/*/libz.so.1 /lib*/*/libstdc++* '{root}' {standin.env['NIX_STATE_DIR']}"
    look = f'for path in {hidden} /proc/{os.getpid()}; do [[ ! -e $path ]] || echo "$path"; done'
    outputs = printed(
        session("sandbox", f"export SEEN=$({look})"),
        f'{look}; printf %s "$SEEN"',
        "/bin/sh -c 'id -u; id -un; echo ~dev $HOME'",
        f": >/tmp/a; mkdir {standin.env['NIX_STORE_DIR']}/a 2>/dev/null || echo read-only",
    )
    assert outputs == ["", "1000\ndev\n/build/home /build/home", "read-only"]


@pytest.mark.parametrize("on_host", [True, False])
def test_the_sandbox_has_bin_bash_where_the_host_has(session, monkeypatch, on_host):
    exists = Path.exists
    monkeypatch.setattr(Path, "exists", lambda path: on_host if path == Path("/bin/bash") else exists(path))
    assert printed(session("sandbox"), "[[ /bin/bash -ef $BASH ]] && echo own || echo none") == [
        "own" if on_host else "none"
    ]


def test_isolation_begins_after_the_install_steps(session):
    with socket.create_server(("127.0.0.1", 0)) as server:
        reach = f"(: </dev/tcp/127.0.0.1/{server.getsockname()[1]}) 2>&1 && echo reached || true"
        steps = [step(reach, Phase.INSTALL), step("sleep 60 & echo $! >/tmp/server", Phase.BUILD)]
        steps += [step(reach), step("kill -0 $(cat /tmp/server)")]
        isolated, shared = (printed(session("sandbox", isolate=isolate), *steps) for isolate in (True, False))
    assert (isolated[0], shared[2]) == ("reached", "reached")
    assert "Connection refused" in isolated[2]  # a loopback that is down would be unreachable


@pytest.mark.parametrize("place", PLACES)
def test_nothing_outlives_the_last_step(session, place, daemon):
    start, left = daemon
    printed(session(place), start)
    assert left() == []


@pytest.mark.parametrize("place", PLACES)
def test_a_step_that_hangs_is_ended_with_all_that_it_started(session, place, daemon):
    start, left = daemon
    run, problem = session(place, step_timeout=5).run([step(f"{start}; echo waiting; sleep 60"), step("true")])
    assert [(ran.status, ran.timed_out, ran.output) for ran in run.ran] == [(None, True, "waiting")]
    assert "step_timeout" in problem.message
    assert left() == []


@pytest.mark.parametrize("place", PLACES)
def test_ctrl_c_leaves_nothing_running(session, place, daemon):
    class Impatient(Progress):
        def tick(self, text):
            if text == "waiting":
                signal.raise_signal(signal.SIGINT)

    start, left = daemon
    with pytest.raises(KeyboardInterrupt):
        session(place, progress=Impatient()).run([step(f"{start}; echo waiting; sleep 60")])
    assert left() == []


@pytest.mark.parametrize("place", COPIES)
def test_a_faulty_hook_starts_no_step(session, place):
    for hook in ("exit 0", "no-such-program"):
        run, problem = session(place, hook).run([step("true")])
        assert (run.ran, problem.cause, problem.subject) == ((), Cause.ENTER, "shellHook")


@pytest.mark.parametrize("place", COPIES)
def test_tools_are_checked_in_the_copy(session, place, require, root):
    linked = 'mkdir b; ln -s "$(command -v jq)" b/jq; export PATH=$PWD/b:$PATH'
    assert list(session(place, linked, "pkgs.jq").enter([require("jq", "jq")], [])) == []
    (problem,) = session(place).enter([require("jq", "jq")], [])
    assert (problem.cause, (root / "b").exists()) == (Cause.MISSING_NEED, False)


def test_a_shell_that_was_built_needs_no_nix(session, nix_calls):
    first, second = (session("copy", "export A=1", derivation="shell.drv") for _ in range(2))
    printed(first, "true")
    nix_calls.clear()
    assert (printed(second, "echo $A"), nix_calls) == (["1"], [])


def test_old_logs_and_old_projects_are_pruned(session, folder, monkeypatch):
    monkeypatch.setattr(transcript, "MAX_LOGS", 2)
    monkeypatch.setattr(copying, "MAX_PROJECTS", 2)
    logs = [session("copy", root=folder({}, name)).run([step("true")])[0].log for name in "abc"]
    assert [log.exists() for log in logs] == [False, True, True]
    assert len(os.listdir(Path(os.environ["AUTODEV_CACHE_DIR"], "projects"))) == 2


def test_a_sandbox_that_does_not_start_is_not_the_projects_fault(session, folder):
    gone = folder({"ca.pem": ""}, "certificates") / "ca.pem"
    sandboxed = session("sandbox", files=[str(gone)])
    gone.unlink()
    with pytest.raises(UnavailableError, match=r"sandbox did not start.*ca\.pem"):
        sandboxed.run([step("true")])


@pytest.mark.parametrize("code", ["not_linux", "no_bubblewrap", "no_namespaces"])
def test_a_lacking_sandbox_is_explained_and_rules_out_isolation(standin, folder, monkeypatch, code):
    without = standin.settings(override_inputs={"nixpkgs": standin.overrides["systems"]})
    nix, programs = (
        Nix.find(without, Progress()),
        folder({"bwrap": "#!/bin/sh\necho 'bwrap: no uid map' >&2; exit 1"}, "bin"),
    )
    (programs / "bwrap").chmod(0o755 if code == "no_namespaces" else 0o644)
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setattr(sys, "platform", "darwin" if code == "not_linux" else "linux")
    found = Scratch.find(nix, NIXPKGS, standin.settings())
    assert (found.bwrap, found.unsandboxed.code) == (None, f"prove.{code}")
    with pytest.raises(InputError, match="--isolate needs the sandbox"):
        Scratch.find(nix, NIXPKGS, standin.settings(isolate=True))


@pytest.mark.parametrize("path", ["~", "/", "~/no-such-file", "pyproject.toml"])
def test_a_file_that_cannot_be_passed_is_refused(standin, path):
    with pytest.raises(InputError, match="pass_files names"):
        Scratch.find(standin.nix(), NIXPKGS, standin.settings(pass_files=(path,)))
