"""Measuring, fitting and rasterising a chart's text.

Text goes straight to FreeType. `RendererAgg.draw_text` would follow the user's rcParams, warn of
missing glyphs, and rasterise a label afresh each time that it appears.
"""

from __future__ import annotations

import io
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.font_manager import fontManager
from matplotlib.ft2font import FT2Font, LoadFlags
from numpy.typing import NDArray

from reportgen.document.text import bold, code, italic, spans, sub, sup
from reportgen.document.typefaces import Face, font_file
from reportgen.render.chart.style import DPI, PT

ELLIPSIS = "…"
_FALLBACKS = (
    *("Noto Sans CJK", "Source Han Sans", "Noto Sans SC", "Noto Sans JP", "Noto Sans KR"),
    *("Microsoft YaHei", "Yu Gothic", "MS Gothic", "Malgun Gothic", "PingFang", "Hiragino Sans"),
    *("Apple SD Gothic", "WenQuanYi", "Droid Sans Fallback", "IPA", "Nanum", "Arial Unicode"),
    *("Nirmala UI", "Leelawadee UI", "FreeSans", "FreeSerif"),
)
_BUNDLED = {"": "DejaVuSans", "bold": "DejaVuSans-Bold", "italic": "DejaVuSans-Oblique"}
_STYLERS = {"italic": italic, "bold": bold, "code": code, "sub": sub, "sup": sup}
_SCRIPT_SIZE, _RISE = 0.72, {"sub": -0.16, "sup": 0.36}  # in ems
_ASCENT, _LEADING = 1.0, 1.17
_FREETYPE = threading.Lock()  # a face holds its size and its last text

Letter = tuple[str, str]  # (style, character)


