from autodev.detect.sources.workflow import detect

STAGES = """
    ARG NODE=22
    FROM --platform=$BUILDPLATFORM node:${NODE}-alpine AS build
    RUN --mount=type=cache,target=/var/cache apk add --virtual .deps \\
        # for images
        vips-dev=8.15 openssl-dev git
    FROM alpine
    RUN apk add ffmpeg
"""


def test_the_build_stage_counts_and_the_last_does_not(needs, project):
    assert needs({"Dockerfile": STAGES}) == {"apk:vips-dev", "apk:openssl-dev"}
    found = {need.name: need for need in detect(project({}))}
    assert (found["node"].version.text, found["vips-dev"].evidence.line) == ("22", 5)


def test_ci_that_passes_without_a_package_outweighs_the_image(needs):
    files = {"Dockerfile": STAGES, ".github/workflows/ci.yml": "on: push\njobs: {test: {steps: [{run: make}]}}"}
    assert needs(files) == {"apk:openssl-dev"}


def test_a_single_stage_gives_only_its_libraries(needs):
    assert needs({"Dockerfile": "FROM debian\nRUN <<EOF\napt-get install libfoo-dev ffmpeg\nEOF\n"}) == {
        "apt:libfoo-dev"
    }


def test_devcontainer(needs, project):
    text = """{ // comment
        "image": "example.org/devcontainers/python:1-3.12-bookworm",
        "postCreateCommand": "sudo apt-get install -y libfoo-dev" }"""
    assert needs({".devcontainer/devcontainer.json": text}) == {"apt:libfoo-dev"}
    assert [need.version.text for need in detect(project({})) if need.version] == ["3.12"]
