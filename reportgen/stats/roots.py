"""Where a function crosses zero. scipy.optimize takes longer to load than a small analysis."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache

_STEPS = 1 << 20


def root(function: Callable[[float], float], low: float, high: float) -> float:
    """For a smooth function whose sign differs at the two ends, to about 1e-10 of the span."""
    step = (high - low) / _STEPS
    value = cache(lambda at: float(function(low + at * step)))
    at = bisect_left(range(_STEPS), True, 1, key=lambda at: (value(at) > 0) != (value(0) > 0))
    return low + step * (at - value(at) / (value(at) - value(at - 1) or 1))
