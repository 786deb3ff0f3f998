"""The benchmark's cells in which a model sees only the names of the files. `just test` runs them."""

from support.bench import cells


@cells("directory_structure")
def test_the_shell_serves_the_project(result):
    assert result.status == "passed", f"{result.failure}: {result.detail}"
