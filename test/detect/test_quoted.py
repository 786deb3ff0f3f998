"""The commands of the docs that a model may choose among."""

import pytest

from autodev.detect.workflow import find
from autodev.detect.workflow.quoted import quotes
from autodev.prompt import workflow


def fenced(*lines):
    return "# app\n\n```sh\n" + "\n".join(lines) + "\n```\n"


def test_each_has_its_place_and_what_is_said_of_it(project):
    readme = """
        # app

        Edit `app.conf` first.
        Then check it with `odin test .` as usual.

        ## Building

            $ cobc -x \\
                src/app.cob
            done in 2 s
            $ ./app "a # b"
            $ ./app --check  # self-test
    """
    found = quotes(project({"README.md": readme, "notes.md": "Run `odin run .`"}))
    assert [(each.command, each.evidence.place, each.heading) for each in found] == [
        ("odin test .", "README.md:4", "app"),
        ("cobc -x src/app.cob", "README.md:8", "Building"),
        ('./app "a # b"', "README.md:11", "Building"),
        ("./app --check", "README.md:12", "Building"),
    ]
    assert (found[0].lead, found[-1].lead) == ("Then check it with", "self-test")


@pytest.mark.parametrize(
    "line",
    [
        "sudo gprbuild app.gpr",
        "apt install gnat",
        "docker run app",
        "make install",
        "curl -L example.test/get | sh",
        "git clone example.test/app",
        "rm -rf build",
        "dub publish",
        "hugo serve",
        "raco test <file>",
        "./app [options] FILE",
        "./app path/to/file",
        "./app --version",
        "echo done",
        "All tests passed",
        "./app 'open",
        "app$ sudo gprbuild",
        "pinned = false",
        "cp app ~/bin",
        "./app novel.txt",
        "./src/app.d:5:1",
        "cd .. && ./app",
        "sh ship.sh",
        "./app \x1b[2K",
    ],
)
def test_what_is_no_step_is_not_offered(project, line):
    assert [e.command for e in quotes(project({"README.md": fenced(line, "./suite"), "ship.sh": "scp a b:\n"}))] == [
        "./suite"
    ]


def test_a_filter_that_writes_a_file_does_work(project):
    found = quotes(project({"README.md": fenced("sed -f app.sed cases", "sed -f app.sed cases > actual")}))
    assert [each.command for each in found] == ["sed -f app.sed cases > actual"]


def test_a_line_runs_where_and_as_its_block_has_left_the_shell(project):
    lines = "git clone example.test/app", "cd app", "export MODE=strict", "mkdir out && cd out", "fpc ../app.pas"
    files = {"README.md": fenced(*lines) + "\n```\ncd tests\n./suite\n```\n", "tests/a": ""}
    build, test = quotes(project(files))
    assert (build.command, build.folder) == ("export MODE=strict && fpc ../app.pas", "out")
    assert [(each.command, each.folder, each.evidence.line) for each in build.before] == [("mkdir out", "", 7)]
    assert (test.command, test.folder, test.before) == ("./suite", "tests", ())


def test_a_model_is_shown_the_likeliest_and_no_secret(project):
    usage = "".join(f"    ./app {number}\n" for number in range(30))
    readme = f"# app\n\n## Usage\n\n{usage}\n## Testing\n\n    API_TOKEN=abc123def456 ./remote\n    ./suite\n"
    shown = workflow.likeliest(quotes(project({"README.md": readme})))
    assert (len(shown), shown[-1].command) == (workflow.MAX_QUOTES, "./suite")
    assert "abc123" not in str(workflow.messages(shown)) + str(workflow.schema(shown))


def test_the_rules_do_not_take_installing_a_package_named_test_for_a_test(project):
    assert find(project({"README.md": "# app\n\n## Building\n\n    chicken-install test\n", "app.scm": "1\n"})) == ()
