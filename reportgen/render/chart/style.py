"""The one look of every chart. Lengths are pixels unless they are named as points."""

from __future__ import annotations

from typing import NamedTuple

from reportgen.document import palette
from reportgen.document.charts import Tone

DPI = 190.5  # 7.5 pixels to the millimetre
MM = DPI / 25.4
PT = DPI / 72

Colour = tuple[float, float, float]


def _colour(code: str) -> Colour:
    red, green, blue = bytes.fromhex(code)
    return red / 255, green / 255, blue / 255


def mix(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue = (a + (b - a) * share for a, b in zip(start, end, strict=True))
    return red, green, blue


WHITE = _colour(palette.WHITE)
INK = _colour(palette.INK)
MAIN = _colour(palette.MAIN)
ALERT = _colour(palette.ALERT)
OK = _colour(palette.OK)
CAUTION = _colour(palette.CAUTION)
MUTED = mix(WHITE, INK, 0.78)
GUIDE = mix(WHITE, INK, 0.55)
GRID = mix(WHITE, INK, 0.1)

TICK_POINTS = 7.5
TITLE_POINTS = 8.0
NOTE_POINTS = 7.0
SMALLEST_POINTS = 5.5


class Look(NamedTuple):
    """A line always takes `dashes`, or `broken` when it asks to be dashed; all in points."""

    colour: Colour
    marker: str
    weight: float
    dashes: tuple[float, ...] | None
    broken: tuple[float, ...]


LOOKS: dict[Tone, Look] = {
    "main": Look(MAIN, "circle", 0.8, None, (2, 1.5)),
    "fit": Look(INK, "square", 1.25, None, (4.5, 2)),
    "alert": Look(ALERT, "triangle", 0.9, (6, 1.5, 1.2, 1.5), (3.5, 1.5, 1.2, 1.5)),
    "guide": Look(GUIDE, "ring", 0.6, None, (3, 2.5)),
    "ok": Look(OK, "wedge", 0.9, (8, 1.5), (5, 3)),
    "caution": Look(CAUTION, "diamond", 0.9, (1.2, 1.2), (1.2, 2.4)),
}
