"""Making the catalog from a nixpkgs and a list of each package's files."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from autodev.core.errors import InputError
from autodev.core.packages import PackageInfo
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.core.shell import SYSTEMS
from autodev.core.version import parse_version
from autodev.nix.probe import Nixpkgs
from autodev.nix.runner import NO_BUILDS, Nix
from autodev.resolve import descriptions, ranking
from autodev.resolve.catalog import FORMAT, STATUS_LETTERS, SYSTEM_LETTERS
from autodev.resolve.families import families
from autodev.resolve.names import table_attrs
from autodev.system.storage import write_atomically
from catalog import file_index

Row = Mapping[str, str]  # attr, pname, version, status, systems, and the columns below; lists are separated by spaces

COLUMNS = {"commands": "cmd", "pkg_config": "pc", "libraries": "lib", "cmake": "cmake", "headers": "h"}
SETS = """qt5 qt6 kdePackages gst_all_1 llvmPackages beamPackages elmPackages luaPackages ocamlPackages phpPackages
dotnetCorePackages graalvmPackages"""
# An application that installs one of these has put all its dependencies' commands beside its own.
BUNDLED = {"bundle", "rake", "rackup", "racc", "rails", "thor", "nokogiri", "activate", "normalizer"}
ANY_NAME = "[A-Za-z_][A-Za-z0-9_+-]*"
USE = re.compile(r"(?:^  (?=\S+,$)|\bpkgs\.)([\w+-]+)", re.MULTILINE)  # a package's argument, or `pkgs.NAME`
BATCH = 1000


def open_nixpkgs(ref: str) -> Nixpkgs:
    return Nixpkgs(Nix.find(Settings(), Progress()), ref, SYSTEMS)


def survey(nixpkgs: Nixpkgs, index: Path) -> list[Row]:
    """Every top-level package and those of a few sets, with the files of the index's nearest version of it."""
    files = file_index.read(index)
    rows: list[Row] = []
    for prefix in ("", *(f"{name}." for name in SETS.split())):
        attrs = [prefix + name for name in _names(nixpkgs, prefix.rstrip(".")) if re.fullmatch(ANY_NAME, name)]
        for start in range(0, len(attrs), BATCH):
            found = nixpkgs.lookup(attrs[start : start + BATCH])
            for attr in attrs[start : start + BATCH]:
                if info := found.get(attr):
                    rows.append(_row(info, _nearest(files.get(info.pname, {}), info.version)))
                elif not prefix:
                    rows.append({"attr": attr, "status": "throws"})
    return rows


def _names(nixpkgs: Nixpkgs, package_set: str) -> list[str]:
    """Every attribute of a package set, or of the top level, whether or not it works."""
    chosen = f"pkgs.{package_set} or {{ }}" if package_set else "pkgs"
    names = f"pkgs: builtins.attrNames ({chosen})"
    packages = f"{nixpkgs.ref}#legacyPackages.{nixpkgs.systems[0]}"
    done = nixpkgs.nix.run(["eval", "--json", "--no-write-lock-file", *NO_BUILDS, packages, "--apply", names])
    if done.status:
        raise InputError(f"Cannot list {packages}. Check --nixpkgs. Nix said: {done.stderr.strip()}")
    return list(json.loads(done.stdout))


def _nearest(versions: Mapping[str, file_index.Files], version: str) -> file_index.Files:
    def shared(other: str) -> int:
        pairs = zip(parse_version(other), parse_version(version), strict=False)
        return next((at for at, (a, b) in enumerate(pairs) if a != b), 9)

    return versions[max(versions, key=shared)] if versions else {}


def _row(info: PackageInfo, files: file_index.Files) -> Row:
    status = [word for word in ("unfree", "insecure", "broken") if getattr(info, word)]
    listed = {column: " ".join(sorted(files.get(column, ()))) for column in COLUMNS}
    listed["commands"] = " ".join(sorted({*files.get("commands", ()), info.main} - {""}))
    facts = {"attr": info.attr, "pname": info.pname, "version": info.version}
    return {**facts, "status": " ".join(status), "systems": " ".join(info.systems), **listed}


