"""What the readers of numbers, dates and categories share: gaps, notices, and naming a cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.errors import DataError
from reportgen.messages import Notice
from reportgen.names import tidy
from reportgen.reading.values.survey import Kind, Survey
from reportgen.request.spec import Spec
from reportgen.words import count, number_text, quoted, row_list, series

_MOST_GAP_KINDS = 8


class Context(NamedTuple):
    """What is known beyond one column. `file_marks` gives the decimal marks that the file shows."""

    place: str
    rows: Ints
    spec: Spec
    separator: str = ""
    file_marks: Callable[[], set[str]] = set


def gap_notices(name: str, gaps: dict[str, Ints], rows: Ints) -> list[Notice]:
    """One notice that counts a column's gaps by kind and row."""
    present = [(mark, at) for mark, at in gaps.items() if len(at)]
    kinds = [
        f"{len(at):,} {quoted([mark]) if mark else 'blank'} ({row_list(rows[at], 5)})"
        for mark, at in present[:_MOST_GAP_KINDS]
    ]
    if others := sum(len(at) for _, at in present[_MOST_GAP_KINDS:]):
        kinds.append(f"{others:,} of other kinds")
    if not kinds:
        return []
    every = np.sort(np.concatenate([at for _, at in present]))
    text = f'"{name}" has {count(len(every), "missing value")}'
    discreet = f"{text} ({row_list(rows[every], 5)})."
    return [Notice("gaps", f"{text}: {series(kinds)}.", "reading", discreet=discreet)]


class Column:
    """One numeric or date column while it is read. A DataError becomes the column's fault."""

    def __init__(self, name: str, survey: Survey, context: Context) -> None:
        self.name, self.survey, self.context = name, survey, context
        self.cells = survey.cells
        self.notices: list[Notice] = []
        self.is_time = False

    def cell(self, position: int) -> str:
        row, typed = self.context.rows[position], tidy(self.cells.at(position))[:80]
        return f'{self.context.place}, row {row}: "{self.name}" holds "{typed}"'

    def note(self, text: str, warning: bool = False, discreet: str = "") -> None:
        discreet = discreet and f'"{self.name}" {discreet}'
        self.notices.append(Notice("column", f'"{self.name}" {text}', "reading", warning, discreet))

    def refuse(self, wrong: Bools, fault: str) -> None:
        if wrong.any():
            at = np.flatnonzero(wrong)
            also = f" (also {row_list(self.context.rows[at[1:]], 5)})" if len(at) > 1 else ""
            raise DataError(
                "bad_cell",
                f"{self.cell(at[0])}, which is {fault}{also}. Correct the cell, or declare it "
                f"with --missing-values. If it holds categories, write factor({self.name}).",
            )

    def with_gaps(self, values: Floats, declared: Bools) -> Floats:
        """`values` with NaN in every gap, once the gaps have been counted."""
        survey, rows = self.survey, self.context.rows
        marked = declared | survey.where(Kind.MARK, Kind.WORD)
        gaps = {"": np.flatnonzero(survey.where(Kind.BLANK))}
        self.notices += gap_notices(self.name, gaps | self._by_content(marked), rows)
        if (words := survey.where(Kind.WORD)).any():
            taken = f"which were taken as missing values. Check {row_list(rows[words], 5)}."
            self.note(
                f"holds words among its figures ({quoted(self._by_content(words), 3)}), {taken}",
                discreet=f"holds words among its figures, {taken}",
                warning=True,
            )
        return np.where(marked, np.nan, values) if marked.any() else values

    def _by_content(self, chosen: Bools) -> dict[str, Ints]:
        positions = np.flatnonzero(chosen)
        numbers = self.cells.numbers[positions]
        stored = ~np.isnan(numbers)
        found: defaultdict[str, list[Ints]] = defaultdict(list)
        for number, at in _groups(numbers[stored], positions[stored]):
            found[number_text(number)].append(at)
        if self.cells.text and not stored.all():
            texts, codes = self.cells.text.distinct
            for code, at in _groups(codes[positions[~stored]], positions[~stored]):
                found[tidy(texts[code])[:40]].append(at)
        return {mark: np.sort(np.concatenate(parts)) for mark, parts in found.items()}


def _groups(keys: np.ndarray, positions: Ints) -> list[tuple[int, Ints]]:
    if not len(keys):
        return []
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return list(zip(distinct, np.split(positions[order], starts[1:]), strict=True))
