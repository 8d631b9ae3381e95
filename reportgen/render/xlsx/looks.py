"""The look of each role in a workbook."""

from typing import NamedTuple

from reportgen.document.palette import INK, MAIN, MUTED, OK, PALE, PANEL, RULE, WHITE

TABS = {"result": "C9781A", "model": MAIN, "checks": "8FB3D1", "data": RULE, "live": OK}
# A workbook rules every row and fills every header, so these are lighter than a page's colours.
HAIRLINE, _HEADER = "DDE2E7", "E6EBF0"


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
