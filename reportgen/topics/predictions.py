"""Predictions, and the total for the period."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.arrays import Bools
from reportgen.design.confidential import FEWEST_CASES
from reportgen.document.formats import DECIMAL, FLAG, INTEGER, ROW, TEXT, Format, rounded, units_of
from reportgen.document.model import Note, Table
from reportgen.messages import per_case
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.new_rows import AT
from reportgen.models.predictions import Predictions
from reportgen.topics.columns import Field, excerpt, table, when_true
from reportgen.topics.errors import errors_name
from reportgen.topics.phrases import confidence_text, response_label
from reportgen.words import agree, count, joined, number_text, series

MOST_SHOWN = 24
ROUNDING = "Figures are rounded, so a difference may be one out in its last digit."


def own_units(analysis: LinearAnalysis) -> Format:
    """Decimals that suit the response's typical error."""
    return units_of([analysis.jackknife.mae or analysis.description.response.sd], 3)


def threshold_text(found: Predictions) -> str:
    size, is_share = found.threshold or (0, False)
    return f"{number_text(100 * size)}%" if is_share else rounded(size)


def row_name(found: Predictions, at: int) -> str:
    row = f"row {found.rows[at]}"
    return per_case(found.labels[at] or row, row)


def tested_rows(analysis: LinearAnalysis, found: Predictions) -> str:
    """How many of the rows with an actual value are exceptions, and which are the largest."""
    if not found.is_tested.any():
        return "No row could be tested against the model."
    at, rule = found.exceptions, f"outside the {confidence_text(analysis)} interval"
    if found.threshold:
        rule += f" or more than {threshold_text(found)} from expectation"
    opening = f"Of {count(int(found.is_tested.sum()), 'row')} tested against the model,"
    if not len(at):
        return f"{opening} none is {rule}."
    names = series(row_name(found, i) for i in at[:3])
    which = f", most of all {names}" if len(at) > 3 else f": {names}"
    return f"{opening} {len(at):,} {agree(len(at), 'is', 'are')} {rule}{which}."


def _reading(analysis: LinearAnalysis, found: Predictions) -> str:
    show, runs, y = own_units(analysis).show, analysis.spec.future_runs, response_label(analysis)
    known, tested = found.is_known, found.is_tested
    opening = f"The model predicts {y} for {count(int(known.sum()), 'row')}."
    if len(known) == 1 and np.isfinite(found.predicted + found.low + found.high)[0]:
        future = "one future case" if runs == 1 else f"the mean of {runs} future cases"
        opening = (
            f"The model predicts {show(found.predicted[0])} for {y}; the "
            f"{confidence_text(analysis)} "
            f"interval for {future} runs from {show(found.low[0])} to {show(found.high[0])}."
        )
    beyond, failed = int(found.extrapolated.sum()), int((~known).sum())
    return joined(
        (len(known) == 1 or not tested.all()) and opening,
        tested.any() and tested_rows(analysis, found),
        beyond
        and f"The model may not hold for {count(beyond, 'row')} beyond the data that it was "
        "fitted on.",
        failed and f"{count(failed, 'row')} could not be predicted.",
    )


def _where(mask: Bools, values: Any) -> list[Any]:
    return [v if keep else None for v, keep in zip(values.tolist(), mask.tolist(), strict=True)]


def _is_transformed(analysis: LinearAnalysis) -> bool:
    return analysis.design.response.is_bent and analysis.design.response.reversible


def _error_notes(analysis: LinearAnalysis) -> list[Note]:
    if analysis.inference.is_ordinary:
        return []
    if analysis.forecasting.is_ordinary:
        text = "With ordinary errors, as in SPSS: cases are taken to scatter independently, and "
        return [Note(f"{text}equally widely", "low")]
    text = (
        f"The uncertainty of the model comes from its {errors_name(analysis)}. Single cases are "
        "still taken to scatter independently, and equally widely"
    )
    return [Note(text, "low")]


