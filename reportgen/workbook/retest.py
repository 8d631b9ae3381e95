"""The Live test sheet: each tested row's inputs, and formulas for what the report says of it.

The groups of one specification share the sheet. Their totals stand under all the rows.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Ints
from reportgen.document.workbook import Area, Formula, Row, Shading, Style, Value, address
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.predictions import PeriodTotal, Predictions
from reportgen.topics.phrases import confidence_text
from reportgen.topics.predictions import own_units
from reportgen.words import count, joined
from reportgen.workbook.comparisons import Comparison, control_totals
from reportgen.workbook.data import DataLayout, row_title
from reportgen.workbook.fields import Field, Recipe, given_note, model_fields
from reportgen.workbook.marks import FAIL, NOT_RUN, PASS, STORED, shade_marks
from reportgen.workbook.numbers import amount_style
from reportgen.workbook.page import (
    CENTRED,
    NUMBER,
    REVIEW_NOTE,
    ROW,
    TEXT,
    Header,
    Page,
    Stripe,
    width_for,
)
from reportgen.workbook.retest_checks import FLAGS, Block, Inputs, flag_formulas
from reportgen.workbook.retest_steps import Figures, Steps, Tables, Total, add_whole
from reportgen.workbook.tables import Places

_FIGURES = ("observed", "predicted", "low", "high", "difference", "share", *FLAGS, "mark", "review")
_WEIGHTS = {
    "weights": Header("Weight", "The row's weight, or else the average one.", 10),
    "frequencies": Header("Cases", "How many times the row counts in a total.", 10),
}
_SHARE = Style(number="0.0%", align="right")


class _Part(NamedTuple):
    """One analysis's share of the sheet. `found` holds its tested rows, in the sheet's order."""

    analysis: LinearAnalysis
    found: Predictions
    data: DataLayout
    rows: Block
    totals: list[Total]
    sums: Block


def tested_places(found: Predictions) -> Ints:
    """The rows of the total come first, unit by unit, so that each subtotal is one range."""
    at = np.flatnonzero(found.is_tested)
    units = {name: place for place, (name, _) in enumerate(found.subtotals)}
    ranks = [units.get(found.units[i], len(units)) for i in at.tolist()]
    return at[np.lexsort((np.array(ranks), ~found.in_total[at]))]


def _totals(found: Predictions) -> list[Total]:
    """Those that tested rows add up to, each with its rows."""
    if not (found.total and found.total.is_tested):
        return []
    totals, first = [], 0
    for name, total in found.subtotals:
        totals.append(Total(name, total, slice(first, first := first + total.n)))
    return [*totals, Total("", found.total, slice(0, int(found.in_total.sum())))]


def _inputs(analysis: LinearAnalysis, found: Predictions, recipe: Recipe) -> dict[str, Field]:
    """Rows from another file bring only the model's own columns."""
    response = analysis.design.response
    columns = [piece.column for piece in analysis.codings]
    if (found.positions >= 0).all():
        columns += [response.piece.column] * response.reversible
        return {title: recipe.fields[title] for title in recipe.needed(columns, lags=True)}
    fields, lines = model_fields(analysis), np.arange(len(found.rows))
    return {
        piece.column: replace(field, variable=replace(field.variable, values=values), rows=lines)
        for piece, values in reversed(found.inputs.items())
        for field in [fields[piece.column]]
    }


