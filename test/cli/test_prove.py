"""`autodev prove` and `generate --prove`, with real Nix, real builds and bubblewrap."""

import tomllib

import pytest

from autodev.commands import config
from autodev.core.errors import InputError
from autodev.flake.packages import listed
from support.existing import written
from support.nix import flake

# No rule can read these names.
JQ, HELLO = "$$(printf 'j%s' q) -n 1", "$$(printf 'hel%s' lo)"


def makefile(*lines):
    return {"Makefile": "test:\n" + "".join(f"\t{line}\n" for line in ("test -f Makefile", *lines))}


@pytest.fixture
def prove(twin, folder, autodev):
    twin.needs("bubblewrap", "jq", "hello")

    def run(files, *flags):
        root = folder({"flake.nix": flake(), **files})
        return root, autodev("prove", root, "--yes", "--json", *flags)

    return run


def names(root):
    return sorted(path.name for path in root.iterdir())


def packages(root):
    return listed((root / "flake.nix").read_text())


def recorded(root):
    return [each["need"] for each in tomllib.loads((root / "autodev.toml").read_text())["needs"]]


def test_a_passing_workflow_is_runs_and_leaves_the_folder_as_it_was(prove):
    root, ran = prove(makefile("touch made"))
    assert (ran.status, ran.json["rung"], ran.json["blame"], ran.json["sandboxed"]) == (0, "runs", None, True)
    assert [(step["command"], step["result"], step["file"]) for step in ran.json["steps"]] == [
        ("make test", "passed", "Makefile")
    ]
    assert names(root) == ["Makefile", "flake.nix"]


def test_each_lack_is_repaired_and_a_later_generate_keeps_it(prove, autodev):
    root, ran = prove(makefile(JQ, HELLO))
    assert (ran.status, ran.json["written"]) == (0, ["flake.nix", "autodev.toml"])
    assert packages(root) == ["jq", "hello"]
    assert recorded(root) == ["cmd:jq", "cmd:hello"]
    again = autodev("generate", root, "--dry-run").out
    assert "pkgs.jq # autodev.toml says that the test step could not find jq" in again
    assert autodev("remove", "hello", "-C", root).status == 0
    assert "hello" not in autodev("generate", root, "--dry-run").out


TOO_NEW = "python3 -c \"import sys; sys.exit(sys.version_info > (3, 12) and 'a.c:1:1: error: no _PyLong_Gone')\""


@pytest.mark.parametrize(("floor", "status"), [("3.9", 0), ("3.13", 1)])
def test_python_steps_down_until_it_passes_but_not_below_the_projects_floor(prove, twin, floor, status):
    twin.needs("python3", "python312", "python311")
    files = {"flake.nix": flake("pkgs.python3"), "pyproject.toml": f'[project]\nrequires-python = ">={floor}"'}
    root, ran = prove(files, "--run", TOO_NEW)
    assert (ran.status, "python311" in (root / "flake.nix").read_text()) == (status, status == 0)
    assert len(ran.json["tried"]) == (status == 0)


def test_the_projects_floor_is_tried_when_the_nearest_lines_fail(prove, twin, monkeypatch):
    twin.needs("python3", "python312", "python311")
    monkeypatch.setattr("autodev.repair.rules.plans.MAX_STEPS_DOWN", 1)
    files = {"flake.nix": flake("pkgs.python3"), "pyproject.toml": '[project]\nrequires-python = ">=3.11"'}
    root, ran = prove(files, "--run", TOO_NEW)
    assert (ran.status, len(ran.json["tried"]), "python311" in (root / "flake.nix").read_text()) == (0, 1, True)


def test_a_repair_is_kept_though_the_projects_own_test_then_fails(prove):
    root, ran = prove(makefile(JQ, "@echo 'AssertionError: 2 != 3'; exit 1"))
    assert (ran.status, ran.json["blame"], recorded(root)) == (1, "project", ["cmd:jq"])
    assert "own code or tests fail" in ran.json["cause"]


