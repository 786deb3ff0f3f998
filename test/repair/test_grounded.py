import pytest

from autodev.job import Job
from autodev.llm.base import ContextOverflowError
from autodev.llm.connect import connect
from autodev.progress import Progress
from autodev.repair.grounded import MAX_READS, ground
from autodev.settings import Settings
from autodev.verdict import Rung, Verdict

GO = {
    "go.mod": "module example.test/app\n\ngo 1.22\n",
    "main.go": "package main\n",
    "README.md": """
        # app

        ## Requirements

        The build needs Ragel and re2c.

        ## Releasing

        The release is packed by upx.
    """,
    "notes/design.md": "The tests need Graphviz. Password: see token=abc123def456\n",
}
FORTH = {"square.4th": ": square dup * ;\n", "NOTES": "Squares numbers.\n"}


class Notes(Progress):
    def __init__(self):
        self.text = ""

    def note(self, text):
        self.text += text + "\n"


def answer(*tools, read=None, use="build"):
    return {"tools": [{"tool": tool, "file": file, "use": use} for tool, file in tools], "read": read}


@pytest.fixture
def job(folder):
    return lambda files=GO, **settings: Job(folder(files), Settings(verify="none", **settings), Notes())


def run(job, name="tiny", record=None):
    return ground(job, connect(name, job.settings, job.progress), record)


def authors(candidate):
    return {package.attr: package.author for package in candidate.plan.shell.packages}


def test_an_addition_is_credited_to_the_model_and_the_rest_to_the_rules(job, ollama_server):
    ollama_server.reply(answer(("ragel", "README.md"), ("go", "go.mod")))
    candidate = run(job())
    assert authors(candidate) == {"go": "rules", "ragel": "tiny"}
    assert candidate.author.startswith("model tiny")
    assert "pkgs.ragel" in candidate.text
    assert "README.md:5" in [choice.need.evidence.place for choice in candidate.plan.choices]


def test_the_choices_are_closed_and_real(job, ollama_server):
    ollama_server.reply(answer())
    run(job())
    entry = ollama_server.requests[0]["format"]["properties"]["tools"]["items"]["properties"]
    assert (entry["tool"]["enum"], entry["file"]["enum"]) == (["ragel", "re2c"], ["README.md"])


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (answer(("ragel9000", "README.md")), "no package or command"),
        (answer(('x"; evil = "${y}', "README.md")), "no package or command"),
        (answer(("ragel", "BUILDING.md")), "does not have"),
        (answer(("ragel", "../outside")), "does not have"),
        (answer(("ragel", "go.mod")), "not asked for in go.mod"),
        (answer(("ffmpeg", "README.md")), "not asked for in README.md"),
        (answer(("upx", "README.md")), "not asked for in README.md"),
        (answer(("ragel", "README.md"), use="optional"), ""),
        (answer(("go", "go.mod"), ("make", "README.md"), ("docker", "README.md")), ""),
        ({"tools": [None, 3, {"tool": {}, "file": [], "use": "build"}], "read": 7}, ""),
        ({"tools": "ragel", "read": "main.go\0"}, ""),
        ("I would add ragel.", "did not answer in the form"),
        ("", "did not answer in the form"),
    ],
)
def test_a_useless_reply_leaves_the_rules_flake(job, ollama_server, reply, said):
    ollama_server.reply(reply)
    candidate = run(work := job())
    assert (candidate.text, candidate.author) == (work.by_rules().text, "rules")
    assert said in work.progress.text


@pytest.mark.parametrize(
    "reply",
    [
        '<think>{"tools": []}?</think>\n```json\n{"tools": [{"tool": "ragel", "file": "README.md", "use": "test"}]}\n```',
        '{"tools": [{"tool": "ragel", "file": "./README.md:5", "use": "build"}, {"tool": "re2',
    ],
)
def test_an_answer_is_found_among_thoughts_or_cut_short(job, openai_server, reply):
    openai_server.reply(reply)
    assert authors(run(job(), "openai:tiny"))["ragel"] == "openai:tiny"


