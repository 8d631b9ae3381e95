"""How strongly a row's figures show that it sums up a span of other rows.

Evidence is counted in digits: 3 means that about one real case in a thousand would agree so well
by chance. So a match counts for little where values are few and repeat, as ratings do, and for
much where a figure is given to many places or lies far beyond every case.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats

SURE, DOUBTFUL = 4.5, 2.75
# Published totals are often a few percent off the sum of their rounded or partial rows.
NEAR, _NEAR_IF_LABELLED, _NEAR_FOR_FEW, _EXACT = 0.05, 0.10, 0.03, 5e-4
# With so many statistics to choose from, one fits more easily.
_MANY_STATISTICS = 0.6
_SAMPLE = 200
_POWERS = 10.0 ** np.arange(10)


class Moments(NamedTuple):
    """Of each column, along the last axis. `squares` are taken about `origin`."""

    size: Floats
    total: Floats
    squares: Floats
    low: Floats
    high: Floats
    origin: Floats

    @classmethod
    def of(cls, columns: list[Floats]) -> Moments:
        def one(values: Floats) -> tuple[float, ...]:
            if np.isnan(values.sum()):
                values = values[~np.isnan(values)]
            if not len(values):
                return 0, 0, 0, np.nan, np.nan, 0
            apart = values - values[0]
            squares = np.einsum("i,i", apart, apart)
            return len(values), values.sum(), squares, values.min(), values.max(), values[0]

        return cls(*np.array([one(values) for values in columns]).T)

    def growing(self, rows: Floats) -> Moments:
        """These moments, and then those after each of `rows` is added."""
        rows = np.vstack([np.full(len(self.size), np.nan), rows])
        return Moments(
            self.size + np.cumsum(~np.isnan(rows), axis=0),
            self.total + np.nancumsum(rows, axis=0),
            self.squares + np.nancumsum((rows - self.origin) ** 2, axis=0),
            np.fmin(self.low, np.fmin.accumulate(rows)),
            np.fmax(self.high, np.fmax.accumulate(rows)),
            self.origin,
        )

    @property
    def computed(self) -> Floats:
        """The mean, SD, variance, their forms for a population, standard error, and range."""
        n, mean = self.size, self.total / self.size
        squares = np.maximum(self.squares - n * (mean - self.origin) ** 2, 0)
        sample, whole = squares / (n - 1), squares / n
        spreads = [sample**0.5, sample, whole**0.5, whole, (sample / n) ** 0.5]
        # From zero, the range is the greatest value, which a case may well share.
        return np.array([mean, *spreads, np.where(self.low, self.high - self.low, np.nan)])


def last_place(values: Floats) -> Floats:
    """For each value, the unit of its last decimal."""
    scaled = np.nan_to_num(values)[..., None] * _POWERS
    is_whole = np.abs(scaled - np.rint(scaled)) <= 1e-14 * np.abs(scaled)
    return np.where(is_whole.any(axis=-1), 1 / _POWERS[is_whole.argmax(axis=-1)], 1e-10)


def grid(row: Floats, rows: Floats) -> Floats:
    """For each column, the coarsest step on which `row` and most of the first `rows` lie."""
    rows = np.nan_to_num(np.vstack([row, rows[:_SAMPLE]]))
    usual = np.sort(last_place(np.where(rows, rows, 1)), axis=0)[len(rows) // 3]
    place = np.maximum(np.minimum(usual, last_place(row)), 1e-12 * np.abs(rows).max(axis=0))
    return place * np.maximum(np.gcd.reduce(np.rint(rows / place).astype(np.int64)), 1)


def _added(digits: Floats) -> float:
    """A case that is typical in some columns tends to be so in others, so each counts for less."""
    distinct = np.unique(np.nan_to_num(digits).clip(0).round(6)).clip(0, 9)[::-1]
    return float(distinct @ np.minimum(0.6 ** np.arange(-1, len(distinct) - 1), 1))


class Span:
    """Some rows, as a matrix whose columns are `used` by the analysis or are only witnesses."""

    def __init__(self, rows: Floats, used: Bools) -> None:
        self.rows, self.used = rows, used
        self.moments = Moments.of(list(rows.T))
        self.computed = self.moments.computed

    def evidence(self, row: Floats, is_labelled: bool = False) -> float:
        """That `row` is a sum, an average or a spread of this span."""
        m = self.moments
        # A year that every row has says nothing either way.
        given = ~np.isnan(row) & (m.size > 0) & ~((m.low == m.high) & (m.low == row) & (m.size > 1))
        if not given.any() or (len(self.rows) < 2 and not is_labelled):
            return 0
        found = [self._as_sum(row, given, is_labelled)]
        if len(self.rows) > 2 or is_labelled:
            found += self._as_any(row, given, self.computed, is_labelled)
        if is_labelled and self.likeness(row, True) is not None:
            found.append(SURE)
        return max(found)

    def likeness(self, row: Floats, is_labelled: bool = False) -> float | None:
        """The evidence if `row` is any statistic at all, even one that a case could share."""
        m, given = self.moments, ~np.isnan(row) & (self.moments.size > 1)
        figures = np.array([*self.computed, m.total, m.size, m.low, m.high, m.high - m.low])
        figures = np.vstack([figures, self._quartiles])
        return max(self._as_any(row, given, figures, is_labelled), default=None)

    @cached_property
    def _quartiles(self) -> Floats:
        columns = (values[~np.isnan(values)] for values in self.rows.T)
        shares = [0.25, 0.5, 0.75]
        return np.array([np.quantile(c if len(c) else [np.nan], shares) for c in columns]).T

    def _agree(self, row: Floats, figures: Floats, is_labelled: bool = False) -> Bools:
        """To the places that the row shows, where rounding to them leaves any information."""
        spread = np.nan_to_num(self.computed[1])
        places = last_place(row)
        if places.min() < 1e-6:  # then nothing in this row was rounded
            places = np.minimum(places, 1e-5 * np.abs(row))
        slack = np.minimum(0.5001 * places, 0.25 * spread) + 1e-9 * np.abs(row)
        return np.abs(row - figures) <= slack + (0.02 * spread if is_labelled else 0)

    def _as_any(self, row: Floats, given: Bools, table: Floats, is_labelled: bool) -> list[float]:
        """For each statistic that the row gives in every column used, and in most others."""
        agree = self._agree(row, table, is_labelled) & given
        fits = (agree | ~given)[:, self.used].all(axis=1)
        fits &= agree.sum(axis=1) > (0 if is_labelled else given.sum() / 2)
        return [
            _added(self._by_density(row, figures)[columns]) + (SURE if is_labelled else 0)
            for figures, columns in zip(table[fits], agree[fits], strict=True)
        ]

    def _by_density(self, row: Floats, figures: Floats) -> Floats:
        """Digits for each column, from how many cases lie as near to the figure as the row does."""
        sample = self.rows[:_SAMPLE]
        reach = np.maximum(np.abs(row - figures), grid(row, sample) / 2)
        spread = np.fmax(2.5 * self.computed[1], np.abs(row - self.computed[0]))
        share = (np.abs(sample - figures) <= 1.01 * reach).mean(axis=0)
        digits = -np.log10(np.maximum(2 * reach / spread, share)) - _MANY_STATISTICS
        # No case has so many decimals.
        is_finer = (last_place(row) < last_place(sample).min(axis=0)) & (self.moments.size > 4)
        return np.nan_to_num(digits).clip(0) + 1.5 * is_finer

    def _as_sum(self, row: Floats, given: Bools, is_labelled: bool) -> float:
        """Rates do not add up, so a total may hold anything within their range."""
        m, step = self.moments, grid(row, self.rows)
        miss, size, largest = np.abs(row - m.total), np.abs(m.total), np.fmax(-m.low, m.high)
        is_beyond = given & ((row > m.high) | (row < m.low))
        is_exact = given & (
            miss <= np.maximum(np.minimum(last_place(row), step) / 2, _EXACT * size)
        )
        near = (
            NEAR if not is_labelled else _NEAR_IF_LABELLED if len(self.rows) > 3 else _NEAR_FOR_FEW
        )
        is_near = is_beyond & ~is_exact & (miss <= near * size) & (m.size > 1)
        if is_labelled and (is_exact | ~given)[self.used].all() and (is_exact & (size > 0)).any():
            return 2 * SURE
        closeness = -np.log10(2 * np.maximum(miss, step / 2) / size)
        height = np.log10(np.abs(row) / largest)
        digits = np.where(is_beyond, closeness + 2 * height, self._by_density(row, m.total))
        # In a series that doubles, every value is about the sum of those before it.
        doubles = (np.abs(2 * largest - size) <= 2 * miss + step / 2) & (not is_labelled)
        is_exact, is_near = is_exact & ~doubles & (m.size > 1), is_near & ~doubles
        # Where one case makes up much of the sum, the next may well come near the whole of it.
        is_steep = (largest > 0.4 * size) & (m.size > 5) & (miss > step * m.size**0.5 / 2)
        if not is_labelled:
            closeness, digits = (np.where(is_steep, d / 2, d) for d in (closeness, digits))
        # Residuals add up to nothing, so the last of them may mirror the sum of all the others.
        is_cancelled = (size <= largest) & (m.size > 5) & (not is_labelled)
        found = _added(np.where(is_cancelled, np.minimum(digits, 1), digits)[is_exact])
        if is_near.any():  # columns that grow together miss together, so they are not added up
            found += closeness[is_near].min() * min(is_near.sum() ** 0.7, 2.5)
            found += 0.7 if height[is_near].max() > 0.7 else 0
        if not found:
            return 0
        others = given & ~is_exact & ~is_near & ~self._agree(row, self.computed[0])
        towers = (height[is_exact | is_near] > 0.5).any()
        if is_labelled and (towers or not (others & is_beyond & self.used).any()):
            return found + SURE if (is_beyond & (is_exact | is_near)).any() else found + 2
        return found - min(0.3 * others.sum(), 1.2) - min((others & is_beyond).sum(), 3)
