"""The appendix that works the calculation with the student's own numbers.

Each line must add up on a calculator, so its inputs are shown with as many digits as it takes for
them to give the digits shown as its result.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from reportgen.document.formats import MINUS, tally
from reportgen.document.model import Block, Formula, Fraction, Paragraph, Root
from reportgen.document.text import italic, sub, sup
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.topics.phrases import R2, confidence_text
from reportgen.words import count

Parts = Sequence[str | Fraction | Root]
N, K, X, Y, S, T = map(italic, "nkxyst")
SQUARED, SE = sup("2"), italic("SE")
B0, B1 = italic("b") + sub("0"), italic("b") + sub("1")
SXX, SXY = italic("S") + sub("xx"), italic("S") + sub("xy")
MEAN_X, MEAN_Y = italic("M") + sub("x"), italic("M") + sub("y")
RESULT_DIGITS = 5
_Term = tuple[str, float]  # a symbol and its value
# A layout, in which {0} stands for the first term, and the rule that it shows.
_How = tuple[Parts, Callable[..., float]]
_QUOTIENT: _How = [Fraction("{0}", "{1}")], operator.truediv
_DIFFERENCE: _How = ["{0} − {1}"], operator.sub
_LESS_PRODUCT: _How = ["{0} − {1} × {2}"], lambda a, b, c: a - b * c
_PLUS_PRODUCT: _How = ["{0} + {1} × {2}"], lambda a, b, c: a + b * c
_ABOUT_MEANS: _How = ["{0} − {1} × {2} × {3}"], lambda a, n, u, v: a - n * u * v
_ROOT_MEAN: _How = [Root([Fraction("{0}", "{1}")])], lambda e, d: math.sqrt(e / d)
_ADJUSTED: _How = ["1 − (1 − {0}) × ", Fraction("{1}", "{2}")], lambda r, t, d: 1 - (1 - r) * t / d
_F_RATIO: _How = [Fraction("{0} ÷ {1}", "{2} ÷ {3}")], lambda r, k, e, d: r / k / (e / d)
_INTERCEPT_ERROR: _How = (
    ["{0} × ", Root([Fraction("1", "{1}"), " + ", Fraction("{2}" + SQUARED, "{3}")])],
    lambda s, n, m, v: s * math.sqrt(1 / n + m * m / v),
)


def digits(value: float, size: int) -> str:
    """`size` significant digits, without padding zeros."""
    if not 1e-5 <= abs(value) < 1e15 and value:
        mantissa, exponent = f"{value:.{size - 1}e}".split("e")
        return f"{mantissa.rstrip('0').rstrip('.')}E{int(exponent)}".replace("-", MINUS)
    text = np.format_float_positional(value, size, unique=False, fractional=False, trim="-")
    whole = f"{value:.0f}" if abs(value) >= 10 ** (size - 1) else text
    return whole.replace("-", MINUS)


def _number(text: str) -> float:
    return float(text.replace(MINUS, "-"))


def _filled(layout: Parts, texts: Sequence[str]) -> list[Any]:
    return [
        part.format(*texts)
        if isinstance(part, str)
        else Root(_filled(part.parts, texts))
        if isinstance(part, Root)
        else Fraction(part.top.format(*texts), part.bottom.format(*texts))
        for part in layout
    ]


def _line(name: str, how: _How, *terms: _Term) -> Formula:
    """name = the layout in symbols = the layout in numbers = the result."""
    (layout, rule), (symbols, inputs) = how, zip(*terms, strict=True)
    result = digits(rule(*inputs), RESULT_DIGITS)
    for size in range(RESULT_DIGITS, 18):
        shown = [digits(value, size) for value in inputs]
        with suppress(ZeroDivisionError, ValueError):
            if digits(rule(*map(_number, shown)), RESULT_DIGITS) == result:
                break
    numbers = _filled(layout, [f"({text})" if text.startswith(MINUS) else text for text in shown])
    return Formula([f"{name} = ", *_filled(layout, symbols), " = ", *numbers, f" = {result}"])


def _interval(b: _Term, se: float, critical: float) -> list[Formula]:
    terms = b, (f"{T}*", critical), (SE, se)
    return [_line("Lower", _LESS_PRODUCT, *terms), _line("Upper", _PLUS_PRODUCT, *terms)]


def _simple(analysis: LinearAnalysis) -> list[Block]:
    fit, solution, n = analysis.final, analysis.solution, (N, analysis.size)
    names = (f"Σ{X}", f"Σ{Y}", f"Σ{X}{SQUARED}", f"Σ{X}{Y}", f"Σ{Y}{SQUARED}")
    sx, sy, sxx, sxy, syy = sums = list(zip(names, solution.textbook_sums, strict=True))
    (first, second), spread = fit.coefficients, float(solution.lengths[0] ** 2)
    mean_x, mean_y = zip((MEAN_X, MEAN_Y), solution.means.tolist(), strict=True)
    slope, xx, xy = (B1, second.b), (SXX, spread), (SXY, second.b * spread)
    blocks: list[Block] = [
        Paragraph(
            f"The predictor {X} is “{second.title}” and the response {Y} is "
            f"“{analysis.design.response.title}”. The sums over the {N} = {tally(n[1])} cases are:"
        ),
        Formula([",  ".join(f"{name} = {digits(value, 12)}" for name, value in sums)]),
        Paragraph("The means, the slope and the intercept:"),
        _line(MEAN_X, _QUOTIENT, sx, n),
        _line(MEAN_Y, _QUOTIENT, sy, n),
        _line(SXX, (["{0} − {1} × {2}" + SQUARED], lambda a, n, m: a - n * m * m), sxx, n, mean_x),
        _line(SXY, _ABOUT_MEANS, sxy, n, mean_x, mean_y),
        _line(B1, _QUOTIENT, xy, xx),
        _line(B0, _LESS_PRODUCT, mean_y, slope, mean_x),
        Paragraph(f"The allocation of variation, where SSY is Σ{Y}{SQUARED}:"),
        _line("SS0", (["{0} × {1}" + SQUARED], lambda n, m: n * m * m), n, mean_y),
        _line("SST", _DIFFERENCE, ("SSY", syy[1]), ("SS0", fit.ss0)),
        _line("SSR", (["{0} × {1}"], operator.mul), slope, xy),
    ]
    if fit.perfect:
        return [*blocks, Paragraph("SSR equals SST, so SSE and every standard error are zero.")]
    critical, sst, ssr, s = (
        analysis.ordinary.critical,
        ("SST", fit.sst),
        ("SSR", fit.ssr),
        (S, fit.s),
    )
    return [
        *blocks,
        _line("SSE", _DIFFERENCE, sst, ssr),
        _line(R2, _QUOTIENT, ssr, sst),
        Paragraph(f"The standard errors, on {N} − 2 = {tally(fit.df)} degrees of freedom:"),
        _line(S, _ROOT_MEAN, ("SSE", fit.sse), (f"{N} − 2", fit.df)),
        _line(f"{SE}({B1})", (["{0} ÷ ", Root(["{1}"])], lambda s, v: s / math.sqrt(v)), s, xx),
        _line(f"{SE}({B0})", _INTERCEPT_ERROR, s, n, mean_x, xx),
        _line(T, _QUOTIENT, slope, (f"{SE}({B1})", second.se)),
        Paragraph(
            f"The {confidence_text(analysis)} interval for the slope, with critical value {T}* "
            f"= {digits(critical, RESULT_DIGITS)}:"
        ),
        *_interval(slope, second.se, critical),
        Paragraph("And for the intercept:"),
        *_interval((B0, first.b), first.se, critical),
    ]


def _multiple(analysis: LinearAnalysis) -> list[Block]:
    fit, less = analysis.final, " − 1" * analysis.final.constant
    residual, ssr = f"{N} − {K}{less}", ("SSR", fit.ssr)
    weighted = " Every sum is weighted." if analysis.spec.weights else ""
    blocks: list[Block] = [
        Paragraph(
            f"With {N} = {tally(analysis.size)} cases and {K} = {count(fit.k, 'slope')}, there are "
            f"{residual} = {tally(fit.df)} residual degrees of freedom.{weighted} From the "
            "regression (SSR), residual (SSE) and total (SST) sums of squares:"
        ),
        _line(R2, _QUOTIENT, ssr, ("SST", fit.sst)),
    ]
    if fit.perfect:
        return [*blocks, Paragraph("SSE is zero, so the test statistics are undefined.")]
    slope = max(fit.coefficients[fit.constant :], key=lambda own: abs(own.t))
    blocks += [
        _line(
            f"Adjusted {R2}", _ADJUSTED, (R2, fit.r2), (N + less, fit.df_total), (residual, fit.df)
        ),
        _line(italic("F"), _F_RATIO, ssr, (K, fit.k), ("SSE", fit.sse), (f"({residual})", fit.df)),
        Paragraph(f"Each {T} is a coefficient divided by its standard error. For {slope.title}:"),
        _line(T, _QUOTIENT, (italic("B"), slope.b), (SE, slope.se)),
    ]
    if fit.k > 1:
        shared = min(max(1 - (slope.tolerance or 0), 0), 1 - 1e-16)
        blocks += [
            Paragraph(f"Its VIF comes from its {R2} on the other predictors:"),
            _line("VIF", ([Fraction("1", "1 − {0}")], lambda r: 1 / (1 - r)), (R2, shared)),
        ]
    return blocks


def _durbin_watson(analysis: LinearAnalysis) -> list[Block]:
    d, sse, e = analysis.diagnosis.durbin_watson.d, analysis.diagnosis.sse, italic("e")
    if math.isnan(d) or analysis.frequencies is not None:
        return []
    steps = f"Σ({e}{sub('i')} − {e}{sub('i−1')}){SQUARED}"
    return [
        Paragraph(
            "The Durbin–Watson statistic, from the "
            f"{'weighted ' if analysis.spec.weights else ''}residuals {e} in their run order:"
        ),
        _line(italic("d"), _QUOTIENT, (steps, d * sse), (f"Σ{e}{SQUARED}", sse)),
    ]


def worked_calculation(analysis: LinearAnalysis) -> list[Block]:
    final = analysis.final
    if not final.k:
        return []
    is_plain = final.constant and not analysis.spec.weights and not analysis.has_gaps
    # Far from zero, the textbook sums cancel to nothing in any calculator's digits.
    is_simple = final.k == 1 and is_plain and analysis.solution.magnification < 1e4
    opening = "The standard errors and tests worked here are the ordinary ones."
    lines = _simple(analysis) if is_simple else _multiple(analysis)
    return [
        Paragraph(opening * (not analysis.inference.is_ordinary)),
        *lines,
        *_durbin_watson(analysis),
    ]
