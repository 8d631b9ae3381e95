"""Blocks and stepping, as in SPSS's LOGISTIC REGRESSION. A term's columns move as one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.progress import watcher
from reportgen.stats import selection as least_squares
from reportgen.stats.distributions import Test, chi2_p
from reportgen.stats.logistic.fit import (
    WIDE,
    Logit,
    deviance_at,
    fit_logit,
    score_test,
    single_scores,
    weighted_projection,
)
from reportgen.stats.projection import Projection
from reportgen.stats.sample import Sample
from reportgen.stats.selection import Plan
from reportgen.stats.triangle import Triangle

Terms = dict[int, tuple[int, ...]]
_ROUGH_PASSES = 4


class Step(NamedTuple):
    """One model of the `block`, which counts from 0. `test` decided the step, if any did."""

    method: str
    block: int
    entered: tuple[int, ...]
    removed: tuple[int, ...]
    terms: Terms
    fit: Logit
    test: Test | None = None
    refused: tuple[int, ...] = ()


class Selection(NamedTuple):
    """`start` has no predictors. `refused_by` and `stopped` are as for least squares."""

    start: Logit
    steps: list[Step]
    refused_by: dict[int, tuple[int, ...]]
    stopped: str


def chi2_test(value: float, df: int) -> Test:
    """A fall in the deviance is negative where terms have left, as in SPSS."""
    return Test("chi2", value, float(chi2_p(abs(value), df)) if df else np.nan, (df,))


def _strength(test: Test) -> tuple[float, float]:
    """Where p underflows, Wilson and Hilferty's normal deviate goes on ranking."""
    df = test.df[0]
    return -test.p, ((test.value / df) ** (1 / 3) - 1 + 2 / (9 * df)) * df**0.5


def score_tests(sample: Sample, fit: Logit, groups: Sequence[Sequence[int]]) -> list[Test]:
    """For adding each group of the sample's columns to the fit."""
    if fit.is_complete or not groups:
        return [chi2_test(np.nan, 0)] * len(groups)
    if len(sample.columns) > WIDE and not any(columns[1:] for columns in groups):
        scores = single_scores(fit, sample.only([own[0] for own in groups]))
        if scores is not None:
            return [chi2_test(value, 1) for value in scores.tolist()]
    before = weighted_projection(fit, sample.columns, fit.columns)
    return [chi2_test(*score_test(before, columns)) for columns in groups]


def select(sample: Sample, triangle: Triangle, plan: Plan, remove_by: str = "lr") -> Selection:
    """It ends early at a model that separates every row."""
    run = _Run(sample, triangle, plan, remove_by)
    for run.block, (method, terms) in enumerate(plan.blocks):
        if method in ("enter", "backward") or (method == "remove" and not run.block):
            run.enter(terms, "enter")
        if method == "remove":
            run.remove([term for term in terms if term in run.model], method)
        elif method != "enter":
            run.step(terms, method)
        if run.fit.is_complete:
            break
    steps = run.steps or [Step(plan.blocks[-1][0], run.block, (), (), {}, run.start)]
    return Selection(run.start, steps, run.refused_by, run.stopped)


def rough_model(sample: Sample, triangle: Triangle, plan: Plan) -> Step:
    """Good enough to rank cases: the terms that least squares picks, after a few Newton steps."""
    if any(method != "enter" for method, _ in plan.blocks):
        terms = least_squares.select(triangle, plan, last_only=True).steps[-1].terms
    else:
        terms = {term: plan.terms[term] for _, own in plan.blocks for term in own}
    columns = Projection.spanning(triangle, [j for own in terms.values() for j in own]).columns
    return Step("", 0, (), (), terms, fit_logit(sample, triangle, columns, passes=_ROUGH_PASSES))


