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

import python_calamine as calamine

from reportgen import limits
from reportgen.errors import DataError, LimitError, ReportgenError
from reportgen.messages import Notice
from reportgen.reading.cells import Cells, cells_of
from reportgen.reading.formats.binary import hidden_in_xls
from reportgen.reading.formats.durations import restyled_xls, restyled_xlsb, restyled_xlsx
from reportgen.reading.formats.markup import Markup, Scan
from reportgen.reading.formats.open_document import is_encrypted, without_voids
from reportgen.reading.formats.sheet import ZIP, Body
from reportgen.reading.memo import Memo
from reportgen.reading.table.labels import names_a_summary
from reportgen.words import column_letter, row_list

_WIDEST_SPARSE, _SMALL = 2_000, 20_000
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
# What the parser is given in place of these parts of an archive.
_MENDS = {
    "xl/styles.xml": restyled_xlsx,
    "xl/styles.bin": restyled_xlsb,
    "content.xml": without_voids,
}


@contextmanager
def _explained(file: str, data: bytes) -> Iterator[None]:
    """Parsers fail on damaged files in more ways than they document, Rust panics included."""
    try:
        yield
    except (ReportgenError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        if isinstance(error, calamine.PasswordError) or _ENCRYPTED in data[: 1 << 20]:
            raise _protected(file) from None
        if "limit exceeded" in str(error).lower():
            raise _too_vast(file) from None
        raise DataError(
            "damaged",
            f"{file} is damaged, protected by a password, or not a workbook. Open it in a "
            "spreadsheet and save it again as xlsx or CSV.",
            file=file,
        ) from None


def _protected(file: str) -> DataError:
    text = f"{file} is protected by a password. Open it and save a copy without one."
    return DataError("password", text, file=file)


def _too_vast(file: str) -> LimitError:
    return LimitError(
        "vast_sheet",
        f"{file} has a sheet that spans too many cells. Delete any stray cell far from the table "
        "(Ctrl+End finds it), or save the sheet as xlsx or CSV.",
        file=file,
    )


class _Book(NamedTuple):
    """`markup` is None for an old .xls file, which is not an archive."""

    parser: Any
    markup: Markup | None
    data: bytes
    file: str


def open_workbook(data: bytes, file: str, head_rows: int, memo: Memo) -> list[WorkbookSheet]:
    book, listed = memo.get("workbook", lambda: _opened(data, file))
    return [WorkbookSheet(book, n, about, head_rows, memo) for n, about in enumerate(listed)]


def _opened(data: bytes, file: str) -> tuple[_Book, list[Any]]:
    with _explained(file, data):
        markup = None
        if data.startswith(ZIP):
            archive = zipfile.ZipFile(io.BytesIO(data))
            unpacked = sum(member.file_size for member in archive.infolist())
            limits.UNPACKED_SIZE.check(unpacked // limits.MEGABYTE, file)
            if is_encrypted(archive):
                raise _protected(file)
            markup, data = Markup(archive), _mended(archive) or data
        else:
            data = restyled_xls(data)
        parser = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        listed = [s for s in parser.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        return _Book(parser, markup, data, file), listed


def _mended(archive: zipfile.ZipFile) -> bytes | None:
    """A copy of the archive, if any of its parts needs mending."""
    parts = {name: archive.read(name) for name in _MENDS.keys() & archive.namelist()}
    mended = {name: _MENDS[name](part) for name, part in parts.items()}
    if mended == parts:
        return None
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as new:
        for name in dict.fromkeys(archive.namelist()):
            new.writestr(name, mended.get(name) or archive.read(name))
    return copy.getvalue()


def _parsed(book: _Book, name: str, number: int) -> tuple[list[Any], Scan]:
    """A sheet's rows from cell A1, and what else its file says about them."""
    parser, markup, data, file = book
    with _explained(file, data), ThreadPoolExecutor(1) as pool:
        if markup and markup.is_too_vast(name):
            raise _too_vast(file)
        scan = pool.submit(markup.scan, name) if markup else None
        if markup and markup.is_sparse(name):
            rows = _streamed(data, name)
        else:
            sheet = parser.get_sheet_by_name(name, load_merged_cells=not markup)
            rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
            top, left = sheet.start or (0, 0)
            rows = [()] * top + ([[None] * left + row for row in rows] if left else rows)
        if not scan:
            return rows, Scan(hidden_in_xls(data, number), [], sheet.merged_cell_ranges)
        for row, column in scan.result().unsaved:
            if row < len(rows) and column < len(rows[row]):
                rows[row][column] = None
        return rows, scan.result()


def _streamed(data: bytes, name: str) -> list[Any]:
    """Row by row: calamine would fill the whole rectangle up to a stray cell."""
    import openpyxl

    sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[name]
    sheet.reset_dimensions()
    rows = [row and list(row[:_WIDEST_SPARSE]) for row in sheet.iter_rows(values_only=True)]
    while rows and rows[-1].count(None) == len(rows[-1]):
        rows.pop()
    return rows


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

        keys = {i: (self._number, header, i) for i in (*used, *others)}
        cells = self._memo.columns(keys, lambda absent: {i: column(i) for i in absent})
        notices = []
        if filled := sorted({at + header + 2 for i in used for at in merged.get(i, ())}):
            text = f"Merged cells count for each row they cover ({row_list(filled)})."
            notices.append(Notice("merged_cells", text, "reading", facts={"rows": filled}))
        hidden = [row - header - 1 for row in scan.hidden if header < row <= header + len(rows)]
        _, markup, data, file = self._book
        with _explained(file, data):
            formats = markup.number_formats(self.name, header) if markup else {}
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
