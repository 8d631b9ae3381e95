"""Evaluating one expression on whole columns. Every value is a `Variable` of full length."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.data.dataset import Variable
from reportgen.errors import RequestError
from reportgen.expression import Call, Name, Node, Number, Text
from reportgen.messages import Notice
from reportgen.request.expressions import mistake
from reportgen.request.spec import Spec
from reportgen.words import quoted

Learnt = TypeVar("Learnt")


class Function(NamedTuple):
    """`usage` shows how it is called, with between `fewest` and `most` arguments."""

    usage: str
    fewest: int
    most: float
    run: Callable[[Use], Variable]


class Flaw(NamedTuple):
    """The `rows` where `call` has no value, and `why`. They matter only if they are used."""

    call: Call
    rows: Bools
    why: str


class Rows(Protocol):
    """What an expression may know about the rows."""

    spec: Spec
    kept: Bools

    @property
    def sequence(self) -> Ints:
        """The positions of the kept rows that have a place in the run order, in that order."""

    @property
    def order(self) -> Variable | None:
        """The column that sets the run order."""

    @property
    def groups(self) -> Variable | None:
        """The column that parts the rows into separate analyses."""


def number(values: Any) -> Variable:
    return Variable("", "number", np.asarray(values, float))


def text(levels: Sequence[str], codes: Floats) -> Variable:
    return Variable("", "text", codes, tuple(levels))


@dataclass
class Evaluation:
    """`typed` is the text that the nodes' places refer to.

    An evaluation that `is_repeated` is for other rows than the fitted ones, and starts with what
    was `learnt` from those.
    """

    typed: str
    inputs: Mapping[str, Variable]
    rows: Rows
    functions: Mapping[str, Function]
    learnt: dict[Call, Any] = field(default_factory=dict)
    is_repeated: bool = False
    flaws: list[Flaw] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    def value(self, node: Node, active: Bools) -> Variable:
        """Only the `active` rows matter; the others may hold anything."""
        if isinstance(node, Name):
            return self.inputs[node.name]
        if isinstance(node, Number):
            return number(np.broadcast_to(float(node.value), active.shape))
        if isinstance(node, Text):
            return text([node.value], np.broadcast_to(0.0, active.shape))
        with np.errstate(all="ignore"):
            return self.functions[node.function].run(Use(node, self, active))


class Use:
    """One call of a function. An argument is evaluated when it is first asked for."""

    def __init__(self, call: Call, evaluation: Evaluation, active: Bools) -> None:
        self.call, self.evaluation, self.active = call, evaluation, active
        self.count, self.kept = len(call.arguments), evaluation.rows.kept
        self._values: dict[int, Variable] = {}

    @property
    def sequence(self) -> Ints:
        return self.evaluation.rows.sequence

    def raw(self, i: int, active: Bools | None = None) -> Variable:
        """An argument as it was read, perhaps with a fault. It is needed in the `active` rows."""
        if i not in self._values:
            active = self.active if active is None else active
            self._values[i] = self.evaluation.value(self.call.arguments[i], active)
        return self._values[i]

    def argument(self, i: int, where: Bools | None = None) -> Variable:
        """A flaw outside the rows `where` it is needed is no error."""
        return self.raw(i, None if where is None else where & self.active).sound()

    def numbers(self, i: int) -> Floats:
        """Dates count as their serial numbers."""
        variable = self.argument(i)
        if variable.kind == "text" and variable.levels:
            is_typed = isinstance(node := self.call.arguments[i], Text)
            holds = "is text" if is_typed else f"holds text such as {quoted(variable.levels[:3])}"
            fix = "A column's name goes in [brackets]." if is_typed else "Use recode to score it."
            raise self.mistake(f"A number is needed here, but {node} {holds}. {fix}", i)
        return variable.values

    def constant(self, i: int) -> float:
        if not isinstance(node := self.call.arguments[i], Number):
            usage = self.evaluation.functions[self.call.function].usage
            raise self.mistake(f"A plain number is needed here. Write {usage}.", i)
        return node.value

    def learn(self, find: Callable[[], Learnt]) -> Learnt:
        """Something about the fitted rows, such as their mean, that predictions must reuse."""
        if not self.evaluation.is_repeated:
            return self._keep(find())
        return self.evaluation.learnt[self.call]

    def _keep(self, found: Learnt) -> Learnt:
        self.evaluation.learnt[self.call] = found
        return found

    def refuse(self, rows: Bools, why: str) -> None:
        """These rows have no value, which is an error unless they are left out."""
        if rows.any() and (rows := rows & self.active).any():
            self.evaluation.flaws.append(Flaw(self.call, rows, why))

    def mistake(self, what: str, i: int | None = None) -> RequestError:
        node = self.call if i is None else self.call.arguments[i]
        return mistake("bad_argument", self.evaluation.typed, node.place, what)
