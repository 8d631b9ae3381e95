"""The distribution of the standardized residuals, beside the normal one."""

from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.stats.cases import summarize
from reportgen.stats.distributions import blom_positions, normal_cdf, normal_quantile
from reportgen.stats.frequencies import rows_at


class Distribution(NamedTuple):
    """A histogram with its normal `curve`, and the points of a P-P and a Q-Q plot, each as x, y."""

    mean: float
    sd: float
    edges: Floats
    heights: Floats
    curve: tuple[Floats, Floats]
    probabilities: tuple[Floats, Floats]
    quantiles: tuple[Floats, Floats]


def distribution_of(z: Floats, frequencies: Floats | None) -> Distribution | None:
    """`z` is in ascending order."""
    _, _, mean, sd, n = summarize(z, frequencies)
    if not z[-1] > z[0]:
        return None
    edges = np.linspace(z[0], z[-1], int(np.clip(np.sqrt(n) + 2, 5, 40)) + 1)
    below = np.append(np.searchsorted(z, edges[:-1]), len(z))
    heights = np.diff(below if frequencies is None else np.append(0, frequencies.cumsum())[below])
    grid = np.linspace(min(z[0], -3), max(z[-1], 3), 120)
    density = np.exp(-(((grid - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))
    # Every case in the tails, and evenly spaced ones between.
    cases = round(n)
    tail, between = np.arange(min(cases, 50)), np.linspace(0, cases - 1, min(cases, 400))
    ranks = np.unique(np.concatenate([tail, cases - 1 - tail, between.astype(np.int64)]))
    observed = blom_positions(ranks + 1, cases)
    at = ranks if frequencies is None else rows_at(frequencies, ranks)
    return Distribution(
        float(mean),
        float(sd),
        edges,
        heights.astype(float),
        curve=(grid, n * (edges[1] - edges[0]) * density),
        probabilities=(observed, normal_cdf(z[at])),
        quantiles=(normal_quantile(observed), z[at]),
    )
