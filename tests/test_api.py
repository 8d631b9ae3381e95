import doctest
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from harness import needs_pdf
from scenarios import ordinary

import reportgen
from reportgen import api
from reportgen.cli import main


def test_the_docstring_examples_hold():
    failed, attempted = doctest.testmod(api)
    assert (failed, attempted > 5) == (0, True)


def test_four_doors_give_identical_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ordinary().to_csv("data.csv", index=False)
    (tmp_path / "job.toml").write_text(
        'data = "data.csv"\ny = "y"\nweights = "w"\ntolerance = 0.0001\n'
        'blocks = [{ enter = ["site"] }, { stepwise = ["a", "b", "c"] }]'
    )
    (tmp_path / "job.sps").write_text(
        "regr /regwgt=w /dep y /method=enter site /method=stepwise a to c."
    )
    doors = {
        "command": "data.csv -y y -x site --stepwise a b c --weights w --tolerance 0.0001",
        "file": "job.toml",
        "syntax": "job.sps --data data.csv",
    }
    for name, words in doors.items():
        assert main(["run", *words.split(), "--formats", "json", "-o", name]) == 0
    blocks = [("enter", ["site"]), ("stepwise", ["a", "b", "c"])]
    result = reportgen.analyze(ordinary(), y="y", blocks=blocks, weights="w", tolerance=0.0001)
    result.save("python/report.json")
    found = [
        json.loads((tmp_path / name / "report.json").read_bytes())["analyses"][0]["tables"]
        for name in (*doors, "python")
    ]
    assert len(found[0]["steps"]) == 3
    assert found[1:] == [found[0]] * 3


def test_every_kind_of_column_is_taken_and_the_frame_is_left_alone(capfd):
    data = ordinary().assign(
        site=lambda d: d.site.astype("category"),
        flag=lambda d: d.c > 5,
        w=lambda d: d.w.astype("Int64").mask(d.index == 3),
        day=pd.date_range("2026-01-01", periods=60),
    )
    before = data.copy(deep=True)
    result = reportgen.analyze(data, y="y", x=["site", "flag", "w", "day"])
    assert result._repr_html_().startswith("<iframe")
    pd.testing.assert_frame_equal(data, before)
    assert capfd.readouterr() == ("", "")
    used = data.dropna()
    days = (used.day - pd.Timestamp("1899-12-30")).dt.days
    x = np.column_stack(
        [days * 0 + 1, used.site == "South", used.site == "West", used.flag, used.w, days]
    )
    expected = np.linalg.lstsq(x.astype(float), used.y, rcond=None)[0]
    np.testing.assert_allclose(result.table("coefficients").b, expected, rtol=1e-7)


def test_predict_agrees_with_at_and_explains_an_unseen_level():
    result = reportgen.analyze(ordinary(), y="y", x=["a", "site"], at={"a": 4, "site": "West"})
    found = result.predict(pd.DataFrame({"a": [4, 4], "site": ["west", "East"]}))
    assert found.low[0] == result.table("predictions").low[0]
    assert np.isnan(found.predicted[1])
    assert "East" in found.note[1]


def test_a_word_among_numbers_is_a_level_a_group_and_a_condition():
    data = ordinary().assign(dose=["5", "10", "placebo"] * 20)
    factor = reportgen.analyze(data, y="y", x="factor(dose)")
    assert list(factor.table("coefficients").term[1:]) == ["dose[10]", "dose[placebo]"]
    assert not any("missing" in text for text in factor.notices)
    assert reportgen.analyze(data, y="y", x="a", by="dose").names[-1] == "dose = placebo"
    assert reportgen.analyze(data, y="y", x="a", where="dose!=placebo").n == 40


def test_groups_stack_under_their_names():
    data = ordinary()
    table = reportgen.analyze(data, y="y", x="a", by="site").table("coefficients")
    west = data[data.site == "West"]
    slope = table.query("analysis == 'site = West' and term == 'a'").b.item()
    assert slope == pytest.approx(np.polyfit(west.a, west.y, 1)[0])


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: reportgen.analyze(ordinary(), y="y", wieghts="w"), "weights"),
        (lambda: reportgen.analyze([1, 2], y="y"), "path or a DataFrame"),
        (lambda: reportgen.analyze(ordinary(), y="y", x="a").table("anovva"), "anova"),
        (lambda: reportgen.analyze(ordinary(), y="y", x="a").save("report.txt"), ".pdf"),
    ],
)
def test_every_fault_is_a_reportgen_error(call, says):
    with pytest.raises(reportgen.ReportgenError, match=says):
        call()


@needs_pdf
def test_a_script_with_no_main_guard_saves_and_leaves_matplotlib_alone(tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys, matplotlib, reportgen\n"
        "before = dict(dict.items(matplotlib.rcParams))\n"
        "reportgen.analyze({'x': [1, 2, 3, 4, 6], 'y': [2, 4, 5, 8, 9]}, y='y').save('out')\n"
        "print(before == dict(dict.items(matplotlib.rcParams)), 'matplotlib.pyplot' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("True False\n", "")
    assert (tmp_path / "out" / "report.pdf").read_bytes().startswith(b"%PDF")


def test_a_row_of_no_fitted_group_keeps_its_place():
    result = reportgen.analyze(ordinary(), y="y", x="a", by="site")
    found = result.predict({"a": 3, "site": ["West", "East", "North"]})
    assert list(found.predicted.isna()) == [False, True, False]


def test_a_method_alone_applies_to_the_terms_of_the_file(tmp_path):
    (tmp_path / "job.toml").write_text('y = "y"\nx = ["b", "c"]')
    result = reportgen.load(tmp_path / "job.toml", data=ordinary(), method="stepwise")
    assert result.table("steps").entered.tolist() == [["b"]]


def test_groups_account_for_every_row_of_the_file(tmp_path):
    (tmp_path / "job.toml").write_text(
        'y = "y"\nby = "site"\nwhere = "c<6"\n' + '[[analysis]]\nx = "a"\n' * 2
    )
    data = ordinary()
    rows = reportgen.load(tmp_path / "job.toml", data=data).table("rows_2")
    assert rows.n.tolist() == [(data.c < 6).sum(), (data.c >= 6).sum(), 60]


def test_several_columns_name_a_row_together(tmp_path):
    frame = ordinary().assign(store=lambda d: np.resize(["007", "012"], len(d)))
    frame["week"] = np.arange(len(frame)) // 2 + 1
    frame.drop(columns="y").head(2).to_csv(tmp_path / "new.csv", index=False)
    request = {"y": "y", "x": ["a"], "predict": tmp_path / "new.csv"}
    both = reportgen.analyze(frame, id=["store", "WEEK", "week"], **request)
    assert list(both.table("cases")["id"][:3]) == ["007, 1", "012, 1", "007, 2"]
    assert list(both.table("predictions")["id"]) == ["007, 1", "012, 1"]
    assert reportgen.analyze(frame, id="store", **request).table("cases")["id"][0] == "007"
