"""Expected values: predict every row, average, and differentiate numerically."""

import numpy as np
import pytest
from logistic.drawn import fitted, newton, table
from scipy import stats
from scipy.special import expit, logit

Z = stats.norm.ppf(0.975)


class Slow:
    def __init__(self, *terms):
        self.frame, self.terms = table(), terms
        self.b, self.covariance, _ = newton(self.matrix({}), self.frame.y)

    def matrix(self, settings):
        frame = self.frame.assign(**settings)
        return np.column_stack([np.ones(len(frame)), *map(frame.eval, self.terms)]).astype(float)

    def figure(self, after, before=None, link=float):
        """Its value and its standard error."""
        x, x0 = self.matrix(after), None if before is None else self.matrix(before)

        def of(b):
            return link(expit(x @ b).mean() - (0 if x0 is None else expit(x0 @ b).mean()))

        steps = 1e-5 * np.eye(len(self.b))
        gradient = np.array([of(self.b + h) - of(self.b - h) for h in steps]) / 2e-5
        return of(self.b), np.sqrt(gradient @ self.covariance @ gradient)


def same(found, expected):
    assert [found.b, found.se] == pytest.approx(list(expected), rel=2e-5)


def test_each_kind_of_move_is_averaged_over_the_cases_own_values():
    slow = Slow(
        "a", "log(b)", "g == 'q'", "g == 'r'", "a * (g == 'q')", "a * (g == 'r')", "c", "c * c"
    )
    frame, seen = slow.frame, set()
    for effect in fitted(x=["a*g", "log(b)", "c", "c^2"]).effects:
        _, kind, start, end = move = effect.move
        if kind == "level":
            sides = [{"g": "pqr"[int(end)]}, {"g": "pqr"[int(start)]}]
        else:
            moves = {"step": ({"a": frame.a + end}, {}), "percent": ({"b": frame.b * 1.1}, {})}
            sides = moves.get(kind, ({move.column: end}, {move.column: start}))
        same(effect.fitted, slow.figure(*sides))
        seen.add(kind)
    assert seen == {"level", "step", "percent", "span"}


def test_a_focus_has_adjusted_chances_with_limits_between_0_and_1():
    slow, focus = Slow("a", "b", "g == 'q'", "g == 'r'"), fitted(focus="g").focus
    for at, level in enumerate("pqr"):
        middle, se = slow.figure({"g": level}, link=logit)
        found = [own[at] for own in focus.profile[1:]]
        assert found == pytest.approx(expit(middle + Z * se * np.array([0, -1, 1])), rel=1e-6)
    shares = slow.frame.groupby("g").y.mean()
    assert focus.readings[0].effect.estimate == pytest.approx(shares.q - shares.p)
    assert focus.test.df == (2,)


def test_simple_slopes_are_average_derivatives_and_regions_end_where_the_range_meets_zero():
    slow, (one,) = Slow("b", "a", "b * a"), fitted(x=["b*a"]).interactions
    b = slow.frame.b
    for slope in one.slopes:
        at = {"a": slope.at[0].value}
        expected = slow.figure(at | {"b": b + 1e-3}, at | {"b": b - 1e-3})
        same(slope.rate, np.array(expected) / 2e-3)
    (found,) = one.regions
    assert found.regions[1:]
    for region in found.regions[1:]:
        value, se = slow.figure({"a": region.start, "b": b + found.move.end}, {"a": region.start})
        assert abs(value) == pytest.approx(Z * se, rel=1e-5)


def test_an_empty_cell_is_not_averaged_over():
    frame = table().assign(h=lambda f: np.where(f.c > 0, "u", "v"))
    frame = frame[(frame.g != "r") | (frame.h == "u")]
    effect = next(e for e in fitted(frame, ["h*g"]).effects if e.move.column == "h")
    shared = frame[frame.g != "r"]
    cells = shared.groupby(["h", "g"]).y.mean()
    assert effect.is_partial
    assert effect.estimate == pytest.approx(shared.g.map(cells.v - cells.u).mean())


def test_a_level_that_another_implies_is_compared_among_the_cases_that_can_have_it():
    frame = table().assign(h=lambda f: np.select([f.g == "r", f.c > 0], ["none", "u"], "v"))
    found = fitted(frame, ["g", "h"], reference=["h=u"]).effects
    effect = next(e for e in found if e.move.column == "h")
    able = frame[frame.g != "r"]
    x = np.column_stack([np.ones(len(able)), able.g == "q", able.h == "v"])
    b = newton(x, able.y)[0]
    rest = x[:, :2] @ b[:2]
    assert effect.is_partial
    assert effect.estimate == pytest.approx(np.mean(expit(rest + b[2]) - expit(rest)))


@pytest.mark.parametrize("frequency", [None, "f"])
def test_actual_shares_count_each_case_once(frequency):
    frame = table()
    times = frame.f if frequency else np.ones(len(frame))
    for column, shares in fitted(frequency=frequency).shares.items():
        values = frame.g.map("pqr".index) if column == "g" else frame[column]
        assert sum(own.n for own in shares) == sum(times)
        for own in shares:
            inside = values.between(own.low, own.high, "right") | (values == own.high)
            assert own.share == pytest.approx(np.average(frame.y[inside], weights=times[inside]))
