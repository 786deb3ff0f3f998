"""Real replies of SmolLM3-3B, played by the scripted servers."""

from pathlib import Path

import pytest

from autodev.core.message import Message
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.llm.clean import clean
from autodev.llm.connect import connect
from autodev.llm.replies import read_json

RECORDED = Path(__file__).parent.parent / "data/thoughts"
HELLO = [Message("user", "hello")]
FLAKE = "{\n  outputs = { nixpkgs, ... }: { devShells = { }; };\n}\n"


def test_llama_cpps_thoughts_stay_out_of_the_answer(openai_server):
    chunks = [line for name in ("thinking", "answer") for line in (RECORDED / f"{name}.jsonl").read_text().splitlines()]
    openai_server.raw(200, "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"]), "text/event-stream")
    reply = connect("openai:tiny", Settings(), Progress()).chat(HELLO, max_tokens=24)
    assert reply.text == '{\n  "wish": "explain"\n}\n'
    assert (reply.tokens_in, reply.tokens_out, reply.truncated) == (97, 14, False)


def test_a_thought_in_the_text_is_given_room_to_end(ollama_server):
    ollama_server.reply((RECORDED / "cut-at-24.txt").read_text(), reason="length")
    ollama_server.reply((RECORDED / "cut-late.txt").read_text() + '\n</think>\n{"command": "cargo test"}')
    reply = connect("tiny", Settings(), Progress()).chat(HELLO, max_tokens=24)
    assert (read_json(reply.text, ["command"]).value, reply.truncated) == ({"command": "cargo test"}, False)
    assert [request["options"]["num_predict"] for request in ollama_server.requests] == [24, 6168]


@pytest.mark.parametrize("name", ["cut-at-24.txt", "cut-late.txt"])
def test_a_thought_is_no_answer_and_hides_none(name):
    thought = (RECORDED / name).read_text()
    assert clean(thought) == ""
    assert read_json(thought + ' {"command": "a guess"}', ["command"]) is None
    assert clean(f"{thought}\n</think>\n\n```nix\n{FLAKE}```") == FLAKE
