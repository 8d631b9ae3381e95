"""The assignment style: hypotheses, method, assumptions, results and conclusion, in APA 7 form."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from reportgen.analysis.result import Analysis
from reportgen.content import check_figures, findings, model_figures
from reportgen.content.apa import AMOUNT, apa
from reportgen.content.check_wording import BOUND, ZONES
from reportgen.content.model_tables import criteria_text, fit_against_rules
from reportgen.content.phrases import (
    R2,
    STATISTIC,
    STEPPING_CAVEAT,
    equals,
    f_text,
    fitted_label,
    level,
    p_text,
    percent,
    predictor_labels,
)
from reportgen.content.sections import Sections, meanings, section
from reportgen.document.formats import SHARE, Format
from reportgen.document.model import Bullets, Column, Paragraph, Section, Table
from reportgen.document.text import italic, sub
from reportgen.stats import distributions as tails
from reportgen.words import count, series

H0, H1 = italic("H") + sub("0"), italic("H") + sub("1")
_MOST_IN_PROSE = 8


def _question(analysis: Analysis) -> Section:
    y, offered = (
        fitted_label(analysis),
        predictor_labels(analysis, range(len(analysis.design.columns))),
    )
    if len(analysis.design.columns) == 1:
        hypotheses = [
            f"{H0}: the slope is zero; {y} has no linear relationship with {offered[0]}.",
            f"{H1}: the slope is not zero.",
        ]
    else:
        hypotheses = [
            f"{H0}: every slope is zero; {y} has no linear relationship with the predictors.",
            f"{H1}: at least one slope is not zero.",
        ]
    tested = "Each slope is also tested against zero. " * (len(analysis.design.columns) > 1)
    return section(
        "Question and Hypotheses",
        Paragraph(f"How well can {y} be predicted from {series(offered, 12)}?"),
        Bullets(hypotheses),
        Paragraph(f"{tested}The significance level is α\xa0=\xa0{level(analysis.spec.alpha)}."),
    )


def _method(parts: Sections) -> Section:
    analysis, tables, spec = parts.analysis, parts.tables, parts.analysis.spec
    verbs = {
        "enter": "entered",
        "remove": "removed",
        "stepwise": "offered for stepwise selection",
        "forward": "offered for forward selection",
        "backward": "entered and then offered for backward elimination",
    }
    blocks = [
        f"{series(map(analysis.term_name, terms), 10)} {'was' if len(terms) == 1 else 'were'} "
        f"{verbs[method]}"
        for method, terms in analysis.design.model.blocks
    ]
    entry = f"{'First, ' * bool(blocks[1:])}{'; then '.join(blocks)}."
    if len(analysis.design.columns) == 1 and not analysis.stepped:
        entry = f"Its one predictor was {analysis.term_name(0)}."
    gaps = {
        "listwise": "listwise deletion",
        "pairwise": "pairwise deletion",
        "mean": "mean substitution",
    }
    fitting = (
        f"least squares, weighted by {spec.weights}" if spec.weights else "ordinary least squares"
    )
    origin = f" from {parts.study.dataset.source.name}" * bool(spec.data)
    has_gaps = any(entry.code == "gap" for entry in analysis.design.left_out)
    handled = f", with missing values handled by {gaps[spec.missing]}" * (
        has_gaps or spec.missing != "listwise"
    )
    kind = "simple" if len(analysis.design.columns) == 1 else "multiple"
    text = (
        f"The analysis used {italic('N')}\xa0=\xa0{analysis.n:,} cases{origin}{handled}. "
        f"The method was {kind} linear regression{' through the origin' * spec.no_constant}, by "
        f"{fitting}. "
        f"{entry} {criteria_text(analysis)}"
    )
    return section(
        "Data and Method",
        Paragraph(text.strip()),
        *parts.data_notes(),
        apa(tables["descriptives"], reading="Each variable was summarised over the cases used."),
        apa(tables["correlations"], title="Pearson Correlations"),
    )


def _assumptions(parts: Sections) -> list[Section]:
    sections = [section("Assumptions", Paragraph(parts.tables["checks"].reading))]
    for check in parts.checks:
        figures = check_figures.figures_for(check.key, parts.cloud)
        if check.key in ("collinearity", "outliers", "influence") and check.verdict in (
            "ok",
            "untestable",
        ):
            figures = []
        text = (
            check.evidence
            if check.verdict == "untestable"
            else f"{check.evidence} {check.meaning} {check.advice}".strip()
        )
        sections.append(
            section(check.name.title(), Paragraph(text), *figures, level=2, verdict=check.verdict)
        )
    return sections


def _shared_columns(analysis: Analysis) -> list[str]:
    """The columns that stand in more than one term of the final model."""
    terms = analysis.design.model.terms
    uses = Counter(column for term in analysis.steps[-1].terms for column in terms[term].columns)
    return [column for column, times in uses.items() if times > 1]


def _claim(analysis: Analysis, slope: int) -> str:
    """What one coefficient's test says, in words that suit its kind of term."""
    fit, i = analysis.fit, slope + analysis.fit.constant
    column, is_clear = analysis.design.columns[fit.columns[slope]], fit.p[i] < analysis.spec.alpha
    (coding, at), *others = column.parts
    if others or coding.piece.column in _shared_columns(analysis):
        return f"The coefficient of {column.name} was {'not ' * (not is_clear)}significant"
    if at is not None:
        way = (
            f"significantly {'higher' if fit.b[i] > 0 else 'lower'} than"
            if is_clear
            else "not significantly different from"
        )
        return f"For {coding.label}, {coding.levels[at]} was {way} {coding.levels[0]}"
    name = coding.piece._replace(column=coding.label).name
    if not is_clear:
        return f"{name} was not a significant predictor"
    return f"{name} was a significant {'positive' if fit.b[i] > 0 else 'negative'} predictor"


