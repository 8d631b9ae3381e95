"""What an xlsx file's XML says that its cell values do not, such as which rows are hidden."""

import io
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from html import unescape
from typing import Any
from xml.etree import ElementTree

from reportgen.reading.formats.container import ELAPSED, Cell, Container, Scan, mended, time_formats
from reportgen.reading.patterns import late

_FORMAT = late(rb'numFmt\b(?=[^>]*numFmtId="(\d+)")(?=(?:[^>"]|"[^"]*")*?formatCode="([^"]*)")')
_STYLE = late(rb'(<(?:\w+:)?xf\b[^>]*numFmtId=")(\d+)')
_DIMENSION = late(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_HIDDEN_ROW = late(rb'<(?:\w+:)?row\b(?=[^>]*\shidden="(?:1|true)")[^>]*?\sr="(\d+)"')
_ROW_END = late(rb' r="([A-Z]+)(\d+)"(?:[^<]++|<(?!c |\w+:c |/(?:\w+:)?row>))*+</(?:\w+:)?row>')
_MERGED = late(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
# A formula whose value is empty text has the type "str".
_FORMULA = (
    rb'<c\b(?![^>]*\st="(?:str|e)")[^>]*?\sr="([A-Z]+)(\d+)"[^>]*>\s*'
    rb"<f\b(?:[^>]*/>|[^>]*>[^<]*</f>)\s*"
)
_UNSAVED = late(_FORMULA + rb"(?:<v\s*/>|<v></v>)?\s*</c>")
_ZERO = late(_FORMULA + rb"<v>0</v>")
_STYLED_NUMBER = late(
    rb'<(?:\w+:)?c\b(?![^>]*\st="[^n])(?=[^>]*\sr="([A-Z]+)(\d+)")(?=(?:[^>]*\ss="(\d+)")?)[^>/]*>'
)
# Those that a file need not spell out, and that say something about a column.
_BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%"}
_BUILT_IN |= {"17": "mmm-yy", "37": "#,##0", "38": "#,##0", "39": "#,##0.00", "40": "#,##0.00"}
_CHUNK, _HEAD, _WIDEST_SPARSE = 1 << 20, 1 << 17, 2_000


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _cell(letters: bytes, row: bytes) -> Cell:
    return int(row) - 1, _column_number(letters)


def _restyled(styles: bytes) -> bytes:
    times = time_formats((int(n), unescape(code.decode())) for n, code in _FORMAT.findall(styles))
    return _STYLE.sub(lambda xf: xf[1] + b"%d" % ELAPSED if int(xf[2]) in times else xf[0], styles)


class Xlsx(Container):
    def __init__(self, archive: zipfile.ZipFile, data: bytes) -> None:
        self._archive, self.data = archive, mended(archive, "xl/styles.xml", _restyled) or data
        relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in relations}
        book, self._parts = ElementTree.fromstring(archive.read("xl/workbook.xml")), {}
        self._awaits_calculation = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
        for sheet in book.iterfind(".//{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            target = targets.get(link, "")
            self._parts[sheet.get("name", "")] = target[1:] if target[:1] == "/" else f"xl/{target}"

    def sparse_rows(self, sheet: str) -> list[Any] | None:
        size = self._archive.getinfo(self._parts[sheet]).file_size
        with self._archive.open(self._parts[sheet]) as stream:
            corners = _DIMENSION.findall(stream.read(4096))
        if not corners or size < _CHUNK:  # some programs state no size, or a wrong one
            corners = [corner for xml in self._chunks(sheet) for corner in _ROW_END.findall(xml)]
        width = max(map(_column_number, {letters for letters, _ in corners}), default=0) + 1
        if width * max((int(row) for _, row in corners), default=0) <= max(2_000_000, size):
            return None
        import openpyxl

        cells = openpyxl.load_workbook(io.BytesIO(self.data), read_only=True, data_only=True)[sheet]
        cells.reset_dimensions()
        rows = [row and list(row[:_WIDEST_SPARSE]) for row in cells.iter_rows(values_only=True)]
        while rows and rows[-1].count(None) == len(rows[-1]):
            rows.pop()
        return rows

    def scan(self, sheet: str, number: int) -> Scan:
        hidden, unsaved, merged, zeros, formulas = [], [], [], [], 0
        for xml in self._chunks(sheet):
            if b"hidden" in xml:
                hidden += [int(row) - 1 for row in _HIDDEN_ROW.findall(xml)]
            if b"</f>" in xml:
                unsaved += [_cell(*cell) for cell in _UNSAVED.findall(xml)]
                if self._awaits_calculation:
                    zeros += [_cell(*cell) for cell in _ZERO.findall(xml)]
                    formulas += xml.count(b"<f>") + xml.count(b"<f ")
            if b"mergeCell" in xml:
                merged += [(_cell(*m[:2]), _cell(*m[2:])) for m in _MERGED.findall(xml)]
        if len(zeros) == formulas:  # XlsxWriter stores 0 for every formula
            unsaved += zeros
        return Scan(hidden, unsaved, merged)

    @cached_property
    def _formats(self) -> list[str]:
        """The number format of each cell style."""
        if "xl/styles.xml" not in self._archive.namelist():
            return []
        styles = ElementTree.fromstring(self._archive.read("xl/styles.xml"))
        own = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")}
        numbers = (style.get("numFmtId", "") for style in styles.iterfind("{*}cellXfs/*"))
        return [own.get(number) or _BUILT_IN.get(number, "") for number in numbers]

    def number_formats(self, sheet: str, header: int) -> dict[int, str]:
        if not any(self._formats):
            return {}
        with self._archive.open(self._parts[sheet]) as stream:
            cells = _STYLED_NUMBER.findall(stream.read(_HEAD))
        formats = dict(enumerate(self._formats))
        votes: defaultdict[bytes, Counter[str]] = defaultdict(Counter)
        for letters, row, style in cells:
            if int(row) > header + 1:
                votes[letters][formats.get(int(style or 0), "")] += 1
        return {_column_number(letters): own.most_common(1)[0][0] for letters, own in votes.items()}

    def _chunks(self, sheet: str) -> Iterator[bytes]:
        """The sheet's XML, cut between rows."""
        with self._archive.open(self._parts[sheet]) as stream:
            rest = b""
            while chunk := stream.read(_CHUNK):
                xml = rest + chunk
                end = xml.rfind(b"row>") + 4 if b"row>" in chunk else max(xml.rfind(b"<"), 1)
                yield xml[:end]
                rest = xml[end:]
            yield rest
