"""Shapes and text on an Agg surface, and its PNG. Places are pixels from the bottom left."""

from __future__ import annotations

import io
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from reportgen.render.chart.style import ALERT, CAUTION, DPI, INK, MAIN, OK, PT, WHITE, Colour, mix
from reportgen.render.chart.text import coverage, line_height

_AS_GIVEN = IdentityTransform()
# (corners, the angle of the first in degrees, the radius that matches a unit circle's weight)
_MARKERS = {
    "circle": (20, 0, 1.0),
    "ring": (20, 0, 0.9),
    "square": (4, 45, 1.2),
    "diamond": (4, 0, 1.3),
    "triangle": (3, 90, 1.45),
    "wedge": (3, 270, 1.45),
}


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def grown(self, by: float) -> Box:
        return Box(self.left - by, self.bottom - by, self.right + by, self.top + by)

    def meets(self, other: Box) -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.bottom < other.top and other.bottom < self.top

    def holds(self, other: Box) -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.bottom <= other.bottom and other.top <= self.top


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.box = Box(0, 0, width, height)
        self._agg = RendererAgg(width, height, DPI)
        np.asarray(self._agg.buffer_rgba()).fill(255)
        self._clip: Bbox | None = None

    def clip(self, box: Box | None) -> None:
        """Keep the shapes that follow inside `box`. Text is never clipped."""
        self._clip = Bbox(np.reshape(box, (2, 2))) if box else None

    def _pen(self, colour: Colour, points: float, snap: bool = False) -> GraphicsContextBase:
        pen = GraphicsContextBase()
        pen.set_foreground((*colour, 1.0), isRGBA=True)
        pen.set_linewidth(points)
        pen.set_snap(snap)
        pen.set_clip_rectangle(self._clip)
        return pen

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: Colour,
        points: float,
        dashes: Sequence[float] | None = None,
    ) -> None:
        """NaN lifts the pen."""
        pen = self._pen(colour, points)
        if dashes:
            pen.set_dashes(0, dashes)
        self._agg.draw_path(pen, _path(np.column_stack([x, y])), _AS_GIVEN)

    def strokes(
        self,
        ends: Sequence[tuple[float, float, float, float]],
        colour: Colour,
        points: float,
        dashes: Sequence[float] | None = None,
    ) -> None:
        """Crisp level or upright lines, each as (x, y, x, y)."""
        if not ends:
            return
        pen = self._pen(colour, max(round(points * PT), 1) / PT, snap=True)
        if dashes:
            pen.set_dashes(0, dashes)
        codes = [Path.MOVETO, Path.LINETO] * len(ends)
        self._agg.draw_path(pen, _path(np.reshape(ends, (-1, 2)), codes), _AS_GIVEN)

    def area(self, x: ArrayLike, y: ArrayLike, colour: Colour, opacity: float) -> None:
        path = _path(np.column_stack([x, y]))
        self._agg.draw_path(self._pen(colour, 0), path, _AS_GIVEN, (*colour, opacity))

    def rectangles(self, boxes: Sequence[Box], colour: Colour, opacity: float = 1.0) -> None:
        if not boxes:
            return
        corners = np.round(np.array(boxes))[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 2)
        path = _path(corners, [Path.MOVETO, *[Path.LINETO] * 3] * len(boxes))
        self._agg.draw_path(self._pen(colour, 0), path, _AS_GIVEN, (*colour, opacity))

    def markers(
        self,
        x: ArrayLike,
        y: ArrayLike,
        shape: str,
        radius: float,
        colour: Colour,
        opacity: float = 1.0,
    ) -> None:
        hollow = shape == "ring"
        self._agg.draw_markers(
            self._pen(colour, min(0.8, 0.5 * radius / PT) if hollow else 0),
            _marker(shape),
            Affine2D(np.diag([radius, radius, 1.0])),
            _path(np.column_stack([x, y])),
            _AS_GIVEN,
            (*(WHITE if hollow else colour), opacity),
        )

    def image(self, left: int, bottom: int, pixels: NDArray[np.uint8]) -> None:
        """RGBA, bottom row first."""
        self._agg.draw_image(self._pen(INK, 0), left, bottom, pixels)

    def text(
        self,
        lines: Sequence[str],
        x: float,
        y: float,
        points: float,
        colour: Colour = INK,
        anchor: tuple[float, float] = (0.5, 0.5),
        upright: bool = False,
        halo: bool = False,
    ) -> None:
        """`anchor` is the place in the block that lies at (x, y), from (0, 0) at its bottom left.

        `upright` text reads upwards, and its anchor turns with it. A `halo` keeps text legible
        over lines and markers.
        """
        along, across = anchor
        pen = GraphicsContextBase()
        for index, line in enumerate(lines):
            pixels = _inked(line, points, colour, upright)
            height, width = pixels.shape[:2]
            rise = (len(lines) * (1 - across) - index - 0.5) * line_height(points)
            if upright:
                left, bottom = x - rise - width / 2, y - along * height
            else:
                left, bottom = x - along * width, y + rise - height / 2
            if halo:
                self._agg.draw_image(pen, round(left) - 2, round(bottom) - 2, _halo(pixels))
            self._agg.draw_image(pen, round(left), round(bottom), pixels)

    def png(self) -> bytes:
        """With a palette there is a third as much to compress, which is most of the cost."""
        size = int(self.box.width), int(self.box.height)
        picture = Image.frombytes("RGB", size, self._agg.buffer_rgba(), "raw", "RGBX")
        indexed = picture.quantize(palette=_palette(), dither=Image.Dither.NONE)
        file = io.BytesIO()
        indexed.save(file, "PNG", compress_level=2, dpi=(DPI, DPI))
        return file.getvalue()


