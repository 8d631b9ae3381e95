"""Estimates and intervals for new rows, on the fitted scale."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.stats.cases import centred_rows
from reportgen.stats.distributions import ratio
from reportgen.stats.fit import Fit
from reportgen.stats.projection import Projection
from reportgen.stats.sample import Sample

# Seven-point Gauss-Hermite quadrature for the standard normal distribution.
_NODES, _MASS = np.polynomial.hermite_e.hermegauss(7)
_MASS = _MASS / _MASS.sum()
# How far a new row may miss an exact dependence, as a share of the column's size.
DEPENDENCE_SLACK = 1e-6


class Dependence(NamedTuple):
    """In the data, `column` is `mean` plus `slopes` times the model's centred columns."""

    column: int
    mean: float
    size: float
    slopes: Floats


class Total(NamedTuple):
    predicted: float
    low: float
    high: float


def estimates(fit: Fit, sample: Sample) -> Floats:
    estimate = np.full(sample.n, fit.triangle.mean[-1])
    for column, mean, slope in zip(sample.columns, fit.means, fit.slopes, strict=True):
        estimate += slope * (column - mean)
    return estimate


def dependences(fit: Fit, columns: Sequence[int]) -> list[Dependence]:
    """For those of `columns` that the model's own columns imply exactly."""
    triangle, projection = fit.triangle, Projection.onto(fit.triangle, fit.columns)
    return [
        Dependence(
            j,
            mean=float(triangle.mean[j]),
            size=float(abs(triangle.mean[j]) + triangle.length[j] / np.sqrt(triangle.weight)),
            slopes=triangle.length[j] * projection.weights[:, j] / fit.lengths,
        )
        for j in columns
        if not projection.tolerance[j]
    ]


def obeys(fit: Fit, dependence: Dependence, rows: Sample, values: Floats) -> Bools:
    """Whether new rows, whose dependent column holds `values`, keep to the dependence.

    Where they do not, as in an empty cell of a product of factors, the estimate depends on which
    column happened to be left out.
    """
    centred = centred_rows(fit, rows, slice(None))[fit.constant :]
    miss = np.abs(values - dependence.mean - dependence.slopes @ centred)
    return ~(miss > DEPENDENCE_SLACK * (np.abs(values) + dependence.size))


def total_of(
    fit: Fit,
    estimate: Floats,
    basis: Floats,
    weights: Floats,
    error: Callable[[Floats], Floats],
    t: float,
    restore: Callable[[Floats], Floats],
    lognormal: bool = False,
) -> Total:
    """The sum of the rows' future values. Their errors share the coefficients' error.

    `error` gives the standard error of each column of a basis, and `t` is the critical value.
    `restore` undoes the response's transform. Each row's mean, variance and slope in the
    original units come from Gauss-Hermite quadrature, which is exact when it is linear.
    A sum of `lognormal` values is skewed, and takes the lognormal of its mean and variance.
    """
    values = restore(estimate + np.outer(_NODES, fit.s / np.sqrt(weights)))
    means = _MASS @ values
    deviations, total = values - means, float(means.sum())
    shared = basis @ ((_MASS * _NODES) @ deviations * np.sqrt(weights))
    common = error(shared[:, None])[0] / (fit.s or 1)
    sd = np.hypot(np.sqrt((_MASS @ deviations**2).sum()), common)
    if not lognormal:
        return Total(total, low=float(total - t * sd), high=float(total + t * sd))
    variance = np.log1p(ratio(sd, total) ** 2)
    low, high = total * np.exp(np.array([-t, t]) * np.sqrt(variance) - variance / 2)
    return Total(total, low=float(low), high=float(high))
