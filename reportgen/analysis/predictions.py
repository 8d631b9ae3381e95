"""Predicting rows that the fit did not use: typed points, another file, and held-out rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.analysis.new_rows import (
    AT,
    BLANK,
    FILE,
    FITTED,
    HELD_OUT,
    NewData,
    NewRows,
    rows_of,
    typed_point,
)
from reportgen.arrays import Bools, Floats, Ints
from reportgen.design.build import Design
from reportgen.messages import Notice
from reportgen.request.spec import Spec
from reportgen.request.terms import Piece
from reportgen.stats.cases import Cases
from reportgen.stats.fit import Fit
from reportgen.stats.prediction import Forecast, Total, estimable, forecast, total_of
from reportgen.stats.sample import Sample

__all__ = [
    "AT",
    "BLANK",
    "FILE",
    "FITTED",
    "HELD_OUT",
    "Predictions",
    "predict",
    "predict_data",
    "requested_predictions",
    "rows_of",
]


@dataclass(frozen=True)
class Predictions:
    """In the response's own units. A row that cannot be predicted has NaN and a note.

    So has a limit that is infinite once the response's transform is undone.
    """

    sources: list[str]
    rows: list[int | None]
    labels: list[str]
    observed: Floats
    predicted: Floats
    mean_low: Floats
    mean_high: Floats
    low: Floats
    high: Floats
    extrapolated: Bools
    notes: list[str]
    in_total: Bools
    total: Total | None
    notices: tuple[Notice, ...] = ()

    def take(self, at: Ints) -> Predictions:
        """Some of the rows. The total stays that of them all."""
        chosen: dict[str, Any] = {
            name: [values[i] for i in at] if isinstance(values, list) else values[at]
            for name, values in vars(self).items()
            if isinstance(values, list | np.ndarray)
        }
        return replace(self, **chosen)

    @property
    def difference(self) -> Floats:
        return self.observed - self.predicted

    @property
    def outside(self) -> Bools:
        return (self.observed < self.low) | (self.observed > self.high)

    @property
    def observed_total(self) -> float:
        return float(self.observed[self.in_total].sum())


def requested_predictions(
    design: Design, cases: Cases, spec: Spec, file: NewData | None
) -> Predictions | None:
    """For --at, the rows with a blank response, the test period and `file`, in that order."""
    codings = design.codings(cases.fit.columns)
    batches = [rows for point in spec.at if (rows := typed_point(point, design, codings, spec))]
    blank = design.unanswered
    for coding in codings.values():
        blank = blank[~np.isnan(coding.variable.values[blank])]
    sources = [(BLANK, design.dataset, blank), (HELD_OUT, design.dataset, design.held_out)]
    if file:
        dataset = file.dataset(design, codings)
        sources.append((FILE, dataset, file.positions(dataset, design)))
    for source, dataset, positions in sources:
        if len(positions):
            batches.append(rows_of(dataset, positions, source, design, codings, spec))
    return predict(batches, design, cases, spec) if batches else None


def predict_data(
    data: Any, design: Design, cases: Cases, spec: Spec, before: Sequence[NewRows] = ()
) -> Predictions:
    """Predictions for each row of a path or DataFrame, after those for `before`."""
    codings, file = design.codings(cases.fit.columns), NewData(data, spec)
    dataset = file.dataset(design, codings)
    batch = rows_of(dataset, file.positions(dataset, design), FILE, design, codings, spec)
    found = predict([*before, batch], design, cases, spec)
    return replace(found, notices=(*found.notices, *file.notices()))


class _Notes:
    """One note for each row: the first that applies."""

    def __init__(self, batches: Sequence[NewRows]) -> None:
        self.texts = np.full(sum(len(batch.rows) for batch in batches), "", object)
        self.free = np.ones(len(self.texts), bool)
        start = 0
        for batch in batches:
            at = start + np.array(list(batch.notes), int)
            self.texts[at], self.free[at] = list(batch.notes.values()), False
            start += len(batch.rows)

    def add(self, rows: Bools, text: str) -> None:
        self.texts[rows & self.free] = text
        self.free &= ~rows


def predict(batches: Sequence[NewRows], design: Design, cases: Cases, spec: Spec) -> Predictions:
    fit, response, notes = cases.fit, design.response, _Notes(batches)
    sizes = [len(batch.rows) for batch in batches]

    def come_from(*sources: str) -> Bools:
        return np.repeat([batch.source in sources for batch in batches], sizes)

    encoded, beyond = _encode(batches, design, fit, notes)
    observed = _finite(response.comparable(np.concatenate([batch.observed for batch in batches])))
    weights = np.concatenate([batch.weights for batch in batches])
    unweighted = ~(weights > 0)
    weights[unweighted] = fit.triangle.weight / fit.triangle.n
    columns = [design.columns[j].values(encoded) for j in fit.columns]
    rows = Sample(columns, observed, weights=None, constant=fit.constant)
    # A row of the data is one case, whatever --future-runs says about rows to come.
    runs = np.where(come_from(HELD_OUT, FITTED), 1.0, spec.future_runs)
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        found = forecast(fit, rows, weights, runs, spec.confidence)
        unseen = ~_estimable(design, fit, rows, encoded)
        found.estimate[unseen] = np.nan
        predicted = _finite(response.restore(found.estimate))
        mean_low, mean_high = _interval(design, found.estimate, found.mean_margin)
        low, high = _interval(design, found.estimate, found.margin)

    known = ~np.isnan(predicted)
    fitted_weights = 1 if cases.sample.weights is None else cases.sample.weights
    remote = found.leverage > (cases.leverage / fitted_weights).max() * (1 + 1e-9)
    notes.add(unseen, "The fitted rows do not have this combination of levels.")
    notes.add(~known, f"The estimate of {response.piece.column} has no finite value.")
    notes.add(np.isnan(low) | np.isnan(high), "The interval is unbounded on one side.")
    for column, mask in beyond.items():
        notes.add(mask, f"{column} is outside the fitted range.")
    notes.add(remote, "An unusual combination of values.")
    if spec.weights:
        notes.add(unweighted, "The interval assumes the average weight.")

    # The test period has a total of its own, which rows from a file must not join.
    in_total = known & come_from(HELD_OUT if come_from(HELD_OUT).any() else FILE, FITTED)
    if (in_total & ~np.isnan(observed)).any():
        in_total &= ~np.isnan(observed)
    total, texts = None, []
    if in_total.any() and not come_from(FITTED).any():
        total = _total(design, fit, found, weights, in_total, spec.confidence)
        if total and response.reversible and response.is_bent:
            texts.append(
                "Each row's prediction is a median, since the response is transformed back. The "
                "expected total adds the rows' means, so it is not the sum of their predictions."
            )
    if spec.future_runs > 1 and come_from(HELD_OUT).any():
        texts.append("Each row of the test period is one case, so --future-runs leaves it alone.")
    return Predictions(
        sources=[batch.source for batch in batches for _ in batch.rows],
        rows=[row for batch in batches for row in batch.rows],
        labels=[label for batch in batches for label in batch.labels],
        observed=observed,
        predicted=predicted,
        mean_low=mean_low,
        mean_high=mean_high,
        low=low,
        high=high,
        extrapolated=known & np.logical_or.reduce([remote, *beyond.values()]),
        notes=notes.texts.tolist(),
        in_total=in_total,
        total=total,
        notices=tuple(Notice("prediction", text, "model") for text in texts),
    )


def _encode(
    batches: Sequence[NewRows], design: Design, fit: Fit, notes: _Notes
) -> tuple[dict[Piece, Floats], dict[str, Bools]]:
    """Each piece's coded values, and by column the rows beyond the fitted range."""
    encoded, beyond = {}, {}
    for piece, coding in design.codings(fit.columns).items():
        values = np.concatenate([batch.values[piece] for batch in batches])
        encoded[piece] = _finite(coding.encode(values))
        notes.add(np.isnan(values), f"No value for {piece.column}.")
        notes.add(np.isnan(encoded[piece]), f"{piece.name} cannot be computed.")
        if not coding.levels:
            beyond[piece.column] = (values < coding.low) | (values > coding.high)
    return encoded, beyond


