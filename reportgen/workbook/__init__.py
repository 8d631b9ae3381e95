"""Results -> Workbook: the report's tables, and the sheets that let a reviewer re-perform it."""

from reportgen.workbook.assemble import build_workbook

__all__ = ["build_workbook"]
