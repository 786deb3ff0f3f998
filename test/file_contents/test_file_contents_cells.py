"""The benchmark's cells in which a model sees the files. `just test` runs them."""

from support.bench import cells


@cells("file_contents")
def test_the_shell_serves_the_project(result):
    assert result.status == "passed", f"{result.failure}: {result.detail}"
