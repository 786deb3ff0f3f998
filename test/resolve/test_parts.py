"""Which shells a project gets, and what each holds, by the bundled catalog."""

import json
import subprocess
from dataclasses import replace

import pytest

from autodev.core.need import Evidence, Naming, Need
from autodev.core.settings import Settings
from autodev.core.version import Constraint
from autodev.detect.run import detect
from autodev.project.view import Project
from autodev.resolve.catalog import catalog
from autodev.resolve.resolver import resolve

PACKAGE = '{"scripts": {"test": "node t.js"}}'
GO = {"go.mod": "module a\n\ngo 1.24\n", "main.go": "package main\n"}


def python(folder, version, packages="flask\n"):
    return {f"{folder}/.python-version": f"{version}\n", f"{folder}/requirements.txt": packages}


def node(folder, version):
    return {f"{folder}/.nvmrc": f"{version}\n", f"{folder}/package.json": PACKAGE}


def engines(version):
    return json.dumps(json.loads(PACKAGE) | {"engines": {"node": version}})


PYTHONS = python("services/api", "3.11") | python("services/worker", "3.12")


@pytest.fixture
def plan(folder, autodev):
    return lambda files, *flags, at="": autodev("plan", folder(files) / at, "--verify", "none", "--json", *flags).json


@pytest.fixture
def shells(plan):
    return lambda *given, **more: {each["name"]: set(each["packages"]) for each in plan(*given, **more)["shells"]}


@pytest.fixture
def flake(folder, autodev):
    return lambda files, *flags: autodev("generate", folder(files), "--verify", "none", "--dry-run", *flags).out


def repository(root):
    subprocess.run(["git", "init", "-q", root], check=True)
    return root


def test_parts_that_disagree_get_a_shell_each_and_the_default_has_what_they_share(plan, shells):
    files = PYTHONS | {"justfile": "test:\n    jq -n 1\n", "cli/go.mod": GO["go.mod"], "cli/main.go": "package main"}
    found, shared = shells(files), {"just", "jq"}
    assert found["default"] == shared
    assert found["api"] >= {"python311", *shared}
    assert found["worker"] >= {"python312", *shared}
    assert found["cli"] == {"go", *shared}
    assert plan(files)["warnings"] == []


def test_parts_that_agree_have_one_shell(shells):
    assert list(shells(python("api", "3.12") | python("worker", "3.12.4") | node("web", 22))) == ["default"]


def test_a_build_at_the_top_keeps_the_default_shell_and_the_parts_that_agree_with_it(shells):
    top = {".nvmrc": "24\n", "package.json": PACKAGE, "cli/go.mod": GO["go.mod"], "cli/main.go": "package main\n"}
    assert shells(top | node("admin", 22)) == {"default": {"nodejs_24", "go"}, "admin": {"nodejs_22"}}


def test_a_pin_at_the_top_serves_the_parts_that_have_none(shells):
    found = shells({".nvmrc": "24\n", "shop/package.json": PACKAGE} | node("admin", 22) | python("api", "3.12", ""))
    assert (found["shop"], found["admin"], found["api"]) == ({"nodejs_24"}, {"nodejs_22"}, {"python312"})


def test_a_pin_between_serves_the_parts_below_it(shells):
    files = {"web/.nvmrc": "22\n", "web/shop/package.json": PACKAGE, "web/blog/package.json": PACKAGE} | node("api", 24)
    assert shells(files) == {"default": set(), "api": {"nodejs_24"}, "blog": {"nodejs_22"}, "shop": {"nodejs_22"}}


