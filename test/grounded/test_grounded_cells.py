"""The benchmark's cells in which a model adds to what the rules found. `just test` runs them."""

from support.bench import cells


@cells("grounded")
def test_the_shell_serves_the_project(result):
    assert result.status == "passed", f"{result.failure}: {result.detail}"
