"""Native Word tables: a report's own, and the plain grids that hold facts, verdicts and fields.

There are thousands of cells, which a template would be slow over. Lengths are in twips.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice

from markupsafe import Markup, escape

from reportgen.document.layout import NAME_BREAK, Cell, Part
from reportgen.document.text import plain, sup
from reportgen.render.docx.runs import runs
from reportgen.render.docx.theme import Theme, border, twips

_KEPT_WHOLE = 14  # rows; a longer table may break, but leaves at least _KEPT_AT_ENDS on each page
_KEPT_AT_ENDS = 3
_HEADER = "<w:tblHeader/>"
_TO_WRITE_IN = f'<w:trHeight w:val="{twips(9)}"/>'
_LOW = '<w:vAlign w:val="bottom"/>'
Pairs = Sequence[tuple[str, str]]


def _paragraph(style: str, content: str, keep: bool = False, more: str = "") -> str:
    keeping = "<w:keepNext/>" if keep else ""
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{keeping}{more}</w:pPr>{content}</w:p>'


def _cell(width: int, content: str, more: str = "") -> str:
    return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{more}</w:tcPr>{content}</w:tc>'


def _row(cells: Iterable[str], more: str = "") -> str:
    return f"<w:tr><w:trPr><w:cantSplit/>{more}</w:trPr>{''.join(cells)}</w:tr>"


def _table(widths: Sequence[int], rows: Iterable[str], title: str | None = None) -> Markup:
    """One without a title only lays out its text."""
    style, look = ("ReportLayout", "0600") if title is None else ("ReportTable", "0620")
    caption = f'<w:tblCaption w:val="{escape(plain(title)[:250])}"/>' if title else ""
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return Markup(
        f'<w:tbl><w:tblPr><w:tblStyle w:val="{style}"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f'<w:tblLayout w:type="fixed"/><w:tblLook w:val="{look}"/>{caption}</w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


@lru_cache
def _rules(colour: str, *sides: str) -> str:
    return f"<w:tcBorders>{''.join(border(side, colour) for side in sides)}</w:tcBorders>"


def _kept(row: int, rows: int) -> bool:
    """Whether a row stays on the same page as what follows it."""
    if row == rows - 1:
        return False
    return rows <= _KEPT_WHOLE or row < _KEPT_AT_ENDS - 1 or row >= rows - _KEPT_AT_ENDS


def data(part: Part, title: str, caption: str, has_notes: bool, theme: Theme) -> Markup:
    """A `caption` becomes a first row, which each page repeats."""
    widths = [twips(width) for width in part.widths]
    to_write_in = bool(part.rows) and any(column.is_for_writing for column in part.columns)
    shapes = [
        (
            has_notes if at == len(part.rows) - 1 else at + 1 not in part.breaks,
            (at in part.starts and not theme.apa) or (to_write_in and at > 0),
        )
        for at in range(len(part.rows))
    ]
    headers, *body = zip(
        *(_column(part, at, shapes, theme) for at in range(len(widths))), strict=True
    )
    spanners, remaining = [], iter(widths)
    for group, span in part.spans:
        content = _paragraph("TableSpanner" if group else "TableHeading", runs(group), True)
        spanning = f'<w:gridSpan w:val="{span}"/>' if span > 1 else ""
        spanners.append(_cell(sum(islice(remaining, span)), content, spanning + _LOW))
    above = f'<w:gridSpan w:val="{len(widths)}"/><w:tcBorders><w:top w:val="nil"/>'
    above += f"{border('bottom', theme.ink, 1)}</w:tcBorders>"
    above += '<w:tcMar><w:left w:w="0" w:type="dxa"/></w:tcMar>'
    running = [_cell(sum(widths), caption, above)] if caption else []
    rows = [_row(cells, _HEADER) for cells in (running, spanners, headers) if cells]
    height = f'<w:trHeight w:val="{round(72 * theme.table_points)}"/>' if to_write_in else ""
    rows += [_row(cells, height) for cells in body]
    return _table(widths, rows, title)


def _column(part: Part, at: int, shapes: Sequence[tuple[bool, bool]], theme: Theme) -> list[str]:
    """The header, then the cells. `shapes` says of each row if it is kept, and if it is ruled."""
    column, width, cells = part.columns[at], twips(part.widths[at]), [row[at] for row in part.rows]
    em, is_figure = 20 * theme.table_points, column.format.is_number and not column.stub
    digit, letters = (0.5 if theme.apa else 0.556) * em, (width - 2 * theme.padding) / (0.58 * em)
    # Words keep clear of the right-aligned figures before them.
    inset = "" if column.stub or is_figure else f'<w:ind w:left="{theme.padding}"/>'
    # Footnote letters hang to the right of the figures, which stay in line.
    hang = max((len(cell.marks) for cell in cells), default=0)

    def written(cell: Cell, is_verdict: bool = False) -> str:
        # A name breaks at its joints only if it must, since the mark that allows it gets copied.
        text = cell.text
        if len(text) > letters and max(map(len, text.split()), default=0) > letters:
            text = NAME_BREAK.sub("\u200b", text)
        # Every highlight is bold, so that it survives a printer that drops pale fills.
        content = theme.verdict(text) if is_verdict else runs(text, bool(cell.highlight))
        return content + runs(sup(cell.marks)) if cell.marks else content

    indent = round(part.headers[at].pad * digit)
    placing = f'<w:ind w:right="{indent}"/><w:jc w:val="right"/>' if is_figure else inset
    header = _paragraph("TableHeading", written(part.headers[at]), True, placing)
    painted = [_cell(width, header, _rules(theme.ink, "bottom") + _LOW)]
    for cell, (keep, is_ruled) in zip(cells, shapes, strict=True):
        style, placing = "TableText", inset
        if is_figure:
            indent = round((cell.pad + 0.6 * (hang - len(cell.marks))) * digit)
            style, placing = "TableNumber", f'<w:ind w:right="{indent}"/>' if indent else ""
        look = _rules(theme.faint, "top") if is_ruled else ""
        if fill := theme.fill(cell.highlight):
            look += f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>'
        content = written(cell, column.format.kind == "verdict")
        painted.append(_cell(width, _paragraph(style, content, keep, placing), look))
    return painted


def facts(items: Pairs, theme: Theme) -> Markup:
    width, rules = twips(theme.width / len(items)), _rules(theme.faint, "top", "bottom")
    texts = (_paragraph("KeyFigure", runs(a)) + _paragraph("KeyCaption", runs(b)) for a, b in items)
    return _table([width] * len(items), [_row(_cell(width, text, rules) for text in texts)])


def verdicts(items: Pairs, theme: Theme) -> Markup:
    """In two columns, read downwards."""
    count, rows = (len(items) + 1) // 2, []
    wide, narrow, gap = (twips(share * theme.width) for share in (0.35, 0.13, 0.04))
    for at in range(count):
        keep, cells = _kept(at, count), []
        for name, verdict in [*items[at::count], ("", "")][:2]:
            rules = _rules(theme.faint, "bottom") if name and not theme.apa else ""
            cells += [
                _cell(wide, _paragraph("TableText", runs(name), keep), rules),
                _cell(narrow, _paragraph("TableText", theme.verdict(verdict), keep), rules),
                _cell(gap, _paragraph("TableText", "", keep)),
            ]
        rows.append(_row(cells[:-1]))
    return _table([wide, narrow, gap, wide, narrow], rows)


def fields(items: Pairs, theme: Theme) -> Markup:
    longest = max(len(plain(label)) for label, _ in items)
    share = min(max((0.21 * theme.points * longest + 4) / theme.width, 0.14), 0.4)
    left, right, rows = twips(share * theme.width), twips((1 - share) * theme.width), []
    for at, (label, text) in enumerate(items):
        keep = _kept(at, len(items))
        line, low, height = (
            ("", "", "") if text else (_rules(theme.muted, "bottom"), _LOW, _TO_WRITE_IN)
        )
        cells = [
            _cell(left, _paragraph("FieldText", runs(label, bold=True), keep), low),
            _cell(right, _paragraph("FieldText", runs(text), keep), line + low),
        ]
        rows.append(_row(cells, height))
    return _table([left, right], rows)
