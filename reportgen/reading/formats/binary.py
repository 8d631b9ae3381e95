"""Hidden rows and the sizes of sheets in Excel's binary formats, after [MS-XLS] and [MS-XLSB]."""

import re
import struct
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from reportgen.reading.patterns import late

_XLS_SHEET_START = b"\x09\x08\x10\x00\x00\x06\x10\x00"
_XLS_ROW = late(rb"\x08\x02\x10\x00(..).\x00.[\x00\x01].{6}(.)\x01", re.DOTALL)
_XLSB_ROW, _XLSB_SIZE, _XLSB_SHEET = 0, 148, 156


def hidden_in_xls(data: bytes, sheet_number: int) -> list[int]:
    """Row records are sought by their signature, which spares a reader of compound files."""
    sheets = data.split(_XLS_SHEET_START)[sheet_number + 1 :][:1]
    rows = (row for sheet in sheets for row in _XLS_ROW.findall(sheet))
    return sorted(int.from_bytes(row, "little") for row, flags in rows if flags[0] & 0x20)


def xlsb_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where each sheet is in the archive."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.bin.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {}
    book = archive.read("xl/workbook.bin")
    for entry in (book[span] for span in records(book, _XLSB_SHEET)):
        end = 12 + 2 * struct.unpack_from("<I", entry, 8)[0]
        link, name = entry[12:end].decode("utf-16-le"), entry[end + 4 :].decode("utf-16-le")
        parts[name] = "xl/" + targets.get(link, "").removeprefix("/xl/")
    return parts


def hidden_in_xlsb(sheet: bytes) -> list[int]:
    rows = (sheet[span] for span in records(sheet, _XLSB_ROW))
    return [int.from_bytes(row[:4], "little") for row in rows if row[11] & 0x10]


def area_of_xlsb(sheet: bytes) -> int:
    """How many cells the sheet's rectangle has."""
    sizes = (sheet[span] for span in records(sheet, _XLSB_SIZE))
    top, bottom, left, right = struct.unpack("<4I", next(sizes, bytes(16)))
    return (bottom - top + 1) * (right - left + 1)


def records(data: bytes, wanted: int) -> Iterator[slice]:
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
