"""A model writes the whole flake: scripted servers, the real client libraries, and real Nix on the stand-in."""

import pytest

from autodev.core.errors import UnavailableError
from autodev.core.message import Message
from autodev.core.notice import worded
from autodev.core.progress import Progress
from autodev.core.verdict import Cause, Rung
from autodev.llm.base import ContextOverflowError
from autodev.llm.calls import size
from autodev.repair import trace
from autodev.resolve.catalog import catalog
from autodev.resolve.successors import Successors
from support.nix import NIXPKGS, flake
from support.solving import solved

NODE = {"package.json": '{"name": "todo"}', ".nvmrc": "22\n", "README.md": "Hello there.\n\nRun `jq . a.json`.\n"}
GOOD = flake("pkgs.nodejs_22")
MISSPELT = flake("pkgs.nodjs")
# No rule can mend this: what Nix blames is the one thing that the shell cannot do without.
HOPELESS = flake("pkgs.nodejs_22 pkgs.jq pkgs.hello").replace("inherit system;", 'system = throw "no such system";')
PROSE = "I would use Node for this."


def fenced(text):
    return f"Here it is:\n```nix\n{text}```\nEnjoy."


def held(outcome):
    return {package.pname for package in outcome.best.verdict.held if package.direct}


@pytest.fixture
def run(standin, folder, ollama_server):
    def run(*replies, files=NODE, progress=None, **changes):
        ollama_server.reply(*replies)
        settings = standin.settings(**{"models": ("tiny",), "prompt": "file_contents_shallow", **changes})
        return solved(folder(files), settings, progress)

    return run


@pytest.mark.parametrize("repair", ["none", "model", "full"])
def test_a_good_reply_is_taken_as_it_is(run, repair):
    outcome = run(fenced(GOOD), repair=repair)
    assert (outcome.best.text, str(outcome.best.author), outcome.usage.attempts) == (GOOD, "model tiny", 1)
    assert outcome.best.verdict.rung is Rung.COMPLETE


def test_without_repair_there_is_one_attempt_and_no_fix(run):
    outcome = run(MISSPELT, GOOD, repair="none")
    assert (outcome.best.text, outcome.best.verdict.rung, outcome.usage.attempts) == (MISSPELT, Rung.PARSES, 1)


def test_model_repair_is_one_conversation_with_the_cause_and_no_trace(run, ollama_server):
    outcome = run(fenced(MISSPELT), PROSE, GOOD, repair="model")

    assert (outcome.best.text, outcome.usage.attempts) == (GOOD, 3)
    first, _, last = (request["messages"] for request in ollama_server.requests)
    assert [message["role"] for message in last] == ["user", "assistant", "user", "assistant", "user"]
    assert [last[0], last[1]["content"], last[3]["content"]] == [first[0], fenced(MISSPELT), PROSE]
    assert "attribute 'nodjs' missing" in last[2]["content"]
    assert "Line 9 is: packages = [ pkgs.nodjs ];" in last[2]["content"]
    assert "while evaluating" not in last[2]["content"]
    assert "holds no flake" in last[4]["content"]


@pytest.mark.parametrize("reply", [PROSE, fenced("devShells.x86_64-linux.default := pkgs.mkShell;\n")])
def test_a_reply_with_no_flake_is_told_what_a_flake_is(run, ollama_server, reply):
    run(reply, GOOD, repair="model")

    complaint = ollama_server.requests[-1]["messages"][-1]["content"]
    assert "The reply holds no flake. A flake is a set with `inputs` and an `outputs` function." in complaint


def test_model_repair_accepts_a_shell_that_lacks_a_need(run):
    outcome = run(flake("pkgs.jq"), repair="model")
    assert (outcome.usage.attempts, outcome.best.verdict.rung) == (1, Rung.EVALUATES)
    assert [problem.cause for problem in outcome.best.verdict.problems] == [Cause.MISSING_NEED]


