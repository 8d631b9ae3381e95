"""From a header's place to a Dataset."""

from __future__ import annotations

from functools import cache
from itertools import zip_longest

import numpy as np

from reportgen.arrays import Bools, Ints, each
from reportgen.data.dataset import Dataset, LeftOut, Source, Variable
from reportgen.errors import DataError
from reportgen.messages import Notice
from reportgen.reading.cells import Cells
from reportgen.reading.table.locate import Place, chosen_columns, is_figure
from reportgen.reading.table.structure import OTHER_TABLE, Structure
from reportgen.reading.table.totals import TOTAL, find_totals
from reportgen.reading.values.column import Context
from reportgen.reading.values.numbers import marks_shown
from reportgen.reading.values.survey import Survey
from reportgen.reading.values.variables import read_variable
from reportgen.request.spec import Spec
from reportgen.request.wanted import Wanted

_MOST_LABEL_COLUMNS = 8


def read_table(place: Place, wanted: Wanted, spec: Spec, source: Source) -> Dataset:
    sheet, header = place.sheet, place.row
    where = source.name + (f', sheet "{sheet.name}"' if sheet.name else "")
    chosen = chosen_columns(place.names, wanted, source.name)
    if not chosen:
        raise DataError(
            "no_header", f"{where} has no column names in row {header + 1}. Check --header-row."
        )
    verbatim = {i for typed in wanted.verbatim for i in place.names.matches(typed)}
    codes = {i for typed in wanted.codes(place.names.find) for i in place.names.matches(typed)}
    cells, notices = sheet.columns(header, chosen, _label_columns(place), verbatim | codes)
    rows: Ints = np.arange(len(cells[next(iter(chosen))].numbers)) + header + 2
    size = len(rows) * len(chosen)
    skipped: list[LeftOut] = []

    def surveyed() -> dict[int, Survey]:
        surveys = each(lambda i: Survey(cells[i], spec.missing_values), chosen, size)
        return dict(zip(chosen, surveys, strict=True))

    @cache
    def file_marks() -> set[str]:
        head = zip_longest(*sheet.head[header + 1 :])
        shown = set().union(*(marks_shown([c for c in cs if isinstance(c, str)]) for cs in head))
        shapes = (text.shapes[0] for i in chosen if (text := cells[i].text))
        return shown or set().union(*map(marks_shown, shapes))

    def context() -> Context:
        return Context(where, rows, spec, sheet.separator, file_marks)

    def variables_of(surveys: dict[int, Survey]) -> list[Variable]:
        return each(
            lambda i: read_variable(chosen[i], surveys[i], context(), i in verbatim, i in codes),
            chosen,
            size,
        )

    surveys = surveyed()
    reasons = Structure(surveys, cells, place.names.names).non_cases(
        rows, where, spec.header_row is not None
    )
    if (left_out := np.any(list(reasons.values()), axis=0)).any():
        skipped += _accounted(reasons, rows, cells)
        if reasons[OTHER_TABLE].any():
            text = f"Another table starts in row {rows[reasons[OTHER_TABLE]][0]}, under a header "
            notices.append(
                Notice(
                    "other_table", text + "of its own. It was not used.", "reading", warning=True
                )
            )
        surveys.clear()
        rows = _keep(~left_out, rows, cells)
        surveys = surveyed()
    if not len(rows):
        raise DataError(
            "no_rows",
            f"{where} has no data under the column names in row {header + 1}. Check the file, "
            "or point to the table with --sheet or --header-row.",
        )
    variables = variables_of(surveys)

    totals = find_totals(cells.values(), variables, rows, wanted.conditions)
    if totals.in_doubt:
        # A total of rates looks like any case, but the counts beside it give it away.
        witnesses = variables + _other_numbers(place, chosen, context())
        second = find_totals(cells.values(), witnesses, rows, wanted.conditions)
        totals = max(totals, second, key=lambda found: len(found.positions))
    if totals.positions:
        skipped.append(LeftOut("total", TOTAL, rows[totals.positions]))
        del surveys, variables
        rows = _keep(~np.isin(rows, skipped[-1].rows), rows, cells)
        variables = variables_of(surveyed())
    return Dataset(
        source._replace(sheet=sheet.name, header_row=header + 1),
        {variable.name: variable for variable in variables},
        rows,
        tuple(skipped),
        (*_place_notices(place), *notices, *totals.notices),
    )


def _label_columns(place: Place) -> list[int]:
    """Where a word such as Total could stand: at the table's left edge, and in columns of text."""
    body = place.sheet.head[place.row + 1 : place.row + 30]
    filled = {i for row in body for i, cell in enumerate(row) if cell not in ("", None)}
    worded = {i for row in body for i, cell in enumerate(row) if str(cell or "")[:1].isalpha()}
    edge = min(filled, default=0)
    likely = {0, max(edge - 1, 0), *sorted(filled)[:2], *worded}
    return sorted(likely)[:_MOST_LABEL_COLUMNS]


def _other_numbers(place: Place, chosen: dict[int, str], context: Context) -> list[Variable]:
    """Some named columns of numbers that the request does not use, in the rows still in play."""
    body = place.sheet.head[place.row + 1 : place.row + 6]
    numeric = {i for row in body for i, cell in enumerate(row) if is_figure(cell)}
    named = {i for i, name in enumerate(place.names.names) if name}
    if not (others := sorted((numeric & named) - set(chosen))[:_MOST_LABEL_COLUMNS]):
        return []
    cells = place.sheet.columns(place.row, chosen, others, ())[0]
    height = len(cells[next(iter(chosen))].numbers)
    kept = np.isin(np.arange(height) + place.row + 2, context.rows)
    if kept.sum() < len(context.rows):
        return []
    return [read_variable("", Survey(cells[i].only(kept)), context) for i in others if i in cells]


def _accounted(reasons: dict[str, Bools], rows: Ints, cells: dict[int, Cells]) -> list[LeftOut]:
    """Empty rows after the last filled one are not rows of the table at all."""
    filled = np.zeros(len(rows), bool)
    for column in cells.values():
        filled |= column.filled
    within = np.logical_or.accumulate(filled[::-1])[::-1]
    found = (LeftOut("not_a_case", reason, rows[mask & within]) for reason, mask in reasons.items())
    return [left_out for left_out in found if len(left_out.rows)]


def _keep(kept: Bools, rows: Ints, cells: dict[int, Cells]) -> Ints:
    """Shorten `cells` in place, so that only one column is ever held twice."""
    for i in cells:
        cells[i] = cells[i].only(kept)
    return rows[kept]


def _place_notices(place: Place) -> list[Notice]:
    text = f"The column names were found in {place.describe()}."
    if place.passed_over:
        others = "; ".join(place.passed_over[:5])
        text += f" A short or hidden table with the same names was not used ({others})."
    return [Notice("table_place", text, "reading")] if place.row or place.passed_over else []
