"""Pairwise deletion: each correlation from the rows that have both of its values."""

from functools import reduce

import numpy as np

from reportgen.arrays import Floats
from reportgen.stats.distributions import ratio
from reportgen.stats.frequencies import counted, mean, part, tidy_count, valid_mean
from reportgen.stats.sample import Sample, over_blocks
from reportgen.stats.triangle import ROUNDING, Descriptives, Triangle, upper_factor


def pairwise_triangle(sample: Sample) -> tuple[Triangle | None, Descriptives]:
    """A centred triangle on the smallest pairwise N; None if no data have those correlations.

    Means and standard deviations come from each column's own valid rows.
    """
    shift = np.array([valid_mean(column) for column in (*sample.columns, sample.response)])

    def sums(rows: slice) -> Floats:
        block = sample.block(rows, shift)[1:]
        gaps = np.isnan(block)
        valid, z = (~gaps).astype(float), np.where(gaps, 0, block)
        cases, weighted = (
            counted(valid, part(by, rows)) for by in (sample.frequencies, sample.mass)
        )
        pairs = ((valid, cases), (valid, weighted), (z, weighted), (z * z, weighted))
        return np.array([np.dot(a, b.T) for a, b in (*pairs, (z, z * weighted))])

    counts, weight, total, squares, products = reduce(
        np.add, over_blocks(sums, sample.n, len(shift))
    )
    spread = np.sqrt(np.maximum(squares - total * ratio(total, weight), 0))
    spread[spread <= 1e-7 * np.sqrt(squares)] = 0
    means = shift + np.diag(ratio(total, weight))
    varies = np.diag(spread) > ROUNDING * np.abs(means) * np.sqrt(np.diag(weight))
    sd = varies * ratio(np.diag(spread), np.sqrt(np.maximum(np.diag(counts) - 1, 0)))
    described = Descriptives(mean=means, sd=sd, pairs=tidy_count(counts))
    r = ratio(products - total * ratio(total.T, weight), spread * spread.T)
    # A column that is constant where it meets another has no covariance with it.
    r = np.where(np.outer(varies, varies) & (spread * spread.T > 0), r, 0)
    n = tidy_count(counts.min()).item()
    if n < 2:
        return None, described
    values, vectors = np.linalg.eigh(r)
    if values[0] < -1e-10:
        return None, described
    values[values < 1e-13 * values[-1]] = 0
    unit = upper_factor(np.sqrt(values)[:, None] * vectors.T) * varies
    mean_weight = 1.0 if sample.weights is None else mean(sample.weights, sample.frequencies)
    length = sd * np.sqrt(n - 1)
    return Triangle(unit=unit, length=length, mean=means, n=n, weight=n * mean_weight), described
