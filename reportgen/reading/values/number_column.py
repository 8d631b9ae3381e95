"""Reading a column of numbers. The whole column, or file, settles its decimal mark and unit."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import DataError
from reportgen.reading.arrow import take
from reportgen.reading.cells import Text
from reportgen.reading.values.column import Column
from reportgen.reading.values.numbers import COMMA, POINT, Spelling, digits_of, values_of
from reportgen.reading.values.survey import Kind, code_numbers
from reportgen.words import number_text, row_list, series

_SUSPECT_CODES = (
    *(77, 88, 97, 98, 99, 99.9, 99.99, 777, 888, 997, 998, 999, 999.9, 999.99),
    *(7777, 8888, 9998, 9999, 9999.9, 99999, 999999, 9999999),
)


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
    for code in code_numbers(column.context.spec.missing_values):
        declared |= values == code
    values = column.with_gaps(values, declared)
    _note_suspect_codes(column, values)
    return values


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
    _note_footnote_marks(column, parts)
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
    shown, separator = column.context.file_marks(), column.context.separator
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
    raise DataError(
        "decimal_mark",
        f"{column.cell(unsure[0].positions[0])}, and the file does not settle whether that mark "
        'is for decimals or for thousands. Add --decimal "." or --decimal ",".',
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
            "a dash for zero": form.start == form.stop,
            "negatives in brackets or with a trailing minus": form.negative
            and column.cells.at(first).endswith(("-", ")")),
        }
        for feature in (feature for feature, present in features.items() if present):
            examples.setdefault(feature, first)
    shown = [
        f'"{column.cells.at(at)}" is {number_text(values[at])}'
        for at in dict.fromkeys(examples.values())
    ]
    if shown:
        how = f"is written with {series(examples)}"
        column.note(f"{how}: {series(shown)}.", discreet=f"{how}.")
    elif not column.context.separator:
        column.note("holds numbers stored as text, which were read as numbers.")


def _note_footnote_marks(column: Column, parts: list[_Part]) -> None:
    """Statistical tables print (1) in place of a figure, and accounts print it for minus one."""
    bracketed = [p for p in parts if p.form.negative and ")" in column.cells.at(p.positions[0])]
    if len(bracketed) == 1 and len(text := column.cells.at(bracketed[0].positions[0])) == 3:
        where = row_list(column.context.rows[bracketed[0].positions], 5)
        column.note(
            f"has cells such as {text} in {where}, which were read as negative numbers. If they "
            f'point to footnotes, add --missing-values "{text}".',
            discreet=f"has bracketed cells in {where}, which were read as negative numbers.",
            warning=True,
        )


def _note_suspect_codes(column: Column, values: Floats) -> None:
    """A code such as -99 or 999, far from the other values, probably means missing."""
    extremes = (np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf))
    if not any(abs(extreme) in _SUSPECT_CODES or extreme == -9 for extreme in extremes):
        return
    is_code = np.isin(np.abs(values), _SUSPECT_CODES) | (values == -9)
    rest = values[~is_code & ~np.isnan(values)]
    if len(rest) < 4 or (low := rest.min()) == (high := rest.max()):
        return
    reach = 1.5 * (high - low)
    far = (values > high + reach) | (values < low - reach) | ((values <= -99) & (low >= 0))
    if codes := [number_text(code) for code in np.unique(values[is_code & far])]:
        advice = (
            f"in {row_list(column.context.rows[is_code & far], 5)}, far outside its other values. "
            "They were used as numbers; if they mean missing, add --missing-values"
        )
        column.note(
            f"has {series(codes)} {advice} {' '.join(codes)}.",
            discreet=f"has what look like codes {advice}.",
            warning=True,
        )
