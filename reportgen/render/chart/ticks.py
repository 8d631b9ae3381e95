"""Where ticks fall and what they say, so that no two collide.

matplotlib's locators are not used: they follow the user's rcParams, and the date ones fix the
epoch for the whole process.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import count, pairwise
from typing import NamedTuple

from reportgen.document.formats import MINUS
from reportgen.document.text import plain
from reportgen.render.chart.scale import Scale, even_gap, written
from reportgen.render.chart.style import MM, SMALLEST_POINTS, TICK_POINTS
from reportgen.render.chart.text import ELLIPSIS, line_height, text_width, wrap

_EPOCH = datetime(1899, 12, 30)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_CLOCK_STEPS = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200)  # seconds
_MONTH_STEPS = (1, 2, 3, 6, *(12 * n * 10**power for power in range(4) for n in (1, 2, 5)))
_GAP = 1.6 * MM

Marks = list[tuple[float, str]]


class Ticks(NamedTuple):
    """`marks` are (share of the axis's length, lines of text)."""

    marks: Sequence[tuple[float, tuple[str, ...]]] = ()
    points: float = TICK_POINTS
    upright: bool = False

    def width_of(self, lines: Sequence[str]) -> float:
        return max((text_width(line, self.points) for line in lines), default=0.0)

    @property
    def is_cut(self) -> bool:
        return any(ELLIPSIS in line for _, lines in self.marks for line in lines)

    @property
    def widest(self) -> float:
        return max((self.width_of(lines) for _, lines in self.marks), default=0.0)

    @property
    def tallest(self) -> float:
        return max((len(lines) for _, lines in self.marks), default=0) * line_height(self.points)


def found_ticks(scale: Scale, length: float, across: bool) -> Ticks:
    """The finest round values that stand comfortably apart on an axis of `length` pixels."""
    comfortable = max(7.5 * MM, length / 11) if across else max(4.6 * MM, length / 8.5)
    series = {"date": _dates, "log": _ratios}.get(scale.kind, _numbers)
    best = ends = Ticks()
    for marks in series(scale, max(length / (3 * MM), 3)):
        ticks = Ticks([(scale.share(value), (text,)) for value, text in marks])
        if len(marks) < 2:
            return best if best.marks else ends if ends.marks else ticks
        apart = length * min(abs(b[0] - a[0]) for a, b in pairwise(ticks.marks))
        needed = ticks.widest + _GAP if across else ticks.tallest
        if len(marks) == 2 and best.marks and len(best.marks) <= 5:
            return best
        if apart >= max(comfortable, needed + _GAP):
            return ticks
        if apart >= needed:
            best = ticks
        elif apart * (len(marks) - 1) >= needed:
            ends = Ticks([ticks.marks[0], ticks.marks[-1]])  # one tick alone would give no scale
    return best


def _numbers(scale: Scale, most: float) -> Iterator[Marks]:
    """Multiples of ever larger steps of 1, 2 or 5 times a power of ten."""
    offset = float(scale.offset)
    low, high = sorted((scale.low - offset, scale.high - offset))
    comma = "" if 1500 < low < high < 2200 else ","  # these may well be years
    finest = max((high - low) / most, 1 if scale.kind == "integer" else 0)
    for power in count(math.floor(math.log10(finest))):
        for digit in (1, 2, 5):
            step = digit * 10.0**power
            if step < finest:
                continue
            shift = power - scale.power
            yield [
                (
                    offset + n * step,
                    f"{n * digit * 10.0**shift:{comma}.{max(-shift, 0)}f}".replace("-", MINUS),
                )
                for n in _multiples(low, high, step)
            ]


def _ratios(scale: Scale, most: float) -> Iterator[Marks]:
    """Round values at ever larger ratios. Over a short range, those of an ordinary axis."""
    low, high = sorted((scale.low, scale.high))
    if high - low < 0.9:
        yield from _numbers(Scale(10**low, 10**high, power=scale.power), most)
        return
    steps = [((1, 2, 5), 1), ((1, 3), 1), *(((1,), n) for n in (1, 2, 3, 5, 10, 20, 50, 100, 200))]
    for digits, step in steps:
        yield [
            (digit * 10.0**power, written(Decimal(digit).scaleb(power - scale.power)))
            for power in (step * n for n in _multiples(low - 1, high, step))
            for digit in digits
            if low <= power + math.log10(digit) <= high
        ]


def _multiples(low: float, high: float, step: float) -> range:
    return range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)


