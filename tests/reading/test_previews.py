"""A survey's previews and tests are no cases."""

import pandas as pd
import pyreadstat
import pytest
from reading.reading_support import ROWS, X, Y, is_the_table, notices, read_as, skipped

import reportgen

NAMES = ["Status", "ResponseId", "RecordedDate", "DistributionChannel", "y", "x"]


def export(real=0, trial=1, channel="preview"):
    cases = [[real, name, "2026-03-01", "anonymous", y, x] for name, y, x in ROWS]
    trials = [[trial, f"R_{n}", "2026-02-01", channel, 25.0 - n, 1.0] for n in range(2)]
    return pd.DataFrame([trials[0], *cases[:3], trials[1], *cases[3:]], columns=NAMES)


@pytest.fixture(params=["frame", "sav", "csv", "xlsx"])
def data_of(request, tmp_path):
    def save(frame):
        path = tmp_path / f"survey.{request.param}"
        if request.param == "sav":
            pyreadstat.write_sav(frame, path)
        elif request.param != "frame":
            questions = pd.DataFrame([[f"About {name}" for name in frame]], columns=frame.columns)
            whole = pd.concat([questions, frame])
            (whole.to_csv if request.param == "csv" else whole.to_excel)(path, index=False)
        return frame if request.param == "frame" else path

    return save


@pytest.mark.parametrize(
    "frame",
    [
        export(),
        export(trial=0, channel="test"),
        export(trial=17).drop(columns="DistributionChannel"),
        export("IP Address", "Survey Preview", ""),
    ],
)
def test_they_are_left_out_and_named_by_either_column(data_of, frame):
    dataset = read_as(data := data_of(frame))
    assert is_the_table(dataset)
    assert "were left out as previews or tests of the survey" in notices(dataset)
    [remedy] = dataset.notices[-1].remedies
    assert len(read_as(data, **remedy.change).rows) == 10


@pytest.mark.parametrize("where", ["Status!=1", "Status=0", "DistributionChannel!=preview"])
def test_a_condition_may_leave_them_out_again(data_of, where):
    assert reportgen.analyze(data_of(export()), "y", ["x"], where=where).n == 8


def test_a_file_of_nothing_else_is_used(data_of):
    assert len(read_as(data_of(export(real=2))).rows) == 10


def test_another_files_status_means_nothing():
    frame = pd.DataFrame({"Status": [0, 1] * 4, "DistributionChannel": "test", "y": Y, "x": X})
    assert skipped(read_as(frame)) == []


def test_syntax_has_the_cases_that_spss_has(tmp_path):
    pyreadstat.write_sav(export(), tmp_path / "survey.sav")
    syntax = tmp_path / "survey.sps"
    syntax.write_text("GET FILE='survey.sav'.\nREGRESSION /DEPENDENT y /METHOD=ENTER x.\n")
    assert reportgen.load(syntax).n == 10
