"""The workbook as an xlsx file."""

from reportgen.document.workbook import Workbook


def render_xlsx(workbook: Workbook) -> bytes:
    """openpyxl is imported only by the process that writes it."""
    from reportgen.render.xlsx.book import xlsx_of

    return xlsx_of(workbook)
