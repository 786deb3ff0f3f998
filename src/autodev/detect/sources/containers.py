"""Dockerfiles and dev containers. A stage that builds says what the build needs; the stage that ships says little."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autodev.core.need import Naming
from autodev.detect.limits import first_files
from autodev.detect.moving import devcontainer
from autodev.detect.scope import own
from autodev.detect.scripts.follow import Workflow
from autodev.detect.scripts.installs import is_library
from autodev.detect.scripts.programs import command_for, image_name, listed
from autodev.detect.scripts.site import Site, Trust
from autodev.detect.scripts.tasks import Snippet
from autodev.project.view import File

DOCKERFILES = ("Dockerfile", "Containerfile", "Dockerfile.*", "*.Dockerfile", "*.dockerfile", "Dockerfile-*")
FOR_DEVELOPMENT = re.compile(r"(?<![a-z])(?:dev|devel|develop(?:ment)?|devcontainer|test|build(?:er)?)(?![a-z])")


def read(workflow: Workflow) -> None:
    project = workflow.project
    files = [file for file in own(project, *DOCKERFILES) if file.path.count("/") < 3]
    files += [project.file(path) for path in project.find(*DOCKERFILES) if path.startswith(".devcontainer/")]
    for file in first_files(files, 100):
        _dockerfile(workflow, file)
    for file in devcontainer.files(project)[:1]:
        _devcontainer(workflow, file)


def base_image(workflow: Workflow, image: str, file: File, line: int, site: Site) -> None:
    """`golang:1.25-alpine` and `maven:3-eclipse-temurin-21` name a toolchain and its version."""
    name, tag = image_name(image)
    if "/devcontainers/" in image:
        name, tag = name.rpartition("-")[2], re.sub(r"^(?:\d|dev)-(?=\d)", "", tag)
    command = "dotnet" if "dotnet/sdk" in image else command_for(name)
    if command in listed("known"):
        workflow.command(command, file, line, site.only_if(site.origin == "ci"), "builds on an image of")
        workflow.version(command, tag, file, line, site)
    if command != "java" and (jdk := re.search(r"(?:jdk|temurin|corretto)-?(\d+)", tag)):
        workflow.version("java", jdk[1], file, line, site)


def instructions_in(text: str) -> Iterator[tuple[int, str, str]]:
    lines = enumerate(text.splitlines(), 1)
    for number, line in lines:
        keyword, _, rest = line.strip().replace("\t", " ").partition(" ")
        if keyword.startswith("#"):
            continue
        while rest.endswith("\\") and (following := next(lines, None)):
            more = following[1].strip()
            rest += "\n" + ("\\" if not more or more.startswith("#") else f" {more}")
        rest = re.sub(r"^(?:--\S+[\s\\]+)+", lambda flags: "\\\n" * flags[0].count("\n"), rest.lstrip())
        if heredoc := re.search(r"<<-?[\"']?(\w+)[\"']?", rest):
            rest = "" if rest.startswith("<<") else rest[: heredoc.start()]
            for _, more in lines:
                if more.strip() == heredoc[1]:
                    break
                rest += f"\n{more}"
        yield number, keyword.upper(), rest


def _expanded(text: str, variables: dict[str, str]) -> str:
    return re.sub(r"\$\{?(\w+)(?::-([^}]*))?\}?", lambda found: variables.get(found[1], found[2] or ""), text)


def _dockerfile(workflow: Workflow, file: File) -> None:
    instructions = list(instructions_in(file.text))
    stages = [rest.lower().split() for _, keyword, rest in instructions if keyword == "FROM"]
    variant = re.sub(r"(?i)dockerfile|containerfile|docker|[./]", " ", file.path).strip().lower()
    for_development = bool(FOR_DEVELOPMENT.search(variant))
    rank = 2 if for_development or not variant else 1
    variables: dict[str, str] = {}
    site, stage = Site("image", Trust.MENTION, required=False), 0
    for line, keyword, rest in instructions:
        if keyword in ("ARG", "ENV"):
            pairs = re.findall(r"""(?<!\w)(\w+)=(?:"([^"]*)"|(\S*))""", rest)
            variables |= {name: (quoted or plain).replace("\\\n", " ") for name, quoted, plain in pairs}
        elif keyword == "FROM" and (stage := stage + 1) and rest:
            image = _expanded(rest.split()[0], variables)
            site = Site("image", Trust.MENTION, True, "", "", file.path, rank)
            base_image(workflow, image, file, line, site)
        elif keyword == "RUN":
            before = len(workflow.installs)
            # An image's steps also package and deploy, so its commands alone require nothing.
            workflow.run(Snippet(file, line, rest), replace(site, installs_only=True), variables)
            if not for_development and stage == len(stages):
                workflow.installs[before:] = [
                    each if is_library(each.name) and len(stages) == 1 else replace(each, rank=0)
                    for each in workflow.installs[before:]
                ]


def _devcontainer(workflow: Workflow, file: File) -> None:
    data = file.json()
    site = Site("image", Trust.MENTION, True, group=file.path, rank=3)
    if image := data["image"].text:
        base_image(workflow, image, file, file.line_of(image), site)
    for feature, settings in data["features"].entries.items():
        if image_name(feature)[0] in devcontainer.APT_FEATURES:
            packages = re.findall(r"[^\s,]+", settings["packages"].text)
            workflow.install(Naming.APT, packages, file, file.line_of(feature), site)
    for key in ("onCreateCommand", "updateContentCommand", "postCreateCommand"):
        for text in devcontainer.commands(data[key]):
            workflow.run(Snippet(file, file.line_of(key), text), site)
