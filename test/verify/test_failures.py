"""data/failures.toml holds the ends of what real tools printed, with paths and hosts replaced. It is model-labelled."""

import tomllib
from pathlib import Path

import pytest

from autodev.core.need import Evidence, from_specs
from autodev.core.run import Blame, Ran, Run
from autodev.core.step import Phase, Step
from autodev.verify.failures import bearing, further, no_test_ran, read

CASES = tomllib.loads((Path(__file__).parents[1] / "data/failures.toml").read_text("utf-8"))
EVIDENCE = Evidence("Makefile", 1, "runs it")


def ran(output, status=1, phase=Phase.TEST, timed_out=False):
    return Ran(Step(phase, "make", "", EVIDENCE), status, 1, output, timed_out)


def case(name):
    return ran(CASES[name]["output"], CASES[name]["status"], Phase(CASES[name]["phase"]))


def shown(need):
    loader, version = need.loaded_by and f">{need.loaded_by}", need.version and f" {need.version.text}"
    return f"{need.naming}:{need.name}{loader or ''}{version or ''}" + " too-new" * bool(need.options)


@pytest.mark.parametrize("name", CASES)
def test_a_real_failure_is_read(name):
    failure = read(case(name))
    assert (failure.blame, sorted(map(shown, failure.needs))) == (CASES[name]["blame"], CASES[name]["needs"])


@pytest.mark.parametrize(
    ("output", "blame", "need"),
    [
        ("AttributeError: module 'pkgutil' has no attribute 'ImpImporter'", "shell", "cmd:python3 <3.12 too-new"),
        ("ModuleNotFoundError: No module named 'distutils.util'", "shell", "cmd:python3 <3.12 too-new"),
        ("ModuleNotFoundError: No module named 'cgi'", "shell", "cmd:python3 <3.13 too-new"),
        ("  code: 'ERR_OSSL_EVP_UNSUPPORTED'", "shell", "cmd:node <17 too-new"),
        ("[ERR_PNPM_IGNORED_BUILDS] Ignored build scripts: sharp@0.34.1", "shell", "cmd:pnpm <11 too-new"),
        (
            "deps does not implement testing.testDeps (missing method InitRuntimeCoverage)",
            "shell",
            "cmd:go <1.23 too-new",
        ),
        ("java.lang.NoSuchFieldError: Class com.sun.tools.javac.tree.JCTree$JCImport", "shell", "cmd:java too-new"),
        ("- a/b 1.0 requires php ~8.1.0 -> your php version (8.4.1) does not satisfy", "shell", "cmd:php ~8.1.0"),
        ("no version that satisfies the requirement a==1 (from versions: none)", "unknown", "cmd:python3 too-new"),
    ],
)
def test_an_interpreter_that_is_too_new(output, blame, need):
    failure = read(ran(output, phase=Phase.INSTALL))
    assert (failure.blame, list(map(shown, failure.needs))) == (blame, [need])


@pytest.mark.parametrize(
    "line",
    [
        "Error: Test timed out in 5000ms.",
        "Exceeded timeout of 5000 ms for a test.",
        "panic: test timed out after 10m0s",
    ],
)
def test_a_test_that_ran_out_of_time_is_not_known_to_be_the_projects_fault(line):
    failure = read(ran(f" FAIL  cart.test.ts\n{line}"))
    assert (failure.blame, failure.line) == (Blame.UNKNOWN, line)


@pytest.mark.parametrize(
    "line",
    [
        "java.sql.SQLException: Access denied for user 'shop'@'localhost' (using password: YES)",
        "Error: Unknown database 'shop_test'",
        'connection to server at "127.0.0.1", port 5432 failed: FATAL:  role "shop" does not exist',
        'pq: database "shop_test" does not exist',
    ],
)
def test_a_missing_account_or_database_is_the_shells_fault(line):
    failure = read(ran(f"--- FAIL: TestCart\n{line}"))
    assert (failure.blame, failure.line) == (Blame.SHELL, line)


@pytest.mark.parametrize(
    ("file", "blame", "needs"),
    [("dataclasses.py", "unknown", ["cmd:python3 too-new"]), ("site-packages/shop/cart.py", "project", [])],
)
def test_the_standard_library_refusing_an_import_may_be_too_new(file, blame, needs):
    frames = (
        f"cart.py:4: in <module>\n    @dataclass\n/env/lib/python3.13/{file}:9: in _get_field\n    raise ValueError"
    )
    failure = read(
        ran(f"=== ERRORS ===\n___ ERROR collecting test_cart.py ___\n{frames}\nE   ValueError: mutable default")
    )
    assert (failure.blame, list(map(shown, failure.needs))) == (blame, needs)


def test_a_module_whose_name_only_begins_like_a_removed_one_is_no_sign():
    assert read(ran("ModuleNotFoundError: No module named 'importlib_metadata'")).needs == ()


def test_a_lack_counts_beside_failed_assertions():
    outputs = [CASES[name]["output"] for name in ("py-subprocess", "py-assert")]
    for output in ("\n".join(outputs), "\n".join(reversed(outputs))):
        assert [need.name for need in read(ran(output)).needs] == ["ffmpeg"]


def test_an_error_that_was_survived_does_not_count():
    output = "Error: spawn notify-send ENOENT\n" + CASES["mocha-assert"]["output"]
    assert (read(ran(output)).blame, read(ran(output)).needs) == (Blame.PROJECT, ())


