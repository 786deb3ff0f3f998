"""A model reads a failed step: scripted replies, with real Nix, real builds and bubblewrap."""

import tomllib

import pytest

from autodev.core.need import Evidence, Naming, Need
from autodev.core.run import Ran, Run
from autodev.core.settings import Settings
from autodev.core.step import Phase, Step
from autodev.core.version import Constraint
from autodev.flake.packages import listed
from autodev.prompt import failure as prompt
from autodev.prompt.budget import estimate
from autodev.repair.candidate import Candidate
from autodev.repair.models import remedies
from autodev.repair.models.reader import MAX_QUESTIONS
from autodev.verify.failures import bears_out
from support.nix import flake
from support.solving import planner_for

HERE = Evidence("Makefile", 1, "has it")
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def wants(command, complaint):
    """A line that fails without the command, in words that no rule knows."""
    return f"tool={command[:1]}; command -v ${{tool}}{command[1:]} >/dev/null || {{ echo '{complaint}'; exit 3; }}\n"


JQ, HELLO = wants("jq", "get jq first"), wants("hello", "get hello first")
MODE = "test \"$APP_MODE\" = quick || { test -n \"$APP_MODE\" && echo 'Error: a' || echo 'Error: APP_MODE?'; exit 3; }"


def says(answer, value=""):
    return {"cause": "so it seems", "answer": answer, "value": value}


def choices(request):
    return request["format"]["properties"]["answer"]["enum"]


def project_of(script, **more):
    return {"check.sh": script, "autodev.toml": '[workflow]\ntest = ["sh check.sh"]\n', **more}


@pytest.fixture
def prove(twin, folder, autodev, ollama_server):
    twin.needs("bubblewrap", "jq", "hello")

    def run(script, *replies, flags=(), **files):
        ollama_server.reply(*replies)
        root = folder({"flake.nix": flake(), **project_of(script, **files)})
        return root, autodev("prove", root, "--yes", "--json", "-m", "tiny", *flags)

    return run


def packages(root):
    return listed((root / "flake.nix").read_text())


def test_a_package_that_makes_the_step_pass_is_kept_in_the_models_name(prove, autodev):
    root, ran = prove(JQ, says("add jq"))
    assert (ran.status, ran.json["fixes"], ran.json["author"]) == (0, ["tiny added jq"], "model tiny")
    again = autodev("generate", root, "--dry-run").out
    assert "pkgs.jq # autodev.toml says that tiny found that the test step needs jq" in again


def test_a_change_that_does_not_help_is_dropped_and_not_offered_again(prove, ollama_server):
    root, ran = prove(wants("jq", "get hello or jq"), says("add hello"), says("add jq"))
    assert (ran.status, packages(root), ran.json["attempts"]) == (0, ["jq"], 2)
    assert "tiny added hello" in ran.json["tried"][0]
    assert "add hello" not in choices(ollama_server.requests[1])
    assert "Did not help: add hello" in ollama_server.prompts[1]


def test_two_lacks_are_mended_one_after_the_other(prove):
    root, ran = prove(JQ + HELLO, says("add jq"), says("add hello"))
    assert (ran.status, packages(root)) == (0, ["jq", "hello"])


def test_what_the_rules_mend_is_not_put_to_a_model(prove, ollama_server):
    _, ran = prove("tool=j; ${tool}q -n 1")
    assert (ran.status, ran.json["author"], ollama_server.requests) == (0, "rule fix", [])


@pytest.mark.parametrize(
    ("script", "flags"), [("echo 'Could not resolve host: example.org'; exit 6", []), (JQ, ["--repair", "none"])]
)
def test_no_model_is_asked_about_the_network_or_with_repair_off(prove, ollama_server, script, flags):
    _, ran = prove(script, flags=flags)
    assert (ran.json["ok"], ollama_server.requests) == (False, [])


def test_a_models_word_is_reported_as_a_suspicion_and_sets_no_blame(prove, ollama_server):
    _, ran = prove(JQ, says("project"))
    assert (ran.status, ran.json["blame"], ran.json["suspected_by"], ran.json["diff"]) == (1, "unknown", "tiny", "")
    assert "tiny suspects the project itself, which no run has confirmed" in ran.json["cause"]
    assert len(ollama_server.requests) == 1


