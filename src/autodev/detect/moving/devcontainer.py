"""A dev container's features, variables, commands and servers. sources/containers.py reads what it installs."""

import re
import shlex
from collections.abc import Iterable

from autodev.core.need import Naming, Need, Weight
from autodev.core.service import Detail
from autodev.detect.base import pattern, table
from autodev.detect.moving.move import ROOT, Move
from autodev.detect.scripts import shell
from autodev.detect.scripts.programs import IMAGE, command_for, image_name, is_familiar, server_version, services
from autodev.detect.scripts.wrappers import UNKNOWN
from autodev.project.data import Data
from autodev.project.view import File, Project

FILES = (".devcontainer/devcontainer.json", ".devcontainer.json")
APT_FEATURES = ("apt-packages", "apt-get-packages")
ONCE = ("initializeCommand", "onCreateCommand", "updateContentCommand", "postCreateCommand")
# The variables of a server's image that say what to create in it.
CREATED = {"USER": Detail.USER, "PASSWORD": Detail.PASSWORD, "DB": Detail.DATABASE, "DATABASE": Detail.DATABASE}


def files(project: Project) -> list[File]:
    """The one that is carried comes first. Each folder in .devcontainer/ may hold another."""
    named = sorted(p for p in project.find("devcontainer.json") if re.fullmatch(r"\.devcontainer/[^/]+/[^/]+", p))
    return [file for path in (*FILES, *named) if (file := project.file(path))]


def commands(entry: Data) -> list[str]:
    """A lifecycle command is a line of shell, a list of words, or a table of either."""
    found = list(entry.entries.values()) or [entry]
    return [each.text or shlex.join(each.texts) for each in found if each]


def read(move: Move) -> None:
    data = move.file.json()
    name = image_name(image := data["image"].text)[0].rpartition("-")[2]
    if "/devcontainers/" in image and is_familiar(command := command_for(name)):
        move.tool(command, "", image)
    for feature, options in data["features"].entries.items():
        _feature(move, feature, options)
    hosts, variables = _compose(move, data)
    for key in ("containerEnv", "remoteEnv"):
        variables += [(name, value.text) for name, value in data[key].entries.items() if value.value is not None]
    for name, value in variables:
        _variable(move, name, value, data["workspaceFolder"].text, hosts)
    for key in (*ONCE, "postStartCommand", "postAttachCommand"):
        for text in commands(data[key]):
            calls = {call.words[0] for call in shell.read(text[: shell.MAX_TEXT]).calls}
            if key not in ONCE and calls <= set(table("moving")["instant"].split()) and not re.search(r"\s[/~]", text):
                move.hook(_substituted(text), key)
            else:
                move.leave(f"{key} `{text[:100]}`", "once" if key in ONCE else "may-block", key)
    if parts := [key for key in ("mounts", "runArgs", "customizations", "extensions", "settings") if data[key]]:
        move.leave(", ".join(parts), "container", parts[0])
    for other in files(move.file.project)[1:]:
        move.leave(other.path, "other-container", 1)


def read_image(move: Move, instructions: Iterable[tuple[int, str, str]]) -> None:
    """The variables of its Dockerfile, and what that installs from elsewhere than the system's packages."""
    for line, keyword, rest in instructions:
        if keyword == "ENV":
            text = rest.replace("\\\n", " ")
            pairs = re.findall(r"""(?<!\S)(\w+)=(?:"([^"]*)"|'([^']*)'|(\S*))""", text)
            old_form = re.fullmatch(r"""(\w+)\s+["']?(.*?)["']?""", text)
            for name, *values in [old_form.groups()] if old_form else pairs:
                if pattern("moving", "of_the_image").fullmatch(name):
                    continue
                value = re.sub(r"\$PATH\b", "${PATH}", "".join(values))
                _variable(move, name, re.sub(r"\$(?!\{PATH\})\{?\w+\}?", UNKNOWN, value), "", [])
        elif keyword == "RUN":
            for call in shell.read(rest[: shell.MAX_TEXT]).calls:
                if pattern("moving", "image_installs").fullmatch(words := " ".join(call.words)[:100]):
                    move.leave(f"`{words.replace(UNKNOWN, '...')}`", "once", line)