def predictions_table(analysis: LinearAnalysis, found: Predictions) -> Table:
    units, spec, tested = own_units(analysis), analysis.spec, found.is_tested
    runs = "One Case" if spec.future_runs == 1 else f"the Mean of {spec.future_runs} Cases"
    mean, case = (f"{confidence_text(analysis)} Interval for {of}" for of in ("the Mean", runs))
    recorded, is_forecast = ~np.isnan(found.observed), not tested.all()
    fields = [
        Field("row", "Row", ROW, "The row's number in its own sheet.", of="rows", stub=True,
              printed=any(found.rows)),
        Field("source", "From", TEXT, "Where the row came from.", of="sources",
              printed=len(set(found.sources)) > 1),
        Field("id", "Values" if AT in found.sources else ", ".join(spec.id) or "Name", TEXT,
              "What names the row.", of=[label or None for label in found.labels], stub=True,
              printed=any(found.labels)),
        Field("predicted", "Expected" if tested.any() else "Predicted", units,
              "The model's estimate, in the response's own units."),
        Field("mean_low", "Lower", units, "The low end for the average of all cases with these "
              "values.", mean, printed=is_forecast),
        Field("mean_high", "Upper", units, "The high end for the average of all cases with these "
              "values.", mean, printed=is_forecast),
        Field("low", "Lower", units, "The low end for what will be observed.", case),
        Field("high", "Upper", units, "The high end for what will be observed.", case),
    ]  # fmt: skip
    if recorded.any():
        fields += [
            Field("observed", "Actual", units, "The value that was recorded.",
                  of=_where(recorded, found.observed)),
            Field("difference", "Difference", units, "Actual minus expected.",
                  of=_where(tested, found.difference)),
            Field("outside", "Outside Interval", FLAG, "Whether the actual value lies outside its "
                  "interval.", of=_where(tested, found.outside), highlights=when_true("problem")),
        ]  # fmt: skip
    if recorded.any() and found.threshold:
        fields += [
            Field("above_threshold", "Above Threshold", FLAG,
                  f"Whether the difference is larger than {threshold_text(found)} either way.",
                  of=_where(tested, found.above_threshold), highlights=when_true("problem")),
        ]  # fmt: skip
    fields += [
        Field("extrapolated", "Beyond Data", FLAG, "Whether the row is outside a predictor's "
              "fitted range, or has more leverage than any fitted row.",
              of=_where(found.is_known, found.extrapolated), highlights=when_true("caution")),
        Field("note", "Note", TEXT, "Why a row is flagged, or cannot be predicted.",
              of=[note or None for note in found.notes], printed=False),
    ]  # fmt: skip
    is_usual = ~(found.outside | found.above_threshold)
    priority = np.lexsort((-np.nan_to_num(np.abs(found.difference)), is_usual))
    shown, notes = np.sort(priority[:MOST_SHOWN]).tolist(), []
    if _is_transformed(analysis):
        text = (
            f"Transformed back from {analysis.dependent}, so the estimate is a median, not a mean"
        )
        notes.append(Note(text, "predicted"))
    notes += _error_notes(analysis)
    notes += [
        Note(found.notes[i].rstrip("."), "extrapolated" if found.is_known[i] else "predicted", i)
        for i in shown
        if found.notes[i]
    ]
    which = "largest differences" if tested.any() else "first rows"
    return table(
        "Actual and Expected Values" if tested.any() else "Predictions",
        found,
        fields,
        _reading(analysis, found),
        notes,
        legend=ROUNDING if tested.any() else "",
        sheet="Predictions",
        per_case=True,
        **excerpt(shown, f"Only the {MOST_SHOWN} {which} are shown."),
    )


def _predictions(analysis: LinearAnalysis) -> Table | None:
    """The points that the user typed are nobody's values."""
    if (found := analysis.predictions) is None:
        return None
    typed = found.typed
    instead = replace(predictions_table(analysis, typed), per_case=False) if typed.rows else None
    return replace(predictions_table(analysis, found), instead=instead)


def _total(analysis: LinearAnalysis) -> Table | None:
    if not analysis.predictions or not (total := analysis.predictions.total):
        return None
    units, group = own_units(analysis), f"{confidence_text(analysis)} Interval"
    reading = (
        f"For {count(total.n, 'row')} in all, the model expects {units.show(total.predicted)} "
        f"({units.show(total.low)} to {units.show(total.high)})."
    )
    if total.is_tested:
        reading += (
            f" The actual total, {units.show(total.observed)}, is "
            f"{'higher' if total.difference > 0 else 'lower'} and lies "
            f"{'outside' if total.outside else 'inside'} that interval."
        )
    if total.is_tested and total.threshold:
        reading += (
            f" The difference is {'above' if total.above_threshold else 'within'} the threshold "
            f"of {rounded(total.threshold)}."
        )
    fields = [
        Field("n", "Rows", INTEGER, "The rows in the total."),
        Field("predicted", "Expected", units, "The total that the model expects."),
        Field("low", "Lower", units, "The low end of the total's own interval, which is not the "
              "sum of the rows' intervals.", group),
        Field("high", "Upper", units, "The high end of the total's own interval.", group),
        Field("observed", "Actual", units, "The total that was recorded.", printed=total.is_tested),
        total.is_tested and Field("difference", "Difference", units, "Actual minus expected."),
        total.is_tested and Field("outside", "Outside Interval", FLAG, "Whether the actual total "
                                  "lies outside its interval.", highlights=when_true("problem")),
        Field("autocorrelation", "Autocorrelation", DECIMAL, "The lag-1 correlation of the errors "
              "that the interval allows for.", of=[total.streaks and total.streaks.rho],
              printed=False),
    ]  # fmt: skip
    notes = _error_notes(analysis)
    if _is_transformed(analysis):
        text = (
            "The sum of the rows' means, which differ from the medians shown for single rows; the "
            "interval is approximate"
        )
        notes.insert(0, Note(text, "predicted"))
    return table(
        "Total for the Period",
        [total],
        fields,
        reading,
        notes,
        legend=ROUNDING if total.is_tested else "",
        sheet="Total",
        per_case=total.n < FEWEST_CASES,
    )


TABLES = {"predictions": _predictions, "prediction_total": _total}
