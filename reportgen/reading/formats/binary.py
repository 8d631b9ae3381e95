"""Excel's binary formats, after [MS-XLS] and [MS-XLSB]."""

import re
import struct
import zipfile
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from reportgen.reading.formats.container import ELAPSED, Container, Scan, mended, time_formats

_XLS_SHEET_START = b"\x09\x08\x10\x00\x00\x06\x10\x00"
_XLS_ROW = re.compile(rb"\x08\x02\x10\x00(..).\x00.[\x00\x01].{6}(.)\x01", re.DOTALL)
_XLS_FORMAT = re.compile(rb"\x1e\x04.\x00(..)(.)\x00([\x00\x01])", re.DOTALL)
_XLS_STYLES = re.compile(rb"(?:\xe0\x00\x14\x00.{20}){2,}", re.DOTALL)
_ROW, _FORMAT, _STYLE, _SIZE, _SHEET = 0, 44, 47, 148, 156
_VAST = 20_000_000


class Xls(Container):
    """Records are sought by their signature, which spares a reader of compound files."""

    def __init__(self, data: bytes) -> None:
        def format_of(record: re.Match[bytes]) -> tuple[int, str]:
            is_wide = record[3][0]
            code = data[record.end() : record.end() + (record[2][0] << is_wide)]
            text = code.decode("utf-16-le" if is_wide else "latin-1", "replace")
            return int.from_bytes(record[1], "little"), text

        runs = [run.span() for run in _XLS_STYLES.finditer(data)]
        formats = map(format_of, _XLS_FORMAT.finditer(data, 0, runs[0][0] if runs else 0))
        self.data = _restyled(data, formats, (at + 6 for run in runs for at in range(*run, 24)))

    def scan(self, sheet: str, number: int) -> Scan:
        sheets = self.data.split(_XLS_SHEET_START)[number + 1 :][:1]
        rows = (row for own in sheets for row in _XLS_ROW.findall(own))
        return Scan(sorted(int.from_bytes(n, "little") for n, f in rows if f[0] & 0x20), [], [])


class Xlsb(Container):
    def __init__(self, archive: zipfile.ZipFile, data: bytes) -> None:
        self._archive, self.data = archive, mended(archive, "xl/styles.bin", _styles) or data
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.bin.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        book, self._parts = archive.read("xl/workbook.bin"), {}
        for entry in (book[span] for span in _records(book, _SHEET)):
            end = 12 + 2 * struct.unpack_from("<I", entry, 8)[0]
            link, name = entry[12:end].decode("utf-16-le"), entry[end + 4 :].decode("utf-16-le")
            self._parts[name] = "xl/" + targets.get(link, "").removeprefix("/xl/")

    def scan(self, sheet: str, number: int) -> Scan:
        content = self._archive.read(self._parts[sheet])
        rows = (content[span] for span in _records(content, _ROW))
        return Scan([int.from_bytes(row[:4], "little") for row in rows if row[11] & 0x10], [], [])

    def sparse_rows(self, sheet: str) -> None:
        content = self._archive.read(self._parts[sheet])
        sizes = (content[span] for span in _records(content, _SIZE))
        top, bottom, left, right = struct.unpack("<4I", next(sizes, bytes(16)))
        if (bottom - top + 1) * (right - left + 1) > max(_VAST, len(content)):
            raise OverflowError


def _styles(styles: bytes) -> bytes:
    records = (styles[span] for span in _records(styles, _FORMAT))
    formats = ((int.from_bytes(f[:2], "little"), f[6:].decode("utf-16-le")) for f in records)
    return _restyled(styles, formats, (span.start + 2 for span in _records(styles, _STYLE)))


def _restyled(data: bytes, formats: Iterable[tuple[int, str]], places: Iterable[int]) -> bytes:
    times, copy = time_formats(formats), bytearray(data)
    for at in (at for at in places if struct.unpack_from("<H", data, at)[0] in times):
        struct.pack_into("<H", copy, at, ELAPSED)
    return bytes(copy)


def _records(data: bytes, wanted: int) -> Iterator[slice]:
    """Where the `wanted` records are. Each follows its type and size, seven bits to a byte."""
    at = 0

    def number() -> int:
        nonlocal at
        value = shift = 0
        while (byte := data[at]) > 127:
            value, shift, at = value | (byte & 127) << shift, shift + 7, at + 1
        at += 1
        return value | byte << shift

    while at < len(data):
        kind, size = number(), number()
        if kind == wanted:
            yield slice(at, at + size)
        at += size
