import random

import pytest

from autodev.core.shell import SYSTEMS, Package, Shell
from autodev.flake import syntax, text
from autodev.flake.render import render

PIECES = ['"', "\\", "${", "}", "$", "''", "'", "\n", "\r", "\t", "#", "/*", "é", "\u2028", " ", "a", "\x1b", "`"]


def awkward(seed, count):
    chance = random.Random(seed)
    return ["".join(chance.choices(PIECES, k=chance.randrange(12))) for _ in range(count)]


def test_a_shell_is_laid_out_with_reasons_and_conditions():
    packages = [
        Package("go", "1", "go.mod is a Go module"),
        Package("alsa-lib", "1", "cgo links it", library=True, systems=SYSTEMS[:2]),
    ]
    assert render(Shell("github:a/b", packages=packages, env={"A": '"b"'})) == (
        """{
  inputs.nixpkgs.url = "github:a/b";

  outputs =
    { nixpkgs, ... }:
    let
      systems = [
        "x86_64-linux"
        "aarch64-linux"
        "aarch64-darwin"
      ];
      forAllSystems = f: nixpkgs.lib.genAttrs systems (system: f nixpkgs.legacyPackages.${system});
    in
    {
      devShells = forAllSystems (pkgs: {
        default = pkgs.mkShell {
          packages = [
            pkgs.go # go.mod is a Go module
          ];

          buildInputs = pkgs.lib.optionals pkgs.stdenv.hostPlatform.isLinux [
            pkgs.alsa-lib # cgo links it
          ];

          env.A = "b";
        };
      });
    };
}
"""
    )


def test_a_reason_never_leaves_its_comment():
    def without_comments(reason):
        root = syntax.parse(render(Shell("r", packages=[Package("jq", "1", reason + "\rx")]))).root_node
        return [syntax.source(node) for node in syntax.walk(root) if not node.children and node.type != "comment"]

    assert all(without_comments(reason) == without_comments("") for reason in awkward(1, 200))


def test_odd_attribute_names_are_quoted():
    assert text.attr_path("a.7z.or.b-c") == 'a."7z"."or".b-c'


@pytest.mark.nix
def test_strings_round_trip_through_nix(standin):
    values = awkward(2, 1000)
    assert standin.evaluate(f"[ {' '.join(map(text.string, values))} ]") == values


@pytest.mark.nix
def test_a_condition_holds_on_exactly_its_systems(standin):
    subsets = [[s for bit, s in enumerate(SYSTEMS) if mask >> bit & 1] for mask in range(1, 7)]
    platform = """rec { inherit system; is = part: builtins.match ".*${part}.*" system != null;
        isLinux = is "linux"; isDarwin = is "darwin"; isx86_64 = is "x86_64"; isAarch64 = is "aarch64"; }"""
    everywhere = text.listing(map(text.string, SYSTEMS))
    tests = (
        f"(builtins.filter (system: let pkgs.stdenv.hostPlatform = {platform}; "
        f"in {text.system_condition(subset, SYSTEMS)}) {everywhere})"
        for subset in subsets
    )
    assert standin.evaluate(text.listing(tests)) == subsets


@pytest.mark.parametrize("file", ["go.mod", "a-long-name/" * 9 + "package.json"])
@pytest.mark.parametrize("why", ["pins pnpm@10.4.1+sha512." + "0f" * 64, "depends on " + "some-thing " * 9, "is short"])
def test_a_reason_keeps_its_file_and_loses_only_whole_words(file, why):
    cited, *words = text.reason(f"{file} {why}").removesuffix(" ...").split()[1:]
    assert (cited, words) == (file, why.split()[: len(words)])
    assert 0 < len(" ".join(words)) <= text.MAX_REASON
