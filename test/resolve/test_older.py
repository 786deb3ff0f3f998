"""Release lines that come from an older nixpkgs."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from autodev.core.need import Weight
from autodev.core.packages import PackageInfo
from autodev.core.settings import Settings
from autodev.core.shell import SYSTEMS
from autodev.core.verdict import Lack
from autodev.flake.render import render
from autodev.resolve import releases
from autodev.resolve.names import program
from autodev.resolve.resolver import resolve
from support.resolving import Packages, attrs, need, plan_of

LINUX = SYSTEMS[:2]
REFRESH = Path(__file__).parents[2] / "scripts/refresh-older"


class Trees:
    """Older releases that hold just these packages: `Trees({"24.11": {"nodejs_18": "18.20.8 insecure"}})`."""

    def __init__(self, trees, systems=SYSTEMS):
        self.trees, self.systems, self.asked = trees, systems, []

    def __call__(self, release, systems):
        self.asked.append(release.number + "@" * bool(release.commit))
        return self

    def confirm(self, attrs):
        held = {attr: facts.split() for attr, facts in self.trees.get(self.asked[-1], {}).items() if attr in attrs}
        return {
            attr: PackageInfo(attr, attr, version, self.systems, **dict.fromkeys(marks, (attr,)))
            for attr, (version, *marks) in held.items()
        }

    def plan(self, *needs, consent=False):
        return resolve(needs, Settings(), Packages(), lambda kind, info: consent, self)


def held(plan):
    return [package.attr for package in plan.shell.packages]


def codes(plan):
    told = [each for each in plan.notes if each.code in ("resolve.end-of-life", "resolve.exact-ruby")]
    return [notice.code.removeprefix("resolve.") for notice in (*told, *plan.warnings)]


@pytest.mark.parametrize(
    ("command", "version", "attr"),
    [
        ("node", "18.17.0", "pkgs-24_11.nodejs_18"),
        ("node", "20", "pkgs-25_11.nodejs_20"),
        ("node", "16", "pkgs-22_11.nodejs-16_x"),
        ("node", ">=14 <19", "pkgs-24_11.nodejs_18"),
        ("python3", "3.8", "pkgs-23_11.python38"),
        ("ruby", "2.7.6", "pkgs-22_11.ruby_2_7"),
        ("go", "1.21.4", "pkgs-24_05.go_1_21"),
        ("php", "~7.4.0", "pkgs-22_05.php74"),
        ("java", "22", "pkgs-24_05.jdk22"),
        ("erl", "22", "pkgs-22_11.beam.packages.erlangR22.erlang"),
        ("dotnet", "3.1", "pkgs-22_11.dotnet-sdk_3"),
        ("zig", "0.11.0", "pkgs-24_11.zig_0_11"),
        ("terraform", "1.5.7", "pkgs-23_11.terraform"),
        ("postgres", "9.6", "pkgs-21_11.postgresql_9_6"),
        ("ghc", "9.2.8", "pkgs-23_05.ghc"),
        ("hugo", "0.121.1", "pkgs-24_05.hugo"),
        ("gradle", "7.4", "pkgs-25_05.gradle_7"),
        ("bun", "1.1.30", "pkgs-24_11.bun"),
        ("deno", "1.46", "pkgs-24_11.deno_1"),
    ],
)
def test_without_nix_the_table_gives_the_release_and_the_spelling(command, version, attr):
    plan = plan_of(need(f"cmd:{command}", version))
    assert (held(plan)[0], plan.unmet, codes(plan)) == (attr, [], ["end-of-life"])
    assert program(attr) == program(command)
    assert plan.requirements[0].version is not None


@pytest.mark.parametrize(
    "wanted",
    [
        need("cmd:node", ">=16"),
        need("cmd:node", "^18 || ^22"),
        need("cmd:node", "22"),
        need("cmd:node", "18", "ci.yml", Weight.HINT),
    ],
)
def test_nothing_but_a_pin_or_a_range_that_is_not_met_asks_another_release(wanted):
    trees = Trees({})
    assert (trees.plan(wanted).shell.inputs, trees.asked) == ([], [])


def test_a_range_that_no_patch_meets_gets_its_line_and_stays_unmet():
    plan = Trees({"24.11": {"nodejs_18": "18.20.8"}}).plan(need("cmd:node", ">=18.1.0 <18.3.0"))
    assert (held(plan), plan.unmet[0].found) == (["pkgs-24_11.nodejs_18"], "18.20.8")


def test_it_can_be_turned_off():
    plan = plan_of(need("cmd:node", "18"), older_releases=False)
    assert (held(plan), plan.shell.inputs, plan.unmet[0].lack) == (["nodejs_22"], [], Lack.VERSION)


def test_tools_share_an_input():
    assert attrs(need("cmd:php", "8.1"), need("cmd:go", "1.21")) == ["pkgs-24_05.php81", "pkgs-24_05.go_1_21"]


def test_one_name_never_stands_for_two_trees():
    plan = plan_of(need("cmd:go", "1.21"), need("cmd:hugo", "0.121"))
    assert held(plan) == ["pkgs-23_11.go_1_21", "pkgs-24_05.hugo"]
    assert [each.url.endswith("nixos-23.11") for each in plan.shell.inputs] == [True, False]


def test_one_evaluation_confirms_the_table():
    trees = Trees({"24.11": {"nodejs_18": "18.20.8"}})
    assert (trees.plan(need("cmd:node", "18")).shell.packages[0].version, trees.asked) == ("18.20.8", ["24.11"])


@pytest.mark.parametrize("first", [{}, {"nodejs_18": "18.20.8 insecure"}, {"nodejs": "20.1.0"}])
def test_it_steps_to_a_neighbour(first):
    trees = Trees({"24.11": first, "24.05": {"nodejs_18": "18.20.4"}})
    assert held(trees.plan(need("cmd:node", "18"))) == ["pkgs-24_05.nodejs_18"]


def test_a_line_that_only_ci_prefers_gives_way_to_another_that_fits():
    trees = Trees({"24.11": {"nodejs_18": "18.20.8"}})
    plan = trees.plan(need("cmd:node", "<19"), need("cmd:node", "14", weight=Weight.HINT))
    assert (held(plan), list(plan.unmet)) == (["pkgs-24_11.nodejs_18"], [])


def test_the_steps_are_bounded_and_end_at_the_commit():
    trees = Trees({})
    plan = trees.plan(need("cmd:node", "18"))
    assert (trees.asked, held(plan), plan.unmet[0].lack) == (["24.11", "24.05", "25.05@"], ["nodejs_22"], Lack.VERSION)


def test_an_insecure_build_needs_consent_and_is_allowed_in_its_own_release_alone():
    trees = Trees({"22.11": {"python27": "2.7.18 insecure"}})
    refused = trees.plan(need("cmd:python3", "2.7"))
    assert (refused.shell.inputs, refused.unmet[0].lack) == ([], Lack.CONSENT)
    plan = trees.plan(need("cmd:python3", "2.7"), consent=True)
    assert (plan.shell.insecure, codes(plan)) == ([], ["end-of-life", "compiles"])
    assert '[ "python27" ]' in plan.shell.inputs[0].packages


def test_an_insecure_build_of_the_main_nixpkgs_beats_an_older_one():
    plan = Trees({"25.11": {"nodejs_20": "20.20.0 insecure"}}).plan(need("cmd:node", "20"), consent=True)
    assert (held(plan), plan.shell.inputs, codes(plan)) == (["nodejs_20"], [], ["end-of-life", "compiles"])


def test_a_system_that_the_release_lacks_gets_the_nearest_version():
    plan = Trees({"24.11": {"nodejs_18": "18.20.8"}}, LINUX).plan(need("cmd:node", "18"))
    assert "if pkgs.stdenv.hostPlatform.isLinux then pkgs-24_11.nodejs_18 else pkgs.nodejs_22" in render(plan.shell)
    assert (codes(plan)[-1], plan.requirements[0].any_version_on) == ("older-nearest", ("aarch64-darwin",))


def test_a_tree_without_a_usable_flake_is_imported():
    text = render(plan_of(need("cmd:python3", "3.5"), systems=LINUX).shell)
    assert "flake = false;" in text
    assert "import nixpkgs-20_03 { inherit (pkgs.stdenv.hostPlatform) system; }" in text


def test_an_interpreter_takes_its_compiler_and_libraries_along_and_nothing_else():
    wheels, libraries = need("feature:python-wheels", file="requirements.txt"), ["pc:libpq", "cmd:pg_config", "cmd:jq"]
    plan = plan_of(need("cmd:python3", "3.9"), wheels, *libraries)
    assert held(plan) == ["pkgs-24_11.python39", "pkgs-24_11.gcc", "pkgs-24_11.postgresql", "jq", "pkg-config"]
    assert "pkgs-24_11.stdenv.cc.cc" in plan.shell.bindings["pythonLibraries"]


def test_another_languages_libraries_stay_current():
    plan = plan_of(need("cmd:node", "18"), "cmd:go", need("pc:zlib", file="main.go"))
    assert held(plan) == ["pkgs-24_11.nodejs_18", "go", "zlib", "pkg-config"]


def test_a_library_that_the_release_lacks_stays_with_a_warning():
    plan = Trees({"24.11": {"python39": "3.9.21"}}).plan(need("cmd:python3", "3.9"), need("pc:zlib"))
    assert ("zlib" in held(plan), codes(plan)[-1]) == (True, "newer-glibc")


def test_of_two_interpreters_the_older_decides():
    plan = plan_of(need("cmd:node", "18"), need("cmd:ruby", "2.7"), "pc:zlib")
    assert {"pkgs-24_11.nodejs_18", "pkgs-22_11.gcc", "pkgs-22_11.zlib"} < set(held(plan))
    assert codes(plan)[-1] == "two-glibcs"


def test_companions_match():
    php = plan_of(need("cmd:php", "8.1"), "cmd:composer").shell
    assert (php.bindings["php"], php.packages[1].expression) == ("pkgs-25_05.php81", "php.packages.composer")
    assert "pkgs-24_11.corepack_18" in attrs(
        need("cmd:node", "18"), need("cmd:pnpm", "8.1.0", "package.json", launched="corepack")
    )
    assert attrs(need("cmd:elixir", "1.14"), need("cmd:erl", "25"), "cmd:rebar3") == [
        f"pkgs-24_11.beam.packages.erlang_25.{name}" for name in ("elixir_1_14", "erlang", "rebar3")
    ]


def exact(version):
    return need("cmd:ruby", version, "Gemfile", exact=version)


def test_bundlers_exact_ruby_comes_from_nixpkgs_ruby_with_its_compiler():
    plan = plan_of(exact("3.3.5"), need("cmd:bundle", file="Gemfile"))
    assert (held(plan), codes(plan)) == (["pkgs-ruby.ruby-3.3.5", "pkgs-ruby.gcc"], ["exact-ruby"])
    text = render(plan.shell)
    assert ('pkgs-ruby."ruby-3.3.5"' in text, "follows" in text, "nixConfig" in text) == (True, False, False)


def test_a_release_that_has_the_very_patch_is_preferred():
    assert held(Trees({"25.05": {"ruby_3_1": "3.1.7"}}).plan(exact("3.1.7"))) == ["pkgs-25_05.ruby_3_1"]


@pytest.mark.parametrize(
    ("version", "options", "lack"),
    [("3.3.5", {"plain": True}, Lack.VERSION), ("2.6.7", {}, Lack.VERSION), ("3.0.2", {}, Lack.CONSENT)],
)
def test_an_exact_ruby_that_cannot_be_had_is_unmet(version, options, lack):
    plan = plan_of(exact(version), **options)
    assert ("nixpkgs-ruby" in render(plan.shell), plan.unmet[0].lack) == (False, lack)
    assert plan.unmet[0].found[:3] == version[:3]


def test_the_users_ruby_beats_the_exact_one():
    asked = replace(need("cmd:ruby", "3.4"), evidence=replace(exact("3").evidence, weight=Weight.USER))
    assert plan_of(exact("3.3.5"), asked).shell.inputs == []


def refresh(*arguments):
    return subprocess.run([sys.executable, REFRESH, *arguments], capture_output=True, text=True)


def test_the_table_is_what_the_script_makes_of_it(tmp_path):
    assert refresh("--newest", "26.05", "--output", tmp_path / "out").returncode == 0
    assert (tmp_path / "out").read_text() == releases.FILE.read_text()


def test_the_script_places_a_line_that_was_dropped_since(tmp_path):
    rows = ["attr\tversion\trev\tdate", "go_1_25\t1.25.15\tabc\t2027-01-10", "go_1_27\t1.27.5\tdef\t2027-06-01"]
    (tmp_path / "new").write_text("\n".join(rows))
    refresh(tmp_path / "new", "--newest", "27.05", "--output", tmp_path / "out")
    assert "go_1_25\t2027-01-10\tabc\t26.11 26.05 @27.05 " in (tmp_path / "out").read_text()
    (tmp_path / "new").write_text("attr\tversion\n")
    assert "lacks the columns date, rev" in refresh(tmp_path / "new", "--newest", "27.05").stderr
