"""Where a shell is entered: in the project's folder as the user, or in a scratch copy, sandboxed where possible."""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autodev.core.errors import InputError, UnavailableError
from autodev.core.notice import Notice
from autodev.core.settings import Settings
from autodev.flake import hook, syntax
from autodev.nix import shell
from autodev.nix.evaluate import Staged
from autodev.nix.runner import Nix
from autodev.system import process, sandbox
from autodev.system.secrets import secrets_among
from autodev.verify import copying
from autodev.verify.transcript import Transcript

# Through these the host's compilers and libraries would reach into the shell.
HOST_VARIABLES = frozenset(
    """BASH_ENV CC CXX CLASSPATH CMAKE_PREFIX_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH DOTNET_ROOT GEM_HOME GEM_PATH
    GOROOT JAVA_HOME LIBRARY_PATH NIX_CFLAGS_COMPILE NIX_LDFLAGS NODE_PATH PERL5LIB PKG_CONFIG_PATH PYTHONHOME
    PYTHONPATH RUSTC VIRTUAL_ENV""".split()  # noqa: SIM905
)
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/homebrew/bin"
ROOM, CONTROL = Path("/build"), Path("/run/autodev")  # as the sandbox shows them
BASH = Path("/bin/bash")
# Scripts take these two for granted. This tput answers for a terminal that can do nothing, and never fails.
SUPPLIED = {
    "which": 'status=0\nfor name; do [[ $name == -* ]] || type -P -- "$name" || status=1; done\nexit $status\n',
    "tput": 'case "$*" in *cols*) echo 80 ;; *lines*) echo 24 ;; *colors*) echo -1 ;; esac\n',
}

# The host's PATH comes after the shell's. It is given a first entry, $1, to show where it begins.
_PRELUDE = """\
control=$1 host=$2 project=$3 kept= in_host=
IFS=: read -ra entries <<<"$PATH"
for entry in "${entries[@]}"; do
  [[ $entry == "$control/bin" ]] && in_host=1 && continue
  [[ :$host: == *:"$entry":* && ( $in_host || $entry != "$4"/* ) ]] || kept+=$entry:
done
export PATH=$kept$control/bin
cd "$project" || exit
"""
# As `nix develop --command` does it. Hooks register completions, which the bash of builds cannot.
_ENTER = """exec >&2; type complete &>/dev/null || complete() { :; }
_enter() { source "$1"; }; _enter %s
exec %s"""


@dataclass(frozen=True)
class Scratch:
    """The choice of a scratch copy over the project's own folder, and what the steps get there."""

    bwrap: str | None
    unsandboxed: Notice | None = None  # why there is no `bwrap`
    isolate: bool = False
    variables: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()

    @staticmethod
    def find(nix: Nix, nixpkgs: str, settings: Settings) -> Scratch:
        """Tries the sandbox, and runs nothing of the project's.

        Bubblewrap runs outside it, so `nixpkgs`, which supplies one that PATH lacks, must be the user's own choice.
        """
        files = tuple(Path(os.path.normpath(os.path.expanduser(name))) for name in settings.pass_files)
        for file in files:
            if not file.is_absolute() or not os.path.exists(file):
                raise InputError(str(Notice("prove.no_such_file", path=file)))
            if Path.home().is_relative_to(file):
                raise InputError(str(Notice("prove.whole_home", path=file)))
        found = _bubblewrap(nix, nixpkgs)
        if isinstance(found, str):
            return Scratch(found, None, settings.isolate, settings.pass_variables, files)
        if settings.isolate:
            raise InputError(str(Notice("prove.cannot_isolate", why=found)))
        return Scratch(None, found, False, settings.pass_variables, files)

    @property
    def passed(self) -> dict[str, str]:
        return {name: os.environ[name] for name in self.variables if name in os.environ}

    @property
    def secrets(self) -> set[str]:
        return secrets_among(self.passed, self.files)


def _bubblewrap(nix: Nix, nixpkgs: str) -> str | Notice:
    if sys.platform != "linux":
        return Notice("prove.not_linux")
    # A relative entry of PATH could find the project's own.
    path = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    try:
        bwrap = shutil.which("bwrap", path=path) or shell.program(nix, nixpkgs, "bubblewrap", "bwrap")
    except UnavailableError as error:
        return Notice("prove.no_bubblewrap", cause=str(error))
    return Notice("prove.no_namespaces", cause=cause) if (cause := sandbox.refusal(bwrap)) else bwrap


class InProject:
    """The project's own folder, with the user's variables. `control` is an empty folder, for the script."""

    def __init__(self, flake: Staged, built: shell.Built, root: Path, control: Path) -> None:
        self.flake, self.built, self.root, self.control = flake, built, root, control
        (control / "bin").mkdir()
        for name, text in SUPPLIED.items():
            (control / "bin" / name).write_text(f"#!{built.bash or '/usr/bin/env bash'}\n{text}")
            (control / "bin" / name).chmod(0o755)

    def use(self, flake: Staged, built: shell.Built) -> None:
        """From now on, start scripts in this shell."""
        self.flake, self.built = flake, built

    def start(self, script: str, transcript: Transcript, *, online: bool = True) -> None:
        """Runs the hook and then the script, and ends whatever they started."""
        (self.control / "script").write_bytes(syntax.encode(_PRELUDE + script))
        with transcript.listening():
            self._start(transcript, online)

    def outside(self, path: Path) -> Path:
        """Where autodev finds what the script calls `path`."""
        return self.root / path

    def _start(self, transcript: Transcript, online: bool) -> None:
        host = os.environ.get("PATH", os.defpath)
        env = {name: value for name, value in os.environ.items() if name not in HOST_VARIABLES}
        words = [
            "bash",
            self.control / "script",
            self.control,
            f"{host}:{SYSTEM_PATH}",
            self.root,
            self.flake.nix.store,
        ]
        with process.ending_daemons() as mark:
            env |= {"PATH": f"{self.control}/bin:{host}", hook.GIVEN_ROOT: str(self.root.absolute()), **mark}
            command = list(map(str, words))
            shell.develop(self.flake, command, self.root, env, transcript.most, transcript.late, transcript.hear)


