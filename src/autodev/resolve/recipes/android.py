"""The Android SDK, composed of the parts that the project's build names."""

from dataclasses import replace

from autodev.core.notice import Notice
from autodev.core.shell import Package
from autodev.core.verdict import Lack, Unmet
from autodev.core.version import Constraint, parse_version, row_for
from autodev.flake import text
from autodev.resolve.draft import Draft, Pick
from autodev.resolve.plan import Requirement
from autodev.resolve.tables import table

SDK = "androidsdk"
BINDING, FUNCTION = "android", "composeAndroidPackages"
COMPOSE = f"(pkgs.androidenv.override {{ licenseAccepted = true; }}).{FUNCTION}"
AAPT2 = "-Dorg.gradle.project.android.aapt2FromMavenOverride"


def compose(draft: Draft, *, plain: bool) -> None:
    """The pick exists only with the user's consent, which covers the licence."""
    if not (pick := draft.picks.get(SDK)):
        return
    known, need = table("platforms")["android"], pick.want.required[0]
    if plain:
        del draft.picks[SDK]
        notice = Notice("platforms.android-plain", evidence=need.evidence)
        draft.lacks(need, Unmet(Lack.NO_PACKAGE, SDK, need.evidence, notice))
        draft.left_out[SDK] = Notice("platforms.not-supplied")
        return
    parts = {part: _at_hand(draft, pick, part, asked) for part, asked in _asked(draft, pick).items()}
    fields, unfree = [], known["unfree"].split()
    for part, versions in parts.items():
        row = known["parts"][part]
        fields += [f"{row['switch']} = {str(bool(versions)).lower()};"] if "switch" in row else []
        if versions:
            fields.append(f"{row['argument']} = {text.listing(map(text.string, versions))};")
            unfree += row.get("unfree", "").split()
    draft.shell.bindings[BINDING] = f"{COMPOSE} {text.attrset([*fields, 'toolsVersion = null;'])}"
    draft.bind(pick, "androidSdk", f"{BINDING}.{SDK}")
    draft.shell.unfree = sorted({*draft.shell.unfree, *unfree})
    home = "${androidSdk}/libexec/android-sdk"
    draft.set_variable("ANDROID_HOME", f'"{home}"', pick)
    if parts["ndk"]:
        draft.set_variable("ANDROID_NDK_ROOT", f'"{home}/ndk/{parts["ndk"][-1]}"', pick)
    # The aapt2 that Gradle downloads does not start on NixOS, and an older one than that refuses newer platforms.
    aapt2 = f"{home}/build-tools/{parts['build-tools'][-1]}/aapt2"
    draft.set_variable("NIXOS_AAPT2", f'"{aapt2}"', pick)
    draft.shell.hook.append(f'if [ -e /etc/NIXOS ]; then\n  export GRADLE_OPTS="$GRADLE_OPTS {AAPT2}=$NIXOS_AAPT2"\nfi')
    draft.notes.append(Notice("platforms.android-licence"))


def _offered(part: str) -> list[str]:
    return str(table("platforms")["android"]["parts"][part]["versions"]).split()


def _asked(draft: Draft, pick: Pick) -> dict[str, list[str]]:
    """Each part's versions: the project's, Flutter's, and the build tools of the highest level."""
    known = table("platforms")["android"]
    asked = {part: pick.want.values(part) for part in known["parts"]}
    if flutter := draft.tool("flutter"):
        own = row_for(known["flutter"], flutter.info.version)
        for part in pick.want.values("from-flutter"):
            asked[part] += own[part].split()
    level = max(asked["platforms"] or _offered("platforms")[-1:], key=parse_version)
    same = [each for each in _offered("build-tools") if parse_version(each)[0] == parse_version(level)[0]]
    if not any(parse_version(each)[0] >= parse_version(level)[0] for each in asked["build-tools"]):
        asked["build-tools"] += [next((each for each in same if each.endswith(".0.0")), _offered("build-tools")[-1])]
    return asked | {"platforms": asked["platforms"] or [level]}


def _at_hand(draft: Draft, pick: Pick, part: str, asked: list[str]) -> list[str]:
    """A version that nixpkgs lacks gives way to the next that it has, and is unmet. Any flake must hold the others."""
    offered, need, chosen = _offered(part), pick.want.required[0], set()
    for wanted in asked:
        found = next((each for each in offered if parse_version(each) >= parse_version(wanted)), offered[-1])
        chosen.add(found)
        name = f"android-sdk-{part}"
        pnames = frozenset({name, f"{name}-bundle"})
        requirement = Requirement(need, pick.package, pnames, None, Constraint.exactly(wanted), module=name)
        if found != wanted:
            notice = Notice("platforms.android-part", part=part, wanted=wanted, evidence=need.evidence, found=found)
            unmet = Unmet(Lack.VERSION, name, need.evidence, notice, wanted)
            draft.unmet[unmet] = replace(requirement, package=Package(name, "", "", systems=pick.package.systems))
        elif wanted in pick.want.values(part) and part != "cmake":
            pick.modules.append(requirement)
    return sorted(chosen, key=parse_version)
