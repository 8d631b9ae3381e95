"""Everything that is known about one analysis. Tables, charts and prose only read it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from reportgen.analysis.predictions import Predictions
from reportgen.arrays import Floats, Ints
from reportgen.design.build import Design
from reportgen.design.rows import pick
from reportgen.messages import Notice
from reportgen.request.spec import Spec
from reportgen.stats.cases import Cases, Refit
from reportgen.stats.collinearity import Dimensions
from reportgen.stats.durbin_watson import DurbinWatson
from reportgen.stats.fit import Fit
from reportgen.stats.residual_tests import Test
from reportgen.stats.robust import Robust
from reportgen.stats.selection import Rules, Step
from reportgen.stats.triangle import Descriptives
from reportgen.stats.validation import CrossValidation, Jackknife

Verdict = Literal["ok", "caution", "problem", "untestable"]
CONSTANT = "(Constant)"


class Sensitivity(NamedTuple):
    """Cases worth a look, worst first, and the slopes whose conclusion changes without them."""

    cases: Ints
    refit: Refit | None
    changed: list[int]


class Overlap(NamedTuple):
    """By term: the VIF, or for a factor GVIF^(1/df). The others hold positions in the fit.

    High VIFs are `by_construction` when they come from powers or products of one column, and
    `from_origin` when, without a constant, they come from the predictors' distance from zero.
    """

    inflation: dict[int, float]
    pairs: list[tuple[int, int, float]]
    entangled: list[int]
    by_construction: bool
    from_origin: bool = False


@dataclass(frozen=True)
class Diagnosis:
    """The evidence on the assumptions. `cases` is a least-squares fit to complete rows."""

    cases: Cases
    order: Ints | None
    durbin_watson: DurbinWatson
    ordered_residuals: Floats
    shape: tuple[float, float]
    normality: Test | None
    spread: tuple[Test, Test] | None
    reset: Test | None
    squares: dict[int, Test]
    overlap: Overlap
    outliers: Sensitivity
    influential: Sensitivity
    verdicts: dict[str, Verdict]


@dataclass(frozen=True)
class Analysis:
    """`positions` gives the place in the data set of each of `cases`."""

    spec: Spec
    design: Design
    descriptives: Descriptives
    rules: Rules
    steps: list[Step]
    dimensions: list[Dimensions]
    cases: Cases
    positions: Ints
    diagnosis: Diagnosis
    robust: Robust | None
    jackknife: Jackknife
    cross_validation: CrossValidation | None
    predictions: Predictions | None
    notices: list[Notice]
    group: str = ""

    @property
    def fit(self) -> Fit:
        return self.steps[-1].fit

    @property
    def n(self) -> int:
        return self.fit.triangle.n

    @property
    def dependent(self) -> str:
        return self.design.model.response.name

    @property
    def stepped(self) -> bool:
        return self.spec.stepped

    @cached_property
    def rows(self) -> Ints:
        """The sheet row of each case."""
        return pick(self.design.dataset.rows, self.positions)

    def term_name(self, term: int) -> str:
        return self.design.model.terms[term].name

    def coefficient_names(self, fit: Fit | None = None) -> list[str]:
        fit = fit or self.fit
        return [CONSTANT] * fit.constant + [self.design.columns[j].name for j in fit.columns]

    def ids(self, cases: Ints) -> list[str] | None:
        if not self.spec.id:
            return None
        return self.design.dataset[self.spec.id].texts(self.positions[cases])

    @cached_property
    def beyond_cutoff(self) -> Ints:
        """The cases of Casewise Diagnostics."""
        return np.flatnonzero(np.abs(self.cases.std_residual) > self.spec.casewise)

    @cached_property
    def notable(self) -> Ints:
        """The cases that some check flags, the most influential or outlying first."""
        diagnosis = self.diagnosis
        by_size = self.beyond_cutoff[
            np.argsort(-np.abs(self.cases.std_residual[self.beyond_cutoff]))
        ]
        listed = np.concatenate([diagnosis.influential.cases, diagnosis.outliers.cases, by_size])
        return listed[np.sort(np.unique(listed, return_index=True)[1])]