def _fallback_files(face: str) -> Iterator[str]:
    """For what the report's own family lacks: matplotlib's fonts, and then the system's."""
    weight = 700 if face == "bold" else 400
    upright = [font for font in fontManager.ttflist if font.stretch == "normal"]
    for name in (_BUNDLED[face], _BUNDLED[""]):
        yield str(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf"))
    upright.sort(key=lambda font: (font.style != "normal", font.weight != weight, font.fname))
    for name in _FALLBACKS:
        yield from [font.fname for font in upright if font.name.startswith(name)][:1]


@cache
def _open(path: str) -> FT2Font | None:
    """From memory, since an open file's position would be shared with a forked process."""
    try:
        return FT2Font(io.BytesIO(Path(path).read_bytes()))
    except (OSError, RuntimeError):  # matplotlib's list of fonts can be out of date
        return None


@cache
def _first_font(face: str) -> FT2Font:
    return FT2Font(io.BytesIO(font_file(Face("sans", face == "bold", face == "italic"))))


@cache
def _glyph(style: str, character: str) -> tuple[FT2Font, str, float]:
    """The font that has a character, what to draw for it, and its advance in ems."""
    face = style if style in _BUNDLED else ""
    with _FREETYPE:
        font: FT2Font | None = _first_font(face)
        if font and not font.get_char_index(ord(character)):
            fonts = filter(None, map(_open, _fallback_files(face)))
            font = next((font for font in fonts if font.get_char_index(ord(character))), None)
        if font:
            font.set_size(100, 72)
            advance = font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance
            return font, character, advance / 65536 / 100 * (_SCRIPT_SIZE if style in _RISE else 1)
    return _glyph(style, " " if unicodedata.category(character) in ("Cc", "Cf") else "□")


def _runs(text: str) -> list[tuple[str, str]]:
    """A glyph has one face, which is that of its innermost style."""
    return [(styles[-1] if styles else "", run) for styles, run in spans(text)]


def _letters(text: str) -> list[Letter]:
    return [(style, character) for style, run in _runs(text) for character in run]


def _joined(letters: list[Letter]) -> str:
    runs = groupby(letters, key=lambda letter: letter[0])
    return "".join(_STYLERS.get(style, str)("".join(c for _, c in run)) for style, run in runs)


def _count_fitting(letters: list[Letter], ems: float) -> int:
    for count, letter in enumerate(letters):
        ems -= _glyph(*letter)[2]
        if ems < -1e-9:
            return count
    return len(letters)


def emboldened(text: str) -> str:
    return _joined([(style or "bold", character) for style, character in _letters(text)])


def line_height(points: float) -> float:
    return _LEADING * points * PT


@lru_cache(4096)
def text_width(text: str, points: float) -> float:
    return sum(_glyph(*letter)[2] for letter in _letters(text)) * points * PT


def shorten(text: str, points: float, room: float) -> str:
    """Cut from the middle, because long names tend to differ at their ends."""
    if text_width(text, points) <= room:
        return text
    letters = _letters(text)
    ems = room / (points * PT) - _glyph("", ELLIPSIS)[2]
    if ems < 0:
        return ""
    tail = letters[len(letters) - _count_fitting(letters[::-1], 0.42 * ems) :]
    head = letters[: _count_fitting(letters, ems - sum(_glyph(*letter)[2] for letter in tail))]
    if head and head[-1][1] == " ":
        head.pop()
    if tail and tail[0][1] == " ":
        tail.pop(0)
    return _joined(head) + ELLIPSIS + _joined(tail)


@lru_cache(1024)
def wrap(text: str, points: float, room: float, most: int) -> tuple[str, ...]:
    """At most `most` lines, broken between words where possible; the last may be shortened."""
    if text_width(text, points) <= room:
        return (text,) if text else ()
    letters, lines = _letters(text), list[str]()
    while len(lines) < most - 1:
        count = _count_fitting(letters, room / (points * PT))
        if count in (0, len(letters)):
            break
        breaks = (
            at
            for at in range(count, count // 3, -1)
            if letters[at][1] == " " or letters[at - 1][1] in "_-/"
        )
        cut = next(breaks, count)
        lines.append(_joined(letters[:cut]))
        letters = letters[cut + (letters[cut][1] == " ") :]
    return (*lines, shorten(_joined(letters), points, room))


@lru_cache(2048)
def coverage(text: str, points: float) -> NDArray[np.uint8]:
    """One line's ink, top row first, trimmed at the sides and centred on its capitals' middle."""
    em = points * PT
    baseline, margin = round(_ASCENT * em), round(em)
    height = 2 * baseline - round(0.72 * em)
    sheet = np.zeros((height, round(1.5 * text_width(text, points)) + 3 * margin), np.uint8)
    pen = float(margin)
    for style, run in _runs(text):
        for font, group in groupby((_glyph(style, c) for c in run), key=lambda glyph: glyph[0]):
            glyphs = list(group)
            ink, left, below = _rasterise(
                font,
                "".join(glyph[1] for glyph in glyphs),
                points * (_SCRIPT_SIZE if style in _RISE else 1),
            )
            top = baseline - round(_RISE.get(style, 0) * em) + below - len(ink)
            place = sheet[max(top, 0) :, max(round(pen + left), 0) :]
            ink = ink[max(-top, 0) :][: place.shape[0], : place.shape[1]]
            place = place[: ink.shape[0], : ink.shape[1]]
            np.maximum(place, ink, out=place)
            pen += sum(glyph[2] for glyph in glyphs) * em
    inked = np.flatnonzero(sheet.any(axis=0))
    return sheet[:, inked[0] : inked[-1] + 1] if len(inked) else sheet[:, :1]


def _rasterise(font: FT2Font, text: str, points: float) -> tuple[NDArray[np.uint8], float, int]:
    """The ink, its offset from the pen, and how many of its rows lie below the baseline."""
    with _FREETYPE:
        font.set_size(points, DPI)
        font.set_text(text, 0.0, flags=LoadFlags.NO_HINTING)
        font.draw_glyphs_to_bitmap(antialiased=True)
        ink = np.array(font.get_image())
        above = (font.get_width_height()[1] - font.get_descent()) / 64
        return ink, font.get_bitmap_offset()[0] / 64, len(ink) - int(above) - 1
