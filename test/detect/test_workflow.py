import json
import re
import subprocess
import tomllib
from pathlib import Path

import pytest

from autodev.core.step import Phase
from autodev.detect.base import table
from autodev.detect.workflow import find
from autodev.project.view import Project

ROOT = Path(__file__).parents[2]
SAMPLES = sorted(path.parent for path in ROOT.glob("projects/*/autodev-bench.toml"))
PYTEST = {"tests/test_a.py": "def test_a():\n    assert True\n", "a.py": ""}
UNITTEST = "import unittest\n\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"
PYPROJECT = '[project]\nname = "a"\nversion = "1"\n'
VENV = ". .venv/bin/activate && "
GO = {"go.mod": "module a\n", "a.go": "package a\n", "a_test.go": "package a\nfunc TestA() {}\n"}
CRATE = '[package]\nname = "a"\nversion = "0.1.0"\n'
JAVA_TEST = {"src/test/java/com/example/ATest.java": "", "src/main/java/A.java": ""}


@pytest.fixture
def steps(project):
    """The commands of one phase or of all, each after its folder when it has one."""

    def read(files, phase=None):
        found = (step for step in find(project(files)) if phase in (None, step.phase))
        return [f"{step.folder}: {step.command}" if step.folder else step.command for step in found]

    return read


def package(scripts, **fields):
    return {"package.json": json.dumps({"scripts": scripts, **fields}), "a.test.js": ""}


def ci(*commands, env="{}"):
    runs = "".join(f"      - run: {command}\n" for command in commands)
    return {".github/workflows/ci.yml": f"on: push\njobs:\n  test:\n    env: {env}\n    steps:\n{runs}"}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_every_sample_has_steps_in_order_that_bash_accepts(sample):
    found = find(Project(sample))
    assert [step.phase for step in found] == sorted((step.phase for step in found), key=list(Phase).index)
    assert any(step.phase is not Phase.INSTALL for step in found)
    assert all((sample / step.evidence.file).is_file() for step in found)
    subprocess.run(["bash", "-n"], input="\n".join(step.command for step in found), text=True, check=True)
    known = " ".join(tomllib.loads((sample / "autodev-bench.toml").read_text())["workflow"])
    if any(word in known for word in ("test", "check", "spec", "busted", "eunit", "bench")) and "latex" not in known:
        assert found[-1].phase is Phase.TEST


def test_a_name_in_the_table_is_a_key_of_its_row_or_a_fact():
    facts = "file files folder 1 name packages lists missing extras groups optional_groups pytest root enter"
    facts += " build_script test_script build_members test_members path"
    for family in table("workflow")["ecosystems"].values():
        for tool in family.get("tools", {"": {}}).values():
            row = {key: value for key, value in (family | tool).items() if key != "tools"}
            text = json.dumps(row)
            used = re.findall(r'"(?:when|unless)": "(\w+)"', text) + re.findall(r"\{([a-z_]+)\}", text)
            assert set(used) - set(row) - set(facts.split()) == set()


def test_nothing_to_do_is_no_step(steps):
    assert steps({"README.md": "# Notes\n"}) == []


@pytest.mark.parametrize(
    ("lock", "text", "command"),
    [
        ("a.txt", "", "npm install"),
        ("package-lock.json", "{}", "npm ci"),
        ("pnpm-lock.yaml", "lockfileVersion: '9.0'", "pnpm install --frozen-lockfile"),
        ("yarn.lock", "# yarn lockfile v1", "yarn install --frozen-lockfile"),
        ("yarn.lock", "__metadata:\n  version: 8", "yarn install --immutable"),
        ("bun.lock", "{}", "bun install --frozen-lockfile"),
    ],
)
def test_the_lock_file_chooses_the_package_manager(steps, lock, text, command):
    assert steps(package({"test": "jest"}) | {lock: text}) == [command, f"{command.split()[0]} run test"]


@pytest.mark.parametrize(
    ("scripts", "command"),
    [
        ({"test": 'echo "Error: no test specified" && exit 1'}, None),
        ({"test": "eslint . && prettier --check ."}, None),
        ({"test": "karma start"}, None),
        ({"test": "ng test"}, None),
        ({"test": "nodemon --exec mocha"}, None),
        ({"test": "docker compose run app jest"}, None),
        ({"test": "npm run unit", "unit": "jest --watch"}, "npm run unit -- --watch=false --watchAll=false"),
        ({"test": "vitest"}, "npm run test -- --run"),
        ({"test": "vitest run"}, "npm run test"),
        ({"test": "yarn jest"}, "npm run test"),
        ({"test": "xo && ava"}, "npm run test"),
        ({"test": "eslint . && npm run test:unit", "test:unit": "mocha"}, "npm run test:unit"),
    ],
)
def test_a_test_script_counts_when_it_tests_and_ends(steps, scripts, command):
    assert steps(package(scripts), Phase.TEST) == ([command] if command else [])


