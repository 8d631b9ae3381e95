"""The print page through PlutoPrint, with stand-ins for the paged CSS that it lacks."""

from __future__ import annotations

import io
import re
from itertools import pairwise

import lxml.html
import plutoprint
import pypdf
from lxml.html import HtmlElement
from pypdf.generic import Fit, IndirectObject

from reportgen.render.embedding import data_url, with_style
from reportgen.render.pdf.pictures import Pictures, with_pictures

# It would shrink every page to fit one wide line, and it sets an inline block below the baseline.
# Where it may break a long word, it also breaks a short one that follows a change of style.
# Of the rules that avoid a page break it has only break-inside, so a "lead-in" keeps room below
# itself for the first lines of what follows.
_RULES = """
@page { -pluto-page-scale: 100%; }
main .whole, main code { display: inline; }
main p, main li, main figcaption, main dd, main td.t { overflow-wrap: normal; }
main td.n sup { vertical-align: top; line-height: 1; }
div > h2.appendix { break-before: auto; }
.contents a::after { float: right !important; }
.assignment .contents a { border-bottom: .4pt solid #ccc; line-height: 1.5; padding-top: .7em; }
.kept, .lead-in, li { break-inside: avoid; }
.lead-in { padding-bottom: 30mm; margin-bottom: -29mm; }
"""
# But not a SHA-256 or a DOI, which fits its line and may be copied.
_LONG_WORD = re.compile(r"(?<![^\s\u200b])(?![0-9a-f]{64}\b|https://doi\.org/)[^\s\u200b]{40,}")
_BLANK = data_url(b'<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml")
_LONGEST_KEPT = 500  # letters in a paragraph or list that never runs over two pages


class _NoFetching(plutoprint.ResourceFetcher):
    """PlutoPrint reads data: URLs itself, and asks this for every other."""

    def fetch_url(self, url: str) -> plutoprint.ResourceData:
        return plutoprint.ResourceData(b"", "text/css")


def typeset(page: str, pictures: Pictures, archival: bool) -> bytes:
    """PlutoPrint writes neither tags nor PDF/A."""
    source = with_style(page, _RULES).replace("<wbr>", "\u200b").encode(errors="replace")
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    tree = lxml.html.document_fromstring(source, parser)
    for main in tree.xpath("//main"):
        _keep_together(main)
        _name_groups(main)
        for heading in main.xpath(".//h2[@id] | .//h3[@id] | .//h4[@id]"):
            # Only what a link leads to has a place that a bookmark can name.
            heading.append(link := lxml.html.Element("a", href=f"#{heading.get('id')}"))
            link.text = "\u200b"
        _loosen_long_words(main)
    page = lxml.html.tostring(tree, encoding="unicode", doctype="<!DOCTYPE html>")
    author = tree.xpath("string(//meta[@name='author']/@content)")
    if links := tree.xpath("//*[@class='contents']//a/@href"):
        # Neither these numbers nor the pictures move anything, so a first pass can do without them.
        draft = _set(with_pictures(page, lambda _: _BLANK), author)
        pages = {f"#{name}": at for name, (at, _) in _places(draft).items()}
        rules = (
            f'.contents a[href="{link}"]::after {{ content: "{pages[link] + 1}" !important; }}'
            for link in links
            if link in pages
        )
        page = with_style(page, "\n".join(rules))
    urls = dict(enumerate(map(data_url, pictures())))
    return _with_bookmarks(_set(with_pictures(page, lambda at: urls.get(at, _BLANK)), author), tree)


def _loosen_long_words(main: HtmlElement) -> None:
    for element in main.iter():
        element.text, element.tail = (
            text and _LONG_WORD.sub(lambda word: "\u200b".join(word[0]), text)
            for text in (element.text, element.tail)
        )


def _keep_together(main: HtmlElement) -> None:
    """Wrap each block with those that print.css says must not end the page before it."""
    blocks, waiting = main.xpath("*"), list[HtmlElement]()
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        is_long = block.tag in ("p", "ul") and len(block.text_content()) > _LONGEST_KEPT
        if is_long or ("table" in block.classes and "short" not in block.classes):
            _wrap(waiting, "lead-in")
        elif following is not None and _leads(block, following):
            waiting.append(block)
            continue
        elif waiting or block.tag in ("p", "ul"):
            _wrap([*waiting, block], "kept")
        waiting = []


def _name_groups(main: HtmlElement) -> None:
    """A page may start at any row of a long table, so each says which group it belongs to."""
    for body in main.find_class("long"):
        for above, row in pairwise(body.iterfind(".//tbody/tr")):
            for named, cell in zip(above, row, strict=False):
                if "group" in cell.classes and not cell.text_content():
                    cell.text = "".join(named.xpath("text() | *[not(self::sup)]//text()"))


def _leads(block: HtmlElement, following: HtmlElement) -> bool:
    after = set(following.classes)
    if block.tag in ("h2", "h3", "h4") or "title" in block.classes:
        return True
    if "reading" in block.classes:
        return not block.xpath("ancestor::body[@class='assignment']")
    return block.tag == "p" and bool(
        "equation" in after or ("formula" in after and "body" in block.classes)
    )


def _wrap(blocks: list[HtmlElement], kind: str) -> None:
    if blocks:
        wrapper = lxml.html.Element("div", {"class": kind})
        if "appendix" in blocks[0].classes:
            wrapper.set("style", "break-before: page")
        blocks[0].addprevious(wrapper)
        wrapper.extend(blocks)


def _set(page: str, author: str) -> pypdf.PdfReader:
    book, file = plutoprint.Book(), io.BytesIO()
    book.custom_resource_fetcher = _NoFetching()
    book.load_html(page, base_url="report://page/")  # links within the page need some base
    book.set_metadata(plutoprint.PDF_METADATA_AUTHOR, author)
    book.write_to_pdf_stream(file)
    return pypdf.PdfReader(file)


def _places(pdf: pypdf.PdfReader) -> dict[str, tuple[int, Fit]]:
    """The page, counted from 0, and the view of each element that has an id."""
    return {
        name: (pdf.get_destination_page_number(place) or 0, Fit.xyz(top=place.top))
        for name, place in pdf.named_destinations.items()
    }


def _with_bookmarks(pdf: pypdf.PdfReader, tree: HtmlElement) -> bytes:
    """The title, with its sections under it and their subsections under them."""
    writer, places = pypdf.PdfWriter(clone_from=pdf), _places(pdf)
    parents: dict[int, IndirectObject] = {}
    for heading in tree.xpath("//h1 | //h2[@id] | //h3[@id] | //h4[@id]"):
        level = int(heading.tag[1])
        number, view = places.get(heading.get("id"), (0, Fit.fit()))
        parents[level] = writer.add_outline_item(
            title=" ".join(heading.text_content().strip("\u200b").split()),
            page_number=number,
            parent=parents.get(level - 1),
            fit=view,
        )
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()
