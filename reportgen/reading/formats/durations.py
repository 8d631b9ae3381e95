"""Making Excel's time formats read as durations.

The parser turns a cell shown as h:mm into a clock time or a date, which loses its sign and its
whole days. Under the format [h]:mm:ss it gives the stored number, so a copy gets that format.
"""

import re
import struct
from collections.abc import Iterable
from html import unescape

from reportgen.reading.formats.binary import records
from reportgen.reading.patterns import late

_BUILT_IN_TIMES, _ELAPSED = {18, 19, 20, 21, 45, 47}, 46
_LITERALS = late(r'"[^"]*"|\[[^]]*]|[\\_*].|am/pm')
_TIME_ONLY = late(r"[^ym]*h[^y]*|[^ydh]*s[^yd]*")
_XML_FORMAT = late(rb'numFmt\b(?=[^>]*numFmtId="(\d+)")(?=(?:[^>"]|"[^"]*")*?formatCode="([^"]*)")')
_XML_STYLE = late(rb'(<(?:\w+:)?xf\b[^>]*numFmtId=")(\d+)')
_XLS_FORMAT = late(rb"\x1e\x04.\x00(..)(.)\x00([\x00\x01])", re.DOTALL)
_XLS_STYLES = late(rb"(?:\xe0\x00\x14\x00.{20}){2,}", re.DOTALL)
_XLSB_FORMAT, _XLSB_STYLE = 44, 47


def _times(formats: Iterable[tuple[int, str]]) -> set[int]:
    """The numbers of the formats that show a time and no date."""
    own = {number: _LITERALS.sub("", code.lower()) for number, code in formats}
    return _BUILT_IN_TIMES - own.keys() | {n for n in own if _TIME_ONLY.fullmatch(own[n])}


def restyled_xlsx(styles: bytes) -> bytes:
    times = _times((int(n), unescape(code.decode())) for n, code in _XML_FORMAT.findall(styles))
    elapsed = str(_ELAPSED).encode()
    return _XML_STYLE.sub(lambda xf: xf[1] + elapsed if int(xf[2]) in times else xf[0], styles)


def restyled_xlsb(styles: bytes) -> bytes:
    formats = (styles[span] for span in records(styles, _XLSB_FORMAT))
    times = _times((int.from_bytes(f[:2], "little"), f[6:].decode("utf-16-le")) for f in formats)
    return _restyled(styles, times, (span.start + 2 for span in records(styles, _XLSB_STYLE)))


def restyled_xls(data: bytes) -> bytes:
    def format_of(record: re.Match[bytes]) -> tuple[int, str]:
        is_wide = record[3][0]
        code = data[record.end() : record.end() + (record[2][0] << is_wide)]
        text = code.decode("utf-16-le" if is_wide else "latin-1", "replace")
        return int.from_bytes(record[1], "little"), text

    runs = [run.span() for run in _XLS_STYLES.finditer(data)]
    times = _times(map(format_of, _XLS_FORMAT.finditer(data, 0, runs[0][0] if runs else 0)))
    return _restyled(data, times, (at + 6 for run in runs for at in range(*run, 24)))


def _restyled(data: bytes, times: set[int], places: Iterable[int]) -> bytes:
    if not (places := [at for at in places if struct.unpack_from("<H", data, at)[0] in times]):
        return data
    copy = bytearray(data)
    for at in places:
        struct.pack_into("<H", copy, at, _ELAPSED)
    return bytes(copy)
