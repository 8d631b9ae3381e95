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
    def of(cls, rows: Floats) -> Moments:
        low, size = np.fmin.reduce(rows), len(rows) - np.isnan(rows).sum(axis=0)
        apart, origin = rows - low, np.nan_to_num(low)
        np.fmax(apart, 0, out=apart)  # a gap adds nothing
        total, squares = apart.sum(axis=0) + size * origin, np.einsum("ij,ij->j", apart, apart)
        return cls(size, total, squares, low, np.fmax.reduce(rows), origin)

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
    scaled = np.nan_to_num(values).clip(-1e16, 1e16)[..., None] * _POWERS
    is_whole = np.abs(scaled - np.rint(scaled)) <= 1e-14 * np.abs(scaled)
    return np.where(is_whole.any(axis=-1), 1 / _POWERS[is_whole.argmax(axis=-1)], 1e-10)


def grid(row: Floats, rows: Floats) -> Floats:
    """For each column, the coarsest step on which `row` and most of the first `rows` lie."""
    rows = np.nan_to_num(np.vstack([row, rows[:_SAMPLE]]))
    usual = np.sort(last_place(np.where(rows, rows, 1)), axis=0)[len(rows) // 3]
    place = np.maximum(np.minimum(usual, last_place(row)), 1e-12 * np.abs(rows).max(axis=0))
    return place * np.maximum(np.gcd.reduce(np.rint(rows / place).astype(np.int64)), 1)


def agree(rows: Floats, figures: Floats, spread: Floats, is_labelled: bool = False) -> Bools:
    """To the places that a row shows, where rounding to them leaves any information."""
    places, spread = last_place(rows), np.nan_to_num(spread)
    is_unrounded = places.min(axis=-1, keepdims=True) < 1e-6
    places = np.where(is_unrounded, np.minimum(places, 1e-5 * np.abs(rows)), places)
    slack = np.minimum(0.5001 * places, 0.25 * spread) + 1e-9 * np.abs(rows)
    return np.abs(rows - figures) <= slack + 0.02 * spread * is_labelled


def _added(digits: Floats) -> float:
    """A case that is typical in some columns tends to be so in others, so each counts for less."""
    distinct = sorted({*np.nan_to_num(digits).clip(0).round(6).tolist()}, reverse=True)
    return sum(min(own, 9) * 0.6 ** max(n - 1, 0) for n, own in enumerate(distinct))


class Span:
    """Some rows, as a matrix whose columns are `used` by the analysis or are only witnesses."""

    def __init__(self, rows: Floats, used: Bools) -> None:
        self.rows, self.used, self.moments = rows, used, Moments.of(rows)
        self.computed = self.moments.computed
        self.mean, self.sd = self.computed[:2]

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
        if len(self.rows) > 9:
            found += self._as_any(row, given, self._quartiles[1:2], is_labelled, shared=1)
        if is_labelled and self.likeness(row, True) is not None:
            found.append(SURE)
        return max(found)

    def likeness(self, row: Floats, is_labelled: bool = False) -> float | None:
        """The evidence if `row` is any statistic at all, even one that a case could share."""
        m, given = self.moments, ~np.isnan(row) & (self.moments.size > 1)
        figures = [*self.computed, m.total, m.size, m.low, m.high, m.high - m.low, *self._quartiles]
        return max(self._as_any(row, given, np.array(figures), is_labelled), default=None)

    @cached_property
    def _quartiles(self) -> Floats:
        ordered = np.sort(self.rows, axis=0)  # with the gaps last
        places = np.outer([0.25, 0.5, 0.75], np.maximum(self.moments.size - 1, 0))
        below, above = (
            np.take_along_axis(ordered, whole(places).astype(int), 0)
            for whole in (np.floor, np.ceil)
        )
        return below + (above - below) * (places % 1)

    def _as_any(
        self, row: Floats, given: Bools, table: Floats, is_labelled: bool, shared: int = 0
    ) -> list[float]:
        """For each statistic that the row gives in every column used, and in most others."""
        agrees = agree(row, table, self.sd, is_labelled) & given
        fits = (agrees | ~given)[:, self.used].all(axis=1)
        fits &= agrees.sum(axis=1) > (0 if is_labelled else given.sum() / 2)
        return [
            _added(self._by_density(row, figures, shared)[columns]) + SURE * is_labelled
            for figures, columns in zip(table[fits], agrees[fits], strict=True)
        ]

    def _by_density(self, row: Floats, figures: Floats, shared: int = 0) -> Floats:
        """Digits for each column, from how many cases lie as near to the figure as the row does.

        A median is `shared` with one case as a matter of course.
        """
        sample = self.rows[:: len(self.rows) // _SAMPLE + 1]
        reach = np.maximum(np.abs(row - figures), grid(row, sample) / 2)
        spread = np.fmax(2.5 * self.sd, np.abs(row - self.mean))
        share = ((np.abs(sample - figures) <= 1.01 * reach).sum(axis=0) - shared) / len(sample)
        digits = -np.log10(np.maximum(2 * reach / spread, share)) - _MANY_STATISTICS
        # No case has so many decimals.
        is_finer = (last_place(row) < last_place(sample).min(axis=0)) & (self.moments.size > 4)
        return np.nan_to_num(digits).clip(0) + 1.5 * is_finer

    def _as_sum(self, row: Floats, given: Bools, is_labelled: bool) -> float:
        """Rates do not add up, so a total may hold anything within their range."""
        m = self.moments
        miss, size, largest = np.abs(row - m.total), np.abs(m.total), np.fmax(-m.low, m.high)
        if not (miss <= _NEAR_IF_LABELLED * size + 0.5).any():
            return 0
        step, is_beyond = grid(row, self.rows), given & ((row > m.high) | (row < m.low))
        rounding = np.minimum(last_place(row), step) / 2
        is_exact = given & (miss <= np.maximum(rounding, _EXACT * size))
        if is_labelled and (is_exact | ~given)[self.used].all() and (is_exact & (size > 0)).any():
            return 2 * SURE
        near = _NEAR_IF_LABELLED if len(self.rows) > 3 else _NEAR_FOR_FEW
        is_near = is_beyond & ~is_exact & (miss <= (near if is_labelled else NEAR) * size)
        closeness = -np.log10(2 * np.maximum(miss, step / 2) / size)
        height = np.log10(np.abs(row) / largest)
        digits = np.where(is_beyond, closeness + 2 * height, self._by_density(row, m.total))
        counts = m.size > 1
        if not is_labelled:
            # In a series that doubles, every value is about the sum of those before it.
            counts &= np.abs(2 * largest - size) > 2 * miss + step / 2
            # Residuals add up to nothing, so the last may mirror the sum of all the others.
            counts &= (size > largest) | (m.size <= 5)
            # Where one case makes up much of the sum, the next may well come near all of it.
            is_steep = (largest > 0.4 * size) & (m.size > 5) & (miss > step * m.size**0.5 / 2)
            closeness, digits = closeness / (1 + is_steep), digits / (1 + is_steep)
        is_exact, is_near = is_exact & counts, is_near & counts
        found = _added(digits[is_exact])
        if is_near.any():  # columns that grow together miss together, so they are not added up
            found += closeness[is_near].min() * min(is_near.sum() ** 0.7, 2.5)
            found += 0.7 * (height[is_near].max() > 0.7)
        if not found:
            return 0
        is_sum = is_exact | is_near
        others = given & ~is_sum & ~agree(row, self.mean, self.sd)
        if is_labelled and (
            (height[is_sum] > 0.5).any() or not (others & is_beyond)[self.used].any()
        ):
            return found + (SURE if (is_beyond & is_sum).any() else 2)
        return found - min(0.3 * others.sum(), 1.2) - min((others & is_beyond).sum(), 3)
