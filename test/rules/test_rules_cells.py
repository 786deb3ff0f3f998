"""The benchmark's cells in which the rules work alone. `just test` runs them."""

from support.bench import cells


@cells("rules")
def test_the_shell_serves_the_project(result):
    assert result.status == "passed", f"{result.failure}: {result.detail}"
