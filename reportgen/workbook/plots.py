"""Charts of the fit and of the residuals, and the sheet of numbers that they draw."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.document.workbook import Area, Plot, Series, Sheet, Style
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.review import Review
from reportgen.topics.results import Reported
from reportgen.workbook.numbers import figure_style, own_style
from reportgen.workbook.page import Header, Page, Stripe

if TYPE_CHECKING:
    from reportgen.models.logistic.analysis import LogisticAnalysis

_SAMPLE = 500
_COLUMNS, _COLUMN_WIDTH, _ROWS, _ROW_HEIGHT = 6, 11, 20, 15


def chart_sheets(
    name: str, data_name: str, analyses: Sequence[Reported], reviews: Sequence[Review]
) -> list[Sheet]:
    charts, numbers = Page(name), Page(data_name)
    for column in range(2 * _COLUMNS):
        charts.need(column, _COLUMN_WIDTH)
    numbers.say("The numbers behind the charts", "title")
    for review in reviews[: len(analyses)]:
        _add_course(charts, numbers, review)
    has_residuals = any(isinstance(item.analysis, LinearAnalysis) for item in analyses)
    charts.begin("The fit and the residuals" if has_residuals else "The fit")
    for at, item in enumerate(analyses):
        if at and at % 2 == 0:
            charts.sheet.breaks.append(charts.at)
        for page in (charts, numbers) if item.name else ():
            page.heading(item.name)
        if isinstance(item.analysis, LinearAnalysis):
            _add_charts(charts, numbers, item.analysis)
        else:
            _add_chances(charts, numbers, item.analysis)
    if len(analyses) == 1 and not reviews:
        top = next(iter(numbers.sheet.notes))[0]
        numbers.keep_in_view(top, top)
    charts.sheet.printed = Area(0, 0, charts.at - 1, 2 * _COLUMNS - 1)
    sheets = [charts.finish(), numbers.finish()]
    sheets[0].landscape = len(charts.sheet.plots) == 2
    return sheets


def _shown_cases(analysis: LinearAnalysis) -> Ints:
    n = len(analysis.positions)
    if n <= 10 * _SAMPLE:
        return np.arange(n)
    return np.union1d(np.linspace(0, n - 1, _SAMPLE).astype(int), analysis.notable[: _SAMPLE // 5])


def _limits(*arrays: Floats) -> tuple[float, float] | None:
    """Round limits close to the values: Excel would often start the axis at zero."""
    low, high = min(float(a.min()) for a in arrays), max(float(a.max()) for a in arrays)
    if not high - low > 1e-9 * max(abs(low), abs(high)):
        return None
    power = 10.0 ** math.floor(math.log10((high - low) / 7))
    step = next(power * m for m in (1, 2, 5, 10) if (high - low) / (power * m) <= 7.001)
    return math.floor(low / step - 0.05) * step, math.ceil(high / step + 0.05) * step


def _add_numbers(numbers: Page, *columns: tuple[str, str, Style, Any]) -> list[Area]:
    """Each column is a title, a note, a style and its values. Returns where each stands."""
    stripes = [
        Stripe(Header(title, note, 20), style, values.tolist())
        for title, note, style, values in columns
    ]
    numbers.headers([stripe.header for stripe in stripes])
    top = numbers.at
    numbers.add_stripes(stripes)
    areas = [Area(top, at, numbers.at - 1, at) for at in range(len(columns))]
    numbers.gap()
    return areas


def _room(charts: Page, across: int) -> list[Area]:
    """For so many charts side by side."""
    top, width = charts.at, 2 * _COLUMNS // across
    for _ in range(_ROWS):
        charts.gap(_ROW_HEIGHT)
    return [Area(top, at * width, charts.at - 1, (at + 1) * width - 1) for at in range(across)]


def _add_course(charts: Page, numbers: Page, review: Review) -> None:
    """Actual against expected over time, where the tested rows have dates or numbers for it."""
    time, course, response = review.found.timeline.time, review.course, review.first.design.response
    if not (time and course) or time.kind == "text" or len(course.periods) > 10 * _SAMPLE:
        return
    name, (periods, actual, expected, *_) = review.first.spec.name, course
    charts.begin(f"Actual against expected: {name}" if name else "Actual against expected")
    numbers.heading("Actual against expected")
    style, amounts = own_style(time, periods)[0], figure_style(float(np.abs(actual).max()), 5)
    along, seen, fitted = _add_numbers(
        numbers,
        (time.title, "", style, periods),
        ("Actual", "", amounts, actual),
        ("Expected", "", amounts, expected),
    )
    charts.say(
        "The points are the actual amounts of each period tested, and the line what was expected."
    )
    series = [
        Series("Actual", numbers.name, along, seen, "points"),
        Series("Expected", numbers.name, along, fitted, "line"),
    ]
    (area,) = _room(charts, 1)
    room = 0.02 * float(np.ptp(periods)) or 1
    limits = (
        (math.floor(periods[0] - room), math.ceil(periods[-1] + room)),
        _limits(actual, expected),
    )
    title = (response.variable if response.reversible else response).title
    charts.sheet.plots.append(Plot(area, title, time.title, title, series, *limits, style.number))


def _add_chances(charts: Page, numbers: Page, analysis: LogisticAnalysis) -> None:
    n, events, expected, _ = np.array(analysis.ranking.groups, float).T
    drawn = {
        "Calibration": ("Average chance", expected / n, "Share with the event", events / n),
        "ROC curve": (
            "1 − specificity",
            (roc := analysis.ranking.roc(60))[0],
            "Sensitivity",
            roc[1],
        ),
    }
    charts.say(
        "On the left, groups of cases lie near the line if the chances are true. On the right, the "
        "further the points lie above it, the better the model tells the outcomes apart."
    )
    style = Style(number="0.0%", align="right")
    for area, (title, (x_title, x, y_title, y)) in zip(
        _room(charts, 2), drawn.items(), strict=True
    ):
        note = f"{title}."
        along, seen = _add_numbers(numbers, (x_title, note, style, x), (y_title, note, style, y))
        series = [
            Series(y_title, numbers.name, along, seen, "points"),
            Series("Equal", numbers.name, along, along, "line"),
        ]
        charts.sheet.plots.append(Plot(area, title, x_title, y_title, series, (0, 1), (0, 1)))


def _add_charts(charts: Page, numbers: Page, analysis: LinearAnalysis) -> None:
    shown = _shown_cases(analysis)
    lone, y = None if analysis.design.fills else analysis.lone_predictor, analysis.dependent
    cases = analysis.cases_at(shown)
    x = lone.variable.values[cases.positions] if lone else cases.predicted
    order = np.argsort(x, kind="stable")
    cases, x = analysis.cases_at(shown[order]), x[order]
    observed, predicted, residual = cases.observed, cases.predicted, cases.weighted_residual
    kind = "Weighted residual" if analysis.spec.weights else "Residual"
    columns = [
        (title, note, figure_style(float(np.abs(values).max()), 5), values)
        for title, note, values in (
            ("Observed", f"The value of {y}.", observed),
            ("Predicted", "The model's value.", predicted),
            (kind, "Observed less predicted, times the square root of any weight.", residual),
        )
    ]
    if lone:
        columns.append((lone.piece.column, "The predictor.", own_style(lone.variable, x)[0], x))
    sample = ""
    if len(shown) < len(analysis.positions):
        sample = (
            f" The charts show {len(shown):,} of the {len(analysis.positions):,} cases: an evenly "
            "spaced sample, and the most notable of the flagged ones."
        )
    numbers.say(f"Sorted by {lone.piece.column if lone else 'predicted value'}.{sample}")
    row = (
        "Sheet row",
        "The row's number in the source file.",
        Style(number="0", align="right"),
        cases.row,
    )
    _, seen, fitted, errors, *others = _add_numbers(numbers, row, *columns)
    along = others[0] if lone else fitted
    charts.say(
        "On the left, the closer the cases lie to the line, the better the model predicts. On the "
        f"right, they should form an even band about zero, with no curve or funnel.{sample}"
    )
    left, right = _room(charts, 2)
    reach = np.abs(residual).max(keepdims=True)
    is_date = lone is not None and lone.variable.kind == "date"
    charts.sheet.plots += [
        Plot(
            left,
            "The data and the fitted line" if lone else "Observed against predicted",
            lone.piece.column if lone else f"Predicted {y}",
            y,
            [
                Series("Observed", numbers.name, along, seen, "points"),
                Series("Predicted", numbers.name, along, fitted, "line"),
            ],
            _limits(x),
            _limits(observed, predicted),
            columns[-1][2].number if is_date else "",
        ),
        Plot(
            right,
            "Residuals against predicted",
            f"Predicted {y}",
            kind,
            [Series(kind, numbers.name, fitted, errors, "points")],
            _limits(predicted),
            _limits(reach, -reach),
        ),
    ]
