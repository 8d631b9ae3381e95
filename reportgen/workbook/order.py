"""The order of the sheets for each style's reader, their colours, and which are out of sight."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.document.workbook import Sheet, Tab

_ANSWERS = ("Ranking", "Comparison", "Findings", "Mediation")
_TEST = ("Total", "Subtotals", "Exceptions", "Live test", "Predictions")
_FULL: dict[Tab, tuple[str, ...]] = {
    "result": (*_ANSWERS, *_TEST, "Calculator"),
    "model": (
        *("Coefficients", "Model Summary", "ANOVA", "Classification", "Steps", "Excluded"),
        *("Descriptives", "Reliability", "Correlations"),
    ),
    "checks": (
        *("Checks", "Charts", "Tests", "Collinearity", "Coefficient Correlations"),
        *("Residuals", "Casewise", "Validation", "Cases"),
    ),
    "data": ("Data", "Left out", "Chart data"),
    "live": ("Recompute", "Workings", "Test workings"),
}
_AS_SPSS = ("Descriptives", "Reliability", "Correlations", "Steps", "Model Summary", "ANOVA")
_ORDERS: dict[str, dict[Tab, tuple[str, ...]]] = {
    "assignment": {**_FULL, "model": (*_AS_SPSS, "Classification", "Coefficients", "Excluded")},
    "audit": {**_FULL, "result": (*_TEST, *_ANSWERS), "live": (*_FULL["live"], "Calculator")},
}
_DETAIL = {
    *("Steps", "Excluded", "Descriptives", "Correlations", "Tests", "Collinearity"),
    *("Coefficient Correlations", "Residuals", "Casewise", "Validation", "Cases"),
}
_HIDDEN = {
    "summary": {*_DETAIL, "Model Summary", "ANOVA", "Classification", "Workings", "Test workings"},
    "audit": {*_DETAIL, "Findings", "ANOVA"},
}
# In a summary, what a sheet of answers makes needless.
_OUTDONE = {
    "Ranking": ("Predictions", "Total", "Findings"),
    "Live test": ("Predictions", "Findings"),
}
TAB_TITLES: dict[Tab, str] = {
    "result": "The result",
    "model": "The model",
    "checks": "The checks",
    "data": "The data",
    "live": "The re-performance",
}


class Listed(NamedTuple):
    """A sheet, and what the index says about it. "Data 3" is of `kind` Data and `number` 3."""

    sheet: Sheet
    kind: str
    description: str
    number: int = 1
    owner: str = ""


def arranged(listed: Sequence[Listed], style: str, is_crowded: bool = False) -> list[Listed]:
    """Later analyses' own sheets come last, and in a crowded book are hidden.

    A sheet that is not known here joins the model's.
    """
    tabs = _ORDERS.get(style, _FULL)
    known = {kind for kinds in tabs.values() for kind in kinds}
    tabs = {**tabs, "model": (*tabs["model"], *(e.kind for e in listed if e.kind not in known))}
    order = {kind: tab for tab, kinds in tabs.items() for kind in kinds}
    hidden = {"Chart data", *_HIDDEN.get(style, ())}
    if style == "summary":
        hidden.update(*(_OUTDONE.get(entry.kind, ()) for entry in listed))
        hidden -= {"Total" for entry in listed if entry.kind == "Live test"}
    for sheet, kind, _, number, _ in listed:
        sheet.tab = "live" if number > 1 else order[kind]
        sheet.hidden |= kind in hidden or (is_crowded and number > 1)
    return sorted(listed, key=lambda e: (e.sheet.hidden, e.number, list(order).index(e.kind)))
