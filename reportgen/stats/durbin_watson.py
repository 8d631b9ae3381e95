"""The Durbin-Watson test. Under independence d is Σλz²/Σz² for standard normal z."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from reportgen.arrays import Floats, Ints
from reportgen.stats.cases import Cases
from reportgen.stats.frequencies import counted, is_whole
from reportgen.stats.roots import root
from reportgen.stats.sample import over_blocks

EXACT_UP_TO = 1000
# With fewer rows than either of these, finding the design's own roots is the faster way.
_FEW_ROWS = 200
_ROWS_PER_COLUMN = 30


class DurbinWatson(NamedTuple):
    """`p` is two-sided. The bounds are one-sided, and NaN where they do not apply."""

    d: float
    p: float
    exact: bool
    lower: float
    upper: float

    @property
    def autocorrelation(self) -> float:
        return 1 - self.d / 2

    @property
    def zone(self) -> int | None:
        """0 positive, 1 inconclusive, 2 independent, 3 inconclusive, 4 negative."""
        if np.isnan(self.lower + self.d):
            return None
        near = min(self.d, 4 - self.d)
        zone = 0 if near < self.lower else 1 if near <= self.upper else 2
        return zone if self.d <= 2 else 4 - zone


def durbin_watson(cases: Cases, order: Ints | None, alpha: float) -> DurbinWatson:
    """The test on the weighted residuals in `order`, for the design that they came from.

    The cases of one row have no order, so with frequencies there is no test. SPSS's d is then that
    of the repeated rows, which a fraction of a case does not have.
    """
    n, p = cases.sample.n, len(cases.fit.b)
    exact, frequencies = n <= EXACT_UP_TO, cases.sample.frequencies
    if cases.fit.perfect or not is_whole(frequencies):
        return DurbinWatson(d=np.nan, p=np.nan, exact=exact, lower=np.nan, upper=np.nan)
    scaled = cases.std_residual if order is None else cases.std_residual[order]
    steps = (np.diff(scaled[start : start + 65_537]) for start in range(0, n, 65_536))
    squares = cases.std_residual @ counted(cases.std_residual, frequencies)
    d = float(sum(part @ part for part in steps) / squares)
    if n - p < 2 or frequencies is not None:
        return DurbinWatson(d=d, p=np.nan, exact=exact, lower=np.nan, upper=np.nan)
    if exact:
        tail = _exact_tail(cases.basis if order is None else cases.basis_at(order), d)
    else:
        a, b = _beta_shape(*_design_sums(cases, order), n - p)
        tail = (
            special.betainc(a, b, d / 4) if d / 4 < a / (a + b) else special.betaincc(a, b, d / 4)
        )
    lower, upper = bounds(n, p - 1, alpha) if cases.fit.constant else (np.nan, np.nan)
    two_sided = float(2 * min(tail, 1 - tail))
    return DurbinWatson(d=d, p=two_sided, exact=exact, lower=lower, upper=upper)


def _exact_tail(basis: Floats, d: float) -> float:
    """The chance of a value further from the middle than `d`, on its side."""
    p, n = basis.shape
    fitted = None
    if n > max(_FEW_ROWS, _ROWS_PER_COLUMN * p):
        from scipy.fft import dct

        # Differencing is diagonal in the cosine basis, so no n-by-n matrix is needed.
        roots, fitted = 2 - 2 * np.cos(np.pi / n * np.arange(n)), dct(basis, norm="ortho")
    else:
        roots = _design_roots(basis)
    return below(roots, d, fitted) if d < roots.mean() else below(-roots, -d, fitted)


def _design_roots(basis: Floats) -> Floats:
    """The λ of this design: the nonzero eigenvalues of DMD', for differencing D and M = I - QQ'."""
    p, n = basis.shape
    steps = np.diff(basis, axis=1)
    matrix, at = -steps.T @ steps, np.arange(n - 1)
    matrix[at, at] += 2
    matrix[at[1:], at[:-1]] -= 1
    return np.append(0, np.linalg.eigvalsh(matrix, UPLO="L"))[p:]


def _design_sums(cases: Cases, order: Ints | None) -> tuple[float, float]:
    """Σλ and Σλ², from traces of small matrices."""
    n, p = cases.sample.n, len(cases.fit.b)

    def sums(rows: slice) -> tuple[Floats, float]:
        wider = slice(rows.start, rows.stop + 2)
        steps = np.diff(cases.basis_at(wider if order is None else order[wider]), axis=1)
        shared = steps[:, rows.stop - rows.start :]  # the next block counts this step
        gram = np.dot(steps, steps.T) - shared @ shared.T
        return gram, float(np.einsum("ij,ij->", steps[:, :-1], steps[:, 1:]))

    parts = over_blocks(sums, n, p)
    gram, lagged = np.sum([part[0] for part in parts], axis=0), sum(part[1] for part in parts)
    curvature = 2 * np.trace(gram) - 2 * lagged
    return 2 * (n - 1) - np.trace(gram), 6 * n - 8 - 2 * curvature + (gram**2).sum()


def _beta_shape(total: float, squares: float, count: int) -> tuple[float, float]:
    """The beta distribution on (0, 4) that has d's mean and variance."""
    mean = total / count
    variance = 2 * (squares - total * mean) / (count * (count + 2))
    size = mean * (4 - mean) / variance - 1
    return size * mean / 4, size * (1 - mean / 4)


