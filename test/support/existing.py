"""Flakes as people write them, and a way to run autodev's commands on one."""

import json
from dataclasses import dataclass

from autodev.cli.main import run

HEAD = """\
# Our dev shell. Ask in chat before changing it.
{
  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";
"""
UTILS = (
    HEAD
    + """\
  inputs.flake-utils.url = "github:numtide/flake-utils";
  outputs = { self, nixpkgs, flake-utils }:
    flake-utils.lib.eachDefaultSystem (system:
      let pkgs = nixpkgs.legacyPackages.${system}; in {
        packages.default = pkgs.hello;   # spaced   oddly
        devShells.default = pkgs.mkShell {
          buildInputs = with pkgs; [
            git
            ITEMS
          ];
        };
      });
}
"""
)
LET_BOUND = (
    HEAD
    + """\
  outputs = { self, nixpkgs }:
    let
      forAllSystems = f: nixpkgs.lib.genAttrs [ "x86_64-linux" "aarch64-linux" "aarch64-darwin" ]
        (system: f (import nixpkgs { inherit system; }));
    in {
      devShells = forAllSystems (pkgs:
        let tools = with pkgs; [ git ITEMS ];
        in { default = pkgs.mkShell { packages = tools; }; });
    };
}
"""
)
IMPORTING = UTILS[: UTILS.index("pkgs.mkShell")] + "import ./nix/shell.nix { inherit pkgs; };\n      });\n}\n"
IMPORTED = "{ pkgs }:\nwith pkgs;\nmkShell {\n\tpackages = [ git ITEMS ];\n}"

STYLES = {
    "flake-utils": {"flake.nix": UTILS},
    "let-bound": {"flake.nix": LET_BOUND},
    "imported": {"flake.nix": IMPORTING, "nix/shell.nix": IMPORTED},
    "crlf": {"flake.nix": UTILS.replace("\n", "\r\n")},
}
NODE_22 = {"package.json": "{}", ".nvmrc": "22\n"}


def written(items, style="let-bound"):
    return {path: text.replace("ITEMS", items).encode() for path, text in STYLES[style].items()}


def nix_files(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*.nix")}


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def autodev(capsys, *words):
    status = run([str(word) for word in words])
    return Ran(status, *capsys.readouterr())