def test_the_projects_own_command_is_no_need():
    missing = ran("sh: 1: eslint: not found", 127)
    assert [need.name for need in read(missing).needs] == ["eslint"]
    assert (read(missing, ["eslint"]).blame, read(missing, ["eslint"]).needs) == (Blame.UNKNOWN, ())


def test_a_dependency_that_does_not_compile_is_not_the_projects_code():
    output = "speedups.c:9:5: error: too few arguments to function"
    assert [read(ran(output, phase=phase)).blame for phase in (Phase.INSTALL, Phase.BUILD)] == ["unknown", "project"]


def test_optional_needs_bear_on_the_errors_that_name_them():
    optional = from_specs("?pc:libxml-2.0 ?cmd:doxygen ?apt:libvips-dev ?service:postgresql", EVIDENCE)
    output = "doxygen is optional\nERROR: libxml2 support is off\nCannot set up Postgres"
    assert [need.name for need in bearing(optional, ran(output))] == ["libxml-2.0", "postgresql"]
    assert bearing(optional, ran("AssertionError: vips failed")) == []


JQ, DOT = (ran(f"bash: {name}: command not found", 127) for name in ("jq", "dot"))
HARMLESS, FAILS = "sh: 1: hg: not found\n", "make: *** [Makefile:2: test] Error 1"


@pytest.mark.parametrize(
    ("before", "after", "helped"),
    [
        ([JQ], [ran("", 0)], True),
        ([JQ], [ran("", 0), JQ], True),
        ([ran("", 0), JQ], [DOT], False),
        ([JQ], [DOT], True),
        ([JQ], [JQ], False),
        ([JQ], [ran("AssertionError")], True),
        ([JQ], [], False),
        ([JQ], [ran("", None, timed_out=True)], False),
        ([ran(HARMLESS + FAILS)], [ran(FAILS)], False),
        ([ran("error: no /tmp/a1/x after 3 s")], [ran("error: no /tmp/b2/x after 4 s")], False),
        ([ran("error: no codec")], [ran("error: no font")], True),
        ([ran("AssertionError: a")], [ran("AssertionError: b")], False),
    ],
)
def test_further_is_more_steps_or_another_complaint(before, after, helped):
    assert further(Run(tuple(before)), Run(tuple(after))) is helped


# What each runner prints when no test ran, and when one did.
SUMMARIES = [
    ("?   \tshop/cmd\t[no test files]", "ok  \tshop/cart\t0.004s"),
    ("ok  \tshop/cart\t0.002s [no tests to run]", "ok  \tshop/tax\t(cached)"),
    ("test result: ok. 0 passed; 0 failed; 3 ignored", "test result: ok. 10 passed; 0 failed; 0 ignored"),
    ("===== 4 skipped, 1 warning in 0.02s =====", "===== 1 passed, 4 skipped in 0.02s ====="),
    ("Ran 0 tests in 0.000s\n\nOK", "Ran 1 test in 0.001s\n\nOK"),
    ("Ran 12 tests in 0.001s\n\nOK (skipped=12)", "Ran 12 tests in 0.001s\n\nOK (skipped=1)"),
    ("No tests found, exiting with code 0", "Tests:       2 skipped, 1 passed, 3 total"),
    ("      Tests  2 skipped (2)", "      Tests  1 passed | 2 skipped (3)"),
    ("  0 passing (1ms)", "  20 passing (9ms)"),
    ("# pass 0", "# pass 2"),
    ("[INFO] Tests are skipped.", "[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0"),
    ("Tests run: 2, Failures: 0, Errors: 0, Skipped: 2", "Tests run: 2, Failures: 0, Errors: 0, Skipped: 1"),
    ("> Task :app:test NO-SOURCE", "> Task :lib:test"),
    ("No tests were found!!!", "100% tests passed, 0 tests failed out of 2"),
    ("0 examples, 0 failures", "10 examples, 0 failures"),
    ("make: Nothing to be done for 'test'.", "./check"),
]


@pytest.mark.parametrize(("none", "some"), SUMMARIES)
def test_a_run_with_no_test_is_told_from_one_with_some(none, some):
    assert (
        no_test_ran([ran(some, 0, Phase.BUILD), ran(none, 0)])
        == none.splitlines()[-1 if "skipped=" in none else 0].strip()
    )
    for outputs in ([some], [f"{none}\n{some}"], [none, some], [some, none]):
        assert no_test_ran([ran(output, 0) for output in outputs]) == ""


@pytest.mark.parametrize(
    ("line", "blame"),
    [
        ("KeyError: 'APP_MODE'", "unknown"),
        ("KeyError: 'price'", "project"),
        ("RuntimeError: API_ROOT is not set", "unknown"),
        ("ValueError: the environment variable MODE is required", "unknown"),
        ("AttributeError: module 'collections' has no attribute 'Gone'", "unknown"),
        ("AttributeError: 'Cart' object has no attribute 'total'", "project"),
    ],
)
def test_an_error_about_the_surroundings_is_not_known_to_be_the_projects(line, blame):
    assert read(ran(f"{line}\nAssertionError: 1 != 2\nFAILED (failures=1, errors=1)\n")).blame == blame
