"""One least-squares model, derived from the triangle without touching the rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.stats.distributions import Test, f_p, ratio
from reportgen.stats.triangle import ROUNDING, Triangle, upper_factor

# However badly the data are conditioned, a fit that misses more of SST than this is not perfect.
_MOST_NOISE = 1e-8
_SMALL = 50


class FTest(NamedTuple):
    f: float
    df1: int
    df2: float

    @property
    def p(self) -> float:
        return float(f_p(self.f, self.df1, self.df2))

    @property
    def finished(self) -> Test:
        return Test("F", self.f, self.p, (self.df1, self.df2))


class Criteria(NamedTuple):
    akaike: float
    amemiya: float
    mallows: float
    schwarz: float


@dataclass(frozen=True)
class Fit:
    """`b` and `se` start with the constant, if there is one; `beta` and `vif` do not.

    `unexplained` is SSE/SST, which is exactly zero for a fit that is perfect to rounding.
    """

    triangle: Triangle
    columns: tuple[int, ...]
    b: Floats
    vif: Floats
    r2: float
    unexplained: float
    _inverse: Floats | None

    @property
    def inverse(self) -> Floats:
        """R⁻¹ for the unit-length predictors."""
        own = self._inverse
        return fit_columns(self.triangle, self.columns).inverse if own is None else own

    def slim(self) -> Fit:
        """For an earlier step, of which there may be hundreds: without its square matrices."""
        return replace(self, _inverse=None) if self.k > _SMALL else self

    @property
    def constant(self) -> bool:
        return self.triangle.constant

    @property
    def k(self) -> int:
        return len(self.columns)

    @property
    def df(self) -> float:
        return self.triangle.n - len(self.b)

    @property
    def df_total(self) -> float:
        return self.df + self.k

    @property
    def perfect(self) -> bool:
        return self.unexplained == 0

    @property
    def sst(self) -> float:
        return float(self.triangle.length[-1] ** 2)

    @property
    def sse(self) -> float:
        return self.unexplained * self.sst

    @property
    def ssr(self) -> float:
        return self.r2 * self.sst

    @property
    def ss0(self) -> float:
        """The sum of squares of the mean, which is zero without a constant."""
        return float(self.triangle.weight * self.triangle.mean[-1] ** 2)

    @property
    def mse(self) -> float:
        return self.sse / self.df

    @property
    def s(self) -> float:
        return float(np.sqrt(self.mse))

    @property
    def adjusted_r2(self) -> float:
        return 1 - self.unexplained * self.df_total / self.df

    @cached_property
    def test(self) -> FTest:
        return FTest(float(ratio(self.r2 * self.df, self.k * self.unexplained)), self.k, self.df)

    @property
    def slopes(self) -> Floats:
        return self.b[self.constant :]

    @cached_property
    def means(self) -> Floats:
        return self.triangle.mean[list(self.columns)]

    @cached_property
    def lengths(self) -> Floats:
        return self.triangle.length[list(self.columns)]

    @cached_property
    def beta(self) -> Floats:
        return self.slopes * (self.lengths / self.triangle.length[-1])

    @cached_property
    def centred_root(self) -> Floats:
        """T, such that the weighted [1, X - means] times T has orthonormal columns."""
        root = np.eye(len(self.b)) / np.sqrt(self.triangle.weight)
        root[self.constant :, self.constant :] = self.inverse / self.lengths[:, None]
        return root

    @cached_property
    def root(self) -> Floats:
        """The same for the uncentred [1, X], so that TT' is (X'WX)⁻¹."""
        root = self.centred_root.copy()
        if self.constant:
            root[0, 1:] = -self.means @ root[1:, 1:]
        return root

    @cached_property
    def unit_se(self) -> Floats:
        """The standard errors if s were 1."""
        return np.hypot.reduce(self.root, axis=1, initial=0)

    @cached_property
    def se(self) -> Floats:
        return self.s * self.unit_se

    @cached_property
    def zero_order(self) -> Floats:
        return self.triangle.correlations[list(self.columns), -1]

    @cached_property
    def part(self) -> Floats:
        return self.beta / np.sqrt(self.vif)

    @cached_property
    def partial(self) -> Floats:
        part = np.where(self.part**2 > self.noise, self.part, 0) if self.perfect else self.part
        return ratio(part, np.sqrt(part**2 + self.unexplained))

    @cached_property
    def noise(self) -> float:
        """The share of SST that rounding alone could leave unexplained."""
        magnification = self.triangle.magnification
        size = magnification[-1] + np.abs(self.beta) @ magnification[list(self.columns)]
        return min(float((ROUNDING * size) ** 2), _MOST_NOISE)

    def coefficient_correlations(self) -> Floats:
        unit = self.root / self.unit_se[:, None]
        return unit @ unit.T

    @cached_property
    def f_to_remove(self) -> Floats:
        """The partial F of each predictor alone. In a perfect fit it is infinite or zero."""
        if self.perfect:
            return np.where(self.part**2 > self.noise, np.inf, 0)
        return self.part**2 / (self.unexplained / self.df)

    def joint(self, columns: Sequence[int]) -> FTest:
        """The partial F for dropping `columns`. In a perfect fit it is infinite or zero."""
        at = [self.columns.index(column) for column in columns]
        if len(at) == 1:
            return FTest(float(self.f_to_remove[at[0]]), 1, self.df)
        factor = upper_factor(self.inverse[at].T)
        share = float((np.linalg.solve(factor.T, self.beta[at]) ** 2).sum())
        if self.perfect:
            return FTest(np.inf if share > self.noise else 0.0, len(at), self.df)
        return FTest(share / len(at) / (self.unexplained / self.df), len(at), self.df)

    def generalized_vif(self, columns: Sequence[int]) -> float:
        """Fox and Monette's GVIF: det R_tt det (R⁻¹)_tt, for correlation matrix R and term t."""
        at = [self.columns.index(column) for column in columns]
        own = self.triangle.correlations[np.ix_(columns, columns)]
        inverse = (rows := self.inverse[at]) @ rows.T
        return float(np.exp(np.linalg.slogdet(own)[1] + np.linalg.slogdet(inverse)[1]))

    def criteria(self, full: Fit | None) -> Criteria:
        """SPSS's forms: Akaike is R's extractAIC, not AIC. `full` has every named predictor."""
        n, p = self.triangle.n, len(self.b)
        fit = n * np.log(self.sse / n) if self.sse else np.nan
        mallows = float(ratio(self.sse, full.mse)) + 2 * p - n if full else np.nan
        amemiya = self.unexplained * (n + p) / (n - p)
        return Criteria(fit + 2 * p, amemiya, mallows, fit + p * np.log(n))


