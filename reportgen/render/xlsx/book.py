"""Painting a Workbook as an xlsx file."""

from __future__ import annotations

import math
import re
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from openpyxl.comments import Comment
from openpyxl.formatting.rule import Rule
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import MultiCellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.pagebreak import Break

from reportgen.document.text import plain
from reportgen.document.workbook import Area, Sheet, Workbook, address
from reportgen.render.xlsx.cells import CellWriter, legal
from reportgen.render.xlsx.charts import chart_of, with_data
from reportgen.render.xlsx.styles import TABS, paint, renumbered, shading_style
from reportgen.words import column_letter

_PAPER = {"a4": 9, "letter": 1}
_CELLS = re.compile(rb"<sheetData\s*/>|<sheetData>.*</sheetData>", re.DOTALL)
_EXTENT = re.compile(rb'(?<=<dimension ref=")[^"]*')
_TIMES = re.compile(rb"<dcterms:(created|modified)\b.*?</dcterms:\1>")
_PROGRAM = re.compile(rb"<Application>.*</AppVersion>")
_PROPERTY_LENGTH = 255
_MOST_BREAKS = 1_023
# A sheet's XML can pass 2 GB, which needs zip's 64-bit headers, only beyond this many cells.
_ZIP64_CELLS = 25_000_000


def xlsx_of(workbook: Workbook) -> bytes:
    """The same workbook always gives the same bytes."""
    book = _empty_book(workbook)
    for sheet in workbook.sheets:
        worksheet = book.create_sheet(sheet.name)
        _set_view(worksheet, sheet)
        _set_print(worksheet, sheet, workbook.paper)
        _annotate(worksheet, sheet)
    # The cells come first, because writing them shows which styles are needed.
    writer, frame, output = CellWriter(), BytesIO(), BytesIO()
    cells = {
        f"xl/worksheets/sheet{number}.xml": (sheet, list(writer.rows(sheet)))
        for number, sheet in enumerate(workbook.sheets, 1)
    }
    paint(book.worksheets[0], writer.numbers)
    book.save(frame)
    plots = [plot for sheet in workbook.sheets for plot in sheet.plots]
    with ZipFile(frame) as parts, ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in parts.namelist():
            xml, rows, tail, is_huge = parts.read(name), list[bytes](), b"", False
            if name == "docProps/core.xml":
                xml = _TIMES.sub(b"", xml)
            elif name == "docProps/app.xml":
                # Were Excel named here, LibreOffice would not calculate a stored text again.
                xml = _PROGRAM.sub(b"<Application>reportgen</Application>", xml)
            elif name.startswith("xl/charts/chart"):
                xml = with_data(xml, plots[int(re.sub(r"\D", "", name)) - 1], workbook)
            elif name == "xl/styles.xml":
                xml = renumbered(xml, parts.read("xl/worksheets/sheet1.xml"), len(writer.numbers))
            elif name in cells:
                sheet, rows = cells.pop(name)
                extent = Area(0, 0, len(sheet.rows) - 1, len(sheet.widths) - 1).relative
                xml, tail = _CELLS.split(_EXTENT.sub(extent.encode(), xml, 1))
                rows = [b"<sheetData>", *rows, b"</sheetData>"]
                is_huge = len(sheet.rows) * len(sheet.widths) > _ZIP64_CELLS
            with archive.open(name, "w", force_zip64=is_huge) as part:
                part.writelines([xml, *rows, tail])
    return output.getvalue()


def _empty_book(workbook: Workbook) -> Any:
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    book.properties.title = legal(plain(workbook.title), _PROPERTY_LENGTH)
    book.properties.creator = legal(plain(workbook.author), _PROPERTY_LENGTH) or "reportgen"
    book.calculation.fullCalcOnLoad = True
    book.views[0].tabRatio = 850
    for name, reference in workbook.names.items():
        book.defined_names[name] = DefinedName(name, attr_text=reference)
    return book


def _set_view(worksheet: Any, sheet: Sheet) -> None:
    worksheet.sheet_view.showGridLines = False
    worksheet.sheet_properties.tabColor = f"FF{TABS[sheet.tab]}"
    worksheet.sheet_state = "hidden" if sheet.hidden else "visible"
    for column, width in enumerate(sheet.widths):
        worksheet.column_dimensions[column_letter(column)].width = round(width, 1)
    if any(sheet.frozen):
        worksheet.freeze_panes = address(*sheet.frozen)
    if sheet.filtered:
        worksheet.auto_filter.ref = sheet.filtered.relative
    # `merge_cells` would compare each range with every earlier one.
    worksheet.merged_cells = MultiCellRange(" ".join(area.relative for area in sheet.merged))


def _set_print(worksheet: Any, sheet: Sheet, paper: str) -> None:
    worksheet.sheet_properties.pageSetUpPr.fitToPage = True
    setup, margins = worksheet.page_setup, worksheet.page_margins
    setup.fitToWidth, setup.fitToHeight, setup.paperSize = 1, 0, _PAPER[paper]
    setup.orientation = "landscape" if sheet.landscape else "portrait"
    margins.left = margins.right = 0.5
    margins.top, margins.bottom, margins.footer = 0.6, 0.7, 0.35
    worksheet.oddFooter.left.text = "&A"
    worksheet.oddFooter.right.text = "Page &P of &N"
    if sheet.repeated:
        worksheet.print_title_rows = f"{sheet.repeated[0] + 1}:{sheet.repeated[1] + 1}"
    if sheet.printed:
        worksheet.print_area = sheet.printed.relative
    for row in sheet.breaks[:_MOST_BREAKS]:
        worksheet.row_breaks.append(Break(row))


def _annotate(worksheet: Any, sheet: Sheet) -> None:
    for (row, column), note in sheet.notes.items():
        text = legal(plain(note))
        height = 24 + 17 * math.ceil(len(text) / 42)
        worksheet.cell(row + 1, column + 1).comment = Comment(text, "reportgen", height, 320)
    for (row, column), target in sheet.links.items():
        link = Hyperlink(address(row, column), location=target.replace("$", ""))
        worksheet.cell(row + 1, column + 1).hyperlink = link
    for area, condition, shade in sheet.shadings:
        rule = Rule("expression", formula=[condition], dxf=shading_style(shade), stopIfTrue=True)
        worksheet.conditional_formatting.add(area.relative, rule)
    for cell, options in sheet.choices:
        # A list typed into the rule may hold only 255 characters; a range has no such limit.
        choice = DataValidation(
            type="list",
            formula1=options.absolute,
            sqref=cell.relative,
            showErrorMessage=True,
            error="Choose a value from the list.",
        )
        worksheet.add_data_validation(choice)
    for plot in sheet.plots:
        worksheet.add_chart(chart_of(plot))
