"""Maven and Gradle builds: their wrappers, and the JDKs that they ask for and can run on."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from autodev.core.need import Need, Weight
from autodev.core.version import Constraint, Span, parse_version
from autodev.detect import ranges
from autodev.detect.base import table, tool
from autodev.detect.caps import Cap, ceiling, needs, runs_on
from autodev.detect.limits import first_files
from autodev.detect.pins import constraint
from autodev.detect.rules import stated
from autodev.detect.scope import own, upwards
from autodev.project.view import File

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

LEVELS = ("maven.compiler.release", "maven.compiler.source", "maven.compiler.target", "java.version", "jdk.version")
GRADLE_JAVA = re.compile(
    r"""( JavaLanguageVersion\.of\( | jvmToolchain\(
        | (?:(?:source|target)Compatibility | options\.release | jvmTarget) (?:\ *= | \.set\( | \ )
        ) (.{1,200})""",
    re.VERBOSE,
)
# `group:artifact:1.2`, `id("plug.in") version "1.2"` and `kotlin("jvm") version "1.2"`.
GRADLE_VERSION = re.compile(r"""[:"']([\w.-]+)(?::|["']\)? +version +["'])(\d[\d.]*)""")
GRADLE_6 = re.compile(r"""(?m)^[ \t]*(compile|runtime|testCompile|testRuntime)[ (]+(?:["']|group\b|project\(|files)""")
# The first JDK whose compiler refuses each old language level.
DROPPED = {5: 9, 6: 12, 7: 20}


def modern(text: str) -> str:
    """Java 1.8 is Java 8, and updates are not chosen between."""
    return re.sub(r"(?<![\d.])(?:1[._](?=[5-9]))?(\d+)(?:[._u-]\d+)*", r"\1", text)


def without_comments(file: File) -> str:
    """The text with its lines in place."""
    return re.sub(r"(?m)^[ \t]*(?://|/?\*|;).*", "", file.text)


def jdk_for(name: str, version: str) -> Constraint | None:
    """The JDKs that this version of Gradle, sbt or Scala runs on."""
    return runs_on("jvm", name, Constraint.pinned(version)) if parse_version(version) else None


def _caps(file: File, versions: dict[str, str]) -> Iterator[Need]:
    """What the compiler plug-ins that a build file uses allow. `versions` are by artifact, plug-in or property."""
    for name, row in table("jvm")["plug-ins"].items():
        version = next(filter(parse_version, (versions.get(key, "") for key in row["named"].split())), "")
        if version and row["word"] in file.text:
            if below := ceiling(jdk_for(name, version), 1):
                why = f"uses {row['title'].format(version[:20])}, which does not support Java {below[0]} or later"
                yield from needs("java", [Cap(below, file, why, row["word"])])
            versions = versions | dict.fromkeys(row.get("overrides", "").split(), "")


def language_level(file: File, text: str, at: str | int) -> Iterator[Need]:
    if version := parse_version(modern(text)):
        ceiling = (DROPPED[version[0]],) if version[0] in DROPPED else ()
        shown = f">={version[0]}, <{ceiling[0]}" if ceiling else f">={version[0]}"
        yield tool(
            "java", file.cite(f"compiles for Java {version[0]}", at), Constraint((Span(version, ceiling),), shown)
        )


def _properties(file: File) -> dict[str, str]:
    roots = (root for other in upwards(file, "pom.xml") if (root := other.xml()) is not None)
    listed = [(item.tag, (item.text or "").strip()) for root in roots for item in root.findall("properties/*")]
    return dict(reversed(listed))


def maven(file: File) -> Iterator[Need]:
    wrapper = next(upwards(file, "mvnw"), None)
    wrapped = wrapper is not None and bool(wrapper.beside(".mvn/wrapper/maven-wrapper.properties"))
    yield tool("java", file.cite("is a Maven build"))
    yield tool("mvn", file.cite("is a Maven build"), required=not wrapped)
    root = file.xml()
    if root is None:
        return
    properties = _properties(file)

    def value(element: "Element") -> str:
        text = (element.text or "").strip()
        for _ in range(4):
            text = re.sub(r"\$\{([\w.-]+)\}", lambda name: properties.get(name[1], name[0]), text[:200])
        return "" if "${" in text else text

    # Profiles are left out: they are for releases, or are chosen by the JDK in use.
    for element in root.findall("build//requireJavaVersion/version"):
        if version := constraint(file, "Java", modern(value(element)), ranges.intervals):
            yield tool("java", file.cite(f"enforces Java {version.text}", "<requireJavaVersion"), version)
    for element in root.findall("build//requireMavenVersion/version") + root.findall("prerequisites/maven"):
        if not wrapped and (version := constraint(file, "Maven", value(element), ranges.intervals)):
            yield tool("mvn", file.cite(f"enforces Maven {version.text}", "<requireMavenVersion"), version)
    for element in root.findall("build//toolchains/jdk/version") + root.findall("build//jdkToolchain/version"):
        if version := constraint(file, "Java", modern(value(element)), Constraint.pinned, ranges.intervals):
            yield tool("java", file.cite(f"asks for a Java {version.text} toolchain", "oolchain"), version)
    levels = [element for element in root.findall("properties/*") if element.tag in LEVELS]
    for plugin in root.iterfind("build//plugin[artifactId='maven-compiler-plugin']"):
        levels += [element for element in plugin.iter() if element.tag in ("release", "source", "target")]
    for element in levels:
        yield from language_level(file, value(element), f"<{element.tag}>")
    paths = ("parent", "dependencies/dependency", "dependencyManagement//dependency", "build//plugin")
    parts = (part for path in paths for part in root.findall(path))
    versions = {part.findtext("artifactId", ""): value(each) for part in parts for each in part.findall("version")}
    yield from _caps(file, properties | versions)


def gradle_names(top: File) -> dict[str, str]:
    """Values that build scripts can name: properties, and the version catalog's versions."""
    names = dict(re.findall(r"(?m)^([\w.-]+) *= *(\S+)", top.beside("gradle.properties").text))
    names |= {
        name: spec.text for name, spec in top.beside("gradle/libs.versions.toml").toml()["versions"].entries.items()
    }
    return {re.sub(r"[\W_]", "", name).lower(): text for name, text in names.items()}


def gradle_value(expression: str, shape: str, text: str, names: dict[str, str], depth: int = 0) -> str:
    """The version of this shape in `21`, `JavaVersion.VERSION_1_8`, `javaVersion` or `libs.versions.jdk.get()`."""
    if literal := re.search(rf"""(?:VERSION_|JVM_|android-|^|[\s("'])({shape})""", expression):
        return literal[1]
    plain = re.sub(r"libs\.versions\.|\.get\(.*|\.to[A-Z].*|project\.|rootProject\.", "", expression)
    for name in re.findall(r"[A-Za-z][\w.-]*", plain)[:5]:
        if known := names.get(re.sub(r"[\W_]", "", name).lower()):
            return gradle_value(known, shape, "", {})
        assigned = re.finditer(rf"""\b{re.escape(name.rpartition(".")[2])}(?:: \w+)?["']? *[=:] *(.+)""", text)
        values = (gradle_value(each[1][:200], shape, text, names, depth + 1) for each in islice(assigned, 4))
        if depth < 2 and (value := next(filter(None, values), "")):
            return value
    return ""


def gradle_scripts(top: File) -> list[File]:
    prefix = f"{top.folder}/" if top.folder else ""
    scripts = own(top.project, "*.gradle", "*.gradle.kts")
    plugins = (path for path in top.project.find("*.kt", "*.groovy") if re.search(r"(?:buildSrc|build-logic)/", path))
    return list(
        first_files([file for file in (*scripts, *map(top.project.file, plugins)) if file.path.startswith(prefix)])
    )


def _removed_features(top: File) -> Iterator[Need]:
    """With no wrapper to name the version, the scripts show when they were written."""
    for file in gradle_scripts(top):
        if match := GRADLE_6.search(file.text):
            why = f"uses the {match[1]} configuration, which Gradle 7 removed"
            yield from needs("gradle", [Cap((7,), file, why, match)])
            yield from needs("java", [Cap(ceiling(jdk_for("gradle", "6.9"), 1), file, why, match)])
            return


def gradle(top: File) -> Iterator[Need]:
    yield tool("java", top.cite("is a Gradle build"))
    wrapper = top.beside("gradle/wrapper/gradle-wrapper.properties")
    match = re.search(r"gradle-(\d+(?:\.\d+)*)", wrapper.text)
    wrapped = bool(match and top.beside("gradlew") and wrapper.beside("gradle-wrapper.jar"))
    if match and (jdks := jdk_for("gradle", match[1])):
        why = f"uses Gradle {match[1]}, which runs on Java {jdks.text}"
        yield tool("java", wrapper.cite(why, match, Weight.PIN_FILE), jdks)
    if match:
        major = Constraint.pinned(match[1].partition(".")[0])
        yield tool("gradle", wrapper.cite(f"uses Gradle {match[1]}", match), major, required=not wrapped)
    else:
        yield tool("gradle", top.cite("is a Gradle build with no wrapper"))
        yield from _removed_features(top)
    yield from stated(top, "gradle")
    names = gradle_names(top)
    toolchains: list[Need] = []
    for file in gradle_scripts(top):
        text = without_comments(file)
        yield from _caps(file, names | dict(GRADLE_VERSION.findall(text)))
        for match in GRADLE_JAVA.finditer(text):
            number = modern(gradle_value(match[2], r"\d[\d._]*", text, names))
            line = text.count("\n", 0, match.start()) + 1
            if not (number.isascii() and number.isdigit() and len(number) < 3 and int(number) >= 5):
                continue
            if match[1].startswith(("Java", "jvmToolchain")):
                evidence = file.cite(f"asks for a Java {number} toolchain", line)
                toolchains.append(tool("java", evidence, Constraint.pinned(number)))
            else:
                yield from language_level(file, number, line)
    # Gradle wants exactly the toolchain's version. Of several, the newest can at least compile for the others.
    yield from sorted(toolchains, key=lambda need: need.version.pin if need.version else ())[-1:]
