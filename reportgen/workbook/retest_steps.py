"""The Test workings sheet, which follows `models.linear.forecast` for the rows and their totals."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.design.coding import Coding
from reportgen.document.workbook import Area, Formula, Style, Value, prefix
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.new_rows import FITTED, HELD_OUT
from reportgen.models.predictions import PeriodTotal, Predictions, Streaks
from reportgen.topics.errors import errors_in_full
from reportgen.workbook.data import DataLayout
from reportgen.workbook.fields import model_codings
from reportgen.workbook.marks import STORED
from reportgen.workbook.numbers import data_style, figure_stripe, figure_style
from reportgen.workbook.page import NUMBER, ROW, TEXT, Header, Page, Stripe, Stripes
from reportgen.workbook.precision import AGREEMENT, ROUNDING, inverse_error, precision_of
from reportgen.workbook.retest_checks import Block, Inputs, add_checks, row_listing, total_listing
from reportgen.workbook.tables import Placed
from reportgen.workbook.terms import Operands, decreases, restored

_NODES, _MASS = np.polynomial.hermite_e.hermegauss(7)
_MASS = _MASS / _MASS.sum()
_ELEMENT = Style(number="0.000E+00;-0.000E+00;0", align="right")
_LABEL = Style("label")
_MARGIN_ERROR = 100 * AGREEMENT  # a spreadsheet finds the critical t by iteration
Tables = Mapping[str, Placed]


class Total(NamedTuple):
    """A unit's subtotal has its `name`. `rows` are among the analysis's tested ones."""

    name: str
    total: PeriodTotal
    rows: slice


class Figures(NamedTuple):
    """For the Live test: by column, a formula to copy down or one for each row, and the check."""

    cells: Mapping[str, str | list[str]]
    agree: str


def _all_true(page: Page, checks: Sequence[str]) -> str:
    return f"AND({','.join(f'{prefix(page.name)}{cell}=TRUE' for cell in checks)})"


class Steps:
    """One analysis's part of the sheet. Without Recompute's `labels`, the fit is taken as given."""

    def __init__(
        self,
        page: Page,
        analysis: LinearAnalysis,
        found: Predictions,
        data: DataLayout,
        block: Block,
        inputs: Inputs,
        labels: Mapping[str, str],
    ) -> None:
        self._page, self._analysis, self._found = page, analysis, found
        self._data, self._block, self._inputs, self._labels = data, block, inputs, labels
        self._response, self._is_first = analysis.design.response, not page.at
        self._is_inverted = "inverse" in labels and analysis.forecasting.is_ordinary
        solution, spread = analysis.solution, analysis.forecasting.spread
        self._root = solution.root if spread is None else solution.root @ spread
        self._means = np.append([0.0] * analysis.final.constant, solution.means[:-1])
        columns = [np.ones(len(found.rows))] * analysis.final.constant
        columns += [own.values(found.encoded) for own in analysis.final.predictors]
        self._x = np.array(columns, float).reshape(len(columns), len(found.rows)).T
        self._cells: dict[str, str] = {}

    def _recomputed(self, label: str, value: float) -> Value:
        return Formula(self._labels[label], value) if label in self._labels else value

    def _line(
        self, title: str, key: str, cells: Sequence[Value], style: Style | None = None
    ) -> Area:
        page = self._page
        area = Area(page.at, 1, page.at, len(cells))
        sizes = (getattr(cell, "value", cell) for cell in cells)
        page.add([title, *cells], [_LABEL, *(style or figure_style(size) for size in sizes)])  # type: ignore[arg-type]
        self._cells[key] = area.absolute
        return area

    def _add_model(self, own: Tables) -> Operands:
        page, analysis, final = self._page, self._analysis, self._analysis.final
        page.begin(f"Test workings: {analysis.name}" if analysis.name else "Test workings")
        page.need(0, 27)
        if self._is_first:
            page.say(
                "A row's margin is t × s × √(leverage + 1/weight), on the fitted scale. The last "
                f"columns compare {self._block.sheet} with the report's own tables. {STORED}"
            )
        if not self._labels:
            page.say("The fit is not recomputed here, so its figures are the report's.", "small")
        inference = analysis.forecasting
        self._line("Std. Error of the Estimate", "s", [self._recomputed("s", final.s)])
        t = self._recomputed("critical" if inference.is_ordinary else "", inference.critical)
        self._line("Critical t", "t", [t])
        levels, centres = {}, {}
        for at, coding in enumerate(model_codings(analysis)):
            if coding.levels:
                field = self._data.fields[coding.piece.column]
                style = field.style(np.array(coding.codes))[0]._replace(align="right")
                cells = list(map(field.cell, coding.codes))
                levels[coding.piece] = self._line(
                    f"Levels of {coding.piece.column}", "", cells, style
                )
            for step, function in enumerate(coding.piece.functions):
                if function == "center":
                    centre = self._recomputed(f"centre{at}_{step}", coding.centres[step])
                    centres[coding.piece, step] = self._line(
                        f"Centre in {coding.piece.name}", "", [centre]
                    )
        self._centres = [
            centres[key].on(page.name) if (key := (self._response.piece, step)) in centres else ""
            for step in range(len(self._response.piece.steps))
        ]
        if final.names:
            self._add_vectors(own["coefficients"])
        return Operands(
            lambda source: prefix(self._data.name) + self._data.cell(source),
            lambda coding, level: Area.cell(levels[coding.piece].top, 1 + level).absolute,
            lambda coding, step: centres[coding.piece, step].absolute,
            frozenset(title for title, field in self._data.fields.items() if field.as_text),
        )

    def _add_vectors(self, reported: Placed) -> None:
        page, analysis, final = self._page, self._analysis, self._analysis.final
        page.gap(4)
        headers = [Header(own.title, "A column of the model.", 13) for own in final.coefficients]
        page.headers([Header("Term", "", align="left"), *headers], noted=False)
        keys, size = ["_constant"] * final.constant + [str(j) for j in range(final.k)], len(headers)
        slopes = [
            self._recomputed(f"b{key}", own.b) if self._labels else reported.cell("b", row)
            for row, (key, own) in enumerate(
                zip(keys, final.coefficients, strict=True), len(reported.table) - size
            )
        ]
        self._line("Coefficient", "b", slopes)
        means = zip(keys, self._means.tolist(), strict=True)
        self._line(
            "Mean in the fit", "means", [self._recomputed(f"mean_x{key}", v) for key, v in means]
        )
        matrix: list[list[Value]] = (
            self._root @ self._root.T if self._is_inverted else self._root
        ).tolist()
        if self._is_inverted and final.constant:
            matrix[0] = [Formula(f"1/{self._labels['weight']}", matrix[0][0]), *[0] * final.k]  # type: ignore[arg-type]
            for row in matrix[1:]:
                row[0] = 0
        if self._is_inverted and final.k:
            at = int(final.constant)
            matrix[at][at] = Formula(self._labels["inverse"], matrix[at][at], (final.k, final.k))  # type: ignore[arg-type]
        top, title = (
            page.at,
            "Inverse of X′WX, centred" if self._is_inverted else "Root of the covariance ÷ s²",
        )
        for at, row in enumerate(matrix):
            self._line(title if not at else "", "", row, _ELEMENT)
        self._cells["matrix"] = Area(top, 1, top + size - 1, size).absolute
        if not self._is_inverted:
            errors = "" if analysis.forecasting.is_ordinary else f", by {errors_in_full(analysis)}"
            page.say(f"This matrix is taken from the report's fit{errors}.", "small")

    def _leverage(self, deviations: str) -> str:
        if not self._means.size:
            return "0"
        product = f"MMULT({deviations},{self._cells['matrix']})"
        return (
            f"SUMPRODUCT({product},{deviations})"
            if self._is_inverted
            else f"SUMPRODUCT({product}^2)"
        )

    def _restored(self, text: str) -> str:
        return restored(text, self._response, self._centres)

    @property
    def _is_bent(self) -> bool:
        return self._response.is_bent and self._response.reversible

    def add_rows(self, own: Tables, outer: Tables) -> Figures:
        page, analysis, found, block = self._page, self._analysis, self._found, self._block
        operands, final, cells = self._add_model(own), analysis.final, self._cells
        if self._is_bent and found.total:
            self._line("Normal nodes", "nodes", _NODES.tolist())
            self._line("Their weights", "mass", _MASS.tolist())
        page.gap(4)
        self._stripes = stripes = Stripes(page.at + 1)
        header = Header("Sheet row", "The row's number in its own file.", 9, "center")
        row = stripes.add(Stripe(header, ROW, [r or 0 for r in found.rows], block.cell("row")))
        for coefficient, values in zip(final.coefficients, self._x.T, strict=True):
            style, width = data_style(values)
            formula = operands.product(coefficient.predictor.parts) if coefficient.predictor else ""
            header = Header(coefficient.title, "A column of the model.", max(width, 13))
            stripes.add(Stripe(header, style, values.tolist(), formula))
        size, b = len(final.names), np.array([own.b for own in final.coefficients])
        x = Area(stripes.top, 1, stripes.top, size).relative
        leverage = (((self._x - self._means) @ self._root) ** 2).sum(axis=1)
        note = "Each column times its coefficient, on the fitted scale."
        formula = f"SUMPRODUCT({cells['b']},{x})" if size else "0"
        estimate = stripes.add(
            figure_stripe("Estimate", note, self._found.estimate, formula), "estimate"
        )
        note = "The variance of the estimate, over s²."
        formula = self._leverage(f"({x}-{cells.get('means')})")
        h = stripes.add(figure_stripe("Leverage", note, leverage, formula))
        runs = np.where(np.isin(found.sources, (HELD_OUT, FITTED)), 1, analysis.spec.future_runs)
        self._weight = block.cell("weights") if analysis.spec.weights else ""
        cases = [self._weight] if self._weight else []
        if (runs != 1).any():
            cases.append(
                stripes.add(figure_stripe("Cases Averaged", "By --future-runs.", 1.0 * runs, ""))
            )
        share = leverage + 1 / (found.weights * runs)
        margin = analysis.forecasting.critical * final.s * np.sqrt(share)
        formula = f"{cells['t']}*{cells['s']}*SQRT({h}+{'/'.join(['1', *cases])})"
        reach = stripes.add(figure_stripe("Margin", "Half the interval's width.", margin, formula))
        if found.total:
            self._add_moments(estimate)

        precision = precision_of(analysis)
        slack = precision.drift * np.sqrt(1 + leverage) + AGREEMENT * final.s
        slack += ROUNDING * np.abs(self._x) @ np.abs(b)
        self._error = _MARGIN_ERROR + inverse_error(analysis) * self._is_inverted
        wide = (
            slack
            + margin * self._error
            + analysis.forecasting.critical * precision.noise * np.sqrt(share)
        )
        ends = (self._in_own_units(self._found.estimate + sign * margin, wide) for sign in (-1, 1))
        self._allowed = self._in_own_units(self._found.estimate, slack), np.maximum(*ends)
        flagged, rows = np.logical_or(*block.flags(found.threshold)), found.rows
        listings = row_listing(own.get("predictions"), rows, block, row, np.ones(len(rows), bool))
        for tables in (own, outer):
            listings += row_listing(tables.get("exceptions"), rows, block, row, flagged)
        checks = add_checks(
            stripes,
            block,
            self._inputs,
            self._allowed,
            listings,
            lambda t: t.table.key == "exceptions",
        )
        page.headers([stripe.header for stripe in stripes.all], self._is_first)
        page.add_stripes(stripes.all)

        estimate, reach = (prefix(page.name) + cell for cell in (estimate, reach))
        signs = "+-" if self._response.reversible and decreases(self._response) else "-+"
        low, high = (self._restored(f"({estimate}{sign}{reach})") for sign in signs)
        if not block.is_bounded:
            low, high = (f'IFERROR({end},"")' for end in (low, high))
        sum_of = (
            f"SUMPRODUCT({prefix(page.name)}{cells['b']},{prefix(page.name)}{x})" if size else "0"
        )
        made = {"predicted": self._restored(sum_of), "low": low, "high": high}
        return Figures(made, _all_true(page, checks))

    @np.errstate(all="ignore")
    def _in_own_units(self, values: Floats, slack: Floats) -> Floats:
        """How far the restored values can move with that much rounding on the fitted scale."""
        low, high = (self._response.restore(values + sign * slack) for sign in (-1, 1))
        return np.nan_to_num(np.abs(high - low) + ROUNDING * np.abs(high), posinf=1e300)

    def _add_moments(self, estimate: str) -> None:
        """What each row adds to a total, in the response's own units."""
        s, cells, stripes = self._analysis.final.s, self._cells, self._stripes
        scatter = s / np.sqrt(self._found.weights)
        sd = cells["s"] + (f"/SQRT({self._weight})" if self._weight else "")
        self._variances, self._slopes = scatter**2, np.ones(len(scatter))
        note = "Of the row's own error."
        if not self._is_bent:
            stripes.add(figure_stripe("Variance", note, self._variances, f"({sd})^2"), "variance")
            return
        with np.errstate(all="ignore"):
            values = self._response.restore(self._found.estimate + np.outer(_NODES, scatter))
            means = _MASS @ values
            self._variances = _MASS @ (values - means) ** 2
            self._slopes = (_MASS * _NODES) @ (values - means) / np.where(s, scatter, np.inf)
        spread = self._restored(f"({estimate}+{cells['nodes']}*{sd})")
        about = "The average over a normal error, by Gauss-Hermite quadrature."
        mean = stripes.add(
            figure_stripe("Mean", about, means, f"SUMPRODUCT({cells['mass']},{spread})"), "mean"
        )
        formula = f"SUMPRODUCT({cells['mass']},({spread}-{mean})^2)"
        stripes.add(figure_stripe("Variance", note, self._variances, formula), "variance")
        formula = f"IFERROR(SUMPRODUCT({cells['mass']},{cells['nodes']},{spread}-{mean})/({sd}),0)"
        note = "How fast the mean moves with the estimate."
        stripes.add(figure_stripe("Slope", note, self._slopes, formula), "slope")

    def _add_streaks(self, streaks: Streaks) -> None:
        """A correlation that is not simply that of Durbin-Watson is taken as given."""
        n, labels = self._analysis.n, self._labels
        d = self._analysis.diagnosis.durbin_watson.d
        is_live = "durbin_watson" in labels and math.isclose(streaks.r, 1 - d / 2, abs_tol=1e-12)
        r = Formula(f"1-{labels['durbin_watson']}/2", streaks.r) if is_live else streaks.r
        self._line("Lag-1 correlation of residuals", "r", [r])
        rho: Value = streaks.rho
        if math.isclose(np.clip(streaks.r + (1 + 3 * streaks.r) / n, 0, 0.95), streaks.rho):
            rho = Formula(
                f"MEDIAN(0,{self._cells['r']}+(1+3*{self._cells['r']})/{n},0.95)", streaks.rho
            )
        self._line("The same, corrected for bias", "rho", [rho])
        self._error += 100 * precision_of(self._analysis).share * is_live

    def _factor(self, streaks: Streaks | None, which: str, rows: int) -> Value:
        """How many times streaks widen the variance of a sum of so many rows."""
        if not streaks:
            return 1
        value, r, rho = getattr(streaks, which), streaks.rho, self._cells["rho"]
        if not math.isclose(
            (1 + r) / (1 - r) - 2 * r * (1 - r**rows) / (rows * (1 - r) ** 2), value
        ):
            return value  # pooled units, or clusters
        return Formula(f"(1+{rho})/(1-{rho})-2*{rho}*(1-{rho}^{rows})/({rows}*(1-{rho})^2)", value)

    def add_totals(
        self, totals: Sequence[Total], block: Block, own: Tables, outer: Tables
    ) -> Figures:
        page, analysis, rows, cells = self._page, self._analysis, self._stripes, self._cells
        page.gap()
        if streaks := totals[-1].total.streaks:
            self._add_streaks(streaks)
            page.gap(4)
        stripes, size = Stripes(page.at + 1), len(self._means)
        names = [total.name or "Total" for total in totals]
        stripes.add(Stripe(Header("Total", "A subtotal, or the total.", align="left"), TEXT, names))

        def add(title: str, note: str, formulas: Sequence[str], values: Sequence[float]) -> str:
            stripe = figure_stripe(title, note, np.array(values), "")
            return stripes.add(stripe._replace(values=list(map(Formula, formulas, values))))

        spans, times = [total.rows for total in totals], self._found.frequencies

        def summed(*terms: Callable[[slice], str], is_array: bool = False) -> list[str]:
            """For each total, the sum of their product over its cases."""
            if analysis.spec.frequency:
                terms += (partial(self._block.range, "frequencies"),)
            name = "SUMPRODUCT" if terms[1:] or is_array else "SUM"
            return [f"{name}({','.join(term(at) for term in terms)})" for at in spans]

        def column(key: str | int, before: str = "", after: str = "") -> Callable[[slice], str]:
            return lambda at: before + rows.range(key, at) + after

        pulls = self._slopes * times
        sums = np.array([pulls[at] @ (self._x[at] - self._means) for at in spans])
        for j, coefficient in enumerate(analysis.final.coefficients):
            deviations = column(1 + j, after=f"-INDEX({cells['means']},{j + 1})")
            formulas = summed(deviations, *[column("slope")] * self._is_bent, is_array=True)
            note = "The sum of its deviations from the mean."
            add(coefficient.title, note, formulas, sums[:, j].tolist())
        shared = ((sums @ self._root) ** 2).sum(axis=1) * analysis.final.s**2
        x = Area(stripes.top, 1, stripes.top, size).relative
        note, formula = "From the error of the coefficients.", f"{cells['s']}^2*{self._leverage(x)}"
        common = stripes.add(figure_stripe("Shared Variance", note, shared, formula))
        variances = [float(self._variances[at] @ times[at]) for at in spans]
        note = "From the rows' own errors."
        single = add("Own Variance", note, summed(column("variance")), variances)
        factors = []
        for which in ("shared", "own"):
            values = [
                self._factor(total.streaks, which, total.n if which == "own" else analysis.n)
                for _, total, _ in totals
            ]
            note = "How many times errors that run in streaks widen that variance."
            header = Header(f"{which.title()} Factor", note, 12)
            factors.append(stripes.add(Stripe(header, NUMBER._replace(number="0.0000"), values)))
        formula = f"SQRT({common}*{factors[0]}+{single}*{factors[1]})"
        sds = np.array([total.sd for _, total, _ in totals])
        sd = stripes.add(figure_stripe("Std. Deviation", "Of the total.", sds, formula))

        near, wide = (np.array([own[at] @ times[at] for at in spans]) for own in self._allowed)
        near += wide * self._is_bent
        wide += near + (block.high - block.low) * self._error
        tables = (own.get("prediction_total"), own.get("subtotals"), outer.get("subtotals"))
        listings = [listing for table in tables for listing in total_listing(table, block)]
        checks = add_checks(stripes, block, self._inputs, (near, wide), listings)
        page.headers([stripe.header for stripe in stripes.all], self._is_first)
        page.add_stripes(stripes.all)

        sheet, expected = prefix(page.name), block.local("predicted")
        t, sd = sheet + cells["t"], sheet + sd
        ends = [f"{expected}{sign}{t}*{sd}" for sign in "-+"]
        if _is_lognormal(self._response):
            v = f"LN(1+({sd}/{expected})^2)"
            ends = [f"{expected}*EXP({sign}{t}*SQRT({v})-{v}/2)" for sign in ("-", "")]
        means = column("mean", sheet) if self._is_bent else partial(self._block.range, "predicted")
        made: dict[str, str | list[str]] = {
            "observed": summed(partial(self._block.range, "observed")),
            "predicted": summed(means),
        }
        return Figures(made | {"low": ends[0], "high": ends[1]}, _all_true(page, checks))


