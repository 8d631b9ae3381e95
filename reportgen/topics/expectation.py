"""The expectation behind a test: its scope, its charts, its precision and its limits."""

from __future__ import annotations

import math

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.document.charts import Axis, Band, Chart, Labels, Layer, Line, Panel, Points, Rule
from reportgen.document.formats import DECIMAL, INTEGER, PERCENT, TEXT
from reportgen.document.model import Facts, Figure, Table
from reportgen.messages import disclosed, per_case
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.linear.forecast import mean_bias
from reportgen.models.review import Course, Review
from reportgen.topics.cloud import MOST_POINTS, WIDTH, density
from reportgen.topics.columns import Field, table
from reportgen.topics.effects import leading
from reportgen.topics.errors import errors_sentence
from reportgen.topics.naming import as_title, key_figures, response_axis
from reportgen.topics.outcome import (
    is_about_total,
    named_rows,
    period_text,
    row_names,
    row_noun,
    rows,
    signed,
    tested_total,
    unit_noun,
)
from reportgen.topics.phrases import (
    confidence_text,
    predictor_labels,
    r_text,
    response_label,
)
from reportgen.topics.predictions import measured, own_amount, own_units, threshold_text
from reportgen.topics.rows import conditions_text
from reportgen.words import count, joined, series, singular

_MOST_MARKED = 200
_MOST_LABELLED = 5
# With more periods than this, lines are smoothed and limits left out.
_MOST_DOTTED = 120


def _sides(review: Review) -> tuple[str, str]:
    """Which rows were tested, and which were fitted."""
    spec, fitted = review.first.spec, rows(review, sum(own.n for own in review.analyses))
    tested = period_text(review, review.course)
    if review.found.are_fitted:
        return tested, f"the same {fitted}"
    if review.base_course:
        if review.units and (period := review.found.timeline.noun):
            fitted = count(len(review.base_course.periods), period)
        return tested, f"a base period of {fitted}{period_text(review, review.base_course)}"
    if split := review.split:
        variable, *levels = split
        base, other = (
            f" where {variable.title} is {series(map(variable.shown, own), joint='or')}"
            for own in levels
        )
        named = named_rows(review, levels[0], review.first.n)
        return per_case(other), "the " + per_case(named or fitted + base, fitted)
    where = conditions_text(review.first, spec.fit_where)
    return tested, f"{fitted} where {where}" if where else f"{fitted} of other data"


def _drivers(review: Review) -> str:
    labels = dict.fromkeys(label for own in review.analyses for label in predictor_labels(own))
    return series(labels, 6) or "its average"


def basis(review: Review) -> str:
    """What is compared with what."""
    size = len(review.analyses)
    each = f" for each of {size:,} {unit_noun(review)}," if size > 1 else ""
    tested, fitted = _sides(review)
    return (
        f"The test compares recorded {response_label(review.first)}{tested} with an expectation "
        f"built from {_drivers(review)}. The expectation is a linear "
        f"regression{' on logarithms' * review.first.design.response.is_logged}{each} fitted "
        f"on {fitted}."
    )


def method(review: Review) -> str:
    """The same for a summary, whose headline has said what was tested."""
    each = f"for each {singular(unit_noun(review))} " * review.is_grouped
    return (
        f"The expectation {each}comes from how {response_label(review.first)} went with "
        f"{_drivers(review)} in {_sides(review)[1]}."
    )


def purpose(review: Review) -> str:
    analysis, found = review.first, review.found
    rule = f"lies outside its {confidence_text(analysis)} prediction interval"
    if found.threshold:
        rule += f", or differs from expectation by more than {threshold_text(analysis, found)}"
    return joined(
        basis(review),
        f"An exception is any {singular(row_noun(review))} that {rule}.",
        not analysis.forecasting.is_ordinary and errors_sentence(analysis, "The model's ranges"),
    )


def precision_facts(analysis: LinearAnalysis) -> Facts:
    response = analysis.design.response
    facts = [
        (
            r_text(analysis.final.r2),
            f"R Square{f' of {response.title}' if response.is_bent else ''}",
        ),
        (own_amount(analysis, analysis.rmse, True), "root mean square error (RMSE)"),
    ]
    if math.isfinite(analysis.cv_rmse):
        facts.append((PERCENT.show(analysis.cv_rmse), "CV(RMSE): the RMSE over the mean"))
        facts.append((PERCENT.show(mean_bias(analysis)), "mean bias (NMBE) in the fitted rows"))
    return key_figures(facts)


