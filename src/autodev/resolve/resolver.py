"""Needs to a plan: one package for each want, asked of nixpkgs in one go."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from autodev.core.environment import is_setting
from autodev.core.errors import InputError
from autodev.core.need import Evidence, Naming, Need, Weight
from autodev.core.notice import Notice
from autodev.core.packages import PackageInfo, PackageSource, Refusal
from autodev.core.settings import Settings
from autodev.core.shell import DEFAULT, Input, Package, Shell, release_of
from autodev.core.verdict import Lack, Unmet
from autodev.core.version import parse_version
from autodev.resolve import extensions, names, older, recipes, versioning
from autodev.resolve.account import account
from autodev.resolve.catalog import Catalog, catalog
from autodev.resolve.draft import Draft, OpenRelease, Pick
from autodev.resolve.plan import Plan
from autodev.resolve.recipes import variables
from autodev.resolve.tables import features, table
from autodev.resolve.versioning import Versions
from autodev.resolve.wants import Want, Wants

Consents = Callable[[Refusal, PackageInfo], bool]
ASKED = Evidence("", None, "asked for by name", Weight.USER, "user")


def resolve(
    needs: Sequence[Need],
    settings: Settings,
    source: PackageSource,
    consents: Consents,
    open_release: OpenRelease | None = None,
    *,
    plain: bool = False,
    name: str = DEFAULT,
    folder: str = "",
    beside: Sequence[Input] = (),
) -> Plan:
    """One shell. `beside` are the inputs of the flake's others.

    `plain` leaves out overrides and overlays, for when nixpkgs has refused them.
    """
    words = {_request(word): word for word in settings.with_packages}
    wants = Wants([*(need for need in needs if not is_setting(need)), *words])
    left_out = _left_out(wants, settings)
    wants.add_implied(set(left_out))
    if settings.editor_tools:
        _add_editor_tools(wants)
    left_out = _left_out(wants, settings)
    wants.add_modules(set(left_out))
    wants.add_caused(set(left_out), settings.without_packages)
    live = {key: want for key, want in wants.by_key.items() if want.required and key not in left_out}
    versions = {key: versioning.settle(want) for key, want in live.items()}

    attrs = [attr for key, want in live.items() for attr in _attrs(want, versions[key])]
    patterns = [
        p for key, want in live.items() if _varies(want, versions[key], catalog()) for p in want.family.patterns
    ]
    known = source.lookup([*attrs, *recipes.attrs_for(wants)], patterns)
    shell = Shell(settings.nixpkgs or catalog().release, settings.systems, name=name, folder=folder)
    draft = Draft(shell, wants, source, known, not isinstance(source, Catalog), left_out=left_out, words=words)
    draft.warnings += _misspelt(wants, settings.without_packages)
    draft.open_release, draft.taken = open_release, {each.name: each.url for each in beside}
    offered = {
        key: _offered(draft, want, versions[key]) for key, want in live.items() if draft.systems_for(want.required)
    }
    dropped = older.offer(draft, versions, offered, plain=plain) if settings.older_releases else set()
    for key, want in live.items():
        draft.warnings += versions[key].conflicts
        if isinstance(pick := _pick(draft, want, versions[key], offered.get(key, []), consents), Pick):
            draft.picks[key] = pick
            if key in dropped:
                older.settle(draft, key, pick, offered[key])
        elif pick:
            left_out[key] = pick
    recipes.apply(draft, plain=plain)

    # Toolchains go first, so that their versions win on PATH over those that other packages carry along.
    for pick in sorted(draft.picks.values(), key=lambda pick: not pick.want.family.command):
        if pick.stand_in or all(package.attr != pick.package.attr for package in shell.packages):
            shell.packages += [pick.package, *pick.companions]
        if not draft.release(pick):
            shell.unfree = sorted({*shell.unfree, *pick.info.unfree})
            shell.insecure = sorted({*shell.insecure, *pick.info.insecure})
    shell.inputs += older.inputs(draft)
    code = variables.apply(draft, list(filter(is_setting, needs)))
    return replace(account(draft, settings.without_packages), needs=list(needs), code=code)


def _request(text: str) -> Need:
    need = names.request(text, ASKED)
    if "@" in text and need.name and need.version is None:
        raise InputError(f"{text!r} has no version after the @. Write {need.name} alone, or one such as node@22.")
    return need


def _misspelt(wants: Wants, without: Sequence[str]) -> Iterator[Notice]:
    """A word that leaves nothing out is harmless, unless it was meant for something that the shell still has."""
    held = {*wants.by_key, *features(), *(need.name for need in wants.keys)} | {
        value for need in wants.keys for _, value in need.options
    }
    for word in without:
        name = word.partition("@")[0]
        known = name in held or names.everyday(name) or "Packages." in name  # the catalog lacks a language's modules
        if not known and (near := difflib.get_close_matches(name, held, 1, 0.75)):
            yield Notice("resolve.misspelt", word=word, near=near[0])


def _left_out(wants: Wants, settings: Settings) -> dict[str, Notice]:
    """The wants that get no package whatever nixpkgs has, with the reason."""
    unwanted = {*settings.without_packages}
    unwanted |= Wants(names.request(text, ASKED) for text in unwanted if not extensions.requested(text)).by_key.keys()
    result = {
        key: Notice("resolve.on-request")
        for key, want in wants.by_key.items()
        if unwanted & {key, *(need.name for need in want.needs), *want.values("feature")}
    }
    present = {key for key, want in wants.by_key.items() if want.required} - result.keys()
    services = table("features")["service"]
    covers = {
        **table("features")["includes"],
        **{name: s["replaces"] for name, s in services.items() if "replaces" in s},
    }
    for key, covered in covers.items():
        if key in present and covered in present and not _asked(wants.by_key[covered]):
            result[covered] = Notice("resolve.served", attr=key)
    # Qt's set-up hook refuses a shell that holds two major versions.
    by_qt = {qt: [key for key in present if key.startswith(qt)] for qt in (("qt5.",), ("qt6.", "kdePackages."))}
    if all(by_qt.values()):
        weakest = min(
            by_qt.values(), key=lambda keys: max(n.evidence.weight for k in keys for n in wants.by_key[k].required)
        )
        result |= dict.fromkeys(weakest, Notice("resolve.other-qt"))
    return result


def _asked(want: Want) -> list[Need]:
    return [need for need in want.required if need.evidence.weight is Weight.USER]


def _add_editor_tools(wants: Wants) -> None:
    for want in [want for want in wants.by_key.values() if want.required]:
        for attr in table("features")["editor"].get(want.family.name, "").split():
            evidence = Evidence("", None, f"editor support for {want.family.name}", Weight.HINT, "user")
            wants.add(Need(Naming.NIX, attr, evidence))


def _attrs(want: Want, versions: Versions) -> list[str]:
    return [*want.attrs, *(attr for constraint in versions.constraints for attr in want.family.guesses(constraint))]


def _varies(want: Want, versions: Versions, source: PackageSource) -> bool:
    """Whether versions other than the default matter. Listing them is the slow part of asking nixpkgs."""
    default = source.lookup([want.family.default]).get(want.family.default)
    if not default or default.unfree or default.insecure:
        return True
    if versions.hints and not any(hint.allows(default.version) for hint in versions.hints):
        return True
    firm = versions.firm
    return firm is not None and (
        not firm.allows(default.version) or versioning.names_a_line(firm, want.family, default.version)
    )


def _usable(draft: Draft, want: Want, infos: Iterable[PackageInfo]) -> list[PackageInfo]:
    return [info for info in infos if not info.broken and set(info.systems) & set(draft.systems_for(want.required))]


def _offered(draft: Draft, want: Want, versions: Versions) -> list[PackageInfo]:
    """The versions that the main nixpkgs has, as far as they matter."""
    guesses = _attrs(want, versions)[len(want.attrs) :]
    patterns = want.family.patterns if _varies(want, versions, draft.source) else ()
    found = draft.source.lookup([want.family.default, *guesses], patterns).values()
    real = table("platforms")["systems"].get(want.family.default)
    return _usable(draft, want, (replace(info, systems=tuple(real.split())) if real else info for info in found))


def _pick(
    draft: Draft, want: Want, versions: Versions, offered: list[PackageInfo], consents: Consents
) -> Pick | Notice | None:
    """The package, or why there is none. None for a name that nixpkgs does not know."""
    family, first = want.family, (_asked(want) or want.required)[0]
    if not (systems := draft.systems_for(want.required)):
        return Notice("resolve.other-platform")
    refused: list[Notice] = []

    def permitted(info: PackageInfo) -> bool:
        marks: dict[Refusal, tuple[str, ...]] = {"unfree": info.unfree, "insecure": info.insecure}
        denied = next((kind for kind, marked in marks.items() if marked and not consents(kind, info)), None)
        refused.extend([Notice("resolve.refused", attr=info.attr, refusal=denied)] if denied else [])
        return not denied

    if launcher := recipes.launcher(draft, want, versions, offered):
        info: PackageInfo | None = launcher
    else:
        info = versioning.best(versions, family, offered, permitted)
    if not info and not refused:
        others = (draft.known[attr] for attr in want.attrs[1:] if attr in draft.known)
        info = next(filter(permitted, _usable(draft, want, others)), None)
    if not info:
        return _lacking(draft, want, first, refused)

    on = tuple(system for system in systems if system in info.systems)
    reason = str(first.evidence if first.evidence.weight is Weight.USER else _reason(want, versions, info))
    limited = on if len(on) < len(draft.shell.systems) else None
    package = Package(info.attr, info.version, reason, _is_library(want, info), limited, author=first.evidence.author)
    pick = Pick(want, versions, info, package, versions.firm)
    if missing := [system for system in systems if system not in on and not (package.library or release_of(info.attr))]:
        draft.notes.append(Notice("resolve.some-systems", attr=info.attr, systems=" or ".join(missing)))
    if not launcher:
        _compare(draft, pick, refused)
    return pick


def _compare(draft: Draft, pick: Pick, refused: list[Notice]) -> None:
    """Say how the chosen version falls short of the one that the project asks for, if it does."""
    firm, source, found = pick.versions.firm, pick.versions.source, pick.info.version
    if not firm or not source:
        return
    evidence, name = source.evidence, pick.want.family.name
    asks = Notice(
        "resolve.asks" if evidence.file else "resolve.you-ask",
        place=evidence.place,
        asked=versioning.spelt(source, firm),
    )
    if firm.allows(found):
        if parse_version(found)[: len(firm.pin)] != firm.pin and (draft.confirmed or not draft.release(pick)):
            draft.notes.append(Notice("resolve.same-line", asks=asks, found=found))
        return
    pick.version = None
    if evidence.file.endswith(pick.want.family.upgrades_for) and parse_version(found) < firm.spans[0].low:
        draft.warnings.append(Notice("resolve.fetched", asks=asks, tool=name))
        return
    lack = Notice("resolve.needs-consent" if refused else "resolve.not-in-nixpkgs")
    cure = refused[0] if refused else Notice("resolve.update-project" if evidence.file else "resolve.ask-again")
    notice = Notice("resolve.version", asks=asks, lack=lack, found=found, cure=cure)
    pick.shortfall = Unmet(Lack.CONSENT if refused else Lack.VERSION, name, evidence, notice, firm.text, found)


def _reason(want: Want, versions: Versions, info: PackageInfo) -> str:
    """It accounts for any version but the default, so that one which a person has put in its place can be told."""
    asked = versions.source and versions.source.version
    pinned = versions.source if versions.firm and asked and (versions.firm.pin or asked.implied) else None
    usual = catalog().info(want.family.default) if info.attr != want.family.default else None
    for need in filter(None, [pinned, *want.needs]) if usual else ():
        version = need.version
        if version and usual and (need is pinned or version.allows(info.version) > version.allows(usual.version)):
            return need.evidence.reason + f" ({version.text})" * (not re.search(r"\d", need.evidence.why))
    return (pinned or max(want.required, key=lambda need: need.evidence.weight > Weight.HINT)).evidence.reason


def _is_library(want: Want, info: PackageInfo) -> bool:
    if want.family.command:
        return all(need.kind == "library" for need in want.required)
    return any(
        need.kind == "library"
        or need.values("library")
        or (need.naming is Naming.NIX and catalog().is_library(info.attr))
        for need in want.required
    )


def _lacking(draft: Draft, want: Want, need: Need, refused: list[Notice]) -> Notice | None:
    info = draft.known.get(want.attrs[0])
    if not info and need.evidence.weight is Weight.USER:
        raise draft.unknown(need)
    if not info and need.naming is Naming.NIX:
        return None
    code = "resolve.absent" if not info else "resolve.broken" if info.broken else "resolve.unavailable"
    why = refused[0] if refused else Notice(code, attr=want.attrs[0])
    need = max([need, *want.required], key=lambda each: each.evidence.weight > Weight.HINT)
    notice = Notice(
        "resolve.no-consent" if refused else "resolve.unusable", name=need.name, evidence=need.evidence, why=why
    )
    if refused or need.evidence.weight > Weight.HINT:
        infos = [info, *map(catalog().info, want.attrs)]
        unmet = Unmet(Lack.CONSENT if refused else Lack.NO_PACKAGE, need.name, need.evidence, notice)
        draft.lacks(need, unmet, [*want.family.pnames, *(each.pname for each in infos if each)])
    else:
        draft.warnings.append(notice)
    return Notice("resolve.left-out", why=why)
