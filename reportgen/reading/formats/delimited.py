"""CSV and other delimited text: its encoding, its separator, and which columns hold numbers."""

from __future__ import annotations

import codecs
import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

from reportgen import limits
from reportgen.encoding import decode
from reportgen.errors import DataError, LimitError
from reportgen.messages import Notice, Remedy
from reportgen.reading.arrow import is_utf8
from reportgen.reading.cells import Cells
from reportgen.reading.formats.pieces import REAL, TEXT, WHOLE, Layout, read_columns, records
from reportgen.reading.formats.sheet import Body, Content, head_rows
from reportgen.reading.formats.widths import Widths
from reportgen.reading.memo import Memo
from reportgen.reading.patterns import late
from reportgen.reading.values.numbers import COMMA, POINT, marks_shown, shapes_in
from reportgen.request.spec import Spec

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_PLAIN = {mark: late(rf"-?9*[{mark}]?9+([eE][-+]?9+)?") for mark in (POINT, COMMA)}
_LINE = late(rb"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n")
# What Excel obeys and does not show: a byte order mark, and a line that names the separator.
_PREAMBLE = late(rb'(?:%b)*(?:"?sep=.{1,2}?"?(?:\r\n?|\n))?' % codecs.BOM_UTF8, re.I)
_SMALL = 2 * limits.MEGABYTE
_QUOTED_STARTS = late(rb'"[^\r\n]*"\r?\n"')