def precision_table(review: Review) -> Table:
    """One row for each group's model."""
    unit, units = review.found.timeline.unit, own_units(review.first)
    failed = [
        [key.replace("_", " ") for key, verdict in own.verdicts.items() if verdict == "problem"]
        for own in review.analyses
    ]
    common = [name for name in failed[0] if all(name in own for own in failed)]
    others = [series(name for name in own if name not in common) or None for own in failed]
    fields = [
        Field("group", unit.title if unit else "Group", TEXT, "One group.", stub=True),
        Field("n", "Rows Fitted", INTEGER, "The rows behind its model."),
        Field("r2", "R Square", DECIMAL, "The share of variation accounted for.", of="final.r2"),
        Field("rmse", measured(review.first, "RMSE"), units, "The root mean square error."),
        Field("cv_rmse", "CV(RMSE)", PERCENT, "The RMSE over the mean."),
        Field("mean_bias", "Mean Bias", PERCENT, "The fitted rows' net error over their total.",
              of=mean_bias),
        any(others) and Field("problems", f"{'Other ' * bool(common)}Checks Failed", TEXT,
                              "The checks that failed.", of=others),
    ]  # fmt: skip
    each = singular(unit_noun(review))
    made = table("Precision of Each Model", list(review.analyses), fields, key="precision")
    # What is the same for every model is said once.
    same = {
        own.key: own.format.show(own.values[0])
        for own in map(made.column, ("n", "mean_bias"))
        if len(set(map(own.format.show, own.values))) == 1 and math.isfinite(own.values[0])
    }
    reading = f"Each {each} has a model of its own"
    reading += f", fitted on {same['n']} rows" if "n" in same else ""
    reading += f", with a mean bias of {same['mean_bias']}." if "mean_bias" in same else "."
    reading += f" All fail the check of {series(common)}." * bool(common)
    legend = "RMSE is the typical error in one row, and CV(RMSE) is that as a share of the mean."
    shown = (own.key for own in made.columns if own.key not in same)
    return made.showing(*shown, reading=reading, legend=legend)


def idle_drivers(analysis: LinearAnalysis) -> str:
    """A reviewer asks whether each driver earns its place."""
    effects = [effect for effect in leading(analysis) if not effect.move.coding.levels]
    idle = [e.move.coding.label for e in effects if e.p >= 2 * analysis.spec.alpha]
    return (
        f"There is no clear evidence that {series(idle, 4, 'or')} adds to the expectation."
        * bool(idle)
    )


def streaks_method(review: Review) -> str:
    """For the reviewer: how the total's interval was widened."""
    total, timeline = tested_total(review), review.found.timeline
    if total and review.is_grouped and len(review.found.subtotals) > 1:
        linked = "allowing for how their errors moved together in the base period"
        linked = linked if timeline.time else "taking their errors to be unrelated"
        has_streaks = any(own.streaks for _, own in review.found.subtotals)
        return joined(
            has_streaks and "Each subtotal's interval allows for the lag-1 correlation of that "
            "model's errors.",
            f"The total's interval combines those of the {unit_noun(review)}, {linked}.",
        )  # fmt: skip
    if not total or not (streaks := total.streaks):
        return ""
    if streaks.own == streaks.shared == 1:
        return (
            "The fitted rows' errors do not run in streaks, so the total's interval is not widened."
        )
    r, rho, one = f"{streaks.r:.2f}", f"{streaks.rho:.2f}", timeline.noun or "row"
    ways = [f"carry over from one {one} to the next"] * (streaks.rho > 0)
    ways += [f"are shared between {unit_noun(review)}"] * (streaks.together > 1)
    return joined(
        f"The total's interval is widened, because errors that {series(ways)} cancel less in "
        "a sum.",
        r != rho and streaks.rho > 0 and f"Their lag-1 correlation of {r} is taken as {rho}, since "
        "a fitted model understates it.",
    )  # fmt: skip


def limitations(review: Review) -> list[str]:
    found = review.found
    return [
        "An exception is not evidence of error, and a figure that is no exception may still "
        "be wrong.",
        "The expectation is only as reliable as the data behind it, which this report did "
        "not verify.",
        "The rows tested are those that the model was fitted on, so a wrong figure pulls the "
        "expectation towards itself, and their total is no test."
        if found.are_fitted
        else "The comparison assumes that the pattern in the base data would otherwise have held. "
        "It measures a difference, and cannot say what caused it.",
    ]


