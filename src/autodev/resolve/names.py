"""From a name, in whichever vocabulary, to the attributes that it may mean."""

import difflib
import re
from functools import cache

from autodev.core.need import Evidence, Naming, Need
from autodev.core.version import Constraint
from autodev.resolve import distro, extensions, families, ranking, releases, tables
from autodev.resolve.catalog import catalog
from autodev.resolve.tables import table

ATTRIBUTE = re.compile(r"\w[\w+'-]*(\.\w[\w+'-]*){0,4}", re.ASCII)
MAX_CANDIDATES = 3


def candidates(need: Need) -> list[str]:
    """Best first. The user's nixpkgs has the last word, so a name that the catalog lacks is still worth trying."""
    name, facts = need.name, catalog()
    if need.naming in distro.DISTROS:
        return [attr for each in distro.translate(need) for attr in candidates(each)]
    if need.naming is Naming.SERVICE:
        service = table("features")["service"].get(name)
        return candidates(Need(Naming.COMMAND, service["command"], need.evidence)) if service else []
    if need.naming is Naming.COMMAND and (family := families.of_command(name)):
        return [family.default]
    if need.naming is Naming.NIX and extensions.requested(name):
        return ["postgresql"]
    if need.naming is Naming.NIX:
        name = name.removeprefix("pkgs.")
        meant = everyday(name)
        exact = [name] if ATTRIBUTE.fullmatch(name) and not facts.info(name) else []
        return meant if len(meant) == 1 else exact
    found = facts.providers(need.naming, name)
    if need.naming is Naming.HEADER and not found:
        found = facts.providers(need.naming, name.partition("/")[0])
    if need.naming in (Naming.PKG_CONFIG, Naming.LINK) and not found:
        found = _same_library(name)
    if need.naming is Naming.CMAKE and name.lower() not in table("preferred")["cmake"]:
        first = facts.info(found[0]) if found else None
        found = found if first and ranking.kinship(name, first) < 2 else [*_same_library(name)[:1], *found]
    unindexed = facts.info(name) and not facts.commands(name) and not facts.links(name)
    if need.naming is Naming.COMMAND and unindexed and name not in table("preferred")["cmd"]:
        found.insert(0, name)
    found = found or [attr for attr in (name, name.lower()) if facts.info(attr)]
    return list(dict.fromkeys(found))[:MAX_CANDIDATES]


def _same_library(name: str) -> list[str]:
    """A project's own FindFoo.cmake looks for what others call foo or libfoo."""
    facts, plain = catalog(), name.lower().removeprefix("lib")
    for spelling in (name, plain, f"lib{plain}"):
        if found := facts.providers(Naming.PKG_CONFIG, spelling):
            return found
        if facts.info(spelling) and facts.links(spelling):
            return [spelling]
    found = facts.providers(Naming.LINK, plain)
    kin = [attr for attr in found if (info := facts.info(attr)) and ranking.kinship(plain, info) < 3]
    # Of a package that the index missed, only the main program is known. One named otherwise may well be a helper.
    unindexed = (attr for attr in (f"lib{plain}", plain) if facts.info(attr) and len(facts.commands(attr)) < 2)
    return kin or [attr for attr in unindexed if plain not in facts.commands(attr)][:1]


def everyday(word: str) -> list[str]:
    """What someone means by `postgres`, `Node` or `rg`. One attribute when that is clear."""
    facts, lower = catalog(), word.lower()
    if known := table("preferred")["everyday"].get(lower):
        return [known]
    if family := families.of_command(lower):
        return [family.default]
    if word in table("preferred")["cmd"] or facts.info(word):
        return [table("preferred")["cmd"].get(word, word).split()[0]]
    if same := _by_lower_case().get(lower.replace("_", "-")):
        return [same]
    for naming in (Naming.COMMAND, Naming.PKG_CONFIG):
        infos = [info for attr in facts.providers(naming, word) if (info := facts.info(attr))]
        if infos and (ranking.kinship(word, infos[0]) < 3 or len({ranking.stem(info.pname) for info in infos}) == 1):
            return [infos[0].attr]
        if infos:
            return list({info.pname: info.attr for info in reversed(infos)}.values())[::-1][:8]
    if module := table("features")["python_commands"].get(lower):
        return [f"python3Packages.{module}"]
    if word.endswith(("-dev", "-devel")):
        return candidates(Need(Naming.APT, word, Evidence("", None, "")))[:1]
    return []


