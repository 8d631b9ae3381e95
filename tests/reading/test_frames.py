"""DataFrames and SPSS files."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from reading.reading_support import HEADER, ROWS, is_the_table, notices, read_as, skipped, values

from reportgen.errors import DataError

DAYS = ["2025-03-01", None, "2025-03-03"]


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (pd.Series([1, None, 3], dtype="Int64"), [1, None, 3]),
        (pd.Series([1, None, 3], dtype="double[pyarrow]"), [1, None, 3]),
        (pd.Series([1.5, np.inf, np.nan], dtype="float32"), [1.5, None, None]),
        (pd.Series([Decimal("1.234"), None, Decimal(3)]), [1.234, None, 3]),
        (pd.Series([np.int8(1), "2.5", pd.NA], dtype=object), [1, 2.5, None]),
        (pd.Series(["$1,200.50", "?", "$3"]), [1200.5, None, 3]),
        (pd.Series([True, False, True]), ["True", "False", "True"]),
        (pd.Series([True, None, False], dtype="boolean"), ["True", None, "False"]),
        (pd.Series([True, None, False], dtype=object), ["True", None, "False"]),
        (pd.Series(["NA", None, "EU"], dtype="string"), ["NA", None, "EU"]),
        (pd.Series([4, None, 6], dtype="category"), ["4", None, "6"]),
        (pd.Series(pd.cut([1, 5, 9], [0, 4, 8])), ["(0, 4]", "(4, 8]", None]),
        (pd.Series(pd.to_datetime(DAYS)), DAYS),
        (pd.Series(pd.to_datetime(DAYS).tz_localize("Asia/Tokyo")), DAYS),
        (pd.Series(pd.to_datetime(DAYS).to_period("D")), DAYS),
        (pd.Series([date(2025, 3, 1), None, date(2025, 3, 3)]), DAYS),
        (pd.Series([date(2025, 3, 1), None, date(2025, 3, 3)], dtype="date32[pyarrow]"), DAYS),
        (pd.Series(pd.to_timedelta(["12h", None, "48h"])), [0.5, None, 2]),
    ],
    ids=lambda case: str(getattr(case, "dtype", "")),
)
def test_columns_of_every_type(series, expected):
    frame = pd.DataFrame({"y": [1, 2, 4], "x": series})
    before = frame.copy()
    assert values(read_as(frame), "x") == expected
    pd.testing.assert_frame_equal(frame, before)


def test_categories_keep_their_order():
    sizes = pd.Categorical(["high", "low"], ["low", "high"])
    assert read_as(pd.DataFrame({"y": [1, 2], "x": sizes}))["x"].levels == ("low", "high")


def test_a_named_index_serves_as_a_column():
    frame = pd.DataFrame(ROWS, columns=HEADER).set_index("name")
    assert values(read_as(frame, id="name"), "name")[0] == "Ash"


def test_names_on_two_levels_are_joined():
    frame = pd.DataFrame([[1, 2]], columns=pd.MultiIndex.from_tuples([("y", ""), ("x", "mean")]))
    assert values(read_as(frame, x=["x mean"]), "x mean") == [2]


def test_a_total_row_is_left_out():
    frame = pd.DataFrame(ROWS, columns=HEADER).set_index("name")
    frame.loc["Total"] = frame.sum()
    dataset = read_as(frame)
    assert (is_the_table(dataset), skipped(dataset)) == (True, [10])


def test_an_unknown_column_is_named():
    with pytest.raises(DataError, match='no column "z"'):
        read_as(pd.DataFrame(ROWS, columns=HEADER), x=["z"])


@pytest.mark.parametrize("compress", [False, True])
def test_spss_labels_missing_codes_and_dates(tmp_path, compress):
    frame = pd.DataFrame(
        {
            "y": [1.5, 98, np.nan],
            "x": [1.0, 2, 9],
            "day": [date(2025, 3, 1), None, date(2025, 3, 3)],
            "code": ["m", "f", "x"],
        }
    )
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "data.sav",
        compress=compress,
        column_labels={"y": "Score"},
        variable_value_labels={"x": {1: "Low", 2: "High"}, "code": {"m": "Male", "f": "Female"}},
        missing_ranges={"y": [{"lo": 90, "hi": 99}], "x": [9], "code": ["x"]},
    )
    dataset = read_as(path, x=["X", "day", "code"])
    assert (dataset["y"].label, dataset["x"].text_of(2)) == ("Score", "High")
    assert (values(dataset, "y"), values(dataset, "x")) == ([1.5, None, None], [1, 2, None])
    assert (values(dataset, "day"), values(dataset, "code")) == (DAYS, ["Male", "Female", None])
    assert 'The file declares "9" missing in "x"' in notices(dataset)
    assert dataset.rows.tolist() == [1, 2, 3]


def test_a_saved_weight_that_is_no_variable_is_damage(tmp_path):
    pyreadstat.write_sav(pd.DataFrame(ROWS, columns=HEADER), path := tmp_path / "data.sav")
    content = path.read_bytes()
    path.write_bytes(content[:76] + (99).to_bytes(4, "little") + content[80:])
    with pytest.raises(DataError, match="damaged"):
        read_as(path)
