"""Painting each kind of layer inside a panel."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from reportgen.arrays import Floats
from reportgen.document import charts
from reportgen.document.formats import SHARE
from reportgen.render.chart.canvas import Box, Canvas
from reportgen.render.chart.diagram import paint_paths
from reportgen.render.chart.scale import Scale
from reportgen.render.chart.style import (
    ALERT,
    INK,
    LOOKS,
    MAIN,
    MM,
    NOTE_POINTS,
    PT,
    SMALLEST_POINTS,
    WHITE,
    Colour,
    mix,
)
from reportgen.render.chart.text import ELLIPSIS, line_height, shorten, text_width, wrap

BAND_OPACITY = 0.14
_FAR = 100  # panel lengths; Agg's coordinates overflow not far beyond this
_MOST_LABELS = 200


def band_colour(tone: charts.Tone) -> Colour:
    return MAIN if tone == "fit" else LOOKS[tone].colour


def heat_colour(value: float) -> Colour:
    return mix(WHITE, MAIN if value > 0 else ALERT, min(abs(value), 1))


def _placed(values: ArrayLike, scale: Scale, start: float, length: float) -> Floats:
    """What a log scale cannot show lies far below it, so a band or a bar runs off that end."""
    places = start + length * np.clip(scale.shares(values), -_FAR, _FAR)
    return np.where(np.isfinite(np.asarray(values, float)), places, np.nan)


class Plot:
    """A panel's data area."""

    def __init__(self, canvas: Canvas, box: Box, x: Scale, y: Scale) -> None:
        self.canvas, self.box, self._x, self._y = canvas, box, x, y
        self._written: list[Box] = []
        self._marked: list[tuple[Floats, Floats, Floats]] = []  # x, y, the cost of hiding it
        self._cases = 0

    def x(self, values: ArrayLike) -> Floats:
        return _placed(values, self._x, self.box.left, self.box.width)

    def y(self, values: ArrayLike) -> Floats:
        return _placed(values, self._y, self.box.bottom, self.box.height)

    def paint(self, panel: charts.Panel) -> None:
        self._cases = sum(len(v.x) for v in panel.layers if isinstance(v, charts.Points))
        if any(isinstance(layer, charts.Density) for layer in panel.layers):
            self._cases = max(self._cases, 1500)
        self.canvas.clip(self.box)
        for layer in panel.layers:
            match layer:
                case charts.Points():
                    self._points(layer)
                case charts.Density():
                    self._density(layer)
                case charts.Line():
                    self._line(layer)
                case charts.Band():
                    self._band(layer)
                case charts.Bars():
                    self._bars(layer)
                case charts.Intervals():
                    self._intervals(layer)
                case charts.Rule():
                    self._rule(layer)
                case charts.Labels():
                    self._labels(layer)
                case charts.Zones():
                    self._zones(layer)
                case charts.Heat():
                    self._heat(layer)
                case charts.Paths():
                    paint_paths(self.canvas, self.box, layer)
        self.canvas.clip(None)

    def _markers(
        self, x: Floats, y: Floats, tone: charts.Tone, radius: float, opacity: float = 1.0
    ) -> None:
        """A marker on the panel's edge is drawn whole, and one beyond it not at all."""
        left, bottom, right, top = self.box.grown(0.5)
        inside = (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
        x, y, look = x[inside], y[inside], LOOKS[tone]
        self.canvas.clip(None)
        self.canvas.markers(x, y, look.marker, radius, look.colour, opacity)
        self.canvas.clip(self.box)
        self._marked.append((x, y, np.full(len(x), 1.0 if tone == "main" else 1000.0)))

    def _points(self, layer: charts.Points) -> None:
        area = self.box.width * self.box.height / (70 * 45 * MM * MM)
        cases = self._cases if layer.tone in ("main", "guide") else len(layer.x)
        crowding = math.log10(max(cases, 1) / min(max(area, 0.2), 1.5))
        radius = float(np.interp(crowding, [0.3, 1.0, 2.3, 3.5], [2.6, 2.0, 1.5, 0.85]))
        opacity = float(np.interp(crowding, [1, 2.3, 3.5], [1, 0.65, 0.38]))
        if layer.tone not in ("main", "guide"):
            radius, opacity = min(radius, 2.6 if self._cases < 5 else 2.0), max(opacity, 0.9)
        self._markers(self.x(layer.x), self.y(layer.y), layer.tone, radius * PT, opacity)

    def _line(self, layer: charts.Line) -> None:
        look = LOOKS[layer.tone]
        dashes = look.broken if layer.dashed else look.dashes
        weight = min(look.weight, 0.9) if layer.dashed else look.weight
        self.canvas.line(self.x(layer.x), self.y(layer.y), look.colour, weight, dashes)

    def _band(self, layer: charts.Band) -> None:
        x, low, high = self.x(layer.x), self.y(layer.low), self.y(layer.high)
        known = np.flatnonzero(np.isfinite(x + low + high))
        for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
            if len(run) > 1:
                outline = np.append(x[run], x[run[::-1]]), np.append(low[run], high[run[::-1]])
                self.canvas.area(*outline, band_colour(layer.tone), BAND_OPACITY)

    def _bars(self, layer: charts.Bars) -> None:
        floor = float(self.y(0))
        bars = [
            Box(left + (right - left > 4), floor, right, max(top, floor + 2))
            for (left, right), top in zip(
                pairwise(self.x(layer.edges)), self.y(layer.heights), strict=True
            )
            if math.isfinite(left + right) and top > floor
        ]
        self.canvas.rectangles(bars, mix(WHITE, MAIN, 0.5))

    def _intervals(self, layer: charts.Intervals) -> None:
        y = np.round(self.y(layer.y))
        whiskers = [
            (low, at, high, at)
            for low, high, at in zip(self.x(layer.low), self.x(layer.high), y, strict=True)
            if math.isfinite(low + high + at)
        ]
        self.canvas.strokes(whiskers, LOOKS[layer.tone].colour, 1.1)
        radius = min(2.5 * PT, max(0.3 * self.box.height / max(len(y), 1), PT))
        self._markers(self.x(layer.estimate), y, layer.tone, radius)

    def _rule(self, layer: charts.Rule) -> None:
        left, bottom, right, top = self.box
        at = float((self.x if layer.axis == "x" else self.y)(layer.at))
        if math.isfinite(at):
            look = LOOKS[layer.tone]
            ends = (at, bottom, at, top) if layer.axis == "x" else (left, at, right, at)
            dashes = look.broken if layer.dashed else look.dashes
            self.canvas.strokes([ends], look.colour, look.weight, dashes)

    def _density(self, layer: charts.Density) -> None:
        counts = np.nan_to_num(np.asarray(layer.counts, float), posinf=0).clip(0)
        x, y = self.x(layer.x_range), self.y(layer.y_range)
        if not counts.any() or not np.isfinite([x, y]).all():
            return
        depth = np.log(counts.clip(1)) / math.log(max(counts.max(), 2))
        cells = np.empty((*counts.shape, 4), np.uint8)
        for channel, ramp in enumerate(zip(mix(WHITE, MAIN, 0.25), MAIN, strict=True)):
            cells[..., channel] = 255 * np.interp(depth, [0, 1], ramp)
        cells[..., 3] = 255 * (counts > 0)
        left, columns = _cells_under(x, self.box.left, self.box.right, counts.shape[1])
        bottom, rows = _cells_under(y, self.box.bottom, self.box.top, counts.shape[0])
        if len(rows) and len(columns):
            self.canvas.image(left, bottom, cells.take(rows, 0).take(columns, 1))

    def _zones(self, layer: charts.Zones) -> None:
        edges = self.x(layer.edges).clip(self.box.left, self.box.right)
        for ends, tone, caption in zip(pairwise(edges), layer.tones, layer.captions, strict=True):
            left, right = sorted(ends)
            if not right - left >= 1:
                continue
            zone = Box(left + (left > self.box.left), self.box.bottom, right, self.box.top)
            self.canvas.rectangles([zone], band_colour(tone), 0.2 if tone == "alert" else 0.13)
            most = 2 if zone.height > 4.5 * line_height(NOTE_POINTS) else 1
            for points in (NOTE_POINTS, 6.0):
                lines = wrap(caption, points, zone.width - 0.8 * MM, most)
                if " ".join(lines) == caption and ELLIPSIS not in "".join(lines):
                    middle, top = (left + right) / 2, zone.top - 0.7 * MM
                    self.canvas.text(lines, middle, top, points, anchor=(0.5, 1))
                    half = max((text_width(line, points) for line in lines), default=0) / 2
                    bottom = top - len(lines) * line_height(points)
                    self._written.append(Box(middle - half, bottom, middle + half, top))
                    break

    def _heat(self, layer: charts.Heat) -> None:
        values = np.asarray(layer.values, float)
        x = self.x(np.arange(values.shape[1] + 1) - 0.5).round().tolist()
        y = self.y(0.5 - np.arange(values.shape[0] + 1)).round().tolist()
        if not values.size:
            return
        width, height = (x[-1] - x[0]) / values.shape[1], (y[0] - y[-1]) / values.shape[0]
        sizes = (
            points
            for points in (7.5, 6.5, 6.0, SMALLEST_POINTS, 5.0)
            if text_width(SHARE.show(-0.88), points) + 3 <= width and points * PT + 2 <= height
        )
        points, gap = next(sizes, 0), min(width, height) > 8
        shades: dict[float, list[Box]] = {}
        cells = []
        for row, column in np.argwhere(np.isfinite(values)).tolist():
            cell = Box(x[column] + gap, y[row + 1] + gap, x[column + 1], y[row])
            value = float(values[row, column])
            shades.setdefault(round(20 * max(min(value, 1), -1)) / 20, []).append(cell)
            cells.append((cell, value))
        for shade, boxes in shades.items():
            self.canvas.rectangles(boxes, heat_colour(shade))
        outlines = []
        for cell, value in cells:
            if abs(value) > layer.mark:
                a, b, c, d = cell.grown(-1)
                outlines += [(a, b, c, b), (c, b, c, d), (c, d, a, d), (a, d, a, b)]
            if points:
                middle = (cell.left + cell.right) / 2, (cell.bottom + cell.top) / 2
                colour = WHITE if abs(value) > 0.72 else INK
                self.canvas.text([SHARE.show(value)], *middle, points, colour)
        self.canvas.strokes(outlines, INK, 0.8)

    def _labels(self, layer: charts.Labels) -> None:
        """Each takes the free place beside its point that hides the fewest markers."""
        marked_x, marked_y, costs = np.hstack([np.empty((3, 0)), *self._marked])
        places = zip(self.x(layer.x).tolist(), self.y(layer.y).tolist(), layer.texts, strict=True)
        for x, y, whole in list(places)[:_MOST_LABELS]:
            text = shorten(whole, NOTE_POINTS, min(0.8 * self.box.width, 70 * MM))
            if not text or not self.box.grown(0.5).holds(Box(x, y, x, y)):
                continue
            free = [
                box
                for box in _beside(x, y, text_width(text, NOTE_POINTS), NOTE_POINTS * PT)
                if self.box.grown(0.6 * MM).holds(box)
                and not any(map(box.grown(2).meets, self._written))
            ]
            if not free:
                continue
            left, bottom, right, top = np.array([box.grown(3) for box in free]).T[..., None]
            hidden = (marked_x > left) & (marked_x < right) & (marked_y > bottom) & (marked_y < top)
            box = free[(hidden * costs).sum(axis=1).argmin()]
            self._written.append(box)
            middle = (box.left + box.right) / 2, (box.bottom + box.top) / 2
            self.canvas.text([text], *middle, NOTE_POINTS, halo=True)


def _beside(x: float, y: float, width: float, height: float) -> list[Box]:
    """Right, left, above and below a point, then at its corners."""
    gap, near = 1.35 * MM, 0.6 * MM
    corners = [
        *((x + gap, y - height / 2), (x - gap - width, y - height / 2)),
        *((x - width / 2, y + gap), (x - width / 2, y - gap - height)),
        *((a, b) for a in (x + near, x - near - width) for b in (y + near, y - near - height)),
    ]
    return [Box(left, bottom, left + width, bottom + height) for left, bottom in corners]


def _cells_under(ends: Floats, start: float, stop: float, cells: int) -> tuple[int, np.ndarray]:
    """The first pixel in view of a row of cells between `ends`, and the cell under each pixel."""
    first, last = ends if abs(ends[1] - ends[0]) >= 4 else (ends[0] - 2, ends[0] + 2)
    begin = round(max(min(first, last), start))
    pixels = np.arange(begin, round(min(max(first, last), stop))) + 0.5
    return begin, ((pixels - first) / (last - first) * cells).astype(int).clip(0, cells - 1)
