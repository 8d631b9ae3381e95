"""The print page through WeasyPrint, which asks for backgrounds only after the layout."""

from __future__ import annotations

import base64
import re
from functools import cache
from typing import Any

import weasyprint
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from reportgen.render.pdf.pictures import Pictures, with_pictures

_FONT = re.compile(r"(?<=url\()data:font/ttf;base64,([\w+/=]+)")


class _Fetcher(URLFetcher):
    """Serves the report's charts and fonts by number, data: URLs, and nothing else."""

    def __init__(self, pictures: Pictures) -> None:
        super().__init__(allowed_protocols={"data"})
        self.pictures, self.fonts = cache(pictures), list[bytes]()

    def hold_font(self, found: re.Match[str]) -> str:
        """WeasyPrint is slow to parse a long URL."""
        self.fonts.append(base64.b64decode(found[1]))
        return f"font:{len(self.fonts) - 1}"

    def fetch(self, url: str, headers: Any = None) -> URLFetcherResponse:
        scheme, _, number = url.partition(":")
        if scheme not in ("chart", "font"):
            return super().fetch(url, headers)
        files = self.pictures() if scheme == "chart" else self.fonts
        return URLFetcherResponse(url, files[int(number)])


def typeset(page: str, pictures: Pictures) -> bytes:
    fetcher = _Fetcher(pictures)
    page = with_pictures(_FONT.sub(fetcher.hold_font, page), "chart:{}".format)
    document = weasyprint.HTML(string=page, url_fetcher=fetcher)
    return bytes(document.write_pdf(font_config=FontConfiguration()))
