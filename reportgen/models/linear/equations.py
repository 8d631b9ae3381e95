"""A least-squares fit in the form that questions are put to."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from reportgen.design.build import Design
from reportgen.models.inference import Inference, infer
from reportgen.models.linear.fitting import Fitted
from reportgen.models.questions.scenarios import Equation
from reportgen.stats.cases import Cases
from reportgen.stats.fit import Fit
from reportgen.stats.prediction import Dependence, dependences
from reportgen.stats.refine import refine
from reportgen.stats.selection import select


def implied_columns(design: Design, fit: Fit) -> list[Dependence]:
    """Those that were dropped from a fitted term because the others implied them."""
    fitted, terms = set(fit.columns), {design.columns[j].term for j in fit.columns}
    absent = [j for j, own in enumerate(design.columns) if own.term in terms and j not in fitted]
    return dependences(fit, absent) if absent else []


def equation_of(design: Design, fit: Fit, inference: Inference) -> Equation:
    implied = {
        own.column: np.append([own.mean - own.slopes @ fit.means][: fit.constant], own.slopes)
        for own in implied_columns(design, fit)
    }
    return Equation(fit.columns, inference, implied)


def refit(design: Design, fitted: Fitted, terms: Sequence[int], like: Inference) -> Equation:
    """The final model's terms enter first, so another that they imply stays out."""
    plan = fitted.plan.entering(terms, first=fitted.selection.steps[-1].terms)
    fit = select(fitted.cases.fit.triangle, plan).steps[-1].fit
    inference = Inference(fit.b, fit.root, fit.s, fit.df, like.confidence)
    if not like.is_ordinary:
        sample = design.sample.only(fit.columns)
        fit, residuals = refine(fit, sample)
        inference = infer(Cases(fit, sample, residuals).scores, like.errors, like.confidence)
    return equation_of(design, fit, inference)
