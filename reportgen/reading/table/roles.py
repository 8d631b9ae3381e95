"""Why a row under the header is no case, and how the report says so."""

from collections.abc import Collection
from enum import IntEnum

import numpy as np

from reportgen.arrays import Ints
from reportgen.data.dataset import LeftOut
from reportgen.messages import Notice, Remedy, per_case
from reportgen.words import agree, quoted, row_list, sentence

MOST_LISTED = 30


class Role(IntEnum):
    OUTSIDE = -1
    CASE = 0
    EMPTY = 1
    UNITS = 2
    NOTE = 3
    REPEATED_HEADER = 4
    OTHER_TABLE = 5
    WORKINGS = 6
    TOTAL = 7
    HIDDEN = 8
    SHIFTED = 9
    PAST_LAST_ROW = 10
    PREVIEW = 11


MAY_BE_KEPT = (Role.UNITS, Role.WORKINGS, Role.TOTAL, Role.SHIFTED)
_REASONS = {
    Role.EMPTY: "Empty in the columns used",
    Role.UNITS: "Units or labels under the header",
    Role.NOTE: "A note, a title, or another row with no figures in the columns used",
    Role.REPEATED_HEADER: "A repeat of the header",
    Role.OTHER_TABLE: "In another table, under a header of its own",
    Role.WORKINGS: "Workings, set apart from the table",
    Role.TOTAL: "A total or summary of other rows",
    Role.HIDDEN: "Hidden or filtered out in the sheet",
    Role.SHIFTED: "Has more or fewer values than the other rows, so they may have shifted",
    Role.PAST_LAST_ROW: "Below the row given as the table's last",
    Role.PREVIEW: "A preview or test of the survey",
}


def left_out(roles: np.ndarray, top: int) -> tuple[LeftOut, ...]:
    """`roles` are those of the rows from number `top` on."""
    gone = np.flatnonzero(roles)
    found = (
        LeftOut(role.name.lower(), reason, gone[roles[gone] == role] + top)
        for role, reason in _REASONS.items()
    )
    return tuple(entry for entry in found if len(entry.rows))


def notices_of(skipped: Collection[LeftOut], totals: Collection[str] = ()) -> tuple[Notice, ...]:
    """For the rows that a user might take for cases. `totals` are the names in the summaries."""
    found = (_notice(code, rows, totals) for code, _, rows in skipped)
    return tuple(filter(None, found))


def _notice(code: str, rows: Ints, totals: Collection[str]) -> Notice | None:
    size, subject = len(rows), sentence(row_list(rows))
    gone = f"{agree(size, 'was', 'were')} left out"
    named = per_case(f" ({quoted((name[:40] for name in totals), 3)})") if totals else ""
    are_totals = agree(size, "is a total or summary", "are totals or summaries")
    text = {
        "other_table": f"Another table starts in row {rows[0]}, and was not used.",
        "total": f"{subject}{named} {are_totals} of other rows, and {gone}.",
        "workings": f"{subject} {gone} as workings, which stand apart from the table and are "
        "unlike its cases.",
        "shifted": f"{subject} {gone}: where a row has a value too few or too many, the others "
        "may have shifted.",
        "preview": f"{subject} {gone} as {agree(size, 'a preview or test', 'previews or tests')} "
        "of the survey.",
    }.get(code)
    if not text:
        return None
    keep, remedies = agree(size, "use it as a case", "use them as cases"), []
    if code == "preview":
        remedies.append(Remedy(keep, {"keep_values": ("preview",)}))
    elif code != "other_table" and size <= MOST_LISTED:
        remedies.append(Remedy(keep, {"keep_rows": tuple(rows.tolist())}))
    is_warning = code == "shifted"
    return Notice(code, text, "reading", is_warning, remedies=tuple(remedies), facts={"rows": rows})
