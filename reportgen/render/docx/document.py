"""A Report as a Word file with native styles, tables and equations.

The package is built part by part. python-docx's template would bring another author's properties
and thumbnail, Word 2010's compatibility mode and 900 kB of unused styles.
"""

from __future__ import annotations

import io
from collections.abc import Sequence

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.package import Package

from reportgen.document.model import Report
from reportgen.document.text import plain
from reportgen.render.docx.body import Body
from reportgen.render.docx.markup import (
    TAB,
    Paragraphing,
    field,
    legal,
    paragraph,
    runs,
    twips,
    xml_part,
)
from reportgen.render.docx.styles import Theme, numbering_part, settings_part, styles_part, theme_of

_PAPER = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
_SIDE, _TOP, _BOTTOM, _EDGE = 18.0, 20.0, 18.0, 10.0  # millimetres
_LONGEST_PROPERTY = 255
_KINDS = {
    "styles": (CONTENT_TYPE.WML_STYLES, RELATIONSHIP_TYPE.STYLES),
    "numbering": (CONTENT_TYPE.WML_NUMBERING, RELATIONSHIP_TYPE.NUMBERING),
    "settings": (CONTENT_TYPE.WML_SETTINGS, RELATIONSHIP_TYPE.SETTINGS),
    "header": (CONTENT_TYPE.WML_HEADER, RELATIONSHIP_TYPE.HEADER),
    "footer": (CONTENT_TYPE.WML_FOOTER, RELATIONSHIP_TYPE.FOOTER),
}


class _MainPart(Part):
    """Its content comes last, since that names the parts that it links to."""

    content = b""

    @property
    def blob(self) -> bytes:
        return self.content


def render_docx(report: Report, pictures: Sequence[bytes]) -> bytes:
    """`pictures` are the PNGs of `report.figures()`, in order."""
    theme, package = theme_of(report), Package()
    document = _MainPart(
        PackURI("/word/document.xml"), CONTENT_TYPE.WML_DOCUMENT_MAIN, None, package
    )
    package.relate_to(document, RELATIONSHIP_TYPE.OFFICE_DOCUMENT)

    def embed(png: bytes) -> tuple[str, float]:
        part = package.get_or_add_image_part(io.BytesIO(png))
        shape = part.image.px_width / part.image.px_height
        return document.relate_to(part, RELATIONSHIP_TYPE.IMAGE), shape

    _add_part(document, "styles", styles_part(theme))
    _add_part(document, "numbering", numbering_part())
    _add_part(document, "settings", settings_part())
    body = Body(report, pictures, theme, embed).markup() + _page(document, report, theme)
    document.content = xml_part("document", f"<w:body>{body}</w:body>")

    properties = package.core_properties
    properties.title = legal(plain(report.title))[:_LONGEST_PROPERTY]
    properties.author = properties.last_modified_by = legal(report.author)[:_LONGEST_PROPERTY]
    file = io.BytesIO()
    package.save(file)
    return file.getvalue()


def _add_part(document: Part, kind: str, content: bytes, suffix: str = "") -> str:
    content_type, relationship = _KINDS[kind]
    part = Part(PackURI(f"/word/{kind}{suffix}.xml"), content_type, content, document.package)
    return document.relate_to(part, relationship)


def _page(document: Part, report: Report, theme: Theme) -> str:
    """The paper, its margins and what runs in them. The first page does not repeat the title."""
    number, title = field("PAGE", "1"), runs(_cut(report.title, 70))
    if theme.apa:
        headers, footer = (TAB + number, title + TAB + number), ""
    else:
        headers, footer = ("", title + TAB + runs(_cut(report.author, 35))), number
    references = ""
    for kind, root, contents in (("header", "hdr", headers), ("footer", "ftr", (footer, footer))):
        for index, (pages, content) in enumerate(zip(("first", "default"), contents, strict=True)):
            part = xml_part(root, paragraph(content, Paragraphing(kind.title())))
            link = _add_part(document, kind, part, str(index + 1))
            references += f'<w:{kind}Reference w:type="{pages}" r:id="{link}"/>'
    width, height = map(twips, _PAPER[report.paper])
    side, edge = twips(_SIDE), twips(_EDGE)
    return (
        f'<w:sectPr>{references}<w:pgSz w:w="{width}" w:h="{height}"/>'
        f'<w:pgMar w:top="{twips(_TOP)}" w:right="{side}" w:bottom="{twips(_BOTTOM)}" '
        f'w:left="{side}" w:header="{edge}" w:footer="{edge}" w:gutter="0"/><w:titlePg/></w:sectPr>'
    )


def _cut(text: str, most: int) -> str:
    text = " ".join(plain(text).split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
