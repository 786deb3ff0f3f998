"""Needs of small and loosely kept projects, through every detector."""

import subprocess

import pytest

from autodev.core.need import Evidence, Naming, Need, Weight
from autodev.core.step import Phase
from autodev.detect.run import detect
from autodev.detect.workflow import find
from autodev.resolve import names
from support.detecting import found

GO = {"go.mod": "module a\n", "main.go": "package main\n"}
PYTHON = {"requirements.txt": "django\n", "a.py": ""}
C = {"a.c": "int main(void) {}\n"}
AUDIO = "sudo apt-get install libjack-dev libasound2-dev libpulse-dev libsndio-dev"
CRATE = (
    '[package]\nname = "a"\n[dependencies]\nalsa = { version = "1", optional = true }\n[features]\nplay = ["alsa"]\n'
)


def job(*steps):
    lines = "".join(f"      - {'uses' if '@v' in step[-3:] else 'run'}: {step}\n" for step in steps)
    return {".github/workflows/ci.yml": f"on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n{lines}"}


def titled(title, *steps):
    return {path: text.replace("  test:\n", f"  build:\n    name: {title}\n") for path, text in job(*steps).items()}


def readme(*commands):
    return {"README.md": "# A\n\n## Getting started\n\n```sh\n" + "\n".join(commands) + "\n```\n"}


def cmake(text):
    return C | {"CMakeLists.txt": f"project(a)\n{text}\n"}


def node(package, code):
    return {"package.json": f'{{"dependencies": {{"{package}": "*"}}}}', "src/start.js": code}


def gems(lock):
    return {"Gemfile": "", "Gemfile.lock": lock}


