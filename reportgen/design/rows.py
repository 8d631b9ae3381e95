"""Choosing rows, and accounting for every row that is left out."""

from __future__ import annotations

import operator
import re
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.data.dataset import Dataset, LeftOut, Variable
from reportgen.design.levels import level_position, ranks
from reportgen.errors import RequestError
from reportgen.messages import Notice
from reportgen.reading.values.typed import read_period, read_typed
from reportgen.request.conditions import Condition, parse_condition
from reportgen.request.spec import Spec
from reportgen.words import nearest, quoted

_COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*")


class Ledger:
    """The rows still in play. Each row that leaves is listed once, under its first reason."""

    def __init__(self, dataset: Dataset) -> None:
        self.rows = dataset.rows
        self.kept = np.ones(len(dataset.rows), bool)
        self.left_out = list(dataset.skipped)
        self.notices: list[Notice] = []

    def drop(self, rows: Bools, code: str, reason: str) -> Bools:
        """Leave `rows` out, and return those of them that were still in."""
        leaving = rows & self.kept
        if leaving.any():
            self.left_out.append(LeftOut(code, reason, self.rows[leaving]))
            self.kept &= ~leaving
        return leaving

    def apply(self, dataset: Dataset, condition: str, spec: Spec, code: str, reason: str) -> Bools:
        """Keep the rows that meet `condition`, and return those that plainly fail it."""
        parsed = parse_condition(condition, dataset.names.find)
        variable = compared(dataset[parsed.column], parsed)
        unknown = np.isnan(variable.values)
        self.drop(unknown, "gap", f"No value for {variable.name}, so {condition} cannot be decided")
        if _names_no_level(variable, parsed):
            text = f'In "{condition}": "{variable.name}" never holds "{parsed.value}"'
            hint = nearest(parsed.value, variable.levels or variable.value_labels.values())
            if parsed.operator == "!=":
                text += f", so no row was left out for that.{'' if spec.no_data else hint}"
                self.notices.append(Notice("no_such_level", text, "rows", warning=True))
                return np.zeros_like(unknown)
            if variable.kind == "text":
                raise RequestError(
                    "no_such_level", f"{text}.{hint} It holds {quoted(variable.levels, 12)}."
                )
        return self.drop(~_meets(variable, parsed, spec), code, reason)


def compared(variable: Variable, condition: Condition) -> Variable:
    """A test for equality may name a word among a column's numbers, as in dose=placebo."""
    text = variable.as_text
    if not text or variable.kind != "number" or condition.operator not in ("=", "!="):
        return variable.sound()
    is_level = level_position(text, range(len(text.levels)), condition.value) is not None
    return text if is_level else variable.sound()


def _names_no_level(variable: Variable, condition: Condition) -> bool:
    """Whether a test for equality names a text, or a word among numbers, that the column lacks."""
    if condition.operator not in ("=", "!="):
        return False
    if variable.kind == "text":
        return level_position(variable, range(len(variable.levels)), condition.value) is None
    is_word = variable.kind == "number" and not any(map(str.isdigit, condition.value))
    return is_word and level_position(variable, [*variable.value_labels], condition.value) is None


def _meets(variable: Variable, condition: Condition, spec: Spec) -> Bools:
    """The answer means nothing where the column is blank."""
    values = variable.values
    target: Any
    if variable.kind == "text" and condition.operator not in ("=", "!="):
        order = ranks([*variable.levels, condition.value])
        values, target = order[np.nan_to_num(values).astype(int)], order[-1]
    elif variable.kind == "text":
        target = level_position(variable, range(len(variable.levels)), condition.value)
    elif variable.kind == "date":
        target, end = read_period(condition.value, variable, spec)
        values = np.where((values > target) & (values < end), target, values)
    else:
        target = typed_value(variable, condition.value, spec)
    return _COMPARE[condition.operator](values, target)


def typed_value(variable: Variable, text: str, spec: Spec) -> float:
    """A number or date that the user typed, or else the code behind a value label."""
    codes = list(variable.value_labels)
    at = None if _NUMBER.fullmatch(text) else level_position(variable, codes, text)
    return codes[at] if at is not None else read_typed(variable.name, text, variable, spec)


def pick(values: Any, positions: Ints) -> Any:
    """`values[positions]` for ascending positions, without a copy when that is all of them."""
    return values if len(positions) == len(values) else values[positions]


def members(values: Floats) -> tuple[Floats, list[Ints]]:
    """The distinct values in ascending order, gaps last, and the positions of each."""
    distinct, inverse, sizes = np.unique(values, return_inverse=True, return_counts=True)
    positions: Ints = np.argsort(inverse, kind="stable")
    return distinct, np.split(positions, np.cumsum(sizes))[:-1]


def subset(dataset: Dataset, positions: Ints) -> Dataset:
    """Some rows as a data set of their own, without the notices about the whole file."""

    def part(variable: Variable) -> Variable:
        as_text = part(variable.as_text) if variable.as_text else None
        whole = variable.values
        return replace(
            variable, values=whole[positions], in_file=whole, notices=(), as_text=as_text
        )

    variables = {name: part(variable) for name, variable in dataset.variables.items()}
    return Dataset(dataset.source, variables, dataset.rows[positions])
