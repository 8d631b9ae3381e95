"""Parsing delimited text a piece at a time, so that an untidy row slows only its own piece.

Each piece is read in the quickest of three ways that succeeds: by Arrow straight into numbers,
by Arrow as text, or, when its rows differ in width, by Python's csv module.
"""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from reportgen import limits
from reportgen.arrays import Floats, Ints
from reportgen.errors import DataError
from reportgen.reading.arrow import bounds, take, to_numpy, to_strings
from reportgen.reading.cells import Cells, text_in
from reportgen.reading.formats.sheet import Content
from reportgen.reading.patterns import late
from reportgen.reading.values.numbers import COMMA, POINT

# Small enough to stay in the processor's cache, and for its memory to be used again.
PIECE_BYTES = 1 << 20
TEXT, WHOLE, REAL = pa.large_string(), pa.int64(), pa.float64()
_LINE_END = late(rb"\r*\n|\r|\Z")
_FIGURE = late(rb"\W*\d[\d\W]*")
_QUOTE, _LINE_FEED, _RETURN = b'"\n\r'


class Layout(NamedTuple):
    """`types` holds the columns to read. The cells of a WHOLE or REAL one may still be text."""

    separator: str
    decimal: str
    width: int
    types: dict[int, Any]


class _Piece(NamedTuple):
    height: int
    numbers: dict[int, Floats]
    texts: dict[int, tuple[Any, Ints]]
    ragged: dict[int, list[str]]


def records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def read_columns(
    data: Content, start: int, layout: Layout, file: str, on_ragged: Callable[[int, list], None]
) -> dict[int, Cells]:
    """The rows from byte `start` on. `on_ragged` gets each row whose width is not the layout's."""
    spans = list(_spans(data, start, layout, file))

    def fill(span: tuple[int, int], top: int) -> _Piece:
        piece = _parse(memoryview(data)[slice(*span)], layout)
        for i, column in numbers.items():
            column[top : top + piece.height] = piece.numbers.pop(i, np.nan)
        return piece

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        mapper: Any = pool.map if len(spans) > 1 else map
        tops = [0, *accumulate(mapper(lambda span: _line_count(data, *span), spans))]
        limits.ROWS.check(tops[-1], file)
        numbers = {i: np.empty(tops[-1] + 1) for i in layout.types}
        texts: dict[int, list[tuple[Any, Ints]]] = {i: [] for i in layout.types}
        height = 0
        for top, piece in zip(tops, mapper(fill, spans, tops), strict=False):
            if (
                height < top
            ):  # an earlier cell held a line break, so there are fewer rows than lines
                for column in numbers.values():
                    column[height : height + piece.height] = column[top : top + piece.height]
            for i, (strings, positions) in piece.texts.items():
                texts[i].append((strings, positions + height))
            for at, fields in piece.ragged.items():
                on_ragged(height + at, fields)
            height += piece.height
    columns = {}
    for i, kind in layout.types.items():
        text = None
        if parts := texts.pop(i):
            strings, positions = zip(*parts, strict=True)
            text = text_in(pa.concat_arrays(strings), np.concatenate(positions), height)
        columns[i] = Cells(numbers[i][:height], text, layout.decimal if kind == REAL else None)
    return columns


def _line_count(data: Content, start: int, stop: int) -> int:
    view = np.frombuffer(data, np.uint8, stop - start, start)
    ends = view == _LINE_FEED
    if data.find(b"\r", start, stop) >= 0:
        ends |= (view == _RETURN) & ~np.append(ends[1:], False)
    return int(np.count_nonzero(ends))


def _spans(data: Content, start: int, layout: Layout, file: str) -> Iterator[tuple[int, int]]:
    """Cut at line ends outside quotes. An unclosed quote would swallow rows without a word."""
    edge = re.escape(layout.separator.encode()) + rb"\r\n"
    over_lines = re.compile(rb'"(?:[^"]++|"")*+"(?= *(?![^%b]))' % edge)
    in_one_line = rb'"(?:[^"\r\n]++|"")*+"'
    # A cell without a separator cannot have swallowed a row.
    harmless = rb'"(?:[^"%b]++|"")*+"(?= *(?![^%b]))' % (edge.removesuffix(rb"\r\n"), edge)
    closed = re.compile(rb'(?:[^"]++|(?<=[^%b])"|%b|%b)*+' % (edge, in_one_line, harmless))

    def end_of(pattern: re.Pattern[bytes], *window: int) -> int:
        found = pattern.search(data, *window)
        assert found  # both patterns can match nothing
        return found.end()

    while start < len(data):
        stop = end_of(_LINE_END, start + PIECE_BYTES)
        at = stop if _quotes_pair_up(data, start, stop) else start
        while (at := end_of(closed, at, stop)) < stop:
            if not (field := over_lines.match(data, at)):
                line = _line_count(data, 0, at) + 1
                raise DataError(
                    "unclosed_quote",
                    f"{file}, line {line}: a quotation mark is never closed. Remove it, or add "
                    "its partner.",
                    file=file,
                    row=line,
                )
            line_end = end_of(_LINE_END, field.end())
            if field[0].count(layout.separator.encode()) >= layout.width - 1 > 0:
                top = max(start, data.rfind(b"\n", start, at))
                top = max(top, data.rfind(b"\r", top, at))
                if _are_rows(data[top:line_end].splitlines(), layout):
                    raise _swallowed(data[:at], field[0], layout.separator, file)
            at, stop = field.end(), max(stop, line_end)
        yield start, stop
        start = stop


