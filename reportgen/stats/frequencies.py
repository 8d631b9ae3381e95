"""Sums, ranks and draws over rows that each stand for several identical cases.

`frequencies` holds each row's number of cases, which need not be whole. None means one each.
"""

from typing import Any

import numpy as np

from reportgen.arrays import Floats, Ints

# Up to this many cases, or this many to a row, it is quickest to deal with them one by one.
_FEW_CASES = 20_000
_FEW_TO_A_ROW = 8


def tidy_count(cases: Any) -> Any:
    """Sums of frequencies without their rounding error, and as integers if they all are."""
    cases = np.round(cases, 9) if np.max(cases) < 1e6 else np.asarray(cases)
    return cases if (cases % 1).any() else cases.astype(np.int64)


def size_of(rows: int, frequencies: Floats | None) -> float:
    """N, which is an int if it is whole."""
    return rows if frequencies is None else tidy_count(frequencies.sum()).item()


def is_whole(frequencies: Floats | None) -> bool:
    return frequencies is None or not (frequencies % 1).any()


def part(frequencies: Floats | None, rows: Any) -> Floats | None:
    return None if frequencies is None else frequencies[rows]


def counted(values: Any, frequencies: Floats | None) -> Any:
    """Each row's value as often as the row has cases. The rows run along the last axis."""
    return values if frequencies is None else values * frequencies


def total(values: Any, frequencies: Floats | None) -> float:
    return float(values.sum() if frequencies is None else values @ frequencies)


def mean(values: Any, frequencies: Floats | None) -> float:
    """NaN if there are no values."""
    return float(np.average(values, weights=frequencies)) if len(values) else np.nan


def valid_mean(column: Floats, frequencies: Floats | None = None) -> float:
    """Of the values that are not gaps, of which there must be some."""
    known = ~np.isnan(column)
    if frequencies is None:
        return float(np.mean(column, where=known))
    return mean(column[known], frequencies[known])


def rows_at(frequencies: Floats, ranks: Any) -> Ints:
    """The rows that hold the cases at `ranks`, which are counted from 0."""
    found = np.searchsorted(np.cumsum(frequencies), np.asarray(ranks) + 0.5, side="right")
    return np.minimum(found, len(frequencies) - 1)


def ranked(values: Floats, frequencies: Floats | None, ranks: Any) -> Floats:
    """The values of the cases at `ranks` in ascending order, counted from 0."""
    if frequencies is None:
        return np.partition(values, ranks)[ranks]
    order = np.argsort(values)
    return values[order[rows_at(frequencies[order], ranks)]]


def pieces_of(frequencies: Floats) -> Floats:
    """Into how many pieces of about one case each row is cut."""
    return np.maximum(np.round(frequencies), 1)


def owners(frequencies: Floats) -> Ints | None:
    """The row of each case, if the cases are whole and few enough to list."""
    most = max(_FEW_CASES, _FEW_TO_A_ROW * len(frequencies))
    if frequencies.sum() > most or not is_whole(frequencies):
        return None
    return np.repeat(np.arange(len(frequencies), dtype=np.int32), frequencies.astype(int))