def test_the_next_model_is_asked_though_the_first_suspects_the_project(prove):
    _, ran = prove(JQ, says("project"), says("add jq"), flags=["-m", "large"])
    assert (ran.status, ran.json["fixes"], ran.json["suspected_by"]) == (0, ["large added jq"], None)


def test_a_failure_that_looks_like_the_projects_gets_a_second_opinion_but_no_edit(prove, ollama_server):
    script = wants("jq", "AssertionError: jq gave nothing")
    _, ran = prove(script, says("other"))
    assert (ran.status, ran.json["blame"], len(ollama_server.requests)) == (1, "project", 1)
    assert prove(script, says("add jq"))[1].status == 0


def test_a_variable_is_kept_only_with_a_value_that_passes(prove, autodev):
    root, ran = prove(MODE, says("set APP_MODE", "slow"), says("set APP_MODE", "quick"))
    assert (ran.status, ran.json["fixes"]) == (0, ["tiny set APP_MODE=quick"])
    text = (root / "autodev.toml").read_text()
    assert (tomllib.loads(text)["env"], "chosen by tiny" in text) == ({"APP_MODE": "quick"}, True)
    assert 'APP_MODE = "quick"' in autodev("generate", root, "--dry-run", "--with", "jq").out


def test_a_value_that_was_left_out_is_picked_from_the_words_around_the_variable(prove, ollama_server):
    script = f"token={TOKEN}\n{MODE}"
    _, ran = prove(script, says("set APP_MODE"), {"value": "test"}, says("set APP_MODE"), {"value": "quick"})
    first, second = (each["format"]["properties"]["value"]["enum"] for each in ollama_server.requests[1::2])
    assert (ran.status, ran.json["fixes"], ran.json["attempts"]) == (0, ["tiny set APP_MODE=quick"], 2)
    assert ({"test", "quick"} <= {*first}, "test" in second) == (True, False)
    assert TOKEN[4:] not in str(ollama_server.requests)


def test_the_attempts_are_bounded_and_leave_nothing_behind(prove, ollama_server):
    _, ran = prove(MODE, *(says("set APP_MODE", value) for value in ("a", "$(id)", "c", "quick")))
    assert (ran.status, ran.json["written"], len(ollama_server.requests), len(ran.json["tried"])) == (1, [], 3, 2)
    assert "one plain word" in ran.err


def test_a_version_replaces_the_shells_own(prove, twin):
    twin.needs("python3", "python311")
    script = "python3 -c \"import sys; sys.exit(sys.version_info[:2] != (3, 11) and 'made for 3.11')\""
    root, ran = prove(script, says("downgrade python3", "3.11"), **{"flake.nix": flake("pkgs.python3"), "a.py": ""})
    assert (ran.status, packages(root)) == (0, ["python311"])


def test_a_service_is_started_for_the_steps(prove, twin):
    twin.needs("redis")
    script = "bash -c 'exec 3<>/dev/tcp/127.0.0.1/$((6000 + 379))' 2>/dev/null || { echo 'no server'; exit 3; }"
    root, ran = prove(script, says("start redis"), flags=["--isolate"])
    assert (ran.status, "service:redis" in (root / "autodev.toml").read_text()) == (0, True)


def test_a_search_and_a_file_bring_more_choices_within_one_attempt(prove, ollama_server):
    replies = says("search", "hello"), says("read check.sh"), says("add jq")
    _, ran = prove("# It takes jq.\n" + wants("jq", "oops"), *replies)
    first, second, last = map(choices, ollama_server.requests)
    assert (ran.status, ran.json["attempts"], len(replies)) == (0, 1, MAX_QUESTIONS + 1)
    assert ("add hello" in first, "add hello" in second, "add jq" in second) == (False, True, False)
    assert not [each for each in last if each.startswith(("search", "read"))]


@pytest.mark.parametrize("reply", ["I think so", says("add hello"), says("read .env"), {"answer": ["add jq"]}])
def test_an_answer_that_is_none_of_the_choices_changes_nothing(prove, reply):
    _, ran = prove(JQ, reply, flags=["--attempts", "1"], **{".env": "A=1"})
    assert (ran.status, ran.json["diff"], "did not answer with one of the choices" in ran.err) == (1, "", True)


def test_when_no_choice_fits_the_model_may_edit_the_flake(prove):
    edit = {"edits": [{"search": "packages = [  ]", "replace": "packages = [ pkgs.jq ]"}]}
    root, ran = prove(wants("jq", "oops"), says("other"), edit)
    assert (ran.status, packages(root)) == (0, ["jq"])


