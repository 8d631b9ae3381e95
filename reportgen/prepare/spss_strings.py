"""SPSS's strings, which are compared as they are spelt. A gap is the blank string."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.data.dataset import Variable
from reportgen.expression import Number, Text
from reportgen.names import natural
from reportgen.prepare.evaluate import Function, Use, number, text
from reportgen.prepare.logic import TESTS

_LONGEST = 32_767
_NUMBER = re.compile(r"\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?\s*")


def strings_of(use: Use, variable: Variable) -> tuple[list[str], Ints]:
    """The strings, and each row's place among them."""
    gaps = np.isnan(variable.values)
    if variable.kind != "text" and not gaps.all():
        raise use.mistake("This mixes strings and numbers, which SPSS does not allow.")
    return [*variable.levels, ""], np.where(gaps, len(variable.levels), variable.values).astype(int)


def of_strings(strings: Sequence[str], places: Ints) -> Variable:
    strings = [string.rstrip() for string in strings]
    present = {strings[place] for place in np.unique(places).tolist()} - {""}
    levels = sorted(present, key=lambda level: (natural(level), level))
    code_of = {level: code for code, level in enumerate(levels)}
    return text(levels, np.array([code_of.get(string, np.nan) for string in strings])[places])


def merged(use: Use, parts: Sequence[tuple[Bools, Variable]]) -> Variable:
    """Each variable in its own rows."""
    strings, places = list[str](), np.zeros(len(use.active), int)
    for rows, variable in parts:
        own, codes = strings_of(use, variable)
        places[rows] = codes[rows] + len(strings)
        strings += own
    return of_strings(strings, places)


def _ranked(use: Use, arguments: Sequence[int], key: Any = None) -> list[Floats]:
    """Numbers that compare as these arguments do."""
    parts = [strings_of(use, use.argument(i)) for i in arguments]
    ordered = sorted({string for strings, _ in parts for string in strings}, key=key)
    rank = {string: float(at) for at, string in enumerate(ordered)}
    return [np.array([rank[string] for string in strings])[places] for strings, places in parts]


def alphabetical(use: Use, i: int = 0) -> Floats:
    """A capital comes just before its small letter, and the blank string is 0."""
    return _ranked(use, [i], lambda string: (string.casefold(), string))[0]


def _compare(use: Use) -> Variable:
    sign = use.call.arguments[1]
    if not isinstance(sign, Text) or sign.value not in TESTS:
        raise use.mistake('The comparison is one such as "=" or "<>".', 1)
    return number(TESTS[sign.value](*_ranked(use, [0, 2])))


def is_any(use: Use) -> Variable:
    value, *others = _ranked(use, range(use.count))
    return number(np.any([value == other for other in others], axis=0))


def _each(rule: Callable[..., Any], kind: type = float) -> Callable[[Use], Variable]:
    """`rule` takes a string and then arguments of that `kind`, once for each set that occurs."""

    def run(use: Use) -> Variable:
        strings, places = strings_of(use, use.argument(0))
        cases: list[tuple[Any, ...]] = [(string,) for string in strings]
        for i, node in enumerate(use.call.arguments[1:], 1):
            if isinstance(node, Text | Number) and isinstance(node, Text) == (kind is str):
                cases = [(*case, node.value) for case in cases]
                continue
            values, codes = (
                strings_of(use, use.argument(i))
                if kind is str
                else np.unique(use.numbers(i), return_inverse=True)
            )
            pairs, places = np.unique(places * len(values) + codes, return_inverse=True)
            cases = [(*cases[pair // len(values)], values[pair % len(values)]) for pair in pairs]
        results = [rule(*case) for case in cases]
        if isinstance(results[0], str):
            return of_strings(results, places)
        return number(np.array(results)[places])

    return run


def _substring(string: str, start: float, length: float = _LONGEST) -> str:
    if not (1 <= start <= _LONGEST and length >= 1):
        return ""
    return string[int(start) - 1 :][: int(min(length, _LONGEST))]


def _replaced(string: str, old: str, new: str) -> str:
    return (string.replace(old, new) if old else string)[:_LONGEST]


def _ungrouped(string: str, mark: str) -> str:
    """A number without the `mark` between its thousands. It is blank if one is out of place."""
    whole, point, fraction = string.partition("," if mark == "." else ".")
    string = re.sub(rf"(?<=[0-9]){re.escape(mark)}", "", whole)
    return "" if mark in string + fraction else string + (point and ".") + fraction


def _read(string: str, decimals: float = 0) -> float:
    """A number with no point of its own has that many `decimals`."""
    if not _NUMBER.fullmatch(string):
        return np.nan
    return float(string) / (
        1 if "." in string or "e" in string.lower() else 10 ** np.clip(decimals, 0, 16)
    )


def _number(use: Use) -> Variable:
    strings, places = strings_of(use, use.argument(0))
    has_comma = np.array(
        [bool(_NUMBER.fullmatch(s.replace(",", "."))) and "," in s for s in strings]
    )
    use.refuse(has_comma[places], "what SPSS makes of a decimal comma depends on its settings")
    return _each(_read)(use)


FUNCTIONS = {
    "compare": Function("spss.compare(a, sign, b)", 3, 3, _compare),
    "order": Function("spss.order(a)", 1, 1, lambda use: number(alphabetical(use)), "{0}"),
    "upper": Function("spss.upper(a)", 1, 1, _each(str.upper), "{0} in capitals"),
    "lower": Function("spss.lower(a)", 1, 1, _each(str.lower), "{0} in small letters"),
    "ltrim": Function("spss.ltrim(a)", 1, 1, _each(str.lstrip), "{0} without leading blanks"),
    "substr": Function("spss.substr(a, start, length?)", 2, 3, _each(_substring)),
    "index": Function("spss.index(a, part)", 2, 2, _each(lambda a, part: a.find(part) + 1, str),
                      "the place of {1} in {0} (0 if it is not there)"),
    "number": Function("spss.number(a, decimals?)", 1, 2, _number, "{0} read as a number"),
    "ungrouped": Function("spss.ungrouped(a, mark)", 2, 2, _each(_ungrouped, str),
                          "{0} without {1} between its thousands"),
    "length": Function("spss.length(a)", 1, 1, _each(len), "the length of {0}"),
    "replace": Function("spss.replace(a, old, new)", 3, 3, _each(_replaced, str),
                        "{0} with {2} in place of {1}"),
}  # fmt: skip
