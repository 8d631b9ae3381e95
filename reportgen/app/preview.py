"""The report for the screen: the real page, whose charts are drawn as the browser asks for them."""

from __future__ import annotations

import secrets
from functools import cache, cached_property

import jinja2

from reportgen.app.advice import Advice, advice_of
from reportgen.document.text import plain
from reportgen.output.produce import produce
from reportgen.progress import announce
from reportgen.render.chart import render_charts
from reportgen.render.context import context_of
from reportgen.render.html import PAGE, builtin_loader, environment
from reportgen.styles.report import build_report
from reportgen.topics.results import Results


@cache
def _page() -> jinja2.Template:
    return environment(jinja2.Environment, builtin_loader()).get_template(PAGE)


class Preview:
    """`shows` stands for its options. `key` tells it from every other report, in addresses."""

    def __init__(self, results: Results, shows: str) -> None:
        self.results, self.shows, self.key = results, shows, secrets.token_hex(6)
        announce("Writing the report")
        report = build_report(results)
        self._charts = [figure.chart for figure in report.figures()]
        if results.study.spec.template:  # it must run within its allowance
            self.page = produce(results, ["html"]).files["html"].decode()
            return
        context = context_of(report, [b""] * len(self._charts))
        blocks = (placed for section in context["sections"] for placed in section["blocks"])
        for at, placed in enumerate(placed for placed in blocks if placed.picture):
            chart = placed.block.chart  # by its shape, the page keeps room for it
            placed.picture = f"picture/{self.key}/{at}#{chart.width}/{chart.height}"
        self.page = _page().render(context)

    @property
    def finding(self) -> str:
        return plain(self.results.analyses[0].finding)

    @cached_property
    def advice(self) -> list[Advice]:
        return advice_of(self.results)

    def picture(self, at: int) -> bytes:
        return render_charts([self._charts[at]])[0]
