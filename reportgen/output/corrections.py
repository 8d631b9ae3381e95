"""Where a release changes report.json on purpose, so that verify does not call it a change.

A folder records the edition of the figures that wrote it, and one that records none has edition 1.
An entry here bears the first edition that has the new figures, and speaks only for earlier folders.
Entries of one release share an edition; after a release, the next entry takes the next number.

New tables and keys, notices and wording need no entry, since verify does not compare them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Record = Mapping[str, Any]

# In place of keys: any figure of the table, its number of rows, or its absence.
WHOLE = ("*",)


class Correction(NamedTuple):
    """`tables` maps a table's name to its corrected keys, where "r" stands for every "r[...]".

    `reason` is a sentence for the user. `when` takes the stored and the repeated record of one
    analysis, or the two whole files for the tables that compare analyses. A folder without
    report.json has only a digest of "coefficients", and `when` gets the repeated record twice.
    """

    edition: int
    tables: Mapping[str, tuple[str, ...]]
    reason: str
    when: Callable[[Record, Record], bool] = lambda stored, repeated: True

    def covers(self, table: str, key: str) -> bool:
        keys = self.tables.get(table, ())
        return keys == WHOLE or key in keys or key.partition("[")[0] in keys


class NewRows(NamedTuple):
    """Rows that `table` has gained: those whose `key` has one of `values`."""

    edition: int
    table: str
    key: str
    values: tuple[Any, ...]


CORRECTIONS: list[Correction] = []
NEW_ROWS: list[NewRows] = []


def edition() -> int:
    """The edition that this release writes."""
    return max([1, *(entry.edition for entry in CORRECTIONS), *(new.edition for new in NEW_ROWS)])
