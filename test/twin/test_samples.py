"""The samples' workflows pass in the rules' shells, and fail without any one package that the sample declares."""

import re
import shutil

import pytest

from autodev.bench import results
from support import keys

SBT = "acceptance_testing advanced_programming integration_testing llm_advanced llm_intro models scafi"
# The others need a package that the twin lacks.
RUNNABLE = f"""{SBT} basic c_autotools c_cmake c_make c_meson cpp_sqlite elixir go_cgo hugo java_make java_maven
julia_package node_18 node_npm node_pnpm opentofu perl python_39 python_plain python_uv r ruby_bundler rust_zlib
shell_jq terraform typst verilog""".split()
# As in nixpkgs, Maven falls back on a JDK of its own.
NOT_MISSED = {("java_maven", "java")}


def declared(name):
    """One command or library for each package that the sample's key requires."""
    return list({attr: need for need, attr in reversed(keys.packages(keys.sample(name)).items())}.values())


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture
def workflow(twin, autodev, enter, downloads, tmp_path):
    """`workflow(name, without)` gives the status and output of a sample's workflow, in the sandbox."""

    def run(name, without=None):
        sample = keys.sample(name)
        root = sample.copy_into(tmp_path)
        leaving = ["--without", without] if without and without not in keys.FROM_STDENV else []
        made = autodev("generate", root, "--allow-unfree", "--json", *leaving).json
        text = made["flake"].replace("mkShell", "mkShellNoCC") if without in keys.FROM_STDENV else made["flake"]
        shell = enter(text, beside=made["files"])
        shutil.copytree(root, shell.work / "project", dirs_exist_ok=True)
        shell.home = downloads
        return shell.run("\n".join(sample.workflow))

    return run


@pytest.mark.parametrize("name", RUNNABLE)
def test_the_workflow_passes_in_the_rules_shell(workflow, name):
    status, output = workflow(name)
    if absent := re.search(r"Error downloading (\S+)\n.*Not found", output):
        pytest.skip(f"this machine's Maven registry does not have {absent[1]}")
    assert status == 0, output


@pytest.mark.parametrize(("name", "without"), [(name, need) for name in RUNNABLE for need in declared(name)])
def test_the_workflow_fails_without_a_declared_package(workflow, name, without):
    status, output = workflow(name, without)
    assert (status == 0) == ((name, without) in NOT_MISSED), output


@pytest.mark.parametrize("name", ["c_make", "shell_jq"])
def test_the_benchmark_judges_by_running(twin, autodev, tmp_path, name):
    twin.needs(*filter(None, keys.packages(keys.sample(name)).values()))
    ran = autodev("bench", "rules", "--only", name, "--out", tmp_path)
    (result,) = results.read([tmp_path / results.FILE]).results.values()
    assert (ran.status, result.status, result.judged_by, result.rung) == (0, "passed", "run", "runs"), result.detail


@pytest.mark.parametrize(("name", "attr"), [("node_18", "nodejs_18"), ("python_39", "python39")])
def test_an_old_pin_is_proven_with_its_older_release_and_fails_without(twin, autodev, tmp_path, name, attr):
    twin.needs("bubblewrap", attr, "nodejs_22", "python311")
    root = keys.sample(name).copy_into(tmp_path)
    assert attr in autodev("generate", root, "--json").json["flake"]
    assert autodev("prove", root, "--yes", "--json").json["rung"] == "runs"
    (root / "autodev.toml").write_text("older_releases = false\n")
    autodev("generate", root, "--force")
    assert autodev("prove", root, "--yes").status == 1
