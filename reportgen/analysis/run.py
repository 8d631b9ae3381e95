"""One analysis, from its data set to its results."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen import limits
from reportgen.analysis.diagnosis import diagnose
from reportgen.analysis.new_rows import NewData
from reportgen.analysis.notices import model_notices
from reportgen.analysis.overlap import overlap_of
from reportgen.analysis.predictions import requested_predictions
from reportgen.analysis.result import Analysis
from reportgen.arrays import Ints
from reportgen.data.dataset import Dataset
from reportgen.design.build import Design, build_design, run_order
from reportgen.design.model import Model
from reportgen.design.notices import order_notices
from reportgen.design.rows import pick
from reportgen.errors import DataError
from reportgen.messages import Notice
from reportgen.request.spec import Spec
from reportgen.stats import robust
from reportgen.stats.cases import Cases
from reportgen.stats.collinearity import dimensions_of
from reportgen.stats.fit import Fit
from reportgen.stats.pairwise import pairwise_triangle
from reportgen.stats.prediction import estimates
from reportgen.stats.refine import refine
from reportgen.stats.sample import Sample
from reportgen.stats.selection import SPSS_TOLERANCE, Plan, Rules, full_model, select
from reportgen.stats.triangle import Descriptives, Triangle, triangle_of
from reportgen.stats.validation import Folds, Jackknife, cross_validate, folds_of, jackknife
from reportgen.words import number_text


def run_analysis(dataset: Dataset, model: Model, spec: Spec, group: str = "") -> Analysis:
    file = NewData(spec.predict, spec) if spec.predict else None
    analysis = with_predictions(fit_analysis(dataset, model, spec, group), file)
    return replace(analysis, notices=analysis.notices + file.notices()) if file else analysis


def with_predictions(analysis: Analysis, file: NewData | None) -> Analysis:
    found = requested_predictions(analysis.design, analysis.cases, analysis.spec, file)
    if found is None:
        return analysis
    return replace(analysis, predictions=found, notices=[*analysis.notices, *found.notices])


def fit_analysis(dataset: Dataset, model: Model, spec: Spec, group: str = "") -> Analysis:
    """Everything but the predictions."""
    design = build_design(dataset, model, spec)
    has_gaps = spec.missing == "pairwise" and not design.sample.complete().all()
    folds = folds_of(design.sample) if spec.stepped and not has_gaps else None
    centred, descriptives = _reduce(design, has_gaps, folds)
    triangle = centred if design.sample.constant else centred.through_origin()
    rules, notices = _rules(spec)
    plan = Plan(
        terms=[design.term_columns(term) for term in range(len(model.terms))],
        degrees=[len(term.pieces) for term in model.terms],
        blocks=model.blocks,
        rules=rules,
    )
    selection = select(triangle, plan)
    steps = selection.steps
    if selection.stopped == "steps" and rules.max_steps == limits.STEPS.most:
        limits.STEPS.check(limits.STEPS.most + 1, "The selection")

    fit, sample = steps[-1].fit, design.sample.only(steps[-1].fit.columns)
    if has_gaps:
        cases, checked, positions = _pairwise_cases(fit, sample, design.used)
    else:
        fit, residuals = refine(fit, sample)
        steps[-1] = steps[-1]._replace(fit=fit)
        cases = checked = Cases(fit, sample, residuals)
        positions = design.used
    order, unplaced = run_order(dataset, spec.order, positions)
    if spec.order:
        notices += order_notices(dataset[spec.order], positions[order], unplaced)
    dimensions = [dimensions_of(step.fit) for step in steps]
    overlap = overlap_of(design, steps[-1], dimensions[-1], centred)
    errors = None
    if spec.robust:
        errors = robust.hc3(cases) if spec.robust == "hc3" else robust.hac(cases, order)
    analysis = Analysis(
        spec=spec,
        design=design,
        descriptives=descriptives,
        rules=rules,
        steps=steps,
        dimensions=dimensions,
        cases=cases,
        positions=positions,
        diagnosis=diagnose(checked, overlap, order, spec.alpha),
        robust=errors,
        jackknife=_jackknife(design, checked, positions),
        cross_validation=cross_validate(folds, plan, triangle) if folds else None,
        predictions=None,
        notices=design.notices + notices,
        group=group,
    )
    return replace(analysis, notices=analysis.notices + model_notices(analysis, selection, plan))


def _jackknife(design: Design, cases: Cases, positions: Ints) -> Jackknife:
    """The actual values are the column's own, since undoing a transform would round them."""
    response = design.response
    actual = response.comparable(pick(response.variable.values, positions))
    if design.fills:
        actual = np.where(np.isnan(actual), response.restore(cases.sample.response), actual)
    return jackknife(cases, actual, response.restore(cases.adjusted_predicted))


