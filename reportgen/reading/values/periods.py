"""The order of a column's texts, which for months, weekdays and quarters is the calendar's."""

from __future__ import annotations

from collections.abc import Sequence

from reportgen.data.serial import MONTHS, WEEKDAYS
from reportgen.names import natural
from reportgen.reading.patterns import late
from reportgen.reading.values.dates import calendar_position

_ORDINALS = ("first", "second", "third", "fourth")
_QUARTER = rf"q(?:tr|uarter)?\.? ?([1-4])|([1-4])q|({'|'.join(_ORDINALS)}) quarter"
_PERIOD = late(rf"(?:{_QUARTER}|([a-z]+)\.?)(?:[-/, '’]*(?:fy ?)?([0-9]{{4}}|[0-9]{{2}}))?")
# With this many periods among them, other texts such as "Holiday" simply come last.
_ENOUGH = 4
_MOST_TEXTS = 2_000


def period_of(text: str) -> tuple[str, int, int] | None:
    """Its kind, its year if it has one, and its place within that."""
    if not (found := _PERIOD.fullmatch(text.casefold().replace("weds", "wed"))):
        return None
    year = int(found[5] or 0)
    year += 0 if len(found[5] or "") != 2 else 2000 if year < 50 else 1900
    if not found[4]:
        return "quarter", year, int(found[1] or found[2] or _ORDINALS.index(found[3]) + 1)
    if month := calendar_position(found[4], MONTHS):
        return "month", year, month
    day = calendar_position(found[4], WEEKDAYS)
    return ("weekday", 0, day) if day and not year else None


def sort_keys(texts: Sequence[str]) -> list[tuple]:
    """Two spellings of one period have the same key."""
    periods = list(map(period_of, texts)) if len(texts) <= _MOST_TEXTS else []
    known = {period for period in periods if period}
    is_one_kind = len({(kind, year > 0) for kind, year, _ in known}) == 1
    if is_one_kind and (all(periods) or len(known) >= max(_ENOUGH, len(texts) / 2)):
        # Q1 to Q4 are as likely to be questions, among which Q5 is no afterthought.
        pairs = zip(periods, texts, strict=True)
        if all(periods) or next(iter(known))[0] != "quarter":
            return [(0, *own[1:]) if own else (1, *natural(text)) for own, text in pairs]
    return [tuple(natural(text)) for text in texts]
