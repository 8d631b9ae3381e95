"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import io
import os
import threading
import zipfile
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import python_calamine as calamine

from reportgen import limits
from reportgen.errors import DataError, LimitError, ReportgenError
from reportgen.messages import Notice
from reportgen.reading.cells import Cells, cells_of
from reportgen.reading.formats.binary import hidden_in_xls
from reportgen.reading.formats.markup import Markup, Scan
from reportgen.reading.formats.open_document import is_encrypted, without_voids
from reportgen.reading.table.totals import says_total
from reportgen.words import agree, column_letter, count, row_list

ZIP, COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WIDEST_SPARSE = 2_000
_STDERR_LOCK = threading.Lock()
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


@contextmanager
def _silenced() -> Iterator[None]:
    """A damaged .xls file can make the parser panic, which Rust prints before Python sees it."""
    with _STDERR_LOCK, ExitStack() as stack:
        with suppress(OSError):  # a windowed program has no standard error
            stack.callback(os.close, original := os.dup(2))
            stack.callback(os.dup2, original, 2)
            os.dup2(stack.enter_context(open(os.devnull, "wb")).fileno(), 2)
        yield


@contextmanager
def _explained(file: str, data: bytes) -> Iterator[None]:
    """Parsers fail on damaged files in more ways than they document, Rust panics included."""
    try:
        with _silenced() if data.startswith(COMPOUND) else nullcontext():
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
        ) from None


def _protected(file: str) -> DataError:
    return DataError(
        "password", f"{file} is protected by a password. Open it and save a copy without one."
    )


def _too_vast(file: str) -> LimitError:
    return LimitError(
        "vast_sheet",
        f"{file} has a sheet that spans too many cells. Delete any stray cell far from the table "
        "(Ctrl+End finds it), or save the sheet as xlsx or CSV.",
    )


class _Book(NamedTuple):
    """`markup` is None for an old .xls file, which is not an archive."""

    parser: Any
    markup: Markup | None
    data: bytes
    file: str


def open_workbook(data: bytes, file: str, head_rows: int) -> list[WorkbookSheet]:
    with _explained(file, data):
        markup = None
        if data.startswith(ZIP):
            archive = zipfile.ZipFile(io.BytesIO(data))
            unpacked = sum(member.file_size for member in archive.infolist())
            limits.UNPACKED_SIZE.check(unpacked // limits.MEGABYTE, file)
            if is_encrypted(archive):
                raise _protected(file)
            markup, data = Markup(archive), without_voids(archive) or data
        book = _Book(calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)), markup, data, file)
        listed = [
            s for s in book.parser.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        return [
            WorkbookSheet(book, number, about, head_rows) for number, about in enumerate(listed)
        ]


def _rows_of(sheet: Any) -> list[Any]:
    """The rows from cell A1, without filling the empty rows above the first cell."""
    rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
    top, left = sheet.start or (0, 0)
    return [()] * top + ([[None] * left + row for row in rows] if left else rows)


class WorkbookSheet:
    """A sheet that is parsed when it is first looked at."""

    separator = ""

    def __init__(self, book: _Book, number: int, about: Any, head_rows: int) -> None:
        self.name: str = about.name
        self.hidden: bool = about.visible != calamine.SheetVisibleEnum.Visible
        self._book, self._number, self._head_rows = book, number, head_rows
        self._scan = Scan([], [], [])

    @cached_property
    def _rows(self) -> list[Any]:
        parser, markup, data, file = self._book
        with _explained(file, data), ThreadPoolExecutor(1) as pool:
            if markup and markup.is_too_vast(self.name):
                raise _too_vast(file)
            scan = pool.submit(markup.scan, self.name) if markup else None
            if markup and markup.is_sparse(self.name):
                rows = self._streamed()
            else:
                sheet = parser.get_sheet_by_name(self.name, load_merged_cells=not markup)
                rows = _rows_of(sheet)
            if scan:
                self._scan = scan.result()
            else:
                self._scan = Scan(hidden_in_xls(data, self._number), [], sheet.merged_cell_ranges)
        return rows

    def _streamed(self) -> list[Any]:
        """Row by row: calamine would fill the whole rectangle up to a stray cell."""
        import warnings

        import openpyxl

        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(
                io.BytesIO(self._book.data), read_only=True, data_only=True
            )
            sheet = book[self.name]
            sheet.reset_dimensions()
            return [row[:_WIDEST_SPARSE] for row in sheet.iter_rows(values_only=True)]

    @cached_property
    def head(self) -> list[Any]:
        return self._rows[: self._head_rows]

    def columns(
        self, header: int, used: Collection[int], labels: Collection[int], verbatim: Collection[int]
    ) -> tuple[dict[int, Cells], list[Notice]]:
        chosen = {*used, *labels}
        self._check_formulas(header, used)
        body, width = self._rows[header + 1 :], max(chosen) + 1
        while body and body[-1][:width].count(None) == len(body[-1][:width]):
            body.pop()
        if set(map(len, body)) != {width}:
            body = [(*row[:width], *[None] * (width - len(row))) for row in body]
        flat = list(chain.from_iterable(body))
        values = {i: flat[i::width] for i in chosen}
        notices = self._fill_merged(header, {i: values[i] for i in used})
        if hidden := [row + 1 for row in self._scan.hidden if header < row <= header + len(body)]:
            text = (
                f"{count(len(hidden), 'row')} of the sheet {agree(len(hidden), 'is', 'are')} "
                f"hidden or filtered out ({row_list(hidden)}). Hidden rows are used like any "
                "others; choose rows with --where."
            )
            notices.append(Notice("hidden_rows", text, "reading", warning=True))
        return {i: cells_of(column) for i, column in values.items()}, notices

    def _check_formulas(self, header: int, used: Collection[int]) -> None:
        """A formula needs its value, unless it is in a total, which would be left out anyway."""
        for row, column in self._scan.unsaved:
            if row <= header or column not in used:
                continue
            beside = self._rows[row] if row < len(self._rows) else ()
            if row < len(self._rows) - 1 or not any(says_total(str(cell)) for cell in beside):
                cell = f"{column_letter(column)}{row + 1}"
                raise DataError(
                    "unsaved_formula",
                    f'{self._book.file}, sheet "{self.name}": cell {cell} holds a formula that was '
                    "saved without its value. Open the file in Excel, or recalculate it in "
                    "LibreOffice (Ctrl+Shift+F9), and save it again.",
                )
            self._rows[row] = [cell or None for cell in beside]

    def _fill_merged(self, header: int, columns: dict[int, list[Any]]) -> list[Notice]:
        """A cell merged down over several rows, as a group's name often is, holds for them all."""
        filled = set()
        for (top, left), (bottom, right) in self._scan.merged:
            if top > header and left == right and left in columns:
                column = columns[left]
                for at in range(top - header, min(bottom - header, len(column))):
                    column[at] = column[at - 1]
                    filled.add(at + header + 2)
        if not filled:
            return []
        text = f"Merged cells count for each row they cover ({row_list(sorted(filled))})."
        return [Notice("merged_cells", text, "reading")]
