"""A logistic fit in the form that a spreadsheet works from."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.stats.collinearity import dimensions_of
from reportgen.stats.logistic.fit import Logit
from reportgen.stats.prediction import Dependence, dependences


class Solution(NamedTuple):
    """`means` are the columns' and, last, the logit there. `sizes` are about their values'.

    TT' is the covariance for the centred columns, where T is `root`.
    """

    means: Floats
    sizes: Floats
    root: Floats
    dependences: list[Dependence]
    condition: float

    @classmethod
    def of(cls, fit: Logit, implied: Iterable[int]) -> Solution:
        plain = fit.plain
        return cls(
            np.append(plain.means, fit.centred[0] if plain.constant else 0),
            np.abs(plain.means) + plain.lengths / plain.triangle.weight**0.5,
            fit.root,
            dependences(plain, list(implied)),
            float(dimensions_of(plain).condition_indices.max(initial=1)),
        )
