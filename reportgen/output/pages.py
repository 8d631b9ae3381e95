"""A report's pictures, page and PDF, each made in a helper where that is faster or safer."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from reportgen.output.worker import Helpers, Stopped
from reportgen.render.allowance import allowance_for, template_fault
from reportgen.render.chart import render_charts
from reportgen.render.pdf import render_pdf
from reportgen.render.pdf.pictures import without_palette

T = TypeVar("T")


class Pages:
    """Whatever a `template` folder shapes runs within an allowance."""

    def __init__(self, helpers: Helpers, report: Any, template: Path | None) -> None:
        self._helpers, self._report, self._template = helpers, report, template
        charts = [figure.chart for figure in report.figures()]
        self.pictures = helpers["charts"].start(partial(render_charts, charts))

    def html(self) -> bytes:
        return self._page("screen", self.pictures()).encode(errors="replace")

    def start_pdf(self) -> Callable[[], bytes]:
        """The layout starts before the charts. Gives a function that waits for the PDF."""
        pictures: Future[list[bytes]] = Future()
        try:
            wait = self._start("pdf", partial(render_pdf, self._page("print", None)), pictures)
            pictures.set_result(list(map(without_palette, self.pictures())))
        finally:
            pictures.cancel()  # after a failure, nothing must go on waiting for them
        return wait

    def _page(self, job: str, pictures: list[bytes] | None) -> str:
        from reportgen.render.html import render_html

        return self._start(job, partial(render_html, self._report, pictures, self._template))()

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
