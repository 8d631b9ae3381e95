"""Applying a term's transforms, and undoing those of the response."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.request.terms import Step

_FORWARD = {"log": np.log, "log10": np.log10, "sqrt": np.sqrt}


def apply(step: Step, values: Floats, centre: float) -> Floats:
    """A value outside the transform's domain gives NaN or an infinity."""
    with np.errstate(all="ignore"):
        if step.function == "power":
            return values**step.exponent
        if step.function == "shift":
            return values + step.exponent
        return values - centre if step.function == "center" else _FORWARD[step.function](values)


def slope(step: Step, values: Floats) -> Floats:
    """The derivative of `apply`."""
    with np.errstate(all="ignore"):
        if step.function in ("power", "sqrt"):
            exponent = step.exponent if step.function == "power" else 0.5
            return exponent * values ** (exponent - 1)
        if step.function in ("log", "log10"):
            return 1 / values / (np.log(10) if step.function == "log10" else 1)
        return np.ones_like(values)


def branch(step: Step, values: Floats) -> int:
    """The sign of the `values` that a power is taken of: 0 if both signs leave no way back."""
    if step.function != "power" or (step.exponent > 0 and step.exponent % 2 == 1):
        return 1
    return 1 if np.fmin.reduce(values) >= 0 else -1 if np.fmax.reduce(values) <= 0 else 0


def undo(step: Step, values: Floats, centre: float, sign: int) -> Floats:
    """Back to the values of that `sign`. Beyond a root's or a power's range lies 0 or infinity."""
    if step.function in ("center", "shift"):
        return values + (centre if step.function == "center" else -step.exponent)
    with np.errstate(all="ignore"):
        if step.function in ("log", "log10"):
            return np.exp(values) if step.function == "log" else 10.0**values
        exponent = 0.5 if step.function == "sqrt" else step.exponent
        is_odd = exponent % 2 == 1
        if is_odd and exponent > 0:
            return np.sign(values) * np.abs(values) ** (1 / exponent)
        size = np.abs(np.maximum(sign * values if is_odd else values, 0))
        return sign * size ** (1 / exponent)
