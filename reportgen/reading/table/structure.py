"""Rows under the header that are not cases: empty rows, notes, repeated headers, other tables."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np

from reportgen.arrays import Bools, Ints
from reportgen.errors import DataError
from reportgen.names import key
from reportgen.reading.cells import Cells
from reportgen.reading.table.locate import EXCERPT_ROWS
from reportgen.reading.values.survey import GAP_WORDS, SHEET_ERROR, Kind, Survey
from reportgen.words import quoted

EMPTY = "Empty in the columns used"
UNITS = "Units or labels under the header"
NOTE = "A note, a title, or another row with no figures in the columns used"
REPEAT = "A repeat of the header"
OTHER_TABLE = "In another table, under a header of its own"

_NOTE_START = re.compile(r"\s*(#+ |[*†]+\s*[^\W\d]|(data )?(sources?|notes?|quelle)\s*\d*:)", re.I)
_PROSE = re.compile(r"([^\W\d]{2,}\W+){3}")
# A scale such as $000, or a column's number such as (2).
_SCALE, _NUMBERING = re.compile(r"\D+000\D*|000\D+"), re.compile(r"[(\[](\d\d?)[)\]]")
_MOST_UNIT_ROWS = 4


def is_note(first_cell: str) -> bool:
    return bool(_NOTE_START.match(first_cell))


class Structure:
    """Sorts the rows under a header. `surveys` are the columns in use; `cells` has others too."""

    def __init__(
        self, surveys: dict[int, Survey], cells: dict[int, Cells], names: Sequence[str]
    ) -> None:
        self._surveys, self._cells = surveys, dict(sorted(cells.items()))
        self._names = {i: key(names[i]) if i < len(names) else "" for i in self._cells}
        self._numeric = {i: s for i, s in sorted(surveys.items()) if s.kind != "text"}
        self._bare = np.ones(len(next(iter(surveys.values())).kinds), bool)
        for survey in self._numeric.values():
            self._bare &= ~survey.figures

    def non_cases(self, rows: Ints, place: str, header_given: bool) -> dict[str, Bools]:
        """Each reason for leaving rows out, with the rows that it covers."""
        reasons = [EMPTY, UNITS, NOTE, REPEAT, OTHER_TABLE]
        found = {reason: np.zeros(len(rows), bool) for reason in reasons}
        bare = np.flatnonzero(self._bare)
        blank = [survey.kinds[bare] == Kind.BLANK for survey in self._surveys.values()]
        found[EMPTY][bare[np.all(blank, axis=0)]] = True
        if not self._numeric or not len(rows):
            return found
        found[UNITS][self._unit_rows(found[EMPTY])] = True
        found[NOTE][self._footnotes(found[EMPTY])] = True
        kinds = np.array([survey.kinds[bare] for survey in self._numeric.values()])
        open_ = ~(found[EMPTY] | found[UNITS] | found[NOTE])[bare]
        if len(self._numeric) > 1:
            found[NOTE][bare[open_ & (kinds == Kind.BLANK).all(axis=0)]] = True
        worded = bare[(kinds >= Kind.WORD).any(axis=0) & ~found[UNITS][bare]].tolist()
        texts = list(map(self._numeric_texts, worded))
        uses = Counter(cell for row in texts for cell in enumerate(row))
        units = {self._numeric_texts(at): at for at in np.flatnonzero(found[UNITS]).tolist()}
        names = {self._names[i] for i in self._surveys}
        own_names = tuple(self._names[i] for i in self._numeric)
        last = len(rows) - 1 - int(self._bare[::-1].argmin())
        for at, row in zip(worded, texts, strict=True):
            words = [text for text in row if text]
            is_ours = row == own_names or len(names.intersection(row)) > 1
            if is_ours and all(key(self._cells[i].at(at)) == n for i, n in self._names.items()):
                found[REPEAT][at], found[NOTE][at] = True, False
            elif row in units and (found[REPEAT][at - 1] or found[UNITS][at - 1]):
                found[UNITS][at], found[NOTE][at] = True, False
            elif row in units:  # then the first such row was a case too, with words for its gaps
                found[UNITS][units.pop(row)] = False
            elif is_note(self._first_cell(at)):
                found[NOTE][at] = True
            elif 0 < at < last and (is_ours or self._starts_table(at, row, uses, found)):
                if is_ours and not header_given and last - at > EXCERPT_ROWS:
                    raise DataError(
                        "which_table",
                        f"{place}, row {rows[at]}: another table with these names starts here. "
                        f"Choose one with --header-row {rows[0] - 1} or --header-row {rows[at]}, "
                        "or delete this row if the data go on in the same columns.",
                    )
                if not (is_ours or self._is_plainly_apart(at, found)):
                    words = [text for s in self._numeric.values() if (text := s.cells.at(at))]
                    codes = " ".join(f'"{word}"' for word in words)
                    raise DataError(
                        "header_or_gaps",
                        f"{place}, row {rows[at]}: {quoted(words)} could be the header of another "
                        f"table, or a case's gaps. For a case, add --missing-values {codes}. For "
                        "another table, put an empty row and a title above it, or move it to its "
                        "own sheet.",
                    )
                for reason, mask in found.items():
                    mask[at:] = reason == OTHER_TABLE
                break
            elif len(words) == 1 and re.search(r"[^\W\d]{2}", words[0]) and self._is_alone(at):
                found[NOTE][at] = True
        return found

    def _numeric_texts(self, at: int) -> tuple[str, ...]:
        return tuple(key(survey.cells.at(at)) for survey in self._numeric.values())

    def _first_cell(self, at: int) -> str:
        return next(iter(self._cells.values())).at(at)

    def _is_alone(self, at: int) -> bool:
        """A note has its row to itself; a case's "absent" has other cells beside it."""
        return sum(bool(survey.cells.at(at)) for survey in self._surveys.values()) == 1

    def _starts_table(
        self, at: int, row: tuple[str, ...], uses: Counter, found: dict[str, Bools]
    ) -> bool:
        """After a break, fresh words stand over the numeric columns, with no sign of a gap."""
        fresh = {
            text for i, text in enumerate(row) if re.search(r"[^\W\d]", text) and uses[i, text] == 1
        }
        if any(survey.kinds[at] == Kind.MARK for survey in self._numeric.values()):
            return False
        if len(self._numeric) == 1:
            others = [s for s in self._surveys.values() if s.kind == "text"]
            is_header = bool(fresh and others) and all(_is_unique(s.cells, at) for s in others)
        else:
            is_header = len(fresh) > 1
        return is_header and bool(found[EMPTY][at - 1] or found[NOTE][at - 1])

    def _is_plainly_apart(self, at: int, found: dict[str, Bools]) -> bool:
        """A header has a title after a break, one of our names, or no row like ours under it."""
        above = slice(np.flatnonzero(~self._bare[:at]).max(initial=-1) + 1, at)
        after_break = np.logical_or.accumulate(found[EMPTY][above])
        titles = (above.start + np.flatnonzero(after_break)).tolist()
        if any(sum(bool(c.at(row)) for c in self._cells.values()) == 1 for row in titles[-5:]):
            return True
        if {key(cells.at(at)) for cells in self._cells.values()} & {*self._names.values()} - {""}:
            return True
        return not np.all([s.figures[at:] for s in self._numeric.values()], axis=0).any()

    def _unit_rows(self, empty: Bools) -> list[int]:
        """The rows straight under the header that hold labels where the numbers will be."""
        found = []
        for at in np.flatnonzero(~empty[: 3 * _MOST_UNIT_ROWS])[:_MOST_UNIT_ROWS].tolist():
            cells = {i: (s.cells.at(at), s.kinds[at]) for i, s in self._numeric.items()}
            texts = {i: text for i, (text, _) in cells.items() if text}
            numbering = [_NUMBERING.fullmatch(text) for text in texts.values()]
            steps = {int(n[1]) - i if n else None for i, n in zip(texts, numbering, strict=True)}
            is_numbering = len(texts) > 1 and len(steps) == 1 and None not in steps
            if not (is_numbering or all(_is_label(*cell) for cell in cells.values())):
                break
            # A named case may have a dash in every column; a rule under the header has no name.
            is_named = any(c.at(at).strip("-=") for i, c in self._cells.items() if i not in cells)
            if any(text.strip("-–—.?*") for text in texts.values()) or (texts and not is_named):
                found.append(at)
        return found

    def _footnotes(self, empty: Bools) -> list[int]:
        """The rows of prose at the foot, which commas or a footnote's number may have split."""
        found = []
        for at in islice((at for at in range(len(empty))[::-1] if not empty[at]), 200):
            texts = [survey.cells.at(at) for survey in self._numeric.values()]
            is_full = all(s.kinds[at] in (Kind.NUMBER, Kind.DATE) for s in self._numeric.values())
            if not is_full and (is_note(self._first_cell(at)) or any(map(_PROSE.search, texts))):
                found.append(at)
            elif not self._bare[at]:
                break
        return found


def _is_label(text: str, kind: int) -> bool:
    if kind == Kind.MARK:
        return not (SHEET_ERROR.fullmatch(text) or GAP_WORDS.fullmatch(text))
    if kind == Kind.OTHER:
        return bool(re.search(r"[^\W\d]|=", text) or _SCALE.fullmatch(text))
    return kind in (Kind.BLANK, Kind.WORD) or bool(_SCALE.fullmatch(text))


def _is_unique(cells: Cells, at: int) -> bool:
    codes = cells.text.distinct[1] if cells.text else None
    return codes is not None and bool(codes[at]) and np.count_nonzero(codes == codes[at]) == 1