def fit_columns(triangle: Triangle, columns: Sequence[int]) -> Fit:
    """The model of the response on `columns`, which must be independent."""
    k, chosen = len(columns), list(columns)
    r = upper_factor(triangle.unit[:, [*chosen, -1]])
    inverse = np.asarray(np.linalg.inv(r[:k, :k]), float)
    b = inverse @ r[:k, k] * (triangle.length[-1] / triangle.length[chosen])
    if triangle.constant:
        b = np.concatenate([[triangle.mean[-1] - b @ triangle.mean[chosen]], b])
    r2, unexplained = float(r[:k, k] @ r[:k, k]), float(r[k, k] ** 2) if k else 1.0
    fit = Fit(triangle, tuple(columns), b, (inverse**2).sum(axis=1), r2, unexplained, inverse)
    is_perfect = unexplained <= _MOST_NOISE and unexplained <= fit.noise
    return replace(fit, r2=1.0, unexplained=0.0) if is_perfect else fit


def nested_test(larger: Fit, smaller: Fit) -> FTest:
    """The partial F for what `larger` spans and `smaller` does not."""
    kept = set(smaller.columns)
    moved = [column for column in larger.columns if column not in kept]
    lost = larger.k - smaller.k
    if not lost:
        return FTest(np.nan, 0, larger.df)
    if len(moved) == lost:
        return larger.joint(moved)
    # A nested factor has taken over some of the columns that left.
    if larger.perfect:
        return FTest(0.0 if smaller.perfect else np.inf, lost, larger.df)
    gain = max(smaller.unexplained - larger.unexplained, 0)
    return FTest(gain / lost / (larger.unexplained / larger.df), lost, larger.df)


def change(before: Fit | None, after: Fit) -> tuple[float, FTest]:
    """R Square Change and its F, whose denominator is the larger model's."""
    if before is None:
        return after.r2, after.test
    larger, smaller = (after, before) if after.k >= before.k else (before, after)
    test = nested_test(larger, smaller)
    gain = after.r2 - before.r2 if test.df1 else 0.0
    return gain, test._replace(f=np.nan) if larger.perfect else test
