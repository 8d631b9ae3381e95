"""The Data sheet: the source columns of the final model, for the rows used, in run order."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats, Ints
from reportgen.data.dataset import Variable
from reportgen.design.coding import Coding
from reportgen.design.levels import sort_values
from reportgen.document.workbook import Area, Row, Style, Value
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.topics.results import Reported
from reportgen.words import count, number_text
from reportgen.workbook.numbers import own_style
from reportgen.workbook.page import ROW, TEXT, Header, Page, Stripe, width_for


class Field(NamedTuple):
    """A source column. `as_text` cells hold its levels or labels, and the others its numbers."""

    variable: Variable
    purpose: str
    as_text: bool

    def cell(self, value: float) -> Value:
        return self.variable.text_of(value) if self.as_text else float(value)

    def style(self, values: Floats) -> tuple[Style, float]:
        """The style and width of cells that hold these values."""
        if self.as_text:
            return TEXT, width_for([self.variable.text_of(v) for v in np.unique(values)])
        return own_style(self.variable, values)

    def stripe(self, title: str, values: Floats) -> Stripe:
        style, width = self.style(values)
        header = Header(title, f"{self.purpose} {self.variable.label}".strip(), width, style.align)
        return Stripe(header, style, _cells(self, values))


@dataclass(frozen=True)
class DataLayout:
    """`positions` gives each row's place in the data set. Column 0 holds the sheet rows.

    `top` is the first row of data.
    """

    name: str
    top: int
    fields: dict[str, Field]
    positions: Ints

    def column(self, source: str) -> int:
        return 1 + list(self.fields).index(source)

    def range(self, source: str) -> str:
        at = self.column(source)
        return Area(self.top, at, self.top + len(self.positions) - 1, at).on(self.name)

    def values(self, source: str) -> Floats:
        return self.fields[source].variable.values[self.positions]


def model_codings(analysis: LinearAnalysis) -> list[Coding]:
    """The response's coding, then those of the final model's predictors."""
    return [analysis.design.response, *analysis.codings.values()]


def model_fields(analysis: LinearAnalysis) -> dict[str, Field]:
    """The columns whose values decide the fit, by name."""
    codings, dataset = model_codings(analysis), analysis.design.dataset
    weights = dataset[analysis.spec.weights] if analysis.spec.weights else None
    numeric = {coding.piece.column for coding in codings if not coding.levels}
    numeric |= {weights.name} if weights else set()
    fields: dict[str, Field] = {}
    for coding in codings:
        variable, source = coding.variable, coding.piece.column
        has_labels = bool(variable.value_labels) and len(set(coding.levels)) == len(coding.levels)
        as_text = source not in numeric and (variable.kind == "text" or has_labels)
        purpose = "A predictor." if fields else "The response."
        fields.setdefault(source, Field(variable, purpose, as_text))
    if weights:
        fields.setdefault(weights.name, Field(weights, "The weight of each row.", False))
    return fields


def data_layout(page: Page, item: Reported, is_shared: bool) -> DataLayout:
    """On a page that several analyses share, each has a title."""
    analysis, name = item.analysis, page.name
    if is_shared:
        page.begin(item.name)
    dataset, spec = analysis.design.dataset, analysis.spec
    positions = analysis.design.used
    if not item.analysis.lists_every_case:
        positions = analysis.positions[analysis.listed]
    limits.WORKBOOK_ROWS.check(len(positions), f'The workbook\'s sheet "{name}"')
    if spec.order:
        ranks = sort_values(dataset[spec.order], dataset[spec.order].values[positions])
        positions = positions[np.argsort(ranks, kind="stable")]
    fields = model_fields(analysis)
    naming = [column for column in dataset.found(spec.id) if column not in fields]
    fields = {column: _identifier(dataset[column], positions) for column in naming} | fields
    if spec.order and (variable := dataset[spec.order]).name not in fields:
        fields[variable.name] = Field(variable, "The run order.", variable.kind == "text")
    return DataLayout(name, page.at + 1, fields, positions)


def _identifier(variable: Variable, positions: Ints) -> Field:
    """A code such as 007 stays as it was typed."""
    purpose = "Names each row."
    if variable.kind == "date" and not variable.fault:
        return Field(variable, purpose, False)
    if variable.kind == "number" and not variable.fault:
        numbers = variable.values[positions].tolist()
        if variable.texts(positions) == [number_text(v) if v == v else "" for v in numbers]:
            return Field(variable, purpose, False)
    return Field(variable.as_levels, purpose, True)


def add_data(page: Page, layout: DataLayout, item: Reported) -> None:
    title = "Sheet row"
    while title in layout.fields:
        title += " (source)"
    note = "The row's number in the source file. Filter freely, but do not sort: order matters."
    header = Header(title, f"{item.name}. {note}" if item.name else note, 9, "center")
    stripes = [Stripe(header, ROW, item.analysis.design.dataset.rows[layout.positions].tolist())]
    stripes += [field.stripe(name, layout.values(name)) for name, field in layout.fields.items()]
    page.headers([stripe.header for stripe in stripes], noted=layout.top == 1)
    page.add_stripes(stripes)
    if layout.top == 1:
        page.keep_in_view(0, 0, 1)
        if len(layout.positions):
            page.sheet.filtered = Area(0, 0, len(layout.positions), len(stripes) - 1)
    if not item.analysis.lists_every_case:
        _say_beside(page, data_summary(item, False), layout.top - 1)


def data_summary(item: Reported, is_shared: bool) -> str:
    analysis, shown = item.analysis, len(item.analysis.listed)
    if is_shared:
        return "The columns of each final model."
    if item.analysis.lists_every_case:
        order = f", in order of {analysis.spec.order}" if analysis.spec.order else ""
        return f"The columns of the final model, for the {count(shown, 'row')} used{order}."
    return (
        f"Only the flagged cases: {shown:,} of the {len(analysis.design.used):,} rows used. "
        "Run with --all-cases to list every row."
    )


def _cells(field: Field, values: Floats) -> list[Value]:
    cells: list[Value] = values.tolist()
    if field.as_text:
        distinct, inverse = np.unique(values, return_inverse=True)
        texts = [field.cell(value) for value in distinct]
        cells = [texts[at] for at in inverse.tolist()]
    for at in np.flatnonzero(np.isnan(values)).tolist():
        cells[at] = None
    return cells


def _say_beside(page: Page, text: str, row: int) -> None:
    """The row belongs to the headers, so a remark stands to their right."""
    values, styles, _ = page.sheet.rows[row]
    remark = Style("text", shade="caution")
    page.sheet.rows[row] = Row([*values, None, text], [*styles, Style("text"), remark])
    page.need(len(values), 2)
    page.need(len(values) + 1, 52)
