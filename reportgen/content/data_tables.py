"""Tables that describe the data: its rows, means and correlations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.analysis.result import Analysis
from reportgen.content.columns import READABLE_ROWS, WIDEST_MATRIX, term_column
from reportgen.content.phrases import elsewhere, level, r_text
from reportgen.data.dataset import LeftOut
from reportgen.document.formats import AMOUNT, DECIMAL, INTEGER, TEXT, Format, P, rounded
from reportgen.document.model import Column, Highlight, Note, Table
from reportgen.stats.triangle import correlation_p
from reportgen.words import count, row_list, series


def rows_sentence(used: int, left_out: Sequence[LeftOut], whose: str) -> str:
    dropped = sum(len(rows) for _, _, rows in left_out)
    if not dropped:
        return f"All {count(used, 'row')} {whose} were used; none was left out."
    return f"{count(used + dropped, 'row')} {whose} = {used:,} used + {dropped:,} left out."


def rows_table(used: int, left_out: Sequence[LeftOut], whose: str = "read") -> Table:
    sizes = [len(rows) for _, _, rows in left_out]
    reasons = [f"Left out. {reason}" for _, reason, _ in left_out]
    places = [row_list(rows, 12).partition(" ")[2] for _, _, rows in left_out]
    return Table(
        "rows",
        "Rows Read, Used and Left Out",
        [
            Column(
                "reason",
                "Rows",
                ["Used", *reasons, "Read"],
                TEXT,
                "What became of the rows.",
                stub=True,
            ),
            Column(
                "n",
                "Count",
                [used, *sizes, used + sum(sizes)],
                INTEGER,
                "Each row is counted once, under its first reason.",
            ),
            Column(
                "rows",
                "Sheet rows",
                [None, *places, None],
                TEXT,
                "Row numbers as a spreadsheet shows them.",
                printed=bool(places),
            ),
        ],
        rows_sentence(used, left_out, whose),
        sheet="Descriptives",
    )


def _variables(analysis: Analysis) -> tuple[list[str], list[int]]:
    """The response first, as SPSS lists them, with each one's place in the triangle."""
    columns = analysis.design.columns
    return [analysis.dependent, *(column.name for column in columns)], [-1, *range(len(columns))]


def _in_final_model(analysis: Analysis) -> list[int]:
    return [0, *sorted(j + 1 for j in analysis.fit.columns)]


def descriptives(analysis: Analysis) -> Table:
    (names, at), found = _variables(analysis), analysis.descriptives
    weighted = "weighted " if analysis.spec.weights else ""
    codings = [analysis.design.response, *(c.parts[0][0] for c in analysis.design.columns)]
    labels = [coding.variable.label or None for coding in codings]
    return Table(
        "descriptives",
        "Descriptive Statistics",
        [
            term_column(names, "Variable"),
            *[Column("label", "Label", labels, TEXT, "The variable's label in the data file.")]
            * any(labels),
            Column(
                "mean",
                "Mean",
                found.mean[at].tolist(),
                AMOUNT,
                f"The {weighted}average. For a level of a factor, the share of rows at that level.",
            ),
            Column(
                "sd",
                "Std. Deviation",
                found.sd[at].tolist(),
                AMOUNT,
                "The typical distance from the mean, with divisor N − 1.",
            ),
            Column(
                "n", "N", found.pairs.diagonal()[at].tolist(), INTEGER, "The number of rows used."
            ),
        ],
        f"{analysis.dependent} has a {weighted}mean of {rounded(found.mean[-1], 4)} and a standard "
        f"deviation of {rounded(found.sd[-1], 4)}.",
        excerpt=_in_final_model(analysis) if len(names) > READABLE_ROWS else None,
        excerpt_note=f"Only the final model's variables are shown. {elsewhere()}",
        sheet="Descriptives",
    )


def correlations(analysis: Analysis) -> list[Table]:
    """SPSS's three panels, as a table each. N has its own only when it differs between pairs."""
    names, at = _variables(analysis)
    grid, alpha = np.ix_(at, at), analysis.spec.alpha
    r, pairs = analysis.fit.triangle.correlations[grid], analysis.descriptives.pairs[grid]
    p = correlation_p(r, pairs - 1 - analysis.fit.constant)
    shown = list(range(len(names))) if len(names) <= WIDEST_MATRIX else _in_final_model(analysis)
    across = set(shown if len(shown) <= WIDEST_MATRIX else shown[:1])
    which = "the final model's variables" if len(across) > 1 else "correlations with the response"
    uneven = pairs.min() < pairs.max()
    notes = [] if uneven else [Note(f"N = {analysis.n:,} for every pair")]
    notes += [Note("Uncentred, because the model has no constant")] * analysis.spec.no_constant

    def panel(key: str, title: str, values: Any, form: Format, meaning: str, **more: Any) -> Table:
        rules = more.pop("highlights", ())
        cells = values.tolist()
        for i in range(len(names) if key != "n" else 0):
            cells[i][i] = None if key == "p" else 1
        columns = [
            Column(
                f"{key}[{name}]",
                name,
                cells[i],
                form,
                meaning.format(name),
                highlights=rules,
                printed=i in across,
            )
            for i, name in enumerate(names)
        ]
        return Table(
            "correlations" if key == "r" else f"correlations_{key}",
            f"Correlations: {title}",
            [term_column(names, "Variable"), *columns],
            excerpt=shown,
            excerpt_note=f"Only {which} are shown. {elsewhere()}",
            sheet="Correlations",
            **more,
        )

    with_response = np.nan_to_num(np.abs(r[0, 1:]), nan=-1)
    best = int(with_response.argmax()) + 1
    reading = f"Taken one at a time, {names[best]} has the strongest correlation with "
    reading += f"{names[0]} ({r_text(r[0, best])})."
    if len(names) == 2:
        reading = f"The correlation of {names[1]} with {names[0]} is {r_text(r[0, 1])}."
    below = series((n for n, own in zip(names[1:], p[0, 1:], strict=True) if own < alpha), 4)
    below = below or "no predictor"
    tables = [
        panel(
            "r",
            "Pearson Correlation",
            r,
            DECIMAL,
            "The correlation with {}: from −1 through 0 (no straight-line relation) to 1.",
            reading=reading,
            notes=notes,
        ),
        panel(
            "p",
            "Sig. (1-tailed)",
            p,
            P,
            "The one-tailed p of the correlation with {}. Double it for a two-tailed test.",
            reading=f"The one-tailed p of the correlation with {names[0]} is below "
            f"{level(alpha)} for "
            f"{below}. Double each p for a two-tailed test.",
            highlights=[Highlight("<", alpha, "notable", f"p below {level(alpha)}")],
        ),
    ]
    if uneven:
        reading = f"The pairs share between {pairs.min():,} and {pairs.max():,} rows."
        tables.append(
            panel(
                "n", "N", pairs, INTEGER, "The rows that also have a value for {}.", reading=reading
            )
        )
    return tables