def test_a_file_that_is_asked_for_is_sent_without_its_secrets(job, ollama_server):
    ollama_server.reply(answer(("ragel", "README.md"), read="notes/design.md"), answer(("dot", "notes/design.md")))
    heard = []
    candidate = run(job(), record=lambda messages, reply: heard.append(messages[-1].content))
    assert set(authors(candidate)) == {"go", "ragel", "graphviz"}
    assert "The tests need Graphviz" in heard[1]
    assert "abc123" not in ollama_server.prompts[1]


def test_a_later_answer_may_take_a_tool_back(job, ollama_server):
    ollama_server.reply(answer(("ragel", "README.md"), read="main.go"), answer(("ragel", "README.md"), use="optional"))
    assert run(job()).author == "rules"


def test_reading_is_bounded(job, ollama_server):
    ollama_server.reply(*(answer(read=path) for path in GO))
    run(job())
    assert len(ollama_server.requests) == MAX_READS + 1


@pytest.mark.parametrize("path", [".env", "hidden.txt", "../outside.txt", "logo.png"])
def test_what_is_never_sent_cannot_be_asked_for(job, ollama_server, tmp_path, path):
    (tmp_path / "outside.txt").write_text("private")
    ollama_server.reply(answer(read=path))
    run(job(GO | {".env": "A=private", "hidden.txt": "private", "logo.png": b"\0private"}, exclude=("hidden.txt",)))
    assert len(ollama_server.requests) == 1


def test_an_overflow_after_the_first_answer_keeps_that_answer(job, ollama_server):
    ollama_server.reply(answer(("ragel", "README.md"), read="main.go")).overflow()
    assert "ragel" in authors(run(job()))


def test_a_window_too_small_is_reported_before_anything_is_sent(job, ollama_server):
    with pytest.raises(ContextOverflowError):
        run(job(context=512))
    assert ollama_server.requests == []


def test_an_unknown_language_gets_one_compiler_and_a_warning(job, ollama_server):
    ollama_server.reply(answer(("python3", "square.4th"), ("gforth", "square.4th"), ("sbcl", "square.4th")))
    candidate = run(job(FORTH))
    assert authors(candidate) == {"gforth": "tiny"}
    assert "gforth rests on tiny's word alone" in candidate.warnings[-1]


def test_a_compiler_that_no_file_names_must_cite_a_source_file(job, ollama_server):
    ollama_server.reply(answer(("gforth", "NOTES")))
    assert authors(run(job(FORTH))) == {}


def test_an_addition_that_lowers_the_rung_is_dropped_alone(job, ollama_server, monkeypatch):
    ollama_server.reply(answer(("ragel", "README.md"), ("re2c", "README.md")))
    monkeypatch.setattr(Job, "target", Rung.COMPLETE)
    monkeypatch.setattr(
        Job, "verify", lambda _, text, *a, **k: Verdict(Rung.PARSES if "ragel" in text else Rung.COMPLETE)
    )
    candidate = run(work := job())
    assert (set(authors(candidate)), candidate.verdict.rung) == ({"go", "re2c"}, Rung.COMPLETE)
    assert "ragel, which was left out" in work.progress.text


def test_a_package_that_the_user_removed_stays_out(job, ollama_server):
    ollama_server.reply(answer(("ragel", "README.md")))
    assert run(job(without_packages=("ragel",))).author == "rules"


def test_a_model_cannot_put_a_second_version_beside_a_pinned_one(job, ollama_server):
    ollama_server.reply(answer(("nodejs_24", "README.md")))
    files = {"package.json": "{}", ".nvmrc": "22", "README.md": "The build requires nodejs_24."}
    assert authors(run(job(files))) == {"nodejs_22": "rules"}
