"""Interactions, written up in APA 7 form."""

from __future__ import annotations

import math

from reportgen.document.model import Paragraph
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.linear.doubts import share_of_terms
from reportgen.models.questions.interactions import Interaction, Regions, Slope
from reportgen.topics.differences import in_apa
from reportgen.topics.errors import errors_in_full
from reportgen.topics.interactions import stretch, where
from reportgen.topics.paper.wording import (
    amount_of,
    cases,
    clauses,
    effect_size,
    group,
    in_units,
    listed,
    opening,
    past,
    share,
    sides,
    significant,
    y_was,
)
from reportgen.topics.phrases import R2, p_text, percent, result_text
from reportgen.words import joined

_MOST_IN_PROSE = 4


def _gain(one: Interaction) -> float:
    is_linear = isinstance(one.analysis, LinearAnalysis)
    return share_of_terms(one.analysis, one.terms) if is_linear else math.nan  # type: ignore[arg-type]


def test_figures(one: Interaction) -> str:
    gain = _gain(one)
    return ("" if math.isnan(gain) else f"{share(f'Δ{R2}', gain)}, ") + result_text(one.test)


def _place(one: Interaction, slope: Slope) -> str:
    coding = one.moderators[0]
    if one.moderators[1:] or one.is_measured(coding):
        return past(where(one, slope))
    return group(one.analysis, coding.variable, slope.at[0].value)


def _slopes(one: Interaction) -> list[str]:
    """The first says what is compared, and the others take that up."""
    analysis, texts = one.analysis, list[str]()
    for slope in (slope for slope in one.slopes if not math.isnan(slope.rate.p)):
        why = f" ({slope.at[0].why})" if slope.at[0].why and not slope.at[1:] else ""
        is_rate = slope.effect.move.kind in ("step", "level")
        figures = in_apa(analysis, slope.rate) if is_rate else p_text(slope.effect.p)
        size = f"{y_was(analysis)} {in_units(analysis, slope.effect)}"
        if not slope.rate.p < analysis.spec.alpha:
            size = f"{_subject(one)} was not significant"
        texts.append(f"{opening(_place(one, slope))}{why}, {size}, {figures}.")
    return texts


def _subject(one: Interaction) -> str:
    is_gap = all(move.kind == "level" for move in one.moves)
    return f"the {'effect' if is_gap else 'slope'} of {one.focal.label}"


def _regions(one: Interaction, found: Regions, shares: bool) -> str:
    """What the effect was, along the moderator."""
    name = one.moderators[0].label
    if not found.regions[1:]:
        sign = found.regions[0].sign
        was = f"significantly {'positive' if sign > 0 else 'negative'}" if sign else "significant"
        return f"{_subject(one)} was {was} at {'every' if sign else 'no'} observed value of {name}"
    parts = [
        f"significantly {'positive' if region.sign > 0 else 'negative'} where "
        f"{'it' if at else name} was {stretch(one, found, region)}"
        + f" ({percent(region.share)} of the {cases(one.analysis)})"
        * shares
        for at, region in enumerate(region for region in found.regions if region.sign)
    ]
    return f"{_subject(one)} was {clauses(parts)}"


def interaction_paragraphs(one: Interaction) -> list[Paragraph]:
    """Its test and simple slopes, and then its regions of significance."""
    analysis, gain = one.analysis, _gain(one)
    names = listed(coding.label for coding in (one.focal, *one.moderators))
    verdict = f"was {significant(analysis, one.test.p)}, {test_figures(one)}"
    if math.isnan(one.test.p):
        verdict = "could not be tested"
    elif isinstance(analysis, LinearAnalysis) and analysis.final.constant:
        verdict += f", {effect_size(gain / (1 - analysis.final.r2))}"
    text = joined(
        f"The interaction between {names} {verdict}.",
        not analysis.inference.is_ordinary
        and f"This test and those of the simple slopes use {errors_in_full(analysis)}.",
        *(_slopes(one) if len(one.slopes) <= _MOST_IN_PROSE and not one.moves[1:] else ()),
        one.test.p >= analysis.spec.alpha
        and len({slope.rate.p < analysis.spec.alpha for slope in one.slopes}) > 1
        and "A slope that is significant at one value and not at another is no evidence that the "
        "two differ.",
    )
    if len(one.regions) != 1:
        return [Paragraph(text)]
    signs = {region.sign for region in one.regions[0].regions}
    regions = joined(
        f"By the Johnson–Neyman technique, {_regions(one, one.regions[0], shares=True)}.",
        0 in signs and len(signs) > 1 and "Elsewhere it was not significant.",
    )
    return [Paragraph(text), Paragraph(regions)]


def pattern(one: Interaction) -> str:
    """Which way a significant interaction goes, without statistics."""
    analysis, y = one.analysis, y_was(one.analysis)
    if not one.test.p < analysis.spec.alpha or not one.extremes or one.moves[1:]:
        return ""
    weak, strong = sorted(one.extremes, key=lambda slope: abs(slope.rate.b))
    way, other = ("higher" if s.effect.estimate > 0 else "lower" for s in (strong, weak))
    if not strong.rate.p < analysis.spec.alpha:
        return "No simple slope was significant by itself."
    it = y_was(analysis, again=True).lower()
    rest = f"{it} {amount_of(analysis, weak.effect)}"
    if not weak.rate.p < analysis.spec.alpha:
        rest = "there was no significant difference"
    elif way == other:
        rest = f"{it} only {amount_of(analysis, weak.effect)}"
    return (
        f"{opening(_place(one, strong))}, {y} {amount_of(analysis, strong.effect)} "
        f"{sides(analysis, strong.effect.move)}; {_place(one, weak)}, {rest}."
    )


def direction(one: Interaction) -> str:
    """The same in words alone, for a conclusion."""
    analysis = one.analysis
    if not one.test.p < analysis.spec.alpha or not one.extremes or one.moves[1:]:
        return ""
    weak, strong = sorted(one.extremes, key=lambda slope: abs(slope.rate.b))
    if not strong.rate.p < analysis.spec.alpha:
        return pattern(one)
    places = [_place(one, slope) for slope in (strong, weak)]
    if not one.moderators[1:] and one.is_measured(coding := one.moderators[0]):
        levels = ("high", "low") if strong is one.extremes[1] else ("low", "high")
        places = [f"at {levels[0]} levels of {coding.label}", f"at {levels[1]} levels"]
    way = "higher" if strong.effect.estimate > 0 else "lower"
    rest = "smaller" if weak.rate.b * strong.rate.b > 0 else "reversed"
    rest = rest if weak.rate.p < analysis.spec.alpha else "not significant"
    regions = [region for own in one.regions for region in own.regions]
    is_crossed = rest == "not significant" and {-1, 1} <= {region.sign for region in regions}
    said, link = f"{y_was(analysis)} {way} {sides(analysis, strong.effect.move)}", "difference"
    if strong.effect.move.kind != "level":
        sign = "positively" if way == "higher" else "negatively"
        said, link = f"{y_was(analysis)} {sign} related to {one.focal.label}", "slope"
    return (
        f"{opening(places[0])}, {said}. {opening(places[1])}, the {link} was {rest}"
        f"{', except at the very extreme, where it was reversed' * is_crossed}."
    )


def regions_in_brief(one: Interaction) -> str:
    if not one.test.p < one.analysis.spec.alpha or len(one.regions) != 1:
        return ""
    return f"{opening(_regions(one, one.regions[0], shares=False))}."
