"""A Word file's look, held in named styles so that one change restyles the whole report."""

from __future__ import annotations

from typing import NamedTuple

from reportgen.document.layout import TABLE_POINTS, TEXT_WIDTH
from reportgen.document.model import Report
from reportgen.render.docx.markup import (
    PLAIN,
    Lettering,
    Paragraphing,
    border,
    paragraph_properties,
    run_properties,
    runs,
    setting,
    twips,
    xml_part,
)

CELL_MARGIN = 0.4  # ems, on each side
_VERDICT_COLOURS = {"ok": "176B5B", "caution": "8A5A00", "problem": "C2410C"}
_FILLS = {"caution": "FCF0D4", "problem": "FBE0D3"}
_WARNING_FILL = "FDF1EA"
# Word knows its own styles by these exact names.
_BUILT_IN = {
    *("Normal", "Title", "Subtitle", "heading 1", "heading 2", "caption", "List Bullet"),
    *("Body Text", "header", "footer", "toc 1", "toc 2", "TOC Heading"),
}


class Theme(NamedTuple):
    """`width` is the text's, in millimetres. Colours are hexadecimal."""

    apa: bool
    width: float
    table_points: float
    font: str = "Arial"
    points: float = 9.5
    ink: str = "1F2933"
    main: str = "1F5A8C"
    alert: str = "C2410C"
    muted: str = "52606D"
    faint: str = "CBD2D9"

    def fill(self, level: str) -> str:
        """A table's legend calls cautions and problems shaded, so APA has them in grey."""
        return "EBEBEB" if self.apa and level in _FILLS else _FILLS.get(level, "")

    def verdict(self, verdict: str, form: str = "{}") -> str:
        """The word, with colour only as a second sign."""
        word = "OK" if verdict == "ok" else verdict[:1].upper() + verdict[1:]
        colour = "" if self.apa else _VERDICT_COLOURS.get(verdict, self.muted)
        return runs(
            form.format(word), Lettering(bold=verdict in ("caution", "problem"), colour=colour)
        )


def theme_of(report: Report) -> Theme:
    theme = Theme(
        report.style == "assignment", TEXT_WIDTH[report.paper], TABLE_POINTS[report.style]
    )
    if theme.apa:
        return Theme(*theme[:3], "Times New Roman", 11, *["000000"] * 5)
    return theme


def _style(kind: str, name: str, links: str, properties: str) -> str:
    identity = "".join(word[0].upper() + word[1:] for word in name.replace("toc", "TOC").split())
    flag = "" if name in _BUILT_IN else ' w:customStyle="1"'
    if name in ("Normal", "Normal Table"):
        flag = ' w:default="1"'
    return (
        f'<w:style w:type="{kind}"{flag} w:styleId="{identity}">{setting("name", name)}{links}'
        f"{'' if kind == 'table' else '<w:qFormat/>'}{properties}</w:style>"
    )


def _paragraph_style(name: str, form: Paragraphing, look: Lettering = PLAIN) -> str:
    """Here `form.style` is the style that this one is based on."""
    links = "" if name == "Normal" else setting("basedOn", form.style or "Normal")
    if form.keep_next:
        links += setting("next", "BodyText")
    properties = paragraph_properties(form._replace(style="")) + run_properties(look)
    return _style("paragraph", name, links, properties)


def _heading_styles(theme: Theme) -> list[str]:
    apa, centred = theme.apa, "center" if theme.apa else ""
    kept = Paragraphing(keep_next=True, keep_lines=True)
    rule = "" if apa else border("bottom", 0.5, theme.faint, 2)
    first = Lettering(bold=True, colour=theme.main, points=12 if apa else 13)
    return [
        _paragraph_style(
            "Title",
            kept._replace(space=(0, 4), align=centred),
            Lettering(bold=True, colour=theme.main, points=16 if apa else 20),
        ),
        _paragraph_style(
            "Subtitle",
            Paragraphing(space=(0, 4), align=centred),
            Lettering(colour=theme.muted, points=11 if apa else 10.5),
        ),
        _paragraph_style("Author", Paragraphing("Subtitle")),
        _paragraph_style("Logo", kept._replace(space=(0, 8), align=centred)),
        _paragraph_style(
            "heading 1", kept._replace(borders=rule, space=(15, 6), align=centred, outline=0), first
        ),
        _paragraph_style(
            "heading 2", kept._replace(space=(11, 4), outline=1), Lettering(bold=True, points=11)
        ),
        _paragraph_style("TOC Heading", Paragraphing("Heading1", outline=9)),
        _paragraph_style(
            "caption",
            kept._replace(space=(8, 4), leading=1.25 if apa else 0),
            Lettering(points=theme.points if apa else 9),
        ),
    ]