def test_a_runner_with_no_test_files_is_no_test_but_a_script_is(steps):
    files = {"package.json": '{"scripts": {"test": "jest", "build": "vite build"}}', "a.js": ""}
    assert steps(files) == ["npm install", "npm run build"]
    assert steps({"package.json": '{"scripts": {"test": "node t.js"}}'}, Phase.TEST) == ["npm run test"]


def test_a_workspace_runs_once_from_its_root(steps):
    member = '{"scripts": {"test": "node t.js"}}'
    files = {"package.json": '{"workspaces": ["packages/*"]}', "packages/a/package.json": member, "a.js": ""}
    files |= {"packages/b/package.json": "{}", "packages/a/fixtures/c/package.json": member}
    assert steps(files) == ["npm install", "npm run test --workspace ./packages/a"]


def test_independent_parts_each_get_steps_and_installs_come_first(steps):
    files = {f"api/{name}": text for name, text in GO.items()}
    files |= {
        f"{folder}/package.json": '{"scripts": {"build": "vite build"}}' for folder in ("web", "docs", "examples/a")
    }
    assert steps(files) == [
        "web: npm install",
        "api: go mod download",
        "web: npm run build",
        "api: go build -o /dev/null ./...",
        "api: go test ./...",
    ]


def test_too_many_parts_are_cut_with_a_warning(project):
    view = project({f"m{number}/{name}": text for number in range(30) for name, text in GO.items()})
    assert len({step.folder for step in find(view)}) == 24
    assert [notice.code for notice in view.warnings] == ["project.too-many-parts"]


def test_pip_installs_development_lists_and_the_runner_into_a_venv(steps):
    files = PYTEST | {"requirements.txt": "six", "requirements-dev.txt": "mock", "requirements-docs.txt": "sphinx"}
    assert steps(files) == [
        "test -x .venv/bin/pip || python3 -m venv .venv",
        f"{VENV}pip install -r requirements-dev.txt -r requirements.txt",
        f"{VENV}pip install pytest",
        f"{VENV}python -m pytest tests",
    ]


def test_extras_and_groups_for_development_are_installed(steps):
    text = f'[build-system]\n{PYPROJECT}[project.optional-dependencies]\ntest = ["pytest"]\ngpu = ["torch"]\n'
    text += '[dependency-groups]\ndev = ["mock>=4", "--index-url=x"]\ndocs = ["sphinx"]\n'
    assert steps(PYTEST | {"pyproject.toml": text})[1] == f"{VENV}pip install -e '.[test]' 'mock>=4'"


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"tests/test_a.py": UNITTEST}, "-m unittest discover -s tests"),
        ({"tests/test_a.py": UNITTEST, "tests/__init__.py": ""}, "-m unittest discover -s tests -t ."),
        ({"tests/test_a.py": UNITTEST, "pytest.ini": ""}, "-m pytest tests"),
        (
            {"manage.py": "DJANGO_SETTINGS_MODULE", "a/tests.py": f"from django.test import TestCase\n{UNITTEST}"},
            "manage.py test",
        ),
    ],
)
def test_pytest_only_where_the_project_uses_it(steps, files, command):
    assert steps(files | {"requirements.txt": "six"}, Phase.TEST) == [f"{VENV}python {command}"]


@pytest.mark.parametrize(
    ("files", "install", "run"),
    [
        ({"pyproject.toml": PYPROJECT, "uv.lock": ""}, "uv sync --frozen", "uv run --no-sync"),
        ({"pyproject.toml": "[tool.poetry]\nname = 'b'"}, "poetry install --no-interaction --no-root", "poetry run"),
        ({"pyproject.toml": PYPROJECT, "pdm.lock": ""}, "pdm sync", "pdm run"),
        ({"Pipfile": "[packages]", "Pipfile.lock": "{}"}, "pipenv sync --dev", "pipenv run"),
        ({"pyproject.toml": f"{PYPROJECT}[tool.hatch.envs.default]\ndependencies = ['six']"}, "hatch", "hatch run"),
    ],
)
def test_python_tools_run_through_their_own_run(steps, files, install, run):
    found = steps(PYTEST | files)
    assert found[0].startswith(install)
    assert found[-2].endswith(" pytest")
    assert found[-1] == f"{run} python -m pytest tests"


