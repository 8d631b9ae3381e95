"""Notices about what happened in the fitting."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.design.coding import Predictor
from reportgen.messages import Notice, Remedy, per_case
from reportgen.stats.projection import Projection
from reportgen.stats.selection import SPSS_TOLERANCE, Plan, Selection, select
from reportgen.stats.validation import FEWEST_ROWS
from reportgen.words import agree, count, row_list, series

if TYPE_CHECKING:
    from reportgen.models.linear.analysis import LinearAnalysis

_MOST_NAMED = 8


def _note(code: str, text: str, *remedies: Remedy, **facts: Any) -> Notice:
    return Notice(code, text, "model", remedies=remedies, facts=facts)


def _warning(code: str, text: str, *remedies: Remedy, **facts: Any) -> Notice:
    return Notice(code, text, "model", True, remedies=remedies, facts=facts)


def model_notices(analysis: LinearAnalysis, selection: Selection, plan: Plan) -> list[Notice]:
    """The warnings first."""
    notices = [
        *_left_out_columns(analysis, selection),
        *_about_the_model(analysis),
        *_about_the_selection(analysis, selection, plan),
        *_about_the_jackknife(analysis),
    ]
    return sorted(notices, key=lambda notice: not notice.warning)


def _about_the_model(analysis: LinearAnalysis) -> Iterator[Notice]:
    fit, spec = analysis.fit, analysis.spec
    if not fit.k:
        model = "the mean" if fit.constant else "zero"
        reason = "qualified for" if spec.stepped else "is in"
        yield _note(
            "no_predictor", f"No predictor {reason} the final model, so {model} is the model."
        )
    if fit.perfect:
        yield _note(
            "perfect_fit",
            "The fit is perfect: every residual is zero, to rounding. Standard errors are zero, "
            "and t, F, p and the tests of residuals are undefined.",
        )
    if not fit.constant:
        yield _warning(
            "through_origin",
            "The model is forced through zero, so the share of variation that it accounts for (R "
            "Square) is measured about zero, not about the mean. It cannot be compared with that "
            "of a model that has a constant.",
        )
    if spec.fit_where and not len(analysis.design.held_out):
        text = f"Every row meets {series(spec.fit_where)}, so none was left to be tested."
        yield _warning("nothing_held_out", text, option="fit_where")
    if spec.threshold and spec.style != "audit" and not (spec.fit_where or spec.predict or spec.at):
        yield _warning(
            "threshold_unused",
            "The threshold was not used, because no rows were tested against the model.",
            Remedy("test the fitted rows", {"style": "audit"}),
            option="threshold",
        )


def _about_the_selection(
    analysis: LinearAnalysis, selection: Selection, plan: Plan
) -> Iterator[Notice]:
    if analysis.spec.blocks[0].method == "remove":
        text = "The first block removes terms, so they were entered first, as SPSS does."
        yield _note("entered_first", text)
    if selection.stopped == "cycle":
        text = "Stepping was stopped where it would have returned to an earlier model."
        yield _warning("stepping_cycle", text)
    if selection.stopped == "steps":
        text = f"Stepping was stopped at the limit of {count(plan.rules.max_steps, 'step')}."
        yield _warning("stepping_limit", text, option="max_steps")
    if dropped := _dropped_by_spss(analysis, plan):
        yield _note(
            "below_spss_tolerance",
            f"SPSS would have left out {series(dropped)}, because a tolerance falls below 0.0001. "
            "Every term that was asked for is fitted here.",
            Remedy("follow SPSS", {"tolerance": SPSS_TOLERANCE}),
            terms=dropped,
        )
    if analysis.spec.stepped and (analysis.size < FEWEST_ROWS or analysis.has_gaps):
        reason = (
            f"at least {FEWEST_ROWS} cases" if analysis.size < FEWEST_ROWS else "rows without gaps"
        )
        text = f"The selection was not cross-validated, which needs {reason}."
        yield _note("not_cross_validated", text)


def _about_the_jackknife(analysis: LinearAnalysis) -> Iterator[Notice]:
    found, decisive = analysis.jackknife, analysis.rows[analysis.diagnosis.decisive]
    if len(decisive):
        yield _note(
            "leverage_one",
            f"The model cannot be fitted without {row_list(decisive)} (leverage 1), so figures "
            "that leave a case out are undefined there, and so are PRESS and predicted R Square.",
            rows=decisive,
        )
    if len(zero := analysis.rows[found.actual == 0]):
        yield _note(
            "zero_response",
            f"The response is zero in {per_case(row_list(zero, 5), 'some rows')}, where a relative "
            "error is undefined. MMRE, MdMRE and PRED(25) use the other rows.",
            rows=zero,
        )
    if len(lost := np.setdiff1d(analysis.rows[np.isnan(found.estimate)], decisive, True)):
        yield _note(
            "jackknife_unbounded",
            f"The jackknife estimate for {row_list(lost, 5)} has no finite value once the "
            "transform is undone. MMRE, MdMRE, PRED(25) and MAE use the other rows.",
            rows=lost,
        )


def _left_out_columns(analysis: LinearAnalysis, selection: Selection) -> Iterator[Notice]:
    triangle, columns = analysis.fit.triangle, analysis.design.columns
    constant = [column for j, column in enumerate(columns) if not triangle.length[j]]
    if names := [column.name for column in constant if not _is_cell(column)]:
        subject = agree(len(names), "it never varies", "they never vary")
        text = f"Left out because {subject} in the rows used: {series(names)}."
        yield _warning("never_varies", text, terms=names)
    if names := [column.name for column in constant if _is_cell(column)]:
        text = f"Left out because no row has that combination of levels: {series(names)}."
        yield _warning("empty_cell", text, terms=names)
    refused = [j for j in selection.refused if triangle.length[j] and j not in analysis.fit.columns]
    for j in refused[:_MOST_NAMED]:
        projection = Projection.onto(triangle, selection.refused_by[j])
        if projection.df < 2:
            reason = "there are too few rows for another coefficient"
        elif projection.tolerance[j]:
            reason = (
                f"a tolerance would have fallen to {projection.min_tolerance[j]:.2g}, below the "
                f"limit of {analysis.rules.stepping_tolerance:g}"
            )
        else:
            parts = series(columns[i].name for i in projection.made_of(j)) or "the other terms"
            reason = (
                f"it can be calculated exactly from {parts}, so their separate coefficients "
                "cannot be told apart"
            )
        name = columns[j].name
        yield _warning("dependent_term", f"{name} was left out because {reason}.", terms=[name])
    if names := [columns[j].name for j in refused[_MOST_NAMED:]]:
        text = f"Also left out for depending on other terms: {series(names)}."
        yield _warning("dependent_term", text, terms=names)


def _is_cell(column: Predictor) -> bool:
    return len(column.parts) > 1 and all(len(coding.levels) > 1 for coding, _ in column.parts)


def _dropped_by_spss(analysis: LinearAnalysis, plan: Plan) -> list[str]:
    worst = max(step.fit.vif.max(initial=0) for step in analysis.steps)
    if plan.rules.forced_tolerance or worst < 1 / SPSS_TOLERANCE:
        return []
    strict = plan._replace(rules=plan.rules._replace(forced_tolerance=SPSS_TOLERANCE))
    fitted = {j for step in analysis.steps for j in step.fit.columns}
    refused = select(analysis.fit.triangle, strict).refused
    return [analysis.design.columns[j].name for j in refused if j in fitted]
