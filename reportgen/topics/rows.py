"""What became of each row of the file."""

from __future__ import annotations

from collections.abc import Sequence

from reportgen.data.dataset import LeftOut
from reportgen.document.formats import INTEGER, TEXT
from reportgen.document.model import Table
from reportgen.models.analysis import Analysis
from reportgen.models.timeline import conditions_of
from reportgen.topics.columns import Field, table
from reportgen.words import agree, count, joined, row_list, row_numbers, sentence, series

_KEPT = "kept for the test"
# For a number or a text, and for a date.
_VERBS = {
    "=": ("is", "is"),
    "!=": ("is not", "is not"),
    "<": ("is below", "is before"),
    "<=": ("is at most", "is no later than"),
    ">": ("is above", "is after"),
    ">=": ("is at least", "is no earlier than"),
}


def rows_sentence(used: int, left_out: Sequence[LeftOut], whose: str = "read") -> str:
    """Of a test, with the reason for leaving rows out if there is only one."""
    others = sum(len(entry.rows) for entry in left_out)
    if not others:
        return f"All {count(used, 'row')} {whose} were used; none was left out."
    kept = sum(len(entry.rows) for entry in left_out if _is_kept(entry))
    shares = {
        "used for the model" if kept else "used": used,
        _KEPT: kept,
        "left out": others - kept,
    }
    fates = (f"{n:,} {agree(n, 'was', 'were')} {fate}" for fate, n in shares.items() if n)
    gone = [entry for entry in left_out if not _is_kept(entry)]
    why = f" ({row_list(gone[0].rows, 3)}: {_why(gone[0])})" if kept and len(gone) == 1 else ""
    return f"Of the {count(used + others, 'row')} {whose}, {series(fates)}{why}."


def _why(entry: LeftOut) -> str:
    return entry.reason[0].lower() + entry.reason[1:]


def _is_kept(entry: LeftOut) -> bool:
    return entry.code == "held_out"


def conditions_text(analysis: Analysis, conditions: Sequence[str]) -> str:
    """ "Date is before 2014-03-01 and Region is North"."""
    return series(
        f"{variable.title} {_VERBS[own.operator][variable.kind == 'date']} {own.value}"
        for variable, own in conditions_of(analysis.design, conditions)
    )


def rows_in_brief(used: int, left_out: Sequence[LeftOut], where: str = "") -> str:
    """Of the rows that were left out, if any were. `where` words the user's own choice of rows."""
    chosen = [entry for entry in left_out if where and entry.code == "where"]
    gone = [e for e in left_out if not _is_kept(e) and not (where and e.code == "where")]
    read, size, unwanted = (sum(len(e.rows) for e in own) for own in (left_out, gone, chosen))
    reasons = [_why(e) + f" ({len(e.rows):,})" * bool(gone[1:]) for e in gone]
    why, wanted = f": {'; '.join(reasons)}" * (len(gone) <= 3), used + read - unwanted
    whole = "those" if chosen else f"the {count(wanted, 'row')} read"
    return joined(
        chosen and f"Of the file's {used + read:,} rows, this covers the {wanted:,} where {where}.",
        gone and f"Of {whole}, {size:,} {agree(size, 'was', 'were')} left out{why}.",
    )


def rows_table(used: int, left_out: Sequence[LeftOut], whose: str = "read") -> Table:
    sizes = [len(entry.rows) for entry in left_out]
    fates = [sentence(_KEPT) if _is_kept(e) else f"Left out. {e.reason}" for e in left_out]
    fields = [
        Field("reason", "Rows", TEXT, "What became of the rows.", stub=True,
              of=["Used", *fates, "Read"]),
        Field("n", "Count", INTEGER, "Each row is counted once, under its first reason.",
              of=[used, *sizes, used + sum(sizes)]),
        Field("rows", "Sheet rows", TEXT, "Row numbers as a spreadsheet shows them.",
              of=[None, *(row_numbers(e.rows, 12) for e in left_out), None], printed=bool(sizes)),
    ]  # fmt: skip
    reading = rows_sentence(used, left_out, whose)
    is_test = any(map(_is_kept, left_out))
    title = "What Became of Each Row" if is_test else "Rows Read, Used and Left Out"
    return table(title, None, fields, reading, sheet="Descriptives")


def _rows(analysis: Analysis) -> Table:
    whose = "of the group" if analysis.spec.by else "read"
    return rows_table(len(analysis.design.used), analysis.design.left_out, whose)


TABLES = {"rows": _rows}
