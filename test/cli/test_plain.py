import functools
import importlib
import inspect
import random
import subprocess
import sys

import pytest
import typer

from autodev.cli import plain
from autodev.cli.main import QUICK

VALUES = [".", "..", "absent", "none", "a=b", "", "-", "--", "-qy", "-mx", "--verify=none", "--json=1", "--run=", "3"]


@pytest.mark.parametrize("name", QUICK)
def test_whatever_is_read_without_typer_is_read_as_typer_reads_it(name):
    command, heard, app = importlib.import_module(f"autodev.cli.{name}").command, {}, typer.Typer(add_completion=False)
    app.command()(functools.wraps(command)(lambda **given: heard.update(given)))
    parser, chance = typer.main.get_command(app), random.Random(name)
    flags = [flag for parameter in parser.params for flag in parameter.opts]
    defaults = {name: parameter.default for name, parameter in inspect.signature(command).parameters.items()}
    compared = 0
    for _ in range(400):
        words = [chance.choice(chance.choice([flags, flags, VALUES])) for _ in range(chance.randrange(6))]
        if (given := plain.arguments(command, words)) is not None:
            parser.main(words, standalone_mode=False)
            assert defaults | given == heard, words
            compared += 1
    assert compared > 100


def test_a_plain_run_does_not_load_pydantic(folder):
    code = "import sys; from autodev.cli.main import run; print(run(sys.argv[1:]), 'pydantic' in sys.modules)"
    command = [sys.executable, "-c", code, "generate", folder({"go.mod": "go 1.25"}), "--verify", "none", "-q"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "0 False\n"
