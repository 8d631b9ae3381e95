"""What in the model could overturn a test's result, and what it does to the test."""

from __future__ import annotations

from collections import Counter

from reportgen.document.model import Paragraph
from reportgen.document.text import bold
from reportgen.messages import per_case
from reportgen.models.review import Review
from reportgen.topics.outcome import allowance, row_noun, rows, tested_total, unit_noun
from reportgen.words import agree, count, joined, series, singular

_FEWEST_TO_A_COEFFICIENT = 3
# Collinearity does a prediction no harm, and unequal spread is told with the test's precision.
_CONSEQUENCES = {
    "linearity": "the model misses a curve, so the expectation is too high in some ranges and too "
    "low in others, which can create or hide exceptions",
    "independence": "neighbouring rows err alike, so exceptions may come in runs",
    "normality": "the errors are not bell-shaped, so chance may put more rows outside their "
    "interval than stated, or fewer",
    "outliers": "some fitted figures lie far from the model, which widens the intervals and can "
    "hide an exception",
    "influence": "a few fitted figures have a strong hold on the model, so an error in them would "
    "shift the expectation",
}


def _lone_sentence(review: Review) -> str:
    if not (lone := review.lone_levels):
        return ""
    names = list(lone)
    where = ""
    if review.is_grouped:
        is_all = set(lone.values()) == {len(review.analyses)}
        where = (
            f"in every {singular(unit_noun(review))}, "
            if is_all
            else f"in some {unit_noun(review)}, "
        )
    one = singular(row_noun(review)).rpartition("-")[2]
    text = (
        f"{where}the {agree(len(names), 'expectation', 'expectations')} for {series(names, 4)} "
        f"{agree(len(names), 'rests', 'each rest')} on one fitted {one}, so anything unusual in "
        f"that {one} passes straight into the test."
    )
    return per_case(text[0].upper() + text[1:])


def model_warning(review: Review) -> Paragraph:
    analysis, total, lone = review.first, tested_total(review), _lone_sentence(review)
    is_thin = review.rows_to_a_coefficient < _FEWEST_TO_A_COEFFICIENT
    # With so few rows, most of them have a strong hold on the fit.
    told = {"influence": is_thin or lone, "independence": total and allowance(review, total)}
    failed = Counter(
        key
        for own in review.analyses
        for key, verdict in own.verdicts.items()
        if verdict == "problem" and key in _CONSEQUENCES and not told.get(key)
    )
    said = []
    for key, models in failed.most_common(3):
        where = f"in {models:,} of the {unit_noun(review)}, " if review.is_grouped else ""
        said.append(f"{(text := where + _CONSEQUENCES[key])[0].upper()}{text[1:]}.")
    base = f"{rows(review, analysis.n)} for its {count(len(analysis.coefficients), 'coefficient')}"
    text = joined(
        (said or lone) and bold("Read this with care."),
        lone,
        is_thin
        and not (lone and review.is_grouped)
        and f"{'Each' if review.is_grouped else 'The'} model has "
        f"{'few rows' if review.is_grouped else f'only {base}'}, so one unusual figure among them "
        "can shift the expectation.",
        *said,
    )
    return Paragraph(text, "warning" if said or lone else "body")