def _estimable(design: Design, fit: Fit, rows: Sample, encoded: dict[Piece, Floats]) -> Bools:
    fitted = set(fit.columns)
    terms = {design.columns[j].term for j in fitted}
    absent = [j for j, c in enumerate(design.columns) if c.term in terms and j not in fitted]
    if not absent:
        return np.ones(rows.n, bool)
    values = np.array([design.columns[j].values(encoded) for j in absent], float)
    return estimable(fit, absent, rows, values)


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def _interval(design: Design, estimate: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """A decreasing transform, such as a reciprocal, swaps the limits."""
    one, other = (design.response.restore(estimate + sign * margin) for sign in (-1, 1))
    return _finite(np.minimum(one, other)), _finite(np.maximum(one, other))


def _total(
    design: Design, fit: Fit, found: Forecast, weights: Floats, rows: Bools, confidence: float
) -> Total | None:
    response = design.response
    with np.errstate(over="ignore", invalid="ignore"):
        total = total_of(
            fit,
            estimate=found.estimate[rows],
            basis=found.basis[:, rows],
            weights=weights[rows],
            confidence=confidence,
            restore=response.restore,
            lognormal=response.piece.functions[:1] in (("log",), ("log10",)),
        )
    return total if np.isfinite(total).all() else None
