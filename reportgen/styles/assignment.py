"""The assignment style: hypotheses, method, assumptions, results and conclusion, in APA 7 form."""

from __future__ import annotations

from reportgen.document.formats import tally
from reportgen.document.model import Paragraph, Section
from reportgen.document.text import italic
from reportgen.styles.apa import apa
from reportgen.styles.parts import Parts, section
from reportgen.styles.preparation import preparation
from reportgen.styles.questions import Answer
from reportgen.topics import findings, hypotheses
from reportgen.topics.checks.overview import checks_reading, figures_for, meanings
from reportgen.topics.coefficients import final_coefficients
from reportgen.topics.columns import title_notes
from reportgen.topics.errors import errors_in_full, errors_sentence
from reportgen.topics.fit import fit_against_rules, fit_figure
from reportgen.topics.naming import glossary, noun
from reportgen.topics.phrases import R2, confidence_text, stepping_caveat
from reportgen.topics.steps import criteria_text
from reportgen.words import agree, count, joined, series

_VERBS = {
    "enter": "entered",
    "remove": "removed",
    "stepwise": "offered for stepwise selection",
    "forward": "offered for forward selection",
    "backward": "entered and then offered for backward elimination",
}
_GAP_RULES = {
    "listwise": "listwise deletion",
    "pairwise": "pairwise deletion",
    "mean": "mean substitution",
}


def assignment_sections(parts: Parts) -> list[Section]:
    analysis = parts.analysis
    finding = joined(parts.item.finding, errors_sentence(analysis, "These conclusions"))
    return [
        section("Summary", Paragraph(finding), glossary(analysis), parts.alarm()),
        section("Question and Hypotheses", *hypotheses.hypotheses(analysis)),
        _method(parts),
        *_assumptions(parts),
        _results(parts),
        _conclusion(parts),
    ]


def _method(parts: Parts) -> Section:
    analysis, spec, design = parts.analysis, parts.analysis.spec, parts.analysis.design
    blocks = [
        f"{series(map(analysis.term_title, terms), 10)} {agree(len(terms), 'was', 'were')} "
        f"{_VERBS[method]}"
        for method, terms in design.model.blocks
    ]
    entry = f"First, {'; then '.join(blocks)}." if blocks[1:] else f"{blocks[0]}."
    is_simple = len(design.columns) == 1
    if is_simple and not spec.stepped:
        entry = f"Its one predictor was {analysis.term_title(0)}."
    cases = f"{italic('N')}\xa0=\xa0{tally(analysis.size)} {noun(analysis, 'cases')}"
    if spec.frequency:
        cases += f" ({count(analysis.n, 'row')}, weighted by {spec.frequency})"
    if spec.data:
        cases += f" from {parts.study.dataset.source.name}"
    if spec.missing != "listwise" or any(
        entry.code in ("gap", "undecided") for entry in design.left_out
    ):
        cases += f", with missing values handled by {_GAP_RULES[spec.missing]}"
    method = f"{'simple' if is_simple else 'multiple'} linear regression"
    method += " through the origin, by " if spec.no_constant else ", by "
    method += (
        f"least squares, weighted by {spec.weights}" if spec.weights else "ordinary least squares"
    )
    if not analysis.asked.is_ordinary:
        method += f", with {errors_in_full(analysis)}"
    text = f"The analysis used {cases}. The method was {method}. {entry}"
    return section(
        "Data and Method",
        Paragraph(joined(text, criteria_text(analysis))),
        *preparation(parts, in_apa=True),
        parts.rows(),
        parts.notes(),
        apa(
            parts.tables["descriptives"],
            reading="Each variable was summarised over the cases used.",
        ),
        apa(parts.tables["correlations"], title="Pearson Correlations"),
    )


def _assumptions(parts: Parts) -> list[Section]:
    sections = [section("Assumptions", Paragraph(checks_reading(parts.analysis)))]
    for check in parts.item.checks:
        is_quiet = check.verdict in ("ok", "untestable")
        is_drawn = not (is_quiet and check.key in ("collinearity", "outliers", "influence"))
        figures = figures_for(check, parts.analysis, parts.cloud) if is_drawn else []
        opening, title = Paragraph(check.in_full), check.name.title()
        sections.append(section(title, opening, *figures, level=2, verdict=check.verdict))
    return sections


def _results(parts: Parts) -> Section:
    analysis, tables, final = parts.analysis, parts.tables, parts.analysis.final
    opening, tests = hypotheses.results_paragraph(analysis), hypotheses.hypothesis_tests(analysis)
    if not final.k:
        return section(
            "Results", opening, apa(tables.get("excluded"), "term", "beta_in", "t", "p"), tests
        )
    is_stepped, notes = len(analysis.stages) > 1, title_notes(analysis, ordinary=True)
    fit = ["r", "r2", "adj_r2", "se"]
    if is_stepped:
        fit += ["model", "r2_change", "f_change", "df1", "df2", "p_change"]
    shown = [
        "term",
        "b",
        "se",
        "ci_low",
        "ci_high",
        "beta",
        "t",
        "p",
        *(["vif"] if final.k > 1 else []),
    ]
    interval = dict.fromkeys(("ci_low", "ci_high"), f"{confidence_text(analysis)} CI")
    coefficients = final_coefficients(analysis, analysis.asked, *shown)
    needs_reading = analysis.design.response.is_bent or hypotheses.shared_columns(analysis)
    second_look, anova = hypotheses.second_look(analysis), tables["anova"]
    return section(
        "Results",
        opening,
        second_look,
        findings.equation(analysis),
        apa(tables["steps"], title="Steps of the Selection") if is_stepped else None,
        apa(tables["model_summary"], *fit, title="Fit of the Model",
            notes=notes if is_stepped else title_notes(analysis),
            reading=fit_against_rules(final.r2, R2) if final.constant else ""),
        apa(anova, "source", "ss", "df", "ms", "f", "p", title="Analysis of Variance", notes=notes,
            excerpt=range(len(anova) - 3, len(anova)), excerpt_note="",
            reading="The total variation divides into a part that the model accounts for and "
            "a residual."),
        apa(coefficients, groups=interval, title="Regression Coefficients"),
        apa(tables.get("robust_coefficients")) if second_look else None,
        apa(tables.get("effects"), numbered=True) if needs_reading else None,
        apa(tables.get("factor_tests")),
        *Answer(parts).in_apa(),
        tests,
        fit_figure(analysis, parts.cloud),
        apa(tables["jackknife"], reading="Each case was also predicted from a fit without it."),
        apa(tables.get("cross_validation"),
            reading="The selection was repeated on parts of the data, and tested on the rest."),
        apa(tables.get("predictions")),
        apa(tables.get("prediction_total")),
    )  # fmt: skip


def _conclusion(parts: Parts) -> Section:
    limits = joined(
        meanings(parts.item.graded("problem", "caution")),
        stepping_caveat(parts.analysis),
        "A regression describes association; it does not by itself show cause.",
    )
    answer = joined(hypotheses.decision(parts.analysis), parts.item.finding)
    return section("Conclusion", Paragraph(answer), Paragraph(limits))
