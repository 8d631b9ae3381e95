"""Codes, value labels and periods: what a typed value or a cell stands for."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from reference.fitting import analyse, drawn, said, study_of

from reportgen.errors import DataError, RequestError


def with_codes(folder, codes):
    drawn(24).assign(k=np.resize(codes, 24)).to_csv(folder / "data.csv", index=False)
    return folder / "data.csv"


@pytest.fixture
def sav(tmp_path):
    pyreadstat.write_sav(
        drawn(30).assign(k=np.resize([1.0, 2, 3], 30)),
        tmp_path / "data.sav",
        column_labels={"y": "Total score"},
        variable_value_labels={"k": {1: "0", 2: "1", 3: "2 or more"}},
    )
    return tmp_path / "data.sav"


def test_a_typed_number_is_the_code_and_not_a_label(sav):
    assert analyse(sav, ["a"], where="k<=1").rows.tolist() == list(range(1, 31, 3))
    assert analyse(sav, ["a"], where="k=2 or more").rows[0] == 3
    analysis = analyse(sav, ["k"], at=[["k=1"]])
    assert analysis.predictions.predicted[0] == pytest.approx(analysis.fit.b.sum())


def test_rows_to_predict_may_hold_value_labels(sav, tmp_path):
    (tmp_path / "new.csv").write_text("k\n2 or more\nmany\n")
    analysis = analyse(sav, ["k"], predict=tmp_path / "new.csv")
    assert analysis.predictions.predicted[0] == pytest.approx(analysis.fit.b @ [1, 3])
    assert '"many"' in analysis.predictions.notes[1]


def test_a_variable_label_leads_to_the_name(sav):
    with pytest.raises(DataError, match=r'variable label.*"y"'):
        analyse(sav, ["a"], y="Total score")


@pytest.mark.parametrize(
    ("codes", "levels"),
    [
        (["541448820012345672", "541448820012345671"], "541448820012345671 541448820012345672"),
        (["1.2", "1.10", "10", "1.1"], "1.1 1.10 1.2 10"),
        (["01", "001", "2"], "001 01 2"),
        (["010", "007", "8"], "007 8 010"),
        (["6", "6.0", "10.0", "-1.0", "0.5"], "-1 0.5 6 10"),
        (["6", "6.0", "10.0", "placebo"], "6 10 placebo"),
    ],
)
def test_codes_stay_as_typed(tmp_path, codes, levels):
    path = with_codes(tmp_path, codes)
    analysis = analyse(path, ["factor(k)"], predict=path)
    assert analysis.design.columns[0].parts[0][0].levels == tuple(levels.split())
    assert analysis.predictions.difference.sum() == pytest.approx(0, abs=1e-9)
    groups = study_of(path, x=["a"], by="k", predict=path).analyses
    assert [group.group for group in groups] == levels.split()
    assert all(group.predictions.rows == group.rows.tolist() for group in groups)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("m<=2025-03", 90),
        ("m<=2025 Q1", 90),
        ("m=Feb 2025", 28),
        ("m!=2025-12", 369),
        ("m>2025", 35),
        ("m>=2025 Q4", 127),
        ("m<2025-02", 31),
        ("m<=2025-01-10", 10),
        ("m<=2025-01-10 00:00", 9),
    ],
)
def test_a_period_includes_all_of_itself(condition, rows):
    frame = drawn(400).assign(m=pd.date_range("2025-01-01 12:00", periods=400))
    assert analyse(frame, ["a"], where=condition).n == rows


@pytest.mark.parametrize("condition", ["g!=wets", "g=wets", "b!=placebo", "b!=1234"])
def test_a_condition_that_names_nobody_is_an_error(condition):
    with pytest.raises(RequestError, match="never holds"):
        analyse(drawn(), ["a"], where=condition)


@pytest.mark.parametrize(("term", "pair"), [("g", "g=west"), ("factor(k)", "k=3")])
def test_a_group_without_the_reference_takes_its_first_level(term, pair):
    frame = drawn(60).assign(k=lambda f: f.g.map({"east": 1, "north": 2, "west": 3}))
    frame["site"] = np.where((frame.g != "west") & (frame.index < 30), "N", "S")
    north, south = study_of(frame, x=[term], by="site", reference=pair).analyses
    assert "so the reference is" in said(north)
    assert "so the reference is" not in said(south)


def test_a_reference_outside_the_model_is_not_told_to_use_factor():
    with pytest.raises(RequestError, match="Add it to the predictors"):
        analyse(drawn(), ["a"], reference="g=zz")


def test_times_are_not_called_dates(tmp_path):
    study = study_of(with_codes(tmp_path, ["4:30", "5:10", "25:00"]), x=["k"])
    text = said(study) + said(study.analyses[0])
    assert "hours:minutes" in text
    assert "fractions of a day" in text
    assert "1899" not in text
