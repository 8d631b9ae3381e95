"""From a header's place to a Dataset."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile, zip_longest

import numpy as np

from reportgen.arrays import Bools, Ints, each
from reportgen.data.dataset import Dataset, LeftOut, Source, Variable
from reportgen.errors import DataError
from reportgen.messages import Notice, Remedy
from reportgen.reading.cells import Cells
from reportgen.reading.header import Header, Request, plain_request, requests_of, unknown_columns
from reportgen.reading.table.blocks import block_cells, pooling_notice, titled_blocks
from reportgen.reading.table.locate import Place, is_figure
from reportgen.reading.table.structure import OTHER_TABLE, Role, Structure
from reportgen.reading.table.totals import TOTAL, Clues, find_totals, keeping, total_notice
from reportgen.reading.values.codes import unmatched_codes
from reportgen.reading.values.column import Context
from reportgen.reading.values.number_column import figures_in
from reportgen.reading.values.survey import Survey
from reportgen.reading.values.variables import read_variable
from reportgen.request.spec import Spec
from reportgen.request.wanted import Wanted
from reportgen.words import agree, count, quoted, row_list, sentence

_REASONS = {
    Role.EMPTY: "Empty in the columns used",
    Role.UNITS: "Units or labels under the header",
    Role.NOTE: "A note, a title, or another row with no figures in the columns used",
    Role.REPEATED_HEADER: "A repeat of the header",
    Role.OTHER_TABLE: OTHER_TABLE,
    Role.WORKINGS: "Workings, set apart from the table",
    Role.TOTAL: TOTAL,
    Role.HIDDEN: "Hidden or filtered out in the sheet",
    Role.SHIFTED: "Has more or fewer values than the other rows, so they may have shifted",
    Role.PAST_LAST_ROW: "Below the row given as the table's last",
}
_WHY = {
    "shifted": ": where a row has a value too few or too many, the others may have shifted.",
    "workings": " as workings, which stand apart from the table and are unlike its cases.",
}
_MOST_LABEL_COLUMNS, _MOST_WITNESSES = 8, 12


def read_table(
    place: Place, wanted: Wanted, spec: Spec, source: Source, is_fitted: bool = True
) -> Dataset:
    """Options that name rows reach only a table that `is_fitted`, so only it is asked about."""
    sheet, top = place.sheet, place.row + 2
    where = source.name + (f', sheet "{sheet.name}"' if sheet.name else "")
    requests = requests_of(place.header, wanted, spec, source.name)
    names = place.header.names[: -1 if place.has_block else None]
    if not (used := [i for i in requests if i < len(names)]):
        text = f"{where} has no column names in row {top - 1}."
        raise DataError("no_header", text, file=source.name, option="header_row")
    own, others = _own_columns(place, used)
    as_typed = [i for i in used if requests[i].verbatim or requests[i].are_codes]
    cells, notices, hidden, shifted = sheet.body(place.row, used, others, as_typed)
    rows: Ints = np.arange(len(cells[used[0]].numbers)) + top
    size = len(rows) * len(cells)

    def request(i: int) -> Request:
        return requests.get(i) or plain_request(place.header, i, spec)

    def surveyed(columns: Collection[int]) -> dict[int, Survey]:
        surveys = each(lambda i: Survey(cells[i], request(i).missing), columns, size)
        return dict(zip(columns, surveys, strict=True))

    def read(surveys: dict[int, Survey]) -> tuple[Context, dict[int, Variable]]:
        context = Context(
            where,
            rows,
            spec,
            sheet.separator,
            lambda: list(zip_longest(*sheet.head[top - 1 :]))[own.start : own.stop],
            [(request(i), survey) for i, survey in surveys.items()],
            wanted.dropped,
        )
        variables = each(lambda i: read_variable(requests[i], surveys[i], context), requests, size)
        return context, dict(zip(requests, variables, strict=True))

    surveys = surveyed(list(cells))
    height = max(spec.last_row + 1 - top, 0) if spec.last_row else len(rows)
    structure = Structure(surveys, used, names, height)
    if wanted.terms or wanted.columns:
        _ask_about_extent(structure, place, spec, where, source.name)
    roles, is_hidden = structure.roles, np.zeros(len(rows), bool)
    is_hidden[list(hidden)] = True
    roles[[at for at in shifted if roles[at] == Role.CASE]] = Role.SHIFTED
    # A row that is named stays, to be used or to be dropped by name.
    named = np.isin(rows, [*spec.keep_rows, *wanted.dropped])
    roles[named & np.isin(roles, (Role.WORKINGS, Role.TOTAL, Role.SHIFTED, Role.UNITS))] = Role.CASE
    blocks = titled_blocks(structure, place, own)
    if place.has_block:
        if not blocks:
            raise unknown_columns(source.name, Header(names), wanted)
        cells[len(names)] = block_cells(blocks, len(rows))
    elif blocks:
        notices = [*notices, pooling_notice(blocks, place)]
    marked, doubtful = structure.marked, structure.doubtful
    last = (
        top + max(int(np.flatnonzero(c.filled).max(initial=-1)) for c in cells.values())
        if roles.any()
        else 0
    )
    del structure
    is_case = roles == int(Role.CASE)
    if not is_case.any():
        text = f"{where} has no data under the column names in row {top - 1}. Check the file."
        raise DataError("no_rows", text, file=source.name, row=top - 1)
    if place.has_block or not is_case.all():
        surveys.clear()
        rows = _keep(is_case, rows, cells)
        surveys = surveyed(list(cells))
    context, variables = read(surveys)

    figures = {
        i: variables[i].values
        if i in variables and not variables[i].fault
        else figures_in(s, context)
        for i, s in surveys.items()
        if s.kind == "number" and s.is_figures and not (request(i).verbatim or request(i).are_codes)
    }
    clues = Clues(
        [figures[i] for i in requests if i in figures],
        [values for i, values in figures.items() if i not in requests],
        [(request(i), cells[i]) for i in sorted(cells) if cells[i].text and i != len(names)],
        *(mask[is_case] for mask in (marked, doubtful, is_hidden)),
    )
    totals = find_totals(clues, context, is_fitted and bool(wanted.terms))
    roles[rows[totals.found] - top] = Role.TOTAL
    is_hidden &= roles == int(Role.CASE)
    if spec.visible_only:
        roles[is_hidden] = Role.HIDDEN
    elif is_hidden.any():
        notices = [*notices, _hidden_notice(np.flatnonzero(is_hidden) + top)]
    if not (is_case := roles[rows - top] == Role.CASE).all():
        del surveys, variables, context, figures, clues
        if not is_case.any():
            raise DataError("no_rows", f"{where} has no visible cases.", file=source.name)
        rows = _keep(is_case, rows, cells)
        variables = read(surveyed(list(cells)))[1]
    skipped = _accounted(roles, top, last)
    dataset = Dataset(
        source._replace(sheet=sheet.name, header_row=top - 1),
        {variables[i].name: variables[i] for i in sorted(variables)},
        rows,
        skipped,
        (*notices, *_notices(skipped, totals.names)),
        totals.names,
    )
    unmatched = unmatched_codes(dataset, place.header, spec) if is_fitted else []
    return replace(dataset, notices=(*dataset.notices, *unmatched))


def _own_columns(place: Place, used: list[int]) -> tuple[range, list[int]]:
    """The table's width, between empty columns, and those of its other columns worth reading.

    Those are where a label could stand and, in a small sheet, some numbers to bear witness.
    """
    names = place.header.names[: -1 if place.has_block else None]
    body = [row for row in place.sheet.head[place.row + 1 : place.row + 30] if row]
    body = [row for row in body if any(row[i] not in ("", None) for i in used if i < len(row))][:8]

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
    texts = [
        i for i in others if i not in numeric and (i < max(used) or 2 * len(cells(i)) > len(body))
    ]
    near = sorted(numeric, key=lambda i: min(abs(i - at) for at in used[:2]))
    witnesses = near[:_MOST_WITNESSES] if place.sheet.is_small else []
    chosen = {edge, *sorted(own)[:2], *texts[:_MOST_LABEL_COLUMNS], *witnesses}
    return range(edge, max(own) + 1), sorted(chosen - {*used})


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


def _keep(kept: Bools, rows: Ints, cells: dict[int, Cells]) -> Ints:
    """Shorten `cells` in place, so that only one column is ever held twice."""
    for i in cells:
        cells[i] = cells[i].only(kept)
    return rows[kept]


def _accounted(roles: np.ndarray, top: int, last: int) -> tuple[LeftOut, ...]:
    """Empty rows after the `last` filled one are not rows of the table at all."""
    rows = np.flatnonzero(roles) + top
    rows = rows[rows <= last] if last else rows
    found = (
        LeftOut(role.name.lower(), reason, rows[roles[rows - top] == role])
        for role, reason in _REASONS.items()
    )
    return tuple(left_out for left_out in found if len(left_out.rows))


def _notices(skipped: Collection[LeftOut], names: Collection[str]) -> list[Notice]:
    notices = []
    for code, _, rows in skipped:
        if code == "total":
            notices.append(total_notice(rows, names))
        elif code == "other_table":
            text = f"Another table starts in row {rows[0]}, and was not used."
            notices.append(Notice(code, text, "reading", facts={"rows": rows}))
        elif code in _WHY:
            text = f"{sentence(row_list(rows))} {agree(len(rows), 'was', 'were')} left out"
            notice = Notice(code, text + _WHY[code], "reading", warning=code == "shifted")
            notices.append(replace(notice, remedies=keeping(rows), facts={"rows": rows}))
    return notices


def _hidden_notice(rows: Ints) -> Notice:
    text = (
        f"{count(len(rows), 'row')} of the sheet {agree(len(rows), 'is', 'are')} hidden or "
        f"filtered out ({row_list(rows)}). Hidden rows are used like any others."
    )
    remedy = Remedy("leave hidden rows out", {"visible_only": True})
    return Notice("hidden_rows", text, "reading", True, remedies=(remedy,), facts={"rows": rows})
