"""What the readers of numbers, dates and categories share: gaps, notices, and naming a cell."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.arrays import Bools, Ints
from reportgen.errors import DataError
from reportgen.messages import Notice, Remedy, per_case
from reportgen.names import key, tidy
from reportgen.reading.cells import Cells, cell_text
from reportgen.reading.header import Request
from reportgen.reading.values.numbers import marks_shown, shapes_in, spelling
from reportgen.reading.values.survey import GAP_WORDS, Kind, Survey, code_numbers, means_no_value
from reportgen.request.conditions import COMPARE, Condition
from reportgen.request.spec import Spec
from reportgen.words import agree, count, quoted, row_list, series

_MOST_GAP_KINDS = 8


@dataclass
class Context:
    """What is known beyond one column, in the `rows` that are being read.

    `head` gives the first cells of every column of the table, `columns` are those in use, and
    `dropped` are the rows that the user leaves out by number.
    """

    place: str
    rows: Ints
    spec: Spec
    separator: str = ""
    head: Callable[[], Iterable[Sequence[Any]]] = tuple
    columns: Sequence[tuple[Request, Survey]] = ()
    dropped: Collection[int] = ()

    def decimal_marks(self) -> set[str]:
        """Those that the file's other columns prove."""
        texts = ([cell for cell in cells if isinstance(cell, str)] for cells in self.head())
        shapes = (s.cells.text.shapes[0] for _, s in self.columns if s.cells.text)
        return set().union(*map(marks_shown, texts)) or set().union(*map(marks_shown, shapes))

    @cached_property
    def gap_words(self) -> set[str]:
        """How the file writes a gap among numbers, as it then does among categories too."""
        found = [s.cells.text.shapes[0] for _, s in self.columns if s.cells.text and s.is_figures]
        for cells in self.head():
            shapes = shapes_in(map(cell_text, cells))
            rest = [bool(spelling(shape)) for shape in shapes if not may_be_gap(shape)]
            found += [list(shapes)] if 2 * sum(rest) > len(rest) else []
        return {shape for shapes in found for shape in shapes if may_be_gap(shape)}

    @cached_property
    def idle(self) -> Bools:
        """The rows that the request plainly leaves out, about which no question need be asked."""
        idle = np.isin(self.rows, list(self.dropped))
        for request, survey in self.columns:
            for condition in request.filters:
                idle |= fails(survey.cells, condition)
        return idle


def may_be_gap(text: str) -> bool:
    return text in ("?", ".", "..", ":") or bool(GAP_WORDS.fullmatch(text))


def fails(cells: Cells, condition: Condition) -> Bools:
    """The cells that fail `condition` as they stand, before any spelling is understood."""
    meets, found = COMPARE[condition.operator], np.zeros(len(cells.numbers), bool)
    numbers = code_numbers([condition.value]) if "," not in condition.value else []
    if numbers:
        found = ~(meets(cells.numbers, numbers[0]) | np.isnan(cells.numbers))
    if cells.text:

        def is_met(text: str) -> bool:
            if re.fullmatch(r"-?\d+", text) and numbers:
                return meets(float(text), numbers[0])
            is_equality = condition.operator == "!=" or (condition.operator == "=" and not numbers)
            return not is_equality or meets(key(text), key(condition.value))

        texts, codes = cells.text.distinct
        found |= np.array([bool(text) and not is_met(text) for text in texts])[codes]
    return found


def gap_notices(
    name: str, gaps: dict[str, Ints], rows: Ints, remedies: Sequence[Remedy] = ()
) -> list[Notice]:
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
    every = rows[np.sort(np.concatenate([at for _, at in present]))]
    which = per_case(f": {series(kinds)}", f" ({row_list(every, 5)})")
    text = f'"{name}" has {count(len(every), "missing value")}{which}.'
    facts = {"column": name, "rows": every}
    return [Notice("gaps", text, "reading", remedies=tuple(remedies), facts=facts)]


