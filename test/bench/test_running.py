"""Whole runs: real processes and real Nix, with the stand-in nixpkgs and scripted models."""

import os
import signal
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest

from autodev.bench import results
from autodev.bench.selection import STANDARD_MODELS
from support.nix import flake
from support.servers import OllamaServer

ROOT = Path(__file__).parents[2]
GOOD, WRONG, INVENTED = flake("pkgs.hello"), flake("pkgs.cowsay"), flake("pkgs.hello_9000")
ONE = ("1_shot_shallow", "tiny")
QUICK = ("--judge", "evaluation", "--attempts", "1")


def only(saved):
    (result,) = saved.results.values()
    return result


def test_a_cell_records_how_it_passed_and_what_it_ran_on(bench, ollama_server, saved, standin):
    Path(os.environ["XDG_CONFIG_HOME"], "autodev").mkdir(parents=True)
    Path(os.environ["XDG_CONFIG_HOME"], "autodev/config.toml").write_text("prices = { tiny = [1000, 2000] }")
    ollama_server.reply(INVENTED, GOOD, tokens=(100, 10))
    ran = bench(*ONE)
    assert ran.status == 0
    assert ran.out.startswith("1 cell: 1 model x 1 prompt on 1 project.\n")
    result, (run,) = only(saved()), saved().runs.values()
    assert (result.status, result.judged_by, result.rung, result.author) == ("passed", "run", "runs", "model tiny")
    assert (result.attempts, result.passing_attempt, result.tokens_in, result.tokens_out) == (2, 2, 200, 20)
    assert (result.cost, result.flake.strip()) == (pytest.approx(0.24), GOOD.strip())
    assert "hello_9000" in result.transcript
    assert (run.nix, run.nixpkgs_revision) == (standin.nix().version, standin.nixpkgs().revision)
    assert len(run.models["tiny"]) == 64
    assert "cores" in run.hardware
    assert not any(word in ollama_server.prompts[0] for word in ("autodev-bench", "rm notes.txt", "the answer"))


def test_a_flake_that_the_generator_accepts_still_has_to_meet_the_key(bench, ollama_server, saved):
    ollama_server.reply(WRONG)
    assert bench(*ONE).status == 1
    result = only(saved())
    assert (result.status, result.failure, result.rung) == ("failed", "missing_need", "evaluates")
    assert result.passing_attempt is None


def test_the_users_own_packages_do_not_tilt_the_score(bench, own, saved, monkeypatch):
    (own / ".tool-versions").write_text("jq 1.8.1\n")
    monkeypatch.setenv("AUTODEV_PACKAGES", "hello")
    monkeypatch.setenv("AUTODEV_MODEL", "tiny")
    assert bench("rules").status == 1
    assert (only(saved()).author, only(saved()).failure) == ("rules", "missing_need")


def test_full_repair_is_scored_apart_and_credited(bench, ollama_server, saved):
    ollama_server.always(flake("pkgs.hello, pkgs.jq"))
    bench(*ONE, *QUICK)
    bench(*ONE, *QUICK, "--repair", "full")
    alone, helped = saved().results.values()
    assert (alone.cell.repair, alone.status, alone.failure) == ("model", "failed", "syntax")
    assert (helped.status, helped.judged_by, helped.rung) == ("passed", "evaluation", "complete")
    assert helped.author.startswith("rule fix")


def test_each_repeat_gets_a_fresh_copy(bench, ollama_server, saved, own):
    ollama_server.always(GOOD)
    assert bench(*ONE, "--repeat", "2").status == 0
    assert [result.rung for result in saved().results.values()] == ["runs", "runs"]
    assert (own / "flake.nix").read_text() == "the answer"


def test_a_missing_model_is_neither_passed_nor_failed(bench, ollama_server, saved):
    ran = bench("1_shot_shallow", "absent")
    assert ran.status == 3
    assert "`ollama pull absent`" in ran.err
    ollama_server.reply(GOOD)
    ran = bench("1_shot_shallow", "absent", "tiny", *QUICK)
    assert ran.status == 0
    assert "1 passed, 0 failed, 1 not run." in ran.out


def test_an_outage_is_not_the_models_failure_and_is_tried_again(bench, ollama_server, saved):
    ollama_server.fail(401).reply(GOOD)
    assert (bench(*ONE, *QUICK).status, only(saved()).status) == (3, "not_run")
    assert (bench(*ONE, *QUICK).status, only(saved()).status) == (0, "passed")


def test_an_openai_model_is_run_too(bench, openai_server, saved):
    openai_server.reply(GOOD)
    assert bench("1_shot_shallow", "openai:tiny", *QUICK).status == 0
    assert only(saved()).author == "model openai:tiny"


def test_a_cell_is_ended_at_its_time_limit_and_gets_another_go_with_more(bench, ollama_server, saved):
    ollama_server.always(lambda _: threading.Event().wait(5) or GOOD)
    assert bench(*ONE, *QUICK, "--time-limit", "1").status == 1
    assert only(saved()).failure == "timeout"
    ollama_server.always(GOOD)
    assert bench(*ONE, *QUICK, "--time-limit", "1").status == 1
    assert bench(*ONE, *QUICK).status == 0