def _is_lognormal(response: Coding) -> bool:
    return response.piece.functions[:1] in (("log",), ("log10",))


def add_whole(
    page: Page, block: Block, sums: Area, is_group: Sequence[bool], inputs: Inputs, outer: Tables
) -> Figures:
    """The total of all the groups, which adds those of the totals in `sums` that are a group's."""
    page.begin("Test workings: all groups")
    stripes, margin = Stripes(page.at + 1), (block.high - block.low) / 2
    stripes.add(Stripe(Header("Total", "", align="left"), TEXT, ["All groups"]))
    reach = prefix(page.name) + stripes.add(figure_stripe("Margin", "As reported.", margin, ""))
    near = _MARGIN_ERROR * margin * 10 + AGREEMENT * np.abs(block.predicted)
    checks = add_checks(
        stripes, block, inputs, (near, near), total_listing(outer.get("prediction_total"), block)
    )
    page.headers([stripe.header for stripe in stripes.all], noted=False)
    page.add_stripes(stripes.all)
    cells: dict[str, str | list[str]] = {}
    for key in ("observed", "predicted"):
        area = sums._replace(left=block.columns[key], right=block.columns[key])
        parts = (
            area._replace(top=at, bottom=at).relative
            for at, own in enumerate(is_group, area.top)
            if own
        )
        cells[key] = f"SUM({area.relative})" if all(is_group) else "+".join(parts)
    cells |= {
        key: f"{block.local('predicted')}{sign}{reach}"
        for key, sign in (("low", "-"), ("high", "+"))
    }
    return Figures(cells, _all_true(page, checks))
