"""A logistic model's answer in plain words, its key figures and its picture."""

from __future__ import annotations

import math

import numpy as np

from reportgen.document.charts import Axis, Band, Chart, Intervals, Layer, Line, Panel, Points, Rule
from reportgen.document.formats import tally
from reportgen.document.model import Facts, Figure
from reportgen.models.logistic.analysis import LogisticAnalysis
from reportgen.models.questions.effects import Move
from reportgen.topics.blocks import listed_names
from reportgen.topics.cloud import WIDTH, axis_of, percent_axis
from reportgen.topics.effects import leading
from reportgen.topics.errors import errors_name
from reportgen.topics.findings import patterns, row_facts
from reportgen.topics.focus import focus_sentences
from reportgen.topics.interactions import interaction_sentences, told
from reportgen.topics.logistic.accuracy import guess_text, own_telling_sentence
from reportgen.topics.logistic.predictions import has_trial
from reportgen.topics.logistic.words import cases_text, recorded
from reportgen.topics.naming import amount, heading, noun
from reportgen.topics.phrases import (
    aside,
    confidence_text,
    percent,
    predictor_labels,
    response_label,
    result_text,
)
from reportgen.words import count, joined, sentence, series

_MOST_DRAWN, _MOST_LEVELS = 3, 8


def event_sentence(analysis: LogisticAnalysis) -> str:
    events, cases = analysis.diagnosis.events, cases_text(analysis, analysis.size)
    if analysis.frequencies is not None:
        cases += f" ({count(analysis.n, 'weighted row')})"
    return (
        f"Of these {cases}, {tally(events)} ({percent(events / analysis.size)}) "
        f"{'is' if events == 1 else 'are'} recorded as {recorded(analysis)}."
    )


def finding(analysis: LogisticAnalysis) -> str:
    """The question that the analysis asks comes first: its focus, last block or product."""
    products = [text for one in told(analysis) for text in interaction_sentences(one)]
    added = _addition(analysis)
    said = [*focus_sentences(analysis), *products, added]
    if not analysis.focus:
        said = [added, *products, *_in_general(analysis, is_first=not (added or products))]
    return joined(event_sentence(analysis), *map(sentence, said))


def _in_general(analysis: LogisticAnalysis, is_first: bool) -> list[str]:
    y, p, alpha = response_label(analysis), analysis.test.p, analysis.spec.alpha
    if not analysis.final.k:
        why = (
            "no candidate qualifies as a predictor"
            if analysis.spec.stepped
            else "no predictor is left"
        )
        return [f"{why}, so the model gives them all the same chance."]
    labels = predictor_labels(analysis)
    named = listed_names(labels, f"the {len(labels)} predictors")
    if math.isnan(p):
        return [f"the {errors_name(analysis)} cannot tell whether {y} is related to {named}."]
    if p >= alpha:
        evidence = "only borderline" if p < 2 * alpha else "no clear"
        return [f"there is {evidence} evidence that {y} is related to {named} in the way modelled."]
    said = patterns(analysis, is_first)
    if not said and is_first:
        alone = labels[1:] and not analysis.separation
        said = [f"{y} is related to {named}{', but no single one stands out' if alone else ''}."]
    return said if has_trial(analysis) else [*said, own_telling_sentence(analysis)]


def _addition(analysis: LogisticAnalysis) -> str:
    if not (addition := analysis.addition):
        return ""
    before, y = addition.before, response_label(analysis)
    titles = list(map(analysis.term_title, sorted(before.terms)))
    earlier = listed_names(titles, f"the earlier {count(len(titles), 'term')}")
    if not addition.columns:
        return f"after {earlier}, nothing in the last block adds enough to be selected."
    added = [analysis.term_title(t) for t in sorted(analysis.final.terms) if t not in before.terms]
    which = listed_names(added, f"the last block's {count(len(added), 'term')}")
    test = analysis.added_test(analysis.inference)
    if math.isnan(test.p):
        return f"the {errors_name(analysis)} cannot test what {which} adds to {earlier}."
    gain = "improves" if test.p < analysis.spec.alpha else "does no more than chance could for"
    return (
        f"adding {which} to {earlier} {gain} the model of {y}{aside(analysis, result_text(test))}."
    )


def facts(analysis: LogisticAnalysis) -> Facts:
    trial, found = analysis.trial, analysis.trial.classification
    items = [(percent(trial.events / trial.n), f"have {recorded(analysis)}")]
    if analysis.final.k:
        items += [
            (percent(found.accuracy), "classed correctly by the model"),
            (percent(found.baseline), f"by {guess_text(analysis, trial)}"),
        ]
    return Facts([*items, *row_facts(analysis)])


def _panel(analysis: LogisticAnalysis, move: Move, is_lone: bool) -> Panel:
    x, estimate, low, high = analysis.profile(move)
    overall, title = analysis.trial.events / analysis.trial.n, heading(analysis)
    reach = np.concatenate([[0], estimate, high])
    if move.kind == "level":
        y, variable = -np.arange(len(x), dtype=float), move.coding.variable
        ticks = [(at, amount(variable, value)) for at, value in zip(y, x.tolist(), strict=True)]
        layers: list[Layer] = [Rule("x", overall, dashed=True), Intervals(y, estimate, low, high)]
        levels = Axis("", ticks, (y[-1] - 0.6, 0.6))
        return Panel(layers, percent_axis(title, reach, 3), levels, move.coding.label)
    layers = [Rule("y", overall, dashed=True), Band(x, low, high, "main"), Line(x, estimate)]
    if is_lone:
        along, shares = analysis.shares_along(move.coding)
        layers.append(Points(along, shares))
        reach = np.append(reach, shares)
    name = "" if is_lone else move.coding.label
    return Panel(layers, axis_of(move.coding), percent_axis(title, reach), name)


def chances_figure(analysis: LogisticAnalysis, height: float = 50) -> Figure | None:
    """The fitted curve, or the chance at each level, for the predictors that matter most."""
    effects = [e for e in leading(analysis) if len(e.move.coding.levels) <= _MOST_LEVELS]
    moves = [e.move for e in [e for e in effects if e.is_found] or effects][:_MOST_DRAWN]
    if not moves:
        return None
    is_lone = not predictor_labels(analysis)[1:]
    others = "" if is_lone else ", with the other predictors as they are"
    reading = joined(
        f"The model's average chance if all the {noun(analysis)} had each value{others}, and its "
        f"{confidence_text(analysis)} range. The dashed line is the overall share.",
        is_lone and moves[0].kind != "level" and "The points are the observed shares in groups.",
    )
    panels = [_panel(analysis, move, is_lone) for move in moves]
    title = f"{heading(analysis)} by {series(move.coding.label for move in moves)}"
    chart = Chart(panels, WIDTH if moves[1:] else 130, height, len(panels))
    return Figure(title, chart, reading, per_case=False)
