"""The labels of a report's appendices, tables and figures, which are the same in every format."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from reportgen.document.model import Block, Figure, Report, Section, Table


class Numbered(NamedTuple):
    """`number` is "3", "A1" or empty. `picture` is a figure's place in `Report.figures`."""

    block: Block
    number: str = ""
    picture: int | None = None


def letter(place: int) -> str:
    """From 0: a to z, and then aa, bb and so on."""
    laps, rest = divmod(place, 26)
    return chr(ord("a") + rest) * (laps + 1)


def _letters(report: Report) -> list[str]:
    """For each section, the letter of the appendix that it is part of. Only a paper has them."""
    letters, count = [""], 0
    for section in report.sections:
        is_lettered = section.appendix and report.is_paper
        own = letter(count).upper() if is_lettered else ""
        letters.append(letters[-1] if section.level > 1 else own)
        count += is_lettered and section.level == 1
    return letters[1:]


def appendix_labels(report: Report) -> list[str]:
    """For each section, what stands over its title: "Appendix A", "Appendix" or nothing."""
    letters = _letters(report)
    return [
        "" if not own or section.level > 1 else f"Appendix {own}" if "B" in letters else "Appendix"
        for section, own in zip(report.sections, letters, strict=True)
    ]


def numbered(report: Report) -> list[tuple[Section, list[Numbered]]]:
    """Each section with its blocks. Tables and figures are counted apart, as is each appendix."""
    counts = Counter[tuple[str, str]]()

    def take(counter: str, prefix: str = "") -> int:
        counts[counter, prefix] += 1
        return counts[counter, prefix]

    def mark(block: Block, prefix: str) -> Numbered:
        if isinstance(block, Table) and block.numbered and not block.folded:
            return Numbered(block, f"{prefix}{take('table', prefix)}")
        if isinstance(block, Figure):
            number = f"{prefix}{take('figure', prefix)}" if block.numbered else ""
            return Numbered(block, number, take("picture") - 1)
        return Numbered(block)

    return [
        (section, [mark(block, prefix) for block in section.blocks])
        for section, prefix in zip(report.sections, _letters(report), strict=True)
    ]