def _path(vertices: ArrayLike, codes: ArrayLike | None = None) -> Path:
    path = Path(vertices, codes)
    path.should_simplify = False  # or rcParams would decide
    return path


@cache
def _marker(shape: str) -> Path:
    corners, start, radius = _MARKERS[shape]
    angles = np.radians(start + np.arange(corners + 1) * 360 / corners)
    codes = [Path.MOVETO, *[Path.LINETO] * (corners - 1), Path.CLOSEPOLY]
    return _path(radius * np.column_stack([np.cos(angles), np.sin(angles)]), codes)


@lru_cache(1024)
def _inked(text: str, points: float, colour: Colour, upright: bool) -> NDArray[np.uint8]:
    ink = coverage(text, points)
    ink = (np.rot90(ink) if upright else ink)[::-1]
    pixels = np.empty((*ink.shape, 4), np.uint8)
    pixels[..., :3] = [round(255 * part) for part in colour]
    pixels[..., 3] = ink
    return pixels


def _halo(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """White, two pixels wider than the ink all round."""
    height, width = pixels.shape[:2]
    spread = np.zeros((height + 4, width + 4), np.uint8)
    spread[:height, :width] = pixels[..., 3]
    for step in (1, 1, 2):
        spread[step:] = np.maximum(spread[step:], spread[:-step])
        spread[:, step:] = np.maximum(spread[:, step:], spread[:, :-step])
    halo = np.full((*spread.shape, 4), 255, np.uint8)
    halo[..., 3] = 0.8 * spread
    return halo


@cache
def _palette() -> Image.Image:
    """Each colour's tints, and the blends that arise where one is painted over another."""
    pale_blue, pale_red = mix(WHITE, MAIN, 0.4), mix(WHITE, ALERT, 0.4)
    ramps = [
        *((WHITE, INK, 40), (WHITE, MAIN, 44), (WHITE, ALERT, 36)),
        *((WHITE, OK, 24), (WHITE, CAUTION, 24), (WHITE, mix(MAIN, INK, 0.5), 24)),
        *((MAIN, INK, 8), (MAIN, ALERT, 10), (INK, ALERT, 6)),
        *((pale_blue, INK, 10), (pale_blue, ALERT, 10), (pale_red, INK, 10)),
        (mix(WHITE, MAIN, 0.15), ALERT, 9),
    ]
    colours = [WHITE]
    for start, end, steps in ramps:
        colours += [mix(start, end, step / steps) for step in range(1, steps + 1)]
    # Pillow looks colours up by their top six bits, so a tint this pale would stand in for white.
    colours = [WHITE if min(colour) > 0.955 else colour for colour in colours]
    palette = Image.new("P", (1, 1))
    palette.putpalette([round(255 * part) for colour in colours for part in colour])
    return palette
