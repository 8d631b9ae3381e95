"""The hypotheses and their tests, written up in APA 7 form.

Errors that were asked for are the ones reported. Errors that a check chose are a second look,
after SPSS's ordinary ones.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

from reportgen.document.formats import SHARE, TEXT, Format, P
from reportgen.document.model import Bullets, Paragraph, Table
from reportgen.document.text import italic, sub
from reportgen.models.analysis import Analysis
from reportgen.models.inference import Inference
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.records import Coefficient, Test
from reportgen.topics.checks.independence import BOUND, ZONES
from reportgen.topics.checks.normality import name_of
from reportgen.topics.columns import Field, table
from reportgen.topics.errors import errors_in_full, errors_name, unjudged_sentence
from reportgen.topics.phrases import (
    APA_AMOUNT,
    R2,
    STATISTIC,
    confidence_text,
    equals,
    fitted_label,
    level,
    p_text,
    percent,
    predictor_labels,
    result_text,
    statistic_text,
    stepping_caveat,
)
from reportgen.words import count, joined, series

H0, H1 = italic("H") + sub("0"), italic("H") + sub("1")
_MOST_IN_PROSE, _MOST_IN_TABLE = 8, 30
_FAULTS = {"independence": "were not independent", "equal_variance": "did not have equal variance"}


def hypotheses(analysis: Analysis) -> list[Paragraph | Bullets]:
    size, y = len(analysis.design.columns), fitted_label(analysis)
    offered = predictor_labels(analysis, range(size))
    null, other = (
        f"the slope is zero; {y} has no linear relationship with {offered[0]}",
        "the slope",
    )
    if size > 1:
        null = f"every slope is zero; {y} has no linear relationship with the predictors"
        other = "at least one slope"
    significance = f"The significance level is α\xa0=\xa0{level(analysis.spec.alpha)}."
    return [
        Paragraph(f"How well can {y} be predicted from {series(offered, 12)}?"),
        Bullets([f"{H0}: {null}.", f"{H1}: {other} is not zero."]),
        Paragraph(joined(size > 1 and "Each slope is also tested against zero.", significance)),
    ]


def shared_columns(analysis: Analysis) -> list[str]:
    """The columns that stand in more than one term of the final model."""
    terms = analysis.design.model.terms
    uses = Counter(column for term in analysis.final.terms for column in terms[term].columns)
    return [column for column, times in uses.items() if times > 1]


def _claim(analysis: Analysis, slope: Coefficient) -> str:
    """What one coefficient's test says, in words that suit its kind of term."""
    assert slope.predictor
    is_clear, ((coding, at), *others) = slope.p < analysis.spec.alpha, slope.predictor.parts
    if others or coding.piece.column in shared_columns(analysis):
        return f"The coefficient of {slope.title} was {'' if is_clear else 'not '}significant"
    if at is not None:
        way = f"significantly {'higher' if slope.b > 0 else 'lower'} than"
        way = way if is_clear else "not significantly different from"
        return f"For {coding.label}, {coding.levels[at]} was {way} {coding.levels[0]}"
    name = coding.title
    if not is_clear:
        return f"{name} was not a significant predictor"
    return f"{name} was a significant {'positive' if slope.b > 0 else 'negative'} predictor"


def _interval(analysis: Analysis, slope: Coefficient) -> str:
    low, high = APA_AMOUNT.show(slope.ci_low), APA_AMOUNT.show(slope.ci_high)
    return f"{confidence_text(analysis)}\xa0CI [{low},\xa0{high}]"


def _t_test(inference: Inference, slope: Coefficient) -> Test:
    return Test("t", slope.t, slope.p, (inference.df,))


def _slope_text(inference: Inference, slope: Coefficient) -> str:
    """A bootstrap's p comes from its resamples, not from t."""
    return (
        p_text(slope.p) if inference.kind == "bootstrap" else result_text(_t_test(inference, slope))
    )


def _share(name: str, value: float) -> str:
    return equals(name, value, Format("fixed", 4) if value > 0.995 else SHARE)


