"""Rows of a text file with too many or too few fields, whose values may have changed columns."""

from collections.abc import Sequence
from itertools import zip_longest

from reportgen.reading.patterns import late
from reportgen.reading.table.structure import is_note

_FIGURE = late(r"\W*\d[\d\W]*")
_TWO_FIGURES = late(r"\s*-?[\d.,]+\s+-?[\d.,]+\s*")


class Widths:
    """Judges the rows that differ in width from the table, whose first `rows` are given.

    `overfull` rows have values past the last name. `doubtful` holds, for each row that may have
    shifted, how many of its fields are surely in place.
    """

    def __init__(self, names: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self._names = len(names)
        self._named = max((i + 1 for i, name in enumerate(names) if name.strip()), default=1)
        columns = [list(filter(None, texts)) for texts in zip_longest(*rows)][: self._names]
        full = {i: texts for i, texts in enumerate(columns) if 2 * len(texts) > len(rows)}
        self._numeric = {i for i, texts in full.items() if _FIGURE.fullmatch(texts[-1] + texts[0])}
        self._needed = min(max(full, default=0) + 1, self._named)
        whole = [row for row in rows if len(row) >= self._named and any(row[1:])]
        self._ends_blank = any(not row[self._named - 1].strip() for row in whole)
        self.overfull: list[int] = []
        self.doubtful: dict[int, int] = {}
        self.short: list[int] = []

    def see(self, at: int, fields: list[str]) -> None:
        if not any(map(_FIGURE.fullmatch, fields)) or is_note(fields[0]):
            return
        if len(fields) < self._named:
            self.short.append(at)
        if len(fields) < self._needed:
            joined = [i for i in self._numeric if fields[i:] and _TWO_FIGURES.fullmatch(fields[i])]
            self.doubtful[at] = min(joined, default=0)
        elif len(fields) > self._names:
            last = max(self._named - 1, *self._numeric, 0)
            extra = "".join(fields[last + 1 :]).strip()
            # Had the row shifted, the last column's number would now be among the extra fields.
            ends_well = last in self._numeric and _FIGURE.fullmatch(fields[last])
            if extra and not (ends_well and extra[0].isalpha()):
                self.overfull.append(at)
            elif self._ends_blank and fields[last].strip() and not ends_well:
                self.doubtful[at] = 0

    def shifted(self, last_used: int, height: int) -> list[int]:
        """Many short rows, and no row that writes out a last blank, are the file's habit."""
        if not self._ends_blank and len(self.short) > max(2, height / 20):
            return []
        return [at for at, in_place in self.doubtful.items() if in_place <= last_used]
