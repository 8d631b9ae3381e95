"""What a table's first cases are like, and how other rows differ from them."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.reading.table.evidence import last_place
from reportgen.reading.table.labels import names_a_summary, names_workings
from reportgen.reading.values.survey import Kind, Survey, means_no_value

_MOST_SUMMARIES, _MOST_EXAMINED = 12, 2_000


class Signs(NamedTuple):
    """For each row: a label among numbers, a statistic for a name, far more decimals than any
    case has, and the share that it lacks of the cells that cases fill."""

    worded: Bools
    named: Bools
    computed: Bools
    lacking: Floats

    def of(self, rows: slice) -> "Signs":
        return Signs._make(sign[rows] for sign in map(np.asarray, self))


class Likeness:
    """The stub is the first column that every case fills: a name, a number or a date."""

    def __init__(self, surveys: dict[int, Survey], used: Collection[int], sample: Ints) -> None:
        self._surveys = surveys
        # The sample may end in summary rows, so its first part speaks for it.
        core = sample[: max(3, len(sample) - _MOST_SUMMARIES, len(sample) // 2)]
        kinds = {i: survey.kinds[core] for i, survey in surveys.items()}
        filled = {i: (kinds[i] != Kind.BLANK).mean() for i in surveys}
        self._steady = [i for i in surveys if filled[i] >= (1 if len(core) < 20 else 0.95)]
        self._margin = {i for i in surveys if not filled[i] and i < min(used)}
        figures = (Kind.NUMBER, Kind.DATE)
        self._numeric = {i for i in surveys if np.isin(kinds[i], figures).mean() >= 0.8}
        self._stub = set(self._steady[:1])
        self._places = {i: last_place(surveys[i].cells.numbers[core]).min() for i in self._numeric}

    def has_odd_stub(self, rows: Ints) -> Bools:
        """Where it is blank, has a word among its numbers, or has a label in the margin."""
        odd = self._worded(rows, self._stub & self._numeric | self._margin)
        for i in self._stub:
            odd |= self._surveys[i].where(Kind.BLANK)[rows]
        return odd

    def of(self, rows: Ints) -> Signs:
        named, computed = np.zeros((2, len(rows)), bool)
        first, lacking = rows[:_MOST_EXAMINED], np.zeros(len(rows))
        for i, place in self._places.items():
            computed[: len(first)] |= (
                last_place(self._surveys[i].cells.numbers[first]) < place / 5e3
            )
        for i in self._stub | self._margin:
            texts = map(self._surveys[i].cells.at, first.tolist())
            is_label = i in self._numeric or i in self._margin
            found = [names_workings(t) or (is_label and names_a_summary(t)) for t in texts]
            named[: len(first)] |= np.array(found, bool)
        for i in self._steady:
            lacking += (self._surveys[i].kinds[rows] == Kind.BLANK) / len(self._steady)
        return Signs(self._worded(rows, self._numeric | self._margin), named, computed, lacking)

    def _worded(self, rows: Ints, columns: Collection[int]) -> Bools:
        found = np.zeros(len(rows), bool)
        for i in columns:
            survey = self._surveys[i]
            if survey.cells.text:
                shapes, codes = survey.cells.text.shapes
                wordy = np.flatnonzero(survey.kinds[rows] >= Kind.WORD)
                seen = np.unique(codes[rows[wordy]]).tolist()
                labels = [n for n in seen if i in self._margin or _is_label(shapes[n])]
                found[wordy] |= np.isin(codes[rows[wordy]], labels)
        return found


def _is_label(shape: str) -> bool:
    """Not a word for a gap, nor a slip of the finger. A small letter or two is a symbol."""
    is_symbol = shape.islower() and len(shape) < 3
    return bool(re.match(r"\W*[^\W\d]", shape)) and (is_symbol or not means_no_value(shape))