def results_paragraph(analysis: Analysis) -> str:
    fit, spec, y = analysis.fit, analysis.spec, fitted_label(analysis)
    if not fit.k:
        return f"No predictor was retained, so the final model of {y} has no slope to test."
    if fit.perfect:
        return f"The model fitted {y} exactly, {R2}\xa0=\xa01, so no significance test is defined."
    text = (
        f"The {'final ' * (len(analysis.steps) > 1)}model was "
        f"{'not ' * (not fit.test.p < spec.alpha)}statistically significant, "
        f"{f_text(fit.test)}, {equals(R2, fit.r2, _share(fit.r2))}, adjusted "
        f"{equals(R2, fit.adjusted_r2, _share(fit.adjusted_r2))}, "
        f"and accounted for {percent(fit.r2)} of the variation in "
        f"{y}{'' if fit.constant else ' about zero'}."
    )
    low, high = fit.interval(spec.confidence)
    t = f"{italic('t')}({fit.df:,})"
    ranked = np.argsort(-np.abs(fit.t[fit.constant :]), kind="stable")
    for slope in ranked[:_MOST_IN_PROSE].tolist():
        i = slope + fit.constant
        text += (
            f" {_claim(analysis, slope)}, {equals(italic('B'), fit.b[i], AMOUNT)}, "
            f"{spec.confidence:g}%\xa0CI "
            f"[{AMOUNT.show(low[i])},\xa0{AMOUNT.show(high[i])}], "
            f"{equals('β', fit.beta[slope])}, "
            f"{equals(t, fit.t[i])}, {p_text(fit.p[i])}."
        )
    if rest := len(ranked[_MOST_IN_PROSE:]):
        text += f" The table of coefficients gives the other {count(rest, 'predictor')}."
    if shared := _shared_columns(analysis):
        text += (
            f" Terms that share {series(shared, joint='or')} must be read together, not one by one."
        )
    if not fit.test.p < spec.alpha and (fit.p[fit.constant :] < spec.alpha).any():
        text += (
            f" As the model as a whole was not significant, a single small {italic('p')} may "
            "be chance."
        )
    return text + f" {STEPPING_CAVEAT}" * analysis.stepped


def _share(value: float) -> Format:
    return Format("fixed", 4) if value > 0.995 else SHARE


