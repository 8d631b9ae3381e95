"""Where each style says how its columns were computed, and how well a scale's items agree."""

from __future__ import annotations

from collections.abc import Container, Sequence

from reportgen.document.model import Block, Paragraph, Table
from reportgen.styles.parts import Parts, shortened
from reportgen.topics.computed import definitions_of
from reportgen.topics.reliability import scales_of
from reportgen.topics.results import Reported

_MOST_LISTED = 20
_LETTERS_IN_A_PARAGRAPH = 700
_LETTERS_ON_PAGE_ONE = 420


def definitions(
    items: Sequence[Reported], most: int = _MOST_LISTED, without: Container[str] = ()
) -> Block:
    said = definitions_of([item.analysis for item in items], without)
    is_short = len(said) <= min(most, 4) and sum(map(len, said)) < _LETTERS_IN_A_PARAGRAPH
    return Paragraph(" ".join(said)) if is_short else shortened(said, most)


def on_page_one(parts: Parts) -> Paragraph | None:
    """The definitions, if they are few and this analysis is the only one."""
    return in_small_print([parts.item]) if parts.is_alone else None


def in_small_print(items: Sequence[Reported]) -> Paragraph | None:
    said = definitions(items)
    is_short = isinstance(said, Paragraph) and len(said.text) < _LETTERS_ON_PAGE_ONE
    return Paragraph(said.text, "small") if isinstance(said, Paragraph) and is_short else None


def scale_tables(items: Sequence[Reported]) -> list[Table | None]:
    """Analyses that share their scales share these too."""
    distinct = {repr(scales_of(item.analysis)): item for item in items}.values()
    return [item.tables.get(key) for item in distinct for key in ("reliability", "item_statistics")]


def preparation(parts: Parts) -> list[Block | None]:
    """For the section on the data. Among several analyses, the comparison has it."""
    if not parts.is_alone:
        return []
    return [None if on_page_one(parts) else definitions([parts.item]), *scale_tables([parts.item])]
