"""Making the bytes of each format, with the slow parts side by side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from reportgen.errors import SetupError
from reportgen.output.worker import PAGED, Helpers, helpers_for
from reportgen.progress import announce

if TYPE_CHECKING:
    from reportgen.topics.results import Results


class Product(NamedTuple):
    """The bytes by format, and the reason if the PDF could not be made."""

    files: dict[str, bytes]
    failure: SetupError | None


def produce(results: Results, formats: Sequence[str]) -> Product:
    with helpers_for(formats, results.study.spec) as helpers:
        return produce_with(helpers, results, formats)


def produce_with(
    helpers: Helpers,
    results: Results,
    formats: Sequence[str],
) -> Product:
    """Each format's libraries are imported only when it is asked for."""
    files, failure = {}, None
    if PAGED & set(formats):
        from reportgen.output.pages import Pages
        from reportgen.styles.report import build_report

        announce("Writing the report")
        report = build_report(results)
        pages = Pages(helpers, report, results.study.spec.template, formats)
    if "pdf" in formats:
        typeset = pages.start_pdf()
    if "xlsx" in formats:
        from reportgen.render.xlsx.book import start_xlsx
        from reportgen.workbook import build_workbook

        announce("Writing the workbook")
        painted = start_xlsx(build_workbook(results), helpers["xlsx"].start)
    if "json" in formats:
        from reportgen.output.record import record_of
        from reportgen.render.json import render_json

        files["json"] = render_json(record_of(results))
    if "docx" in formats:
        files["docx"] = pages.docx()
    if "html" in formats:
        files["html"] = pages.html()
    if "xlsx" in formats:
        files["xlsx"] = painted()
    if "pdf" in formats:
        announce("Typesetting the PDF")
        try:
            files["pdf"] = typeset()
        except SetupError as error:
            failure = error
    return Product({kind: files[kind] for kind in formats if kind in files}, failure)