def _dates(scale: Scale, most: float) -> Iterator[Marks]:
    """Ever coarser times of day, days, months and years."""
    low, high = sorted((scale.low, scale.high))
    finest = (high - low) / most
    for seconds in _CLOCK_STEPS:
        if seconds / 86_400 >= finest and high - low < 2.3:
            times = [n * seconds for n in _multiples(low * 86_400, high * 86_400, seconds)]
            yield [(time / 86_400, _clock(time, seconds < 60, high > 2)) for time in times]
    for days in (1, 2, 7, 14):
        if days >= finest:
            serials = [2 + n * days for n in _multiples(low - 2, high - 2, days)]  # 2 is a Monday
            moments = [(serial, _EPOCH + timedelta(serial)) for serial in serials]
            yield [(serial, f"{_day(day)} {day.year}") for serial, day in moments]
    first, last = (_EPOCH + timedelta(serial) for serial in (low, high))
    for months in _MONTH_STEPS:
        if 31 * months >= finest:
            marks: Marks = []
            start, end = (12 * day.year + day.month - 1 for day in (first, last))
            for n in _multiples(start, end, months):
                year, month = divmod(n * months, 12)
                serial = (datetime(year, month + 1, 1) - _EPOCH).days
                if serial >= low:
                    marks.append((serial, f"{_MONTHS[month]} {year}" if months < 12 else str(year)))
            yield marks


def _day(moment: datetime) -> str:
    return f"{moment.day} {_MONTHS[moment.month - 1]}"


def _clock(time: int, with_seconds: bool, dated: bool) -> str:
    moment = _EPOCH + timedelta(seconds=time)
    if dated and not time % 86_400:
        return _day(moment)
    return moment.time().isoformat("seconds" if with_seconds else "minutes")


def named_ticks(
    given: Sequence[tuple[float, str]], scale: Scale, length: float, depth: float, across: bool
) -> Ticks:
    """Fit given labels within `depth` of the axis: wrap, turn, shrink, shorten, and lastly thin."""
    marks = [(scale.share(value), text) for value, text in given]
    marks = sorted(mark for mark in marks if -1e-9 <= mark[0] <= 1 + 1e-9)
    if not marks:
        return Ticks()
    slot = length * even_gap([share for share, _ in marks])
    if across:
        gap = _GAP if any(len(text) > 3 for _, text in marks) else _GAP / 2
        room = slot - gap if slot else length / 4
        most = min(max(int(depth / line_height(TICK_POINTS)), 1), 3)
        level = Ticks([(share, wrap(text, TICK_POINTS, room, most)) for share, text in marks])
        whole = all(
            " ".join(map(plain, lines)).split() == plain(text).split()
            for (_, lines), (_, text) in zip(level.marks, marks, strict=True)
        )
        if whole or not slot or room * most > depth * max(slot // line_height(TICK_POINTS), 1):
            return _thinned(level, length, across)

    def set_in(points: float) -> Ticks:
        most = min(max(int((slot - 0.4 * MM) / line_height(points)), 1), 3)
        return Ticks([(at, wrap(text, points, depth, most)) for at, text in marks], points, across)

    sizes = [TICK_POINTS - step / 2 for step in range(int(2 * (TICK_POINTS - SMALLEST_POINTS)) + 1)]
    sizes = [size for size in sizes if not slot or line_height(size) <= slot] or sizes[-1:]
    uncut = (own for own in map(set_in, sizes) if own.points >= 6.5 and not own.is_cut)
    return _thinned(next(uncut, None) or set_in(sizes[0]), length, across=False)


def _thinned(ticks: Ticks, length: float, across: bool) -> Ticks:
    kept, reached = [], -math.inf
    for share, lines in ticks.marks:
        size = (
            ticks.width_of(lines) + _GAP / 2 if across else len(lines) * line_height(ticks.points)
        )
        if share * length - size / 2 >= reached - 0.01:
            kept.append((share, lines))
            reached = share * length + size / 2
    return ticks._replace(marks=kept)
