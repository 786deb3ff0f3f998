"""The benchmark's cells in which a model sees the files and an example flake. `just test` runs them."""

from support.bench import cells


@cells("1_shot")
def test_the_shell_serves_the_project(result):
    assert result.status == "passed", f"{result.failure}: {result.detail}"
