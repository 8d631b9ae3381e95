"""Every identity that spares a refit is compared with the refit."""

from collections import Counter
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.fitting import (
    analyse,
    drawn,
    figures,
    matrix_of,
    slow_f,
    slow_fit,
    slow_selection,
    terms_of,
)
from scipy import stats

from reportgen.models.inference import Errors, infer
from reportgen.stats.fit import change
from reportgen.stats.projection import Projection
from reportgen.stats.validation import fold_rows

NAMES = ["a", "b", "c", "g"]
seeded = settings(max_examples=12, deadline=None, derandomize=True, database=None)
frames = st.builds(
    drawn, n=st.integers(18, 40), seed=st.integers(0, 2**32), slopes=st.just((1, -0.5, 0.2))
)
same = partial(np.testing.assert_allclose, rtol=1e-8, atol=1e-11)


class Setting:
    """One data set under one kind of model, fitted both ways."""

    def __init__(self, frame, weighted, constant):
        self.frame, self.constant = frame if weighted else frame.assign(w=1.0), constant
        self.options = {"weights": "w" if weighted else None, "no_constant": not constant}

    def analyse(self, names, **options):
        return analyse(self.frame, names, **self.options, **options)

    def matrix(self, names):
        return matrix_of(self.frame, names, self.constant)

    def fit(self, names, without=()):
        kept = np.delete(np.arange(len(self.frame)), list(without))
        return slow_fit(self.matrix(names)[kept], self.frame.y[kept], self.frame.w[kept])


models = st.builds(Setting, frames, st.booleans(), st.booleans())


@seeded
@given(models, st.sampled_from(["stepwise", "forward", "backward"]))
def test_steps_equal_a_selection_by_refits(model, method):
    analysis = model.analyse(NAMES, method=method)
    expected = slow_selection(model.frame, NAMES, method, model.constant, model.frame.w)
    assert [set(terms_of(analysis, i)) for i in range(len(analysis.steps))] == [*map(set, expected)]
    for step, names in zip(analysis.steps, expected, strict=True):
        same([step.fit.b, step.fit.se], [model.fit(names).b, model.fit(names).se])
    for steps, both in zip(pairwise(analysis.steps), pairwise(expected), strict=True):
        smaller, larger = map(model.fit, sorted(both, key=len))
        test = change(*(step.fit for step in steps))[1]
        same([test.f, test.p], slow_f(larger, smaller))


@seeded
@given(models)
def test_excluded_variables_equal_the_model_that_adds_each(model):
    first = model.analyse(None, blocks=[("enter", ["a"]), ("enter", ["b", "c"])]).steps[0].fit
    found = Projection.onto(first.triangle, first.columns).candidates()
    for j, name in ((1, "b"), (2, "c")):
        fit = model.analyse(["a", name]).fit
        own = [
            fit.beta,
            fit.b / fit.se,
            2 * stats.t.sf(abs(fit.b / fit.se), fit.df),
            fit.partial,
            1 / fit.vif,
            [1 / fit.vif.max()],
        ]
        same([figure[j] for figure in found], [figure[-1] for figure in own])
        same(found.p[j], model.fit(["a", name]).p[-1])


@seeded
@given(models)
def test_leave_one_out_figures_equal_n_refits(model):
    analysis, y, n = model.analyse(NAMES), model.frame.y.to_numpy(), len(model.frame)
    whole, refits = model.fit(NAMES), [model.fit(NAMES, without=[i]) for i in range(n)]
    x = model.matrix(NAMES)
    estimates = np.array([row @ refit.b for row, refit in zip(x, refits, strict=True)])
    found, relative = analysis.jackknife, np.abs(y - estimates) / np.abs(y)
    same(found.estimate, estimates)
    same(found.press, model.frame.w @ (y - estimates) ** 2)
    same([found.mmre, found.mdmre], [relative.mean(), np.median(relative)])
    same([found.pred25, found.mae], [(relative <= 0.25).mean(), np.abs(y - estimates).mean()])
    same(analysis.cases.dfbeta(np.arange(n))[0].T, [whole.b - refit.b for refit in refits])
    same(analysis.cases.dffit(np.arange(n))[0], x @ whole.b - estimates)


@seeded
@given(models, st.sets(st.integers(0, 17), min_size=1, max_size=4))
def test_the_fit_without_some_cases_equals_a_refit(model, rows):
    refit = model.fit(NAMES, without=rows)
    scores = model.analyse(NAMES).cases.without(np.array(list(rows)))
    found = infer(scores, Errors(), 95).estimates
    same([figures(found, "b"), figures(found, "p")], [refit.b, refit.p])


@settings(seeded, max_examples=6)
@given(models)
def test_cross_validation_equals_ten_selections_by_refits(model):
    frame, names, errors, chosen = model.frame, NAMES[:3], 0, Counter()
    for held in fold_rows(len(frame)):
        rest = frame.drop(index=held)
        terms = slow_selection(rest, names, "stepwise", model.constant, rest.w)[-1]
        misses = frame.y - model.matrix(terms) @ model.fit(terms, without=held).b
        errors += (frame.w * misses**2)[held].sum()
        chosen.update(terms)
    analysis = model.analyse(names, method="stepwise")
    same(analysis.cross_validation.r2, 1 - errors / model.fit([]).sse)
    assert {analysis.term_name(t): n for t, n in analysis.cross_validation.chosen.items()} == chosen


