"""Finding where tables start. The header is the row that holds the names that the user gave."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from types import NoneType
from typing import Any, NamedTuple

from reportgen.errors import DataError
from reportgen.names import key, tidy
from reportgen.reading.cells import cell_text
from reportgen.reading.formats.sheet import Sheet
from reportgen.reading.header import Header, unknown_columns
from reportgen.reading.patterns import LETTER, YEAR
from reportgen.reading.values.numbers import shape_of, spelling
from reportgen.reading.values.survey import Kind, kind_of
from reportgen.request.spec import Spec
from reportgen.request.terms import parse
from reportgen.request.wanted import Wanted
from reportgen.words import nearest

# The column that a table of titled blocks gains, unless it has one of that name.
BLOCK = "Block"
_WIDEST_GUESS = 200
# The corner and the width of what Excel's own regression writes.
_TOOLPAK, _TOOLPAK_WIDTH = "SUMMARY OUTPUT", 9


class Place(NamedTuple):
    """A header row, counted from 0. With `has_block`, the last of its names is BLOCK."""

    sheet: Sheet
    row: int
    header: Header
    has_block: bool = False

    @property
    def names(self) -> list[str]:
        """Those that the sheet itself has."""
        return self.header.names[: -1 if self.has_block else None]

    def describe(self) -> str:
        sheet = f'sheet "{self.sheet.name}", ' if self.sheet.name else ""
        return f"{sheet}row {self.row + 1}"

    def columns(self, wanted: Wanted) -> list[int]:
        return [self.header.matches(typed)[0] for typed in self.header.known(wanted)]


def texts_of(row: Sequence[Any]) -> list[str]:
    return [tidy(cell_text(cell)) for cell in row]


def header_at(sheet: Sheet, row: int) -> Place:
    return Place(sheet, row, Header(texts_of(sheet.head[row])))


def holds_names(row: Sequence[Any], wanted: Wanted) -> bool:
    return _may_hold(row, wanted) and not Header([*texts_of(row), BLOCK]).lacks(wanted)


def locate(sheets: Sequence[Sheet], wanted: Wanted, spec: Spec, file: str) -> list[Place]:
    """Every place that holds the wanted names; or with none to go by, the likeliest."""
    header_row = spec.header_row
    rows = [(s, row) for s in sheets for row in range(len(s.head)) if header_row in (None, row + 1)]
    if not rows:
        text = f"{file} has no row {header_row}." if header_row else f"{file} has no data."
        raise DataError("no_header", text, file=file, option="header_row")
    if not (wanted.terms or wanted.columns or wanted.conditions):
        guesses = _guesses(sheets, header_row)
        return [max(guesses, key=lambda place: (not place.sheet.hidden, _figures_under(place)))]
    hopeful = [header_at(*at) for at in rows if _may_hold(at[0].head[at[1]], wanted)]
    joined = (_two_row_header(*at, wanted) for at in rows)
    titled = (Place(p.sheet, p.row, Header([*p.header.names, BLOCK]), True) for p in hopeful)
    for candidates in (hopeful, joined, titled):
        if places := [place for place in candidates if place and not place.header.lacks(wanted)]:
            return [twin for place in places for twin in _twins(place, wanted, spec)]
    guesses = _guesses(sheets, header_row) + hopeful
    best = max(guesses, key=lambda place: _closeness(place.header, wanted))
    raise unknown_columns(file, best.header, wanted)


def _twins(place: Place, wanted: Wanted, spec: Spec) -> Iterator[Place]:
    """Where names recur in one row, their first columns are one place, their second another."""
    header = place.header.meaning(spec.use_column)
    twins = [found for typed in header.known(wanted) if (found := header.matches(typed))[1:]]
    for nth in range(max(map(len, twins), default=1)):
        meant = [*header.meant, *(found[min(nth, len(found) - 1)] for found in twins)]
        yield place._replace(header=Header(header.names, meant))


def _guesses(sheets: Sequence[Sheet], header_row: int | None) -> list[Place]:
    return [
        header_at(sheet, header_row - 1 if header_row else _guess_header(sheet))
        for sheet in sheets
        if len(sheet.head) >= (header_row or 1)
    ]


def _figures_under(place: Place) -> int:
    rows = place.sheet.head[place.row + 1 : place.row + 30]
    return sum(is_figure(cell) for row in rows for cell in row[:_WIDEST_GUESS])


def _may_hold(row: Sequence[Any], wanted: Wanted) -> bool:
    """A quick test on the first name alone, which spares most rows the full one."""
    if (first := wanted.first) is None:
        return True
    parts = _possible_columns(first)
    kinds = set(map(type, row))
    is_worded = all(map(LETTER.search, parts))
    if is_worded and kinds <= {float, int, NoneType}:
        return False
    joined = "|".join(row if kinds == {str} else map(cell_text, row))
    if is_worded and joined.isascii() and joined.lower() == joined.upper():
        return False
    return any(map(key(joined).__contains__, parts))


@lru_cache
def _possible_columns(term: str) -> set[str]:
    """The parts of a term, of which at least one must be a column's name."""
    parts = {key(term)}
    parse(term, lambda text: parts.add(key(text)))
    return {re.sub(r"\(column[a-z]+\)$", "", part) for part in parts}


