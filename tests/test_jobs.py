"""Data read once, jobs side by side, progress, cancellation, and work that is not done unasked."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from scenarios import ordinary

import reportgen
from reportgen.styles.report import build_report

REQUESTS = [
    {"x": "a"},
    {"x": ["a", "b", "c"], "method": "stepwise"},
    {"x": ["a*site"], "bootstrap": 300},
    {"x": "b", "by": "site"},
    {"x": ["b", "c"], "cluster": "site", "where": "w>1"},
]


def test_one_reading_serves_many_analyses_on_many_threads(tmp_path):
    path = tmp_path / "data.xlsx"
    ordinary(300).to_excel(path, index=False)

    def run(data, request):
        return reportgen.analyze(data, y="y", **request).table("effects").to_json()

    alone, data = [run(path, request) for request in REQUESTS], reportgen.Data(path)
    path.unlink()
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(run, [data] * 20, REQUESTS * 4)) == alone * 4


def test_progress_is_told_from_reading_to_writing(tmp_path):
    steps = []
    result = reportgen.analyze(ordinary(), y="y", x="a", by="site", progress=steps.append)
    result.save(tmp_path / "report.xlsx")
    assert (steps[0], steps[-1]) == ("Reading the data", "Writing the workbook")
    assert "Analysing group 3 of 3" in steps


@pytest.mark.parametrize(
    ("options", "step"),
    [({"by": "site"}, "group 2"), ({"bootstrap": 50_000}, "Resampling"), ({}, "Analysing")],
)
def test_a_job_stops_soon_after_it_is_cancelled_and_no_other_does(options, step):
    cancel, steps = Event(), []

    def progress(text):
        steps.append(text)
        if step in text:
            cancel.set()

    with pytest.raises(reportgen.Cancelled):
        reportgen.analyze(ordinary(), y="y", x="a", progress=progress, cancel=cancel, **options)
    assert step in steps[-1] and sum(step in text for text in steps) == 1
    assert reportgen.analyze(ordinary(), y="y", x="a").n == 60


def test_a_cancelled_save_writes_nothing(tmp_path):
    result = reportgen.analyze(ordinary(), y="y", x="a", cancel=(cancel := Event()))
    cancel.set()
    with pytest.raises(reportgen.Cancelled):
        result.save(tmp_path / "report.xlsx")
    assert list(tmp_path.iterdir()) == []


def test_a_summary_does_not_pay_for_tables_that_it_never_shows():
    result = reportgen.analyze(ordinary(), y="y", x=["a", "b"], method="stepwise", style="summary")
    build_report(result._results)
    (item,) = result._results.analyses
    assert set(item.tables.made) == {"effects"}
    assert not {"case_summaries", "criteria"} & vars(item.analysis).keys()
    assert not {"coefficients", "candidates", "dimensions"} & vars(item.analysis.stages[0]).keys()
