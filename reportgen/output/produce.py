"""Making the bytes of each format, with the slow parts side by side."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from reportgen.errors import SetupError
from reportgen.output.worker import Task, helpers_for

if TYPE_CHECKING:
    from reportgen.content.results import Results


class Product(NamedTuple):
    """The bytes by format, and the reason if the PDF could not be made."""

    files: dict[str, bytes]
    failure: SetupError | None


def produce(results: Results, formats: Sequence[str]) -> Product:
    with helpers_for(formats) as tasks:
        return produce_with(tasks, results, formats)


def produce_with(
    tasks: Mapping[str, Task],
    results: Results,
    formats: Sequence[str],
    say: Callable[[str], None] = lambda text: None,
) -> Product:
    """Each format's libraries are imported only when it is asked for."""
    template, files, failure = results.study.spec.template, {}, None
    if tasks:
        from reportgen.content.styles import build_report

        say("Writing the report")
        report = build_report(results)
        tasks["charts"].start([figure.chart for figure in report.figures()])
        from reportgen.render.html import PICTURE_ANCHOR, render_html
    if "pdf" in formats:
        tasks["pdf"].start(render_html(report, None, template), PICTURE_ANCHOR)
    if "xlsx" in formats:
        from reportgen.content.workbook import build_workbook
        from reportgen.render.xlsx.book import render_xlsx

        say("Writing the workbook")
        files["xlsx"] = render_xlsx(build_workbook(results))
    if "json" in formats:
        from reportgen.content.record import record_of
        from reportgen.render.json import render_json

        files["json"] = render_json(record_of(results))
    if "docx" in formats:
        from reportgen.render.docx.document import render_docx
    pictures = tasks["charts"].finish() if tasks else []
    if "html" in formats:
        files["html"] = render_html(report, pictures, template).encode(errors="replace")
    if "docx" in formats:
        files["docx"] = render_docx(report, pictures)
    if "pdf" in formats:
        say("Typesetting the PDF")
        try:
            files["pdf"] = tasks["pdf"].finish(pictures)
        except SetupError as error:
            failure = error
    return Product({kind: files[kind] for kind in formats if kind in files}, failure)
