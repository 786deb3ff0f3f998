import pytest

from autodev.prompt.builder import build

FILES = {"build.sbt": 'scalaVersion := "3.4.0"', "src/main/scala/Main.scala": "object Main"}


@pytest.mark.parametrize(("reach", "deep"), [("shallow", False), ("deep", True)])
def test_names_are_sent_and_contents_are_not(project, reach, deep):
    text = build(project(FILES), f"directory_structure_{reach}", 8192)
    assert "build.sbt\nsrc/\n  main/\n    scala/\n" in text
    assert ("src/main/scala/Main.scala" in text) is deep
    assert "3.4.0" not in text
    assert "object Main" not in text
