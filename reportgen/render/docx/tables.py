"""Native Word tables: a report's own, and the plain grids that hold facts, verdicts and fields."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from reportgen.document.layout import NAME_BREAK, Cell, Part
from reportgen.document.model import Column, Facts, Fields, Verdicts
from reportgen.document.text import plain
from reportgen.render.docx.markup import (
    PLAIN,
    Lettering,
    Paragraphing,
    border,
    escaped,
    paragraph,
    runs,
    setting,
    shading,
    styled,
    superscript,
    twips,
)
from reportgen.render.docx.styles import CELL_MARGIN, Theme

# Word joins tables that touch, and gives a table no space of its own below.
TABLE_END = styled("TableEnd", "")
_KEPT_WHOLE = 14  # rows; a longer table may break, but leaves at least _KEPT_AT_ENDS on each page
_KEPT_AT_ENDS = 3
_WRITING_HEIGHT = 9.0  # millimetres
_BOLD = Lettering(bold=True)


def _cell(
    content: str, width: int, span: int = 1, rules: str = "", fill: str = "", low: bool = False
) -> str:
    return (
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>'
        + (setting("gridSpan", span) if span > 1 else "")
        + (f"<w:tcBorders>{rules}</w:tcBorders>" if rules else "")
        + shading(fill)
        + (setting("vAlign", "bottom") if low else "")
        + f"</w:tcPr>{content}</w:tc>"
    )


def _row(cells: Iterable[str], header: bool = False, height: float = 0) -> str:
    properties = setting("trHeight", twips(height)) if height else ""
    properties += "<w:tblHeader/>" if header else ""
    return f"<w:tr><w:trPr><w:cantSplit/>{properties}</w:trPr>{''.join(cells)}</w:tr>"


def _table(style: str, widths: Sequence[int], rows: Iterable[str], title: str = "") -> str:
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f"<w:tbl><w:tblPr>{setting('tblStyle', style)}"
        f'<w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
        + setting("tblLook", "0620" if title else "0600")
        + (setting("tblCaption", escaped(plain(title)[:250])) if title else "")
        + f"</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _kept(row: int, rows: int, has_notes: bool = False) -> bool:
    """Whether a row stays on the same page as what follows it."""
    if row == rows - 1:
        return has_notes
    return rows <= _KEPT_WHOLE or row < _KEPT_AT_ENDS - 1 or row >= rows - _KEPT_AT_ENDS


def data_table(part: Part, title: str, has_notes: bool, theme: Theme) -> str:
    widths = [twips(width) for width in part.widths]
    # Footnote letters hang to the right of the figures, which stay in line.
    hangs = [max((len(row[at].marks) for row in part.rows), default=0) for at in range(len(widths))]
    to_write_in = bool(part.rows) and any(column.is_for_writing for column in part.columns)
    rows = _header_rows(part, widths, theme)
    for index, cells in enumerate(part.rows):
        keep = _kept(index, len(part.rows), has_notes)
        ruled = (index in part.starts and not theme.apa) or (to_write_in and index)
        rule = border("top", 0.5, theme.faint) if ruled else ""
        painted = (
            _cell(
                _entry(_breakable(cell, width, theme), column, hang, keep, theme),
                width,
                1,
                rule,
                theme.fill(cell.highlight),
            )
            for cell, column, width, hang in zip(cells, part.columns, widths, hangs, strict=True)
        )
        rows.append(_row(painted, height=_WRITING_HEIGHT if to_write_in else 0))
    return _table("ReportTable", widths, rows, title)


def _header_rows(part: Part, widths: Sequence[int], theme: Theme) -> list[str]:
    spanners, start = [], 0
    for title, span in part.spans:
        content = styled("TableSpanner" if title else "TableHeading", title, keep_next=True)
        spanners.append(_cell(content, sum(widths[start : start + span]), span, low=True))
        start += span
    headers = []
    for cell, column, width in zip(part.headers, part.columns, widths, strict=True):
        form = Paragraphing("TableHeading", True, align="right" if _is_figure(column) else "")
        form = form._replace(left=_inset(column, theme))
        content = paragraph(
            runs(_breakable(cell, width, theme).text) + superscript(cell.marks), form
        )
        headers.append(_cell(content, width, rules=border("bottom", 0.5, theme.ink), low=True))
    return [_row(cells, header=True) for cells in (spanners, headers) if cells]


def _breakable(cell: Cell, width: int, theme: Theme) -> Cell:
    """Let a name break at its joints, but only if it must: the mark that allows it gets copied."""
    letters = (width / 20 / theme.table_points - 2 * CELL_MARGIN) / 0.58
    if len(cell.text) <= letters or max(map(len, cell.text.split()), default=0) <= letters:
        return cell
    return cell._replace(text=NAME_BREAK.sub("\u200b", cell.text))


def _is_figure(column: Column) -> bool:
    return column.format.is_number and not column.stub


def _inset(column: Column, theme: Theme) -> float:
    """Keeps words clear of the right-aligned figures before them."""
    return 0 if column.stub or column.format.is_number else 0.4 * theme.table_points


def _entry(cell: Cell, column: Column, hang: int, keep: bool, theme: Theme) -> str:
    """Every highlight is bold, so that it survives a printer that drops pale fills."""
    if column.format.kind == "verdict":
        content = theme.verdict(cell.text)
    else:
        content = runs(cell.text, _BOLD if cell.highlight else PLAIN)
    content += superscript(cell.marks)
    if not _is_figure(column):
        return paragraph(content, Paragraphing("TableText", keep, left=_inset(column, theme)))
    digits = cell.pad + 0.6 * (hang - len(cell.marks))
    indent = digits * (0.5 if theme.apa else 0.556) * theme.table_points
    return paragraph(content, Paragraphing("TableNumber", keep, right=indent))


def facts_table(facts: Facts, theme: Theme) -> str:
    width = twips(theme.width / len(facts.items))
    rules = border("top", 0.5, theme.faint) + border("bottom", 0.5, theme.faint)
    cells = (
        _cell(styled("KeyFigure", value) + styled("KeyCaption", caption), width, rules=rules)
        for value, caption in facts.items
    )
    return _table("ReportLayout", [width] * len(facts.items), [_row(cells)]) + TABLE_END


def verdicts_table(verdicts: Verdicts, theme: Theme) -> str:
    """In two columns, read downwards."""
    count = (len(verdicts.items) + 1) // 2
    name_width, word_width, gap = (twips(share * theme.width) for share in (0.35, 0.13, 0.04))
    rows = []
    for index in range(count):
        form = Paragraphing("TableText", _kept(index, count))
        cells = []
        for name, verdict in [*verdicts.items[index::count], ("", "")][:2]:
            rule = border("bottom", 0.5, theme.faint) if name and not theme.apa else ""
            cells += [
                _cell(paragraph(runs(name), form), name_width, rules=rule),
                _cell(paragraph(theme.verdict(verdict), form), word_width, 1, rule),
                _cell(paragraph("", form), gap),
            ]
        rows.append(_row(cells[:-1]))
    widths = [name_width, word_width, gap, name_width, word_width]
    return _table("ReportLayout", widths, rows) + TABLE_END


def fields_table(fields: Fields, theme: Theme) -> str:
    longest = max(len(plain(label)) for label, _ in fields.items)
    share = min(max((0.21 * theme.points * longest + 4) / theme.width, 0.14), 0.4)
    widths = [twips(share * theme.width), twips((1 - share) * theme.width)]
    rows = []
    for index, (label, text) in enumerate(fields.items):
        form = Paragraphing("FieldText", _kept(index, len(fields.items)))
        line = "" if text else border("bottom", 0.5, theme.muted)
        cells = [
            _cell(paragraph(runs(label, _BOLD), form), widths[0], low=not text),
            _cell(paragraph(runs(text), form), widths[1], rules=line, low=not text),
        ]
        rows.append(_row(cells, height=0 if text else _WRITING_HEIGHT))
    return _table("ReportLayout", widths, rows) + TABLE_END
