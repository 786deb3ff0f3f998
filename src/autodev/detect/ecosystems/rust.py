"""Rust: the toolchain, its targets, and what crates and build scripts link or call."""

import fnmatch
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from autodev.core.need import Detected, Evidence, Naming, Need, Weight, from_specs
from autodev.core.version import Constraint, parse_version
from autodev.detect.base import detector, table, tool
from autodev.detect.dependencies import implied, model_server, reachable
from autodev.detect.ecosystems import rust_crates as crates
from autodev.detect.ecosystems.rust_crates import Dependency
from autodev.detect.limits import first_files
from autodev.detect.pins import constraint, first_line
from autodev.detect.scope import is_side, mainly, own, source_paths, upwards
from autodev.project.data import Data
from autodev.project.view import File, Project

TOOLCHAIN_FILES = ("rust-toolchain", "rust-toolchain.toml")
CONFIG_FILES = (".cargo/config.toml", ".cargo/config")
WASM = "wasm32-unknown-unknown"


@detector
def detect(project: Project) -> Iterator[Detected]:
    workspaces: dict[File, list[File]] = {}
    for file in first_files(own(project, "Cargo.toml"), 500):
        top = crates.workspace_of(file)
        workspaces.setdefault(top if _listed(file, top, "members", "exclude") != "exclude" else file, []).append(file)
    central = [top for top in workspaces if not is_side(top)]
    if not central and workspaces and mainly(project, "rs"):
        central = list(workspaces)
    if project.file("Cargo.toml") in central:
        central = [project.file("Cargo.toml")]
    toolchains = [file for top in central or workspaces for file in upwards(top, *TOOLCHAIN_FILES)]
    for file in toolchains[:1]:
        yield _toolchain(file, required=bool(central))
    for top, members in workspaces.items():
        for need in _workspace(top, members, pinned=bool(toolchains)):
            yield need if top in central else replace(need, required=False, version=None, options=())
    if not workspaces and mainly(project, "rs"):
        yield tool("cargo", project.file(source_paths(project, "rs")[0]).cite("is Rust source"))


def _listed(file: File, top: File, *lists: str) -> str | None:
    """The last of the workspace's lists that names this crate's folder or one above it."""
    folder = posixpath.relpath(f"/{file.folder}", f"/{top.folder}")
    for name in reversed(lists):
        patterns = map(posixpath.normpath, top.toml()["workspace"][name].texts)
        if any(fnmatch.fnmatch(folder, pattern) or folder.startswith(f"{pattern}/") for pattern in patterns):
            return name
    return None


def _toolchain(file: File, required: bool) -> Need:
    data = file.toml()["toolchain"] if "[toolchain]" in file.text else Data({"channel": first_line(file)})
    channel = data["channel"].text
    known = re.fullmatch(r"(?:stable|beta|nightly)(?:-\d{4}-\d\d-\d\d)?|\d+\.\d+(?:\.\d+)?", channel)
    if data["path"] or (not known and (channel or not data)):
        file.warn("no-toolchain", 1)
        return tool("cargo", file.cite("names a Rust toolchain"), required=required)
    options = [("toolchain-file", file.path), ("channel", channel or "stable")]
    options += [("target", name) for name in data["targets"].texts]
    options += [("component", name) for name in data["components"].texts]
    evidence = file.cite(f"pins Rust {channel or 'stable'}", channel, Weight.PIN_FILE)
    return tool("cargo", evidence, Constraint.pinned(channel), required=required, options=tuple(options))


def _workspace(top: File, members: list[File], pinned: bool) -> Iterator[Need]:
    yield tool("cargo", top.cite("describes a Rust project"))
    if top.toml()["workspace"]["default-members"]:
        members = [file for file in members if file is top or _listed(file, top, "default-members")]
    else:
        # A crate in a side folder counts only if the workspace lists it.
        members = [file for file in members if file is top or not is_side(file) or _listed(file, top, "members")]
    config = next(upwards(top, *CONFIG_FILES), None)
    targets = config.toml()["build"]["target"].texts if config else []
    if config:
        yield from _config(config, targets)
    dependencies = crates.dependencies(members, _tested_features(top, members))
    for file in dict.fromkeys([top, *members, *(dependency.file for dependency in dependencies)]):
        yield from _manifest(file, pinned)
    # A build for a board or for WebAssembly links none of this machine's libraries.
    hosted = not targets or any(map(crates.platforms, targets))
    yield from (
        need if hosted or need.kind != "library" else replace(need, required=False)
        for need in _crates(top, dependencies)
    )
    for name, specs in table("rust")["files"].items():
        if file := top.beside(name):
            yield from from_specs(specs, file.cite("configures it"))


