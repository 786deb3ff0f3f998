import pytest

from autodev.core.errors import UnavailableError
from autodev.core.message import Message
from autodev.core.progress import Progress
from autodev.core.settings import Settings
from autodev.llm.connect import connect
from autodev.llm.endpoint import Endpoint
from autodev.llm.schemas import is_strict

HELLO = [Message("user", "hello")]
LIST = {"type": "array", "items": {"enum": ["x"]}, "uniqueItems": True}
SCHEMA = {"type": "object", "properties": {"a": LIST}, "required": ["a"], "additionalProperties": False}


def model(**settings):
    return connect("openai:tiny", Settings(**settings), Progress())


def test_the_hosted_service_needs_a_key():
    with pytest.raises(UnavailableError, match="OPENAI_API_KEY is not set"):
        model()


def test_the_window_is_reported_given_or_cautious(openai_server):
    assert (model().context, model(context=20000).context) == (4096, 20000)
    openai_server.overrides["/v1/models"] = (200, {"data": [{"id": "org/tiny", "max_model_len": 12000}, {"id": "b"}]})
    assert (model().context, model(context=20000).context) == (12000, 12000)
    llama_cpp = {"id": "tiny", "meta": {"n_ctx": 8192, "n_ctx_train": 65536}}
    openai_server.overrides["/v1/models"] = (200, {"data": [llama_cpp]})
    assert model().context == 8192
    assert connect("openai:any-name", Settings(), Progress()).context == 8192


def test_a_server_with_no_list_of_models_still_serves(openai_server):
    openai_server.overrides["/v1/models"] = (404, {})
    openai_server.reply("ok")
    assert model().chat(HELLO).text == "ok"


