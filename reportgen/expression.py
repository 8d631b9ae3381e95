"""The syntax tree of an expression, and the steps that prepare data.

`str` of a node or a step is text that parses back to an equal one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
KEYWORDS = ("and", "or", "not", "true", "false", "ascending", "descending")
_BINDING = {"or": 1, "and": 2, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6}
_BINDING["^"] = 8
_NOT, _MINUS, _ATOM = 3, 7, 9
_WORD = re.compile(r"[^\W\d][\w.]*")


@dataclass(frozen=True)
class _Node:
    """`place` is where it starts and ends in the text that it came from."""

    place: tuple[int, int] = field(default=(0, 0), compare=False, kw_only=True, repr=False)

    def __str__(self) -> str:
        return written(self)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Number(_Node):
    value: float


@dataclass(frozen=True)
class Text(_Node):
    value: str


@dataclass(frozen=True)
class Name(_Node):
    name: str


@dataclass(frozen=True)
class Call(_Node):
    """A function or an operator."""

    function: str
    arguments: tuple[Node, ...] = ()


Node = Number | Text | Name | Call


class Assign(NamedTuple):
    """Add a column, or replace the one of that name."""

    name: str
    expression: Node

    def __str__(self) -> str:
        return f"{bracketed(self.name)} = {self.expression}"


class Keep(NamedTuple):
    """Leave out the rows where the expression is false or a gap."""

    expression: Node

    def __str__(self) -> str:
        return f"keep if {self.expression}"


class Sort(NamedTuple):
    """Set the run order. Each key comes with whether it descends."""

    keys: tuple[tuple[Node, bool], ...]

    def __str__(self) -> str:
        keys = (f"{key} descending" if descends else str(key) for key, descends in self.keys)
        return f"sort by {', '.join(keys)}"


Step = Assign | Keep | Sort


def expressions_of(step: Step) -> list[Node]:
    return [key for key, _ in step.keys] if isinstance(step, Sort) else [step.expression]


def walk(*nodes: Node) -> Iterator[Node]:
    """The nodes and everything inside them, as they are read."""
    waiting = list(reversed(nodes))
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Call):
            waiting += reversed(node.arguments)


def names_in(*nodes: Node) -> list[str]:
    return list(dict.fromkeys(node.name for node in walk(*nodes) if isinstance(node, Name)))


def renamed(node: Node, rename: Callable[[str], str]) -> Node:
    if isinstance(node, Call):
        return replace(node, arguments=tuple([renamed(part, rename) for part in node.arguments]))
    return replace(node, name=rename(node.name)) if isinstance(node, Name) else node


def bracketed(name: str) -> str:
    """A column's name as an expression must have it."""
    is_plain = _WORD.fullmatch(name) and name.lower() not in KEYWORDS
    return name if is_plain else f"[{name.replace(']', ']]')}]"


def written(node: Node, name: Callable[[str], str] = bracketed, space: str = " ") -> str:
    """With no more parentheses than it needs, and `space` around the signs of arithmetic."""

    def part(inner: Node, least: int) -> str:
        text = written(inner, name, space)
        return text if _binding(inner) >= least else f"({text})"

    if isinstance(node, Number):
        return repr(float(node.value)).removesuffix(".0")
    if isinstance(node, Text):
        return '"' + node.value.replace('"', '""') + '"'
    if isinstance(node, Name):
        return name(node.name)
    binding, sign = _binding(node), node.function
    if binding == _ATOM:
        return f"{sign}({', '.join([part(argument, 0) for argument in node.arguments])})"
    if binding == _NOT:
        return f"not {part(node.arguments[0], _NOT)}"
    if binding == _MINUS:
        return f"-{part(node.arguments[0], _MINUS + 1)}"
    left, right = node.arguments
    if sign == "^":
        return f"{part(left, _ATOM)}^{part(right, _ATOM)}"
    gap = " " if sign.isalpha() else space
    return (
        f"{part(left, binding + (sign in COMPARISONS))}{gap}{sign}{gap}{part(right, binding + 1)}"
    )


def _binding(node: Node) -> int:
    if not isinstance(node, Call):
        return _MINUS if isinstance(node, Number) and repr(node.value)[0] == "-" else _ATOM
    if len(node.arguments) == 1:
        return {"-": _MINUS, "not": _NOT}.get(node.function, _ATOM)
    return _BINDING.get(node.function, _ATOM) if len(node.arguments) == 2 else _ATOM