def _are_rows(lines: list[bytes], layout: Layout) -> bool:
    """Whether most of these lines are as wide as the table, with a figure in the same column."""
    separator = layout.separator.encode()
    in_quotes = rb'"[^"%b][^"]*"' % re.escape(separator)
    cut = [
        re.sub(in_quotes, lambda cell: cell[0].replace(separator, b""), line).split(
            separator.strip(b" ") or None
        )
        for line in lines
        if line
    ]
    columns = zip(*(row for row in cut if len(row) == layout.width), strict=True)
    figures = (sum(bool(_FIGURE.fullmatch(cell)) for cell in column) for column in columns)
    return 2 * max(figures, default=0) > max(len(cut), 2)


def _swallowed(before: bytes, cell: bytes, separator: str, file: str) -> DataError:
    row = sum(1 for _ in records(io.StringIO(f"{before.decode()}.", newline=""), separator))
    return DataError(
        "swallowed_rows",
        f"{file}, row {row}: a quotation mark opens a cell that runs on to the next such mark, "
        f"and would make one row of {len(cell.splitlines()):,}. If they are ditto marks, write "
        "the values out; otherwise remove them.",
        file=file,
        row=row,
    )


def _quotes_pair_up(data: Content, start: int, stop: int) -> bool:
    """Whether every line has an even number of quotation marks, which spares the full test."""
    if data.find(b'"', start, stop) < 0:
        return True
    view = np.frombuffer(data, np.uint8, stop - start, start)
    quotes = np.flatnonzero(view == _QUOTE)
    ends = np.flatnonzero((view == _LINE_FEED) | (view == _RETURN))
    return not (len(quotes) % 2 or (quotes.searchsorted(ends) % 2).any())


def _parse(piece: memoryview, layout: Layout) -> _Piece:
    ragged: dict[int, list[str]] = {}
    arrays = _by_arrow(piece, layout, layout.types)
    arrays = arrays or _by_arrow(piece, layout, dict.fromkeys(layout.types, TEXT))
    if not arrays:
        rows = list(records(io.StringIO(str(piece, "utf-8"), newline=""), layout.separator))
        ragged = {at: row for at, row in enumerate(rows) if len(row) != layout.width}
        columns = dict(enumerate(zip_longest(*rows, fillvalue="")))
        arrays = {i: to_strings(columns.get(i, [""] * len(rows))) for i in layout.types}
    numbers: dict[int, Floats] = {}
    texts: dict[int, tuple[Any, Ints]] = {}
    for i, array in arrays.items():
        if array.type != TEXT:
            numbers[i] = to_numpy(array, np.int64 if array.type == WHOLE else np.float64)
        elif layout.types[i] == TEXT:
            texts[i] = _unquoted(array), np.arange(len(array))
        else:
            numbers[i], rest = _plain_numbers(array, layout.types[i], layout.decimal)
            if len(rest):
                texts[i] = _unquoted(take(array, rest)), rest
    return _Piece(len(array), numbers, texts, ragged)


def _by_arrow(piece: memoryview, layout: Layout, types: dict[int, Any]) -> dict[int, Any] | None:
    if layout.separator == " ":  # Arrow cannot take a run of spaces as one separator
        return None
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(piece)),
            arrow_csv.ReadOptions(
                column_names=list(map(str, range(layout.width))),
                use_threads=False,
                block_size=len(piece) + 1,
            ),
            arrow_csv.ParseOptions(
                delimiter=layout.separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                column_types={str(i): kind for i, kind in types.items()},
                include_columns=list(map(str, types)),
                null_values=[""],
                decimal_point=layout.decimal,
            ),
        )
    except pa.ArrowInvalid:
        return None
    chunks = (column.chunks for column in table.columns)
    return {i: pa.concat_arrays(c) if c[1:] else c[0] for i, c in zip(types, chunks, strict=True)}


def _unquoted(strings: Any) -> Any:
    """Arrow leaves the quotes on a field that has a space before them."""
    if b' "' not in bytes(strings.buffers()[2] or b""):
        return strings
    import pyarrow.compute as pc

    return pc.replace_substring_regex(strings, r'^ +"(.*)"\s*$', r"\1")


def _plain_numbers(strings: Any, kind: Any, decimal: str) -> tuple[Floats, Ints]:
    """The numbers among `strings`, and the positions of the other filled cells."""
    import pyarrow.compute as pc

    edges = bounds(strings)
    filled = np.flatnonzero(edges[1:] > edges[:-1])
    characters = np.frombuffer(strings.buffers()[2] or b"", np.uint8)
    first, last = characters[edges[filled]], characters[edges[filled + 1] - 1]
    hopeful = (first <= ord("9")) & (last >= ord("0")) & (last <= ord("9"))
    digits = take(strings, filled[hopeful])
    if decimal == COMMA:
        digits = pc.replace_substring(pc.replace_substring(digits, POINT, "?"), COMMA, POINT)
    numbers = np.full(len(strings), np.nan)
    try:
        numbers[filled[hopeful]] = to_numpy(digits.cast(kind).cast(REAL, safe=False))
    except pa.ArrowInvalid:
        return numbers, filled
    return numbers, filled[~hopeful]
