"""Total and summary rows. The label must say so and the figures must bear it out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.data.dataset import Variable
from reportgen.messages import Notice
from reportgen.names import key
from reportgen.reading.arrow import to_numpy, to_strings
from reportgen.reading.cells import Cells
from reportgen.request.conditions import parse_condition
from reportgen.words import agree, quoted, row_list, sentence

TOTAL = "A total or summary of other rows"
_TOTAL_WORDS = (
    r"(sub|grand)?totals?|totale|totaal|totalt|totaux|sum|summe|summa|gesamt\S*|zwischensumme|"
    r"insgesamt|somme|suma|soma|razem|celkem|yhteensä|toplam|итого|всего|合计|合計|总计|小计|小計"
)
_SUMMARIES: dict[str, Callable[[Floats], float]] = {
    r"means?|averages?|avg|mittelwert|durchschnitt|moyenne|promedio": np.mean,
    r"median": np.median,
    r"min|minimum": np.min,
    r"max|maximum": np.max,
    r"sd|std|stdev|st(d|andard)?\.? ?dev(iation)?": lambda v: float(np.std(v, ddof=1)),
    r"variance": lambda v: float(np.var(v, ddof=1)),
    r"count": len,
}
_WORDS = "|".join([_TOTAL_WORDS, "overall|^all", *_SUMMARIES])
# Published totals are often a few percent off the sum of their rounded or partial rows.
_NEAR, _NEAR_FOR_FEW, _EXACT = 0.10, 0.03, 1e-3
_MOST_NESTED, _MOST_FAILURES, _MOST_SUMMARIES = 30, 50, 1000
_LONGEST_LABEL = 80
_COUNT, _SUM, _LOW, _HIGH = range(4)


class Totals(NamedTuple):
    """`in_doubt` when some row is labelled a total but its figures did not bear that out."""

    positions: list[int]
    notices: list[Notice]
    in_doubt: bool = False


@lru_cache(maxsize=1024)
def says_total(label: str) -> bool:
    return bool(re.search(rf"\b({_TOTAL_WORDS})\b", label.replace("_", " "), re.IGNORECASE))


def find_totals(
    cells: Iterable[Cells], variables: Iterable[Variable], rows: Ints, conditions: Sequence[str]
) -> Totals:
    """The rows to leave out. A condition such as "Sex=Total" asks for them, so they stay."""
    cells = list(cells)
    columns = [v.values for v in variables if v.kind == "number" and not v.fault]
    if not columns or len(rows) < 3:
        return Totals([], [])
    parsed = [parse_condition(text, lambda name: None) for text in conditions]
    asked = {key(condition.value) for condition in parsed if condition.operator == "="}
    labels = {at: label for at, label in _labels(cells).items() if key(label) not in asked}
    totals = _labelled_totals(labels, columns) if labels else []
    notices = []
    if not totals and len(columns) > 1 and (at := _sum_of_the_rest(columns, 0.02)) is not None:
        is_named = any(re.search(r"[^\W\d]{2}", column.at(at)) for column in cells)
        if at == len(rows) - 1 and not is_named and _sum_of_the_rest(columns, 1e-6) == at:
            totals = [at]
        else:
            text = f"Row {rows[at]} is about the sum of all other rows. Nothing calls it a total, "
            text += "so it was used as data. If it is one, delete it or leave it out with --where."
            notices.append(Notice("near_total", text, "reading", warning=True))
    in_doubt = any(map(says_total, {labels[at] for at in labels.keys() - totals}))
    return Totals(totals, notices + _notices(labels, totals, rows), in_doubt)


def _labels(columns: Iterable[Cells]) -> dict[int, str]:
    """The rows that carry a word such as Total or Mean, with that cell's text."""
    labels: dict[int, str] = {}
    for text in (cells.text for cells in columns if cells.text):
        import pyarrow.compute as pc

        shapes, codes = text.shapes
        pattern = rf"(^|[^\pL])({_WORDS})([^\pL]|$)"
        found = pc.match_substring_regex(to_strings(shapes), pattern, ignore_case=True)
        is_label = to_numpy(found.cast("uint8"), np.uint8).astype(bool)
        is_label &= np.fromiter(map(len, shapes), int) <= _LONGEST_LABEL
        labels |= {at: text.at(at) for at in np.flatnonzero(is_label[codes]).tolist()}
    return dict(sorted(labels.items()))


