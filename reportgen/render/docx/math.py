"""A Formula as an equation that Word can edit (Office Math Markup)."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

from reportgen.document.model import Formula, Fraction, Root
from reportgen.document.text import Styles, script_of, spans
from reportgen.render.docx.runs import lettering

_FONT = "Cambria Math"
# Word breaks a long equation only at a true operator, and spaces that operator itself.
_OPERATOR = re.compile(" ([=≈+−×÷±<>≤≥]) ")
_NUMBER = re.compile("[0-9.]*[0-9]")  # Word would put a space after a comma
_LAST_WORD = re.compile(r"(.*?)([\w.,]+|.)", re.DOTALL)
_ACCENTED = re.compile("(.[\u0302\u0304\u0305]|[ŷŶȳȲ])")
_ACCENTS = {"\u0302": "\u0302", "\u0304": "\u0305", "\u0305": "\u0305"}


class _Atom(NamedTuple):
    """`kind` is "text", "operator", or "built" where `text` is markup, as the scripts are."""

    kind: str
    text: str
    styles: Styles = ()
    sub: str = ""
    sup: str = ""


def equation(formula: Formula) -> Markup:
    return Markup(f"<m:oMathPara><m:oMath>{_row(formula.parts)}</m:oMath></m:oMathPara>")


def _row(parts: Sequence[str | Fraction | Root]) -> str:
    atoms: list[_Atom] = []
    for part in parts:
        if isinstance(part, Fraction):
            halves = f"<m:num>{_row([part.top])}</m:num><m:den>{_row([part.bottom])}</m:den>"
            atoms.append(_Atom("built", f"<m:f>{halves}</m:f>"))
        elif isinstance(part, Root):
            square = '<m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/>'
            atoms.append(_Atom("built", f"<m:rad>{square}<m:e>{_row(part.parts)}</m:e></m:rad>"))
        else:
            for styles, text in spans(part):
                if place := script_of(styles):
                    _attach(atoms, place, _run(text, styles))
                else:
                    atoms += _atoms(text, styles)
    for at, atom in enumerate(atoms):  # LibreOffice shows an error for a missing operand
        if atom.kind == "operator" and (
            at in (0, len(atoms) - 1) or atoms[at - 1].kind == atom.kind
        ):
            atoms[at] = _Atom("text", f" {atom.text} ")
    return "".join(map(_scripted, atoms))


def _atoms(text: str, styles: Styles) -> list[_Atom]:
    atoms = []
    for index, piece in enumerate(_OPERATOR.split(text)):
        if index % 2:
            atoms.append(_Atom("operator", piece))
            continue
        for place, letters in enumerate(_ACCENTED.split(piece)):
            if place % 2:
                decomposed = unicodedata.normalize("NFD", letters)
                accent = f'<m:accPr><m:chr m:val="{_ACCENTS[decomposed[-1]]}"/></m:accPr>'
                base = _run(decomposed[:-1], styles)
                atoms.append(_Atom("built", f"<m:acc>{accent}<m:e>{base}</m:e></m:acc>"))
            elif letters:
                atoms.append(_Atom("text", letters, styles))
    return atoms


def _attach(atoms: list[_Atom], place: str, script: str) -> None:
    """A script belongs to the word, number or bracket before it."""
    base = atoms.pop() if atoms else _Atom("text", " ")
    bare = base.kind != "built" and not base.sub + base.sup
    if bare and (match := _LAST_WORD.fullmatch(base.text)) and match[1]:
        atoms.append(base._replace(text=match[1]))
        base = base._replace(text=match[2])
    if place == "sub":
        atoms.append(base._replace(sub=base.sub + script))
    else:
        atoms.append(base._replace(sup=base.sup + script))


def _scripted(atom: _Atom) -> str:
    base = (
        atom.text if atom.kind == "built" else _run(atom.text, atom.styles, atom.kind == "operator")
    )
    scripts = {name: text for name, text in (("sub", atom.sub), ("sup", atom.sup)) if text}
    if not scripts:
        return base
    tag = "m:s" + "".join(name.title() for name in scripts)
    content = "".join(f"<m:{name}>{text}</m:{name}>" for name, text in scripts.items())
    return f"<{tag}><m:e>{base}</m:e>{content}</{tag}>"


def _run(text: str, styles: Styles, is_operator: bool = False) -> str:
    """Words are "normal text", which Word neither slants nor respaces."""
    bold, italic = "bold" in styles, "italic" in styles
    if is_operator or (not bold and (text.isalpha() if italic else _NUMBER.fullmatch(text))):
        properties = f"{lettering(font=_FONT)}"
    else:
        properties = f"<m:rPr><m:nor/></m:rPr>{lettering(bold, italic, font=_FONT)}"
    return f'<m:r>{properties}<m:t xml:space="preserve">{escape(text)}</m:t></m:r>'
