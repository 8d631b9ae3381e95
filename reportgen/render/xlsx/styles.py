"""The look of each role in a workbook."""

from __future__ import annotations

from typing import Any, NamedTuple

from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle

from reportgen.document.workbook import Style

INK, ACCENT, MUTED, HAIRLINE = "1F2933", "1F4E79", "5F6B76", "DDE2E7"
TABS = {"report": ACCENT, "data": "8A96A3", "live": "2E7D4F"}
# The fill and the ink of each shade.
_SHADES = {
    "ok": ("DFF0E3", "1B5E34"),
    "notable": ("DEEBF7", "17406A"),
    "caution": ("FFF0C7", "6E4B00"),
    "problem": ("F9DAD7", "9C1C12"),
    "untestable": ("ECEFF2", "4A5560"),
}


class Look(NamedTuple):
    size: float = 10
    colour: str = INK
    bold: bool = False
    fill: str = ""
    line: str = ""
    vertical: str = "top"
    face: str = "Calibri"


LOOKS = {
    "title": Look(15, ACCENT, bold=True, vertical="center"),
    "heading": Look(12, ACCENT, bold=True, vertical="bottom"),
    "text": Look(),
    "small": Look(9, MUTED),
    "label": Look(bold=True),
    "code": Look(9, face="Courier New"),
    "link": Look(colour="0B5CAD", line=HAIRLINE),
    "group": Look(colour=ACCENT, bold=True, fill="D3DCE6", line="FFFFFF", vertical="center"),
    "header": Look(colour=ACCENT, bold=True, fill="E6EBF0", line=ACCENT),
    "body": Look(line=HAIRLINE),
    "repeat": Look(colour="8A96A3", line=HAIRLINE),
    "input": Look(colour="0000C8", fill="FFFBE6", line="C9B458"),
    "result": Look(11, bold=True, fill="EEF3F8", line=HAIRLINE),
}


def _fill(colour: str) -> PatternFill:
    return PatternFill("solid", fgColor=f"FF{colour}", bgColor=f"FF{colour}")


def shading_style(shade: str) -> DifferentialStyle:
    fill, ink = _SHADES[shade]
    return DifferentialStyle(font=Font(color=f"FF{ink}"), fill=_fill(fill))


class StyleNumbers(dict[Style, int]):
    """Each style's number in the workbook, which registers it on first use."""

    def __init__(self, worksheet: Any) -> None:
        self._worksheet = worksheet
        self._bases: dict[tuple[str, str, str, bool], Any] = {}

    def __missing__(self, style: Style) -> int:
        self[style] = self._cell(style).style_id
        return self[style]

    def quoted(self, style: Style) -> int:
        """The same look, for text that must stay text even after someone edits the cell."""
        cell = self._cell(style)
        cell.quotePrefix = True
        return int(cell.style_id)

    def _cell(self, style: Style) -> Any:
        key = (style.role, style.align, style.shade, style.ruled)
        if key not in self._bases:
            self._bases[key] = self._base(style)._style
        cell = Cell(self._worksheet, style_array=self._bases[key])
        cell.number_format = style.number
        return cell

    def _base(self, style: Style) -> Any:
        look, cell = LOOKS[style.role], Cell(self._worksheet)
        fill, ink = _SHADES.get(style.shade, (look.fill, look.colour))
        underline = "single" if style.role == "link" else None
        cell.font = Font(look.face, look.size, look.bold, color=f"FF{ink}", underline=underline)
        if fill:
            cell.fill = _fill(fill)
        if look.line:
            line = Side("thin", f"FF{look.line}")
            edge = line if style.role in ("input", "group") else Side()
            top = Side("thin", "FF8A96A3") if style.ruled else edge
            edge = Side("thin", "FFFFFFFF") if style.role == "header" else edge
            cell.border = Border(left=edge, right=edge, top=top, bottom=line)
        cell.alignment = Alignment(
            style.align,
            look.vertical,
            wrap_text=style.align != "right" or style.role == "header",
            indent=int(style.align == "left"),
        )
        return cell
