"""Mediation in parallel: the equations, and the total, direct and indirect effects."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from reportgen.design.coding import Coding, Predictor
from reportgen.messages import Notice
from reportgen.models.errors import replaced_notices
from reportgen.models.inference import Inference
from reportgen.models.questions.effects import Effect, Evidence
from reportgen.models.records import Estimate, Test
from reportgen.words import agree, series


class Regression(NamedTuple):
    """`estimates` are by the names of the coefficients, and `test` is of all the slopes."""

    estimates: dict[str, Estimate]
    r2: float
    test: Test
    inference: Inference


class Route(NamedTuple):
    """`rate` is for one unit or one level on the fitted scale, and `effect` for the focus's move.

    An indirect route has no t, and no `via` if it is the sum of them all.
    """

    kind: Literal["total", "direct", "indirect"]
    via: Predictor | None
    rate: Estimate
    standardized: float
    effect: Effect


class Routes(NamedTuple):
    """All the effects of one column of the focus. `specific` has one for each mediator."""

    cause: Predictor
    total: Route
    direct: Route
    indirect: Route
    specific: list[Route]

    @property
    def every(self) -> list[Route]:
        return [self.total, self.direct, self.indirect, *self.specific]


@dataclass(frozen=True)
class Mediation:
    """`paths` are the mediators' equations, `outcome` has the mediators in it, and `total` not.

    `routes` has an entry for a numeric focus, or for each level but the reference. `resampled` says
    what was drawn: a "run" is of neighbouring rows, and they may be dealt at random `in_lots`.
    `is_two_valued` is of the focus, and `two_valued` lists such mediators.
    """

    mediators: list[Predictor]
    covariates: list[Predictor]
    paths: list[Regression]
    outcome: Regression
    total: Regression
    routes: list[Routes]
    is_two_valued: bool
    two_valued: list[Coding]
    resamples: int
    resampled: Literal["case", "cluster", "run"]
    in_lots: bool
    replaced: int
    alpha: float

    @cached_property
    def told(self) -> Routes:
        """The comparison with the strongest evidence of an indirect effect."""

        def doubt(routes: Routes) -> tuple[float, float]:
            rate = routes.indirect.rate
            return (1, 0) if math.isnan(rate.p) else (rate.p, -abs(rate.b))

        return min(self.routes, key=doubt)

    def p_of(self, route: Route) -> float:
        """A factor's indirect effects share the significance level, as Bonferroni has it."""
        return route.rate.p * (len(self.routes) if route.kind == "indirect" else 1)

    @property
    def close_calls(self) -> list[Route]:
        """The indirect effects whose verdict other resamples could change."""
        # Twice the standard error that resampling alone gives a p at the significance level.
        border = self.alpha / len(self.routes)
        reach = 2 * math.sqrt(border * (2 - border) / self.resamples)
        routes = (*[self.told.indirect] * bool(self.mediators[1:]), *self.told.specific)
        return [route for route in routes if abs(route.rate.p - border) < reach]

    def is_found(self, route: Route) -> bool:
        return self.p_of(route) < self.alpha

    def evidence(self, route: Route) -> Evidence:
        is_lost = route.effect.is_found and not self.is_found(route)
        return "borderline" if is_lost else route.effect.evidence

    @property
    def notices(self) -> list[Notice]:
        notices = replaced_notices(self.replaced)
        if names := [coding.label for coding in self.two_valued]:
            text = f"A mediator with two values ({series(names)}) is fitted by least squares too, "
            text += "so its path is a difference in shares."
            notices.append(Notice("two_valued_mediator", text, "model"))
        if names := [r.via.term_title if r.via else "" for r in self.close_calls]:
            own = list(filter(None, names))
            paths = f"{agree(len(own), 'path', 'separate paths')} through {series(own)}"
            text = f"For the {paths if own else 'indirect link as a whole'}, the evidence is so "
            text += "near the border that other resamples could put it on the other side."
            notices.append(Notice("close_call", text, "model", warning=True))
        return notices
