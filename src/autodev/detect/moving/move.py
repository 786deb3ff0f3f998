"""What one file of another tool asks for, and what of that a flake cannot take over.

Values and hooks are templates, as autodev.toml has them, in which `UNKNOWN` stands for what only the tool could tell.
"""

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from autodev.core import environment
from autodev.core.need import MOVED, Naming, Need, Platform, Weight
from autodev.core.notice import Notice
from autodev.core.service import Detail
from autodev.core.version import Constraint
from autodev.detect import ranges
from autodev.detect.base import pattern, table
from autodev.detect.moving import hooks
from autodev.detect.scripts.programs import command_for, is_familiar, listed, services
from autodev.detect.scripts.wrappers import UNKNOWN
from autodev.project.data import Data
from autodev.project.view import File
from autodev.system.secrets import holds_token

ROOT = "{{root}}"
Place = str | int | re.Match[str]
Options = Sequence[tuple[str, str]]
_ATTRIBUTE = re.compile(r"\w[\w.+-]*", re.ASCII)
_EDITOR = re.compile(r"language-?server|lsp$|^(?:nil|nixd|niv|npins|zls|gotools|go-tools|delve|clippy)$|fmt")


class Move:
    def __init__(self, file: File) -> None:
        self.file, self.in_container = file, file.path.startswith(".devcontainer")
        self.left = file.project.left_behind[file.path] = []
        self._needs: list[Need] = []
        self._variables: dict[str, Need] = {}
        self._hooks: list[tuple[str, int]] = []
        self._missing: set[str] = set()  # the variables and commands that were left behind

    def needs(self) -> list[Need]:
        """Call it last, as a hook may rest on anything else in the file."""
        kept = []
        for script, line in self._hooks:
            text, left = hooks.sifted(script, self._missing)
            kept += [text] if text.strip() else []
            for statement, why in left:
                self.leave(f"`{statement}` in the hook", why, line)
        evidence = self.file.cite("has this hook", self._hooks[0][1] if self._hooks else 1)
        hook = [environment.hook(environment.from_template("\n".join(kept)), evidence)] if kept else []
        return [*self._needs, *self._variables.values(), *hook]

    def leave(self, what: str, why: str, at: Place = "") -> None:
        """`why` is a key of core/wording/settings.toml, without its `why-`."""
        place = self.file.cite("", at or what).place
        shown = environment.UNPRINTABLE.sub("...", " ".join(what.split()))
        self.left.append(Notice("settings.left", place=place, what=shown, why=Notice(f"settings.why-{why}")))

    def leave_tasks(self, names: Sequence[str], key: str, *, on_path: bool = False) -> None:
        self._missing.update(names if on_path else ())
        if names:
            self.leave(f"{key} {', '.join(names)}", "tasks", key)

    def leave_rest(self, data: Data, known: str, within: str = "") -> None:
        """Whatever a table has beside the `known` keys."""
        for key, value in data.entries.items():
            if value and key not in known.split():
                self.leave(f"{within}{key}", "no-equivalent", key)

    def add(self, need: Need) -> None:
        """Linters and the like are carried too, but only the versions of what builds the project are binding."""
        command = command_for(need.name.rpartition(".")[2])
        builds = need.naming is Naming.SERVICE or command in listed("known") or command in services("names")
        aside = not builds and (
            need.naming is Naming.COMMAND
            or is_familiar(command)
            or command in listed("ignored")
            or _EDITOR.search(command)
        )
        if need.naming is Naming.COMMAND and not is_familiar(need.name):
            need = replace(need, naming=Naming.NIX)  # it may be a package's name as well as a command
        if need.version and not builds:
            self._needs.append(replace(need, evidence=replace(need.evidence, weight=Weight.HINT), required=False))
            need = replace(need, version=None)
        if self.in_container or (aside and need.name != "openssl"):
            need = replace(need, options=(*need.options, MOVED))
        if self.in_container and need.naming is not Naming.COMMAND:  # a feature need not be a program at all
            need = replace(need, evidence=replace(need.evidence, weight=Weight.HINT))
        self._needs.append(need)

    def tool(self, command: str, written: str, at: Place, options: Options = ()) -> None:
        evidence = self.file.cite(f"asks for {command} {written}".strip(), at)
        self.add(Need(Naming.COMMAND, command, evidence, version_in(written), options=tuple(options)))

    def service(self, name: str, version: Constraint | None, at: Place, options: Options = ()) -> None:
        evidence = self.file.cite(f"asks for {name}", at)
        self.add(Need(Naming.SERVICE, name, evidence, version, options=tuple(options)))

    def package(
        self,
        attr: str,
        written: str = "",
        platform: Platform | None = None,
        *,
        serves: bool = False,
        loaded_by: str = "",
    ) -> None:
        """An attribute of nixpkgs. With `serves`, the tool also sets up a server that it installs."""
        attr = re.sub(r"\.(?:out|dev|lib|bin|man|doc)$", "", attr)
        if not _ATTRIBUTE.fullmatch(attr):
            return self.leave(attr, "other-source")
        if pattern("moving", "in_stdenv").fullmatch(attr):
            return self.leave(attr, "in-stdenv")
        line = self.file.line_of(
            re.search(rf"(?<![\w-]){re.escape(attr.rpartition('.')[2])}\b", self.file.text) or attr
        )
        name, written = _renamed(attr, written)
        if name == "cargo" != attr:
            self.leave(f"the toolchain {attr}", "rust", line)
        for spelling, (command, option) in table("moving")["modules"].items():
            if found := re.fullmatch(spelling, name):
                version = f"{found[1]}.{found[2]}" if found[2] else found[1] if option == Detail.AVAILABLE else ""
                return self.modules(command, option, [found[3]], line, version or "")
        stem, number = re.split(r"_?(?=\d*$)", name, maxsplit=1)
        if serves and stem != "mysql" and (service := services("names").get(stem)):
            self.service(service, version_in(written) or (version_in(number) if "_" in name else None), line)
        elif serves and stem == "mysql":
            self.service(stem, None, line)
            self.leave(f"MySQL itself ({attr})", "mariadb", line)
        else:
            need = Need(Naming.NIX, name, self.file.cite(f"lists {attr}", line), version_in(written), True, platform)
            self.add(replace(need, loaded_by=loaded_by) if loaded_by else need)
        return None

    def modules(self, command: str, option: str, names: Iterable[str], line: int, written: str = "") -> None:
        options = [(option, name) for name in names]
        if service := services("commands").get(command):
            self.service(service, version_in(written), line, options)
        else:
            self.tool(command, written, line, options)

    def variable(self, name: str, template: str, at: Place = "", *, literal: bool = False) -> None:
        value = environment.joined(template) if literal else environment.from_template(template)
        need = environment.variable(name, value, self.file.cite(f"sets {name}", at or name))
        used = {text for kind, text in value if kind == environment.Piece.VARIABLE}
        reasons = {
            "computed": UNKNOWN in template,
            "tool": any(map(pattern("moving", "own_variables").fullmatch, (name, *used))),
            "depends": used & self._missing,
            "secret": holds_token(template),
            "invalid": not environment.is_valid(need),
        }
        if why := next((why for why, applies in reasons.items() if applies), None):
            self.leave_variable(name, why, at)
        elif value != ((environment.Piece.VARIABLE, name),):
            self._variables[name] = need

    def leave_variable(self, name: str, why: str, at: Place = "") -> None:
        if name != "PATH":
            self._missing.add(name)
        self.leave(f"the variable {name}", why, at or name)

    def hook(self, script: str, at: Place) -> None:
        roots = pattern("moving", "roots").pattern
        script = re.sub(rf"\$(?:(?:{roots})\b|\{{(?:{roots})\}})", ROOT, textwrap.dedent(script.replace("\r\n", "\n")))
        self._hooks.append((script, self.file.line_of(at)))