GORM = {
    "go.mod": "module a\nrequire gorm.io/driver/postgres v1.5.6\n",
    "db/open.go": 'import "gorm.io/driver/postgres"\nvar db, _ = gorm.Open(postgres.Open(dsn))',
}
MYSQL = "mysql.createConnection({\n  host: 'localhost',\n})"
FALLBACK = cmake("find_package(fmt QUIET)\nif(NOT fmt_FOUND)\nFetchContent_Declare(fmt URL f.tar)\nendif()")
REQUIRED = [
    ("cmd:goose", GO | job("go install example.org/goose/v3/cmd/goose@latest", "go test ./...")),
    ("cmd:jet", GO | job("go install example.org/cmd/jet@latest", "jet -path gen", "go test ./...")),
    ("cmd:cargo-hakari", job("cargo install cargo-hakari", "cargo hakari generate", "cargo test")),
    ("cmd:wasmtime", GO | job("curl -L https://github.com/a/wasmtime/releases/download/1/w.tar", "go test")),
    ("cmd:node", GO | job("actions/setup-node@v4", "go test ./...")),
    ("cmd:git-lfs", GO | job("git lfs pull", "go test ./...")),
    ("cmd:git-lfs", GO | {".gitattributes": "*.bin filter=lfs diff=lfs\n"}),
    ("cmd:migrate", GO | {"Makefile": "test:\n\tgo test\nmigrate-up:\n\tmigrate -path db up\n"}),
    ("cmd:sqlc", GO | readme("git clone URL", "sqlc generate")),
    ("cmd:ffmpeg", PYTHON | {"README.md": "# A\n\n## Requisitos\n\n- FFmpeg\n"}),
    ("cmd:bats", GO | {"scripts/install-test-deps.sh": "apt-get install bats\n"}),
    ("cmake:fmt", FALLBACK),
    ("cmake:fmt", cmake("FetchContent_Declare(fmt URL f.tar FIND_PACKAGE_ARGS)")),
    ("cmake:fmt", cmake("CPMFindPackage(NAME fmt VERSION 10)")),
    (
        "pc:fmt",
        C | {"meson.build": "d = dependency('fmt', required: false)\nif not d.found()\nsubproject('fmt')\nendif"},
    ),
    ("lib:gdal", PYTHON | {"site_a/settings.py": "INSTALLED_APPS = ['django.contrib.gis']\n"}),
    ("lib:vips", {"Gemfile": "", "config/application.rb": "config.active_storage.variant_processor = :vips\n"}),
    ("cmd:pdftoppm", PYTHON | {"a.py": "line = ['pdftoppm', '-png', name]\nsubprocess.run(line)\n"}),
    ("cmd:ffmpeg", GO | {"cut.go": 'exec.Command("ffmpeg", args...)'}),
    ("lib:sodium", {"A.java": 'Native.load("sodium", Sodium.class);'}),
    ("lib:SDL2", {"A.cs": '[DllImport("SDL2")]'}),
    ("lib:vlc", {"a.js": "koffi.load('libvlc.so.5')"}),
    ("lib:snappy", {"src/lib.rs": '#[link(name = "snappy")]'}),
    ("cmd:cc", C | {"Makefile": "all:\n\t$(CC) a.c\n"}),
    ("cmd:cc", {"week1/a.cpp": ""}),
    ("cmd:node", {"package.json": '{"engines": {"node": "22.x"}}'}),
    ("cmd:gfortran", {"heat.f90": "program heat\nend program\n"}),
    ("cmd:octave", {"fit.m": "function y = fit(x)\nend\n"}),
    ("pc:alsa", {"Cargo.toml": CRATE} | job("cargo test --features play")),
    ("pc:alsa", {"Cargo.toml": CRATE} | job("cargo test --all-features")),
    ("cmd:goose", GO | {"db/migrations/1_a.sql": "-- +goose Up\n"}),
    ("cmd:sqlx", {"Cargo.toml": '[dependencies]\nsqlx = "0.8"\n', "migrations/1_a.sql": ""}),
    ("cmd:bats", GO | job("git clone https://github.com/bats-core/bats-core.git", "go test")),
    ("cmd:R", GO | {"fit.go": 'exec.Command("Rscript", "fit.R")', "tools/fit.R": ""}),
    ("cmd:mvn", {"demo/pom.xml": "<project/>", "demo/src/main/java/com/example/demo/A.java": ""}),
    ("lib:gdal", PYTHON | {"manage.py": "", "map_example/settings.py": "APPS = ['django.contrib.gis']"}),
    ("pc:sdl2", {"a.c": '#include "SDL.h"', "sdl/include/SDL.h": "", "sdl/lib/SDL2.lib": ""}),
    ("cmd:mpicc", {"heat.f90": "program heat\nuse mpi\nend program\n"}),
    ("cmd:ant", {"app/build.xml": "<project/>", "app/src/A.java": ""}),
    ("pc:glut", {"a.c": "#ifdef __APPLE__\n#include <GLUT/glut.h>\n#else\n#include <GL/glut.h>\n#endif\n"}),
    ("pc:x11", {"a.c": "#if defined(_WIN32)\n#elif defined(__linux__)\n#include <X11/Xlib.h>\n#endif\n"}),
    ("cmd:snakemake", {"workflow/Snakefile": "rule all:\n"}),
    ("pc:gtest", {"build.gradle": 'apply plugin: "cpp"', "src/a.cpp": "#include <gmock/gmock.h>"}),
    ("pc:sdl2", {"SConstruct": "Program('a.c')", "a.c": "#include <SDL2/SDL.h>"}),
    ("cmd:nasm", GO | titled("Debug and release builds", "sudo apt-get install nasm", "go test ./...")),
    ("apt:libasound2-dev", C | job(AUDIO, "make test")),
    ("service:mongodb", node("mongoose", "mongoose.connect('mongodb://localhost/a')")),
    ("service:mongodb", node("mongoose", "") | readme("export URI=mongodb://localhost:27017/a")),
    ("service:mysql", node("mysql", MYSQL)),
    ("service:postgresql", node("pg", "new Pool({\n  user: 'a',\n  host: 'localhost',\n})")),
    ("service:redis", node("redis", "redis.createClient()")),
    ("service:mysql", {"a.php": "<?php new PDO('mysql:host=localhost;dbname=a');"}),
    ("service:mysql", {"a.php": "<?php $server = 'localhost';\n$c = new mysqli($server);"}),
    ("service:mysql", {"A.java": 'connect("jdbc:mysql://localhost:3306/a");'}),
    ("service:mysql", {"a.py": "import mysql.connector\nmysql.connector.connect(host='localhost')"}),
    ("service:mysql", {"requirements.txt": "flask-mysqldb", "a.py": "app.config['MYSQL_HOST'] = 'localhost'"}),
    ("service:postgresql", GO | {"Makefile": "db:\n\tdocker run -p 5432:5432 postgres\nURL=postgres://localhost/a"}),
    ("feature:karma-chrome", node("karma", "") | {"karma.conf.js": "browsers: ['ChromeHeadless']"}),
    ("cmd:qemu-system-i386", C | {"Makefile": "k:\n\tcc a.c\nrun:\n\tqemu-system-i386 k\n", "k.ld": ""}),
    ("cmd:micromamba", {"a.py": ""} | readme("conda create -n a python=3.8")),
    ("cmd:msgfmt", PYTHON | {"de.po": ""} | readme("python manage.py compilemessages")),
    ("cmd:ffmpeg", {"requirements.txt": "streamlit", "packages.txt": "ffmpeg\n"}),
    ("cmd:pdflatex", {"a.Rmd": "---\noutput:\n  pdf_document: default\n---\n"}),
    ("cmd:bison", cmake("find_package(BISON)\nBISON_TARGET(p p.y p.c)")),
    ("pc:zlib", cmake("find_package(ZLIB)\ninclude_directories(${ZLIB_INCLUDE_DIRS})")),
    ("pc:zlib", cmake("add_executable(a a.c)") | {"a.c": "#include <zlib.h>"}),
    ("pc:libmariadb", C | {"Makefile": "all:\n\tgcc a.c `mysql_config --libs`\n"}),
    ("cmd:avr-gcc", {"a.c": "#include <avr/io.h>"}),
    ("cmd:arm-none-eabi-gcc", {"a.cpp": '#include "mbed.h"'}),
    ("cmd:tesseract", {"a.py": "import pytesseract"}),
    ("cmd:pg_config", {"requirement.txt": "psycopg2", "a.py": ""}),
    ("cmd:micromamba", {"requirements.txt": "# $ conda create --name <env> --file <this file>", "a.py": ""}),
    ("pc:lapack", {"Makefile": "a:\n\t$(FC) a.f90 -llapack\n", "a.f90": "program a\nend\n"}),
    ("service:mongodb", node("mongoose", "mongoose\n  .connect(process.env.URI)")),
    ("service:postgresql", GORM),
    ("lib:udunits2", {"a.R": "library(sf)"}),
    ("pc:glu", cmake("add_library(glew glew/glew.c)") | {"glew/GL/glew.h": "#  include <GL/glu.h>"}),
    ("cmd:tsc", {"a.ts": "const a = 1"}),
]
NOT_REQUIRED = [
    ("service:mongodb", node("mongoose", "mongoose.connect(uri)") | {".env.example": "URI=mongodb+srv://a"}),
    ("service:postgresql", GORM | {"db/other.go": "gorm.Open(sqlite.Open(path))"}),
    ("pc:zlib", cmake('option(Z "" OFF)') | {"z.c": "#include <zlib.h>"}),
    ("service:mongodb", node("mongoose", "mongoose.connect('mongodb://db.example.org/a')")),
    ("service:mongodb", node("mongoose", "// mongodb://localhost/a")),
    ("service:mysql", node("mysql", MYSQL) | {"config.js": "url = 'sqlite:///a.db'"}),
    ("service:mysql", node("mysql", "") | {"scripts/import.js": MYSQL}),
    ("service:mysql", {"a.php": "<?php new PDO($file ? 'sqlite:a' : 'mysql:host=db');"}),
    ("cmd:ffmpeg", PYTHON | {"packages.txt": "ffmpeg\n"}),
    ("cmd:golangci-lint", GO | job("go install example.org/golangci-lint@latest", "golangci-lint run", "go test")),
    ("cmd:jet", GO | job("go install example.org/cmd/jet@latest", "go test ./...")),
    ("cmd:python3", GO | job("actions/setup-python@v5", "pip install pre-commit", "go test ./...")),
    ("cmd:sqlc", GO | readme("brew install a", "sqlc generate")),
    ("cmake:fmt", cmake("find_package(fmt QUIET)\nif(NOT fmt_FOUND)\nadd_subdirectory(fmt)\nendif()")),
    ("lib:gdal", PYTHON | {"site_a/settings.py": "# 'django.contrib.gis',\n"}),
    ("cmd:ffmpeg", GO | {"scripts/demo.go": 'exec.Command("ffmpeg", args...)'}),
    ("lib:user32", {"A.cs": '[DllImport("user32")]'}),
    ("lib:winusb.dll", {"A.cs": '[DllImport("winusb.dll")]'}),
    ("cmd:octave", {"View.m": "@implementation View\n@end\n"}),
    ("cmd:node", {"index.html": "", "app.js": "console.log(1)"}),
    ("pc:alsa", {"Cargo.toml": CRATE} | job("cargo test")),
    ("apt:libjack-dev", C | job(AUDIO, "make test")),
    ("cmd:goose", GO | {"db/migrations/1_a.sql": "-- +goose Up\n", "db/up.go": 'import "github.com/pressly/goose"'}),
    ("cmd:mvn", GO | {"demo/pom.xml": "<project/>", "demo/A.java": "", "demo/B.java": ""}),
    ("cmd:node", GO | {"run.go": 'exec.Command("node", file)'}),
    ("pc:zlib", {"a.c": "#ifdef SMALL\n#else\n#include <zlib.h>\n#endif\n"}),
    ("pc:zlib", {"a.c": "#ifndef _WIN32\n#else\n#include <zlib.h>\n#endif\n"}),
    ("cmd:nasm", GO | titled("Make a release", "sudo apt-get install nasm", "go build")),
    ("cmd:gh", GO | {".devcontainer.json": '{"features": {"example.org/features/github-cli:1": {}}}'}),
    ("cmd:lychee", GO | {"Makefile": "test:\n\tgo test\n\tlychee README.md\n"}),
    ("cmd:shellcheck", GO | {"Makefile": "test:\n\tgo test\ncheck:\n\tshellcheck a.sh\n"}),
    ("cmd:java", cmake("") | {"droid/build.gradle": "", "droid/app/AndroidManifest.xml": ""}),
]


