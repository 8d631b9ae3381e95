"""What the model says about a change in each source column, in that column's own units."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from reportgen.design.coding import Coding

if TYPE_CHECKING:
    from reportgen.models.analysis import Analysis

PERCENT_STEP = 10
_MOST_VALUES = 20_000


class Effect(NamedTuple):
    """The change in the response as a column goes from `start` to `end`.

    It is in the units of `Analysis.in_own_units`.

    The "step" of a straight line and the "percent" of a log hold at any start. A curve is read
    over a "span", between quartiles. `partners` are the columns that it is multiplied by, which
    stand at their median or reference level.
    """

    coding: Coding
    kind: Literal["step", "percent", "span", "level"]
    start: float
    end: float
    partners: tuple[Coding, ...]
    estimate: float
    low: float
    high: float
    p: float
    importance: float
    evidence: Literal["exact", "clear", "borderline", "not clear", "unknown"]

    @property
    def is_tangled(self) -> bool:
        """Whether no single coefficient tells the story, because of a power or a product."""
        return self.kind == "span" or bool(self.partners)


def effects_of(analysis: Analysis) -> list[Effect]:
    """The strongest column first, by its largest |Beta|."""
    columns, slopes, codings = analysis.final.predictors, analysis.slopes, analysis.codings.values()
    thinned = analysis.positions[:: max(len(analysis.positions) // _MOST_VALUES, 1)]
    quartiles = {c.piece.column: _quartiles(c, c.variable.values[thinned]) for c in codings}
    moved: list[tuple[Any, ...]] = []
    contrasts, importances = [], []
    for source in quartiles:
        touched = [
            i for i, c in enumerate(columns) if any(p.piece.column == source for p, _ in c.parts)
        ]
        involved = {part.piece: part for i in touched for part, _ in columns[i].parts}
        own = [coding for coding in involved.values() if coding.piece.column == source]
        partners = {c.piece.column: c for c in involved.values() if c.piece.column != source}
        squared = any(
            len({p.piece.column for p, _ in columns[i].parts}) < len(columns[i].parts)
            for i in touched
        )
        kind, moves = _moves(own, squared, quartiles[source], own[0].variable.values[thinned])
        importance = max(abs(slopes[i].beta or 0) for i in touched)
        for start, end in moves:
            encoded = {
                piece: coding.encode(
                    np.array(
                        [start, end] if piece.column == source else [quartiles[piece.column][1]] * 2
                    )
                )
                for piece, coding in involved.items()
            }
            contrast = np.zeros(len(analysis.final.names))
            for i in touched:
                before, after = columns[i].values(encoded).astype(float)
                contrast[i + analysis.final.constant] = after - before
            if contrast.any() and np.isfinite(contrast).all():
                moved.append((own[0], kind, start, end, tuple(partners.values())))
                contrasts.append(contrast)
                importances.append(importance)
    estimates = analysis.inference.contrast(np.array(contrasts)) if contrasts else []
    effects = []
    for move, found, importance in zip(moved, estimates, importances, strict=True):
        figures = np.array([found.b, found.ci_low, found.ci_high])
        change, *ends = analysis.in_own_units(figures).tolist()
        judged = (change, *sorted(ends), found.p, importance, _evidence(analysis, found.p))
        effects.append(Effect._make((*move, *judged)))
    return sorted(effects, key=lambda effect: -effect.importance)


def _evidence(analysis: Analysis, p: float) -> str:
    """A small p is weak evidence if the whole model fails its test."""
    alpha = analysis.spec.alpha
    if math.isnan(p):
        return "unknown" if analysis.inference.scale else "exact"
    if p < alpha and analysis.test.p < alpha:
        return "clear"
    return "borderline" if p < 2 * alpha else "not clear"


def _quartiles(coding: Coding, values: np.ndarray) -> tuple[float, float, float]:
    """Values that occur in the data; the whole range where the quartiles coincide."""
    if coding.levels:
        return (coding.codes[0],) * 3
    values = np.sort(values[~np.isnan(values)])
    low, middle, high = values[[len(values) * i // 4 for i in (1, 2, 3)]].tolist()
    return (low, middle, high) if low < high else (coding.low, middle, coding.high)


def _moves(
    own: list[Coding], squared: bool, quartiles: tuple[float, float, float], values: np.ndarray
) -> tuple[Literal["step", "percent", "span", "level"], list[tuple[float, float]]]:
    first, (low, middle, high) = own[0], quartiles
    if first.levels:
        return "level", [(first.codes[0], code) for code in first.codes[1:]]
    shapes = {tuple(f for f in coding.piece.functions if f != "center") for coding in own}
    if shapes == {()} and not squared:
        if len(first.variable.value_labels) == 2 == len(np.unique(values[~np.isnan(values)])):
            return "level", [(first.low, first.high)]
        spread = first.high - first.low
        step = 1.0 if 1 <= spread <= 200 else 10.0 ** math.floor(math.log10(spread / 2 or 1))
        return "step", [(0.0, step)]
    logs = all(coding.piece.functions[:1] in (("log",), ("log10",)) for coding in own)
    if logs and shapes <= {("log",), ("log10",)} and not squared:
        return "percent", [(middle, middle * (1 + PERCENT_STEP / 100))]
    return "span", [(low, high)]
