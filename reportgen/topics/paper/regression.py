"""A linear model's results, written up in APA 7 form.

Errors that were asked for are the ones reported. Errors that a check chose are a second look,
after SPSS's ordinary ones.
"""

from __future__ import annotations

import math
from collections import Counter
from itertools import groupby, pairwise
from typing import Any

from reportgen.document.formats import DECIMAL, SHARE, TEXT, Format, tally
from reportgen.document.model import Paragraph, Table
from reportgen.document.text import italic
from reportgen.models.analysis import Analysis
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.linear.stages import LinearCoefficient, LinearStage
from reportgen.models.records import Coefficient, Test
from reportgen.topics.columns import READABLE_ROWS, Field, table
from reportgen.topics.differences import in_apa
from reportgen.topics.errors import errors_in_full, unjudged_sentence
from reportgen.topics.paper.wording import (
    SR2,
    THIS_TABLE,
    effect_size,
    exact_p,
    explained,
    held_terms,
    listed,
    name_of,
    named,
    outcome,
    share,
    share_form,
    significant,
    variance,
    with_range,
    y_was,
)
from reportgen.topics.phrases import (
    APA_AMOUNT,
    R2,
    STARS,
    STATISTIC,
    equals,
    fitted_label,
    p_text,
    predictor_labels,
    result_text,
    starred,
)
from reportgen.words import agree, joined

_MOST_IN_PROSE, _MOST_SIDE_BY_SIDE = 6, 3
_IN_A_PARAGRAPH = 3
_AIC = Format("fixed", 1, True)
_FAULTS = {"independence": "were correlated", "equal_variance": "did not have equal variance"}


def shared_columns(analysis: Analysis) -> list[str]:
    """The columns that stand in more than one term of the final model."""
    terms = analysis.design.model.terms
    uses = Counter(column for term in analysis.final.terms for column in terms[term].columns)
    return [column for column, times in uses.items() if times > 1]


def _moved(analysis: Analysis, stage: LinearStage) -> str:
    """As they were typed, not as they entered."""
    typed = [term.name for term in analysis.design.model.terms]
    return listed(map(analysis.titled, sorted(stage.entered or stage.removed, key=typed.index)), 6)


def _step(analysis: LinearAnalysis, stage: LinearStage) -> str:
    start, moved, test = f"In Step {stage.model},", _moved(analysis, stage), stage.change
    if not moved:
        return f"{start} no predictor qualified."
    size, figures = explained(abs(stage.r2_change)), share(f"Δ{R2}", stage.r2_change)
    if stage.model == 1:
        moved = "the full model" if analysis.design.model.blocks[0][0] == "backward" else moved
        said = (
            f"{start} {moved} accounted for {size} of {variance(analysis)}, {share(R2, stage.r2)}."
        )
        verdict = f" This model was {significant(analysis, test.p)}, {result_text(test)}."
        return said + verdict * (not math.isnan(test.p))
    did = f"adding {moved} accounted for a further" if stage.entered else f"removing {moved} lost"
    if math.isnan(test.p):
        return f"{start} {did} {size}, {figures}."
    return (
        f"{start} {did} {size}. This {'increase' if stage.entered else 'loss'} was "
        f"{significant(analysis, test.p)}, {figures}, Δ{result_text(test)}"
        + (f", and was {effect_size(stage.f2_change)}." if stage.entered else ".")
    )


def pruning(analysis: LinearAnalysis) -> Test | None:
    """Of all that a backward elimination removed, against the model that it started from."""
    first, final = analysis.stages[0], analysis.final
    is_pruned = analysis.spec.stepped and set(final.terms) < set(first.terms)
    return final.against(first) if is_pruned and not first.perfect else None


def _selection(analysis: LinearAnalysis, stages: list[LinearStage]) -> str:
    """A run of single moves in one direction."""
    did = "added" if stages[0].entered else "removed"
    moves = [f"{_moved(analysis, stage)} ({p_text(stage.change.p)})" for stage in stages]
    which = named(moves, "{} predictors")
    order = ", in that order" * bool(moves[1:]) if moves[0] in which else ", one at a time"
    before, after = analysis.stages[stages[0].model - 2].r2, stages[-1].r2
    return (
        f"The selection then {did} {which}{order}, "
        f"which took {R2} from {DECIMAL.show(before)} to {DECIMAL.show(after)}."
    )


def steps_paragraph(analysis: LinearAnalysis) -> Paragraph | None:
    """Each block has a sentence, and the moves of a selection share one."""
    first, *rest = analysis.stages
    if not rest:
        return None
    texts = [_step(analysis, first)]
    for (is_block, _), run in groupby(rest, lambda s: (_is_block(s), bool(s.entered))):
        stages = list(run)
        texts += (
            [_step(analysis, s) for s in stages] if is_block else [_selection(analysis, stages)]
        )
    if analysis.spec.stepped and analysis.final.k:
        texts.append(f"The final model retained {held_terms(analysis)}.")
    if test := pruning(analysis):
        worse = "significantly" if test.p < analysis.spec.alpha else "not significantly"
        before, after = (_AIC.show(analysis.criteria[at].akaike) for at in (0, -1))
        texts.append(
            f"Its fit was {worse} worse than that of the full model, Δ{result_text(test)}, and "
            f"AIC went from {before} to {after} (lower is better)."
        )
    if not analysis.asked.is_ordinary:
        texts.append("These tests of the steps use ordinary errors.")
    return Paragraph(joined(*texts))


