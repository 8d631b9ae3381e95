"""The test of several groups as one: their rows together, a subtotal for each, and one total."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.predictions import PeriodTotal, Predictions
from reportgen.stats.prediction import sd_of_sum


def combined(groups: Sequence[LinearAnalysis]) -> Predictions:
    """The groups' tested rows, with each group as a unit. Inputs stay with each group's model."""
    parts = [analysis.tested for analysis in groups]
    stacked: dict[str, Any] = {
        name: [value for part in parts for value in getattr(part, name)]
        if isinstance(values, list)
        else np.concatenate([getattr(part, name) for part in parts])
        for name, values in parts[0].by_row.items()
    }
    stacked["units"] = [analysis.group for analysis in groups for _ in analysis.tested.rows]
    totals = [(analysis, total) for analysis in groups if (total := analysis.tested.total)]
    by = groups[0].design.dataset[groups[0].spec.by or ""].as_levels
    whole = replace(
        parts[0],
        **stacked,
        inputs={},
        encoded={},
        subtotals=tuple((analysis.group, total) for analysis, total in totals),
        timeline=parts[0].timeline._replace(unit=by),
    )
    return replace(whole, total=_sum(totals, whole) if totals else None)


def _sum(totals: Sequence[tuple[LinearAnalysis, PeriodTotal]], whole: Predictions) -> PeriodTotal:
    """Groups that erred alike in the fitted periods are taken to do so in the tested ones."""
    groups, own = zip(*totals, strict=True)
    sds = np.array([total.sd for total in own])
    sd = float(np.hypot.reduce(sds))
    if whole.timeline.time or any(total.streaks for total in own):
        periods = [a.tested.timeline.periods(a.positions) for a in groups]
        sd = max(sd, sd_of_sum(sds, [a.cases.weighted_residual for a in groups], periods))
    critical = float(np.average([a.forecasting.critical for a in groups], weights=sds + 1e-300))
    expected, margin = sum(total.predicted for total in own), critical * sd
    return PeriodTotal(
        n=sum(total.n for total in own),
        predicted=expected,
        low=expected - margin,
        high=expected + margin,
        observed=sum(total.observed for total in own),
        threshold=whole.threshold and float(whole.threshold.at(expected)),
        sd=sd,
    )
