"""Cronbach's alpha, and how each item of a scale goes with the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Bools, Floats, Ints

# An item runs against the others when it correlates with their sum below this, and by more standard
# errors than that.
_AGAINST, _ERRORS = -0.1, 1.645
_BLOCK = 8192


@dataclass(frozen=True)
class Reliability:
    """From `n` rows. The arrays have an entry for each item, and NaN where it is undefined.

    `r_rest` is its correlation with the sum of the others. The items that run `against` the rest
    would give `alpha_turned` if they were reversed.
    """

    n: int
    alpha: float
    means: Floats
    sds: Floats
    r_rest: Floats
    alpha_without: Floats
    against: Bools
    alpha_turned: float


def _moments(items: Sequence[Floats], rows: Ints, frequencies: Floats | None) -> tuple[Floats, ...]:
    """The means and the covariances. Taken about the first row, a constant item's are exactly 0."""
    first = np.array([item[rows[0]] if len(rows) else np.nan for item in items])
    sums, products, cases = np.zeros(len(items)), np.zeros((len(items),) * 2), np.float64(0)
    for start in range(0, len(rows), _BLOCK):
        at = rows[start : start + _BLOCK]
        block = np.array([item[at] for item in items]) - first[:, None]
        weighted = block if frequencies is None else block * frequencies[at]
        sums += weighted.sum(axis=1)
        products += weighted @ block.T
        cases += len(at) if frequencies is None else frequencies[at].sum()
    centred = products - np.outer(sums, sums) / cases
    return first + sums / cases, centred / (cases - 1 if cases > 1 else np.nan)


def reliability(
    items: Sequence[Floats], rows: Ints, frequencies: Floats | None = None
) -> Reliability:
    """Of `rows` without gaps. alpha = k/(k-1) (1 - sum of variances / variance of sum)."""
    k, n = len(items), len(rows)
    with np.errstate(all="ignore"):
        means, covariance = _moments(items, rows, frequencies)
        variances, shared = covariance.diagonal(), covariance.sum(axis=1)
        rest = _variance(covariance.sum() - 2 * shared + variances, variances)
        against = _against(covariance, n)
        signs = np.where(against, -1, 1)
        return Reliability(
            n=n,
            alpha=float(_alpha(k, variances.sum(), _variance(covariance.sum(), variances))),
            means=means,
            sds=np.sqrt(variances),
            r_rest=(shared - variances) / np.sqrt(_variance(variances, variances) * rest),
            alpha_without=_alpha(k - 1, variances.sum() - variances, rest),
            against=against,
            alpha_turned=float(
                _alpha(k, variances.sum(), _variance(signs @ covariance @ signs, variances))
            ),
        )


def _variance(found: Floats, variances: Floats) -> Floats:
    """NaN where nothing but rounding is left."""
    return np.where(found > 1e-13 * variances.sum(), found, np.nan)


def _alpha(k: int, variances: Floats, of_sum: Floats) -> Floats:
    return (k / (k - 1) if k > 1 else np.nan) * (1 - variances / of_sum)


def _against(covariance: Floats, n: int) -> Bools:
    """The smaller of the two sides into which the first principal component parts the items.

    `r_rest` cannot tell: when two items of five are the wrong way round, all five look weak.
    """
    if not np.isfinite(covariance).all():
        return np.zeros(len(covariance), bool)
    sds = np.sqrt(covariance.diagonal())
    correlations = np.nan_to_num(covariance / np.outer(sds, sds))
    loadings = np.linalg.eigh(correlations)[1][:, -1] * (sds > 0)
    ahead = np.sign(loadings).sum() or loadings[np.argmax(loadings != 0)]
    along = loadings * ahead > 0
    r = correlations @ along / np.sqrt(along @ correlations @ along)
    return ~along & (r < min(_AGAINST, -_ERRORS / np.sqrt(n)))
