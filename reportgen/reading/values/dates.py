"""Dates and times as people write them. Day and month are never swapped on a guess."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.data.serial import MONTHS, SECONDS_A_DAY, UNIX_EPOCH
from reportgen.messages import Remedy
from reportgen.reading.arrow import to_numpy

ORDERS = (
    Remedy("read the day first", {"date_order": "dmy"}),
    Remedy("read the month first", {"date_order": "mdy"}),
)

_TIME = (
    r"(?P<hour>9{1,7}):(?P<minute>99)(?::(?P<second>99(?:\.9+)?))?\s*(?P<half>[ap]\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hour>99):?(?P<zone_minute>99)?)?"
)
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th|\.)?"
_DATES = (
    r"(?P<year>9999)(?P<joint>[-/.])(?P<month>99?)(?P=joint)(?P<day>99?)",
    r"(?P<first>99?)(?P<mark>[-/.])(?P<other>99?)(?P=mark)(?P<year>9999|99)",
    rf"{_DAY}[-/\s]?{_NAME}[-/\s,]*(?P<year>9999|99)",
    rf"{_NAME}\s{_DAY},?\s(?P<year>9999)",
    rf"{_NAME}[-/\s,]+(?P<year>9999|99)",
    rf"(?P<year>9999)[-/\s]{_NAME}",
    r"(?P<year>9999)[-/m](?P<month>99)",
    r"(?P<month>99?)/(?P<year>9999)",
    r"(?P<year>9999)[-\s]?q(?P<quarter>9)",
    r"q(?P<quarter>9)[-/\s](?P<year>9999)",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s)?"
_PATTERNS = [f"{_WEEKDAY}{date}(?:(?:t|,?\\s+){_TIME})?" for date in _DATES]
# A duration, as people write it and as OpenDocument stores it.
_PATTERNS += [
    f"(?P<minus>[-−])?{_TIME}",
    r"(?P<minus>-)?PT(?P<hour>9{1,7})H(?P<minute>99?)M(?P<second>99?(?:\.9+)?)S",
]


def calendar_position(word: str, names: tuple[str, ...]) -> int:
    """1 for "Jan" among MONTHS; 0 for a word that is none of `names`."""
    word = word.casefold().rstrip(".")
    return next((i + 1 for i, name in enumerate(names) if word[2:] and name.startswith(word)), 0)


@lru_cache(maxsize=4096)
def date_form(shape: str) -> re.Match[str] | None:
    """Where the parts of a date stand in `shape`, or None if it is not a date."""
    if "9" in shape and len(shape) < 60:
        spaced = re.sub(r"\s", " ", shape)
        for pattern in _PATTERNS:
            if match := re.fullmatch(pattern, spaced, re.IGNORECASE | re.ASCII):
                name = match.groupdict().get("name")
                if not name or calendar_position(name, MONTHS):
                    return match
    return None


def needs_order(form: re.Match[str]) -> bool:
    """01/02/2026 has two readings. No country writes the month first with dots."""
    return form.groupdict().get("mark") in ("/", "-")


def serials_of(strings: Any, form: re.Match[str], order: str) -> Floats:
    """Excel serial dates for Arrow `strings` of one shape; NaN where there is no such date."""
    import pyarrow.compute as pc

    parts = form.groupdict()

    def part(name: str, absent: float = 0) -> Floats:
        if not parts.get(name):
            return np.full(len(strings), float(absent))
        return to_numpy(pc.utf8_slice_codeunits(strings, *form.span(name)).cast("float64"))

    hour, minute, second = part("hour"), part("minute"), part("second")
    if parts.get("half"):
        hour = hour % 12 + 12 * (parts["half"][0] in "pP")
    zone = (part("zone_hour") * 60 + part("zone_minute")) * (-1 if parts.get("sign") == "-" else 1)
    time = (hour * 3600 + (minute - zone) * 60 + second) / SECONDS_A_DAY
    time[(minute > 59) | (second >= 61) | (np.abs(time) > 2_900_000)] = np.nan
    if "year" not in parts:
        return -time if parts["minus"] else time

    year, month, day = part("year"), part("month"), part("day", 1)
    if "name" in parts:
        month += calendar_position(parts["name"], MONTHS)
    elif "quarter" in parts:
        month = 3 * part("quarter") - 2
    elif "first" in parts:
        day, month = part("first"), part("other")
        if order == "mdy" and needs_order(form):
            day, month = month, day
        elif order == "ymd":
            year, day = day, year
    if len(parts["year"]) == 2:
        year = year + np.where(year < 30, 2000, 1900)  # Excel's rule
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    start, end = (
        m.astype("datetime64[D]").astype(np.int64)
        for m in (months, months + np.timedelta64(1, "M"))
    )
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start) & (hour <= 24)
    exists &= (year > 1) & (year < 9999)
    return np.where(exists, start + day - 1 + UNIX_EPOCH + time, np.nan)
