import json
import subprocess

import pytest

from autodev.core.errors import InputError
from autodev.core.packages import PackageInfo
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.core.shell import SYSTEMS
from autodev.nix.probe import Nixpkgs
from autodev.nix.runner import Nix


def test_one_evaluation_sorts_every_name(standin, nix_calls):
    names = ["jq", "alsa-lib", "terraform", "broken-tool", "libpq.pg_config", "nodjs", "go_1_23", "python3Packages"]
    found = standin.nixpkgs().lookup([*names, "darwin.apple_sdk.frameworks.Security", 'a"; ${b}'], ["nodejs_[0-9]+"])
    assert found.keys() == {*names[:5], "nodejs_20", "nodejs_22", "nodejs_24"}
    assert found["jq"] == PackageInfo("jq", "jq", "1.8.1", SYSTEMS, main="jq")
    assert found["alsa-lib"].systems == ("x86_64-linux", "aarch64-linux")
    assert (found["terraform"].unfree, found["nodejs_20"].insecure) == (("terraform",), ("nodejs",))
    assert found["broken-tool"].broken
    assert sum("path:.#answer" in call for call in nix_calls) == 1


def test_a_system_is_denied_a_package_only_by_its_own_package_set(standin):
    assert standin.nixpkgs().lookup(["split-tool"])["split-tool"].systems == SYSTEMS


def test_a_pattern_can_search_a_package_set(standin):
    found = standin.nixpkgs().lookup([], ["dotnetCorePackages.sdk_[0-9]+_0", "nodePackages.[a-z]+", "absent.x"])
    assert {attr: info.version for attr, info in found.items()} == {
        "dotnetCorePackages.sdk_8_0": "8.0.422",
        "dotnetCorePackages.sdk_9_0": "9.0.315",
    }


def test_an_uncatchable_error_costs_only_its_own_package(standin):
    assert standin.nixpkgs().lookup(["jq", "aborting-tool", "git"], ["go_1_2[56]"]).keys() == {
        *("jq", "git", "go_1_25", "go_1_26")
    }


def test_confirming_names_the_dependencies_that_need_consent(standin):
    nixpkgs, names = standin.nixpkgs(), ["nodejs_20", "terraform", "terraform-wrapper", "strace"]
    found = nixpkgs.confirm(names)
    assert found["nodejs_20"].insecure == ("nodejs", "nodejs-slim")
    assert found["terraform-wrapper"].unfree == found["terraform"].unfree == ("terraform",)
    assert found["strace"].systems == ("x86_64-linux", "aarch64-linux")
    assert nixpkgs.lookup(names) == found
    assert standin.nixpkgs().lookup(["terraform-wrapper"])["terraform-wrapper"].unfree == ()


def test_why_not_gives_nixpkgs_own_words(standin):
    nixpkgs = standin.nixpkgs()
    assert nixpkgs.why_not("pkgconfig") == "'pkgconfig' has been renamed to/replaced by 'pkg-config'"
    assert nixpkgs.why_not("jq") == ""


def test_answers_are_kept_between_runs(standin, nix_calls):
    first = standin.nixpkgs().lookup(["jq", "nope"], ["jdk[0-9]+"])
    nix_calls.clear()
    assert standin.nixpkgs().lookup(["jq", "nope"], ["jdk[0-9]+"]) == first
    assert not any("eval" in call for call in nix_calls)


def commit_nixpkgs(root, standin, version):
    """A repository holding the stand-in, with jq at some version."""
    tree = standin.overrides["nixpkgs"].removeprefix("path:")
    subprocess.run(["cp", "-R", f"{tree}/.", root], check=True)
    (root / "site.json").write_text((root / "site.json").read_text().replace('"1.8.1"', f'"{version}"'))
    git = ["git", "-C", root, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for args in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", version]):
        subprocess.run([*git, *args], check=True)


def test_a_new_revision_is_asked_afresh_unless_a_lock_holds_the_old(standin, tmp_path):
    root, nix = tmp_path / "nixpkgs", Nix.find(Settings(), Progress())
    ref = f"git+file://{root}?ref=main"
    commit_nixpkgs(root, standin, "1.0")
    (tmp_path / "user").mkdir()
    (tmp_path / "user/flake.nix").write_text(f'{{ inputs.pkgs.url = "{ref}"; outputs = _: {{ }}; }}')
    lock = json.dumps(json.loads(nix.run(["flake", "metadata", "--json", "path:."], tmp_path / "user").stdout)["locks"])
    assert Nixpkgs(nix, ref, SYSTEMS).lookup(["jq"])["jq"].version == "1.0"
    commit_nixpkgs(root, standin, "2.0")
    assert Nixpkgs(nix, ref, SYSTEMS).lookup(["jq"])["jq"].version == "2.0"
    assert Nixpkgs(nix, ref, SYSTEMS, lock).lookup(["jq"])["jq"].version == "1.0"
    assert Nixpkgs(nix, ref, SYSTEMS, "<<<<<<< not JSON").lookup(["jq"])["jq"].version == "2.0"


@pytest.mark.parametrize("name", ["absent", "other"])
def test_something_that_is_not_nixpkgs_is_bad_input(standin, folder, name):
    root = folder({"flake.nix": "{ outputs = _: { }; }"}, "other")
    with pytest.raises(InputError, match=r"Cannot use .* as nixpkgs"):
        Nixpkgs(Nix.find(Settings(), Progress()), f"path:{root.parent / name}", SYSTEMS).lookup(["jq"])
