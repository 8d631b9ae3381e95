"""Mediation, written up in APA 7 form."""

from __future__ import annotations

import math

from reportgen.document.model import Paragraph
from reportgen.document.text import italic
from reportgen.models.analysis import Analysis
from reportgen.models.questions.mediation import Mediation, Regression, Route, Routes
from reportgen.models.records import Estimate
from reportgen.topics.differences import in_apa
from reportgen.topics.mediation import (
    C_PRIME,
    A,
    B,
    C,
    covariate_names,
    focus_label,
    mediator_names,
    path_name,
    resampling,
    spread_of,
)
from reportgen.topics.phrases import (
    APA_AMOUNT,
    confidence_text,
    equals,
    fitted_label,
    p_text,
    response_label,
)
from reportgen.words import agree, joined

_MOST_TOLD = 4


def hypothesis(analysis: Analysis, found: Mediation) -> tuple[str, str, str]:
    """The question, the null hypothesis and the other."""
    link = f"the link between {focus_label(found)} and {response_label(analysis)}"
    through = f"through {mediator_names(found)}"
    asked = f"Does {link} run {through}" + (
        f", with {held} held equal" if (held := covariate_names(found)) else ""
    )
    through += " taken together" if found.mediators[1:] else ""
    return f"{asked}?", f"{link} does not run {through}", f"{link} runs {through}"


def mediation_method(analysis: Analysis, found: Mediation) -> str:
    several, covariates = len(found.mediators), covariate_names(found)
    return joined(
        f"In a {agree(several, 'simple', 'parallel')} mediation model, "
        f"{agree(several, 'the', 'each')} mediator was also regressed on {focus_label(found)}"
        f"{f' and on {covariates}' if covariates else ''}.",
        f"Indirect effects were estimated as products of coefficients, with "
        f"{confidence_text(analysis)} percentile bootstrap confidence intervals from "
        f"{resampling(analysis, found)} (seed {analysis.spec.seed}).",
        found.routes[1:]
        and f"They shared the significance level among the {len(found.routes)} comparisons.",
    )


def _indirect(analysis: Analysis, found: Mediation, route: Route, name: str) -> str:
    rate, form = route.rate, APA_AMOUNT.suiting(spread_of(route.rate))
    if math.isnan(rate.p):
        return f"could not be tested, {equals(name, rate.b, form)}"
    return (
        f"was {'' if found.is_found(route) else 'not '}significant, {equals(name, rate.b, form)}, "
        f"{equals(italic('SE'), rate.se, form)}, {confidence_text(analysis)}\xa0CI "
        f"[{form.show(rate.ci_low)},\xa0{form.show(rate.ci_high)}]"
    )


def _tested(analysis: Analysis, rate: Estimate, name: str, regression: Regression) -> str:
    verdict = "was significant" if rate.p < analysis.spec.alpha else "was not significant"
    verdict = "could not be tested" if math.isnan(rate.p) else verdict
    return f"{verdict}, {in_apa(analysis, rate, regression.inference, name)}"


def _paths(analysis: Analysis, found: Mediation, routes: Routes, j: int) -> str:
    mediator = found.mediators[j]
    a, b = found.paths[j].estimates[routes.cause.name], found.outcome.estimates[mediator.name]
    names = path_name(A, found, j), path_name(B, found, j)
    first, second = (
        f"{equals(name, rate.b, APA_AMOUNT.suiting(rate.ci_high - rate.ci_low))}, {p_text(rate.p)}"
        for name, rate in zip(names, (a, b), strict=True)
    )
    indirect = _indirect(analysis, found, routes.specific[j], "".join(names))
    return (
        f"The indirect effect through {mediator.term_title} {indirect}; its paths were {first}, "
        f"and {second}."
    )


def mediation_paragraphs(analysis: Analysis, found: Mediation) -> list[Paragraph]:
    """One paragraph for each comparison, or for the strongest if they are many."""
    paragraphs, y, size = [], fitted_label(analysis), len(found.mediators)
    for routes in found.routes if len(found.routes) < _MOST_TOLD else [found.told]:
        ((coding, at),) = routes.cause.parts
        x = (
            f"{coding.label} ({coding.levels[at]} against {coding.levels[0]})"
            if at
            else coding.title
        )
        total = _tested(analysis, routes.total.rate, C, found.total)
        texts = [f"The total effect of {x} on {y} {total}."]
        if size > 1:
            joint = _indirect(analysis, found, routes.indirect, f"Σ{A}{B}")
            texts.append(f"The total indirect effect through {mediator_names(found)} {joint}.")
        if size <= _MOST_TOLD:
            texts += [_paths(analysis, found, routes, j) for j in range(size)]
        direct = _tested(analysis, routes.direct.rate, C_PRIME, found.outcome)
        texts.append(f"With {mediator_names(found)} held equal, the direct effect {direct}.")
        if found.is_found(routes.indirect) and routes.total.rate.p >= analysis.spec.alpha:
            texts.append("An indirect effect can be significant where the total effect is not.")
        paragraphs.append(Paragraph(joined(*texts)))
    return paragraphs
