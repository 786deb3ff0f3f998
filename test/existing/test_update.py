"""`autodev update`, with real Nix and real locks. Every input is a local repository, or overridden."""

import json
import shutil

import pytest

from autodev.commands import config
from support.git import git, repository
from support.nix import NIXPKGS, flake


class Upstream:
    """A repository that an input points at, and that moves."""

    def __init__(self, root, source):
        shutil.copytree(source.removeprefix("path:"), root)
        self.root = repository(root, commit=True)
        git(root, "branch", "--move", "main")
        self.url = f"git+file://{root}?ref=main"

    @property
    def head(self):
        return git(self.root, "rev-parse", "HEAD").strip()

    def change(self, file, old, new):
        text = (self.root / file).read_text()
        assert old in text
        (self.root / file).write_text(text.replace(old, new))
        git(self.root, "commit", "--quiet", "--all", "--message", "Move")

    def release_jq(self, version):
        self.change("site.json", '"1.8.1"', f'"{version}"')

    def remove(self, attr, message):
        self.change("packages.toml", f"\n{attr} = {{ ", f'\n{attr} = {{ removed = "{message}", ')


@pytest.fixture
def nixpkgs(standin, tmp_path, monkeypatch):
    monkeypatch.delenv("AUTODEV_OVERRIDE_INPUTS")
    return Upstream(tmp_path / "nixpkgs", standin.overrides["nixpkgs"])


@pytest.fixture
def locked(nixpkgs, folder, autodev):
    """A project on `nixpkgs`, with its first lock."""

    def make(packages="pkgs.jq pkgs.just", files=(), **more):
        root = folder({"flake.nix": flake(packages, **more).replace(NIXPKGS, nixpkgs.url), **dict(files)})
        assert autodev("update", root, "--json").json["written"] == ["flake.lock"]
        return root

    return make


def revisions(root):
    nodes = json.loads((root / "flake.lock").read_text())["nodes"]
    return {name: node["locked"]["rev"] for name, node in nodes.items() if name != "root"}


def contents(root):
    return {path.name: path.read_bytes() for path in root.iterdir() if path.is_file()}


def test_the_lock_moves_and_the_versions_are_shown(nixpkgs, locked, autodev):
    root, old = locked(), nixpkgs.head
    assert autodev("update", root).out.endswith("Nothing to update.\n")
    nixpkgs.release_jq("2.0")
    before = contents(root)
    dry = autodev("update", "-C", root, "--dry-run")
    assert "Package  Before  After\njq       1.8.1   2.0\n\nAt the same version: just\n" in dry.out
    assert f"nixpkgs  {old[:12]}  {nixpkgs.head[:12]}" in dry.out
    assert (dry.status, contents(root)) == (0, before)

    result = autodev("update", root, "--json").json
    assert result["changes"] == [{"name": "jq", "before": "1.8.1", "after": "2.0"}]
    assert result["inputs"] == [{"name": "nixpkgs", "before": old, "after": nixpkgs.head}]
    assert (result["written"], revisions(root)) == (["flake.lock"], {"nixpkgs": nixpkgs.head})
    assert autodev("check", root, "--json").json["versions"]["jq"] == "2.0"


def test_what_breaks_is_repaired_with_the_lock(nixpkgs, locked, autodev):
    root = locked()
    before = (root / "flake.nix").read_text()
    nixpkgs.remove("just", "'just' has been renamed to/replaced by 'ripgrep'")
    result = autodev("update", root, "--json").json
    assert (result["ok"], result["written"]) == (True, ["flake.lock", "flake.nix"])
    assert (root / "flake.nix").read_text() == before.replace("pkgs.just", "pkgs.ripgrep")
    assert [(each["name"], bool(each["after"])) for each in result["changes"]] == [("just", False), ("ripgrep", True)]
    assert revisions(root) == {"nixpkgs": nixpkgs.head}


def test_nothing_is_written_when_the_repair_fails(nixpkgs, locked, autodev):
    root = locked(rest='JQ = assert pkgs.jq.version == "1.8.1"; "yes";')
    before = contents(root)
    nixpkgs.release_jq("2.0")
    ran = autodev("update", root, "--json")
    assert (ran.status, ran.json["ok"], contents(root)) == (1, False, before)
    assert "1.8.1" in ran.json["problems"][0]["message"]


def test_other_inputs_move_only_when_asked(standin, nixpkgs, locked, autodev, tmp_path):
    other = Upstream(tmp_path / "systems", standin.overrides["systems"])
    root = locked(top=f'inputs.extra.url = "{other.url}"; inputs.same.follows = "extra";')
    first = revisions(root)
    other.change("default.nix", "[", "[ ")
    nixpkgs.release_jq("2.0")
    before = (root / "flake.lock").read_text()
    for flags, moved in [
        ([], {"nixpkgs": nixpkgs.head}),
        (["--input", "extra"], {"extra": other.head}),
        (["--all"], {"nixpkgs": nixpkgs.head, "extra": other.head}),
    ]:
        (root / "flake.lock").write_text(before)
        assert autodev("update", root, *flags).status == 0
        assert revisions(root) == first | moved
    assert "Name one of" in autodev("update", root, "--input", "extar").err
    assert "update --input extra" in autodev("update", root, "--input", "same").err


