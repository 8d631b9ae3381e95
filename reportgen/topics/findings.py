"""The answer in plain words, the key figures, and the equation."""

from __future__ import annotations

import math

from reportgen.document.formats import MINUS, rounded
from reportgen.document.model import Facts, Paragraph
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.topics.effects import directions
from reportgen.topics.errors import errors_name
from reportgen.topics.phrases import percent, predictor_labels, spoken_label
from reportgen.words import agree, count, joined, series

_MOST_TERMS = 8


def finding(analysis: LinearAnalysis) -> str:
    final, alpha, y = analysis.final, analysis.spec.alpha, spoken_label(analysis)
    rows = f"these {count(analysis.n, 'row')}"
    if not final.k:
        offered = predictor_labels(analysis, range(len(analysis.design.columns)))
        best = f"its mean, {rounded(analysis.coefficients[0].b, 4)}" if final.constant else "zero"
        if not analysis.spec.stepped:
            return f"The final model of {y} has no predictors, so it is {best}."
        which = f"{'neither' if len(offered) == 2 else 'no'} candidate qualifies"
        which = f"{offered[0]} does not qualify" if len(offered) == 1 else which
        return f"In {rows}, {which} as a predictor of {y}, so the model is {best}."
    pairs = zip(final.columns, analysis.slopes, strict=True)
    labels = predictor_labels(analysis, [j for j, slope in pairs if slope.b or not final.perfect])
    is_short = len(labels) <= 4 and sum(map(len, labels)) < 110
    named = series(labels) if is_short else f"the {len(labels)} predictors"
    if final.perfect:
        return f"In {rows}, {y} can be calculated exactly from {named}."
    share = f"{percent(final.r2)} of the variation in {y}{'' if final.constant else ' about zero'}"
    accounts = (
        f"In {rows}, {named} {agree(len(labels), 'accounts', 'together account')} for {share}."
    )
    if math.isnan(p := analysis.test.p):
        return (
            f"{accounts} The {errors_name(analysis)} cannot tell whether that is more than chance."
        )
    if p < alpha:
        return joined(accounts, directions(analysis))
    return (
        f"There is {'only borderline' if p < 2 * alpha else 'no clear'} evidence in {rows} that "
        f"{y} is related to {named} in the way modelled. The model accounts for {share}, which "
        "chance alone could produce."
    )


def facts(analysis: LinearAnalysis) -> Facts:
    design, error = analysis.design, analysis.jackknife.mae
    items = [(percent(analysis.final.r2), "of the variation accounted for")]
    if math.isfinite(error):
        shown = rounded(0 if analysis.final.perfect else error)
        items.append((f"±{shown}", "average prediction error"))
    rows = {"used": len(design.used)}
    if len(design.held_out):
        rows["kept for testing"] = len(design.held_out)
    rows["left out"] = sum(len(entry.rows) for entry in design.left_out) - len(design.held_out)
    return Facts(items + [(f"{n:,}", f"{agree(n, 'row', 'rows')} {to}") for to, n in rows.items()])


def equation(analysis: LinearAnalysis) -> Paragraph:
    """Four digits, and more where large terms would cancel and leave the rounding behind."""
    final, solution = analysis.final, analysis.solution
    scale = (final.s or analysis.description.response.sd) / math.sqrt(solution.mean_weight)
    sizes = (
        abs(slope.b * mean) for slope, mean in zip(analysis.slopes, solution.means, strict=False)
    )
    digits = int(min(max(math.log10(max(max(sizes, default=0) / scale, 1)) + 3.5, 4), 12))
    text = ""
    for at, coefficient in enumerate(analysis.coefficients[: _MOST_TERMS + 1]):
        number = rounded(abs(coefficient.b), digits)
        number = number.rstrip("0").rstrip(".") if "." in number and "E" not in number else number
        plus, minus = (" +\xa0", f" {MINUS}\xa0") if at else ("", MINUS)
        text += minus if coefficient.b < 0 else plus
        text += f"{number}\xa0×\xa0{coefficient.title}" if coefficient.predictor else number
    if rest := len(analysis.coefficients[_MOST_TERMS + 1 :]):
        text += f" + … ({count(rest, 'more term')})"
    return Paragraph(f"{analysis.design.response.title} = {text or '0'}", "equation")
