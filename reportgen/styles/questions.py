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
from reportgen.topics.mediation import in_figures, path_figure
from reportgen.topics.mediation_apa import mediation_paragraphs
from reportgen.topics.results import Results

_MOST_DRAWN = 4


def mediation_sections(results: Results) -> list[Section]:
    """For the audit style, whose page one is otherwise about its test."""
    return [
        section(
            f"Mediation: {item.name}" if item.name else "Mediation",
            Paragraph(item.finding, "lead"),
            item.tables["mediation"],
            path_figure(item.analysis),
        )
        for item in [item for item in results.analyses if item.analysis.mediation][:_MOST_DRAWN]
    ]


class Answer:
    """`table` and `figure` are page one's, if the analysis asks a question that has them."""

    def __init__(self, parts: Parts) -> None:
        self._analysis, self._tables = analysis, tables = parts.analysis, parts.tables
        self._lead = None if analysis.mediation else next(iter(told(analysis)), None)
        found = analysis.interactions[:MOST_PROBED]
        self._others = [one for one in found if one is not self._lead][: _MOST_DRAWN - 1]
        self.table: Table | None = None
        self.figure: Figure | None = None
        if analysis.mediation:
            self.table, self.figure = tables.get("mediation"), path_figure(analysis)
        elif self._lead:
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

    def _mediation_tables(self) -> list[Table]:
        """For a statistical reader."""
        if not self._analysis.mediation:
            return []
        effects = in_figures(self._analysis, self._tables["mediation"])
        return [effects, self._tables["mediation_equations"]]

    def mediation_in_apa(self) -> Section:
        if not (found := self._analysis.mediation):
            return section("")
        told = mediation_paragraphs(self._analysis, found)
        return section(
            "Mediation", *told, self.figure, *map(apa, self._mediation_tables()), level=2
        )

    def details(self) -> list[Block | None]:
        """What page one has no room for."""
        # With the mediators held equal, the focus's own tables would repeat the direct effect.
        keys = () if self._analysis.mediation else ("focus", "adjusted_means", "pairwise")
        tables = map(self._tables.get, (*keys, "interactions", "simple_slopes", "johnson_neyman"))
        return [
            *self._mediation_tables(),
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
        focus = None if analysis.mediation else analysis.focus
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
