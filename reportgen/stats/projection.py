"""What is left of every column once a model's predictors are taken out of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.stats.distributions import ratio, t_p
from reportgen.stats.triangle import ROUNDING, Triangle, upper_factor

_MANY = 20


class Candidates(NamedTuple):
    """For every column, its figures in the model that adds it alone; NaN if it is dependent."""

    beta_in: Floats
    t: Floats
    p: Floats
    partial: Floats
    tolerance: Floats
    min_tolerance: Floats


@dataclass(frozen=True)
class Projection:
    """Unit column j is the model's columns times `weights[:, j]`, plus `rest[:, j]`."""

    triangle: Triangle
    columns: tuple[int, ...]
    rest: Floats
    weights: Floats
    vif: Floats

    @classmethod
    def onto(cls, triangle: Triangle, columns: Sequence[int]) -> Projection:
        q, r = np.linalg.qr(triangle.unit[:, list(columns)])
        inverse, along = np.linalg.inv(r), q.T @ triangle.unit
        rest = triangle.unit - q @ along
        rest[:, list(columns)] = 0
        vif = (inverse**2).sum(axis=1)
        return cls(triangle, tuple(columns), rest=rest, weights=inverse @ along, vif=vif)

    @classmethod
    def spanning(cls, triangle: Triangle, columns: Iterable[int]) -> Projection:
        """Onto those of `columns` that do not depend on the ones before them."""
        columns, sure = [column for column in columns if triangle.length[column]], 0
        if len(columns) > _MANY and triangle.magnification[columns].max() < 1e6:
            left = np.abs(upper_factor(triangle.unit[:, columns]).diagonal())
            sure = int(np.append(left < 1e-2, True).argmax())  # these need no test
        projection = cls.onto(triangle, columns[:sure])
        for column in columns[sure:]:
            if projection.tolerance[column]:
                projection = projection.add(column)
        return projection

    def add(self, column: int) -> Projection:
        """One step of modified Gram-Schmidt."""
        direction, own = self.rest[:, column], self.weights[:, column]
        tolerance = self.tolerance[column]
        share = direction @ self.rest / tolerance
        rest = direction[:, None] * -share
        rest += self.rest
        rest[:, column] = 0
        weights = np.concatenate([-own, [1]])[:, None] * share
        weights[:-1] += self.weights
        return Projection(
            self.triangle,
            (*self.columns, column),
            rest=rest,
            weights=weights,
            vif=np.concatenate([self.vif + own**2 / tolerance, [1 / tolerance]]),
        )

    @property
    def df(self) -> float:
        return self.triangle.n - len(self.columns) - self.triangle.constant

    @cached_property
    def tolerance(self) -> Floats:
        """Exactly zero for a column that depends on the model's, to rounding."""
        left = np.einsum("ij,ij->j", self.rest, self.rest)
        magnification = self.triangle.magnification
        size = magnification + magnification[list(self.columns)] @ np.abs(self.weights)
        return np.where(left > (ROUNDING * size) ** 2, left, 0)

    @cached_property
    def min_tolerance(self) -> Floats:
        """The smallest tolerance in the model that adds each column, its own included."""
        worst = self.vif[:, None] + ratio(self.weights**2, self.tolerance)
        return np.fmin(self.tolerance, ratio(1, worst.max(axis=0, initial=0)))

    def admits(self, limit: float, columns: int | slice = slice(None)) -> Bools:
        """Whether a column's tolerance is above `limit`, and it takes no other's below it.

        Forced columns that are below the limit already do not bar the way.
        """
        tolerance = self.tolerance[columns]
        if not limit:
            return tolerance > 0
        room = 1 / limit - self.vif
        strain = self.weights[room > 0, columns].T ** 2 / room[room > 0]
        return tolerance > strain.max(axis=-1, initial=limit)

    @cached_property
    def _beta_in(self) -> Floats:
        return ratio(self.rest[:, -1] @ self.rest, self.tolerance)

    @cached_property
    def f_to_enter(self) -> Floats:
        """The partial F of each column alone; infinite if it makes the fit perfect."""
        misses = self.rest * self._beta_in
        misses -= self.rest[:, -1:]
        left = np.einsum("ij,ij->j", misses, misses)
        gain = self._beta_in**2 * self.tolerance * ratio(self.tolerance[-1], self.tolerance[-1])
        size = self.triangle.magnification[-1] + np.abs(self._beta_in) * self.triangle.magnification
        perfect = (left <= (ROUNDING * size) ** 2) & (gain > 0)
        return np.where(perfect, np.inf, ratio(gain * (self.df - 1), left))

    def candidates(self) -> Candidates:
        f = np.where(np.isinf(self.f_to_enter) | (self.df < 2), np.nan, self.f_to_enter)
        t = np.sign(self._beta_in) * np.sqrt(f)
        partial = self._beta_in * np.sqrt(ratio(self.tolerance, self.tolerance[-1]))
        p = t_p(t, max(self.df - 1, 1))
        return Candidates(
            beta_in=self._beta_in,
            t=t,
            p=p,
            partial=np.clip(partial, -1, 1),
            tolerance=self.tolerance,
            min_tolerance=self.min_tolerance,
        )

    def made_of(self, column: int) -> list[int]:
        """The model's columns that a dependent column is a combination of."""
        weights = np.abs(self.weights[:, column])
        return [self.columns[i] for i in np.flatnonzero(weights > 1e-7 * weights.max(initial=0))]
