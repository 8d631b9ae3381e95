"""Each kind of error against its slow definition, and every figure that follows from it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.fitting import analyse, drawn, figures, matrix_of, predictions_for, said, slow_fit
from scipy import stats

import reportgen
from reportgen.request.spec import amended, make_spec

NAMES = ["a", "b", "g"]
KINDS = {
    "ordinary": {"robust": "none"},
    "hc3": {"robust": "hc3"},
    "hac": {"robust": "hac"},
    "cluster": {"cluster": "site"},
}
seeded = settings(derandomize=True, deadline=None, max_examples=8, database=None)


def sited(n=90, seed=0, sites=15):
    frame, random = drawn(n, seed), np.random.default_rng(seed + 100)
    site = random.permutation(np.resize(np.arange(sites), n))
    return frame.assign(site=site, y=frame.y + random.normal(size=sites)[site])


def slow_covariance(frame, kind, weighted=False, names=NAMES):
    """The coefficients, their covariance and its df, by the textbook's formulas."""
    root = np.sqrt(frame.w.to_numpy() if weighted else np.ones(len(frame)))
    x, y = matrix_of(frame, names) * root[:, None], frame.y.to_numpy() * root
    (n, p), bread = x.shape, np.linalg.inv(x.T @ x)
    b = bread @ x.T @ y
    e = y - x @ b
    if kind == "ordinary":
        return b, bread * (e @ e) / (n - p), n - p
    df, omega = n - p, np.diag((e / (1 - np.diag(x @ bread @ x.T))) ** 2)
    if kind == "hac":
        apart, lags = np.abs(np.subtract.outer(range(n), range(n))), int(4 * (n / 100) ** (2 / 9))
        omega = np.outer(e, e) * np.maximum(1 - apart / (lags + 1), 0) * n / (n - p)
    if kind == "cluster":
        site, size = frame.site.to_numpy(), frame.site.nunique()
        omega = np.outer(e, e) * np.equal.outer(site, site) * size / (size - 1) * (n - 1) / (n - p)
        df = size - 1
    return b, bread @ x.T @ omega @ x @ bread, df


