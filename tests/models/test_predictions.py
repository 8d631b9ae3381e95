import numpy as np
import pandas as pd
import pytest
from reference.fitting import analyse, drawn, matrix_of, predictions_for, said, slow_fit, study_of
from scipy import stats

from reportgen.errors import DataError, RequestError


def saved(folder, **columns):
    pd.DataFrame(columns).to_csv(folder / "new.csv", index=False)
    return folder / "new.csv"


def test_the_textbook_line():
    fit = analyse(pd.DataFrame({"x": [3, 5, 7, 9, 10], "y": [1.2, 1.7, 2.5, 2.9, 3.3]}), ["x"]).fit
    assert (fit.b.round(4).tolist(), fit.se[1].round(5), fit.df) == ([0.2841, 0.2994], 0.01687, 3)


@pytest.mark.parametrize("missing", ["listwise", "pairwise"])
def test_a_row_with_a_blank_response_is_predicted(missing):
    frame = drawn()
    frame.loc[[4, 6], "y"] = frame.loc[6, "a"] = np.nan
    analysis = analyse(frame, ["a", "b"], missing=missing)
    assert analysis.predictions.rows == [6]
    assert analysis.predictions.predicted[0] == pytest.approx(
        analysis.fit.b @ [1, frame.a[4], frame.b[4]]
    )
    assert analysis.predictions.total is None


def test_extrapolation_is_flagged_by_range_and_by_leverage():
    frame = drawn().assign(b=lambda f: f.a + 0.1 * f.b)
    points = [["a=0", "b=0"], ["a=9", "b=9"], ["a=1", "b=-1"]]
    found = analyse(frame, ["a", "b"], at=points).predictions
    assert found.extrapolated.tolist() == [False, True, True]
    assert found.notes == [
        "",
        "a is outside the fitted range.",
        "An unusual combination of values.",
    ]


@pytest.mark.parametrize(
    ("point", "words"),
    [
        (["a=1"], 'needs a value for "b"'),
        (["a=1", "bb=1"], "does not use"),
        (["a=1", "b=x"], "holds numbers"),
    ],
)
def test_a_faulty_point_is_refused(point, words):
    with pytest.raises(RequestError, match=words):
        analyse(drawn(), ["a", "b"], at=point)


def test_a_row_that_cannot_be_predicted_says_why_and_spoils_no_other():
    new = {"g": ["WEST", "south", None, "east"], "w": [1, 1, 1, 0]}
    found = predictions_for(new, analyse(drawn(), ["g", "log(w)"]))
    assert np.isfinite(found.predicted).tolist() == [True, False, False, False]
    assert '"south", a level' in found.notes[1]
    assert found.notes[2:] == ["No value for g.", "log(w) cannot be computed."]
    assert found.total[1:4] == pytest.approx((found.predicted[0], found.low[0], found.high[0]))


@pytest.mark.parametrize("empty", [("west", "q"), ("east", "p"), ("east", "q")])
def test_an_empty_cell_of_a_product_is_not_predicted(empty):
    frame = drawn(60).assign(h=np.resize(["p", "q"], 60))
    cells = frame.groupby(["g", "h"]).y.mean()
    fitted = frame[(frame.g != empty[0]) | (frame.h != empty[1])]
    found = predictions_for(cells.index.to_frame(index=False), analyse(fitted, ["g*h"]))
    cells[empty] = np.nan
    np.testing.assert_allclose(found.predicted, cells)
    assert "combination of levels" in "".join(found.notes)


def test_levels_that_look_like_numbers_match_as_typed(tmp_path):
    frame = drawn().replace({"g": {"east": "01", "north": "02", "west": "X"}})
    found = analyse(
        frame, ["g"], predict=saved(tmp_path, g=["02", "01"], note=["p", "q"])
    ).predictions
    np.testing.assert_allclose(found.predicted, frame.groupby("g").y.mean()[["02", "01"]])