def test_an_address_without_v1_gets_a_hint(openai_server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://{openai_server.host}")
    with pytest.raises(UnavailableError, match="ends in /v1"):
        model().chat(HELLO)


def test_refused_options_are_replaced_for_the_rest_of_the_run(openai_server):
    openai_server.fail(400, "Unsupported parameter: 'max_tokens'").fail(422, "unknown field stream_options")
    openai_server.always("ok", tokens=None)
    tiny = model()
    assert tiny.chat(HELLO, max_tokens=9).tokens_in > 0
    tiny.chat(HELLO, max_tokens=9)
    first, _, *later = openai_server.requests
    assert (first["max_tokens"], first["stream_options"]) == (1033, {"include_usage": True})
    assert (
        later == [{"model": "tiny", "stream": True, "max_completion_tokens": 1033, "messages": first["messages"]}] * 2
    )


def test_a_refused_schema_is_spelt_out(openai_server):
    openai_server.fail(400, "This response_format type is unavailable").reply({"a": []})
    assert model().chat(HELLO, schema=SCHEMA).text == '{"a": []}'
    strict, loose = (request["response_format"] for request in openai_server.requests)
    assert strict["json_schema"]["strict"]
    assert "uniqueItems" not in str(strict)
    assert loose == {"type": "json_object"}
    assert 'json only, following this schema: {"type"' in openai_server.prompts[1]


def test_only_closed_schemas_are_strict():
    assert not is_strict(SCHEMA | {"required": []})
    assert not is_strict(SCHEMA | {"properties": {"a": {"type": "array", "items": {"type": "object"}}}})
    assert not is_strict(SCHEMA | {"properties": {"a": {"enum": list(range(1001))}}})


@pytest.mark.parametrize(
    ("how", "words"),
    [({"code": "insufficient_quota"}, "no credit"), ({"headers": {"retry-after": "300"}}, "Try again later")],
)
def test_what_waiting_cannot_cure_is_not_retried(openai_server, how, words):
    openai_server.fail(429, **how)
    with pytest.raises(UnavailableError, match=words):
        model().chat(HELLO)
    assert len(openai_server.requests) == 1


def test_retry_after_is_honoured(openai_server, monkeypatch):
    pauses = []
    monkeypatch.setattr("autodev.llm.calls.time.sleep", pauses.append)
    openai_server.fail(429, headers={"retry-after": "2"}).reply("ok")
    assert model().chat(HELLO).text == "ok"
    assert pauses == [2]


def test_a_stream_that_ends_early_or_an_error_in_a_200_is_not_an_answer(openai_server):
    openai_server.reply("half", reason=None).raw(200, {"error": {"message": "busy"}}).reply("whole")
    assert model().chat(HELLO).text == "whole"


def test_a_server_that_does_not_stream(openai_server):
    message = {"content": None, "refusal": "I will not."}
    openai_server.raw(200, {"choices": [{"message": message, "finish_reason": "stop"}], "usage": None})
    assert model().chat(HELLO).text == "I will not."


@pytest.mark.parametrize("said", ["Your organization must be verified to stream this model.", "Streaming is off"])
def test_a_refusal_to_stream_is_met_for_the_rest_of_the_run(openai_server, said):
    whole = {"choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}]}
    openai_server.fail(400, said).raw(200, whole).raw(200, whole)
    tiny = model()
    assert [tiny.chat(HELLO).text, tiny.chat(HELLO).text] == ["ok", "ok"]
    sent = [(request["stream"], "stream_options" in request) for request in openai_server.requests]
    assert sent == [(True, True), (False, False), (False, False)]


def test_only_the_chat_decides_that_a_key_is_bad(openai_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "open-sesame")
    openai_server.overrides["/v1/models"] = (401, {})
    openai_server.reply("ok").fail(401)
    assert model().chat(HELLO).text == "ok"
    with pytest.raises(UnavailableError, match="refused the key"):
        model().chat(HELLO)


def test_hidden_thoughts_show_as_a_short_cut_reply_or_as_an_error(openai_server):
    openai_server.reply('{"a": [', reason="length").reply({"a": []})
    openai_server.fail(400, "Could not finish because max_tokens or model output limit was reached.").reply({"a": []})
    for _ in range(2):
        assert model(context=32000).chat(HELLO, schema=SCHEMA, max_tokens=24).text == '{"a": []}'
    assert [request["max_tokens"] for request in openai_server.requests] == [1048, 6168] * 2


def test_an_answer_that_is_itself_too_long_is_not_asked_for_again(openai_server):
    openai_server.reply("word " * 60, reason="length")
    assert model().chat(HELLO, max_tokens=50).truncated
    assert len(openai_server.requests) == 1


@pytest.mark.parametrize(
    "said",
    [
        "max_tokens is too large: 2560. This model supports at most 2048 completion tokens",
        "This model's maximum context length is 2048 tokens. You requested 2570 (10 in the messages, 2560 in the "
        "completion).",
    ],
)
def test_room_for_thoughts_gives_way_to_the_servers_limit(openai_server, said):
    openai_server.fail(400, said).reply("ok")
    assert model(context=32000).chat(HELLO).text == "ok"
    assert [request["max_tokens"] for request in openai_server.requests] == [2560, 1536]


def test_a_pause_that_would_outlast_the_timeout_is_not_taken(openai_server):
    openai_server.fail(429, headers={"retry-after": "50"}).reply("too late")
    with pytest.raises(UnavailableError, match="Try again later"):
        model(timeout=40).chat(HELLO)


def test_a_model_that_thinks_past_the_cap_gets_more_room_once(openai_server):
    openai_server.always("", thinking="hmm", reason="length", tokens=(5, 50))
    tiny = model(context=32000)
    reply = tiny.chat(HELLO, max_tokens=50)
    assert (reply.truncated, reply.tokens_out) == (True, 100)
    tiny.chat(HELLO, max_tokens=50)
    assert [request["max_tokens"] for request in openai_server.requests] == [1074, 6194, 6194]


def test_a_closed_choice_asks_for_no_thoughts_until_that_is_refused(openai_server):
    openai_server.reply("free").fail(400, "unknown field `chat_template_kwargs`, expected `max_tokens` or `stream`")
    openai_server.always({"a": []})
    tiny = model()
    for schema in (None, SCHEMA, SCHEMA):
        tiny.chat(HELLO, schema=schema)
    _, refused, again, _ = sent = openai_server.requests
    assert [request.pop("chat_template_kwargs", 0) for request in sent] == [0, {"enable_thinking": False}, 0, 0]
    assert again == refused


def test_a_hosted_model_may_think_even_beyond_the_assumed_window(openai_server, monkeypatch):
    monkeypatch.setattr(Endpoint, "encrypted", True)
    openai_server.reply("", reason="length").reply({"a": []})
    model(context=2048).chat(HELLO, schema=SCHEMA, max_tokens=24)
    sent = [(request["max_tokens"], "chat_template_kwargs" in request) for request in openai_server.requests]
    assert sent == [(1048, False), (6168, False)]
