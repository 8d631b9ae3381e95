"""The result of a test against expectation, in words and in key figures."""

from __future__ import annotations

import math

import numpy as np

from reportgen.arrays import Ints
from reportgen.design.confidential import FEWEST_CASES
from reportgen.document.formats import PERCENT
from reportgen.document.model import Facts, Paragraph
from reportgen.document.text import bold
from reportgen.messages import per_case
from reportgen.models.predictions import PeriodTotal
from reportgen.models.review import Review, Unit
from reportgen.topics.naming import noun
from reportgen.topics.phrases import confidence_text, response_label
from reportgen.topics.predictions import (
    accuracy_sentence,
    is_median,
    own_amount,
    own_units,
    threshold_text,
)
from reportgen.words import agree, count, joined, plural, row_list, series, singular

_MOST_NAMED = 3


def unit_noun(review: Review) -> str:
    """ "branches", for a column called Branch."""
    title = review.found.timeline.unit.title.lower() if review.found.timeline.unit else ""
    return plural(title) if title.isalpha() and len(title) > 3 and title.isascii() else "groups"


def row_noun(review: Review) -> str:
    """The user's own word, or else "months" or "branch-months" where the dates show as much."""
    timeline = review.found.timeline
    if not review.has_one_row_a_period or not (step := timeline.step):
        return noun(review.first)
    unit = f"{singular(unit_noun(review))}-" if timeline.unit else ""
    own = noun(review.first, f"{step}s")
    return unit + own if own == f"{step}s" else own


def rows(review: Review, number: int) -> str:
    return count(number, singular(word := row_noun(review)), word)


def is_named_by_period(review: Review) -> bool:
    """Whether the period and the unit say all that names a row."""
    ids = review.first.design.dataset.found(review.first.spec.id)
    return review.has_one_row_a_period and set(ids) <= {v.name for v in review.found.timeline if v}


def row_names(review: Review, at: Ints) -> list[str]:
    found = review.found
    if not (time := found.timeline.time) or not is_named_by_period(review):
        return [found.labels[i] or f"row {found.rows[i]}" for i in at]
    prefix = f"{time.title}\xa0" if time.kind == "number" else ""
    return [prefix + name for name in found.timeline.names(found.periods[at])]


def signed(review: Review, value: float) -> str:
    return ("+" if value > 0 else "") + own_amount(review.first, value, True)


def signed_share(share: float) -> str:
    return ("+" if share >= 0.0005 else "") + PERCENT.show(share)


def _change(review: Review, amount: float, share: float) -> str:
    both = [signed(review, amount), *([signed_share(share)] if math.isfinite(share) else [])]
    return ", ".join(both)


def tested_total(review: Review) -> PeriodTotal | None:
    total = review.found.total
    return total if total and total.is_tested and review.shows_total else None


def _of_few(number: int, text: str, instead: str = "") -> str:
    """A sum of so few rows gives their values away."""
    return per_case(text, instead) if number < FEWEST_CASES else text


def _which(review: Review) -> str:
    """ " (those whose Gender is Female)", if one column tells the tested rows from the fitted."""
    if not (split := review.split):
        return ""
    variable, _, tested = split
    levels = series(map(variable.shown, tested), joint="or")
    return per_case(f" (those whose {variable.title} is {levels})")


