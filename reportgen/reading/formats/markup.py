"""What a workbook's XML says that its cell values do not, such as which rows are hidden."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from xml.etree import ElementTree

from reportgen.reading.formats.binary import area_of_xlsb, hidden_in_xlsb, xlsb_parts
from reportgen.reading.formats.open_document import hidden_in_ods
from reportgen.reading.patterns import late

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
_CHUNK, _HEAD = 1 << 20, 1 << 17
_SMALL = 1 << 20
_VAST = 20_000_000

Cell = tuple[int, int]


@dataclass
class Scan:
    """Hidden rows, cells with unsaved formulas, and merged ranges. All count from 0."""

    hidden: list[int]
    unsaved: list[Cell]
    merged: list[tuple[Cell, Cell]]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _cell(letters: bytes, row: bytes) -> Cell:
    return int(row) - 1, _column_number(letters)


class Markup:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._awaits_calculation = False
        names = archive.namelist()
        self._parts = self._sheet_parts() if "xl/workbook.xml" in names else {}
        self._binary_parts = xlsb_parts(archive) if "xl/workbook.bin" in names else {}
        self._hidden_in_ods = hidden_in_ods(archive) if "content.xml" in names else {}

    def _sheet_parts(self) -> dict[str, str]:
        relations = ElementTree.fromstring(self._archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in relations}
        parts = {}
        book = ElementTree.fromstring(self._archive.read("xl/workbook.xml"))
        self._awaits_calculation = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
        for sheet in book.iterfind(".//{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            target = targets.get(link, "")
            parts[sheet.get("name", "")] = target[1:] if target[:1] == "/" else f"xl/{target}"
        present = set(self._archive.namelist())
        return {name: part for name, part in parts.items() if part in present}

    def is_too_vast(self, sheet: str) -> bool:
        """Whether an xlsb sheet, which cannot be read row by row, is vast and nearly empty."""
        if sheet not in self._binary_parts:
            return False
        content = self._archive.read(self._binary_parts[sheet])
        return area_of_xlsb(content) > max(_VAST, len(content))

    def is_sparse(self, sheet: str) -> bool:
        """Whether the sheet's rectangle is large and nearly empty."""
        if sheet not in self._parts:
            return False
        size = self._archive.getinfo(self._parts[sheet]).file_size
        with self._archive.open(self._parts[sheet]) as stream:
            corners = _DIMENSION.findall(stream.read(4096))
        if not corners or size < _SMALL:  # some programs state no size, or a wrong one
            corners = [corner for xml in self._chunks(sheet) for corner in _ROW_END.findall(xml)]
        width = max(map(_column_number, {letters for letters, _ in corners}), default=0) + 1
        return width * max((int(row) for _, row in corners), default=0) > max(2_000_000, size)

    def scan(self, sheet: str) -> Scan:
        if sheet in self._binary_parts:
            return Scan(hidden_in_xlsb(self._archive.read(self._binary_parts[sheet])), [], [])
        if sheet not in self._parts:
            return Scan(self._hidden_in_ods.get(sheet, []), [], [])
        found = Scan([], [], [])
        zeros, formulas = [], 0
        for xml in self._chunks(sheet):
            if b"hidden" in xml:
                found.hidden += [int(row) - 1 for row in _HIDDEN_ROW.findall(xml)]
            if b"</f>" in xml:
                found.unsaved += [_cell(*cell) for cell in _UNSAVED.findall(xml)]
                if self._awaits_calculation:
                    zeros += [_cell(*cell) for cell in _ZERO.findall(xml)]
                    formulas += xml.count(b"<f>") + xml.count(b"<f ")
            if b"mergeCell" in xml:
                found.merged += [(_cell(*m[:2]), _cell(*m[2:])) for m in _MERGED.findall(xml)]
        if len(zeros) == formulas:  # XlsxWriter stores 0 for every formula
            found.unsaved += zeros
        return found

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
        """By column, the commonest among the first numbers under the header."""
        if sheet not in self._parts or not any(self._formats):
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