@pytest.mark.parametrize(("need", "files"), REQUIRED)
def test_required(project, need, files):
    assert need in found(project(files))


@pytest.mark.parametrize(("need", "files"), NOT_REQUIRED)
def test_not_required(project, need, files):
    assert need not in found(project(files))


def test_a_library_that_the_build_can_download_is_only_a_hint(project):
    assert [need.evidence.weight for need in detect(project(FALLBACK)) if need.name == "fmt"] == [Weight.HINT]


def test_a_notebook_s_imports_are_its_packages(project):
    cells = '{"cells": [{"source": ["import os\\n", "import numpy as np\\n", "from sklearn.svm import SVC"]}]}'
    packages = {name for need in detect(project({"a.ipynb": cells})) for name in need.values("package")}
    assert packages == {"notebook", "numpy", "scikit-learn"}


@pytest.mark.parametrize("naming", [Naming.APT, Naming.PACMAN, Naming.CMAKE, Naming.PKG_CONFIG])
def test_a_name_that_nixpkgs_has_exactly(naming):
    assert names.candidates(Need(naming, "spirv-headers", Evidence("", None, "")))[0] == "spirv-headers"


def test_the_tests_run_with_the_features_of_ci(project):
    files = {"Cargo.toml": CRATE, "tests/a.rs": ""} | job("cargo test --features play --verbose")
    assert find(project(files))[-1].command == "cargo test --features play"


