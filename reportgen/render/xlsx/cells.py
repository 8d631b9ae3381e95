"""The XML of a sheet's rows.

openpyxl writes everything else in the file. It would round these numbers to 16 digits, take
text such as "=1+1" or "#N/A" for a formula or an error, and spend ten times as long on each cell.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from itertools import count

from reportgen.document.formats import UNDEFINED
from reportgen.document.text import plain, script_of, spans, writable
from reportgen.document.workbook import Area, Formula, Sheet, Style
from reportgen.render.xlsx.looks import LOOKS
from reportgen.words import column_letter

# A reader decodes _x0041_ as "A", unless its first underscore is itself encoded.
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_CELL_LENGTH = 32_767  # in UTF-16 units
_SCRIPTS = {"sub": '<vertAlign val="subscript"/>', "sup": '<vertAlign val="superscript"/>'}
_ROWS_AT_ONCE = 2_000


def legal(text: str, length: int = _CELL_LENGTH) -> str:
    """`text` without the characters that XML forbids, and no longer than Excel allows."""
    text = writable(text)
    if 2 * len(text) > length and len(units := text.encode("utf-16-le")) > 2 * length:
        return units[: 2 * length - 2].decode("utf-16-le", "ignore") + "…"
    return text


def _escaped(text: str) -> str:
    return escape(_LIKE_AN_ESCAPE.sub("_x005F_", text), False)


def _text_element(text: str) -> str:
    return f'<t xml:space="preserve">{_escaped(text)}</t>'


class CellWriter:
    """Each method gives a cell's XML from just after its address.

    `numbers` has the styles that have been used, numbered from 1.
    """

    def __init__(self) -> None:
        self.numbers = defaultdict[Style, int](count(1).__next__)
        self._texts: dict[tuple[str, Style], str] = {}

    def rows(self, sheet: Sheet) -> Iterator[bytes]:
        numbers, texts, isfinite = self.numbers, self._texts, math.isfinite
        starts = [f'<c r="{column_letter(column)}' for column in range(len(sheet.widths))]
        columns = {start: column for column, start in enumerate(starts)}
        parts: list[str] = []
        shared, groups = count(), dict[str, int]()  # the latest shared formula of each column
        add = parts.append
        for at, (values, styles, height) in enumerate(sheet.rows):
            row = str(at + 1)
            add(
                f'<row r="{row}" ht="{height:g}" customHeight="1">'
                if height
                else f'<row r="{row}">'
            )
            for start, value, style in zip(starts, values, styles, strict=False):
                if type(value) is float and isfinite(value):
                    add(f'{start}{row}" s="{numbers[style]}"><v>{value!r}</v></c>')
                elif value is None:
                    add(f'{start}{row}" s="{numbers[style]}"/>')
                elif isinstance(value, str):
                    add(f"{start}{row}{texts.get((value, style)) or self._text(value, style)}")
                elif isinstance(value, Formula):
                    if value.text:
                        groups[start] = next(shared)
                        code = _code(value, at, columns[start], groups[start])
                    else:
                        code = f'<f t="shared" si="{groups[start]}"/>'
                    add(f'{start}{row}" s="{numbers[style]}"{_stored(code, value.value)}</c>')
                else:
                    add(f"{start}{row}{self._number(value, style)}")
            add("</row>")
            if at % _ROWS_AT_ONCE == 0 or at == len(sheet.rows) - 1:
                yield "".join(parts).encode()
                parts.clear()

    def _number(self, value: float, style: Style) -> str:
        if not math.isfinite(value):
            return self._text(UNDEFINED, style)
        number = value if type(value) is int else float(value)
        return f'" s="{self.numbers[style]}"><v>{number!r}</v></c>'

    def _text(self, value: str, style: Style) -> str:
        text = legal(value)
        bare = plain(text)
        is_risky = bare.startswith(("=", "+", "-", "@", "#", "'"))
        number = self.numbers[style._replace(quoted=True) if is_risky else style]
        body = _text_element(text) if bare == text or not bare else _rich_text(text, style)
        xml = f'" s="{number}" t="inlineStr"><is>{body}</is></c>' if bare else f'" s="{number}"/>'
        self._texts[value, style] = xml
        return xml


def _code(formula: Formula, row: int, column: int, group: int) -> str:
    """Even a lone formula is "shared": LibreOffice would trust the stored number of any other."""
    rows, columns = formula.array or (formula.copies, 1)
    cells = Area(row, column, row + rows - 1, column + columns - 1).relative
    kind = 't="array"' if formula.array else f't="shared" si="{group}"'
    return f'<f {kind} ref="{cells}">{escape(formula.text, False)}</f>'


@lru_cache(maxsize=256)
def _stored_text(text: str) -> str:
    return _escaped(legal(plain(text)))


def _stored(code: str, value: float | str | None) -> str:
    if isinstance(value, str):
        return f' t="str">{code}<v>{_stored_text(value)}</v>'
    if isinstance(value, bool):
        return f' t="b">{code}<v>{value:d}</v>'
    if value is None or not math.isfinite(value):
        return f">{code}"
    return f">{code}<v>{value if type(value) is int else float(value)!r}</v>"


def _rich_text(text: str, style: Style) -> str:
    """A run does not inherit its cell's font, so each one states all of it."""
    look = LOOKS[style.role]
    font = f'<sz val="{look.size:g}"/><color rgb="FF{look.colour}"/><rFont val="{look.face}"/>'
    runs = []
    for styles, run in spans(text):
        marks = "<b/>" if look.bold or "bold" in styles else ""
        marks += "<i/>" if "italic" in styles else ""
        marks += _SCRIPTS.get(script_of(styles), "")
        runs.append(f"<r><rPr>{marks}{font}</rPr>{_text_element(run)}</r>")
    return "".join(runs)