class Column:
    """One numeric or date column while it is read.

    A DataError that is raised leaves it without values; a `question` leaves them unconfirmed.
    """

    def __init__(self, request: Request, survey: Survey, context: Context) -> None:
        self.request, self.survey, self.context = request, survey, context
        self.name, self.cells = request.name, survey.cells
        self.notices: list[Notice] = []
        self.question: DataError | None = None
        self.gap_marks: tuple[str, ...] = ()
        self.is_time, self.unit = False, ""

    def fault(self, code: str, where: Bools | Ints, what: str, *remedies: Remedy) -> DataError:
        """An error that quotes the first of the cells `where`, and goes on to say `what`."""
        at = np.flatnonzero(where) if where.dtype == bool else where
        rows, typed = self.context.rows[at], tidy(self.cells.at(at[0]))[:80]
        also = f" (also {row_list(rows[1:], 5)})" if len(at) > 1 and "{also}" in what else ""
        text = f'{self.context.place}, row {rows[0]}: "{self.name}" holds "{typed}", '
        text += what.replace("{also}", also, 1)
        return DataError(code, text, *remedies, column=self.name, rows=rows)

    def note(self, code: str, text: str) -> None:
        facts = {"column": self.name}
        self.notices.append(Notice(code, f'"{self.name}" {text}', "reading", facts=facts))

    def as_missing(self, where: Bools) -> list[Remedy]:
        """The remedy that declares these cells gaps, unless they are too many to list."""
        return self._listing("missing_values", "treat {} as missing", where)

    def _listing(self, option: str, action: str, where: Bools) -> list[Remedy]:
        texts = list(self._by_content(where, None))
        typed = (f'"{text}"' if "," in text else text for text in texts)  # 9,999 is no list
        change = {option: tuple(f"{self.name}={text}" for text in typed)}
        shown = series(text if code_numbers([text]) else f'"{text[:40]}"' for text in texts)
        return [Remedy(action.format(shown), change)] if len(texts) <= 20 else []

    def refuse(self, wrong: Bools, fault: str) -> None:
        if wrong.any():
            what = f"which is {fault}{{also}}. Correct the cell, or if the column holds "
            what += f"categories, write factor({self.name})."
            raise self.fault("bad_cell", wrong, what, *self.as_missing(wrong))

    def ask(self, code: str, doubtful: Bools, what: str, reading: str) -> None:
        """Whether these cells are gaps, or have another `reading`, which --keep-values chooses."""
        if self.question or not doubtful.any():
            return
        doubtful = doubtful & ~self.context.idle
        for text, at in self._by_content(doubtful, None).items():
            doubtful[at] = text not in self.request.kept
        if doubtful.any():
            keep = self._listing("keep_values", reading, doubtful)
            self.question = self.fault(code, doubtful, what, *self.as_missing(doubtful), *keep)

    def with_gaps(self, values: np.ndarray, declared: Bools) -> np.ndarray:
        """`values` with NaN in every gap, once the gaps have been counted."""
        survey = self.survey
        if not (self.cells.text or declared.any()) and survey.kinds.all():
            return values
        marked = declared | survey.where(Kind.GAP, Kind.MARK, Kind.WORD)
        marks = self._by_content(marked)
        gaps = {"": np.flatnonzero(survey.where(Kind.BLANK))} | marks
        self.notices += gap_notices(self.name, gaps, self.context.rows)
        self.gap_marks = tuple(marks)
        if (words := survey.where(Kind.WORD)).any():
            for text in filter(means_no_value, marks):
                words[marks[text]] = False
            if words.any() and (words := words & ~self.context.idle).any():
                what = "among its figures{also}. If "
                what += agree(int(words.sum()), "it stands", "they stand")
                what += " for a value, type that; if the column holds categories, write "
                what += f"factor({self.name})."
                self.question = self.fault("word_in_figures", words, what, *self.as_missing(words))
        return np.where(marked, np.nan, values) if marked.any() else values

    def _by_content(self, chosen: Bools, width: int | None = 40) -> dict[str, Ints]:
        texts, codes = self.cells.only(chosen).coded
        ordered, ends = np.flatnonzero(chosen)[codes.argsort()], np.bincount(codes).cumsum()
        found: defaultdict[str, list[Ints]] = defaultdict(list)
        for text, at in zip(texts[1:], np.split(ordered, ends)[1:], strict=False):
            found[tidy(text)[:width]].append(at)
        return {mark: np.sort(np.concatenate(parts)) for mark, parts in found.items()}
