"""What an axis's ticks say."""

import numpy as np
import pytest

from reportgen.document.charts import Axis, Bars, Panel, Points
from reportgen.document.text import plain
from reportgen.render.chart.scale import scale_of
from reportgen.render.chart.style import MM
from reportgen.render.chart.ticks import found_ticks


def scale_for(low, high, kind="number"):
    values = np.array([low, high], float)
    return scale_of(Panel([Points(values, values)], Axis(kind=kind), Axis()), "x")


def labels(scale, millimetres=60):
    return [lines[0] for _, lines in found_ticks(scale, millimetres * MM, across=True).marks]


@pytest.mark.parametrize(
    ("low", "high", "kind", "expected", "unit"),
    [
        (-0.2, 0.4, "number", "−0.2|−0.1|0.0|0.1|0.2|0.3|0.4", ""),
        (0, 60_000, "number", "0|20,000|40,000|60,000", ""),
        (0, 2, "integer", "0|1|2", ""),
        (1e7, 4e7, "number", "10|15|20|25|30|35|40", "(millions)"),
        (0, 4e100, "number", "0|1|2|3|4", "(×10100)"),
        (0, 4e-100, "number", "0|1|2|3|4", "(×10−100)"),
        (1e9, 1e9 + 4, "number", "0|1|2|3|4", "(relative to 1,000,000,000)"),
        (44_927, 46_023, "date", "2023|2024|2025|2026", ""),
        (45_292, 45_383, "date", "Jan 2024|Feb 2024|Mar 2024|Apr 2024", ""),
        (45_292, 45_306, "date", "1 Jan 2024|8 Jan 2024|15 Jan 2024", ""),
        (45_292, 45_292.75, "date", "1 Jan|06:00|12:00|18:00", ""),
    ],
)
def test_ticks_are_round_and_readable(low, high, kind, expected, unit):
    scale = scale_for(low, high, kind)
    assert "|".join(labels(scale)) == expected
    assert plain(scale.unit) == unit


def test_every_label_tells_the_value_at_its_place():
    random = np.random.default_rng(3)
    for _ in range(400):
        span = (
            10 ** random.uniform(-100, 100)
            if random.random() < 0.5
            else 10 ** random.uniform(-4, 9)
        )
        low = span * random.choice([-1, 1]) * 10 ** random.uniform(-2, 11)
        scale = scale_for(low, low + span)
        ticks = found_ticks(scale, random.uniform(28, 160) * MM, across=True)
        assert len(ticks.marks) >= 2, scale
        for share, (text,) in ticks.marks:
            shown = float(text.replace(",", "").replace("−", "-"))
            value = float(scale.offset) + shown * 10.0**scale.power
            assert scale.share(value) == pytest.approx(share, abs=1e-3)  # about a pixel
            assert len(text) <= 10


def test_bars_stand_on_zero():
    panel = Panel([Bars(np.arange(3.0), np.array([8.0, 10]))], Axis(), Axis())
    assert scale_of(panel, "y")[:2] == (0, 10.5)


def axis_over(low, high, kind="number"):
    ends = np.array([low, high], float)
    scale = scale_of(Panel([Points(ends, ends)], Axis(kind=kind), Axis()), "x")
    return scale, found_ticks(scale, 900, across=True).marks


@pytest.mark.parametrize(
    ("low", "high", "kind", "unit", "some"),
    [
        (1990, 2030, "integer", "", {"2000"}),
        (0, 60_000, "number", "", {"40,000"}),
        (0, 600_000, "number", "(thousands)", {"400"}),
        (0, 2_400_000, "number", "(millions)", {"1.0", "2.0"}),
        (2, 11_000, "log", "(log scale)", {"10", "100", "1,000"}),
        (0.002, 0.9, "log", "(log scale)", {"0.01", "0.1"}),
        (40, 90, "log", "(log scale)", {"50", "80"}),
        (98, 112, "log", "", {"100", "110"}),
        (58_000, 230_000, "log", "(thousands, log scale)", {"100", "200"}),
    ],
)
def test_large_values_are_counted_in_a_unit_that_the_title_names(low, high, kind, unit, some):
    scale, marks = axis_over(low, high, kind)
    assert scale.unit == unit
    assert some <= {text for _, (text,) in marks}


def test_equal_ratios_are_equal_steps_on_a_log_axis():
    scale, _ = axis_over(1, 1000, "log")
    assert np.diff(scale.shares([1, 10, 100, 1000])) == pytest.approx([1 / 3.3] * 3)
    assert scale.share(0) == scale.share(-5) == -np.inf
