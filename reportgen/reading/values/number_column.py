"""Reading a column of numbers. The whole column, or file, settles its decimal mark and unit."""

from __future__ import annotations

from collections import Counter, defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import DataError
from reportgen.messages import Remedy, per_case
from reportgen.reading.arrow import take
from reportgen.reading.cells import Text
from reportgen.reading.header import Request
from reportgen.reading.values.column import Column, Context
from reportgen.reading.values.numbers import COMMA, FLAG, POINT, Spelling, digits_of, values_of
from reportgen.reading.values.survey import Kind, Survey, code_numbers
from reportgen.words import number_text, series


class _Part(NamedTuple):
    """The cells of one shape, and the decimal marks that fit them."""

    form: Spelling
    positions: Ints
    strings: Any
    marks: tuple[str, ...]


def read_numbers(column: Column) -> Floats:
    values = column.cells.numbers
    if column.cells.text:
        column.refuse(column.survey.where(Kind.OTHER, Kind.DATE), "not a number")
        if parts := _parts(column, column.cells.text):
            values = _spelled(column, parts)
    declared = np.isinf(values)
    for code in code_numbers(column.request.missing):
        declared |= values == code
    return column.with_gaps(values, declared)


def figures_in(survey: Survey, context: Context) -> Floats:
    """The numbers in a column that is not used, or not yet sound, with NaN for all else."""
    column, values = Column(Request(""), survey, context), survey.cells.numbers
    if survey.cells.text and (parts := _parts(column, survey.cells.text)):
        with suppress(DataError):
            values = _spelled(column, parts)
    return np.where(survey.where(Kind.NUMBER) & np.isfinite(values), values, np.nan)


def _parts(column: Column, text: Text) -> list[_Part]:
    import pyarrow.compute as pc

    parts, is_number = [], column.survey.where(Kind.NUMBER)
    for shape, positions, strings in text.by_shape(column.survey.spellings):
        form = column.survey.spellings[shape]
        if not (undeclared := is_number[positions]).all():
            positions, strings = positions[undeclared], take(strings, np.flatnonzero(undeclared))
        # Grouped thousands never start with 0.
        is_fraction = (
            form.ambiguous and pc.any(pc.starts_with(digits_of(strings, form), "0")).as_py()
        )
        if len(positions):
            parts.append(
                _Part(form, positions, strings, form.separators if is_fraction else form.marks)
            )
    return parts


def _spelled(column: Column, parts: list[_Part]) -> Floats:
    votes: Counter[str] = Counter()
    for part in parts:
        if len(part.marks) == 1:
            votes[part.marks[0]] += len(part.positions)
    # Numbers that were read already, and that have fractions, have settled the mark.
    settled = column.cells.decimal if (np.abs(np.modf(column.cells.numbers)[0]) > 0).any() else None
    decimal = column.context.spec.decimal or settled
    decimal = decimal or (votes.most_common(1)[0][0] if votes else _file_decimal(column, parts))
    word = "comma" if decimal == COMMA else "point"
    misfits = _cells_of(column, [part for part in parts if decimal not in part.marks])
    column.refuse(misfits, f"not a number with a decimal {word}, as the column is read")
    values = column.cells.numbers.copy()
    for part in parts:
        values[part.positions] = values_of(part.strings, part.form, decimal)
    _check_units(column, parts, values)
    _note_spellings(column, parts, values, decimal)
    _ask_about_footnote_marks(column, parts)
    return values


def _cells_of(column: Column, parts: list[_Part]) -> np.ndarray:
    chosen = np.zeros(len(column.cells.numbers), bool)
    for part in parts:
        chosen[part.positions] = True
    return chosen


