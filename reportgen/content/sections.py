"""The sections from which each style is put together."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reportgen.analysis.predictions import HELD_OUT
from reportgen.analysis.study import Study
from reportgen.content import check_figures, findings, model_figures
from reportgen.content.check_tables import checks_in
from reportgen.content.check_wording import Check
from reportgen.content.cloud import Cloud
from reportgen.content.coefficient_tables import changed_by_robust
from reportgen.content.columns import WIDEST_MATRIX
from reportgen.content.model_tables import variation_by_row
from reportgen.content.phrases import STEPPING_CAVEAT, elsewhere, percent, response_label
from reportgen.content.prediction_tables import tested_rows
from reportgen.content.results import Tabulated
from reportgen.document.formats import rounded
from reportgen.document.model import (
    Block,
    Bullets,
    Facts,
    Fields,
    Paragraph,
    Section,
    Table,
    Verdicts,
)
from reportgen.document.text import bold, code
from reportgen.names import tidy
from reportgen.request.command_text import command_for
from reportgen.version import VERSION
from reportgen.words import agree, count, series

_MOST_NOTICES = 40


def section(title: str, *blocks: Block | None, level: int = 1, verdict: str = "") -> Section:
    """A section of those blocks that exist and have something in them."""
    return Section(title, [b for b in blocks if b is not None and not _is_empty(b)], level, verdict)


def _is_empty(block: Block) -> bool:
    if isinstance(block, Table):
        return not len(block) or (block.excerpt is not None and not block.excerpt)
    return isinstance(block, Bullets) and not block.items


def own_text(title: str, text: str | None) -> Section:
    """The author's words, as paragraphs split at blank lines."""
    parts = (text or "").replace("\r\n", "\n").split("\n\n")
    return section(title, *(Paragraph(tidy(part)) for part in parts if tidy(part)))


def shortened(items: Iterable[str], most: int) -> Bullets:
    texts = list(dict.fromkeys(items))
    rest = len(texts) - most
    more = f"There are {rest} more notes. {elsewhere()}"
    return Bullets([*texts[:most], more] if rest > 1 else texts)


def meanings(checks: Iterable[Check]) -> str:
    """What the checks mean, without saying any sentence twice."""
    sentences = (
        part for check in checks for part in re.split(r"(?<=\.) (?=Without )", check.meaning)
    )
    return " ".join(dict.fromkeys(sentences))


