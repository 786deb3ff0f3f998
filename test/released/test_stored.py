"""What the release stored, or read, still opens whole."""

import json
import os
import shutil
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

PROMPTS = sorted(path.stem for path in (Path(__file__).parents[1] / "data/released/prompts").glob("*.json"))


def test_every_key_of_a_projects_config(autodev, release, folder):
    files = {"go.mod": "module a\n", "Makefile": "test:\n\tjq . a\n", "web/package.json": "{}"}
    root = folder({**files, "autodev.toml": release.text("config/autodev.toml")})
    made = autodev("generate", root, "--verify", "none", "--json").json
    assert {"go", "gopls", "ripgrep", "python312"} <= set(made["packages"])
    assert [name for name in made["packages"] if name.startswith(("jq", "node"))] == []
    assert "aarch64-linux" in made["flake"]
    assert "darwin" not in made["flake"]


@pytest.mark.parametrize("source", ["file", "variables"])
def test_every_key_of_the_users_config(source, autodev, release, standin, ollama_server, folder, monkeypatch):
    standin.needs("nodejs_22", "curl")
    text = release.text("config/config.toml").replace("@NIXPKGS@", standin.overrides["nixpkgs"])
    if source == "variables":
        for key, value in tomllib.loads(text).items():
            if key not in ("version", "prices", "override_inputs"):
                spelt = " ".join(value) if isinstance(value, list) else str(value).lower()
                monkeypatch.setenv(f"AUTODEV_{key.upper()}", spelt)
        text = f"version = 1\n{text.splitlines()[-1]}\n"
    monkeypatch.setenv("AUTODEV_CONFIG_DIR", str(folder({"config.toml": text}, "config")))
    root = folder({"package.json": "{}", ".nvmrc": "22\n", "private/plans.txt": "", "a/b/c/deep.txt": ""})
    ollama_server.reply("banana", release.good_flake.replace("pkgs.nodejs_22", "pkgs.nodejs_22 pkgs.curl"))
    made = autodev("generate", root, "--json").json
    assert (made["ok"], made["rung"], made["attempts"]) == (True, "enters", 2)
    assert made["cost"] == pytest.approx((made["tokens_in"] * 1.25 + made["tokens_out"] * 10) / 1e6, abs=1e-6)
    assert ".envrc" in made["written"]
    request, prompt = ollama_server.requests[0], ollama_server.prompts[0]
    assert (request["model"], request["options"]["num_ctx"]) == ("tiny", 4096)
    assert [name in prompt for name in ("package.json", "private", "deep.txt")] == [True, False, False]
    record = json.loads(Path(made["trace"], "trace.json").read_text())
    assert (record["prompt"], record["repair"], record["max_attempts"]) == ("directory_structure_deep", "model", 2)
    planned = autodev("plan", root, "--json", "--verify", "none", "--with", "terraform").json
    assert {"curl", "terraform"} <= set(planned["packages"])
    assert planned["nixpkgs"].endswith("nixos-26.05")


@pytest.mark.parametrize("name", PROMPTS)
def test_a_prompt_file_gives_the_same_prompt(name, autodev, release):
    ran = autodev("prompt", release.project("node"), "-p", release.data / f"prompts/{name}.json")
    assert ran.out == release.text(f"prompts/{name}.txt")


@pytest.mark.parametrize("name", ["node", "python", "rust"])
def test_a_flake_that_it_wrote_is_sound_and_can_be_edited(name, autodev, release, standin):
    root = release.copy(f"flakes/{name}")
    assert autodev("check", root, "--json").json["rung"] == "complete"
    other = shutil.copytree(root, root.with_name("other"))
    fixed, new = autodev("fix", other, "--json").json, autodev("generate", other, "--force", "--json").json
    assert (fixed["rung"], fixed["flake"]) == ("complete", new["flake"])
    before = autodev("add", "-C", root, "curl", "--json").json
    assert (before["rung"], "curl" in before["packages"]) == ("complete", True)
    after = autodev("remove", "-C", root, "postgres", "--json").json
    assert set(before["packages"]) - set(after["packages"]) == {"postgresql"}
    assert tomllib.loads((root / "autodev.toml").read_text())["packages"] == ["curl"]


