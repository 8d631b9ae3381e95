"""The totals and subtotals on Test workings, following `stats.prediction.total_of`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.document.workbook import Area, Formula, Style, Value, prefix
from reportgen.models.predictions import PeriodTotal, Predictions, Streaks
from reportgen.workbook.page import TEXT, Header, Page, Stripe
from reportgen.workbook.precision import AGREEMENT, precision_of
from reportgen.workbook.retest.checks import (
    Block,
    Figures,
    Grid,
    Tables,
    add_checks,
    total_listings,
)
from reportgen.workbook.retest.model import MARGIN_ERROR, Model
from reportgen.workbook.retest.rows import Rows

_NAME = Header("Total", "A subtotal, or the total.", align="left")
_FACTOR = Style(number="0.0000", align="right")


class Total(NamedTuple):
    """A unit's subtotal has its `name`. `rows` are among the analysis's tested ones."""

    name: str
    total: PeriodTotal
    rows: slice


def totals_of(found: Predictions) -> list[Total]:
    """The rows of the total must come first, unit by unit."""
    if not (found.total and found.total.is_tested):
        return []
    totals, first = [], 0
    for name, total in found.subtotals:
        totals.append(Total(name, total, slice(first, first := first + total.n)))
    return [*totals, Total("", found.total, slice(0, int(found.in_total.sum())))]


def add_totals(
    rows: Rows, totals: Sequence[Total], block: Block, tables: Sequence[Tables]
) -> Figures:
    model, analysis, times = rows.model, rows.model.analysis, rows.found.frequencies
    model.page.gap()
    streaks = next((own.total.streaks for own in totals if own.total.streaks), None)
    error = model.error + (_add_streaks(model, streaks) if streaks else 0)
    grid, spans, sheet = Grid(model.page), [own.rows for own in totals], prefix(model.page.name)
    grid.add(Stripe(_NAME, TEXT, [own.name or "Total" for own in totals]))

    def summed(*terms: Callable[[slice], str]) -> list[str]:
        """For each total, the sum of their product over its cases."""
        if analysis.spec.frequency:
            terms += (partial(rows.block.range, "frequencies"),)
        texts = [",".join(term(at) for term in terms) for at in spans]
        return [f"{'SUMPRODUCT' if terms[1:] or '(' in text else 'SUM'}({text})" for text in texts]

    def column(key: str | int, before: str = "", after: str = "") -> Callable[[slice], str]:
        return lambda at: before + rows.grid.range(key, at) + after

    sums = np.array([(rows.slopes * times)[at] @ (rows.x[at] - model.means) for at in spans])
    for j, own in enumerate(analysis.final.coefficients):
        deviations = column(1 + j, after=f"-INDEX({model.cells['means']},{j + 1})")
        formulas = summed(deviations, *[column("Slope")] * model.is_bent)
        grid.figure(own.title, "The sum of its deviations from the mean.", sums[:, j], formulas)
    x = Area(grid.top, 1, grid.top, len(model.means)).relative
    shared = grid.figure(
        "Shared Variance",
        "From the error of the coefficients.",
        ((sums @ model.root) ** 2).sum(axis=1) * analysis.final.s**2,
        f"{model.cells['s']}^2*{model.leverage(x)}",
    )
    variances = np.array([rows.variances[at] @ times[at] for at in spans])
    note = "From the rows' own errors."
    single = grid.figure("Own Variance", note, variances, summed(column("Variance")))
    note, factors = "How many times errors that run in streaks widen that variance.", []
    for which in ("shared", "own"):
        cells = [_factor(model, own.total, which) for own in totals]
        factors.append(
            grid.add(Stripe(Header(f"{which.title()} Factor", note, 12), _FACTOR, cells))
        )
    formula = f"SQRT({shared}*{factors[0]}+{single}*{factors[1]})"
    sds = np.array([own.total.sd for own in totals])
    sd = sheet + grid.figure("Std. Deviation", "Of the total.", sds, formula)

    near, wide = (np.array([own[at] @ times[at] for at in spans]) for own in rows.allowed)
    near += wide * model.is_bent
    wide += near + (block.high - block.low) * error
    agree = add_checks(grid, block, (near, wide), total_listings(tables, block))
    grid.write(model.is_first)

    expected, t = block.local("predicted"), sheet + model.cells["t"]
    low, high = (f"{expected}{sign}{t}*{sd}" for sign in "-+")
    if analysis.design.response.piece.functions[:1] in (("log",), ("log10",)):
        v = f"LN(1+({sd}/{expected})^2)"
        low, high = (f"{expected}*EXP({sign}{t}*SQRT({v})-{v}/2)" for sign in ("-", ""))
    means = column("Mean", sheet) if model.is_bent else partial(rows.block.range, "predicted")
    actual = summed(partial(rows.block.range, "observed"))
    return Figures(
        {"observed": actual, "predicted": summed(means), "low": low, "high": high}, agree
    )


def _add_streaks(model: Model, streaks: Streaks) -> float:
    """Returns what rounding adds to a margin's relative error.

    A correlation that is not simply that of Durbin-Watson is taken as given.
    """
    n, d = model.analysis.n, model.analysis.diagnosis.durbin_watson.d
    statistic = model.labels.get("durbin_watson")
    is_live = bool(statistic) and math.isclose(streaks.r, 1 - d / 2, abs_tol=1e-12)
    cell: Value = Formula(f"1-{statistic}/2", streaks.r) if is_live else streaks.r
    r, cell = model.line("Lag-1 correlation of residuals", "r", [cell]).absolute, streaks.rho
    if math.isclose(np.clip(streaks.r + (1 + 3 * streaks.r) / n, 0, 0.95), streaks.rho):
        cell = Formula(f"MEDIAN(0,{r}+(1+3*{r})/{n},0.95)", streaks.rho)
    model.line("The same, corrected for bias", "rho", [cell])
    model.page.gap(4)
    return 100 * precision_of(model.analysis).share if is_live else 0


def _factor(model: Model, total: PeriodTotal, which: str) -> Value:
    if not total.streaks:
        return 1
    value, r, rho = getattr(total.streaks, which), total.streaks.rho, model.cells["rho"]
    n = total.n if which == "own" else model.analysis.n
    if not math.isclose((1 + r) / (1 - r) - 2 * r * (1 - r**n) / (n * (1 - r) ** 2), value):
        return value  # of pooled units, or clusters
    return Formula(f"(1+{rho})/(1-{rho})-2*{rho}*(1-{rho}^{n})/({n}*(1-{rho})^2)", value)


def add_whole(page: Page, block: Block, groups: Sequence[int], outer: Tables) -> Figures:
    """The total of all the groups, whose own totals stand in the rows `groups`."""
    page.begin("Test workings: all groups")
    grid, margin = Grid(page), (block.high - block.low) / 2
    grid.add(Stripe(_NAME, TEXT, ["All groups"]))
    reach = prefix(page.name) + grid.figure("Margin", "As reported.", margin)
    near = 10 * MARGIN_ERROR * margin + AGREEMENT * np.abs(block.predicted)
    agree = add_checks(grid, block, (near, near), total_listings([outer], block))
    grid.write(noted=False)
    cells = {
        key: f"{block.local('predicted')}{sign}{reach}"
        for key, sign in (("low", "-"), ("high", "+"))
    }
    for key in ("observed", "predicted"):
        at = block.columns[key]
        cells[key] = f"SUM({Area(groups[0], at, groups[-1], at).relative})"
        if len(groups) <= groups[-1] - groups[0]:  # their units' subtotals stand between them
            cells[key] = "+".join(Area.cell(row, at).relative for row in groups)
    return Figures(cells, agree)
