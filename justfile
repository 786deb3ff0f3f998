# ./justw runs these with pinned tools. Inside `nix develop`, plain `just` does.

set positional-arguments

[private]
default:
    @just --justfile "{{ justfile() }}" --list --unsorted

# Write a flake for a project: run DIR [-m MODEL] [-p PROMPT]
[no-cd, no-exit-message]
run *ARGS:
    @python -P -m autodev generate "$@"

# Any autodev command: autodev plan DIR
[no-cd, no-exit-message]
autodev *ARGS:
    @python -P -m autodev "$@"

# The model benchmark, through pytest: test [CATEGORY] [MODEL]; see test --help
[no-cd, no-exit-message]
test *ARGS:
    @PYTHONPATH={{ quote(justfile_directory() / "test") }}"${PYTHONPATH:+:$PYTHONPATH}" python -P -m support.bench "$@"

# Lint, type-check and test, with real Nix against the twin of nixpkgs
check *PYTEST_ARGS: lint nix
    pytest -n auto "$@"

# Install the twin, or these attributes of it, so that the tests that enter a shell run
twin *ATTRIBUTES: nix
    scripts/twin-env "$@" >/dev/null

# The twin's own tests, and the samples' workflows on it
check-twin *PYTEST_ARGS: nix
    pytest -n auto -m twin test/twin "$@"

# ruff on all code; mypy and the layers on the source
lint:
    ruff check .
    ruff format --check .
    mypy
    lint-imports

# A real Ollama and a 135M model, through the whole loop
check-live: nix
    scripts/live-ollama pytest -m live

# A wheel and `pip install git+file://`, each in a clean environment; Tab in real shells
check-install: nix
    pytest -n auto -m install test/install

# Time whole processes against the speed targets: perf [FOLDER OF CHECKOUTS]
[no-cd]
perf *ARGS:
    @{{ quote(justfile_directory() / "scripts/perf") }} "$@"

# Evaluate the samples, the tables and this repository's flake against real nixpkgs
check-nixpkgs *PYTEST_ARGS:
    pytest -n auto -m nixpkgs "$@"

# Rewrite docs/ecosystems.md from the detectors
docs:
    scripts/document-ecosystems > docs/ecosystems.md

# Write the samples' flakes in test/data/snapshots anew; read the diff
snapshots:
    AUTODEV_TEST_REWRITE=1 pytest -q test/released/test_snapshots.py

# Pin requirements.txt anew from pyproject.toml; needs uv
pin:
    uv pip compile --quiet pyproject.toml --all-extras --group dev --universal --python-version 3.11 --no-header --no-annotate -o requirements.txt

[private]
nix:
    @scripts/unpack-nix
