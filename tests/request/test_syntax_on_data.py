"""Names and strings in SPSS syntax mean what they mean in SPSS."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import reportgen

NAMES = ["Q1_1", "Q1_2", "Q11", "Q12", "a_b", "AB", "y"]
FRAME = pd.DataFrame(np.random.default_rng(1).normal(size=(24, 7)).round(2), columns=NAMES)
FRAME["sex"] = ["m", "M", "f", "m"] * 6


@pytest.fixture(params=["csv", "sav"])
def run(request, tmp_path):
    data = tmp_path / f"data.{request.param}"
    if request.param == "csv":
        FRAME.to_csv(data, index=False)
    else:
        pyreadstat.write_sav(FRAME, data, variable_value_labels={"sex": {"m": "Man", "f": "Woman"}})

    def run_syntax(text):
        (job := tmp_path / "job.sps").write_text(f"REGRESSION {text}.")
        return reportgen.load(job, data=data)

    return run_syntax


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("/DEP y /ENTER q11 TO q12", ["Q11", "Q12"]),
        ("/DEP q11 /ENTER q1_1 TO q1_2", ["Q1_1", "Q1_2"]),
        ("/DEP y /ENTER ab", ["AB"]),
        ("/DEP ab /ENTER q12 TO a_b", ["Q12", "a_b"]),
    ],
)
def test_a_name_that_differs_only_by_case_wins(run, text, terms):
    assert run(text).table("coefficients").term.tolist()[1:] == terms


@pytest.mark.parametrize(
    ("test", "n"), [("EQ 'm'", 12), ("EQ 'M'", 6), ("NE 'm'", 12), ("GT 'Z'", 18)]
)
def test_strings_compare_by_case(run, test, n):
    assert run(f"/SELECT sex {test} /DEP y /ENTER q11").n == n
