"""Small pieces of English that messages and reports share."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import Any

_SINGULARS = (
    *(("people", "person"), ("children", "child"), ("men", "man")),
    *(("feet", "foot"), ("mice", "mouse"), ("(?<=calori)es", "e"), ("(?<=movi)es", "e")),
    *((r"(?<=\bser)ies", "ies"), ("(?<=spec)ies", "ies"), ("ies", "y")),
    *(("(?:(?<=ss|ch|sh)|(?<=x))es", ""), ("(?<=[a-zA-Z]{2}[^su])s", "")),
)


def count(number: int, noun: str, plural: str = "") -> str:
    """count(2, "row") is "2 rows"."""
    return f"{number:,} {agree(number, noun, plural or noun + 's')}"


def singular(plural: str) -> str:
    """Of a unit or a noun for cases. A symbol such as "ms" stays as it is."""
    head, per, rest = plural.partition(" per ")
    if per:
        return singular(head) + per + rest
    for ending, one in _SINGULARS:
        if found := re.search(f"{ending}$", plural):
            return plural[: found.start()] + one
    return plural


def plural(noun: str) -> str:
    """Of a regular noun."""
    if re.search("(ss|ch|sh|x)$", noun):
        return f"{noun}es"
    return re.sub("(?<=[^aeiou])y$", "ie", noun).removesuffix("s") + "s"


def agree(number: int, one: str, several: str) -> str:
    return one if number == 1 else several


def series(items: Iterable[str], most: int = 8, joint: str = "and") -> str:
    """ "a, b and c", cut off with "and 4 more" after `most` items."""
    items = list(items)
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {joint} {items[-1]}"


def quoted(items: Iterable[str], most: int = 8, joint: str = "and") -> str:
    return series((f'"{item}"' for item in items), most, joint)


def runs_of(rows: Any) -> tuple[Any, Any]:
    """The places at which each unbroken run of ascending row numbers starts and stops."""
    import numpy as np

    starts = np.flatnonzero(np.diff(rows, prepend=-2) != 1)
    return starts, np.append(starts[1:], len(rows))


def row_list(rows: Sequence[int] | Any, most: int = 8) -> str:
    """ "rows 2, 5–9 and 12"."""
    return f"{agree(len(rows), 'row', 'rows')} {row_numbers(rows, most)}"


def row_numbers(rows: Sequence[int] | Any, most: int) -> str:
    """ "2, 5–9 and 12": ascending sheet rows, with at most `most` runs spelled out."""
    import numpy as np

    numbers = np.asarray(rows)
    starts, stops = runs_of(numbers)
    parts: list[str] = []
    for start, stop in zip(starts[:most], stops[:most], strict=True):
        if stop - start > 2:
            parts.append(f"{numbers[start]}–{numbers[stop - 1]}")
        else:
            parts += map(str, numbers[start:stop])
    if len(starts) > most:
        parts.append(f"{len(numbers) - starts[most]:,} more")
    return series(parts, len(parts))


def nearest(word: str, choices: Iterable[str]) -> str:
    """' Did you mean "price"?', or nothing when no choice is close."""
    by_key = {choice.casefold(): choice for choice in choices if choice}
    close = difflib.get_close_matches(word.casefold(), by_key, n=1, cutoff=0.6)
    return f' Did you mean "{by_key[close[0]]}"?' if close else ""


def number_text(value: float) -> str:
    """A number as a person would type it: 6, not 6.0."""
    return f"{value + 0:.15g}"  # never -0


def column_letter(index: int) -> str:
    """The spreadsheet's name for a column, counting from 0."""
    before = column_letter(index // 26 - 1) if index >= 26 else ""
    return before + chr(ord("A") + index % 26)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def joined(*parts: Any) -> str:
    """Those of the sentences that are there, with a space between them."""
    return " ".join(filter(None, parts))
