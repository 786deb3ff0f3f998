"""`autodev add` and `autodev remove`, and the API behind them, with real Nix."""

import json
import os
import signal
import tomllib

import pytest

from autodev.commands import change, config
from autodev.commands.request import Request
from autodev.core.errors import AutodevError, InputError
from autodev.flake.packages import listed
from autodev.resolve.wishes import UnclearNameError
from support.existing import LET_BOUND, NODE_22, STYLES, UTILS, autodev, nix_files, written


def job(root):
    return Request(root, config.load(root))


def choices(root):
    recorded = tomllib.loads((root / "autodev.toml").read_text())
    return recorded.get("packages", []), recorded.get("without", [])


@pytest.mark.parametrize("style", STYLES)
def test_adding_and_removing_give_back_the_same_bytes(standin, folder, capsys, style):
    root = folder(written("jq", style))
    added = autodev(capsys, "add", "postgres", "rg", "strace", "-C", root, "--json")
    assert added.json["packages"] == ["git", "jq", "postgresql", "ripgrep", "strace"]
    assert (added.json["rung"], choices(root)) == ("complete", (["postgres", "rg", "strace"], []))
    assert autodev(capsys, "remove", "psql", "ripgrep", "strace", "-C", root).status == 0
    assert nix_files(root) == written("jq", style)
    assert choices(root)[0] == []


@pytest.mark.parametrize(
    ("before", "word", "after"),
    [
        ("jq", "node@22", "jq nodejs_22"),
        ("nodejs", "node@22", "nodejs_22"),
        ("nodejs_22", "nodejs_24", "nodejs_24"),
        ("nodejs_22", "node", "nodejs_22"),
        ("nodejs", "node@24", "nodejs"),
        ("(python313.withPackages (p: [ p.pip ]))", "python@3.12", "(python312.withPackages (p: [ p.pip ]))"),
    ],
)
def test_a_version_replaces_the_one_that_is_there(standin, folder, before, word, after):
    root = folder(written(before))
    proposal = change.propose(job(root), add=[word])
    assert nix_files(root) == written(before)
    change.apply(proposal)
    assert nix_files(root) == written(after)


def test_a_new_version_brings_its_variables(standin, folder):
    proposal = change.propose(job(folder(written("jdk21 maven"))), add=["java@17"])
    assert proposal.descriptions == ("replaced jdk21 with jdk17", "set JAVA_HOME")
    assert ("jdk21" in proposal.after.text, proposal.verdict.held[1].version[:3]) == (False, "17.")


def test_check_and_fix_respect_the_choices(standin, folder, capsys):
    root = folder({**NODE_22, **written("nodejs_22")})
    assert autodev(capsys, "add", "node@24", "-C", root).status == 0
    assert autodev(capsys, "fix", root, "--json").json["diff"] == ""
    removed = autodev(capsys, "remove", "node", "-C", root)
    assert "The project needs nodejs_24" in removed.err
    assert autodev(capsys, "check", root).status == 0
    assert autodev(capsys, "fix", root, "--json").json["diff"] == ""


@pytest.mark.parametrize("touched", [False, True])
def test_choices_survive_generate(standin, folder, capsys, touched):
    root = folder({**NODE_22, "justfile": "test:\n\techo\n"})
    assert autodev(capsys, "generate", root).status == 0
    if touched:
        (root / "flake.nix").write_text("# mine\n" + (root / "flake.nix").read_text())
    assert autodev(capsys, "add", "jq", "node@24", "terraform", "--allow-unfree", "-C", root).status == 0
    assert autodev(capsys, "remove", "just", "-C", root).status == 0
    changed = (root / "flake.nix").read_text()
    assert changed.startswith("# mine") == touched
    held = autodev(capsys, "check", root, "--json").json["versions"]
    assert held == {"nodejs": "24.16.0", "jq": "1.8.1", "terraform": "1.15.5"}
    assert autodev(capsys, "generate", root, "--force", "--allow-unfree").status == 0
    assert autodev(capsys, "check", root, "--json").json["versions"] == held
    assert touched or (root / "flake.nix").read_text() == changed


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["add", "jq", "ripgrpe"], 2, "Did you mean ripgrep"),
        (["add", "nodePackages"], 2, "no longer has nodePackages"),
        (["add", "a;b"], 2, "is not a package's name"),
        (["add", "node@"], 2, "no version after the @"),
        (["add", "node@22", "node@24"], 2, "the same program"),
        (["add", "node@12"], 1, "The nearest is nodejs_22"),
        (["add", "nodejs_20"], 1, "--allow-insecure"),
        (["add", "jq@0.3"], 1, "cannot be had"),
        (["add", "terraform"], 1, "--allow-unfree"),
        (["add", "terraform-wrapper"], 1, "--allow-unfree"),
        (["add", "broken-tool"], 1, "broken"),
        (["remove", "redis"], 2, "It lists git, jdk17, jdk21"),
        (["remove", "jdk25"], 2, "does not list"),
        (["remove", "java"], 2, "could mean jdk17, jdk21"),
    ],
)
def test_a_request_that_cannot_be_met_changes_nothing(standin, folder, capsys, words, status, said):
    root = folder(written("jdk17 jdk21"))
    ran = autodev(capsys, *words, "-C", root)
    assert (ran.status, ran.out) == (status, "")
    assert said in ran.err
    assert [path.name for path in root.iterdir()] == ["flake.nix"]
    assert nix_files(root) == written("jdk17 jdk21")


