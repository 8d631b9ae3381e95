"""How a result would differ with other errors, or without a few cases."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Ints
from reportgen.models.inference import Errors, infer
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.stats.fit import fit_columns
from reportgen.stats.triangle import triangle_of


def lost_with_hc3(analysis: LinearAnalysis) -> list[str]:
    """The slopes that are significant by the report's ordinary errors, but not by HC3."""
    spec, first = analysis.spec, analysis.final.constant
    if spec.robust or analysis.has_gaps or not analysis.inference.is_ordinary:
        return []
    robust = infer(analysis.cases.scores, Errors("hc3"), spec.confidence).estimates[first:]
    pairs = zip(analysis.slopes, robust, strict=True)
    return [slope.title for slope, other in pairs if slope.p < spec.alpha <= other.p]


def shares_without(analysis: LinearAnalysis, cases: Ints) -> tuple[float, float | None] | None:
    """R Square without cases that the model can spare, and what its last block then adds."""
    if analysis.has_gaps or analysis.frequencies is not None:
        return None
    sample, final, addition = analysis.cases.sample, analysis.final, analysis.addition
    triangle = triangle_of(sample.take(np.delete(np.arange(sample.n), cases)))
    triangle = triangle if final.constant else triangle.through_origin()
    if not triangle.length.all():
        return None
    r2 = fit_columns(triangle, range(final.k)).r2
    if not addition or not addition.columns:
        return r2, None
    earlier = [final.columns.index(j) for j in addition.before.columns]
    return r2, r2 - fit_columns(triangle, earlier).r2
