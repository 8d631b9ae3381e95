"""From a header's place to a Dataset."""

from __future__ import annotations

from functools import reduce
from itertools import takewhile, zip_longest

import numpy as np

from reportgen.arrays import Bools, Ints, each
from reportgen.data.dataset import Dataset, Source, Variable
from reportgen.errors import DataError
from reportgen.messages import Notice, Remedy
from reportgen.reading.header import Header, Request, plain_request, requests_of, unknown_columns
from reportgen.reading.table.blocks import (
    block_cells,
    is_later_block,
    pooling_notice,
    titled_blocks,
)
from reportgen.reading.table.locate import Place, is_figure
from reportgen.reading.table.previews import mark_previews, preview_marks
from reportgen.reading.table.roles import MAY_BE_KEPT, Role, left_out, notices_of
from reportgen.reading.table.structure import Structure
from reportgen.reading.table.totals import Clues, find_totals
from reportgen.reading.values.codes import with_unmatched_codes
from reportgen.reading.values.column import Context
from reportgen.reading.values.number_column import figures_in
from reportgen.reading.values.survey import Survey
from reportgen.reading.values.variables import formatted, read_variable
from reportgen.request.spec import Spec
from reportgen.request.wanted import Wanted
from reportgen.words import agree, count, quoted, row_list

_MOST_LABEL_COLUMNS, _MOST_WITNESSES = 8, 12


def read_table(
    place: Place, wanted: Wanted, spec: Spec, source: Source, is_fitted: bool
) -> Dataset:
    """Options that name rows reach only a table that `is_fitted`, so only it is asked about."""
    table = _Table(place, wanted, spec, source.name)
    marked, doubtful = table.find_cases()
    context, variables = table.read()
    is_case = table.roles == int(Role.CASE)
    clues = table.clues(variables, context, marked[is_case], doubtful[is_case])
    totals = find_totals(clues, context, is_fitted and bool(wanted.terms))
    table.roles[table.rows[totals.found] - table.top] = Role.TOTAL
    hidden = clues.hidden & ~totals.found
    if spec.visible_only:
        table.roles[table.rows[hidden] - table.top] = Role.HIDDEN
    elif hidden.any() and (hidden := hidden & ~context.idle).any():
        table.notices.append(_hidden_notice(table.rows[hidden]))
    if table.roles[is_case].any():
        del context, variables, clues
        table.keep_cases()
        variables = table.read()[1]
    skipped = left_out(table.roles, table.top)
    dataset = Dataset(
        source._replace(sheet=place.sheet.name, header_row=place.row + 1),
        {v.name: formatted(v, table.formats.get(i, "")) for i, v in sorted(variables.items())},
        table.rows,
        skipped,
        (*table.notices, *notices_of(skipped, totals.names)),
        (*totals.names, *table.preview_marks),
        place.header.lettered.names,
    )
    return with_unmatched_codes(dataset, place.header, spec) if is_fitted else dataset


class _Table:
    """The cells under one header. `rows` are those still in play; `roles` covers them all."""

    def __init__(self, place: Place, wanted: Wanted, spec: Spec, file: str) -> None:
        self._place, self._wanted, self._spec, self._file = place, wanted, spec, file
        sheet, self.top = place.sheet, place.row + 2
        self._where = file + (f', sheet "{sheet.name}"' if sheet.name else "")
        self._requests = requests_of(place.header, wanted, spec, file)
        self._used = [i for i in self._requests if i < len(place.names)]
        if not self._used:
            text = f"{self._where} has no column names in row {place.row + 1}."
            raise DataError("no_header", text, file=file, option="header_row")
        self._own, others = _own_columns(place, self._used)
        as_typed = [i for i in self._used if self._requests[i].is_as_typed]
        body = sheet.body(place.row, self._used, others, as_typed)
        self._cells, self.notices, self._hidden, self._shifted, self.formats = body
        self.rows: Ints = np.arange(len(self._cells[self._used[0]].numbers)) + self.top
        self._survey()

    def _request(self, i: int) -> Request:
        return self._requests.get(i) or plain_request(self._place.header, i, self._spec)

    def _survey(self) -> None:
        cells, size = self._cells, len(self.rows) * len(self._cells)
        surveys = each(lambda i: Survey(cells[i], self._request(i).missing), cells, size)
        self._surveys = dict(zip(cells, surveys, strict=True))

    def find_cases(self) -> tuple[Bools, Bools]:
        """Leave out what the layout shows to be no case, and give the marked and doubtful rows."""
        place, spec, rows = self._place, self._spec, self.rows
        height = max(spec.last_row + 1 - self.top, 0) if spec.last_row else len(rows)
        structure = Structure(self._surveys, self._used, place.names, height)
        if self._wanted.terms or self._wanted.columns:
            _ask_about_extent(structure, place, spec, self._where, self._file)
        self.roles = roles = structure.roles
        roles[[at for at in self._shifted if roles[at] == Role.CASE]] = Role.SHIFTED
        # A row that is named stays, to be used or to be dropped by name.
        named = np.flatnonzero(np.isin(rows, [*spec.keep_rows, *self._wanted.dropped]))
        roles[named[np.isin(roles[named], MAY_BE_KEPT)]] = Role.CASE
        self.preview_marks = mark_previews(roles, rows, place.names, self._cells, spec)
        blocks = titled_blocks(structure, place, self._own)
        if blocks and spec.header_row and not place.has_block and is_later_block(place, self._used):
            roles[list(blocks)[1] :], blocks = Role.OTHER_TABLE, {}
        if place.has_block and not blocks:
            raise unknown_columns(self._file, Header(place.names), self._wanted)
        if roles.any():  # empty rows after the last filled one are not rows of the table at all
            filled = reduce(np.logical_or, (cells.filled for cells in self._cells.values()))
            roles[~np.logical_or.accumulate(filled[::-1])[::-1]] = Role.OUTSIDE
        if place.has_block:
            self._cells[len(place.names)] = block_cells(blocks, len(rows))
        elif blocks:
            self.notices.append(pooling_notice(blocks, place))
        signs = structure.marked, structure.doubtful
        del structure
        if place.has_block or roles.any() or not len(rows):
            self.keep_cases()
        return signs

    def keep_cases(self) -> None:
        """Columns are shortened one at a time, so that only one is ever held twice."""
        kept = self.roles[self.rows - self.top] == int(Role.CASE)
        if not kept.any():
            text = f"{self._where} has no data under the column names in row {self.top - 1}."
            raise DataError("no_rows", f"{text} Check the file.", file=self._file, row=self.top - 1)
        self._surveys.clear()
        for i in self._cells:
            self._cells[i] = self._cells[i].only(kept)
        self.rows = self.rows[kept]
        self._survey()

    def read(self) -> tuple[Context, dict[int, Variable]]:
        sheet, requests, surveys = self._place.sheet, self._requests, self._surveys
        context = Context(
            self._where,
            self.rows,
            self._spec,
            sheet.separator,
            lambda: list(zip_longest(*sheet.head[self.top - 1 :]))[self._own],
            [(self._request(i), survey) for i, survey in surveys.items()],
            self._wanted.dropped,
        )
        size = len(self.rows) * len(requests)
        variables = each(lambda i: read_variable(requests[i], surveys[i], context), requests, size)
        return context, dict(zip(requests, variables, strict=True))

    def clues(
        self, variables: dict[int, Variable], context: Context, marked: Bools, doubtful: Bools
    ) -> Clues:
        sound = {i: variable.values for i, variable in variables.items() if not variable.fault}
        figures = {
            i: sound[i] if i in sound else figures_in(survey, context)
            for i, survey in self._surveys.items()
            if survey.kind == "number" and survey.is_figures and not self._request(i).is_as_typed
        }
        worded = (i for i in sorted(self._cells) if self._cells[i].text)
        return Clues(
            [figures[i] for i in variables if i in figures],
            [values for i, values in figures.items() if i not in variables],
            [(self._request(i), self._cells[i]) for i in worded if i != len(self._place.names)],
            marked,
            doubtful,
            np.isin(self.rows, [at + self.top for at in self._hidden]),
        )


