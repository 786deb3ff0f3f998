import pytest

from autodev.detect.ecosystems import jvm
from support.detecting import found


def pom(body=""):
    return {"pom.xml": f'<project xmlns="urn:pom">{body}</project>'}


def wrapper(version):
    properties = f"distributionUrl=gradle-{version}-bin.zip"
    return {
        "gradlew": "",
        "gradle/wrapper/gradle-wrapper.properties": properties,
        "gradle/wrapper/gradle-wrapper.jar": b"\0",
    }


def jdks(view):
    """The long-term releases that meet every finding."""
    versions = [need.version for need in jvm.detect(view) if need.name == "java" and need.version]
    return [number for number in (8, 11, 17, 21, 25) if all(version.allows(str(number)) for version in versions)]


@pytest.mark.parametrize(
    ("files", "tools"),
    [
        (pom(), "mvn"),
        (pom() | {"mvnw": "", ".mvn/wrapper/maven-wrapper.properties": ""}, ""),
        ({"build.gradle": ""}, "gradle"),
        ({"build.gradle": ""} | wrapper("8.5"), ""),
        ({"build.gradle": "", "src/test/resources/pom.xml": "", "plugin/it/pom.xml": ""}, "gradle"),
        ({"build.sbt": "", "project/plugins.sbt": '"sbt-scalajs"\n"sbt-scala-native"'}, "sbt node clang"),
        ({"build.sbt": "", "project/plugins.sbt": '// "sbt-scalajs"'}, "sbt"),
        ({"project/build.properties": "sbt.version=1.10.0"}, "sbt"),
        ({"build.mill": "object a extends ScalaJSModule"}, "mill node"),
        ({"build.mill": "", "mill": ""}, ""),
        ({"deps.edn": "{}"} | pom(), "clojure"),
        ({"project.clj": "(defproject a)"}, "lein"),
        ({"deps.edn": "{}", "src/a/project.clj": "(ns a.project)"}, "clojure"),
        ({"bb.edn": "{:deps {}}"}, "bb"),
        ({"a.scala": "//> using platform native"}, "scala-cli clang"),
        ({"Main.kt": ""}, "kotlinc"),
        ({"Main.java": "", "build.xml": "<project/>"}, "ant"),
        ({"Main.java": ""}, ""),
    ],
)
def test_build_tools(project, files, tools):
    assert found(project(files)).keys() == {f"cmd:{name}" for name in ["java", *tools.split()]}


def test_babashka_alone_needs_no_jdk(project):
    assert found(project({"bb.edn": '{:min-bb-version "1.3.0"}'})) == {"cmd:bb": ">=1.3.0"}


def test_a_mobile_app_s_android_folder_is_not_the_build(project):
    assert "cmd:java" not in found(project({"android/build.gradle": "", "a.js": ""}))


ENFORCER = "<build><rules><requireJavaVersion><version>%s</version></requireJavaVersion></rules></build>"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (pom("<properties><maven.compiler.release>21</maven.compiler.release></properties>"), [21, 25]),
        (pom("<properties><maven.compiler.source>1.7</maven.compiler.source></properties>"), [8, 11, 17]),
        (pom("<properties><v>25</v></properties>" + ENFORCER % "${v}"), [25]),
        (pom(ENFORCER % "[1.8.0,12)"), [8, 11]),
        (pom(f"<profiles><profile>{ENFORCER % '25'}</profile></profiles>"), [8, 11, 17, 21, 25]),
        ({"build.gradle": ""} | wrapper("7.6.1"), [8, 11, 17]),
        ({"build.gradle": ""} | wrapper("8.10"), [8, 11, 17, 21]),
        ({"build.gradle": ""} | wrapper("9.1.0"), [17, 21, 25]),
        ({"build.gradle": "sourceCompatibility = JavaVersion.VERSION_17"}, [17, 21, 25]),
        ({"build.gradle.kts": "kotlin { jvmToolchain(17) }"}, [17]),
        ({"build.gradle": "JavaLanguageVersion.of(java_version)", "gradle.properties": "java_version=21"}, [21]),
        ({"build.gradle": "def v = 11\nJavaLanguageVersion.of(v)"}, [11]),
        (
            {
                "build.gradle.kts": "jvmToolchain(libs.versions.jdk.get().toInt())",
                "gradle/libs.versions.toml": "[versions]\njdk = '25'",
            },
            [25],
        ),
        ({"build.gradle": "", "buildSrc/src/main/kotlin/Rules.kt": "jvmToolchain(21)"}, [21]),
        ({"build.sbt": "", "project/build.properties": "sbt.version=1.8.2"}, [8, 11, 17]),
        ({"build.sbt": 'scalaVersion := "2.13.8"'}, [8, 11, 17]),
        ({"build.sbt": 'scalacOptions ++= Seq("-release:17", "-source:3.3")'}, [17, 21, 25]),
        ({"build.mill": "//| mill-jvm-version: temurin:21"}, [21]),
        ({"a.scala": "//> using jvm 17"}, [17]),
        ({".java-version": "temurin64-1.8.0.392"}, [8]),
    ],
)
def test_jdk_versions(project, files, expected):
    assert jdks(project(files)) == expected


def test_a_driver_needs_the_server_that_the_settings_name(project):
    files = pom("<groupId>org.postgresql</groupId>")
    settings = {"src/main/resources/application.properties": "url=jdbc:postgresql://localhost/app"}
    assert "service:postgresql" in found(project(files), required=False)
    assert "service:postgresql" in found(project(files | settings))


@pytest.mark.parametrize("text", ["{:deps {olical/cljs-test-runner {}}}", "{:compiler {:target :nodejs}}"])
def test_clojurescript_that_runs_on_node_needs_it(project, text):
    assert "cmd:node" in found(project({"deps.edn": text}))
    assert "cmd:node" not in found(project({"deps.edn": "{:deps {org.clojure/clojurescript {}}}"}))
