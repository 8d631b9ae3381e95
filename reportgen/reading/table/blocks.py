"""Titled blocks of one table, such as a region's rows under its name and a repeated header."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Ints
from reportgen.messages import Notice, Remedy, per_case
from reportgen.names import tidy
from reportgen.reading.arrow import take, to_strings
from reportgen.reading.cells import Cells, Text
from reportgen.reading.table.locate import BLOCK, Place, texts_of
from reportgen.reading.table.roles import Role
from reportgen.reading.table.structure import Structure
from reportgen.words import quoted

_MOST_BLOCKS = 2_000


def titled_blocks(structure: Structure, place: Place, columns: slice) -> dict[int, str]:
    """Where each block starts among the rows under the header, and its title."""
    roles = structure.roles
    between = np.flatnonzero(np.isin(roles, (Role.EMPTY, Role.NOTE, Role.UNITS)))
    repeats = np.flatnonzero(roles == int(Role.REPEATED_HEADER))
    if not len(between) or len(between) > 5 * _MOST_BLOCKS:
        return {}
    cases = np.flatnonzero(roles == int(Role.CASE))
    between = between[between < cases.max(initial=0)]
    # The last title before a case is the one that counts.
    titles = {
        int(cases.searchsorted(at)): t for at in between.tolist() if (t := structure.title(at))
    }
    if len(repeats):
        starts = sorted({0, *cases.searchsorted(repeats).tolist()} - {len(cases)})
        for row in place.sheet.head[max(place.row - 3, 0) : place.row][::-1]:
            if len(texts := list(filter(None, texts_of(row[columns])))) == 1:
                titles.setdefault(0, texts[0])
        if not titles.keys() & starts[1:]:
            return {}
    else:
        # Without headers, a lone name could as well be a case that has no figures.
        starts = sorted(titles)
        if 0 not in titles or np.diff([*starts, len(cases)]).min() < 2:
            return {}
    named = {
        int(cases[n]): tidy(titles.get(n, f"From row {cases[n] + place.row + 2}")) for n in starts
    }
    return named if len(set(named.values())) > 1 else {}


def is_later_block(place: Place, used: list[int]) -> bool:
    """Whether the same names stand further up, so that to give this header is to choose a block."""
    above = map(texts_of, place.sheet.head[: place.row])
    return any(all(row[i : i + 1] == [place.names[i]] for i in used) for row in above)


def block_cells(blocks: dict[int, str], height: int) -> Cells:
    """The column that gives each row its block's title."""
    positions: Ints = np.arange(height)
    which = np.maximum(np.searchsorted(list(blocks), positions, "right") - 1, 0)
    strings = take(to_strings(list(blocks.values())), which)
    return Cells(np.full(height, np.nan), Text(strings, positions, height))


def pooling_notice(blocks: dict[int, str], place: Place) -> Notice:
    titles = list(dict.fromkeys(blocks.values()))
    named = per_case(f" ({quoted((title[:60] for title in titles), 6)})")
    text = f"The table has {len(titles):,} titled blocks{named}, which were analysed together."
    remedies = [Remedy("analyse each on its own", {"by": BLOCK})]
    remedies += [Remedy(f'use only "{t}"', {"where": (f"{BLOCK}={t}",)}) for t in titles[:6]]
    offered = () if place.header.matches(BLOCK) else tuple(remedies)
    return Notice("pooled_blocks", text, "reading", warning=True, remedies=offered)
