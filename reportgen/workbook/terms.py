"""A model's columns as spreadsheet expressions, which mirror `design.transforms`.

An operand may be one cell or a whole range. Levels and centres are references too, so that no
text of a user's ever stands in a formula.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reportgen.design.coding import Coding, Predictor

_FUNCTIONS = {"log": "LN", "log10": "LOG10", "sqrt": "SQRT"}
Parts = Sequence[tuple[Coding, int | None]]


class Operands(NamedTuple):
    """Where to find a source column by name, a factor's level, and the centre of a step."""

    source: Callable[[str], str]
    level: Callable[[Coding, int], str]
    centre: Callable[[Coding, int], str]
    texts: frozenset[str]

    def matches(self, coding: Coding, level: int) -> str:
        """EXACT, because "=" would take "north" for "North"."""
        value, wanted = self.source(coding.piece.column), self.level(coding, level)
        is_text = coding.piece.column in self.texts
        return f"EXACT({value},{wanted})" if is_text else f"({value}={wanted})"

    def transformed(self, coding: Coding, steps: int | None = None) -> str:
        """The piece after its first `steps` transforms, or after all of them."""
        text = self.source(coding.piece.column)
        for at, (function, exponent) in enumerate(coding.piece.steps[:steps]):
            if function == "center":
                text = f"({text}-{self.centre(coding, at)})"
            elif function == "shift":
                text = f"({text}{exponent:+})"
            elif function == "power":  # to a spreadsheet 0^0 is an error
                text = f"POWER({text},{exponent!r})" if exponent else f"(1+0*{text})"
            else:
                text = f"{_FUNCTIONS[function]}({text})"
        return text

    def product(self, parts: Parts) -> str:
        factors = [
            self.transformed(coding) if level is None else self.matches(coding, level)
            for coding, level in parts
        ]
        is_dummy = len(parts) == 1 and parts[0][1] is not None
        return "*".join(["1", *factors] if is_dummy else factors)

    def present(self, parts: Parts) -> str:
        """Not zero where none of the sources is blank."""
        sources = dict.fromkeys(coding.piece.column for coding, _ in parts)
        return "*".join(f'({self.source(source)}<>"")' for source in sources)


def response_column(coding: Coding) -> Predictor:
    return Predictor(coding.piece.name, -1, ((coding, None),))


def restored(text: str, response: Coding, centres: Sequence[str]) -> str:
    """`text` back in the response's own units, as `Coding.restore` gives it.

    It may be an array, so (|a| + a)/2 stands for MAX(a, 0).
    """
    if not response.reversible:
        return text
    steps = zip(response.piece.steps, centres, response.signs, strict=True)
    for (function, exponent), centre, sign in reversed(list(steps)):
        exponent = 0.5 if function == "sqrt" else exponent
        minus, is_odd = "-" if sign < 0 else "", exponent % 2 == 1
        if function == "center":
            text = f"({text}+{centre})"
        elif function == "shift":
            text = f"({text}{-exponent:+})"
        elif function in ("log", "log10"):
            text = f"EXP({text})" if function == "log" else f"POWER(10,{text})"
        elif is_odd and exponent > 0:
            text = f"(SIGN({text})*POWER(ABS({text}),1/{exponent!r}))"
        else:
            above = f"(ABS({text}){minus if is_odd and minus else '+'}{text})/2"
            text = f"({minus}POWER({above},1/{exponent!r}))"
    return text


def decreases(response: Coding) -> bool:
    """Whether the transform turns the order of values round, as a reciprocal does."""
    turns = [
        (exponent < 0) != (sign < 0 and exponent % 2 == 0)
        for (function, exponent), sign in zip(response.piece.steps, response.signs, strict=True)
        if function == "power"
    ]
    return sum(turns) % 2 == 1
