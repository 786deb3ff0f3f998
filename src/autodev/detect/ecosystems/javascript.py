"""JavaScript and TypeScript: the runtime, the package manager, native addons and tools that bring browsers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autodev.core.need import Detected, Naming, Need, Weight
from autodev.core.version import Constraint, parse_version
from autodev.detect import caps, ranges, rules
from autodev.detect.base import detector, table, tool
from autodev.detect.dependencies import from_table, implied, model_server, supplied
from autodev.detect.ecosystems import javascript_caps
from autodev.detect.limits import first_files
from autodev.detect.manifests import mentions
from autodev.detect.pins import constraint, first_line, pin_weight
from autodev.detect.scope import SOURCES, is_side, mainly, own, source_files, source_paths, upwards
from autodev.project.view import File, Project

SUFFIXES = "js jsx mjs cjs ts tsx mts vue svelte astro"
LOCKS: dict[str, str] = table("javascript")["locks"]
PINS = {".nvmrc": "node", ".node-version": "node", ".bun-version": "bun", ".dvmrc": "deno"}
VERSIONED = ("node", "pnpm", "yarn", "bun", "deno")
LAUNCHED = (("launched", "true"),)  # corepack would start the version that is named


@detector
def detect(project: Project) -> Iterator[Detected]:
    manifests = list(first_files(own(project, "package.json")))
    central = bool(manifests) and mainly(project, SUFFIXES)
    tops: set[str] = set()
    for file in manifests:
        main = _builds_the_project(file, central)
        manager, source = package_manager(file)
        # A workspace's members share its package manager, which is named once.
        inherited = source.folder != file.folder and source.folder in tops
        tops.update([file.folder] if main else [])
        findings = [*_toolchain(file, manager, source, inherited), *_packages(file, source)]
        findings += caps.needs("node", _caps(file, source)) if main and manager not in ("bun", "deno") else []
        for finding in findings:
            if main or not isinstance(finding, Need):
                yield finding
            else:
                yield replace(finding, required=False, version=None if tops - {file.folder} else finding.version)
    for file in own(project, "deno.json", "deno.jsonc"):
        packages = list(upwards(file, "package.json"))
        alternative = bool(packages) and package_manager(packages[0])[0] != "deno"
        yield tool("deno", file.cite("configures Deno"), required=not alternative and not is_side(file))
    yield from _pins(project)
    if not manifests and not project.find("deno.json", "deno.jsonc") and mainly(project, SUFFIXES):
        yield from _scripts(project)


def dependencies(file: File) -> dict[str, str]:
    data = file.json()
    kinds = ("optionalDependencies", "devDependencies", "dependencies")
    return {name: spec.text for kind in kinds for name, spec in data[kind].entries.items()}


def _builds_the_project(file: File, central: bool) -> bool:
    """False for a package.json that only brings a docs site, a formatter or release tools to another language."""
    if is_side(file):
        return central and not file.project.file("package.json") and file.folder.count("/") == 0
    if central:
        return True
    chores = re.compile(table("javascript")["chores"])
    names = dependencies(file)
    if names:
        return not all(chores.match(name) for name in names)
    alone = not source_paths(file.project, SOURCES) and bool(file.json().entries)
    return (
        alone
        or any(key in file.json() for key in ("workspaces", "scripts", "engines"))
        or bool(file.beside("binding.gyp"))
    )


def package_manager(file: File) -> tuple[str, File]:
    """The package manager, and the file that shows it."""
    for other in upwards(file, "package.json", *LOCKS):
        if other.name != "package.json":
            return LOCKS[other.name], other
        data = other.json()
        named = [data["packageManager"].text.lstrip("^").partition("@")[0]]
        named += [item["name"].text for item in data["devEngines"]["packageManager"]]
        if name := next((name for name in named if name in LOCKS.values()), None):
            return name, other
    data = file.json()
    hinted = (name for name in ("pnpm", "yarn", "bun") if name in data["engines"] or name in data["volta"])
    return next(hinted, "pnpm" if "pnpm" in data else "bun" if "@types/bun" in dependencies(file) else "npm"), file


def _stated_versions(file: File) -> Iterator[Need]:
    data = file.json()
    name, _, version = data["packageManager"].text.lstrip("^").partition("@")
    stated = [(name, version, "packageManager", Weight.PIN_FILE)]
    stated += [(name, spec.text, "volta", Weight.PIN_FILE) for name, spec in data["volta"].entries.items()]
    for item in (*data["devEngines"]["runtime"], *data["devEngines"]["packageManager"]):
        stated.append((item["name"].text, item["version"].text, "devEngines", Weight.PIN_FILE))
    stated += [(name, spec.text, "engines", Weight.MANIFEST) for name, spec in data["engines"].entries.items()]
    for name, text, field, weight in stated:
        # "please-use-pnpm" under engines is a way of refusing a package manager, and no version.
        if name in VERSIONED and re.search(r"\d", text):
            version_range = constraint(file, name, text.partition("+")[0], ranges.npm)
            why = f"asks for {name} {version_range.text} under {field}" if version_range else f"names {name}"
            evidence = file.cite(why, f'"{field}"', min(weight, pin_weight(file)))
            launched = field in ("packageManager", "devEngines") and version_range and version_range.pin
            # Yarn 2 and later rewrite the lock file of another release, unless they hand over to one in the project.
            if launched and name == "yarn" and launched >= (2,) and "yarnPath" not in file.beside(".yarnrc.yml").text:
                version_range = Constraint.exactly(text)
            yield tool(name, evidence, version_range, required=False, options=LAUNCHED if launched else ())


def _format_version(manager: str, lock: File) -> Constraint | None:
    """The releases that write this lock file's format."""
    head = lock.read(1000) or ""
    if manager == "yarn":
        if release := re.search(r"yarn-(\d[\d.]*)\.c?js", lock.beside(".yarnrc.yml").text):
            return Constraint.pinned(release[1])
        if berry := re.search(r"__metadata:\s+version: (\d{1,3})", head):
            return ranges.npm(">=4.14" if int(berry[1]) > 8 else ">=4 <4.14" if int(berry[1]) > 6 else ">=2 <4")
        return ranges.npm(">=2" if lock.beside(".yarnrc.yml") else "1")
    if manager == "pnpm" and (match := re.search(r"lockfileVersion: ['\"]?([\d.]+)", head)):
        written = parse_version(match[1])
        return ranges.npm(">=9" if written >= (7,) else "8" if written >= (6,) else "7" if written >= (5, 4) else "6")
    return None


