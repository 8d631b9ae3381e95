import numpy as np
import pandas as pd
import pyreadstat
import pytest

import reportgen


@pytest.fixture(scope="session")
def frame():
    dice, n = np.random.default_rng(5), 40
    table = pd.DataFrame({name: dice.integers(1, 6, n) * 1.0 for name in ("q1", "q2", "q3")})
    table["x"], table["g"] = dice.normal(10, 2, n).round(2), np.tile([1.0, 2.0], n // 2)
    table["w"], table["town"] = dice.integers(1, 4, n) * 1.0, ["north", "North", "", "south"] * 10
    table["y"] = (table.x + table.q1 + dice.normal(size=n)).round(2)
    table.loc[[3, 8, 21], "q1"], table.loc[5, "y"] = 9, np.nan
    return table


@pytest.fixture
def run(tmp_path, frame):
    """Runs syntax on data.sav, in which q1 has an undeclared 9."""
    pyreadstat.write_sav(
        frame, tmp_path / "data.sav", variable_value_labels={"g": {1: "m", 2: "f"}}
    )

    def run_syntax(text, **options):
        (tmp_path / "job.sps").write_text(text, encoding="utf-8")
        return reportgen.load(tmp_path / "job.sps", **{"data": tmp_path / "data.sav", **options})

    return run_syntax
