"""A linear model's results, written up in APA 7 form.

Errors that were asked for are the ones reported. Errors that a check chose are a second look,
after SPSS's ordinary ones.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from reportgen.document.formats import SHARE, TEXT, Format, tally
from reportgen.document.model import Paragraph, Table
from reportgen.document.text import italic, sup
from reportgen.models.analysis import Analysis
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.linear.stages import LinearCoefficient, LinearStage
from reportgen.models.records import Coefficient
from reportgen.topics.columns import READABLE_ROWS, Field, table
from reportgen.topics.differences import change, compared, in_apa
from reportgen.topics.errors import errors_in_full, unjudged_sentence
from reportgen.topics.phrases import (
    APA_AMOUNT,
    R2,
    STARS,
    STATISTIC,
    equals,
    fitted_label,
    p_text,
    percent,
    predictor_labels,
    response_label,
    result_text,
    starred,
    stepping_caveat,
    variation,
)
from reportgen.words import agree, count, joined, series

F2, SR2 = (italic(symbol) + sup("2") for symbol in ("f", "sr"))
_MOST_IN_PROSE, _MOST_STEPS_TOLD, _MOST_SIDE_BY_SIDE = 6, 4, 3
_IN_A_PARAGRAPH = 3
_COHEN = {"large": 0.35, "medium": 0.15, "small": 0.02, "negligible": 0}
_FAULTS = {"independence": "were not independent", "equal_variance": "did not have equal variance"}


def shared_columns(analysis: Analysis) -> list[str]:
    """The columns that stand in more than one term of the final model."""
    terms = analysis.design.model.terms
    uses = Counter(column for term in analysis.final.terms for column in terms[term].columns)
    return [column for column, times in uses.items() if times > 1]


def _form(share: float) -> Format:
    """Two decimals, unless they would show nothing or everything."""
    return (
        Format("fixed", 4 if abs(share) > 0.995 else 3)
        if not 0.005 <= abs(share) <= 0.995
        else SHARE
    )


def _share(name: str, value: float) -> str:
    return equals(name, value, _form(value))


def _effect_size(f2: float) -> str:
    size = next(size for size, least in _COHEN.items() if not f2 < least)
    return f"a {size} effect by Cohen's benchmarks ({equals(F2, f2)})"


def _step(analysis: LinearAnalysis, stage: LinearStage) -> str:
    moved = series(map(analysis.titled, _in_order(analysis, stage.entered or stage.removed)), 6)
    opening, test = (
        f"In Step {stage.model},",
        "" if math.isnan(stage.change.p) else result_text(stage.change),
    )
    if not moved:
        return f"{opening} no predictor qualified."
    if stage.model == 1:
        figures = ", ".join(filter(None, (_share(R2, stage.r2), test)))
        return (
            f"{opening} {moved} accounted for {percent(stage.r2)} of {variation(analysis)},"
            f" {figures}."
        )
    figures = ", ".join(filter(None, (_share(f"Δ{R2}", stage.r2_change), test and f"Δ{test}")))
    was = f"which was {'' if stage.change.p < analysis.spec.alpha else 'not '}significant"
    did = f"adding {moved} accounted for a further" if stage.entered else f"removing {moved} lost"
    size = f" That is {_effect_size(stage.f2_change)}." if stage.entered and test else ""
    return (
        f"{opening} {did} {percent(abs(stage.r2_change))}, {was if test else 'with no test'},"
        f" {figures}.{size}"
    )


def _in_order(analysis: Analysis, names: list[str]) -> list[str]:
    """As they were typed, not as they entered."""
    return sorted(names, key=[term.name for term in analysis.design.model.terms].index)


def steps_paragraph(analysis: LinearAnalysis) -> Paragraph | None:
    stages = analysis.stages
    if not stages[1:]:
        return None
    texts = [_step(analysis, stage) for stage in stages[: 1 if stages[_MOST_STEPS_TOLD:] else None]]
    for verb in ("entered", "removed") if stages[_MOST_STEPS_TOLD:] else ():
        if moved := [
            analysis.titled(name) for stage in stages[1:] for name in getattr(stage, verb)
        ]:
            texts.append(
                f"The later steps {verb} {series(moved)}{', in that order' * bool(moved[1:])}."
            )
    if not analysis.asked.is_ordinary:
        texts.append("These tests of the steps use ordinary errors.")
    return Paragraph(joined(*texts))


def model_paragraph(analysis: LinearAnalysis) -> Paragraph:
    final, y, inference = analysis.final, fitted_label(analysis), analysis.asked
    if not final.k:
        return Paragraph(
            f"No predictor was retained, so the final model of {y} has no slope to test."
        )
    if final.perfect:
        text = f"The model fitted {y} exactly, {R2}\xa0=\xa01, so no significance test is defined."
        return Paragraph(text)
    test = analysis.test_by(inference)
    verdict = (
        f"was {'' if test.p < analysis.spec.alpha else 'not '}significant, {result_text(test)}"
    )
    size = f", which is {_effect_size(final.f2)}" if final.constant else ""
    return Paragraph(
        joined(
            not inference.is_ordinary
            and f"The tests and intervals are based on {errors_in_full(analysis)}.",
            f"The {'final model' if analysis.stages[1:] else 'model'} "
            f"{'could not be tested as a whole' if math.isnan(test.p) else verdict}.",
            f"It accounted for {percent(final.r2)} of {variation(analysis)},"
            f" {_share(R2, final.r2)}, adjusted {_share(R2, final.adj_r2)}{size}.",
            stepping_caveat(analysis),
        )
    )


def _meaning(analysis: Analysis, slope: Coefficient) -> str:
    """ "0.72 higher for each additional hour of Sleep", if the slope can be read by itself."""
    assert slope.predictor
    (coding, level), *others = slope.predictor.parts
    if others or coding.piece.column in shared_columns(analysis):
        return ""
    for effect in analysis.effects:
        move = effect.move
        is_own = not level or (move.start, move.end) == (coding.codes[0], coding.codes[level])
        if move.column == coding.piece.column and is_own:
            return f"{change(analysis, effect)} {compared(analysis, move)}"
    return ""


def _figures(analysis: LinearAnalysis, slope: LinearCoefficient) -> str:
    text = f"{in_apa(analysis, slope, analysis.asked)}, {equals('β', slope.beta or 0)}"
    return f"{text}, {_share(SR2, slope.sr2 or 0)}" if analysis.final.k > 1 else text


def slope_paragraphs(analysis: LinearAnalysis) -> list[Paragraph]:
    """The significant slopes in their units, the strongest first, and then the others."""
    final, alpha, y = analysis.final, analysis.spec.alpha, response_label(analysis)
    slopes = [
        s for s in analysis.coefficients_by(analysis.asked)[final.constant :] if not math.isnan(s.p)
    ]
    # A part of a product has its coefficient where the other part is zero, which may be nobody.
    crossed = {
        c.piece.column for one in analysis.interactions for c in (one.focal, *one.moderators)
    }
    slopes = [
        s for s in slopes if s.predictor and s.predictor.parts[0][0].piece.column not in crossed
    ]
    ranked = sorted(slopes, key=lambda slope: -abs(slope.t))
    found = [slope for slope in ranked if slope.p < alpha or final.k == 1]
    held = (
        "With the other predictors held equal" if predictor_labels(analysis)[1:] else "On average"
    )
    texts, subject = [], f"{held}, {y} was"
    for at, slope in enumerate(found[:_MOST_IN_PROSE]):
        if at == _IN_A_PARAGRAPH and found[at + 1 :]:
            subject = f"Likewise, {y} was"
        if slope.p >= alpha:
            claim = f"The slope of {slope.title} was not significant"
        elif meaning := _meaning(analysis, slope):
            claim, subject = f"{subject} {meaning}", "It was"
        else:
            claim, subject = f"The coefficient of {slope.title} was significant", f"{held}, {y} was"
        texts.append(f"{claim}, {_figures(analysis, slope)}.")
    if rest := [slope.title for slope in found[_MOST_IN_PROSE:]]:
        texts.append(f"Also significant {agree(len(rest), 'was', 'were')} {series(rest, 4)}.")
    closing = []
    if weak := [slope for slope in slopes if slope not in found]:
        names = (
            series(s.title for s in weak)
            if len(weak) <= 6
            else f"the {count(len(weak), 'other term')}"
        )
        least = p_text(min(slope.p for slope in weak))
        closing.append(
            f"The {agree(len(weak), 'coefficient', 'coefficients')} of {names}"
            f" {agree(len(weak), 'was', 'were')} not significant"
            f" ({'smallest ' * bool(weak[1:])}{least})."
        )
    if not analysis.asked.is_ordinary:
        closing.append(unjudged_sentence(analysis))
    titles = (analysis.design.dataset[column].title for column in shared_columns(analysis))
    if shared := series(titles, joint="or"):
        closing.append(f"Terms that share {shared} must be read together, as below.")
    if not analysis.test_by(analysis.asked).p < alpha and any(s.p < alpha for s in slopes):
        closing.append(
            "As the model as a whole was not significant, one such result may be chance."
        )
    groups = (
        [texts[:_IN_A_PARAGRAPH], [*texts[_IN_A_PARAGRAPH:], *closing]]
        if found[_IN_A_PARAGRAPH + 1 :]
        else [[*texts, *closing]]
    )
    return [Paragraph(joined(*group)) for group in groups]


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
    usual, held = analysis.ordinary.estimates[analysis.final.constant :], []
    for slope, before in zip(analysis.slopes, (own.p for own in usual), strict=True):
        if math.isnan(slope.p):
            continue
        if slope.title in analysis.overturned[:_MOST_IN_PROSE] or analysis.final.k == 1:
            texts.append(
                f"The slope of {slope.title} {outcome(before, slope.p)}, {in_apa(analysis, slope)}."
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


def hierarchy_table(analysis: LinearAnalysis) -> Table | None:
    """The steps side by side: all of a few, and of many the first and the last."""
    stages = analysis.stages
    stages = stages if len(stages) <= _MOST_SIDE_BY_SIDE else [stages[0], stages[-1]]
    columns = sorted({j for stage in stages for j in stage.columns})
    if not stages[1:] or len(columns) > READABLE_ROWS:
        return None
    terms = analysis.final.names[: analysis.final.constant] + [
        analysis.design.columns[j].name for j in columns
    ]
    is_whole = len(stages) == len(analysis.stages)
    totals = [R2, f"Adjusted {R2}", italic("F"), *([f"Δ{R2}", f"Δ{italic('F')}"] * is_whole), "AIC"]
    fields = [
        Field("name", "Predictor", TEXT, "", of=[*map(analysis.titled, terms), *totals], stub=True)
    ]
    for stage in stages:
        by_term, group = {c.term: c for c in stage.coefficients}, f"Step {stage.model}"
        b, se, beta = map(list, zip(*(_cells(by_term.get(term)) for term in terms), strict=True))
        b += [_form(stage.r2).show(stage.r2), _form(stage.adj_r2).show(stage.adj_r2)]
        b.append(starred(STATISTIC.show(stage.test.value), stage.test.p))
        if is_whole:
            f = starred(STATISTIC.show(stage.change.value), stage.change.p)
            b += (
                [_form(stage.r2_change).show(stage.r2_change), f] if stage.model > 1 else [None] * 2
            )
        b.append(Format("fixed", 1, True).show(analysis.criteria[stage.model - 1].akaike))
        blank = [None] * len(totals)
        for title, cells in ((italic("B"), b), (italic("SE"), se + blank), ("β", beta + blank)):
            fields.append(Field(f"{len(fields)}", title, APA_AMOUNT, "", group, of=cells))
    legend = joined(
        f"{italic('N')}\xa0=\xa0{tally(analysis.size)}. AIC = Akaike's information criterion, as in"
        " SPSS.",
        not analysis.inference.is_ordinary and "With ordinary standard errors.",
        f"{STARS}.",
    )
    kind = "Steps of the Selection" if analysis.spec.stepped else "Hierarchical Regression"
    return table(
        f"{kind} for {fitted_label(analysis)}",
        None,
        fields,
        legend=legend,
        key="hierarchy",
    )


def _cells(row: Coefficient | None) -> tuple[Any, Any, Any]:
    if row is None:
        return None, None, None
    form = APA_AMOUNT.suiting(row.ci_high - row.ci_low)
    return starred(form.show(row.b), row.p), form.show(row.se), STATISTIC.show(row.beta) or None