def _is_one_column(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the only commas in these rows are decimal marks."""
    return all(
        len(row) < 2 or (at and len(row) == 2 and row[0][-1:].isdigit() and row[1][:1].isdigit())
        for at, row in enumerate(rows)
    )


def _as_utf8(data: Content, file: str, given: str | None) -> tuple[Content, str]:
    """Arrow reads UTF-8, so text that is in it already is used where it lies."""
    if not given and is_utf8(data):
        return data, "utf-8"
    text, encoding = decode(bytes(data), file, given)
    return text.encode(errors="replace"), encoding


class DelimitedSheet:
    name = ""
    hidden = False

    def __init__(
        self, data: Content, file: str, spec: Spec, is_header: Callable[..., bool], memo: Memo
    ) -> None:
        """The separator is the one that cuts a row into the wanted names, and rows evenly."""
        self._data, self.encoding = memo.get(
            ("text", spec.encoding), lambda: _as_utf8(data, file, spec.encoding)
        )
        self._file, self._decimal, self._head_rows = file, spec.decimal, head_rows(spec)
        self._memo, self.is_small = memo, len(data) < _SMALL
        if b"\0" in self._data[:64].rstrip(b"\0"):
            raise DataError(
                "not_text",
                f"{file} is damaged, or is not text. Save it as CSV UTF-8.",
                Remedy("read it as UTF-16", {"encoding": "utf-16-le" if data[0] else "utf-16-be"}),
                file=file,
            )
        self._with_row_names: set[str] = set()
        self._with_row_names = set(filter(self._has_row_names, _SEPARATORS))
        likely = sorted(_SEPARATORS, key=self._evenness, reverse=True)
        fitting = (s for s in likely if any(map(is_header, self._rows(s, self._head_rows))))
        self.separator = next(fitting, likely[0])
        self.head = list(self._rows(self.separator, self._head_rows))
        if self.separator == self._decimal == COMMA and _is_one_column(self.head):
            self.separator = ";"
            self.head = list(self._rows(self.separator, self._head_rows))

    def _has_row_names(self, separator: str) -> bool:
        """R's write.table starts each row with a quoted name, and gives that column no header."""
        if not _QUOTED_STARTS.match(self._data):
            return False
        try:
            names, *rows = filter(None, self._rows(separator, 60))
        except DataError:
            return False
        is_short = {len(row) for row in rows} == {len(names) + 1}
        return is_short and len({row[0] for row in rows}) == len(rows) and any(r[-1] for r in rows)

    def _rows(self, separator: str, most: int) -> Iterator[list[str]]:
        """The first rows. Meanwhile `_position` is where the next one starts."""

        def lines() -> Iterator[str]:
            preamble = _PREAMBLE.match(self._data)
            for line in _LINE.finditer(self._data, preamble.end() if preamble else 0):
                self._position = line.end()
                yield line[0].decode()

        try:
            for at, row in enumerate(islice(records(lines(), separator), most)):
                if separator != " ":
                    limits.FILE_COLUMNS.check(len(row), self._file)
                yield ["", *row] if not at and separator in self._with_row_names else row
        except csv.Error:
            raise self._endless_cell() from None

    def _evenness(self, separator: str) -> float:
        """How many of the first rows this separator cuts into the same number of fields."""
        try:
            widths = Counter(len(row) for row in self._rows(separator, 60) if row)
        except LimitError:
            raise
        except DataError:
            return 0
        if separator == " ":  # spaces are everywhere, so they are a last resort
            return 0.5 if len(widths) == 1 and 1 not in widths else -1
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    def _endless_cell(self) -> DataError:
        return DataError(
            "unclosed_quote",
            f"{self._file} has a quotation mark that is never closed, or a cell of over 131,072 "
            "characters. Correct it, or open the file in a spreadsheet and save it again.",
            file=self._file,
        )

    def body(
        self, header: int, used: Collection[int], others: Collection[int], verbatim: Collection[int]
    ) -> Body:
        names = list(self._rows(self.separator, header + 1))[-1]
        rows = [row for row in self.head[header + 1 :] if any(row)]
        usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(names)
        limits.FILE_COLUMNS.check(usual, self._file)
        width = max(usual, max(used) + 1)
        sample = dict(enumerate(zip_longest(*rows, fillvalue="")))
        decimal, types = self._types({i: sample.get(i, ()) for i in range(width)})
        # Fields past the header's end are read too: a value there means that a row has shifted.
        chosen = [i for i in types if i in used or i in others or i >= len(names)]
        types = {i: TEXT if i in verbatim else types[i] for i in chosen}
        table = (self.encoding, self.separator, decimal, header, width)

        def read(absent: list[int]) -> dict[int, Cells]:
            layout = Layout(self.separator, decimal, width, {i: types[i] for i in absent})
            widths = Widths(names, rows)
            try:
                columns = read_columns(self._data, self._position, layout, self._file, widths.see)
            except csv.Error:
                raise self._endless_cell() from None
            self._memo.get(table, lambda: widths)
            return columns

        columns = self._memo.columns({i: (*table, i, types[i]) for i in types}, read)
        widths = self._memo.get(table, lambda: Widths(names, rows))
        beyond = [columns.pop(i).filled for i in range(len(names), width) if i not in used]
        self._check(widths, [int(filled.argmax()) for filled in beyond if filled.any()], header)
        notices = self._notices(any(columns[i].decimal == COMMA for i in used))
        if self.separator in self._with_row_names:
            text = "The header is one name short, so the first column was taken for row names, "
            notices.append(Notice("row_names", text + "as R writes them.", "reading"))
        shifted = widths.shifted(max(used), len(columns[max(used)].numbers))
        return Body(columns, notices, shifted=shifted)

    def _check(self, widths: Widths, overfull: list[int], header: int) -> None:
        if overfull := overfull + widths.overfull:
            code, row = "long_row", min(overfull) + header + 2
            fault = (
                f"more values than the column names in row {header + 1}. A value that holds "
                f"{_SEPARATORS[self.separator]} needs quotes round it, and each column a name."
            )
        elif widths.short and self.separator == " ":
            code, row = "short_row", widths.short[0] + header + 2
            fault = "fewer values than column names, and spaces cannot show which is missing. "
            fault += "Write NA in each gap."
        else:
            return
        raise DataError(
            code, f"{self._file}, row {row}: there are {fault}", file=self._file, row=row
        )

    def _types(self, sample: dict[int, Sequence[str]]) -> tuple[str, dict[int, Any]]:
        """The decimal mark, and the columns that Arrow may read as numbers under it.

        A column whose mark is in any doubt stays text, and is settled later from all its cells.
        """
        given = {self._decimal} if self._decimal else set()
        own = {i: given or marks_shown(texts) for i, texts in sample.items()}
        shown = set().union(*own.values()) or ({POINT} if self.separator == COMMA else set())
        decimal = COMMA if shown == {COMMA} and self.separator != COMMA else POINT
        types = {}
        for i, texts in sample.items():
            shapes = {shape: n for shape, n in shapes_in(texts).items() if "9" in shape}
            plain = [shape for shape in shapes if _PLAIN[decimal].fullmatch(shape)]
            if 2 * sum(shapes[shape] for shape in plain) <= sum(shapes.values()):
                types[i] = TEXT
            elif (own[i] or shown) == {decimal}:
                types[i] = REAL
            else:
                types[i] = TEXT if decimal in "".join(plain) else WHOLE
        return decimal, types

    def _notices(self, has_decimal_commas: bool) -> list[Notice]:
        if self.separator == "," and self.encoding == "utf-8":
            return []
        encoding = self.encoding.upper().replace("_", "-")
        text = f"The file was read as {encoding} text"
        if any(row[1:] for row in self.head):
            text += f" separated by {_SEPARATORS[self.separator]}"
        return [
            Notice(
                "text_format",
                text + (", with decimal commas." if has_decimal_commas else "."),
                "reading",
            )
        ]
