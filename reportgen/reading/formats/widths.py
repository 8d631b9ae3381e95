"""Rows of a text file with too many or too few fields, whose values may have changed columns."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from reportgen.errors import DataError
from reportgen.messages import Notice
from reportgen.reading.cells import Cells
from reportgen.reading.table.structure import is_note
from reportgen.words import row_list

_FIGURE = re.compile(r"\W*\d[\d\W]*")


class Widths:
    """Judges the rows that are not `width` fields wide. `numeric` columns usually hold numbers."""

    def __init__(
        self, names: Sequence[str], width: int, used: Collection[int], numeric: Collection[int]
    ) -> None:
        self._width, self._used, self._numeric = width, used, numeric
        self._header_width = len(names)
        self._named = max(i + 1 for i, name in enumerate(names) if name.strip() or i in used)
        self._shifted: list[int] = []
        self._long: list[int] = []
        self._short: list[int] = []

    def see(self, at: int, fields: list[str]) -> None:
        has_figures = any(_FIGURE.fullmatch(fields[i]) for i in self._used if i < len(fields))
        if not has_figures or is_note(fields[0]):
            return
        if len(fields) < self._named:
            self._short.append(at)
        elif len(fields) > self._header_width:
            last = max(self._named - 1, *self._numeric, 0)
            extra = "".join(fields[last + 1 :]).strip()
            # Had the row shifted, the last column's number would now be among the extra fields.
            ends_well = last in self._numeric and _FIGURE.fullmatch(
                "".join(fields[last : last + 1])
            )
            if not (ends_well and (not extra or extra[0].isalpha())):
                (self._shifted if extra else self._long).append(at)

    def check(
        self, columns: dict[int, Cells], header_row: int, file: str, separators: str
    ) -> list[Notice]:
        for i in range(self._header_width, self._width):
            self._shifted += np.flatnonzero(columns[i].filled)[:1].tolist()
        if self._shifted:
            raise DataError(
                "long_row",
                f"{file}, row {min(self._shifted) + header_row + 1}: there are more values than "
                f"the {self._named} column names in row {header_row}. A value that holds "
                f"{separators} needs quotes round it, and each column a name.",
            )
        if self._short and separators == "spaces":
            raise DataError(
                "short_row",
                f"{file}, row {self._short[0] + header_row + 1}: there are fewer values than "
                "column names, and spaces cannot show which is missing. Write NA in each gap.",
            )
        faults = {"fewer": (self._short, "was lost"), "more": (self._long, "is out of place")}
        return [
            Notice(
                "uneven_rows",
                f"There are {amount} values than column names in "
                f"{row_list(np.array(found) + header_row + 1)}. They were read from the left, "
                f"as a spreadsheet reads them: check that no separator {fault}.",
                "reading",
                warning=True,
            )
            for amount, (found, fault) in faults.items()
            if found
        ]
