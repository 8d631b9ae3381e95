"""A linear model's predictions, with their intervals and their total."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from reportgen.arrays import Floats
from reportgen.design.coding import Coding
from reportgen.messages import Notice
from reportgen.models.inference import Inference
from reportgen.models.new_rows import FITTED, HELD_OUT, NewRows
from reportgen.models.predictions import Batch, PeriodTotal, Predictions, finite
from reportgen.stats.cases import basis_of
from reportgen.stats.prediction import estimates, obeys, total_of
from reportgen.stats.sample import Sample

if TYPE_CHECKING:
    from reportgen.models.linear.analysis import LinearAnalysis

_MEDIANS = Notice(
    "total_of_means",
    "Each row's prediction is a median, since the response is transformed back. The expected total "
    "adds the rows' means, so it is not the sum of their predictions.",
    "model",
)
_SINGLE_CASES = Notice(
    "runs_not_averaged",
    "Each row of the test period is one case, so its interval is that of one case.",
    "model",
)


def forecast(
    analysis: LinearAnalysis, parts: Sequence[NewRows], runs: int, inference: Inference
) -> Predictions:
    design, fit, spec = analysis.design, analysis.fit, analysis.spec
    response, solution, batch = design.response, analysis.solution, Batch(parts, analysis.codings)
    observed = finite(response.comparable(batch.observed))
    unweighted = ~(batch.weights > 0)
    weights = np.where(unweighted, solution.mean_weight, batch.weights)
    columns = [predictor.values(batch.encoded) for predictor in analysis.final.predictors]
    rows = Sample(columns, observed, weights=None, constant=fit.constant)
    # A row of the data is one case, whatever --future-runs says about rows to come.
    averaged = np.where(batch.come_from(HELD_OUT, FITTED), 1.0, runs)
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        basis, estimate, unseen = basis_of(fit, rows), estimates(fit, rows), np.zeros(rows.n, bool)
        for dependence in solution.dependences:
            own = np.asarray(design.columns[dependence.column].values(batch.encoded), float)
            unseen |= ~obeys(fit, dependence, rows, own)
        estimate[unseen] = np.nan
        predicted, error = finite(response.restore(estimate)), inference.error(basis)
        mean_low, mean_high = _interval(response, estimate, inference.critical * error)
        error = np.hypot(error, fit.s / np.sqrt(averaged * weights))
        low, high = _interval(response, estimate, inference.critical * error)
        remote = np.einsum("ij,ij->j", basis, basis) > solution.most_leverage

    known = ~np.isnan(predicted)
    batch.note(unseen, "The fitted rows do not have this combination of levels.")
    batch.note(~known, f"The estimate of {response.piece.column} has no finite value.")
    batch.note(np.isnan(low) | np.isnan(high), "The interval is unbounded on one side.")
    for column, mask in batch.beyond.items():
        batch.note(mask, f"{column} is outside the fitted range.")
    batch.note(remote, "An unusual combination of values.")
    if spec.weights:
        batch.note(unweighted, "The interval assumes the average weight.")

    total, notices = None, []
    if (added := batch.in_total(known, observed)).any():
        with np.errstate(over="ignore", invalid="ignore"):
            found = total_of(
                fit,
                estimate=estimate[added],
                basis=basis[:, added],
                weights=weights[added],
                error=inference.error,
                t=inference.critical,
                restore=response.restore,
                lognormal=response.piece.functions[:1] in (("log",), ("log10",)),
            )
        if np.isfinite(found).all():
            actual = float(observed[added].sum())
            total = PeriodTotal(int(added.sum()), *found, actual, spec.threshold)
    if total and response.reversible and response.is_bent:
        notices.append(_MEDIANS)
    if runs > 1 and batch.come_from(HELD_OUT).any():
        notices.append(_SINGLE_CASES)
    return Predictions(
        sources=batch.sources,
        rows=batch.rows,
        labels=batch.labels,
        observed=observed,
        predicted=predicted,
        mean_low=mean_low,
        mean_high=mean_high,
        low=low,
        high=high,
        extrapolated=known & np.logical_or.reduce([remote, *batch.beyond.values()]),
        notes=batch.notes.tolist(),
        total=total,
        confidence=spec.confidence,
        threshold=spec.threshold,
        notices=tuple(notices),
    )


def _interval(response: Coding, estimate: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """A decreasing transform, such as a reciprocal, swaps the limits."""
    one, other = (response.restore(estimate + sign * margin) for sign in (-1, 1))
    return finite(np.minimum(one, other)), finite(np.maximum(one, other))
