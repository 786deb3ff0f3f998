"""Entering hand-written shells of the twin with plain Nix, and working in them where nothing of the host's shows."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from autodev.system.sandbox import PROCESSORS
from support.nix import flake
from support.twin import layout

NAME_AND_CERTIFICATE_FILES = ("hosts", "resolv.conf", "nsswitch.conf", "ssl/certs/ca-certificates.crt")
# What a mirror with its own certificate authority needs.
PASSED_ON = ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "PIP_CERT")


def sandbox(work, home):
    """bubblewrap's arguments: the store, `work`, and the host's C library, for an ordinary user."""
    (work / "passwd").write_text("user:x:1000:1000::/work/home:/bin/sh\n")
    libraries = [file for folder in ("/lib64", "/lib/x86_64-linux-gnu") for file in Path(folder).glob("*.so*")]
    shown = [layout.STORE, *(file for file in libraries if layout.HOST_LIBRARIES.fullmatch(file.name))]
    shown += [f"/etc/{name}" for name in NAME_AND_CERTIFICATE_FILES] + [PROCESSORS]
    return [
        layout.named("bubblewrap").view / "bin/bwrap",
        *("--unshare-user", "--unshare-pid", "--die-with-parent", "--uid", "1000", "--gid", "1000"),
        *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
        *(word for path in shown for word in ("--ro-bind-try", path, path)),
        *("--symlink", layout.named("bash").view / "bin/sh", "/bin/sh"),
        *("--symlink", layout.named("coreutils").view / "bin/env", "/usr/bin/env"),
        *("--bind", work, "/work", "--bind", home, "/work/home", "--ro-bind", work / "passwd", "/etc/passwd"),
        *("--remount-ro", "/", "--chdir", "/work/project"),
    ]


class Shell:
    def __init__(self, work, confined):
        self.work, self.confined, self.home = work, confined, work / "home"
        self.offline = False

    def run(self, script):
        """Its status and all that it printed. It stops at the first command that fails."""
        root = Path("/work") if self.confined else self.work
        env = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        env |= {"HOME": str(root / "home"), "PATH": "/path-not-set"}
        command = [layout.named("bash").view / "bin/bash", "-c", f"source {root}/env; set -eo pipefail\n{script}"]
        around = [*sandbox(self.work, self.home), *["--unshare-net"] * self.offline] if self.confined else []
        done = subprocess.run(
            [*around, *command],
            cwd=self.work / "project",
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
            check=False,
        )
        return done.returncode, done.stdout

    def passes(self, script):
        status, output = self.run(script)
        assert status == 0, output
        return output

    def fails(self, script):
        status, output = self.run(script)
        assert status != 0, output
        return output


@pytest.fixture
def build(twin, tmp_path):
    """`build(text)` gives what `nix print-dev-env` did with a flake."""

    def print_dev_env(text, beside=()):
        (tmp_path / "flake").mkdir(exist_ok=True)
        for name, content in {**dict(beside), "flake.nix": text}.items():
            (tmp_path / "flake" / name).write_text(content)
        command = [twin.binary, "print-dev-env", f"path:{tmp_path}/flake", *twin.env["TWIN_FLAGS"].split()]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return print_dev_env


@pytest.fixture
def enter(build, tmp_path_factory):
    """`enter(text)` gives a flake's Shell, with an empty project and home."""

    def make(text, confined=True, beside=()):
        done = build(text, beside)
        if absent := re.search(r"it is not installed\. Run (scripts/twin-env \S+)", done.stderr):
            pytest.skip(f"this part of the twin is not installed: {absent[1]}")
        assert done.returncode == 0, done.stderr
        work = tmp_path_factory.mktemp("work")
        for name in ("home", "project"):
            (work / name).mkdir()
        (work / "env").write_text(done.stdout)
        return Shell(work, confined)

    return make


@pytest.fixture
def shell(enter, folder):
    """`shell("pkgs.jq", files)` gives a hand-written flake's Shell. The other arguments are those of `flake`."""

    def make(packages="", files=(), *, confined=True, **more):
        made = enter(flake(packages, config="{ allowUnfree = true; allowInsecure = true; }", **more), confined)
        folder(dict(files), made.work / "project")
        return made

    return make
