"""Pass marks and verdicts. Each stores "Not run", so only a spreadsheet can make it say more."""

from __future__ import annotations

from reportgen.document.workbook import Area, Shading, Style, address
from reportgen.workbook.page import Page

PASS, FAIL, NOT_RUN, NOT_RECOMPUTED = "pass", "FAIL", "Not run", "Not recomputed"
VERDICT = Style("result", align="center")
STORED = (
    f'While the checks read "{NOT_RUN}", the formulas show stored results: choose Enable Editing.'
)


def shade_marks(page: Page, area: Area) -> None:
    cell = address(area.top, area.left)
    page.sheet.shadings += [
        Shading(area, f'{cell}="{PASS}"', "ok"),
        Shading(area, f'{cell}="{FAIL}"', "problem"),
    ]


def shade_verdict(page: Page, cells: Area) -> None:
    """With the label: LibreOffice prints 1 for a TRUE that nothing to its left has asked for."""
    area, value = cells._replace(left=0), f"${address(cells.top, cells.left)}"
    page.sheet.shadings += [
        Shading(area, f"{value}=TRUE", "ok"),
        Shading(area, f"AND(ISLOGICAL({value}),{value}=FALSE)", "problem"),
    ]
