import pytest

from autodev.detect.sources.workflow import detect


def test_one_distribution_of_several_and_no_usage(needs):
    readme = """
        # Tool
        ## Install
        ```
        brew install tool
        ```
        ## Usage
        ```sh
        tool | jq .
        ```
        ## Building
        ### Fedora
            sudo dnf install foo-devel
        ### Debian
        ```console
        $ sudo apt install libfoo-dev \\
            scdoc
        nasm is already the newest version
        ```
        ```sh
        gperf a
        # Optional
        sudo apt install libextra-dev
        ```
        If you want the manual, run `pandoc a.md`.
    """
    assert needs({"README.md": readme}) == {"apt:libfoo-dev", "cmd:scdoc", "cmd:gperf"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "README.rst",
            "Tool\n====\n\nTesting\n-------\n\n.. code-block:: sh\n\n   bats t\n\nUsage\n-----\n\n::\n\n  jq\n",
        ),
        ("README.adoc", "= Tool\n\n== Testing\n\n[source,sh]\n----\nbats t\n----\n"),
        ("README.org", "* Tool\n** Testing\n#+BEGIN_SRC sh\nbats t\n#+END_SRC\n"),
        ("HACKING", "Run the tests:\n\n  $ bats t\n"),
        ("docs/development.md", "# Development\n\nRun `bats t`.\n"),
    ],
)
def test_formats(needs, name, text):
    assert needs({name: text}) == {"cmd:bats"}


def test_prerequisites(needs, project):
    guide = """
        # Contributing
        ## Prerequisites
        - [Neovim](https://example.org/go) >= 0.10.0
        - `protoc` to compile the schema, just in case
        - libsodium
        - PostgreSQL or SQLite
        - Redis 7
        - ffmpeg (optional)
        - Yarn
    """
    assert needs({"CONTRIBUTING.md": guide}) == {"cmd:nvim", "cmd:protoc", "pc:libsodium", "service:redis"}
    assert [need.version.text for need in detect(project({})) if need.version] == [">=0.10.0"]


def test_an_unknown_word_counts_only_as_the_build_or_test_command(needs):
    readme = "# A\n## Development\n```\nfrob test\nwidget --serve\nproject build\n```\n"
    assert needs({"README.md": readme}) == {"cmd:frob"}


def test_the_documented_test_script_is_followed(needs):
    files = {"CONTRIBUTING.md": "# A\n## Run the tests\n```\ntools/pre-commit\n```\n## Releasing\n```\nnasm\n```\n"}
    files |= {"tools/pre-commit": "#!/usr/bin/env bash\n./tools/sql\n", "tools/sql": "#!/bin/sh\nsqlfluff lint\n"}
    assert needs(files) == {"cmd:sqlfluff"}


def test_a_brewfile_yields_to_a_linux_list(needs):
    assert needs({"Brewfile": 'brew "libfoo"\nbrew "gh"\ncask "x"\n'}) == {"brew:libfoo"}
    assert needs({"Aptfile": "libfoo-dev\n"}) == {"apt:libfoo-dev"}


def test_a_wish_to_build_is_no_hedge_and_macos_steps_do_not_count(needs):
    guide = (
        "# A\n## Building\nIf you'd like to build it:\n```\napt install libfoo-dev\n```\n### macOS\n```\nnasm\n```\n"
    )
    assert needs({"INSTALL.md": guide}) == {"apt:libfoo-dev"}
