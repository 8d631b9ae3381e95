"""Per-case values, by the leave-one-out identities. SPSS's keyword stands in each docstring.

A row of several cases has the values of one of them. Where a row is less than a whole case, it is
that much which is left out.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.stats.distributions import ratio, t_p
from reportgen.stats.fit import Fit
from reportgen.stats.frequencies import counted, mean, part, size_of
from reportgen.stats.robust import WHOLE_LEVERAGE, Scores
from reportgen.stats.sample import Sample, over_blocks


class Summary(NamedTuple):
    min: float
    max: float
    mean: float
    sd: float
    n: float


def summarize(values: Floats, frequencies: Floats | None = None) -> Summary:
    """Of the finite values. One value has no standard deviation."""
    low, high = values.min(initial=np.inf), values.max(initial=-np.inf)
    if not (np.isfinite(low) and np.isfinite(high)):
        if not (finite := np.isfinite(values)).any():
            return Summary(np.nan, np.nan, np.nan, np.nan, 0)
        return summarize(values[finite], part(frequencies, finite))
    n, middle = size_of(len(values), frequencies), mean(values, frequencies)
    squares = 0.0
    for start in range(0, len(values), 65_536):
        deviations = values[rows := slice(start, start + 65_536)] - middle
        squares += deviations @ counted(deviations, part(frequencies, rows))
    return Summary(min=low, max=high, mean=middle, sd=np.sqrt(ratio(squares, max(n - 1, 0))), n=n)


def centred_rows(fit: Fit, sample: Sample, rows: Any) -> Floats:
    """The unweighted [1, X - means] of `rows`, transposed; without a constant, X alone."""
    return sample.block(rows, np.append(fit.means, 0))[not fit.constant : -1]


def basis_of(fit: Fit, sample: Sample, rows: Any = slice(None)) -> Floats:
    """Columns `rows` of Q', whose p orthonormal rows span the weighted predictors."""
    return sample.weigh(fit.centred_root.T @ centred_rows(fit, sample, rows), rows)


def leverage_of(fit: Fit, sample: Sample) -> Floats:
    leverage = np.empty(sample.n)

    def fill(rows: slice) -> None:
        basis = basis_of(fit, sample, rows)
        np.einsum("ij,ij->j", basis, basis, out=leverage[rows])

    over_blocks(fill, sample.n, len(fit.b))
    return leverage