def total_sentences(review: Review) -> list[str]:
    """The difference; then how it stands against chance and the threshold."""
    analysis, found = review.first, review.found
    if not (total := tested_total(review)):
        return []
    size = own_amount(analysis, abs(total.difference), True)
    has_share = math.isfinite(total.share)
    size += f" ({PERCENT.show(abs(total.share))})" if has_share else ""
    headline = (
        f"For the {rows(review, total.n)} tested{_which(review)}, "
        f"total {response_label(analysis)} was "
        f"{own_amount(analysis, total.observed)}, which is {bold(size)} "
        f"{'above' if total.difference > 0 else 'below'} the expected "
        f"{own_amount(analysis, total.predicted)}."
    )
    if found.threshold:
        verdict = "exceeds" if total.above_threshold else "is within"
        headline += f" That {verdict} the threshold of {threshold_text(analysis, found)}"
        amount = own_amount(analysis, total.threshold or 0, True)
        headline += f" ({amount})." if found.threshold.is_share else "."
    ends = (total.observed - total.high, total.observed - total.low)
    span = " to ".join(signed(review, end) for end in ends)
    if has_share:
        span += f" ({' to '.join(signed_share(end / abs(total.predicted)) for end in ends)})"
    chance = "more than chance would explain" if total.outside else "one that chance could explain"
    evidence = joined(
        f"The {confidence_text(analysis)} range of the difference is {span}, so it is {chance}.",
        allowance(review, total),
        is_median(analysis)
        and not (direction_sentence(review) and _reconciliation(review))
        and "The expected total adds each row's mean, whereas a single row is compared with its "
        "median, so the rows' differences do not add up to the total's.",
    )
    hidden = "The total is of so few rows that it is confidential."
    return [_of_few(total.n, headline, hidden), _of_few(total.n, evidence)]


def allowance(review: Review, total: PeriodTotal) -> str:
    """What the total's range allows for, beyond independent errors."""
    timeline = review.found.timeline
    periods = f"{timeline.step}s" if timeline.step else "periods" if timeline.unit else "rows"
    own = (
        [total.streaks] if not review.is_grouped else [t.streaks for _, t in review.found.subtotals]
    )
    alike = [streaks.r for streaks in own if streaks and streaks.rho > 0 and streaks.r >= 0.05]
    ways = [f"neighbouring {periods} being alike"] if alike else []
    if alike and not review.is_grouped:
        ways[0] += f" (lag-1 correlation {alike[0]:.2f})"
    if timeline.time and (len(own) > 1 or (total.streaks and total.streaks.together > 1)):
        ways.append(f"{unit_noun(review)} moving together")
    return f"The range allows for {series(ways, joint='and for')}." if ways else ""


def trial_sentences(review: Review) -> list[str]:
    """Where a total means nothing: the average difference, and the model's accuracy. A later
    period is tested for the first, and other rows for the second."""
    analysis, found, total = review.first, review.found, review.found.total
    if review.shows_total or not total or not total.is_tested:
        return []
    size = float(found.frequencies[found.in_total].sum())
    low, high = (signed(review, (total.observed - end) / size) for end in (total.high, total.low))
    average = joined(
        f"In the {rows(review, total.n)} tested, {response_label(analysis)} was on average "
        f"{own_amount(analysis, abs(total.difference) / size, True)} "
        f"{'above' if total.difference > 0 else 'below'} expectation "
        f"({confidence_text(analysis)} range {low} to {high}).",
        allowance(review, total),
    )
    said = [average] if review.is_grouped else [average, accuracy_sentence(analysis, found)]
    return [_of_few(total.n, text) for text in (said if review.course else said[::-1])]


def _so_many(number: int, one: str, several: str) -> str:
    return f"{number:,} {agree(number, one, several)}" if number else f"none {one}"


def _about(number: float) -> str:
    return "fewer than one" if number < 0.95 else f"about {number:,.0f}"


def counts_sentence(review: Review) -> str:
    """Each kind of exception by itself, and what chance alone would give."""
    analysis, found = review.first, review.found
    if not (tested := int(found.is_tested.sum())):
        return "No row could be tested against the model."
    outside, above = int(found.outside.sum()), int(found.above_threshold.sum())

    opening, usual = f"Of the {rows(review, tested)} tested,", _about(found.outside_by_chance)
    said = (
        f"{_so_many(outside, 'lies', 'lie')} outside {'their' if outside > 1 else 'its'} "
        f"{confidence_text(analysis)} interval"
    )
    if not found.threshold:
        return f"{opening} {said}, where chance alone would put {usual}."
    return joined(
        f"{opening} {_so_many(above, 'differs', 'differ')} from expectation by more than the "
        f"threshold of {threshold_text(analysis, found)}, and {said}.",
        outside and above and f"That makes {count(len(found.exceptions), 'exception')} in all.",
        f"Chance alone would put {_about(found.above_by_chance)} beyond the threshold, and {usual} "
        "outside the interval.",
    )