@pytest.mark.parametrize(("programs", "passes"), [([0, 0], True), ([0, 1], False), ([], False)])
def test_cmake_s_test_programs_run_without_add_test(project, programs, passes):
    made = project(cmake("add_executable(${PROJECT_NAME}_tests tests/a.c)") | {"tests/a.c": "assert(1);"})
    (step,) = (step for step in find(made) if step.phase is Phase.TEST)
    (made.root / "build").mkdir()
    for number, status in enumerate(programs):
        (made.root / f"build/a_test{number}").write_text(f"#!/bin/sh\nexit {status}\n")
        (made.root / f"build/a_test{number}").chmod(0o755)
    assert (subprocess.run(["bash", "-c", step.command], cwd=made.root, capture_output=True).returncode == 0) == passes


@pytest.mark.parametrize(
    ("files", "tool", "cap"),
    [
        ({"requirements.txt": "Django>=3.1,<3.2\n"}, "python3", "<3.12"),
        ({"requirements.txt": "matplotlib==3.3.4\n"}, "python3", "<3.10"),
        ({"a.php": "<?php mysql_connect($host);"}, "php", "<7"),
        ({"A.java": "", "README.md": "Make sure that you build with JDK 11."}, "java", "11"),
        ({"A.java": "", "system.properties": "java.runtime.version=1.8"}, "java", "8"),
        ({"a.py": "print 'a'\n"}, "python3", "2.7"),
        (PYTHON | readme("conda create -n a python=3.7"), "python3", "3.7"),
        (gems("GEM\n  specs:\n    railties (5.2.3)\n"), "ruby", "<3.0"),
        (gems("BUNDLED WITH\n   1.17.3\n"), "ruby", "<3.2"),
        ({"package.json": '{"devDependencies": {"gulp": "^3.9.1"}}'}, "node", "<12"),
        ({"build.gradle": "dependencies {\n  testCompile 'junit:junit:4.12'\n}\n"}, "gradle", "<7"),
        ({"build.gradle": "plugins { id 'org.jetbrains.kotlin.jvm' version '1.4.20' }"}, "java", "<16"),
        ({"build.gradle": "classpath 'org.springframework.boot:spring-boot-gradle-plugin:1.5.9'"}, "java", "<9"),
        ({"package.json": '{"devDependencies": {"laravel-mix": "^5.0.1"}}'}, "node", "<17"),
        (
            {
                "package.json": '{"devDependencies": {"node-sass": "^4.13.1"}}',
                "package-lock.json": '{\n  "dependencies": {\n    "node-sass": {\n      "version": "4.13.1"}}}',
            },
            "node",
            "<13",
        ),
    ],
)
def test_what_an_old_project_depends_on_caps_its_toolchain(project, files, tool, cap):
    assert [need.version.text for need in detect(project(files)) if need.name == tool and need.version] == [cap]