def _renamed(attr: str, written: str) -> tuple[str, str]:
    for spelling, name in table("moving")["renamed"].items():
        if found := re.fullmatch(spelling, attr):
            number = found[1] if name and found.groups() else ""
            number = f"3.{number[1:]}" if number and name == "python3" else number
            return name or found[1], written if version_in(written) else number
    return attr, written


def version_in(written: str) -> Constraint | None:
    """None for `latest` and its like."""
    readable = written[:1].isdigit() or written[:1] in tuple("v^~<>=")
    return (ranges.npm(written) or Constraint.pinned(written)) if readable and len(written) < 100 else None


def expanded(text: str, root: str = "") -> str:
    """A template for a value in which `$NAME` is a variable. `root` is one more name for the project's top folder."""

    def piece(found: re.Match[str]) -> str:
        if not (name := found[1] or found[2]):
            return UNKNOWN
        return ROOT if name == root or pattern("moving", "roots").fullmatch(name) else f"{{{{env.{name}}}}}"

    return re.sub(r"\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)(?::?-)?\}|\$\{[^}]*\}", piece, text, flags=re.ASCII)


def platform_of(systems: Iterable[str]) -> Platform | None:
    """The one platform that some systems, or names of operating systems, are of."""
    found = {"linux" if "linux" in each else "darwin" for each in systems if re.search("linux|darwin|macos", each)}
    return None if len(found) != 1 else "linux" if "linux" in found else "darwin"


def not_moved(needs: Iterable[Need], files: Collection[str]) -> list[Need]:
    """The needs for a flake that does not take over from these files: of theirs, only what builds the project."""

    def eased(need: Need) -> Need:
        weight = Weight.HINT if need.evidence.weight is Weight.MANIFEST else need.evidence.weight
        required = need.required and MOVED not in need.options
        return replace(need, evidence=replace(need.evidence, weight=weight), required=required)

    kept = (need for need in needs if not (environment.is_setting(need) and need.evidence.file in files))
    return [eased(need) if need.evidence.file in files else need for need in kept]