def test_after_three_attempts_the_best_is_kept_and_so_is_each(run):
    broken = MISSPELT.replace("];", "]")
    outcome = run(PROSE, MISSPELT, broken, GOOD, repair="model")

    assert (outcome.usage.attempts, outcome.best.text) == (3, MISSPELT)
    assert [(outcome.usage.trace / f"attempt-{n}.nix").read_text() for n in (2, 3)] == [MISSPELT, broken]
    result = trace.load(outcome.usage.trace)["result"]
    assert (result["status"], result["failure"], result["passing_attempt"]) == ("failed", "unknown_name", None)


def test_no_flake_in_any_reply_is_no_candidate(run):
    outcome = run(PROSE, PROSE, repair="model", attempts=2)
    assert (outcome.best, outcome.usage.attempts) == (None, 2)


@pytest.mark.parametrize("repair", ["model", "full"])
def test_every_request_fits_the_window(run, ollama_server, repair):
    ollama_server.context = 2048
    padding = "".join(f"# remark number {n} on this flake\n" for n in range(12))
    replies = [f"{'Let me think. ' * 120}\n```nix\n# try {n}\n{padding}{HOPELESS}```" for n in range(3)]
    run(*replies, repair=repair, files={**NODE, "index.js": "console.log(1);\n" * 3000})

    assert len(ollama_server.requests) == 3
    for request in ollama_server.requests:
        assert size([Message(**each) for each in request["messages"]]) + request["options"]["num_predict"] <= 2048
        assert "no such system" in request["messages"][-1]["content"] or request is ollama_server.requests[0]


def test_a_prompt_that_the_server_finds_too_long_is_shortened_for_free(run, ollama_server):
    ollama_server.overflow()
    outcome = run(GOOD, files={**NODE, "index.js": "console.log(1);\n" * 3000})

    assert (outcome.best.text, outcome.usage.attempts) == (GOOD, 1)
    assert len(ollama_server.prompts[1]) < len(ollama_server.prompts[0])


def test_a_prompt_that_never_fits_is_an_error(run, ollama_server):
    ollama_server.overflow().overflow().overflow()
    with pytest.raises(ContextOverflowError, match="--context"):
        run()


def test_a_missing_second_model_is_named_before_any_attempt(run, ollama_server):
    ollama_server.models = ["tiny:latest"]
    with pytest.raises(UnavailableError, match="hguge"):
        run(GOOD, models=("tiny", "hguge"))
    assert ollama_server.requests == []
    assert not trace.traces_folder().exists()


def test_a_server_that_fails_midway_uses_no_attempt_and_the_error_says_where_the_rest_are(run, ollama_server):
    ollama_server.reply(MISSPELT).fail(401)
    with pytest.raises(UnavailableError, match="attempts so far are kept in") as raised:
        run(repair="model")

    (folder,) = trace.traces_folder().iterdir()
    assert str(folder) in str(raised.value)
    result = trace.load(folder)["result"]
    assert (result["status"], result["failure"], result["attempts"]) == ("error", "unavailable", 1)


def test_a_failure_of_nix_itself_is_not_sent_to_the_model(run, ollama_server, monkeypatch, tmp_path):
    def stop_the_daemon(_):
        monkeypatch.setenv("NIX_REMOTE", f"unix://{tmp_path}/no-daemon")
        return GOOD

    with pytest.raises(UnavailableError, match="daemon"):
        run(stop_the_daemon, GOOD)
    assert len(ollama_server.requests) == 1


def test_without_nix_no_model_is_asked(run, ollama_server, monkeypatch, tmp_path):
    monkeypatch.setenv("AUTODEV_NIX", str(tmp_path / "no-nix"))
    with pytest.raises(UnavailableError, match="has to be checked"):
        run(GOOD)
    assert ollama_server.requests == []


def test_with_checks_turned_off_the_text_is_still_mended_and_the_user_warned(run):
    outcome = run(flake("pkgs.nodejs_22, pkgs.jq", top="nixConfig.bash-prompt = 1;"), verify="none")
    assert outcome.best.verdict.rung is Rung.UNCHECKED
    assert "[ pkgs.nodejs_22 pkgs.jq ]" in outcome.best.text
    assert "nixConfig" not in outcome.best.text
    assert "Nothing has checked" in str(outcome.best.verdict.warnings[0])


