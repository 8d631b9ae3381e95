"""Painting boxes and the arrows between them."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats
from reportgen.document.charts import Arrow, Paths
from reportgen.render.chart.canvas import Box, Canvas
from reportgen.render.chart.style import GUIDE, INK, MAIN, MM, WHITE, mix
from reportgen.render.chart.text import line_height, text_width, wrap

_POINTS = 8.5
_PADDING = 1.5 * MM
_HEAD = np.array([2.2, 0.8]) * MM  # its length, and half its width
_SPREAD = 0.7  # the share of a box's side over which its arrows are spread
_MOST_FANNED = 2  # rows beyond the first; with more, slanting arrows would crowd their labels


def paint_paths(canvas: Canvas, area: Box, layer: Paths) -> None:
    """The boxes are all one size. The outermost touch the edges of `area`."""
    columns, rows = max(n.column for n in layer.nodes), max(n.row for n in layer.nodes)
    room = 0.21 * area.width
    most = int(np.clip((area.height / (rows + 1) - 2.5 * _PADDING) / line_height(_POINTS), 1, 3))
    texts = [wrap(node.text, _POINTS, room, most) for node in layer.nodes]
    widest = max(text_width(line, _POINTS) for lines in texts for line in (*lines, ""))
    tallest = max(map(len, texts)) * line_height(_POINTS)
    half = np.array([max(widest, 0.7 * room), max(tallest, 5 * MM)]) / 2 + _PADDING
    reach = (np.array([area.width, area.height]) - 2 * half) / [columns or 1, rows or 1]
    centres = [np.array(area[:2]) + half + reach * (n.column, rows - n.row) for n in layer.nodes]

    def course(arrow: Arrow) -> list[Floats]:
        """Its corners, from start to end. It is planned outwards from the box on the middle row."""
        is_inward = layer.nodes[arrow.end].column == columns
        hub, other = (centres[at] for at in arrow[:2][:: -1 if is_inward else 1])
        (across, up), reach_up = np.sign(other - hub), (other - hub)[1] / area.height
        corners = [hub + half * (across, _SPREAD * 2 * reach_up), other - half * (across, 0)]
        if up and rows > _MOST_FANNED:  # a lane for each, so that none crosses another
            lane = hub[0] + across * half[0] * _SPREAD * (1 - 4 * abs(reach_up))
            corners[:1] = np.array([(lane, hub[1] + up * half[1]), (lane, other[1])])
        return corners[:: -1 if is_inward else 1]

    courses = list(map(course, layer.arrows))
    for arrow, corners in zip(layer.arrows, courses, strict=True):
        _arrow(canvas, corners, arrow.dashed)
    for arrow, corners in zip(layer.arrows, courses, strict=True):
        x, y = np.mean(corners, axis=0)
        if corners[2:]:  # beside the box at the end of the level stretch
            near = min(corners[0], corners[2], key=lambda end: abs(end[1] - corners[1][1]))
            x, y = near[0] + np.sign(corners[1][0] - near[0]) * 17 * MM, near[1]
        across = max(text_width(line, _POINTS) for line in arrow.lines) / 2 + MM
        up = len(arrow.lines) * line_height(_POINTS) / 2 + 0.3 * MM
        canvas.rectangles([Box(x - across, y - up, x + across, y + up)], WHITE)
        canvas.text(arrow.lines, x, y, _POINTS)
    for centre, lines in zip(centres, texts, strict=True):
        box = Box(*(centre - half), *(centre + half))
        canvas.rectangles([box], MAIN)
        canvas.rectangles([box.grown(-2)], mix(WHITE, MAIN, 0.09))
        canvas.text(lines, centre[0], centre[1], _POINTS)


def _arrow(canvas: Canvas, corners: list[Floats], dashed: bool) -> None:
    *before, end = corners
    along = (end - before[-1]) / np.hypot(*(end - before[-1]))
    neck, side = end - _HEAD[0] * along, _HEAD[1] * along[::-1] * (1, -1)
    colour, dashes = (GUIDE, (3.5, 2.5)) if dashed else (INK, None)
    x, y = np.transpose([*before, neck])
    canvas.line(x, y, colour, 0.9, dashes)
    x, y = np.transpose([end, neck + side, neck - side])
    canvas.area(x, y, colour, 1)
