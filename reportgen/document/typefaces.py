"""The two families that pages and charts are set in, and their real widths.

Both arrive with a dependency, so a report looks the same on every computer. Arimo has Arial's
widths, so a table that fits on the page also fits in the Word file.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import fontpkg_arimo
import fontpkg_noto_serif
import uharfbuzz as harfbuzz

# Nothing is set in "times", which only measures the Times New Roman of a Word file.
Family = Literal["sans", "serif", "times"]

# By family, the upright and the italic file. Each is a variable font, which holds every weight.
_FILES = {
    "sans": [fontpkg_arimo.ROOT / f"files/Arimo{slant}[wght].ttf" for slant in ("", "-Italic")],
    "serif": [
        fontpkg_noto_serif.ROOT / f"files/NotoSerif{slant}[wdth,wght].ttf"
        for slant in ("", "-Italic")
    ],
}
_SERIF_WIDTH = 87.5  # Noto Serif's semi-condensed cut, which is nearer to Times
# A ligature can be copied out of a PDF as one letter, and Arimo's kerning of "11" misaligns digits.
_UNWANTED = {"sans": (b"liga", b"clig", b"kern"), "serif": (b"liga", b"clig")}


class Face(NamedTuple):
    family: Family = "sans"
    bold: bool = False
    italic: bool = False

    @property
    def axes(self) -> dict[str, float]:
        weight = {"wght": 700.0 if self.bold else 400.0}
        return weight | {"wdth": _SERIF_WIDTH} if self.family == "serif" else weight


def family_of(style: str) -> Family:
    """The family for a style of report."""
    return "serif" if style == "assignment" else "sans"


def _file(face: Face) -> Path:
    if face.family != "times":
        return Path(_FILES[face.family][face.italic])
    import matplotlib  # its STIX fonts have the widths of Times

    cut = ("", "Italic", "Bol", "BolIta")[2 * face.bold + face.italic]
    return Path(matplotlib.get_data_path(), "fonts", "ttf", f"STIXGeneral{cut}.ttf")


@cache
def _font(face: Face) -> harfbuzz.Font:
    content = harfbuzz.Blob(_file(face).read_bytes())
    font = harfbuzz.Font(harfbuzz.Face(content))
    font.set_variations(face.axes)
    return font


def covers(face: Face, character: str) -> bool:
    return bool(_font(face).get_nominal_glyph(ord(character)))


@cache
def _advance(face: Face, character: str) -> float:
    for font in map(_font, (face, face._replace(family="sans"))):
        if glyph := font.get_nominal_glyph(ord(character)):
            return float(font.get_glyph_h_advance(glyph) / font.face.upem)
    # Some font of the system's will set it, so allow for a wide one.
    if unicodedata.category(character) in ("Mn", "Me", "Cf", "Cc"):
        return 0.0
    return 1.1 if unicodedata.east_asian_width(character) in "WF" else 0.85


@lru_cache(8192)
def width_of(text: str, face: Face) -> float:
    """In ems, without kerning."""
    return sum(_advance(face, character) for character in text)


def font_file(face: Face, characters: Iterable[str] | None = None) -> bytes:
    """The face as an ordinary TrueType file, with only these `characters` if they are given."""
    whole, wanted = _font(face).face, harfbuzz.SubsetInput()
    wanted.unicode_set.update(whole.unicodes if characters is None else map(ord, characters))
    wanted.flags = harfbuzz.SubsetFlags.NO_HINTING | harfbuzz.SubsetFlags.NOTDEF_OUTLINE
    for feature in _UNWANTED[face.family]:
        wanted.layout_feature_tag_set.discard(int.from_bytes(feature))
    for axis, value in face.axes.items():
        wanted.pin_axis_location(whole, axis, value)
    return bytes(harfbuzz.subset(whole, wanted).blob.data)