def test_rule_fixes_use_no_attempt_and_keep_the_models_text(run):
    reply = flake("pkgs.nodjs, pkgs.jq", rest='GREETING = "hi"; # mine').replace(
        NIXPKGS, "github:nixos/nixpkgs/nixos-22.05"
    )
    outcome = run(reply)

    assert (outcome.usage.attempts, outcome.best.verdict.rung) == (1, Rung.COMPLETE)
    assert str(outcome.best.author) == "rule fix of tiny's flake"
    assert outcome.best.text == flake("pkgs.nodejs_22 pkgs.jq", rest='GREETING = "hi"; # mine')
    assert (outcome.usage.trace / "attempt-1.nix").read_text() == reply


def test_a_later_attempt_gets_the_flake_the_cause_and_a_summary_but_no_transcript(run, ollama_server):
    outcome = run(PROSE, fenced(HOPELESS), GOOD)

    assert (outcome.best.text, outcome.usage.attempts) == (GOOD, 3)
    (message,) = ollama_server.requests[2]["messages"]
    for part in (
        'throw "no such system"',
        "needs these nixpkgs packages: nodejs_22",
        "- Attempt 1: The reply holds no",
    ):
        assert part in message["content"]
    assert "- Attempt 2: no such system" in message["content"]
    assert PROSE not in message["content"]
    assert "Enjoy" not in message["content"]


def test_real_names_are_offered_for_an_invented_one(run, ollama_server):
    run(flake("pkgs.ripgrepp").replace("outputs = {", "outputs = { a b : : {"), GOOD)
    assert "For ripgrepp, nixpkgs has: ripgrep" in ollama_server.prompts[1]


def test_a_repeated_answer_changes_course_and_a_second_repeat_ends_the_asking(run, ollama_server):
    ollama_server.always(HOPELESS)
    outcome = run(attempts=6)

    assert outcome.usage.attempts == 3
    assert ["Start again from this flake" in prompt for prompt in ollama_server.prompts] == [False, False, True]
    assert str(outcome.best.author).startswith("salvage")


def test_the_frame_that_a_model_is_given_works_once_filled_in(run):
    def fill_in(request):
        frame = request["messages"][0]["content"].rpartition("```nix")[2]
        return frame.replace("packages = [ ]", "packages = [ pkgs.nodejs_22 ]")

    outcome = run(PROSE, fill_in)
    assert (str(outcome.best.author), outcome.best.verdict.rung) == ("model tiny", Rung.COMPLETE)


def test_a_failure_moves_on_to_the_next_model_and_costs_are_counted(run, ollama_server, openai_server):
    ollama_server.reply(PROSE, tokens=(100, 10))
    openai_server.reply(PROSE, GOOD, tokens=(1000, 500))
    outcome = run(models=("tiny", "openai:big"), prices={"openai:big": (2.0, 8.0)})

    assert (str(outcome.best.author), outcome.usage.attempts) == ("model openai:big", 3)
    assert (outcome.usage.tokens_in, outcome.usage.tokens_out, outcome.usage.cost) == (2100, 1010, pytest.approx(0.012))
    record = trace.load(outcome.usage.trace)
    calls = [(step["attempt"], step["model"], step["cost"]) for step in record["steps"] if step["kind"] == "call"]
    assert calls == [(1, "tiny", None), (2, "openai:big", 0.006), (3, "openai:big", 0.006)]
    assert (record["result"]["passing_attempt"], record["result"]["failure"]) == (3, None)
    assert "=== Attempt 3: openai:big" in trace.transcript(record)


def test_a_model_that_times_out_gives_way_and_uses_no_attempt(run, ollama_server):
    ollama_server.hang()
    outcome = run(GOOD, models=("slow", "quick"), timeout=2, attempts=1)
    assert (str(outcome.best.author), outcome.usage.attempts) == ("model quick", 1)
    assert "slow gave no answer" in str(outcome.usage.warnings[0])


