"""Hidden rows and stray cells in OpenDocument spreadsheets."""

import re
import zipfile
from xml.etree import ElementTree

from reportgen.reading.formats.container import Container, Scan, mended

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_LAST_ROW = 1 << 20
# Ten thousand or more empty rows, with some value after them in the same sheet.
_VOID = re.compile(
    rb'(number-rows-repeated=")\d{5,}("[^>]*>(?:<table:table-cell[^>]*/>)*+</table:table-row>)'
    rb"(?=(?:(?!</table:table>).)*?office:value-type)",
    re.DOTALL,
)
_WIDE_VOID = re.compile(rb'(<table:table-cell[^>]*number-columns-repeated=")\d{5,}("[^>]*/>)')


class Ods(Container):
    def __init__(self, archive: zipfile.ZipFile, data: bytes) -> None:
        manifest = "META-INF/manifest.xml"
        if manifest in archive.namelist() and b":encryption-data" in archive.read(manifest):
            raise PermissionError
        self.data = mended(archive, "content.xml", _without_voids) or data
        self._hidden = _hidden_rows(archive.read("content.xml"))

    def scan(self, sheet: str, number: int) -> Scan:
        return Scan(self._hidden.get(sheet, []), [], [])


def _hidden_rows(xml: bytes) -> dict[str, list[int]]:
    if b"table:visibility" not in xml:
        return {}
    found: dict[str, list[int]] = {}
    for table in ElementTree.fromstring(xml).iter(f"{_TABLE}table"):
        hidden, at = found.setdefault(table.get(f"{_TABLE}name", ""), []), 0
        for row in table.iter(f"{_TABLE}table-row"):
            repeats = int(row.get(f"{_TABLE}number-rows-repeated", 1))
            if row.get(f"{_TABLE}visibility", "visible") != "visible":
                hidden += range(at, min(at + repeats, _LAST_ROW))
            at += repeats
    return found


def _without_voids(content: bytes) -> bytes:
    """The sheets with any stray cells drawn nearer: calamine would fill the space between."""
    xml, voids = _VOID.subn(rb"\g<1>100\2", content)
    return _WIDE_VOID.sub(rb"\g<1>1000\2", xml) if voids else content
