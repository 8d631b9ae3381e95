"""Finding the table. The user names the columns, so the header is the row that holds the names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

from reportgen import limits
from reportgen.errors import DataError
from reportgen.names import Names, key, tidy
from reportgen.reading.cells import cell_text
from reportgen.reading.formats.sheet import Sheet
from reportgen.reading.values.numbers import shape_of, spelling
from reportgen.reading.values.survey import Kind, kind_of
from reportgen.request.terms import Finder, parse
from reportgen.request.wanted import Wanted
from reportgen.words import column_letter, nearest, quoted, series

# A matching place this short, beside one five times as long, is an excerpt or a summary.
EXCERPT_ROWS = 5
_WIDEST_GUESS = 200
_LETTER = re.compile(r"[^\W\d]")
_YEAR = re.compile(r"(19|20)\d\d")


class Place(NamedTuple):
    """A header row, counted from 0, and the other places where the names were passed over."""

    sheet: Sheet
    row: int
    names: Names
    passed_over: tuple[str, ...] = ()

    def describe(self) -> str:
        sheet = f'sheet "{self.sheet.name}", ' if self.sheet.name else ""
        return f"{sheet}row {self.row + 1}"


def _texts(row: Sequence[Any]) -> list[str]:
    return [tidy(cell_text(cell)) for cell in row]


def header_at(sheet: Sheet, row: int) -> Place:
    return Place(sheet, row, Names(_texts(sheet.head[row])))


def as_typed(names: Names) -> Finder:
    """A finder that leaves a name as typed, so that a name with two matches is still seen."""
    return lambda text: text if names.matches(text) else None


def has_all(names: Names, wanted: Wanted) -> bool:
    return not wanted.resolve(as_typed(names))[1]


def holds_names(row: Sequence[Any], wanted: Wanted) -> bool:
    return _may_hold(row, wanted) and has_all(Names(_texts(row)), wanted)


def locate(
    sheets: Sequence[Sheet], wanted: Wanted, header_row: int | None, file: str, fix: str = ""
) -> Place:
    """`fix` replaces the advice on a tie, for a file that the options do not reach."""
    candidates = [
        (sheet, row)
        for sheet in sheets
        for row in range(len(sheet.head))
        if header_row in (None, row + 1)
    ]
    if not candidates:
        fault = f"no row {header_row}. Check --header-row" if header_row else "no data"
        raise DataError("no_header", f"{file} has {fault}.")
    if not (wanted.terms or wanted.columns or wanted.conditions):
        guesses = _guesses(sheets, header_row)
        return max(guesses, key=lambda place: (not place.sheet.hidden, _figures_under(place)))
    hopeful = [header_at(*at) for at in candidates if _may_hold(at[0].head[at[1]], wanted)]
    places = [place for place in hopeful if has_all(place.names, wanted)]
    if not places:
        joined = (_two_row_header(*at, wanted) for at in candidates)
        places = [place for place in joined if place and has_all(place.names, wanted)]
    if not places:
        guesses = _guesses(sheets, header_row) + hopeful
        best = max(guesses, key=lambda place: _closeness(place.names, wanted))
        raise unknown_columns(file, best.names, wanted)
    return _plainly_the_table(places, wanted, file, fix)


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
    if not (first := wanted.terms or wanted.columns):
        return True
    parts = _possible_columns(first[0])
    if set(map(type, row)) <= {float, int} and all(map(_LETTER.search, parts)):
        return False
    joined = key("|".join(map(cell_text, row)))
    return any(part in joined for part in parts)


@lru_cache
def _possible_columns(term: str) -> set[str]:
    """The parts of a term, of which at least one must be a column's name."""
    parts = {key(term)}
    parse(term, lambda text: parts.add(key(text)))
    return parts


def _two_row_header(sheet: Sheet, row: int, wanted: Wanted) -> Place | None:
    """Under a row of group labels, a column goes by its label, its own name, or both."""
    if not row or not any(isinstance(c, str) and c[:1].isalpha() for c in sheet.head[row - 1]):
        return None
    group, choices = "", []
    for above, own in zip_longest(*map(_texts, sheet.head[row - 1 : row + 1]), fillvalue=""):
        group = above or group
        choices.append((own or above, f"{group} {own}" if own else "", above))
    every = Names([name for names in choices for name in names])
    asked = {key(name) for name in wanted.resolve(as_typed(every))[0]}
    chosen = [next((name for name in names if key(name) in asked), names[0]) for names in choices]
    return Place(sheet, row, Names(chosen))


def _closeness(names: Names, wanted: Wanted) -> tuple[int, int]:
    known, unknown = wanted.resolve(as_typed(names))
    return len(known), sum(bool(nearest(name, names.names)) for name in unknown[:3])


