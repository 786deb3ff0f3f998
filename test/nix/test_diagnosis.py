"""Errors that the stand-in cannot provoke, in the shapes that Nix and nixpkgs give them."""

import json

import pytest

from autodev.core.errors import UnavailableError
from autodev.core.progress import Progress
from autodev.core.verdict import Cause, Problem
from autodev.nix.build_log import BuildLog
from autodev.nix.diagnosis import diagnose, raise_outage
from autodev.verify.answers import version_in

OURS, THEIRS = f"/nix/store/{'a' * 32}-source", f"/nix/store/{'b' * 32}-source"


def traced(cause):
    return f"""warning: error: unable to download 'https://example.org/a': retrying
\x1b[31;1merror:\x1b[0m
       … while evaluating the attribute 'default'
         at {OURS}/flake.nix:7:9:
            7|         default = throw "error: decoy";
             |         ^

       … while calling a function
         at {THEIRS}/flake.nix:191:9:

       error: {cause}
"""


@pytest.mark.parametrize(
    ("cause", "kind", "subject", "version"),
    [
        (
            f"Package \u2018vs-code-1.2\u2019 in {THEIRS}/a.nix:1 has an unfree license, refusing.",
            Cause.UNFREE,
            "vs-code",
            "1.2",
        ),
        (
            "Package \u2018openssl-1.1.1w\u2019 in a.nix:1 is marked as insecure, refusing.",
            Cause.INSECURE,
            "openssl",
            "1.1.1w",
        ),
        ("Package \u2018x-1\u2019 in a.nix:1 is marked as broken, refusing to evaluate.", Cause.BROKEN, "x", "1"),
        ("Nixpkgs 26.11 has dropped support for x86_64-darwin.", Cause.UNSUPPORTED, "x86_64-darwin", ""),
        ("The 'gnome.zenity' was moved to top-level.", Cause.REMOVED, "gnome.zenity", ""),
        ("infinite recursion encountered", Cause.EVALUATION, "", ""),
    ],
)
def test_the_cause_is_taken_from_the_end_and_placed_in_our_flake(cause, kind, subject, version):
    raise_outage(1, traced(cause))
    message = cause.replace(f"{THEIRS}/", "")
    assert diagnose(traced(cause), [OURS]) == Problem(kind, message, subject, 7, version=version)


@pytest.mark.parametrize(
    ("cause", "cure"),
    [
        ("unable to download 'https://example.org/a': Could not connect to server (7)", "Check the network"),
        ("Failed to open archive (Source threw exception: error: unable to download 'x')", "Check the network"),
        ("unable to download 'x': HTTP error 403\n\n       API rate limit exceeded", "access-tokens"),
        ("cannot connect to socket at '/nix/var/nix/daemon-socket/socket': Connection refused", "daemon"),
        ("opening lock file '/nix/var/nix/db/big-lock': Permission denied", "permissions"),
        ("could not connect to any lix socket (tried /nix/var/nix/daemon-socket/socket)", "daemon"),
        ("unable to download 'x': HTTP error 401\n\n       Bad credentials", "Renew or remove the token"),
        ("writing to file: No space left on device", "Free some space"),
    ],
)
def test_a_fault_of_the_machine_is_not_the_flakes(cause, cure):
    with pytest.raises(UnavailableError, match=cure):
        raise_outage(1, traced(cause))


def test_a_branch_that_does_not_exist_is_the_flakes_fault():
    said = traced("unable to download 'https://example.org/commits/nixos-99.11': HTTP error 422")
    raise_outage(1, said)
    assert "nixos-99.11" in diagnose(said).message


@pytest.mark.parametrize(
    ("command", "reply", "version"),
    [
        ("java", 'Picked up JAVA_TOOL_OPTIONS: -Xmx1.5g\nopenjdk version "1.8.0_412"', "8.0"),
        ("java", 'openjdk version "21" 2023-09-19', "21"),
        ("elixir", "Erlang/OTP 27 [erts-15.2]\n\nElixir 1.18.4 (compiled with Erlang/OTP 27)", "1.18.4"),
        ("gradle", "Welcome to Gradle 8.1!\n---\nGradle 8.14.4\nKotlin: 2.0.21", "8.14.4"),
        ("scala", "Scala code runner version: 1.9.0\nScala version (default): 3.7.4", "3.7.4"),
        ("perl", "This is perl 5, version 42, subversion 0 (v5.42.0)", "5.42.0"),
        ("go", "go version go1.26.4 linux/amd64", "1.26.4"),
        ("other", "usage: other FILE", None),
    ],
)
def test_a_tools_version_is_read_from_its_reply(command, reply, version):
    assert version_in(command, reply) == version


def test_downloads_are_summed_into_one_line_of_progress():
    ticks, progress = [], Progress()
    progress.tick = ticks.append
    log = BuildLog(progress)
    for activity, kind, done, expected in ((1, 101, 2e6, 4e6), (2, 101, 3e6, 3e6), (3, 103, 1, 9)):
        log.hear("@nix " + json.dumps({"action": "start", "id": activity, "type": kind}))
        log.hear("@nix " + json.dumps({"action": "result", "id": activity, "type": 105, "fields": [done, expected]}))
    assert ticks == ["downloaded 1 of 9 packages (5 MB)"]
