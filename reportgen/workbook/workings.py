"""The Workings sheet: each row of Data turned into the model's columns, its fit and residual."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.design.coding import Coding, Predictor
from reportgen.document.workbook import (
    Area,
    Formula,
    Row,
    Shading,
    Sheet,
    Style,
    Value,
    address,
    prefix,
)
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.linear.cases import LinearCases
from reportgen.models.records import CONSTANT
from reportgen.words import column_letter
from reportgen.workbook.data import DataLayout, model_codings
from reportgen.workbook.numbers import DIFFERENCE, data_style, figure_style
from reportgen.workbook.page import CENTRED, NUMBER, Header, Page
from reportgen.workbook.precision import AGREEMENT, Precision
from reportgen.workbook.terms import Operands, response_column

PASS, FAIL = "pass", "FAIL"
ENABLE_EDITING = (
    "If the formulas look blank, choose Enable Editing: the file stores no results for them."
)
_COEFFICIENT_ROW, _FIRST_ROW = 3, 5
# In a row's formulas, these stand for its number here and on Data.
_HERE, _THERE = "§", "¶"


@dataclass(frozen=True)
class Workings:
    """Where everything stands on the sheet. Columns go by key: "y", "x0", "x1", "fit" and so on.

    With weights, "root" is the square root of the weight, and the keys that start with "w" are
    columns multiplied by it.
    """

    name: str
    analysis: LinearAnalysis
    data: DataLayout

    @cached_property
    def predictors(self) -> list[Predictor]:
        return self.analysis.final.predictors

    @cached_property
    def cases(self) -> LinearCases:
        """In run order."""
        order = self.analysis.order
        return self.analysis.cases_at(np.arange(self.analysis.n) if order is None else order)

    @cached_property
    def variables(self) -> dict[str, Predictor]:
        response = response_column(self.analysis.design.response)
        return {"y": response, **{f"x{j}": column for j, column in enumerate(self.predictors)}}

    @cached_property
    def weights(self) -> str | None:
        spec, dataset = self.analysis.spec, self.analysis.design.dataset
        return dataset[spec.weights].name if spec.weights else None

    @cached_property
    def columns(self) -> dict[str, int]:
        keys = ["row", *self.variables]
        if self.weights:
            keys += ["wy", "root", *(f"wx{j}" for j in range(len(self.predictors)))]
        keys += ["fit", "e", *(["we"] if self.weights else []), "reported", "difference", "mark"]
        return {key: at for at, key in enumerate(keys)}

    @cached_property
    def _numbers(self) -> dict[object, int]:
        return {coding.piece: at for at, coding in enumerate(model_codings(self.analysis))}

    def range(self, first: str, last: str = "", skip: int = 0, drop: int = 0) -> str:
        """Columns `first` to `last`, without `skip` rows at the top and `drop` at the bottom."""
        bottom = _FIRST_ROW + len(self.data.positions) - 1 - drop
        area = Area(_FIRST_ROW + skip, self.columns[first], bottom, self.columns[last or first])
        return area.on(self.name)

    def place(self, key: str) -> str:
        """Where a column stands, in words."""
        return f"{self.name}, column {column_letter(self.columns[key])}"

    def level_label(self, coding: Coding, level: int) -> str:
        return f"level{self._numbers[coding.piece]}_{level}"

    def centre_label(self, coding: Coding, step: int) -> str:
        return f"centre{self._numbers[coding.piece]}_{step}"

    def operands(self, whole: bool) -> Operands:
        """For whole columns of Data or for one row, with the labels of the Recompute sheet."""
        data = self.data

        def cell(source: str) -> str:
            return f"{prefix(data.name)}{column_letter(data.column(source))}{_THERE}"

        return Operands(
            data.range if whole else cell,
            lambda coding, level: f"{{{self.level_label(coding, level)}}}",
            lambda coding, step: f"{{{self.centre_label(coding, step)}}}",
            frozenset(source for source, field in data.fields.items() if field.as_text),
        )

    def has_gaps(self, column: Predictor) -> bool:
        return any(np.isnan(self.data.values(c.piece.column)).any() for c, _ in column.parts)

    def residual_allowance(self, precision: Precision) -> float:
        final, weights = self.analysis.final, self.analysis.solution.weights
        allowed = precision.drift + AGREEMENT * final.s
        return allowed if weights is None else allowed / float(np.sqrt(weights.min()))


def shade_marks(page: Page, area: Area) -> None:
    cell = address(area.top, area.left)
    page.sheet.shadings += [
        Shading(area, f'{cell}="{PASS}"', "ok"),
        Shading(area, f'{cell}="{FAIL}"', "problem"),
    ]


def workings_sheet(workings: Workings, labels: Mapping[str, str], owner: str) -> Sheet:
    """`labels` gives the reference of each labelled cell of the Recompute sheet."""
    analysis, page = workings.analysis, Page(workings.name, "live")
    page.say(f"Workings: {owner}" if owner else "Workings", "title")
    page.say(
        f"Each row of {workings.data.name} as the model sees it, with its predicted value and "
        f"residual. Only the reported residual is a stored number. {ENABLE_EDITING}"
    )
    page.gap(4)
    values: list[Value] = ["Coefficient", *[None] * (len(workings.columns) - 1)]
    styles = [Style("label", align="center"), *[NUMBER] * (len(workings.columns) - 1)]
    for j, slope in enumerate(analysis.slopes):
        at = workings.columns[f"x{j}"]
        values[at], styles[at] = Formula(labels[f"b{j}"]), figure_style(slope.b, 5)
    page.add(values, styles)

    columns = _columns(workings)
    page.headers([header for header, _, _ in columns])
    page.need(0, 13)
    residuals = workings.cases.residual
    templates = [template.format_map(labels) for _, template, _ in columns]
    line, styles = "\n".join(templates), [style for _, _, style in columns]
    for at, residual in enumerate(residuals.tolist()):
        texts = line.replace(_HERE, str(_FIRST_ROW + at + 1)).replace(_THERE, str(at + 2))
        cells = [Formula(text) if text else residual for text in texts.split("\n")]
        page.sheet.rows.append(Row(cells, styles))
    last = workings.columns["mark"]
    shade_marks(page, Area(_FIRST_ROW, last, page.at - 1, last))
    page.sheet.filtered = Area(_FIRST_ROW - 1, 0, page.at - 1, last)
    page.keep_in_view(_FIRST_ROW - 1, _FIRST_ROW - 1)
    return page.finish()


def _columns(workings: Workings) -> list[tuple[Header, str, Style]]:
    """Each column's header, formula and style. The reported residual has no formula."""
    analysis, operands = workings.analysis, workings.operands(whole=False)
    final, cases, weights = analysis.final, workings.cases, analysis.solution.weights
    here = {key: f"{column_letter(at)}{_HERE}" for key, at in workings.columns.items()}
    made: dict[str, tuple[Header, str, Style]] = {}

    def add(key: str, title: str, note: str, formula: str, size: float) -> None:
        style = figure_style(size, 6)
        width = max(len(f"{size:,.0f}") + len(style.number) - 1.0, 13) if size < 1e12 else 15
        made[key] = Header(title, note, width), formula, style

    header = Header("Sheet row", "The row's number in the source file.", 9, "center")
    made["row"] = header, f"{prefix(workings.data.name)}A{_THERE}", CENTRED
    root = 1.0 if weights is None else float(np.sqrt(weights.max()))
    arrays = [cases.observed, *map(cases.predictor, range(final.k))]
    for (key, column), values in zip(workings.variables.items(), arrays, strict=True):
        formula = operands.product(column.parts)
        note = "The response as it is fitted." if key == "y" else "A column of the model."
        if workings.has_gaps(column):
            formula = f"IF({operands.present(column.parts)},{formula},{{fill_{key}}})"
            note += " A gap takes the column's mean."
        style, width = data_style(values)
        made[key] = Header(column.name, note, max(width, 13)), formula, style
        if workings.weights:
            note = "Least squares on these columns, with no constant, is the weighted fit."
            size = root * float(np.abs(values).max())
            add(f"w{key}", f"{column.name} × √w", note, f"{here[key]}*{here['root']}", size)

    terms = ["{b_constant}"] if final.constant else []
    if final.k:
        first, last = workings.columns["x0"], workings.columns[f"x{final.k - 1}"]
        slopes = Area(_COEFFICIENT_ROW, first, _COEFFICIENT_ROW, last).absolute
        terms.append(f"SUMPRODUCT({slopes},{here['x0']}:{here[f'x{final.k - 1}']})")
    size, spread = (float(np.abs(v).max()) for v in (cases.observed, cases.residual))
    note = "The constant, if any, plus each column times its recomputed coefficient."
    add("fit", "Predicted", note, "+".join(terms) or "0", size)
    add("e", "Residual", "Observed less predicted.", f"{here['y']}-{here['fit']}", spread)
    if workings.weights:
        note = f"The square root of the weight. It is also the column of {CONSTANT}, if any."
        add("root", "√w", note, f"SQRT({operands.source(workings.weights)})", root)
        note = "What the sums of squares and Durbin-Watson use."
        add("we", "Residual × √w", note, f"{here['e']}*{here['root']}", spread * root)
    add("reported", "Reported residual", "The residual in the report.", "", spread)
    made["difference"] = (
        Header("Difference", "The recomputed residual less the reported one.", 12),
        f"{here['e']}-{here['reported']}",
        DIFFERENCE,
    )
    made["mark"] = (
        Header("Check", "Whether the difference is within what rounding allows.", 9, "center"),
        f'IF(COUNT({here["reported"]}:{here["difference"]})<2,"{FAIL}",'
        f'IF(ABS({here["difference"]})<={{residual_allowance}},"{PASS}","{FAIL}"))',
        CENTRED,
    )
    return [made[key] for key in workings.columns]
