"""What a flake's author meant by an attribute that nixpkgs does not have, or no longer has."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from os.path import commonprefix

from autodev.core.packages import PackageInfo, PackageSource
from autodev.core.version import Version, parse_version
from autodev.resolve import names
from autodev.resolve.catalog import catalog
from autodev.resolve.families import VersionedName, versioned
from autodev.resolve.names import flat
from autodev.resolve.tables import table

APPLE = re.compile(rf"darwin\.(?:{'|'.join(table('renamed')['apple'].split())})")
# How nixpkgs names its functions and package sets.
BUILDER = re.compile(r"^(?:build|mk)[A-Z]|Stdenv|Packages|Platform")
# Where a throw message goes on to say what to use.
ADVICE = re.compile(
    r"\b(?:renamed to(?:/replaced by)?|(?:replaced|superseded|succeeded) (?:by|with)|merged (?:in)?to|moved to"
    r"|in favou?r of|available (?:as|at|in|under)|(?:switch|migrate|upgrade|update) to|use|using|try)\s+(?:the\s+)?"
    r"(?P<quote>['\"`]?)(?:pkgs\.)?(?P<name>[A-Za-z_][\w+-]*(?:\.[\w+-]+)*)(?P<after> instead| or |[.,;]?\s*$)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Successor:
    info: PackageInfo  # of a function or a package set, only the attribute
    why: str


def _nearest(name: VersionedName, found: Mapping[str, PackageInfo], invented: bool) -> PackageInfo | None:
    """The line that was named, else the next one up. A made-up number says little, so it gets the default."""
    default = next((found[attr] for attr in name.defaults if attr in found and usable(found[attr])), None)
    lines = [info for attr, info in found.items() if re.fullmatch(name.pattern, attr) and usable(info)]
    lines.sort(key=lambda info: (parse_version(info.version), not info.attr.endswith(name.tail), -len(info.attr)))
    wanted = _version(name.number, [parse_version(info.version) for info in filter(None, (default, *lines))])
    same = [info for info in lines if parse_version(info.version)[: len(wanted[:2])] == wanted[:2]]
    if same:
        return next((info for info in same if default and info.version == default.version), same[0])
    if default and invented:
        return default
    offered = sorted(filter(None, (*lines, default)), key=lambda info: parse_version(info.version))
    newer = [info for info in offered if parse_version(info.version) > wanted]
    return newer[0] if newer else default or (offered[-1] if offered else None)


def _version(number: str, known: list[Version]) -> Version:
    """`310` is 3.10 for Python and 310 for something else: whichever is nearer to the versions that exist."""
    parts = tuple(int(part) for part in re.findall(r"\d{1,9}", number))
    first = str(parts[0])
    readings = [parts, *([(int(first[0]), int(first[1:]), *parts[1:])] if len(first) > 1 else [])]
    return min(readings, key=lambda read: min((abs(read[0] - each[0]) for each in known if each), default=0))


def _number(name: str) -> int:
    return int(re.sub(r"\D", "", name)[:9])


def usable(info: PackageInfo) -> bool:
    """Consent lets a named package in. It is no reason to choose such a one as a replacement."""
    return not (info.unfree or info.insecure or info.broken)


def advised(message: str) -> list[str]:
    """The attributes that a throw message recommends. A bare word counts only where the sentence sets it apart."""
    matches = ADVICE.finditer(message[:2000])
    return [m["name"] for m in matches if m["quote"] or m["after"] is not None or re.search(r"[\d_.-]", m["name"])]


class Successors:
    """Finds replacements. `found` answers for the names and for every guess at them, from one evaluation."""

    def __init__(self, packages: PackageSource, attrs: Collection[str]) -> None:
        self.packages = packages
        doubtful = [attr for attr in attrs if not (info := catalog().info(attr)) or info.insecure or info.broken]
        self.found = self._lookup(attrs, doubtful)
        self._guessed = set(doubtful)

    def _lookup(self, attrs: Collection[str], doubtful: Collection[str]) -> dict[str, PackageInfo]:
        guesses = [guess for attr in doubtful for guess in (*_respellings(attr), *_likely(attr))]
        families = [family for attr in doubtful if (family := versioned(flat(attr)))]
        defaults = [name for family in families for name in family.defaults]
        patterns = sorted({family.pattern for family in families})
        return dict(self.packages.lookup(sorted({*attrs, *guesses, *defaults}), patterns))

    def refusal(self, attr: str) -> str:
        """What nixpkgs says of an attribute that it has removed."""
        return self.packages.why_not(attr)

    def of(self, attr: str, *, removed: bool, guess: bool) -> Successor | None:
        """`guess` accepts a likely meaning, which suits a model's invention and not a person's flake."""
        if attr not in self._guessed:
            self._guessed.add(attr)
            self.found.update(self._lookup((), [attr]))
        if removed and (recommended := advised(self.refusal(attr))):
            rest = attr.partition(".")[2]
            recommended = [f"{name}.{rest}" for name in recommended if rest] + recommended
            self.found.update(self.packages.lookup(recommended))
            if info := self._first(name for name in recommended if name != attr):
                return Successor(info, "nixpkgs says to use that")
        gone = "nixpkgs has removed it" if removed else "nixpkgs has no such name"
        # A language's library is not the program that happens to have its name.
        library = not removed and not guess and attr.partition(".")[0].endswith("Packages")
        respelt = (name for name in _respellings(attr) if "." in name or not library)
        if (
            info := self._first(respelt)
            or self._builder(attr, removed)
            or self.sibling(attr, invented=guess and not removed)
        ):
            return Successor(info, gone)
        likely = (
            name
            for name in (() if library else _likely(attr))
            if _is_plain(attr, name, removed) or (guess and not removed and name in names.everyday(attr))
        )
        return Successor(info, gone) if (info := self._first(likely)) else None

    def sibling(self, attr: str, invented: bool = False) -> PackageInfo | None:
        """Another release line of the same program."""
        family = versioned(flat(attr))
        return _nearest(family, self.found, invented) if family else None

    def _builder(self, attr: str, removed: bool) -> PackageInfo | None:
        """What follows a function or a package set: the one advised, else the next release line, else the default."""
        head, dot, rest = attr.partition(".")
        # nixpkgs drops even the alias of a name after some releases.
        if not BUILDER.search(head) or not (removed or catalog().removed(head) or not self.packages.defined([head])):
            return None
        heads, name = advised(self.refusal(head)), versioned(head)
        if name:
            lines = self.packages.defined((), [name.pattern])
            later = [each for each in lines if each.endswith(name.tail) and _number(each) > _number(head)]
            heads += [*sorted(later, key=_number), name.defaults[0]]
        paths = [each + dot + rest for each in heads if each != head]
        defined = self.packages.defined(paths)
        new = next((path for path in paths if path in defined), None)
        return (self.packages.lookup([new]).get(new) or PackageInfo(new, new, "", ())) if new else None

    def _first(self, attrs: Iterator[str]) -> PackageInfo | None:
        existing = [self.found[attr] for attr in attrs if attr in self.found and not self.found[attr].broken]
        return next(filter(usable, existing), existing[0] if existing else None)


def unknown(name: str, packages: PackageSource) -> tuple[str, list[str]]:
    """What to say of a name that this nixpkgs lacks, and the attributes to offer. A successor is first."""
    from autodev.resolve import search

    removed = catalog().removed(name) or name in table("renamed")["forgotten"]
    said = packages.why_not(name).partition("\n")[0].rstrip(".") if catalog().removed(name) else ""
    successor = Successors(packages, [name]).of(name, removed=True, guess=False) if removed else None
    guesses = [*([successor.info.attr] if successor else []), *advised(said), *search.suggest(name)]
    found = packages.lookup(guesses)
    near = [attr for attr in dict.fromkeys(guesses) if attr in found]
    cause = f"no longer has {name}" if removed else f"has no package or command called {name}"
    cure = f"Did you mean {', '.join(near)}?" if near else "Look for it with `autodev search`."
    return f"nixpkgs {cause}{f' ({said})' if said else ''}. {cure}", near


def _respellings(attr: str) -> Iterator[str]:
    """The same thing under the name that it has now: out of a dissolved set, or in a set of the default version."""
    if new := table("renamed")["forgotten"].get(attr):
        yield new
    head, _, rest = flat(attr).partition(".")
    if rest and (family := versioned(head)):
        yield f"{family.defaults[0]}.{rest}"
    if head == "pythonPackages":
        yield f"python3Packages.{rest}"
    last = rest.rpartition(".")[2] or head
    for name in dict.fromkeys((last, last.lower(), last.replace("_", "-"), last.lower().replace("_", "-"))):
        if name != attr and not (rest and head.startswith("darwin")):
            yield name
    if not rest and (family := versioned(head)) and family.tail and not catalog().info(family.defaults[0]):
        # graalvm17-ce lost its number, and then moved to graalvmPackages.graalvm-ce.
        yield f"{family.stem}Packages.{family.defaults[0]}"


def _likely(attr: str) -> list[str]:
    """By the command of that name, then by likeness."""
    word = flat(attr).rpartition(".")[2]
    return [name for name in dict.fromkeys((*names.everyday(word)[:1], *names.similar(word, 3))) if name != attr]


def _is_plain(attr: str, other: str, removed: bool) -> bool:
    """Whether the one is the other's command, or a slip of the finger for it. A removed name was no slip."""
    word = attr.rpartition(".")[2]
    if word in catalog().commands(other):
        return True
    return not removed and (_is_slip(word, other) or names.everyday(word) == [other])


def _is_slip(word: str, meant: str) -> bool:
    """One letter wrong, missing or extra, or two swapped. Any looser and express is espresso, and pytest is pest."""
    start = len(commonprefix([word, meant]))  # noqa: RUF071
    end = len(commonprefix([word[start:][::-1], meant[start:][::-1]]))  # noqa: RUF071
    typed, right = word[start : len(word) - end], meant[start : len(meant) - end]
    swapped = len(typed) == 2 and typed == right[::-1]
    return len(word) >= 5 and start > 0 and (swapped or max(len(typed), len(right)) <= 1)
