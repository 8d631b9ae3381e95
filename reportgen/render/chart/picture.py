"""A Chart as a PNG.

Panels are laid out here and painted straight onto matplotlib's Agg renderer, because a Figure
with its Axes costs several times as much as all the painting.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from reportgen.document.charts import Chart
from reportgen.render.chart.canvas import Box, Canvas
from reportgen.render.chart.frame import Frame
from reportgen.render.chart.legend import LEGEND_HEIGHT, Key, keys_of, legend_width, paint_legend
from reportgen.render.chart.style import MM

_GUTTER_ACROSS, _GUTTER_DOWN = 3.5 * MM, 2.5 * MM
_LEAST = 3 * MM

Margins = list[tuple[float, float]]


def render_chart(chart: Chart) -> bytes:
    """An opaque, non-interlaced PNG with an 8-bit palette, at 7.5 pixels to the millimetre."""
    canvas = Canvas(max(round(chart.width * MM), 1), max(round(chart.height * MM), 1))
    if not chart.panels:
        return canvas.png()
    columns = max(chart.columns, 1)
    rows = math.ceil(len(chart.panels) / columns)
    legends = [keys_of(panel) for panel in chart.panels]
    shared = _shared_legend(legends, canvas.box.width / columns)
    area = canvas.box._replace(top=canvas.box.top - (LEGEND_HEIGHT if shared else 0))
    cell = area.width / columns, area.height / rows
    frames = [
        Frame(panel, () if shared else keys, cell)
        for panel, keys in zip(chart.panels, legends, strict=True)
    ]
    places = arrange(frames, columns, area)
    for frame, (box, outer) in zip(frames, places, strict=True):
        frame.paint(canvas, box, outer)
    if shared:
        row = canvas.box.grown(-2)._replace(bottom=area.top)
        paint_legend(canvas, shared, row, places[0][0].left)
    return canvas.png()


def _shared_legend(legends: Sequence[tuple[Key, ...]], room: float) -> tuple[Key, ...]:
    """One legend for the chart, if panels would repeat a key or lack the room for their own."""
    every = [key for keys in legends for key in keys]
    distinct = tuple(dict.fromkeys(every))
    ambiguous = len({key._replace(label="") for key in distinct}) < len(distinct)
    cramped = any(legend_width(keys) > room for keys in legends)
    return distinct if not ambiguous and (cramped or len(distinct) < len(every)) else ()


def arrange(frames: Sequence[Frame], columns: int, area: Box) -> list[tuple[Box, Box]]:
    """Each panel's data box and outer box. Data boxes are all one size, and line up.

    Labels depend on the size of the box, and its size on the labels, so this goes round until
    nothing moves. Margins only grow after the first guess, which makes it settle.
    """
    by_column = [frames[column::columns] for column in range(columns)]
    by_row = [frames[start : start + columns] for start in range(0, len(frames), columns)]
    width = max(area.width / columns - 14 * MM, _LEAST)
    height = max(area.height / len(by_row) - 11 * MM, _LEAST)
    sides: Margins = []
    ends: Margins = []
    for turn in range(6):
        for frame in frames:
            frame.fit_width(width)
            frame.fit_height(height)
        new_sides = [_most([(f.left, f.right) for f in column]) for column in by_column]
        new_ends = [_most([(f.top, f.bottom) for f in row]) for row in by_row]
        if turn > 1:
            new_sides = [_most(pair) for pair in zip(sides, new_sides, strict=True)]
            new_ends = [_most(pair) for pair in zip(ends, new_ends, strict=True)]
        if (new_sides, new_ends) == (sides, ends):
            break
        sides, ends = new_sides, new_ends
        width = _shared_out(area.width, sides, _GUTTER_ACROSS)
        height = _shared_out(area.height, ends, _GUTTER_DOWN)
    places, top = [], area.top
    for above, below in ends:
        left = area.left
        for before, after in sides:
            box = Box(left + before, top - above - height, left + before + width, top - above)
            places.append((box, Box(left, box.bottom - below, box.right + after, top)))
            left = box.right + after + round(_GUTTER_ACROSS)
        top -= above + height + below + round(_GUTTER_DOWN)
    return places[: len(frames)]


def _most(margins: Sequence[tuple[float, float]]) -> tuple[float, float]:
    first, second = zip((0.0, 0.0), *margins, strict=True)
    return math.ceil(max(first)), math.ceil(max(second))


def _shared_out(length: float, margins: Margins, gutter: float) -> float:
    taken = sum(map(sum, margins)) + round(gutter) * (len(margins) - 1)
    return max((length - taken) // len(margins), _LEAST)
