"""The sample as a paper describes it: each variable, and their correlations."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from reportgen.design.coding import Coding
from reportgen.document.formats import INTEGER, PERCENT, SHARE, TEXT
from reportgen.document.model import Table
from reportgen.document.text import italic
from reportgen.models.analysis import Analysis
from reportgen.models.questions.effects import is_two_valued
from reportgen.topics.columns import READABLE_ROWS, WIDEST_MATRIX, Field, evened, excerpt, table
from reportgen.topics.naming import axis_title, scale_of
from reportgen.topics.phrases import APA_AMOUNT, STARS, STATISTIC, equals, starred

_MOST_LEVELS = 12


class _Row(NamedTuple):
    name: str
    n: float
    share: float | None = None
    mean: float | None = None
    sd: float | None = None
    low: float | str | None = None
    high: float | str | None = None
    skewness: float | None = None


def _rows(analysis: Analysis, coding: Coding) -> Iterator[_Row]:
    found, variable = analysis.scenarios.distribution(coding), coding.variable
    if coding.levels or is_two_valued(analysis.scenarios, coding):
        levels = list(zip(found.values.tolist(), found.counts.tolist(), strict=True))
        if len(levels) > _MOST_LEVELS:
            yield _Row(f"{variable.title} ({len(levels):,} levels)", found.size)
            return
        for value, n in levels:
            yield _Row(f"{variable.title} ({variable.shown(value)})", n, n / found.size)
    elif variable.kind == "date":
        first, last = map(variable.shown, (coding.low, coding.high))
        yield _Row(variable.title, found.size, low=first, high=last)
    else:
        name = f"{variable.title} (%)" if variable.is_fraction else axis_title(variable)
        mean, sd, low, high = (
            value * scale_of(variable) for value in (found.mean, found.sd, coding.low, coding.high)
        )
        row = _Row(name, found.size, None, mean, sd, low, high, found.skewness)
        is_whole = not (found.values * scale_of(variable) % 1).any()
        yield row._replace(low=INTEGER.show(low), high=INTEGER.show(high)) if is_whole else row


def sample_table(analysis: Analysis) -> Table:
    """Each column in its own units, whatever the model makes of it."""
    design = analysis.design
    offered = design.codings(range(len(design.columns)))
    codings = (
        design.response,
        *(offered if len(offered) < READABLE_ROWS else analysis.codings).values(),
    )
    columns = {coding.piece.column: coding for coding in codings}
    rows = [row for coding in columns.values() for row in _rows(analysis, coding)]
    has_levels = any(row.share is not None for row in rows)
    has_numbers = any(row.mean is not None for row in rows)
    fields = [
        Field("name", "Variable", TEXT, "", stub=True),
        Field("n", italic("n"), INTEGER, "", printed=has_levels or len({r.n for r in rows}) > 1),
        Field("share", "%", PERCENT, "", printed=has_levels),
        Field("mean", italic("M"), APA_AMOUNT, "", printed=has_numbers),
        Field("sd", italic("SD"), APA_AMOUNT, "", printed=has_numbers),
        Field("min", "Minimum", APA_AMOUNT, "", of="low", printed=has_numbers, per_case=True),
        Field("max", "Maximum", APA_AMOUNT, "", of="high", printed=has_numbers, per_case=True),
        Field("skewness", "Skewness", STATISTIC, "", printed=has_numbers),
    ]
    legend = "These figures are not weighted." if analysis.spec.weights else ""
    y, reading = rows[0], ""
    if y.mean is not None and y.sd is not None:
        form = APA_AMOUNT.suiting(4 * y.sd)
        reading = (
            f"The mean of {y.name} was {form.show(y.mean)} ({equals(italic('SD'), y.sd, form)})."
        )
    made = table("Descriptive Statistics", rows, fields, reading, legend=legend, key="sample")
    return evened(made, (row.sd and 4 * row.sd for row in rows), "mean", "sd", "min", "max")


def correlation_triangle(analysis: Analysis) -> Table:
    """Without products, whose correlations say nothing. Of many, only those with the response."""
    found, columns = analysis.description, analysis.design.columns
    offered = (
        range(len(columns)) if len(columns) < WIDEST_MATRIX else sorted(analysis.final.columns)
    )
    at = [0, *([j + 1 for j in offered if not columns[j].parts[1:]] or [1])]
    across, p = at[:-1] if len(at) <= WIDEST_MATRIX else at[:1], found.p_two_tailed
    names = [f"{n}. {analysis.titled(found.variables[i].term)}" for n, i in enumerate(at, 1)]
    fields = [Field("name", "Variable", TEXT, "", of=names, stub=True)]
    for n, j in enumerate(across, 1):
        cells = [
            starred(SHARE.show(found.r[i, j]), p[i, j]) if i > j else "—" * (i == j) for i in at
        ]
        fields.append(Field(f"with_{n}", str(n), APA_AMOUNT, "", of=cells))
    legend = (
        "The correlations are uncentred, as the model has no constant. " * analysis.spec.no_constant
    )
    shown = excerpt(range(min(len(at), READABLE_ROWS)), "Only the first variables are shown.")
    legend += f"{STARS} (two-tailed)."
    return table("Pearson Correlations", None, fields, legend=legend, key="triangle", **shown)
