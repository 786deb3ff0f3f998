import random
from pathlib import Path

import pytest

from autodev.llm.clean import clean

FLAKE = """\
{
  inputs.nixpkgs.url = "github:NixOS/nixpkgs";
  outputs = { nixpkgs, ... }: {
    devShells.x86_64-linux.default = nixpkgs.legacyPackages.x86_64-linux.mkShell { packages = [ ]; };
  };
}
"""
DRAFT = FLAKE.replace("[ ]", "[ draft ]")
HOOK = """shellHook = ''
      echo "run `make`" ''${HOME} '''
```sh
This is not prose, and <think> is no thought.
```
</think>
    ''; banner = "``` \\" ${"}"}"; # a `comment` }
"""
AWKWARD = FLAKE.replace("packages =", HOOK + "packages =")
WRAPPINGS = {
    "bare": "@",
    "fence": "```nix\n@```",
    "no tag": "```\n@```\n",
    "other tag": "```javascript\n@```",
    "tag with a title": '```nix title="flake.nix"\n@```',
    "four backticks": "````nix\n@````",
    "tildes": "~~~nix\n@~~~",
    "unclosed fence": "Here it is:\n```nix\n@",
    "closing fence only": "@```\nDone.",
    "tag without a fence": "nix\n@",
    "prose": "Sure! Here's the {flake} you wanted:\n\n@\nIt's done. Run `nix develop` to use it.",
    "lower-case prose": "here you go\n@\nthen run nix develop",
    "heading after": "@\n# Notes\n\nThe shell has nothing in it.",
    "other blocks": '```json\n{ "name": "x" }\n```\n```nix\n@```\n```sh\nnix develop\n```',
    "snippet after": "```nix\n@```\nTo add more:\n```nix\npackages = [ pkgs.jq ];\n```",
    "faulty flake first": f"You had:\n```nix\n{DRAFT}```\nIt should be:\n```nix\n@```",
    "cut-off second copy": f"```nix\n@```\nAgain:\n```nix\n{DRAFT[:-30]}",
    "thought": f"<think>\n```nix\n{DRAFT}```\n</think>\n```nix\n@```",
    "thought after": f"```nix\n@```\n<reflection>\n{DRAFT}</reflection>",
    "thought with no opening tag": f"Let me see.\n{DRAFT}</think>\n@",
    "unclosed thought around the answer": "<think>I think it's this:\n```nix\n@```",
    "unclosed thought after": f"```nix\n@```\n<think>or\n{DRAFT}",
    "upper-case thought": f"[THINK]\n{DRAFT}[/THINK]\n@",
    "channels": f"<|channel|>analysis<|message|>\n{DRAFT}<|end|><|channel|>final<|message|>\n@<|return|>",
    "answer tags": "<answer>\n@</answer>",
    "byte order mark": "\ufeff@",
}


@pytest.mark.parametrize("flake", [FLAKE, AWKWARD], ids=["plain", "awkward strings"])
@pytest.mark.parametrize("wrapping", WRAPPINGS.values(), ids=WRAPPINGS)
def test_the_flake_comes_out_byte_for_byte(wrapping, flake):
    assert clean(wrapping.replace("@", flake)) == flake


def test_windows_line_endings():
    assert clean(f"```nix\n{FLAKE}```".replace("\n", "\r\n")) == FLAKE


def test_a_block_indented_in_a_list_is_dedented():
    indented = "".join(f"   {line}\n" for line in FLAKE.splitlines())
    assert clean(f"1. Write this:\n   ```nix\n{indented}   ```\n2. Run it.") == FLAKE


def test_a_flake_on_the_line_of_its_prose():
    flake = "{ outputs = { nixpkgs, ... }: { }; }"
    assert clean(f"The flake is `{flake}`, as asked.") == flake + "\n"


def test_comments_above_the_flake_stay():
    assert clean(f"```nix\n# flake.nix\n{FLAKE}```") == f"# flake.nix\n{FLAKE}"


@pytest.mark.parametrize(
    "text",
    [
        "{ pkgs ? import <nixpkgs> { } }:\n\npkgs.mkShell {\n  packages = [ pkgs.go ];\n}\n",
        "with import <nixpkgs> { };\nmkShell { packages = [ go ]; }\n",
        "let\n  pkgs = import <nixpkgs> { };\nin\npkgs.mkShell { }\n",
        FLAKE.replace('nixpkgs";', "nixpkgs;"),
        FLAKE[:-2].rstrip() + "\n",
    ],
    ids=["shell.nix", "with", "let", "missing quote", "missing brace"],
)
def test_faulty_nix_is_kept_whole_for_the_repair(text):
    assert clean(f"Try:\n```nix\n{text}```\nGood luck with it.") == text


@pytest.mark.parametrize(
    "reply", ["", " \n", "I cannot help with that.", "```sh\nnix develop\n```", '{"a": 1}', f"<think>{FLAKE}</think>"]
)
def test_no_flake_gives_nothing(reply):
    assert clean(reply) == ""


PIECES = [
    *FLAKE.splitlines(keepends=True),
    *HOOK.splitlines(keepends=True),
    *("```", "```nix\n", "~~~", "`", "<think>", "</think>", "''", '"', "${", "{", "}", "};", "[", "]", "\\", "#", "/*"),
    *("\n", "\r", "  ", "\t", "\x0c", "\u2028", "\0", "\ufeff", "é", "let ", " in ", "nix\n", "Here is the flake:\n"),
    FLAKE,
]


@pytest.mark.parametrize("seed", range(4))
def test_cleaning_twice_changes_nothing(seed):
    chance = random.Random(seed)
    replies = [path.read_text() for path in sorted((Path(__file__).parent.parent / "data/bad_replies").glob("*/*.txt"))]
    kept = 0
    for _ in range(300):
        reply = chance.choice(replies) if chance.random() < 0.5 else ""
        for piece in chance.choices(PIECES, k=chance.randint(1, 12)):
            at = chance.randint(0, len(reply))
            reply = reply[:at] + piece + reply[at + chance.choice((0, 0, 5)) :]
        once = clean(reply)
        assert clean(once) == once, reply
        kept += bool(once)
    assert kept > 100  # so that the property is not met by finding nothing
