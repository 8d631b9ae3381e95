import numpy as np
import pandas as pd
import pytest
from reference.fitting import analyse, drawn, matrix_of, said, slow_fit, terms_of
from scipy import stats

from reportgen.errors import DataError, RequestError

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def with_gaps():
    frame = drawn(60)
    frame.loc[[1, 2], "y"] = frame.loc[[2, 7, 9], "a"] = frame.loc[[11], "b"] = np.nan
    frame.loc[[20, 21], "g"] = None
    return frame


def dummies(frame):
    marks = {level: (frame.g == level).where(frame.g.notna()) for level in ("north", "west")}
    return frame[["a", "b"]].assign(**marks, y=frame.y).astype(float)


def test_listwise_deletion_lists_each_row_once_under_its_first_reason():
    analysis = analyse(with_gaps(), ["a", "b"], method="stepwise")
    reasons = {reason: rows.tolist() for _, reason, rows in analysis.design.left_out}
    assert reasons == {"No value for y": [3, 4], "No value for a": [9, 11], "No value for b": [13]}
    assert analysis.n == 55


def test_a_weight_that_is_not_positive_drops_its_row():
    frame = drawn()
    frame.loc[:2, "w"] = [0, -1, np.nan]
    assert analyse(frame, ["a"], weights="w").rows[0] == 5


def test_pairwise_deletion_solves_the_pairwise_correlations():
    hand = dummies(with_gaps())
    analysis, r, sd = (
        analyse(with_gaps(), ["a", "b", "g"], missing="pairwise"),
        hand.corr(),
        hand.std(),
    )
    beta = np.linalg.solve(r.iloc[:-1, :-1], r.y[:-1])
    slopes = beta * sd.y / sd[:-1]
    np.testing.assert_allclose(analysis.fit.b, [hand.y.mean() - slopes @ hand.mean()[:-1], *slopes])
    np.testing.assert_allclose(analysis.fit.r2, beta @ r.y[:-1])
    np.testing.assert_allclose([v.sd for v in analysis.description.variables], np.roll(sd, 1))
    assert analysis.n == 55
    own = analysis._fitted.checked.fit
    np.testing.assert_allclose(own.b, analyse(with_gaps(), ["a", "b", "g"]).fit.b)


def test_weighted_pairwise_correlations_use_each_pairs_rows():
    frame = with_gaps()
    both = frame.dropna(subset=["a", "y"])
    covariance = np.cov(both.a, both.y, aweights=both.w)
    analysis = analyse(frame, ["a", "b"], missing="pairwise", weights="w")
    assert analysis.fit.zero_order[0] == pytest.approx(
        covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])
    )


def test_pairwise_stepping_says_that_it_was_not_cross_validated():
    analysis = analyse(with_gaps(), ["a", "b", "g"], missing="pairwise", method="stepwise")
    assert set(terms_of(analysis)) >= {"a", "b"}
    assert "not cross-validated" in said(analysis)


def test_pairwise_correlations_that_no_data_could_have_are_refused():
    up, gap = [1, 2, 3, 4, 5.0], [np.nan] * 5
    frame = pd.DataFrame({"a": up + up + gap, "b": up + gap + up, "y": gap + up + up[::-1]})
    with pytest.raises(DataError, match="contradict"):
        analyse(frame, ["a", "b"], missing="pairwise")


@pytest.mark.parametrize("rule", ["pairwise", "mean"])
def test_without_gaps_every_rule_is_listwise(rule):
    analysis = analyse(drawn(), ["a", "b"], missing=rule)
    np.testing.assert_array_equal(analysis.fit.se, analyse(drawn(), ["a", "b"]).fit.se)
    assert not analysis.notices


@pytest.mark.parametrize("weights", [None, "w"])
def test_mean_substitution_equals_filling_each_column_by_hand(weights):
    frame = with_gaps()
    hand = dummies(frame).fillna(dummies(frame).mean())
    expected = slow_fit(matrix_of(hand, list(hand)[:-1]), hand.y, frame.get(weights))
    fit = analyse(frame, ["a", "b", "g"], missing="mean", weights=weights).fit
    np.testing.assert_allclose([fit.b, fit.se], [expected.b, expected.se])


def test_a_product_of_columns_that_never_meet_is_refused():
    frame = drawn()
    frame.loc[:19, "a"] = frame.loc[20:, "b"] = np.nan
    with pytest.raises(DataError, match="a:b has no value"):
        analyse(frame, ["a*b"], missing="mean")


@pytest.mark.parametrize(
    ("condition", "kept"),
    [("t<=9", 10), ("t!=3", 11), ("day>=2026-01-04", 9), ("day=2026-01-02", 1), ("month<Jul", 6)],
)
def test_conditions_compare_numbers_dates_and_months(condition, kept):
    days = pd.date_range("2026-01-01 13:00", periods=12)
    frame = pd.concat(
        [drawn(12, seed).assign(t=range(12), day=days, month=MONTHS) for seed in (0, 1, 2)]
    )
    assert analyse(frame, ["a"], where=condition).n == 3 * kept


def test_a_condition_on_an_unknown_level_offers_the_nearest():
    with pytest.raises(RequestError, match='Did you mean "north"'):
        analyse(drawn(), ["a"], where="g=nort")


@pytest.mark.parametrize(
    "stamps",
    [
        range(12),
        MONTHS,
        pd.date_range("2025-11-20", periods=12, freq="9D"),
        [f"run {i}" for i in range(12)],
    ],
)
def test_the_run_order_may_be_numbers_months_dates_or_numbered_names(stamps):
    frame = drawn(12).assign(t=stamps)
    shuffled = analyse(frame.sample(frac=1, random_state=0), ["a"], order="t")
    assert shuffled.diagnosis.durbin_watson.d == pytest.approx(
        analyse(frame, ["a"]).diagnosis.durbin_watson.d
    )
    assert not shuffled.notices


def test_ties_and_blanks_in_the_run_order_keep_the_files_order_and_are_reported():
    analysis = analyse(drawn(6).assign(t=[2, np.nan, 1, 2, 1, np.nan]), ["a"], order="t")
    assert analysis.order.tolist() == [2, 4, 0, 3, 1, 5]
    assert "blank in rows 3 and 7" in said(analysis)
    assert "repeats an earlier value in 2 rows" in said(analysis)


def test_rows_on_either_side_of_a_gap_are_neighbours():
    frame = with_gaps()
    kept = frame.dropna(subset=["a", "y"])
    line = stats.linregress(kept.a, kept.y)
    e = kept.y - line.intercept - line.slope * kept.a
    d = analyse(frame, ["a"]).diagnosis.durbin_watson.d
    assert d == pytest.approx(np.square(np.diff(e)).sum() / (e @ e))