def test_a_model_that_is_never_reached_is_mentioned(run):
    outcome = run(PROSE, models=("tiny", "big"), attempts=1)
    assert worded(outcome.usage.warnings) == ["No attempt was left for big. Raise --attempts."]


def test_salvage_keeps_what_the_project_supports_and_says_what_came_from_whom(run):
    outcome = run(HOPELESS, PROSE, attempts=2)

    assert (str(outcome.best.author), outcome.best.verdict.rung) == ("salvage of tiny's reply", Rung.COMPLETE)
    assert held(outcome) == {"nodejs", "jq"}
    assert "From tiny: jq. From the rules: nodejs_22. Left out of the reply: hello." in str(outcome.best.warnings[-1])
    assert trace.load(outcome.usage.trace)["result"]["passing_attempt"] is None


def test_where_rules_know_nothing_an_empty_shell_is_no_success(run):
    outcome = run(flake("pkgs.qqzzxxwwyy"), files={"notes.xyz": "nothing\n"}, attempts=1)
    assert outcome.best.verdict.rung < Rung.COMPLETE


def test_a_command_that_the_run_lacks_is_added_to_the_models_flake(run):
    outcome = run(GOOD, run=("hello",))
    assert (outcome.usage.attempts, outcome.best.verdict.rung) == (1, Rung.RUNS)
    assert (str(outcome.best.author), held(outcome)) == ("rule fix of tiny's flake", {"nodejs", "hello"})


def test_a_hook_that_the_user_declines_never_runs_and_is_removed(run, tmp_path):
    asked = []

    class Declining(Progress):
        def confirm(self, question):
            asked.append(question)
            return False

    outcome = run(
        flake("pkgs.nodejs_22", rest=f'shellHook = "touch {tmp_path}/ran";'), verify="enter", progress=Declining()
    )
    assert (outcome.best.verdict.rung, outcome.best.verdict.hook, len(asked)) == (Rung.ENTERS, "", 1)
    assert not (tmp_path / "ran").exists()


def test_an_interrupted_run_leaves_its_trace(run):
    class Interrupting(Progress):
        def step(self, text):
            if "attempt 2" in text:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(PROSE, progress=Interrupting())
    (folder,) = trace.traces_folder().iterdir()
    assert trace.load(folder)["result"]["status"] == "interrupted"


def test_a_name_that_is_no_package_is_dropped_and_not_swapped_for_a_lookalike(run):
    outcome = run(flake("pkgs.nodejs_22 pkgs.shello pkgs.cur pkgs.ripgrepp"), files=NODE | {"NOTES": "$ ripgrep a\n"})
    assert held(outcome) == {"nodejs", "ripgrep"}


def test_a_need_is_added_to_a_flake_that_has_no_name_for_its_packages(run, standin):
    system = standin.nix().system
    shell = f"devShells.{system}.default = nixpkgs.legacyPackages.{system}.mkShell {{ packages = [ ]; }};"
    outcome = run(f'{{ inputs.nixpkgs.url = "{NIXPKGS}"; outputs = {{ nixpkgs, ... }}: {{ {shell} }}; }}')
    assert (str(outcome.best.author), held(outcome)) == ("rule fix of tiny's flake", {"nodejs"})


@pytest.mark.parametrize(
    ("word", "meant"),
    [("nodjs", "nodejs"), ("ripgerp", "ripgrep"), ("express", None), ("requests", None), ("pytest", None)],
)
def test_only_a_slip_of_the_finger_is_corrected(word, meant):
    found = Successors(catalog(), [word]).of(word, removed=False, guess=True)
    assert (found and found.info.attr) == meant


