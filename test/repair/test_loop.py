"""Rules write the flake, alone or with a model's additions."""

import subprocess
import sys

import pytest

from autodev.core.verdict import Cause, Rung
from autodev.repair import trace
from autodev.repair.loop import Stop
from support.solving import solved

NODE = {"package.json": '{"name": "todo"}', ".nvmrc": "22\n", "NOTES.md": "# Tests\n\nThe tests need cowsay.\n"}
UNKNOWN = {"README.md": "# Build\n\nIt needs cowsay.\n", "main.moo": "moo\n"}
NOTHING = {"tools": [], "read": None}


def naming(tool, file):
    return {"tools": [{"tool": tool, "file": file, "use": "test"}], "read": None}


def attrs(outcome):
    return {package.attr for package in outcome.best.plan.shell.packages}


@pytest.fixture
def run(standin, folder):
    return lambda files=NODE, **changes: solved(folder(files), standin.settings(**changes))


def test_rules_alone_use_no_attempt_and_leave_no_trace(run):
    outcome = run()
    assert (str(outcome.best.author), outcome.best.verdict.rung) == ("rules", Rung.COMPLETE)
    assert (outcome.usage.attempts, outcome.usage.trace) == (0, None)


def test_rules_alone_load_no_model_code(folder):
    script = """if True:
        import pathlib, sys
        from autodev.commands.generate import generate
        from autodev.commands.request import Request
        from autodev.core.settings import Settings
        assert "nodejs_22" in generate(Request(pathlib.Path(sys.argv[1]), Settings(verify="none"))).flake
        slow = ("openai", "ollama", "httpx", "jsonschema", "autodev.llm", "autodev.prompt")
        print([name for name in slow if name in sys.modules])
    """
    done = subprocess.run([sys.executable, "-c", script, folder(NODE)], capture_output=True, text=True, check=True)
    assert done.stdout == "[]\n"


def test_each_thing_that_a_run_lacks_is_added_in_turn(run, standin):
    standin.needs("hello", "pkg-config", "libyaml")
    outcome = run(run=("hello", "pkg-config --cflags yaml-0.1"))

    assert outcome.best.verdict.rung is Rung.RUNS
    assert attrs(outcome) == {"nodejs_22", "hello", "pkg-config", "libyaml"}


def test_a_command_that_no_package_has_is_reported_after_one_run(run, tmp_path):
    outcome = run(run=(f"echo >> {tmp_path}/runs", "qqzzxxwwyy"))
    assert [problem.cause for problem in outcome.best.verdict.problems] == [Cause.COMMAND]
    assert (tmp_path / "runs").read_text() == "\n"


@pytest.mark.parametrize("repair", ["model", "none"])
def test_only_full_repair_reads_the_output_of_a_run(run, repair):
    outcome = run(run=("hello",), repair=repair)
    assert (outcome.best.verdict.rung, attrs(outcome)) == (Rung.ENTERS, {"nodejs_22"})


def test_a_grounded_addition_is_one_attempt(run, ollama_server):
    ollama_server.reply(naming("cowsay", "NOTES.md"))
    outcome = run(models=("tiny",))

    assert (attrs(outcome), outcome.usage.attempts) == ({"nodejs_22", "cowsay"}, 1)
    assert trace.load(outcome.usage.trace)["result"]["passing_attempt"] == 1


def test_a_useless_reply_leaves_the_rules_flake(run, ollama_server):
    ollama_server.reply("moo")
    outcome = run(models=("tiny", "big"))
    assert (outcome.best.text, outcome.usage.attempts) == (run().best.text, 1)


def test_a_timeout_leaves_the_rules_flake_with_a_warning(run, ollama_server):
    ollama_server.hang()
    outcome = run(models=("tiny",), timeout=0.5)
    assert (str(outcome.best.author), outcome.best.verdict.rung, outcome.usage.attempts) == ("rules", Rung.COMPLETE, 0)
    assert "--timeout" in str(outcome.usage.warnings[0])


def test_run_fixes_keep_the_models_additions(run, ollama_server):
    ollama_server.reply(naming("cowsay", "NOTES.md"))
    outcome = run(models=("tiny",), run=("hello",))
    assert (attrs(outcome), outcome.best.verdict.rung) == ({"nodejs_22", "cowsay", "hello"}, Rung.RUNS)


def test_a_failing_run_is_shown_to_the_model(run, ollama_server):
    ollama_server.reply(NOTHING, naming("cowsay", "NOTES.md"))
    outcome = run(models=("tiny",), run=("type cowsay >/dev/null 2>&1 || { echo 'no cow to talk'; exit 1; }",))

    assert (outcome.best.verdict.rung, outcome.usage.attempts) == (Rung.RUNS, 2)
    assert ["no cow to talk" in prompt for prompt in ollama_server.prompts] == [False, True]


def test_a_model_with_nothing_new_for_a_failing_run_is_not_asked_again(run, ollama_server):
    ollama_server.always(NOTHING)
    outcome = run(models=("tiny",), run=("false",), attempts=5)
    assert (outcome.best.verdict.rung, outcome.usage.attempts) == (Rung.ENTERS, 2)


def test_where_rules_know_nothing_the_next_model_is_asked(run, ollama_server):
    ollama_server.reply(NOTHING, naming("cowsay", "README.md"))
    outcome = run(UNKNOWN, models=("tiny", "big"))

    assert (attrs(outcome), outcome.best.verdict.rung) == ({"cowsay"}, Rung.COMPLETE)
    assert [request["model"] for request in ollama_server.requests] == ["tiny", "big"]


def test_where_nobody_finds_anything_there_is_no_flake(run, ollama_server):
    ollama_server.always(NOTHING)
    outcome = run(UNKNOWN, models=("tiny",))
    assert (outcome.best, outcome.usage.attempts) == (None, 3)
    assert outcome.stop is Stop.ATTEMPTS
