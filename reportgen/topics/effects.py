"""What goes with the response: each predictor's difference, in the response's own units."""

from __future__ import annotations

from reportgen.document.formats import TEXT, Format, P, rounded
from reportgen.document.model import Highlight, Note, Table
from reportgen.messages import per_case
from reportgen.models.analysis import Analysis
from reportgen.models.effects import PERCENT_STEP, Effect
from reportgen.topics.columns import Field, excerpt, table
from reportgen.topics.errors import errors_sentence, unjudged_sentence
from reportgen.topics.phrases import confidence_text, predictor_labels, response_label
from reportgen.words import agree, count, joined, series

MOST_EFFECTS = 6


def directions(analysis: Analysis) -> str:
    """The direction of the strongest clear effects that hold throughout the data."""
    clear = [effect for effect in analysis.effects if effect.evidence == "clear"]
    simple = [effect for effect in clear if not effect.is_tangled]
    numeric = [effect for effect in simple if effect.kind != "level"]
    told = numeric[: 4 if sum(len(effect.coding.label) for effect in numeric[:4]) < 70 else 2]
    ways = []
    for word, sign in (("higher", 1), ("lower", -1)):
        if labels := [e.coding.label for e in told if e.estimate * sign > 0]:
            ways.append(f"{word} where {series(labels, joint='or')} is higher")
    if not ways and simple:
        told = simple[:1]
        start, end = map(told[0].coding.variable.text_of, (told[0].start, told[0].end))
        way = "higher" if told[0].estimate > 0 else "lower"
        ways = [f"{way} where {told[0].coding.label} is {end} than where it is {start}"]
    is_multiple = len(predictor_labels(analysis)) > 1
    if not ways:
        is_blurred = is_multiple and not clear and not any(e.is_tangled for e in analysis.effects)
        return "No single one of them stands out clearly from the others." if is_blurred else ""
    text = "Other things being equal, " if is_multiple else ""
    text += f"{response_label(analysis)} tends to be {', and '.join(ways)}."
    named = {effect.coding.label for effect in told}
    if others := list(dict.fromkeys(e.coding.label for e in clear if e.coding.label not in named)):
        is_short = sum(map(len, others)) < 50
        rest = series(others) if is_short else count(len(others), "other predictor")
        text += f" It also differs clearly with {rest}."
    return text


def _move(effect: Effect) -> str:
    label, variable = effect.coding.label, effect.coding.variable
    if effect.kind == "level":
        return (
            f"{label}: {variable.text_of(effect.end)} rather than {variable.text_of(effect.start)}"
        )
    if effect.kind == "percent":
        return f"{label} {PERCENT_STEP}% higher"
    if effect.kind == "span":  # its ends are values that some cases have
        start, end = map(
            variable.text_of if variable.kind == "date" else rounded, (effect.start, effect.end)
        )
        is_whole = (effect.start, effect.end) == (effect.coding.low, effect.coding.high)
        span = "its whole range" if is_whole else "the middle half of its values"
        return f"{label} {per_case(f'from {start} to {end}', f'rising across {span}')}"
    if variable.kind == "date":
        return f"{label} {rounded(effect.end, 1)} {agree(int(effect.end), 'day', 'days')} later"
    return f"{label} higher by {rounded(effect.end, 1)}"


def _notes(effects: list[Effect]) -> list[Note]:
    partners = "This depends on {}, taken here at a middle value or the first category"
    curved = "The relationship is curved, so the difference varies across the range"
    notes = [
        Note(partners.format(series(c.label for c in effect.partners)), "estimate", row)
        for row, effect in enumerate(effects)
        if effect.partners
    ]
    return notes + [
        Note(curved, "estimate", row) for row, e in enumerate(effects) if e.kind == "span"
    ]


def _effects(analysis: Analysis) -> Table | None:
    if not (effects := analysis.effects):
        return None
    form, y, response = (
        Format("amount", 2, True),
        response_label(analysis),
        analysis.design.response,
    )
    if response.is_logged:
        form = Format("percent", 1)
    elif min(abs(effect.estimate) for effect in effects) >= 100:
        form = Format("amount", 0, leading_zero=True)
    group = f"Plausible Range ({confidence_text(analysis)})"
    fields = [
        Field("change", "Comparison", TEXT, "A difference in one predictor.", of=_move, stub=True),
        Field("estimate", "Difference", form,
              "The difference in the response that goes with it, on average."),
        Field("low", "From", form, "The low end of the confidence interval.", group),
        Field("high", "To", form, "The high end of the confidence interval.", group),
        Field("p", "Sig.", P, "The two-tailed p of the difference.", printed=False),
        Field("evidence", "Evidence", TEXT, "Clear when p and the whole model's p are below the "
              "significance level; borderline when p is below twice that level.",
              highlights=[Highlight("is", "clear", "notable", "")]),
    ]  # fmt: skip
    held = ", with the other predictors held equal" if predictor_labels(analysis)[1:] else ""
    if response.is_bent and response.reversible and not response.is_logged:
        held += f", starting from a typical {y}"
    reading = joined(
        f"How {y} differs on average between rows that differ in one way{held}. These are "
        "associations; they do not show what causes what.",
        errors_sentence(analysis),
        unjudged_sentence(analysis),
    )
    shown = excerpt(
        range(len(effects) if len(effects) <= MOST_EFFECTS + 2 else MOST_EFFECTS),
        f"These are the strongest {MOST_EFFECTS} of {len(effects)}.",
    )
    title, notes = f"What Goes with {y}", _notes(effects)
    return table(title, effects, fields, reading, notes, sheet="Findings", numbered=False, **shown)


TABLES = {"effects": _effects}