def test_results_are_kept_only_while_their_conditions_hold(bench, ollama_server, own, monkeypatch):
    ollama_server.always("No.")

    def asks(*words):
        before = len(ollama_server.requests)
        bench(*ONE, *QUICK, *words)
        return len(ollama_server.requests) > before

    assert [asks(), asks(), asks("--reuse", "none")] == [True, False, True]
    (own / "notes.txt").write_text("Greets everyone.")
    assert [asks(), asks()] == [True, False]
    monkeypatch.setattr("autodev.bench.machine.code", lambda: "another build")
    assert [asks("--reuse", "any"), asks()] == [False, True]


@pytest.fixture
def second_server():
    server = OllamaServer()
    yield server
    server.stop()


def command(through_pytest, own, out, *words):
    start = ["support.bench"] if through_pytest else ["autodev", "bench"]
    return [sys.executable, "-m", *start, "--projects", str(own), "--out", str(out), *QUICK, *words]


@pytest.fixture(params=[False, True], ids=["command", "pytest"])
def through_pytest(request, monkeypatch, standin):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "test"), prepend=os.pathsep)
    return request.param


def test_hosts_get_only_their_models_and_load_each_once(through_pytest, ollama_server, second_server, own, out, saved):
    ollama_server.always("No.").models = ["a", "b"]
    second_server.always("No.").models = ["c"]
    hosts = ["--host", ollama_server.host, "--host", second_server.host]
    words = command(through_pytest, own, out, "file_contents", "a", "b", "c", *hosts)
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert "0 passed, 6 failed, 0 not run." in done.stdout, done.stderr
    assert done.returncode == 1
    assert [request["model"] for request in ollama_server.requests] == ["a", "a", "b", "b"]
    assert [request["model"] for request in second_server.requests] == ["c", "c"]
    if through_pytest:
        assert "6 failed" in (out / "pytest.log").read_text()


def test_an_interrupted_run_resumes(through_pytest, ollama_server, own, out, saved):
    reached, released = threading.Event(), threading.Event()
    ollama_server.models = ["tiny"]
    ollama_server.reply(GOOD, lambda _: reached.set() or (released.wait() and ""), GOOD)
    words = command(through_pytest, own, out, "1_shot", "tiny")
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as first:
        while not reached.wait(0.1):
            assert first.poll() is None, first.stderr.read()
        first.send_signal(signal.SIGTERM)
        assert "carries on from there" in first.communicate()[1]
    released.set()
    assert first.returncode == 130
    assert [result.status for result in saved().complete()] == ["passed", "not_run"]
    assert "1 passed, 0 failed, 1 not run." in (out / "report.html").read_text()
    assert subprocess.run(words, capture_output=True, check=False).returncode == 0
    assert len(ollama_server.requests) == 3
    assert [result.status for result in saved().complete()] == ["passed", "passed"]


def test_shards_merge_and_a_missing_one_is_noticed(bench, autodev, ollama_server, tmp_path, saved):
    ollama_server.always(GOOD)
    merge = ("bench", "merge", tmp_path / "shards", "--out", tmp_path / "merged")
    bench("1_shot", "tiny", *QUICK, "--shard", "1/2", "--out", tmp_path / "shards/1")
    half = autodev(*merge)
    assert half.status == 1
    assert "lack shard 2/2" in half.err
    bench("1_shot", "tiny", *QUICK, "--shard", "2/2", "--out", tmp_path / "shards/2")
    assert autodev(*merge).status == 0
    size = (tmp_path / "merged" / results.FILE).stat().st_size
    assert "2 passed, 0 failed, 0 not run." in autodev(*merge).out
    assert (tmp_path / "merged" / results.FILE).stat().st_size == size


def test_the_wheel_runs_its_own_samples_without_pytest(standin, tmp_path, saved, out):
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    (site / "pytest.py").write_text("raise ImportError('pytest is not installed')")
    words = [sys.executable, "-m", "autodev", "bench", "rules", "--only", "models", "--out", str(out), *QUICK]
    env = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert [run.commit for run in saved().runs.values()] == [""]
    assert "pkgs.sbt" in only(saved()).flake
    assert "heat" in (out / "report.html").read_text()


def test_pytest_takes_the_cells_by_model_and_not_by_folder():
    words = [sys.executable, "-m", "pytest", "-m", "bench", "--collect-only", "-q", "test/1_shot", "test/file_contents"]
    lines = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    models = [line.partition("[")[2].partition("/")[0] for line in lines if "::" in line]
    assert models == [model for model in STANDARD_MODELS for _ in range(4 * 8)]


def test_a_cell_names_its_unasked_packages(bench, ollama_server, saved, out):
    ollama_server.reply(flake("pkgs.hello pkgs.cowsay"))
    ran = bench(*ONE, *QUICK)
    assert (ran.status, only(saved()).unasked, "unasked: cowsay" in ran.err) == (0, ["cowsay"], True)
    assert "<dt>Unasked packages</dt><dd>cowsay</dd>" in (out / "report.html").read_text()
    assert 'name="Unasked packages" value="cowsay"' in (out / "junit.xml").read_text()
