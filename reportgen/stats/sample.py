"""The rows of one analysis, held by column and visited in blocks that fit the cache."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, each_blas
from reportgen.stats.frequencies import part, size_of

Answer = TypeVar("Answer")
# `refine` relies on this bound for its exact sums.
BLOCK_ROWS = 16_384
_BLOCK_CELLS = 400_000


def block_rows(width: int) -> int:
    """Short blocks leave threads queueing for the interpreter, and long ones overflow the cache."""
    return min(max(_BLOCK_CELLS // (width + 2) // 2048, 1) * 2048, BLOCK_ROWS)


def over_blocks(work: Callable[[slice], Answer], n: int, width: int) -> list[Answer]:
    """`work` should sum over rows with np.dot: for a small result, @ stops the other threads."""
    rows = block_rows(width)
    return each_blas(work, [slice(at, min(at + rows, n)) for at in range(0, n, rows)], n * width)


@dataclass(frozen=True)
class Sample:
    """`columns` are the predictors (a 0/1 column may be boolean); `weights` is None for OLS.

    A row stands for as many identical cases as its entry in `frequencies`, or for one.
    """

    columns: Sequence[Any]
    response: Floats
    weights: Floats | None
    constant: bool
    frequencies: Floats | None = None

    @property
    def n(self) -> int:
        """The rows."""
        return len(self.response)

    @cached_property
    def size(self) -> float:
        """The cases."""
        return size_of(self.n, self.frequencies)

    @cached_property
    def mass(self) -> Floats | None:
        """Each row's weight in the least squares: that of all its cases."""
        if self.weights is None or self.frequencies is None:
            return self.frequencies if self.weights is None else self.weights
        return self.weights * self.frequencies

    def complete(self) -> Bools:
        """The rows without a gap."""
        gaps = np.isnan(self.response)
        for column in self.columns:
            gaps |= np.isnan(column)
        return ~gaps

    def take(self, rows: Ints) -> Sample:
        weights, frequencies = part(self.weights, rows), part(self.frequencies, rows)
        columns = [column[rows] for column in self.columns]
        return Sample(columns, self.response[rows], weights, self.constant, frequencies)

    def only(self, columns: Sequence[int]) -> Sample:
        return replace(self, columns=[self.columns[j] for j in columns])

    def block(self, rows: Any, shift: Floats | None = None) -> Floats:
        """Ones, the predictors and the response, less `shift`: one array row for each."""
        response = self.response[rows]
        block = np.empty((len(self.columns) + 2, len(response)))
        block[0], block[-1] = 1, response
        if shift is None:
            for target, column in zip(block[1:], self.columns, strict=False):
                target[:] = column[rows]
        else:
            for target, column, by in zip(block[1:], self.columns, shift, strict=False):
                np.subtract(column[rows], by, out=target)
            block[-1] -= shift[-1]
        return block

    def weigh(self, values: Floats, rows: Any = slice(None)) -> Floats:
        """`values` times the square root of their rows' weights."""
        return values if self.weights is None else values * np.sqrt(self.weights[rows])

    def pool(self, values: Floats, rows: Any = slice(None)) -> Floats:
        """One case's `values`, scaled so that their squares are those of all its row's cases."""
        return values if self.frequencies is None else values * np.sqrt(self.frequencies[rows])