@pytest.mark.parametrize(
    "files",
    [
        {"tox.ini": "[testenv]\ndeps =\n  pytest-mock\n  py27: mock\ncommands = pytest -m 'not slow' {posargs}\n"},
        {"noxfile.py": "def tests(s):\n    s.install('pytest-mock')\n    s.run('pytest', '-m', 'not slow')\n"},
        ci("pip install flake8 pytest-mock", "pytest --junitxml=out.xml -m 'not slow'"),
    ],
)
def test_tox_nox_and_ci_give_packages_and_arguments(steps, files):
    assert steps(PYTEST | files | {"requirements.txt": "pytest"})[2:] == [
        f"{VENV}pip install pytest-mock",
        f"{VENV}python -m pytest tests -m 'not slow'",
    ]


def test_settings_come_from_ci_but_not_secrets_or_paths(steps):
    env = "{SECRET_KEY: a b, PATH: /x, OTHER_SECRET: '${{ secrets.A }}'}"
    found = steps(PYTEST | {"requirements.txt": "pytest"} | ci("pytest", env=env), Phase.TEST)
    assert found == [f"export SECRET_KEY='a b' && {VENV}python -m pytest tests"]


@pytest.mark.parametrize(
    ("recipe", "command"),
    [
        ("go test -race ./...", "make test"),
        ("docker run a go test ./...", "go test ./..."),
        ("sudo go test ./...", "go test ./..."),
        ("$(MAKE) install && go test ./...", "go test ./..."),
        ("golangci-lint run && go test ./...", "go test ./..."),
        ("go install a.b/c@latest && go test ./...", "go test ./..."),
        ("./run.sh", "go test ./..."),
        ("echo none yet", "go test ./..."),
    ],
)
def test_a_fit_target_beats_the_convention(steps, recipe, command):
    files = GO | {"Makefile": f"test:\n\t{recipe}\n", "run.sh": "#!/bin/sh\ndocker compose up\n"}
    assert steps(files, Phase.TEST) == [command]


def test_a_target_runs_in_the_environment_and_only_with_programs_that_it_has(steps):
    files = PYTEST | {"requirements.txt": "pytest"}
    assert steps(files | {"Makefile": "test:\n\tpytest -q\n"}, Phase.TEST) == [f"{VENV}make test"]
    assert steps(files | {"Makefile": "test:\n\ttox\n"}, Phase.TEST) == [f"{VENV}python -m pytest tests"]


def test_a_target_with_the_name_of_a_folder_is_made_to_run(steps):
    assert steps({"Makefile": "test:\n\tsh test/a.sh\n", "test/a.sh": "diff a b"}) == ["make --always-make test"]


def test_a_check_target_that_only_lints_is_no_test(steps):
    files = {"Cargo.toml": CRATE, "src/lib.rs": "", "Makefile": "check:\n\tcargo check\n\tcargo clippy\n"}
    assert steps(files, Phase.TEST) == []


def test_a_task_that_only_compiles_is_no_test(steps):
    tasks = "test:\n  cargo clippy\n  cargo test\n\ncheck:\n  cargo check --all-targets\n"
    files = {"Cargo.toml": CRATE, "src/lib.rs": "#[test]\nfn a() {}\n", "justfile": tasks}
    assert steps(files, Phase.TEST) == ["cargo test"]


@pytest.mark.parametrize(("script", "build"), [("tsc -p .", ["npm run emit"]), ("tsc --noEmit", []), ("tsc -w", [])])
def test_a_script_that_ci_runs_to_compile_is_the_build(steps, script, build):
    files = package({"emit": script, "test": "jest out"})
    assert steps(files | ci("npm run emit", "npm test"), Phase.BUILD) == build
    assert steps(files | ci("npm test"), Phase.BUILD) == []


def test_steps_inside_an_orbs_command_are_read(steps):
    config = "jobs:\n  test:\n    steps:\n      - node/with-cache:\n          steps:\n            - run: npm run emit\n"
    files = package({"emit": "tsc", "test": "jest out"}) | {".circleci/config.yml": config}
    assert steps(files, Phase.BUILD) == ["npm run emit"]