class _Run:
    def __init__(self, sample: Sample, triangle: Triangle, plan: Plan, remove_by: str) -> None:
        self.sample, self.triangle, self.plan, self.remove_by = sample, triangle, plan, remove_by
        self.start = self.fit = fit_logit(sample, triangle, ())
        self.model: Terms = {}
        self.steps: list[Step] = []
        self.refused_by: dict[int, tuple[int, ...]] = {}
        self._tried: Logit | None = None
        self.block, self.moves, self.stopped = 0, 0, ""

    def fitted(self, model: Terms) -> Logit:
        columns = [column for own in model.values() for column in own]
        if not self._tried or list(self._tried.columns) != columns:
            start = self.fit.start_for(columns) if self.fit.k else None
            self._tried = fit_logit(self.sample, self.triangle, columns, start)
        return self._tried

    def record(self, step: Step) -> None:
        """The step before gives up what it had worked out from the rows, and its matrices."""
        for last in self.steps[-1:]:
            self.steps[-1] = last._replace(fit=replace(last.fit, plain=last.fit.plain.slim()))
        self.model, self.fit = step.terms, step.fit
        self.steps.append(step)

    def extended(self, model: Terms, terms: Sequence[int], limit: float) -> Terms:
        """With those of the terms' columns that pass the tolerance limit. Products go last.

        As in SPSS's tables, the terms then stand in the order in which they were listed.
        """
        projection = Projection.onto(self.triangle, [j for own in model.values() for j in own])
        found = {term: list(model.get(term, ())) for term in (*model, *terms)}
        for term in sorted(terms, key=self.plan.degrees.__getitem__):
            for column in self.plan.terms[term]:
                if projection.df >= 2 and projection.admits(limit, column):
                    projection = projection.add(column)
                    found[term].append(column)
        return {term: tuple(sorted(own)) for term, own in sorted(found.items()) if own}

    def without(self, terms: Sequence[int]) -> Terms:
        """A nested factor regains the columns that `terms` made redundant."""
        model = {term: own for term, own in self.model.items() if term not in terms}
        partial = [term for term, own in model.items() if len(own) < len(self.plan.terms[term])]
        return self.extended(model, partial, self.plan.rules.forced_tolerance) if partial else model

    def enter(self, terms: Sequence[int], method: str, test: Test | None = None) -> None:
        rules, terms = self.plan.rules, [term for term in terms if term not in self.model]
        limit = rules.stepping_tolerance if test else rules.forced_tolerance
        model = self.extended(self.model, terms, limit)
        inside = tuple(j for own in model.values() for j in own)
        refused = tuple(j for term in terms for j in self.plan.terms[term] if j not in inside)
        self.refused_by |= dict.fromkeys(refused, inside)
        if entered := tuple(term for term in terms if term in model):
            fit = self.fitted(model)
            self.record(Step(method, self.block, entered, (), model, fit, test, refused))

    def remove(self, terms: Sequence[int], method: str, test: Test | None = None) -> None:
        if terms:
            model = self.without(terms)
            self.record(Step(method, self.block, (), tuple(terms), model, self.fitted(model), test))

    def step(self, terms: Sequence[int], method: str) -> None:
        """Backward elimination lets a term that has left come in again."""
        seen = {frozenset(self.model)}
        while not self.fit.is_complete:
            watcher().check()
            found = (method != "forward" and self.weakest(terms)) or self.strongest(terms)
            if not found:
                return
            term, test = found
            following = frozenset(self.model) ^ {term}
            if following in seen or self.moves >= self.plan.rules.max_steps:
                self.stopped = "cycle" if following in seen else "steps"
                return
            seen.add(following)
            self.moves += 1
            (self.remove if term in self.model else self.enter)([term], method, test)

    def weakest(self, terms: Sequence[int]) -> tuple[int, Test] | None:
        """Only a term that might be the weakest, and weak enough, is worth a refit."""
        own, limit = [term for term in terms if term in self.model], self.plan.rules.remove
        sizes = np.array([len(self.model[term]) for term in own])
        least = np.nan_to_num([self.fit.wald(self.model[term]) for term in own])
        if any(len(columns) < len(self.plan.terms[term]) for term, columns in self.model.items()):
            least *= [self._lost(term) == size for term, size in zip(own, sizes, strict=True)]
        is_near = chi2_p(np.maximum(least - 10, 0) / 4, sizes) >= min(limit, 0.5)
        if self.remove_by != "wald" and is_near.any():
            least = self.fit.least_loss(least)
        most, tests = np.where(is_near, chi2_p(least, sizes), 0), dict[int, Test]()
        for at in np.argsort(-most, kind="stable"):
            if most[at] < max([limit, *(test.p for test in tests.values())]) * (1 - 1e-9):
                break
            if df := self._lost(own[at]):
                tests[own[at]] = chi2_test(max(self._loss(own[at], df), 0), df)
        found = min(sorted(tests.items()), key=lambda own: _strength(own[1]), default=None)
        return found if found and found[1].p > limit else None

    def _lost(self, term: int) -> int:
        return self.fit.k - sum(map(len, self.without([term]).values()))

    def _loss(self, term: int, df: int) -> float:
        model, wald = self.without([term]), self.fit.wald(self.model[term])
        if self.remove_by == "lr" or df < len(self.model[term]) or np.isnan(wald):
            return self.fitted(model).deviance - self.fit.deviance
        if self.remove_by == "wald":
            return wald
        held = self.fit.start_for(columns := [j for own in model.values() for j in own])
        held = self.fit.centred if held is None else self._in_place(held, columns)
        return deviance_at(self.fit, held) - self.fit.deviance

    def _in_place(self, values: np.ndarray, columns: list[int]) -> np.ndarray:
        first, placed = int(self.sample.constant), np.zeros(len(self.fit.centred))
        placed[[*range(first), *(self.fit.columns.index(j) + first for j in columns)]] = values
        return placed

    def strongest(self, terms: Sequence[int]) -> tuple[int, Test] | None:
        before = Projection.onto(self.triangle, self.fit.columns)
        admitted = before.admits(self.plan.rules.stepping_tolerance) & (before.df >= 2)
        offered = {
            term: own
            for term in terms
            if term not in self.model and (own := [j for j in self.plan.terms[term] if admitted[j]])
        }
        tests = zip(
            offered, score_tests(self.sample, self.fit, list(offered.values())), strict=True
        )
        passed = [(term, test) for term, test in tests if test.p < self.plan.rules.enter]
        return max(passed, key=lambda own: _strength(own[1]), default=None)
