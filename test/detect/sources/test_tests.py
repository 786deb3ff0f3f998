import pytest


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/test_a.py", 'subprocess.run(\n    ["ffmpeg", "-i"])'),
        ("src/a.test.ts", "execSync(`ffmpeg -i ${a}`); pattern.exec('jq a')"),
        ("a_test.go", 'exec.CommandContext(ctx, "ffmpeg"); exec.Command("mine")'),
        ("tests/a.rs", 'Command::new("ffmpeg")'),
        ("spec/a_spec.rb", 'Open3.capture2("ffmpeg")'),
        ("src/test/java/ATest.java", 'new ProcessBuilder("ffmpeg")'),
    ],
)
def test_programs_that_tests_start(needs, path, text):
    assert needs({path: text}) == {"cmd:ffmpeg"}


def test_a_test_that_looks_first_does_not_insist(needs):
    files = {"tests/test_a.py": 'if shutil.which("dot"):\n    subprocess.run(["dot"])'}
    assert (needs(files), needs(files, required=False)) == (set(), {"cmd:dot"})


def test_a_shell_project_with_bats(needs):
    files = {"bin/tool": "#!/usr/bin/env bash\njq . a\n", "test/a.bats": '@test "a" {\n  run -0 yq . a\n}\n'}
    assert needs(files) == {"cmd:bats", "cmd:jq", "cmd:yq"}
