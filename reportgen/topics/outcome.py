"""The result of a test against expectation, in words and in key figures."""

from __future__ import annotations

import math
import re
from itertools import takewhile

import numpy as np

from reportgen.design.confidential import FEWEST_CASES
from reportgen.document.formats import PERCENT
from reportgen.document.model import Facts, Paragraph
from reportgen.document.text import bold
from reportgen.messages import per_case
from reportgen.models.predictions import PeriodTotal
from reportgen.models.review import Review, Unit
from reportgen.topics.naming import key_figures
from reportgen.topics.phrases import confidence_text, response_label
from reportgen.topics.predictions import (
    accuracy_sentence,
    bare_amount,
    is_median,
    own_amount,
    own_units,
    threshold_text,
)
from reportgen.topics.tested import (
    is_about_total,
    named_rows,
    period_prefix,
    period_text,
    row_names,
    row_noun,
    rows,
    shows_units,
    signed,
    signed_share,
    tested_total,
    unit_name,
    unit_noun,
)
from reportgen.words import agree, count, joined, row_list, series, singular

_MOST_NAMED = 3
_SPENT = re.compile(r"\b(use|usage|consumption|costs?|spend(ing)?|expenditure)$", re.IGNORECASE)


def _change(review: Review, amount: float, share: float) -> str:
    both = [signed(review, amount), *([signed_share(share)] if math.isfinite(share) else [])]
    return ", ".join(both)


def _of_few(number: int, text: str, instead: str = "") -> str:
    """A sum of so few rows gives their values away."""
    return per_case(text, instead) if number < FEWEST_CASES else text


def _tested(review: Review, number: int) -> str:
    """ "the 39 employees tested (those whose Gender is Female)", or with their period."""
    which = period_text(review, review.course)
    if split := review.split:
        levels = series(map(split[0].shown, split[2]), joint="or")
        which = per_case(f" (those whose {split[0].title} is {levels})")
        if named := named_rows(review, split[2], number):
            return per_case(f"the {named}", f"the {rows(review, number)} tested")
    return f"the {rows(review, number)} tested{which}"


def _side(difference: float) -> str:
    return "above" if difference > 0 else "below"


def is_saving(review: Review) -> bool:
    """Whether a later period clearly used or cost less than its base period would suggest."""
    total = tested_total(review)
    is_lower = bool(total and total.outside and total.difference < 0 and review.base_course)
    return is_lower and is_about_total(review) and bool(_SPENT.search(response_label(review.first)))


def total_sentence(review: Review, is_first: bool = True) -> str:
    """The difference, and how it stands against the threshold."""
    analysis, found = review.first, review.found
    if not (total := tested_total(review)):
        return ""
    size = own_amount(analysis, abs(total.difference), True)
    size += f" ({PERCENT.show(abs(total.share))})" if math.isfinite(total.share) else ""
    text = (
        f"For {_tested(review, total.n) if is_first else f'all {total.n:,} together'}, total "
        f"{response_label(analysis)} was {own_amount(analysis, total.observed)}, which is "
        f"{bold(size) if is_first else size} {_side(total.difference)} the expected "
        f"{own_amount(analysis, total.predicted)}."
    )
    if is_first and is_saving(review):
        text = (
            f"Over {_tested(review, total.n)}, {bold(f'the saving was {size}')}: "
            f"{response_label(analysis)} was {own_amount(analysis, total.observed)}, against an "
            f"expected {own_amount(analysis, total.predicted)}."
        )
    if found.threshold:
        verdict = "exceeds" if total.above_threshold else "is within"
        text += f" That {verdict} the threshold of {threshold_text(analysis, found)}"
        amount = own_amount(analysis, total.threshold or 0, True)
        text += f" ({amount})." if found.threshold.is_share else "."
    return _of_few(total.n, text, "The total is of so few rows that it is confidential.")


def _range(review: Review, total: PeriodTotal) -> tuple[str, str]:
    """Of the difference, in amounts and in shares. One that lies on one side has no signs."""
    analysis, ends = review.first, [total.observed - total.high, total.observed - total.low]
    size = abs(total.predicted) or math.nan
    if total.outside:
        near, far = sorted(map(abs, ends))
        amounts = f"{bare_amount(analysis, near)} to {own_amount(analysis, far, True)}"
        shares = f"{PERCENT.show(near / size)} to {PERCENT.show(far / size)}"
    else:
        amounts = " to ".join(signed(review, end) for end in ends)
        shares = " to ".join(signed_share(end / size) for end in ends)
    return amounts, shares if total.predicted else ""