def _text_styles(theme: Theme) -> list[str]:
    apa, edge = theme.apa, twips(theme.width)
    leading = 1.2 if apa else 1.12
    small = Lettering(colour=theme.muted, points=9.5 if apa else 8)
    box = border("top", 0.5, _WARNING_FILL, 3) + border("left", 2.25, theme.alert, 6)
    box += border("bottom", 0.5, _WARNING_FILL, 3)  # unseen; a border's gap is the only padding
    if apa:
        box = "".join(
            border(side, 0.5, theme.ink, 4) for side in ("top", "left", "bottom", "right")
        )
    warning = Paragraphing(
        "BodyText", keep_lines=True, borders=box, fill="" if apa else _WARNING_FILL, space=(6, 8)
    )
    right = f'<w:tab w:val="right" w:pos="{edge}"/>'
    dotted = f'<w:tab w:val="right" w:leader="dot" w:pos="{edge}"/>'
    return [
        _paragraph_style("Normal", Paragraphing()),
        _paragraph_style("Body Text", Paragraphing(space=(0, 6), leading=leading)),
        _paragraph_style("Lead", Paragraphing("BodyText", space=(10, 7)), Lettering(points=11)),
        _paragraph_style("Warning", warning._replace(left=5 if apa else 8, right=5 if apa else 0)),
        _paragraph_style("Equation", Paragraphing(keep_lines=True, space=(3, 7), align="center")),
        _paragraph_style("Small Print", Paragraphing(space=(2, 6)), small),
        _paragraph_style("List Bullet", Paragraphing("BodyText", bulleted=True, space=(0, 4))),
        _paragraph_style("Figure", Paragraphing(space=(0, 3), align="center")),
        _paragraph_style("Note", Paragraphing(keep_lines=True, space=(3, 9)), small),
        _paragraph_style("toc 1", Paragraphing(tabs=dotted, space=(0, 2))),
        _paragraph_style("toc 2", Paragraphing(tabs=dotted, space=(0, 1), left=12)),
        _paragraph_style("header", Paragraphing(tabs=right), small),
        _paragraph_style("footer", Paragraphing(align="right"), small),
    ]


def _cell_styles(theme: Theme) -> list[str]:
    spanner = Paragraphing("TableHeading", borders=border("bottom", 0.5, theme.muted, 2))
    return [
        _paragraph_style(
            "Table Text", Paragraphing(space=(1.6, 1.6)), Lettering(points=theme.table_points)
        ),
        _paragraph_style("Table Number", Paragraphing("TableText", align="right")),
        _paragraph_style("Table Heading", Paragraphing("TableText"), Lettering(bold=not theme.apa)),
        _paragraph_style("Table Spanner", spanner._replace(align="center")),
        _paragraph_style("Table End", Paragraphing(), Lettering(points=7)),
        _paragraph_style("Field Text", Paragraphing(space=(2, 2))),
        _paragraph_style(
            "Key Figure",
            Paragraphing(space=(5, 1), align="center"),
            Lettering(bold=True, colour=theme.main, points=15),
        ),
        _paragraph_style(
            "Key Caption",
            Paragraphing("TableText", space=(0, 5), align="center"),
            Lettering(colour=theme.muted),
        ),
    ]


def _character_styles(_: Theme) -> list[str]:
    return [_style("character", "Code", "", run_properties(Lettering(font="Courier New")))]


def _table_styles(theme: Theme) -> list[str]:
    margin = round(20 * CELL_MARGIN * theme.table_points)
    sides = "".join(f'<w:{side} w:w="{margin}" w:type="dxa"/>' for side in ("left", "right"))
    margins = f"<w:tblCellMar>{sides}</w:tblCellMar>"
    rules = "".join(border(side, 1, theme.ink) for side in ("top", "bottom"))
    base = setting("basedOn", "NormalTable")
    return [
        _style("table", "Normal Table", "", f"<w:tblPr>{margins}</w:tblPr>"),
        _style("table", "Report Layout", base, f"<w:tblPr>{margins}</w:tblPr>"),
        _style(
            "table",
            "Report Table",
            base,
            f"<w:tblPr><w:tblBorders>{rules}</w:tblBorders>{margins}</w:tblPr>",
        ),
    ]


def styles_part(theme: Theme) -> bytes:
    letters = run_properties(Lettering(font=theme.font, colour=theme.ink, points=theme.points))
    defaults = (
        f"<w:docDefaults><w:rPrDefault>{letters}</w:rPrDefault>"
        "<w:pPrDefault><w:pPr><w:widowControl/></w:pPr></w:pPrDefault></w:docDefaults>"
    )
    groups = (_text_styles, _heading_styles, _cell_styles, _character_styles, _table_styles)
    return xml_part("styles", defaults + "".join(s for group in groups for s in group(theme)))


def numbering_part() -> bytes:
    level = (
        setting("start", 1)
        + setting("numFmt", "bullet")
        + setting("pStyle", "ListBullet")
        + setting("lvlText", "•")
        + setting("lvlJc", "left")
        + '<w:pPr><w:ind w:left="300" w:hanging="220"/></w:pPr>'
    )
    return xml_part(
        "numbering",
        f'<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
        f'<w:num w:numId="1">{setting("abstractNumId", 0)}</w:num>',
    )


def settings_part() -> bytes:
    """Without the mode, Word opens the file as one from 2007."""
    mode = 'w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"'
    return xml_part(
        "settings",
        f"<w:compat><w:compatSetting {mode}/></w:compat>"
        '<m:mathPr><m:mathFont m:val="Cambria Math"/><m:dispDef/></m:mathPr>',
    )
