"""A report's title, sections and blocks as the body of a Word document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from reportgen.document import model
from reportgen.document.layout import Layout, lay_out
from reportgen.document.text import italic, sup
from reportgen.render.docx import tables
from reportgen.render.docx.markup import (
    LINE_BREAK,
    Lettering,
    Paragraphing,
    field,
    field_end,
    field_start,
    paragraph,
    picture,
    runs,
    styled,
    superscript,
)
from reportgen.render.docx.math import equation
from reportgen.render.docx.styles import Theme

# Stores a picture, and gives its relationship's id and its width over its height.
Embed = Callable[[bytes], tuple[str, float]]

_ROLE_STYLES = {
    "body": "BodyText",
    "lead": "Lead",
    "warning": "Warning",
    "equation": "Equation",
    "small": "SmallPrint",
}
_LOGO_WIDTH, _LOGO_HEIGHT = 55.0, 14.0  # the most, in millimetres
_TALLEST_FIGURE = 205.0
_CONTENTS_KEPT_WHOLE = 12  # entries


class Body:
    def __init__(
        self, report: model.Report, pictures: Sequence[bytes], theme: Theme, embed: Embed
    ) -> None:
        self._report, self._theme, self._embed = report, theme, embed
        self._pictures = iter(pictures)
        self._counts = Counter[str]()

    def markup(self) -> str:
        pieces = list(self._title())
        for index, section in enumerate(self._report.sections):
            if section.title:
                pieces.append(self._heading(index, section))
            following = [*section.blocks[1:], None]
            for block, after in zip(section.blocks, following, strict=False):
                pieces.append(self._block(block, after))
        return "".join(pieces)

    def _next(self, counter: str) -> int:
        self._counts[counter] += 1
        return self._counts[counter]

    def _title(self) -> Iterator[str]:
        report = self._report
        if report.logo:
            link, shape = self._embed(report.logo)
            height = min(_LOGO_HEIGHT, _LOGO_WIDTH / shape)
            logo = picture(link, self._next("picture"), height * shape, height, "Logo")
            yield paragraph(logo, Paragraphing("Logo"))
        yield styled("Title", report.title)
        for style, text in (("Subtitle", report.subtitle), ("Author", report.author)):
            if text:
                yield styled(style, text)

    def _heading_text(self, section: model.Section) -> str:
        form = " ({})" if self._theme.apa else " — {}"
        verdict = self._theme.verdict(section.verdict, form) if section.verdict else ""
        return runs(section.title) + verdict

    def _heading(self, index: int, section: model.Section) -> str:
        start = f'<w:bookmarkStart w:id="{index}" w:name="{_bookmark(index)}"/>'
        content = f'{start}{self._heading_text(section)}<w:bookmarkEnd w:id="{index}"/>'
        return paragraph(content, Paragraphing(f"Heading{section.level}"))

    def _block(self, block: model.Block, after: model.Block | None) -> str:
        match block:
            case model.Paragraph():
                introduces = isinstance(after, model.Formula) or block.text.endswith(":")
                return styled(_ROLE_STYLES[block.role], block.text, keep_next=introduces)
            case model.Bullets():
                return "".join(styled("ListBullet", item) for item in block.items)
            case model.Facts() if block.items:
                return tables.facts_table(block, self._theme)
            case model.Verdicts() if block.items:
                return tables.verdicts_table(block, self._theme)
            case model.Fields() if block.items:
                return tables.fields_table(block, self._theme)
            case model.Formula():
                return paragraph(equation(block), Paragraphing("Equation"))
            case model.Table():
                return self._table(block)
            case model.Figure():
                return self._figure(block)
            case model.Contents():
                return self._contents()
        return ""

    def _contents(self) -> str:
        """The entries are links. Only Word can know their pages, which Update Field adds."""
        listed = [(at, s) for at, s in enumerate(self._report.sections) if s.title and s.level == 1]
        entries = [styled("TOCHeading", "Contents")] if listed else []
        for index, section in listed:
            text, last = self._heading_text(section), index == listed[-1][0]
            link = f'<w:hyperlink w:anchor="{_bookmark(index)}">{text}</w:hyperlink>'
            start = field_start(r'TOC \o "1-1" \h \z') if index == listed[0][0] else ""
            form = Paragraphing("TOC1", keep_next=not last and len(listed) <= _CONTENTS_KEPT_WHOLE)
            entries.append(paragraph(start + link + (field_end() if last else ""), form))
        return "".join(entries)

    def _caption(self, kind: str, block: model.Table | model.Figure, marks: str = "") -> str:
        """The number is a field, so that Word renumbers when the student adds or removes one."""
        theme, label = self._theme, ""
        if block.numbered:
            look = Lettering(bold=True, colour="" if theme.apa else theme.main)
            number = field(rf"SEQ {kind} \* ARABIC", str(self._next(kind)), look)
            label = (
                runs(f"{kind} ", look) + number + (LINE_BREAK if theme.apa else runs(". ", look))
            )
        title = runs(block.title, Lettering(italic=theme.apa, bold=not theme.apa))
        content = label + title + superscript(marks)
        return paragraph(content, Paragraphing("Caption")) if content else ""

    def _table(self, table: model.Table) -> str:
        theme = self._theme
        layout = lay_out(table, theme.width, theme.table_points)
        pieces = [styled("BodyText", table.reading, keep_next=True)] if table.reading else []
        pieces.append(self._caption("Table", table, layout.title_marks))
        for part in layout.parts:
            if part is not layout.parts[0]:
                name = f"Table {self._counts['Table']}" if table.numbered else table.title
                pieces.append(styled("SmallPrint", italic(f"{name} (continued)"), keep_next=True))
            has_notes = part is layout.parts[-1] and bool(layout.notes)
            pieces.append(tables.data_table(part, table.title, has_notes, theme))
            pieces.append(styled("Note", self._notes(layout)) if has_notes else tables.TABLE_END)
        return "".join(pieces)

    def _notes(self, layout: Layout) -> str:
        return "\n".join(
            f"{sup(letter)}\u00a0{text}" if letter else self._general(text)
            for letter, text in layout.notes
        )

    def _general(self, note: str) -> str:
        return f"{italic('Note.')} {note}" if self._theme.apa else note

    def _figure(self, figure: model.Figure) -> str:
        link, _ = self._embed(next(self._pictures))
        width, height = figure.chart.width, figure.chart.height
        scale = min(1, self._theme.width / width, _TALLEST_FIGURE / height)
        description = figure.reading or figure.title
        drawing = picture(link, self._next("picture"), scale * width, scale * height, description)
        return (
            self._caption("Figure", figure)
            + paragraph(drawing, Paragraphing("Figure", keep_next=bool(figure.reading)))
            + (styled("Note", self._general(figure.reading)) if figure.reading else "")
        )


def _bookmark(index: int) -> str:
    return f"_Toc{900_000_000 + index}"
