"""The PDF, laid out by WeasyPrint.

Pages are laid out with an empty box for each figure, so that the charts can be drawn meanwhile.
The pictures are then placed as they are, with no decoding.
"""

from __future__ import annotations

import contextlib
import io
import platform
import struct
from collections.abc import Callable, Sequence
from typing import Any

from reportgen.errors import SetupError

_POINTS_PER_PIXEL = 0.75
_INSTALL = {
    "Darwin": "brew install pango",
    "Windows": "install MSYS2 from msys2.org, and in its UCRT64 shell run: "
    "pacman -S mingw-w64-ucrt-x86_64-pango",
    "debian": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "sudo apk add pango font-liberation",
    "suse": "sudo zypper install pango",
}


def install_command() -> str:
    systems = [platform.system()]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += f"{release.get('ID', '')} {release.get('ID_LIKE', '')}".split()
    return next((_INSTALL[name] for name in systems if name in _INSTALL), _INSTALL["debian"])


def load_weasyprint() -> Any:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints advice of its own
            import weasyprint
    except (OSError, ImportError):
        raise SetupError(
            "no_pdf_engine",
            "The PDF was not made, because the Pango library is missing. To add it, "
            f"{'' if platform.system() == 'Windows' else 'run: '}{install_command()}",
        ) from None
    return weasyprint


def render_pdf(html: str, anchor: str, pictures: Callable[[], Sequence[bytes]]) -> bytes:
    """`pictures` is called last. Picture N goes in the element whose id is `anchor` + N."""
    weasyprint = load_weasyprint()
    fetcher = weasyprint.urls.URLFetcher(allowed_protocols={"data"})
    fonts = weasyprint.text.fonts.FontConfiguration()
    document = weasyprint.HTML(string=html, url_fetcher=fetcher).render(font_config=fonts)

    def add_pictures(document: Any, pdf: Any) -> None:
        made = pictures()
        for page, number in zip(document.pages, pdf.pages["Kids"][::3], strict=True):
            boxes = {n: box for n, box in page.anchors.items() if n.startswith(anchor)}
            placed = [(made[int(name.removeprefix(anchor))], box) for name, box in boxes.items()]
            if placed:
                _place(pdf, pdf.objects[number], page.height, placed)

    return bytes(document.write_pdf(finisher=add_pictures))


def _place(pdf: Any, page: Any, height: float, placed: Sequence[tuple[bytes, Any]]) -> None:
    import pydyf

    resources = pdf.objects[int(page["Resources"].split()[0])]
    images = resources["XObject"]
    images = pdf.objects[int(images.split()[0])] if isinstance(images, bytes) else images
    before, after = pydyf.Stream([b"q"]), pydyf.Stream([b"Q"])
    for png, (left, top, right, bottom) in placed:
        image = _image(png)
        pdf.add_object(image)
        images[f"chart{image.number}"] = image.reference
        box = (right - left, 0, 0, bottom - top, left, height - bottom)
        after.push_state()
        after.set_matrix(*(_POINTS_PER_PIXEL * length for length in box))
        after.draw_x_object(f"chart{image.number}")
        after.pop_state()
    pdf.add_object(before)
    pdf.add_object(after)
    page["Contents"] = pydyf.Array([before.reference, page["Contents"], after.reference])


def _image(png: bytes) -> Any:
    """An 8-bit RGB or palette PNG's compressed rows are already what a PDF image holds."""
    import pydyf

    chunks: dict[bytes, bytes] = {}
    at = 8
    while at < len(png):
        size, kind = struct.unpack_from(">I4s", png, at)
        chunks[kind] = chunks.get(kind, b"") + png[at + 8 : at + 8 + size]
        at += size + 12
    width, height, bits = struct.unpack_from(">IIB", chunks[b"IHDR"])
    palette = chunks.get(b"PLTE")
    space = (
        f"[/Indexed /DeviceRGB {len(palette) // 3 - 1} <{palette.hex()}>]"
        if palette
        else "/DeviceRGB"
    )
    rows = {
        "Predictor": 15,
        "Colors": 1 if palette else 3,
        "Columns": width,
        "BitsPerComponent": bits,
    }
    about = {
        "Type": "/XObject",
        "Subtype": "/Image",
        "Width": width,
        "Height": height,
        "ColorSpace": space,
        "BitsPerComponent": bits,
        "Filter": "/FlateDecode",
        "DecodeParms": pydyf.Dictionary(rows),
    }
    return pydyf.Stream([chunks[b"IDAT"]], about)