def test_no_secret_of_the_log_or_of_a_file_reaches_the_model(prove, ollama_server):
    script = f"echo 'Error: {TOKEN} is not in .env'\nexit 3"
    prove(script, says("read check.sh"), says("project"), **{".env": "PLAIN=swordfish"})
    assert "check.sh:\necho" in ollama_server.prompts[1]
    assert TOKEN[4:] not in ollama_server.prompts[1]
    assert "read .env" not in choices(ollama_server.requests[0])


def test_a_file_is_named_before_it_goes_to_another_host(prove, ollama_server):
    """The scripted server on loopback claims to relay, and relays nothing."""
    ollama_server.overrides["/api/show"] = (200, {"remote_host": "https://cloud.example:443"})
    _, ran = prove(JQ, says("read check.sh"), says("project"))
    assert "Sending the contents of these files to cloud.example: check.sh." in ran.err


def test_a_model_that_does_not_answer_leaves_the_rules_account(prove, ollama_server):
    ollama_server.hang()
    _, ran = prove(JQ, flags=["--timeout", "1"])
    assert (ran.status, ran.json["blame"], "tiny" in ran.json["warnings"][-1]) == (1, "unknown", True)


def test_generate_reads_the_failure_after_the_grounded_prompt(twin, folder, autodev, ollama_server):
    twin.needs("bubblewrap", "jq")
    ollama_server.reply({"tools": []}, says("add jq"))
    root = folder(project_of(JQ, Makefile="all:\n\ttrue\n"))
    ran = autodev("generate", root, "--prove", "--yes", "--json", "-m", "tiny")
    assert (ran.status, ran.json["author"], "jq" in packages(root)) == (0, "model tiny, adding to the rules", True)


@pytest.fixture
def candidate(folder):
    root = folder({"go.mod": "module a\n"})
    return Candidate.rendered(planner_for(root, Settings(verify="none")).plan)


def test_servers_that_the_log_does_not_name_are_told_apart_by_what_they_do(candidate):
    about = {each.label: each.about for each in remedies.offered(candidate, "the server is down", None, ())}
    assert ("caching" in about["start memcached"], "database" in about["start postgresql"]) == (True, True)


@pytest.mark.parametrize(
    "name", ["LD_PRELOAD", "NODE_OPTIONS", "SKIP_TESTS", "UPDATE_ALL", "API_TOKEN", "ERR_ASSERTION"]
)
def test_only_a_harmless_variable_is_offered(candidate, name):
    assert [each.label for each in remedies.variables(candidate, f"set {name} and APP_MODE")] == ["set APP_MODE"]


@pytest.mark.parametrize("value", ["", "a b", "$(id)", "${x}", "/etc/passwd", "../up", "http://example.org", "a" * 99])
def test_a_value_is_one_plain_word_or_a_local_address(candidate, value):
    [remedy] = remedies.variables(candidate, "APP_URL")
    assert remedy.completed("http://localhost:8000/v1").options == (("text", "http://localhost:8000/v1"),)
    with pytest.raises(remedies.RefusedError):
        remedy.completed(value)


def failing(output):
    return Run((Ran(Step(Phase.TEST, "check", "", HERE), 3, 0.0, output),))


@pytest.mark.parametrize(
    ("name", "version", "after", "helped"),
    [
        ("libxml2", None, "a later complaint", True),
        ("libxml2", None, "error: xmllint is too old", False),
        ("hello", None, "error: get xmllint, at 12:01", False),
        ("python3", "3.11", "error: a later complaint", False),
    ],
)
def test_what_bears_out_a_guess_while_the_step_still_fails(name, version, after, helped):
    guess = Need(Naming.NIX, name, HERE, version and Constraint.pinned(version))
    assert bears_out(guess, failing("error: get xmllint, at 12:00"), failing(after)) is helped


def test_the_log_is_cut_to_its_budget_and_keeps_the_error():
    output = "\n".join(["fatal: the cause", *(f"cleaning up step number {number}" for number in range(999))])
    log = prompt.log_end(output, ["fatal: the cause"])
    assert (log.split("\n")[0], log.split()[-1]) == ("fatal: the cause", "998")
    assert estimate(log) <= prompt.LOG_TOKENS
