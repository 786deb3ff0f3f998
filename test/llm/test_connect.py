"""What holds for both kinds of server, through the real client libraries."""

import subprocess
import sys

import pytest

from autodev.core.errors import InputError, UnavailableError
from autodev.core.message import Message
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.llm.base import ContextOverflowError, ModelTimeoutError
from autodev.llm.connect import connect, server_states
from autodev.llm.endpoint import Endpoint, ollama_endpoint, openai_endpoint
from autodev.llm.replies import read_json

HELLO = [Message("user", "hello")]
SCHEMA = {"type": "object", "properties": {"a": {"type": "integer"}}}


class Heard(Progress):
    def __init__(self):
        self.ticks, self.alerts = [], []
        self.tick, self.alert = self.ticks.append, self.alerts.append


@pytest.fixture(params=["ollama", "openai"])
def server(request):
    server = request.getfixturevalue(f"{request.param}_server")
    server.name = "openai:tiny" if request.param == "openai" else "tiny"
    server.heard = Heard()
    server.connect = lambda **settings: connect(server.name, Settings(**settings), server.heard)
    return server


def test_a_reply_comes_with_counts_and_progress(server):
    server.reply("one two\nthree", tokens=(11, 7))
    model = server.connect()
    reply = model.chat(HELLO)
    assert (reply.text, reply.tokens_in, reply.tokens_out, reply.truncated) == ("one two\nthree", 11, 7, False)
    assert (model.name, model.host) == (server.name, server.host)
    assert server.heard.ticks[-1] == "writing, 4 tokens"
    assert server.heard.alerts == []
    assert "temperature" not in str(server.requests[0])


def test_a_reply_that_reaches_the_cap_is_marked(server):
    assert server.always("{ a", reason="length").connect().chat(HELLO).truncated


def test_a_server_that_ignores_the_cap_is_cut_off(server):
    reply = server.reply("word " * 500).connect().chat(HELLO, max_tokens=5)
    assert reply.truncated
    assert len(reply.text.split()) < 30


def test_padding_after_json_is_not_waited_for(server):
    reply = server.reply('{"a": 1}' + "\n" * 400, reason="length").connect().chat(HELLO, schema=SCHEMA)
    assert (reply.text.strip(), reply.truncated) == ('{"a": 1}', False)
    assert len(reply.text) < 50


def test_overflow_is_its_own_error_and_is_not_retried(server):
    model = server.overflow().reply("fine").connect()
    with pytest.raises(ContextOverflowError, match="--context"):
        model.chat(HELLO)
    assert model.chat(HELLO).text == "fine"


def test_a_passing_failure_is_retried(server):
    assert server.fail(503).crash().reply("fine").connect().chat(HELLO).text == "fine"


def test_retries_are_bounded(server):
    model = server.fail(500).fail(500).fail(500, "runner died").reply("too late").connect()
    with pytest.raises(UnavailableError, match="runner died"):
        model.chat(HELLO)
    assert len(server.requests) == 3


def test_a_timeout_is_not_retried(server):
    with pytest.raises(ModelTimeoutError, match="--timeout"):
        server.hang().connect(timeout=0.5).chat(HELLO)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("start", "piece"),
    [
        ("content-type: text/event-stream\r\n\r\n", ": keep-alive"),
        ("content-type: application/json\r\n\r\n", " "),
        ("x-wait: ", "."),
    ],
)
def test_keep_alives_do_not_put_off_the_timeout(server, start, piece):
    comment = piece.startswith(":") and server.name.startswith("openai:")
    server.drip(f"HTTP/1.1 200 OK\r\n{start}", piece + "\n\n" * comment)
    with pytest.raises(ModelTimeoutError, match=r"within 0\.3 seconds"):
        server.connect(timeout=0.3).chat(HELLO)


def test_a_thought_that_uses_up_the_cap_gets_more_room_once(server):
    server.reply('<think>It may be {"a": 0}, or', reason="length", tokens=(5, 24))
    server.always("<think>" + "hm " * 200 + '</think>{"a": 1}', tokens=(5, 210))
    model = server.connect(context=8192)
    reply = model.chat(HELLO, schema=SCHEMA, max_tokens=24)
    assert (read_json(reply.text, "a")["a"].value, reply.truncated, reply.tokens_out) == (1, False, 234)
    model.chat(HELLO, schema=SCHEMA, max_tokens=24)
    assert [item.get("max_tokens") or item["options"]["num_predict"] for item in server.requests[1:]] == [6168] * 2


@pytest.mark.parametrize("key", ["x", "e", "1", "none", "model"])
def test_a_placeholder_key_does_not_mangle_messages(server, monkeypatch, key):
    for name in ("OPENAI_API_KEY", "OLLAMA_API_KEY"):
        monkeypatch.setenv(name, key)
    with pytest.raises(UnavailableError, match="the model expects 1 image, and got none"):
        server.fail(400, "the model expects 1 image, and got none").connect().chat(HELLO)