def test_an_unclear_name_carries_its_candidates(standin, folder):
    with pytest.raises(UnclearNameError) as caught:
        change.propose(job(folder(written("jdk17 jdk21"))), remove=["java"])
    assert (caught.value.word, caught.value.candidates, caught.value.ambiguous) == ("java", ("jdk17", "jdk21"), True)


def test_removing_one_of_two_versions_does_not_ban_the_other(standin, folder, capsys):
    root = folder(written("jdk17 jdk21"))
    assert autodev(capsys, "remove", "java@17", "-C", root).status == 0
    assert (nix_files(root), (root / "autodev.toml").exists()) == (written("jdk21"), False)


def test_an_insecure_version_is_allowed_with_its_dependency(standin, folder, capsys):
    root = folder(written("nodejs"))
    assert autodev(capsys, "add", "nodejs_20", "--allow-insecure", "-C", root).status == 0
    assert '[ "nodejs" "nodejs-slim" ]' in (root / "flake.nix").read_text()
    assert autodev(capsys, "check", root, "--json", "--strict").json["ok"]


def test_a_broken_flake_can_lose_a_package_and_not_gain_one(standin, folder, capsys):
    root = folder(written("exa go_1_23"))
    refused = autodev(capsys, "add", "jq", "-C", root)
    assert refused.status == 1
    assert "run `autodev fix` first" in refused.err
    assert autodev(capsys, "remove", "exa", "-C", root).status == 0
    assert nix_files(root) == written("go_1_23")


def test_a_dry_run_shows_the_diff_and_records_nothing(standin, folder, capsys):
    root = folder(written("jq"))
    ran = autodev(capsys, "add", "just", "--dry-run", "-C", root)
    assert "+        let tools = with pkgs; [ git jq just ];\n" in ran.out
    assert (nix_files(root), (root / "autodev.toml").exists()) == (written("jq"), False)


def test_without_nix_the_change_is_made_and_called_unchecked(folder, capsys, monkeypatch):
    monkeypatch.setenv("AUTODEV_NIX", "/nonexistent/nix")
    root = folder(written("jq"))
    ran = autodev(capsys, "add", "ffmpeg", "-C", root, "--json")
    assert (ran.json["rung"], nix_files(root)) == ("unchecked", written("jq ffmpeg"))
    assert autodev(capsys, "add", "just", "-C", root, "--verify", "check").status == 3


def unchecked(root, **request):
    return change.propose(Request(root, config.load(root, verify="none")), **request)


def test_a_change_can_be_taken_back_from_saved_data(folder):
    root = folder(written("jq", "imported"))
    applied = json.loads(json.dumps(change.apply(unchecked(root, add=["just"], remove=["jq"]))))
    assert nix_files(root) == written("just", "imported")
    change.revert(root, applied)
    assert (nix_files(root), (root / "autodev.toml").exists()) == (written("jq", "imported"), False)


def test_a_file_that_was_edited_meanwhile_is_not_overwritten(folder):
    root = folder(written("jq"))
    proposal = unchecked(root, add=["just"])
    (root / "flake.nix").write_text(LET_BOUND)
    with pytest.raises(AutodevError, match="in the meantime"):
        change.apply(proposal)
    assert ((root / "flake.nix").read_text(), (root / "autodev.toml").exists()) == (LET_BOUND, False)


def test_the_flake_is_put_back_if_the_choice_cannot_be_recorded(folder):
    root = folder(written("jq"))
    proposal = unchecked(root, add=["just"])
    (root / "autodev.toml").mkdir()
    with pytest.raises(InputError):
        change.apply(proposal)
    assert nix_files(root) == written("jq")


def test_a_linked_flake_stays_a_link_and_one_outside_the_project_is_refused(folder):
    root = folder({"nix/real.nix": written("jq")["flake.nix"]})
    (root / "flake.nix").symlink_to("nix/real.nix")
    change.apply(unchecked(root, add=["just"]))
    assert ((root / "flake.nix").is_symlink(), nix_files(root)["nix/real.nix"]) == (
        True,
        written("jq just")["flake.nix"],
    )
    other = folder({}, "other")
    (other / "flake.nix").symlink_to(root / "nix/real.nix")
    with pytest.raises(InputError, match="inside the project"):
        unchecked(other, add=["git"])


def test_an_ambiguous_command_lists_the_packages_that_have_it(folder):
    root = folder(written("jq"))
    with pytest.raises(UnclearNameError, match="could mean") as caught:
        unchecked(root, add=["ping"])
    assert {"inetutils", "iputils"} <= set(caught.value.candidates)


