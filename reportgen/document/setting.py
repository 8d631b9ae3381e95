"""The page and the type of a report on paper, as a PDF and as a Word file. Sizes are in points."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from reportgen.document.model import Report
from reportgen.document.typefaces import Family, family_of

MM = 72 / 25.4
PAPER = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
TABLE_POINTS = {"assignment": 9.0, "summary": 9.0, "audit": 8.5, "full": 8.0}
_INDENT = 36  # half an inch
_WORD_LINE = 1.149  # single spacing in Arial and in Times New Roman, in ems


class Type(NamedTuple):
    """One kind of paragraph. `first` indents its first line, and `inset` narrows every line.

    `pad` is height that it has beyond its lines.
    """

    size: float
    before: float = 0
    after: float = 0
    spacing: float = 1
    bold: bool = False
    first: float = 0
    inset: float = 0
    pad: float = 0


class Setting(NamedTuple):
    """`paper`, and the margins at the `side`, `top` and `bottom`, are in millimetres."""

    paper: tuple[float, float]
    side: float
    top: float
    bottom: float
    family: Family
    types: Mapping[str, Type]
    is_word: bool = False

    def line(self, kind: Type) -> float:
        return kind.size * kind.spacing * (_WORD_LINE if self.is_word else 1)

    @property
    def width(self) -> float:
        """Of the text, in millimetres."""
        return round(self.paper[0] - 2 * self.side, 1)

    @property
    def height(self) -> float:
        return MM * (self.paper[1] - self.top - self.bottom)


def pdf_setting(report: Report) -> Setting:
    """As in the style sheets, which take the size of the body and of tables from here."""
    cell, paper = _table_points(report), PAPER[report.paper]
    if report.is_paper:
        line = Type(11, spacing=2.25 * report.type_scale**1.5)
        types = _paper_types(line, Type(9.5, 4, 12, 1.35), 10)
        types |= {"cell": Type(cell, spacing=1.22, pad=0.6 * cell)}
        return Setting(paper, 25.4, 25.4, 25.4, family_of(report.style), types)
    em = (9.8 if report.style == "summary" else 9.4) * report.type_scale
    leading = 1.42 * report.type_scale**0.75

    def css(size: float, before: float, after: float, spacing: float = 0, **more: float) -> Type:
        """From ems of the body's type."""
        own = Type(size * em, before * em, after * em, spacing or leading)
        return own._replace(inset=em * more.get("inset", 0), pad=em * more.get("pad", 0))

    types = {
        "title": css(2, 0, 0.5, 1.15)._replace(bold=True),
        "byline": css(1, 0, 0.9, pad=0.7),
        "heading 1": css(1.36, 1.7, 0.544)._replace(bold=True),
        "heading 2": css(1.1, 1.43, 0.33)._replace(bold=True),
        "heading 3": css(1, 1, 0.25)._replace(bold=True),
        "body": css(1, 0, 0.6),
        "reading": css(1, 0.9, 0.35),
        "lead": css(1.2, 0, 0.72),
        "small": css(0.86, 0, 0.26),
        "warning": css(1, 0, 0.6, inset=1.9, pad=1),
        "equation": css(1, 0.7, 0.9, inset=1.6, pad=1),
        "formula": css(1, 0.35, 0.5, inset=1.5),
        "bullet": css(1, 0, 0.2, inset=1.3),
        "caption": css(0.92, 0.5, 0.276)._replace(bold=True),
        "note": css(0.8, 0.28, 1, 1.3),
        "end": css(0, 0, 0.8),
        "contents": css(0.92, 1.2, 0.276),
        "entry": css(1, 0, 0, pad=0.24),
        "field": css(1, 0, 0, inset=7.5, pad=0.25),
        "blank": css(1, 0, 0, 2.6),
        "fact": css(1.55, 0.8, 0, 1.2),
        "fact caption": css(0.86, 0, 0, inset=1.2),
        "verdict": css(0.82, 0.8, 0, pad=1.65),
        "cell": Type(cell, spacing=1.22, pad=0.4 * cell),
    }
    return Setting(paper, 18, 17, 17, family_of(report.style), types)


def word_setting(report: Report) -> Setting:
    """The Word file's styles are made from these."""
    cell, paper = _table_points(report), PAPER[report.paper]
    if report.is_paper:
        # Its text stays double-spaced, so only formulas and the tables' rows can give way.
        below_formula = round(10 * report.type_scale**9)
        types = _paper_types(Type(12, spacing=2), Type(10, 4, 16, 1.1), below_formula)
        types |= {"cell": Type(cell + 0.5, pad=5 - round(40 * (1 - report.type_scale)))}
        types |= {"end": Type(10)}
        return Setting(paper, 25.4, 25.4, 25.4, "times", types, is_word=True)
    em = round(2 * 9.5 * report.type_scale) / 2
    body = Type(em, 0, 6, 1.125 if em >= 9 else 1.05)
    types = {
        "title": Type(20, 0, 4, bold=True),
        "byline": Type(10.5, 0, 4),
        "heading 1": Type(13, 15, 6, bold=True, pad=2.5),
        "heading 2": Type(11, 11, 4, bold=True),
        "heading 3": Type(em, 9, 3, bold=True),
        "body": body,
        "reading": body,
        "lead": body._replace(size=em + 1.5, before=10, after=7),
        "small": Type(8, 2, 6),
        "warning": body._replace(before=6, after=8, inset=8, pad=7.5),
        "equation": Type(em, 3, 7),
        "formula": Type(em, 3, 7),
        "bullet": body._replace(after=4, inset=15),
        "caption": Type(9, 8, 4, bold=True),
        "note": Type(8, 3, 9),
        "end": Type(7),
        "contents": Type(13, 15, 6, pad=2.5),
        "entry": Type(em, 0, 2),
        "field": Type(em, inset=70, pad=4),
        "blank": Type(em, pad=15),
        "fact": Type(15, 0, 1, bold=True, pad=5.5),
        "fact caption": Type(cell, inset=cell, pad=5.5),
        "verdict": Type(cell, pad=3.7),
        "cell": Type(cell, pad=3.2),
    }
    if (closer := report.type_scale**4) < 1:
        types = {
            name: own._replace(before=round(closer * own.before), after=round(closer * own.after))
            for name, own in types.items()
        }
    return Setting(paper, 18, 18, 17, "sans", types, is_word=True)


def _table_points(report: Report) -> float:
    scale = 1 if report.is_paper else report.type_scale
    return max(round(2 * scale * TABLE_POINTS[report.style]) / 2, 8)


def _paper_types(line: Type, note: Type, below_formula: float) -> dict[str, Type]:
    """APA 7 has one size of type, double-spaced, with no further space between paragraphs."""
    plain = ("byline", "equation", "entry", "field", "blank", "fact", "fact caption", "verdict")
    heavy = ("title", "contents", "heading 1", "heading 2", "heading 3")
    indented = ("body", "reading", "lead", "small", "warning")
    return {
        **dict.fromkeys(plain, line),
        **dict.fromkeys(heavy, line._replace(bold=True)),
        **dict.fromkeys(indented, line._replace(first=_INDENT)),
        "reference": line._replace(inset=_INDENT),
        "bullet": line._replace(inset=_INDENT + 18),
        "formula": line._replace(after=below_formula, spacing=0.6 * line.spacing),
        "caption": line._replace(before=6, after=2, spacing=0.75 * line.spacing),
        "note": note,
        "end": Type(0, after=note.after),
    }
