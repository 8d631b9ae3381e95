"""Phrases about the event, the chances and the odds."""

from __future__ import annotations

import math

from reportgen.document.formats import Format, tally
from reportgen.document.model import Note
from reportgen.expression import Call, Name, Number
from reportgen.models.logistic.analysis import LogisticAnalysis
from reportgen.topics.columns import title_notes
from reportgen.topics.naming import amount, noun
from reportgen.topics.phrases import percent
from reportgen.words import singular

ODDS = Format("amount", 3)
CHANCE = Format("percent", 1)
_TESTS = {">": "above {}", "<": "below {}", ">=": "of {} or more", "<=": "of {} or less"}
_GRADES = {0.9: "very well", 0.8: "well", 0.7: "fairly well", 0.6: "only weakly"}


def outcome(analysis: LogisticAnalysis, is_event: bool = True) -> str:
    text = analysis.outcomes[is_event]
    return f"“{text}”" if text[:1].isalpha() else text


def recorded(analysis: LogisticAnalysis) -> str:
    """What follows "have" or "with": "“Yes” for Churn", or "Defects above 0"."""
    variable, dataset = analysis.design.response.variable, analysis.design.dataset
    match variable.origin and analysis.design.model.event == (0, 1) and variable.origin.expression:
        case Call(function=test, arguments=(Name(name), Number(limit))) if test in _TESTS:
            source = dataset.as_named(variable.origin.inputs[name])  # type: ignore[union-attr]
            return f"{source.title} {_TESTS[test].format(amount(source, limit, 6))}"
    return f"{outcome(analysis)} for {column_name(analysis)}"


def column_name(analysis: LogisticAnalysis) -> str:
    """Of the response. A label such as "leaving" names the event, and not the column."""
    variable = analysis.design.response.variable
    is_phrase = variable.title[:1].islower() and analysis.event_name == variable.title
    return variable.name if is_phrase else variable.title


def cases_text(analysis: LogisticAnalysis, number: float) -> str:
    """Of cases, where `counted` is of rows."""
    return f"{tally(number)} {singular(noun(analysis)) if number == 1 else noun(analysis)}"


def chance_text(chance: float) -> str:
    """An estimate is never shown as certain."""
    return percent(min(max(chance, 1e-9), 1 - 1e-9)) if math.isfinite(chance) else "undefined"


def how_well(auc: float) -> str:
    return next(
        (words for least, words in _GRADES.items() if round(auc, 2) >= least), "hardly at all"
    )


def event_notes(analysis: LogisticAnalysis, ordinary: bool = False) -> list[Note]:
    first, *rest = title_notes(analysis, ordinary)
    return [Note(f"{first.text}, with {outcome(analysis)} as the event"), *rest]