def _tested_features(top: File, members: list[File]) -> list[str]:
    """The features that the first `cargo test` with any turns on, in CI or the docs."""
    if not any(file.toml()["features"] or "optional" in file.text for file in members):
        return []
    from autodev.detect.workflow.calls import Recorder

    row = table("workflow")["ecosystems"]["rust"]["tools"]["Cargo"]["features"]
    calls = (call.text for call in Recorder(top.project).written() if call.folder == top.folder)
    line = next((text for text in calls if re.search(row["like"], text)), "")
    lists = re.findall(r"(?:--features|-F)[= ]((?:\w[\w/-]*[, ]?)+)", line)
    return [crates.ALL] if crates.ALL in line else re.findall(r"[\w/-]+", " ".join(lists))


def _target(evidence: Evidence, target: str) -> Need:
    return tool("cargo", evidence, options=(("target", target),))


def _config(file: File, targets: list[str]) -> Iterator[Need]:
    data = file.toml()
    if data["unstable"]["build-std"]:
        options = (("channel", "nightly"), ("component", "rust-src"))
        yield tool("cargo", file.cite("builds the standard library", "build-std"), options=options)
    else:
        foreign = (name for name in targets if not crates.platforms(name) and not name.endswith(".json"))
        yield from (_target(file.cite(f"builds for {name}", name), name) for name in foreign)
    for key, section in [("", data["build"]), *data["target"].entries.items()]:
        where = crates.platforms(key) if key else list(crates.FACTS)
        chosen = key in targets or (bool(targets) and key.startswith("cfg(") and not where)
        flags = " ".join(section["rustflags"].texts)
        programs = [" ".join(section[name].texts).partition(" ")[0] for name in ("linker", "runner", "rustc-wrapper")]
        programs += re.findall(r"(?:-fuse-ld|--ld-path|\blinker)=(\S+)", flags)
        for program in programs:
            name = posixpath.basename(program) if program.startswith("/") else program
            if re.fullmatch(r"[\w.+-]+", name) and name not in ("rust-lld", "sudo", "cargo", "gold", "bfd"):
                # A linker for the other processor is a cross compiler, which only releases use.
                native = bool(where) and "-linux-" not in name and not name.startswith("qemu") and "-apple-" not in name
                need = tool(name, file.cite(f"has Cargo run {name}", program), required=chosen or native)
                yield replace(need, platform=where[0]) if len(where) == 1 else need


def _manifest(file: File, pinned: bool) -> Iterator[Need]:
    data = file.toml()
    text = data["package"]["rust-version"].text or data["workspace"]["package"]["rust-version"].text
    if floor := constraint(file, "Rust", text, Constraint.floor):
        yield tool("cargo", file.cite(f"requires Rust {text} or later", "rust-version"), floor)
    for source in () if pinned else (file.beside("src/lib.rs"), file.beside("src/main.rs")):
        if match := re.search(r"^#!\[feature\(", source.text, re.MULTILINE):
            yield tool("cargo", source.cite("uses unstable features", match), options=(("channel", "nightly"),))
    metadata = data["package"]["metadata"]
    for key, spec in metadata["system-deps"].entries.items():
        if not key.startswith("cfg("):
            evidence = file.cite(f"lists {key} under system-deps", "system-deps")
            required = not spec["optional"] and not spec["feature"]
            yield Need(Naming.PKG_CONFIG, spec["name"].text or key, evidence, required=required)
    bindings = data["dependencies"]["wasm-bindgen"]
    if metadata["leptos"] or data["workspace"]["metadata"]["leptos"]:
        evidence = file.cite("is built by cargo-leptos", "metadata.leptos")
        yield from (tool("cargo-leptos", evidence), _target(evidence, WASM))
    elif (trunk := file.beside("Trunk.toml")) or "data-trunk" in (trunk := file.beside("index.html")).text:
        yield from (tool("trunk", trunk.cite("is built by Trunk")), _target(trunk.cite("is built by Trunk"), WASM))
    elif "cdylib" in data["lib"]["crate-type"].texts and bindings and not bindings["optional"]:
        evidence = file.cite("builds a WebAssembly module", "wasm-bindgen")
        yield from (tool("wasm-pack", evidence), _target(evidence, WASM))
    yield from _build_script(file.beside(data["package"]["build"].text or "build.rs"))