@seeded
@given(models)
def test_the_totals_interval_counts_the_shared_error_of_the_coefficients(model):
    model.frame = model.frame.assign(t=np.arange(len(model.frame)))
    total = model.analyse(NAMES, fit_where="t>=5", robust="none").predictions.total
    fit, summed = model.fit(NAMES, without=range(5)), model.matrix(NAMES)[:5].sum(axis=0)
    variance = summed @ fit.covariance @ summed + fit.sse / fit.df * (1 / model.frame.w[:5]).sum()
    same(
        total[1:4],
        summed @ fit.b + np.array([0, -1, 1]) * stats.t.ppf(0.975, fit.df) * variance**0.5,
    )


@seeded
@given(models)
def test_partial_regression_and_vif_equal_regressions_on_the_other_predictors(model):
    analysis, frame = model.analyse(NAMES[:3]), model.frame
    x, y = analysis.cases.partial_regression(np.arange(len(frame)))
    others = model.matrix(["b", "c"])
    for found, column in ((x, frame.a), (y, frame.y)):
        same(found[0], (column - others @ slow_fit(others, column, frame.w).b) * frame.w**0.5)
    alone, given_others = (slow_fit(m, frame.a, frame.w).sse for m in (model.matrix([]), others))
    same(analysis.fit.vif[0], alone / given_others)
    same(analysis.fit.partial[0], x[0] @ y[0] / np.linalg.norm(x[0]) / np.linalg.norm(y[0]))


@seeded
@given(models)
def test_collinearity_diagnostics_equal_belsleys_definition(model):
    x = model.matrix(NAMES) * np.sqrt(model.frame.w.to_numpy())[:, None]
    _, singular, vectors = np.linalg.svd(x / np.linalg.norm(x, axis=0), full_matrices=False)
    found, shares = model.analyse(NAMES).final.dimensions, (vectors / singular[:, None]) ** 2
    same([found.eigenvalues, found.condition_indices], [singular**2, singular[0] / singular])
    same(found.proportions, shares / shares.sum(axis=0))


def test_mahalanobis_distance_equals_its_definition():
    frame = drawn()
    x = (frame[NAMES[:3]] - frame[NAMES[:3]].mean()).to_numpy()
    expected = (x @ np.linalg.inv(np.cov(x.T)) * x).sum(axis=1)
    same(analyse(frame, NAMES[:3]).cases.mahalanobis, expected)


@pytest.mark.parametrize(("weighted", "constant"), [(False, True), (True, False)])
def test_figures_summed_over_blocks_and_threads_equal_their_definitions(
    weighted, constant, monkeypatch
):
    monkeypatch.setattr("reportgen.arrays.WORTH_THREADS", 0)
    monkeypatch.setattr("reportgen.stats.sample.BLOCK_ROWS", 4096)
    n = 8190  # Newey and West's last windows spill into a third block
    frame = drawn(n).assign(t=np.random.default_rng(1).permutation(n))
    model = Setting(frame, weighted, constant)
    analysis = model.analyse(NAMES, order="t", robust="hac")
    fit, raw, y, w = model.fit(NAMES), model.matrix(NAMES), frame.y, model.frame.w.to_numpy()
    x, e = raw * w[:, None] ** 0.5, (y - raw @ fit.b).to_numpy() * w**0.5
    bread = np.linalg.inv(x.T @ x)
    leverage = (x @ bread * x).sum(axis=1)
    same(analysis.cases.leverage, leverage)

    scores, lags = (x @ bread * e[:, None])[np.argsort(frame.t)], analysis.inference.lags
    variance = (scores**2).sum(axis=0)
    for lag in range(1, lags + 1):
        variance += 2 * (1 - lag / (lags + 1)) * (scores[lag:] * scores[:-lag]).sum(axis=0)
    same(figures(analysis.coefficients, "se"), np.sqrt(variance * n / fit.df))
    hc3 = np.linalg.norm(x @ bread * (e / (1 - leverage))[:, None], axis=0)
    same(figures(model.analyse(NAMES, robust="hc3").coefficients, "se"), hc3)

    found, fitted = analysis.diagnosis, raw @ fit.b / 20
    same(found.reset[1:3], slow_f(slow_fit(np.c_[raw, fitted**2, fitted**3], y, w), fit), rtol=1e-6)
    same(found.squares[0][1:3], slow_f(slow_fit(np.c_[raw, frame.a**2], y, w), fit), rtol=1e-6)
    spread = slow_fit(matrix_of(frame, NAMES), e**2)
    same(found.spread[0].value, n * (1 - spread.sse / (n * np.var(e**2))))
    same(found.normality[1:3], stats.jarque_bera(e))