def test_removing_what_the_shell_lacks_settles_the_drift(standin, folder, capsys):
    root = folder({**NODE_22, **written("jq")})
    assert autodev(capsys, "remove", "node", "-C", root).status == 0
    assert (nix_files(root), autodev(capsys, "check", root).status) == (written("jq"), 0)


def test_a_choice_that_nixpkgs_has_dropped_does_not_block_the_repair(standin, folder, capsys):
    root = folder({**written("cowsay pandoc"), "autodev.toml": 'packages = ["cowsay", "pandoc"]'})
    ran = autodev(capsys, "fix", root)
    assert (ran.status, nix_files(root)) == (0, written("cowsay"))
    assert "Run `autodev remove pandoc`" in ran.err
    assert autodev(capsys, "remove", "pandoc", "-C", root).status == 0
    assert choices(root)[0] == ["cowsay"]


def test_a_comment_does_not_change_what_add_and_remove_do(folder, capsys):
    roots = [folder({"go.mod": "module a\n\ngo 1.24\n"}, name) for name in ("plain", "commented")]
    for root, top in zip(roots, ("", "# ours\n"), strict=True):
        autodev(capsys, "generate", root, "--verify", "none")
        (root / "flake.nix").write_text(top + (root / "flake.nix").read_text())
    for request, has in (({"add": ["ruby", "sbt"]}, True), ({"remove": ["ruby", "sbt"]}, False)):
        plain, commented = ((change.apply(unchecked(root, **request)))["flake.nix"][1] for root in roots)
        assert (commented, "GEM_HOME" in plain, "jdk" in plain) == ("# ours\n" + plain, has, has)


def test_what_comes_along_neither_displaces_nor_removes_the_flakes_own(folder):
    root = folder(written("jdk17"))
    change.apply(unchecked(root, add=["gradle"]))
    assert listed((root / "flake.nix").read_text()) == ["git", "jdk17", "gradle"]
    change.apply(unchecked(root, remove=["gradle"]))
    assert listed((root / "flake.nix").read_text()) == ["git", "jdk17"]


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_the_config_keeps_its_line_ends(folder, start):
    root = folder({**written("jq"), "autodev.toml": start + b"# ours\r\nversion = 1\r\n"})
    change.apply(unchecked(root, add=["just"]))
    assert (root / "autodev.toml").read_bytes() == start + b'# ours\r\nversion = 1\r\npackages = ["just"]\r\n'


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_files_keep_their_owner(folder):
    root = folder({**written("jq"), "autodev.toml": "version = 1\n"})
    for path in root.iterdir():
        os.chown(path, 1234, 5678)
    assert len(change.apply(unchecked(root, add=["just"]))) == 2
    assert {(path.stat().st_uid, path.stat().st_gid) for path in root.iterdir()} == {(1234, 5678)}


@pytest.mark.parametrize(("step", "written_both"), [("fsync", False), ("replace", True)])
def test_an_interrupt_leaves_both_files_or_neither(folder, monkeypatch, step, written_both):
    root = folder(written("jq"))
    proposal, real = unchecked(root, add=["just"]), getattr(os, step)
    monkeypatch.setattr(os, step, lambda *given: (real(*given), signal.raise_signal(signal.SIGINT)))
    with pytest.raises(KeyboardInterrupt):
        change.apply(proposal)
    assert nix_files(root) == written("jq just" if written_both else "jq")
    assert sorted(path.name for path in root.iterdir()) == ["autodev.toml"] * written_both + ["flake.nix"]


@pytest.mark.parametrize("files", [{"Gemfile": "gem 'ruby-vips'\n"}, {"requirements.txt": "numpy\n"}])
def test_an_added_library_reaches_a_wrapper_and_leaves_it_again(folder, capsys, files):
    root = folder(files)
    autodev(capsys, "generate", root, "--verify", "none")
    before = (root / "flake.nix").read_text()
    change.apply(unchecked(root, add=["zbar"]))
    assert "pkgs.zbar" in (root / "flake.nix").read_text().partition("makeLibraryPath")[2].partition("];")[0]
    change.apply(unchecked(root, remove=["zbar"]))
    assert (root / "flake.nix").read_text() == before


def test_a_shell_under_the_old_output_name_can_be_added_to(standin, folder, capsys):
    root = folder({"flake.nix": UTILS.replace("devShells.default", "devShell").replace("ITEMS", "just")})
    ran = autodev(capsys, "add", "jq", "-C", root, "--json")
    assert (ran.json["rung"], ran.json["packages"]) == ("complete", ["git", "just", "jq"])


def test_pytest_means_the_python_module_and_comes_and_goes_without_a_warning(standin, autodev, folder):
    root = folder({"requirements.txt": "six", "a.py": "", "autodev.toml": 'packages = ["pytest"]'})
    assert autodev("generate", root, "--strict").status == 0
    assert autodev("add", "python3Packages.requests", "-C", root).status == 0
    text = (root / "flake.nix").read_text()
    assert all(each in text for each in ("python3.pkgs.pytest", "python3.pkgs.requests", "unset PYTHONPATH"))
    assert autodev("remove", "pytest", "-C", root, "--json").json["warnings"] == []
    assert "pytest" not in (root / "flake.nix").read_text()
