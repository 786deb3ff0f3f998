"""The tables of autodev.toml: the workflow, and the needs that a run has found."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from autodev.core.need import PROJECT_FILE, Evidence, Naming, Need, Weight, from_specs, recorded
from autodev.core.service import Detail
from autodev.core.step import Phase, Step
from autodev.core.version import Constraint, show_version

_NAMINGS = "|".join(naming for naming in Naming if naming not in (Naming.VARIABLE, Naming.HOOK))
_SPEC = re.compile(rf"(?:{_NAMINGS}):\w[\w./+-]*(?:>[\w*]+)?(?:@(?:linux|darwin))?", re.ASCII)
_KEYS = {"need", "version", "reason", "shell", "author"}
_KEPT_OPTIONS = {*Detail, "package", "rock", "module", "component", "target", "channel", "image", "distribution"} - {
    Detail.VARIABLE
}


def read_workflow(value: Any) -> dict[Phase, tuple[Step, ...]]:
    shape = 'a table of install, build and test, each a list such as ["make", { run = "npm test", folder = "web" }]'
    if not isinstance(value, Mapping) or not set(value) <= set(Phase):
        raise ValueError(shape)
    workflow = {}
    for phase, entries in value.items():
        steps = []
        for entry in entries if isinstance(entries, list) else [entries]:
            fields = entry if isinstance(entry, Mapping) else {"run": entry}
            command, folder = fields.get("run"), fields.get("folder", "")
            texts = all(isinstance(text, str) for text in fields.values())
            if set(fields) - {"run", "folder", "author", "from"} or not (isinstance(command, str) and texts):
                raise ValueError(shape)
            folder = posixpath.normpath(folder)
            if not command.strip() or folder.split("/")[0] in ("", ".."):
                raise ValueError("steps that each have a command, and a folder inside the project")
            steps.append(Step(Phase(phase), command, "" if folder == "." else folder, _chosen_by(fields)))
        workflow[Phase(phase)] = tuple(steps)
    return workflow


def _chosen_by(fields: Mapping[str, str]) -> Evidence:
    author, place = fields.get("author", "user"), fields.get("from", "the docs")
    if not f"{author}{place}".isprintable():
        raise ValueError("steps whose `author` and `from` are each one line of text")
    why = "names it" if author == "user" else f"says that {author} chose it from {place}"
    return Evidence(PROJECT_FILE, None, why, Weight.USER, author)


def record_step(document: Any, step: Step) -> None:
    """Adds a step that a model chose to a document of tomlkit's. `read_workflow` gives it back."""
    import tomlkit

    entry = tomlkit.inline_table()
    fields = {"run": step.command, "folder": step.folder, "author": step.evidence.author, "from": step.evidence.place}
    entry.update({key: text for key, text in fields.items() if text})
    workflow = document.setdefault("workflow", tomlkit.table())
    lines = not isinstance(workflow, tomlkit.items.InlineTable)
    workflow.setdefault(str(step.phase), tomlkit.array().multiline(lines)).append(entry)


def read_needs(value: Any) -> tuple[Need, ...]:
    if not isinstance(value, list) or not all(isinstance(entry, Mapping) for entry in value):
        raise ValueError("a list of tables, each under [[needs]]")
    return tuple(map(_need, value))


def _need(entry: Mapping[str, Any]) -> Need:
    from autodev.detect import ranges

    texts = all(isinstance(text, str) for text in entry.values())
    if not texts or set(entry) - _KEYS or not _SPEC.fullmatch(entry.get("need", "")):
        raise ValueError('tables such as { need = "cmd:jq", version = ">=1.7", reason = "the tests call it" }')
    version = ranges.npm(entry["version"]) if "version" in entry else None
    if "version" in entry and not version:
        raise ValueError('tables whose version is a release or a range, such as "22" or ">=3.9 <3.12"')
    need = from_specs(entry["need"], Evidence(PROJECT_FILE, None, ""), version=version)[0]
    need = replace(need, shell=entry.get("shell", ""))
    return recorded(need, entry.get("reason") or "it is needed", entry.get("author", "rules"))


def read_carried(value: Any, evidence: Evidence) -> list[Need]:
    """The needs that `carried_entry` wrote."""
    if not isinstance(value, list) or not all(isinstance(entry, Mapping) for entry in value):
        raise ValueError('tables whose needs are a list such as [{ need = "nix:jq" }]')
    needs = []
    for entry in value:
        options, weight = entry.get("with", []), str(entry.get("weight", "manifest")).upper()
        pairs = [str(each).partition("=")[::2] for each in options] if isinstance(options, list) else [("", "")]
        if weight not in ("HINT", "MANIFEST", "PIN_FILE") or not all(_is_kept(*pair) for pair in pairs):
            raise ValueError(
                'tables whose needs have a weight such as "hint", and a list such as with = ["package=boto3"]'
            )
        need = _need({key: text for key, text in entry.items() if key not in ("with", "weight", "optional")})
        cited = replace(evidence, weight=Weight[weight])
        needs.append(replace(need, evidence=cited, required=not entry.get("optional"), options=tuple(pairs)))
    return needs


def _is_kept(key: str, value: str) -> bool:
    """Only the options that other tools' files can give, since recipes trust the rest to come from a detector."""
    return key in _KEPT_OPTIONS and re.fullmatch(r"[ -~]+" if key == "password" else r"[\w.:+-]+", value) is not None


def carried_entry(need: Need) -> dict[str, Any]:
    """What autodev.toml keeps of a need that another tool's file states."""
    more = {
        "with": [f"{key}={value}" for key, value in need.options if _is_kept(key, value)],
        "weight": need.evidence.weight is not Weight.MANIFEST and need.evidence.weight.name.lower(),
        "optional": not need.required,
    }
    return {key: value for key, value in {**entry_of(need), **more}.items() if value}


def can_keep(need: Need) -> bool:
    try:
        return bool(_need(entry_of(need)))
    except ValueError:
        return False


def entry_of(need: Need) -> dict[str, str]:
    """What autodev.toml keeps of a need that a run found. `read_needs` gives it back."""
    spec = f"{need.naming}:{need.name}" + f">{need.loaded_by}" * bool(need.loaded_by)
    version = {"version": _range(need.version)} if need.version else {}
    spec, shell = spec + f"@{need.platform}" * bool(need.platform), {"shell": need.shell} if need.shell else {}
    author = {"author": need.evidence.author} if need.evidence.author not in ("rules", "user") else {}
    return {"need": spec, **version, **{key: text for key, text in need.options if key == "reason"}, **shell, **author}


def _range(version: Constraint) -> str:
    if version.pin:
        return show_version(version.pin)
    bounds = (
        [f">={show_version(s.low)}"] * bool(s.low) + [f"<{show_version(s.high)}"] * bool(s.high) for s in version.spans
    )
    return " || ".join(" ".join(each) or "*" for each in bounds)