@dataclass(frozen=True)
class Cases:
    """A fit with its rows. `sample` holds only the fit's columns; `residual` is unweighted."""

    fit: Fit
    sample: Sample
    residual: Floats

    @property
    def basis(self) -> Floats:
        """The whole of Q', which is as large as the data. Prefer `basis_at`."""
        return self.basis_at(slice(None))

    def basis_at(self, rows: Any) -> Floats:
        return basis_of(self.fit, self.sample, rows)

    @cached_property
    def predicted(self) -> Floats:
        """PRED."""
        if not self.fit.k:
            return np.full(self.sample.n, self.fit.b.sum())
        return self.sample.response - self.residual

    @cached_property
    def weighted_residual(self) -> Floats:
        return self.sample.weigh(self.residual)

    def _portion(self, rows: Any = slice(None)) -> Any:
        """How much of a case is left out."""
        frequencies = self.sample.frequencies
        return 1 if frequencies is None else np.minimum(frequencies[rows], 1)

    @cached_property
    def whole_leverage(self) -> Floats:
        """That of a whole case with each row's values."""
        return leverage_of(self.fit, self.sample)

    @cached_property
    def leverage(self) -> Floats:
        """h, the diagonal of the hat matrix."""
        is_plain = self.sample.frequencies is None
        return self.whole_leverage if is_plain else self.whole_leverage * self._portion()

    @cached_property
    def decisive(self) -> Bools:
        """Leverage 1: without this case the model cannot be fitted."""
        return self.leverage > WHOLE_LEVERAGE

    def _room(self, rows: Any = slice(None)) -> Floats:
        """1 - h, in a new array that the caller may overwrite: fresh memory is slow to get."""
        room = 1 - self.leverage[rows]
        room[self.decisive[rows]] = np.nan
        return room

    @property
    def centred_leverage(self) -> Floats:
        """LEVER: h less the constant's share."""
        if not self.fit.constant:
            return self.whole_leverage
        if not self.fit.k:
            return np.zeros(self.sample.n)
        weights = 1 if self.sample.weights is None else self.sample.weights
        centred = self.whole_leverage - weights / self.fit.triangle.weight
        return np.maximum(centred, 0, out=centred)

    @property
    def mahalanobis(self) -> Floats:
        """MAHAL: the squared distance."""
        return self.fit.df_total * self.centred_leverage

    @property
    def std_predicted(self) -> Floats:
        """ZPRED."""
        summary = summarize(self.predicted, self.sample.frequencies)
        varies = self.fit.k and self.fit.r2 > self.fit.noise and summary.min < summary.max
        centred = self.predicted - summary.mean
        centred /= summary.sd if varies else np.nan
        return centred

    @property
    def se_predicted(self) -> Floats:
        """SEPRED."""
        weights = 1 if self.sample.weights is None else self.sample.weights
        variance = self.whole_leverage * (self.fit.mse / weights)
        return np.sqrt(variance, out=variance)

    @cached_property
    def std_residual(self) -> Floats:
        """ZRESID: e/s, which is not R's rstandard."""
        return ratio(self.weighted_residual, self.fit.s)

    @cached_property
    def studentized(self) -> Floats:
        """SRESID: R's rstandard."""
        room = self._room()
        return np.divide(self.std_residual, np.sqrt(room, out=room), out=room)

    @cached_property
    def deleted_residual(self) -> Floats:
        """DRESID: the error of predicting the case from the others."""
        room = self._room()
        return np.divide(self.residual, room, out=room)

    @property
    def adjusted_predicted(self) -> Floats:
        """ADJPRED: the jackknife estimate."""
        return self.sample.response - self.deleted_residual

    def _deleted_spread(self, rows: Any = slice(None)) -> Floats:
        """s without each case, over s. It is zero where the other cases fit exactly."""
        left, portion = np.square(self.studentized[rows]), self._portion(rows)
        left *= portion
        np.subtract(self.fit.df, left, out=left)
        left[left < 1e-13 * self.fit.df] = 0
        left /= self.fit.df - portion if self.fit.df > 1 else np.nan
        return np.sqrt(left, out=left)

    @cached_property
    def deleted_studentized(self) -> Floats:
        """SDRESID: R's rstudent. Infinite where the other cases fit exactly."""
        spread = self._deleted_spread()
        with np.errstate(divide="ignore"):
            return np.divide(self.studentized, spread, out=spread)

    @cached_property
    def cooks_distance(self) -> Floats:
        """COOK."""
        distance = self._room()
        np.divide(self.leverage, distance, out=distance)
        share = self._portion() / (len(self.fit.b) or np.nan)
        for factor in (self.studentized, self.studentized, share):
            distance *= factor
        return distance

    def dffit(self, rows: Ints) -> tuple[Floats, Floats]:
        """DFFIT, and SDFIT (R's dffits)."""
        h = self.leverage[rows]
        pull = self.studentized[rows] * np.sqrt(h * self._portion(rows) / self._room(rows))
        return h * self.deleted_residual[rows], ratio(pull, self._deleted_spread(rows))

    def dfbeta(self, rows: Ints) -> tuple[Floats, Floats]:
        """DFBETA, and SDBETA (R's dfbetas), each of shape (p, rows)."""
        pull = self.weighted_residual[rows] * self._portion(rows) / self._room(rows)
        plain = self.fit.root @ self.basis_at(rows) * pull
        return plain, ratio(plain, np.outer(self.fit.se, self._deleted_spread(rows)))

    def covariance_ratio(self, rows: Ints) -> Floats:
        """COVRATIO."""
        return self._deleted_spread(rows) ** (2 * len(self.fit.b)) / self._room(rows)

    def bonferroni_p(self, row: int) -> float:
        p = t_p(self.deleted_studentized[row], self.fit.df - 1)
        return float(min(self.sample.size * p, 1))

    def _pooled(self, rows: Any) -> tuple[Floats, Floats]:
        """The basis and the weighted residuals, each row for all its cases."""
        pool = self.sample.pool
        return pool(self.basis_at(rows), rows), pool(self.weighted_residual[rows], rows)

    @property
    def scores(self) -> Scores:
        fit, unit = self.fit, self.fit.s or 1

        def at(rows: Any) -> tuple[Floats, Floats]:
            basis, residual = self._pooled(rows)
            return basis, residual / unit

        return Scores(fit.b, fit.root, fit.s, self.sample.n, at, self.sample.frequencies)

    def without(self, rows: Ints) -> Scores | None:
        """The fit without any case of `rows`, or None if the other rows cannot support it."""
        basis, residual = self._pooled(rows)
        values, vectors = np.linalg.eigh(np.eye(len(basis)) - basis @ basis.T)
        df = self.fit.df - size_of(len(rows), part(self.sample.frequencies, rows))
        if df < 1 or values.min(initial=1) < 1 - WHOLE_LEVERAGE:
            return None
        half = vectors / np.sqrt(values)
        root, pull = self.fit.root @ half, half.T @ (basis @ residual)
        sse = max(self.fit.sse - residual @ residual - pull @ pull, 1e-15 * self.fit.sse)
        s, kept = float(np.sqrt(sse / df)), np.delete(np.arange(self.sample.n), rows)

        def at(places: Any) -> tuple[Floats, Floats]:
            basis, residual = self._pooled(kept[places])
            own = half.T @ basis
            return own, (residual + pull @ own) / s

        return Scores(
            self.fit.b - root @ pull, root, s, len(kept), at, part(self.sample.frequencies, kept)
        )

    def partial_regression(self, rows: Ints) -> tuple[Floats, Floats]:
        """Each predictor and the response, with the other predictors taken out of both."""
        fit = self.fit
        direction = (fit.root / fit.unit_se[:, None])[fit.constant :]
        x = direction @ self.basis_at(rows) / fit.unit_se[fit.constant :, None]
        return x, self.weighted_residual[rows] + fit.slopes[:, None] * x
