"""From a guided form to the text that someone would have typed."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np

from reportgen.app.table import Table
from reportgen.errors import RequestError
from reportgen.expression import Name
from reportgen.words import number_text

Form = Mapping[str, Any]
# Each kind of new column, with what it is for.
KINDS = {
    "formula": ("Formula", "Such as Sales / Weeks"),
    "scale": ("Scale", "Items into a score"),
    "lag": ("Lag", "An earlier value"),
    "season": ("Season", "Month or weekend"),
    "limit": ("Cut-off", "Above or below a value"),
}
# Each as a menu offers it, as it is said of a number, and as it is said of a date.
COMPARISONS = {
    "=": ("is", "is", "is"),
    "!=": ("is not", "is not", "is not"),
    "<": ("is below or before", "is below", "is before"),
    "<=": ("is up to and including", "is at most", "is up to and including"),
    ">": ("is above or after", "is above", "is after"),
    ">=": ("is at least, or from", "is at least", "is from"),
}
# Each with its words on the form, the new column's name, and its formula.
SHAPES = {
    "season": {
        "month": ("Month of the year", "Calendar month", "month({column})"),
        "quarter": ("Quarter", "Calendar quarter", "quarter({column})"),
        "weekday": ("Day of the week", "Day of the week", "weekday({column})"),
        "weekend": ("Weekend or not", "Weekend", "weekday({column}) > 5"),
        "year": ("Year", "Calendar year", "year({column})"),
    },
    "lag": {
        "lag": ("Its earlier value", "Previous {name}", "lag({column}, {back})"),
        "diff": ("The change since then", "Change in {name}", "diff({column}, {back})"),
    },
    "limit": {
        "is_above": ("Whether it is above", "{name} above {value}", "{column} > {value}"),
        "is_below": ("Whether it is below", "{name} below {value}", "{column} < {value}"),
        "above": ("How far it is above", "{name} over {value}", "max({column} - {value}, 0)"),
        "below": ("How far it is below", "{name} under {value}", "max({value} - {column}, 0)"),
    },
}


def filled(form: Form, field: str, asking: str) -> str:
    if not (text := form.get(field, "").strip()):
        raise RequestError("empty", asking)
    return text


def step_of(form: Form, table: Table) -> str:
    """A step of `compute`. A column that the user leaves unnamed is named after what it is."""
    kind = form["kind"]
    if kind == "step":
        return filled(form, "formula", "Type a formula.")
    if kind == "formula":
        name, formula = "New column", filled(form, "formula", "Type a formula.").removeprefix("=")
    elif kind == "scale":
        name, formula = "Score", _scale(form, table)
    else:
        column = filled(form, "column", "Choose a column.")
        back = (form.get("back") or "1", form.get("group") and Name(form["group"]))
        parts = {"name": column, "column": Name(column)}
        parts["back"] = ", ".join(map(str, filter(None, back)))
        parts["value"] = filled(form, "value", "Choose a value.") if kind == "limit" else ""
        _, name, formula = (text.format(**parts) for text in SHAPES[kind][form["function"]])
    if given := form.get("name", "").strip():
        return f"{Name(given)} = {formula}"
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    steps = ((own, f"{Name(own)} = {formula}") for own in names)
    return next(
        s for own, s in steps if s in table.spec.compute or not table.dataset.names.find(own)
    )


def scale_ends(form: Form, table: Table) -> list[str]:
    """The lowest and highest answers: as given, or else as the items have them."""
    items = [table.dataset[item].values for item in form.get("items", []) + form["reversed"]]
    found = np.fmin.reduce(items, axis=None), np.fmax.reduce(items, axis=None)
    ends = zip(("low", "high"), found, strict=True)
    return [form.get(end, "").strip() or number_text(float(own)) for end, own in ends]


def _scale(form: Form, table: Table) -> str:
    backward, items = form.get("reversed", []), form.get("items", [])
    items = sorted({*items, *backward}, key=list(table.dataset.variables).index)
    if len(items) < 2:
        raise RequestError("empty", "Tick at least two items.")
    ends = ", ".join(scale_ends(form, table)) if backward else ""
    parts = (
        f"reverse({Name(item)}, {ends})" if item in backward else str(Name(item)) for item in items
    )
    return f"scale({', '.join(parts)})"


def condition_of(form: Form) -> str:
    column = filled(form, "column", "Choose a column.")
    return f"{column} {form['operator']} {filled(form, 'value', 'Choose or type a value.')}"
