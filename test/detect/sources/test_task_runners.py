import json

import pytest

from autodev.detect.sources.workflow import detect


def test_make_follows_variables_patterns_and_prerequisites(needs):
    makefile = (
        "SIM = iverilog$(SUFFIX)\nSUFFIX =\nPREFIX = /opt/cross/bin/riscv32-unknown-elf-\n"
        "OBJS = $(patsubst %.S,%.o,$(wildcard fw/*.S))\n"
        "test: bench\nbench: $(OBJS)\n\t@$(SIM) -o $@\n\t-optional-tool\n\t$(UNSET) compile\n"
        "%.o: %.zig\n\tzig build-obj $<\n%.o: %.S\n\t$(PREFIX)gcc -c $<\nlint:\n\tshellcheck *.sh\n"
    )
    files = {"Makefile": makefile, "fw/start.S": ""}
    assert needs(files) == {"cmd:iverilog", "cmd:riscv32-unknown-elf-gcc"}
    assert needs(files, required=False) == {"cmd:shellcheck"}


def test_make_conditions_includes_and_sub_makes(needs):
    makefile = (
        "include mk/*.mk\nifeq ($(shell uname -s),Darwin)\nASM = yasm\nelse ifdef FANCY\nASM = fasm\n"
        "else\nASM = nasm\nendif\nCFLAGS += $(shell pkg-config --cflags cairo)\n"
        "all:\n\t$(ASM) a.s\n\t$(call gen,x)\n\t$(MAKE) -C lib parser\n\t$(MAKE) -C docs\n"
    )
    files = {"Makefile": makefile, "mk/a.mk": "define gen\n\tgperf $(1)\nendef\n"}
    files |= {"lib/Makefile": "other:\n\tm4\nparser:\n\tbison p.y\n", "docs/Makefile": "all:\n\tpandoc\n"}
    assert needs(files) == {"cmd:nasm", "cmd:gperf", "cmd:bison", "cmd:pkg-config", "pc:cairo"}


def test_a_committed_generated_file_needs_no_generator(needs):
    makefile = "all: lexer.c\nlexer.c: lexer.rl\n\tragel $<\n"
    assert needs({"Makefile": makefile}) == {"cmd:ragel"}
    assert needs({"Makefile": makefile, "lexer.c": ""}) == set()


def test_what_the_project_installs_or_builds_is_left_out(needs):
    makefile = "test:\n\tgo install example.org/x/cmd/stringer@v1\n\tstringer\n\tserve\n\tuv run mytool\n\tdocker ps\n"
    assert needs({"Makefile": makefile, "cmd/serve/main.go": ""}) == {"cmd:go", "cmd:uv"}


def test_evidence_names_the_line_and_target(project):
    (need,) = detect(project({"Makefile": "# top\ntest:\n\techo \\\n\t a\n\n\tbats t\n"}))
    assert str(need.evidence) == "Makefile:6 runs bats for the test target"


@pytest.mark.parametrize(
    "text",
    [
        "A = $(A)$(B)$(B)\nB = $(A)$(A)\nall:\n\t$(B)\n",
        "all: a\na: all\n",
        "include Makefile\nendif\nelse\n$(",
        "%.a: %.a.a\nall: x.a",
    ],
)
def test_makefiles_that_never_end(needs, text):
    assert needs({"Makefile": text + "\ntest:\n\tjq .\n"}) == {"cmd:jq"}


def test_justfile(needs):
    justfile = """
        gen := env("GEN", "sqlc")
        import 'more.just'
        default:
            @just --list
        [windows]
        build:
            nmake
        [unix]
        build mode="a:b": (generate "x")
            {{ gen }} generate
        test:
            #!/usr/bin/env python3
            print(1)
        release:
            goreleaser
    """
    files = {"justfile": justfile, "more.just": "generate x:\n    cargo nextest run\n"}
    assert needs(files) == {"cmd:just", "cmd:sqlc", "cmd:python3", "cmd:cargo", "cmd:cargo-nextest"}


def test_taskfile(needs):
    taskfile = """
        vars: {GEN: templ}
        includes: {web: ./web}
        tasks:
          build:
            deps: [web:css]
            cmds: ["{{.GEN}} generate", {task: other}, {cmd: nmake, platforms: [windows]}]
          other: buf generate
          lint: {cmds: [golangci-lint run]}
    """
    files = {"Taskfile.yml": taskfile, "web/Taskfile.yml": "tasks: {css: sassc a}"}
    assert needs(files) == {"cmd:task", "cmd:templ", "cmd:buf", "cmd:sassc"}


def test_package_scripts_lead_to_shell_scripts(needs):
    scripts = {"prebuild": "some-bin && run-s gen:*", "build": "tsc", "gen:a": "sh tools/a.sh", "docs": "hugo"}
    files = {"package.json": json.dumps({"scripts": scripts}), "tools/a.sh": '. "$(dirname "$0")/b.sh"\nsay\nprotoc a'}
    files["tools/b.sh"] = "say() { echo; }"
    assert needs(files) == {"cmd:protoc"}


def test_composer_scripts(needs):
    scripts = {"test": ["@gen", "Vendor\\Hook::run", "phpunit"], "gen": "msgfmt a.po"}
    assert needs({"composer.json": json.dumps({"scripts": scripts})}) == {"cmd:msgfmt"}


def test_help_is_not_a_build_but_what_finds_an_include_is(needs):
    assert needs({"Makefile": "help:\n\tperl -e 1\n"}) == set()
    assert needs({"Makefile": "all:\nPGXS := $(shell pg_config --pgxs)\ninclude $(PGXS)\n"}) == {"cmd:pg_config"}
