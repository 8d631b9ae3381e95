"""The score of a scale, and the record of how well its items agree."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from reportgen.data.dataset import Variable
from reportgen.expression import Call, Name, Node, Number, names_in, walk
from reportgen.prepare.arithmetic import TOO_LARGE
from reportgen.prepare.evaluate import Function, Use, number
from reportgen.stats.reliability import Reliability, reliability
from reportgen.words import number_text

# More answers than this outside the range are no slips: the item has a range of its own.
_MOST_STRAY = 0.05


class Item(NamedTuple):
    """`ends` are the lowest and the highest answer, if the item was reversed."""

    name: str
    ends: tuple[float, float] | None


class Scale(NamedTuple):
    items: list[Item]
    reliability: Reliability


def fewest_answers(items: int) -> int:
    """80% of the items."""
    return -(-4 * items // 5)


def _item(use: Use, node: Node) -> Item:
    """It may have been reversed in a step of its own."""
    names, made = names_in(node), node
    if isinstance(node, Name) and (origin := use.evaluation.inputs[node.name].origin):
        made = origin.expression
    ends = None
    if isinstance(made, Call) and made.function == "reverse":
        low, high = (end.value for end in made.arguments[1:] if isinstance(end, Number))
        ends = (low, high)
    others = [own for own in use.call.arguments if own is not node]
    is_own = len(names) == 1 and Name(names[0]) not in walk(*others)
    return Item(names[0] if is_own or isinstance(node, Name) else str(node), ends)


def scale_of(use: Use) -> Scale:
    """For a call whose arguments are a scale's items, on the rows that have them all."""
    rows, items = use.evaluation.rows, [use.numbers(i) for i in range(use.count)]
    complete = rows.counted & use.active
    for item in items:
        complete &= ~np.isnan(item)
    frequencies = None if use.frequencies is None else use.frequencies[complete]
    found = reliability(np.array([item[complete] for item in items]), frequencies)
    return Scale([_item(use, node) for node in use.call.arguments], found)


def _ranged(use: Use) -> dict[int, tuple[float, float]]:
    """The range that the reversed items state holds for the others too, if nearly all keep it."""
    ranges = {_item(use, node).ends for node in use.call.arguments} - {None}
    if len(ranges) != 1 or not (ends := ranges.pop()):
        return {}
    answers = ((i, use.numbers(i)[use.kept]) for i in range(use.count))
    return {
        i: ends
        for i, own in answers
        if np.mean((own < ends[0]) | (own > ends[1])) <= max(_MOST_STRAY, 1 / len(own))
    }


def _scale(use: Use) -> Variable:
    nodes, size = use.call.arguments, len(use.kept)
    total, answers, wrong = np.zeros(size), np.zeros(size, np.int16), np.zeros(size, bool)
    for i, node in enumerate(nodes):
        if node in nodes[:i]:
            raise use.mistake("This item is in the scale already.", i)
        is_answered = ~np.isnan(item := use.numbers(i))
        np.add(total, item, out=total, where=is_answered)
        answers += is_answered
    for i, (low, high) in use.learn(lambda: _ranged(use) if use.kept.any() else {}).items():
        outside = (use.numbers(i) < low) | (use.numbers(i) > high)
        ends = f"{number_text(low)} to {number_text(high)}"
        use.refuse(outside, f"{nodes[i]} is outside the range of the reversed items, {ends}")
        wrong |= outside
    use.refuse(~np.isfinite(total), TOO_LARGE)
    is_scored = (answers >= fewest_answers(use.count)) & ~wrong & np.isfinite(total)
    return number(np.where(is_scored, total / answers, np.nan))


FUNCTIONS = {
    "scale": Function("scale(item, item, ...), or z(a) for z-scores", 2, math.inf, _scale,
                      items=True),
}  # fmt: skip
