"""Android: the parts of the SDK that a Gradle build names, also where React Native or Flutter drives that build."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autodev.core.need import Naming, Need
from autodev.core.version import Constraint, parse_version, row_for, show_version
from autodev.detect.base import detector, table, tool
from autodev.detect.ecosystems import jvm_builds as builds
from autodev.detect.ecosystems.javascript import dependencies
from autodev.detect.ecosystems.jvm import SUFFIXES, gradle_tops
from autodev.detect.limits import first
from autodev.detect.scope import mainly
from autodev.project.view import File, Project

MAX_SETTINGS = 100  # different ways in which one is written
PLUGIN = re.compile(r"com\.android\.(?:application|library|kotlin|tools\.build)")
MODULE = re.compile(r"\bcompileSdk|^[ \t]*android(?:Library)? *\{|plugin\W+com\.android\.", re.MULTILINE)
SETTINGS = {
    "platforms": r"compileSdk(?:Version)?",
    "build-tools": r"buildToolsVersion",
    "ndk": r"ndkVersion",
    "cmake": r"cmake *\{[^{}]*?\bversion",
}
SHAPES = {"platforms": r"\d\d", "build-tools": r"\d\d\.\d\.\d", "ndk": r"\d\d\.\d\.\d{7,8}", "cmake": r"\d\.\d+\.\d+"}
PLUGIN_VERSION = re.compile(
    r"""com\.android\.(?:tools\.build:gradle:|(?:application|library)["']\)? +version[ (]+)(.{1,100})"""
)


@detector
def detect(project: Project) -> Iterator[Need]:
    for top in gradle_tops(project):
        scripts = builds.gradle_scripts(top)
        module = next((file for file in scripts if MODULE.search(builds.without_comments(file))), None)
        catalog = top.beside("gradle/libs.versions.toml")
        if module and any(PLUGIN.search(file.text) for file in (*scripts, catalog)):
            driver = _driver(top, scripts)
            # The android/ of a React Native or Flutter library is built only as part of an application.
            part = top.folder.endswith("android") and (top.beside("../package.json") or top.beside("../pubspec.yaml"))
            required = bool(driver) or not top.folder or (mainly(project, SUFFIXES) and not part)
            needs = [*_sdk(top, module, scripts, driver)]
            # The JVM's detector leaves these folders alone. Flutter writes Gradle's wrapper itself.
            needs += [need for need in builds.gradle(top) if need.name == "java"] if driver else []
            yield from needs if required else [replace(needs[0], required=False)]


def _driver(top: File, scripts: list[File]) -> File | None:
    """The manifest of the React Native or Flutter application whose android/ this is. A library has none."""
    if top.folder.rpartition("/")[2] != "android" or not any("com.android.application" in f.text for f in scripts):
        return None
    pubspec, package = top.beside("../pubspec.yaml"), top.beside("../package.json")
    if "flutter" in pubspec.yaml()["dependencies"]:
        return pubspec
    return package if "react-native" in package.json()["dependencies"] else None


def _sdk(top: File, module: File, scripts: list[File], driver: File | None) -> Iterator[Need]:
    text, names = "\n".join(map(builds.without_comments, scripts)), builds.gradle_names(top)
    parts = {part: _values(top, setting, SHAPES[part], text, names) for part, setting in SETTINGS.items()}
    react = _react_native(driver)
    plugin = _plugin_version(top, text, names) or react.get("plugin", "")
    # Where the plugin's version cannot be read, the NDK and CMake are those of a recent one.
    defaults = row_for(table("platforms")["android-plugin"], plugin or "8.8") | react
    flutter = driver is not None and not react
    inherited = [part for part in ("platforms", "ndk") if flutter and re.search(rf"flutter\.{SETTINGS[part]}", text)]
    native = "externalNativeBuild" in text or bool(inherited) or bool(react)
    wanted = {"platforms": bool(react), "ndk": native and "ndk" not in inherited, "cmake": native}
    for part in (part for part, used in wanted.items() if used and not parts[part]):
        parts[part] = [defaults[part]]
    # The plugin ignores build tools older than its own.
    if plugin and not any(parse_version(v) >= parse_version(defaults["build-tools"]) for v in parts["build-tools"]):
        parts["build-tools"] = defaults["build-tools"].split()
    options = [(part, version) for part, versions in parts.items() for version in versions]
    options += [("from-flutter", part) for part in inherited]
    level = f" {max(parts['platforms'])}" if parts["platforms"] else ""
    evidence = module.cite(f"builds for Android{level and ' API'}{level}", "compileSdk")
    yield Need(Naming.FEATURE, "android", evidence, options=tuple(options))
    if plugin:
        # React Native's plugin asks Gradle for exactly this toolchain.
        java = (Constraint.pinned if react else Constraint.floor)(defaults["java"])
        yield tool("java", module.cite(f"uses the Android plugin {plugin}, which needs Java {defaults['java']}"), java)


def _react_native(driver: File | None) -> dict[str, str]:
    if not driver or driver.name != "package.json":
        return {}
    version = dependencies(driver).get("react-native", "").lstrip("^~>= ")
    return dict(row_for(table("platforms")["react-native"], version if parse_version(version) else "1"))


def _plugin_version(top: File, text: str, names: dict[str, str]) -> str:
    written = first(top, list(dict.fromkeys(PLUGIN_VERSION.findall(text))), MAX_SETTINGS, "settings")
    catalog = top.beside("gradle/libs.versions.toml").toml()
    for entry in (*catalog["plugins"].entries.values(), *catalog["libraries"].entries.values()):
        if PLUGIN.match(entry["id"].text or entry["module"].text or entry["group"].text or entry.text):
            written.append(entry["version"]["ref"].text or entry["version"].text or entry.text.rpartition(":")[2])
    found = (builds.gradle_value(each, r"\d\.\d+(?:\.\d+)?", text, names) for each in written)
    return show_version(parse_version(next(filter(None, found), ""))[:2])


def _values(top: File, setting: str, shape: str, text: str, names: dict[str, str]) -> list[str]:
    """Every version that the scripts give a setting, oldest first."""
    every = re.findall(rf"\b{setting}\b[ =(]*(?:\{{\s*version *= *)?(.{{1,200}})", text)
    written = first(top, list(dict.fromkeys(every)), MAX_SETTINGS, "settings")
    found = {builds.gradle_value(each, shape, text, names) for each in written if not each.startswith("flutter.")}
    return sorted(found - {""}, key=parse_version)