@pytest.mark.parametrize(
    ("manifest", "text", "pin", "versions", "attrs"),
    [
        ("package.json", PACKAGE, ".tool-versions", ("nodejs 22.1.0", "nodejs 24.2.0"), ("nodejs_22", "nodejs_24")),
        ("pom.xml", "<project/>", ".java-version", ("17", "21"), ("jdk17", "jdk21")),
        ("composer.json", "{}", ".php-version", ("8.3", "8.4"), ("php83", "php84")),
        ("build.zig", "", ".zigversion", ("0.13.0", "0.14.1"), ("zig_0_13", "zig_0_14")),
        ("Gemfile", "gem 'rake'", ".ruby-version", ("3.3", "3.4"), ("ruby_3_3", "ruby_3_4")),
    ],
)
def test_every_kind_of_pin_counts_in_every_part(shells, manifest, text, pin, versions, attrs):
    pins = {f"{name}/{pin}": version for name, version in zip("ab", versions, strict=True)}
    found = shells({f"a/{manifest}": text, f"b/{manifest}": text, **pins})
    assert [found[name] & set(attrs) for name in ("a", "b", "default")] == [{attrs[0]}, {attrs[1]}, set()]


def test_manifests_disagree_too_but_not_the_members_of_a_workspace(shells):
    files = {f"{name}/package.json": engines(n) for name, n in (("a", "22"), ("b", "24"))}
    assert list(shells(files)) == ["default", "a", "b"]
    assert list(shells(files | {"package.json": '{"workspaces": ["*"], "scripts": {"test": "node t.js"}}'})) == [
        "default"
    ]


def test_a_member_with_its_own_pin_keeps_the_workspace_s_package_manager(shells):
    top = {"package.json": PACKAGE, ".nvmrc": "24", "pnpm-workspace.yaml": "packages: [apps/*]", "pnpm-lock.yaml": ""}
    assert shells(top | node("apps/shop", 22)) == {"default": {"nodejs_24", "pnpm"}, "shop": {"nodejs_22", "pnpm"}}


@pytest.mark.parametrize("place", ["examples/old", "tests/fixtures/old", "docs", "vendor/old", "tools/old"])
def test_examples_fixtures_docs_chores_and_vendored_code_are_no_parts(shells, place):
    assert shells({".nvmrc": "24", "package.json": PACKAGE} | node(place, 22)) == {"default": {"nodejs_24"}}


def test_parts_beyond_the_limit_stay_in_the_default_shell_with_a_warning(plan):
    found = plan({path: text for n in range(26) for path, text in node(f"p{n:02}", 22 + n % 2 * 2).items()})
    assert len(found["shells"]) == 25
    assert any("p24/.nvmrc" in each and "p25/.nvmrc" in each for each in found["warnings"])


def test_names_are_plain_and_distinct(shells):
    files = node("a/web", 22) | node("b/web", 24) | node("default", 22) | node("2 ${x}.y", 24) | node("legacy", 22)
    assert set(shells(files)) == {"default", "a-web", "b-web", "default-part", "part-2-x-y", "legacy"}


@pytest.mark.parametrize(
    ("files", "attr"),
    [
        ({"src/rates/CMakeLists.txt": "project(r C)", "compose.yaml": "services: {r: {build: src/rates}}"}, "cmake"),
        ({"tools/a/Gemfile": "", "compose.yaml": "services: {a: {build: {context: ./tools/a}}}"}, "ruby"),
        ({"mailer/mix.exs": "defmodule M do\nend", "mailer/Dockerfile": "FROM scratch"}, "elixir"),
        ({"services/pay/composer.json": "{}"}, "php"),
        ({"solver/build.zig": "", "solver/main.zig": "", **{f"m{n}.go": "package main" for n in range(20)}}, "zig"),
    ],
)
def test_no_language_of_a_part_is_dropped(shells, files, attr):
    found = shells(GO | files)
    assert list(found) == ["default"]
    assert "go" in found["default"]
    assert any(attr in each for each in found["default"])


def test_an_example_that_compose_builds_is_still_no_part(shells):
    files = {"examples/a/composer.json": "{}", "compose.yaml": "services: {a: {build: examples/a}, b: {build: ..}}"}
    assert shells(GO | files) == {"default": {"go"}}