def range_sentences(review: Review) -> str:
    """How the total's difference stands against chance."""
    if not (total := tested_total(review)):
        return ""
    (amounts, shares), what = _range(review, total), "saving" if is_saving(review) else "difference"
    text = f"The {confidence_text(review.first)} range of the {what} is {amounts}"
    text += f" ({shares})" if shares else ""
    text += f" {_side(total.difference)} expectation" * (total.outside and what != "saving")
    verdict = (
        "it is more than chance would explain" if total.outside else "chance alone could explain it"
    )
    form = own_units(review.first, 2)
    actual, expected = (round(own, form.decimals) for own in (total.observed, total.predicted))
    is_one_out = form.kind == "fixed" and form.show(actual - expected) != form.show(
        total.difference
    )
    said = joined(
        f"{text}, so {verdict}.", allowance(review, total), is_one_out and "Figures are rounded."
    )
    return _of_few(total.n, said)


def allowance(review: Review, total: PeriodTotal) -> str:
    """What the total's range allows for, beyond independent errors."""
    timeline = review.found.timeline
    periods = f"{timeline.noun}s" if timeline.noun else "periods" if timeline.unit else "rows"
    own = (
        [total.streaks] if not review.is_grouped else [t.streaks for _, t in review.found.subtotals]
    )
    alike = [streaks for streaks in own if streaks and streaks.rho > 0 and streaks.r >= 0.05]
    ways = [f"neighbouring {periods} being alike"] if alike else []
    if alike and not review.is_grouped and review.first.spec.style != "audit":  # it says so later
        r, rho, *_ = alike[0]
        ways[0] += f" (lag-1 correlation {r:.2f}{f', taken as {rho:.2f}' * (rho - r > 0.02)})"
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
        f"In {_tested(review, total.n)}, {response_label(analysis)} was on average "
        f"{own_amount(analysis, abs(total.difference) / size, True)} "
        f"{_side(total.difference)} expectation "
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
    every = len(found.exceptions)
    if not found.threshold:
        return f"{opening} {said}, where chance alone would put {usual}."
    return joined(
        f"{opening} {_so_many(above, 'differs', 'differ')} from expectation by more than the "
        f"threshold of {threshold_text(analysis, found)}, and {said}.",
        every > max(outside, above)
        and (
            f"Since {_so_many(outside + above - every, 'is', 'are')} in both counts, there "
            f"are {every:,} "
            "exceptions."
        ),
        f"Chance alone would put {_about(found.above_by_chance)} beyond the threshold, and {usual} "
        "outside the interval.",
    )


def chance_sentence(review: Review) -> str:
    """What follows from the number of rows outside their interval."""
    outside, usual = int(review.found.outside.sum()), review.found.outside_by_chance
    if not outside:
        return ""
    (unit, *others) = {review.found.units[at] for at in np.flatnonzero(review.found.outside)}
    if review.units and outside > 1 and not others:
        text = (
            f"{'Both' if outside == 2 else 'All'} of the {row_noun(review)} outside belong to "
            f"{unit_name(review, unit)}."
        )
        return text if shows_units(review) else per_case(text)
    if outside <= usual + 2 * math.sqrt(usual):
        return "The number outside is in line with chance." * (usual >= 1)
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
    shared = "The excess outside suggests a common cause, or intervals that are too narrow."
    return joined(shared, _busiest(review))


def _busiest(review: Review) -> str:
    """Where many units are tested, the few periods that hold most of the rows outside."""
    found = review.found
    periods, sizes = np.unique(found.periods[found.outside], return_counts=True)
    top = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_NAMED])
    is_long = review.units and review.course and len(review.course.periods) > 2 * _MOST_NAMED
    if not is_long or not np.isfinite(periods).all() or sizes[top].sum() <= sizes.sum() / 2:
        return ""
    names = series(period_prefix(review) + name for name in found.timeline.names(periods[top]))
    return per_case(f"Of those outside, {sizes[top].sum():,} fall in {names}.")


def _which(review: Review, units: list[Unit], one: str, several: str) -> str:
    """A few units by name, and more by their number, with a verb to agree."""
    number = _so_many(len(units), one, several)
    if not 0 < len(units) <= _MOST_NAMED:
        return number
    names = series(unit_name(review, own.name) for own in units)
    named = f"{names} {agree(len(units), one, several)}"
    return named if shows_units(review) else per_case(named, number)


