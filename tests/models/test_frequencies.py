"""Frequency weights. With whole ones, the repeated rows are the reference."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.errors import DataError, LimitError, RequestError
from reportgen.stats.bootstrap import drawing
from reportgen.stats.frequencies import ranked

PER_ROW = {"rows", "cases", "casewise", "predictions", "exceptions", "checks", "durbin_watson"}
MODEL = {"y": "y", "x": ["a", "b", "g"]}
REQUESTS = {
    "plain": {},
    "hc3": {"robust": "hc3"},
    "hac": {"robust": "hac"},
    "hac in order": {"robust": "hac", "order": "b"},
    "cluster": {"cluster": "site"},
    "bootstrap": {"bootstrap": 200},
    "cluster bootstrap": {"bootstrap": 200, "cluster": "site"},
    "weighted": {"weights": "w", "robust": "hc3"},
    "origin": {"no_constant": True},
    "stepwise": {"method": "stepwise"},
    "backward": {"method": "backward", "weights": "w"},
    "curves": {"y": "log(y)", "x": ["center(a)*g", "b", "b^2"]},
    "computed": {"compute": ["c = z(a) + center(b)"], "x": ["c"]},
    "focus": {"focus": "g", "x": ["g*a", "b"]},
    "moderated": {"focus": "a", "x": ["a*b"], "robust": "hc3"},
    "listwise": {"x": ["a", "holed"]},
    "pairwise": {"x": ["a", "holed"], "missing": "pairwise", "weights": "w"},
    "mean": {"x": ["a", "holed"], "missing": "mean"},
    "groups": {"x": ["a", "b"], "by": "g"},
    "held out": {"y": "log(y)", "fit_where": "b<0.8"},
    "points": {"at": [["a=1", "b=2", "g=p"]], "weights": "w"},
}


def counts(seed, n=45, most=6):
    random = np.random.default_rng(seed)
    a, b, noise = random.normal(size=(3, n))
    noise[3] += 8
    frame = pd.DataFrame({"a": a, "b": b, "y": 20 + a + b * b / 2 + noise})
    return frame.assign(
        g=np.resize(list("pqr"), n),
        site=random.permutation(n) % 9,
        w=random.uniform(0.5, 2, n),
        holed=np.where(np.arange(n) % 7 == 1, np.nan, random.normal(size=n)),
        f=random.integers(0, most, n),
    )


def repeated(frame):
    return frame.loc[frame.index.repeat(frame["f"])].reset_index(drop=True)


def record(frame, folder, **options):
    reportgen.analyze(frame, formats="json", **options).save(folder)
    return json.loads((folder / "report.json").read_text("utf-8"))["analyses"]


def figures(rows):
    plain = ({k: v for k, v in row.items() if not isinstance(v, str | list)} for row in rows)
    return [{k: np.nan if v is None else float(v) for k, v in row.items()} for row in plain]


def assert_alike(rows, expected, name):
    for row, other in zip(figures(rows), figures(expected), strict=True):
        assert {key: row[key] for key in other} == pytest.approx(
            other, rel=1e-7, abs=1e-9, nan_ok=True
        ), name


@pytest.mark.parametrize("name", REQUESTS)
@settings(
    derandomize=True, database=None, deadline=None, max_examples=2,
    suppress_health_check=list(HealthCheck), phases=[Phase.generate],
)  # fmt: skip
@given(seed=st.integers(0, 10_000))
def test_whole_weights_give_what_the_repeated_rows_give(name, seed, tmp_path_factory):
    frame, folder = counts(seed), tmp_path_factory.mktemp("run")
    options = MODEL | {"robust": "none"} | REQUESTS[name]
    weighted = record(frame, folder / "one", frequency="f", **options)
    for ours, theirs in zip(
        weighted, record(repeated(frame), folder / "two", **options), strict=True
    ):
        ours, theirs = ours["tables"], theirs["tables"]
        assert ours.keys() == theirs.keys() - {"durbin_watson"}
        for key in theirs.keys() - PER_ROW - {"tests"}:
            if key == "prediction_total":  # it counts rows
                ours[key][0]["n"] = theirs[key][0]["n"]
            assert_alike(ours[key], theirs[key], key)
        if name == "points":
            assert_alike(ours["predictions"], theirs["predictions"], "predictions")
        for key in ("checks", "tests"):
            own, other = (
                [row for row in tables[key] if "independence" not in str(row).lower()]
                for tables in (ours, theirs)
            )
            assert_alike(own, other, key)
            assert [row.get("verdict") for row in own] == [row.get("verdict") for row in other]
        each = [row for row in ours["cases"] for _ in range(int(row["frequency"]))]
        unnumbered = [
            {k: v for k, v in row.items() if k not in ("case", "row")} for row in theirs["cases"]
        ]
        assert_alike(each, unnumbered, "cases")


def test_the_cases_of_one_row_are_not_taken_for_linked_errors():
    frame = counts(1)
    assert reportgen.analyze(repeated(frame), **MODEL).table("checks").verdict[1] == "problem"
    check = reportgen.analyze(frame, frequency="f", **MODEL).table("checks").iloc[1]
    assert check.verdict == "untestable"
    assert "no order" in " ".join(map(str, check))


def test_weights_of_one_and_zero_only_choose_rows():
    frame = counts(2, most=2)
    ours = reportgen.analyze(frame, frequency="f", **MODEL)
    theirs = reportgen.analyze(frame, where="f=1", **MODEL)
    pd.testing.assert_frame_equal(ours.table("durbin_watson"), theirs.table("durbin_watson"))


FRACTIONS = pd.DataFrame({
    "x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [2.1, 2.9, 4.4, 4.2, 6.3, 6.1, 8.4, 1],
    "f": [0.4, 2.35, 1, 3.5, 0.75, 1.2, 2.06, -1],
})  # fmt: skip


def test_fractional_weights_are_not_rounded():
    """PSPP 1.6: WEIGHT BY f. REGRESSION /VARIABLES x /DEPENDENT y. DESCRIPTIVES y."""
    result = reportgen.analyze(FRACTIONS, y="y", x="x", frequency="f")
    assert result.n == 7
    assert list(result.table("anova").df) == pytest.approx([1, 9.26, 10.26])
    slope, response = result.table("coefficients").iloc[1], result.table("descriptives").iloc[0]
    assert [slope.b, slope.se, response.sd, response.n] == pytest.approx(
        [1.0280499352, 0.0952298326, 2.0437988813, 11.26], abs=1e-9
    )


def test_less_than_a_case_is_left_out_whole_and_more_by_one_case():
    options = {"y": "y", "x": "x", "frequency": "f"}
    whole = reportgen.analyze(FRACTIONS, **options)
    for row, case in whole.table("cases").iterrows():
        less = FRACTIONS.assign(f=FRACTIONS.f - (FRACTIONS.index == row))
        refit = reportgen.analyze(less, **options)
        b = refit.table("coefficients").b
        assert case.adjusted_predicted == pytest.approx(b[0] + b[1] * FRACTIONS.x[row])
        assert case["dfbeta[x]"] == pytest.approx(whole.table("coefficients").b[1] - b[1])
        s = refit.table("model_summary").se[0]
        assert case.deleted_studentized == pytest.approx(
            case.residual / s / (1 - case.leverage) ** 0.5
        )


@pytest.mark.parametrize("options", [{"method": "stepwise"}, {"robust": "hac"}, {"bootstrap": 200}])
def test_memory_does_not_grow_with_the_weights(options, tmp_path):
    frame = counts(3).assign(f=lambda d: d.f * 10**9)
    record(frame, tmp_path / "warm", frequency="f", **MODEL | options)
    tracemalloc.start()
    (found,) = record(frame, tmp_path / "out", frequency="f", **MODEL | options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    assert found["tables"]["descriptives"][0]["n"] == frame.f.sum()


def test_many_cases_are_resampled_as_cases():
    frequencies = np.array([1e6, 3e6, 0.5])
    times = drawing(3, frequencies, None, 1)[0](4000) * frequencies
    assert times.mean(axis=0) == pytest.approx(frequencies, rel=0.06)
    assert times[:, 0].std() == pytest.approx((4e6 * 0.25 * 0.75) ** 0.5, rel=0.05)


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 4)), min_size=1, max_size=9))
@settings(derandomize=True, database=None, deadline=None, max_examples=40)
def test_ranks_count_the_repeated_rows(rows):
    values, frequencies = np.array(rows).T
    every = np.sort(np.repeat(values, frequencies))
    assert list(ranked(values, frequencies, np.arange(len(every)))) == list(every)


def test_a_table_of_counts_may_have_no_more_rows_than_coefficients_allow():
    table = pd.DataFrame({"dose": [0, 1, 2], "y": [1.0, 3, 4], "f": [5, 6, 7]})
    assert reportgen.analyze(table, y="y", x=["dose", "dose^2"], frequency="f").n == 3


@pytest.mark.parametrize(
    ("f", "options", "error", "words"),
    [
        (lambda d: d.w / d.w.sum(), {}, DataError, "add up to 1,"),
        (lambda d: d.g, {}, DataError, "weight needs numbers"),
        (lambda d: d.f * 1e200, {}, LimitError, "cases"),
        (lambda d: d.w, {"robust": "hac"}, DataError, "whole"),
        (lambda d: np.where(d.index == 5, 5000, 1), {"no_data": True}, DataError, "outweighs"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(f, options, error, words):
    with pytest.raises(error, match=words):
        reportgen.analyze(counts(4).assign(f=f), frequency="f", **MODEL | options)


def test_a_confidential_level_needs_three_rows_however_many_cases_it_has():
    frame = counts(5).assign(f=9)
    frame.loc[:1, "g"] = "rare"
    with pytest.raises(DataError, match="confidential"):
        reportgen.analyze(frame, frequency="f", no_data=True, **MODEL)


@pytest.fixture
def saved(tmp_path):
    """The long texts before the weight take 2 and 38 places in the file's dictionary."""
    frame = counts(6)[["a", "f", "y"]]
    frame.insert(0, "short", "twelve chars")
    frame.insert(2, "long", "x" * 300)
    labels, missing = {"a": "A label"}, {"a": [99]}
    pyreadstat.write_sav(
        frame, path := tmp_path / "d.sav", column_labels=labels, missing_ranges=missing
    )
    content = path.read_bytes()
    path.write_bytes(content[:76] + (2 + 1 + 38 + 1).to_bytes(4, "little") + content[80:])
    return path


def test_a_weight_saved_in_the_file_applies_until_it_is_turned_off(saved, tmp_path):
    def n(**options):
        return reportgen.analyze(saved, y="y", **options).table("descriptives").n[0]

    assert n(x="a") == n(x="a", frequency="f") == counts(6).f.sum()
    assert n(x="a", no_frequency=True) == 45
    assert list(reportgen.analyze(saved, y="y", x=[]).table("coefficients").term[1:]) == ["a"]
    (found,) = record(saved, tmp_path / "out", y="y", x="a")
    assert {"saved_weight", "frequency"} <= {notice["code"] for notice in found["notices"]}
    with pytest.raises(RequestError, match="second time"):
        n(x="a", weights="f")


def test_a_confidential_percentile_is_no_one_rows_value_however_heavy_the_row():
    frame = counts(7).assign(f=9)
    result = reportgen.analyze(frame, y="y", x="a*b", frequency="f", no_data=True)
    assert np.abs(result.table("simple_slopes")["at"].to_numpy()[:, None] - [frame.b]).min() > 1e-9
