"""The print page through WeasyPrint, as a tagged PDF.

The page is laid out with a blank in place of each chart, so that the charts can be drawn meanwhile.
Their compressed pixels then go into the PDF as they are; WeasyPrint would expand and repack them.
"""

from __future__ import annotations

import base64
import io
import re
import struct
from collections import defaultdict
from functools import partial
from typing import Any

import pydyf
import weasyprint
from PIL import Image
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from reportgen.render.pdf.pictures import Pictures, with_backgrounds

_FONT = re.compile(r"(?<=url\()data:font/ttf;base64,([\w+/=]+)")
_CELL_END = re.compile("</t[dh]>(?=<t[dh] )")  # which HTML implies, and the parser is slow over
_BLANK_WIDTH = 10_007  # pixels, plus the chart's number; a blank is one pixel high


class _Fetcher(URLFetcher):
    """Serves the report's fonts and its charts' blanks by number, data: URLs, and nothing else."""

    def __init__(self) -> None:
        super().__init__(allowed_protocols={"data"})
        self.fonts = list[bytes]()

    def hold_font(self, found: re.Match[str]) -> str:
        """WeasyPrint is slow to parse a long URL."""
        self.fonts.append(base64.b64decode(found[1]))
        return f"font:{len(self.fonts) - 1}"

    def fetch(self, url: str, headers: Any = None) -> URLFetcherResponse:
        scheme, _, number = url.partition(":")
        if scheme == "font":
            return URLFetcherResponse(url, self.fonts[int(number)])
        if scheme == "chart":
            Image.new("L", (_BLANK_WIDTH + int(number), 1), 255).save(file := io.BytesIO(), "PNG")
            return URLFetcherResponse(url, file.getvalue())
        return super().fetch(url, headers)


def typeset(page: str, pictures: Pictures, archival: bool) -> bytes:
    fetcher = _Fetcher()
    page = with_backgrounds(_FONT.sub(fetcher.hold_font, page))
    # Text that would just fit its line but for a closing space is broken after its first word.
    page = _CELL_END.sub("", page).replace(" <i>", "<i> ")
    return bytes(
        weasyprint.HTML(string=page, url_fetcher=fetcher).write_pdf(
            font_config=FontConfiguration(),
            pdf_variant="pdf/a-2a" if archival else "pdf/ua-1",
            pdf_tags=True,
            finisher=partial(_fill_blanks, pictures, archival),
        )
    )


def _fill_blanks(pictures: Pictures, archival: bool, _: object, pdf: pydyf.PDF) -> None:
    charts = dict(enumerate(pictures(), _BLANK_WIDTH))
    for own in pdf.objects:
        if isinstance(own, pydyf.Stream) and own.extra.get("Subtype") == "/Image":
            if archival:  # PDF/A forbids it
                own.extra["Interpolate"] = "false"
            if own.extra["Height"] == 1 and own.extra["Width"] in charts:
                _fill(own, charts[own.extra["Width"]])


def _fill(image: pydyf.Stream, png: bytes) -> None:
    """With a PNG that has a palette and is not interlaced, whose data a PDF can hold unchanged."""
    chunks, at = defaultdict[bytes, bytes](bytes), 8
    while at < len(png):
        size, name = struct.unpack_from(">I4s", png, at)
        chunks[name] += png[at + 8 : at + 8 + size]
        at += size + 12
    width, height, bits = struct.unpack_from(">IIB", chunks[b"IHDR"])
    palette = chunks[b"PLTE"]
    image.stream = [chunks[b"IDAT"]]
    image.extra.update(
        Width=width,
        Height=height,
        BitsPerComponent=bits,
        ColorSpace=pydyf.Array(
            ["/Indexed", "/DeviceRGB", len(palette) // 3 - 1, f"<{palette.hex()}>"]
        ),
        DecodeParms=pydyf.Dictionary({"Predictor": 15, "Columns": width, "BitsPerComponent": bits}),
    )
