"""A model on logs is drawn on log axes, in the columns' own units."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.document.charts import Density, Line
from reportgen.styles.report import build_report


def fitted_panel(rows, y, x):
    random = np.random.default_rng(3)
    size = 10 ** random.uniform(0, 3, rows)
    data = pd.DataFrame({"size": size, "cost": 2 * size**1.1 * random.lognormal(0, 0.2, rows)})
    return next(build_report(reportgen.analyze(data, y=y, x=x)._results).figures()).chart.panels[0]


@pytest.mark.parametrize(
    ("y", "x", "kinds"),
    [
        ("log(cost)", "log(size)", ("log", "log")),
        ("log10(cost)", "size", ("number", "log")),
        ("cost", "log(size)", ("log", "number")),
        ("cost", "size", ("number", "number")),
    ],
)
def test_an_axis_is_of_logs_where_its_column_is(y, x, kinds):
    panel = fitted_panel(60, y, x)
    assert (panel.x.kind, panel.y.kind) == kinds


def test_many_cases_are_binned_evenly_in_their_logs():
    layers = fitted_panel(6000, "log(cost)", "log(size)").layers
    cloud, line = (next(own for own in layers if isinstance(own, kind)) for kind in (Density, Line))
    assert cloud.x_range == pytest.approx((1, 1000), rel=0.02)
    assert cloud.counts[:, :32].sum() / cloud.counts.sum() == pytest.approx(0.5, abs=0.03)
    assert np.diff(np.log(line.y)) == pytest.approx(np.diff(np.log(line.y))[0])
