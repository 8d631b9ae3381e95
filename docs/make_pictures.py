"""Remake the pictures of the README and the guides. Needs pdftoppm, LibreOffice and Chromium."""

import io
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import openpyxl
from PIL import Image, ImageOps

import reportgen

DOCS = Path(__file__).resolve().parent


def first_page(pdf: Path, name: str, dpi: int, crop: bool) -> None:
    subprocess.run(
        ["pdftoppm", "-png", "-singlefile", "-r", str(dpi), pdf, pdf.stem],
        cwd=pdf.parent,
        check=True,
    )
    page = Image.open(pdf.with_suffix(".png")).convert("RGB")
    if crop:
        page = ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 16, "white")
    ImageOps.expand(page, 1, "#cbd2d9").quantize(128).save(DOCS / "pictures" / name, optimize=True)


def the_app(folder: Path) -> None:
    sys.path.insert(0, str(DOCS.parent / "tests"))
    from app_driver import Page, running

    with running(folder / "home") as server, Page(folder) as page:
        page.resize(1340, 776, scale=1.25)
        page.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        page.get(server.address)
        page.press("#example-exams", "#step-model")
        page.until(lambda: page.inside("return [...d.images].every(i => i.complete)"))
        page.until(lambda: page.inside("return d.fonts.status == 'loaded'"))
        shot = Image.open(io.BytesIO(page.get_screenshot_as_png())).convert("RGB")
    framed = ImageOps.expand(shot, 1, "#cbd2d9").quantize(256, Image.Quantize.MAXCOVERAGE)
    framed.save(DOCS / "pictures" / "app.png", optimize=True)


def two_pages(folder: Path, guide: str, word: str, shown: tuple[int, int], name: str) -> None:
    """Of the report from the guide's first command that has this word."""
    lines = (DOCS / guide).read_text(encoding="utf-8").splitlines()
    command = shlex.split(next(line for line in lines if word in line))
    run = [sys.executable, "-m", *command[:-1], str(folder / name)]
    subprocess.run(run, cwd=DOCS.parent, check=True, capture_output=True)
    subprocess.run(
        ["pdftoppm", "-png", "-r", "70", "report.pdf", "p"], cwd=folder / name, check=True
    )
    pages = sorted((folder / name).glob("p-*.png"))
    left, right = (ImageOps.expand(Image.open(pages[at]), 1, "#cbd2d9") for at in shown)
    both = Image.new("RGB", (2 * left.width + 12, left.height), "white")
    both.paste(left)
    both.paste(right, (left.width + 12, 0))
    both.quantize(256, Image.Quantize.MAXCOVERAGE).save(
        DOCS / "pictures" / f"{name}.png", optimize=True
    )


def main() -> None:
    result = reportgen.analyze(
        DOCS.parent / "examples" / "study.csv",
        y="Exam score",
        blocks=[
            ("enter", ["Programme"]),
            ("stepwise", ["Study hours", "Sleep hours", "Stress", "Age"]),
        ],
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        the_app(folder)
        two_pages(folder, "assignment.md", "--author", (2, 4), "paper")
        two_pages(folder, "audit.md", "--style audit", (0, 1), "audit")
        first_page(result.save(folder / "page.pdf"), "report.png", 90, crop=False)
        book = openpyxl.load_workbook(result.save(folder / "whole.xlsx"), rich_text=True)
        for name in set(book.sheetnames) - {"Coefficients"}:
            del book[name]
        book["Coefficients"].oddFooter.center.text = book["Coefficients"].oddFooter.right.text = (
            None
        )
        book["Coefficients"].oddFooter.left.text = None
        book.save(folder / "sheet.xlsx")
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        subprocess.run(
            ["soffice", profile, "--headless", "--convert-to", "pdf", "sheet.xlsx"],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        first_page(folder / "sheet.pdf", "workbook.png", 120, crop=True)


if __name__ == "__main__":
    main()
