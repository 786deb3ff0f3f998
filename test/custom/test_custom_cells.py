"""The benchmark's cells in which a model gets the user's own prompt file. `just test` runs them."""

from support.bench import cells


@cells("custom")
def test_the_shell_serves_the_project(result):
    assert result.status == "passed", f"{result.failure}: {result.detail}"
