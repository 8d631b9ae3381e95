"""The variables' means, spreads and correlations."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.document.formats import AMOUNT, DECIMAL, INTEGER, TEXT, Format, P, rounded, tally
from reportgen.document.model import Note, Table
from reportgen.models.analysis import Analysis
from reportgen.topics.columns import (
    READABLE_ROWS,
    WIDEST_MATRIX,
    Field,
    evened,
    excerpt,
    table,
    term_field,
)
from reportgen.topics.naming import long_labels
from reportgen.topics.phrases import level, r_text
from reportgen.words import series


def _names(analysis: Analysis) -> list[str]:
    return [variable.term for variable in analysis.description.variables]


def _titles(analysis: Analysis) -> list[str]:
    return list(map(analysis.titled, _names(analysis)))


def _in_final_model(analysis: Analysis) -> list[int]:
    return [0, *sorted(j + 1 for j in analysis.final.columns)]


def _descriptives(analysis: Analysis) -> Table:
    variables, response = analysis.description.variables, analysis.description.response
    weighted = "weighted " if analysis.spec.weights or analysis.spec.frequency else ""
    untold = {v.label for v in variables if v.label and v.label not in analysis.titled(v.term)}
    untold -= {variable.label for variable in long_labels(analysis)}
    fields = [
        term_field(title="Variable"),
        any(variable.label for variable in variables)
        and Field("label", "Label", TEXT, "The variable's label in full.", printed=bool(untold)),
        Field("mean", "Mean", AMOUNT,
              f"The {weighted}average. For a level of a factor, the share of rows at that level."),
        Field("sd", "Std. Deviation", AMOUNT,
              "The typical distance from the mean, with divisor N − 1."),
        Field("n", "N", INTEGER, "The number of cases used."),
    ]  # fmt: skip
    reading = (
        f"The {weighted}mean of {_titles(analysis)[0]} is {rounded(response.mean, 4)}, and its "
        f"standard deviation {rounded(response.sd, 4)}."
    )
    cut = excerpt(_in_final_model(analysis), "Only the final model's variables are shown.")
    shown = cut if len(variables) > READABLE_ROWS else {}
    made = table(
        "Descriptive Statistics", variables, fields, reading, sheet="Descriptives", **shown
    )
    return evened(made, (variable.sd for variable in variables), "mean", "sd")


def _panel(
    analysis: Analysis, title: str, key: str, form: Format, meaning: str, cells: Any, **more: Any
) -> Table:
    """One of SPSS's three panels of correlations."""
    names = _names(analysis)
    shown = list(range(len(names))) if len(names) <= WIDEST_MATRIX else _in_final_model(analysis)
    across = set(shown if len(shown) <= WIDEST_MATRIX else shown[:1])
    which = "the final model's variables" if len(across) > 1 else "correlations with the response"
    fields = [
        Field(f"{key}[{name}]", name, form, meaning.format(name), of=cells(i), printed=i in across)
        for i, name in enumerate(names if analysis.holds(len(names), len(names)) else names[:1])
    ]
    more |= excerpt(shown, f"Only {which} are shown.")
    fields.insert(0, term_field(names, "Variable"))
    return table(f"Correlations: {title}", None, fields, sheet="Correlations", **more)


def _with_diagonal(matrix: Any, value: int | None) -> Callable[[int], list[Any]]:
    return lambda i: [*matrix[i, :i].tolist(), value, *matrix[i, i + 1 :].tolist()]


def _correlations(analysis: Analysis) -> Table:
    names, r, notes = _titles(analysis), analysis.description.r, []
    best = int(np.nan_to_num(np.abs(r[0, 1:]), nan=-1).argmax()) + 1
    reading = (
        f"The correlation of {names[1]} with {names[0]} is {r_text(r[0, 1])}."
        if len(names) == 2
        else f"Taken one at a time, {names[best]} has the strongest correlation with {names[0]} "
        f"({r_text(r[0, best])})."
    )
    if np.isnan(r[0, best]):
        reading = f"No predictor varies, so none has a correlation with {names[0]}."
    if not np.ptp(analysis.description.pairs):
        notes.append(Note(f"N = {tally(analysis.size)} for every pair"))
    if analysis.spec.no_constant:
        notes.append(Note("Uncentred, because the model has no constant"))
    meaning = "The correlation with {}: from −1 through 0 (no straight-line relation) to 1."
    cells, title = _with_diagonal(r, 1), "Pearson Correlation"
    return _panel(analysis, title, "r", DECIMAL, meaning, cells, reading=reading, notes=notes)


def _correlations_p(analysis: Analysis) -> Table:
    names, p, alpha = _titles(analysis), analysis.description.p, analysis.spec.alpha
    below = series((name for name, own in zip(names[1:], p[0, 1:], strict=True) if own < alpha), 4)
    reading = (
        f"The one-tailed p of the correlation with {names[0]} is below {level(alpha)} for "
        f"{below or 'no predictor'}. Double each p for a two-tailed test."
    )
    meaning = "The one-tailed p of the correlation with {}. Double it for a two-tailed test."
    cells = _with_diagonal(p, None)
    return _panel(analysis, "Sig. (1-tailed)", "p", P, meaning, cells, reading=reading, alpha=alpha)


def _correlations_n(analysis: Analysis) -> Table | None:
    pairs = analysis.description.pairs
    if not np.ptp(pairs):
        return None
    reading = f"The pairs share between {tally(pairs.min())} and {tally(pairs.max())} cases."
    meaning = "The cases that also have a value for {}."
    return _panel(analysis, "N", "n", INTEGER, meaning, pairs.__getitem__, reading=reading)


TABLES = {
    "descriptives": _descriptives,
    "correlations": _correlations,
    "correlations_p": _correlations_p,
    "correlations_n": _correlations_n,
}
