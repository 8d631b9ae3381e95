"""Each analysis runs on the file that its own GET opened."""

import json

import numpy as np
import pyreadstat
import pytest

import reportgen
from reportgen.cli import main

FIT = "REGRESSION /DEP y /ENTER x.\n"
TWO = f"GET FILE='C:\\a\\data.sav'.\n{FIT}GET FILE='C:\\b\\half.sav'.\nCOMPUTE x = x * 2.\n{FIT}"


@pytest.fixture
def reports(tmp_path, frame, run, capsys):
    """Runs the command, and gives each report by its folder."""
    pyreadstat.write_sav(frame[20:], tmp_path / "half.sav")

    def run_command(text, *options):
        (tmp_path / "job.sps").write_text(text)
        assert main(["run", str(tmp_path / "job.sps"), "--formats", "json", *options]) == 0
        return {
            path.parent.relative_to(tmp_path).as_posix(): json.loads(path.read_bytes())
            for path in tmp_path.rglob("report.json")
        }

    return run_command


def test_the_command_writes_a_report_for_each_file(reports, tmp_path, frame):
    assert set(reports(TWO)) == {"data-report", "half-report"}
    for name, rows, times in (("data", frame.dropna(), 1), ("half", frame[20:], 2)):
        result = reportgen.load(tmp_path / f"{name}-report")
        slope = np.polyfit(rows.x * times, rows.y, 1)[0]
        assert result.table("coefficients").b[1] == pytest.approx(slope)
        assert main(["verify", str(tmp_path / f"{name}-report")]) == 0


def test_further_reports_go_inside_the_folder_named(reports, tmp_path):
    assert set(reports(TWO, "-o", str(tmp_path / "out"))) == {"out", "out/half-report"}


def test_rows_by_number_are_those_of_one_file(reports):
    assert set(reports(TWO, "--drop-rows", "3")) == {"data-report"}


def test_two_paths_with_one_namesake_are_not_both_taken_for_it(reports, capsys):
    assert set(reports(TWO.replace("half", "data"))) == {"data-report"}
    assert "line 5 of job.sps was not run" in " ".join(capsys.readouterr().out.split())


def test_python_reads_one_file_and_names_the_rest(reports, run):
    said = " ".join(repr(run(TWO, data=None)).split())
    assert "The analysis on line 5 of job.sps was written for other data, in half.sav" in said


def test_the_data_given_go_to_the_get_with_their_own_path(run, tmp_path, frame):
    (tmp_path / "late").mkdir()
    pyreadstat.write_sav(frame, late := tmp_path / "late" / "data.sav")
    text = f"GET FILE='data.sav'.\n{FIT}GET FILE='late/data.sav'.\nSELECT IF g = 1.\n{FIT}"
    assert (run(text).n, run(text, data=late).n) == (39, 20)


@pytest.mark.parametrize(
    "opening",
    [
        "FILE HANDLE mine /NAME='C:\\a\\data.sav'.\nGET FILE=mine.",
        "FILE HANDLE here /NAME='.'.\nGET FILE='here/data.sav'.",
        "GET FILE='C:/a/data.sav.",
    ],
)
def test_a_path_may_be_a_handle_or_lack_its_last_quote(run, opening):
    assert run(f"{opening}\n{FIT}", data=None).n == 39


def test_a_get_of_an_open_data_set_is_not_taken_for_the_file(run):
    with pytest.raises(reportgen.RequestError, match=r"line 3: GET names an open data set"):
        run(f"DATASET NAME one.\nCOMPUTE x = x * 2.\nGET FILE='one'.\n{FIT}")
