"""What a template receives, which docs/templates.md describes.

It is plain data, copied field by field. A template can come from a stranger, so it gets none of
the program's own objects, and none of the values that the page does not print.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from types import SimpleNamespace as Record
from typing import Any

from reportgen.document import palette
from reportgen.document.layout import Layout, lay_out
from reportgen.document.model import Column, Figure, Report, Table
from reportgen.document.numbering import Numbered, appendix_labels, numbered
from reportgen.document.setting import pdf_setting
from reportgen.document.typefaces import Face, width_of
from reportgen.render.embedding import data_url
from reportgen.render.pdf.pictures import PICTURE_ADDRESS, PICTURE_ANCHOR


def context_of(report: Report, pictures: Sequence[bytes] | None) -> dict[str, Any]:
    """Without `pictures`, the context for print."""
    report = report.unfolded() if pictures is None else report
    labels = appendix_labels(report)
    setting, listed = pdf_setting(report), set(report.listed)
    width = setting.width if pictures is None else None
    points, family = setting.types["cell"].size, setting.family

    def place(item: Numbered) -> Record:
        block, kind = item.block, type(item.block).__name__.lower()
        number = int(item.number) if item.number.isdigit() else item.number or 0
        placed = Record(kind=kind, number=number, layout=None, anchor="", picture="")
        if isinstance(block, Table):
            placed.block = _fields(block, "key", "title", "reading", "folded")
            placed.layout = _layout(lay_out(block, width, points, family))
        elif isinstance(block, Figure):
            placed.block = _fields(block, "title", "reading")
            scale = min((width or block.chart.width) / block.chart.width, 1)
            size = (round(scale * side, 2) for side in (block.chart.width, block.chart.height))
            placed.block.chart = Record(width=float(next(size)), height=float(next(size)))
        else:
            placed.block = _plain(block)
        if item.picture is not None:
            placed.anchor = f"{PICTURE_ANCHOR}{item.picture}"
            address = f"{PICTURE_ADDRESS}{item.picture}"
            placed.picture = address if pictures is None else data_url(pictures[item.picture])
        return placed

    return {
        "report": _fields(report, "title", "subtitle", "author", "byline", "style", "paper"),
        "for_print": pictures is None,
        "logo": data_url(report.logo) if report.logo else "",
        "table_points": points,
        "digit_width": width_of("0", Face(family)),
        "body_points": round(setting.types["body"].size, 2),
        "line_height": round(setting.types["body"].spacing, 3),
        "margins": _fields(setting, "side", "top", "bottom"),
        "sections": [
            {
                "section": _fields(section, "title", "level", "verdict", "appendix", "starts_page"),
                "listed": at in listed,
                "label": labels[at],
                "anchor": f"section-{at}",
                "blocks": list(map(place, items)),
            }
            for at, (section, items) in enumerate(numbered(report))
        ],
        "colours": {
            key.lower(): f"#{code}"
            for key, code in vars(palette).items()
            if key.isupper() and isinstance(code, str)
        },
        "shades": {
            level: {"fill": f"#{fill}", "ink": f"#{ink}"}
            for level, (fill, ink) in palette.SHADES.items()
        },
    }


def _fields(source: object, *names: str) -> Record:
    return Record(**{name: _plain(getattr(source, name)) for name in names})


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return _fields(value, *(field.name for field in dataclasses.fields(value)))
    if hasattr(value, "_fields"):
        return _fields(value, *value._fields)
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    # numpy's numbers and strings pass for Python's, but have methods that write files.
    kind = next((kind for kind in (bool, int, float, str) if isinstance(value, kind)), None)
    return kind(value) if kind else _plain(value.item()) if value is not None else None


def _layout(layout: Layout) -> Record:
    parts = [
        Record(
            columns=[_column(column) for column in part.columns],
            widths=_plain(part.widths),
            spans=_plain(part.spans),
            headers=_plain(part.headers),
            rows=[
                [
                    Record(text=str(text), marks=marks, highlight=highlight, pad=pad)
                    for text, marks, highlight, pad in row
                ]
                for row in part.rows
            ],
            starts=part.starts,
            breaks=part.breaks,
        )
        for part in layout.parts
    ]
    return Record(title_marks=layout.title_marks, notes=_plain(layout.notes), parts=parts)


def _column(column: Column) -> Record:
    shown = _fields(column, "key", "title", "meaning", "group", "groups", "stub", "is_for_writing")
    shown.format = _fields(column.format, "kind", "is_number")
    return shown
