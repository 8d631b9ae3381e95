"""Checking rows or totals of the Live test against every table of the report that lists them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.document.workbook import Area, Formula, Value, address, prefix
from reportgen.models.predictions import Threshold
from reportgen.workbook.expressions import number
from reportgen.workbook.marks import NOT_RUN
from reportgen.workbook.numbers import DIFFERENCE, figure_stripe
from reportgen.workbook.page import CENTRED, Header, Stripe, Stripes
from reportgen.workbook.tables import Placed

FLAGS = ("outside", "above_threshold")
_STATED = {"observed": "actual", "predicted": "expected", "low": "lower", "high": "upper"}
_FAR = -1e300  # how far a value lies beyond a limit that does not exist


class Inputs(NamedTuple):
    """The cells where a threshold is typed, and the one that the report used."""

    amount: str
    share: str
    threshold: Threshold | None


class Block(NamedTuple):
    """Neighbouring rows of the Live test, with their figures as reported."""

    sheet: str
    top: int
    columns: Mapping[str, int]
    observed: Floats
    predicted: Floats
    low: Floats
    high: Floats

    def local(self, key: str) -> str:
        """The first row's cell, from the same sheet."""
        return address(self.top, self.columns[key])

    def cell(self, key: str) -> str:
        return prefix(self.sheet) + self.local(key)

    def range(self, key: str, rows: slice | None = None) -> str:
        at, rows = self.columns[key], rows or slice(0, len(self.observed))
        return Area(self.top + rows.start, at, self.top + rows.stop - 1, at).on(self.sheet)

    @property
    def difference(self) -> Floats:
        return self.observed - self.predicted

    @property
    def is_bounded(self) -> bool:
        return bool(np.isfinite(self.low + self.high).all())

    def beyond(self, threshold: Threshold | None) -> tuple[Floats, Floats]:
        """How far each lies outside its interval, and above its threshold."""
        sides = np.nan_to_num([self.low - self.observed, self.observed - self.high], nan=_FAR)
        allowed = threshold.at(self.predicted) if threshold else np.inf
        return sides.max(axis=0), np.abs(self.difference) - allowed

    def flags(self, threshold: Threshold | None) -> list[Bools]:
        return [distance > 0 for distance in self.beyond(threshold)]


class Listing(NamedTuple):
    """A table, and in it each row's `lines` (0 if it is absent), or a formula that finds them."""

    table: Placed
    lines: Sequence[Value]
    formula: str = ""


def _outside_by(block: Block, cell: Callable[[str], str]) -> str:
    sides = [f"{cell('low')}-{cell('observed')}", f"{cell('observed')}-{cell('high')}"]
    sides = sides if block.is_bounded else [f"IFERROR({side},{number(_FAR)})" for side in sides]
    return f"MAX({','.join(sides)})"


def flag_formulas(block: Block, cell: Callable[[str], str], inputs: Inputs) -> list[str]:
    actual, size = cell("observed"), f"ABS({cell('difference')})"
    outside = f"OR({actual}<{cell('low')},{actual}>{cell('high')})"
    above = (
        f"OR(AND({inputs.amount}>0,{size}>{inputs.amount}),"
        f"AND({inputs.share}>0,{size}>{inputs.share}*ABS({cell('predicted')})))"
    )
    outside = outside if block.is_bounded else f"{_outside_by(block, cell)}>0"
    return [f'IF({test},"yes","no")' for test in (outside, above)]


def row_listing(
    table: Placed | None, rows: Sequence[int | None], block: Block, row_cell: str, due: Bools
) -> list[Listing]:
    """None unless the table lists every row that is `due` in it."""
    if not table or not {"row", "predicted"} <= table.columns.keys():
        return []
    pairs = zip(rows, block.predicted.tolist(), strict=True)
    lines = [table.lines_by("row", "predicted").get(pair, 0) for pair in pairs]
    if not np.array_equal(np.array(lines) > 0, due):
        return []
    is_plain = all(rows) and len({*rows}) == len(rows)
    search = (
        is_plain
        and lines == [table.lines.get(row or 0, 0) for row in rows]
        and table.line(row_cell)
    )
    return [Listing(table, lines, f"IFERROR({search},0)" if search else "")]


