"""Install lines: what they name, and which of a project's several lists to believe."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from autodev.core.need import Evidence, Naming, Need
from autodev.detect.base import table
from autodev.detect.scripts.programs import command_for, listed, services
from autodev.detect.scripts.wrappers import UNKNOWN, operands

Origin = Literal["tasks", "ci", "docs", "image"]

MANAGERS = {Naming(name): commands for name, commands in table("system_packages")["managers"].items()}
VALUED = "-o -t -c -X --virtual --repository --target-release --option --enablerepo --setopt --root --arch --ignore"
LANGUAGE_INSTALL = re.compile(
    r"(?:python[\d.]* -m |uv )?pip[\dx.]* install|uv tool install|(?:npm|pnpm|bun) (?:i|install|add)|yarn global add"
    r"|go (?:install|get)|gem install|cargo b?install|luarocks install|opam install|(?:cabal|stack|nimble) install"
    r"|dotnet tool install|cpanm|composer global require|dart pub global activate"
)
# Those of them that install a program for the whole machine, and not a library of the project.
STANDALONE = re.compile(
    r"(?:pipx|uv tool|go|dotnet tool) install|cargo b?install|go get|\w+ global|(?:npm|pnpm|bun) .*(?: -g| --global)\b"
)
REPOSITORY = re.compile(r"github\.com/[\w.-]+/([\w-]+)")


@dataclass(frozen=True)
class Install:
    naming: Naming
    name: str
    evidence: Evidence
    origin: Origin
    group: str  # the CI job, image stage or document whose list it is part of
    rank: int  # how near that list is to the plain build and tests; 0 is not at all


def system_packages(words: Sequence[str]) -> tuple[Naming, list[str]] | None:
    """The packages of `apt-get install`, `apk add`, `dnf install`, `pacman -S` or `brew install`."""
    naming = next((naming for naming, commands in MANAGERS.items() if words[0] in commands), None)
    if naming is None or "--cask" in words:
        return None
    names = operands(list(words[1:]), VALUED)
    if naming is Naming.PACMAN:
        if not any(re.fullmatch(r"-S[yu]*|--sync", word) for word in words):
            return None
    elif names[:1] in (["install"], ["add"]):
        names = names[1:]
    else:
        return None
    names = [re.split(r"[=<>~]", name)[0] for name in names]
    names = [name.rpartition("/")[2] for name in names] if naming is Naming.BREW else names
    plain = r"(?!.*\.(?:deb|rpm|apk|rb|txt)$)(?:[A-Za-z0-9][\w.+@:-]+|pkgconfig\([\w.+-]+\))"
    return naming, [name for name in names if re.fullmatch(plain, name)]


def language_packages(words: Sequence[str]) -> list[str]:
    """The programs of `pip install`, `go install`, `npm i -g` and their like, going by the packages' names."""
    line = " ".join(words)
    if not (found := LANGUAGE_INSTALL.match(line)):
        return []
    names = []
    for word in operands(line[found.end() :].split(), "-r -c -e --version --git --features --root --path --tag"):
        name = re.sub(r"/v\d+$|/\.\.\.$", "", re.split(r"(?<=.)@|[=<>~\[:]", word)[0]).rpartition("/")[2]
        names += [command_for(name)] if name.strip(".") and UNKNOWN not in name else []
    return names


def downloaded(words: Sequence[str]) -> list[str]:
    """The well-known programs that a call of curl, wget or `git clone` fetches."""
    names = REPOSITORY.findall(" ".join(words)) if words[0] in ("curl", "wget") or "clone" in words[:2] else []
    return [command for command in map(command_for, names) if command in listed("known")]


def is_global(words: Sequence[str], *, others: bool) -> bool:
    """Whether a call of npm puts a package of the project's, or with `others` any, into npm's global folder."""
    verb, *names = operands(list(words[1:])) or [""]
    counts = others or all(name.startswith(".") or name.endswith(".tgz") for name in names)
    return verb in ("link", "ln") or (verb in ("i", "install") and counts and not {"-g", "--global"}.isdisjoint(words))


def _matches(key: str, name: str) -> bool:
    return re.fullmatch(table("system_packages")[key], name, re.VERBOSE) is not None


def is_library(name: str) -> bool:
    return name.endswith(("-dev", "-devel")) or name.startswith("pkgconfig(")


def _is_aside(name: str) -> bool:
    command = command_for(name.partition("@")[0])
    return _matches("aside", name) or any(command in listed(kind) for kind in ("side", "elsewhere", "ignored"))


def _best_family(installs: list[Install]) -> list[Install]:
    families = {install.naming for install in installs}
    best = next((naming for naming in MANAGERS if naming in families), None)
    return [install for install in installs if install.naming is best]


def _agreed(installs: list[Install]) -> list[Install]:
    """What at least half of the best-ranked lists name."""
    top = max((install.rank for install in installs), default=0)
    best = _best_family([install for install in installs if install.rank == top])
    votes = Counter(name for name, _ in {(install.name, install.group) for install in best})
    lists = len({install.group for install in best})
    return [install for install in best if 2 * votes[install.name] >= lists]


def _one_back_end(installs: list[Install]) -> list[Install]:
    """Of libraries that do the same job, only the most usual. A build that insists on others says so itself."""
    for patterns in table("system_packages")["back_ends"].values():
        kinds = [[each for each in installs if re.fullmatch(pattern, each.name)] for pattern in patterns]
        others = [each for kind in list(filter(None, kinds))[1:] for each in kind]
        installs = [each for each in installs if each not in others]
    return installs


def choose(installs: list[Install], tested_in_ci: bool) -> Iterator[Need]:
    """Lists for several systems are alternatives, so each kind of source has one that counts."""
    useful = [install for install in installs if not _is_aside(install.name)]

    def of(origin: Origin, ranked: bool = True) -> list[Install]:
        return [install for install in useful if install.origin == origin and bool(install.rank) == ranked]

    ci = _agreed([install for install in of("ci") if install.naming is not Naming.BREW]) or _agreed(of("ci"))
    chosen = [*_best_family(of("docs")), *_best_family(of("tasks")), *ci]
    chosen = [install for install in chosen if install.naming is not Naming.BREW] or chosen
    if not chosen:
        # CI that passes without a package shows that only the image needs it.
        chosen = [each for each in _agreed(of("image")) if not tested_in_ci or _matches("on_runners", each.name)]
    if not tested_in_ci and not any(is_library(install.name) for install in chosen):
        chosen += _agreed([install for install in of("ci", ranked=False) if is_library(install.name)])
    rest = _best_family([install for install in installs if not _matches("aside", install.name)])
    chosen = _one_back_end(chosen)
    names = {install.name for install in chosen}
    for install in [*chosen, *(install for install in rest if install.name not in names)]:
        yield from _need(install, install.name in names)


def _need(install: Install, required: bool) -> Iterator[Need]:
    name = install.name
    bare = re.sub(r"(?:@[\d.]+|-\d+)$", "", name)
    if module := re.fullmatch(r"pkgconfig\((.*)\)", name):
        yield Need(Naming.PKG_CONFIG, module[1], install.evidence, required=required)
    elif service := services("names").get(bare.removesuffix("-server")):
        yield Need(Naming.SERVICE, service, install.evidence, required=required)
    elif (command := command_for(bare)) in listed("known") and bare not in ("sqlite", "protobuf", "gettext"):
        yield Need(Naming.COMMAND, command, install.evidence, required=required)
    elif command not in listed("ignored"):
        yield Need(install.naming, name, install.evidence, required=required)
