"""Parsers for structured files. Each raises `FormatError` and nothing else."""

import json
import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_YAML_NODES = 1_000_000


class FormatError(ValueError):
    def __init__(self, error: Exception | str) -> None:
        text = "it is nested too deeply" if isinstance(error, RecursionError) else " ".join(str(error).split())
        super().__init__(text[:200])
        lines = re.findall(r"(?:line |<string>:)(\d+)", text)
        self.line = int(lines[-1]) if lines else None


def parse_toml(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FormatError(error) from error


def parse_json(text: str) -> Any:
    """JSON, with the comments and trailing commas that editors allow."""
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError:
            import json5

            return json5.loads(text)
    except (ValueError, RecursionError) as error:
        raise FormatError(error) from error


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
                if len(stack) > 200:
                    raise RecursionError
                continue
            value: Any
            if isinstance(event, yaml.CollectionEndEvent):
                items, opening, before = stack.pop()
                value = _mapping(items) if isinstance(event, yaml.MappingEndEvent) else items
                anchors[opening.anchor] = value, nodes - before
            elif isinstance(event, yaml.ScalarEvent):
                value, nodes = event.value, nodes + 1
                anchors[event.anchor or ""] = value, 1
            elif isinstance(event, yaml.AliasEvent):
                value, size = anchors.get(event.anchor or "", ("", 1))
                nodes += size + 1
            else:
                continue
            if nodes > MAX_YAML_NODES:
                raise FormatError(f"it expands to more than {MAX_YAML_NODES:,} values")
            stack[-1][0].append(value)
    except (yaml.YAMLError, RecursionError) as error:
        raise FormatError(error) from error
    return next(iter(stack[0][0]), None)


def _mapping(items: list[Any]) -> dict[str, Any]:
    own = {key: value for key, value in zip(items[::2], items[1::2], strict=True) if isinstance(key, str)}
    merged = own.pop("<<", [])
    for inherited in merged if isinstance(merged, list) else [merged]:
        own = {**inherited, **own} if isinstance(inherited, dict) else own
    return own


def parse_xml(text: str) -> "Element":
    """The root element, with namespaces removed from the tags. Entity definitions are refused."""
    from defusedxml import ElementTree

    try:
        root = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise FormatError(error) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