def test_a_stopped_server_is_named(server):
    server.stop()
    with pytest.raises(UnavailableError, match=f"answers at {server.host}"):
        server.connect()


def test_a_missing_model_is_found_before_any_chat(server):
    server.models = ["tinny", "large"]
    with pytest.raises(UnavailableError, match=r"no model tiny\. It has tinny"):
        server.connect()
    assert server.requests == []


def test_a_web_page_is_not_a_reply(server):
    with pytest.raises(UnavailableError, match="does not answer like"):
        server.raw(200, "<html>Sign in</html>", "text/html").connect().chat(HELLO)


def test_a_redirect_is_not_followed(server):
    server.raw(307, "", headers={"location": f"http://{server.host}/elsewhere"})
    with pytest.raises(UnavailableError):
        server.connect().chat(HELLO)
    assert "/elsewhere" not in [seen.path for seen in server.seen]


@pytest.mark.parametrize("status", [400, 401, 500])
def test_a_key_is_sent_trimmed_and_never_shown(server, monkeypatch, status):
    for name in ("OPENAI_API_KEY", "OLLAMA_API_KEY"):
        monkeypatch.setenv(name, "open-sesame\n")
    for _ in range(3):
        server.fail(status, "bad key open-sesame")
    with pytest.raises(UnavailableError) as caught:
        server.connect().chat(HELLO)
    assert "sesame" not in str(caught.value)
    assert caught.value.__suppress_context__
    assert ("_API_KEY" in str(caught.value)) == (status == 401)
    assert server.seen[-1].headers["authorization"] == "Bearer open-sesame"


def test_this_machine_is_not_reached_through_a_proxy(server, monkeypatch):
    proxy = type(server)()
    monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.host}")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    try:
        assert server.reply("direct").connect().chat(HELLO).text == "direct"
    finally:
        proxy.stop()
    assert proxy.seen == []


def test_another_machine_is_announced_before_anything_is_sent(server, monkeypatch):
    monkeypatch.setattr(Endpoint, "local", False)
    monkeypatch.setenv("NO_PROXY", "*")
    server.connect()
    assert f"sent to {server.host}, unencrypted" in server.heard.alerts[0]


def test_a_file_name_that_is_not_utf8_can_be_sent(server):
    server.reply("ok").connect().chat([Message("user", "caf\udce9.c")])
    assert server.prompts == ["caf?.c"]


@pytest.mark.parametrize("name", ["", "openai:", "a\nb"])
def test_an_empty_name_is_bad_input(name):
    with pytest.raises(InputError, match="not a model's name"):
        connect(name, Settings(), Progress())


@pytest.mark.parametrize(
    ("value", "url", "local"),
    [
        ("", "http://127.0.0.1:11434", True),
        (":1234", "http://127.0.0.1:1234", True),
        (' "0.0.0.0" ', "http://0.0.0.0:11434", True),
        ("[::1]:9/v1/", "http://[::1]:9", True),
        ("gpu.example", "http://gpu.example:11434", False),
        ("http://gpu.example", "http://gpu.example:80", False),
        ("https://localhost.example/llm", "https://localhost.example:443/llm", False),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, value, url, local):
    monkeypatch.setenv("OLLAMA_HOST", value)
    assert (ollama_endpoint().url, ollama_endpoint().local) == (url, local)


@pytest.mark.parametrize("value", ["host:port", "ftp://host:21", "http://[::1", "two words"])
def test_a_bad_address_names_its_variable(monkeypatch, value):
    for name, read in (("OLLAMA_HOST", ollama_endpoint), ("OPENAI_BASE_URL", openai_endpoint)):
        monkeypatch.setenv(name, value)
        with pytest.raises(InputError, match=name):
            read()


def test_a_password_in_the_address_is_not_part_of_the_host():
    endpoint = Endpoint("https://me:hunter2@gpu.example/v1")
    assert endpoint.host == "gpu.example"
    assert "hunter2" not in repr(endpoint) + endpoint.quote("no hunter2 here")


def test_a_bad_port_does_not_break_the_import(monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:port")
    code = (
        "import sys, autodev.llm.connect as c; assert not {'ollama', 'openai', 'httpx'} & set(sys.modules);"
        "print(c.server_states()[0].problem)"
    )
    assert "OLLAMA_HOST is not an address" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_the_state_of_both_servers(ollama_server, openai_server):
    assert [(state.kind, state.models, state.problem) for state in server_states()] == [
        ("Ollama", ("tiny:latest",), ""),
        ("OpenAI", ("openai:tiny",), ""),
    ]
    ollama_server.stop()
    openai_server.overrides["/v1/models"] = (401, {})
    ollama, openai = server_states()
    assert "ollama serve" in ollama.problem
    assert "OPENAI_API_KEY" in openai.problem
