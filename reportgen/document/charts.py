"""A chart as data. Its size does not grow with the number of cases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from reportgen.arrays import Floats

# "main" is the data, "fit" the model, "alert" a flagged case, "guide" a reference line.
Tone = Literal["main", "fit", "alert", "guide", "ok", "caution"]


class Points(NamedTuple):
    """Markers. Tones differ in shape as well as colour. A `label` puts a layer in the legend."""

    x: Floats
    y: Floats
    tone: Tone = "main"
    label: str = ""


class Density(NamedTuple):
    """Counts on a grid, `counts[row, column]` with row 0 at the bottom; zero is left blank."""

    counts: Floats
    x_range: tuple[float, float]
    y_range: tuple[float, float]


class Line(NamedTuple):
    x: Floats
    y: Floats
    tone: Tone = "fit"
    label: str = ""
    dashed: bool = False


class Band(NamedTuple):
    """A pale area between two curves; overlapping bands darken."""

    x: Floats
    low: Floats
    high: Floats
    tone: Tone = "fit"
    label: str = ""


class Bars(NamedTuple):
    """A histogram: one more edge than heights."""

    edges: Floats
    heights: Floats


class Intervals(NamedTuple):
    """A dot with a horizontal whisker at each y."""

    y: Floats
    estimate: Floats
    low: Floats
    high: Floats
    tone: Tone = "main"
    label: str = ""


class Rule(NamedTuple):
    """A line right across the panel, at a value of the given axis, which is kept in view."""

    axis: Literal["x", "y"]
    at: float
    tone: Tone = "guide"
    dashed: bool = False


class Labels(NamedTuple):
    """Text beside points, most important first. One that would overlap another is dropped."""

    x: Floats
    y: Floats
    texts: Sequence[str]


class Zones(NamedTuple):
    """Shaded spans of the x axis over the panel's height, each captioned where there is room."""

    edges: Sequence[float]
    tones: Sequence[Tone]
    captions: Sequence[str]


class Heat(NamedTuple):
    """A matrix of values from -1 to 1; cell [i, j] is centred on x = j, y = -i. NaN is blank.

    Cells show their value where there is room, and are outlined where |value| > `mark`.
    """

    values: Floats
    mark: float


class Node(NamedTuple):
    """A box, in a grid whose rows are counted from the top."""

    column: int
    row: int
    text: str


class Arrow(NamedTuple):
    """Between two nodes, by their places. It leaves the first column, or enters the last."""

    start: int
    end: int
    lines: Sequence[str]
    dashed: bool = False


class Paths(NamedTuple):
    """A diagram that fills the panel, whatever its axes are."""

    nodes: Sequence[Node]
    arrows: Sequence[Arrow]


Layer = Points | Density | Line | Band | Bars | Intervals | Rule | Labels | Zones | Heat | Paths


class Axis(NamedTuple):
    """Limits and ticks are found from the layers unless given. Empty `ticks` hides the axis.

    A "date" is an Excel serial. On a "log" axis, values, limits and ticks are in their own units,
    those not above zero are skipped, and a `Density`'s cells are even in the logarithm.
    """

    label: str = ""
    ticks: Sequence[tuple[float, str]] | None = None
    limits: tuple[float, float] | None = None
    kind: Literal["number", "integer", "date", "log"] = "number"


class Panel(NamedTuple):
    """Layers are painted in order. NaN and infinite values are skipped."""

    layers: Sequence[Layer]
    x: Axis
    y: Axis
    title: str = ""


@dataclass(frozen=True)
class Chart:
    """Panels in a grid of `columns`, on a picture of `width` by `height` millimetres."""

    panels: Sequence[Panel]
    width: float
    height: float
    columns: int = 1