def units_sentence(review: Review) -> str:
    """How the units' subtotals stand."""
    found, totals = review.found, [unit.total for unit in review.units]
    if not totals or found.are_fitted:
        return ""
    above, below = (sum(sign * total.difference > 0 for total in totals) for sign in (1, -1))
    most, side = max((above, "above"), (below, "below"))
    every = f"{len(totals):,} {unit_noun(review)}"
    text = f"Of the {every}, {_so_many(most, 'is', 'are')}"
    text = f"{f'All {every} are' if most == len(totals) else text} {side} expectation. "
    beyond = [own for own in review.units if own.total.above_threshold]
    outside = [own for own in review.units if own.total.outside]
    said = [f"{_which(review, beyond, 'exceeds', 'exceed')} the threshold"] * bool(found.threshold)
    said.append(f"{_which(review, outside, 'differs', 'differ')} by more than chance would explain")
    usual = len(totals) * (1 - found.confidence / 100)
    text += f"{'Over the whole period' if review.course else 'In total'}, {'; '.join(said)}."
    text += f" Among so many, {_about(usual)} would do so anyway." * bool(outside and usual >= 1)
    clear = [own for own in review.units if own.total.outside and math.isfinite(own.total.share)]
    widest = max(clear, key=lambda own: abs(own.total.share), default=None)
    if not widest or widest in first_units(review):
        return text
    name, share = unit_name(review, widest.name), signed_share(widest.total.share)
    named = f" In proportion, {name} is furthest out ({share})."
    return text + (named if shows_units(review) else per_case(named))


def cluster_sentence(review: Review) -> str:
    if not (cluster := review.cluster):
        return ""
    (part, name, size), number = cluster, len(review.found.exceptions)
    when = f"on a {name}" if part == "weekday" else f"in {name}"
    whole = f"{rows(review, number)} furthest from expectation"
    whole = count(number, "exception") if review.found.threshold else whole
    return per_case(f"Of the {whole}, {size:,} fall {when}, which the model does not allow for.")


def _sides(review: Review) -> list[tuple[str, int, float]]:
    """For cases that are no series: each side, its count and its sum, the commoner side first."""
    found = review.found
    if review.has_one_row_a_period or found.are_fitted or found.is_tested.sum() < 2:
        return []
    sides = {"below": found.difference < 0, "above": found.difference > 0}
    sums = ((side, int(at.sum()), float(found.difference[at].sum())) for side, at in sides.items())
    return sorted((own for own in sums if own[1]), key=lambda own: -own[1])


def direction_sentence(review: Review) -> str:
    """How many fall on each side, and by how much. It leads if one group is set against another."""
    if not (sides := _sides(review)):
        return ""
    tested, fewest = int(review.found.is_tested.sum()), min(number for _, number, _ in sides)
    said: list[str] = []
    for side, number, size in sides:
        amount = f", by {own_amount(review.first, abs(size), True)} in all" * review.shows_total
        text = f"{'all' if number == tested else f'{number:,}'} {agree(number, 'is', 'are')} {side}"
        text += f"{' expectation' * (not said)}{_of_few(fewest, amount)}"
        said.append(bold(text) if review.split and not said else text)
    whole = _tested(review, tested) if review.split else f"the {rows(review, tested)}"
    return f"Of {whole}, {'; '.join(said)}."


def reconciliation(review: Review) -> str:
    """Why the rows' differences net to another figure than the total's."""
    found, total = review.found, tested_total(review)
    if not (total and is_median(review.first) and (found.frequencies == 1).all()):
        return ""
    form, sides = own_units(review.first, 2), _sides(review)
    places = form.decimals if form.kind == "fixed" else 12  # the printed figures must add up
    net = sum(round(own, places) for *_, own in sides) or found.difference[found.in_total].sum()
    text = (
        f"The single differences net to {signed(review, net)}, not "
        f"{signed(review, total.difference)}. "
        f"That is because each {singular(row_noun(review))} is compared with a typical (median) "
        "value, whereas the expected total adds averages."
    )
    return _of_few(total.n, text)


def _unit_in_brief(review: Review, unit: Unit) -> str:
    name = bold(unit_name(review, unit.name))
    if unit.flags:
        return f"{name} ({_change(review, unit.total.difference, unit.total.share)})"
    size = own_amount(review.first, unit.to_explain, True)
    size = per_case(f" {'totalling' if unit.exceptions > 1 else 'of'} {size}")
    return f"{name} ({count(unit.exceptions, 'exception')}{size})"


def first_units(review: Review) -> list[Unit]:
    """The flagged head of the ranking; or else those further down, or those with exceptions."""
    head = list(takewhile(lambda unit: unit.flags, review.units))
    flagged = head or [unit for unit in review.units if unit.flags]
    return (flagged or [unit for unit in review.units if unit.exceptions])[:_MOST_NAMED]


def priority_sentence(review: Review) -> str:
    if not (units := first_units(review)):
        return ""
    word, by = unit_noun(review), ", by amount," * bool(units[1:])
    text = (
        f"The {agree(len(units), singular(word), word)} to look into first{by} "
        f"{agree(len(units), 'is', 'are')} {series(_unit_in_brief(review, u) for u in units)}."
    )
    if units[0].flags and units[0] is not review.units[0]:
        text += " The larger differences are within their limits."
    return text if shows_units(review) else per_case(text)


