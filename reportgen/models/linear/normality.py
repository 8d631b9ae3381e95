"""The distribution of the standardized residuals, beside the normal one."""

from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.stats.distributions import blom_positions, normal_cdf, normal_quantile


class Distribution(NamedTuple):
    """A histogram with its normal `curve`, and the points of a P-P and a Q-Q plot, each as x, y."""

    mean: float
    sd: float
    edges: Floats
    heights: Floats
    curve: tuple[Floats, Floats]
    probabilities: tuple[Floats, Floats]
    quantiles: tuple[Floats, Floats]


def distribution_of(ordered: Floats) -> Distribution | None:
    z, n = ordered, len(ordered)
    if not z[-1] > z[0]:
        return None
    edges = np.linspace(z[0], z[-1], int(np.clip(np.sqrt(n) + 2, 5, 40)) + 1)
    heights = np.diff(np.append(np.searchsorted(z, edges[:-1]), n)).astype(float)
    mean, sd, grid = z.mean(), z.std(ddof=1), np.linspace(min(z[0], -3), max(z[-1], 3), 120)
    density = np.exp(-(((grid - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))
    # Every case in the tails, and evenly spaced ones between.
    tail, between = np.arange(min(n, 50)), np.linspace(0, n - 1, min(n, 400)).astype(int)
    at = np.unique(np.concatenate([tail, n - 1 - tail, between]))
    observed = blom_positions(at + 1, n)
    return Distribution(
        float(mean),
        float(sd),
        edges,
        heights,
        curve=(grid, n * (edges[1] - edges[0]) * density),
        probabilities=(observed, normal_cdf(z[at])),
        quantiles=(normal_quantile(observed), z[at]),
    )