def _two_row_header(sheet: Sheet, row: int, wanted: Wanted) -> Place | None:
    """Under a row of group labels, a column goes by its label, its own name, or both."""
    if not row or not any(isinstance(c, str) and c[:1].isalpha() for c in sheet.head[row - 1]):
        return None
    group, choices = "", []
    for above, own in zip_longest(*map(texts_of, sheet.head[row - 1 : row + 1]), fillvalue=""):
        group = above or group
        choices.append((own or above, f"{group} {own}" if own else "", above))
    every = Header([name for names in choices for name in names])
    asked = {key(name) for name in every.known(wanted)}
    chosen = [next((name for name in names if key(name) in asked), names[0]) for names in choices]
    return Place(sheet, row, Header(chosen))


def _closeness(header: Header, wanted: Wanted) -> tuple[int, int]:
    hints = sum(bool(nearest(name, header.names)) for name in header.lacks(wanted)[:3])
    return len(header.known(wanted)), hints


def is_figure(cell: Any) -> bool:
    return spelling(shape_of(cell_text(cell).strip())) is not None


def _guess_header(sheet: Sheet) -> int:
    """With no names to go by: the fullest of the rows whose words stand over most figures."""
    rows = [texts_of(row[:_WIDEST_GUESS]) for row in sheet.head[:90]]
    for at, row in enumerate(rows):
        for left in (i for i, text in enumerate(row) if text == _TOOLPAK):
            for output in rows[at:]:
                output[left : left + _TOOLPAK_WIDTH] = [""] * len(output[left:][:_TOOLPAK_WIDTH])
    figures = [{i for i, text in enumerate(row) if is_figure(text)} for row in rows]
    covered, widths = [], []
    for at, row in enumerate(rows[:60]):
        words = {
            i: text
            for i, text in enumerate(row)
            if i not in figures[at]
            and kind_of(shape_of(text)) in (Kind.WORD, Kind.OTHER, Kind.DATE)
        }
        distinct = {text: i for i, text in words.items()}
        years = {i for i in figures[at] if YEAR.fullmatch(row[i])}
        # Units and group labels repeat, and so may a name or two.
        heads = {*(words if 2 * len(distinct) > len(words) else distinct.values())}
        heads |= years if len(years) > 1 else set()
        below = range(at + 1, len(rows))[:30]
        # A table of a row or two with the same names under it is only an excerpt.
        is_excerpt = any(len(distinct.keys() & rows[n]) > 1 and not figures[n] for n in below[2:8])
        covered.append(sum(len(heads & figures[n]) for n in below) // (2 if is_excerpt else 1))
        widths.append(len(heads))
    likely = [at for at, cells in enumerate(covered) if cells >= 0.7 * max(covered)]
    return max(likely, key=widths.__getitem__)