def _toolchain(file: File, manager: str, source: File, inherited: bool) -> Iterator[Need]:
    stated = list(_stated_versions(file))
    yield from stated
    if manager != "npm" and not inherited:
        pinned = any(need.name == manager and need.version and (need.version.pin or need.options) for need in stated)
        version = None if pinned or source.name == "package.json" else _format_version(manager, source)
        evidence = source.cite(f"shows that the project uses {manager}", '"packageManager"')
        vendored = manager == "yarn" and version and version.pin > (2,)  # any Yarn hands over to that copy
        yield tool(manager, evidence, version, options=LAUNCHED if vendored else ())
    data = file.json()
    if manager not in ("bun", "deno"):
        if not inherited:
            yield tool("node", file.cite("describes a Node package"))
    elif any(_runs_on_node(file, path.text) for path in (data["bin"], *data["bin"].entries.values())):
        yield tool("node", file.cite("has a command that runs on Node", '"bin"'))
    elif name := next((name for name in table("javascript")["need-node"].split() if name in dependencies(file)), None):
        yield tool("node", file.cite(f"depends on {name}, which runs on Node", f'"{name}"'), required=manager == "bun")
    if gyp := file.beside("binding.gyp"):
        yield tool("python3", gyp.cite("is compiled by node-gyp, which runs on Python"))
        for match in re.finditer(r"pkg-config((?: +[\w.+-]+)+)", gyp.text):
            for module in (word for word in match[1].split() if not word.startswith("-")):
                yield Need(Naming.PKG_CONFIG, module, gyp.cite(f"asks pkg-config for {module}", match))


def _runs_on_node(file: File, path: str) -> bool:
    return re.match(r"#!.*\bnode\b", file.beside(path).text) is not None


