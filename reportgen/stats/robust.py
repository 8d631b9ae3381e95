"""Sandwich covariances, in coordinates where the ordinary covariance is the identity."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.stats.frequencies import size_of
from reportgen.stats.sample import over_blocks

WHOLE_LEVERAGE = 1 - 1e-9


class Scores(NamedTuple):
    """What inference needs of a fit. The ordinary covariance of `b` is scale² frame frame'.

    For a slice or a list of rows, `at` gives their columns of Q', whose p rows are orthonormal,
    and their residuals over `scale`. Both are pooled over the cases of a row, and `n` counts rows.

    A fit by maximum likelihood has `refits`, since no formula gives them. For a factor on each
    row's weight in each resample, it gives what `bootstrap.resample` does.
    """

    b: Floats
    frame: Floats
    scale: float
    n: int
    at: Callable[[Any], tuple[Floats, Floats]]
    frequencies: Floats | None = None
    refits: Callable[[Any], Floats] | None = None

    @property
    def size(self) -> float:
        """The cases."""
        return size_of(self.n, self.frequencies)

    @property
    def df(self) -> float:
        return self.size - len(self.b)


class Sandwich(NamedTuple):
    """`blind` has a column for each direction that one case or cluster decides by itself.

    The residuals there are zero whatever the errors are, so they show nothing of the variance.
    """

    meat: Floats
    blind: Floats

    @property
    def root(self) -> Floats:
        """S, such that SS' is the meat, with the ordinary variance in each blind direction."""
        values, vectors = np.linalg.eigh(self.meat + self.blind @ self.blind.T)
        return vectors * np.sqrt(np.where(values > 1e-14 * values.max(initial=0), values, 0))


def hc3(scores: Scores) -> Sandwich:
    def part(rows: slice) -> Sandwich:
        basis, residual = scores.at(rows)
        leverage = np.einsum("ij,ij->j", basis, basis)
        if scores.frequencies is not None:  # each case is left out by itself
            leverage /= np.maximum(scores.frequencies[rows], 1)
            residual = residual / np.sqrt(scores.frequencies[rows])
        decisive = leverage > WHOLE_LEVERAGE
        pulls = basis * (residual / np.where(decisive, np.inf, 1 - leverage))
        return Sandwich(np.dot(pulls, pulls.T), basis[:, decisive])

    meats, blind = zip(*over_blocks(part, scores.n, len(scores.b)), strict=True)
    return Sandwich(np.sum(meats, axis=0), np.hstack(blind))


def hac_lags(n: float) -> int:
    return int(4 * (n / 100) ** (2 / 9))


def hac(scores: Scores, order: Ints | None) -> Sandwich:
    """Newey-West: Bartlett weights over `hac_lags` lags, scaled by n/(n - p).

    The Bartlett sum equals the mean square of moving sums over lags + 1 rows. A row of leverage 1
    has no residual, so it leaves these errors as blind as HC3.
    """
    n, p, lags = scores.n, len(scores.b), hac_lags(scores.size)

    def part(ends: slice) -> Floats:
        """Of the moving sums that end at these places, which run `lags` past the last row."""
        start = ends.start - lags
        places = slice(max(start, 0), min(ends.stop, n))
        basis, residual = scores.at(places if order is None else order[places])
        pulls = np.zeros((p, ends.stop - start + 1))
        pulls[:, places.start - start + 1 : places.stop - start + 1] = basis * residual
        running = np.cumsum(pulls, axis=1)
        moving = running[:, lags + 1 :] - running[:, : -lags - 1]
        return np.dot(moving, moving.T)

    if scores.frequencies is None:
        squares = np.sum(over_blocks(part, n + lags, p), axis=0)
    else:
        squares = _moving_squares(scores, scores.frequencies, order, lags + 1)
    return Sandwich(squares / (lags + 1) * scores.size / scores.df, hc3(scores).blind)


def _moving_squares(scores: Scores, frequencies: Floats, order: Ints | None, span: int) -> Floats:
    """The sum of squares of the moving sums over `span` cases, for whole frequencies.

    A moving sum changes by equal steps until either of its ends passes into another row.
    """
    rows = slice(None) if order is None else order
    edges = np.append(0, np.cumsum(frequencies[rows]))
    running = np.pad(np.cumsum(np.multiply(*scores.at(rows)), axis=1), ((0, 0), (1, 0)))
    ends = np.union1d(edges, edges + span)
    sums = np.array([np.interp(ends, edges, r) - np.interp(ends - span, edges, r) for r in running])
    length = np.diff(ends)
    step = np.diff(sums) / length
    middle = sums[:, :-1] + step * (length + 1) / 2
    return (middle * length) @ middle.T + (step * length * (length**2 - 1) / 12) @ step.T


def clustered(scores: Scores, clusters: Ints) -> Sandwich:
    """Scaled by G/(G - 1) x (n - 1)/(n - p), or for a likelihood by G/(G - 1), as in Stata.

    `clusters` numbers them from 0.
    """
    size, p = int(clusters.max()) + 1, len(scores.b)
    order = np.argsort(clusters, kind="stable")

    def part(places: slice) -> tuple[Ints, Floats]:
        basis, residual = scores.at(order[places])
        own = clusters[order[places]]
        starts = np.flatnonzero(np.diff(own, prepend=-1))
        both = np.vstack([basis * residual, np.einsum("ij,ij->j", basis, basis)])
        return own[starts], np.add.reduceat(both, starts, axis=1)

    sums = np.zeros((p + 1, size))
    for own, block in over_blocks(part, scores.n, p):
        sums[:, own] += block
    blind = [np.empty((p, 0))]
    edges = np.searchsorted(clusters[order], np.arange(size + 1))
    for heavy in np.flatnonzero(sums[-1] > WHOLE_LEVERAGE):  # at most p clusters
        basis = scores.at(order[edges[heavy] : edges[heavy + 1]])[0]
        vectors, singular, _ = np.linalg.svd(basis, full_matrices=False)
        blind.append(vectors[:, singular**2 > WHOLE_LEVERAGE])
    factor = size / (size - 1) * (1 if scores.refits else (scores.size - 1) / scores.df)
    return Sandwich(factor * sums[:-1] @ sums[:-1].T, np.hstack(blind))
