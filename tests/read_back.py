"""Reading the tables back out of finished files, with no help from the code that wrote them.

A grid is a list of columns, each (group title, title, cells). Raised text, which is how a
footnote's letter is set, is left out.
"""

import io
import unicodedata
from typing import NamedTuple

import docx
import lxml.etree
import lxml.html
import openpyxl
from openpyxl.cell.rich_text import CellRichText
from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage


def grid_of(head, body):
    groups = head[0] if len(head) > 1 else [""] * len(head[0])
    columns = zip(groups, head[-1], *body, strict=True)
    return [(group, title, cells) for group, title, *cells in columns]


def html_grids(content):
    page = lxml.html.fromstring(content.decode())
    lxml.etree.strip_elements(page, "sup", with_tail=False)

    def rows(table, part):
        return [
            [cell.text_content() for cell in row for _ in range(int(cell.get("colspan", 1)))]
            for row in table.iterfind(f"{part}/tr")
        ]

    return [grid_of(rows(table, "thead"), rows(table, "tbody")) for table in page.iter("table")]


def word_grids(content):
    """A table that is too wide for the page gives several."""

    def text(cell):
        runs = (run for paragraph in cell.paragraphs for run in paragraph.runs)
        return "".join(run.text for run in runs if not run.font.superscript).replace("\u200b", "")

    document, grids = docx.Document(io.BytesIO(content)), []
    for table, element in zip(document.tables, document.element.xpath("//w:tbl"), strict=True):
        if headers := len(element.xpath("w:tr/w:trPr/w:tblHeader")):
            rows = [[text(cell) for cell in row.cells] for row in table.rows]
            titled = len(element.xpath("w:tr//w:pStyle[@w:val='Caption']"))
            grids.append(grid_of(rows[titled:headers], rows[headers:]))
    return grids


def sheet_rows(content):
    """By sheet. Every cell of a merged range has its value."""

    def value(held):
        if not isinstance(held, CellRichText):
            return held
        runs = (run for run in held if isinstance(run, str) or run.font.vertAlign != "superscript")
        return "".join(map(str, runs))

    sheets = {}
    for sheet in openpyxl.load_workbook(io.BytesIO(content), rich_text=True):
        rows = sheets[sheet.title] = [list(map(value, row)) for row in sheet.values]
        for area in sheet.merged_cells.ranges:
            for row, column in area.cells:
                rows[row - 1][column - 1] = rows[area.min_row - 1][area.min_col - 1]
    return sheets


class Letter(NamedTuple):
    """Its edges are in points from the page's bottom left."""

    text: str
    page: int
    left: float
    right: float
    bottom: float


def squeezed(text):
    """Without spaces or ligatures, which a PDF does not keep as they were typed."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def pdf_letters(content, margin=45):
    """In the order that they are drawn, without what runs in the top and bottom margins."""
    resources, letters = PDFResourceManager(), []
    device = PDFPageAggregator(resources)
    for number, page in enumerate(PDFPage.get_pages(io.BytesIO(content))):
        PDFPageInterpreter(resources, device).process_page(page)
        drawn = device.get_result()
        letters += [
            Letter(text, number, item.x0, item.x1, item.y0)
            for item in drawn
            if isinstance(item, LTChar) and margin < item.y0 < drawn.height - margin
            for text in squeezed(item.get_text())
        ]
    return letters
