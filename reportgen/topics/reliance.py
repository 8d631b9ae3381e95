"""What a fault of the model does to a test's result, or to its estimates."""

from __future__ import annotations

from collections.abc import Iterator

from reportgen.document.text import bold
from reportgen.messages import per_case
from reportgen.models.review import Review
from reportgen.models.study import Regression
from reportgen.topics.naming import is_chance, noun
from reportgen.topics.outcome import (
    allowance,
    first_units,
    is_about_total,
    row_noun,
    rows,
    tested_total,
    unit_name,
    unit_noun,
)
from reportgen.words import agree, count, joined, sentence, series, singular

_FEWEST_TO_A_COEFFICIENT = 3
_MOST_TOLD = 3
# The fault, then what follows for a test and for estimates. Collinearity harms neither.
_FAULTS = {
    "linearity": (
        "the model misses a curve",
        "the expectation is too high in some ranges and too low in others",
        "its estimates are too high in some ranges and too low in others",
    ),
    "equal_variance": (
        "the model misses by more for some {rows} than for others",
        "the intervals for single {rows} cannot be relied on",
        "a single range may be too narrow or too wide",
    ),
    "independence": (
        "neighbouring {rows} err alike",
        "exceptions may come in runs",
        "several estimates may miss on the same side",
    ),
    "outliers": (
        "some fitted figures lie far from the model",
        "the intervals are wide and can hide an exception",
        "an occasional miss may be far larger than its range",
    ),
    "influence": (
        "a few fitted figures have a strong hold on the model",
        "an error in them would shift the expectation",
        "an error in them would shift the estimates",
    ),
    "normality": (
        "the errors are not bell-shaped",
        "chance may put more {rows} outside their interval than stated, or fewer",
        "the ranges are only approximate",
    ),
}


def estimate_faults(analysis: Regression) -> list[str]:
    """The worst few. A model of chances has faults of its own, which its checks word."""
    keys = [key for key in _FAULTS if analysis.verdicts.get(key) == "problem"]
    keys = [key for key in keys if key in ("linearity", "influence") or not is_chance(analysis)]
    return [
        sentence(f"{_FAULTS[key][0]}, so {_FAULTS[key][2]}.".format(rows=noun(analysis)))
        for key in keys[:_MOST_TOLD]
    ]


def _lone_sentence(review: Review) -> str:
    if not (lone := review.lone_levels):
        return ""
    where, units = "", unit_noun(review)
    if review.is_grouped:
        is_all = set(lone.values()) == {len(review.analyses)}
        where = f"in every {singular(units)}, " if is_all else f"in some {units}, "
    one = singular(row_noun(review)).rpartition("-")[2]
    text = (
        f"{where}the {agree(len(lone), 'expectation', 'expectations')} for {series(lone, 4)} "
        f"{agree(len(lone), 'rests', 'each rest')} on one fitted {one}, so anything unusual in "
        f"that {one} passes straight into the test."
    )
    return per_case(sentence(text))


def _thin_sentence(review: Review) -> str:
    if review.rows_to_a_coefficient >= _FEWEST_TO_A_COEFFICIENT:
        return ""
    base = count(len(review.first.coefficients), "coefficient")
    base = f"The model has only {rows(review, review.first.n)} for its {base}"
    base = "Each model has few rows for its coefficients" if review.is_grouped else base
    return f"{base}, so one unusual figure among them can shift the expectation."


def _faults(review: Review) -> Iterator[tuple[bool, str]]:
    """Each with whether it bears on the headline: on many of the groups, or on one it names."""
    total, word = tested_total(review), row_noun(review)
    word = word.rpartition("-")[2] if review.is_grouped else word
    named = {unit.name for unit in first_units(review)}
    told = {
        # With so few rows, most of them have a strong hold on the fit.
        "influence": _thin_sentence(review) or review.lone_levels,
        "independence": total and allowance(review, total),
    }
    for key, (fault, consequence, _) in _FAULTS.items():
        groups = [own.group for own in review.analyses if own.verdicts[key] == "problem"]
        is_sure = bool(groups)
        if key == "equal_variance" and not groups:
            groups = [own.group for own in review.analyses if own.verdicts[key] == "caution"]
            fault, consequence = (
                fault.replace("misses", "may miss"),
                "the intervals for single {rows} may not be reliable",
            )
        if key == "linearity" and is_about_total(review):
            consequence += (
                f"; that matters to the total if the {word} tested are unlike those fitted"
            )
        if groups and not told.get(key):
            where = (
                f"in {series((unit_name(review, own) for own in groups), 5)}, "
                if review.is_grouped
                else ""
            )
            is_wide = 5 * len(groups) >= len(review.analyses) or bool(named & {*groups})
            text = where + f"{fault}, so {consequence}.".format(rows=word)
            yield is_wide and (is_sure or not review.is_grouped), sentence(text)


def review_faults(review: Review) -> tuple[list[str], list[str]]:
    """Those that could overturn the result, and the lesser ones."""
    lone, found = _lone_sentence(review), list(_faults(review))
    base = [lone, "" if lone and review.is_grouped else _thin_sentence(review)]
    main = [*filter(None, base), *[text for is_main, text in found if is_main][:_MOST_TOLD]]
    return main, [text for _, text in found if text not in main]


def harmless(review: Review) -> str:
    """Why a check that failed is not among the test's faults."""
    verdicts, total = review.first.verdicts, tested_total(review)
    return joined(
        verdicts["independence"] != "ok"
        and total
        and allowance(review, total)
        and "The total's range allows for the lack of independence.",
        verdicts["collinearity"] in ("problem", "caution")
        and "Collinearity blurs single coefficients, but not the expectation.",
    )


def warning(faults: list[str]) -> str:
    return joined(faults and bold("Read this with care."), *faults)