def _feature(move: Move, feature: str, options: Data) -> None:
    name = image_name(feature)[0]
    row = table("moving")["features"].get(name, {})
    if name in APT_FEATURES:
        for package in re.findall(r"[^\s,]+", options["packages"].text):
            move.add(Need(Naming.APT, package, move.file.cite(f"installs {package}", feature, Weight.HINT)))
        return None
    if row.get("host") or feature.startswith("."):
        return move.leave(f"the feature {name}", "container", feature)
    name = row.get("tools") or re.sub(r"-(?:asdf|homebrew|apt-get|sdkman|npm|pipx)$", "", name)
    version = options.text or options["version"].text
    if service := services("names").get(name.removesuffix("-server")):
        move.service(service, server_version(f"{service}:{version}"), feature)
    elif row.get("optional"):
        move.add(Need(Naming.COMMAND, command_for(name), move.file.cite(f"offers {name}", feature), required=False))
        move.leave(command_for(name), "optional", feature)
    elif version != "none":
        move.tool(command_for(name), version, feature)
    switches = {**row.get("switches", {}), **row.get("defaults", {})}
    for key, command in switches.items():
        if (value := options[key].text or ("true" if key in row.get("defaults", {}) else "none")) not in (
            "false",
            "none",
        ):
            move.tool(command, value if value[:1].isdigit() else "", feature)
    chosen = Data({key: each.value for key, each in options.entries.items() if each.text not in ("none", "false")})
    return move.leave_rest(chosen, " ".join(["version", *switches]), f"{name}'s option ")


def _compose(move: Move, data: Data) -> tuple[list[str], list[tuple[str, str]]]:
    """Gives the names of the servers that the shell now has, and the variables of the container that one works in."""
    hosts, variables = [], []
    for file in map(move.file.beside, data["dockerComposeFile"].texts):
        for name, entry in file.yaml()["services"].entries.items():
            given = entry["environment"]
            pairs = [(key, value.text) for key, value in given.entries.items()]
            pairs += [(key, value) for key, equals, value in (each.partition("=") for each in given.texts) if equals]
            image = entry["image"].text
            if name == data["service"].text:
                variables += [(key, re.sub(r"\$\{?\w+[^}]*\}?", UNKNOWN, value)) for key, value in pairs]
                for path in (each.text or each["path"].text for each in entry["env_file"]):
                    move.leave(f"the variables of {path}", "dotenv", "dockerComposeFile")
            elif service := services("names").get(image_name(image)[0]):
                hosts.append(name)
                created = {key.partition("_")[2]: value for key, value in pairs if "$" not in value}
                options = [(detail, created[key]) for key, detail in CREATED.items() if created.get(key)]
                # One that publishes a port, from a file that will stay, serves the shell as it is.
                if file.path.startswith(".devcontainer/") or not entry["ports"]:
                    move.service(service, server_version(image), "dockerComposeFile", [*options, *IMAGE])
            elif image or entry["build"]:
                move.leave(f"the service {name} of {file.path}", "no-server", "dockerComposeFile")
    return hosts, variables


def _variable(move: Move, name: str, written: str, workspace: str, hosts: list[str]) -> None:
    folder = f"{re.escape(workspace)}|" if workspace.startswith("/") and len(workspace) > 1 else ""
    value = _substituted(re.sub(rf"(?<![^:= ])(?:{folder}/workspaces/[^/:]+)(?![^/:])", ROOT, written))
    for host in map(re.escape, hosts):
        whole = rf"|^{host}(?=$|:\d)" if re.search("HOST|ADDR|SERVER", name) else ""
        value = re.sub(rf"(?<=@){host}(?![\w.-])|(?<=//){host}(?![\w.-]|:?[^/]*@){whole}", "127.0.0.1", value)
    if re.search(
        r"(?:^|[:= ]|:///?)/(?:home|root|usr|opt|var|etc|run|mnt|go|app|workspace)|host\.docker\.internal", value
    ):
        move.leave_variable(name, "container")
    else:
        move.variable(name, value)


def _substituted(text: str) -> str:
    text = re.sub(r"\$\{(?:container|local)WorkspaceFolder\}", ROOT, text)
    text = re.sub(r"\$\{(?:(?:containerEnv|localEnv|env):)?(PATH)\}|\$\{\w*[eE]nv:(\w+)\}", r"{{env.\1\2}}", text)
    return re.sub(r"\$\{(?:container|local|devcontainer|env:)[^}]*\}", UNKNOWN, text)
