"""The bootstrap of indirect effects: a, from each mediator's equation, times its b."""

from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.stats.bootstrap import BATCH_CELLS, Resamples, drawing, gather
from reportgen.stats.frequencies import owners, pieces_of
from reportgen.stats.robust import WHOLE_LEVERAGE, Scores

# More cases or clusters than the first are dealt at random into as many lots as the second, and the
# lots are resampled. That is as valid, and adds no more error than 5,000 resamples have anyway.
MOST_UNITS, LOTS = 10_000, 5_000
# This lets a resample lack a covariate's rare level, which no effect depends on.
_RIDGE = 1e-12


class Units(NamedTuple):
    """What is resampled. Piece i is `share[i]` of the row `rows[i]`, and lies in unit `unit[i]`."""

    rows: Ints | slice
    share: Floats | float
    unit: Ints
    frequencies: Floats | None = None
    are_lots: bool = False


def units_of(scores: Scores, clusters: Ints | None, seed: int) -> Units:
    units = Units(slice(None), 1.0, np.arange(scores.n) if clusters is None else clusters)
    if clusters is None and scores.frequencies is not None:
        owner = owners(pieces := pieces_of(scores.frequencies))
        if owner is None or len(owner) <= MOST_UNITS:
            return units._replace(frequencies=scores.frequencies)
        units = Units(owner, 1 / pieces[owner], np.arange(len(owner)))
    if (count := int(units.unit.max()) + 1) <= MOST_UNITS:
        return units
    lots = np.random.default_rng([seed, 1]).permutation(count) % LOTS
    return units._replace(unit=lots[units.unit], are_lots=True)


def resample_products(
    scores: Scores, causes: int, mediators: int, units: Units, count: int, seed: int
) -> Resamples | None:
    """`draws[i, j]` holds ab for cause i and mediator j in each resample, or None as `resample`.

    The columns of `scores` end with the causes and then the mediators, and its frame F is upper
    triangular. Call the columns before the mediators 0. Since the mediators are
    (Q_m - X_0 F_0m) F_mm⁻¹, every equation of a resample follows from its sums of products of Q.
    """
    p, frame, size = len(scores.b), scores.frame, int(units.unit.max()) + 1
    before, own = slice(p - mediators), slice(p - mediators, p)
    cause = slice(own.start - causes, own.start)
    first, second = np.triu_indices(p + 1)
    rows = np.vstack(scores.at(slice(None)))
    sums = np.empty((len(first), size))
    for target, i, j in zip(sums, first, second, strict=True):
        target[:] = np.bincount(units.unit, (rows[i] * rows[j])[units.rows] * units.share)
    draw, width = drawing(size, units.frequencies, None, seed)
    unmix = np.linalg.inv(frame[own, own])

    def products(batch: int) -> Floats:
        gram = np.empty((batch, p + 1, p + 1))
        gram[:, first, second] = gram[:, second, first] = draw(batch).astype(float) @ sums.T
        gram += _RIDGE * np.eye(p + 1)
        pivots = np.linalg.cholesky(gram[:, :p, :p]).diagonal(axis1=1, axis2=2) ** 2
        gram = gram[pivots[:, cause.start :].min(axis=1) > 1 - WHOLE_LEVERAGE]
        moved = np.linalg.solve(gram[:, :p, :p], gram[:, :p, p:])[:, :, 0]
        b = scores.b[own] + scores.scale * moved @ frame[own].T
        drift = np.linalg.solve(gram[:, before, before], gram[:, before, own])
        a = (frame[cause, before] @ drift - frame[cause, own]) @ unmix
        return a * b[:, None, :]

    return gather(products, count, BATCH_CELLS // max(width, (p + 1) ** 2))
