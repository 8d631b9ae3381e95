"""The question that a paper asks, its hypotheses, and the decision on them."""

from __future__ import annotations

import math
from typing import NamedTuple

from reportgen.document.formats import TEXT, P
from reportgen.document.model import Bullets, Paragraph, Table
from reportgen.document.text import italic, sub
from reportgen.models.analysis import Analysis
from reportgen.models.records import Test
from reportgen.topics.columns import READABLE_ROWS, Field, table
from reportgen.topics.differences import compared
from reportgen.topics.effects import leading
from reportgen.topics.errors import errors_name
from reportgen.topics.interactions import interaction_verdict, told
from reportgen.topics.mediation_apa import hypothesis
from reportgen.topics.phrases import (
    STATISTIC,
    fitted_label,
    level,
    predictor_labels,
    response_label,
    statistic_text,
)
from reportgen.words import joined, series

H0, H1 = italic("H") + sub("0"), italic("H") + sub("1")


class Question(NamedTuple):
    """`p` is by the errors that the paper reports, and `second_p` by those that a check chose."""

    text: str
    null: str
    other: str
    p: float
    second_p: float


def question_of(analysis: Analysis) -> Question:
    y, focus = response_label(analysis), analysis.focus
    if found := analysis.mediation:
        p = found.p_of(found.told.indirect)
        return Question(*hypothesis(analysis, found), p, p)
    for one in told(analysis)[:1]:
        link = f"the link between {one.focal.label} and {y}"
        by = series(coding.label for coding in one.moderators)
        claims = f"{link} does not depend on {by}", f"{link} depends on {by}"
        return Question(f"Does {link} depend on {by}?", *claims, one.test.p, one.test.p)
    if focus and (effect := focus.headline[1]):
        others = series((coding.label for coding in focus.held), 6)
        link = f"related to {focus.coding.label}" + f", with {others} held equal" * bool(others)
        p = focus.test.p if focus.test else focus.readings[-1].rate.p if effect else math.nan
        return Question(f"Is {y} {link}?", f"{y} is not {link}", f"{y} is {link}", p, p)
    if (addition := analysis.addition) and addition.columns:
        new = series(
            dict.fromkeys(analysis.design.columns[j].term_title for j in addition.offered), 6
        )
        old = series(map(analysis.term_title, sorted(addition.before.terms)), 6)
        added = f"adding {new}" if len(new) < 40 else "the last step"
        beyond = f"the prediction of {y}" + f" beyond {old}" * (len(old) < 60)
        return Question(
            f"Does adding {new} to {old} improve the prediction of {y}?",
            f"{added} does not improve {beyond}",
            f"{added} improves {beyond}",
            analysis.added_test(analysis.asked).p,
            analysis.added_test(analysis.inference).p,
        )
    offered = predictor_labels(analysis, range(len(analysis.design.columns)))
    which = (
        ("any of the predictors", "at least one of the predictors") if offered[1:] else offered * 2
    )
    return Question(
        f"How well can {y} be predicted from {series(offered, 8)}?",
        f"{y} is not related to {which[0]}",
        f"{y} is related to {which[1]}",
        analysis.test_by(analysis.asked).p,
        analysis.test.p,
    )


def hypotheses(analysis: Analysis) -> list[Paragraph | Bullets]:
    asked, alpha = question_of(analysis), level(analysis.spec.alpha)
    return [
        Paragraph(f"{asked.text} These hypotheses were tested at α\xa0=\xa0{alpha}:"),
        Bullets([f"{H0}: {asked.null}.", f"{H1}: {asked.other}."]),
    ]


def decision(analysis: Analysis) -> str:
    asked, alpha, errors = question_of(analysis), analysis.spec.alpha, errors_name(analysis)
    if math.isnan(asked.second_p) and analysis.final.k:
        return (
            "The null hypothesis cannot be"
            f" tested{'' if analysis.inference.is_ordinary else f' with the {errors}'}."
        )
    first, second = asked.p < alpha, asked.second_p < alpha
    said = f"The null hypothesis is {'rejected' if first else 'not rejected'}"
    if first != second:
        said += f" with ordinary errors. With {errors}, which suit these data better, it is "
        said += "rejected" if second else "not"
    elif not analysis.inference.is_ordinary:
        said += f", using {errors}"
    evidence = "there is evidence that" if second else "these data leave open whether"
    return f"{said}: {evidence} {asked.other}."


def directions(analysis: Analysis) -> str:
    """What the significant effects that stand alone come to, without their sizes."""
    found = [e for e in leading(analysis) if e.is_found and not e.is_tangled][:6]
    ways = []
    for word, sign in (("higher", 1), ("lower", -1)):
        own = [effect.move for effect in found if effect.estimate * sign > 0]
        if numbers := [move.coding.label for move in own if move.kind != "level"]:
            ways.append(f"{word} where {series(numbers, joint='or')} is higher")
        ways += [f"{word} {compared(analysis, move)}" for move in own if move.kind == "level"]
    opening = "Other things being equal," if predictor_labels(analysis)[1:] else "On average,"
    said = ", and ".join(filter(None, (", ".join(ways[:-1]), *ways[-1:])))
    moderated = map(interaction_verdict, told(analysis)[:1])
    return joined(*moderated, ways and f"{opening} {response_label(analysis)} is {said}.")


class _Row(NamedTuple):
    name: str
    null: str
    statistic: str
    critical: str
    p: float


def hypothesis_tests(analysis: Analysis) -> Table | None:
    """Of the model and its slopes, against their critical values."""
    alpha, inference, final, rows = analysis.spec.alpha, analysis.asked, analysis.final, []

    def add(name: str, null: str, test: Test) -> None:
        has_critical = test.df and (
            inference.kind != "bootstrap" or (test.df[1:] and test.df[0] > 1)
        )
        critical = "±" * (test.statistic == "t") + STATISTIC.show(test.critical(alpha))
        shown = critical if has_critical else f"By {italic('p')}"
        rows.append(_Row(name, null, statistic_text(test).replace("\xa0=", " ="), shown, test.p))

    add("Model", "All slopes = 0", analysis.test_by(inference))
    for slope in analysis.coefficients_by(inference)[final.constant :][:READABLE_ROWS]:
        add(slope.title, "Slope = 0", Test("t", slope.t, slope.p, (inference.df,)))
    errors = "ordinary errors" if inference.is_ordinary else errors_name(analysis)
    reading = joined(
        f"Each null hypothesis about {fitted_label(analysis)} is rejected when its {italic('p')} is"
        " below α.",
        not analysis.inference.is_ordinary
        and f"The model and its slopes are tested with {errors}.",
    )
    fields = [
        Field("name", "Test", TEXT, "", stub=True),
        Field("null", H0, TEXT, ""),
        Field("statistic", "Statistic", TEXT, ""),
        Field("critical", "Critical Value", TEXT, ""),
        Field("p", italic("p"), P, ""),
        Field("decision", "Decision", TEXT, "",
              of=lambda row: "Reject" if row.p < alpha else "Do\xa0not\xa0reject"),
    ]  # fmt: skip
    rows = [row for row in rows if not math.isnan(row.p)]
    return (
        table("Hypothesis Tests", rows, fields, reading, key="hypothesis_tests") if rows else None
    )