def results_paragraph(analysis: LinearAnalysis) -> Paragraph:
    final, alpha, y = analysis.final, analysis.spec.alpha, fitted_label(analysis)
    if not final.k:
        return Paragraph(
            f"No predictor was retained, so the final model of {y} has no slope to test."
        )
    if final.perfect:
        text = f"The model fitted {y} exactly, {R2}\xa0=\xa01, so no significance test is defined."
        return Paragraph(text)
    inference = analysis.asked
    test, slopes = (
        analysis.test_by(inference),
        analysis.coefficients_by(inference)[final.constant :],
    )
    verdict = (
        f"was {'' if test.p < alpha else 'not '}statistically significant, {result_text(test)}"
    )
    texts = [
        not inference.is_ordinary
        and f"The tests and intervals are based on {errors_in_full(analysis)}.",
        f"The {'final model' if analysis.stages[1:] else 'model'} "
        f"{'could not be tested as a whole' if math.isnan(test.p) else verdict}, "
        f"{_share(R2, final.r2)}, adjusted {_share(R2, final.adj_r2)}, and accounted for "
        f"{percent(final.r2)} of the variation in {y}{'' if final.constant else ' about zero'}.",
    ]
    ranked = sorted((s for s in slopes if not math.isnan(s.p)), key=lambda slope: -abs(slope.t))
    texts += [
        f"{_claim(analysis, slope)}, {equals(italic('B'), slope.b, APA_AMOUNT)}, "
        f"{_interval(analysis, slope)}, {equals('β', slope.beta or 0)}, "
        f"{_slope_text(inference, slope)}."
        for slope in ranked[:_MOST_IN_PROSE]
    ]
    if not inference.is_ordinary:
        texts.append(unjudged_sentence(analysis))
    if rest := len(ranked[_MOST_IN_PROSE:]):
        texts.append(f"The table of coefficients gives the other {count(rest, 'predictor')}.")
    if shared := series(
        (analysis.design.dataset[c].title for c in shared_columns(analysis)), joint="or"
    ):
        texts.append(f"Terms that share {shared} must be read together, not one by one.")
    if not test.p < alpha and any(slope.p < alpha for slope in slopes):
        texts.append(
            f"As the model as a whole was not significant, a single small {italic('p')} may be "
            "chance."
        )
    return Paragraph(joined(*texts, stepping_caveat(analysis)))


def second_look(analysis: Analysis) -> Paragraph | None:
    """Whether each conclusion holds with the errors that a check called for."""
    inference, alpha = analysis.inference, analysis.spec.alpha
    if not (check := inference.errors.prompted_by) or not analysis.final.k:
        return None

    def outcome(before: float, after: float) -> str:
        if before < alpha:
            return "remained significant" if after < alpha else "was no longer significant"
        return "became significant" if after < alpha else "remained nonsignificant"

    texts = [
        f"Because the errors {_FAULTS[check]}, the tests were repeated with "
        f"{errors_in_full(analysis)}."
    ]
    if analysis.final.k > 1 and not math.isnan(analysis.test.p):
        before = analysis.test_by(analysis.ordinary).p
        texts.append(f"The model {outcome(before, analysis.test.p)}, {result_text(analysis.test)}.")
    usual = analysis.ordinary.estimates[analysis.final.constant :]
    held = []
    for slope, before in zip(analysis.slopes, (own.p for own in usual), strict=True):
        if math.isnan(slope.p):
            continue
        is_told = slope.title in analysis.overturned[:_MOST_IN_PROSE] or analysis.final.k == 1
        if is_told:
            texts.append(
                f"{slope.title} {outcome(before, slope.p)}, {_interval(analysis, slope)}, "
                f"{_slope_text(inference, slope)}."
            )
        elif slope.title not in analysis.overturned:
            held.append(slope.title)
    if rest := analysis.overturned[_MOST_IN_PROSE:]:
        texts.append(f"The conclusion also changed for {series(rest)}.")
    if len(held) == analysis.final.k:
        texts.append("The conclusion about each predictor held.")
    elif held:
        texts.append(f"The conclusion held for {series(held)}.")
    return Paragraph(joined(*texts, unjudged_sentence(analysis)))


