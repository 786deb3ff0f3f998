"""From the package names of other distributions to needs that the catalog can answer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from autodev.core.need import Naming, Need, from_specs
from autodev.core.version import Constraint
from autodev.resolve import families, ranking
from autodev.resolve.catalog import catalog
from autodev.resolve.tables import table

DISTROS = (Naming.APT, Naming.APK, Naming.DNF, Naming.PACMAN, Naming.BREW)
# Names that hold a version or a component, and what they stand for.
SHAPES = (
    (r"(?:openjdk|java)[-@]?(?:1\.)?(?P<version>\d+)?.*", "cmd:java"),
    (r"python[-@]?(?P<version>3\.\d+)?3?(?:-(?:dev|devel|venv|full|minimal))?", "cmd:python3"),
    (r"(?:python3?|py3)-(?P<package>[\w.-]+)", "cmd:python3"),
    (r"node(?:js)?[-@]?(?P<version>\d+)?", "cmd:node"),
    (r"php@?(?P<version>\d\.\d)?(?:-(?:cli|dev|fpm|common))?", "cmd:php"),
    (r"php(?:\d\.?\d)?-(?P<extension>\w+)", "cmd:php"),
    (r"(?:lib)?lua@?(?P<version>5\.\d)(?:-0)?(?:-dev)?", "cmd:lua"),
    (r"postgresql-?(?:server-dev-\w+|\d+-dev)", "pc:libpq cmd:pg_config"),
    (r"postgresql[-@]?(?P<version>\d+)?", "service:postgresql"),
    (r"postgresql-?\d*-client(?:-\w+)?", "cmd:psql"),
    (r"libclang-\d+-dev", "feature:libclang"),
    (r"(?:gcc|g\+\+)[-@]\d+", "cmd:gcc"),
    (r"(?:lib)?boost.*", "cmake:Boost"),
    (r"libcurl\d?(?:-\w+)?-dev(?:el)?", "pc:libcurl"),
    (r"texlive.*", "cmd:latexmk"),
    (r"gstreamer1?(?:\.0)?-plugins-(?P<a>base|good|bad|ugly).*", "nix:gst_all_1.gst-plugins-{a}"),
    (r"qt(?P<a>[56])-(?:qt)?(?P<b>[a-z5]+?)(?:-private)?(?:-dev|-devel)?", "nix:qt{a}.qt{b}"),
    (r"qt(?P<b>[a-z]+)(?P<a>5)(?:-private)?-dev", "nix:qt{a}.qt{b}"),
    (r"libqt(?P<a>[56])(?P<b>svg|websockets|serialport|charts|x11extras)\d?(?:-dev)?", "nix:qt{a}.qt{b}"),
    (r"libqt(?P<a>[56])(?:opengl|core|gui|widgets|sql|network|dbus).*", "nix:qt{a}.qtbase"),
)


@cache
def _noise() -> re.Pattern[str]:
    return re.compile("|".join(table("distro")["noise"].split()))


def is_noise(need: Need) -> bool:
    return need.naming in DISTROS and _noise().fullmatch(need.name.lower()) is not None


def translate(need: Need) -> list[Need]:
    """Nothing when no rule fits."""
    name = need.name.lower().rpartition("/")[2]
    base = re.sub(r"-(dev|devel|headers|static)$", "", name)
    tables = table("distro")
    specs = (base != name and tables["development"].get(base)) or tables["names"].get(base)
    if specs:
        return _like(need, specs)
    for pattern, shape in SHAPES:
        if match := re.fullmatch(pattern, name):
            parts = {key: value for key, value in match.groupdict().items() if value}
            options = tuple((key, parts[key]) for key in ("package", "extension") if key in parts)
            version = Constraint.pinned(parts.get("version", ""))
            return [replace(each, version=version, options=options) for each in _like(need, shape.format(**parts))]
    if base != name and catalog().info(name):
        return _like(need, f"nix:{name}")
    spec = _library(base) if base != name or base.startswith("lib") else None
    spec = spec or _program(base) or _library(base)
    return _like(need, spec) if spec else []


def is_run_time_library(need: Need) -> bool:
    """Debian's `libvips42`, as against `libvips-dev`: nothing is compiled against it, so something must open it."""
    return need.naming is Naming.APT and need.name.startswith("lib") and not need.name.endswith("-dev")


def _like(need: Need, specs: str) -> list[Need]:
    found = from_specs(specs, need.evidence, required=need.required, platform=need.platform)
    return [replace(each, loaded_by=need.loaded_by) for each in found]


def _spellings(base: str) -> Iterator[str]:
    """`libxcb-render0` may be `libxcb-render` or `xcb-render`; `libsoup2.4` may be `libsoup-2.4`."""
    base = base.partition("@")[0].removesuffix("t64")
    shorter = (re.sub(r"-\d+$", "", base), re.sub(r"(?<=[a-z])(\d\.\d+)(-\d+)?$", r"-\1", base))
    for name in dict.fromkeys((base, *shorter, re.sub(r"[-\d.]+$", "", base))):
        yield from (name, name.removeprefix("lib") if name.startswith("lib") else f"lib{name}")


def _library(base: str) -> str | None:
    facts = catalog()
    for name in filter(None, _spellings(base)):
        if facts.providers(Naming.PKG_CONFIG, name):
            return f"pc:{name}"
        for attr in (name, name.replace("-", "_"), name.upper(), name.replace("sdl2-", "SDL2_")):
            if facts.info(attr) and facts.links(attr):
                return f"nix:{attr}"
        if not name.startswith("lib") and (found := facts.providers(Naming.LINK, name)):
            info = facts.info(found[0])
            if info and (len(found) == 1 or ranking.kinship(name, info) < 3 or name in table("preferred")["lib"]):
                return f"lib:{name}"
    return None


def _program(base: str) -> str | None:
    facts = catalog()
    for name in dict.fromkeys((base, re.sub(r"[-@]?[\d.]+$|-(bin|tools|utils|cli|client|common)$", "", base))):
        if families.of_command(name) or name in table("preferred")["cmd"]:
            return f"cmd:{name}"
        if facts.info(name):
            return f"cmd:{name}" if facts.providers(Naming.COMMAND, name)[:1] == [name] else f"nix:{name}"
        if facts.providers(Naming.COMMAND, name):
            return f"cmd:{name}"
    return None
