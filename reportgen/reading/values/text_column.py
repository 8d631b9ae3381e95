"""Reading a column of text as levels."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace

import numpy as np

from reportgen.arrays import Bools, Ints
from reportgen.data.dataset import Variable
from reportgen.messages import Notice, Remedy, per_case
from reportgen.names import tidy
from reportgen.reading.cells import Cells
from reportgen.reading.header import Request
from reportgen.reading.patterns import late
from reportgen.reading.values.column import Context, gap_notices, may_be_gap
from reportgen.reading.values.periods import sort_keys
from reportgen.reading.values.survey import SHEET_ERROR
from reportgen.words import number_text, quoted

# With more levels than this a column only names its rows, and is not worth slow comparisons.
_MOST_COMPARED = 20_000
_CODE, _WHOLE = late(r"[0-9]+(\.[0-9]+)?"), late(r"(-?[0-9]+)\.(?!000$)0+")


def text_variable(
    request: Request, cells: Cells, context: Context, gaps: Bools | None = None
) -> Variable:
    """Levels in their order. Spellings that differ by case, spaces or a last stop are one."""
    name, (texts, codes) = request.name, cells.coded
    texts = list(map(as_code, texts)) if request.are_codes else texts
    counts = np.bincount(codes, minlength=len(texts))
    is_long = len(texts) > _MOST_COMPARED
    texts = [text if is_long and text.isprintable() else tidy(text) for text in texts]
    fold = str.casefold if is_long else _level_key
    declared = {"", *map(fold, request.missing)}
    short = (text for text in texts if len(text) < 8 and not request.verbatim)
    customary = {text for text in short if may_be_gap(text) and text in context.gap_words}
    customary -= customary if request.as_spss else {*request.kept}
    is_gap = np.array(
        [fold(t) in declared or t in customary or bool(SHEET_ERROR.fullmatch(t)) for t in texts]
    )
    if gaps is not None:
        is_gap[codes[gaps]] = True
    present = np.flatnonzero(~is_gap & (counts > 0))
    level_of = np.full(len(texts), np.nan)
    marks = tuple(np.array(texts, object)[is_gap & (counts > 0)])
    keep = [
        Remedy(f'use "{t}" as a category', {"keep_values": (f"{name}={t}",)}) for t in customary
    ]
    places: dict[str, Ints] = {
        mark: np.flatnonzero(np.array([text == mark for text in texts])[codes]) for mark in marks
    }
    notices = gap_notices(name, places, context.rows, keep)
    if is_long:
        levels = sorted(sorted({texts[code] for code in present.tolist()}), key=len)
        place_of = {level: place for place, level in enumerate(levels)}
        level_of[present] = [place_of[texts[code]] for code in present.tolist()]
    else:
        by_case = request.as_spss or any(c.by_case for c in request.conditions)
        identity = str if by_case else _level_key
        groups: defaultdict[str, list[int]] = defaultdict(list)
        for code in present[np.argsort(-counts[present], kind="stable")].tolist():
            groups[identity(texts[code])].append(code)
        keys = dict(zip(groups, sort_keys([texts[own[0]] for own in groups.values()]), strict=True))
        ordered = [groups[level] for level in sorted(groups, key=keys.__getitem__)]
        for place, group in enumerate(ordered):
            level_of[group] = place
        levels = [texts[group[0]] for group in ordered]
        spellings = (dict.fromkeys(texts[code] for code in group) for group in ordered if group[1:])
        if merged := [quoted(spelt) for spelt in spellings if len(spelt) > 1]:
            text = f'In "{name}", spellings that differ only by case, spaces or a final stop are '
            text += f"one level{per_case(': ' + '; '.join(merged[:5]))}."
            notices.append(Notice("merged_spellings", text, "reading", facts={"column": name}))
    return Variable(
        name, "text", level_of[codes], tuple(levels), notices=tuple(notices), gap_marks=marks
    )


def as_code(text: str) -> str:
    """A program may save the code 6 as 6.0. But 6.000 could be six thousand."""
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def code_variable(variable: Variable, cells: Cells) -> Variable | None:
    """A column of numbers with its levels named as typed, or None if that changes nothing.

    The levels stay numbers unless that would merge two codes, such as 1.1 and 1.10.
    """
    texts, codes = cells.coded
    numbers = np.full(len(texts), np.nan)
    numbers[codes] = variable.values
    present = np.flatnonzero(~np.isnan(numbers))
    named = []
    for at, number in zip(present.tolist(), numbers[present].tolist(), strict=True):
        is_code = _CODE.fullmatch(texts[at]) and float(texts[at]) == number
        named.append((number, re.sub(r"\.0+$", "", texts[at]) if is_code else number_text(number)))
    levels = sorted(set(named))
    if all(text == number_text(number) for number, text in levels):
        return None
    if len(dict(levels)) == len(levels) and all(abs(number) < 1e15 for number, _ in levels):
        return replace(variable, value_labels=dict(levels))
    places = {level: place for place, level in enumerate(levels)}
    numbers[present] = [places[level] for level in named]
    return replace(
        variable, kind="text", values=numbers[codes], levels=tuple(text for _, text in levels)
    )


def _level_key(text: str) -> str:
    plain = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return plain[:-1] if plain[-2:-1].isalpha() and plain[-1] in ".,;" else plain
