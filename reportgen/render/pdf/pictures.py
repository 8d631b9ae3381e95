"""Charts in the print page, where each has an address until its picture is drawn."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from reportgen.render.embedding import with_style

PICTURE_ANCHOR, PICTURE_ADDRESS = "picture-", "chart:"
_ANCHOR = re.compile(rf"""\sid=["']?{PICTURE_ANCHOR}(\d{{1,9}})\b""")
_ADDRESS = re.compile(rf'(?:(?<= src=")|(?<=url\(")){PICTURE_ADDRESS}(\d{{1,9}})(?=")')

# Gives the PNGs of a report's figures, in order, and may have to wait for them.
Pictures = Callable[[], Sequence[bytes]]


def with_backgrounds(page: str) -> str:
    """A template may leave a box for a chart, with the figure's anchor as its id."""
    look = "0 0 / 100% 100% no-repeat"
    rules = (
        f'#{PICTURE_ANCHOR}{at} {{ background: url("{PICTURE_ADDRESS}{at}") {look}; }}\n'
        for at in sorted(set(map(int, _ANCHOR.findall(page))))
    )
    return with_style(page, "".join(rules))


def with_pictures(page: str, url_of: Callable[[int], str]) -> str:
    return _ADDRESS.sub(lambda found: url_of(int(found[1])), with_backgrounds(page))