def _is_block(stage: LinearStage) -> bool:
    return stage.method in ("enter", "remove") or len(stage.entered + stage.removed) != 1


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
    verdict = f"was {significant(analysis, test.p)}, {result_text(test)}"
    which = "final model" if analysis.stages[1:] else "model"
    which = f"model of {y} with the mediators" if analysis.mediation else which
    return Paragraph(
        joined(
            not inference.is_ordinary
            and f"The tests and intervals are based on {errors_in_full(analysis)}.",
            f"The {which} {'could not be tested as a whole' if math.isnan(test.p) else verdict}.",
            f"It accounted for {explained(final.r2)} of {variance(analysis)}, "
            f"{share(R2, final.r2)}, adjusted {share(R2, final.adj_r2)}"
            + (f", {effect_size(final.f2)}." if final.constant else "."),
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
            return with_range(analysis, effect)
    return ""


def _figures(analysis: LinearAnalysis, slope: LinearCoefficient) -> str:
    text = f"{in_apa(analysis, slope, analysis.asked)}, {equals('β', slope.beta or 0, SHARE)}"
    return f"{text}, {share(SR2, slope.sr2 or 0)}" if analysis.final.k > 1 else text


def _column(slope: Coefficient) -> str:
    return slope.predictor.parts[0][0].piece.column if slope.predictor else ""


def asked_about(analysis: Analysis) -> set[str]:
    """The columns that the question is about: its focus, or else those of the last block."""
    added = analysis.design.codings(analysis.addition.columns if analysis.addition else ())
    return {analysis.focus.column} if analysis.focus else {piece.column for piece in added}


def slope_paragraphs(analysis: LinearAnalysis) -> list[Paragraph]:
    """The significant slopes in their units, those asked about first, and then the others."""
    final, alpha, y = analysis.final, analysis.spec.alpha, y_was(analysis)
    slopes = [
        s for s in analysis.coefficients_by(analysis.asked)[final.constant :] if not math.isnan(s.p)
    ]
    # A part of a product has its coefficient where the other part is zero, which may be nobody.
    crossed = {
        c.piece.column for one in analysis.interactions for c in (one.focal, *one.moderators)
    }
    slopes = [slope for slope in slopes if _column(slope) not in crossed]
    asked, strength = asked_about(analysis), dict[str, float]()
    for slope in slopes:
        strength[_column(slope)] = max(strength.get(_column(slope), 0), abs(slope.t))
    curved = shared_columns(analysis)
    ranked = sorted(
        slopes, key=lambda s: (_column(s) not in asked, _column(s) in curved, -strength[_column(s)])
    )
    found = [slope for slope in ranked if slope.p < alpha or final.k == 1]
    held = (
        "With the other predictors held constant"
        if predictor_labels(analysis)[1:]
        else "On average"
    )
    texts, subject = [], f"{held}, {y}"
    for at, slope in enumerate(found[:_MOST_IN_PROSE]):
        if at == _IN_A_PARAGRAPH and found[at + 1 :]:
            subject = f"In addition, {y}"
        if slope.p >= alpha:
            claim = f"The slope of {slope.title} was not significant"
        elif meaning := _meaning(analysis, slope):
            claim, subject = f"{subject} {meaning}", y_was(analysis, again=True)
        else:
            claim, subject = f"The coefficient of {slope.title} was significant", f"{held}, {y}"
        texts.append(f"{claim}, {_figures(analysis, slope)}.")
    if rest := [name_of(slope) for slope in found[_MOST_IN_PROSE:]]:
        names = named(rest, "{} other terms", 4)
        texts.append(f"Also significant {agree(len(rest), 'was', 'were')} {names}.")
    closing = [factors_text(analysis)]
    if weak := [slope for slope in slopes if slope not in found]:
        names = named(list(map(name_of, weak)), "the other {} terms", 6)
        least = exact_p(analysis, min(slope.p for slope in weak))
        least = least.replace("\xa0=", "s\xa0≥") if weak[1:] else least
        closing.append(
            f"The {agree(len(weak), 'coefficient', 'coefficients')} of {names}"
            f" {agree(len(weak), 'was', 'were')} not significant"
            f" ({least})."
        )
    if not analysis.asked.is_ordinary:
        closing.append(unjudged_sentence(analysis))
    columns = [own for own in shared_columns(analysis) if own in crossed or not crossed]
    titles = (analysis.design.dataset[column].title for column in columns)
    if shared := listed(titles):
        closing.append(
            f"Because of the interaction, the coefficients of {shared} are not main effects: each "
            "applies only where the other variable is 0 (or at its reference level)."
            if crossed
            else f"The terms that share {shared} describe one curve, and must be read together."
        )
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


def factors_text(analysis: Analysis) -> str:
    """The test of each factor that has several coefficients and stands in no product."""
    terms, shared = analysis.design.model.terms, set(shared_columns(analysis))
    alone = [
        t for t, own in analysis.final.terms.items() if own[1:] and not shared & {*terms[t].columns}
    ]
    return joined(
        *(
            f"Taken as a whole, {analysis.titled(own.name)} was {significant(analysis, own.test.p)}"
            f", {result_text(own.test)}."
            for own in analysis.term_tests(analysis.asked, alone)
            if not math.isnan(own.test.p) and len(analysis.final.terms) > 1
        )
    )


def second_look(analysis: Analysis) -> Paragraph | None:
    """Whether each conclusion holds with the errors that a check called for."""
    if not (check := analysis.inference.errors.prompted_by) or not analysis.final.k:
        return None

    why = f"Because the residuals {_FAULTS[check]}"
    why = "As a precaution" if check == "independence" and not analysis.spec.order else why
    texts = [f"{why}, the tests were repeated with {errors_in_full(analysis)}."]
    if analysis.addition and analysis.addition.columns[1:]:
        first, test = map(analysis.added_test, (analysis.ordinary, analysis.inference))
        texts.append(f"The last step {outcome(analysis, first.p, test.p)}, {result_text(test)}.")
    elif analysis.final.k > 1 and not math.isnan(analysis.test.p):
        before = analysis.test_by(analysis.ordinary).p
        texts.append(
            f"The model {outcome(analysis, before, analysis.test.p)}, {result_text(analysis.test)}."
        )
    usual, held = analysis.ordinary.estimates[analysis.final.constant :], []
    for slope, before in zip(analysis.slopes, (own.p for own in usual), strict=True):
        if math.isnan(slope.p):
            continue
        if slope.title in analysis.overturned[:_MOST_IN_PROSE] or analysis.final.k == 1:
            texts.append(
                f"The slope of {slope.title} {outcome(analysis, before, slope.p)}, "
                f"{in_apa(analysis, slope)}."
            )
        elif slope.title not in analysis.overturned:
            held.append(slope.title)
    if rest := analysis.overturned[_MOST_IN_PROSE:]:
        texts.append(f"The conclusion also changed for {listed(rest)}.")
    if len(held) == analysis.final.k:
        texts.append("The conclusion about each predictor held.")
    elif held:
        texts.append(f"The conclusion held for {listed(held)}.")
    return Paragraph(joined(*texts, unjudged_sentence(analysis)))


def validation_text(analysis: LinearAnalysis) -> str:
    """A model that was chosen on its own rows needs a figure that the choice cannot flatter."""
    if not (found := analysis.cross_validation):
        return ""
    return (
        f"When the whole selection was cross-validated in {found.folds} folds, {R2} went from "
        f"{SHARE.show(analysis.final.r2)} to {SHARE.show(found.r2)}."
    )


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
        if analysis.spec.stepped and stage is analysis.final:
            group += " (final model)"
        b, se, beta = map(list, zip(*(_cells(by_term.get(term)) for term in terms), strict=True))
        b += [share_form(stage.r2).show(value) for value in (stage.r2, stage.adj_r2)]
        b.append(starred(STATISTIC.show(stage.test.value), stage.test.p))
        if is_whole:
            f = starred(STATISTIC.show(stage.change.value), stage.change.p)
            b += (
                [share_form(stage.r2_change).show(stage.r2_change), f]
                if stage.model > 1
                else [None] * 2
            )
        b.append(_AIC.show(analysis.criteria[stage.model - 1].akaike))
        blank = [None] * len(totals)
        for title, cells in ((italic("B"), b), (italic("SE"), se + blank), ("β", beta + blank)):
            fields.append(Field(f"{len(fields)}", title, APA_AMOUNT, "", group, of=cells))
    adds_up = all(
        round(100 * a.r2) + round(100 * b.r2_change) == round(100 * b.r2)
        for a, b in pairwise(stages)
    )
    legend = joined(
        f"{italic('N')}\xa0=\xa0{tally(analysis.size)}.",
        "AIC = Akaike information criterion, without its constant term.",
        is_whole and not adds_up and "The steps do not add up exactly because of rounding.",
        not analysis.inference.is_ordinary and "The standard errors are the ordinary ones.",
        f"{STARS}.",
    )
    kind = "Selection of a Model" if analysis.spec.stepped else "Hierarchical Regression"
    return table(
        f"{kind} Predicting {fitted_label(analysis)}",
        None,
        fields,
        f"{THIS_TABLE} sets the {'steps' if is_whole else 'first and last steps'} side by side.",
        legend=legend,
        key="hierarchy",
    )


def _cells(row: Coefficient | None) -> tuple[Any, Any, Any]:
    if row is None:
        return None, None, None
    form = APA_AMOUNT.suiting(row.ci_high - row.ci_low)
    return starred(form.show(row.b), row.p), form.show(row.se), SHARE.show(row.beta) or None
