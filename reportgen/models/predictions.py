"""Predictions for rows that the fit did not use, and how actual values differ from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.design.coding import Coding
from reportgen.messages import Notice
from reportgen.models.new_rows import AT, FILE, FITTED, HELD_OUT, NewRows
from reportgen.request.terms import Piece


class PeriodTotal(NamedTuple):
    """`observed` is NaN where the rows have no actual values."""

    n: int
    predicted: float
    low: float
    high: float
    observed: float
    threshold: float | None

    @property
    def is_tested(self) -> bool:
        return bool(np.isfinite(self.observed))

    @property
    def difference(self) -> float:
        return self.observed - self.predicted

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2

    @property
    def outside(self) -> bool:
        return not self.low <= self.observed <= self.high

    @property
    def above_threshold(self) -> bool:
        return abs(self.difference) > (self.threshold or np.inf)


@dataclass(frozen=True)
class Predictions:
    """In the response's own units. A row that cannot be predicted has NaN and a note.

    So has a limit that is infinite once the response's transform is undone.
    """

    sources: list[str]
    rows: list[int | None]
    labels: list[str]
    observed: Floats
    predicted: Floats
    mean_low: Floats
    mean_high: Floats
    low: Floats
    high: Floats
    extrapolated: Bools
    notes: list[str]
    total: PeriodTotal | None
    confidence: float
    threshold: float | None
    notices: tuple[Notice, ...] = ()

    def take(self, at: Ints) -> Predictions:
        """Some of the rows. The total stays that of them all."""
        chosen: dict[str, Any] = {
            name: [values[i] for i in at] if isinstance(values, list) else values[at]
            for name in self.__dataclass_fields__
            if isinstance(values := getattr(self, name), list | np.ndarray)
        }
        return replace(self, **chosen)

    @property
    def typed(self) -> Predictions:
        """The points that the user typed, which come first."""
        return self.take(np.arange(self.sources.count(AT)))

    @property
    def are_fitted(self) -> bool:
        """Whether these are the very rows that the model was fitted on."""
        return self.sources[:1] == [FITTED]

    @cached_property
    def is_known(self) -> Bools:
        return np.isfinite(self.predicted)

    @cached_property
    def difference(self) -> Floats:
        return self.observed - self.predicted

    @cached_property
    def is_tested(self) -> Bools:
        return np.isfinite(self.difference)

    @property
    def untested(self) -> Ints:
        """The rows of the period that lack an actual value or an expectation."""
        return np.flatnonzero(np.isin(self.sources, (HELD_OUT, FITTED)) & ~self.is_tested)

    @cached_property
    def outside(self) -> Bools:
        return (self.observed < self.low) | (self.observed > self.high)

    @cached_property
    def above_threshold(self) -> Bools:
        return np.abs(self.difference) > (self.threshold or np.inf)

    @cached_property
    def exceptions(self) -> Ints:
        """Their places, the largest difference first."""
        at = np.flatnonzero(self.outside | self.above_threshold)
        return at[np.argsort(-np.abs(self.difference[at]), kind="stable")]

    @property
    def outside_by_chance(self) -> float:
        return float(self.is_tested.sum() * (1 - self.confidence / 100))

    @cached_property
    def margins(self) -> Floats:
        """Half the width of each tested row's interval, where that is finite."""
        margins = ((self.high - self.low) / 2)[self.is_tested]
        return margins[np.isfinite(margins)]

    @property
    def typical_margin(self) -> float:
        return float(np.median(self.margins)) if len(self.margins) else np.nan


class Batch:
    """Rows to predict, coded for the model. Each keeps the first note that applies to it."""

    def __init__(self, parts: Sequence[NewRows], codings: dict[Piece, Coding]) -> None:
        self.sources = [part.source for part in parts for _ in part.rows]
        self.rows = [row for part in parts for row in part.rows]
        self.labels = [label for part in parts for label in part.labels]
        self.observed = np.concatenate([part.observed for part in parts])
        self.weights = np.concatenate([part.weights for part in parts])
        self.notes = np.full(len(self.rows), "", object)
        self._parts, self._free = parts, np.ones(len(self.rows), bool)
        start = 0
        for part in parts:
            at = start + np.array(list(part.notes), int)
            self.notes[at], self._free[at] = list(part.notes.values()), False
            start += len(part.rows)
        self.encoded: dict[Piece, Floats] = {}
        # By column, the rows beyond its fitted range.
        self.beyond: dict[str, Bools] = {}
        for piece, coding in codings.items():
            values = np.concatenate([part.values[piece] for part in parts])
            self.encoded[piece] = finite(coding.encode(values))
            self.note(np.isnan(values), f"No value for {piece.column}.")
            self.note(np.isnan(self.encoded[piece]), f"{piece.name} cannot be computed.")
            if not coding.levels:
                self.beyond[piece.column] = (values < coding.low) | (values > coding.high)

    def note(self, rows: Bools, text: str) -> None:
        self.notes[rows & self._free] = text
        self._free &= ~rows

    def come_from(self, *sources: str) -> Bools:
        parts = self._parts
        return np.repeat([part.source in sources for part in parts], [len(p.rows) for p in parts])

    def in_total(self, known: Bools, observed: Floats) -> Bools:
        """The test period has a total of its own, which rows from a file must not join."""
        rows = known & self.come_from(HELD_OUT if self.come_from(HELD_OUT).any() else FILE)
        tested = rows & ~np.isnan(observed)
        return tested if tested.any() else rows


def finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)
