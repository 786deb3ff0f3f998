"""Against real nixpkgs, on every system. Nothing is built."""

import shutil
from pathlib import Path

import pytest

from autodev.commands import config
from autodev.commands.request import Request, for_new_flake
from autodev.core.verdict import Origin, Rung
from autodev.flake.source import Flake
from autodev.repair import solve
from autodev.resolve.recipes import android
from autodev.resolve.tables import table
from autodev.system.storage import bundled
from catalog.refresh import table_attrs
from support.resolving import need

pytestmark = pytest.mark.nixpkgs
ROOT = Path(__file__).parents[2]
SAMPLES = sorted(path.name for path in bundled("projects").iterdir() if path.is_dir())
RECIPES = {
    "wheels": [need("cmd:python3", "3.12", package="yaml"), *map(need, ["feature:python-wheels", "lib:magic>python3"])],
    "wrapped ruby": [need("cmd:ruby"), need("pc:vips>ruby"), need("pc:alsa>ruby@linux")],
    "wrapped java": [need("cmd:java", "17"), need("lib:secp256k1>java"), need("cmd:mvn"), need("cmd:sbt")],
    "jvm tools": [need("cmd:java", "25"), *map(need, ["cmd:mill", "cmd:scala-cli", "cmd:clojure", "cmd:lein"])],
    "scala 2": [need("cmd:java", "11"), need("cmd:scala", "2.13"), need("cmd:sbt")],
    "graalvm": [need("cmd:java", distribution="graalvm")],
    "javafx": [need("cmd:java", "21", javafx="true")],
    "node tools": [need("cmd:node", "22"), need("cmd:yarn", "4"), need("cmd:pnpm", "10")],
    "corepack": [need("cmd:node", "22"), need("cmd:pnpm", "8.1.0", "package.json", launched="true")],
    "old node": [need("cmd:node", "20"), need("cmd:yarn", "1")],
    "node 18": [
        need("cmd:node", "18"),
        need("cmd:pnpm", "8.1.0", "package.json", launched="corepack"),
        need("pc:cairo"),
    ],
    "old python": [need("cmd:python3", "3.9", package="yaml"), *map(need, ["lib:magic>python3", "cmd:pg_config"])],
    "old php": [need("cmd:php", "8.1", extension="redis"), need("cmd:composer")],
    "old beam": [need("cmd:erl", "25"), need("cmd:elixir", "1.14"), need("cmd:rebar3")],
    "exact ruby": [need("cmd:ruby", "3.3.5", exact="3.3.5"), need("pc:vips>ruby")],
    "web": [need("cmd:node"), need("feature:playwright"), need("feature:prisma", "6")],
    "rust": [need("cmd:cargo", component="rust-analyzer", target="wasm32-unknown-unknown"), need("feature:libclang")],
    "rust channel": [need("cmd:cargo", channel="nightly", target="thumbv7em-none-eabihf")],
    "rust pin": [need("cmd:cargo", "1.80")],
    "go": [need("cmd:go"), need("feature:cgo"), need("feature:static-libc")],
    "php": [need("cmd:php", "8.3", extension="libxml imagick redis xsl"), need("cmd:composer")],
    "dotnet": [need("cmd:dotnet", "10.0", runtime="8.0 10.0")],
    "old dotnet": [need("cmd:dotnet", "6.0")],
    "beam": [need("cmd:erl", "27"), need("cmd:elixir", "1.18"), need("cmd:rebar3")],
    "modules": [need("cmd:lua", "5.1", rock="busted"), need("cmd:perl", module="JSON::XS Test::More")],
    "latex": [need("cmd:latexmk", package="biblatex tikz")],
    "pinned compilers": [
        need("cmd:ocaml", "5.2"),
        need("cmd:ghc", "9.8"),
        need("cmd:zig", "0.14"),
        need("cmd:gcc", "13"),
    ],
    "gtk": [need("feature:gtk-runtime"), need("pc:gtk4")],
    "extensions": [need("service:postgresql", extension=" ".join(table("extensions")["packages"]))],
    "services": [
        need(f"service:{name}") for name in ("postgresql", "mysql", "valkey", "mongodb", "rabbitmq", "ollama")
    ],
}


def tools_for(root):
    return for_new_flake(Request(root, config.load(root, verify="check", allow_unfree=True, allow_insecure=True)))


def assert_complete(candidate):
    assert candidate.verdict.rung == Rung.COMPLETE, (candidate.verdict.problems, candidate.verdict.unmet)
    assert candidate.warnings == ()


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_project_gets_a_complete_flake(name, tmp_path):
    assert_complete(solve.write(*tools_for(shutil.copytree(bundled("projects") / name, tmp_path / name))).best)


@pytest.mark.parametrize("name", RECIPES)
def test_every_recipe_gives_a_complete_flake(name, tmp_path):
    planner, verifier = tools_for(tmp_path)
    planner.needs = RECIPES[name]
    candidate = solve.write(planner, verifier).best
    assert_complete(candidate)
    assert candidate.plan.warnings == []


def test_every_attribute_that_a_table_names_evaluates(tmp_path):
    # The Android SDK evaluates only once composed with its licence, as it is in test_real_platforms.py.
    attrs = [attr for attr in table_attrs() if attr != android.SDK]
    found = tools_for(tmp_path)[0].packages.confirm(attrs)
    assert [attr for attr in attrs if attr not in found or not found[attr].systems or found[attr].broken] == []


def test_this_repositorys_own_flake_evaluates(tmp_path):
    flake = Flake((ROOT / "flake.nix").read_text())
    verdict = tools_for(ROOT)[1].verify(flake, Origin.USER, tools_for(tmp_path)[0].plan)
    assert verdict.rung >= Rung.EVALUATES, verdict.problems
    assert {"just", "ruff", "python3"} <= {held.pname for held in verdict.held}
