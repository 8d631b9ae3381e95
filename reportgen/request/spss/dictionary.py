"""What syntax must know of a data file before its commands can be understood."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple


class Span(NamedTuple):
    """The values from `low` to `high`, which are equal for one value, and for any string."""

    low: float | str
    high: float | str


class Entry(NamedTuple):
    """One column. `codes` are the values that the file declares missing."""

    name: str
    label: str = ""
    value_labels: Mapping[Any, str] = {}
    codes: tuple[Span, ...] = ()
    width: int = 0


class Dictionary(NamedTuple):
    """`kinds` gives "number", "date" or "text" by name. For a spreadsheet, that takes a reading."""

    entries: Sequence[Entry]
    kinds: Callable[[], Mapping[str, str]] = dict
    weight: str = ""
    kept: tuple[str, ...] = ()  # the keep_values under which its cases are those of SPSS


# From the data's path or a DataFrame, the options, and the syntax's words.
Describer = Callable[[Any, Mapping[str, Any], Collection[str]], Dictionary]
