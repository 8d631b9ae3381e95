"""Charts, judged by their pixels and by the text that is put on them."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from PIL import Image

from reportgen.document.charts import (
    Axis,
    Band,
    Bars,
    Chart,
    Density,
    Heat,
    Intervals,
    Labels,
    Line,
    Panel,
    Points,
    Rule,
    Zones,
)
from reportgen.document.text import plain
from reportgen.render.chart import canvas as chart_canvas
from reportgen.render.chart import text as chart_text
from reportgen.render.chart.canvas import Box, Canvas
from reportgen.render.chart.frame import Frame
from reportgen.render.chart.picture import arrange, render_chart

MAIN, ALERT = (0x1F, 0x5A, 0x8C), (0xC2, 0x41, 0x0C)
BARE = Axis(ticks=[], limits=(0, 1))
NAMES = [f"A very long predictor name that runs on and on {n:03}" for n in range(25)]
ROWS = Axis(ticks=[(-at, name) for at, name in enumerate(NAMES)])


def floats(*values):
    return np.array(values, float)


def alone(*layers, x=BARE, y=BARE, size=(80, 50)):
    return Chart([Panel(layers, x, y)], *size)


def scatter(scale=1.0, offset=0.0, name="x", title=""):
    x, y = np.random.default_rng(1).normal(size=(2, 50)) * scale + offset
    layers = [Points(x, y, label="Cases"), Labels(x[:9], y[:9], [f"Row {n}" for n in range(9)])]
    return Panel(layers, Axis(name), Axis(name), title)


def pixels(chart):
    return np.asarray(Image.open(io.BytesIO(render_chart(chart))).convert("RGB")).astype(int)


def where(picture, colour):
    """Within 10 levels, which allows for the palette."""
    return np.abs(picture - colour).max(axis=2) <= 10


@pytest.fixture
def texts(monkeypatch):
    """Each line of text that is painted, with the box of its ink."""
    found, inked, start = [], chart_canvas._inked, Canvas.__init__
    names = {}

    def naming(text, *look):
        image = inked(text, *look)
        names[id(image)] = plain(text), image
        return image

    def watching(self, *size):
        start(self, *size)
        draw = self._agg.draw_image

        def record(pen, x, y, image):
            if id(image) in names and image[..., 3].any():
                rows, columns = np.nonzero(image[..., 3])
                box = Box(x + columns.min(), y + rows.min(), x + columns.max(), y + rows.max())
                found.append((names[id(image)][0], box))
            draw(pen, x, y, image)

        self._agg.draw_image = record

    monkeypatch.setattr(chart_canvas, "_inked", naming)
    monkeypatch.setattr(Canvas, "__init__", watching)
    return found


def test_the_png_is_opaque_plain_and_of_the_size_asked():
    png = render_chart(Chart([scatter()], 170, 62))
    image = Image.open(io.BytesIO(png))
    assert image.size == (1275, 465)
    assert tuple(png[24:29]) == (8, 3, 0, 0, 0)  # 8 bits, a palette, not interlaced
    assert "transparency" not in image.info
    assert image.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    assert len(png) < 40_000


def test_a_point_is_painted_at_its_place():
    picture = pixels(alone(Points(floats(0.25), floats(0.75))))
    rows, columns = np.nonzero(where(picture, MAIN))
    # The margins of a bare panel are under 2 mm, which is 4% of its height.
    assert columns.mean() / picture.shape[1] == pytest.approx(0.25, abs=0.02)
    assert rows.mean() / picture.shape[0] == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("kind", [Points, Line])
def test_tones_differ_without_colour(kind):
    shapes = set()
    for tone in ("main", "fit", "alert", "guide", "ok", "caution"):
        grey = pixels(alone(kind(floats(0.2, 0.8), floats(0.3, 0.6), tone))).mean(axis=2)
        shapes.add((grey < (255 + grey.min()) / 2).tobytes())
    assert len(shapes) == 6


def test_density_darkens_with_the_log_of_the_count_from_the_bottom_row_up():
    picture = pixels(alone(Density(floats([0, 1], [100, 10_000]), (0, 1), (0, 1)))).mean(axis=2)
    (hundred, most), (none, one) = picture[90::190, 150::300]
    assert none == 255 > one > hundred > most
    assert hundred == pytest.approx((one + most) / 2, abs=5)  # one step of the palette


def test_overlapping_bands_darken():
    x = floats(0, 1)
    column = pixels(alone(Band(x, 0 * x + 0.2, 0 * x + 0.8), Band(x, 0 * x + 0.4, 0 * x + 0.6)))
    outside, outer, inner = column[[30, 110, 187], 300].mean(axis=1)
    assert outside > outer > inner


def test_a_rule_is_kept_in_view():
    chart = alone(Points(floats(0, 1), floats(0, 1)), Rule("y", 50, "alert"), y=Axis())
    assert where(pixels(chart), ALERT)[:40].any()


def test_heat_shows_values_and_leaves_nan_blank(texts):
    values = floats([1, np.nan], [-0.25, -1])
    picture = pixels(alone(Heat(values, 0.7), x=Axis(ticks=[]), y=Axis(ticks=[])))
    assert where(picture, MAIN)[80, 60] and where(picture, ALERT)[330, 540]
    assert (picture[80, 540] == 255).all()
    assert {"1.00", "−.25", "−1.00"} <= {text for text, _ in texts}


def test_zones_are_captioned_only_where_there_is_room(texts):
    zones = Zones([0, 1.98, 2.02, 4], ["alert", "caution", "ok"], ["Low", "Unclear", "High"])
    render_chart(alone(zones, x=Axis(ticks=[]), size=(170, 24)))
    assert [text for text, _ in texts] == ["Low", "High"]


def test_crowded_labels_are_dropped_from_the_least_important(texts):
    at = np.full(20, 0.5)
    render_chart(alone(Labels(at, at, [f"Case {n}" for n in range(20)])))
    assert 1 < len(texts) < 20
    assert [text for text, _ in texts] == [f"Case {n}" for n in range(len(texts))]


def test_the_legend_is_one_row_above_the_data(texts):
    x = floats(0, 1)
    picture = pixels(alone(Line(x, x, "main", "Actual"), Points(x, x, "alert", "Flagged")))
    (_, first), (_, second) = texts
    assert first.top == pytest.approx(second.top, abs=1) and first.right < second.left
    highest_point = len(picture) - np.nonzero(where(picture, ALERT)[:, 500:])[0].min()
    assert highest_point < second.bottom


def test_panels_with_the_same_keys_share_one_legend(texts):
    render_chart(Chart([scatter()] * 3, 170, 45, 3))
    assert [text for text, _ in texts].count("Cases") == 1


def test_panels_of_a_grid_are_one_size_and_in_line():
    panels = [scatter(), scatter(1e5, title="Titled"), scatter(name=NAMES[0]), scatter(1e-3)]
    frames = [Frame(panel, (), (600, 340)) for panel in panels]
    a, b, c, d = (box for box, _ in arrange(frames, 2, Box(0, 0, 1200, 680)))
    assert len({(box.width, box.height) for box in (a, b, c, d)}) == 1
    assert (a.left, b.left, a.top, c.top) == (c.left, d.left, b.top, d.top)


SPREAD = np.linspace(-1, 1, 25)
HARD = {
    "units": Chart(
        [scatter(10.0**power) for power in (-100, -7, -3, 0, 5, 7, 12, 100)], 170, 90, 4
    ),
    "offsets": Chart([scatter(1e-3, 1e9), scatter(1e90, -1e100), scatter(0, 5)], 170, 45, 3),
    "titles": Chart([scatter(name=name, title=name) for name in NAMES[:4]], 170, 45, 4),
    "intervals": alone(
        Intervals(-np.arange(25.0), SPREAD, SPREAD - 1, SPREAD + 1),
        x=Axis(),
        y=ROWS,
        size=(170, 62),
    ),
    "heat": alone(
        Heat(np.outer(SPREAD, SPREAD), 0.7),
        x=Axis(ticks=list(enumerate(NAMES))),
        y=ROWS,
        size=(170, 160),
    ),
    "legend": alone(*(Line(SPREAD, SPREAD, label=name) for name in NAMES[:4])),
    "dates": alone(Line(45_000 + 40 * SPREAD, SPREAD), x=Axis("When", kind="date"), y=Axis()),
    "uneven": alone(x=Axis(ticks=[(0, "0"), (1.5, "1.50"), (1.52, "1.52"), (4, "4")])),
}


@pytest.mark.parametrize("name", HARD)
def test_no_text_is_clipped_or_collides(name, texts):
    height, width, _ = pixels(HARD[name]).shape
    assert len(texts) >= 3
    assert [text for text, box in texts if not Box(0, 0, width - 1, height - 1).holds(box)] == []
    assert [(a, b) for (a, one), (b, two) in combinations(texts, 2) if one.meets(two)] == []


def test_shortened_names_still_differ(texts):
    render_chart(HARD["heat"])
    assert sorted(text[-3:] for text, _ in texts if text.startswith("A very")) == sorted(
        [name[-3:] for name in NAMES] * 2
    )


def test_narrow_panels_count_in_thousands_sooner(texts):
    for width in (40, 80):
        render_chart(Chart([scatter(2e4)], width, 45))
    assert [text for text, _ in texts if text[0] == "x"] == ["x (thousands)"] * 2 + ["x"] * 2


def test_a_long_axis_title_keeps_its_unit(texts):
    render_chart(Chart([scatter(1e7, name=NAMES[0] * 3)] * 4, 170, 45, 4))
    assert sum("(millions)" in text for text, _ in texts) == 8


@pytest.mark.parametrize("kind", ["number", "integer", "date"])
@pytest.mark.parametrize(
    "values",
    [[], [np.nan] * 2, [np.inf, -np.inf, 1], [0, 0], [-1e308, 1e308], [5e-324, 0], [1, 1 + 2e-16]],
)
def test_degenerate_values_are_painted_without_complaint(values, kind):
    v = floats(*values)
    layers = [
        *(Points(v, v), Line(v, v), Band(v, v, v, label="Band"), Intervals(v, v, v, v)),
        *(Bars(np.append(v, 1), v), Labels(v, v, ["a"] * len(v)), *(Rule("x", at) for at in v)),
        Density(np.diag(v), (0, 0), (0, 0)),
    ]
    panels = [Panel(chosen, Axis(kind=kind), Axis(kind=kind)) for chosen in (layers, layers[:1])]
    panels.append(Panel([Heat(np.diag(v), 0.5)], Axis(), Axis()))
    assert pixels(Chart(panels, 120, 30, 3)).min() < 128


def test_text_is_never_mathematics(texts):
    render_chart(alone(x=Axis(r"$a_b$ $\nonsense{$", ticks=[])))
    ((text, box),) = texts
    assert box.width == pytest.approx(chart_text.text_width(text, 8), rel=0.05)  # side bearings


def test_other_alphabets_show_and_a_missing_glyph_is_a_quiet_box():
    box = chart_text.coverage("□", 8).tobytes()
    assert all(chart_text.coverage(letter, 8).tobytes() != box for letter in "éΩЖ−√")
    assert chart_text.coverage("\U000f1234", 8).any()
    render_chart(alone(x=Axis("日本語 \U0001f600 \x00\n\ud800 e\u0301", ticks=[])))


def test_the_users_matplotlib_settings_are_neither_read_nor_changed():
    chart = Chart([scatter(), *HARD["dates"].panels], 170, 62, 2)
    usual = render_chart(chart)
    for cached in (chart_canvas._inked, chart_text.coverage, chart_text._glyph):
        cached.cache_clear()
    settings = {"text.usetex": True, "font.family": "serif", "path.simplify_threshold": 1.0}
    with matplotlib.rc_context({**settings, "axes.unicode_minus": False, "path.snap": False}):
        before = matplotlib.rcParams.copy()
        assert render_chart(chart) == usual
        assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_threads_paint_the_same_pictures():
    charts = [Chart([scatter(name=f"Thread {n}")], 60, 40) for n in range(6)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(render_chart, charts))
    chart_canvas._inked.cache_clear()
    chart_text.coverage.cache_clear()
    assert together == [render_chart(chart) for chart in charts]


def test_matplotlibs_slow_modules_stay_unloaded():
    script = (
        "import sys, reportgen.render.chart;"
        "assert not {'matplotlib.pyplot', 'matplotlib.figure'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
