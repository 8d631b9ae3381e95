"""WordprocessingML as strings: text, runs, paragraphs, fields and pictures.

python-docx's objects cost a tree search for each cell, so the parts are written as text. Word
insists on the schema's order of properties, and `Paragraphing` and `Lettering` keep to it.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from reportgen.document.text import plain, spans

_SCHEMAS = "http://schemas.openxmlformats.org"
_NAMESPACES = (
    f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" '
    f'xmlns:r="{_SCHEMAS}/officeDocument/2006/relationships" '
    f'xmlns:m="{_SCHEMAS}/officeDocument/2006/math" '
    f'xmlns:wp="{_SCHEMAS}/drawingml/2006/wordprocessingDrawing" '
    f'xmlns:a="{_SCHEMAS}/drawingml/2006/main" '
    f'xmlns:pic="{_SCHEMAS}/drawingml/2006/picture"'
)
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OPEN_TEXT = '<w:t xml:space="preserve">'
_EMU_A_MILLIMETRE = 36_000

TAB = "<w:r><w:tab/></w:r>"
LINE_BREAK = "<w:r><w:br/></w:r>"


def twips(millimetres: float) -> int:
    """Twentieths of a point."""
    return round(millimetres * 1440 / 25.4)


def legal(text: str) -> str:
    return _FORBIDDEN.sub("", text)


def escaped(text: str) -> str:
    text = legal(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace('"', "&quot;")


def setting(name: str, value: object) -> str:
    return f'<w:{name} w:val="{value}"/>'


def xml_part(root: str, content: str) -> bytes:
    declaration = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
    return f"{declaration}<w:{root} {_NAMESPACES}>{content}</w:{root}>".encode()


def border(side: str, points: float, colour: str, gap: int = 0) -> str:
    size = round(8 * points)
    return f'<w:{side} w:val="single" w:sz="{size}" w:space="{gap}" w:color="{colour}"/>'


def shading(fill: str) -> str:
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>' if fill else ""


class Lettering(NamedTuple):
    """A run's properties."""

    style: str = ""
    font: str = ""
    bold: bool = False
    italic: bool = False
    colour: str = ""
    points: float = 0
    position: str = ""


class Paragraphing(NamedTuple):
    """A paragraph's properties. Spaces and indents are points; `leading` is a multiple."""

    style: str = ""
    keep_next: bool = False
    keep_lines: bool = False
    bulleted: bool = False
    borders: str = ""
    fill: str = ""
    tabs: str = ""
    space: tuple[float, float] | None = None
    leading: float = 0
    left: float = 0
    right: float = 0
    align: str = ""
    outline: int | None = None


PLAIN = Lettering()


@cache
def run_properties(look: Lettering) -> str:
    font, size = look.font, round(2 * look.points)
    parts = [
        look.style and setting("rStyle", look.style),
        font and f'<w:rFonts w:ascii="{font}" w:hAnsi="{font}" w:cs="{font}"/>',
        look.bold and "<w:b/><w:bCs/>",
        look.italic and "<w:i/><w:iCs/>",
        look.colour and setting("color", look.colour),
        size and setting("sz", size) + setting("szCs", size),
        look.position and setting("vertAlign", look.position),
    ]
    return _wrapped("rPr", "".join(str(part) for part in parts if part))


@cache
def paragraph_properties(form: Paragraphing) -> str:
    spacing = indent = ""
    if form.space:
        spacing = f' w:before="{round(20 * form.space[0])}" w:after="{round(20 * form.space[1])}"'
    if form.leading:
        spacing += f' w:line="{round(240 * form.leading)}" w:lineRule="auto"'
    for side, points in (("left", form.left), ("right", form.right)):
        indent += f' w:{side}="{round(20 * points)}"' if points else ""
    parts = [
        form.style and setting("pStyle", form.style),
        form.keep_next and "<w:keepNext/>",
        form.keep_lines and "<w:keepLines/>",
        form.bulleted and _wrapped("numPr", setting("numId", 1)),
        _wrapped("pBdr", form.borders),
        shading(form.fill),
        _wrapped("tabs", form.tabs),
        spacing and f"<w:spacing{spacing}/>",
        indent and f"<w:ind{indent}/>",
        form.align and setting("jc", form.align),
        form.outline is not None and setting("outlineLvl", form.outline),
    ]
    return _wrapped("pPr", "".join(str(part) for part in parts if part))


def _wrapped(name: str, content: str) -> str:
    return f"<w:{name}>{content}</w:{name}>" if content else ""


@cache
def _span_properties(look: Lettering, styles: tuple[str, ...]) -> str:
    for style in styles:
        look = _changed(look, style)
    return run_properties(look)


def _changed(look: Lettering, span: str) -> Lettering:
    changed = {
        "italic": look._replace(italic=not look.italic),  # a symbol in an italic title is upright
        "bold": look._replace(bold=True),
        "code": look._replace(style="Code"),
        "sub": look._replace(position="subscript"),
        "sup": look._replace(position="superscript"),
    }
    return changed[span]


def runs(text: str, look: Lettering = PLAIN) -> str:
    """Text with the inline styles of `document.text`."""
    pieces = []
    for span, words in spans(text):
        words = escaped(words).replace("\n", f"</w:t><w:br/>{_OPEN_TEXT}")
        pieces.append(f"<w:r>{_span_properties(look, span)}{_OPEN_TEXT}{words}</w:t></w:r>")
    return "".join(pieces)


def superscript(marks: str) -> str:
    return runs(marks, Lettering(position="superscript")) if marks else ""


def paragraph(content: str, form: Paragraphing) -> str:
    return f"<w:p>{paragraph_properties(form)}{content}</w:p>"


def styled(style: str, text: str, keep_next: bool = False) -> str:
    return paragraph(runs(text), Paragraphing(style, keep_next))


def field_start(instruction: str, look: Lettering = PLAIN) -> str:
    steps = (
        '<w:fldChar w:fldCharType="begin"/>',
        f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>',
        '<w:fldChar w:fldCharType="separate"/>',
    )
    return "".join(f"<w:r>{run_properties(look)}{step}</w:r>" for step in steps)


def field_end(look: Lettering = PLAIN) -> str:
    return f'<w:r>{run_properties(look)}<w:fldChar w:fldCharType="end"/></w:r>'


def field(instruction: str, result: str, look: Lettering = PLAIN) -> str:
    return field_start(instruction, look) + runs(result, look) + field_end(look)


def picture(link: str, number: int, width: float, height: float, description: str) -> str:
    """An inline picture, sized in millimetres. `number` must be unique in the document."""
    across, down = (max(round(side * _EMU_A_MILLIMETRE), 1) for side in (width, height))
    size = f'cx="{across}" cy="{down}"'
    name = f'id="{number}" name="Picture {number}" descr="{escaped(plain(description))}"'
    return (
        '<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0">'
        f"<wp:extent {size}/><wp:docPr {name}/>"
        '<wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>'
        f'<a:graphic><a:graphicData uri="{_SCHEMAS}/drawingml/2006/picture"><pic:pic>'
        f"<pic:nvPicPr><pic:cNvPr {name}/><pic:cNvPicPr/></pic:nvPicPr>"
        f'<pic:blipFill><a:blip r:embed="{link}"/><a:stretch><a:fillRect/></a:stretch>'
        f'</pic:blipFill><pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm>'
        '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr>'
        "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )
