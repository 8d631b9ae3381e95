"""SPSS's functions as the plain ones that they resemble, for people to read. Never evaluated."""

from __future__ import annotations

from functools import reduce

from reportgen.expression import COMPARISONS, Call, Node, Number, Text

SUMMARIES = ("mean", "sum", "min", "max", "median", "variance", "sd")
_SIGNS = {"times": "*", "divide": "/", "power": "^", "rnd": "round", "lg10": "log10"}
_MOST_CHAINED = 30


def plain(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    name, parts = node.function.removeprefix("spss."), tuple(map(plain, node.arguments))
    if name == node.function:
        return Call(name, parts)
    match name, parts:
        case "and" | "or", _:
            return _chained(name, list(parts))
        case "compare", (left, Text(value=sign), right) if sign in COMPARISONS:
            return Call(sign, (left, right))
        case "any", (value, *others):
            return _chained("or", [Call("=", (value, other)) for other in others])
        case "range", (value, low, high):
            return Call("and", (Call(">=", (value, low)), Call("<=", (value, high))))
        case "truth", (value,):
            return Call("=", (value, Number(1)))
        case "order" | "adjacent", (value,):
            return value
        case _, (Number(value=fewest), *items) if name in SUMMARIES:
            return Call(name if fewest < 2 else f"{name}.{fewest:g}", tuple(items))
    return Call(_SIGNS.get(name, "if" if name == "choose" else name), parts)


def _chained(joint: str, parts: list[Node]) -> Node:
    if len(parts) > _MOST_CHAINED:
        return Call(joint, tuple(parts))
    return reduce(lambda left, right: Call(joint, (left, right)), parts)
