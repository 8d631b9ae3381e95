"""What each cell of a column is, and so what the column is."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from functools import reduce
from typing import Literal

import numpy as np

from reportgen.arrays import Bools, Ints
from reportgen.reading.cells import Cells
from reportgen.reading.values.dates import date_form
from reportgen.reading.values.numbers import Spelling, spelling

# Numbers and dates take far fewer shapes than this, so any rarer shape is free text.
_MOST_SHAPES = 5_000
GAP_WORDS = re.compile(r"n[./ ]?a\.?|<na>|\\n|nan|nat|null|missing|-?inf(inity)?", re.IGNORECASE)
SHEET_ERROR = re.compile(r"#[A-ZÀ-Ü/_90¡¿]+[!?]|#N/[AD]|#NV|Err:\d+")


class Kind(IntEnum):
    BLANK = 0
    NUMBER = 1
    DATE = 2
    MARK = 3  # a customary sign for a gap: ?  -  n/a  #DIV/0!
    WORD = 4  # other text without digits
    OTHER = 5  # text with digits that is no number or date


class Survey:
    """The kind of each cell, and of the column as a whole."""

    def __init__(self, cells: Cells, missing_values: Sequence[str] = ()) -> None:
        self.cells = cells
        self.kinds = (~np.isnan(cells.numbers)).view(np.int8)
        self.spellings: dict[int, Spelling] = {}
        if cells.text:
            shapes, codes = cells.text.shapes
            codes = codes[cells.text.positions]
            counts = np.bincount(codes, minlength=len(shapes))
            common = np.sort(np.argsort(-counts, kind="stable")[:_MOST_SHAPES]).tolist()
            self.spellings = _spellings({i: shapes[i] for i in common}, counts, self.kinds.sum())
            by_shape = np.full(len(shapes), Kind.OTHER, np.int8)
            by_shape[common] = [
                Kind.NUMBER if i in self.spellings else kind_of(shapes[i]) for i in common
            ]
            self.kinds[cells.text.positions] = by_shape[codes]
        if cells.text and missing_values:
            texts, places = cells.text.distinct
            declared = {code.strip().casefold() for code in missing_values} - {""}
            is_declared = np.array([text.casefold() in declared for text in texts])
            self.kinds[is_declared[places]] = Kind.MARK
        if missing_values:
            self.kinds[np.isin(cells.numbers, code_numbers(missing_values))] = Kind.MARK
        self.kind = self._column_kind()

    def where(self, *kinds: Kind) -> Bools:
        # Plain integers keep numpy from widening the column to compare it.
        return reduce(np.logical_or, (self.kinds == int(kind) for kind in kinds))

    @property
    def figures(self) -> Bools:
        """Where a number or a date stands."""
        return self.where(Kind.NUMBER, Kind.DATE)

    def _column_kind(self) -> Literal["number", "date", "text"]:
        if not self.cells.text:
            return "number"
        tally = [np.count_nonzero(self.where(kind)) for kind in Kind]
        figures = tally[Kind.NUMBER] + tally[Kind.DATE]
        if tally[Kind.WORD] + tally[Kind.OTHER] > figures:
            # Many different numbers beside a word or two, such as "absent", are still numbers.
            enough = max(5, 3 * self._distinct(Kind.WORD, Kind.OTHER))
            if self._distinct(Kind.NUMBER, Kind.DATE) < enough:
                return "text"
        if not figures and self._distinct(Kind.MARK) > 1:  # such as + and -
            return "text"
        return "date" if tally[Kind.DATE] > tally[Kind.NUMBER] else "number"

    def _distinct(self, *kinds: Kind) -> int:
        return len({self.cells.at(i) for i in np.flatnonzero(self.where(*kinds))[:2000]})


def code_numbers(codes: Sequence[str]) -> list[float]:
    """The numbers among codes for missing values, so that -99 also covers -99.0."""
    found = []
    for code in codes:
        with suppress(ValueError):
            found.append(float(code.replace(",", ".")))
    return found


def _spellings(shapes: dict[int, str], counts: Ints, stored: int) -> dict[int, Spelling]:
    """The shapes that are numbers. "12 kg" is one only if kg is the unit of the whole column."""
    found = {i: form for i, shape in shapes.items() if (form := spelling(shape))}
    units: Counter[str] = Counter()
    for i, form in found.items():
        units[form.unit] += counts[i]
    total = sum(units.values()) + stored
    return {i: f for i, f in found.items() if not f.is_word or units[f.unit] >= 0.9 * total}


def kind_of(shape: str) -> Kind:
    """The kind of a cell that is no number."""
    if not shape:
        return Kind.BLANK
    if SHEET_ERROR.fullmatch(shape) or GAP_WORDS.fullmatch(shape):
        return Kind.MARK
    if any(map(str.isdigit, shape)):
        return Kind.DATE if date_form(shape) else Kind.OTHER
    return Kind.WORD if any(map(str.isalpha, shape)) else Kind.MARK
