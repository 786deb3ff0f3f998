"""Running the command line in this process."""

import json
from dataclasses import dataclass

import pytest

from autodev.cli.main import run


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def autodev(capsys):
    """`autodev("generate", root)` gives the exit status and what was printed."""

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return call
