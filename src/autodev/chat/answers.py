"""Answers to questions. Every sentence is made here from the flake and the plan's evidence, never by a model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autodev.chat import summarizer, vocabulary
from autodev.chat.facts import Facts, Listed
from autodev.chat.history import Turn
from autodev.chat.things import THING
from autodev.core.need import Weight
from autodev.core.shell import release_of
from autodev.flake.inputs import inputs
from autodev.resolve import descriptions
from autodev.resolve.catalog import SYSTEM_LETTERS, catalog
from autodev.resolve.tables import table

MAX_REASONS = 3
MAX_COMMANDS = 12
HELP = (
    "I can add, remove and swap packages, change their versions, fix the flake and undo my changes. I can tell you "
    "what a package does, what is in the shell, why, at which version, and how to start a service."
)
# The first that matches is the question's topic.
_OF_PACKAGES = {
    "history": r"\b(?:when|did (?:i|we|you)) (?:\w+ ){0,3}(?:add|remove|change|drop)",
    "impact": (
        r"\b(?:remov|drop|delet|uninstall|rid of|ditch|without|break|"
        r"safe|took|take)\w*|\b(?:still|really|actually|even) (?:need|use)"
    ),
    "how": (
        r"\b(?:how|steps|type|command|possible)\b.*\b(?:add|install|replace|"
        r"get(?! .*(?:running|going|here|in\b))|upgrade|switch|change|pin)\b"
    ),
    "start": (
        r"\b(?:start\w*|launch|spin|fire|boot|(?:bring|get) .{1,20} (?:up|going)|running|connect)\b|"
        r"\bhow\b.*\b(?:run|use)\b"
    ),
    "versions": r"\bversions\b|\b(?:newer|latest|newest|older|outdated|up to date|upgrade)\b",
    "version": r"\bversion\b|\brelease\b|\bhow (?:old|new|recent)\b|\bon(?: now| at the moment)?\W*$",
    "about": r"\bwhat(?:'s| is| are| does| do) x(?: (?:and )?x)*(?: \w+ly| even)? (?:do|(?:used |good )?for)\b",
    "why": r"\b(?:why|reason|purpose|point|needs?|needed|requires?|pull\w*|who|for\W*$|doing|come from|came from)\b",
    "commands": r"\b(?:commands?|binar\w+|executables?|programs?|provid\w+|comes? with|ships?)\b",
    "systems": r"\b(?:mac|macos|macbook|darwin|linux|arm|platforms?|systems?)\b",
}
_OF_THE_SHELL = {
    "history": (
        r"\b(?:did|have) (?:i|we|you)\b.*\b(?:do|done|add\w*|remov\w+|"
        r"chang\w+)|\b(?:history|so far|last change|changed)\b"
    ),
    "missing": r"\b(?:missing|lack\w*|complete|drift\w*|up to date|everything (?:\w+ ){0,3}needs?|anything else)\b",
    "optional": r"\b(?:optional|recommend\w*|suggest\w*|else (?:could|should))\b",
    "variables": r"\b(?:variables?|env vars?|vars|hooks?|shellhook|exports?|[a-z]+_[a-z_]+)\b",
    "systems": r"\b(?:mac|macos|macbook|darwin|linux|arm|apple|platforms?|systems?|architectures?|windows)\b",
    "inputs": r"\b(?:nixpkgs|channel|inputs?)\b",
    "enter": (
        r"\b(?:enter|activate|get into|direnv|(?:use|start|open|run|"
        r"launch) (?:the|this|my) (?:dev )?(?:shell|env\w*|flake))"
    ),
    "help": r"\b(?:can you do|help|can i (?:ask|say))\b",
    "list": (
        r"\b(?:packages|tools|installed|contain\w*|included?|list|"
        r"have|got|in (?:the|this|my|our|here|there)|versions)\b"
    ),
}


@dataclass(frozen=True)
class Question:
    topic: str
    words: tuple[str, ...] = ()  # the packages that it is about


def topic_of(shape: str, named: bool) -> str:
    """Empty where no rule knows what is asked."""
    rows = _OF_PACKAGES if named else _OF_THE_SHELL
    plain = re.sub(THING, "x", shape)
    return next((topic for topic, said in rows.items() if re.search(said, plain)), "about" if named else "")


def answer(question: Question, facts: Facts, turns: Sequence[Turn]) -> str:
    if question.topic == "history":
        return _history(question.words, turns)
    if not question.words:
        known = _SHELL_ANSWERS.get(question.topic)
        return known(facts) if known else f"I cannot answer that from the flake or the project. {HELP}"
    reply = _PACKAGE_ANSWERS.get(question.topic, _described)
    real = [word for word in question.words if facts.held(word) or len(vocabulary.meanings(_name(word))) == 1]
    return "\n".join(reply(word, facts) if word in real else _unreal(word) for word in question.words)


def _unreal(word: str) -> str:
    meant = vocabulary.meanings(_name(word))
    rest = f"It could mean {', '.join(meant)}." if meant else "The bundled catalog has no package of that name."
    return f"{word} is not in the shell. {rest}"


def _name(word: str) -> str:
    return word.partition("@")[0]


def _attr(word: str, facts: Facts) -> str:
    return next((each.attr for each in facts.held(word)), None) or vocabulary.meanings(_name(word))[0]


def _shown(entry: Listed) -> str:
    return f"{entry.attr} {entry.version}".strip()


def _presence(word: str, facts: Facts) -> str:
    if not (held := facts.held(word)):
        brought = _attr(word, facts) in table("ambient")["stdenv_packages"].split()
        return f"{word} is not listed, but every mkShell brings it." if brought else f"{word} is not in the shell."
    limited = " on some systems" * all(each.conditional for each in held)
    found = " and ".join(f"{_shown(each)} ({each.place})" for each in held)
    named = any(each.attr.lower().startswith(_name(word).lower()) for each in held)
    return f"The shell has {found}{limited}{'' if named else f', which provides {_name(word)}'}."


def _evidence(word: str, facts: Facts, required: bool = True) -> list[str]:
    needs = [each.need for each in facts.choices(_attr(word, facts)) if each.need.required == required]
    return list(dict.fromkeys(str(each.evidence) for each in needs if each.evidence.weight is not Weight.USER))


def _reasons(word: str, facts: Facts) -> str:
    held, key = facts.held(word), vocabulary.key(_attr(word, facts))
    settings, said = facts.planner.settings, []
    if needed := _evidence(word, facts):
        said.append(f"The project needs it: {'; '.join(needed[:MAX_REASONS])}.")
    elif optional := _evidence(word, facts, required=False):
        said.append(f"It is optional for the project: {'; '.join(optional[:MAX_REASONS])}.")
    if key in map(vocabulary.key, settings.with_packages):
        said.append("You asked for it, as autodev.toml records.")
    if not held and key in map(vocabulary.key, settings.without_packages):
        said.append("You left it out, as autodev.toml records.")
    if not said:
        said.append("I found nothing in the project that needs it.")
        said += [f"Its comment in the flake says: {each.comment}" for each in held if each.comment]
    return " ".join(said)


def _about(word: str, facts: Facts) -> str:
    return f"{_presence(word, facts)} {_reasons(word, facts)}"


def _described(word: str, facts: Facts) -> str:
    attr = _attr(word, facts)
    description = descriptions.of(attr).description.rstrip(".")
    return _about(word, facts) + f' nixpkgs describes {attr} as "{description}".' * bool(description)


def _version(word: str, facts: Facts) -> str:
    if not facts.held(word):
        return _versions(word, facts)
    asking = [each.need for each in facts.choices(_attr(word, facts)) if each.need.version]
    pins = [f" {each.evidence}." for each in asking if each.evidence.weight is not Weight.USER][:1]
    source = f"That is its version in {catalog().release.rpartition('/')[2]} by the bundled catalog"
    source = "It comes from an older release of nixpkgs" if release_of(_attr(word, facts)) else source
    return f"{_presence(word, facts)}{''.join(pins)} {source}; `autodev check --json` asks your own nixpkgs."


def _versions(word: str, facts: Facts) -> str:
    lines, info = vocabulary.release_lines(_attr(word, facts)), catalog().info(_attr(word, facts))
    offered = ", ".join(lines) if len(lines) > 1 or not info else info.version
    return f"{_presence(word, facts)} By the bundled catalog, nixpkgs has {offered or 'no usable version'}."


def _impact(word: str, facts: Facts) -> str:
    if not facts.held(word):
        return _about(word, facts)
    if _evidence(word, facts):
        return f"{_about(word, facts)} The build or the tests would probably fail without it."
    return f'{_about(word, facts)} To take it out, say "remove {_name(word)}".'


def _how(word: str, facts: Facts) -> str:
    return f'{_presence(word, facts)} Say "add {word}", with a version if you want one, or run `autodev add {word}`.'


def _commands(word: str, facts: Facts) -> str:
    attr = _attr(word, facts)
    if not (commands := catalog().commands(attr)):
        return f"{_presence(word, facts)} The catalog lists no command of {attr}."
    more = f" and {len(commands) - MAX_COMMANDS} more" * (len(commands) > MAX_COMMANDS)
    first = sorted(commands, key=lambda command: command != _name(word))[:MAX_COMMANDS]
    return f"{_presence(word, facts)} {attr} provides {', '.join(first)}{more}."


def _start(word: str, facts: Facts) -> str:
    key = vocabulary.key(_attr(word, facts))
    rows = table("features")["service"].values()
    service = next((row for row in rows if vocabulary.key(row["command"]) == key), None)
    if not service:
        return f"{_commands(word, facts)} Enter the shell with `nix develop`, and run it there."
    start = f"services up  # runs {service.get('starter', service['command'])}"
    absent = "" if facts.held(word) else f"{word} is not in the shell yet. Once it is: "
    return f"{absent}To start {service['title']}, enter the shell with `nix develop` and run:\n  {start}"


def _runs_on(word: str, facts: Facts) -> str:
    info = catalog().info(_attr(word, facts))
    systems = ", ".join(each for each in SYSTEM_LETTERS if info and each in info.systems)
    return f"{_presence(word, facts)} By the bundled catalog, nixpkgs has it for {systems or 'no system that I know'}."


def _history(words: Sequence[str], turns: Sequence[Turn]) -> str:
    keys = set(map(vocabulary.key, words))
    changes = [turn for turn in turns if turn.added or turn.removed]
    chosen = [turn for turn in changes if not keys or keys & set(map(vocabulary.key, (*turn.added, *turn.removed)))]
    if not chosen:
        return f"This conversation has not changed {' or '.join(words) or 'anything'}."
    lines = [f"  {turn.time[:16].replace('T', ' ')}  {summarizer.outcome(turn)}" for turn in chosen[-10:]]
    return "\n".join(["The latest changes, oldest first (UTC):", *lines])


def _list(facts: Facts) -> str:
    if not facts.listed:
        return "I found no list of packages in the flake's shell."
    return f"The shell has {', '.join(map(_shown, facts.listed))}. The versions are the bundled catalog's."


def _missing(facts: Facts) -> str:
    lacking = {
        each.package.attr: each.need.evidence for each in facts.plan.requirements if not facts.held(each.package.attr)
    }
    lines = [f"The shell does not list {attr}: {evidence}." for attr, evidence in lacking.items()]
    said = lines or ["The shell lists a package for every need that I found."]
    return "\n".join([*said, "`autodev check` has Nix confirm this, and compares the versions too."])


def _optional(facts: Facts) -> str:
    spare = {each.package.attr: each.need.evidence for each in facts.plan.optional if each.package}
    lines = [f"{attr} is optional: {evidence}." for attr, evidence in spare.items() if not facts.held(attr)]
    return "\n".join(lines) or "The project names no optional tool that the shell lacks."


def _variables(facts: Facts) -> str:
    lines = [f"  {name} = {text}" for name, text in facts.arguments.items()]
    said = ["Beside its packages, the shell sets:", *lines] if lines else ["The shell sets no variable or hook."]
    return "\n".join(said)


def _systems(facts: Facts) -> str:
    text = "\n".join(file.text for file in facts.flake.sources)
    if named := dict.fromkeys(re.findall(r'"((?:x86_64|aarch64|i686|riscv64)-(?:linux|darwin))"', text)):
        return f"The flake names {', '.join(named)}. A darwin system is macOS, and aarch64 is ARM."
    if "eachDefaultSystem" in text:
        return "The flake uses flake-utils' default systems: Linux and macOS (darwin), on x86_64 and aarch64."
    return "The flake does not spell its systems out. `nix flake show` lists them."


def _inputs(facts: Facts) -> str:
    lines = [f"The input {name} is {url or 'given no URL'}." for name, url in inputs(facts.flake).items()]
    return "\n".join(lines) or "The flake declares no input."


_PACKAGE_ANSWERS: dict[str, Callable[[str, Facts], str]] = {
    "why": _about,
    "version": _version,
    "versions": _versions,
    "impact": _impact,
    "how": _how,
    "commands": _commands,
    "start": _start,
    "systems": _runs_on,
}
_SHELL_ANSWERS: dict[str, Callable[[Facts], str]] = {
    "list": _list,
    "missing": _missing,
    "optional": _optional,
    "variables": _variables,
    "systems": _systems,
    "inputs": _inputs,
    "enter": lambda _: "Run `nix develop` in the project, and `exit` to leave. With direnv, put `use flake` in .envrc.",
    "help": lambda _: HELP,
}
