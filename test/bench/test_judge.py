"""No project can be passed by accident."""

from dataclasses import replace

import pytest

from autodev.bench import judge, samples
from autodev.commands import config
from autodev.core.progress import Progress
from autodev.core.verdict import Cause, Held, Origin, Rung
from autodev.nix.runner import Nix
from autodev.resolve.catalog import catalog
from support import keys
from support.nix import NIXPKGS, flake

each_sample = pytest.mark.parametrize("sample", keys.EVERY_SAMPLE, ids=lambda sample: sample.name)


@pytest.fixture(autouse=True)
def _one_cache(_isolated, monkeypatch, tmp_path_factory):
    """Many projects have the same shells, which then are evaluated once."""
    monkeypatch.setenv("AUTODEV_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "judged"))


def only_the_whole_shell_passes(sample, settings, tmp_path):
    copy, system = sample.copy_into(tmp_path), Nix.find(settings, Progress()).system
    attrs = filter(None, keys.packages(sample).values())
    if absent := [attr for attr in attrs if system not in catalog().info(attr).systems]:
        pytest.skip(f"nixpkgs has no {absent[0]} for {system}")

    def judged(**how):
        return judge.judge(sample, copy, keys.shell(sample, system, **how), settings, "evaluation", Origin.RULES)

    whole = judged()
    assert whole.passed, whole.problems
    empty = judged(empty=True)
    assert (empty.passed, empty.rung, empty.problems[0].cause) == (False, Rung.EVALUATES, Cause.MISSING_NEED)
    for name in keys.packages(sample):
        short = judged(without=name)
        assert not short.passed, name
        assert (Cause.MISSING_NEED, name) in [(problem.cause, problem.subject) for problem in short.problems]


@each_sample
def test_an_empty_shell_and_one_that_lacks_a_tool_fail(sample, standin, tmp_path):
    only_the_whole_shell_passes(sample, standin.settings(), tmp_path)


@pytest.mark.nixpkgs
@each_sample
def test_they_fail_against_real_nixpkgs_too(sample, tmp_path):
    only_the_whole_shell_passes(sample, config.load(tmp_path), tmp_path)


@pytest.mark.nixpkgs
@pytest.mark.parametrize(
    ("project", "packages", "cause"),
    [
        ("llm_intro", "pkgs.sbt pkgs.python3Packages.ollama", Cause.MISSING_NEED),
        ("llm_intro", "pkgs.sbt (pkgs.python3.withPackages (p: [ p.ollama ]))", Cause.MISSING_NEED),
        ("models", "pkgs.scala_3 pkgs.jdk", Cause.MISSING_NEED),
        ("models", '"sbt"', Cause.NOT_A_PACKAGE),
        ("java_make", "pkgs.maven", Cause.MISSING_NEED),
        ("java_make", "pkgs.jdk21 pkgs.jdk17", Cause.WRONG_VERSION),
    ],
)
def test_a_near_miss_fails(project, packages, cause, tmp_path):
    sample, settings = keys.sample(project), config.load(tmp_path)
    text = flake(packages, systems=[Nix.find(settings, Progress()).system])
    judgement = judge.judge(sample, sample.copy_into(tmp_path), text, settings, "evaluation")
    assert (judgement.passed, judgement.problems[0].cause) == (False, cause)


@pytest.fixture
def judged(standin, folder, tmp_path):
    def call(key, packages, method="run", rest="", yes=False):
        sample = samples.load(folder({"autodev-bench.toml": f"version = 1\n{key}"}))
        copy = tmp_path / f"copy-{len(list(tmp_path.iterdir()))}"
        copy.mkdir()
        text = flake(packages, rest=rest)
        return judge.judge(sample, sample.copy_into(copy), text, standin.settings(yes=yes), method)

    return call


HELLO = 'workflow = ["hello"]\ncommands = ["hello"]'


def test_a_workflow_that_succeeds_passes(judged):
    assert judged(HELLO, "pkgs.hello") == judge.Judgement("run", Rung.RUNS, unasked=[])


@pytest.mark.parametrize(
    "workflow", ['["false", "hello"]', '["false; hello"]', '["false | hello"]', '["hello", "false"]']
)
def test_no_command_hides_the_failure_of_another(judged, workflow):
    judgement = judged(f'workflow = {workflow}\ncommands = ["hello"]', "pkgs.hello")
    assert (judgement.passed, judgement.rung, judgement.problems[0].cause) == (False, Rung.ENTERS, Cause.COMMAND)


def test_the_hosts_tools_do_not_help(judged, standin):
    standin.needs("git")
    key = 'workflow = ["git hash-object /dev/null"]\ncommands = ["hello"]'
    assert "git: command not found" in judged(key, "pkgs.hello").problems[0].output
    assert judged(key, "pkgs.hello pkgs.git").passed


def test_any_one_of_the_alternatives_will_do(judged):
    key = 'workflow = ["hello"]\ncommands = ["cowsay|hello"]'
    assert judged(key, "pkgs.hello").passed
    assert [problem.subject for problem in judged(key, "pkgs.jq").problems] == ["cowsay"]


def test_a_version_outside_the_keys_range_fails(judged):
    key = 'workflow = ["node -v"]\ncommands = ["node"]\n[versions]\nnode = ">=22,<23"'
    assert judged(key, "pkgs.nodejs_24", "evaluation").problems[0].cause is Cause.WRONG_VERSION
    assert judged(key, "pkgs.nodejs_22", "evaluation").passed


def test_a_client_library_does_not_count_as_the_program(judged):
    client = '(pkgs.runCommand "python3.13-ollama-0.6.1" { pname = "ollama"; version = "0.6.1"; } "")'
    judgement = judged('workflow = ["ollama list"]\ncommands = ["ollama"]', client, "evaluation")
    assert judgement.problems[0].cause is Cause.MISSING_NEED


def test_a_program_of_stdenv_does_not_count_as_its_library(judged):
    key = 'workflow = ["true"]\nlibraries = ["gzip"]'
    assert not judged(key, "", "evaluation").passed
    assert judged(key, "pkgs.gzip", "evaluation").passed


def test_a_models_hook_runs_only_with_consent(judged, tmp_path):
    hook = f'shellHook = "touch {tmp_path}/ran";'
    unentered = judged(HELLO, "pkgs.hello", rest=hook)
    assert (unentered.method, unentered.passed, (tmp_path / "ran").exists()) == ("evaluation", True, False)
    assert "--yes" in unentered.remark
    assert judged(HELLO, "pkgs.hello", rest=hook, yes=True) == judge.Judgement("run", Rung.RUNS, unasked=[])
    assert (tmp_path / "ran").exists()


def test_a_hook_that_exits_does_not_pass(judged):
    judgement = judged(HELLO, "pkgs.hello", rest='shellHook = "exit 0";', yes=True)
    assert (judgement.passed, judgement.problems[0].cause) == (False, Cause.ENTER)


def test_shells_count_as_buildable_unless_a_source_would_be_downloaded(standin, folder):
    nix = standin.nix()
    assert judge.obstacle(nix, NIXPKGS) == ""
    bootstrap = f"""{{ outputs = _: {{ legacyPackages.{nix.system}.mkShell = _: derivation {{
      name = "source"; system = "{nix.system}"; builder = "/none";
      outputHashAlgo = "sha256"; outputHash = "{"0" * 64}";
    }}; }}; }}"""
    uncached = replace(nix, overrides={"nixpkgs": f"path:{folder({'flake.nix': bootstrap})}"})
    assert "no binary cache" in judge.obstacle(uncached, NIXPKGS)


def test_what_the_key_calls_harmless_is_not_unasked(folder):
    key = 'version = 1\nworkflow = ["sbt test"]\ncommands = ["sbt"]\noptional = ["rg", "zlib"]'
    held = [Held(name, "1") for name in ("sbt", "openjdk", "ripgrep", "zlib", "cargo")] + [
        Held("gcc-wrapper", "1", direct=False)
    ]
    assert judge.unasked(samples.load(folder({"autodev-bench.toml": key})), held) == ["cargo"]
