"""Parsers for structured files. Each raises `FormatError` and nothing else."""

import contextlib
import json
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_YAML_NODES = 1_000_000
MAX_NESTING = 100
# The forgiving parsers are hundreds of times slower, and only files that people type need them.
MAX_FORGIVEN = 32_000


class FormatError(ValueError):
    def __init__(self, error: Exception | str, line: int | None = None) -> None:
        deep = isinstance(error, RecursionError)
        text = f"it is nested more than {MAX_NESTING} deep" if deep else " ".join(str(error).split())
        text = re.sub(r' in "<\w+ string>",', " at", text)
        super().__init__(text[:200])
        lines = re.findall(r"line (\d{1,9})\b", text)
        self.line = int(lines[-1]) if lines else line


def _shallow(value: Any, children: Callable[[Any], Iterable[Any]]) -> Any:
    """The value, if whoever reads it may recurse through it."""
    level = [value]
    for _ in range(MAX_NESTING + 1):
        if not (level := [child for parent in level for child in children(parent)]):
            return value
    raise RecursionError


def _containers(value: Any) -> list[Any]:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [item for item in items if isinstance(item, (dict, list))]


def parse_toml(text: str) -> dict[str, Any]:
    """TOML 1.0, and the 1.1 that Cargo and uv accept."""
    import tomllib

    try:
        if any(_has_deep_key(line) for line in text.split("\n") if line.count(".") > MAX_NESTING):
            raise RecursionError  # parsing it would take quadratic time and memory
        try:
            document: dict[str, Any] = _shallow(tomllib.loads(text), _containers)
        except tomllib.TOMLDecodeError:
            if len(text) <= MAX_FORGIVEN:
                import tomlkit

                with contextlib.suppress(tomlkit.exceptions.TOMLKitError, ValueError):
                    return dict(_shallow(tomlkit.parse(text).unwrap(), _containers))
            raise
    except (ValueError, RecursionError) as error:
        raise FormatError(error, text.rstrip().count("\n") + 1 if "end of document" in str(error) else None) from error
    return document


def _has_deep_key(line: str) -> bool:
    bare = re.sub(r""""(?:\\.|[^"\\])*+"?|'[^']*+'?|#.*""", "", line)
    return any(piece.count(".") > MAX_NESTING for piece in re.split(r"[=,]", bare)) and ("=" in bare or "[" in bare)


def parse_json(text: str) -> Any:
    """JSON, with the comments and trailing commas that editors allow."""
    try:
        try:
            return _shallow(json.loads(text, strict=False), _containers)
        except json.JSONDecodeError:
            return _shallow(_forgiving_json(text), _containers)
    except (ValueError, RecursionError) as error:
        raise FormatError(error) from error


def _forgiving_json(text: str) -> Any:
    def blank(match: re.Match[str]) -> str:
        return match[1] or re.sub(r"[^\n]", " ", match[0])

    string = r"""("(?:\\.|[^"\\\n])*+"?)"""
    plain = re.sub(rf"{string}|//.*|/\*(?s:.*?)(?:\*/|\Z)", blank, text)
    try:
        return json.loads(re.sub(rf"{string}|,(?=\s*+[\]}}])", blank, plain), strict=False)
    except json.JSONDecodeError:
        if len(text) <= MAX_FORGIVEN:
            import json5

            with contextlib.suppress(ValueError):
                return json5.loads(text)
        raise


def parse_yaml(text: str) -> Any:
    """The first document. Every scalar stays a string, so Python 3.10 does not become 3.1 and `on` stays `on`."""
    import yaml

    anchors: dict[str, tuple[Any, int]] = {}
    stack: list[tuple[list[Any], Any, int]] = [([], None, 0)]  # the items so far, the opening event, its node count
    nodes = 0
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if isinstance(event, yaml.DocumentEndEvent):
                break
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append(([], event, nodes))
                if len(stack) > MAX_NESTING + 1:
                    raise RecursionError
                continue
            value: Any
            if isinstance(event, yaml.CollectionEndEvent):
                items, opening, before = stack.pop()
                value = _mapping(items) if isinstance(event, yaml.MappingEndEvent) else items
                anchors[opening.anchor] = value, nodes - before
            elif isinstance(event, yaml.ScalarEvent):
                value, size = event.value, 1 + len(event.value) // 64  # long text weighs more each time it is repeated
                anchors[event.anchor or ""] = value, size
                nodes += size
            elif isinstance(event, yaml.AliasEvent):
                value, size = anchors.get(event.anchor or "", ("", 1))
                nodes += size + 1
            else:
                continue
            if nodes > MAX_YAML_NODES:
                raise FormatError(f"it expands to more than {MAX_YAML_NODES:,} values")
            stack[-1][0].append(value)
        return _shallow(next(iter(stack[0][0]), None), _containers)  # aliases nest too
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise FormatError(error) from error


def _mapping(items: list[Any]) -> dict[str, Any]:
    own = {key: value for key, value in zip(items[::2], items[1::2], strict=True) if isinstance(key, str)}
    merged = own.pop("<<", [])
    for inherited in merged if isinstance(merged, list) else [merged]:
        own = {**inherited, **own} if isinstance(inherited, dict) else own
    return own


def parse_xml(text: str) -> "Element":
    """The root element, with namespaces removed from the tags. Entity definitions are refused."""
    from defusedxml import DefusedXmlException, ElementTree

    body = text.lstrip()
    if re.search(r"&(?!(?:amp|lt|gt|quot|apos);)\w+;", body):  # Maven takes HTML's entities, for people's names
        from html.entities import name2codepoint as codes

        body = re.sub(r"&(\w+);", lambda name: f"&#{codes[name[1]]};" if name[1] in codes else name[0], body)
    try:
        root: Element = _shallow(ElementTree.fromstring(body), iter)
    except DefusedXmlException as error:
        raise FormatError("it defines entities, which can expand without end") from error
    except ElementTree.ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(text.lstrip()))
        raise FormatError(str(error).partition(": line")[0], line) from error
    except (ValueError, LookupError, RecursionError) as error:
        raise FormatError(error) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