def test_another_nixpkgs_takes_the_url_and_the_key_that_cannot_name_it(standin, locked, autodev, tmp_path):
    root, other = locked(), Upstream(tmp_path / "other", standin.overrides["nixpkgs"])
    (root / "autodev.toml").write_text('nixpkgs = "25.11"\nwithout = ["go"]\n')
    other.release_jq("3.0")
    result = autodev("update", root, "--nixpkgs", other.url, "--json").json
    assert (result["versions"]["jq"], revisions(root)) == ("3.0", {"nixpkgs": other.head})
    assert other.url in (root / "flake.nix").read_text()
    assert config.load(root).project_nixpkgs is None
    assert "loses its `nixpkgs`" in result["warnings"][0]


def test_a_url_that_cannot_be_locked_changes_nothing(nixpkgs, locked, autodev):
    root = locked()
    before = contents(root)
    ran = autodev("update", root, "--nixpkgs", nixpkgs.url.replace("main", "absent"))
    assert (ran.status, contents(root)) == (2, before)
    assert "Nix cannot lock" in ran.err


def test_a_new_lock_is_made_known_to_git(nixpkgs, folder, autodev):
    root = repository(folder({"flake.nix": flake("pkgs.jq").replace(NIXPKGS, nixpkgs.url)}), commit=True)
    assert autodev("update", root).status == 0
    assert "flake.lock" in git(root, "ls-files")


def test_an_override_never_reaches_the_lock(standin, nixpkgs, locked, autodev):
    root = locked()
    before, override = contents(root), ["--override-input", "nixpkgs", standin.overrides["nixpkgs"]]
    nixpkgs.release_jq("2.0")
    ran = autodev("update", root, *override)
    assert (ran.status, contents(root)) == (2, before)
    assert "is overridden" in ran.err


def test_a_release_is_kept_in_step_in_the_projects_file(standin, folder, autodev):
    text = flake("pkgs.nodePackages.pnpm", rest="A = 1;")
    root = folder({"flake.nix": text.replace("26.11", "24.05"), "autodev.toml": 'nixpkgs = "24.05" # ours\n'})
    result = autodev("update", root, "--nixpkgs", "26.11", "--json").json
    assert result["written"] == ["flake.nix", "autodev.toml"]
    assert (root / "flake.nix").read_text() == text.replace("nodePackages.", "")
    assert (root / "autodev.toml").read_text().startswith('nixpkgs = "26.11" # ours\n')

    (root / "autodev.toml").write_text('nixpkgs = "unstable"\n')
    assert autodev("update", root, "--json").json["nixpkgs"]["after"].endswith("/nixos-unstable")


@pytest.mark.parametrize(("command", "status"), [("jq --version", 0), ("jq --version && false", 1)])
def test_with_prove_the_steps_decide(standin, nixpkgs, locked, autodev, command, status):
    standin.needs("jq")
    root = locked("pkgs.jq", {"autodev.toml": f'[workflow]\ntest = ["{command}"]\n'})
    old = revisions(root)
    nixpkgs.change("packages.toml", "# stdenv", "# The standard environment")
    # The sandbox comes from the user's own nixpkgs, which would otherwise be fetched.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTODEV_NIXPKGS", nixpkgs.url)
        ran = autodev("update", root, "--prove", "--yes", "--json")
    assert (ran.status, ran.json["steps"][0]["result"]) == (status, "failed" if status else "passed")
    assert revisions(root) == (old if status else {"nixpkgs": nixpkgs.head})


def test_a_forced_generate_keeps_the_nixpkgs_unless_one_is_named(folder, autodev):
    root = folder({"go.mod": "module a\n"})
    for flags, branch in [(["--nixpkgs", "unstable"], "unstable"), ([], "unstable"), (["--nixpkgs", "26.05"], "26.05")]:
        assert (
            f"/nixos-{branch}"
            in autodev("generate", root, "--force", "--verify", "none", "--json", *flags).json["flake"]
        )


@pytest.mark.nixpkgs
def test_a_real_lock_moves_from_2024_to_the_current_tree(folder, autodev, monkeypatch, tmp_path):
    trees = config.load(tmp_path).override_inputs
    old = trees.get("nixpkgs-24_05", "github:NixOS/nixpkgs/nixos-24.05")
    if trees and not trees.keys() >= {"nixpkgs", "nixpkgs-24_05"}:
        pytest.skip("the overrides name no tree of 2024")
    monkeypatch.delenv("AUTODEV_OVERRIDE_INPUTS", raising=False)  # the flake's one input is that tree itself
    root = folder({"flake.nix": flake("pkgs.jq pkgs.go_1_21 pkgs.pkgconf").replace(NIXPKGS, old)})
    assert autodev("update", root, "--json").json["written"] == ["flake.lock"]
    before = revisions(root)

    result = autodev("update", root, "--nixpkgs", trees.get("nixpkgs", NIXPKGS), "--json").json
    assert (result["ok"], result["written"]) == (True, ["flake.lock", "flake.nix"])
    assert result["inputs"] == [{"name": "nixpkgs", "before": before["nixpkgs"], "after": revisions(root)["nixpkgs"]}]
    assert revisions(root) != before
    changes = {each["name"]: (each["before"], each["after"]) for each in result["changes"]}
    assert changes["jq"][0] == "1.7.1" < changes["jq"][1]
    assert changes["go"][0].startswith("1.21.")
    assert changes["go"][1]
    assert autodev("check", root).status == 0
