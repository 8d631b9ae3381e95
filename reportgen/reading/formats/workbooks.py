"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import python_calamine as calamine

from reportgen import limits
from reportgen.errors import DataError, LimitError, ReportgenError
from reportgen.messages import Notice
from reportgen.reading.cells import Cells, cells_of
from reportgen.reading.formats.container import Container, Scan
from reportgen.reading.formats.sheet import ZIP, Body
from reportgen.reading.memo import Memo
from reportgen.reading.table.labels import names_a_summary
from reportgen.words import column_letter, row_list

_SMALL = 20_000
_BLOCK = 1_000  # rows
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


@contextmanager
def _explained(file: str, data: bytes) -> Iterator[None]:
    """Parsers fail on damaged files in more ways than they document, Rust panics included."""
    try:
        yield
    except (ReportgenError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        is_locked = isinstance(error, calamine.PasswordError | PermissionError)
        if is_locked or _ENCRYPTED in data[: 1 << 20]:
            text = f"{file} is protected by a password. Open it and save a copy without one."
            raise DataError("password", text, file=file) from None
        if type(error) is OverflowError or "limit exceeded" in str(error).lower():
            raise LimitError(
                "vast_sheet",
                f"{file} has a sheet that spans too many cells. Delete any stray cell far from "
                "the table (Ctrl+End finds it), or save the sheet as xlsx or CSV.",
                file=file,
            ) from None
        raise DataError(
            "damaged",
            f"{file} is damaged, protected by a password, or not a workbook. Open it in a "
            "spreadsheet and save it again as xlsx or CSV.",
            file=file,
        ) from None


class _Book(NamedTuple):
    parser: Any
    container: Container
    file: str


def open_workbook(data: bytes, file: str, head_rows: int, memo: Memo) -> list[WorkbookSheet]:
    book, listed = memo.get("workbook", lambda: _opened(data, file))
    return [WorkbookSheet(book, n, about, head_rows, memo) for n, about in enumerate(listed)]


def _opened(data: bytes, file: str) -> tuple[_Book, list[Any]]:
    with _explained(file, data):
        container = _container(data, file)
        parser = calamine.CalamineWorkbook.from_filelike(io.BytesIO(container.data))
        listed = [s for s in parser.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        return _Book(parser, container, file), listed


def _container(data: bytes, file: str) -> Container:
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(ZIP) else None
    sizes = {member.filename: member.file_size for member in archive.infolist()} if archive else {}
    limits.UNPACKED_SIZE.check(sum(sizes.values()) // limits.MEGABYTE, file)
    # The parser aborts where it finds no memory, so about what it needs is asked for first.
    np.empty(4 * max(sizes.values(), default=0) + len(data), np.uint8)
    if archive and "xl/workbook.xml" in sizes:
        from reportgen.reading.formats.xlsx import Xlsx

        return Xlsx(archive, data)
    if archive and "content.xml" in sizes:
        from reportgen.reading.formats.open_document import Ods

        return Ods(archive, data)
    from reportgen.reading.formats.binary import Xls, Xlsb

    return Xlsb(archive, data) if archive else Xls(data)


def _parsed(book: _Book, name: str, number: int) -> tuple[list[Any], Scan]:
    """A sheet's rows from cell A1, and what else its file says about them."""
    parser, container, file = book
    with _explained(file, container.data), ThreadPoolExecutor(1) as pool:
        scanning, merged = pool.submit(container.scan, name, number), None
        if (rows := container.sparse_rows(name)) is None:
            is_old = not container.data.startswith(ZIP)
            sheet = parser.get_sheet_by_name(name, load_merged_cells=is_old)
            rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
            top, left = sheet.start or (0, 0)
            rows = [()] * top + ([[None] * left + row for row in rows] if left else rows)
            merged = sheet.merged_cell_ranges if is_old else None
        scan = scanning.result()
        for row, column in scan.unsaved:
            if row < len(rows) and column < len(rows[row]):
                rows[row][column] = None
        return rows, scan._replace(merged=merged or scan.merged)


def _without_text(rows: list[Any], columns: list[int]) -> dict[int, Cells]:
    """Those that hold none. Blocks of rows stay in the processor's cache, as columns do not."""
    found = {i: Cells(np.empty(len(rows))) for i in columns}
    for top in range(0, len(rows), _BLOCK):
        block = rows[top : top + _BLOCK]
        for i in list(found):
            if (part := cells_of(list(map(itemgetter(i), block)))).text:
                del found[i]
            else:
                found[i].numbers[top : top + _BLOCK] = part.numbers
    return found


class WorkbookSheet:
    """A sheet that is parsed when it is first looked at."""

    separator = encoding = ""

    def __init__(self, book: _Book, number: int, about: Any, head_rows: int, memo: Memo) -> None:
        self.name: str = about.name
        self.hidden: bool = about.visible != calamine.SheetVisibleEnum.Visible
        self._book, self._number, self._head_rows, self._memo = book, number, head_rows, memo

    def _parsed(self) -> tuple[list[Any], Scan]:
        return self._memo.get(self._number, lambda: _parsed(self._book, self.name, self._number))

    @cached_property
    def head(self) -> list[Any]:
        return self._parsed()[0][: self._head_rows]

    @property
    def is_small(self) -> bool:
        return len(self._parsed()[0]) < _SMALL

    def body(
        self, header: int, used: Collection[int], others: Collection[int], verbatim: Collection[int]
    ) -> Body:
        rows, scan = self._parsed()
        self._check_formulas(header, used)
        rows = rows[header + 1 :]
        width = min(map(len, rows), default=0)
        # A cell merged down over several rows, as a group's name often is, holds for them all.
        merged: dict[int, list[int]] = {}
        for (top, left), (bottom, right) in scan.merged:
            if top > header and left == right:
                merged.setdefault(left, []).extend(
                    range(top - header, min(bottom - header, len(rows)))
                )

        def column(i: int) -> Cells:
            if i < width:
                values = list(map(itemgetter(i), rows))
            else:
                values = [row[i] if i < len(row) else None for row in rows]
            for at in merged.get(i, ()):
                values[at] = values[at - 1]
            return cells_of(values)

        def columns(absent: Collection[int]) -> dict[int, Cells]:
            found = _without_text(rows, [i for i in absent if i < width and i not in merged])
            return {i: found.get(i) or column(i) for i in absent}

        keys = {i: (self._number, header, i) for i in (*used, *others)}
        cells = self._memo.columns(keys, columns)
        notices = []
        if filled := sorted({at + header + 2 for i in used for at in merged.get(i, ())}):
            text = f"Merged cells count for each row they cover ({row_list(filled)})."
            notices.append(Notice("merged_cells", text, "reading", facts={"rows": filled}))
        hidden = [row - header - 1 for row in scan.hidden if header < row <= header + len(rows)]
        with _explained(self._book.file, self._book.container.data):
            formats = self._book.container.number_formats(self.name, header)
        return Body(cells, notices, hidden, formats=formats)

    def _check_formulas(self, header: int, used: Collection[int]) -> None:
        """A formula needs its value, unless it is in a summary, which would be left out anyway."""
        rows, scan = self._parsed()
        for row, column in scan.unsaved:
            if row <= header or column not in used:
                continue
            labels = (cell for cells in rows[row : row + 1] for cell in cells if type(cell) is str)
            if not any(map(names_a_summary, labels)):
                cell = f"{column_letter(column)}{row + 1}"
                raise DataError(
                    "unsaved_formula",
                    f'{self._book.file}, sheet "{self.name}": cell {cell} holds a formula that was '
                    "saved without its value. Open the file in Excel, or recalculate it in "
                    "LibreOffice (Ctrl+Shift+F9), and save it again.",
                    file=self._book.file,
                    row=row + 1,
                )
