"""A logistic model's chances for other rows, and how well they match what happened there."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import expit

from reportgen.models.inference import Inference
from reportgen.models.new_rows import NewRows
from reportgen.models.predictions import Batch, PeriodTotal, Predictions, Threshold
from reportgen.models.quantity import Quantity
from reportgen.models.timeline import timeline_of
from reportgen.stats.logistic.ranking import Classification, Ranking
from reportgen.stats.prediction import obeys
from reportgen.stats.sample import Sample

if TYPE_CHECKING:
    from reportgen.models.logistic.analysis import LogisticAnalysis


class Trial(NamedTuple):
    """The chances against the outcomes of rows that have both. `n` counts their cases."""

    n: float
    events: float
    expected: float
    brier: float
    ranking: Ranking
    classification: Classification

    @property
    def auc(self) -> float:
        return self.ranking.auc

    @classmethod
    def of(cls, ranking: Ranking, cut: float) -> Trial:
        found, chances = ranking.classified(cut), ranking.chances
        misses = ranking.events @ (1 - chances) ** 2 + ranking.others @ chances**2
        n, events = sum(found), sum(found[2:])
        return cls(n, events, float(ranking.counts @ chances), float(misses / n), ranking, found)


def trial_of(found: Predictions, cut: float) -> Trial | None:
    if not (at := found.is_tested).any():
        return None
    return Trial.of(Ranking.of(found.estimate[at], found.observed[at], found.frequencies[at]), cut)


def forecast(
    analysis: LogisticAnalysis, parts: Sequence[NewRows], inference: Inference
) -> Predictions:
    """An outcome is 0 or 1, so the only interval is that of the chance."""
    design, fit, spec = analysis.design, analysis.fit, analysis.spec
    batch = Batch(parts, analysis.codings)
    observed = design.response.encode(batch.observed)
    columns = [predictor.values(batch.encoded) for predictor in analysis.final.predictors]
    rows, unseen = (
        Sample(columns, observed, None, design.sample.constant),
        np.zeros(len(observed), bool),
    )
    with np.errstate(over="ignore", invalid="ignore"):
        centred = fit.rows(rows)
        x = rows.block(slice(None))[1 - rows.constant : -1]
        for dependence in analysis.solution.dependences:
            own = np.asarray(design.columns[dependence.column].values(batch.encoded), float)
            unseen |= ~obeys(fit.plain, dependence, rows, own)
        is_sure = analysis.ordinary.is_blind(x.T)
        estimate = np.where(unseen, np.nan, fit.centred @ centred)
        basis = inference.frame.T @ x
        margin = np.where(
            inference.is_blind(x.T), np.nan, inference.critical * inference.error(basis)
        )
    predicted, low, high = (expit(estimate + side * np.nan_to_num(margin)) for side in (0, -1, 1))
    low, high = (np.where(np.isnan(margin), np.nan, own) for own in (low, high))
    known = ~np.isnan(predicted)
    batch.note(unseen, "The fitted rows do not have this combination of levels.")
    batch.note(is_sure, "Every fitted row like this had the same outcome, so there is no range.")
    for column, mask in batch.beyond.items():
        batch.note(mask, f"{design.dataset[column].title} is outside the fitted range.")

    timeline, positions = timeline_of(design, spec), batch.positions_in(design.dataset.rows)
    times = np.ones(rows.n)  # a row from elsewhere is one case
    if spec.frequency:
        times = np.where(positions < 0, 1, design.dataset[spec.frequency].values[positions])
    added, threshold, total = batch.in_total(known, observed), Threshold.typed(spec.threshold), None
    if added.any():
        variance, size = (times * predicted * (1 - predicted))[added], times[added].sum()
        shared = inference.error(basis[:, added] @ variance[:, None])[0]
        sd, expected = (
            math.hypot(shared, variance.sum() ** 0.5),
            float(times[added] @ predicted[added]),
        )
        limits = np.clip(expected + np.array([-1, 1]) * inference.critical * sd, 0, size).tolist()
        actual = float(times[added] @ observed[added])
        allowed = threshold and float(threshold.at(expected))
        total = PeriodTotal(int(added.sum()), expected, limits[0], limits[1], actual, allowed, sd)
    periods, units = timeline.places(positions)
    return Predictions(
        sources=batch.sources,
        rows=batch.rows,
        labels=batch.labels,
        observed=observed,
        predicted=predicted,
        mean_low=low,
        mean_high=high,
        low=low,
        high=high,
        extrapolated=known & np.logical_or.reduce([is_sure, *batch.beyond.values()]),
        notes=batch.notes.tolist(),
        chance=np.zeros(rows.n),
        mean=predicted,
        estimate=estimate,
        residual=observed - predicted,
        inputs=batch.inputs,
        encoded=batch.encoded,
        weights=np.ones(rows.n),
        frequencies=times,
        positions=positions,
        periods=periods,
        units=units,
        in_total=added,
        total=total,
        subtotals=(),
        timeline=timeline,
        quantity=Quantity(True, True, 0, 0, 1),
        confidence=spec.confidence,
        threshold=threshold,
        named_by=parts[-1].named_by,
    )
