import textwrap

import pytest

from autodev.detect.sources.workflow import detect


def github(jobs, name="ci", on="[push]"):
    return {f".github/workflows/{name}.yml": f"on: {on}\njobs:\n" + textwrap.indent(textwrap.dedent(jobs), "  ")}


def versions(project):
    return {need.name: need.version.text for need in detect(project) if getattr(need, "version", None)}


def test_only_linux_build_and_test_jobs_require(needs):
    files = github("""
        test:
          runs-on: ${{ matrix.os }}
          strategy: {matrix: {include: [{os: macos-14, deps: yasm}, {os: ubuntu-24.04, deps: libfoo-dev}]}}
          steps:
            - run: sudo apt-get install -y ${{ matrix.deps }} valgrind gcc-multilib
            - {if: "runner.os == 'macOS'", run: brew install foo && nasm}
            - {name: Build docs, run: pandoc a.md}
            - run: protoc a && shellcheck b && ./target/app && mystery
        release:
          steps: [{run: sudo apt install libbar-dev && zig build}]
        other:
          runs-on: windows-latest
          steps: [{run: swig}]
    """)
    assert needs(files) == {"apt:libfoo-dev", "cmd:protoc"}
    assert needs(files, required=False) >= {"cmd:pandoc", "cmd:shellcheck", "apt:libbar-dev"}


def test_a_workflow_for_tags_requires_nothing(needs):
    assert needs(github("build: {steps: [{run: nasm}]}", on="{push: {tags: [v*]}}")) == set()


def test_setup_actions_and_composite_actions(needs):
    files = github("""
        test:
          steps:
            - uses: ./.github/actions/prepare
              with: {packages: libfoo-dev}
            - uses: arduino/setup-protoc@v3
            - uses: taiki-e/install-action@nextest
            - uses: actions/setup-go@v5
            - uses: gradle/actions/setup-gradle@v4
    """)
    files[".github/actions/prepare/action.yml"] = """
        runs:
          steps:
            - uses: ./.github/actions/prepare
            - uses: awalsh128/cache-apt-pkgs-action@v1
              with: {packages: "${{ inputs.packages }}"}
    """
    files |= {"gradlew": "", "build.gradle": ""}
    assert needs(files) == {"apt:libfoo-dev", "cmd:protoc", "cmd:cargo-nextest"}


@pytest.mark.parametrize(
    ("matrix", "expected"), [("[3.10, 3.12.1]", "3.10 to 3.12"), ("[3.11]", "3.11"), ("[3.9, pypy3]", ">=3.9")]
)
def test_a_matrix_is_a_range(project, matrix, expected):
    files = github(f"""
        test:
          strategy: {{matrix: {{python: {matrix}}}}}
          steps:
            - uses: actions/setup-python@v5
              with:
                python-version: ${{{{ matrix.python }}}}
        docs:
          steps: [{{uses: actions/setup-python@v5, with: {{python-version: 3.14}}}}]
    """)
    assert versions(project(files | {"Dockerfile": "FROM python:3.8"})) == {"python3": expected}


def test_services_unless_there_is_a_choice_of_databases(needs):
    one = "test: {services: {db: {image: 'postgres:16'}, cache: {image: bitnami/redis}}}"
    assert needs(github(one)) == {"service:postgresql", "service:redis"}
    assert needs(github("test: {services: {a: {image: postgres}, b: {image: mariadb}}}")) == set()


def test_ci_leads_into_a_make_target(needs):
    files = github("test: {steps: [{run: make verify docs}]}")
    assert needs(files | {"Makefile": "help:\nverify:\n\tbuf lint\ndocs:\n\thugo\n"}) == {"cmd:buf"}


OTHERS = {
    ".gitlab-ci.yml": """
        .base: {before_script: [apt-get install -y libfoo-dev], services: [{name: "postgres:16"}]}
        unit: {extends: .base, script: [nasm a]}
        pages: {script: [hugo]}
    """,
    ".circleci/config.yml": """
        commands: {deps: {steps: [{run: sudo apt install libfoo-dev}]}}
        jobs:
          test:
            docker: [{image: cimg/base}, {image: "cimg/postgres:16.1"}]
            steps: [checkout, deps, {run: {command: nasm a}}]
    """,
    ".travis.yml": "addons: {apt: {packages: [libfoo-dev]}}\nservices: [postgresql]\nscript: nasm a",
    ".woodpecker/test.yaml": """
        services: [{name: db, image: postgres}]
        steps: [{name: test, image: debian, commands: [apt-get install libfoo-dev, nasm a]}]
    """,
    ".builds/debian.yml": """
        image: debian/stable
        packages: [libfoo-dev, postgresql]
        sources: [https://example.org/site]
        tasks: [{build: "cd site\\nnasm a"}]
    """,
}


@pytest.mark.parametrize("path", OTHERS)
def test_other_services(needs, path):
    assert needs({path: OTHERS[path]}) == {"apt:libfoo-dev", "cmd:nasm", "service:postgresql"}


@pytest.mark.parametrize("text", ["[1, [2]]", "jobs: {a: [b], c: {steps: x, extends: c}}", "a: {extends: a}", "{"])
def test_files_of_the_wrong_shape(needs, text):
    assert needs(dict.fromkeys([*OTHERS, ".github/workflows/a.yml", "Taskfile.yml"], text)) == set()


def test_a_job_that_runs_the_tests_counts_whatever_its_name(needs):
    files = github(
        "build: {steps: [{run: make}]}\nserver: {steps: [{run: nasm a && make test}]}\nbot: {steps: [{run: jq}]}", "all"
    )
    assert needs(files) == {"cmd:nasm"}
