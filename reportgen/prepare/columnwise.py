"""The functions that look beyond their own row: centres, lags, and scales with their items."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.data.dataset import Variable
from reportgen.expression import Number
from reportgen.messages import Notice
from reportgen.prepare.arithmetic import checked
from reportgen.prepare.evaluate import Function, Use, number
from reportgen.words import count


def _moments(use: Use) -> tuple[float, float]:
    values = use.numbers(0)
    values = values[use.kept & ~np.isnan(values)]
    if not len(values):
        raise use.mistake(f"{use.call.arguments[0]} has no values.", 0)
    is_constant = values.min() == values.max()
    return (float(values[0]), 0.0) if is_constant else (values.mean(), values.std(ddof=1))


def _center(use: Use) -> Variable:
    (mean,) = use.learn(lambda: _moments(use)[:1])
    return number(checked(use, use.numbers(0) - mean))


def _z(use: Use) -> Variable:
    mean, sd = use.learn(lambda: _moments(use))
    if not 0 < sd < math.inf:
        why = "is too large" if sd else "never varies"
        raise use.mistake(f"{use.call.arguments[0]} {why}, so it has no z-scores.", 0)
    return number(checked(use, (use.numbers(0) - mean) / sd))


def _earlier(use: Use) -> Ints:
    """The position that each row looks back to, or -1."""
    steps = use.constant(1) if use.count > 1 else 1
    if steps < 1 or steps % 1:
        raise use.mistake("The number of rows to look back is a whole number, 1 or more.", 1)
    rows, steps = use.evaluation.rows, int(min(steps, len(use.kept)))
    group = use.raw(2, use.kept) if use.count > 2 else rows.groups
    sequence, back = use.sequence, np.full(len(use.kept), -1)
    is_same = np.ones(max(len(sequence) - steps, 0), bool)
    if group and not (use.count > 2 and isinstance(use.call.arguments[2], Number)):
        codes = group.as_levels.sound().values
        sequence = sequence[np.argsort(codes[sequence], kind="stable")]
        is_same = codes[sequence[steps:]] == codes[sequence[:-steps]]
    later, earlier = sequence[steps:][is_same], sequence[:-steps][is_same]
    back[later] = earlier
    if (order := rows.order) and (
        ties := int((order.values[later] == order.values[earlier]).sum())
    ):
        text = (
            f'In {count(ties, "row")}, {use.call} looks back to a row of the same "{order.name}". '
            "If the file holds several series, give the column that tells them apart, as in "
            f"{use.call.function}({use.call.arguments[0]}, {steps}, Branch)."
        )
        use.evaluation.notices.append(Notice("lag_ties", text, "model", warning=True))
    use.evaluation.learnt[use.call] = back
    return back


def _lagged(use: Use, with_own: bool) -> tuple[Variable, Floats]:
    back = _earlier(use)
    needed = np.zeros(len(back) + 1, bool)
    needed[back[use.active]] = True
    variable = use.raw(0, needed[:-1] | use.active if with_own else needed[:-1]).sound()
    return variable, np.append(variable.values, np.nan)[back]


def _lag(use: Use) -> Variable:
    variable, earlier = _lagged(use, with_own=False)
    return replace(variable, values=earlier, label="", as_text=None)


def _diff(use: Use) -> Variable:
    earlier = _lagged(use, with_own=True)[1]
    change = use.numbers(0) - earlier
    use.refuse(wrong := np.isinf(change), "the result is too large for a computer to hold")
    return number(np.where(wrong, np.nan, change))


def fewest_answers(items: int) -> int:
    """80% of the items."""
    return -(-4 * items // 5)


def _scale(use: Use) -> Variable:
    items = [use.numbers(i) for i in range(use.count)]
    for i, node in enumerate(use.call.arguments):
        if node in use.call.arguments[:i]:
            raise use.mistake("This item is in the scale already.", i)
    total, answers = np.zeros(len(use.kept)), np.zeros(len(use.kept), np.int16)
    for item in items:
        is_answered = ~np.isnan(item)
        np.add(total, item, out=total, where=is_answered)
        answers += is_answered
    use.refuse(wrong := ~np.isfinite(total), "the result is too large for a computer to hold")
    return number(
        np.where((answers >= fewest_answers(use.count)) & ~wrong, total / answers, np.nan)
    )


FUNCTIONS = {
    "center": Function("center(a)", 1, 1, _center),
    "z": Function("z(a)", 1, 1, _z),
    "lag": Function("lag(a), lag(a, rows) or lag(a, rows, group)", 1, 3, _lag),
    "diff": Function("diff(a), diff(a, rows) or diff(a, rows, group)", 1, 3, _diff),
    "scale": Function("scale(item, item, ...), or z(a) for z-scores", 2, math.inf, _scale),
}
