"""What became of each row of the file."""

from __future__ import annotations

from collections.abc import Sequence

from reportgen.data.dataset import LeftOut
from reportgen.document.formats import INTEGER, TEXT
from reportgen.document.model import Table
from reportgen.models.analysis import Analysis
from reportgen.topics.columns import Field, table
from reportgen.words import count, joined, row_numbers


def rows_sentence(used: int, left_out: Sequence[LeftOut], whose: str = "read") -> str:
    dropped = sum(len(entry.rows) for entry in left_out)
    if not dropped:
        return f"All {count(used, 'row')} {whose} were used; none was left out."
    return f"{count(used + dropped, 'row')} {whose} = {used:,} used + {dropped:,} left out."


def rows_in_brief(used: int, left_out: Sequence[LeftOut]) -> str:
    reasons = [f"{entry.reason} ({len(entry.rows):,})." for entry in left_out]
    return joined(rows_sentence(used, left_out), *(reasons if len(reasons) <= 3 else []))


def rows_table(used: int, left_out: Sequence[LeftOut], whose: str = "read") -> Table:
    sizes = [len(entry.rows) for entry in left_out]
    fields = [
        Field("reason", "Rows", TEXT, "What became of the rows.", stub=True,
              of=["Used", *(f"Left out. {entry.reason}" for entry in left_out), "Read"]),
        Field("n", "Count", INTEGER, "Each row is counted once, under its first reason.",
              of=[used, *sizes, used + sum(sizes)]),
        Field("rows", "Sheet rows", TEXT, "Row numbers as a spreadsheet shows them.",
              of=[None, *(row_numbers(e.rows, 12) for e in left_out), None], printed=bool(sizes)),
    ]  # fmt: skip
    reading = rows_sentence(used, left_out, whose)
    return table("Rows Read, Used and Left Out", None, fields, reading, sheet="Descriptives")


def _rows(analysis: Analysis) -> Table:
    whose = "of the group" if analysis.spec.by else "read"
    return rows_table(len(analysis.design.used), analysis.design.left_out, whose)


TABLES = {"rows": _rows}