def test_a_copy_of_a_library_is_no_part(shells):
    many = {f"m{n}.go": "package main" for n in range(20)}
    copied = {"zlib/CMakeLists.txt": "project(z C)", "zlib/z.c": "", "zlib/LICENSE": ""}
    assert shells(GO | many | copied) == {"default": {"go"}}


def test_each_part_has_the_tools_that_all_of_them_use(shells):
    build = "java { toolchain { languageVersion = JavaLanguageVersion.of(%d) } }"
    found = shells({"a/build.gradle": build % 17, "b/build.gradle": build % 21})
    assert (found["a"], found["b"]) == ({"jdk17", "gradle"}, {"jdk21", "gradle"})


def test_a_pin_beside_loose_scripts_makes_a_part(shells):
    found = shells(python("api", "3.11") | {"ml/.python-version": "3.12", "ml/train.py": "print()"})
    assert found["ml"] == {"python312"}


def test_what_a_run_found_in_one_shell_stays_in_that_one(shells):
    toml = 'needs = [{need = "cmd:go", shell = "a"}, {need = "cmd:jq", shell = "gone"}]'
    found = shells(GO | node("a", 22) | node("b", 24) | {"autodev.toml": toml})
    assert found == {"default": {"go", "jq"}, "a": {"nodejs_22", "go"}, "b": {"nodejs_24"}}


def test_a_user_declares_shells(shells):
    toml = """
        packages = ["jq"]
        shells.docs = { folder = "docs", packages = ["graphviz"], without = ["jq"] }
        shells.ci.packages = ["ripgrep"]
    """
    found = shells(GO | node("docs", 22) | {"autodev.toml": toml})
    assert found == {"default": {"go", "jq"}, "docs": {"nodejs_22", "graphviz"}, "ci": {"go", "jq", "ripgrep"}}


def test_a_version_asked_of_the_whole_project_leaves_a_part_its_own(shells):
    found = shells(node("a", 22) | node("b", 24), "--with", "node@24")
    assert found == {"default": {"nodejs_24"}, "a": {"nodejs_22"}, "b": {"nodejs_24"}}


@pytest.mark.parametrize(
    ("toml", "said"),
    [
        ("shells = 1", "such as [shells.api]"),
        ("[shells.a]\nfolder = '../x'", "shells.a.folder"),
        ("[shells.a]\nfolder = 'gone'", "the folder gone, which has none"),
        ("[shells.a]\npackages = 'jq'", "a list of strings"),
        ("[shells.a]\nhook = 'x'", "folder, packages and without"),
        ("[shells.'a b']", "a name of letters"),
        ("[shells.default]\nfolder = 'web'", "the top of the project"),
        ("shells = {a.folder = 'web', b.folder = 'web/'}", "that of the shell a"),
    ],
)
def test_a_bad_declaration_is_refused(folder, autodev, toml, said):
    ran = autodev("plan", folder(node("web", 22) | {"autodev.toml": toml}), "--verify", "none")
    assert ran.status == 2
    assert said in ran.err


def test_each_step_is_for_its_part_s_shell_and_no_task_at_the_top_does_a_part_s_work(plan):
    files = node("a", 22) | node("b", 24) | {"Makefile": "test:\n\tcd a && npm test\n\tcd b && npm test\n"}
    tests = [(step["folder"], step["shell"]) for step in plan(files)["steps"] if step["phase"] == "test"]
    assert tests == [("a", "a"), ("b", "b")]


def test_inputs_overlays_and_consent_are_written_once_for_all_shells(flake):
    crate = "[package]\nname = 'x'\n"
    files = {"a/Cargo.toml": crate, "a/rust-toolchain": "nightly", "b/Cargo.toml": crate, "b/rust-toolchain": "1.80.0"}
    files |= python("c", "3.9", "") | python("d", "3.9", "") | {"autodev.toml": "shells.d.packages = ['terraform']"}
    text = flake(files, "--allow-unfree")
    assert [text.count(each) for each in ("rust-overlay.overlays", "allowUnfreePredicate", "nixpkgs-24_11.url")] == [
        1,
        1,
        1,
    ]
    assert "./a/rust-toolchain" in text
    assert "./b/rust-toolchain" in text
    assert text.count(".python39") == 2


