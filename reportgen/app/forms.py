"""From a guided form to the text that someone would have typed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from reportgen.errors import RequestError
from reportgen.expression import Name

COMPARISONS = {
    "=": "is",
    "!=": "is not",
    "<": "is below or before",
    "<=": "is up to and including",
    ">": "is above or after",
    ">=": "is at least, or from",
}
SEASONS = {
    "month": "Calendar month",
    "quarter": "Calendar quarter",
    "weekday": "Day of the week",
    "year": "Calendar year",
}


def _filled(form: Mapping[str, Any], field: str, asking: str) -> str:
    if not (text := form.get(field, "").strip()):
        raise RequestError("empty", asking)
    return text


def step_of(form: Mapping[str, Any]) -> str:
    """A step of `compute`. A column that the user leaves unnamed is named after what it is."""
    kind = form["kind"]
    if kind == "step":
        return _filled(form, "formula", "Type a formula.")
    if kind == "formula":
        name, formula = "New column", _filled(form, "formula", "Type a formula.").removeprefix("=")
    elif kind == "scale":
        name, formula = "Score", _scale(form)
    elif kind == "lag":
        column, function = _filled(form, "column", "Choose a column."), form["function"]
        arguments = [Name(column), form["back"] or 1, form["group"] and Name(form["group"])]
        name = f"{'Previous' if function == 'lag' else 'Change in'} {column}"
        formula = f"{function}({', '.join(map(str, filter(None, arguments)))})"
    else:
        column = _filled(form, "column", "Choose a column of dates.")
        name = SEASONS[form["function"]]
        formula = f"{form['function']}({Name(column)})"
    return f"{Name(form.get('name', '').strip() or name)} = {formula}"


def _scale(form: Mapping[str, Any]) -> str:
    backward, items = form.get("reversed", []), form.get("items", [])
    items = [*items, *(item for item in backward if item not in items)]
    if len(items) < 2:
        raise RequestError("empty", "Tick at least two items.")
    asking = "Give the lowest and highest possible answers, so that an item can be reversed."
    ends = [_filled(form, end, asking) for end in ("low", "high") if backward]
    parts = (
        f"reverse({Name(item)}, {', '.join(ends)})" if item in backward else str(Name(item))
        for item in items
    )
    return f"scale({', '.join(parts)})"


def condition_of(form: Mapping[str, Any]) -> str:
    column = _filled(form, "column", "Choose a column.")
    return f"{column} {form['operator']} {_filled(form, 'value', 'Give a value to compare with.')}"