def below(roots: Floats, d: float, fitted: Floats | None = None) -> float:
    """P(Σλz²/Σz² < d), by inverting the moment generating function through its saddle point.

    That path keeps the relative accuracy of tiny probabilities, which Imhof's does not.
    With the few orthonormal rows F of `fitted`, z is confined to their complement. There a
    matrix B has the determinant det B det FB⁻¹F', and the saddle point has hardly moved:
    only a probability below about 1e-100 loses its relative accuracy.
    """
    weights = 2 * (roots - d)
    if weights.min() > -1e-12 or weights.max() < 1e-12:
        return 0.5 if np.ptp(weights) < 1e-11 else float(weights.max() < 1e-12)
    pole = 1 / weights.min()
    saddle = root(lambda s: s * (weights / (1 - weights * s)).sum() - 2, pole * (1 - 1e-9), 0)
    tilted = weights / (1 - weights * saddle)
    width = 1 / np.sqrt(tilted @ tilted / 2 + 1 / saddle**2)
    log_height = -np.log1p(-weights * saddle).sum() / 2
    if fitted is not None:
        q, r = np.linalg.qr((fitted / np.sqrt(1 - weights * saddle)).T)
        log_height -= np.log(np.abs(np.diag(r))).sum()
    total, step = -0.5, 0.125
    for start in range(0, 320, 32):
        u = step * np.arange(start, start + 32)
        t = width * np.sinh(u)
        angles = np.outer(t, tilted)
        log_mgf = -np.log1p(angles**2).sum(axis=1) / 4 + 0.5j * np.arctan(angles).sum(axis=1)
        if fitted is not None:
            # These eigenvalues have positive real parts, so their logs cross no branch cut.
            inner = np.linalg.eigvals(q.T / (1 - 1j * angles[:, None, :]) @ q)
            log_mgf -= np.log(inner + 0j).sum(axis=1) / 2
        terms = np.exp(log_mgf) / (1 + 1j * t / saddle) * np.cosh(u)
        total += terms.real.sum()
        if abs(terms[-1]) < 1e-12:
            break
    height = np.exp(log_height) / -saddle
    return float(np.clip(height * width * step * total / np.pi, 0, 1))


@lru_cache(maxsize=256)
def bounds(n: int, k: int, alpha: float) -> tuple[float, float]:
    """dL and dU for k predictors and a constant: quantiles for the smallest and largest λ."""
    count = n - 1 - k
    if count <= EXACT_UP_TO:
        roots = 2 - 2 * np.cos(np.pi / n * np.arange(1, n))
        lower = _quantile(roots[:count], alpha)
        return lower, _quantile(roots[k:], alpha) if k else lower
    # All n - 1 roots sum to 2(n - 1) and their squares to 6n - 8; each bound leaves out k.
    smallest = 2 - 2 * np.cos(np.pi / n * np.arange(1, k + 1))
    lower, upper = (
        _beta_quantile(2 * (n - 1) - out.sum(), 6 * n - 8 - np.square(out).sum(), count, alpha)
        for out in (4 - smallest, smallest)
    )
    return lower, upper


def _beta_quantile(total: float, squares: float, count: int, alpha: float) -> float:
    return 4 * float(special.betaincinv(*_beta_shape(total, squares, count), alpha))


def _quantile(roots: Floats, alpha: float) -> float:
    return root(lambda d: below(roots, d) - alpha, roots[0], roots[-1])