def _own_columns(place: Place, used: list[int]) -> tuple[slice, list[int]]:
    """The table's width, between empty columns, and those of its other columns worth reading.

    Those are where a label could stand and, in a small sheet, some numbers to bear witness.
    """
    names = place.names
    body = place.sheet.head[place.row + 1 : place.row + 30]
    body = [row for row in body if any(row[i] not in ("", None) for i in used if i < len(row))]

    def cells(i: int) -> list:
        return [row[i] for row in body if i < len(row) and row[i] not in ("", None)]

    def is_own(i: int) -> bool:
        return any(names[i : i + 1]) or 2 * len(cells(i)) > len(body)

    width = max(map(len, [names, *body]))
    own: set[int] = set()
    for i in (i for i in used if i not in own):
        own |= {*takewhile(is_own, range(i, -1, -1)), *takewhile(is_own, range(i, width)), i}
    edge = max(min(own) - 1, 0)
    others = sorted(own - {*used})
    numeric = [i for i in others if 2 * sum(map(is_figure, cells(i))) > len(cells(i)) > 0]
    # To the right, a column with gaps may be part of some output that was put there.
    texts = [
        i for i in others if i not in numeric and (i < max(used) or len(cells(i)) > 0.9 * len(body))
    ]
    # Counts, which show a total best, tend to come first.
    near = sorted(numeric, key=lambda i: 0 if i in numeric[:4] else abs(i - used[0]))
    witnesses = near[:_MOST_WITNESSES] if place.sheet.is_small else []
    chosen = {edge, *sorted(own)[:2], *texts[:_MOST_LABEL_COLUMNS], *witnesses}
    chosen |= preview_marks(names).keys()
    return slice(edge, max(own) + 1), sorted(chosen - {*used})


def _ask_about_extent(
    structure: Structure, place: Place, spec: Spec, where: str, file: str
) -> None:
    top = place.row + 2
    # A rival nearer the top is among the places that `choose` compares.
    if (at := structure.rival) and not spec.header_row and at + top > len(place.sheet.head):
        raise DataError(
            "which_table",
            f"{where}, row {at + top}: another table with these names starts here. If the data "
            "go on in the same columns, delete this row.",
            *(Remedy(f"use row {row}", {"header_row": row}) for row in (top - 1, at + top)),
            file=file,
            places=[f"row {row}" for row in (top - 1, at + top)],
            row=at + top,
        )
    if at := structure.unsure:
        words = structure.words(at)
        raise DataError(
            "header_or_gaps",
            f"{where}, row {at + top}: {quoted(words)} could be the header of another table, or "
            "a case's gaps.",
            Remedy("end the table above it", {"last_row": at + top - 1}),
            Remedy("read it as a case", {"missing_values": tuple(words)}),
            file=file,
            row=at + top,
        )


def _hidden_notice(rows: Ints) -> Notice:
    text = (
        f"{count(len(rows), 'row')} of the sheet {agree(len(rows), 'is', 'are')} hidden or "
        f"filtered out ({row_list(rows)}). Hidden rows are used like any others."
    )
    remedy = Remedy("leave hidden rows out", {"visible_only": True})
    return Notice("hidden_rows", text, "reading", True, remedies=(remedy,), facts={"rows": rows})
