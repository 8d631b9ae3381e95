"""The appendix that works the calculation with the student's own numbers.

Each line must add up on a calculator, so its inputs are shown with as many digits as it takes for
them to give the digits shown as its result.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from reportgen.document.formats import MINUS, tally
from reportgen.document.model import Block, Formula, Fraction, Paragraph, Root
from reportgen.document.text import italic, sub, sup
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.topics.phrases import R2, confidence_text
from reportgen.words import count

Parts = Sequence[str | Fraction | Root]
N, K, X, Y, S, T = map(italic, "nkxyst")
SQUARED = sup("2")
B0, B1 = italic("b") + sub("0"), italic("b") + sub("1")
SXX, SXY = italic("S") + sub("xx"), italic("S") + sub("xy")
MEAN_X, MEAN_Y = italic("M") + sub("x"), italic("M") + sub("y")
RESULT_DIGITS = 5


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


def line(
    name: str,
    layout: Callable[..., Parts],
    symbols: Sequence[str],
    rule: Callable[..., float],
    *inputs: float,
) -> Formula:
    """name = the layout in symbols = the layout in numbers = the result."""
    result = digits(rule(*inputs), RESULT_DIGITS)
    for size in range(RESULT_DIGITS, 18):
        shown = [digits(value, size) for value in inputs]
        try:
            if digits(rule(*map(_number, shown)), RESULT_DIGITS) == result:
                break
        except (ZeroDivisionError, ValueError):
            continue
    numbers = [f"({text})" if text.startswith(MINUS) else text for text in shown]
    return Formula([f"{name} = ", *layout(*symbols), " = ", *layout(*numbers), f" = {result}"])


def _quotient(name: str, symbols: Sequence[str], top: float, bottom: float) -> Formula:
    return line(name, lambda a, b: [Fraction(a, b)], symbols, lambda a, b: a / b, top, bottom)


def _difference(name: str, symbols: Sequence[str], first: float, second: float) -> Formula:
    return line(name, lambda a, b: [f"{a} {MINUS} {b}"], symbols, lambda a, b: a - b, first, second)


def _interval(symbol: str, b: float, se: float, critical: float) -> list[Formula]:
    symbols = (symbol, T + "*", f"{italic('SE')}")
    return [
        line(
            name,
            lambda b, t, e, mark=mark: [f"{b} {mark} {t} × {e}"],
            symbols,
            lambda b, t, e, sign=sign: b + sign * t * e,
            b,
            critical,
            se,
        )
        for name, mark, sign in (("Lower", MINUS, -1), ("Upper", "+", 1))
    ]


def _simple(analysis: LinearAnalysis) -> list[Block]:
    fit, solution, n = analysis.final, analysis.solution, analysis.size
    (sx, sy, sxx, sxy, syy), (first, second) = solution.textbook_sums, fit.coefficients
    spread, slope = float(solution.lengths[0] ** 2), second.b
    mean_x, mean_y = solution.means.tolist()
    sums = {f"Σ{X}": sx, f"Σ{Y}": sy, f"Σ{X}{SQUARED}": sxx, f"Σ{X}{Y}": sxy, f"Σ{Y}{SQUARED}": syy}
    blocks: list[Block] = [
        Paragraph(
            f"The predictor {X} is “{second.title}” and the response {Y} is "
            f"“{analysis.design.response.title}”. The "
            f"sums over the {N} = {tally(n)} cases are:"
        ),
        Formula([",  ".join(f"{name} = {digits(value, 12)}" for name, value in sums.items())]),
        Paragraph("The means, the slope and the intercept:"),
        _quotient(MEAN_X, (f"Σ{X}", N), sx, n),
        _quotient(MEAN_Y, (f"Σ{Y}", N), sy, n),
        line(
            SXX,
            lambda a, n, m: [f"{a} {MINUS} {n} × {m}{SQUARED}"],
            (f"Σ{X}{SQUARED}", N, MEAN_X),
            lambda a, n, m: a - n * m * m,
            sxx,
            n,
            mean_x,
        ),
        line(
            SXY,
            lambda a, n, u, v: [f"{a} {MINUS} {n} × {u} × {v}"],
            (f"Σ{X}{Y}", N, MEAN_X, MEAN_Y),
            lambda a, n, u, v: a - n * u * v,
            sxy,
            n,
            mean_x,
            mean_y,
        ),
        _quotient(B1, (SXY, SXX), slope * spread, spread),
        line(
            B0,
            lambda v, b, u: [f"{v} {MINUS} {b} × {u}"],
            (MEAN_Y, B1, MEAN_X),
            lambda v, b, u: v - b * u,
            mean_y,
            slope,
            mean_x,
        ),
        Paragraph(f"The allocation of variation, where SSY is Σ{Y}{SQUARED}:"),
        line(
            "SS0",
            lambda n, m: [f"{n} × {m}{SQUARED}"],
            (N, MEAN_Y),
            lambda n, m: n * m * m,
            n,
            mean_y,
        ),
        _difference("SST", ("SSY", "SS0"), syy, fit.ss0),
        line(
            "SSR", lambda b, s: [f"{b} × {s}"], (B1, SXY), lambda b, s: b * s, slope, slope * spread
        ),
    ]
    if fit.perfect:
        return [*blocks, Paragraph("SSR equals SST, so SSE and every standard error are zero.")]
    critical = analysis.ordinary.critical
    se0, se1 = (f"{italic('SE')}({symbol})" for symbol in (B0, B1))
    return [
        *blocks,
        _difference("SSE", ("SST", "SSR"), fit.sst, fit.ssr),
        _quotient(R2, ("SSR", "SST"), fit.ssr, fit.sst),
        Paragraph(f"The standard errors, on {N} {MINUS} 2 = {tally(fit.df)} degrees of freedom:"),
        line(
            S,
            lambda e, d: [Root([Fraction(e, d)])],
            ("SSE", f"{N} {MINUS} 2"),
            lambda e, d: math.sqrt(e / d),
            fit.sse,
            fit.df,
        ),
        line(
            se1,
            lambda s, v: [f"{s} ÷ ", Root([v])],
            (S, SXX),
            lambda s, v: s / math.sqrt(v),
            fit.s,
            spread,
        ),
        line(
            se0,
            lambda s, n, m, v: [
                f"{s} × ",
                Root([Fraction("1", n), " + ", Fraction(m + SQUARED, v)]),
            ],
            (S, N, MEAN_X, SXX),
            lambda s, n, m, v: s * math.sqrt(1 / n + m * m / v),
            fit.s,
            n,
            mean_x,
            spread,
        ),
        _quotient(T, (B1, se1), slope, second.se),
        Paragraph(
            f"The {confidence_text(analysis)} interval for the slope, with critical value {T}* "
            f"= {digits(critical, RESULT_DIGITS)}:"
        ),
        *_interval(B1, slope, second.se, critical),
        Paragraph("And for the intercept:"),
        *_interval(B0, first.b, first.se, critical),
    ]


def _multiple(analysis: LinearAnalysis) -> list[Block]:
    fit = analysis.final
    total = f"{N} {MINUS} 1" if fit.constant else N
    residual = f"{N} {MINUS} {K} {MINUS} 1" if fit.constant else f"{N} {MINUS} {K}"
    weighted = " Every sum is weighted." if analysis.spec.weights else ""
    blocks: list[Block] = [
        Paragraph(
            f"With {N} = {tally(analysis.size)} cases and {K} = {count(fit.k, 'slope')}, there are "
            f"{residual} = {tally(fit.df)} residual degrees of freedom.{weighted} From the "
            "regression (SSR), residual (SSE) and total (SST) sums of squares:"
        ),
        _quotient(R2, ("SSR", "SST"), fit.ssr, fit.sst),
    ]
    if fit.perfect:
        return [*blocks, Paragraph("SSE is zero, so the test statistics are undefined.")]
    blocks += [
        line(
            f"Adjusted {R2}",
            lambda r, t, d: [f"1 {MINUS} (1 {MINUS} {r}) × ", Fraction(t, d)],
            (R2, total, residual),
            lambda r, t, d: 1 - (1 - r) * t / d,
            fit.r2,
            fit.df_total,
            fit.df,
        ),
        line(
            italic("F"),
            lambda r, k, e, d: [Fraction(f"{r} ÷ {k}", f"{e} ÷ {d}")],
            ("SSR", K, "SSE", f"({residual})"),
            lambda r, k, e, d: r / k / (e / d),
            fit.ssr,
            fit.k,
            fit.sse,
            fit.df,
        ),
    ]
    slope = max(fit.coefficients[fit.constant :], key=lambda own: abs(own.t))
    blocks += [
        Paragraph(f"Each {T} is a coefficient divided by its standard error. For {slope.title}:"),
        _quotient(T, (italic("B"), italic("SE")), slope.b, slope.se),
    ]
    if fit.k > 1:
        blocks += [
            Paragraph(f"Its VIF comes from its {R2} on the other predictors:"),
            line(
                "VIF",
                lambda r: [Fraction("1", f"1 {MINUS} {r}")],
                (R2,),
                lambda r: 1 / (1 - r),
                min(max(1 - (slope.tolerance or 0), 0), 1 - 1e-16),
            ),
        ]
    return blocks


def _durbin_watson(analysis: LinearAnalysis) -> list[Block]:
    d, sse, e = analysis.diagnosis.durbin_watson.d, analysis.diagnosis.sse, italic("e")
    if math.isnan(d) or analysis.frequencies is not None:
        return []
    steps = f"Σ({e}{sub('i')} {MINUS} {e}{sub('i−1')}){SQUARED}"
    return [
        Paragraph(
            "The Durbin-Watson statistic, from the "
            f"{'weighted ' if analysis.spec.weights else ''}residuals {e} in their run order:"
        ),
        _quotient(italic("d"), (steps, f"Σ{e}{SQUARED}"), d * sse, sse),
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