@pytest.mark.parametrize(
    ("response", "sign", "forward", "back"),
    [
        ("log(y)", 1, np.log, np.exp),
        ("log10(y)", 1, np.log10, lambda v: 10**v),
        ("sqrt(y)", 1, np.sqrt, np.square),
        ("y^2", 1, np.square, np.sqrt),
        ("y^2", -1, np.square, lambda v: -np.sqrt(v)),
        ("y^3", -1, lambda y: y**3, np.cbrt),
        ("y^-1", 1, np.reciprocal, np.reciprocal),
        ("y^-1", -1, np.reciprocal, np.reciprocal),
        ("y^-2", -1, lambda y: y**-2, lambda v: -(v**-0.5)),
        ("center(log(y))", 1, np.log, np.exp),
    ],
)
def test_a_transformed_response_comes_back_in_its_own_units(response, sign, forward, back):
    frame = drawn().assign(y=lambda f: sign * f.y)
    own = analyse(frame, ["a", "b"], y=response, at=["a=1", "b=0"])
    hand = analyse(frame.assign(y=forward(frame.y)), ["a", "b"], at=["a=1", "b=0"])
    np.testing.assert_allclose(own.predictions.predicted, back(hand.predictions.predicted))
    limits = np.sort(back(np.array([hand.predictions.low, hand.predictions.high])), axis=0)
    np.testing.assert_allclose([own.predictions.low, own.predictions.high], limits)
    relative = np.abs(back(hand.jackknife.estimate) / frame.y - 1)
    assert own.jackknife.mmre == pytest.approx(relative.mean())


def test_a_square_of_both_signs_stays_on_its_own_scale():
    frame = drawn().assign(y=lambda f: f.y - 20, t=range(40))
    own = analyse(frame, ["a"], y="y^2", fit_where="t<30")
    hand = analyse(frame.assign(y=frame.y**2), ["a"], fit_where="t<30")
    np.testing.assert_allclose(own.predictions.difference, hand.predictions.difference)
    assert own.jackknife.mae == pytest.approx(hand.jackknife.mae)
    assert "cannot be undone" in said(own)


def test_an_interval_that_a_reciprocal_leaves_open_is_not_infinite():
    frame = drawn(slopes=(1, 0, 0)).assign(y=lambda f: 1 / f.y)
    found = analyse(frame, ["a"], y="y^-1", at=[["a=-20"], ["a=-90"]]).predictions
    assert np.isfinite([found.predicted[0], found.low[0]]).all()
    assert np.isnan([*found.high, found.predicted[1]]).all()
    assert "unbounded" in found.notes[0]
    assert "no finite value" in found.notes[1]


def test_the_test_period_is_compared_with_the_base_period(tmp_path):
    frame = drawn().assign(t=range(40))
    frame.loc[35, "y"] += 30
    frame.loc[39, "y"] = np.nan
    new = saved(tmp_path, a=[0.5], b=[0.5], y=[20])
    analysis = analyse(frame, ["a", "b"], fit_where="t<34", predict=new, future_runs=9)
    found, x = analysis.predictions, matrix_of(frame, ["a", "b"])
    expected = x[34:] @ slow_fit(x[:34], frame.y[:34]).b
    np.testing.assert_allclose(found.difference[:6], frame.y[34:] - expected)
    assert np.flatnonzero(found.outside[:6]).tolist() == [1]
    assert found.total.n == 5
    assert found.total.predicted == pytest.approx(expected[:5].sum())
    assert found.total.observed == pytest.approx(frame.y[34:].sum())


def test_the_total_of_a_log_response_matches_a_simulation():
    frame = drawn(230, slopes=(0.4, 0, 0), noise=0.6).assign(y=lambda f: np.exp(f.y - 15))
    total = analyse(
        frame.assign(t=range(230)), ["a"], y="log(y)", fit_where="t<220"
    ).predictions.total
    x, random = matrix_of(frame, ["a"]), np.random.default_rng(0)
    fit = slow_fit(x[:220], np.log(frame.y[:220]))
    b = stats.multivariate_normal(fit.b, fit.covariance).rvs(100_000, random)
    sums = np.exp(b @ x[220:].T + random.normal(0, np.sqrt(fit.sse / fit.df), (100_000, 10))).sum(1)
    # The lognormal shape of the sum is an approximation.
    np.testing.assert_allclose(
        total[1:4], [sums.mean(), *np.quantile(sums, [0.025, 0.975])], rtol=0.02
    )


