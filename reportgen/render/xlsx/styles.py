"""The look of each role in a workbook."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple

from lxml import etree
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle

from reportgen.document.palette import INK, MAIN, MUTED, OK, PALE, PANEL, RULE, SHADES, WHITE
from reportgen.document.workbook import Style

TABS = {"result": "C9781A", "model": MAIN, "checks": "8FB3D1", "data": RULE, "live": OK}
# A workbook rules every row and fills every header, so these are lighter than a page's colours.
HAIRLINE, _HEADER = "DDE2E7", "E6EBF0"
_FONT_ORDER = ("b", "i", "strike", "u", "vertAlign", "sz", "color", "name", "family", "scheme")


class Look(NamedTuple):
    size: float = 10
    colour: str = INK
    bold: bool = False
    fill: str = ""
    line: str = ""
    vertical: str = "top"
    face: str = "Calibri"


LOOKS = {
    "title": Look(15, MAIN, bold=True, vertical="center"),
    "heading": Look(12, MAIN, bold=True, vertical="bottom"),
    "text": Look(),
    "small": Look(9, MUTED),
    "label": Look(bold=True),
    "code": Look(9, face="Courier New"),
    "link": Look(colour=MAIN, line=HAIRLINE),
    "group": Look(colour=MAIN, bold=True, fill=PALE, line=WHITE, vertical="center"),
    "header": Look(colour=MAIN, bold=True, fill=_HEADER, line=MAIN),
    "body": Look(line=HAIRLINE),
    "repeat": Look(colour=RULE, line=HAIRLINE),
    # Blue on yellow is what accountants know as a cell to type in.
    "input": Look(colour="0000C8", fill="FFFBE6", line="C9B458"),
    "result": Look(11, bold=True, fill=PANEL, line=HAIRLINE),
}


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