def _locked_version(name: str, spec: str, source: File) -> Constraint | None:
    """The exact version in the lock file, or else the manifest's range."""
    quoted = re.escape(name)
    pattern = (
        rf"""(?:node_modules/|\n    "){quoted}": \{{\s+"version": "([\d.]+)|[ "'/]{quoted}@(?:npm:)?(\d[\d.]*)[:'"(]"""
    )
    for lock in filter(None, map(source.beside, ("pnpm-lock.yaml", "bun.lock", "yarn.lock", "package-lock.json"))):
        if match := re.search(pattern, lock.text):
            return Constraint.pinned(match[1] or match[2])
    return ranges.npm(spec[:200])


def _caps(file: File, source: File) -> Iterator[caps.Cap]:
    optional = file.json()["optionalDependencies"]
    packages = {name: spec for name, spec in dependencies(file).items() if name not in optional}
    for name in filter(packages.get, table("javascript")["runs-on"]):
        accepted, locked = ranges.npm(packages[name]), _locked_version(name, packages[name], source)
        # The lock file may hold other versions too, for other packages.
        yield from javascript_caps.by_table(
            file, name, locked if locked and accepted and accepted.both(locked) else accepted
        )
    if source.folder == file.folder and (lock := file.beside("pnpm-lock.yaml") or file.beside("package-lock.json")):
        yield from javascript_caps.by_engines(lock, packages)


def _tests_with(file: File, runner: str) -> bool:
    """Browsers are large, and end-to-end tests count only if they are the tests, or CI or the instructions run them."""
    script = file.json()["scripts"]["test"].text
    return runner in script or not script or mentions(file.project, rf"\b{runner}(?: (?:test|run|install)|-io/)") > 0


def _packages(file: File, source: File) -> Iterator[Detected]:
    known, data = table("javascript"), file.json()
    packages = dependencies(file)
    for name, spec in packages.items():
        required = name not in data["optionalDependencies"]
        for need in from_table(file, "javascript", [name], at=f'"{name}":', required=required):
            if need.naming is Naming.FEATURE and need.name in name:
                own_version = not name.startswith("@vitest/")
                need = replace(need, version=_locked_version(name, spec, source) if own_version else None)
            if need.name in ("playwright", "cypress") and name not in data["dependencies"]:
                need = replace(need, required=name.startswith("@vitest/") or _tests_with(file, need.name))
            yield need
    if not packages.keys().isdisjoint(known["prisma"].split()):
        for schema in own(file.project, "schema.prisma"):
            if match := re.search(r'provider *= *"(postgresql|mysql|mongodb)"', schema.text):
                yield from implied(schema, f"service:{match[1]}", schema.cite(f"uses {match[1]}", match))
    yield from model_server(file, packages)
    yield from supplied(
        file, (name for name in packages if name[:1] != "@" or name in known["commands"]), known["commands"]
    )
    yield from supplied(file, data["bin"].entries, {})
    for match in re.finditer(r'"bin": \{([^{}]*)\}', file.beside("package-lock.json").text):
        yield from supplied(file, re.findall(r'"([\w.-]+)":', match[1]), {})


def _pins(project: Project) -> Iterator[Need]:
    for file in own(project, *PINS):
        name, text = PINS[file.name], first_line(file)
        if is_side(file):
            continue
        alias = text.lower().removeprefix("lts/")
        moving = alias in ("*", "lts", "node", "stable", "current", "system", "default") or alias.startswith("-")
        text = "" if moving else str(table("javascript")["lts"].get(alias, text))
        version = constraint(file, name, text, ranges.npm)
        evidence = file.cite(f"pins {name} {version.text}" if version else f"names {name}", 1, pin_weight(file))
        yield tool(name, evidence, version, required=not file.folder)
    yield from rules.stated(project, "node")


def _scripts(project: Project) -> Iterator[Need]:
    """With no manifest, only a runtime's own names tell a script from a web page's code."""
    for name, pattern in table("javascript")["runtimes"].items():
        for file in source_files(project, SUFFIXES):
            if match := re.search(pattern, file.text):
                yield tool(name, file.cite(f"is a script for {name}", match))
                return
