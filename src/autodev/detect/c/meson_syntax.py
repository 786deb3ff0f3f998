"""Meson's syntax, as nested tuples whose first item names the kind of node."""

import re
from functools import lru_cache
from typing import Any

Node = tuple[Any, ...]
TOKEN = re.compile(
    r"""\#[^\n]* | \\\n | (?P<string>f?'''.*?(?:'''|\Z)|f?'(?:[^'\\\n]|\\.)*+') | (?P<word>\w+)
    | (?P<mark>[=!<>+]=|[^ \t\r])""",
    re.VERBOSE | re.DOTALL,
)
POWER = {"or": 2, "and": 3, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
POWER |= dict.fromkeys(("==", "!=", "<", "<=", ">", ">=", "in", "not"), 4)
ENDS = ("elif", "else", "endif", "endforeach", "")


@lru_cache(maxsize=1024)
def parse(text: str) -> list[Node]:
    parser = _Parser(text)
    nodes = parser.block()
    while parser.take():
        nodes += parser.block()
    return nodes


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens: list[tuple[str, int]] = []
        depth, line = 0, 1
        for token in TOKEN.finditer(text):
            word = token[0]
            depth = max(0, depth + (word in ("(", "[", "{")) - (word in (")", "]", "}")))
            if token.lastgroup and not (word == "\n" and depth):
                self.tokens.append((word, line))
            line += word.count("\n")
        self.tokens.reverse()
        self.line = 1

    def peek(self) -> str:
        return self.tokens[-1][0] if self.tokens else ""

    def take(self) -> str:
        word, self.line = self.tokens.pop() if self.tokens else ("", self.line)
        return word

    def accept(self, word: str) -> bool:
        return self.peek() == word and bool(self.take())

    def block(self) -> list[Node]:
        nodes = []
        while self.peek() not in ENDS:
            if not self.accept("\n"):
                nodes.append(self.statement())
        return nodes

    def statement(self) -> Node:
        if self.accept("if"):
            branches = [(self.expression(), self.block())]
            while (word := self.take()) in ("elif", "else"):
                branches.append((self.expression() if word == "elif" else ("value", True), self.block()))
            return ("if", branches)
        if self.accept("foreach"):
            names = [self.take()]
            while self.take() == ",":
                names.append(self.take())
            node = ("foreach", names, self.expression(), self.block())
            self.take()
            return node
        node = self.expression()
        if node[0] == "name" and self.peek() in ("=", "+="):
            adds, value = self.take() == "+=", self.expression()
            return ("assign", node[1], ("binary", "+", node, value) if adds else value)
        return node

    def expression(self, power: int = 0) -> Node:
        node = ("not", self.expression(6)) if self.accept("not") else self.postfix(self.atom())
        while POWER.get(self.peek(), 0) > power:
            operator = self.take()
            if operator == "not":
                self.take()
                node = ("not", ("binary", "in", node, self.expression(4)))
            else:
                node = ("binary", operator, node, self.expression(POWER[operator]))
        if not power and self.accept("?"):
            first = self.expression()
            self.take()
            return ("choose", node, first, self.expression())
        return node

    def atom(self) -> Node:
        word = self.take()
        if word in ("(", "[", "{"):
            items, pairs = self.arguments()
            return ("dict", pairs) if word == "{" else items[0] if word == "(" and items else ("list", items)
        if len(word) > 1 and word.endswith("'"):
            return ("format" if word[0] == "f" else "value", word.removeprefix("f").strip("'"))
        if word.isascii() and word.isdigit():
            return ("value", int(word[:18]))
        return ("value", word == "true") if word in ("true", "false") else ("name", word)

    def postfix(self, node: Node) -> Node:
        while True:
            line = self.line
            if node[0] == "name" and self.accept("("):
                node = ("call", None, node[1], *self.arguments(), line)
            elif self.accept("."):
                name = self.take()
                self.take()
                node = ("call", node, name, *self.arguments(), line)
            elif self.accept("["):
                node = ("call", node, "get", *self.arguments(), line)
            else:
                return node

    def arguments(self) -> tuple[list[Node], list[tuple[Node, Node]]]:
        items, pairs = [], []
        while self.peek() not in (")", "]", "}", ""):
            node = self.expression()
            if self.accept(":"):
                pairs.append((node, self.expression()))
            else:
                items.append(node)
            self.accept(",")
        self.take()
        return items, pairs
