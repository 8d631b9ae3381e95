"""The range of values that an axis shows, and the unit in which its ticks are written."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reportgen.arrays import Floats
from reportgen.document import charts
from reportgen.document.formats import MINUS
from reportgen.document.text import sup

_LARGEST = 1e300  # so that a range never overflows
_MARGIN = 0.05
_LAST_DATE = 2_950_000  # the serial of a day late in the 9900s
_POWER_NAMES = {3: "thousands", 6: "millions", 9: "billions"}


class Scale(NamedTuple):
    """A tick at v is written as (v - `offset`) / 10 ** `power`. `high` may be below `low`.

    On a "log" scale, `low` and `high` are powers of ten.
    """

    low: float
    high: float
    kind: str = "number"
    offset: Decimal = Decimal(0)
    power: int = 0

    def share(self, value: float) -> float:
        return float(self.shares(value))

    def shares(self, values: ArrayLike) -> Floats:
        """How far along the axis each value lies, from 0 to 1."""
        places = _logs(values) if self.kind == "log" else np.asarray(values, float)
        with np.errstate(over="ignore"):
            return (places - self.low) / (self.high - self.low)

    @property
    def unit(self) -> str:
        """What the axis title must add for the ticks to be read."""
        parts = []
        if self.power:
            parts.append(_POWER_NAMES.get(self.power) or _times_ten_to(self.power))
        if self.kind == "log":
            parts.append("log scale")
        if self.offset:
            parts.append(f"relative to {written(self.offset)}")
        return f"({', '.join(parts)})" if parts else ""


def _logs(values: ArrayLike) -> Floats:
    """Minus infinity for a value that is not above zero."""
    with np.errstate(divide="ignore"):
        return np.log10(np.maximum(np.asarray(values, float), 0))


def _times_ten_to(power: int) -> str:
    return "×10" + sup(str(power).replace("-", MINUS))


def written(value: Decimal) -> str:
    if -6 < value.adjusted() < 13:
        return f"{value:,f}".replace("-", MINUS)
    digits = f"{value:e}".partition("e")[0]
    return digits.replace("-", MINUS) + _times_ten_to(value.adjusted())


def even_gap(places: Sequence[float]) -> float:
    """The distance between evenly spaced places, as categories are; otherwise zero."""
    gaps = [b - a for a, b in pairwise(sorted(places))] or [1.0]
    return gaps[0] if max(gaps) - min(gaps) <= 1e-6 * gaps[0] else 0.0


def _extents(layer: charts.Layer, side: Literal["x", "y"]) -> Iterator[tuple[ArrayLike, bool]]:
    """Values to keep in view, and whether they need a margin around them."""
    across = side == "x"
    match layer:
        case charts.Points() | charts.Line() | charts.Labels():
            shown = np.isfinite(layer.x) & np.isfinite(layer.y)
            yield np.asarray(layer.x if across else layer.y)[shown], True
        case charts.Band():
            yield layer.x if across else np.concatenate([layer.low, layer.high]), True
        case charts.Density():
            yield layer.x_range if across else layer.y_range, True
        case charts.Bars():
            yield layer.edges if across else layer.heights, True
            yield [] if across else [0.0], False
        case charts.Intervals() if across:
            yield np.concatenate([layer.low, layer.estimate, layer.high]), True
        case charts.Intervals():
            yield layer.y, True
        case charts.Rule() if layer.axis == side:
            yield [layer.at], True
        case charts.Zones() if across:
            yield layer.edges, False
        case charts.Heat():
            rows, columns = np.shape(layer.values)
            yield [-0.5, columns - 0.5] if across else [0.5 - rows, 0.5], False


def _limits(panel: charts.Panel, side: Literal["x", "y"], axis: charts.Axis) -> tuple[float, float]:
    loose: list[float] = []
    tight: list[float] = []
    for layer in panel.layers:
        for extent, margin in _extents(layer, side):
            values = _logs(extent) if axis.kind == "log" else np.asarray(extent, float)
            values = values[np.isfinite(values)]
            if len(values):
                ends = float(values.min()), float(values.max())
                (loose if margin else tight).extend(max(min(v, _LARGEST), -_LARGEST) for v in ends)
    given = [place for place, _ in axis.ticks or ()]
    places = list(filter(math.isfinite, _logs(given).tolist() if axis.kind == "log" else given))
    if places and not tight:
        half = even_gap(places) / 2
        (tight if half else loose).extend([min(places) - half, max(places) + half])
    if not loose + tight:
        return 0.0, 1.0
    low, high = min(loose + tight), max(loose + tight)
    if _is_point(low, high):
        return (0.0, 1.0) if tight and not low else _around(low, axis.kind)
    room = _MARGIN * (high - low)
    return low if low in tight else low - room, high if high in tight else high + room


def _is_point(low: float, high: float) -> bool:
    return abs(high - low) <= max(4e-15 * abs(low), 1e-300)


def _around(value: float, kind: str) -> tuple[float, float]:
    room = 0.1 * abs(value) if abs(value) > 1e-290 else 1.0
    if kind != "number" and abs(value) < 1e12:
        room = 1.2
    return value - room, value + room


def _log_scale(low: float, high: float, axis: charts.Axis) -> Scale:
    low, high = (min(max(end, -305), 305) for end in (low, high))
    if abs(high - low) < 1e-9:
        low, high = low - 0.3, high + 0.3
    least, most = sorted((low, high))
    # A unit is of use only if the lowest ticks stay readable in it.
    power = 3 * math.floor(min(most - 1.3, least + 1.3) / 3)
    is_plain = axis.ticks is not None or -5 < least < most < 5 or most - least > 9
    return Scale(low, high, "log", power=0 if is_plain else power)


def scale_of(panel: charts.Panel, side: Literal["x", "y"], narrow: bool = False) -> Scale:
    """A `narrow` panel counts in thousands, to leave its width to the data."""
    axis = panel.x if side == "x" else panel.y
    limits = _logs(axis.limits).tolist() if axis.limits and axis.kind == "log" else axis.limits
    if limits and all(abs(limit) <= _LARGEST for limit in limits):
        low, high = map(float, limits)
        if _is_point(low, high):
            low, high = _around(low, axis.kind)
    else:
        low, high = _limits(panel, side, axis)
    size, span = max(abs(low), abs(high)), abs(high - low)
    if axis.kind == "log":
        # Where the values do not even double, it would hardly differ from an ordinary axis.
        if span > 0.3 or any(isinstance(layer, charts.Density) for layer in panel.layers):
            return _log_scale(low, high, axis)
        even = axis._replace(kind="number")
        return scale_of(panel._replace(x=even, y=even), side, narrow)
    if axis.ticks is not None:
        return Scale(low, high)
    if axis.kind == "date" and min(low, high) > -600_000 and size < _LAST_DATE and span > 3e-5:
        return Scale(low, high, "date")
    offset = Decimal(0)
    if span < 2e-5 * size:
        grain = math.ceil(math.log10(span)) + 1
        offset = Decimal(f"{round((low + high) / 2 / 10.0**grain)}e{grain}").normalize()
        size = max(abs(low - float(offset)), abs(high - float(offset)))
    power = math.floor(math.log10(size / 2))
    if -3 < power < 12:
        power = 3 * (math.floor(math.log10(size)) // 3) if size >= (2e4 if narrow else 1e5) else 0
    return Scale(low, high, "integer" if axis.kind == "integer" else "number", offset, power)
