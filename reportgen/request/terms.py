"""Parsing terms such as log(a), a^2 and a*b. Nothing here is ever evaluated as Python."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from reportgen.errors import RequestError
from reportgen.words import number_text

# Gives the column that a piece of text names, or None.
Finder = Callable[[str], str | None]

FUNCTIONS = ("log", "log10", "sqrt", "center", "factor")
_SPELLINGS = {"ln": "log", "centre": "center"}
_CALL = re.compile(r"(\w+)\s*\((.*)\)", re.DOTALL)
_EXPONENT = r"[-+]?(?:[0-9]{1,9}+(?:\.[0-9]*+)?|\.[0-9]++)"
_POWER = re.compile(
    rf"(?P<base>.+?)(?:\^|\*\*)\s*+(\()?\s*+(?P<exponent>{_EXPONENT})\s*+(?(2)\))", re.DOTALL
)
_MOST_OPERATORS = 24
_MOST_CROSSED = 63


class Step(NamedTuple):
    """One transform: a name from FUNCTIONS, or "power" with its exponent."""

    function: str
    exponent: float = 1.0


class Piece(NamedTuple):
    """One column, with the transforms applied to it from the inside out."""

    column: str
    steps: tuple[Step, ...] = ()

    @property
    def name(self) -> str:
        name = self.column
        for function, exponent in self.steps:
            is_power = function == "power"
            name = f"{name}^{number_text(exponent)}" if is_power else f"{function}({name})"
        return name

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(step.function for step in self.steps)


class Term(NamedTuple):
    """A product of one or more pieces."""

    pieces: tuple[Piece, ...]

    @property
    def name(self) -> str:
        return ":".join(piece.name for piece in self.pieces)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(piece.column for piece in self.pieces))

    @property
    def identity(self) -> tuple[Piece, ...]:
        """The same for a:b and b:a."""
        return tuple(sorted(self.pieces))


def parse(text: str, find: Finder) -> list[Term] | None:
    """The terms that `text` stands for, or None. A column's name wins at every level."""

    @cache
    def piece(text: str) -> Piece | None:
        text = text.strip()
        if (column := find(text)) is not None:
            return Piece(column)
        if (power := _POWER.fullmatch(text)) and (inner := piece(power["base"])):
            return _extend(inner, Step("power", float(power["exponent"])))
        if call := _CALL.fullmatch(text):
            function = _SPELLINGS.get(call[1].lower(), call[1].lower())
            if function in FUNCTIONS and (inner := piece(call[2])):
                return _extend(inner, Step(function))
        return piece(text[1:-1]) if text[:1] + text[-1:] == "()" else None

    @cache
    def terms(text: str, operators: str) -> tuple[Term, ...]:
        if single := piece(text):
            return (Term((single,)),)
        for operator in operators:
            for at in (at for at, letter in enumerate(text) if letter == operator):
                allowed = operators[operators.index(operator) :]
                left = terms(text[:at], allowed)
                if left and (right := terms(text[at + 1 :], allowed)):
                    if len(left) * len(right) > _MOST_CROSSED:
                        raise RequestError(
                            "too_many_products",
                            f'"{text}" crosses too many columns; list its terms.',
                            term=text,
                        )
                    products = tuple(Term(a.pieces + b.pieces) for a in left for b in right)
                    return products if operator == ":" else left + right + products
        return ()

    if sum(map(text.count, "*:^(")) > _MOST_OPERATORS and find(text) is None:
        return None
    return sorted(terms(text, "*:"), key=lambda term: len(term.pieces)) or None


def _extend(inner: Piece, step: Step) -> Piece | None:
    """factor() stands alone: levels cannot be transformed, nor transforms made levels."""
    if "factor" in inner.functions or (step.function == "factor" and inner.steps):
        return None
    return Piece(inner.column, (*inner.steps, step))


def unknown_part(text: str, find: Finder) -> str:
    """The part of an unparsed term that is most likely a misspelt column."""
    if sum(map(text.count, "*:^(")) <= _MOST_OPERATORS:
        for term in parse(text, lambda part: find(part) or _bare(part)) or []:
            for column in term.columns:
                if find(column) is None:
                    return column
    return text


def _bare(text: str) -> str | None:
    return text if text and not re.search(r"[*:^()]", text) else None