def chance_sentence(review: Review) -> str:
    """What follows from the number of rows outside their interval."""
    outside, usual = int(review.found.outside.sum()), review.found.outside_by_chance
    if not outside:
        return ""
    if outside <= usual + 2 * math.sqrt(usual):
        return "The number outside is in line with chance."
    if outside < max(2 * usual, usual + 3 * math.sqrt(usual), 4):
        return "The number outside is on the high side for chance alone."
    below = int((review.found.difference[review.found.outside] < 0).sum())
    if (most := max(below, outside - below)) >= 0.9 * outside:
        which, side = (
            "all" if most == outside else f"{most:,}",
            "below" if most == below else "above",
        )
        return (
            f"Of those outside, {which} are {side} expectation, which points to a shift in the"
            " level."
        )
    return "Too many lie outside to be separate accidents, so look for a cause that they share."


def units_sentence(review: Review) -> str:
    """How the units' subtotals stand."""
    found, totals = review.found, [unit.total for unit in review.units]
    if not totals or found.are_fitted:
        return ""
    beyond, outside, above = (
        sum(map(test, totals))
        for test in (lambda t: t.above_threshold, lambda t: t.outside, lambda t: t.difference > 0)
    )
    below = sum(total.difference < 0 for total in totals)
    said = [f"{_so_many(beyond, 'is', 'are')} beyond the threshold"] * bool(found.threshold)
    said.append(
        f"{_so_many(outside, 'lies', 'lie')} outside {'their' if outside > 1 else 'its'} interval"
        + f" (by chance, {_about(len(totals) * (1 - found.confidence / 100))} would)"
        * (outside > 0)
    )
    side = "above" if above >= below else "below"
    said.append(f"{_so_many(max(above, below), 'is', 'are')} {side} expectation")
    return f"Of the {len(totals):,} {unit_noun(review)}, each taken as a whole, {series(said)}."


def cluster_sentence(review: Review) -> str:
    if not (cluster := review.cluster):
        return ""
    part, name, size = cluster
    when = f"on a {name}" if part == "weekday" else f"in {name}"
    return per_case(
        f"Of the {len(review.found.exceptions):,} exceptions, {size:,} fall {when}, for which the "
        "model has no term."
    )


def direction_sentence(review: Review) -> str:
    """For cases that are no series: how many fall on each side, and by how much."""
    analysis, found = review.first, review.found
    if review.has_one_row_a_period or found.are_fitted or found.is_tested.sum() < 2:
        return ""
    sides = {"below": found.difference < 0, "above": found.difference > 0}
    said: list[str] = []
    for side, chosen in sorted(sides.items(), key=lambda pair: -pair[1].sum()):
        size = own_amount(analysis, abs(float(found.difference[chosen].sum())), True)
        number, is_first = int(chosen.sum()), not said
        in_all = f", by {size} in all" if review.shows_total else ""
        fewest = min(int(own.sum()) or FEWEST_CASES for own in sides.values())
        whole = f" of the {rows(review, int(found.is_tested.sum()))}" if is_first else ""
        if number:
            where = f"{agree(number, 'is', 'are')} {side}{' expectation' if is_first else ''}"
            which = (
                f"All {rows(review, number)}"
                if chosen[found.is_tested].all()
                else f"{number:,}{whole}"
            )
            said.append(f"{which} {where}{_of_few(fewest, in_all)}")
    return joined(said and f"{'; '.join(said)}.", _reconciliation(review))


