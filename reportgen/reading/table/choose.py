"""Choosing among the places that hold the wanted names, by reading the table at each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.data.dataset import Dataset
from reportgen.errors import DataError, LimitError
from reportgen.messages import Notice, Remedy
from reportgen.names import key
from reportgen.reading.header import repeated_name
from reportgen.reading.table.labels import names_a_summary
from reportgen.reading.table.locate import Place, is_figure, texts_of
from reportgen.reading.table.structure import EXCERPT_ROWS
from reportgen.request.wanted import Wanted

_MOST_RIVALS, _MOST_COMPARED = 40, 5_000
_INSIDE = ("repeated_header", "units")


class _Table(NamedTuple):
    """`cases` are its complete rows. One that cannot be read yet has only their likely `size`."""

    place: Place
    outcome: Dataset | DataError
    size: int
    cases: list[tuple[str, ...]] | None = None
    has_figures: bool = True


def the_table(
    places: Sequence[Place], wanted: Wanted, file: str, read: Callable[[Place], Dataset]
) -> Dataset:
    """Digests, excerpts, copies and hidden sheets give way. Two real tables are a question."""
    if len(places) == 1:
        return _placed(read(places[0]), places[0], [])
    tables: list[_Table] = []
    for place in [place for place in places if not _is_digest(place, wanted)] or places:
        if not any(_continues(table, place, wanted) for table in tables):
            tables.append(_tried(place, wanted, read))
            if sum(table.size > EXCERPT_ROWS for table in tables) == _MOST_RIVALS:
                break
    tables = [table for table in tables if table.has_figures and table.size] or tables
    shown = [table for table in tables if not table.place.sheet.hidden] or tables
    best = max(shown, key=lambda table: table.size)
    rivals = [t.place for t in shown if t is best or not _gives_way(t, best, wanted)]
    if len(rivals) > 1:
        raise _which(rivals, file)
    if isinstance(best.outcome, DataError):
        raise best.outcome
    others = (table.place.describe() for table in tables if table.size)
    return _placed(best.outcome, best.place, [o for o in others if o != best.place.describe()])


def _under(place: Place, wanted: Wanted) -> list[list[str]]:
    """The first rows, up to the last of the wanted columns."""
    width = max(place.columns(wanted)) + 1
    rows = place.sheet.head[place.row + 1 :]
    return [texts_of([*row[:width], *[""] * (width - len(row))]) for row in rows]


def _is_digest(place: Place, wanted: Wanted) -> bool:
    """A matrix of correlations, or a box of means, has its own names or statistics for labels."""
    names, columns = {*map(key, place.header.names)} - {""}, place.columns(wanted)
    labels = []
    for row in _under(place, wanted)[:12]:
        if not any(row[i] for i in columns):
            break
        labels.append(next((t for t in row[: min(columns)][::-1] if t and not is_figure(t)), ""))
    known = {label for label in labels if key(label) in names or names_a_summary(label)}
    return len(known) > 1 and 3 * len(known) > 2 * len(labels)


def _continues(table: _Table, place: Place, wanted: Wanted) -> bool:
    """Whether the header at `place` is only repeated inside an earlier table."""
    if table.place.sheet is not place.sheet or table.place.columns(wanted) != place.columns(wanted):
        return False
    if isinstance(table.outcome, DataError):
        return bool(table.size) and table.place.header.names == place.header.names
    inner = (rows for code, _, rows in table.outcome.skipped if code in _INSIDE)
    return any(place.row + 1 in rows for rows in inner)


def _tried(place: Place, wanted: Wanted, read: Callable[[Place], Dataset]) -> _Table:
    try:
        dataset = read(place)
    except LimitError:
        raise
    except DataError as error:
        rows = _under(place, wanted) if error.message.code != "no_rows" else []
        columns = place.columns(wanted)
        return _Table(place, error, sum(any(is_figure(row[i]) for i in columns) for row in rows))
    variables = [
        dataset[typed] for typed in place.header.known(wanted) if typed not in wanted.optional
    ]
    has_figures = any(variable.kind != "text" for variable in variables)
    gaps = [np.isnan(variable.values) for variable in variables if not variable.fault]
    full = np.flatnonzero(~np.any([np.zeros(len(dataset.rows), bool), *gaps], axis=0))
    cases = None
    if len(gaps) == len(variables) and len(full) <= _MOST_COMPARED and not wanted.everything:
        cases = sorted(zip(*(variable.texts(full) for variable in variables), strict=True))
    return _Table(place, dataset, len(full), cases, has_figures)


def _gives_way(table: _Table, best: _Table, wanted: Wanted) -> bool:
    if table.size <= min(EXCERPT_ROWS, best.size // 5):
        return True
    if table.cases is None or best.cases is None:
        return False
    is_beside = table.place.sheet is best.place.sheet
    is_extract = set(table.cases) <= set(best.cases) and len(set(best.cases)) > 0.8 * best.size
    return table.cases == best.cases or (is_beside and is_extract)


def _which(rivals: Sequence[Place], file: str) -> DataError:
    starts = list({(place.sheet.name, place.row): place for place in rivals}.values())
    if len(starts) == 1:
        shared = set.intersection(*(set(place.header.meant) for place in rivals))
        choices = [[i for i in place.header.meant if i not in shared] for place in rivals]
        return repeated_name(file, rivals[0].header, [c for c in choices if c])
    sheets = [place.sheet.name for place in starts]

    def choosing(place: Place) -> Remedy:
        sheet = {"sheet": place.sheet.name} if len(set(sheets)) > 1 else {}
        row = {"header_row": place.row + 1} if sheets.count(place.sheet.name) > 1 else {}
        return Remedy(f"use {place.describe()}", {**sheet, **row})

    text = f"{file} has these columns in more than one place."
    places = [place.describe() for place in starts]
    return DataError("which_table", text, *map(choosing, starts), file=file, places=places)


def _placed(dataset: Dataset, place: Place, others: Sequence[str]) -> Dataset:
    if not (place.row or others):
        return dataset
    text = f"The column names were found in {place.describe()}."
    if others:
        listed = "; ".join(list(dict.fromkeys(others))[:5])
        text += f" A copy, extract or hidden table with the same names was not used ({listed})."
    notice = Notice("table_place", text, "reading", facts={"row": place.row + 1})
    return replace(dataset, notices=(notice, *dataset.notices))