def _time_axis(review: Review, periods: Floats) -> Axis:
    time = review.found.timeline.time
    assert time is not None
    if time.kind == "text":
        marks = periods[:: -(-len(periods) // 8)]
        return Axis("", list(zip(marks.tolist(), review.found.timeline.names(marks), strict=True)))
    if time.kind == "date":
        return Axis(kind="date")
    return Axis(time.title, kind="number" if (periods % 1).any() else "integer")


def _thinned(course: Course) -> Course:
    """Averages of consecutive periods, where there are too many to draw."""
    if (size := len(course.periods)) <= MOST_POINTS:
        return course
    places = np.arange(size) * (MOST_POINTS // 2) // size
    periods, actual, expected = (
        np.bincount(places, own) / np.bincount(places) for own in course[:3]
    )
    return Course(periods, actual, expected, *np.full((2, len(periods)), np.nan))


def _moving(values: Floats, window: int) -> Floats:
    return np.convolve(values, np.full(window, 1 / window), "valid")


def _marks(review: Review, x: Floats, at: Ints, names: bool) -> list[Layer]:
    y, few = review.found.observed, at[:_MOST_LABELLED]
    layers: list[Layer] = [Points(x[at], y[at], "alert", "Exception")] if len(at) else []
    if len(at) and names:
        layers.append(Labels(x[few], y[few], list(map(disclosed, row_names(review, few)))))
    return layers


def expectation_figure(review: Review, height: float = 62, names: bool = True) -> Figure | None:
    """Over time if the rows stand in time, and otherwise actual against expected."""
    analysis, found, course = review.first, review.found, review.course
    if found.is_tested.sum() < 2 and not review.base_course:
        return None
    y = response_label(analysis)
    is_brief, interval = analysis.spec.style == "summary", f"{confidence_text(analysis)} interval"
    at, worst = np.flatnonzero(found.is_tested), found.exceptions[:_MOST_MARKED]
    if course is not None and (len(course.periods) > 2 or review.has_one_row_a_period):
        return _over_time(review, course, height)
    along = at[np.argsort(found.predicted[at])]
    along = along[np.linspace(0, len(at) - 1, min(len(at), 150)).astype(int)]
    usual, x = np.setdiff1d(at, worst), found.predicted
    layers: list[Layer] = [
        Points(x[usual], found.observed[usual], label="Actual")
        if len(at) <= MOST_POINTS
        else density(x[at], found.observed[at]),
        Line(x[along], x[along], label="Actual equals expected"),
        *_marks(review, x, worst, names),
    ]
    if not review.is_grouped:
        layers.insert(0, Band(x[along], found.low[along], found.high[along], label=interval))
    return Figure(
        "Actual against expected" if is_brief else "Actual Against Expected",
        Chart(
            [
                Panel(
                    layers,
                    Axis(f"Expected {response_axis(analysis).replace(as_title(y), y, 1)}"),
                    Axis(response_axis(analysis)),
                )
            ],
            WIDTH,
            height,
        ),
        f"Each point is one {singular(row_noun(review))}. Points under the line are below "
        "expectation.",
    )


def _over_time(review: Review, tested: Course, height: float) -> Figure:
    analysis, found, base = review.first, review.found, review.base_course
    is_summed = len(tested.periods) < found.is_tested.sum()
    size = len(tested.periods) + (len(base.periods) if base else 0)
    shown = [_thinned(course) for course in (base, tested) if course is not None]
    is_apart = base is not None and base.periods[-1] < tested.periods[0]
    periods, actual, expected = (np.concatenate(own) for own in list(zip(*shown, strict=True))[:3])
    order = np.argsort(periods, kind="stable")
    periods, actual, expected, last = periods[order], actual[order], expected[order], shown[-1]
    layers: list[Layer] = []
    if size <= _MOST_DOTTED and np.isfinite(last.low).any():
        layers.append(
            Band(last.periods, last.low, last.high, label=f"{confidence_text(analysis)} interval")
        )
    if base is not None and is_apart:
        layers.append(Rule("x", (base.periods[-1] + tested.periods[0]) / 2, dashed=True))
    window, is_plain = 1, is_about_total(review)
    if size > _MOST_DOTTED:
        weeks = max(size // 180, 1) if is_plain else 1
        window = 7 * min(weeks, 4) if found.timeline.step == "day" else len(periods) // 60
    if window > 1:
        middles, *lines = (_moving(own, window) for own in (periods, expected, actual))
        later = middles >= tested.periods[0]
        x, level, seen = middles[later], lines[0][later], lines[1][later]
        below = Band(x, np.minimum(seen, level), level, "ok", "Below expectation")
        above = Band(x, level, np.maximum(seen, level), "alert", "Above expectation")
        layers += [
            *((below, above) if is_plain else [Points(periods, actual, "guide", "Actual")]),
            Line(middles, lines[0], label="Expected" + ", smoothed" * (not is_plain)),
            Line(middles, lines[1], "main", "Actual" + ", smoothed" * (not is_plain)),
        ]
    else:
        layers += [
            Line(periods, expected, label="Expected"),
            Points(periods, actual, label="Actual"),
        ]
    if not (is_summed or is_plain) and len(last.periods) == len(tested.periods):
        layers += _marks(review, found.periods, found.exceptions[:_MOST_MARKED], False)
    step = found.timeline.step if len(periods) == size else ""
    reading = joined(
        is_apart and "The model was fitted on the base period, left of the dashed line, and tested "
        "on the rest.",
        is_summed and f"All {unit_noun(review) if review.units else 'rows'} of a period are added "
        "together.",
        len(periods) < size and "Each point averages consecutive periods.",
        window > 1 and f"Each line is a {window}-{step or 'point'} moving average.",
    )  # fmt: skip
    panel = Panel(layers, _time_axis(review, periods), Axis(response_axis(analysis)))
    return Figure(
        "Actual and expected over time"
        if analysis.spec.style == "summary"
        else "Actual and Expected over Time",
        Chart([panel], WIDTH, height),
        reading or "The expected values come from a model of these same rows.",
    )


def differences_figure(review: Review) -> Figure | None:
    """A difference of a few per cent is lost beside the swings of the figures themselves."""
    course, found = review.course, review.found
    if course is None or not 2 < len(course.periods) == found.is_tested.sum() <= _MOST_DOTTED:
        return None
    in_shares = bool(found.threshold and found.threshold.is_share and course.expected.all())
    scale = 100 / np.abs(course.expected) if in_shares else 1
    x, level = course.periods, confidence_text(review.first)
    actual, low, high = ((own - course.expected) * scale for own in (course.actual, *course[3:]))
    flagged = np.isin(x, found.periods[found.exceptions])
    layers: list[Layer] = [Band(x, low, high, label=f"{level} interval"), Rule("y", 0)]
    if found.threshold:
        limit = found.threshold.at(course.expected) * scale
        layers += [Line(x, limit, "fit", "Threshold", True), Line(x, -limit, "fit", dashed=True)]
    layers.append(Points(x[~flagged], actual[~flagged]))
    if flagged.any():
        layers.append(Points(x[flagged], actual[flagged], "alert", "Exception"))
    panel = Panel(layers, _time_axis(review, x), _difference_axis(review, in_shares))
    return Figure(
        f"Difference from Expectation in Each {singular(row_noun(review)).title()}",
        Chart([panel], WIDTH, 50),
        "A point within the shaded interval is a difference that chance could explain.",
    )


def _difference_axis(review: Review, in_shares: bool = False) -> Axis:
    unit = "%" if in_shares else review.first.design.response.variable.unit
    return Axis(f"Difference ({unit})" if unit else "Difference")


def cumulative_figure(review: Review) -> Figure | None:
    course = review.course
    if course is None or len(course.periods) < 3 or not review.shows_total:
        return None
    every = np.unique(np.linspace(0, len(course.periods) - 1, MOST_POINTS).astype(int))
    x, running = course.periods[every], review.running_difference[every]
    layers: list[Layer] = [Rule("y", 0), Line(x, running, "main")]
    if len(x) <= _MOST_DOTTED // 2:
        layers.append(Points(x, running))
    panel = Panel(layers, _time_axis(review, x), _difference_axis(review))
    return Figure(
        "Cumulative Difference from Expectation",
        Chart([panel], WIDTH, 44),
        f"Actual minus expected, added up over time to {signed(review, running[-1])}. A steady "
        "slope is a lasting shift, and a step is a single event.",
    )
