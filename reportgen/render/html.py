"""The page, from Jinja2 templates: for a browser, or for print as the source of the PDF."""

from __future__ import annotations

import base64
import mimetypes
import re
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

from reportgen.document import palette
from reportgen.document.layout import NAME_BREAK, TABLE_POINTS, TEXT_WIDTH, Cell, lay_out
from reportgen.document.model import Column, Report, Table
from reportgen.document.numbering import Numbered, numbered
from reportgen.document.text import plain, spans
from reportgen.errors import RequestError

_TAGS = {"italic": "i", "bold": "b", "code": "code", "sub": "sub", "sup": "sup"}
_BARE_DECIMAL = re.compile(r"(?<=[ (\xa0])\.\d+")
# Inside the installed package, or beside it when Python imports a checkout.
_TEMPLATES = [folder / "templates" for folder in Path(__file__).parents[1:3]]
PICTURE_ANCHOR = "picture-"


class Placed(NamedTuple):
    """A block as a template receives it. docs/templates.md describes the fields."""

    kind: str
    block: Any
    number: int = 0
    layout: Any = None
    anchor: str = ""
    picture: str = ""


def rich(text: str) -> Markup:
    """Escaped text with its inline styles as tags."""
    runs = (
        "".join(f"<{_TAGS[style]}>" for style in styles)
        + str(escape(run))
        + "".join(f"</{_TAGS[style]}>" for style in reversed(styles))
        for styles, run in spans(text)
    )
    return Markup("".join(runs))


def prose(text: str) -> Markup:
    """`rich`, for running text: Pango would end a line on the point of ".05"."""
    return Markup(_BARE_DECIMAL.sub(r'<span class="whole">\g<0></span>', str(rich(text))))


def name(text: str) -> Markup:
    """`prose`, with the places marked at which a term's name may wrap."""
    return Markup(NAME_BREAK.sub("<wbr>", str(prose(text))))


def cell(shown: Cell, column: Column) -> Markup:
    """One cell of a table's body. There are thousands, which a macro would be slow over."""
    classes = ["n" if column.format.is_number and not column.stub else "t", shown.highlight]
    content = shown.text if column.format.is_number else name(shown.text)
    content = escape(content) + (Markup(f"<sup>{shown.marks}</sup>") if shown.marks else "")
    if column.format.kind == "verdict":
        classes[1] = escape(shown.text)
    elif column.is_for_writing:
        classes[1] = "blank"
    pad = f' style="padding-right:{0.4 + 0.556 * shown.pad:.2f}em"' if shown.pad else ""
    tag, scope = ("th", ' scope="row"') if column.stub else ("td", "")
    return Markup(f'<{tag}{scope} class="{" ".join(classes).strip()}"{pad}>{content}</{tag}>')


def _data_url(content: bytes, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _asset(folder: Path, file: str) -> str:
    path = (folder / file).resolve()
    if not (path.is_relative_to(folder.resolve()) and path.is_file()):
        raise RequestError(
            "no_such_asset", f'A template asks for "{file}", which is not in {folder}.'
        )
    return _data_url(path.read_bytes(), mimetypes.guess_type(file)[0] or "application/octet-stream")


@lru_cache(maxsize=4)
def environment(folder: Path | None = None) -> jinja2.Environment:
    """Templates in `folder` replace built-in ones, which stay within reach as "builtin/NAME"."""
    builtin = jinja2.FileSystemLoader(next(place for place in _TEMPLATES if place.is_dir()))
    kind, loader = jinja2.Environment, jinja2.ChoiceLoader([builtin])
    if folder:
        if not folder.is_dir():
            raise RequestError(
                "no_template_folder", f"--template: there is no folder {folder}. Check its path."
            )
        # An analysis file that arrives by mail can name a template, so templates run in a sandbox.
        from jinja2.sandbox import SandboxedEnvironment as kind

        own, prefixed = jinja2.FileSystemLoader(folder), jinja2.PrefixLoader({"builtin": builtin})
        loader = jinja2.ChoiceLoader([own, builtin, prefixed])
    made = kind(
        loader=loader,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        optimized=False,
    )
    made.filters |= {"rich": rich, "prose": prose, "name": name, "plain": plain, "cell": cell}
    made.globals["colours"] = {
        key.lower(): f"#{code}"
        for key, code in vars(palette).items()
        if key.isupper() and isinstance(code, str)
    }
    made.globals["shades"] = {
        level: {"fill": f"#{fill}", "ink": f"#{ink}"}
        for level, (fill, ink) in palette.SHADES.items()
    }
    if folder:
        made.globals["asset"] = partial(_asset, folder)
    return made


def render_html(report: Report, pictures: Sequence[bytes] | None, template: Path | None) -> str:
    """Without `pictures`, the page for print: each figure is an empty box that the PDF fills."""
    for_print = pictures is None
    width = TEXT_WIDTH[report.paper] if for_print else None

    def place(item: Numbered) -> Placed:
        block, number, at = item
        kind = type(block).__name__.lower()
        if isinstance(block, Table):
            return Placed(kind, block, number, lay_out(block, width, TABLE_POINTS[report.style]))
        if at is None:
            return Placed(kind, block)
        picture = "" if pictures is None else _data_url(pictures[at])
        return Placed(kind, block, number, None, f"{PICTURE_ANCHOR}{at}", picture)

    sections = [
        {"section": section, "anchor": f"section-{at}", "blocks": list(map(place, items))}
        for at, (section, items) in enumerate(numbered(report))
    ]
    try:
        return (
            environment(template)
            .get_template("report.html.j2")
            .render(
                report=report,
                sections=sections,
                for_print=for_print,
                logo=_data_url(report.logo) if report.logo else "",
                table_points=TABLE_POINTS[report.style],
            )
        )
    except (
        jinja2.TemplateError,
        UnicodeError,
        TypeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        if template is None:
            raise
        place_in = (
            f" ({error.name}, line {error.lineno})"
            if isinstance(error, jinja2.TemplateSyntaxError)
            else ""
        )
        raise RequestError(
            "template_fault",
            f"A template in {template} has a fault{place_in}: {error}. Correct it, or leave out "
            "--template.",
        ) from None