def _build_script(file: File) -> Iterator[Need]:
    text = re.sub(r"(?m)^[ \t]*//.*", "", file.text)
    always = not re.search(r"cfg!?\(|CARGO_FEATURE_|CARGO_CFG_TARGET", text)
    compiles = re.search(r"\b(?:cc|cmake|autotools)::|rustc-link-search", text) is not None
    uses = (
        (Naming.PKG_CONFIG, r'\bprobe(?:_library)?\(\s*"([\w.+-]+)"', "asks pkg-config for", True),
        (Naming.LINK, r'rustc-link-lib=(?:dylib=)?([\w.+-]+)"', "links", always and not compiles),
        (Naming.COMMAND, r'Command::new\(\s*"([\w.+-]+)"', "runs", True),
    )
    for naming, pattern, verb, required in uses:
        for match in re.finditer(pattern, text):
            if naming is not Naming.COMMAND or match[1] not in table("rust")["incidental"].split():
                evidence = file.cite(f"{verb} {match[1]}", text.count("\n", 0, match.start(1)) + 1)
                yield Need(naming, match[1], evidence, required=required)


def _keys(dependency: Dependency) -> list[str]:
    return [dependency.crate, *(f"{dependency.crate}/{feature}" for feature in sorted(dependency.features))]


def _below(dependency: Dependency, graph: dict[str, list[str]]) -> list[str]:
    """The crates that a dependency brings. Cargo.lock holds every feature's and every target's, so some are dropped."""
    known = table("rust")
    if dependency.crate in graph:
        names = list(reachable(graph, [dependency.crate]))
    else:
        keys = _keys(dependency)
        version = parse_version(dependency.version.lstrip("^~=> "))
        if version and version >= parse_version(known["default-until"].get(dependency.crate, "999")):
            keys = [key for key in keys if not key.endswith("/default")]
        names = [dependency.crate, *(name for key in keys for name in known["wrappers"].get(key, "").split())]

    def switched_off(name: str) -> bool:
        switch = known["switches"].get(name)
        on = switch and any(re.search(f"{switch}|^default$", feature) for feature in dependency.features)
        return bool(switch) and not on and any(re.search(switch, feature) for feature in dependency.dormant)

    return [name for name in names if name in known["crates"] or name in known["signs"] if not switched_off(name)]


def _crates(top: File, dependencies: list[Dependency]) -> Iterator[Need]:
    known = table("rust")
    graph = crates.locked(top.beside("Cargo.lock"))
    graph |= {name: [] for name in known["opaque"].split() if name in graph}
    external = [item for item in dependencies if item.platforms and not (item.path and top.project.file(item.path))]
    below = [(item, _below(item, graph)) for item in external]
    active = {key for item, names in below if item.enabled for key in (*_keys(item), *names)}
    if any("vendored" in feature for item in dependencies for feature in item.dormant) or any(
        item.crate.startswith("openssl") and not (item.enabled and item.platforms) for item in dependencies
    ):
        active.discard("openssl-src")  # it is locked for a feature or a target that is off
    covered = {name for key in active for name in known["covers"].get(key, "").split()}
    seen: set[tuple[str, bool, int]] = set()
    for item, names in sorted(below, key=lambda pair: pair[0].crate not in known["crates"]):
        entries = [(key, known["direct"].get(key, "")) for key in _keys(item)]
        for name in (name for name in names if name not in covered):
            bundled = known["bundled"].get(name)
            inside = bundled and not active.isdisjoint(bundled["by"].split())
            entries.append((name, bundled["needs"] if inside else known["crates"].get(name, "")))
        for name, specs in entries:
            if specs and (name, item.enabled, len(item.platforms)) not in seen:
                seen.add((name, item.enabled, len(item.platforms)))
                through = "" if name.partition("/")[0] == item.crate else f", which brings in {name}"
                line = re.search(rf"(?m)^(?:\[.*\.)?{re.escape(item.key)}\b", item.file.text)
                evidence = item.file.cite(f"depends on {item.crate}{through}", line or 1)
                platform = item.platforms[0] if len(item.platforms) == 1 else None
                yield from implied(item.file, specs, evidence, required=item.enabled, platform=platform)
    for file in dict.fromkeys(item.file for item in external if "ollama" in item.crate):
        yield from model_server(file, (item.crate for item in external if item.enabled))
