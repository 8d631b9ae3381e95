"""A table's column names, and what a request asks of each column."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from reportgen import limits
from reportgen.errors import DataError
from reportgen.messages import Remedy
from reportgen.names import Names, key
from reportgen.request.conditions import Condition, parse_condition, parse_pair
from reportgen.request.spec import Spec
from reportgen.request.wanted import Wanted
from reportgen.words import column_letter, nearest, quoted


class Header(Names):
    """A repeated name also goes by "x (column A)". Those at `meant` win over their twins."""

    def __init__(self, names: Sequence[str], meant: Collection[int] = ()) -> None:
        super().__init__(names)
        self.meant = meant

    @cached_property
    def lettered(self) -> Names:
        uses = Counter(self.names)
        return Names(
            [
                f"{name} (column {column_letter(i)})" if name and uses[name] > 1 else name
                for i, name in enumerate(self.names)
            ]
        )

    def matches(self, text: str) -> list[int]:
        found = super().matches(text)
        if not found and key(text).endswith(")"):
            return self.lettered.matches(text)
        return [i for i in found if i in self.meant] or found

    def meaning(self, typed: Sequence[str]) -> Header:
        return Header(self.names, [i for text in typed for i in self.lettered.matches(text)])

    def as_typed(self, text: str) -> str | None:
        """A finder that leaves a name as typed, so that a name with two matches is still seen."""
        return text if self.matches(text) else None

    def known(self, wanted: Wanted) -> list[str]:
        return [*wanted.resolve(self.as_typed)[0], *filter(self.matches, wanted.optional)]

    def lacks(self, wanted: Wanted) -> list[str]:
        return wanted.resolve(self.as_typed)[1]


class Request(NamedTuple):
    """How to read one column. `filters` are its share of `Wanted.filters`.

    A `verbatim` column names rows, and one whose cells `are_codes` names levels or groups.
    """

    name: str
    missing: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    filters: tuple[Condition, ...] = ()
    verbatim: bool = False
    are_codes: bool = False
    as_spss: bool = False

    @property
    def is_as_typed(self) -> bool:
        return self.verbatim or self.are_codes


def requests_of(header: Header, wanted: Wanted, spec: Spec, file: str) -> dict[int, Request]:
    """The columns to read, by position."""
    limits.FILE_COLUMNS.check(len(header.names), file)
    if header.lacks(wanted):
        raise unknown_columns(file, header, wanted)
    columns = [(i, name) for i, name in enumerate(header.lettered.names) if name]
    chosen = dict(columns if wanted.everything else columns[: wanted.leftmost])
    named: dict[int, str] = {}
    for typed in header.known(wanted):
        i, *twins = header.matches(typed)
        name = header.names[i] if key(typed) == key(header.names[i]) else header.lettered.names[i]
        if twins or named.setdefault(i, name) != name:
            raise repeated_name(file, header, [[at] for at in (i, *twins)])

    def tests(texts: Sequence[str], i: int) -> tuple[Condition, ...]:
        parsed = (parse_condition(text, header.as_typed) for text in texts)
        return tuple(condition for condition in parsed if i in header.matches(condition.column))

    verbatim = {i for typed in wanted.verbatim for i in header.matches(typed)}
    codes = {i for typed in wanted.codes(header.as_typed) for i in header.matches(typed)}
    return {
        i: plain_request(header, i, spec)._replace(
            name=name,
            conditions=tests(wanted.conditions, i),
            filters=tests(wanted.filters, i),
            verbatim=i in verbatim,
            are_codes=i in codes,
        )
        # The response comes first.
        for i, name in (named | chosen | named).items()
    }


def plain_request(header: Header, i: int, spec: Spec) -> Request:
    """What the reading options alone say of a column."""

    def values(typed: Sequence[str]) -> tuple[str, ...]:
        pairs = (scoped(text, header) for text in typed)
        return tuple(value for column, value in pairs if not column or i in header.matches(column))

    name = header.lettered.names[i] if 0 <= i < len(header.names) else ""
    as_spss = any(i in header.matches(typed) for typed in spec.as_spss)
    return Request(name, values(spec.missing_values), values(spec.keep_values), as_spss=as_spss)


def scoped(text: str, header: Header) -> tuple[str, str]:
    """The column, if any, and the value of [COLUMN=]VALUE."""
    column, value = parse_pair(text, header.as_typed) if "=" in text else ("", text)
    return (column, value) if header.matches(column) else ("", text)


def repeated_name(file: str, header: Header, choices: Sequence[Sequence[int]]) -> DataError:
    """Each of the `choices` holds the positions of some columns that go together."""
    names = [tuple(header.lettered.names[i] for i in choice) for choice in choices]
    return DataError(
        "repeated_name",
        f"{file} has more than one column named {quoted(header.names[i] for i in choices[0])}. "
        f'A name can be typed with its letter, as in "{names[0][0]}".',
        *(Remedy(f"use {quoted(choice)}", {"use_column": choice}) for choice in names),
        file=file,
        column=header.names[choices[0][0]],
    )


def unknown_columns(file: str, header: Header, wanted: Wanted) -> DataError:
    first, *others = header.lacks(wanted)
    wanted.check_terms(first)
    names = header.lettered.names
    text = f'{file} has no column "{first}".'
    hint = nearest(first, chain(names, *wanted.computed))
    text = wanted.place_of(first) + text + hint
    if others:
        text += f" Nor has it {quoted(others, joint='or')}."
    see = []
    if wanted.place_of(first):
        text += f" If it is a text, put it in quotes: '{first}'." if not hint else ""
    elif re.search(r"[()^*:+/]", first):
        text += " A term is a column, log(a), log10(a), sqrt(a), center(a), factor(a), a^2, a:b "
        text += "or a*b. For other arithmetic, compute a column first."
        see.append("compute")
    if listed := quoted([name[:60] for name in names if name], 20):
        text += f" Its columns are {listed}."
    return DataError("no_such_column", text, file=file, column=first, see=see)
