"""A report's pictures, page and PDF, each made in a helper where that is faster or safer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from reportgen.document.model import Report
from reportgen.document.pagination import paginated
from reportgen.document.setting import pdf_setting, word_setting
from reportgen.output.worker import Helpers, Stopped
from reportgen.render.allowance import allowance_for, template_fault
from reportgen.render.chart import render_charts
from reportgen.render.pdf import render_pdf

T = TypeVar("T")


class Pages:
    """Whatever a `template` folder shapes runs within an allowance."""

    def __init__(
        self, helpers: Helpers, report: Report, template: Path | None, formats: Sequence[str]
    ) -> None:
        self._helpers, self._report, self._template = helpers, report, template
        settings = {"pdf": pdf_setting, "docx": word_setting}
        self._paged = {
            kind: paginated(report, settings[kind]) for kind in settings.keys() & formats
        }
        reports = [report] * ("html" in formats) + [own.report for own in self._paged.values()]
        # Formats share each chart that none of them had to resize.
        self._charts = {id(own.chart): own.chart for each in reports for own in each.figures()}
        self._drawn = helpers["charts"].start(partial(render_charts, list(self._charts.values())))

    def _pictures(self, report: Report) -> list[bytes]:
        drawn = dict(zip(self._charts, self._drawn(), strict=True))
        return [drawn[id(figure.chart)] for figure in report.figures()]

    def html(self) -> bytes:
        page = self._page(self._report, self._pictures(self._report))
        return page.encode(errors="replace")

    def docx(self) -> bytes:
        from reportgen.render.docx.document import render_docx  # before the wait for the pictures

        report, pages = self._paged["docx"]
        return render_docx(report, self._pictures(report), pages)

    def start_pdf(self) -> Callable[[], bytes]:
        """The layout starts before the charts. Gives a function that waits for the PDF."""
        pictures: Future[list[bytes]] = Future()
        report = self._paged["pdf"].report
        try:
            page = self._page(report, None)
            call = partial(render_pdf, page, archival=report.style == "audit")
            wait = self._start("pdf", call, pictures)
            pictures.set_result(self._pictures(report))
        finally:
            pictures.cancel()  # after a failure, nothing must go on waiting for them
        return wait

    def _page(self, report: Report, pictures: list[bytes] | None) -> str:
        from reportgen.render.html import render_html

        return self._start("template", partial(render_html, report, pictures, self._template))()

    def _start(
        self, job: str, call: Callable[..., T], late: Future[Any] | None = None
    ) -> Callable[[], T]:
        if not (template := self._template):
            return self._helpers[job].start(call, late)
        wait = self._helpers[job].start(call, late, allowance_for(self._report))

        def result() -> T:
            try:
                return wait()
            except Stopped as cause:
                raise template_fault(template, str(cause)) from None

        return result
