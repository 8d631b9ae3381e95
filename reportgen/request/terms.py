"""Parsing terms such as log(a), a^2 and a*b. Nothing here is ever evaluated as Python."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from reportgen.errors import RequestError
from reportgen.expression import Call, Name, Node, Number, names_in, renamed, written
from reportgen.names import tidy
from reportgen.request import expressions
from reportgen.request.expressions import parse_expression, spelling
from reportgen.words import number_text

# Gives the column that a piece of text names, or None.
Finder = Callable[[str], str | None]

FUNCTIONS = ("log", "log10", "sqrt", "center", "factor")
# With any other function of an expression, a term is a computed column.
_COMPUTING = {*expressions.FUNCTIONS} - {*FUNCTIONS}
_SIGNS = re.compile(r"[-+*/^(\[<>=−×÷]")
_CALL = re.compile(r"(\w+)\s*\((.*)\)", re.DOTALL)
_EXPONENT = r"[-+]?(?:[0-9]{1,9}+(?:\.[0-9]*+)?|\.[0-9]++)"
_POWER = re.compile(
    rf"(?P<base>.+?)(?:\^|\*\*)\s*+(\()?\s*+(?P<exponent>{_EXPONENT})\s*+(?(2)\))", re.DOTALL
)
_MOST_OPERATORS = 24
_MOST_CROSSED = 63


class Step(NamedTuple):
    """One transform: a name from FUNCTIONS, "power" with its exponent, or "shift" by so much."""

    function: str
    exponent: float = 1.0


class Piece(NamedTuple):
    """One column, with the transforms applied to it from the inside out.

    With an `expression`, the column has yet to be computed.
    """

    column: str
    steps: tuple[Step, ...] = ()
    expression: Node | None = None

    @property
    def sources(self) -> list[str]:
        return names_in(self.expression) if self.expression else [self.column]

    @property
    def name(self) -> str:
        name = self.column
        for before, (function, exponent) in zip(("", *self.functions), self.steps, strict=False):
            if function == "power":
                name = f"{f'({name})' if before == 'shift' else name}^{number_text(exponent)}"
            else:
                name = f"{name}{exponent:+.15g}" if function == "shift" else f"{function}({name})"
        return name

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(step.function for step in self.steps)


class Term(NamedTuple):
    """A product of one or more pieces. `alias` is the computed column that holds it, if any."""

    pieces: tuple[Piece, ...]
    alias: str = ""

    @property
    def name(self) -> str:
        return self.alias or ":".join(piece.name for piece in self.pieces)

    @property
    def degree(self) -> int:
        return 1 if self.alias else len(self.pieces)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(piece.column for piece in self.pieces))

    @property
    def sources(self) -> list[str]:
        """The columns that must exist for the term to be computed."""
        return list(dict.fromkeys(name for piece in self.pieces for name in piece.sources))

    @property
    def identity(self) -> tuple[Piece, ...]:
        """The same for a:b and b:a."""
        return tuple(sorted(self.pieces))


def parse(text: str, find: Finder) -> list[Term] | None:
    """The terms that `text` stands for, or None. A column's name wins at every level."""
    if (name := find(text.strip())) is not None:
        return [Term((Piece(name),))]

    @cache
    def piece(text: str) -> Piece | None:
        text = text.strip()
        if (column := find(text)) is not None:
            return Piece(column)
        if (power := _POWER.fullmatch(text)) and (inner := piece(power["base"])):
            return _extend(inner, Step("power", float(power["exponent"])))
        if call := _CALL.fullmatch(text):
            function = spelling(call[1])
            if function in FUNCTIONS and (inner := piece(call[2])):
                return _extend(inner, Step(function))
            if function in _COMPUTING and (column := find(call[2].strip())) is not None:
                return computed(Call(function, (Name(column),)))
            if function in _COMPUTING and (node := _call(text, function)):
                return computed(node)
            if function in FUNCTIONS and _SIGNS.search(call[2]) and (node := _call(text, function)):
                if len(node.arguments) != 1:
                    return None
                argument, shift = _shifted(node.arguments[0], function)
                inner = computed(argument)
                return inner and _extend(inner._replace(steps=shift), Step(function))
        return piece(text[1:-1]) if text[:1] + text[-1:] == "()" else None

    def computed(node: Node) -> Piece | None:
        found = {name: find(name) for name in names_in(node)}
        if not found or None in found.values():
            return None
        node = renamed(node, lambda name: found[name] or name)
        if isinstance(node, Name):
            return Piece(node.name)
        name = tidy(written(node, _plainly, space=""))
        return Piece(column) if (column := find(name)) is not None else Piece(name, (), node)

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
    return inner._replace(steps=(*inner.steps, step))


def _shifted(node: Node, function: str) -> tuple[Node, tuple[Step, ...]]:
    """The 1 of log(a+1) is a transform of its own, so that predictions can return to a's units."""
    if function in ("log", "log10", "sqrt") and isinstance(node, Call):
        match node.function, node.arguments:
            case ("+", (inner, Number(value=amount))) | ("+", (Number(value=amount), inner)):
                return inner, (Step("shift", amount),)
            case "-", (inner, Number(value=amount)):
                return inner, (Step("shift", -amount),)
    return node, ()


def _call(text: str, function: str) -> Call | None:
    """`text` as one call of `function`, if that is what it is."""
    try:
        node = parse_expression(text)
    except RequestError:
        return None
    is_call = isinstance(node, Call) and node.function == function
    return node if isinstance(node, Call) and is_call else None


def _plainly(name: str) -> str:
    """In a term's name, only a column that holds signs needs its brackets."""
    return name if re.fullmatch(r"[^\W\d][\w. ]*", name) else f"[{name}]"


def expressions_in(text: str, find: Finder) -> dict[str, Node]:
    """The columns that a term needs computed, by their names."""
    pieces = (piece for term in parse(text, find) or () for piece in term.pieces)
    return {piece.column: piece.expression for piece in pieces if piece.expression}


def expression_for(name: str, find: Finder) -> Node | None:
    """What is meant where a call such as year(Date) stands for a column, as in a condition."""
    terms = parse(name, find) if "(" in name and find(name) is None else None
    piece = terms[0].pieces[0] if terms and not terms[-1].pieces[1:] else None
    return piece.expression if piece and not piece.steps else None


def unknown_part(text: str, find: Finder) -> str:
    """The part of an unparsed term that is most likely a misspelt column."""
    call = re.fullmatch(r"(\w+)\s+\([^()]*\)", text)
    is_heading = call and spelling(call[1]) in _COMPUTING  # such as "Max (kg)"
    if not is_heading and sum(map(text.count, "*:^(")) <= _MOST_OPERATORS:
        # At first, a sign is taken for arithmetic; failing that, for a part of the name.
        for signs in (r"[-+/,<>=\[*:^()]", r"[*:^()]"):
            for term in parse(text, partial(_bare, find, signs)) or []:
                for column in term.sources:
                    if find(column) is None:
                        return column
    return text


def _bare(find: Finder, signs: str, text: str) -> str | None:
    return find(text) or (text if text and not re.search(signs, text) else None)
