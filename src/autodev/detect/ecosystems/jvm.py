"""Java, Kotlin, Scala and Clojure: the JDK, the build tool, and other toolchains that plug-ins bring in."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from autodev.core.need import Detected, Need, Weight
from autodev.core.version import Constraint
from autodev.detect.base import detector, table, tool
from autodev.detect.dependencies import from_table, model_server
from autodev.detect.ecosystems import jvm_builds as builds
from autodev.detect.limits import first_files
from autodev.detect.pins import first_line
from autodev.detect.rules import stated
from autodev.detect.scope import is_side, mainly, own, source_files, upwards
from autodev.project.view import File, Project

SUFFIXES = "java kt scala sc groovy clj cljs cljc"
GRADLE = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
MILL = ("build.mill", "build.mill.scala", "build.mill.yaml", "build.sc")
CLOJURE: dict[str, str] = table("jvm")["clojure"]


@detector
def detect(project: Project) -> Iterator[Detected]:
    readers: list[tuple[list[File], Callable[[File], Iterator[Need]]]] = [
        (list(first_files(own(project, "pom.xml"))), _maven),
        (gradle_tops(project), _gradle),
        (_tops(own(project, "build.sbt", "build.properties")), _sbt),
        (_tops(own(project, *MILL)), _mill),
        ([file for file in first_files(own(project, *CLOJURE)) if not _is_namespace(file)], _clojure),
    ]
    at_top = [read for files, read in readers if any(not file.folder for file in files)]
    needs: list[Need] = []
    for files, read in readers:
        for file in files:
            # Another JVM build below the top one is a sample or a test, and Clojure's pom.xml is for releases.
            rival = bool(at_top) and (read not in at_top or (read is _maven and _clojure in at_top))
            main = not rival and (not is_side(file) or read in at_top or mainly(project, SUFFIXES))
            main = main and not (read is _gradle and _ports_c(file))
            needs += (need if main else replace(need, required=False, version=None, options=()) for need in read(file))
    if not any(need.required for need in needs) and mainly(project, SUFFIXES):
        needs += _without_build_tool(project)
    # Modules repeat their parent's findings, and the first of each is enough.
    first: dict[object, Need] = {}
    for need in needs:
        first.setdefault((need.name, need.version, need.required, need.options, need.evidence.weight), need)
    yield from first.values()
    yield from stated(project, "jvm") if needs else ()
    if pin := project.file(".java-version"):
        match = re.search(r"(?:^v?|[-@])(\d[\d._]*)", first_line(pin))
        if match and (version := Constraint.pinned(builds.modern(match[1]))):
            options = (("distribution", "graalvm"),) if "graal" in pin.text else ()
            yield tool("java", pin.cite(f"pins Java {version.text}", 1, Weight.PIN_FILE), version, options=options)
        else:
            pin.warn("no-version", 1, tool="Java")


def _ports_c(file: File) -> bool:
    """Whether a Gradle build in a subfolder only packs a C or C++ project for Android."""
    project = file.project
    manifests = (path for path in project.find("AndroidManifest.xml") if path.startswith(f"{file.folder}/"))
    return any(manifests) and mainly(project, "c cc cpp cxx") and not mainly(project, SUFFIXES)


def _is_namespace(file: File) -> bool:
    return file.name == "project.clj" and "defproject" not in file.text


def _tops(files: list[File]) -> list[File]:
    """One file for each build, whose subprojects lie below it."""
    tops: list[File] = []
    for file in files:
        if file.name == "build.properties":
            if "sbt.version" not in file.text or file.folder.rpartition("/")[2] != "project":
                continue
            file = file.beside("../build.sbt") or file
        if not any(not top.folder or f"{file.folder}/".startswith(f"{top.folder}/") for top in tops):
            tops.append(file)
    return tops


def gradle_tops(project: Project) -> list[File]:
    return _tops(sorted(own(project, *GRADLE), key=lambda file: (file.path.count("/"), file.name[0] != "s")))


def _mentions(*files: File) -> Iterator[Need]:
    """What the plug-ins and libraries named in these build files imply."""
    for file in filter(None, files):
        text = builds.without_comments(file).partition("<profiles>")[0]
        yield from from_table(file, "jvm", (word for word in table("jvm")["packages"] if word in text), "uses {}")
        if "org.openjfx" in text:
            yield tool("java", file.cite("uses JavaFX", "org.openjfx"), options=(("javafx", "true"),))
        if "ollama" in text:
            yield from model_server(file, re.findall(r"[a-z][a-z-]*", text))


def _maven(file: File) -> Iterator[Need]:
    yield from builds.maven(file)
    yield from _mentions(file)


def _gradle(top: File) -> Iterator[Need]:
    if any("flutter" in file.text for file in upwards(top, "pubspec.yaml")):
        return
    yield from builds.gradle(top)
    files = [*builds.gradle_scripts(top), top.beside("gradle/libs.versions.toml")]
    yield from _mentions(*files)


def _scala_version(file: File) -> Iterator[Need]:
    match = re.search(r'[sS]cala\w*\s*:?=\s*"([23]\.\d+\.\d+)"', builds.without_comments(file))
    if match and (runs_on := builds.jdk_for("scala", match[1])) and runs_on.spans[0].high:
        yield tool("java", file.cite(f"uses Scala {match[1]}, which runs on Java {runs_on.text}", match[0]), runs_on)


def _sbt(file: File) -> Iterator[Need]:
    build = file if file.name == "build.sbt" else file.beside("../build.sbt")
    wrapped = build.beside("sbt") or build.beside("sbtx")
    yield tool("sbt", file.cite("is an sbt build"), required=not wrapped)
    yield tool("java", file.cite("is an sbt build"))
    properties = build.beside("project/build.properties")
    match = re.search(r"sbt\.version *= *([\d.]+)", properties.text)
    if match and (runs_on := builds.jdk_for("sbt", match[1])):
        yield tool("java", properties.cite(f"uses sbt {match[1]}, which runs on Java {runs_on.text}", match), runs_on)
    yield from _scala_version(build)
    level = r'(?:"--?(?:release|java-output-version|source)(?:", *"|:)|tlJdkRelease *:= *Some\()([\d.]+)'
    for match in re.finditer(level, build.text):
        if not match[0].startswith('"-source:'):  # that one is a Scala version
            yield from builds.language_level(build, match[1], build.line_of(match))
    folder = build.beside("project").path
    yield from _mentions(build, *(other for other in own(file.project, "*.sbt", "*.scala") if other.folder == folder))


def _mill(file: File) -> Iterator[Need]:
    wrapped = file.beside("mill") or file.beside("millw")
    yield tool("mill", file.cite("is a Mill build"), required=not wrapped)
    yield tool("java", file.cite("is a Mill build"))
    yield from stated(file, "mill")
    yield from _scala_version(file)
    yield from _mentions(file)


def _clojure(file: File) -> Iterator[Need]:
    evidence = file.cite("describes a Clojure project")
    yield tool(CLOJURE[file.name], evidence)
    # Babashka is a native program, and starts a JVM only to fetch dependencies or to run Clojure.
    starts_jvm = file.name != "bb.edn" or re.search(r"deps\b|\(clojure", file.text) is not None
    yield tool("java", evidence, required=starts_jvm)
    yield from stated(file, "clojure")
    yield from _mentions(file)


def _without_build_tool(project: Project) -> Iterator[Need]:
    files = list(source_files(project, SUFFIXES))
    yield tool("java", files[0].cite("is source for the JVM"))
    if fx := next((file for file in files if "import javafx." in file.text), None):
        yield tool("java", fx.cite("uses JavaFX", "import javafx."), options=(("javafx", "true"),))
    if ant := next((file for file in own(project, "build.xml") if "<project" in file.text), None):
        yield tool("ant", ant.cite("is an Ant build"))
        return
    compilers = {"scala": "scala-cli", "sc": "scala-cli", "kt": "kotlinc", "groovy": "groovy", "clj": "clojure"}
    for suffix, file in {file.name.rpartition(".")[2]: file for file in reversed(files)}.items():
        if suffix in compilers:
            yield tool(compilers[suffix], file.cite("is built with no build tool"))
    for file in files:
        yield from stated(file, "jvm-source")
