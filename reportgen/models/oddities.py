"""Values so far from the rest of their column that they may be slips."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.design.coding import Coding
from reportgen.design.rows import pick

_MOST_ODD, _FEWEST_CASES, _HEAD = 3, 10, 2_000
# The gap that sets such values apart, in ranges of all the other values.
_GAP = 2


class Oddity(NamedTuple):
    """`cases` count among the fitted ones. The other values run from `low` to `high`."""

    coding: Coding
    cases: Ints
    values: Floats
    low: float
    high: float

    @property
    def is_implausible(self) -> bool:
        """Sizes that span orders of magnitude have true giants, and a class may have a student
        of twice the usual age. But no rating or age is negative, or many times the highest."""
        is_narrow = self.low >= 0 and 2 <= self.high <= max(3 * self.low, 10)
        return is_narrow and bool(((self.values > 4 * self.high) | (self.values < 0)).all())


def oddity_of(coding: Coding, positions: Ints) -> Oddity | None:
    """A column that is fitted as its log is judged on that scale, where sizes are not odd."""
    if coding.levels or len(positions) < _FEWEST_CASES:
        return None
    scaled = np.log if coding.is_logged else np.asarray
    head = np.sort(scaled(coding.variable.values[positions[:_HEAD]]))
    head = head[~np.isnan(head)][_MOST_ODD:-_MOST_ODD]
    if len(head) and np.ptp(scaled([coding.low, coding.high])) <= (1 + _GAP) * np.ptp(head):
        return None  # the usual case, seen without sorting the column
    values = pick(coding.variable.values, positions)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    most = min(_MOST_ODD, len(order) // _FEWEST_CASES)
    for ranked in (order, order[::-1]):
        for size in range(most, 0, -1):
            first, last, odd = scaled(values[ranked[[0, -size - 1, -size]]])
            # Among counts that are nearly all 0 or 1, a 4 is no slip.
            is_apart = abs(odd - last) > _GAP * abs(last - first)
            if is_apart and len(np.unique(values[ranked[:-size]])) > _MOST_ODD + 1:
                cases = np.sort(ranked[-size:])
                return Oddity(coding, cases, values[cases], *sorted(values[ranked[[0, -size - 1]]]))
    return None
