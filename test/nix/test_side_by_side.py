"""How much of a flake is evaluated, on which builds of Nix, and what is begun ahead."""

import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from autodev.core.shell import SYSTEMS
from autodev.core.verdict import Origin, Rung
from support.nix import flake

pytestmark = pytest.mark.nix
GO = {"go.mod": "module a\n\ngo 1.24\n"}


def broken_on(system):
    """Its shell looks like a derivation everywhere."""
    return flake("pkgs.jq", rest=f'LATE = if system == "{system}" then throw "not here" else "";')


@pytest.fixture
def wrapped(standin, tmp_path, monkeypatch):
    """Puts a `case` on the arguments in front of real Nix."""

    def install(cases):
        path = tmp_path / "nix"
        path.write_text(f'#!/bin/sh\ncase "$*" in\n{cases}\nesac\nexec {standin.binary} "$@"\n')
        path.chmod(0o755)
        monkeypatch.setenv("AUTODEV_NIX", str(path))

    return install


@pytest.mark.parametrize("lazy", [False, True], ids=["nix", "a check that forces nothing"])
@pytest.mark.parametrize("origin", [Origin.RULES, Origin.USER])
@pytest.mark.parametrize("system", SYSTEMS)
def test_every_systems_shell_is_forced(standin, folder, wrapped, lazy, origin, system):
    wrapped('*"flake check"*) echo "checking derivation devShells.x.default..." >&2; exit 0 ;;' * lazy)
    verdict = standin.ladder(folder({})).climb(broken_on(system), origin, Rung.EVALUATES)
    assert verdict.rung is Rung.PARSES
    assert "not here" in verdict.problems[0].message
    assert (verdict.problems[0].system or standin.nix().system) == system


def test_lix_too_is_asked_again_with_the_store(standin, folder, wrapped):
    said = "error: path '/a' did not exist in the store during evaluation"
    wrapped(f'*--read-only*|*"flake check"*) echo "{said}" >&2; exit 1 ;;')
    assert standin.ladder(folder({})).climb(flake("pkgs.jq"), Origin.USER, Rung.EVALUATES).rung is Rung.EVALUATES


def checks(calls):
    return [call for call in calls if call[:2] == ["flake", "check"]]


def test_the_check_begins_before_nixpkgs_has_answered_and_is_not_repeated(standin, folder, autodev, wrapped, nix_calls):
    root = folder(GO)
    mark = root.parent / "checking"
    wrapped(f'*"flake check"*) touch {mark} ;;\n*"#answer"*) until [ -e {mark} ]; do sleep 0.05; done ;;')
    assert autodev("generate", root, "--json").json["rung"] == "complete"
    assert len(checks(nix_calls)) == 1


def test_a_wrong_prediction_is_ended_and_changes_nothing(standin, folder, autodev, wrapped, monkeypatch):
    root = folder(GO)
    monkeypatch.setattr("autodev.repair.planner.Planner.from_catalog", with_jq)
    wrapped('*"flake metadata"*) grep -qs jq flake.nix && exec sleep 600 ;;')
    made = autodev("generate", root, "--json").json
    assert (made["rung"], made["packages"]) == ("complete", ["go"])


def with_jq(planner):
    return planner.choosing(replace(planner.settings, with_packages=("jq",)))


def test_a_change_to_the_shell_leaves_the_other_outputs_unevaluated(standin, folder, autodev):
    text = flake("pkgs.git").replace(
        "    devShells =", '    checks.x86_64-linux.slow = throw "evaluated";\n    devShells ='
    )
    root = folder({"flake.nix": text})
    for words in (["add", "jq"], ["remove", "git"]):
        assert autodev(*words, "-C", root, "--json").json["warnings"] == []
    assert "evaluated" in autodev("check", root).out


def test_a_new_package_is_evaluated_on_every_system_as_the_flake_has_it(standin, folder, autodev):
    spoilt = 'p // { jq = if system == "aarch64-darwin" then p.jq // { drvPath = throw "not here"; } else p.jq; }'
    text = flake("pkgs.git").replace("pkgs = import", f"pkgs = {spoilt};\n        p = import")
    refused = autodev("add", "jq", "-C", folder({"flake.nix": text}))
    assert refused.status == 1
    assert "not here" in refused.err


@pytest.fixture
def download(standin, monkeypatch):
    """nixpkgs as a tarball on a loopback server, which holds it back while the event is clear."""
    packed, go_on = io.BytesIO(), threading.Event()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(standin.overrides["nixpkgs"].removeprefix("path:"), "nixpkgs")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if go_on.wait(60):
                self.send_response(200)
                self.send_header("Content-Length", str(packed.tell()))
                self.end_headers()
                self.wfile.write(packed.getvalue())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("AUTODEV_OVERRIDE_INPUTS", f"nixpkgs=http://127.0.0.1:{server.server_port}/nixpkgs.tar.gz")
        yield go_on
        go_on.set()
        server.shutdown()


def test_the_first_download_has_its_own_limit_and_says_that_it_happens_once(download, folder, autodev, monkeypatch):
    root = folder(GO)
    monkeypatch.setenv("AUTODEV_DOWNLOAD_TIMEOUT", "0.5")
    late = autodev("plan", root, "--verify", "check")
    assert late.status == 3
    assert "raise AUTODEV_DOWNLOAD_TIMEOUT" in late.err
    monkeypatch.delenv("AUTODEV_DOWNLOAD_TIMEOUT")
    download.set()
    first, second = (autodev("plan", root, "--verify", "check") for _ in range(2))
    assert (first.status, "happens once" in first.err, "happens once" in second.err) == (0, True, False)
