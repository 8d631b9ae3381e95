"""The responses in a Qualtrics export that its author made while trying the survey out."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.arrays import Ints
from reportgen.names import key
from reportgen.reading.cells import Cells
from reportgen.reading.table.roles import Role
from reportgen.reading.values.column import fails
from reportgen.request.conditions import Condition
from reportgen.request.spec import Spec

# Two of these names show that Status means what it does in such an export.
_SIGNS = {"responseid", "recordeddate", "distributionchannel", "userlanguage", "recipientemail"}
_LABELS = ("Survey Preview", "Survey Test", "Survey Preview Spam", "Offline Survey Preview")
_MARKS = {"status": ("1", "2", "9", "17", *_LABELS), "distributionchannel": ("preview", "test")}


def preview_marks(names: Sequence[str]) -> dict[int, tuple[str, ...]]:
    """By column, the values that mark a preview."""
    keys = list(map(key, names[:40]))
    is_export = len(_SIGNS.intersection(keys)) > 1
    return {keys.index(name): _MARKS[name] for name in _MARKS if is_export and name in keys}


def mark_previews(
    roles: np.ndarray, rows: Ints, names: Sequence[str], cells: Mapping[int, Cells], spec: Spec
) -> tuple[str, ...]:
    """Give them their role, unless the file has nothing else. Returns the marks that were met."""
    is_open = (roles == int(Role.CASE)) & ~np.isin(rows, spec.keep_rows)
    found = {
        mark: where
        for i, marks in preview_marks(names).items()
        for mark in marks
        if (where := fails(cells[i], Condition("", "!=", mark)) & is_open).any()
    }
    is_kept = "preview" in (key(text.rpartition("=")[2]) for text in spec.keep_values)
    if not found or is_kept or (every := np.any([*found.values()], axis=0))[roles == 0].all():
        return ()
    roles[every] = Role.PREVIEW
    return (*found, *_LABELS)
