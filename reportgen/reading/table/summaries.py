"""Searching a table for rows that sum up others: as a part of it, block by block, and at its ends.

Each search proposes a row and a span by a quick test on the whole table, and `Span` weighs them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.reading.table.evidence import DOUBTFUL, NEAR, SURE, Moments, Span, agree, grid

EDGE, _LONGEST_BLOCK, _MOST_TRIES, _MOST_ROUNDS = 15, 4_000, 30, 5
# What it adds that a row stands apart, or lacks the name that every case has.
_MARKED = 1.8
_WEAKEST_LINK = 1.5
# The merit of one reading of the table, and the evidence for each of its summary rows.
_Finding = tuple[float, dict[int, float]]


class Table(NamedTuple):
    """A matrix of numbers, and for each row its `levels` in the columns of repeated text."""

    values: Floats
    used: Bools
    labelled: Bools
    marked: Bools
    levels: Sequence[Ints] = ()

    def only(self, rows: Bools | slice) -> Table:
        levels = [codes[rows] for codes in self.levels]
        return Table(self.values[rows], self.used, self.labelled[rows], self.marked[rows], levels)

    @property
    def only_grows(self) -> bool:
        """A series that only grows, or only falls, has no subtotals, however its terms add up."""
        steps = np.diff(self.values[:_LONGEST_BLOCK, self.used], axis=0)
        is_monotone = ((steps > 0).all(axis=0) | (steps < 0).all(axis=0)).any()
        return bool(is_monotone and not self.labelled.any())

    def span(self, rows: Ints | Bools | slice) -> Span:
        return Span(self.values[rows], self.used)

    def evidence(self, at: int, span: Span) -> float:
        found = span.evidence(self.values[at], bool(self.labelled[at]))
        if self.marked[at] and (likeness := span.likeness(self.values[at])) is not None:
            return max(max(found, likeness) + _MARKED, DOUBTFUL)
        return found + _MARKED if self.marked[at] and found > 0 else found


def summary_evidence(table: Table) -> np.ndarray:
    """For each row, the evidence that it is a summary. Totals of totals show in a later round."""
    found, left = np.zeros(len(table.values), np.float32), np.ones(len(table.values), bool)
    for _ in range(_MOST_ROUNDS):
        size = len(table.values)
        for search in (_parts, _either_way(_blocks), _either_way(_foot)):
            if len(table.values) > 2 and (new := search(table)):
                places = np.flatnonzero(left)[list(new)]
                found[places] = np.maximum(found[places], list(new.values()))
                table, left = table.only(found[left] < SURE), found < SURE
        if len(table.values) == size:
            break
    return found


def _either_way(search: Callable[[Table], _Finding]) -> Callable[[Table], dict[int, float]]:
    """Summaries may stand under their rows or over them. The better reading is taken."""

    def both(table: Table) -> dict[int, float]:
        under, over = search(table), search(table.only(slice(None, None, -1)))
        turned = {len(table.values) - 1 - at: own for at, own in over[1].items()}
        return turned if over[0] > under[0] else under[1]

    return both


def _parts(table: Table) -> dict[int, float]:
    """One row, or all the rows of one category, that add up to as much as all the others."""
    found: dict[int, float] = {}
    values, size, totals = table.values, len(table.values), np.nansum(table.values, axis=0)
    extremes = np.where(totals > 0, np.fmax.reduce(values), np.fmin.reduce(values))
    halves = np.flatnonzero(np.abs(totals - 2 * extremes) < 2 * NEAR * np.abs(extremes))
    for at in {int((values[:, i] == extremes[i]).argmax()) for i in halves} - {0, size - 1}:
        if size > 5:
            found[at] = table.evidence(at, table.span(np.arange(size) != at)) - 0.5
    for codes in table.levels:
        sizes = np.bincount(codes)
        sums = np.array([np.bincount(codes, np.nan_to_num(column)) for column in values.T]).T
        misses = np.abs(totals - 2 * sums)
        is_near = (misses < 2 * NEAR * np.abs(sums)) & (sizes[:, None] > 1)
        for level in np.flatnonzero(is_near.any(axis=1) & (2.8 * sizes <= size)):
            rows = np.flatnonzero(codes == level)
            span = table.span(rows)
            # Doses of 1, 2 and 3 add up too, so only agreement beyond the scatter counts.
            scatter = 2.5 * span.sd * len(rows) ** 0.5
            reach = np.maximum(2 * misses[level], grid(span.rows[0], span.rows))
            # Values of both signs cancel, and what is left of them may be half of anything.
            is_whole = 2 * np.abs(sums[level]) > np.nansum(np.abs(span.rows), axis=0)
            digits = np.where(is_near[level] & is_whole, np.log10(scatter / reach), 0)
            # Among many columns, a few will add up by chance.
            chance = 0.7 + np.log10(1 / is_near[level].mean())
            evidence = sum({*np.nan_to_num(digits - chance).clip(0, 9).tolist()})
            is_labelled = table.labelled[rows].all() and (is_near[level] & (scatter > 0)).any()
            found |= dict.fromkeys(rows.tolist(), evidence + SURE * is_labelled)
    return {at: evidence for at, evidence in found.items() if evidence >= DOUBTFUL}


def _blocks(table: Table) -> _Finding:
    """Subtotals, each under the rows that it covers. Weak ones count if they close every block."""
    found: dict[int, float] = {}
    size, start, blocks = len(table.values), 0, 0
    is_case = np.ones(size, bool)
    while (closing := _block_end(table, start, is_case)) and (found or not table.only_grows):
        rows, evidence, span = closing
        found |= dict.fromkeys(rows, evidence)
        is_case[rows], start, blocks = False, rows.stop, blocks + len(rows)
        # More statistics of the same block, or a total of several blocks.
        while start < size:
            evidence = max(table.evidence(start, span), _of_latest(table, start, is_case)[0])
            if is_last := start == size - 1:
                cases = table.span(np.flatnonzero(is_case[:-1]))
                evidence = max(evidence, table.evidence(start, cases))
            is_expected = table.labelled[start] or table.marked[start] or is_last
            if evidence < (DOUBTFUL if is_expected else SURE + 1.5):
                break
            found[start], is_case[start], start = evidence, False, start + 1
    if blocks > 1 and start == size:
        # Marks have one cause, so they do not add up.
        together = sum(own - _MARKED * table.marked[at] for at, own in found.items()) - blocks
        found = {at: max(own, together) for at, own in found.items()}
    else:  # a lone summary near the foot has others around it, which `_foot` sorts out
        found = {at: own - 1 for at, own in found.items() if blocks > 1 or at < size - EDGE}
    found = {at: evidence for at, evidence in found.items() if evidence >= DOUBTFUL}
    return sum(found.values()), found


def _block_end(table: Table, start: int, is_case: Bools) -> tuple[range, float, Span] | None:
    """The first rows that sum up those from `start`, with their evidence and what they cover."""
    for stop in (start + 40, start + _LONGEST_BLOCK):
        rows = table.values[start:stop]
        sums = np.nancumsum(rows, axis=0)[:-1]
        means, rows = sums / np.cumsum(~np.isnan(rows), axis=0)[:-1], rows[1:]
        is_mean = ~(np.abs(rows / means - 1) > 0.005)[:, table.used].any(axis=1)
        is_mean &= ~np.isnan(rows[:, table.used]).all(axis=1)
        is_twice = (np.abs(2 * rows / sums - 1) < 0.02).any(axis=1) & (np.arange(len(rows)) > 5)
        hopeful = (np.abs(rows / sums - 1) < 0.01).any(axis=1) | is_mean | is_twice
        signed = table.labelled[start + 1 : stop] | table.marked[start + 1 : stop]
        tries = {*np.flatnonzero(hopeful)[:_MOST_TRIES], *np.flatnonzero(signed)[:_MOST_TRIES]}
        weak = None
        for at in sorted(int(n) + start + 1 for n in tries):
            span = table.span(slice(start, at))
            evidence = table.evidence(at, span)
            if evidence < SURE and (table.labelled[at] or is_twice[at - start - 1]):
                latest, count = _of_latest(table, at, is_case)
                # Regions add up to the nation under them, as the districts above them do too.
                districts, more = _of_latest(table, at, is_case[: at - count])
                if (both := min(latest, districts)) >= DOUBTFUL and more > 2 * count:
                    return range(at - count, at + 1), both + 1, span
                evidence = max(evidence, latest * table.labelled[at])
            if evidence >= SURE:
                return range(at, at + 1), evidence + table.labelled[at], span
            if evidence >= _WEAKEST_LINK and not (weak or table.labelled[at]):
                weak = range(at, at + 1), evidence, span
        if weak or stop >= len(table.values):
            break
    return weak


def _of_latest(table: Table, at: int, is_case: Bools) -> tuple[float, int]:
    """The evidence that a row is the exact sum of some cases just above it, and how many."""
    top = max(at - _LONGEST_BLOCK, 0)
    above, row = np.flatnonzero(is_case[top:at])[::-1] + top, table.values[at]
    is_sum = np.abs(np.nancumsum(table.values[above], axis=0) - row) < 2e-3 * np.abs(row)
    if not is_sum[1:].any():
        return 0, 0
    count = int(is_sum[1:].sum(axis=1).argmax()) + 2
    evidence = table.span(above[:count]).evidence(row) - np.log10(count)
    return evidence + DOUBTFUL * table.labelled[at], count


def _foot(table: Table) -> _Finding:
    """The last few rows, where one of them is a statistic of all the rows before them."""
    first = max(len(table.values) - EDGE, 2)
    edge, signed = table.values[first:], table.labelled | table.marked
    moments = Moments.of(table.values[:first]).growing(edge[:-1])
    # By where the cases end, and then by row.
    figures, totals = moments.computed[:, :, None], moments.total[:, None]
    given = ~np.isnan(edge) & table.used
    agrees = (agree(edge, figures, figures[1]) | ~given).all(axis=-1).any(axis=0)
    hopeful = agrees & given.any(axis=-1) | (np.abs(edge - totals) < NEAR * np.abs(totals)).any(-1)
    hopeful = np.triu(hopeful | np.diag(signed[first:]))
    if len(table.values) < _LONGEST_BLOCK:  # a median has as many rows over it as under it
        sides = np.sign(table.values[:, table.used] - edge[-1, table.used])
        hopeful[-1, -1] |= (np.abs(np.nansum(sides, axis=0)) <= (sides == 0).sum(axis=0)).all()
    findings: list[_Finding] = [(0, {})]
    for end in (np.flatnonzero(hopeful.any(axis=1)) + first).tolist():
        anchors = (np.flatnonzero(hopeful[end - first]) + first).tolist()
        findings.append(_from_row(table, end, table.span(slice(end)), anchors))
        # A row above that stands out may be another summary, or a firm that is named Total.
        if 0 < signed[:end].sum() < end - 1:
            plain = table.span(np.flatnonzero(~signed[:end]))
            findings.append(_from_row(table, end, plain, anchors))
    return max(findings, key=lambda finding: finding[0])


def _from_row(table: Table, end: int, span: Span, anchors: list[int]) -> _Finding:
    """How well the rows from `end` on pass for summaries of `span`."""
    best, anchor = max((table.evidence(at, span), at) for at in anchors)
    known, foot = {anchor: best}, range(end, len(table.values))
    signed = table.marked | table.labelled
    if best < 1 or (len(foot) >= end and not signed[anchor]):
        return 0, {}
    for at in (at for at in foot if at != anchor):
        own, likeness = table.evidence(at, span), span.likeness(table.values[at])
        if own >= DOUBTFUL or likeness is not None:
            known[at] = max(own, likeness or 0)
    strangers = [at for at in foot if at not in known]
    # A statistic is given once, so rows with the same figures count as the strongest of them.
    once = {
        table.values[at, table.used].tobytes(): known[at]
        for at in sorted(known, key=known.__getitem__)
    }
    whole = sum(once.values()) - sum(not signed[at] for at in strangers)
    needed = DOUBTFUL if not strangers else SURE if end in known else 2 * SURE
    if (min(whole, best) if strangers else whole) < needed or (strangers and table.only_grows):
        return 0, {}
    # Whatever else stands under a summary is seldom a case, and is none if it looks unlike one.
    rest = {at: SURE if table.marked[at] else DOUBTFUL for at in strangers if len(strangers) < end}
    # A case may share a least or a middle value, so each row that is taken must earn its place.
    return whole + 1.5 * (EDGE + 1 - len(foot)), dict.fromkeys(known, whole) | rest
