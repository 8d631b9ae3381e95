"""Figures from R, on the synthetic data of tests/reference/make_reference.R."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reference.fitting import analyse, figures, predictions_for

REFERENCE = json.loads((Path(__file__).parents[1] / "reference/reference.json").read_text("utf-8"))
DATA, NEW = pd.DataFrame(REFERENCE["data"]), pd.DataFrame(REFERENCE["new"])
ROWS = np.arange(len(DATA))
MODELS = {
    "plain": {"x": ["a", "b", "c"]},
    "factor": {"x": ["a", "log(c)", "g"]},
    "weighted": {"x": ["a", "b", "g"], "weights": "w"},
    "origin": {"x": ["a", "b"], "no_constant": True},
    "weighted_origin": {"x": ["a", "b"], "no_constant": True, "weights": "w"},
    "log_product": {"y": "log(y)", "x": ["b", "a*g"]},
}
# The file holds 13 digits, and R's raw powers in RESET lose a few of them.
same = partial(np.testing.assert_allclose, rtol=1e-8)


@pytest.fixture(params=MODELS)
def model(request):
    run = partial(analyse, DATA, order="t", confidence=90, **MODELS[request.param])
    return run, REFERENCE["models"][request.param]


def test_coefficients(model):
    run, r = model
    analysis = run(confidence=90)
    found = analysis.final.coefficients
    same([figures(found, name) for name in ("b", "se", "p")], [r["b"], r["se"], r["p"]])
    same([figures(found, "ci_low"), figures(found, "ci_high")], r["interval"])
    same(analysis.fit.coefficient_correlations(), r["correlations"])


def test_model_summary_and_criteria(model):
    run, r = model
    fit = run().fit
    same([fit.r2, fit.adjusted_r2, fit.s], [r["r2"], r["adjusted_r2"], r["s"]])
    criteria = fit.criteria(fit)
    same([fit.test.f, criteria.akaike, criteria.schwarz], [r["f"], r["akaike"], r["schwarz"]])


def test_mallows_cp_of_each_model_on_the_way_to_the_full_one(model):
    run, r = model
    terms = run().spec.blocks[0].terms
    terms = ["b", "a", "g", "a:g"] if "a*g" in terms else terms
    fits = [step.fit for step in run(x=None, blocks=[("enter", [term]) for term in terms]).steps]
    same([fit.criteria(fits[-1]).mallows for fit in fits], r["mallows"])


def test_each_terms_joint_test_and_generalized_vif(model):
    run, r = model
    last = run().steps[-1]
    columns = [last.terms[term] for term in sorted(last.terms)]
    same([last.fit.joint(own).f for own in columns], r["term_f"])
    if "gvif" in r:
        same([last.fit.generalized_vif(own) for own in columns], r["gvif"])


def test_values_for_each_case(model):
    run, r = model
    cases = run().cases
    for name in ("residual", "leverage", "studentized", "deleted_studentized", "cooks_distance"):
        same(getattr(cases, name), r[name], err_msg=name)
    same(cases.se_predicted, r["se_predicted"])
    same(cases.dffit(ROWS)[1], r["dffits"])
    same(cases.dfbeta(ROWS), [r["dfbeta"], r["dfbetas"]])
    same(cases.covariance_ratio(ROWS), r["covariance_ratio"])


def test_tests_of_the_residuals(model):
    run, r = model
    found = run().diagnosis
    same(found.spread[0][1:3], r["breusch_pagan"])
    same(found.reset[1:3], r["reset"])
    same(found.normality[1:3], r["shapiro_wilk"], rtol=1e-6)  # R rounds Royston's constants too
    same(found.durbin_watson[:2], r["durbin_watson"], rtol=1e-6)  # Pan's series is cut short


@pytest.mark.parametrize("kind", ["hc3", "hac"])
def test_robust_errors(model, kind):
    run, r = model
    same(figures(run(robust=kind).coefficients, "se"), r[kind])


@pytest.mark.parametrize(("runs", "interval"), [(1, "case_interval"), (4, "mean_of_four")])
def test_predictions(model, runs, interval):
    run, r = model
    analysis = run(future_runs=runs)
    found = predictions_for(NEW, analysis)
    undo = np.exp if analysis.dependent == "log(y)" else np.asarray
    same([found.predicted, found.mean_low, found.mean_high], undo(r["mean_interval"]))
    same([found.predicted, found.low, found.high], undo(r[interval]))
