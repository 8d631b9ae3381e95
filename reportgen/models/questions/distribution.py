"""One column's values among the cases used."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.design.confidential import FEWEST_CASES
from reportgen.stats.frequencies import rows_at


@dataclass(frozen=True)
class Distribution:
    """`values` are distinct and ascending, with their numbers of cases and of `rows`.

    If it `is_blurred`, a percentile or an end is the mean of a few neighbouring rows, and so is
    no one row's value.
    """

    values: Floats
    counts: Floats
    rows: Floats
    is_blurred: bool

    @classmethod
    def of(cls, values: Floats, frequencies: Floats | None, is_blurred: bool) -> Distribution:
        known = ~np.isnan(values)
        distinct, rows = np.unique(values[known], return_counts=True)
        counts = rows.astype(float)
        if frequencies is not None:
            counts = np.bincount(np.searchsorted(distinct, values[known]), frequencies[known])
        return cls(distinct, counts, rows.astype(float), is_blurred)

    @cached_property
    def size(self) -> float:
        return float(self.counts.sum())

    def ranked(self, ranks: Any) -> Floats:
        """The values of the cases at `ranks`, which count from 0."""
        return self.values[rows_at(self.counts, ranks)]

    def percentiles(self, shares: Any) -> Floats:
        """At rank q(n + 1), as in SPSS and PROCESS."""
        ranks = np.clip(np.asarray(shares) * (self.size + 1) - 1, 0, max(self.size - 1, 0))
        below = np.floor(ranks)
        if self.is_blurred:
            cases, rows = (np.append(0, np.cumsum(own)) for own in (self.counts, self.rows))
            row = np.floor(np.interp(below + 0.5, cases, rows))
            first = np.clip(row - 1, 0, max(rows[-1] - FEWEST_CASES, 0))
            near = self.values[rows_at(self.rows, first[:, None] + np.arange(FEWEST_CASES))]
            return near[:, 0] + (near - near[:, :1]).mean(axis=1)
        low, high = self.ranked(below), self.ranked(below + 1)
        return low + (high - low) * (ranks - below)

    @cached_property
    def ends(self) -> tuple[float, float]:
        low, high = self.percentiles([0, 1]) if self.is_blurred else self.values[[0, -1]]
        return float(low), float(high)

    def grid(self, points: int) -> Floats:
        """From end to end, and closer together where the cases are."""
        dense = self.percentiles(np.linspace(0, 1, points // 2))
        return np.unique([*np.linspace(*self.ends, points // 2), *dense.clip(*self.ends)])

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.counts))

    @property
    def sd(self) -> float:
        if self.size <= 1:
            return np.nan
        return float(np.sqrt((self.values - self.mean) ** 2 @ self.counts / (self.size - 1)))

    @property
    def skewness(self) -> float:
        """SPSS's, which allows for the sample's size."""
        if (n := self.size) <= 2 or not self.sd:
            return np.nan
        return float(
            ((self.values - self.mean) / self.sd) ** 3 @ self.counts * n / (n - 1) / (n - 2)
        )

    def share_below(self, value: float) -> float:
        return float(self.counts[self.values < value].sum() / self.size)
