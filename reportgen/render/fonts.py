"""The report's own fonts inside a page."""

from __future__ import annotations

import html
import string
from itertools import product

from reportgen.document.typefaces import Face, Family, covers, font_file
from reportgen.render.embedding import data_url, with_style

# What a style sheet can add to a page's own text: counters, quotation marks, bullets, ellipses.
_GENERATED = f"{string.printable}\xa0‘’“”•◦…‐"


def with_fonts(page: str, family: Family) -> str:
    """Add the "Report Sans" or "Report Serif" family, cut down to the page's characters.

    The serif lacks some mathematical signs, so it brings along those of the sans. A space is set
    in the font of the sign before it.
    """
    used = set(html.unescape(page) + _GENERATED)
    used |= set("".join(used).upper())
    rules = []
    for bold, italic in product((False, True), repeat=2):
        face = Face(family, bold, italic)
        rules.append(_font_face(face, used))
        sans = face._replace(family="sans")
        if spare := {c for c in used if not covers(face, c) and covers(sans, c)}:
            rules.append(_font_face(sans, spare | set(" \xa0")))
    return with_style(page, "\n".join(rules))


def _font_face(face: Face, characters: set[str]) -> str:
    return (
        f'@font-face {{ font-family: "Report {face.family.title()}"; '
        f"font-weight: {700 if face.bold else 400}; "
        f"font-style: {'italic' if face.italic else 'normal'}; "
        f"src: url({data_url(font_file(face, characters), 'font/ttf')}); }}"
    )