def write(rows: Sequence[Row], nixpkgs: Nixpkgs, release: str, output: Path) -> int:
    """Writes the catalog, and the descriptions beside it. The same facts give the same bytes.

    Adds the attributes that the tables name and the rows lack.
    """
    by_attr = {row["attr"]: row for row in rows}
    patterns = [p for family in families().values() for p in family.patterns] + [f"phpExtensions.{ANY_NAME}"]
    extra = nixpkgs.lookup([attr for attr in table_attrs() if attr not in by_attr], patterns)
    by_attr = {attr: _row(info, {}) for attr, info in extra.items()} | by_attr
    live = {attr: row for attr, row in sorted(by_attr.items()) if "throws" not in row["status"]}
    answers = {system: _ask_alone(nixpkgs, system, live) for system in nixpkgs.systems}
    described, users = [f"autodev-descriptions {descriptions.FORMAT}"], _users(nixpkgs)
    for attr in live:
        own = {system: found[attr] for system, found in answers.items() if attr in found}
        broken = "broken" in by_attr[attr]["status"]
        systems = [system for system, info in own.items() if info.systems and (broken or not info.broken)]
        by_attr[attr] = {**by_attr[attr], "systems": " ".join(systems)}
        description = next((info.description for info in own.values() if info.description), "")
        described.append(f"{attr}\t{users[attr]}\t{' '.join(description.split())}")
    _save(output, [f"autodev-catalog {FORMAT} {release}", *_lines(by_attr[attr] for attr in sorted(by_attr))])
    _save(output.with_name(descriptions.FILE.name), described)
    return len(by_attr)


def _ask_alone(nixpkgs: Nixpkgs, system: str, rows: Mapping[str, Row]) -> dict[str, PackageInfo]:
    """What one system's own package set says. Another system's `meta` may be that of another package.

    Where it offers what the row denies, a full evaluation decides.
    """
    alone, attrs = Nixpkgs(nixpkgs.nix, nixpkgs.ref, [system]), list(rows)
    found: dict[str, PackageInfo] = {}
    for start in range(0, len(attrs), BATCH):
        found |= alone.lookup(attrs[start : start + BATCH])
    disputed = [attr for attr, info in found.items() if info.systems and system not in rows[attr]["systems"]]
    return {attr: info for attr, info in found.items() if attr not in disputed} | dict(alone.confirm(disputed))


def _users(nixpkgs: Nixpkgs) -> Counter[str]:
    """How many of nixpkgs' files use each name. That is the nearest thing to popularity that it records."""
    done = nixpkgs.nix.run(["flake", "metadata", "--json", "--no-write-lock-file", nixpkgs.ref])
    if done.status:
        raise InputError(f"Cannot find the source of {nixpkgs.ref}. Check --nixpkgs. Nix said: {done.stderr.strip()}")
    files = (file for file in Path(json.loads(done.stdout)["path"]).rglob("*.nix") if file.is_file())
    return Counter(name for file in files for name in set(USE.findall(file.read_text("utf-8", "replace"))))


def _save(path: Path, lines: Sequence[str]) -> None:
    write_atomically(path, gzip.compress("\n".join(lines).encode() + b"\n", mtime=0))


def _own_commands(row: Row) -> list[str]:
    commands, pname = row.get("commands", "").split(), row.get("pname", "")
    if BUNDLED.isdisjoint(commands) or pname in ("ruby", "jruby", "bundler"):
        return commands
    info = PackageInfo(row["attr"], pname, "", ())
    return [command for command in commands if ranking.kinship(command, info) < 3]


def _lines(rows: Iterable[Row]) -> Iterator[str]:
    for row in rows:
        status = "".join(letter for word, letter in STATUS_LETTERS.items() if word in row["status"])
        systems = "".join(letter for system, letter in SYSTEM_LETTERS.items() if system in row.get("systems", ""))
        provided = dict.fromkeys(
            f"{prefix}:{name.lower() if prefix == 'cmake' else name}"
            for column, prefix in COLUMNS.items()
            for name in (_own_commands(row) if prefix == "cmd" else row.get(column, "").split())
        )
        cells = (row["attr"], row.get("pname", ""), row.get("version", ""), status, systems)
        yield "\t".join((*cells, f" {' '.join(provided)} " if provided else ""))
