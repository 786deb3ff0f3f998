"""Look-ups in data/programs.toml."""

import re
from functools import cache

from autodev.core.version import Constraint
from autodev.detect.base import table

IMAGE = (("image", "true"),)  # the options of a server that an image starts


@cache
def listed(kind: str) -> frozenset[str]:
    return frozenset(table("programs")[kind].split())


@cache
def _inverted(section: str) -> dict[str, str]:
    return {name: command for command, names in table("programs")[section].items() for name in names.split()}


@cache
def services(key: str) -> dict[str, str]:
    """Services by their `names` or by their `commands`."""
    return {name: service for service, row in table("programs")["services"].items() for name in row[key].split()}


def canonical(command: str) -> str:
    """The command to ask for: `node` for `npx`, `python3` for `python3.12`, `clang` for `clang++-18`."""
    numbered = re.fullmatch(r"(python|pip|luac?|php|ruby|gcc|g\+\+|clang(?:\+\+|-format|-tidy)?)-?\d[\d.]*", command)
    name = numbered[1] if numbered else command
    name = re.sub(r"(-(?:elf|eabi)|^avr|^msp430)-(?:as|ar|ld|g\+\+|objcopy|objdump|size|nm|strip)$", r"\1-gcc", name)
    return _inverted("part_of").get(name, name)


def command_for(name: str) -> str:
    """The command of a tool as people name it: `go` for `Golang`."""
    return _inverted("called").get(name.lower()) or canonical(name.lower())


def is_familiar(command: str) -> bool:
    return any(command in listed(kind) for kind in ("known", "side", "elsewhere"))


def image_name(image: str) -> tuple[str, str]:
    """The last part of a container image's name, and its tag."""
    name, _, tag = image.partition("@")[0].rpartition("/")[2].partition(":")
    return name.lower(), tag


def other_server(image: str, section: str) -> str | None:
    """The command of the server in an image, among `other_servers` or `other_databases`."""
    return _inverted(section).get(image_name(image.replace("mssql/", "mssql-"))[0])


def server_version(image: str) -> Constraint | None:
    """The release line of the server in an image: 14 for `postgres:14.2-alpine` and `timescaledb:2.9-pg14`."""
    name, tag = image_name(re.sub(r"\$\{\w+:?-|\}", "", image))
    found = re.search(pattern, tag) if (pattern := table("programs")["tags"].get(name)) else None
    return Constraint.exactly(found[1]) if found else None