def test_a_change_that_gets_the_step_no_further_is_dropped(prove):
    root, ran = prove(makefile(f"PATH=/nowhere; {JQ}"))
    assert (ran.status, ran.json["blame"], ran.json["diff"], names(root)) == (1, "shell", "", ["Makefile", "flake.nix"])
    assert "added jq" in ran.json["tried"][0]


def test_a_package_that_does_not_build_is_dropped_and_named(prove):
    root, ran = prove(makefile("$$(printf 'pan%s' doc) --version"))
    assert (ran.status, ran.json["blame"], packages(root)) == (1, "shell", [])
    assert "the twin lacks pandoc" in ran.json["tried"][0]


def test_the_network_is_blamed_and_nothing_is_added_for_it(prove):
    output = "@echo 'curl: (6) Could not resolve host: packages.example.org'; exit 6"
    root, ran = prove({**makefile(output), "autodev.toml": 'packages = ["jq"]'})
    assert (ran.status, ran.json["blame"], packages(root)) == (3, "network", [])


def test_drift_is_mended_only_as_far_as_the_steps_need_it(prove):
    files = {**makefile(JQ), "autodev.toml": 'packages = ["jq", "hello"]'}
    root, ran = prove(files)
    assert (ran.status, ran.json["rung"], ran.json["written"]) == (0, "runs", ["flake.nix"])
    assert packages(root) == ["jq"]
    assert [each["name"] for each in ran.json["unmet"]] == ["hello"]


@pytest.mark.parametrize("flag", [["--dry-run"], ["--repair", "none"]])
def test_nothing_is_written_on_request(prove, flag):
    root, ran = prove(makefile(JQ), *flag)
    assert (ran.json["ok"], names(root)) == (flag == ["--dry-run"], ["Makefile", "flake.nix"])


def test_a_flake_that_does_not_evaluate_is_mended_first(prove):
    root, ran = prove({**makefile("jq -n 1"), "flake.nix": flake('"jq"')})
    assert (ran.status, packages(root)) == (0, ["jq"])


def test_the_projects_file_and_the_flag_override_the_steps(prove):
    own = '[workflow]\nbuild = [{ run = "test -f here", folder = "part" }]\n'
    files = {**makefile("false"), "part/here": "", "autodev.toml": own + "test = []\n"}
    _, ran = prove(files)
    assert (ran.status, ran.json["tested"], [step["folder"] for step in ran.json["steps"]]) == (0, False, ["part"])
    _, ran = prove(files, "--run", "exit 4")
    assert (ran.status, [(step["result"], step["status"]) for step in ran.json["steps"]]) == (1, [("failed", 4)])


def test_a_project_with_no_tests_is_told_so(twin, folder, autodev):
    root = folder({"flake.nix": flake(), "autodev.toml": '[workflow]\nbuild = ["true"]\n'})
    ran = autodev("prove", "-C", root, "--yes")
    assert (ran.status, "No test step" in ran.out) == (0, True)


def test_a_test_step_that_runs_no_test_is_no_pass(prove):
    files = makefile("@echo '=== 4 skipped in 0.02s ==='")
    _, ran = prove(files)
    assert (ran.status, ran.json["rung"], ran.json["blame"]) == (1, "enters", "unknown")
    assert [(step["result"], step["status"]) for step in ran.json["steps"]] == [("failed", 0)]
    assert ran.json["cause"].startswith("No test ran.")
    assert prove(files, "--run", "make test")[1].status == 0


def test_with_no_step_there_is_no_pass(standin, folder, autodev):
    ran = autodev("prove", folder(written("jq")), "--yes", "--json")
    assert (ran.status, ran.json["ok"], "--run CMD" in ran.json["error"]) == (1, False, True)


