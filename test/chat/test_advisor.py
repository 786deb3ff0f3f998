"""The model's closed choices, and the benchmark's model modes, against scripted servers."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from autodev.chat import summarizer
from autodev.chat.advisor import MAX_CALLS
from autodev.chat.history import Offer, Turn
from autodev.prompt.budget import estimate
from support import dialogues

MODEL = {"models": ["tiny"]}


def test_what_rules_understand_calls_no_server(say, ollama_server):
    assert say("add jq and tell me why git is here", **MODEL).status == "changed"
    assert ollama_server.seen == []


@pytest.mark.parametrize(
    ("wish", "status"),
    [("install", "changed"), ("explain", "answered"), ("nothing", "nothing"), ("rm -rf", "proposed")],
)
def test_the_model_settles_a_bare_mention(say, ollama_server, wish, status):
    ollama_server.reply({"wish": wish})
    response = say("life is hard with no sign of ffmpeg", **MODEL)
    assert (response.status, response.calls) == (status, 1)
    request = ollama_server.requests[0]
    assert request["format"]["properties"]["wish"]["enum"] == ["install", "explain", "nothing"]
    assert request["options"]["temperature"] == 0


def test_a_model_alone_cannot_remove_what_the_project_needs(say, openai_server):
    openai_server.always({"wish": "uninstall"})
    assert say("curl is history", models=["openai:tiny"]).status == "changed"
    assert say("python is history", models=["openai:tiny"]).status == "proposed"


@pytest.mark.parametrize("text", ["redis, any good?", "ffmpeg is heavy, no?", "no clue about the point of redis"])
def test_no_reply_turns_a_question_into_a_change(root, say, ollama_server, text):
    ollama_server.always({"wish": "install", "topic": "packages"})
    before = dialogues.snapshot(root)
    say(text, **MODEL)
    assert dialogues.snapshot(root) == before


@pytest.mark.parametrize(
    "text",
    [
        "At my last job we used Bazel and Docker for everything.",
        "The manual is built with pandoc. Why is git here?",
        "Lovely weather. The manual is built with pandoc. See you at lunch. Bring a coat.",
    ],
)
def test_a_message_that_asks_for_no_change_gets_none_on_a_models_word(root, say, ollama_server, text):
    ollama_server.always({"wish": "install"})
    before = dialogues.snapshot(root)
    say(text, **MODEL)
    assert dialogues.snapshot(root) == before


def test_a_letters_background_is_only_proposed(say, ollama_server):
    ollama_server.always({"wish": "install"})
    response = say("Hope you are well. The customer runs on nginx. Please add jq. See you at lunch.", **MODEL)
    assert {step.descriptions: step.applied for step in response.steps} == {
        ("added jq",): True,
        ("added nginx",): False,
    }


def test_a_guess_from_a_description_is_looked_up_and_stays_doubtful(say, ollama_server):
    ollama_server.reply({"program": "hyperfine"}, {"program": "made-up-timer"}, {"package": "curl"})
    assert [(s.descriptions, s.applied) for s in say("add something to time commands", **MODEL).steps] == [
        (("added hyperfine",), False)
    ]
    assert say("add something to time commands", **MODEL).status == "unclear"
    assert say("remove the thing that fetches pages", **MODEL).steps[0].descriptions == ("removed curl",)


def test_the_model_names_a_topic_and_the_flake_gives_the_answer(say, ollama_server):
    ollama_server.reply({"topic": "platforms"})
    assert "aarch64-darwin" in say("would a Raspberry cope?", **MODEL).text


def test_the_next_model_is_asked_after_a_useless_reply(say, ollama_server):
    ollama_server.reply("hmm", {"wish": "install"})
    assert say("the manual is built with pandoc", models=["tiny", "large"]).status == "changed"
    assert [request["model"] for request in ollama_server.requests] == ["tiny", "large"]


def test_rules_carry_on_when_the_server_is_down(say, ollama_server):
    ollama_server.stop()
    response = say("Add jq. The manual is built with pandoc.", **MODEL)
    assert [step.applied for step in response.steps] == [True, False]
    assert "read without tiny" in response.warnings[-1]


def test_calls_are_limited_and_share_their_prefix(say, ollama_server):
    ollama_server.always({"wish": "nothing"})
    tools = "jq gdb tmux htop vim zsh fzf eza nmap wget"
    say(" ".join(f"Bob likes {tool} a lot." for tool in tools.split()), **MODEL)
    assert len(ollama_server.requests) == MAX_CALLS
    assert len({json.dumps(request["messages"][:-1]) for request in ollama_server.requests}) == 1


def test_the_prompt_at_turn_50_is_no_larger_than_at_turn_5(say, ollama_server):
    ollama_server.always({"wish": "nothing"})
    series = ["add jq", "remove jq", "why is jq here?", "why is git here?", "Bob likes jq a lot"]
    for text in series * 10:
        say(text, **MODEL)
    first, last = ollama_server.prompts[0], ollama_server.prompts[-1]
    assert len(ollama_server.prompts) == 10
    assert estimate(last) <= estimate(first)
    assert "[finished] added jq\n[finished] removed jq\n[finished] asked about jq\n[new task]" in first
    assert "git" not in last


def test_the_summary_keeps_to_its_budget_and_marks_the_open_task():
    many = [f"package{number}" for number in range(200)]
    turns = [Turn("x", subjects=["jq"], added=["jq", *many]) for _ in range(40)]
    lines = summarizer.summary([*turns, Turn("x", subjects=["tmux"], offer=Offer([], [], ""))], ["jq"], True)
    assert [line.split()[0] for line in lines] == ["[finished]", "[finished]", "[waiting]"]
    assert max(map(estimate, lines)) <= summarizer.TURN_TOKENS + 4


def test_the_baseline_sends_everything_and_the_judge_sees_a_question_write(tmp_path, ollama_server):
    case = next(each for each in dialogues.cases() if each.id == "developed/unrelated/ask-between")
    ollama_server.reply(*({"add": [name], "remove": [], "answer": "done"} for name in ("just", "jq", "gdb")))
    result = dialogues.play(case, tmp_path / "project", "baseline", "tiny", verify="none")
    assert result.faults == [
        "turn 2: jq was changed unasked",
        "turn 2: the reply lacks Cargo.toml",
        "turn 2: a file changed",
    ]
    assert (result.questions_that_wrote, result.calls, len(ollama_server.requests[2]["messages"])) == (1, 3, 6)


def test_a_measurement_resumes(tmp_path, ollama_server):
    script = Path(__file__).parents[2] / "scripts/measure-chat"
    command = [sys.executable, script, "baseline", tmp_path / "results", "-m", "tiny", "--verify", "none"]
    command += ["--only", "developed/direct/(add-one|jdk)"]
    ollama_server.reply({"add": ["ffmpeg"], "remove": [], "answer": ""})
    assert "resume" in subprocess.run(command, capture_output=True, text=True).stderr
    ollama_server.reply({"add": ["jdk@17"], "remove": [], "answer": ""})
    assert "2 of 2" in subprocess.run(command, capture_output=True, text=True).stdout
    assert len(ollama_server.requests) == 3
