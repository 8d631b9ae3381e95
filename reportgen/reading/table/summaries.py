"""Searching a table for rows that sum up others: as a category, block by block, and at its ends."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.reading.table.evidence import DOUBTFUL, NEAR, SURE, Moments, Span, grid

EDGE, _LONGEST_BLOCK, _MOST_TRIES, _MOST_ROUNDS = 15, 4_000, 30, 5
# What it adds that a row stands apart, or lacks the name that every case has.
_MARKED = 1.8
_WEAKEST_LINK = 1.5


class _Finding(NamedTuple):
    merit: float
    evidence: dict[int, float]


@dataclass(frozen=True)
class Table:
    """Columns of numbers, and for each row its `levels` in the columns of repeated text."""

    columns: Sequence[Floats]
    used: Bools
    labelled: Bools
    marked: Bools
    levels: Sequence[Ints] = ()

    def __len__(self) -> int:
        return len(self.labelled)

    def only(self, rows: Bools | slice) -> Table:
        columns = [values[rows] for values in self.columns]
        levels = [codes[rows] for codes in self.levels]
        return Table(columns, self.used, self.labelled[rows], self.marked[rows], levels)

    @property
    def only_grows(self) -> bool:
        """A series that only grows, or only falls, has no subtotals, however its terms add up."""
        steps = np.diff(self.cells(slice(_LONGEST_BLOCK))[:, self.used], axis=0)
        is_monotone = ((steps > 0).all(axis=0) | (steps < 0).all(axis=0)).any()
        return bool(is_monotone and not self.labelled.any())

    def cells(self, rows: int | Ints | Bools | slice) -> Floats:
        return np.array([values[rows] for values in self.columns]).T

    def span(self, rows: Ints | Bools | slice) -> Span:
        return Span(self.cells(rows), self.used)

    def evidence(self, at: int, span: Span) -> float:
        found = span.evidence(self.cells(at), bool(self.labelled[at]))
        if self.marked[at] and (likeness := span.likeness(self.cells(at))) is not None:
            return max(max(found, likeness) + _MARKED, DOUBTFUL)
        return found + _MARKED if self.marked[at] and found > 0 else found


def summary_evidence(table: Table) -> np.ndarray:
    """For each row, the evidence that it is a summary. Totals of totals show in a later round."""
    found, left = np.zeros(len(table), np.float32), np.ones(len(table), bool)
    with np.errstate(all="ignore"):
        for _ in range(_MOST_ROUNDS):
            size = len(table)
            for search in (
                _either_way(_layers),
                _categories,
                _either_way(_blocks),
                _either_way(_ends),
            ):
                if len(table) > 2 and (new := search(table)):
                    places = np.flatnonzero(left)[list(new)]
                    found[places] = np.maximum(found[places], list(new.values()))
                    table, left = table.only(found[left] < SURE), found < SURE
            if len(table) == size:
                break
    return found


def _either_way(search: Callable[[Table], _Finding]) -> Callable[[Table], dict[int, float]]:
    """Summaries may stand under their rows or over them. The better reading is taken."""

    def both(table: Table) -> dict[int, float]:
        under, over = search(table), search(table.only(slice(None, None, -1)))
        if over.merit > under.merit:
            return {len(table) - 1 - at: evidence for at, evidence in over.evidence.items()}
        return under.evidence

    return both


def _layers(table: Table) -> _Finding:
    """Regions that add up to the nation under them, as the districts above them do too."""
    found: dict[int, float] = {}
    for values in () if table.only_grows else table.columns:
        sample = np.abs(values[:_LONGEST_BLOCK])
        large = np.flatnonzero(sample > 4 * np.median(np.nan_to_num(sample)))
        for at in large[np.argsort(-sample[large])][:_MOST_TRIES].tolist():
            shares = np.nancumsum(values[:at][::-1]) / values[at]
            once, twice = (np.flatnonzero(np.abs(shares - n) < 2e-3) + 1 for n in (1, 2))
            if not (len(once) and len(twice) and 1 < once[0] < twice[0] / 3):
                continue
            regions, districts = slice(at - once[0], at), slice(at - twice[0], at - once[0])
            row = table.cells(at)
            evidence = min(table.span(rows).evidence(row) for rows in (regions, districts))
            if evidence >= SURE:
                found |= dict.fromkeys(range(regions.start, at), evidence)
    return _Finding(sum(found.values()), found)


def _categories(table: Table) -> dict[int, float]:
    """One row, or all the rows of one category, that add up to as much as all the others."""
    found: dict[int, float] = {}
    totals = Moments.of(list(table.columns)).total
    for values, total in zip(table.columns, totals, strict=True):
        extreme = (np.fmax if total > 0 else np.fmin).reduce(values)
        if abs(total - 2 * extreme) <= 2 * NEAR * abs(extreme) and extreme and len(table) > 5:
            at = int((values == extreme).argmax())
            if at not in found and 0 < at < len(table) - 1:
                found[at] = table.evidence(at, table.span(np.arange(len(table)) != at)) - 0.5
    for codes in table.levels:
        sizes = np.bincount(codes)
        sums = np.array([np.bincount(codes, np.nan_to_num(values)) for values in table.columns]).T
        misses = np.abs(totals - 2 * sums)
        is_near = (misses < 2 * NEAR * np.abs(sums)) & (sizes[:, None] > 1)
        for level in np.flatnonzero(is_near.any(axis=1) & (2.8 * sizes <= len(table))):
            rows = np.flatnonzero(codes == level)
            span = table.span(rows)
            # Doses of 1, 2 and 3 add up too, so only agreement beyond the scatter counts.
            scatter = 2.5 * span.computed[1] * len(rows) ** 0.5
            reach = np.maximum(2 * misses[level], grid(span.rows[0], span.rows))
            # Values of both signs cancel, and what is left of them may be half of anything.
            is_whole = 2 * np.abs(sums[level]) > np.nansum(np.abs(span.rows), axis=0)
            digits = np.where(is_near[level] & is_whole, np.log10(scatter / reach), 0)
            # Among many columns, a few will add up by chance.
            chance = 0.7 + np.log10(1 / is_near[level].mean())
            evidence = np.unique(np.nan_to_num(digits - chance).clip(0, 9)).sum()
            is_labelled = table.labelled[rows].all() and (is_near[level] & (scatter > 0)).any()
            found |= dict.fromkeys(rows.tolist(), evidence + (SURE if is_labelled else 0))
    return {at: evidence for at, evidence in found.items() if evidence >= DOUBTFUL}


def _blocks(table: Table) -> _Finding:
    """Subtotals, each under the rows that it covers. Weak ones count if they close every block."""
    found: dict[int, float] = {}
    is_case, start = np.ones(len(table), bool), 0
    if table.only_grows:
        return _Finding(0, {})
    while (closing := _block_end(table, start, is_case)) is not None:
        at, found[at], span = closing
        is_case[at], start = False, at + 1
        # More statistics of the same block, or a total of several blocks.
        while start < len(table):
            evidence = max(table.evidence(start, span), _of_latest(table, start, is_case))
            if start == len(table) - 1:
                evidence = max(
                    evidence, table.evidence(start, table.span(np.flatnonzero(is_case[:-1])))
                )
            is_expected = table.labelled[start] or table.marked[start] or start == len(table) - 1
            if evidence < (DOUBTFUL if is_expected else SURE + 1.5):
                break
            found[start], is_case[start], start = evidence, False, start + 1
    blocks = int((is_case[:-1] & ~is_case[1:]).sum())
    if blocks > 1 and start == len(table):
        found = {at: max(own, sum(found.values()) - blocks) for at, own in found.items()}
    else:  # a lone summary near the foot has others around it, which `_ends` sorts out
        found = {at: own - 1 for at, own in found.items() if blocks > 1 or at < len(table) - EDGE}
    found = {at: evidence for at, evidence in found.items() if evidence >= DOUBTFUL}
    return _Finding(sum(found.values()), found)


def _block_end(table: Table, start: int, is_case: Bools) -> tuple[int, float, Span] | None:
    """The first row that sums up those from `start`, with its evidence and those rows."""
    for length in (40, _LONGEST_BLOCK):
        rows = table.cells(slice(start, start + length))
        before = np.nancumsum(rows, axis=0)[:-1]
        means, rows = before / np.cumsum(~np.isnan(rows), axis=0)[:-1], rows[1:]
        is_sum = (np.abs(rows - before) < 0.01 * np.abs(before)).any(axis=1)
        is_mean = ~(np.abs(rows - means) > 0.005 * np.abs(means))[:, table.used].any(axis=1)
        is_mean &= ~np.isnan(rows[:, table.used]).all(axis=1)
        hopeful = (np.flatnonzero(is_sum | is_mean)[:_MOST_TRIES] + start + 1).tolist()
        signed = np.flatnonzero((table.labelled | table.marked)[start + 1 : start + length])
        weak = None
        for at in sorted({*hopeful, *(signed[:_MOST_TRIES] + start + 1).tolist()}):
            span = table.span(slice(start, at))
            evidence = table.evidence(at, span)
            if table.labelled[at] and evidence < SURE:
                evidence = max(evidence, _of_latest(table, at, is_case))
            if evidence >= SURE:
                return at, evidence + (1 if table.labelled[at] else 0), span
            if evidence >= _WEAKEST_LINK and not (weak or table.labelled[at]):
                weak = at, evidence, span
        if weak or start + length >= len(table):
            break
    return weak


def _of_latest(table: Table, at: int, is_case: Bools) -> float:
    """The evidence that a row is the exact sum of however many cases stand just above it."""
    top = max(at - _LONGEST_BLOCK, 0)
    above, row = np.flatnonzero(is_case[top:at])[::-1] + top, table.cells(at)
    is_sum = np.abs(np.nancumsum(table.cells(above), axis=0) - row) < 1e-3 * np.abs(row)
    if not is_sum[1:].any():
        return 0
    count = int(is_sum[1:].sum(axis=1).argmax()) + 2
    evidence = table.span(above[:count]).evidence(row) - np.log10(count)
    return evidence + (DOUBTFUL if table.labelled[at] else 0)


def _ends(table: Table) -> _Finding:
    """The last few rows, where one of them is a statistic of all the rows before them."""
    first = max(len(table) - EDGE, 2)
    edge = table.cells(slice(first, None))
    moments = Moments.of([values[:first] for values in table.columns]).growing(edge[:-1])
    # By where the cases end, and by row: a quick, generous test that spares most the full one.
    statistics = moments.computed[:, :, None]
    slack = np.minimum(0.25 * statistics[1], 0.5 + 0.01 * np.abs(edge))
    given = ~np.isnan(edge) & table.used
    agree = ((np.abs(edge - statistics) <= slack) | ~given).all(axis=-1).any(axis=0)
    totals = moments.total[:, None]
    hopeful = agree & given.any(axis=-1) | (np.abs(edge - totals) < NEAR * np.abs(totals)).any(-1)
    signed = table.labelled | table.marked
    hopeful = np.triu(hopeful | np.diag(signed[first:]))
    best = _Finding(0, {})
    for end in (np.flatnonzero(hopeful.any(axis=1)) + first).tolist():
        anchors = (np.flatnonzero(hopeful[end - first]) + first).tolist()
        # A row above that stands out may be another summary, or a firm that is named Total.
        bodies: list[slice | Ints] = [slice(end)]
        if 0 < signed[:end].sum() < end - 1:
            bodies.append(np.flatnonzero(~signed[:end]))
        for body in bodies:
            found = _foot(table, end, table.span(body), anchors)
            best = max(best, found, key=lambda foot: foot.merit)
    return best


def _foot(table: Table, end: int, span: Span, anchors: list[int]) -> _Finding:
    """How well the rows from `end` on pass for summaries of `span`, and the evidence of each."""
    evidence = {at: table.evidence(at, span) for at in anchors}
    anchor = max(evidence, key=evidence.__getitem__)
    known, foot = {anchor: evidence[anchor]}, range(end, len(table))
    signed = table.marked | table.labelled
    if known[anchor] < 1 or (len(foot) >= end and not signed[anchor]):
        return _Finding(0, {})
    for at in (at for at in foot if at != anchor):
        own, likeness = table.evidence(at, span), span.likeness(table.cells(at))
        if own >= DOUBTFUL or likeness is not None:
            known[at] = max(own, likeness or 0)
    strangers = [at for at in foot if at not in known]
    whole = sum(known.values()) - sum(not signed[at] for at in strangers)
    needed = DOUBTFUL if not strangers else SURE if end in known else 2 * SURE
    is_sound = (min(whole, known[anchor]) if strangers else whole) >= needed
    if not is_sound or (strangers and table.only_grows):
        return _Finding(0, {})
    # Whatever else stands under a summary is seldom a case, and is none if it looks unlike one.
    is_foot = len(strangers) < end
    rest = {at: SURE if table.marked[at] else DOUBTFUL for at in strangers if is_foot}
    # A case may share a least or a middle value, so each row that is taken must earn its place.
    return _Finding(whole + 1.5 * (EDGE + 1 - len(foot)), dict.fromkeys(known, whole) | rest)
