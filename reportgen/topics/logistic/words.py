"""Phrases about the event, the chances and the odds."""

from __future__ import annotations

import math

from reportgen.document.formats import Format, tally
from reportgen.document.model import Note
from reportgen.models.logistic.analysis import LogisticAnalysis
from reportgen.topics.columns import title_notes
from reportgen.topics.naming import noun
from reportgen.topics.phrases import percent
from reportgen.words import singular

ODDS = Format("amount", 3)
CHANCE = Format("percent", 1)
_GRADES = {0.9: "very well", 0.8: "well", 0.7: "fairly well", 0.6: "only weakly"}


def outcome(analysis: LogisticAnalysis, is_event: bool = True) -> str:
    text = analysis.outcomes[is_event]
    return f"“{text}”" if text[:1].isalpha() else text


def recorded(analysis: LogisticAnalysis, is_event: bool = True) -> str:
    """ "“Yes” for Churn"."""
    return f"{outcome(analysis, is_event)} for {analysis.design.response.label}"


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