def unknown_columns(file: str, names: Names, wanted: Wanted) -> DataError:
    first, *others = wanted.resolve(as_typed(names))[1]
    text = f'{file} has no column "{first}".{nearest(first, names.names)}'
    if others:
        text += f" Nor has it {quoted(others, joint='or')}."
    if re.search(r"[()^*:+/]", first):
        text += " A term is a column, log(a), log10(a), sqrt(a), center(a), factor(a), a^2, a:b "
        text += "or a*b."
    if any(re.search("[\xa1-\xff]{3}", name) for name in names.names):
        text += " If its names look garbled, add --encoding, such as cp1251."
    listed = quoted([name[:60] for name in names.names if name], 20)
    return DataError("no_such_column", f"{text} Its columns are {listed}." if listed else text)


def _plainly_the_table(places: list[Place], wanted: Wanted, file: str, fix: str) -> Place:
    if len(places) == 1:
        return places[0]
    tables: list[tuple[Place, int]] = []
    for place, following in zip(places, [*places[1:], None], strict=True):
        stop = following.row if following and following.sheet is place.sheet else None
        used = used_columns(place.names, wanted, file, strict=False)
        size = sum(
            any(is_figure(row[i]) for i in used if i < len(row))
            for row in place.sheet.head[place.row + 1 : stop]
        )
        earlier, so_far = tables[-1] if tables else (None, 0)
        repeats = earlier and earlier.sheet is place.sheet and _spelt(earlier) == _spelt(place)
        if earlier and repeats and (so_far > 1 or size <= EXCERPT_ROWS):
            tables[-1] = (earlier, so_far + size)
        else:
            tables.append((place, size))
    shown = [table for table in tables if table[1] and not table[0].sheet.hidden] or tables
    best, most = max(shown, key=lambda table: table[1])
    rivals = [place for place, size in shown if size > min(EXCERPT_ROWS, most // 5)]
    if len(rivals) > 1:
        one_sheet = len({place.sheet.name for place in rivals}) == 1
        fix = fix or f"Choose one with {'--header-row' if one_sheet else '--sheet'}."
        raise DataError(
            "which_table",
            f"{file} has these columns in more than one place: "
            f"{'; '.join(place.describe() for place in rivals[:8])}. {fix}",
        )
    others = [place.describe() for place, size in tables if size and place is not best]
    return best._replace(passed_over=tuple(others))


def _spelt(place: Place) -> str:
    return key("|".join(place.names.names)).rstrip("|")


def chosen_columns(names: Names, wanted: Wanted, file: str) -> dict[int, str]:
    """The columns to read, by position. Twins that nobody named are told apart by letter."""
    limits.FILE_COLUMNS.check(len(names.names), file)
    if not has_all(names, wanted):
        raise unknown_columns(file, names, wanted)
    chosen = {i: names.names[i] for i in used_columns(names, wanted, file)}
    if not wanted.everything:
        return chosen
    repeats = Counter(names.names)
    return {
        i: name if repeats[name] == 1 else f"{name} (column {column_letter(i)})"
        for i, name in enumerate(names.names)
        if name
    }


def used_columns(names: Names, wanted: Wanted, file: str, strict: bool = True) -> list[int]:
    """The positions of the named columns. With `strict`, a name must have only one match."""
    used = []
    for typed in [*wanted.resolve(as_typed(names))[0], *wanted.optional]:
        matches = names.matches(typed)
        if strict and len(matches) > 1:
            which = series(f'{column_letter(i)} ("{names.names[i]}")' for i in matches)
            raise DataError(
                "repeated_name",
                f'{file} has more than one column named "{typed}": columns {which}. '
                "Give them different names in the file, or, if they stand under different labels, "
                f'type the label too, as in "LABEL {typed}".',
            )
        used += matches[:1]
    return list(dict.fromkeys(used))


def is_figure(cell: Any) -> bool:
    return spelling(shape_of(cell_text(cell).strip())) is not None


def _guess_header(sheet: Sheet) -> int:
    """With no names to go by: the fullest of the rows whose words stand over most figures."""
    rows = [_texts(row[:_WIDEST_GUESS]) for row in sheet.head[:90]]
    figures = [{i for i, text in enumerate(row) if is_figure(text)} for row in rows]
    covered, widths = [], []
    for at, row in enumerate(rows[:60]):
        words = {
            text: i
            for i, text in enumerate(row)
            if i not in figures[at] and kind_of(shape_of(text)) not in (Kind.BLANK, Kind.MARK)
        }
        years = {i for i in figures[at] if _YEAR.fullmatch(row[i])}
        heads = {*words.values(), *(years if len(years) > 1 else ())}
        below = range(at + 1, len(rows))[:30]
        # A table of a row or two with the same names under it is only an excerpt.
        is_excerpt = any(len(words.keys() & rows[n]) > 1 and not figures[n] for n in below[2:8])
        covered.append(sum(len(heads & figures[n]) for n in below) // (2 if is_excerpt else 1))
        widths.append(len(heads))
    likely = [at for at, cells in enumerate(covered) if cells >= 0.7 * max(covered)]
    return max(likely, key=widths.__getitem__)
