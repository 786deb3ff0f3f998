"""No part of a request is dropped in silence."""

import pytest


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("add jq, xh and age", "jq xh age"),
        ("set up flyway and liquibase", "flyway liquibase"),
        ("Please add the following:\n- watch\n- xh", "watch xh"),
    ],
)
def test_little_known_names_are_read(say, text, added):
    response = say(text)
    assert response.status == "changed"
    assert set(added.split()) <= set(response.packages)


@pytest.mark.parametrize(
    ("text", "unread", "options"),
    [
        ("add the frobnicating cross thing", "the frobnicating cross thing", []),
        ("add jq and notes", "notes", ["notes"]),
        ("add a fuzzy finder", "a fuzzy finder", ["fzf"]),
    ],
)
def test_what_was_not_understood_is_asked_about(say, text, unread, options):
    response = say(text)
    (asked,) = response.clarifications
    assert (response.status, asked.options[:1]) == ("unclear", options)
    assert f'"{unread}"' in asked.question
    assert ("jq" in response.packages) == ("jq" in text)


@pytest.mark.parametrize("text", ["add jq and test it", "Add jq. Give me a shout when done.", "add jq, thanks"])
def test_other_talk_is_not(say, text):
    assert say(text).status == "changed"


def test_a_package_is_described(say):
    assert "JSON processor" in say("what does jq do?").text
