"""Seeing a product or a power in a computed column, such as `Both = Age * Dose`.

No case can have Both higher while Age and Dose stay equal. So the model keeps the column's name and
values, but knows it as Age:Dose, and reads it as an interaction or a curve.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import reduce

import numpy as np

from reportgen.data.dataset import Dataset, Variable
from reportgen.design import transforms
from reportgen.expression import Call, Name, Node, Number
from reportgen.request.terms import Piece, Step, Term

_DEEPEST = 8
_MOST_PIECES = 4


def unfolded(terms: list[Term], dataset: Dataset, asked_about: Collection[str]) -> list[Term]:
    """`terms`, with each such column as what it is made of, if those are terms too."""
    lone = [term.pieces[0] for term in terms if not term.pieces[1:]]
    plain = {p.column: dataset[p.column] for p in lone if dataset[p.column].kind == "number"}
    plain = {name: own for name, own in plain.items() if Piece(name) in lone and not own.fault}
    crossed = {p.column for term in terms for p in term.pieces if term.pieces[1:] or p.steps}
    found: dict[str, Term] = {}
    for name, variable in plain.items():
        if variable.origin and name not in crossed and name not in asked_about:
            parts = {own.identity: own for own in plain.values() if own.name not in (name, *found)}
            pieces = _pieces(variable.origin.expression, variable, parts, _DEEPEST)
            if pieces and _is_bent(pieces) and _gives(pieces, variable, dataset):
                found[name] = Term(pieces, name)
    known = {term.identity for term in terms}
    found = {
        name: term
        for name, term in found.items()
        if term.identity not in known and not found.keys() & term.columns
    }
    return [found.get(term.name, term) if term.pieces[0] in lone else term for term in terms]


def _is_bent(pieces: tuple[Piece, ...]) -> bool:
    return bool(pieces[1:]) or "power" in pieces[0].functions


def _pieces(node: Node, within: Variable, parts: dict, depth: int) -> tuple[Piece, ...]:
    """The factors of `node`, each one of `parts` with its transforms; or nothing."""
    assert within.origin

    def inside(inner: Node) -> tuple[Piece, ...]:
        return _pieces(inner, within, parts, depth - 1)

    def changed(inner: Node, step: Step) -> tuple[Piece, ...]:
        own = inside(inner)
        return (own[0]._replace(steps=(*own[0].steps, step)),) if len(own) == 1 else ()

    match node if depth else None:
        case Name(name=name):
            variable = within.origin.inputs[name]
            inner = variable.origin and _pieces(
                variable.origin.expression, variable, parts, depth - 1
            )
            is_part = variable.identity in parts and not (inner and _is_bent(inner))
            return (Piece(name),) if is_part else inner or ()
        case Call(function="*" | "spss.times", arguments=(left, right)):
            if left == right:
                return changed(left, Step("power", 2.0))
            both = (inside(left), inside(right))
            return both[0] + both[1] if all(both) and sum(map(len, both)) <= _MOST_PIECES else ()
        case Call(function="^" | "spss.power", arguments=(base, Number(value=power))) if power:
            return changed(base, Step("power", power))
        case Call(function="+" | "-" as sign, arguments=(left, Number(value=amount))):
            return changed(left, Step("shift", amount if sign == "+" else -amount))
        case Call(function="center", arguments=(centred,)):
            assert isinstance(node, Call)
            return changed(centred, Step("shift", -within.origin.learnt[node][0]))
    return ()


def _gives(pieces: tuple[Piece, ...], variable: Variable, dataset: Dataset) -> bool:
    """To SPSS, 0 times a gap is 0; and a row that is left out need not have had a value."""
    factors = (
        reduce(lambda own, step: transforms.apply(step, own, 0), p.steps, dataset[p.column].values)
        for p in pieces
    )
    with np.errstate(all="ignore"):
        return np.allclose(reduce(np.multiply, factors), variable.values, 1e-14, 0, equal_nan=True)
