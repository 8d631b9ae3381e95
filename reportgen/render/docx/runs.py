"""Text as Word's runs."""

from __future__ import annotations

from functools import cache, lru_cache

from markupsafe import Markup, escape

from reportgen.document.text import Styles, script_of, spans

_TEXT = '<w:t xml:space="preserve">'


@cache
def lettering(
    bold: bool = False,
    italic: bool = False,
    colour: str = "",
    points: float = 0,
    font: str = "",
    styles: Styles = (),
    overhangs: bool = False,
) -> Markup:
    """A run's properties, in the schema's order. A symbol in an italic title is upright."""
    size, script = round(2 * points), script_of(styles)
    properties = [
        ("code" in styles, '<w:rStyle w:val="Code"/>'),
        (font, f'<w:rFonts w:ascii="{font}" w:hAnsi="{font}" w:cs="{font}"/>'),
        (bold or "bold" in styles, "<w:b/><w:bCs/>"),
        (italic != ("italic" in styles), "<w:i/><w:iCs/>"),
        (colour, f'<w:color w:val="{colour}"/>'),
        (overhangs, '<w:spacing w:val="30"/>'),
        (size, f'<w:sz w:val="{size}"/><w:szCs w:val="{size}"/>'),
        (script, f'<w:vertAlign w:val="{"sub" if script == "sub" else "super"}script"/>'),
    ]
    chosen = "".join(xml for applies, xml in properties if applies)
    return Markup(f"<w:rPr>{chosen}</w:rPr>" if chosen else "")


@lru_cache(4096)
def runs(text: str, bold: bool = False, italic: bool = False, colour: str = "") -> Markup:
    """Escaped text with the inline styles of `document.text`."""
    escaped = str(escape(text)).replace("\n", f"</w:t><w:br/>{_TEXT}")
    painted = []
    for styles, words in spans(escaped):
        is_f = words == "f" and "italic" in styles  # which would touch the 2 of f²
        look = lettering(bold, italic, colour, styles=styles, overhangs=is_f)
        painted.append(f"<w:r>{look}{_TEXT}{words}</w:t></w:r>")
    return Markup("".join(painted))