@pytest.mark.parametrize("command", [["prove"], ["generate", "--prove", "--force"]])
def test_without_consent_the_steps_are_shown_and_not_run(twin, folder, autodev, command):
    root = folder({"flake.nix": flake(), **makefile("echo RAN$$((1 + 1))")})
    ran = autodev(*command, root)
    assert (ran.status, "make test" in ran.err, "--yes" in ran.err, "RAN2" in ran.err) == (2, True, True, False)


def test_the_lack_of_a_sandbox_is_said_before_asking(standin, folder, autodev, monkeypatch):
    monkeypatch.setattr("autodev.verify.places.sys.platform", "darwin")
    ran = autodev("prove", folder({"flake.nix": flake(), **makefile("true")}))
    assert (ran.status, ran.err.index("no sandbox") < ran.err.index("make test")) == (2, True)


def test_generate_writes_the_flake_that_was_proven_or_none(twin, folder, autodev):
    twin.needs("bubblewrap", "jq")
    root = folder(makefile(JQ))
    ran = autodev("generate", root, "--prove", "--yes", "--json")
    assert (ran.status, ran.json["rung"], ran.json["blame"], recorded(root)) == (0, "runs", None, ["cmd:jq"])
    assert autodev("generate", root, "--dry-run").out == (root / "flake.nix").read_text()
    failing = folder(makefile("false"), "failing")
    assert (autodev("generate", failing, "--prove", "--yes").status, names(failing)) == (1, ["Makefile"])


def test_plan_shows_the_steps(folder, autodev):
    root = folder({"package.json": '{"scripts": {"test": "node t.js"}}', "t.js": ""})
    steps = autodev("plan", root, "--verify", "none", "--json").json["steps"]
    assert [(step["phase"], step["file"]) for step in steps if "test" in step["command"]] == [("test", "package.json")]
    assert "Workflow" in autodev("plan", root, "--verify", "none").out


@pytest.mark.parametrize(
    "text",
    [
        'workflow = "make"',
        '[workflow]\ndeploy = ["x"]',
        '[workflow]\ntest = [""]',
        '[workflow]\ntest = [{ run = "x", folder = "../up" }]',
        '[workflow]\ntest = [{ run = "x", folder = "/etc" }]',
        'needs = ["jq"]',
        '[[needs]]\nneed = "jq"',
        '[[needs]]\nneed = "cmd:a b"',
        '[[needs]]\nneed = "cmd:jq"\nversion = "soon"',
    ],
)
def test_a_malformed_table_is_refused_with_its_shape(folder, text):
    with pytest.raises(InputError, match=r"autodev\.toml is .* but must be"):
        config.load(folder({"autodev.toml": text}))


def test_a_recorded_need_reads_back_as_it_was(folder):
    text = '[[needs]]\nneed = "lib:GL>python3@linux"\nreason = "a"\n\n'
    text += '[[needs]]\nneed = "cmd:go"\nversion = ">=1.2.0 <1.9.0"\n'
    needs = config.load(folder({"autodev.toml": text})).needs
    copy = folder({}, "copy")
    (copy / "autodev.toml").write_text(config.with_recorded(copy, needs=needs))
    assert config.load(copy).needs == needs
    assert (needs[0].loaded_by, needs[0].platform, needs[1].version.allows("1.9")) == ("python3", "linux", False)


@pytest.mark.parametrize(("test", "line"), [("sys.version_info < (3, 13)", "python311"), ("sys is None", "python3")])
def test_the_oldest_line_that_the_project_allows_is_tried_before_it_is_blamed(twin, folder, autodev, test, line):
    twin.needs("bubblewrap", "python3", "python311")
    files = {
        "pyproject.toml": '[project]\nname = "a"\nrequires-python = ">=3.9"\n',
        "t.py": f"import sys\nassert {test}\n",
    }
    root = folder({**files, "flake.nix": flake("pkgs.python3")})
    ran = autodev("prove", root, "--yes", "--json", "--run", "python3 t.py")
    assert (packages(root), ran.json["blame"]) == ([line], "project" if line == "python3" else None)