def _file_decimal(column: Column, parts: list[_Part]) -> str:
    """The decimal mark for a column that does not show its own, as one of 1,234 does not."""
    unsure = [part for part in parts if part.form.ambiguous]
    if not unsure:
        return POINT
    shown, separator = column.context.decimal_marks(), column.context.separator
    marks = {mark for part in unsure for mark in part.form.separators}
    others = column.survey.where(Kind.NUMBER) & ~_cells_of(column, unsure)
    # In a comma-separated file or a workbook, one stray 1,5 is no proof that 5.095 is 5095.
    if shown == {POINT} or (shown == {COMMA} and (marks != {POINT} or separator not in COMMA)):
        return next(iter(shown))
    if not shown and marks == {POINT}:
        # Whole numbers beside 1.234 hint at grouped thousands, and so do semicolons.
        if separator == COMMA or (separator != ";" and not others.any()):
            return POINT
    elif not shown and marks == {COMMA}:
        in_dollars = all(part.form.unit in ("$", "£") for part in unsure)
        if in_dollars or (separator == COMMA and others.any()):
            return POINT
    raise column.fault(
        "decimal_mark",
        unsure[0].positions,
        "and the file does not settle whether that mark is for decimals or for thousands.",
        Remedy("read points as decimal marks", {"decimal": POINT}),
        Remedy("read commas as decimal marks", {"decimal": COMMA}),
    )


def _check_units(column: Column, parts: list[_Part], values: Floats) -> None:
    by_unit: defaultdict[str, list[_Part]] = defaultdict(list)
    for part in parts:
        if part.form.unit:
            by_unit[part.form.unit].append(part)
    if not by_unit:
        return
    cells_in = {unit: _cells_of(column, found) for unit, found in by_unit.items()}
    unit = max(cells_in, key=lambda unit: cells_in[unit].sum())
    for other in sorted(cells_in.keys() - {unit}):
        column.refuse(cells_in[other], f"not in {unit} as other cells are")
    column.unit = "" if FLAG.fullmatch(unit) else unit
    if unit == "%":
        # A workbook stores the cell that it shows as 45% as 0.45.
        bare = np.abs(values) > (0 if column.context.separator else 1)
        bare &= column.survey.where(Kind.NUMBER) & ~cells_in[unit]
        if bare.sum() > cells_in[unit].sum():
            column.refuse(cells_in[unit], "a percentage among plain numbers")
        column.refuse(bare, "a plain number among percentages")


def _note_spellings(column: Column, parts: list[_Part], values: Floats, decimal: str) -> None:
    examples: dict[str, int] = {}
    for part in parts:
        form, first = part.form, part.positions[0]
        features = {
            "decimal commas": decimal == COMMA and COMMA in form.separators,
            "grouped thousands": set(form.separators) - {decimal},
            "percentages": form.unit == "%",
            f"the unit {form.unit}": form.unit not in ("", "%"),
            "flags after some figures": form.is_flag,
            "a dash for zero": form.start == form.stop,
            "negatives in brackets or with a trailing minus": form.negative
            and not form.is_flag
            and column.cells.at(first).endswith(("-", ")")),
        }
        for feature in (feature for feature, present in features.items() if present):
            examples.setdefault(feature, first)
    shown = [
        f'"{column.cells.at(at)}" is {number_text(values[at])}'
        for at in dict.fromkeys(examples.values())
    ]
    if shown:
        such_as = per_case(f": {series(shown)}")
        column.note("number_spelling", f"is written with {series(examples)}{such_as}.")
    elif not column.context.separator:
        column.note("numbers_as_text", "holds numbers stored as text, which were read as numbers.")


def _ask_about_footnote_marks(column: Column, parts: list[_Part]) -> None:
    """Statistical tables print (1) in place of a figure, and accounts print it for minus one."""
    bracketed = [p for p in parts if p.form.negative and ")" in column.cells.at(p.positions[0])]
    if len(bracketed) == 1 and len(column.cells.at(bracketed[0].positions[0])) == 3:
        what = "which could point to a footnote or be a negative number{also}."
        column.ask("footnote_mark", _cells_of(column, bracketed), what, "read {} as negative")