def program(word: str) -> str:
    """What every name and version of one program has in common: `node@20`, `nodejs` and `nodejs_22` give the same."""
    attr = _usual(releases.current(word.strip().partition("@")[0].removeprefix("pkgs.")))
    if not families.of_attr(attr):
        package_set, dot, member = unversioned(attr).rpartition(".")
        attr = _usual(table("renamed")["sets"].get(package_set, package_set + dot) + member)
    return attr if families.of_attr(attr) else unversioned(attr)


def _usual(name: str) -> str:
    """A package's other names, such as nodejs_latest, have its pname."""
    attr = next(iter(everyday(name)), name)
    info = None if "." in attr or families.of_attr(attr) else catalog().info(attr)
    if info and (named := catalog().info(info.pname)) and named.pname == info.pname:
        attr = named.attr
    return family.default if (family := families.of_attr(attr)) else attr


def unversioned(attr: str) -> str:
    """The attribute without its version. The number of `libxml2`, `gtk4` or `s3cmd` is part of the name."""
    facts, parts = catalog(), flat(attr).split(".")
    for at, part in enumerate(parts):
        if (suffixed := re.fullmatch(r"(.*?\d[a-z]*)(?:_\d+)+", part)) and facts.info(suffixed[1]):
            parts[at] = suffixed[1]  # k3s_1_31
            continue
        if not (name := families.versioned(part)) or name.tail[:1].islower():
            continue
        plain, digits = name.defaults[0], re.sub(r"\D", "", name.number)
        if info := facts.info(".".join(parts[: at + 1])):
            is_version = digits not in info.pname and re.sub(r"\D", "", info.version).startswith(digits)
            is_version = is_version or (not info.version and plain in facts.attrs)
        else:
            is_version = bool(re.search(r"_\d|Packages|^build[A-Z]", part)) or (at == 0 and plain in facts.attrs)
        parts[at] = plain if is_version else part
    return ".".join(parts)


def flat(attr: str) -> str:
    """`python3.11` is one name with a version, though Nix reads it as two."""
    return re.sub(r"(?<=\d)\.(?=\d)", "_", attr)


def similar(name: str, limit: int = 5, likeness: float = 0.75) -> list[str]:
    """The attributes that are spelt much like a name, such as `nodjs` or `scala340`. To offer some, use `search`."""
    last = name.rpartition(".")[2][:80]
    bare = re.sub(r"[-_.]?v?\d[\d_.]*$", "", last)
    found = [attr for word in (last, bare) if word for attr in everyday(word)]
    known, wanted = _by_lower_case(), last.lower().replace("_", "-")
    near = [each for each in known if abs(len(each) - len(wanted)) < 4 and set(each[:2]) & set(wanted[:2])]
    found += [known[each] for each in difflib.get_close_matches(wanted, near, limit, likeness)]
    return [attr for attr in dict.fromkeys(found) if attr != name][:limit]


def request(text: str, evidence: Evidence) -> Need:
    """`node@22`, `python@>=3.12` or `ffmpeg`, as a user writes it."""
    from autodev.detect import ranges

    name, _, version = text.strip().partition("@")
    return Need(Naming.NIX, name, evidence, (ranges.npm(version) or Constraint.pinned(version)) if version else None)


@cache
def table_attrs() -> frozenset[str]:
    """Every attribute that a table of resolve/data names."""
    features, distros = table("features"), table("distro")
    named = [value for part in table("preferred").values() if isinstance(part, dict) for value in part.values()]
    named += [*features["editor"].values(), *features["alike"], table("ambient")["stdenv_packages"]]
    named += [family.default for family in families.families().values()]
    specs = [*(f.get("needs", "") for f in tables.features().values()), *distros["names"].values()]
    named += re.findall(r"nix:([\w.+-]+)", " ".join(specs))
    return frozenset(attr for text in named for attr in text.split())


@cache
def _by_lower_case() -> dict[str, str]:
    facts = catalog()
    usable = (attr for attr in facts.attrs if "." not in attr and not facts.removed(attr))
    return {attr.lower().replace("_", "-"): attr for attr in usable}