def total_listing(table: Placed | None, block: Block) -> list[Listing]:
    """A total is found by its expectation, so that the table may be sorted."""
    if not table or "predicted" not in table.columns:
        return []
    expected, cells = block.predicted.tolist(), table.range("predicted")
    lines = [table.lines_by("predicted").get((value,), 0) for value in expected]
    if len(table.table) > 1 and len(table.lines_by("predicted")) == len(table.table):
        nearest = "MATCH(MIN(ABS({0}-{1})),ABS({0}-{1}),0)"
        found = [
            Formula(nearest.format(cells, number(value)), line, (1, 1)) if line else 0
            for value, line in zip(expected, lines, strict=True)
        ]
        return [Listing(table, found)] if any(lines) else []
    return [Listing(table, lines)] if any(lines) else []


def add_checks(
    stripes: Stripes,
    block: Block,
    inputs: Inputs,
    allowed: tuple[Floats, Floats],
    listings: Sequence[Listing],
    lists_exceptions: Callable[[Placed], bool] = lambda table: False,
) -> list[str]:
    """Returns the cells that are all TRUE when the first row agrees.

    `allowed` is the rounding in the expectation, and in the limits.
    """
    live, size, threshold = block.cell, len(block.observed), inputs.threshold
    near, wide = (
        stripes.add(
            Stripe(Header(title, "What rounding can explain.", 12), DIFFERENCE, own.tolist())
        )
        for title, own in zip(("Allowed in Expected", "Allowed in a Limit"), allowed, strict=True)
    )
    outside, above = block.beyond(threshold)
    note = "Above zero for an exception. The threshold is the report's."
    formula = _outside_by(block, live)
    distances = {
        FLAGS[0]: stripes.add(figure_stripe("Outside Interval by", note, outside, formula))
    }
    if threshold:
        limit = number(threshold.size) + f"*ABS({live('predicted')})" * threshold.is_share
        formula = f"ABS({live('difference')})-{limit}"
        distances[FLAGS[1]] = stripes.add(figure_stripe("Above Threshold by", note, above, formula))

    def agree(reported: Mapping[str, str]) -> str:
        tests = []
        for key, cell in reported.items():
            if key in distances:  # on the very edge, rounding decides the flag
                flag = f'IF({distances[key]}>0,"yes","no")'
                tests.append(f"OR({cell}={flag},ABS({distances[key]})<={wide})")
            elif key in ("low", "high"):
                test = f"ABS({cell}-{live(key)})<={wide}"
                absent = f"COUNT({cell},{live(key)})=0"
                tests.append(test if block.is_bounded else f"IFERROR({test},{absent})")
            elif key == "margin":
                tests.append(f"ABS({cell}-({live('high')}-{live('low')})/2)<={wide}")
            elif key == "share" and block.predicted.all():
                share = f"ABS({cell}*ABS({live('predicted')})-{live('difference')})"
                tests.append(f"{share}<={near}*(2+ABS({cell}))")
            elif key in ("observed", "predicted", "difference"):
                tests.append(f"ABS({cell}-{live(key)})<={near}")
        return f"AND({','.join(tests)})"

    def check(title: str, note: str, formula: str) -> str:
        return stripes.add(
            Stripe(Header(title, note, 12, "center"), CENTRED, [NOT_RUN] * size, formula)
        )

    own = [
        f"{live(key)}={flag}"
        for key, flag in zip(FLAGS, flag_formulas(block, live, inputs), strict=True)
    ]
    own.append(f"ABS({live('observed')}-{live('predicted')}-{live('difference')})<={near}")
    note = "Whether the difference and the flags still follow from the figures beside them."
    checks = [check("Flags Follow", note, f"AND({','.join(own)})")]
    stated = {key for table, lines, _ in listings if all(lines) for key in table.columns}
    if unstated := [key for key in _STATED if key not in stated]:
        note = "As reportgen computed it. No table of the report lists every one."
        stored = {
            key: stripes.add(
                figure_stripe(f"Reported {_STATED[key]}", note, getattr(block, key), "")
            )
            for key in unstated
        }
        checks.append(check("Agrees with These", "Whether the live figures do.", agree(stored)))
    for table, lines, formula in listings:
        title, is_partial = table.table.title, lists_exceptions(table)
        header = Header(
            f"Line in {title}", f"On the sheet {table.sheet}; 0 if absent.", 12, "center"
        )
        line = stripes.add(Stripe(header, CENTRED, lines, formula))
        cells = {key: f"INDEX({table.range(key)},{line})" for key in table.columns}
        absent = (
            f"MAX({','.join(distances.values())})<={wide}"
            if is_partial
            else str(not all(lines)).upper()
        )
        note = "Whether its figures and flags there are these."
        checks.append(check(f"Agrees with {title}", note, f"IF({line}=0,{absent},{agree(cells)})"))
    return checks