def decision(analysis: LinearAnalysis) -> str:
    """On the null hypothesis about the whole model."""
    final, alpha, errors = analysis.final, analysis.spec.alpha, errors_name(analysis)
    if final.perfect or not (final.k or analysis.spec.stepped):
        return ""
    first, second = analysis.test_by(analysis.asked).p < alpha, analysis.test.p < alpha
    said = f"The null hypothesis is {'rejected' if first else 'not rejected'}"
    if analysis.inference.is_ordinary or not final.k:
        return f"{said}."
    if math.isnan(analysis.test.p):
        return f"The null hypothesis cannot be tested with the {errors}."
    if not analysis.inference.errors.prompted_by:
        return f"{said}, using {errors}."
    if first == second:
        return f"{said}, with ordinary and with {errors} alike."
    return (
        f"{said} with ordinary errors. With {errors}, which suit these data better, it is "
        f"{'rejected' if second else 'not'}."
    )


class _Row(NamedTuple):
    name: str
    null: str
    other: str
    statistic: str
    critical: str
    p: float


def hypothesis_tests(analysis: LinearAnalysis) -> Table | None:
    found, alpha, inference = analysis.diagnosis, analysis.spec.alpha, analysis.asked
    by_p, rows = f"By {italic('p')}", []

    def add(name: str, null: str, other: str, test: Test | None, has_critical: bool = True) -> None:
        if test:
            critical, sign = test.critical(alpha), "±" if test.statistic == "t" else ""
            shown = sign + STATISTIC.show(critical) if has_critical and test.df else by_p
            rows.append(_Row(name, null, other, statistic_text(test), shown, test.p))

    is_drawn, final = inference.kind == "bootstrap", analysis.final
    overall = analysis.test_by(inference)
    add(
        "Model", "All slopes = 0", "Some slope ≠ 0", overall, not is_drawn or overall.df[:1] != (1,)
    )
    for slope in analysis.coefficients_by(inference)[final.constant :][:_MOST_IN_TABLE]:
        add(slope.title, "Slope = 0", "Slope ≠ 0", _t_test(inference, slope), not is_drawn)
    add("RESET", "Linear", "Curved", found.reset)
    for test, of in zip(found.spread or (), ("predictors", "fit")[: final.k], strict=False):
        add(f"Breusch-Pagan, on the {of}", "Equal variance", "Unequal", test)
    if found.normality:
        add(name_of(found.normality), "Normal errors", "Not normal", found.normality)
    serial, bounds = found.durbin_watson, by_p
    reading = f"Each null hypothesis is rejected when its {italic('p')} is below α."
    if not analysis.inference.is_ordinary:
        errors = "ordinary errors" if inference.is_ordinary else errors_name(analysis)
        reading += f" The model and its slopes are tested with {errors}."
    if serial.zone is not None:
        bounds = f"{BOUND.show(serial.lower)}, {BOUND.show(serial.upper)}"
        reading += (
            " The critical values for Durbin-Watson are the one-sided bounds, by which the "
            f"result is: {ZONES[serial.zone]}."
        )
    d = equals(italic("d"), serial.d, BOUND)
    rows.append(_Row("Durbin-Watson", "Independent errors", "Autocorrelated", d, bounds, serial.p))
    if not (rows := [row for row in rows if not math.isnan(row.p)]):
        return None
    fields = [
        Field("name", "Test", TEXT, "", stub=True),
        Field("null", H0, TEXT, ""),
        Field("other", H1, TEXT, ""),
        Field("statistic", "Statistic", TEXT, "", of=lambda r: r.statistic.replace("\xa0=", " =")),
        Field("critical", "Critical Value", TEXT, ""),
        Field("p", italic("p"), P, ""),
        Field("decision", "Decision", TEXT, "",
              of=lambda row: f"{'Reject' if row.p < alpha else 'Do not reject'} {H0}"),
    ]  # fmt: skip
    return table("Hypothesis Tests", rows, fields, reading, key="hypothesis_tests")
