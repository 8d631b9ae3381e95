"""The kinds of option. Each converter gives a value its type, or says what it must be."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.errors import RequestError
from reportgen.words import nearest, number_text, series

METHODS = ("enter", "stepwise", "forward", "backward", "remove")


class Block(NamedTuple):
    """A method and its terms. No terms means every other column that can serve."""

    method: str
    terms: tuple[str, ...] = ()


class Option(NamedTuple):
    """`kind` names the converter in `CONVERTERS`; `within` is an open range for a number."""

    group: str
    kind: str
    metavar: str
    help: str
    choices: tuple[str, ...] = ()
    within: tuple[float, float] = (-math.inf, math.inf)
    short: str = ""


def _text(value: Any, option: Option) -> str:
    if isinstance(value, bool) or not isinstance(value, str | Real):
        raise ValueError("text")
    return str(value)


def _items(value: Any) -> list[Any]:
    is_one = isinstance(value, str | bytes | Mapping) or not hasattr(value, "__iter__")
    return [value] if is_one else list(value)


def _texts(value: Any, option: Option) -> tuple[str, ...]:
    return tuple(_text(item, option) for item in _items(value))


def _columns(value: Any, option: Option) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, _texts(value, option))))


def _path(value: Any, option: Option) -> Path:
    if not isinstance(value, str | os.PathLike) or value == "" or "\0" in str(value):
        raise ValueError("the path of a file or folder")
    return Path(os.path.expanduser(value))


def _flag(value: Any, option: Option) -> bool:
    if type(value).__name__ != "bool":  # Python's, or numpy's
        raise ValueError("true or false")
    return bool(value)


def _number(value: Any, option: Option) -> float:
    low, high = option.within
    try:
        number = float(_text(value, option))
    except ValueError:
        number = math.nan
    if not low < number < high:
        upper = "" if high == math.inf else f" and below {high:g}"
        raise ValueError(f"a number above {low:g}{upper}")
    return number


def _amount(value: Any, option: Option) -> float | str:
    """A number, or a percentage, which stays text such as "5%"."""
    is_share = isinstance(value, str) and value.strip().endswith("%")
    try:
        number = _number(value.strip()[:-1] if is_share else value, option)
    except ValueError as fault:
        raise ValueError(f"{fault}, or a percentage such as 5%") from None
    if is_share and number > 1e6:
        raise ValueError("a percentage of at most a million")
    return f"{number_text(number)}%" if is_share else number


def _count(value: Any, option: Option) -> int:
    number = _number(value, option)
    if not number.is_integer() or number > 1e15:
        raise ValueError("a whole number")
    return int(number)


def _counts(value: Any, option: Option) -> tuple[int, ...]:
    return tuple(_count(item, option) for item in _items(value))


def _choice(value: Any, option: Option) -> str:
    word = str(value).strip().lower()
    word = {"point": ".", "dot": ".", "comma": ","}.get(word, word)
    if word not in option.choices:
        raise ValueError(series((f'"{choice}"' for choice in option.choices), joint="or"))
    return word


def _formats(value: Any, option: Option) -> tuple[str, ...]:
    words = ",".join(_texts(value, option)).replace(",", " ").split() or [""]
    return tuple(dict.fromkeys(_choice(word.lstrip("."), option) for word in words))


def _pairs(value: Any, option: Option) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        value = [f"{column}={item}" for column, item in value.items()]
    pairs = _texts(value, option)
    if not all("=" in pair for pair in pairs):
        raise ValueError(option.metavar)
    return pairs


def _points(value: Any, option: Option) -> tuple[tuple[str, ...], ...]:
    points = _items(value)
    if points and all(isinstance(point, str) for point in points):
        points = [points]
    pairs = tuple(_pairs(point, option) for point in points)
    if not all(pairs):
        raise ValueError(option.metavar)
    return pairs


def _blocks(value: Any, option: Option) -> tuple[Block, ...]:
    blocks = []
    for item in _items(value):
        parts = next(iter(item.items())) if isinstance(item, Mapping) and len(item) == 1 else item
        if not isinstance(parts, list | tuple) or len(parts) != 2:
            raise ValueError("a list in which each item is a method with its terms")
        method = str(parts[0]).lower()
        if method not in METHODS:
            hint = nearest(method, METHODS) or f" Choose {series(METHODS, joint='or')}."
            raise RequestError(
                "no_such_method", f'There is no method "{parts[0]}".{hint}', option="blocks"
            )
        blocks.append(Block(method, _texts(parts[1], option)))
    return tuple(blocks)


CONVERTERS = {
    "text": _text,
    "texts": _texts,
    "columns": _columns,
    "path": _path,
    "flag": _flag,
    "number": _number,
    "amount": _amount,
    "count": _count,
    "counts": _counts,
    "choice": _choice,
    "formats": _formats,
    "pairs": _pairs,
    "points": _points,
    "blocks": _blocks,
}