def _reconciliation(review: Review) -> str:
    """Why the rows' differences net to another figure than the total's."""
    found, total = review.found, tested_total(review)
    if not total or not is_median(review.first) or (found.frequencies != 1).any():
        return ""
    sides, form = found.difference[found.in_total], own_units(review.first, 2)
    places = form.decimals if form.kind == "fixed" else 12  # the printed figures must add up
    net = sum(round(float(sides[own].sum()), places) for own in (sides < 0, sides > 0))
    parts, whole = (
        f"{own_amount(review.first, abs(value), True)} {'above' if value > 0 else 'below'}"
        for value in (net, total.difference)
    )
    return _of_few(
        total.n,
        f"That nets to {parts}, not {whole}, because each is compared with a typical (median) "
        "value, and the total with averages, which are "
        f"{'higher' if net > total.difference else 'lower'}.",
    )


def _unit_in_brief(review: Review, unit: Unit) -> str:
    said = [_change(review, unit.total.difference, unit.total.share)] * (
        not review.found.are_fitted
    )
    if unit.exceptions:
        size = own_amount(review.first, unit.to_explain, True)
        size = per_case(f" {'totalling' if unit.exceptions > 1 else 'of'} {size}")
        said.append(count(unit.exceptions, "exception") + size)
    return f"{unit.name} ({'; '.join(said)})"


def largest_sentence(review: Review) -> str:
    """Where to look first: the units if there are several, the flagged ones before the others,
    and otherwise the rows."""
    found = review.found
    if units := [unit for unit in review.units if unit.flags or unit.exceptions]:
        largest = units[:_MOST_NAMED]
        units.sort(key=lambda unit: -unit.flags)
        named = [_unit_in_brief(review, unit) for unit in units[:_MOST_NAMED]]
        word = unit_noun(review)
        text = f"The {agree(len(named), singular(word), word)} to look into first "
        text += f"{agree(len(named), 'is', 'are')} {series(named)}."
        if both := sum(unit.flags == 2 for unit in units[:_MOST_NAMED]):
            which = "Each" if both == len(named) > 1 else series(u.name for u in units[:both])
            verb = "are" if 1 < both < len(named) else "is"
            text += f" {which} {verb} beyond both the threshold and the interval."
        first = {unit.name for unit in units[:_MOST_NAMED]}
        if also := [_unit_in_brief(review, unit) for unit in largest if unit.name not in first]:
            text += (
                f" {series(also)} {agree(len(also), 'needs', 'need')} explaining too, being among"
                " the largest."
            )
        return text if shows_units(review) else per_case(text)
    if not len(at := found.exceptions[: _MOST_NAMED + 2 * (len(found.exceptions) <= 5)]):
        return ""
    if len(at) == len(found.exceptions):
        at = np.sort(at)
    in_shares = found.threshold is not None and found.threshold.is_share
    named = [
        (
            f"{name} ({signed_share(found.share[i])})"
            if in_shares and found.predicted[i]
            else f"{name} ({signed(review, found.difference[i])})"
        )
        for name, i in zip(row_names(review, at), at, strict=True)
    ]
    opening = (
        "The largest exceptions are" if len(at) < len(found.exceptions) else "To be explained:"
    )
    return per_case(f"{opening} {series(named)}.")


def shows_units(review: Review) -> bool:
    """Whether a confidential report may. What an id column names may be a person."""
    return review.is_grouped and all(unit.total.n >= FEWEST_CASES for unit in review.units)


def untested_sentences(review: Review) -> str:
    found, said = review.found, []
    at = found.untested
    numbers = [found.rows[i] or 0 for i in at] + [n for own in review.unplaced for n in own.rows]
    if numbers:
        reasons = [
            *(per_case("No actual value." if found.is_known[i] else found.notes[i]) for i in at),
            *(f"{entry.reason}." for entry in review.unplaced),
        ]
        opening = bold(f"{count(len(numbers), 'row')} could not be tested")
        said += [f"{opening} ({row_list(sorted(numbers))}).", *list(dict.fromkeys(reasons))[:3]]
    if names := [failure.group for failure in review.failures]:
        said.append(
            f"{bold('Nothing was tested for ' + series(names, 6))}: no model could be fitted."
        )
    if names := [analysis.group for analysis in review.idle]:
        said.append(f"{series(names, 6)} {agree(len(names), 'has', 'have')} no rows to test.")
    return joined(*said)


