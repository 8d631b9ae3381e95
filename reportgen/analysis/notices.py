"""Notices about what happened in the fitting."""

import numpy as np

from reportgen.analysis.result import Analysis
from reportgen.design.coding import Column
from reportgen.messages import Notice
from reportgen.stats.projection import Projection
from reportgen.stats.selection import SPSS_TOLERANCE, Plan, Selection, select
from reportgen.stats.validation import FEWEST_ROWS
from reportgen.words import agree, count, row_list, series

_MOST_NAMED = 8


def model_notices(analysis: Analysis, selection: Selection, plan: Plan) -> list[Notice]:
    fit, spec = analysis.fit, analysis.spec
    warnings = _left_out_columns(analysis, selection)
    notes = []
    if not fit.k:
        model = "the mean" if fit.constant else "zero"
        reason = "qualified for" if analysis.stepped else "is in"
        notes.append(f"No predictor {reason} the final model, so {model} is the model.")
    if fit.perfect:
        notes.append(
            "The fit is perfect: every residual is zero, to rounding. Standard errors are zero, "
            "and t, F, p and the tests of residuals are undefined."
        )
    if not fit.constant:
        warnings.append(
            "The model is forced through zero, so the share of variation that it accounts for (R "
            "Square) is measured about zero, not about the mean. It cannot be compared with that "
            "of a model that has a constant."
        )
    if spec.fit_where and not len(analysis.design.held_out):
        warnings.append(f"Every row meets {series(spec.fit_where)}, so none was left to be tested.")
    if spec.threshold and spec.style != "audit" and not (spec.fit_where or spec.predict or spec.at):
        warnings.append(
            "--threshold was not used. It needs --fit-where, --predict or --style audit."
        )
    if spec.blocks[0].method == "remove":
        notes.append("The first block removes terms, so they were entered first, as SPSS does.")
    if selection.stopped == "cycle":
        warnings.append("Stepping was stopped where it would have returned to an earlier model.")
    if selection.stopped == "steps":
        warnings.append(
            f"Stepping was stopped at the limit of {count(plan.rules.max_steps, 'step')}."
        )
    if dropped := _dropped_by_spss(analysis, plan):
        notes.append(
            f"SPSS would have left out {series(dropped)}, because a tolerance falls below 0.0001. "
            "Every term that was asked for is fitted here; add --tolerance 0.0001 to follow SPSS."
        )
    if (decisive := analysis.diagnosis.cases.decisive).any():
        notes.append(
            f"The model cannot be fitted without {row_list(analysis.rows[decisive])} (leverage 1), "
            "so figures that leave a case out are undefined there, and so are PRESS and predicted "
            f"R Square{' and the HC3 errors' if spec.robust == 'hc3' else ''}."
        )
    if (zero := analysis.jackknife.actual == 0).any():
        notes.append(
            f"The response is zero in {row_list(analysis.rows[zero], 5)}, where a relative error "
            "is undefined. MMRE, MdMRE and PRED(25) use the other rows."
        )
    lost = np.isnan(analysis.jackknife.estimate) & ~decisive
    if lost.any():
        notes.append(
            f"The jackknife estimate for {row_list(analysis.rows[lost], 5)} has no finite value "
            "once the transform is undone. MMRE, MdMRE, PRED(25) and MAE use the other rows."
        )
    if analysis.stepped and not analysis.cross_validation:
        reason = f"at least {FEWEST_ROWS} rows" if analysis.n < FEWEST_ROWS else "rows without gaps"
        notes.append(f"The selection was not cross-validated, which needs {reason}.")
    notices = [Notice("model", text, "model", warning=True) for text in warnings]
    return notices + [Notice("model", text, "model") for text in notes]


def _left_out_columns(analysis: Analysis, selection: Selection) -> list[str]:
    triangle, columns = analysis.fit.triangle, analysis.design.columns
    constant = [column for j, column in enumerate(columns) if not triangle.length[j]]
    empty = [column.name for column in constant if _is_cell(column)]
    texts = []
    if names := [column.name for column in constant if not _is_cell(column)]:
        subject = agree(len(names), "it never varies", "they never vary")
        texts.append(f"Left out because {subject} in the rows used: {series(names)}.")
    if empty:
        texts.append(f"Left out because no row has that combination of levels: {series(empty)}.")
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
        texts.append(f"{columns[j].name} was left out because {reason}.")
    if refused[_MOST_NAMED:]:
        others = series(columns[j].name for j in refused[_MOST_NAMED:])
        texts.append(f"Also left out for depending on other terms: {others}.")
    return texts


def _is_cell(column: Column) -> bool:
    return len(column.parts) > 1 and all(len(coding.levels) > 1 for coding, _ in column.parts)


def _dropped_by_spss(analysis: Analysis, plan: Plan) -> list[str]:
    worst = max(step.fit.vif.max(initial=0) for step in analysis.steps)
    if plan.rules.forced_tolerance or worst < 1 / SPSS_TOLERANCE:
        return []
    strict = plan._replace(rules=plan.rules._replace(forced_tolerance=SPSS_TOLERANCE))
    fitted = {j for step in analysis.steps for j in step.fit.columns}
    refused = select(analysis.fit.triangle, strict).refused
    return [analysis.design.columns[j].name for j in refused if j in fitted]
