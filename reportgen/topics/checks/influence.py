"""Whether any row has an unusual hold over the result."""

from __future__ import annotations

import math

import numpy as np

from reportgen.document.charts import Axis, Chart, Panel, Rule
from reportgen.document.formats import Format
from reportgen.document.model import Figure, Table
from reportgen.messages import per_case
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.linear.diagnosis import COOK_LIMITS
from reportgen.topics.checks.wording import (
    RESIDUAL_AXIS,
    Wording,
    row_advice,
    sensitivity_table,
    without_sentence,
)
from reportgen.topics.cloud import WIDTH, Cloud
from reportgen.topics.phrases import case_names
from reportgen.words import agree, joined, sentence

NAME = "Influence"


def wording(analysis: LinearAnalysis) -> Wording:
    diagnosis, found, evidence = analysis.diagnosis, analysis.without_influential, []
    if len(diagnosis.decisive):
        evidence.append(f"Leverage is 1 in {case_names(analysis, diagnosis.decisive)}.")
    largest = {"Cook's distance": diagnosis.largest_cook, "leverage": diagnosis.largest_leverage}
    for name, (case, value) in largest.items():
        if math.isfinite(value) and case not in diagnosis.decisive:
            size = per_case(f" {Format('amount', 3, True).show(value)},")
            evidence.append(
                f"The largest {name} is{size} in {case_names(analysis, np.array([case]))}."
            )
    return Wording(
        joined(*evidence),
        "No single row has much hold over the result.",
        (
            f"{sentence(case_names(analysis, found.cases))} "
            f"{agree(len(found.cases), 'has', 'have')} "
            "an unusually strong hold over the result.",
            without_sentence(found),
        ),
        row_advice(analysis, found),
    )


def figures(analysis: LinearAnalysis, cloud: Cloud) -> list[Figure]:
    if not analysis.final.k:
        return []
    cases = analysis.checked_at(cloud.rows)
    by_leverage = [Rule("y", 0), *cloud.layers(cases.leverage, cases.std_residual)]
    by_row = cloud.layers(cases.row, cases.cooks_d)
    if (cases.cooks_d > COOK_LIMITS[0] / 2).any():
        by_row.insert(0, Rule("y", COOK_LIMITS[0], dashed=True))
    panels = [
        Panel(by_leverage, Axis("Leverage"), RESIDUAL_AXIS),
        Panel(by_row, Axis("Sheet row", kind="integer"), Axis("Cook's distance")),
    ]
    reading = "A case has a hold over the fit when it has both high leverage and a large residual."
    chart = Chart(panels, WIDTH, 50, 2)
    return [Figure("Leverage and Cook's Distance", chart, reading + cloud.caption)]


def _without(analysis: LinearAnalysis) -> Table | None:
    """The outliers have a table already."""
    found = analysis.diagnosis
    if set(found.outliers.tolist()) == set(found.influential.tolist()):
        return None
    return sensitivity_table(analysis, "Influential", analysis.without_influential)


TABLES = {"without_influential": _without}