class InCopy(InProject):
    """A copy at `root`, inside `room`, which also holds the private home."""

    def __init__(self, flake: Staged, built: shell.Built, root: Path, control: Path, room: Path, how: Scratch) -> None:
        if not os.path.exists(built.bash):
            raise UnavailableError(str(Notice("prove.hidden_store", store=flake.nix.store)))
        super().__init__(flake, built, root, control)
        self.room, self.how = room, how

    def outside(self, path: Path) -> Path:
        moved = self.how.bwrap and path.is_relative_to(ROOM)
        return self.room / path.relative_to(ROOM) if moved else self.root / path

    def _inside(self, path: Path) -> Path:
        return ROOM / path.relative_to(self.room) if self.how.bwrap and path.is_relative_to(self.room) else path

    def _start(self, transcript: Transcript, online: bool) -> None:
        (self.control / "shell").write_bytes(syntax.encode(self.built.script))
        bash, control = self.built.bash, CONTROL if self.how.bwrap else self.control
        words = [bash, control / "script", control, SYSTEM_PATH, self._inside(self.root), self.flake.nix.store]
        command = [bash, "-c", _ENTER % (shlex.quote(f"{control}/shell"), shlex.join(map(str, words))), "bash"]
        env = self._environment(control)
        with contextlib.ExitStack() as stack:
            files = stack.enter_context(self._passed_files())
            if self.how.bwrap:
                command = self._sandbox(self.how.bwrap, files, online) + command
            else:
                env |= stack.enter_context(process.ending_daemons(self.room))
            process.run(
                command,
                cwd=self.root,
                env=env,
                timeout=transcript.most,
                on_stderr=transcript.hear,
                cancel=transcript.late,
            )

    def _environment(self, control: Path) -> dict[str, str]:
        home = self._inside(self.room / "home")
        env = {"CI": "true", "TERM": "dumb", "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}
        if bundle := next(filter(os.path.exists, sandbox.BUNDLES), None):
            env |= {"SSL_CERT_FILE": bundle, "NIX_SSL_CERT_FILE": bundle}
        if self.how.bwrap:
            user, temporary = sandbox.USER, "/tmp"
        else:
            # Java asks the system for the home, and git would find a repository around the cache.
            user, temporary = os.environ.get("USER", sandbox.USER), str(self.control / "tmp")
            env |= dict.fromkeys(("MAVEN_OPTS", "SBT_OPTS"), f"-Duser.home={home}")
            env |= {"GRADLE_USER_HOME": f"{home}/.gradle", "GIT_CEILING_DIRECTORIES": str(self.room)}
            os.makedirs(temporary, exist_ok=True)
        own = {"HOME": str(home), "USER": user, "LOGNAME": user, "SHELL": self.built.bash, "TMPDIR": temporary}
        own["SERVICES_DATA"] = f"{temporary}/services-{self.flake.shell}"  # empty, and short enough for a socket
        return env | self.how.passed | own | {"PATH": f"{control}/bin", hook.GIVEN_ROOT: str(self._inside(self.root))}

    def _sandbox(self, bwrap: str, files: dict[Path, Path], online: bool) -> list[str]:
        store = Path(self.flake.nix.store)
        readable = {store: store, CONTROL: self.control, **files}
        for name, text in sandbox.accounts(ROOM / "home").items():
            (self.control / name).write_text(text)
            readable[Path("/etc", name)] = self.control / name
        links = {Path("/bin/sh"): Path(self.built.bash), Path("/usr/bin/env"): CONTROL / "env"}
        # A script that names it works on this machine, but not on NixOS.
        links |= {BASH: Path(self.built.bash)} if BASH.exists() else {}
        # A hook may be what puts `env` on PATH, so it is looked for when it is needed.
        env = shutil.which("env", path=self.built.path)
        (self.control / "env").write_text(f'#!{self.built.bash}\nexec env "$@"\n')
        (self.control / "env").chmod(0o755)
        links |= {Path("/usr/bin/env"): Path(env)} if env else {}
        # The copy and the home share one mount, so that package managers can link files from their caches.
        writable = {ROOM: self.room, Path("/tmp"): self.room.with_name("tmp")}
        folder = self._inside(self.root)
        return sandbox.command(bwrap, writable=writable, readable=readable, links=links, folder=folder, network=online)

    @contextlib.contextmanager
    def _passed_files(self) -> Iterator[dict[Path, Path]]:
        """Each file keeps its path. One from the user's home also takes that place in the private home, for now."""
        files, home = {file: file for file in self.how.files}, Path.home()
        private = {self.room / "home" / file.relative_to(home): file for file in files if file.is_relative_to(home)}
        try:
            for place, file in private.items():
                self._clear(place)
                if not self.how.bwrap:
                    place.parent.mkdir(parents=True, exist_ok=True)
                    (shutil.copytree if file.is_dir() else shutil.copy)(file, place)
            yield files | {self._inside(place): file for place, file in private.items()}
        finally:
            for place in private:
                self._clear(place)

    def _clear(self, place: Path) -> None:
        """Steps can write to the home, so a link on the way could lead anywhere."""
        for parent in reversed(place.relative_to(self.room).parents[:-1]):
            if (self.room / parent).is_symlink() or (self.room / parent).is_file():
                (self.room / parent).unlink()
        copying.remove(place)
