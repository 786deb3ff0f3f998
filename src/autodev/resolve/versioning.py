"""Which version of a tool the project wants, and which of nixpkgs' comes closest."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from autodev.core.need import Naming, Need, Weight
from autodev.core.notice import Notice
from autodev.core.packages import PackageInfo
from autodev.core.version import Constraint, following, parse_version, show_version
from autodev.resolve.catalog import catalog
from autodev.resolve.families import Family
from autodev.resolve.wants import Want

PRERELEASE = re.compile(r"\d[-.]?(?:a\d|b\d|alpha|beta|rc|pre|dev)", re.IGNORECASE)


@dataclass
class Versions:
    """What a want accepts. `firm` comes from manifests and pin files. `hints` are alternatives, like a CI matrix."""

    firm: Constraint | None = None
    source: Need | None = None  # the need that `firm` owes most to
    hints: list[Constraint] = field(default_factory=list)
    conflicts: list[Notice] = field(default_factory=list)

    @property
    def constraints(self) -> list[Constraint]:
        return [*filter(None, [self.firm]), *self.hints]


def settle(want: Want) -> Versions:
    """Where sources conflict, the weightier one wins."""
    versions, family = Versions(), want.family
    stale: list[Notice] = []
    for need in sorted(want.needs, key=lambda need: (-need.evidence.weight, not need.required)):
        if not need.version or need.version.implied or need.name in family.brings:
            continue
        exact = next(map(Constraint.pinned, need.values("exact")), None)  # the tool refuses any other patch
        version = exact or family.widened(need.version)
        met = versions.firm.both(version) if versions.firm else version
        # A library's module may be numbered differently from its package, so its version only guides the choice.
        soft = need.evidence.weight is Weight.HINT or need.kind == "library"
        if not met and versions.source and versions.firm:
            (stale if soft else versions.conflicts).append(_conflict(versions.source, need))
        elif met and soft:
            versions.hints.append(met)
        elif met:
            if not versions.firm or (met.spans == version.spans != versions.firm.spans):
                versions.source = need
            versions.firm = met
    for need in sorted(want.needs, key=lambda need: -need.evidence.weight):
        _cap(versions, need, catalog().info(family.default))
    _dropped_server(versions, want)
    versions.conflicts = (versions.conflicts + ([] if versions.hints else stale))[:1]  # a monorepo repeats itself
    return versions


def _cap(versions: Versions, need: Need, usual: PackageInfo | None) -> None:
    """A dependency's ceiling narrows what the project accepts, unless the project or its CI is on a newer version."""
    cap, firm, soft = need.version, versions.firm, need.evidence.weight is Weight.HINT
    if not (cap and cap.implied):
        return
    hints = [met for hint in versions.hints if (met := hint.both(cap))]
    if versions.hints and (soft or not hints):
        return
    met = firm.both(cap) if firm else cap
    if met and soft:
        versions.hints = [met]
    elif met and not (firm and met.spans == firm.spans):
        versions.firm, versions.hints = replace(met, implied=True), hints
        versions.source = versions.source if usual and cap.allows(usual.version) else need
    elif not (met or soft) and firm and versions.source:
        followed = versions.source.evidence.place or "your request"
        fields = {"evidence": need.evidence, "name": need.name, "wanted": firm.text, "followed": followed}
        versions.conflicts.append(Notice("versions.capped", **fields))


def _dropped_server(versions: Versions, want: Want) -> None:
    """A server's image is a hint, and yet it counts as a pin where only an older nixpkgs could follow it."""
    image = next((need for need in want.needs if need.version and need.values("image")), None)
    if image and not versions.firm:
        current = catalog().lookup([want.family.default], want.family.patterns).values()
        if not any(hint.allows(info.version) for hint in versions.hints for info in current):
            versions.firm, versions.source = image.version, image


def _conflict(first: Need, second: Need) -> Notice:
    fields = {"followed": first.evidence.file or "your request"}
    for key, need in (("first", first), ("second", second)):
        assert need.version
        fields |= {key: need.evidence.place or "your request", f"{key}_asked": spelt(need, need.version)}
    return Notice("resolve.conflict", **fields)


def spelt(need: Need, version: Constraint) -> str:
    """`node 22`, but not `nodejs_22 22`."""
    named = need.naming is Naming.NIX and re.sub(r"\D", "", need.name) == version.text.replace(".", "")
    return need.name if named else f"{need.name} {version.text}"


def names_a_line(constraint: Constraint, family: Family, version: str) -> bool:
    """Whether the next release line is ruled out, so that the flake should name this one rather than the default."""
    parsed = parse_version(version)
    if not parsed or constraint.implied:
        return False
    return not constraint.allows(show_version(following(parsed[: family.width(parsed)])))


def best(
    versions: Versions, family: Family, offered: Sequence[PackageInfo], permitted: Callable[[PackageInfo], bool]
) -> PackageInfo | None:
    """A package that meets `versions.firm` if one may be used, else the nearest that needs no consent."""
    default = next((info for info in offered if info.attr == family.default), None)
    ranked = sorted(offered, key=lambda info: _rank(info, default))
    fitting = [info for info in ranked if not versions.firm or versions.firm.allows(info.version)]
    plain = [info for info in fitting if not _restricted(info) and not PRERELEASE.search(info.version)]
    hinted = [info for info in plain if any(hint.allows(info.version) for hint in versions.hints)]
    by_hints = sorted(fitting, key=lambda info: not any(hint.allows(info.version) for hint in versions.hints))
    chosen = next(iter(hinted + plain), None) or next(filter(permitted, by_hints[:2]), None)
    if chosen and chosen is default and versions.firm and names_a_line(versions.firm, family, chosen.version):
        return next((info for info in fitting if info is not default and info.version == chosen.version), chosen)
    if chosen or not versions.firm:
        return chosen
    others = [info for info in ranked if not _restricted(info) and not PRERELEASE.search(info.version)]
    others = others or [info for info in ranked[:1] if permitted(info)]
    above = [info for info in others if parse_version(info.version) >= versions.firm.spans[0].low]
    if above:
        return min(above, key=lambda info: parse_version(info.version))
    return max(others, key=lambda info: parse_version(info.version), default=None)


def _restricted(info: PackageInfo) -> bool:
    return bool(info.unfree or info.insecure)


def _rank(info: PackageInfo, default: PackageInfo | None) -> tuple[object, ...]:
    """The default, then the versions nearest to it, each under its plainest name."""
    version, usual = parse_version(info.version), parse_version(default.version if default else "")
    distance = (0, version) if usual and version >= usual else (1, tuple(-number for number in version))
    spelt = "".join(map(str, version)).startswith("".join(re.findall(r"\d", info.attr)))
    return (_restricted(info), info is not default, distance, not spelt, len(info.attr), info.attr)
