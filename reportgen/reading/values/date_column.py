"""Reading a column of dates. The whole column settles whether the day or the month is first."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from reportgen.arrays import Floats
from reportgen.data.serial import date_text
from reportgen.errors import DataError
from reportgen.reading.values.column import Column
from reportgen.reading.values.dates import date_form, needs_order, serials_of
from reportgen.reading.values.survey import Kind


def read_dates(column: Column) -> Floats | None:
    """Serial dates, or None for a column that only looks like dates, as 2019-20 does."""
    text, is_date = column.cells.text, column.survey.where(Kind.DATE)
    assert text
    shapes, codes = text.shapes
    forms = {i: form for i in np.unique(codes[is_date]).tolist() if (form := date_form(shapes[i]))}
    parts = list(text.by_shape(forms))

    def read(order: str, chosen: Collection[int] = forms) -> Floats:
        values = np.full(len(is_date), np.nan)
        for shape, positions, strings in parts:
            if shape in chosen:
                values[positions] = serials_of(strings, forms[shape], order)
        return np.where(is_date, values, np.nan)

    given = column.context.spec.date_order
    values = read(given or "dmy")
    unsettled = [] if given else [shape for shape, form in forms.items() if needs_order(form)]
    if unsettled:
        values = _likelier(column, values, read("mdy"))
    if not given and 2 * _gaps(values[is_date]) > np.count_nonzero(is_date):
        return None
    column.refuse(column.survey.where(Kind.OTHER, Kind.NUMBER), "not a date")
    column.refuse(is_date & np.isnan(values), "not a date in the order that the others use")
    first = int(is_date.argmax())
    if unsettled and all(len(form["year"]) == 2 for form in map(forms.get, unsettled) if form):
        year_first = read("ymd")[is_date]
        if np.ptp(year_first) < np.ptp(values[is_date]) / 5:
            raise DataError(
                "year_first",
                f"{column.cell(first)}, which may have its year first. Write years with four "
                "digits, or add --date-order dmy or --date-order mdy if the year is last.",
            )
    column.is_time = not any("year" in form.groupdict() for form in forms.values())
    if column.is_time:
        how = "holds times, read as hours:minutes"
        example = f'"{column.cells.at(first)}" is {24 * values[first]:.4g} hours'
        column.note(f"{how}: {example}.", discreet=f"{how}.")
    elif column.cells.at(first) != date_text(values[first]):
        example = f'"{column.cells.at(first)}" is {date_text(values[first])}'
        column.note(f"holds dates: {example}.", discreet="holds dates.")
    if unsettled and _gaps(read("dmy", unsettled)) > _gaps(values) < _gaps(read("mdy", unsettled)):
        column.note(
            "mixes ways of writing dates. A spreadsheet that took only some of them for dates may "
            "have swapped their day and month: check them.",
            warning=True,
        )
    return column.with_gaps(values, np.zeros(len(values), bool))


def _likelier(column: Column, day_first: Floats, month_first: Floats) -> Floats:
    """The reading under which more of the dates exist."""
    if _gaps(day_first) != _gaps(month_first):
        return min(day_first, month_first, key=_gaps)
    if (differ := np.abs(day_first - month_first) > 0).any():
        raise DataError(
            "date_order",
            f"{column.cell(int(differ.argmax()))}, and nothing shows whether the day or the "
            "month comes first. Add --date-order dmy or --date-order mdy.",
        )
    return day_first


def _gaps(values: Floats) -> int:
    return int(np.count_nonzero(np.isnan(values)))
