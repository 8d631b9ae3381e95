"""The styles of cells, as openpyxl holds them."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from functools import cache
from typing import Any

from lxml import etree
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle

from reportgen.document.palette import RULE, SHADES, WHITE
from reportgen.document.workbook import Style
from reportgen.render.xlsx.looks import LOOKS

_FONT_ORDER = ("b", "i", "strike", "u", "vertAlign", "sz", "color", "name", "family", "scheme")


def _fill(colour: str) -> PatternFill:
    return PatternFill("solid", fgColor=f"FF{colour}", bgColor=f"FF{colour}")


@cache
def shading_style(shade: str) -> DifferentialStyle:
    fill, ink = SHADES[shade]
    return DifferentialStyle(font=Font(color=f"FF{ink}"), fill=_fill(fill))


def paint(worksheet: Any, styles: Iterable[Style]) -> None:
    """Give each style to a cell of the first column, so that openpyxl writes them all."""
    for row, style in enumerate(styles, 1):
        _paint(worksheet.cell(row, 1), style)


def renumbered(stylesheet: bytes, painted: bytes, count: int) -> bytes:
    """The saved stylesheet, with the `count` styles of the `painted` sheet numbered from 1."""
    root, rows = etree.fromstring(stylesheet), etree.fromstring(painted).find("{*}sheetData")
    formats = root.find("{*}cellXfs")
    samples = [int(row[0].get("s")) for row in rows[:count]]
    formats[:] = [deepcopy(formats[number]) for number in [0, *samples]]
    formats.set("count", str(count + 1))
    # Excel reads openpyxl's order, but Microsoft's own validator refuses it.
    for font in root.iter("{*}font"):
        font[:] = sorted(font, key=lambda child: _FONT_ORDER.index(etree.QName(child).localname))
    return etree.tostring(root)


def _paint(cell: Any, style: Style) -> None:
    cell.number_format, cell.quotePrefix = style.number, style.quoted
    look = LOOKS[style.role]
    fill, ink = SHADES.get(style.shade, (look.fill, look.colour))
    underline = "single" if style.role == "link" else None
    cell.font = Font(look.face, look.size, look.bold, color=f"FF{ink}", underline=underline)
    if fill:
        cell.fill = _fill(fill)
    if look.line:
        line = Side("thin", f"FF{look.line}")
        edge = line if style.role in ("input", "group") else Side()
        top = Side("thin", f"FF{RULE}") if style.ruled else edge
        edge = Side("thin", f"FF{WHITE}") if style.role == "header" else edge
        cell.border = Border(left=edge, right=edge, top=top, bottom=line)
    cell.alignment = Alignment(
        style.align,
        look.vertical,
        wrap_text=style.align != "right" or style.role == "header",
        indent=int(style.align == "left"),
    )