class Retest:
    """With groups, `whole` is the total of them all, and `outer` has the tables about them all."""

    def __init__(
        self,
        page: Page,
        steps: Page,
        recipes: Mapping[LinearAnalysis, Recipe],
        places: Places,
        outer: Tables,
        whole: PeriodTotal | None,
    ) -> None:
        self._page, self._steps, self._places, self._whole = page, steps, places, whole
        tested = {a: a.tested.take(tested_places(a.tested)) for a in recipes}
        inputs = {a: _inputs(a, found, recipes[a]) for a, found in tested.items()}
        self._recipes, first = recipes, next(iter(recipes))
        self._first, self._outer = first, outer
        self._stubs = self._name_rows(tested, inputs)
        self._response = (
            first.design.response.piece.column if first.design.response.reversible else ""
        )
        titles = dict.fromkeys(t for own in inputs.values() for t in own if t != self._response)
        ids = first.design.dataset.found(first.spec.id)
        ordered = sorted(titles, key=lambda title: title not in ids)
        self._titles = {title: at for at, title in enumerate(ordered, len(self._stubs))}
        keys = ["weights"] * bool(first.spec.weights) + ["frequencies"] * bool(first.spec.frequency)
        start = len(self._stubs) + len(titles)
        self._columns = {key: at for at, key in enumerate([*keys, *_FIGURES], start)}
        self._columns["row"] = list(self._stubs).index("row")
        self._style, self._width = amount_style(
            first.design.response, own_units(first), [found.observed for found in tested.values()]
        )
        self._size = sum(len(found.rows) for found in tested.values())
        self.inputs = self._add_head(
            list(tested.values()), {t: f for own in inputs.values() for t, f in own.items()}
        )
        self._top = top = page.at + 1
        self._parts: dict[LinearAnalysis, _Part] = {}
        below = top + self._size + 1
        for analysis, found in tested.items():
            is_own = (found.positions >= 0).all()
            rows = np.array(found.rows) if is_own else np.arange(len(found.rows))
            columns = {**self._titles, self._response: self._columns["observed"]}
            computed = list(recipes[analysis].fields)
            data = DataLayout(page.name, top, rows, inputs[analysis], columns, computed)
            totals = _totals(found)
            sums = self._block(below, [own.total for own in totals])
            block = Block(
                page.name,
                top,
                self._columns,
                found.observed,
                found.predicted,
                found.low,
                found.high,
            )
            self._parts[analysis] = _Part(analysis, found, data, block, totals, sums)
            top, below = top + len(rows), below + len(totals)
        self._grand = self._block(below, [whole] if whole else [])
        self._headers: dict[int, Header] = {}
        self._rows: list[Row] = []
        self._sums: list[Row] = []

    def _block(self, top: int, totals: Sequence[PeriodTotal]) -> Block:
        figures = (np.array([getattr(total, key) for total in totals]) for key in _FIGURES[:4])
        return Block(self._page.name, top, self._columns, *figures)

    def _name_rows(
        self,
        tested: Mapping[LinearAnalysis, Predictions],
        inputs: Mapping[LinearAnalysis, Mapping[str, Field]],
    ) -> dict[str, Header]:
        first, stubs = self._first, {}
        dataset, unit = first.design.dataset, tested[first].timeline.unit
        owner = dataset[first.spec.by].title if first.spec.by else unit.title if unit else ""
        if owner:
            names = [name for a, own in tested.items() for name in {a.group, *own.units}]
            stubs["unit"] = Header(owner, "Where the row belongs.", width_for(names), "left")
        note = "The row's number in its own file. Filter freely, but do not sort."
        stubs["row"] = Header(row_title(inputs[first]), note, 9, "center")
        labels = [label for own in tested.values() for label in own.labels]
        ids = dataset.found(first.spec.id)
        if any(labels) and not (ids and all({*ids} <= {*own} for own in inputs.values())):
            title = ", ".join(ids) or "Name"
            stubs["id"] = Header(title, "What names the row.", width_for(labels), "left")
        return stubs

    def _add_head(self, tested: Sequence[Predictions], fields: Mapping[str, Field]) -> Inputs:
        page, threshold = self._page, tested[0].threshold
        untested = sum(len(analysis.tested.untested) for analysis in self._recipes)
        page.begin("The test, by live formulas")
        page.say(
            joined(
                f"Each expectation and interval is worked out from the row's inputs, by way of "
                f"{self._steps.name}, and checked against the report.",
                untested and f"{count(untested, 'row')} could not be tested.",
                given_note(fields),
                STORED,
            )
        )
        page.need(0, self._width)
        cells = []
        for is_share, style, text in (
            (False, self._style, "Threshold, as an amount. The flags follow these two cells."),
            (
                True,
                _SHARE._replace(number="0.0##%"),
                "Threshold, as a percentage of the expectation.",
            ),
        ):
            cells.append(Area.cell(page.at, 0).on(page.name))
            value = threshold.size if threshold and threshold.is_share == is_share else None
            page.flow([value, text], [style._replace(role="input"), Style("text")])
        top = page.at + 2
        outside, above = (
            Area(top, at, top + self._size - 1, at).absolute
            for at in [self._columns[key] for key in FLAGS]
        )
        counts = [sum(int(getattr(own, key).sum()) for own in tested) for key in FLAGS]
        opening = f"Of {count(self._size, 'row')} tested, outside the interval: "
        middle = "; above the threshold: "
        text = f'"{opening}"&COUNTIF({outside},"yes")&"{middle}"&COUNTIF({above},"yes")&"."'
        page.flow([Formula(text, f"{opening}{counts[0]}{middle}{counts[1]}.")], [Style("label")])
        return Inputs(cells[0], cells[1], threshold)

    def comparisons(self, analysis: LinearAnalysis, is_last: bool) -> Iterator[Comparison]:
        """What Recompute checks of this sheet. The last analysis takes the groups' total."""
        part = self._parts[analysis]
        blocks = {"Rows": part.rows, "Totals": part.sums}
        for subject, block in (
            blocks | {"Total of all groups": self._grand} if is_last else blocks
        ).items():
            if size := len(block.observed):
                formula = f'COUNTIF({block.range("mark")},"{PASS}")'
                yield Comparison(subject, "Tests that agree", size, formula, counts_marks=True)
        yield from control_totals(part.data)

    def add(self, analysis: LinearAnalysis, data: DataLayout, labels: Mapping[str, str]) -> None:
        """`labels` are those of its Recompute sheet, if it has one, and `data` its fitted rows."""
        part = self._parts[analysis]
        found, is_own = part.found, (part.found.positions >= 0).all()
        steps = Steps(self._steps, analysis, found, part.data, part.rows, self.inputs, labels)
        tables = self._places[analysis.name], self._outer
        stripes = self._figures(part.rows, steps.add_rows(*tables))
        names = [analysis.group] * len(found.rows) if analysis.spec.by else found.units
        for at, (key, header) in enumerate(self._stubs.items()):
            values: Sequence[Value] = {"unit": names, "row": found.rows, "id": found.labels}[key]  # type: ignore[assignment]
            stripes[at] = Stripe(header, ROW if key == "row" else TEXT, values)
        for title in part.data.fields:
            stripe, at = part.data.stripe(title, *[data] * bool(is_own)), part.data.columns[title]
            if title == self._response:
                stripe = stripes[at]._replace(values=stripe.values, formula=stripe.formula)
            stripes[at] = stripe
        for key in _WEIGHTS.keys() & self._columns.keys():
            values = getattr(found, key).tolist()
            stripes[self._columns[key]] = Stripe(_WEIGHTS[key], NUMBER, values)
        for at, stripe in stripes.items():
            self._headers.setdefault(at, stripe.header)
            self._page.need(at, stripe.header.width)
        self._rows += self._laid_out(stripes, len(found.rows))
        if part.totals:
            figures = steps.add_totals(part.totals, part.sums, *tables)
            self._add_sums(part.sums, figures, [own.name or analysis.group for own in part.totals])

    def _add_sums(self, block: Block, figures: Figures, names: Sequence[str]) -> None:
        stripes = self._figures(block, figures)
        titles = [name or "Total" for name in names]
        stripes[0] = Stripe(Header("", ""), Style("label"), titles)
        if "unit" in self._stubs:
            stripes[1] = Stripe(Header("", ""), CENTRED, ["subtotal" if n else None for n in names])
        for name, row in zip(names, self._laid_out(stripes, len(names)), strict=True):
            bold = [style._replace(role="result") for style in row.styles]
            self._sums.append(row if name else row._replace(styles=bold))

    def _laid_out(self, stripes: Mapping[int, Stripe], size: int) -> list[Row]:
        blank = Stripe(Header("", ""), TEXT, [None] * size)
        own = [stripes.get(at, blank) for at in range(self._columns["review"] + 1)]
        styles = [stripe.style for stripe in own]
        return [Row(cells, styles) for cells in zip(*(s.cells() for s in own), strict=True)]

    def _figures(self, block: Block, figures: Figures) -> dict[int, Stripe]:
        """The columns that rows and totals share."""
        cell, style, size = block.local, self._style, len(block.observed)
        response, interval = self._first.design.response, f"{confidence_text(self._first)} interval"
        name, made = (response.variable if response.reversible else response).title, {}
        for key, title, note in (
            (
                "observed",
                "Actual",
                f"The recorded {name}.",
            ),
            ("predicted", "Expected", "The model's estimate. A total adds the rows' means."),
            ("low", "Lower", f"The low end of the {interval}."),
            ("high", "Upper", f"The high end of the {interval}."),
        ):
            cells = figures.cells.get(key, "")
            values = [value if value == value else "" for value in getattr(block, key).tolist()]
            header = Header(title, note, self._width)
            if isinstance(cells, str):
                made[key] = Stripe(header, style, values, cells)
            else:
                made[key] = Stripe(header, style, list(map(Formula, cells, values)))
        header = Header("Difference", "Actual less expected.", self._width)
        formula = f"{cell('observed')}-{cell('predicted')}"
        made["difference"] = Stripe(header, style, block.difference.tolist(), formula)
        shares = [
            d / abs(e) if e else "" for d, e in zip(block.difference, block.predicted, strict=True)
        ]
        formula = f'IF({cell("predicted")}=0,"",{cell("difference")}/ABS({cell("predicted")}))'
        header = Header("%", "The difference as a share of the expectation.", 9)
        made["share"] = Stripe(header, _SHARE, shares, formula)
        headers = (
            Header("Outside Interval", "Whether the actual value is outside it.", 10, "center"),
            Header("Above Threshold", "By the threshold typed above, either way.", 11, "center"),
        )
        formulas, flags = (
            flag_formulas(block, cell, self.inputs),
            block.flags(self.inputs.threshold),
        )
        for key, header, formula, own in zip(FLAGS, headers, formulas, flags, strict=True):
            made[key] = Stripe(header, CENTRED, np.where(own, "yes", "no").tolist(), formula)
        note = "Whether these figures, and the flags at the report's threshold, are the report's."
        formula = f'IFERROR(IF({figures.agree},"{PASS}","{FAIL}"),"{FAIL}")'
        made["mark"] = Stripe(
            Header("Check", note, 9, "center"), CENTRED, [NOT_RUN] * size, formula
        )
        made["review"] = Stripe(Header("Review", REVIEW_NOTE, 16, "left"), TEXT, [None] * size)
        return {self._columns[key]: stripe for key, stripe in made.items()}

    def finish(self) -> None:
        page, top, columns = self._page, self._top, self._columns
        if self._whole:
            sums = Area(top + self._size + 1, 0, self._grand.top - 1, 0)
            is_own = [not total.name for part in self._parts.values() for total in part.totals]
            figures = add_whole(self._steps, self._grand, sums, is_own, self.inputs, self._outer)
            self._add_sums(self._grand, figures, [""])
        page.headers([self._headers[at] for at in sorted(self._headers)])
        page.extend(self._rows)
        page.sheet.filtered = Area(top - 1, 0, page.at - 1, columns["review"])
        page.keep_in_view(top - 1, top - 1, len(self._stubs))
        page.gap()
        page.extend(self._sums)
        flags = Area(top, columns[FLAGS[0]], page.at - 1, columns[FLAGS[1]])
        page.sheet.shadings.append(Shading(flags, f'{address(top, flags.left)}="yes"', "problem"))
        shade_marks(page, Area(top, columns["mark"], page.at - 1, columns["mark"]))
        if self._whole:
            text = "The margin of the total of all groups, which allows for their erring together,"
            page.say(f"{text} is taken from the report.", "small")