def same(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
@seeded
@given(st.integers(0, 1000), st.booleans())
def test_every_range_and_test_follows_the_covariance(kind, seed, weighted):
    frame = sited(seed=seed)
    analysis = analyse(frame, NAMES, weights="w" if weighted else None, **KINDS[kind])
    b, covariance, df = slow_covariance(frame, kind, weighted)
    se, t = np.sqrt(np.diag(covariance)), stats.t.ppf(0.975, df)
    p = 2 * stats.t.sf(np.abs(b / se), df)
    found = [figures(analysis.coefficients, name) for name in ("se", "p", "ci_low", "ci_high")]
    same(found, [se, p, b - t * se, b + t * se])
    from_reference = (effect.p for effect in analysis.effects if not effect.move.start)
    same(sorted(from_reference), np.sort(p[1:]))

    (factor,) = analysis.term_tests(analysis.inference, [2])
    for test, at in ((analysis.test, slice(1, None)), (factor.test, slice(3, None))):
        f = b[at] @ np.linalg.solve(covariance[at, at], b[at]) / len(b[at])
        same([test.value, test.p], [f, stats.f.sf(f, len(b[at]), df)])

    if kind in ("hc3", "hac"):  # predictions keep SPSS's intervals
        covariance = slow_covariance(frame, "ordinary", weighted)[1]
    x = np.array([1, 0.5, -1, 0, 1])
    new = predictions_for({"a": [0.5], "b": [-1], "g": ["west"], "w": [1]}, analysis)
    same(new.mean_high - new.predicted, t * np.sqrt(x @ covariance @ x))
    same(new.high - new.predicted, t * np.sqrt(x @ covariance @ x + analysis.final.mse))


@pytest.mark.parametrize("kind", KINDS)
def test_the_fit_without_an_outlier_has_the_same_kind_of_errors(kind):
    frame = sited()
    frame.loc[17, "y"] += 25
    found = analyse(frame, NAMES, **KINDS[kind]).without_outlying
    b, covariance, _ = slow_covariance(frame.drop(17), kind)
    assert found.cases.tolist() == [17]
    same([figures(found.after, "b"), figures(found.after, "se")], [b, np.diag(covariance) ** 0.5])


def test_clusters_are_summed_across_blocks_of_rows(monkeypatch):
    monkeypatch.setattr("reportgen.stats.sample.BLOCK_ROWS", 32)
    frame = sited(200, sites=9)
    covariance = slow_covariance(frame, "cluster")[1]
    same(
        figures(analyse(frame, NAMES, cluster="site").coefficients, "se") ** 2, np.diag(covariance)
    )


def funnel(n=400):
    random = np.random.default_rng(5)
    a = random.uniform(1, 9, n)
    return pd.DataFrame({"a": a, "y": 0.3 * a + random.normal(size=n) * a**2 / 8})


def streaky(n=200):
    random, error = np.random.default_rng(6), np.zeros(n)
    for at in range(1, n):
        error[at] = 0.7 * error[at - 1] + random.normal()
    return pd.DataFrame({"a": np.arange(n) / n, "y": np.arange(n) / n + error})


@pytest.mark.parametrize(
    ("make", "options", "kind", "check"),
    [
        (drawn, {}, "ordinary", ""),
        (funnel, {}, "hc3", "equal_variance"),
        (funnel, {"robust": "none"}, "ordinary", ""),
        (streaky, {}, "hac", "independence"),
        (streaky, {"robust": "hc3"}, "hc3", ""),
    ],
)
def test_a_failed_check_chooses_the_errors_unless_the_user_has(make, options, kind, check):
    frame = make()
    analysis = analyse(frame, ["a"], **options)
    assert (analysis.inference.kind, analysis.inference.errors.prompted_by) == (kind, check)
    for found, own in ((analysis.coefficients, kind), (analysis.final.coefficients, "ordinary")):
        same(figures(found, "se") ** 2, np.diag(slow_covariance(frame, own, names=["a"])[1]))


@pytest.mark.parametrize("clustered", [False, True])
def test_the_bootstrap_equals_refits_on_the_same_resamples(clustered):
    frame, count = sited(60), 399
    options = {"cluster": "site"} if clustered else {}
    found = analyse(frame, ["a", "b"], weights="w", bootstrap=count, seed=7, **options).coefficients
    units = [np.flatnonzero(frame.site == site) for site in range(15)]
    units = units if clustered else np.arange(60)[:, None]
    refits = []
    for chosen in np.random.default_rng(7).integers(len(units), size=(count, len(units))):
        rows = frame.iloc[np.concatenate([units[at] for at in chosen])]
        refits.append(slow_fit(matrix_of(rows, ["a", "b"]), rows.y, rows.w).b)
    ordered = np.sort(refits, axis=0)
    same(figures(found, "se"), np.std(refits, axis=0, ddof=1))
    same([figures(found, "ci_low"), figures(found, "ci_high")], ordered[[8, -9]])


@seeded
@given(st.integers(0, 1000))
def test_a_bootstraps_p_and_its_interval_never_disagree(seed):
    frame = drawn(30, seed, slopes=(0.35, 0.35, 0.35))
    for own in analyse(frame, ["a", "b", "c"], bootstrap=200, alpha=0.1, confidence=90).slopes:
        assert (own.p < 0.1) == (own.ci_low > 0 or own.ci_high < 0)


def test_a_bootstrap_repeats_with_its_seed():
    def errors(**options):
        return figures(
            analyse(drawn(), ["a"], bootstrap=200, **options).coefficients, "se"
        ).tolist()

    assert errors() == errors() != errors(seed=0)


def test_a_resample_that_lacks_a_rare_level_is_replaced():
    frame = drawn().assign(rare=["yes"] * 2 + ["no"] * 38)
    analysis = analyse(frame, ["a", "rare"], bootstrap=500)
    assert analysis.inference.draws.shape[1] == 500
    assert analysis.inference.replaced == pytest.approx(500 * 0.129 / 0.871, abs=30)
    assert "Others were drawn instead" in said(analysis)


def test_a_model_that_few_resamples_support_is_refused_with_a_way_out():
    frame, options = drawn().assign(pair=np.arange(40) // 2), {"bootstrap": 200}
    with pytest.raises(reportgen.DataError) as refusal:
        analyse(frame, ["factor(pair)"], **options)
    spec = make_spec({"y": "y", "x": "factor(pair)", **options})
    spec = amended(spec, refusal.value.message.remedies[0].change)
    assert (spec.bootstrap, spec.robust) == (None, "hc3")


def test_clustered_errors_do_not_judge_the_clusters_own_levels():
    frame = sited(sites=6)
    analysis = analyse(frame, ["a", "factor(site)"], cluster="site")
    covariance = slow_covariance(frame.assign(g=frame.site.map(str)), "cluster", names=["a", "g"])[
        1
    ]
    same(analysis.slopes[0].se, covariance[1, 1] ** 0.5)
    assert np.isnan(figures(analysis.slopes[1:], "p")).all()
    assert {effect.evidence for effect in analysis.effects if effect.move.coding.levels} == {
        "unknown"
    }
    assert analysis.test.p == analysis.slopes[0].p


def test_with_fewer_clusters_than_slopes_the_joint_test_is_bonferronis():
    analysis = analyse(sited(sites=3), NAMES, cluster="site")
    assert analysis.test.statistic == "bound"
    same(analysis.test.p, 4 * figures(analysis.slopes, "p").min())
    assert "only 3 clusters" in said(analysis)


def test_a_row_without_a_cluster_is_left_out_and_the_cluster_is_no_predictor():
    frame = sited()[["y", "a", "site"]]
    frame.loc[3, "site"] = np.nan
    analysis = analyse(frame, [], cluster="site")
    assert (analysis.n, analysis.final.names[1:]) == (89, ["a"])
    assert [(own.code, own.rows.tolist()) for own in analysis.design.left_out] == [("gap", [5])]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"robust": "hc3", "cluster": "site"}, "two_kinds_of_error"),
        ({"robust": "hac", "bootstrap": 500}, "two_kinds_of_error"),
        ({"cluster": "site", "missing": "pairwise"}, "robust_pairwise"),
        ({"bootstrap": 100, "confidence": 99.9}, "few_resamples"),
        ({"cluster": "site", "where": "site=3"}, "one_cluster"),
    ],
)
def test_errors_that_cannot_be_had_are_refused(options, code):
    with pytest.raises(reportgen.ReportgenError) as refusal:
        analyse(sited(), ["a"], **options)
    assert refusal.value.message.code == code


def test_clustered_intervals_cover_where_ordinary_ones_do_not():
    random, covered = np.random.default_rng(0), {"ordinary": 0, "cluster": 0}
    site = np.repeat(np.arange(40), 6)
    for _ in range(200):
        a, error = random.normal(size=(2, 40))[:, site] + 0.5 * random.normal(size=(2, 240))
        analysis = analyse(
            pd.DataFrame({"a": a, "y": a + error, "site": site}), ["a"], cluster="site"
        )
        for kind, own in (("ordinary", analysis.ordinary), ("cluster", analysis.inference)):
            covered[kind] += own.estimates[1].ci_low < 1 < own.estimates[1].ci_high
    assert covered["ordinary"] < 150 and covered["cluster"] > 178


def test_errors_that_are_blind_to_a_slope_cannot_clear_the_whole_model():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.normal(size=20), "lone": np.arange(20) == 0})
    frame["y"] = 100 * frame.lone + random.normal(size=20)
    finding = reportgen.analyze(frame, y="y", x=["x", "lone"], robust="hc3").finding
    assert "cannot tell whether that is more than chance" in finding