def precision_paragraph(review: Review) -> Paragraph:
    """Whether a difference as large as the threshold would stand out: a warning if not."""
    analysis, found, total = review.first, review.found, tested_total(review)
    amount, share = found.typical_margin
    if math.isnan(amount):
        return Paragraph("")
    in_shares = found.threshold.is_share if found.threshold else analysis.design.response.is_logged

    def reach(amount: float, share: float) -> str:
        return "±" + (PERCENT.show(share) if in_shares else own_amount(analysis, amount, True))

    one = singular(row_noun(review))
    level = confidence_text(analysis)
    sizes = f"The {level} interval is typically {reach(amount, share)} for one {one}"
    if total and total.n > 1:
        whole = reach(total.margin, total.margin / (abs(total.predicted) or np.nan))
        sizes += f", and {whole} for the total"
    wide, tested = int(found.too_wide.sum()), int(found.is_tested.sum())
    is_blunt = bool(total and total.threshold is not None and total.margin > total.threshold)
    if not found.threshold:
        return Paragraph(f"{sizes}. A smaller difference cannot be told from chance.")
    if not wide and not is_blunt:
        return Paragraph(f"{bold('The test is precise enough for the threshold.')} {sizes}.")
    places = ["the total"] if is_blunt and (tested > 1 or not wide) else []
    if wide:
        places.append(
            f"any one {one}" if wide == tested else f"{wide:,} of the {rows(review, tested)}"
        )
    verdict = "The expectation is less precise than the threshold."
    if total and not is_blunt:
        verdict = f"The test is precise enough for the total, but not for every {one}."
    return Paragraph(
        f"{bold(verdict)} {sizes}, so a real difference of {threshold_text(analysis, found)} in "
        f"{series(places, joint='or in')} could pass for chance.",
        "warning",
    )


def spread_sentence(review: Review) -> str:
    """Row intervals take every row to scatter alike."""
    verdicts = [analysis.verdicts["equal_variance"] for analysis in review.analyses]
    if not (doubted := verdicts.count("problem") + verdicts.count("caution")):
        return ""
    where = f" in {doubted:,} of the {unit_noun(review)}" if review.is_grouped else ""
    is_sure = "problem" in verdicts
    return (
        f"The model's errors {'are' if is_sure else 'may be'} larger for some rows than for "
        f"others{where}, so {'their' if where else 'the'} intervals for single {row_noun(review)} "
        f"{'cannot be relied on' if is_sure else 'may not be reliable'}."
    )


def result_sentences(review: Review, names: bool = True) -> list[str]:
    """The first is the headline. Without `names`, only periods and groups are named."""
    is_named = names or review.is_grouped or (review.has_one_row_a_period and not review.units)
    said = [
        *total_sentences(review),
        *trial_sentences(review),
        direction_sentence(review),
        joined(counts_sentence(review), chance_sentence(review), cluster_sentence(review)),
        joined(units_sentence(review), is_named and largest_sentence(review)),
        untested_sentences(review),
    ]
    return list(filter(None, said))


def result_in_brief(review: Review) -> str:
    return joined(*total_sentences(review)[:1], counts_sentence(review), untested_sentences(review))


def result_facts(review: Review) -> Facts:
    analysis, found, total = review.first, review.found, tested_total(review)
    tested, items = int(found.is_tested.sum()), []
    if total and total.n >= FEWEST_CASES:
        items.append((signed(review, total.difference), "total difference from expectation"))
        if math.isfinite(total.share):
            items.append((signed_share(total.share), "of the expected total"))
    if found.threshold:
        above = int(found.above_threshold.sum())
        items.append(
            (
                f"{above:,} of {tested:,}",
                f"beyond the threshold of {threshold_text(analysis, found)}",
            )
        )
    outside = int(found.outside.sum())
    return Facts(
        [
            *items,
            (f"{outside:,} of {tested:,}", f"outside the {confidence_text(analysis)} interval"),
        ]
    )
