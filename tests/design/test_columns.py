import numpy as np
import pytest
from reference.fitting import analyse, drawn, said, slow_fit, terms_of

from reportgen.errors import DataError, RequestError


@pytest.mark.parametrize(
    ("term", "by_hand"),
    [
        ("log(w)", lambda f: np.log(f.w)),
        ("log10(w)", lambda f: np.log10(f.w)),
        ("sqrt(w)", lambda f: f.w**0.5),
        ("w^-1.5", lambda f: f.w**-1.5),
        ("center(a)^2", lambda f: (f.a - f.a.mean()) ** 2),
        ("a:log(w)", lambda f: f.a * np.log(f.w)),
    ],
)
def test_a_term_equals_its_column_made_by_hand(term, by_hand):
    frame = drawn().assign(hand=by_hand)
    np.testing.assert_allclose(analyse(frame, [term]).fit.b, analyse(frame, ["hand"]).fit.b)


def test_a_log_of_zero_names_the_rows():
    frame = drawn()
    frame.loc[[3, 8], "w"] = 0
    with pytest.raises(DataError, match="rows 5 and 10"):
        analyse(frame, ["log(w)"])


def test_numbers_are_levels_only_through_factor():
    frame = drawn().assign(code=np.resize([10, 4, 6], 40))
    assert analyse(frame, ["factor(code)"]).final.names[1:] == ["code[6]", "code[10]"]
    assert analyse(frame, ["code"]).final.names[1:] == ["code"]


def test_a_text_that_names_the_rows_is_refused():
    with pytest.raises(DataError, match="--id"):
        analyse(drawn().assign(name=[f"firm {i}" for i in range(40)]), ["name"])


@pytest.mark.parametrize(("pair", "words"), [("g=wets", '"west"'), ("a=1", "no factor")])
def test_a_wrong_reference_is_refused(pair, words):
    with pytest.raises(RequestError, match=words):
        analyse(drawn(), ["a", "g"], reference=[pair])


def test_an_empty_block_takes_only_the_columns_that_can_serve():
    frame = drawn().assign(ID=range(40), same=1, name=[f"firm {i}" for i in range(40)])
    frame["late"] = [0] * 39 + [1]
    analysis = analyse(frame, [], weights="w")
    assert set(terms_of(analysis)) == {"a", "b", "c", "g", "late"}
    assert "Passed over" in said(analysis)


@pytest.mark.parametrize("value", [0.0, 0.1, "only"])
@pytest.mark.parametrize("method", ["enter", "stepwise"])
def test_a_predictor_that_never_varies_is_left_out_and_named(value, method):
    analysis = analyse(drawn().assign(same=value), ["same", "b"], method=method)
    assert terms_of(analysis) == ["b"]
    assert "never varies in the rows used: same" in said(analysis)


def test_without_a_constant_a_column_of_ones_serves_as_one():
    frame = drawn().assign(one=1)
    own = analyse(frame, ["one", "a"], no_constant=True)
    np.testing.assert_allclose(own.fit.se, analyse(frame, ["a"]).fit.se)


def test_a_dependent_predictor_is_left_out_with_its_sources_named():
    frame = drawn().assign(total=lambda f: f.a + f.b)
    analysis = analyse(frame, blocks=[("enter", ["a", "b", "c"]), ("enter", ["total"])])
    assert "total was left out because it can be calculated exactly from" in said(analysis)
    assert analysis.fit.k == 3


def test_an_empty_cell_of_a_product_is_named_and_the_other_cells_fit_their_means():
    frame = drawn(60).assign(h=np.resize(["p", "q"], 60))
    frame = frame[(frame.g != "west") | (frame.h != "q")]
    analysis = analyse(frame, ["g*h"])
    assert "no row has that combination of levels: g[west]:h[q]" in said(analysis)
    np.testing.assert_allclose(
        analysis.cases.predicted, frame.groupby(["g", "h"]).y.transform("mean")
    )


def test_a_constant_response_is_refused():
    with pytest.raises(DataError, match=r"is 0\.1 in every row"):
        analyse(drawn().assign(y=0.1), ["a"])


@pytest.mark.parametrize(
    ("scales", "words"), [({"a": 1e200}, "Change the units"), ({"y": 1e100, "w": 1e200}, "weights")]
)
def test_units_whose_squares_overflow_are_refused(scales, words):
    frame = drawn()
    with pytest.raises(DataError, match=words):
        analyse(frame.assign(**{c: frame[c] * s for c, s in scales.items()}), ["a"], weights="w")


def test_dates_are_counted_in_days():
    days = np.arange(40)
    frame = drawn().assign(day=np.datetime64("2026-01-01") + days.astype("timedelta64[D]"))
    expected = slow_fit(np.c_[np.ones(40), days], frame.y).b[1]
    assert analyse(frame, ["day"]).fit.slopes == pytest.approx([expected])