def _sum_of_the_rest(columns: Sequence[Floats], tolerance: float) -> int | None:
    """The one row that is the sum of all the others in every column."""
    at = int((np.abs(columns[0]) == np.fmax.reduce(np.abs(columns[0]))).argmax())
    for values in columns:
        if not abs(np.nansum(values) - 2 * values[at]) < tolerance * abs(values[at]):
            return None
    return at if len(columns[0]) > 5 else None


def _labelled_totals(labels: dict[int, str], columns: Sequence[Floats]) -> list[int]:
    """A total may cover the rows since an earlier total, the rows below it, or all other rows."""
    positions = np.array(list(labels))
    figures = np.array([values[positions] for values in columns]).T
    between = np.stack([_spans_between(values, positions) for values in columns], axis=-1)
    # For each labelled row, the unlabelled rows after it.
    below = _running(between[::-1])[::-1][1:]
    last_plain = np.flatnonzero(between[:, _COUNT].any(axis=1)).max(initial=0)
    totals: list[int] = []
    subtotals: set[int] = set()
    record: Counter[str] = Counter()  # how much more often a label was a total than was not
    blocks = [between[0]]  # the rows between one total and the next, latest first
    above = between[0]
    for n, (at, label) in enumerate(labels.items()):
        row, following, at_foot = figures[n], between[n + 1], n >= last_plain
        if record[label] < -_MOST_FAILURES:
            is_total = False
        elif not says_total(label) and (summary := _summary_named(label)):
            # Max is also a name, so only an average may stand anywhere but at the foot.
            may_be = (at_foot or summary is np.mean) and len(labels) < _MOST_SUMMARIES
            is_total = may_be and _summarises(at, summary, columns, totals, positions)
        else:
            spans = [_joined(above, below[n]), above, following, *_running(np.array(blocks))]
            is_total, *in_part = _sums(row, np.array(spans))
            if at_foot and np.count_nonzero(~np.isnan(row)) > 1 and len(labels) < _MOST_SUMMARIES:
                is_total = is_total or _summarises(at, np.mean, columns, totals, positions)
            if not is_total and any(in_part):
                is_total = True
                subtotals.add(at)
        record[label] += 1 if is_total else -1
        if is_total:
            totals.append(at)
            blocks = [following, *blocks[:_MOST_NESTED]]
        else:
            gaps = np.isnan(row)
            following = _joined(following, np.array([~gaps, np.where(gaps, 0, row), row, row]))
            blocks[0] = _joined(blocks[0], following)
        above = _joined(above, following)
    # A firm named Total that appears every year will, some year, match a few rows by chance.
    is_chance = sum(says_total(labels[at]) for at in labels.keys() - totals) > len(totals)
    return [at for at in totals if at not in subtotals or not (is_chance or record[labels[at]] < 0)]


def _spans_between(values: Floats, positions: Ints) -> Floats:
    """The count, sum, least and greatest of `values` before, between and after `positions`."""
    plain = np.append(np.nan, values)
    starts = np.append(0, positions + 1)
    plain[starts] = np.nan
    low, high = np.fmin.reduceat(plain, starts), np.fmax.reduceat(plain, starts)
    gaps = np.isnan(plain)
    plain[gaps] = 0
    counts = np.add.reduceat(~gaps, starts, dtype=np.int32)
    return np.stack([counts, np.add.reduceat(plain, starts), low, high], axis=1)


def _joined(one: Floats, other: Floats) -> Floats:
    joined = one + other
    joined[_LOW], joined[_HIGH] = np.fmin(one[_LOW], other[_LOW]), np.fmax(one[_HIGH], other[_HIGH])
    return joined


