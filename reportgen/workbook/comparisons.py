"""The figures that Recompute compares: each as reported, as a formula, and its allowance.

A formula names a cell of the Recompute sheet by its label in braces.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reportgen.document.workbook import Style, Value, prefix
from reportgen.words import number_text
from reportgen.workbook.data import model_codings, model_fields
from reportgen.workbook.page import TEXT
from reportgen.workbook.precision import AGREEMENT, Precision, checksum
from reportgen.workbook.workings import PASS, Workings


class Comparison(NamedTuple):
    """`label` names the recomputed cell, and `detail_label` the cell that holds `detail`."""

    subject: str
    detail: Value
    reported: float
    formula: str
    allowed: float = 0
    label: str = ""
    detail_label: str = ""
    detail_style: Style = TEXT


def squares_about(workings: Workings, key: str, mean: str) -> str:
    """The weighted sum of squares of a column: about its mean, if the model has a constant."""
    values, is_centred = workings.range(key), workings.analysis.final.constant
    if not workings.weights:
        return f"DEVSQ({values})" if is_centred else f"SUMSQ({values})"
    deviations = f"({values}-{mean})" if is_centred else values
    return f"SUMPRODUCT({workings.data.range(workings.weights)},{deviations}^2)"


def fit_figures(workings: Workings, precision: Precision) -> Iterator[Comparison]:
    analysis = workings.analysis
    final, residual = analysis.final, "we" if workings.weights else "e"
    errors, total = workings.range(residual), precision.of_squares(final.sst)
    share = 4 * precision.share

    yield Comparison("Cases", "N", analysis.n, f"COUNT({workings.range('y')})", 0, "n")
    yield Comparison("Residual", "df", final.df, f"{{n}}-{len(final.names)}", 0, "df")
    squares = "Sum of Squares"
    yield Comparison("Total", squares, final.sst, "{squares_y}", total, "sst")
    allowed = precision.of_squares(final.sse)
    yield Comparison("Residual", squares, final.sse, f"SUMSQ({errors})", allowed, "sse")
    yield Comparison("Regression", squares, final.ssr, "{sst}-{sse}", 2 * total, "ssr")
    allowed = 3 * total / final.sst
    yield Comparison("Model", "R Square", final.r2, "{ssr}/{sst}", allowed, "r2")
    formula = f"1-(1-{{r2}})*({{df}}+{final.k})/{{df}}"
    allowed *= final.df_total / final.df
    yield Comparison("Model", "Adjusted R Square", final.adj_r2, formula, allowed)
    allowed = AGREEMENT * final.s + precision.noise
    yield Comparison(
        "Model", "Std. Error of the Estimate", final.s, "SQRT({sse}/{df})", allowed, "s"
    )
    if not precision.has_residuals:
        return
    if final.k:
        f, p = final.test.value, final.test.p
        allowed = share * f + 2 * total / final.k / final.mse
        yield Comparison("Model", "F", f, f"({{ssr}}/{final.k})/({{sse}}/{{df}})", allowed, "f")
        reach = max(abs(analysis.solution.p_of(f + d) - p) for d in (-allowed, allowed))
        formula = f"FDIST(MAX({{f}},0),{final.k},{{df}})"
        yield Comparison("Model", "Sig. of F", p, formula, reach + AGREEMENT)
    later, earlier = workings.range(residual, skip=1), workings.range(residual, drop=1)
    formula = f"SUMXMY2({later},{earlier})/{{sse}}"
    yield Comparison(
        "Model", "Durbin-Watson", analysis.diagnosis.durbin_watson.d, formula, 4 * share
    )


def coefficient_figures(workings: Workings, precision: Precision) -> Iterator[Comparison]:
    analysis = workings.analysis
    final, confidence = analysis.final, analysis.spec.confidence
    critical, solution = analysis.ordinary.critical, analysis.solution
    for at, own in enumerate(final.coefficients):
        j, name = at - final.constant, own.term
        key = "_constant" if j < 0 else str(j)
        b, se, t = (f"{{{figure}{key}}}" for figure in ("b", "se", "t"))
        slack = AGREEMENT * abs(own.b) + precision.drift * solution.unit_errors[at]
        yield Comparison(name, "B", own.b, f"{{solved_b{key}}}", slack, f"b{key}")
        if not precision.has_residuals:
            continue
        allowed = 2 * precision.share * own.se
        yield Comparison(name, "Std. Error", own.se, f"{{solved_se{key}}}", allowed, f"se{key}")
        reach = (slack + allowed * abs(own.t)) / own.se
        yield Comparison(name, "t", own.t, f"{b}/{se}", reach, f"t{key}")
        # The density of |t| is below both 1 and 1/|t|, which bounds the change in p.
        reach = reach / max(abs(own.t), 1) + AGREEMENT
        # TDIST works from df/(df + t²), in which rounding swallows a very small t.
        swallowed = 1e-15 * final.df
        reach += swallowed / max(abs(own.t), math.sqrt(swallowed))
        yield Comparison(name, "Sig.", own.p, f"TDIST(ABS({t}),{{df}},2)", reach)
        reach = slack + critical * (allowed + 100 * AGREEMENT * own.se)
        for side, sign, bound in (("Lower", "-", own.ci_low), ("Upper", "+", own.ci_high)):
            title = f"{number_text(confidence)}% {side} Bound"
            yield Comparison(name, title, bound, f"{b}{sign}{{critical}}*{se}", reach)
        if own.beta is not None and own.vif is not None:
            squares, scale = f"{{squares_x{j}}}", solution.lengths[j] / math.sqrt(final.sst)
            reach = slack * scale + 2 * precision.share * abs(own.beta)
            yield Comparison(name, "Beta", own.beta, f"{b}*SQRT({squares}/{{sst}})", reach)
            reach = 8 * precision.share * own.vif
            yield Comparison(name, "VIF", own.vif, f"({se}/{{s}})^2*{squares}", reach)


def data_figures(workings: Workings) -> Iterator[Comparison]:
    """Control totals, which catch a change too small to move the fit."""
    analysis, data = workings.analysis, workings.data
    rows = len(data.positions)
    yield Comparison("Rows", "Number of rows", rows, f"COUNT({prefix(data.name)}$A:$A)")
    formula = f'COUNTIF({workings.range("mark")},"{PASS}")'
    yield Comparison("Rows", "Residuals that agree", rows, formula)
    operands = workings.operands(whole=True)
    for source, field in model_fields(analysis).items():
        cells, values = data.range(source), data.values(source)
        values = values[~np.isnan(values)]
        if field.as_text or len(values) < rows:
            yield Comparison(source, "Filled cells", len(values), f"COUNTA({cells})")
        if not field.as_text:
            yield Comparison(source, "Numbers", len(values), f"COUNT({cells})")
            total, allowed = checksum(values)
            yield Comparison(source, "Total", total, f"SUM({cells})", allowed)
            total, allowed = checksum(np.log(np.abs(values) + (values == 0)) + 3 * np.sign(values))
            formula = f"SUMPRODUCT(LN(ABS({cells})+({cells}=0))+3*SIGN({cells}))"
            yield Comparison(source, "Checksum", total, formula, allowed + 2e-14 * len(values))
        for coding in model_codings(analysis):
            for level, code in enumerate(coding.codes if coding.piece.column == source else ()):
                yield Comparison(
                    f"{source}: rows at level",
                    field.cell(code),
                    int((values == code).sum()),
                    f'SUMPRODUCT({operands.matches(coding, level)}*({cells}<>""))',
                    detail_label=workings.level_label(coding, level),
                    detail_style=field.style(np.array(coding.codes))[0]._replace(align="left"),
                )