def test_each_group_is_fitted_alone_and_a_failure_stops_no_other():
    frame = drawn(60)
    frame.loc[:1, "g"], frame.loc[2, "g"] = "south", None
    study = study_of(frame, x=["a", "b"], by="g")
    assert [analysis.group for analysis in study.analyses] == ["east", "north", "west"]
    for analysis in study.analyses:
        own = frame[frame.g == analysis.group]
        np.testing.assert_allclose(analysis.fit.b, slow_fit(matrix_of(own, ["a", "b"]), own.y).b)
        assert analysis.rows.tolist() == (own.index + 2).tolist()
    assert [failure[:2] for failure in study.failures] == [("south", 2)]
    assert [rows.tolist() for _, _, rows in study.ungrouped] == [[4]]


def test_it_is_an_error_if_no_group_can_be_fitted():
    with pytest.raises(DataError, match=r"No group .* Too few rows"):
        study_of(drawn(6), x=["a", "b"], by="g")


def test_each_group_predicts_its_own_rows_and_stray_rows_are_reported(tmp_path):
    new = saved(tmp_path, a=[0, 1, 2, 3], g=["West", "south", "east", "west"])
    study = study_of(drawn(60), x=["a"], by="g", predict=new)
    assert [a.predictions and a.predictions.rows for a in study.analyses] == [[4], None, [2, 5]]
    assert "No prediction is made for row 3" in said(study)


def test_a_point_goes_to_the_group_that_it_names_or_else_to_all():
    study = study_of(drawn(60), x=["a"], by="g", at=[["a=0"], ["a=1", "g=west"], ["a=1", "g=x"]])
    assert [len(analysis.predictions.rows) for analysis in study.analyses] == [1, 1, 2]
    assert (
        said(study)
        == "No prediction is made at a = 1, g = x, which names no group that was fitted."
    )


def test_a_faulty_file_of_new_rows_is_no_failure_of_a_group(tmp_path):
    with pytest.raises((DataError, RequestError), match=r'^(?!No group).*"a"'):
        study_of(drawn(60), x=["a"], by="g", predict=saved(tmp_path, z=[1, 2], g=["east", "west"]))


@pytest.mark.parametrize(
    ("text", "named"), [("g,a\nA,3\n,\nC,7", "row 3"), ("a\n50\n\n60\nabc", "row 5")]
)
def test_a_row_that_is_not_predicted_is_named(tmp_path, text, named):
    (tmp_path / "new.csv").write_text(text)
    analysis = analyse(drawn(), ["a"], predict=tmp_path / "new.csv")
    assert f"No prediction is made for {named}" in said(analysis)


def test_the_sheet_to_predict_is_not_the_fitted_one(tmp_path):
    for name, rows in (("two.xlsx", 12), ("other.xlsx", 15)):
        with pd.ExcelWriter(tmp_path / name) as book:
            drawn().to_excel(book, sheet_name="Data", index=False)
            drawn(rows).to_excel(book, sheet_name="New", index=False)
    two, other = tmp_path / "two.xlsx", tmp_path / "other.xlsx"
    assert len(analyse(two, ["a"], sheet="Data", predict=two).predictions.rows) == 12
    assert len(analyse(two, ["a"], sheet="New", predict=other).predictions.rows) == 15
    with pytest.raises(DataError, match="a file of their own"):
        analyse(drawn(), ["a"], predict=other)


def test_a_point_may_not_give_a_column_twice():
    with pytest.raises(RequestError, match='"a" twice'):
        analyse(drawn(), ["a", "b"], at=[["a=50", "b=5", "A=60"]])