@pytest.fixture
def chat(autodev, release, standin):
    """`chat(name)` puts a stored history in place, and gives a way to go on with it."""

    def resume(name):
        root = release.copy("chat/project")
        release.history(root).parent.mkdir(parents=True)
        release.history(root).write_text(release.text(f"chat/{name}.json"))
        return lambda *words: autodev("chat", "-C", root, "--json", *words).json

    return resume


def test_a_history_is_listed_and_loses_nothing_when_it_grows(chat, release):
    say = chat("settled")
    assert say("/history")["reply"] + "\n" == release.text("chat/history.txt")
    assert "ripgrep" in say("why is it here?")["reply"]
    then = release.json("chat/settled.json")["turns"]
    now = json.loads(release.history(release.root / "project").read_text())["turns"]
    assert [{key: new[key] for key in old} for old, new in zip(then, now[:-1], strict=True)] == then


def test_stored_changes_are_undone_to_the_byte(chat, release):
    say, root = chat("settled"), release.root / "project"
    for name in ("second", "first"):
        assert say("/undo")["status"] == "changed"
        assert (root / "flake.nix").read_text() == release.text(f"chat/{name}.nix")
    assert not (root / "autodev.toml").exists()
    assert say("/undo")["status"] == "nothing"


@pytest.mark.parametrize(
    ("name", "words", "package"), [("offer", ["yes"], "curl"), ("question", ["-y", "1"], "postgresql")]
)
def test_what_was_waiting_can_be_answered(name, words, package, chat):
    answer = chat(name)(*words)
    assert (answer["status"], package in answer["packages"]) == ("changed", True)


def test_a_trace_is_read_whole(release):
    from autodev.repair import trace

    folder = release.copy("trace", Path(os.environ["XDG_STATE_HOME"], "autodev/traces/run"))
    record = trace.load(folder)
    assert record == json.loads((folder / "trace.json").read_text())
    assert trace.transcript(record) == (release.data / "transcript.txt").read_text()


def test_a_new_trace_has_the_documented_keys(autodev, release, standin, ollama_server):
    def keys(record):
        steps = {(step["kind"], key) for step in record["steps"] if step["kind"] != "note" for key in step}
        problems = {("problem", key) for step in record["steps"] for each in step.get("problems", ()) for key in each}
        return {*record, *(("result", key) for key in record["result"]), *steps, *problems}

    ollama_server.reply("banana", release.good_flake)
    made = autodev("generate", release.project("node"), "-m", "tiny", "-p", "1_shot_shallow", "--json").json
    assert keys(release.json("trace/trace.json")) <= keys(json.loads(Path(made["trace"], "trace.json").read_text()))


def cases(junit):
    return {
        case.get("classname"): [(part.tag, part.text, part.get("type"), part.get("message")) for part in case[1:]]
        for case in ElementTree.fromstring(junit).iter("testcase")
    }


def test_results_are_merged_and_reported_whole(autodev, release):
    out = release.root / "merged"
    ran = autodev("bench", "merge", release.copy("bench/out"), "--out", out)
    assert (ran.status, "1 passed, 1 failed, 1 not run." in ran.out) == (1, True)
    assert cases((out / "junit.xml").read_text()) == cases((release.data / "bench/out/junit.xml").read_text())
    assert "nodejs_22" in (out / "report.html").read_text()
    then, now = ((each / "results.jsonl").read_text().splitlines() for each in (release.data / "bench/out", out))
    for old, new in zip(map(json.loads, then), map(json.loads, now), strict=True):
        assert {key: new[key] for key in old} == old


def test_a_benchmark_resumes_from_its_results(bench, release, ollama_server):
    release.copy("bench/out", release.root / "out")
    ollama_server.models = ["good:latest", "bad:latest", "absent:latest"]
    ollama_server.always(release.good_flake)
    ran = bench("good", "bad", "absent", "--reuse", "any")
    assert (ran.status, "2 passed, 1 failed, 0 not run." in ran.out) == (1, True), ran.err
    assert [request["model"] for request in ollama_server.requests] == ["absent"]
