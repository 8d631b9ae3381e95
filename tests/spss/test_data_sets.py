"""Choosing among the data sets of one syntax file."""

import pytest

import reportgen
from reportgen.reading.dictionary import dictionary_of
from reportgen.request.job import load_job

ON_X, ON_Q = "REGRESSION /DEP y /ENTER x.\n", "REGRESSION /DEP y /ENTER q2.\n"
TWO = (
    f"DATASET ACTIVATE DataSet1.\nSELECT IF g = 1.\nCOMPUTE x = 2 * x.\n{ON_Q}"
    f"DATASET ACTIVATE DataSet2.\nCOMPUTE x = x + 1.\n{ON_X}DATASET ACTIVATE DataSet1.\n{ON_Q}"
)


@pytest.fixture
def job(tmp_path, frame):
    frame.to_csv(tmp_path / "d.csv", index=False)

    def job_of(text, **options):
        (tmp_path / "job.sps").write_text(text)
        given = {"data": tmp_path / "d.csv", **options}
        return load_job(tmp_path / "job.sps", given, dictionary_of)

    return job_of


def offered(job):
    return [remedy.change for notice in job.notices for remedy in notice.remedies]


def test_each_run_names_the_other_and_has_only_its_own_changes(job):
    first = job(TWO)
    assert (len(first.specs), offered(first)) == (2, [{"dataset": "DataSet2"}])
    assert job(TWO, dataset="DataSet1").specs == first.specs
    second = job(TWO, dataset="dataset2")
    assert [spec.compute for spec in second.specs] == [("x = x + 1",)]
    assert offered(second) == [{"dataset": "DataSet1"}]
    assert second.notices[0].facts["lines"] == [4, 9]


@pytest.mark.parametrize(
    "start",
    [
        "",
        "DATASET NAME one.\n",
        "GET FILE='d.csv'.\nDATASET NAME one.\nCOMPUTE x = 0.\n",
        "DATASET ACTIVATE one.\nDATASET ACTIVATE three.\nWEIGHT BY w.\n",
    ],
)
def test_no_analysis_on_another_data_set_runs_on_the_chosen_one(job, start):
    chosen = job(
        f"{start}{ON_Q}DATASET ACTIVATE zero.\nDATASET ACTIVATE two.\n{ON_X}", dataset="two"
    )
    assert [(s.terms, s.compute, s.frequency) for s in chosen.specs] == [(["y", "x"], (), None)]


def test_a_change_under_no_name_may_have_been_to_the_chosen_data(job):
    text = f"COMPUTE x = 0.\nDATASET ACTIVATE one.\n{ON_Q}DATASET ACTIVATE two.\n{ON_X}{ON_Q}"
    assert [spec.terms for spec in job(text, dataset="two").specs] == [["y", "q2"]]


def test_a_file_that_get_opens_is_chosen_by_its_name_too(job):
    text = f"{ON_Q}GET FILE='d.csv'.\nDATASET NAME two.\n{ON_X}"
    assert [spec.terms for spec in job(text, dataset="two", data=None).specs] == [["y", "x"]]


def test_a_choice_that_cannot_be_met_is_refused(job, tmp_path):
    with pytest.raises(reportgen.RequestError, match=r'"DataSet1" and "DataSet2"'):
        job(TWO, dataset="DataSet3")
    with pytest.raises(reportgen.RequestError, match="Name the data"):
        job(TWO, dataset="DataSet2", data=None)
    with pytest.raises(reportgen.RequestError, match="Only SPSS syntax"):
        load_job(tmp_path / "d.csv", {"y": "y", "x": "x", "dataset": "a"}, dictionary_of)