def test_secrets_that_a_command_prints_reach_neither_the_model_nor_the_trace(run, ollama_server, monkeypatch):
    secrets = {"OPENAI_API_KEY": "zzOwnKey-4417", "DEPLOY_TOKEN": "abcdefgh12345678", "DB_PASS_PROD": "c0rrect.horse"}
    for name, value in (secrets | {"POSTGRES_PASSWORD": "postgres"}).items():
        monkeypatch.setenv(name, value)
    command = f"echo refused {' '.join(f'${name}' for name in secrets)} for $POSTGRES_PASSWORD; exit 1"
    outcome = run(GOOD, GOOD, repair="model", attempts=2, run=(command,))

    assert "refused <redacted> <redacted> <redacted> for postgres" in ollama_server.prompts[-1]
    record = (outcome.usage.trace / "trace.json").read_text()
    assert not [value for value in secrets.values() if value in record]


SELF_ALLOWED = flake("pkgs.nodejs_22 pkgs.terraform-wrapper", config="{ allowUnfree = true; }")


def test_a_model_cannot_consent_for_the_user(run):
    outcome = run(SELF_ALLOWED)
    assert (held(outcome), str(outcome.best.author)) == ({"nodejs"}, "rule fix of tiny's flake")
    verdict = run(SELF_ALLOWED, repair="none").best.verdict
    assert (verdict.rung, [problem.cause for problem in verdict.problems]) == (Rung.REJECTED, [Cause.UNFREE])
    using = NODE | {"NOTES": "$ terraform-wrapper plan\n"}
    assert run(SELF_ALLOWED, files=using, allow_unfree=True).best.text == SELF_ALLOWED


def test_a_model_cannot_bring_back_what_the_user_left_out(run):
    reply = flake("pkgs.nodejs_22 pkgs.ripgrep")
    assert held(run(reply, without_packages=("rg",))) == {"nodejs"}
    untouched = run(reply, without_packages=("rg",), repair="none").best
    assert (untouched.text, worded(untouched.verdict.warnings)) == (
        reply,
        ["The flake lists ripgrep, but it was left out on request."],
    )


def test_a_pass_with_no_need_to_meet_says_so(run):
    (warning,) = run(flake("pkgs.hello"), files={"main.moo": "moo\n"}).best.verdict.warnings
    assert "shows only that the model's packages exist" in str(warning)


def test_consent_is_asked_once_for_the_plan_and_the_reply(run):
    class Asked(Progress):
        questions = ()

        def confirm(self, question):
            self.questions += (question,)
            return True

    outcome = run(flake("pkgs.nodejs_22 pkgs.terraform"), progress=(asked := Asked()), with_packages=("terraform",))
    assert (held(outcome), len(asked.questions)) == ({"nodejs", "terraform"}, 1)


def test_consent_to_one_hook_is_asked_once_through_any_number_of_checks(run):
    class Asked(Progress):
        questions = 0

        def confirm(self, question):
            self.questions += 1
            return True

    outcome = run(flake("pkgs.nodejs_22", rest='shellHook = "true";'), run=("hello",), progress=(asked := Asked()))
    assert (outcome.best.verdict.rung, outcome.best.rounds, asked.questions) == (Rung.RUNS, 1, 1)


OLD_NODE = {"package.json": "{}", ".nvmrc": "18\n"}


def test_the_rules_give_a_models_flake_the_older_release_that_a_pin_needs(run):
    outcome = run(fenced(GOOD), files=OLD_NODE)
    assert (outcome.best.verdict.rung, outcome.usage.attempts) == (Rung.COMPLETE, 1)
    assert "pkgs-24_11.nodejs_18" in outcome.best.text


def test_a_models_own_older_release_outlasts_the_mending_of_another_fault(run):
    old = "(import nixpkgs-24_05 { inherit system; }).nodejs_18"
    text = flake(f"{old} pkgs.ripgrp").replace("outputs = {", "outputs = { nixpkgs-24_05,")
    text = text.replace("  outputs", '  inputs.nixpkgs-24_05.url = "github:NixOS/nixpkgs/nixos-24.05";\n  outputs', 1)
    outcome = run(fenced(text), files=OLD_NODE)
    assert (outcome.best.verdict.rung, old in outcome.best.text) == (Rung.COMPLETE, True)
