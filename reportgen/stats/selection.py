"""SPSS's five methods. A term is a group of columns that enters and leaves as one."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.progress import watcher
from reportgen.stats.distributions import f_log_p
from reportgen.stats.fit import Fit, FTest, fit_columns, nested_test
from reportgen.stats.projection import Projection
from reportgen.stats.triangle import Triangle

SPSS_TOLERANCE = 0.0001
# Figures this close, relative to their size, differ by rounding alone.
_TIE = 1e-10


class Rules(NamedTuple):
    """`enter` and `remove` are limits on p, or with `by_f` on F."""

    enter: float
    remove: float
    by_f: bool
    stepping_tolerance: float
    forced_tolerance: float
    max_steps: int


class Plan(NamedTuple):
    """Each term's columns and number of pieces, and the blocks as (method, terms)."""

    terms: Sequence[tuple[int, ...]]
    degrees: Sequence[int]
    blocks: Sequence[tuple[str, tuple[int, ...]]]
    rules: Rules

    def entering(self, terms: Collection[int], first: Collection[int] = ()) -> Plan:
        """For just these terms. Those among `first` go first, so one that they imply stays out."""
        both = (tuple(t for t in terms if (t in first) == is_first) for is_first in (True, False))
        return self._replace(blocks=[("enter", own) for own in both if own])


class Step(NamedTuple):
    """One model. `terms` maps each term in it, in the order of entry, to its fitted columns."""

    method: str
    entered: tuple[int, ...]
    removed: tuple[int, ...]
    terms: dict[int, tuple[int, ...]]
    fit: Fit
    refused: tuple[int, ...] = ()  # columns that were to enter with the others, but could not


class Selection(NamedTuple):
    steps: list[Step]
    refused: list[int]  # every column that was to enter, but could not
    stopped: str  # "cycle", "steps" or nothing
    refused_by: dict[int, tuple[int, ...]]  # for each of those, the model's columns at the time


def select(triangle: Triangle, plan: Plan, last_only: bool = False) -> Selection:
    run = _Run(triangle, plan, last_only)
    for position, (method, terms) in enumerate(plan.blocks):
        if method == "enter" or (method == "remove" and not position):
            run.enter(terms, plan.rules.forced_tolerance)
        elif method == "backward":
            run.enter(terms, plan.rules.stepping_tolerance)
        if method == "remove":
            run.remove([term for term in terms if term in run.model], method)
        elif method != "enter":
            run.step(terms, method)
    if not run.steps:
        run.last_only = False
        run.record(plan.blocks[-1][0], refused=list(run.refused_by))
    return Selection(run.steps, list(run.refused_by), run.stopped, run.refused_by)


_Terms = dict[int, tuple[int, ...]]


def _columns_of(model: _Terms) -> list[int]:
    return [column for columns in model.values() for column in columns]


class _Offered(NamedTuple):
    """A block's terms: those with one column, which are tested together, and the others."""

    singles: list[int]
    columns: Ints
    factors: list[int]

    @classmethod
    def of(cls, terms: Sequence[int], plan: Plan) -> _Offered:
        singles = [term for term in terms if len(plan.terms[term]) == 1]
        columns = np.array([plan.terms[term][0] for term in singles], int)
        return cls(singles, columns, [term for term in terms if len(plan.terms[term]) > 1])


