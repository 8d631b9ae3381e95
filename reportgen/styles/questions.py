"""Where the answer to the reader's question stands: on page one, and at length further on."""

from __future__ import annotations

from reportgen.document.model import Block, Figure, Paragraph, Section, Table
from reportgen.models.questions.interactions import MOST_PROBED
from reportgen.styles.apa import apa
from reportgen.styles.parts import Parts, section
from reportgen.topics.curves import curves_figure, turning_curves
from reportgen.topics.differences import RATE_KEYS
from reportgen.topics.focus import focus_figure, focus_paragraph
from reportgen.topics.interactions import interaction_figure, interaction_paragraph, told

_MOST_DRAWN = 4


class Answer:
    """`table` and `figure` are page one's, if the analysis asks a question that has them."""

    def __init__(self, parts: Parts) -> None:
        self._analysis, self._tables = analysis, tables = parts.analysis, parts.tables
        self._lead = next(iter(told(analysis)), None)
        found = analysis.interactions[:MOST_PROBED]
        self._others = [one for one in found if one is not self._lead][: _MOST_DRAWN - 1]
        self.table: Table | None = None
        self.figure: Figure | None = None
        if self._lead:
            self.table, self.figure = tables.get("simple_slopes"), interaction_figure(self._lead)
        elif focus := analysis.focus:
            self.table = tables.get("pairwise" if focus.pairs else "focus")
            self.figure = focus_figure(analysis)

    def curves(self, turning_only: bool = False) -> Figure | None:
        """But not one that another picture shows."""
        analysis = self._analysis
        if analysis.lone_predictor:
            return None
        drawn = analysis.focus.column if analysis.focus else None
        found = turning_curves(analysis) if turning_only else analysis.curves
        return curves_figure(analysis, [c for c in found if c.coding.piece.column != drawn])

    def details(self) -> list[Block | None]:
        """What page one has no room for."""
        keys = ("focus", "adjusted_means", "pairwise", "interactions", "simple_slopes")
        tables = map(self._tables.get, (*keys, "johnson_neyman"))
        return [
            *(table for table in tables if table is not self.table),
            focus_figure(self._analysis) if self._lead else None,
            *map(interaction_figure, self._others),
            self.curves(),
        ]

    def in_apa(self) -> list[Section]:
        analysis, tables = self._analysis, self._tables
        products = [self._lead, *self._others] if self._lead else self._others
        several = ["interaction"] if analysis.interactions[1:] else []
        pair = ("level", "versus", "b", "se", "ci_low", "ci_high", "p_holm")
        unit = "Each slope is for one unit, or for the difference between two levels."
        focus = analysis.focus
        focused = [
            focus_paragraph(analysis),
            apa(tables.get("adjusted_means")),
            apa(tables.get("pairwise"), *pair),
            self.figure,
        ]
        moderation = [
            *map(interaction_paragraph, products),
            apa(
                tables.get("simple_slopes"),
                *several,
                "change",
                "where",
                *RATE_KEYS,
                legend=unit,
                reading="",
            ),
            *map(interaction_figure, products),
        ]
        turns = tables.get("turning_points")
        curves = [
            Paragraph(turns.reading if turns else "Some terms of the model are curves."),
            self.curves(),
        ]
        return [
            section(f"The Role of {focus.coding.label}", *focused, level=2)
            if focus and not self._lead
            else section(""),
            section("Moderation", *moderation, level=2),
            section("Curvature", *(curves if curves[1] else ()), level=2),
        ]
