"""The assignment style: a student's paper in APA 7, with the diagnostics in an appendix."""

from __future__ import annotations

from dataclasses import replace

from reportgen.document.model import Block, Paragraph, Section
from reportgen.styles.apa import apa
from reportgen.styles.parts import Parts, section, shortened
from reportgen.styles.preparation import preparation
from reportgen.styles.questions import Answer
from reportgen.topics import findings, hypotheses, writeup
from reportgen.topics.checks.overview import assumptions_sentence, figures_for, meanings
from reportgen.topics.coefficients import final_coefficients
from reportgen.topics.columns import title_notes
from reportgen.topics.errors import errors_sentence
from reportgen.topics.fit import fit_figure
from reportgen.topics.mediation import CAUSAL_ORDER, paths_sentence
from reportgen.topics.method import method_text, sample_text
from reportgen.topics.naming import glossary
from reportgen.topics.phrases import confidence_text, stepping_caveat
from reportgen.topics.sample import correlation_triangle, sample_table
from reportgen.topics.steps import criteria_text
from reportgen.topics.validation import validation_in_apa
from reportgen.topics.worked import worked_calculation
from reportgen.words import joined, sentence

_MOST_NOTES = 4


def assignment_sections(parts: Parts) -> list[Section]:
    """The last is the conclusion."""
    analysis = parts.item.linear
    weights, answer = analysis.spec.weights, Answer(parts)
    estimator = f"least squares, weighted by {weights}" if weights else "ordinary least squares"
    fitting = method_text(analysis, "linear regression", estimator)
    return [
        abstract(parts),
        section("Research Question", *hypotheses.hypotheses(analysis)),
        method(parts, joined(fitting, criteria_text(analysis))),
        *preliminaries(parts),
        answer.mediation_in_apa(),
        section("Regression", *_regression(parts), level=2),
        *answer.in_apa(),
        conclusion(parts),
    ]


def abstract(parts: Parts) -> Section:
    finding = joined(parts.item.finding, errors_sentence(parts.analysis, "These conclusions"))
    return section("Summary", Paragraph(finding), Paragraph(parts.item.doubts))


def method(parts: Parts, fitting: str) -> Section:
    analysis = parts.analysis
    warnings = [notice.text for notice in parts.notices if notice.warning][:_MOST_NOTES]
    sample, made = joined(sample_text(analysis), glossary(analysis).text), preparation(parts, True)
    fitting = joined(fitting, *warnings)
    if any(block and getattr(block, "text", True) for block in made):
        return section("Method", Paragraph(sample), *made, Paragraph(fitting))
    return section("Method", Paragraph(joined(sample, fitting)))


def preliminaries(parts: Parts) -> list[Section]:
    """The start of the results."""
    analysis = parts.analysis
    described = sample_table(analysis), correlation_triangle(analysis)
    reading = parts.tables["correlations"].reading
    doubts = meanings(parts.item.graded("problem", "caution"))
    return [
        section("Results", described[0], replace(described[1], reading=reading)),
        section("Assumptions", Paragraph(joined(assumptions_sentence(analysis), doubts)), level=2),
    ]


def _regression(parts: Parts) -> list[Block | None]:
    analysis, tables, final = parts.item.linear, parts.tables, parts.item.linear.final
    if not final.k:
        excluded = apa(tables.get("excluded"), "term", "beta_in", "t", "p")
        return [writeup.model_paragraph(analysis), excluded]
    shown = (
        "term",
        "b",
        "se",
        "ci_low",
        "ci_high",
        "beta",
        "t",
        "p",
        *["sr2", "vif"] * (final.k > 1),
    )
    coefficients = apa(
        final_coefficients(analysis, analysis.asked, *shown),
        groups=dict.fromkeys(("ci_low", "ci_high"), f"{confidence_text(analysis)} CI"),
        title=f"Coefficients of the {'Final ' * bool(analysis.stages[1:])}Model",
        reading="",
    )
    second_look, is_lone = writeup.second_look(analysis), analysis.lone_predictor is not None
    return [
        *(
            ()
            if analysis.mediation
            else (writeup.steps_paragraph(analysis), writeup.hierarchy_table(analysis))
        ),
        writeup.model_paragraph(analysis),
        *(() if final.perfect or analysis.mediation else writeup.slope_paragraphs(analysis)),
        coefficients,
        apa(tables.get("factor_tests"), "term", "f", "df1", "df2", "p", "robust_f", "robust_p"),
        second_look,
        Paragraph(validation_in_apa(analysis)),
        fit_figure(analysis, parts.cloud) if is_lone else None,
    ]


def conclusion(parts: Parts) -> Section:
    analysis = parts.analysis
    answer = joined(hypotheses.decision(analysis), hypotheses.directions(analysis))
    caveat = "A regression describes association; it does not by itself show cause."
    if analysis.mediation:
        answer = joined(hypotheses.decision(analysis), sentence(paths_sentence(analysis.mediation)))
        caveat = CAUSAL_ORDER
    limits = joined(
        parts.item.doubts,
        stepping_caveat(analysis),
        caveat,
    )
    return section("Conclusion", Paragraph(answer), Paragraph(limits))


def diagnostics(parts: Parts, whose: str, basis: str, drawn: tuple[str, ...]) -> list[Section]:
    """The checks that are `drawn` have a figure even if they pass."""
    analysis = parts.analysis
    notes = [notice.text for notice in parts.notices if notice.topic == "reading"]
    opening = Paragraph(f"Each assumption was checked {basis}.")
    checks = []
    for check in parts.item.checks:
        is_quiet = check.verdict in ("ok", "untestable")
        is_drawn = not is_quiet or check.key in drawn
        figures = figures_for(check, analysis, parts.cloud) if is_drawn else []
        blocks: list[Block] = [Paragraph(check.in_full), *figures[: 1 if is_quiet else None]]
        checks.append(section(check.name.title(), *blocks, level=2))
    return [
        section(f"Diagnostics{whose}", opening, appendix=True),
        *checks,
        section("Reading the Data", shortened(notes, 3 * _MOST_NOTES), level=2),
    ]


def appendices(parts: Parts, whose: str) -> list[Section]:
    analysis, tables = parts.item.linear, parts.tables
    anova, is_second = tables["anova"], bool(analysis.inference.errors.prompted_by)
    calculation: list[Block | None] = [
        findings.equation(analysis),
        apa(anova, "source", "ss", "df", "ms", "f", "p", title="Analysis of Variance",
            notes=title_notes(analysis, ordinary=True), excerpt=range(len(anova) - 3, len(anova)),
            excerpt_note="", reading="The total variation divides into a part that the model "
            "accounts for and a residual."),
        hypotheses.hypothesis_tests(analysis),
        apa(tables.get("robust_coefficients")) if is_second else None,
        *worked_calculation(analysis),
    ]  # fmt: skip
    return [
        *diagnostics(
            parts, whose, "on the residuals of the final model", ("independence", "normality")
        ),
        section(f"Worked Calculation{whose}", *calculation, appendix=True),
    ]
