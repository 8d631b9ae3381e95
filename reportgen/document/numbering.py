"""The numbers of a report's tables and figures, which are the same in every format."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from reportgen.document.model import Block, Figure, Report, Section, Table


class Numbered(NamedTuple):
    """`number` is 0 for a block without one. `picture` is a figure's place in `Report.figures`."""

    block: Block
    number: int = 0
    picture: int | None = None


def numbered(report: Report) -> list[tuple[Section, list[Numbered]]]:
    """Each section with its blocks. Tables and figures are counted apart, each from 1."""
    counts = Counter[str]()

    def take(counter: str) -> int:
        counts[counter] += 1
        return counts[counter]

    def mark(block: Block) -> Numbered:
        if isinstance(block, Table):
            return Numbered(block, take("table") if block.numbered else 0)
        if isinstance(block, Figure):
            return Numbered(block, take("figure") if block.numbered else 0, take("picture") - 1)
        return Numbered(block)

    return [(section, list(map(mark, section.blocks))) for section in report.sections]
