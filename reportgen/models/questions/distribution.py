"""One column's values among the cases used."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.design.confidential import FEWEST_CASES


@dataclass(frozen=True)
class Distribution:
    """`values` are distinct and ascending, and `counts` their numbers of cases.

    If it `is_blurred`, a percentile or an end is the mean of a few neighbours, and so is no one
    case's value.
    """

    values: Floats
    counts: Floats
    is_blurred: bool

    @classmethod
    def of(cls, values: Floats, frequencies: Floats | None, is_blurred: bool) -> Distribution:
        known = ~np.isnan(values)
        if frequencies is None:
            distinct, counts = np.unique(values[known], return_counts=True)
        else:
            distinct, places = np.unique(values[known], return_inverse=True)
            counts = np.bincount(places, frequencies[known])
        return cls(distinct, counts.astype(float), is_blurred)

    @cached_property
    def size(self) -> float:
        return float(self.counts.sum())

    def ranked(self, ranks: Any) -> Floats:
        """The values of the cases at `ranks`, which count from 0."""
        places = np.searchsorted(np.cumsum(self.counts), np.asarray(ranks) + 0.5)
        return self.values[np.minimum(places, len(self.values) - 1)]

    def percentiles(self, shares: Any) -> Floats:
        """At rank q(n + 1), as in SPSS and PROCESS."""
        ranks = np.clip(np.asarray(shares) * (self.size + 1) - 1, 0, max(self.size - 1, 0))
        below = np.floor(ranks)
        if self.is_blurred:
            first = np.clip(below - 1, 0, max(self.size - FEWEST_CASES, 0))
            near = self.ranked(first[:, None] + np.arange(FEWEST_CASES))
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
        return float(np.sqrt((self.values - self.mean) ** 2 @ self.counts / (self.size - 1)))

    def share_below(self, value: float) -> float:
        return float(self.counts[self.values < value].sum() / self.size)
