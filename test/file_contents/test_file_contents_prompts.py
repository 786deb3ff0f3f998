import pytest

from autodev.prompt.builder import build

FILES = {"build.sbt": 'scalaVersion := "3.4.0"', "src/main/scala/Main.scala": "object Main"}


@pytest.mark.parametrize(("reach", "deep"), [("shallow", False), ("deep", True)])
def test_contents_are_sent_and_no_example(project, reach, deep):
    text = build(project(FILES), f"file_contents_{reach}", 8192)
    assert '--- build.sbt\nscalaVersion := "3.4.0"\n' in text
    assert ("object Main" in text) is deep
    assert "outputs" not in text