@pytest.mark.parametrize(("name", "required"), [("test", True), ("deploy", False)])
def test_a_compose_file_does_not_stand_in_for_the_server_of_ci_s_tests(project, name, required):
    files = GO | {
        "compose.yaml": "services:\n  db:\n    image: postgres:15\n    ports: ['5432:5432']\n",
        ".github/workflows/ci.yml": f"on: push\njobs:\n  {name}:\n    services: {{db: {{image: postgres}}}}\n",
    }
    assert ("service:postgresql" in found(project(files))) == required


def test_one_old_script_does_not_make_a_project_python_2(project):
    files = {"old.py": "print 'a'\n", "a.py": "print(1)\n", "b.py": '"""\nprint this\n"""\n'}
    assert not any(need.version for need in detect(project(files)))


@pytest.mark.parametrize("rest", ["11+", "11 or later", "11.0.2 and above"])
def test_a_floor_in_prose_is_no_pin(project, rest):
    needs = detect(project({"A.java": "", "README.md": f"Make sure that it is Java {rest}."}))
    assert not any(need.version and not need.version.allows("21") for need in needs)


def serving(*images):
    blocks = "".join(f"      s{number}: {{image: '{image}'}}\n" for number, image in enumerate(images))
    return GO | {path: f"{text}    services:\n{blocks}" for path, text in job("go test ./...").items()}


@pytest.mark.parametrize(
    ("images", "packages", "unmet"),
    [
        (["nats:2", "bitnami/kafka:3.7"], ["apacheKafka", "go", "nats-server"], []),
        (["example.org/mssql/server:2022-latest"], ["go"], ["sqlservr"]),
        (["example.org/mssql/server:2022-latest", "postgres"], ["go", "postgresql"], []),
        (["example.org/our/server"], ["go"], []),
    ],
)
def test_any_known_server_of_ci_s_tests_is_held_or_unmet(folder, autodev, images, packages, unmet):
    result = autodev("generate", folder(serving(*images)), "--dry-run", "--verify", "none", "--json").json
    assert (sorted(result["packages"]), [each["name"] for each in result["unmet"]]) == (packages, unmet)
