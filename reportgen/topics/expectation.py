"""Actual values against expectation: the exceptions, the precision of the test, and its chart."""

from __future__ import annotations

import math

import numpy as np

from reportgen.document.charts import Axis, Band, Chart, Labels, Layer, Line, Panel, Points
from reportgen.document.formats import rounded
from reportgen.document.model import Column, Facts, Figure, Paragraph, Table
from reportgen.document.text import bold
from reportgen.messages import disclosed, per_case
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.new_rows import HELD_OUT
from reportgen.models.predictions import Predictions
from reportgen.topics.cloud import MOST_POINTS, WIDTH, density
from reportgen.topics.phrases import confidence_text, elsewhere, percent, r_text, response_label
from reportgen.topics.predictions import (
    ROUNDING,
    own_units,
    predictions_table,
    row_name,
    threshold_text,
)
from reportgen.words import agree, count, joined, row_list

MOST_EXCEPTIONS = 40


def exceptions_table(analysis: LinearAnalysis) -> Table | None:
    found = analysis.tested
    if not len(at := found.exceptions):
        return None
    worst = np.sort(at[:MOST_EXCEPTIONS])
    listed = predictions_table(analysis, found.take(worst))
    by_key = {column.key: column for column in listed.columns}
    order = ("row", "id", "observed", "predicted", "difference", "outside", "above_threshold")
    is_cut = len(at) > len(worst)
    return Table(
        "exceptions",
        "Exceptions to Be Explained",
        [
            *(by_key[key] for key in order if key in by_key),
            Column("explanation", "Explanation and Evidence", [""] * len(worst)),
        ],
        joined(
            "Write the explanation of each exception beside it.",
            is_cut and f"The {len(worst)} largest of {len(at):,} are listed.",
            is_cut and not found.are_fitted and elsewhere(),
        ),
        [note._replace(column="predicted") for note in listed.notes if note.column != "low"],
        legend=ROUNDING,
        per_case=True,
    )


def untested_warning(found: Predictions) -> Paragraph | None:
    if not len(at := found.untested):
        return None
    reasons = dict.fromkeys("No actual value." if found.is_known[i] else found.notes[i] for i in at)
    rows = row_list(sorted(found.rows[i] or 0 for i in at))
    why = per_case(f" {' '.join(list(reasons)[:3])}")
    return Paragraph(
        f"{bold(count(len(at), 'row') + ' could not be tested')} ({rows}).{why}", "warning"
    )


def precision_facts(analysis: LinearAnalysis) -> Facts:
    scale = f" of {analysis.dependent}" if analysis.design.response.is_bent else ""
    facts = [
        (r_text(analysis.final.r2), f"R Square{scale}"),
        (rounded(analysis.rmse), "root mean square error (RMSE)"),
    ]
    if math.isfinite(analysis.cv_rmse):
        facts.append((percent(analysis.cv_rmse), "CV(RMSE): the RMSE over the mean"))
    if math.isfinite(margin := analysis.tested.typical_margin):
        caption = f"typical {confidence_text(analysis)} interval for a row"
        facts.append((f"±{own_units(analysis).show(margin)}", caption))
    return Facts(facts)


def imprecision_warning(analysis: LinearAnalysis) -> Paragraph | None:
    found = analysis.tested
    if not found.threshold or not (
        wide := int(((found.high - found.low) / 2 > found.allowed)[found.is_tested].sum())
    ):
        return None
    return Paragraph(
        f"{bold('The expectation is less precise than the threshold.')} For {wide:,} of "
        f"{count(len(found.margins), 'row')} the interval reaches further than "
        f"{threshold_text(found)} from the expected value (typically "
        f"±{own_units(analysis).show(found.typical_margin)}), so a misstatement of that size could "
        "lie inside it.",
        "warning",
    )


def blunt_total_warning(analysis: LinearAnalysis) -> Paragraph | None:
    total = analysis.tested.total
    if not (total and total.threshold and total.margin > total.threshold):
        return None
    return Paragraph(
        f"The total's interval is about ±{own_units(analysis).show(total.margin)}, so a "
        "misstatement of the total as large as the threshold could go unseen.",
        "warning",
    )


def limitations(found: Predictions) -> list[str]:
    by_chance = found.outside_by_chance
    texts = [
        "An exception is a difference to look into, not evidence of error. A row inside its "
        "interval may still be misstated.",
        f"By chance alone, about {100 - found.confidence:.3g} in 100 correct rows fall outside the "
        f"interval, which here would be {rounded(by_chance, 2 if by_chance > 1 else 1)}.",
        "The expectation is only as reliable as the data behind it, which this report did "
        "not verify.",
        "The rows tested are those that the model was fitted on, so a misstatement pulls the "
        "expectation towards itself."
        if found.are_fitted
        else "The test assumes that the relationship in the fitted rows still holds.",
    ]
    if beyond := int((found.extrapolated & found.is_tested).sum()):
        texts.append(
            f"{count(beyond, 'tested row')} {agree(beyond, 'lies', 'lie')} beyond the fitted "
            "data, where the expectation is less sure."
        )
    return texts


def expectation_figure(analysis: LinearAnalysis, found: Predictions) -> Figure | None:
    """The rows that have both an actual and an expected value, in their order."""
    if len(at := np.flatnonzero(found.is_tested)) < 2:
        return None
    x, actual, y = np.arange(len(at), dtype=float), found.observed[at], response_label(analysis)
    worst, interval = (
        np.searchsorted(at, found.exceptions[:200]),
        f"{confidence_text(analysis)} interval",
    )

    def name(i: int) -> str:
        return disclosed(row_name(found, at[i]))

    order = analysis.order
    is_sequence = HELD_OUT in found.sources if order is None else bool((np.diff(order) > 0).all())
    if len(at) <= 150 and is_sequence:
        every = -(-len(at) // 6)
        axis = Axis("", [(i, name(i)) for i in range(0, len(at), every)], (-0.7, len(at) - 0.3))
        along = np.arange(len(at))
    else:  # too many to follow one by one, or in no order
        x, axis = found.predicted[at], Axis(f"Expected {y}")
        along = np.argsort(x)[np.linspace(0, len(at) - 1, min(len(at), 150)).astype(int)]
    usual = np.setdiff1d(np.arange(len(at)), worst)
    layers: list[Layer] = [
        Band(x[along], found.low[at[along]], found.high[at[along]], label=interval),
        Points(x[usual], actual[usual], label="Actual")
        if len(at) <= MOST_POINTS
        else density(x, actual),
        Line(x[along], found.predicted[at[along]], label="Expected"),
    ]
    if len(worst):
        layers.append(Points(x[worst], actual[worst], "alert", "Exception"))
        layers.append(Labels(x[worst[:6]], actual[worst[:6]], [name(i) for i in worst[:6]]))
    return Figure(
        f"Actual Against Expected {y}",
        Chart([Panel(layers, axis, Axis(y))], WIDTH, 66),
        f"{len(at) - int(found.outside[at].sum()):,} of {len(at):,} actual values lie inside "
        f"the {interval}.",
    )
