"""Rescaling, shifting and reordering change only what they should."""

from functools import partial

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.fitting import analyse, drawn, figures, terms_of

NAMES = ["a", "b", "c"]
seeded = settings(max_examples=20, deadline=None, derandomize=True, database=None)
frames = st.builds(drawn, n=st.integers(12, 60), seed=st.integers(0, 2**32))
models = st.fixed_dictionaries({}, optional={"weights": st.just("w"), "no_constant": st.just(True)})
methods = st.sampled_from(["enter", "stepwise", "backward"])
# Rounding a changed column moves each figure by a few units in its 12th digit.
same = partial(np.testing.assert_allclose, rtol=1e-7, atol=1e-11)


def fitted(analysis):
    return analysis.final.names[analysis.fit.constant :]


def unit_free(analysis):
    """Figures that depend on no unit and on no order of columns or rows."""
    fit, cases, found = analysis.fit, analysis.cases, analysis.diagnosis
    tests = [found.normality, found.reset, *(found.spread or ())]
    return np.concatenate(
        [
            [fit.r2, fit.test.f, analysis.jackknife.predicted_r2],
            [test.p for test in tests if test],
            *map(
                np.sort,
                (
                    fit.beta,
                    fit.vif,
                    fit.partial,
                    figures(analysis.final.coefficients, "t")[fit.constant :],
                ),
            ),
            *map(np.sort, (cases.leverage, cases.cooks_distance, cases.deleted_studentized)),
        ]
    )


@seeded
@given(frames, models, methods, st.lists(st.integers(-100, 100), min_size=4, max_size=4))
def test_rescaling_changes_only_the_units(frame, model, method, exponents):
    scales = pd.Series(10.0 ** np.array(exponents), ["y", *NAMES])
    scaled = frame.assign(**frame[scales.index] * scales)
    before, after = (
        analyse(f, NAMES, method=method, robust="hc3", **model) for f in (frame, scaled)
    )
    assert terms_of(after) == terms_of(before)
    assert after.diagnosis.verdicts == before.diagnosis.verdicts
    same(unit_free(after), unit_free(before))
    units = scales.y / np.array([1] * before.fit.constant + scales[fitted(before)].tolist())
    same(after.fit.b / units, before.fit.b)
    same(figures(after.coefficients, "se") / units, figures(before.coefficients, "se"))
    same(after.final.dimensions.eigenvalues, before.final.dimensions.eigenvalues)
    same(after.diagnosis.durbin_watson[:2], before.diagnosis.durbin_watson[:2])
    same(after.jackknife.mmre, before.jackknife.mmre)
    if before.spec.stepped:
        same(after.cross_validation.r2, before.cross_validation.r2)


@seeded
@given(frames, st.integers(-60, 60))
def test_rescaling_the_weights_changes_only_the_sums_of_squares(frame, exponent):
    scale = 10.0**exponent
    before, after = (analyse(frame.assign(w=frame.w * s), NAMES, weights="w") for s in (1, scale))
    same(unit_free(after), unit_free(before))
    same([after.fit.b, after.fit.se], [before.fit.b, before.fit.se])
    same(after.fit.sse / scale, before.fit.sse)


@seeded
@given(frames, methods, st.lists(st.floats(-1e4, 1e4), min_size=4, max_size=4))
def test_shifting_changes_only_the_constant(frame, method, shifts):
    shift = pd.Series(shifts, ["y", *NAMES])
    shifted = frame.assign(**frame[shift.index] + shift)
    before, after = (analyse(f, NAMES, method=method, weights="w") for f in (frame, shifted))
    same(unit_free(after), unit_free(before))
    same(after.fit.slopes, before.fit.slopes)
    same(after.fit.b[0], before.fit.b[0] + shift.y - before.fit.slopes @ shift[fitted(before)])


@seeded
@given(frames, models, methods, st.permutations([*NAMES, "g"]))
def test_reordering_predictors_only_reorders_the_coefficients(frame, model, method, names):
    before, after = (analyse(frame, x, method=method, **model) for x in ([*NAMES, "g"], names))
    same(unit_free(after), unit_free(before))
    one, other = (pd.Series(a.fit.b, a.final.names).sort_index() for a in (before, after))
    pd.testing.assert_series_equal(one, other, rtol=1e-10)


@seeded
@given(frames, models, methods, st.integers(0, 2**32))
def test_shuffling_rows_changes_nothing_once_their_order_is_named(frame, model, method, seed):
    frame = frame.assign(t=np.arange(len(frame)))
    shuffled = frame.sample(frac=1, random_state=seed % 2**32)
    options = {"method": method, "order": "t", "robust": "hac", **model}
    before, after = analyse(frame, NAMES, **options), analyse(shuffled, NAMES, **options)
    same(unit_free(after), unit_free(before))
    same(
        [after.fit.b, figures(after.coefficients, "se")],
        [before.fit.b, figures(before.coefficients, "se")],
    )
    same(after.cases.residual, before.cases.residual[shuffled.t])
    same(after.diagnosis.durbin_watson[:2], before.diagnosis.durbin_watson[:2])


@seeded
@given(frames, models, st.sampled_from(["east", "north", "west"]))
def test_a_factor_equals_dummies_made_by_hand(frame, model, reference):
    levels = [level for level in ("east", "north", "west") if level != reference]
    hand = {f"g[{level}]": 1.0 * (frame.g == level) for level in levels}
    hand |= {f"a:{name}": frame.a * marks for name, marks in hand.items()}
    coded = analyse(frame, ["a*g"], reference={"g": reference}, **model)
    by_hand = analyse(frame.assign(**hand), ["a", *hand], **model)
    assert coded.final.names == by_hand.final.names
    same(unit_free(coded), unit_free(by_hand))
    same([coded.fit.b, coded.fit.se], [by_hand.fit.b, by_hand.fit.se])
