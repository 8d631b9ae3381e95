"""Charts in the print page. Each is the background of the element whose id is its anchor."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Sequence

from reportgen.render.embedding import with_style

PICTURE_ANCHOR = "picture-"
_ANCHOR = re.compile(rf"""\sid=["']?{PICTURE_ANCHOR}(\d{{1,9}})\b""")

# Gives the PNGs of a report's figures, in order, and may have to wait for them.
Pictures = Callable[[], Sequence[bytes]]


def with_pictures(page: str, url_of: Callable[[int], str]) -> str:
    rules = (
        f'#{PICTURE_ANCHOR}{at} {{ background: url("{url_of(at)}") 0 0 / 100% 100% no-repeat; }}\n'
        for at in sorted(set(map(int, _ANCHOR.findall(page))))
    )
    return with_style(page, "".join(rules))


def without_palette(png: bytes) -> bytes:
    """WeasyPrint would do this itself, slowly, after the layout. This can run beside the layout."""
    from PIL import Image

    file = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(file, "PNG", compress_level=1)
    return file.getvalue()