def hypothesis_tests(analysis: Analysis) -> Table | None:
    fit, found, alpha = analysis.fit, analysis.diagnosis, analysis.spec.alpha
    f, t = italic("F"), italic("t")
    rows = []

    def add(name: str, null: str, other: str, statistic: str, critical: str, p: float) -> None:
        if not math.isnan(p):
            statistic = statistic.replace("\xa0=", " =")
            rows.append(
                (
                    name,
                    null,
                    other,
                    statistic,
                    critical,
                    p,
                    f"{'Reject' if p < alpha else 'Do not reject'} {H0}",
                )
            )

    if fit.k:
        critical = STATISTIC.show(tails.f_critical(alpha, fit.k, fit.df))
        add(
            "Model",
            "All slopes = 0",
            "Some slope ≠ 0",
            equals(f"{f}({fit.k},\xa0{fit.df})", fit.test.f),
            critical,
            fit.test.p,
        )
    critical = f"±{STATISTIC.show(tails.t_critical(alpha, fit.df))}"
    for i, name in list(enumerate(analysis.coefficient_names()))[fit.constant :][:30]:
        add(name, "Slope = 0", "Slope ≠ 0", equals(f"{t}({fit.df})", fit.t[i]), critical, fit.p[i])
    if test := found.reset:
        critical = STATISTIC.show(tails.f_critical(alpha, *test.df))
        add(
            "RESET",
            "Linear",
            "Curved",
            equals(f"{f}({test.df[0]},\xa0{test.df[1]})", test.value),
            critical,
            test.p,
        )
    for name, test, null, other in (
        ("Breusch-Pagan", found.spread and found.spread[0], "Equal variance", "Unequal"),
        ("Jarque-Bera", found.normality, "Normal errors", "Not normal"),
    ):
        if test and test.df:
            add(
                name,
                null,
                other,
                equals(f"χ²({test.df[0]})", test.value),
                STATISTIC.show(tails.chi2_critical(alpha, test.df[0])),
                test.p,
            )
        elif test:
            add(
                "Shapiro-Wilk",
                null,
                other,
                equals(italic("W"), test.value, Format("fixed", 3)),
                f"By {italic('p')}",
                test.p,
            )
    serial, reading = found.durbin_watson, "Each null hypothesis is rejected when its p is below α."
    bounds = (
        f"{BOUND.show(serial.lower)}, {BOUND.show(serial.upper)}"
        if serial.zone is not None
        else f"By {italic('p')}"
    )
    add(
        "Durbin-Watson",
        "Independent errors",
        "Autocorrelated",
        equals(italic("d"), serial.d, BOUND),
        bounds,
        serial.p,
    )
    if serial.zone is not None:
        reading += (
            " The critical values for Durbin-Watson are the one-sided bounds, by which the "
            f"result is: {ZONES[serial.zone]}."
        )
    if not rows:
        return None
    titles = ("Test", H0, H1, "Statistic", "Critical Value", italic("p"), "Decision")
    columns = [
        Column(
            f"column_{i}", title, values, Format("p", 3) if i == 5 else Format("text"), stub=not i
        )
        for i, (title, values) in enumerate(zip(titles, zip(*rows, strict=True), strict=True))
    ]
    return Table(
        "hypothesis_tests", "Hypothesis Tests", columns, reading.replace(" p ", f" {italic('p')} ")
    )


def _results(parts: Sections) -> Section:
    analysis, tables, fit = parts.analysis, parts.tables, parts.analysis.fit
    opening = Paragraph(results_paragraph(analysis))
    if not fit.k:
        shown = ("term", "beta_in", "t", "p")
        return section(
            "Results", opening, apa(tables.get("excluded"), *shown), hypothesis_tests(analysis)
        )
    several = len(analysis.steps) > 1
    changes = ["model", "r2_change", "f_change", "df1", "df2", "p_change"] * several
    anova = replace(
        tables["anova"],
        excerpt=range(len(tables["anova"]) - 3, len(tables["anova"])),
        excerpt_note="",
    )
    shown_too = ("ci_low", "ci_high", "beta", "t", "p", *["vif"] * (fit.k > 1))
    needs_reading = analysis.design.response.is_bent or bool(_shared_columns(analysis))
    effects = tables.get("effects") if needs_reading else None
    return section(
        "Results",
        opening,
        Paragraph(findings.equation(analysis), "equation"),
        apa(tables["steps"], title="Steps of the Selection") if several else None,
        apa(
            tables["model_summary"],
            "r",
            "r2",
            "adj_r2",
            "se",
            *changes,
            title="Fit of the Model",
            reading=fit_against_rules(fit.r2, R2) * fit.constant,
        ),
        apa(
            anova,
            "source",
            "ss",
            "df",
            "ms",
            "f",
            "p",
            title="Analysis of Variance",
            reading="The total variation divides into a part that the model accounts for and "
            "a residual.",
        ),
        apa(
            parts.final_coefficients("term", "b", "se", *shown_too), title="Regression Coefficients"
        ),
        apa(effects and replace(effects, numbered=True)),
        apa(tables.get("factor_tests")),
        apa(tables.get("robust_coefficients")),
        hypothesis_tests(analysis),
        model_figures.fit_figure(parts.cloud),
        apa(tables["jackknife"], reading="Each case was also predicted from a fit without it."),
        apa(
            tables.get("cross_validation"),
            reading="The selection was repeated on parts of the data, and tested on the rest.",
        ),
        apa(tables.get("predictions")),
        apa(tables.get("prediction_total")),
    )


def _conclusion(parts: Sections) -> Section:
    analysis = parts.analysis
    p, decision = analysis.fit.test.p, ""
    if not analysis.fit.perfect and (analysis.fit.k or analysis.stepped):
        decision = (
            f"The null hypothesis is {'rejected' if p < analysis.spec.alpha else 'not rejected'}. "
        )
    limits = [meanings(parts.graded("problem") + parts.graded("caution"))]
    limits += [STEPPING_CAVEAT] * (analysis.stepped and analysis.fit.k > 0)
    limits.append("A regression describes association; it does not by itself show cause.")
    return section(
        "Conclusion", Paragraph(decision + parts.item.finding), Paragraph(" ".join(limits).strip())
    )


def assignment_sections(parts: Sections) -> list[Section]:
    summary = section("Summary", Paragraph(parts.item.finding), parts.alarm())
    question = _question(parts.analysis)
    return [
        summary,
        question,
        _method(parts),
        *_assumptions(parts),
        _results(parts),
        _conclusion(parts),
    ]
