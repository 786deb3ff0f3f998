import pytest

from autodev.bench import results

KEY = 'version = 1\nworkflow = ["test -f notes.txt", "rm notes.txt", "hello"]\ncommands = ["hello"]\n'


@pytest.fixture
def own(folder):
    """A user's project. Its workflow can pass only once in one copy, and no rule knows that it needs `hello`."""
    return folder({"autodev-bench.toml": KEY, "notes.txt": "Greets people.", "flake.nix": "the answer"}, "greeter")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def bench(autodev, standin, ollama_server, own, out):
    """The command, on the user's project, with the scripted server's model `tiny`."""
    ollama_server.models = ["tiny:latest"]
    return lambda *words: autodev("bench", "--projects", own, "--out", out, *words)


@pytest.fixture
def saved(out):
    return lambda folder=out: results.read([folder / results.FILE])