def test_no_two_shells_give_one_input_two_addresses():
    node_18 = [Need(Naming.COMMAND, "node", Evidence(".nvmrc", 1, ""), Constraint.pinned("18"))]

    def inputs(*beside):
        return resolve(node_18, Settings(), catalog(), lambda *_: True, beside=beside).shell.inputs

    (usual,) = inputs()
    assert inputs(usual) == [usual]
    assert usual.name not in [each.name for each in inputs(replace(usual, url="github:NixOS/nixpkgs/" + "0" * 40))]


def test_direnv_gives_each_part_its_own_file(folder, autodev):
    root = repository(folder(PYTHONS | {"services/api/.envrc": "export A=1"}))
    for _ in range(2):
        assert autodev("generate", root, "--verify", "none", "--direnv", "--force").status == 0
    assert (root / ".envrc").read_text() == "use flake\n"
    watch = "watch_file ../../flake.nix ../../flake.lock\n"
    assert (root / "services/api/.envrc").read_text() == f"export A=1\n{watch}use flake ../..#api\n"
    assert (root / "services/worker/.envrc").read_text() == f"{watch}use flake ../..#worker\n"
    assert b".envrc" not in subprocess.check_output(["git", "-C", root, "ls-files"])


WEB = {"apps/web/package.json": PACKAGE}


@pytest.mark.parametrize(
    ("files", "attrs"),
    [
        ({".nvmrc": "22", ".python-version": "3.11"}, {"nodejs_22"}),
        ({".tool-versions": "nodejs 22.1.0\nruby 3.3.0\n"}, {"nodejs_22"}),
        ({".config/mise.toml": "[tools]\nnode = '22'"}, {"nodejs_22"}),
        ({".nvmrc": "24", "apps/.node-version": "22"}, {"nodejs_22"}),
        ({".nvmrc": "24", "apps/web/.nvmrc": "22"}, {"nodejs_22"}),
        ({".nvmrc": "24", "apps/web/package.json": engines("22")}, {"nodejs_22"}),
    ],
)
def test_the_nearest_pin_up_to_the_repository_s_root_counts(folder, plan, files, attrs):
    repository(folder(WEB | files))
    found = plan({}, at="apps/web")
    assert (set(found["packages"]), found["warnings"]) == (attrs, [])


def test_nothing_above_the_root_or_behind_a_link_is_read(folder, shells):
    root = folder(WEB | {".nvmrc": "22"})
    assert shells({}, at="apps/web") == {"default": {"nodejs"}}
    repository(root / "apps")
    (root / "apps/.nvmrc").symlink_to(root / ".nvmrc")
    assert shells({}, at="apps/web") == {"default": {"nodejs"}}


def test_a_pin_above_is_cited_by_its_path_and_one_that_cannot_be_read_is_told(folder):
    project = Project(repository(folder(WEB | {".nvmrc": "22", "apps/.dvmrc": "twenty"})) / "apps/web")
    assert [need.evidence.file for need in detect(project) if need.version] == ["../../.nvmrc"]
    assert [notice["path"] for notice in project.warnings] == ["../.dvmrc"]


def test_a_toolchain_file_above_is_spelt_out_since_the_flake_cannot_name_it(folder, autodev):
    toolchain = "[toolchain]\nchannel = 'nightly-2025-01-01'\ntargets = ['thumbv7em-none-eabi']\n"
    root = repository(folder({"rust-toolchain.toml": toolchain, "core/Cargo.toml": "[package]\nname = 'x'\n"}))
    text = autodev("generate", root / "core", "--verify", "none", "--dry-run").out
    assert 'channel = "nightly-2025-01-01"' in text
    assert "thumbv7em" in text
    assert "ToolchainFile" not in text
