"""The row of keys above a panel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.document import charts
from reportgen.document.formats import MINUS
from reportgen.render.chart.canvas import Box, Canvas
from reportgen.render.chart.layers import BAND_OPACITY, band_colour, heat_colour
from reportgen.render.chart.style import LOOKS, MM, PT, TICK_POINTS, WHITE, Colour, mix
from reportgen.render.chart.text import line_height, shorten, text_width

LEGEND_HEIGHT = line_height(TICK_POINTS) + 1.0 * MM
_BESIDE, _BETWEEN = 1.1 * MM, 3.2 * MM


class Key(NamedTuple):
    """Layers that share a label share a key, which shows all their symbols."""

    label: str
    fill: Colour | None = None
    line: tuple[charts.Tone, bool] | None = None  # (tone, dashed)
    marker: charts.Tone | None = None
    whisker: bool = False

    @property
    def symbol_width(self) -> float:
        return (5.5 if self.line or self.whisker else 3.6 if self.fill else 2.0) * MM


def keys_of(panel: charts.Panel) -> tuple[Key, ...]:
    keys: dict[str, Key] = {}
    bands: list[charts.Band] = []
    for layer in panel.layers:
        label = getattr(layer, "label", "")
        key = keys.get(label, Key(label))
        match layer:
            case charts.Heat():
                for value in (-1, -0.5, 0.5, 1):
                    text = f"{value:+}".replace("-", MINUS)
                    keys[text] = Key(text, heat_colour(value))
            case charts.Points() if len(layer.x):
                keys[label] = key._replace(marker=layer.tone)
            case charts.Intervals() if len(layer.y):
                keys[label] = key._replace(marker=layer.tone, whisker=True)
            case charts.Line() if len(layer.x):
                keys[label] = key._replace(line=(layer.tone, layer.dashed))
            case charts.Band() if len(layer.x):
                bands.append(layer)
    for band in bands:
        fill = WHITE
        for other in bands:
            if other is band or _encloses(other, band):
                fill = mix(fill, band_colour(other.tone), BAND_OPACITY)
        keys[band.label] = keys.get(band.label, Key(band.label))._replace(fill=fill)
    return tuple(key for key in keys.values() if key.label)


def _encloses(outer: charts.Band, inner: charts.Band) -> bool:
    """An inner band is seen through the outer one, so its key must be as dark as both."""
    a, b = len(outer.x) // 2, len(inner.x) // 2
    alongside = min(outer.x) <= inner.x[b] <= max(outer.x)
    return bool(alongside and outer.low[a] <= inner.low[b] < inner.high[b] <= outer.high[a])


def legend_width(keys: Sequence[Key], points: float = TICK_POINTS) -> float:
    widths = (key.symbol_width + _BESIDE + text_width(key.label, points) for key in keys)
    return sum(widths) + _BETWEEN * (len(keys) - 1)


def paint_legend(canvas: Canvas, keys: Sequence[Key], row: Box, indent: float) -> None:
    """Starts at `indent` if the keys fit from there; else further left, smaller, then shortened."""
    points = next((p for p in (TICK_POINTS, 7.0) if legend_width(keys, p) <= row.width), 6.5)
    widths = sorted(text_width(key.label, points) for key in keys)
    spare = row.width - legend_width(keys, points) + sum(widths)
    room = max((spare - sum(widths[:at])) / (len(widths) - at) for at in range(len(widths)))
    x = max(row.left, min(indent, row.right - legend_width(keys, points)))
    y = round(row.top - line_height(TICK_POINTS) / 2)
    for key in keys:
        label = shorten(key.label, points, room + 0.01)
        if not label:
            continue
        _paint_symbol(canvas, key, x, y)
        x += key.symbol_width + _BESIDE
        canvas.text([label], x, y, points, anchor=(0, 0.5))
        x += text_width(label, points) + _BETWEEN


def _paint_symbol(canvas: Canvas, key: Key, left: float, y: float) -> None:
    right = left + key.symbol_width
    if key.fill:
        canvas.rectangles([Box(left, y - 1.1 * MM, right, y + 1.1 * MM)], key.fill)
    if key.line:
        tone, dashed = key.line
        look = LOOKS[tone]
        dashes = look.broken if dashed else look.dashes
        canvas.strokes([(left, y, right, y)], look.colour, look.weight, dashes)
    if key.marker:
        look = LOOKS[key.marker]
        if key.whisker:
            canvas.strokes([(left, y, right, y)], look.colour, 1.1)
        canvas.markers([(left + right) / 2], [y], look.marker, 2 * PT, look.colour)