def _running(spans: Floats) -> Floats:
    """Each span joined with all those before it."""
    joined = np.cumsum(spans, axis=0)
    joined[:, _LOW] = np.fmin.accumulate(spans[:, _LOW])
    joined[:, _HIGH] = np.fmax.accumulate(spans[:, _HIGH])
    return joined


def _sums(figures: Floats, spans: Floats) -> list[bool]:
    """For each span, whether some figures are its sums and the rest could be averages of it."""
    given = ~np.isnan(figures)
    if not given.any():
        return [False] * len(spans)
    figures = figures[given]
    counts, sums, low, high = spans[:, :, given].swapaxes(0, 1)
    rows, miss, size = counts.max(axis=1), np.abs(figures - sums), np.abs(sums)
    inside = (figures >= low) & (figures <= high)
    exact = (miss <= _EXACT * size) & (counts > 0)
    tolerance = np.where(rows < 4, _NEAR_FOR_FEW, _NEAR)[:, None]
    near = (miss <= tolerance * size) & ~inside & (counts > 1)
    matches = near | (exact & (sums != 0) & (counts > 1))
    towering = near & (np.abs(figures) > 3 * np.fmax(-low, high))
    plausible = matches.any(axis=1) & (matches | inside).all(axis=1)
    return (exact.all(axis=1) | plausible | towering.any(axis=1)).tolist()


def _summary_named(label: str) -> Callable[[Floats], float] | None:
    found = (f for word, f in _SUMMARIES.items() if re.search(rf"\b({word})\b", label, re.I))
    return next(found, None)


def _summarises(
    at: int,
    summary: Callable[[Floats], float],
    columns: Sequence[Floats],
    totals: list[int],
    labelled: Ints,
) -> bool:
    """Whether row `at` is that summary of all rows above it, or of the last block of them."""
    # A run of summary rows shares the block above the first of them.
    earlier = [total for n, total in enumerate(totals) if at - total > len(totals) - n]
    given = [values for values in columns if not np.isnan(values[at])]

    def holds(values: Floats, start: int, left_out: Sequence[int] | Ints) -> bool:
        span = values[start:at].copy()
        span[[row - start for row in left_out if start <= row < at]] = np.nan
        span, figure = span[~np.isnan(span)], values[at]
        decimals = len(np.format_float_positional(figure).partition(".")[2])
        rounding = min(0.5 * 10.0**-decimals, 0.25 * np.std(span)) if len(span) > 1 else 0
        return len(span) > 1 and abs(figure - summary(span)) <= 0.02 * np.std(span) + rounding

    return bool(given) and any(
        all(holds(values, start, left_out) for values in given)
        for start in {0, earlier[-1] + 1 if earlier else 0}
        for left_out in (totals, labelled)
    )


def _notices(labels: dict[int, str], totals: list[int], rows: Ints) -> list[Notice]:
    notices = []
    if totals:
        named = quoted(dict.fromkeys(labels[at][:40] for at in totals if at in labels), 3)
        which = sentence(row_list(rows[totals]))
        what = (
            f"{agree(len(totals), 'is a total or summary', 'are totals or summaries')} of other "
            f"rows, and {agree(len(totals), 'was', 'were')} left out."
        )
        text = f"{which} ({named}) {what}" if named else f"{which} {what}"
        notices.append(Notice("total", text, "reading", discreet=f"{which} {what}"))
    left_out = set(totals)
    telling = {
        label
        for label in set(labels.values())
        if says_total(label) or _summary_named(label) in (np.mean, np.median)
    }
    if kept := [at for at, label in labels.items() if at not in left_out and label in telling]:
        what = (
            f"stands in {row_list(rows[kept])}, but the figures do not sum up other rows, so they "
            "were used as data."
        )
        text = f'A label such as "{labels[kept[0]][:40]}" {what}'
        discreet = f"A label that suggests a total or an average {what}"
        notices.append(Notice("total_label", text, "reading", warning=True, discreet=discreet))
    return notices
