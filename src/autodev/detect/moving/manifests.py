"""devbox.json and a flox manifest, which both name attributes of nixpkgs."""

import re

from autodev.core.shell import SYSTEMS
from autodev.detect.moving.move import Move, expanded, platform_of
from autodev.detect.scripts.programs import services
from autodev.project.data import Data


def devbox(move: Move) -> None:
    data = move.file.json()
    entries = [(name, Data(version)) for name, _, version in (each.partition("@") for each in data["packages"].texts)]
    for name, entry in [*entries, *data["packages"].entries.items()]:
        excluded = entry["excluded_platforms"].texts
        platform = platform_of(entry["platforms"].texts or [each for each in SYSTEMS if each not in excluded])
        attr = re.sub(r"^(?:flake:)?nixpkgs#", "", name)
        move.package(attr, entry.text or entry["version"].text, platform, serves=not entry["disable_plugin"])
        move.leave_rest(entry, "version platforms excluded_platforms disable_plugin", f"{name}.")
    for name, value in data["env"].entries.items():
        move.variable(name, expanded(value.text, root="PWD"), f'"{name}"')
    if data["env_from"]:
        move.leave("env_from", "dotenv")
    move.leave_tasks(list(data["shell"]["scripts"].entries), "scripts")
    move.hook("\n".join(data["shell"]["init_hook"].texts), "init_hook")
    if data["nixpkgs"]:
        move.leave("nixpkgs", "pin", '"nixpkgs"')
    move.leave_rest(data["shell"], "init_hook scripts", "shell.")
    move.leave_rest(data, "$schema name description devbox_version packages env env_from shell nixpkgs")


def flox(move: Move) -> None:
    data = move.file.toml()
    for name, entry in data["install"].entries.items():
        attr = ".".join(entry["pkg-path"].texts) or entry["flake"].text or entry["store-path"].text or name
        move.package(attr, entry["version"].text, platform_of(entry["systems"].texts))
    for name, value in data["vars"].entries.items():
        move.variable(name, value.text, literal=True)
    for name, entry in data["services"].entries.items():
        if entry.entries:
            _flox_service(move, name, entry)
    for table, key in (("hook", "on-activate"), ("hook", "script"), ("profile", "common"), ("profile", "bash")):
        if script := data[table][key].text:
            move.hook(script, re.search(rf"(?m)^\s*{key}\s*=", move.file.text) or key)
    move.leave_rest(data["hook"], "on-activate script", "hook.")
    move.leave_rest(data["profile"], "common bash", "profile.")
    move.leave_rest(
        data, "version schema-version minimum-cli-version description install vars hook profile services options"
    )


def _flox_service(move: Move, name: str, entry: Data) -> None:
    """Its command may be any script, so only the kind of server that it starts is carried."""
    words = re.findall(r"[\w-]+", entry["command"].text)
    if server := next(filter(None, map(services("commands").get, words)), None):
        move.service(server, None, entry["command"].text.strip()[:20])
        move.leave(f"the command of the service {name}", "own-start", "[services")
    else:
        move.leave(f"the service {name}", "no-server", "[services")
