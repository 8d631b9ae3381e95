"""Each limit on a model refuses by name. The reader's limits are tested with the reader."""

import numpy as np
import pytest
from scenarios import ordinary

import reportgen
from reportgen import limits
from reportgen.models import inference
from reportgen.render import json


@pytest.mark.parametrize(
    ("limit", "most", "options"),
    [
        ("ROWS", 59, {}),
        ("MODEL_COLUMNS", 2, {"x": ["a", "site"]}),
        ("MODEL_CELLS", 100, {}),
        ("LEVELS", 2, {"x": "site"}),
        ("GROUPS", 2, {"by": "site"}),
        ("STEPS", 1, {"method": "stepwise"}),
        ("LISTED_VALUES", 1000, {"all_cases": True}),
        ("WORKBOOK_ROWS", 59, {"all_cases": True}),
        ("MEDIATION_DRAWS", 60 * 5000 - 1, {"focus": "a", "mediator": "b"}),
        ("MEDIATION_PRODUCTS", 60 * 10 - 1, {"focus": "a", "mediator": "b"}),
    ],
)
def test_a_job_past_a_limit_is_refused_with_the_fix(monkeypatch, limit, most, options):
    request = {"y": "y", "x": ["a", "b"]} | options
    assert reportgen.analyze(ordinary(), **request).n > 0
    monkeypatch.setattr(limits, limit, getattr(limits, limit)._replace(most=most))
    with pytest.raises(reportgen.LimitError, match=f"the limit is {most:,}\\. \\w"):
        reportgen.analyze(ordinary(), **request)


def test_too_many_draws_are_refused_before_any_is_made(monkeypatch):
    monkeypatch.setattr(inference, "resample", None)
    with pytest.raises(reportgen.LimitError, match="indirect effects has 600,000,000 draws"):
        reportgen.analyze(ordinary(10_000), "y", ["a"], focus="a", mediator="b", bootstrap=60_000)


def test_a_lack_of_memory_while_writing_json_stays_that(monkeypatch):
    def exhausted(table):
        raise MemoryError

    monkeypatch.setattr(json, "_rows", exhausted)
    with pytest.raises(MemoryError):
        json.render_json({"table": object()})


def test_the_table_of_cases_is_as_wide_as_its_limit_assumes():
    result = reportgen.analyze(ordinary(), y="y", x=["a", "b"], id="name")
    assert result.table("cases").shape == (60, 23 + 2 * 3)


def test_above_5000_rows_only_flagged_cases_are_listed():
    data = ordinary(6000)
    data.loc[100, "y"] += 40
    listed = reportgen.analyze(data, y="y", x=["a", "b"]).table("cases")
    assert 102 in set(listed.row)
    assert (np.abs(listed.std_residual) > 3).all()
    assert len(reportgen.analyze(data, y="y", x=["a", "b"], all_cases=True).table("cases")) == 6000
