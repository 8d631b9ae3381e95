"""Deciding which rows are totals or other summaries, and asking where the figures cannot tell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.errors import DataError
from reportgen.messages import Remedy
from reportgen.names import key
from reportgen.reading.cells import Cells
from reportgen.reading.header import Request
from reportgen.reading.table import labels as words
from reportgen.reading.table.evidence import DOUBTFUL, SURE
from reportgen.reading.table.roles import MOST_LISTED
from reportgen.reading.table.summaries import EDGE, Table, summary_evidence
from reportgen.reading.values.column import Context, fails
from reportgen.words import agree, quoted, row_list

# A large table is judged by its first few columns, in which a summary shows as well as in all.
_MOST_CELLS, _MOST_COLUMNS = 200_000, 24


class Clues(NamedTuple):
    """What a table shows about its rows. `used` columns of numbers are fitted; `others` are not.

    `marked` rows look unlike the cases, and `doubtful` ones so much so that the user must say.
    """

    used: Sequence[Floats]
    others: Sequence[Floats]
    texts: Sequence[tuple[Request, Cells]]
    marked: Bools
    doubtful: Bools
    hidden: Bools


class Totals(NamedTuple):
    found: Bools
    names: tuple[str, ...] = ()


def find_totals(clues: Clues, context: Context, may_ask: bool) -> Totals:
    rows = context.rows
    if not clues.used:
        return Totals(np.zeros(len(rows), bool))
    labels = words.summary_labels(cells for _, cells in clues.texts)
    groups = {at: n for _, c in clues.texts for at, n in words.wholes_among_parts(c).items()}
    kept = {key(value) for request, _ in clues.texts for value in request.kept}
    settled = np.isin(rows, [*context.spec.keep_rows, *context.dropped])
    settled[[at for at, label in (labels | groups).items() if kept and key(label) in kept]] = True
    evidence = _evidence(clues, labels, np.ones(len(rows), bool))
    if clues.hidden.any():  # a filtered table's total covers only the rows that show
        evidence = np.maximum(evidence, _evidence(clues, labels, ~clues.hidden))
    evidence[list(groups)] = SURE
    # A condition such as "Sex=Total" asks for the totals, among which there may be others.
    scope = np.ones(len(rows), bool)
    for request, cells in clues.texts:
        for condition in (c for c in request.conditions if c.operator == "=" and cells.text):
            asked = scope & cells.filled & ~fails(cells, condition) & np.isnan(cells.numbers)
            if asked.any() and (evidence[asked] >= DOUBTFUL).all():
                scope, own = asked, cells.at(int(asked.argmax()))
                others = {at: label for at, label in labels.items() if label != own}
                evidence[scope] = _evidence(clues, others, scope)[scope]
    labels |= groups
    found = (evidence >= SURE) & ~settled
    doubtful = ((evidence >= DOUBTFUL) | clues.doubtful) & ~found & ~settled
    if may_ask and doubtful.any():
        doubtful &= ~context.idle & ~np.isnan(clues.used[0])
        if doubtful.any():
            raise _question(np.flatnonzero(doubtful), labels, clues, context)
    positions = np.flatnonzero(found)
    names = (_name_of(at, labels, clues) for at in positions[:1000].tolist())
    return Totals(found, tuple(dict.fromkeys(filter(None, names))))


@np.errstate(all="ignore")
def _evidence(clues: Clues, labels: dict[int, str], scope: Bools) -> np.ndarray:
    """What the figures in `scope` show, and then what they leave open about labelled rows."""
    by_label, size = defaultdict(list), len(scope)
    for at in (at for at in labels if scope[at]):
        by_label[labels[at]].append(at)
    is_labelled, marked = np.zeros(size, bool), clues.marked.copy()
    for label, rows in by_label.items():  # Max is also a name, so such a word counts for less
        (is_labelled if words.names_a_total_or_average(label) else marked)[rows] = True
    columns = [*clues.used, *clues.others][: min(max(2, _MOST_CELLS // size), _MOST_COLUMNS)]
    levels = [c.text.distinct[1] for _, c in clues.texts if c.text and c.text.repeats]
    used = np.arange(len(columns)) < len(clues.used)
    table = Table(np.array(columns).T, used, is_labelled, marked, levels)
    evidence = np.zeros(size, np.float32)
    evidence[scope] = summary_evidence(table if scope.all() else table.only(scope))
    cases, span = scope & (evidence < SURE) & ~is_labelled, None
    for label, rows in by_label.items():
        if len(rows) > 2:
            # A firm named Total that appears every year will, some year, match by chance.
            is_borne_out = (evidence[rows] >= SURE).mean() > 0.5
            evidence[rows] = SURE if is_borne_out else DOUBTFUL * words.ends_in_total(label)
            continue
        for at in (
            at for at in rows if is_labelled[at] and evidence[at] < SURE and cases.sum() > 1
        ):
            row, span = table.values[at], span or table.span(cases)
            is_central = not (np.abs(row - span.mean) > 0.75 * span.sd)[used].any()
            # In the midst of a long list, "Means, Dawn" is somebody of average pay.
            is_central &= min(at, size - at) <= EDGE or words.is_only_a_label(label)
            if is_central or marked[at] or (row > 1.5 * abs(span.moments.high)).any():
                evidence[at] = SURE if marked[at] else DOUBTFUL
    return evidence


def _name_of(at: int, labels: dict[int, str], clues: Clues) -> str:
    """A row's label, or else the text that sets it most apart from the other rows."""
    texts = [c.text for _, c in clues.texts if c.text and any(map(str.isalpha, c.text.at(at)))]
    if at in labels or len(texts) < 2:
        return labels.get(at) or (texts[0].at(at) if texts else "")
    return max(texts, key=lambda text: len(text.distinct[0])).at(at)


def _question(positions: Ints, labels: dict[int, str], clues: Clues, context: Context) -> DataError:
    name = _name_of(positions[0], labels, clues)
    alike = [at for at in positions.tolist() if labels.get(at) == name]
    columns = [request.name for request, cells in clues.texts if cells.at(positions[0]) == name]
    if len(alike) > 2 and columns and columns[0]:
        rows = context.rows[alike]
        out: dict[str, tuple] = {"where": (f"{columns[0]}!={name}",)}
        keep: dict[str, tuple] = {"keep_values": (f"{columns[0]}={name}",)}
    else:
        rows = context.rows[positions[:MOST_LISTED]]
        out, keep = {"drop_rows": tuple(rows.tolist())}, {"keep_rows": tuple(rows.tolist())}
    it, case = agree(len(rows), "it", "them"), agree(len(rows), "a case", "cases")
    return DataError(
        "summary_or_case",
        f"{context.place}, {row_list(rows)}{f' ({quoted([name[:40]])})' if name else ''}: "
        f"{agree(len(rows), 'this could be a summary', 'these could be summaries')} of other "
        f"rows, or {case}. The figures do not settle it.",
        Remedy(f"leave {it} out", out),
        Remedy(f"use {it} as {case}", keep),
        rows=rows,
    )