def _reduce(design: Design, has_gaps: bool, folds: Folds | None) -> tuple[Triangle, Descriptives]:
    """The centred triangle."""
    sample = design.sample
    if has_gaps:
        triangle, descriptives = pairwise_triangle(sample)
        if triangle is None or triangle.n < len(sample.columns) + 2:
            raise DataError(
                "pairwise_impossible",
                "Pairwise deletion cannot fit this model: some columns share too few rows (the "
                f"fewest is {descriptives.pairs.min():,}), or their correlations contradict each "
                "other. Use --missing listwise, or leave out the columns with the most gaps.",
            )
    else:
        triangle = folds.triangle() if folds else triangle_of(sample)
        descriptives = Descriptives.of(triangle)
    if not triangle.length[-1]:
        raise DataError(
            "constant_response",
            f'The response "{design.model.response.name}" is {number_text(triangle.mean[-1])} in '
            "every row used, so there is nothing to explain. Choose another column with -y.",
        )
    return triangle, descriptives


def _rules(spec: Spec) -> tuple[Rules, list[Notice]]:
    by_f = bool(spec.f_enter or spec.f_remove)
    enter, remove = spec.p_enter, spec.p_remove
    if by_f:
        enter, remove = spec.f_enter or 3.84, spec.f_remove or 2.71
    notices = []
    if any(b.method == "stepwise" for b in spec.blocks) and (
        remove > enter if by_f else remove < enter
    ):
        asked, remove = remove, 0.9 * enter if by_f else min(1.1 * enter, 1)
        text = (
            f"With limits of {enter:g} to enter and {asked:g} to remove, a term could enter and "
            f"leave for ever, so the limit to remove was set to {remove:g}."
        )
        notices.append(Notice("removal_limit", text, "model", warning=True))
    rules = Rules(
        enter=enter,
        remove=remove,
        by_f=by_f,
        stepping_tolerance=spec.tolerance or SPSS_TOLERANCE,
        forced_tolerance=spec.tolerance or 0,
        max_steps=min(spec.max_steps or limits.STEPS.most, limits.STEPS.most),
    )
    return rules, notices


def _pairwise_cases(fit: Fit, sample: Sample, used: Ints) -> tuple[Cases, Cases, Ints]:
    """The complete rows under the pairwise model, and under their own least-squares fit."""
    rows = np.flatnonzero(sample.complete())
    sample = sample.take(rows)
    own = None
    if len(rows) > len(fit.b) + 1:
        triangle = triangle_of(sample)
        triangle = triangle if sample.constant else triangle.through_origin()
        own = full_model(triangle) if triangle.length[-1] else None
    if own is None or own.k < fit.k:
        raise DataError(
            "pairwise_unchecked",
            f"The rows with every value of the final model ({len(rows):,}) are too few or too "
            "alike to check its residuals. "
            "Leave out the columns with the most gaps, or use --missing mean.",
        )
    own, residuals = refine(own, sample)
    pairwise = Cases(fit, sample, sample.response - estimates(fit, sample))
    return pairwise, Cases(own, sample, residuals), used[rows]
