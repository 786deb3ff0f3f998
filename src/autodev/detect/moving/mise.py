"""What a mise.toml holds beside its tools."""

import re

from autodev.detect.moving.move import ROOT, Move, expanded
from autodev.detect.scripts.wrappers import UNKNOWN
from autodev.project.data import Data


def read(move: Move) -> None:
    data = move.file.toml()
    folders = data["env_path"].texts
    for table in data["env"]:
        for name, entry in table.entries.items():
            if name in ("_", "mise"):
                folders += _directives(move, entry)
            else:
                _variable(move, name, entry)
    if folders:
        paths = [_path(move, each) for each in folders]
        move.variable("PATH", ":".join([*paths, "{{env.PATH}}"]), folders[0])
    for hook in data["hooks"]["enter"]:
        script = "\n".join([hook.text, *hook["run"].texts, *hook["script"].texts, *hook["scripts"].texts]).strip()
        if script and hook["shell"].text.partition(" ")[0] in ("", "bash", "sh"):
            move.hook(_rendered(move, script), "enter")
        else:
            move.leave("hooks.enter", "not-bash", "enter")
    move.leave_tasks(list(data["tasks"].entries), "tasks")
    for path in move.file.project.find("mise.*.toml", ".mise.*.toml") if "/" not in move.file.path else ():
        if "/" not in path and ".local." not in path:
            move.leave(path, "other-file", 1)
    move.leave_rest(data["hooks"], "enter", "hooks.")
    move.leave_rest(data, "tools env env_path hooks tasks vars min_version settings plugins task_config _")


def _variable(move: Move, name: str, entry: Data) -> None:
    if entry.value is False:
        move.hook(f"unset {name}" if name.isidentifier() else UNKNOWN, name)
    elif entry["redact"] or entry["age"] or entry["required"]:
        move.leave_variable(name, "secret")
    elif re.fullmatch(r"[\w./:@-]+", default := entry["default"].text) and name.isidentifier():
        move.hook(f'export {name}="${{{name}:-{default}}}"', name)
    else:
        text = entry["value"].text if "value" in entry else entry.text if not entry.entries else UNKNOWN
        move.variable(name, expanded(_rendered(move, text)))


def _directives(move: Move, directives: Data) -> list[str]:
    """Gives the folders that go on PATH."""

    def paths(key: str) -> list[str]:
        return [path for each in directives[key] for path in (each.texts or each["path"].texts)]

    for path in paths("file"):
        move.leave(f"the variables of {path}", "dotenv", path)
    for path in paths("source"):
        quoted = _path(move, path) if re.fullmatch(r"[\w ./{}~-]+", path) else UNKNOWN
        move.hook(f'if [ -f "{quoted}" ]; then source "{quoted}"; fi', path)
    if directives["python"]["venv"]:
        move.leave("env._.python.venv", "venv", "venv")
    move.leave_rest(directives, "path file source python", "env._.")
    return paths("path")


def _path(move: Move, written: str) -> str:
    path = expanded(_rendered(move, re.sub(r"^~(?=/)", "$HOME", written)))
    return path if path.startswith(("/", "{{")) else f"{ROOT}/{path.removeprefix('./')}"


def _rendered(move: Move, text: str) -> str:
    """Of Tera's templates, those that name the project's folder, a variable, or a plain entry of `vars`."""

    def piece(found: re.Match[str]) -> str:
        inner = (found[1] or "").strip()
        known = move.file.toml()["vars"][inner.removeprefix("vars.")].text if inner.startswith("vars.") else ""
        if known and "{" not in known:
            return known
        if inner in ("config_root", "cwd"):
            return ROOT
        return f"{{{{{inner}}}}}" if re.fullmatch(r"env\.[A-Za-z_]\w*", inner, re.ASCII) else UNKNOWN

    return re.sub(r"\{\{(.{0,500}?)\}\}|\{%.{0,500}?%\}", piece, text, flags=re.DOTALL)
