"""The platforms' flakes against real nixpkgs, on every system. Nothing is built."""

import pytest

from autodev.resolve.tables import table
from support.platforms import PROJECTS, android

pytestmark = pytest.mark.nixpkgs


@pytest.fixture
def run(autodev, folder):
    def call(*words, files=None):
        root = folder(files or {})
        ran = autodev(*words, "-C", root, "--json")
        return ran.status, ran.json, (root / "flake.nix").read_text()

    return call


def assert_complete(run):
    status, result, _ = run("check")
    assert (status, result["rung"], result["unmet"]) == (0, "complete", []), result


@pytest.mark.parametrize("name", PROJECTS)
def test_every_platform_gets_a_complete_flake(run, name):
    _, result, flake = run("generate", "--allow-unfree", files=PROJECTS[name])
    assert (result["rung"], result["warnings"]) == ("complete", []), result
    assert ("cudaPackages_13_0.cudatoolkit" in flake) == (name == "cuda 13")


def test_nixpkgs_has_every_part_of_the_android_sdk_that_the_table_lists(run):
    settings = {"platforms": "compileSdk {}", "build-tools": "buildToolsVersion '{}'", "ndk": "ndkVersion '{}'"}
    settings["cmake"] = "cmake {{ version '{}' }}"
    parts = table("platforms")["android"]["parts"]
    lines = [settings[part].format(each) for part, row in parts.items() for each in row["versions"].split()]
    _, result, _ = run("generate", "--allow-unfree", files=android("\n".join(lines)))
    assert result["rung"] == "complete", result


def test_a_new_android_level_is_drift_that_fix_mends(run):
    run("generate", "--allow-unfree", files=PROJECTS["android"])
    status, result, _ = run("check", files=android("compileSdk 35"))
    assert (status, [each["wanted"] for each in result["unmet"]]) == (1, ["35"])
    assert '"35.0.0"' in run("fix")[2]
    assert_complete(run)


@pytest.mark.parametrize(
    ("name", "word", "variable"),
    [
        ("android", "androidsdk", "ANDROID_HOME"),
        ("cuda", "cudatoolkit", "CUDA_HOME"),
        ("pico", "pico-sdk", "PICO_SDK_PATH"),
        ("browsers", "playwright-driver", "PLAYWRIGHT_BROWSERS_PATH"),
        ("qml", "qt6.qtdeclarative", "QML2_IMPORT_PATH"),
    ],
)
def test_a_package_leaves_and_returns_with_its_variables(run, name, word, variable):
    run("generate", "--allow-unfree", files=PROJECTS[name])
    status, _, flake = run("remove", word)
    assert (status, variable in flake) == (0, False), flake
    status, _, flake = run("add", word, "--allow-unfree")
    assert (status, variable in flake) == (0, True), flake
    assert_complete(run)


BY_HAND = """{
  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";
  outputs = { nixpkgs, ... }:
    let pkgs = nixpkgs.legacyPackages.x86_64-linux;
    in { devShells.x86_64-linux.default = pkgs.mkShell { packages = [ pkgs.jq ]; }; };
}
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [("android", "ANDROID_HOME"), ("cuda", "CUDA_HOME"), ("electron", "ELECTRON_"), ("risc-v", "riscv64-unknown-elf")],
)
def test_fix_completes_a_flake_that_was_written_by_hand(run, name, text):
    status, result, flake = run("fix", "--allow-unfree", files=PROJECTS[name] | {"flake.nix": BY_HAND})
    assert (status, text in flake) == (0, True), result
    assert_complete(run)