def largest_sentence(review: Review) -> str:
    """The rows to look at first, where there are no units to name."""
    found = review.found
    at = found.exceptions[: _MOST_NAMED + 2 * (len(found.exceptions) <= 5)]
    if review.units or not len(at):
        return ""
    is_all = len(at) == len(found.exceptions)
    at = np.sort(at) if is_all else at
    in_shares = found.threshold is not None and found.threshold.is_share
    sizes = (
        signed_share(found.share[i])
        if in_shares and found.predicted[i]
        else signed(review, found.difference[i])
        for i in at
    )
    named = series(f"{n} ({size})" for n, size in zip(row_names(review, at), sizes, strict=True))
    word = row_noun(review)
    opening = f"The {agree(len(at), singular(word), word)} to explain {agree(len(at), 'is', 'are')}"
    return per_case(f"{opening if is_all else 'The largest exceptions are'} {named}.")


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

    one = singular(word := row_noun(review))
    level = confidence_text(analysis)
    sizes = f"The {level} interval is typically {reach(amount, share)} for one {one}"
    note = ""
    if total and total.n > 1:
        whole = reach(total.margin, total.margin / (abs(total.predicted) or np.nan))
        sizes += f", and {whole} for the total"
        if total.margin > share * abs(total.predicted) and allowance(review, total):
            note = f"The total's is wider because it alone allows for {word} being alike."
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
        f"{series(places, joint='or in')} could pass for chance. {note}".strip(),
        "warning",
    )


def single_rows(review: Review) -> str:
    return joined(counts_sentence(review), chance_sentence(review), cluster_sentence(review))


def about_rows(review: Review) -> list[str]:
    """What a summary keeps for its limits. A shifted total puts many rows outside by itself."""
    total = tested_total(review)
    said = cluster_sentence(review) if total and total.outside else single_rows(review)
    return [said * is_about_total(review), reconciliation(review) * bool(review.course)]


def result_paragraphs(review: Review, names: bool = True) -> list[str]:
    """The first is the headline. Without `names`, only periods and groups are named."""
    is_named = names or review.is_grouped or (review.has_one_row_a_period and not review.units)
    where = joined(priority_sentence(review), largest_sentence(review)) * is_named
    direction, total = direction_sentence(review), total_sentence(review)
    if is_about_total(review):
        counts, where = "", where * bool(review.units)
    else:
        counts = single_rows(review)
    if review.split and total and direction:
        said = [direction, joined(total_sentence(review, False), range_sentences(review))]
    elif total:
        said, where = [joined(total, where), joined(range_sentences(review), direction)], ""
    else:
        said = [*trial_sentences(review), direction]
    return list(filter(None, [*said, units_sentence(review), joined(counts, where)]))


def result_sentences(review: Review) -> list[str]:
    """All of it, for the terminal and the workbook."""
    rest = [single_rows(review) * is_about_total(review), reconciliation(review)]
    rest.append(untested_sentences(review))
    return list(filter(None, [*result_paragraphs(review), *rest]))


def result_in_brief(review: Review) -> str:
    return joined(total_sentence(review), counts_sentence(review), untested_sentences(review))


def result_facts(review: Review) -> Facts:
    analysis, found, total = review.first, review.found, tested_total(review)
    tested, level, items = int(found.is_tested.sum()), confidence_text(analysis), []
    word, sides = row_noun(review), _sides(review)
    if review.split and total and sides and min(own[1] for own in sides) >= FEWEST_CASES:
        side, number, size = sides[0]
        items += [
            (f"{number:,} of {tested:,}", f"{side} expectation"),
            (
                own_amount(analysis, abs(size), True),
                f"their {'shortfall' if side == 'below' else 'excess'} in all",
            ),
        ]
        if math.isfinite(total.share):
            items.append(
                (signed_share(total.share), "the whole group's total, against expectation")
            )
    elif total and total.n >= FEWEST_CASES:
        gap = own_amount(analysis, abs(total.difference), True)
        items.append(
            (
                gap,
                "saved, against expectation"
                if is_saving(review)
                else f"{_side(total.difference)} expectation in total",
            )
        )
        if math.isfinite(total.share):
            items.append((PERCENT.show(abs(total.share)), "of the expected total"))
    if items and total and is_about_total(review) and math.isfinite(total.share):
        span = (_range(review, total)[1], f"{level} range")
        return key_figures([*items, span][:3])
    if found.threshold:
        caption = f"{word} beyond the threshold of {threshold_text(analysis, found)}"
        items.append((f"{found.above_threshold.sum():,} of {tested:,}", caption))
    items.append((f"{found.outside.sum():,} of {tested:,}", f"{word} outside the {level} interval"))
    return key_figures(items[-4:])
