import re

import pytest

from autodev.llm.clean import clean
from autodev.prompt.builder import build

FILES = {"build.sbt": 'scalaVersion := "3.4.0"', "src/main/scala/Main.scala": "object Main"}


@pytest.mark.parametrize(("reach", "deep"), [("shallow", False), ("deep", True)])
def test_contents_are_sent_with_an_example_that_names_no_real_package(project, reach, deep):
    text = build(project(FILES), f"1_shot_{reach}", 8192)
    assert '--- build.sbt\nscalaVersion := "3.4.0"\n' in text
    assert ("object Main" in text) is deep
    example = clean(text)
    assert "devShells" in example
    assert re.findall(r"\bpkgs\.(\w+)", example) == ["mkShell", "YOUR_COMPILER", "YOUR_BUILD_TOOL"]