class Sections:
    """The sections of one analysis. Unless it is `alone`, the study lists the reading notices."""

    def __init__(self, study: Study, item: Tabulated, alone: bool = True) -> None:
        self.study, self.item, self.analysis, self.tables = study, item, item.analysis, item.tables
        self.notices = [*(study.notices if alone else ()), *self.analysis.notices]
        self.cloud = Cloud(self.analysis)
        self.checks = checks_in(item.tables["checks"])

    def graded(self, verdict: str) -> list[Check]:
        """Normality comes last, since it is so often the mark of one of the other faults."""
        found = [check for check in self.checks if check.verdict == verdict]
        return sorted(found, key=lambda check: check.key == "normality")

    def alarm(self) -> Paragraph | None:
        """What must stand beside the finding."""
        problems, texts = self.graded("problem"), []
        if problems:
            names = series(check.name.lower() for check in problems)
            found = f"a problem with {names}"
            if self.analysis.spec.style == "summary":
                found = count(len(problems), "problem")
            texts.append(bold(f"Read this with care: the checks found {found}."))
            texts.append(meanings(problems[:2]))
        if changed := changed_by_robust(self.analysis):
            texts.append(f"With robust errors, the conclusion changes for {series(changed, 4)}.")
        return Paragraph(" ".join(texts), "warning") if texts else None

    def facts(self) -> Facts:
        analysis, fit = self.analysis, self.analysis.fit
        items = [(percent(fit.r2), "of the variation accounted for")]
        if math.isfinite(analysis.jackknife.mae):
            error = 0 if fit.perfect else analysis.jackknife.mae
            items.append((f"±{rounded(error)}", "average prediction error"))
        left_out = sum(len(rows) for _, _, rows in analysis.design.left_out)
        held_out = len(analysis.design.held_out)
        rows = [
            (len(analysis.design.used), "used"),
            *[(held_out, "kept for testing")] * bool(held_out),
        ]
        rows.append((left_out - held_out, "left out"))
        return Facts(items + [(f"{n:,}", f"{agree(n, 'row', 'rows')} {fate}") for n, fate in rows])

    def test_of_period(self) -> Paragraph | None:
        """What became of the rows that were tested against the model."""
        found = self.analysis.predictions
        if not found or np.isnan(found.difference).all():
            return None
        total = self.tables.get("prediction_total")
        return Paragraph(
            f"{tested_rows(self.analysis, found)} {total.reading if total else ''}".strip()
        )

    def verdicts(self) -> Verdicts:
        return Verdicts([(check.name, check.verdict) for check in self.checks])

    def caveats(self, most: int) -> list[str]:
        stepped = self.analysis.stepped and self.analysis.fit.k > 0
        warnings = [notice.text for notice in self.notices if notice.warning]
        return list(shortened([STEPPING_CAVEAT] * stepped + warnings, most).items)

    def overview(self) -> Section:
        """Page one."""
        figure = model_figures.fit_figure(self.cloud, 56)
        return section(
            "Finding",
            Paragraph(self.item.finding, "lead"),
            self.alarm(),
            self.test_of_period(),
            self.facts(),
            Paragraph(findings.equation(self.analysis), "equation"),
            self.tables.get("effects"),
            self.verdicts(),
            figure and replace(figure, numbered=False),
            *(Paragraph(text, "small") for text in self.caveats(2)),
        )

    def data_notes(self) -> list[Block]:
        texts = [notice.text for notice in self.notices]
        rows = self.tables["rows"]
        return [rows if len(rows) > 2 else Paragraph(rows.reading), shortened(texts, _MOST_NOTICES)]

    def data(self) -> Section:
        names = ("descriptives", "correlations", "correlations_p", "correlations_n")
        return section("The data", *self.data_notes(), *map(self.tables.get, names))

    def model(self) -> Section:
        tables, analysis = self.tables, self.analysis
        is_small = 1 < analysis.fit.k <= WIDEST_MATRIX
        return section(
            "The model",
            tables["steps"],
            model_figures.steps_figure(analysis),
            tables["model_summary"],
            tables["selection_criteria"],
            tables["anova"],
            variation_by_row(tables["variation"]),
            tables["coefficients"],
            model_figures.beta_figure(analysis),
            tables.get("factor_tests"),
            tables.get("robust_coefficients"),
            tables.get("excluded"),
            tables.get("coefficient_correlations") if is_small else None,
            tables.get("coefficient_covariances") if is_small else None,
            tables.get("collinearity"),
            self.casewise(),
            tables["residual_statistics"],
        )

    def casewise(self) -> Block | None:
        table = self.tables.get("casewise")
        return table if table is None or len(table) else Paragraph(table.reading)

    def assumptions(self) -> list[Section]:
        extra = {
            "independence": "durbin_watson",
            "outliers": "without_outlying",
            "influence": "without_influential",
        }
        sections = [section("Can the model be trusted?", Paragraph(self.tables["checks"].reading))]
        for check in self.checks:
            advice = f" {check.advice}" if check.advice else ""
            testable = check.verdict != "untestable"
            sections.append(
                section(
                    check.name,
                    Paragraph(
                        f"{check.evidence} {check.meaning}{advice}" if testable else check.evidence
                    ),
                    *check_figures.figures_for(check.key, self.cloud),
                    self.tables.get(extra.get(check.key, "")) if testable else None,
                    level=2,
                    verdict=check.verdict,
                )
            )
        return sections

    def validation(self) -> Section:
        names = ("jackknife", "cross_validation", "selection_frequency")
        return section("How well does it predict?", *map(self.tables.get, names))

    def predictions(self) -> Section:
        found = self.analysis.predictions
        return section(
            "Test of the held-out rows" if found and HELD_OUT in found.sources else "Predictions",
            self.tables.get("predictions"),
            model_figures.expectation_figure(self.analysis, found) if found else None,
            self.tables.get("prediction_total"),
        )

    def final_coefficients(self, *keys: str) -> Table:
        table = self.tables["coefficients"]
        final = range(len(table) - len(self.analysis.fit.b), len(table))
        return table.showing(*keys, excerpt=final, excerpt_note="")

    def brief(self) -> Section:
        """One of many groups."""
        shown = ("term", "b", "se", "beta", "t", "p", "ci_low", "ci_high", "vif")
        return section(
            self.item.name,
            Paragraph(
                f"{self.item.finding} {self.tables['rows'].reading} {self.tables['checks'].reading}"
            ),
            self.alarm(),
            replace(self.final_coefficients(*shown), reading=""),
            *(Paragraph(text, "small") for text in self.caveats(2)),
        )

    def trust(self) -> list[str]:
        """How far to trust the result, without jargon."""
        analysis, found = self.analysis, self.analysis.jackknife
        texts = []
        if math.isfinite(found.mae) and not analysis.fit.perfect:
            texts.append(
                f"When each row was held back and predicted from the others, the estimate of "
                f"{response_label(analysis)} missed by {rounded(found.mae)} on average."
            )
        if validation := analysis.cross_validation:
            share = percent(validation.r2) if validation.r2 > 0 else "none"
            texts.append(
                "On rows that had no part in choosing the predictors, the approach accounted for "
                f"{share} of the variation."
            )
        doubts = self.graded("problem")[2:] + self.graded("caution")
        passed = len(self.graded("ok"))
        made = len(self.checks) - len(self.graded("untestable"))
        texts.append(
            f"Of {len(self.checks)} standard checks, {made} could be made here, and the model "
            f"passed {passed}."
        )
        if made == len(self.checks):
            texts[-1] = f"The model passed {passed} of {made} standard checks."
        return texts + [check.meaning for check in doubts]


def source_fields(study: Study) -> Fields:
    source = study.dataset.source
    fields = [
        ("Data", source.name),
        ("Sheet", tidy(source.sheet)),
        ("SHA-256", source.sha256 and code(source.sha256)),
        ("Made with", f"reportgen {VERSION}"),
    ]
    if study.spec.data:
        command = command_for(study.spec) if len(study.specs) == 1 else ""
        is_short = 0 < len(command) < 500
        fields.append(
            ("To repeat", code(tidy(command) if is_short else "reportgen run analysis.toml"))
        )
    return Fields([(label, text) for label, text in fields if text])
