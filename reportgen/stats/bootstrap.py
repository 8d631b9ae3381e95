"""Least squares on resamples of the cases, or of whole clusters."""

from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.progress import announce
from reportgen.stats.robust import WHOLE_LEVERAGE, Scores
from reportgen.stats.sample import over_blocks

_BATCH_CELLS = 2_000_000
# A resample that cannot support the model is replaced, until there have been this many times as
# many tries as were asked for.
_PATIENCE = 4


class Resamples(NamedTuple):
    """Each column of `draws` is a refit less the fit, in the coordinates of `Scores`."""

    draws: Floats
    replaced: int


def resample(scores: Scores, clusters: Ints | None, count: int, seed: int) -> Resamples | None:
    """None if too few resamples can support the model.

    A resample is a weight on each row: the times that it was drawn. So no row is copied.
    """
    p, units = len(scores.b), scores.n if clusters is None else int(clusters.max()) + 1
    random, batch = np.random.default_rng(seed), max(_BATCH_CELLS // (scores.n * (p + 1)), 1)
    rows = np.vstack(scores.at(slice(None)))
    found, have, tried = [], 0, 0
    while have < count:
        if tried >= _PATIENCE * count:
            return None
        announce(f"Resampling: {have:,} of {count:,}")
        size = min(batch, count - have)
        drawn = random.integers(units, size=(size, units)) + units * np.arange(size)[:, None]
        times = np.bincount(drawn.ravel(), minlength=size * units).reshape(size, units)
        found.append(_refits(rows, times if clusters is None else times[:, clusters]))
        have, tried = have + len(found[-1]), tried + size
    return Resamples(np.vstack(found).T, tried - count)


def _refits(rows: Floats, times: Ints) -> Floats:
    """`rows` is Q' with the residuals under it. Singular resamples are left out."""

    def part(block: slice) -> Floats:
        return (rows[:-1, block] * times[:, None, block]) @ rows[:, block].T

    sums = np.sum(over_blocks(part, rows.shape[1], len(rows)), axis=0)
    sums = sums[np.linalg.eigvalsh(sums[:, :, :-1]).min(axis=1, initial=1) > 1 - WHOLE_LEVERAGE]
    return np.linalg.solve(sums[:, :, :-1], sums[:, :, -1:])[:, :, 0]
