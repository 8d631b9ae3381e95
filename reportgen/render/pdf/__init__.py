"""The PDF: by WeasyPrint wherever the system's Pango library loads, and else by PlutoPrint."""

from __future__ import annotations

import contextlib
import io
import os
import platform
from collections.abc import Callable
from functools import cache

from reportgen.errors import SetupError
from reportgen.render.pdf.pictures import Pictures
from reportgen.tuning import with_room

ENGINE_VARIABLE = "REPORTGEN_PDF_ENGINE"
_INSTALL = {
    "Darwin": "install Homebrew from brew.sh, and run: brew install pango",
    "Windows": "install MSYS2 from msys2.org, and in its UCRT64 shell run: "
    "pacman -S mingw-w64-ucrt-x86_64-pango",
    "debian": "run: sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "run: sudo dnf install pango",
    "arch": "run: sudo pacman -S pango",
    "alpine": "run: sudo apk add pango",
    "suse": "run: sudo zypper install pango",
}

Engine = Callable[[str, Pictures, bool], bytes]


def _weasyprint() -> Engine:
    with contextlib.redirect_stdout(io.StringIO()):  # without Pango it prints advice of its own
        from reportgen.render.pdf.weasy import typeset

    return typeset


def _plutoprint() -> Engine:
    from reportgen.render.pdf.pluto import typeset

    return typeset


ENGINES = {"weasyprint": _weasyprint, "plutoprint": _plutoprint}


@cache
def engine_named(name: str) -> Engine | None:
    """None where it is not installed, or a library that it needs does not load."""
    try:
        return ENGINES[name]()
    except (OSError, ImportError):
        return None


def load_engine() -> Engine:
    chosen = os.environ.get(ENGINE_VARIABLE, "").lower()
    if chosen and chosen not in ENGINES:
        raise SetupError(
            "no_such_pdf_engine",
            f"The PDF was not made, because {ENGINE_VARIABLE} is not {' or '.join(ENGINES)}.",
        )
    for name in [chosen] if chosen else ENGINES:
        if engine := engine_named(name):
            return engine
    raise SetupError(
        "no_pdf_engine",
        "The PDF was not made, because this computer has no library that sets one. The quickest "
        "way to a PDF is to open the HTML report in a browser, choose Print, and Save as PDF. "
        f"To have reportgen write it, {install_command()}",
    )


def install_command() -> str:
    systems = [platform.system()]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += f"{release.get('ID', '')} {release.get('ID_LIKE', '')}".split()
    return next((_INSTALL[name] for name in systems if name in _INSTALL), _INSTALL["debian"])


def render_pdf(page: str, pictures: Pictures, archival: bool = False) -> bytes:
    """`pictures` is called as late as the engine allows, so that they can be drawn meanwhile.

    An `archival` file is PDF/A, if the engine can write that.
    """
    return with_room(lambda: load_engine()(page, pictures, archival))