def test_a_package_json_that_is_not_for_node_leaves_make_to_build(steps):
    files = {"package.json": '{"name": "a", "src": ["a.c"]}', "a.c": "", "Makefile": "a.o: a.c\n"}
    assert steps(files) == ["make a.o"]


def test_helpers_beside_the_tests_of_another_language_are_no_part(steps):
    files = {"a.c": "", "Makefile": "a.o: a.c\n", "tests/test_a.py": UNITTEST}
    assert steps(files, Phase.TEST) == ["python3 -m unittest discover -s tests"]
    assert steps(files | {"tests/test_a.c": ""}, Phase.TEST) == []


@pytest.mark.parametrize(("more", "test"), [("\t./$@\n", ["make --always-make test_a"]), ("", [])])
def test_a_target_that_runs_the_test_program_it_makes_is_the_test(steps, more, test):
    files = {"a.c": "", "Makefile": f"all: test_a\ntest_a: a.c\n\tcc -o ./$@ a.c\n{more}"}
    assert steps(files, Phase.TEST) == test


def test_evidence_is_the_line_of_the_task(project):
    step = find(project(GO | {"justfile": "fmt:\n  go fmt\n\ntest:\n  go test ./...\n"}))[-1]
    assert (step.command, str(step.evidence)) == ("just test", "justfile:4 has a test recipe")


def test_no_tests_no_test_step_whatever_make_and_ci_say(steps):
    files = {"Cargo.toml": CRATE, "src/lib.rs": "", "Makefile": "test:\n\tcargo test\n"} | ci("cargo test")
    assert steps(files) == ["cargo fetch", "cargo build"]


def test_the_wrapper_is_used_only_where_the_shell_lacks_the_tool(steps):
    assert steps(JAVA_TEST | {"pom.xml": "<project/>", "mvnw": ""}, Phase.TEST) == ["mvn --batch-mode test"]
    assert steps({".mvn/wrapper/maven-wrapper.properties": "a"}, Phase.TEST) == ["bash ./mvnw --batch-mode test"]


def test_cmake_turns_its_tests_on_and_runs_them_where_they_are_enabled(steps):
    files = {"CMakeLists.txt": 'project(a C)\noption(A_BUILD_TESTS "" OFF)\n', "a.c": ""}
    found = steps(files | {"tests/CMakeLists.txt": "enable_testing()\nadd_test(a a)\n"})
    assert found[0] == "cmake -S . -B build -DA_BUILD_TESTS=ON"
    assert found[-1].startswith("ctest --test-dir build/tests ")


def test_a_test_program_that_ctest_does_not_know_is_run_itself(steps):
    files = {"CMakeLists.txt": "project(a)\nadd_executable(tests test.cpp)\n", "test.cpp": "#include <doctest.h>"}
    assert steps(files, Phase.TEST) == ['"$(find build -type f -name tests -print -quit)"']


def test_the_readme_speaks_where_nothing_else_does(steps):
    text = "# A\n## Building\n```sh\ngcc -o a *.c -lm\nsudo cp a /usr/bin\n```\n"
    text += "## Testing\n```sh\n./gone_test.sh\nsh tests/all.sh\n```\n"
    assert steps({"README.md": text, "a.c": "", "tests/all.sh": "./a\n"}) == ["gcc -o a *.c -lm", "sh tests/all.sh"]


def test_tests_run_inside_the_script_that_starts_their_server():
    assert find(Project(ROOT / "projects/llm_intro"))[-1].command == "bash scripts/with-server.sh sbt test"


def test_what_comes_from_files_is_quoted(steps):
    files = {"$(touch x) {out}.csproj": "<Project/>", "a.cs": ""}
    assert steps(files)[0] == "dotnet restore '$(touch x) {out}.csproj'"


@pytest.mark.parametrize(
    ("tests", "flag"), [(GO, "-tags integration"), ({"Cargo.toml": CRATE, "tests/a.rs": ""}, "--features integration")]
)
def test_integration_tests_are_run_where_ci_gives_them_a_server_that_the_shell_has(steps, tests, flag):
    tool = "go" if tests is GO else "cargo"
    lines = [f"{tool} test", f"{tool} test {flag}"]
    assert flag in steps(tests | ci("sudo systemctl start postgresql", *lines), Phase.TEST)[0]
    assert flag not in steps(tests | ci(*lines), Phase.TEST)[0]
