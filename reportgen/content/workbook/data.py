"""The Data sheet: the source columns of the final model, for the rows used, in run order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen import limits
from reportgen.analysis.result import Analysis
from reportgen.arrays import Floats, Ints
from reportgen.content.results import Tabulated
from reportgen.content.workbook.numbers import data_style
from reportgen.content.workbook.page import TEXT, WIDEST_TEXT, Header, Page, width_for
from reportgen.data.dataset import Variable
from reportgen.design.coding import Coding
from reportgen.design.levels import sort_values
from reportgen.document.workbook import Area, Row, Sheet, Style, Value
from reportgen.words import count, number_text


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
        return data_style(values, self.variable.kind == "date")


@dataclass(frozen=True)
class DataLayout:
    """`positions` gives each row's place in the data set. Column 0 holds the sheet rows."""

    name: str
    fields: dict[str, Field]
    positions: Ints

    def column(self, source: str) -> int:
        return 1 + list(self.fields).index(source)

    def range(self, source: str) -> str:
        at = self.column(source)
        return Area(1, at, len(self.positions), at).on(self.name)

    def values(self, source: str) -> Floats:
        return self.fields[source].variable.values[self.positions]


def model_codings(analysis: Analysis) -> list[Coding]:
    """The response's coding, then those of the final model's predictors."""
    design = analysis.design
    return [design.response, *design.codings(analysis.fit.columns).values()]


def model_fields(analysis: Analysis) -> dict[str, Field]:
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


def data_layout(name: str, tabulated: Tabulated) -> DataLayout:
    analysis = tabulated.analysis
    dataset, spec = analysis.design.dataset, analysis.spec
    positions = analysis.design.used
    if not tabulated.every_case:
        cases = tabulated.tables.get("cases")
        rows = cases.column("row").values if cases is not None else analysis.rows[analysis.notable]
        positions = np.searchsorted(dataset.rows, np.sort(rows))
    limits.WORKBOOK_ROWS.check(len(positions), f'The workbook\'s sheet "{name}"')
    if spec.order:
        ranks = sort_values(dataset[spec.order], dataset[spec.order].values[positions])
        positions = positions[np.argsort(ranks, kind="stable")]
    fields = model_fields(analysis)
    if spec.id and (variable := dataset[spec.id]).name not in fields:
        fields = {variable.name: _identifier(variable, positions), **fields}
    if spec.order and (variable := dataset[spec.order]).name not in fields:
        fields[variable.name] = Field(variable, "The run order.", variable.kind == "text")
    return DataLayout(name, fields, positions)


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


def data_sheet(layout: DataLayout, tabulated: Tabulated) -> Sheet:
    analysis, page = tabulated.analysis, Page(layout.name, "data")
    title = "Sheet row"
    while title in layout.fields:
        title += " (source)"
    note = "The row's number in the source file. Filter freely, but do not sort: order matters."
    headers = [Header(title, f"{tabulated.name}. {note}" if tabulated.name else note, 9, "center")]
    columns: list[Sequence[Value]] = [analysis.design.dataset.rows[layout.positions].tolist()]
    styles = [Style(number="0", align="center")]
    for source, field in layout.fields.items():
        values = layout.values(source)
        style, width = field.style(values)
        label = field.variable.label
        headers.append(Header(source, f"{field.purpose} {label}".strip(), width, style.align))
        columns.append(_cells(field, values))
        styles.append(style)
    page.headers(headers)
    may_wrap = any(header.width >= WIDEST_TEXT for header in headers)
    page.extend((Row(values, styles) for values in zip(*columns, strict=True)), may_wrap)
    page.keep_in_view(0, 0, 1)
    if len(layout.positions):
        page.sheet.filtered = Area(0, 0, len(layout.positions), len(headers) - 1)
    if not tabulated.every_case:
        _say_beside(page, data_summary(layout, tabulated), len(headers) + 1)
    return page.finish()


def data_summary(layout: DataLayout, tabulated: Tabulated) -> str:
    analysis, shown = tabulated.analysis, len(layout.positions)
    if tabulated.every_case:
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


def _say_beside(page: Page, text: str, column: int) -> None:
    """Row 1 belongs to the headers, so a remark stands to their right."""
    values, styles, _ = page.sheet.rows[0]
    remark = Style("text", shade="caution")
    page.sheet.rows[0] = Row([*values, None, text], [*styles, Style("text"), remark])
    page.need(column - 1, 2)
    page.need(column, 52)
