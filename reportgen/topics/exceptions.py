"""The exceptions: tested rows that lie outside their interval, or beyond the threshold."""

from __future__ import annotations

import numpy as np

from reportgen.document.formats import FLAG, PERCENT, ROW, TEXT
from reportgen.document.model import Table
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.predictions import Predictions
from reportgen.topics.columns import Field, table, when_true
from reportgen.topics.predictions import ROUNDING, own_units, tested_rows


def exceptions_table(analysis: LinearAnalysis, tested: Predictions) -> Table:
    """Every one, by unit and period."""
    at, units, unit = np.sort(tested.exceptions), own_units(analysis), tested.timeline.unit
    found = tested.take(at[np.lexsort((tested.periods[at], np.array(tested.units)[at]))])
    fields = [
        Field("unit", unit.name, TEXT, "Where the row belongs.", of="units") if unit else None,
        Field("row", "Row", ROW, "The row's number in its own sheet.", of="rows", stub=True),
        Field("id", ", ".join(analysis.spec.id) or "Name", TEXT, "What names the row.",
              of=[label or None for label in found.labels], stub=True, printed=any(found.labels)),
        Field("observed", "Actual", units, "The value that was recorded."),
        Field("predicted", "Expected", units, "The model's estimate."),
        Field("difference", "Difference", units, "Actual minus expected."),
        Field("share", "%", PERCENT, "The difference as a share of the expectation."),
        Field("outside", "Outside Interval", FLAG, "Whether the actual value lies outside its "
              "interval.", highlights=when_true("problem")),
        Field("above_threshold", "Above Threshold", FLAG, "Whether the difference is larger than "
              "the threshold, either way.", highlights=when_true("problem"),
              printed=bool(tested.threshold)),
    ]  # fmt: skip
    reading = tested_rows(analysis, tested)
    return table(
        "Exceptions", found, fields, reading, legend=ROUNDING, sheet="Exceptions", per_case=True
    )


def _exceptions(analysis: LinearAnalysis) -> Table | None:
    return exceptions_table(analysis, analysis.tested) if analysis.is_test else None


TABLES = {"exceptions": _exceptions}