class _Run:
    def __init__(self, triangle: Triangle, plan: Plan, last_only: bool) -> None:
        self.last_only = last_only
        self.triangle, self.plan, self.rules = triangle, plan, plan.rules
        self.model: _Terms = {}
        self.steps: list[Step] = []
        self.refused_by: dict[int, tuple[int, ...]] = {}
        self.moves = 0
        self.stopped = ""
        self._projection: Projection | None = None

    @property
    def projection(self) -> Projection:
        """Made on demand, since a run of removals never needs it."""
        if self._projection is None:
            self._projection = Projection.onto(self.triangle, _columns_of(self.model))
        return self._projection

    def record(
        self,
        method: str,
        entered: Sequence[int] = (),
        removed: Sequence[int] = (),
        refused: Sequence[int] = (),
    ) -> None:
        if self.last_only:
            return
        earlier = self.steps[-1].terms if self.steps else {}
        self.steps[-1:] = [own._replace(fit=own.fit.slim()) for own in self.steps[-1:]]
        step = Step(
            method,
            entered=tuple(entered),
            removed=tuple(removed),
            terms={t: self.model[t] for t in (*earlier, *entered, *self.model) if t in self.model},
            fit=fit_columns(self.triangle, _columns_of(self.model)),
            refused=tuple(refused),
        )
        self.steps.append(step)

    def admit(self, term: int, limit: float) -> tuple[tuple[int, ...], list[int]]:
        """Project on the term's columns: those that were added, and those that were refused."""
        self._projection, added = _extended(self.projection, self.plan.terms[term], limit)
        refused = [column for column in self.plan.terms[term] if column not in added]
        self.refused_by |= dict.fromkeys(refused, self.projection.columns)
        return added, refused

    def enter(self, terms: Sequence[int], limit: float) -> None:
        """The highest tolerance goes first, and on a tie the last listed. Products go last."""
        listed = [term for term in terms if term not in self.model]
        columns_of, refused = {}, []
        for degree in sorted({self.plan.degrees[term] for term in listed}):
            waiting = [term for term in listed[::-1] if self.plan.degrees[term] == degree]
            while waiting:
                tolerance = self.projection.tolerance.tolist().__getitem__
                lowest = [min(map(tolerance, self.plan.terms[term])) for term in waiting]
                term = waiting.pop(_first_largest(np.array(lowest)))
                added, failed = self.admit(term, limit)
                refused += failed
                if added:
                    columns_of[term] = added
        self.model |= {term: columns_of[term] for term in listed if term in columns_of}
        if columns_of:
            self.record("enter", entered=list(columns_of), refused=refused)

    def partial_terms(self) -> list[int]:
        """The terms that are in the model without all of their columns."""
        return [term for term, own in self.model.items() if len(own) < len(self.plan.terms[term])]

    def without(self, terms: Sequence[int]) -> _Terms:
        """The other terms. A nested factor regains the columns that `terms` made redundant."""
        model = {term: columns for term, columns in self.model.items() if term not in terms}
        if partial := [term for term in self.partial_terms() if term in model]:
            whole = Projection.onto(self.triangle, _columns_of(self.model)).tolerance
            projection = Projection.onto(self.triangle, _columns_of(model))
            for term in partial:
                redundant = [c for c in self.plan.terms[term] if not whole[c]]
                projection, added = _extended(projection, redundant, self.rules.forced_tolerance)
                model[term] = tuple(sorted(model[term] + added))
        return model

    def remove(self, terms: Sequence[int], method: str) -> None:
        if terms:
            self.model, self._projection = self.without(terms), None
            self.record(method, removed=terms)

    def step(self, terms: Sequence[int], method: str) -> None:
        seen, offered = {frozenset(self.model)}, _Offered.of(terms, self.plan)
        while True:
            watcher().check()
            term = self.weakest(terms) if method != "forward" else None
            if term is None and method != "backward":
                term = self.strongest(offered)
            if term is None:
                return
            following = frozenset(self.model) ^ {term}
            if following in seen or self.moves >= self.rules.max_steps:
                self.stopped = "cycle" if following in seen else "steps"
                return
            seen.add(following)
            self.moves += 1
            if term in self.model:
                self.remove([term], method)
            else:
                added, refused = self.admit(term, self.rules.stepping_tolerance)
                self.model[term] = added
                self.record(method, entered=[term], refused=refused)

    def strength(self, test: FTest) -> tuple[float, float]:
        """Ranks by ln p, which cannot underflow, or by F."""
        return (test.f if self.rules.by_f else -f_log_p(*test), test.f)

    def weakest(self, terms: Sequence[int]) -> int | None:
        own = [term for term in terms if term in self.model]
        if not own or self.all_stay():
            return None
        fit = (
            self.steps[-1].fit
            if self.steps
            else fit_columns(self.triangle, _columns_of(self.model))
        )
        tests = {}
        if self.partial_terms():
            for term in own:
                smaller = fit_columns(self.triangle, _columns_of(self.without([term])))
                if smaller.k < fit.k:
                    tests[term] = nested_test(fit, smaller)
        else:
            tests = {term: fit.joint(self.model[term]) for term in own if self.model[term][1:]}
            if singles := [term for term in own if term not in tests]:
                f_of = dict(zip(fit.columns, fit.f_to_remove.tolist(), strict=True))
                f = np.array([f_of[self.model[term][0]] for term in singles])
                at = _first_largest(-f)
                tests[singles[at]] = FTest(float(f[at]), 1, fit.df)
        if not tests:
            return None
        test = tests[term := min(tests, key=lambda term: self.strength(tests[term]))]
        return term if self.leaves(test) else None

    def leaves(self, test: FTest) -> bool:
        return test.f < self.rules.remove if self.rules.by_f else test.p > self.rules.remove

    def all_stay(self) -> bool:
        """Whether the projection shows, without a fit, that no single column is near leaving."""
        found = self._projection
        if not found or len(found.columns) > len(self.model) or found.tolerance[-1] < 1e-8:
            return False
        f = found.weights[:, -1] ** 2 / found.vif * found.df / found.tolerance[-1]
        return not self.partial_terms() and not self.leaves(FTest(0.999 * f.min(), 1, found.df))

    def strongest(self, offered: _Offered) -> int | None:
        before, limit = self.projection, self.rules.stepping_tolerance
        if before.df < 2 or not before.tolerance[-1]:
            return None
        tests = {}
        for term in offered.factors:
            if term not in self.model and before.df > len(self.plan.terms[term]):
                after, added = _extended(before, self.plan.terms[term], limit)
                if added:
                    tests[term] = entry_test(before, after)
        # A column that is in the model has no tolerance left, so it is not admitted again.
        if (admitted := before.admits(limit)[offered.columns]).any():
            f = np.where(admitted, before.f_to_enter[offered.columns], -np.inf)
            at = _first_largest(f)
            tests[offered.singles[at]] = FTest(float(f[at]), 1, before.df - 1)
        if not tests:
            return None
        test = tests[term := max(tests, key=lambda term: self.strength(tests[term]))]
        enters = test.f > self.rules.enter if self.rules.by_f else test.p < self.rules.enter
        return term if enters else None


def _first_largest(values: Floats) -> int:
    """Rounding never breaks a tie."""
    top = values.max()
    return int((values >= top * (1 - _TIE if top > 0 else 1 + _TIE)).argmax())


def _extended(
    projection: Projection, columns: Sequence[int], limit: float
) -> tuple[Projection, tuple[int, ...]]:
    """The projection with those of `columns` that pass the tolerance limit, and those columns."""
    added = []
    for column in columns:
        if projection.df >= 2 and projection.admits(limit, column):
            projection = projection.add(column)
            added.append(column)
    return projection, tuple(added)


def entry_test(before: Projection, after: Projection) -> FTest:
    added, left = len(after.columns) - len(before.columns), after.tolerance[-1]
    gain = ((before.rest[:, -1] - after.rest[:, -1]) ** 2).sum()
    return FTest(float(gain / added / (left / after.df)) if left else np.inf, added, after.df)


def full_model(triangle: Triangle) -> Fit | None:
    """The fit on every independent column, if that leaves a residual degree of freedom."""
    projection = Projection.spanning(triangle, range(len(triangle.length) - 1))
    return fit_columns(triangle, projection.columns) if projection.df >= 1 else None
