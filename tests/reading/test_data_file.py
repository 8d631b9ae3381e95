"""A file is read once, for any number of specifications and threads."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pandas as pd
import pyreadstat
import pytest
from reading.reading_support import HEADER, ROWS, is_the_table, read_as, values, workbook

from reportgen.reading.formats import delimited, sav, workbooks
from reportgen.reading.source import DataFile

TABLE = [[*HEADER, "z"], *([*row, row[1] % 4] for row in ROWS)]
PARSERS = {
    "csv": (delimited, "read_columns"),
    "xlsx": (workbooks, "cells_of"),
    "sav": (sav, "_open"),
}


@pytest.fixture(params=PARSERS)
def path(request, saved, tmp_path):
    if request.param == "sav":
        pyreadstat.write_sav(pd.DataFrame(TABLE[1:], columns=TABLE[0]), tmp_path / "data.sav")
        return tmp_path / "data.sav"
    rows = [*TABLE, ["Total", 135, 50, 15]]
    return saved(rows if request.param == "csv" else workbook(rows), f"data.{request.param}")


def test_columns_are_parsed_once_and_outlive_the_file(path):
    file = DataFile(path)
    first = read_as(file)
    path.unlink()
    with patch.object(*PARSERS[path.suffix[1:]], side_effect=AssertionError):
        again = read_as(file, missing_values="x=12")
        assert is_the_table(read_as(file))
    assert (again.source, values(again, "x")[5]) == (first.source, None)


def test_threads_get_what_separate_readings_give(path):
    requests = [
        *({"x": ["x"]}, {"x": ["z", "name"]}, {"x": ["factor(x)"]}, {"x": []}),
        *({"missing_values": "x=12"}, {"id": "x", "x": ["z"]}),
    ]

    def outcome(data, options):
        dataset = read_as(data, **options)
        return dataset.source, {name: values(dataset, name) for name in dataset.variables}

    file = DataFile(path)
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda options: outcome(file, options), requests * 4))
    assert found == [outcome(path, options) for options in requests] * 4


def test_a_frame_serves_too():
    assert is_the_table(read_as(DataFile(pd.DataFrame(ROWS, columns=HEADER))))
