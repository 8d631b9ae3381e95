"""Synthetic data and requests that push a report's layout and wording to their edges."""

from pathlib import Path

import numpy as np
import pandas as pd

EXAMPLES = Path(__file__).parents[1] / "examples"
HOSTILE = ["<script>", "{{x}}", "$a_b$", "=1+1", "Größe Ωμέγα Доход"]


def ordinary(rows=60, seed=1):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.uniform(1, 9, (rows, 3)).round(2), columns=["a", "b", "c"])
    data["site"] = random.choice(["North", "South", "West"], rows)
    data["w"] = random.integers(1, 4, rows)
    data["name"] = [f"case {i}" for i in range(rows)]
    data["y"] = (30 + 2 * data.a - data.b + random.normal(size=rows)).round(3)
    return data


def long_names():
    random = np.random.default_rng(2)
    topics = ["Quarterly regional expenditure", "Share of households reporting", "Median distance"]
    names = [f"{topics[i % 3]} on item {i + 1} (adjusted)" for i in range(25)]
    data = pd.DataFrame(random.normal(50, 10, (400, 25)).round(2), columns=names)
    slopes = np.append(np.linspace(1, 0.3, 20), np.zeros(5)) * random.choice([-1, 1], 25)
    data["Overall satisfaction with municipal services"] = data @ slopes + random.normal(0, 9, 400)
    return data


def long_and_troubled():
    data = long_names().assign(period=range(400))
    data.iloc[:, 25] = np.exp(data.iloc[:, 25] / 25)
    data.iloc[5, 6], data.iloc[9, 7], data.iloc[3, 0] = -987, 987, np.nan
    return data


def hostile():
    data = ordinary()[["y", "a", "b", "c", "site", "name"]]
    data.columns = [*HOSTILE, "name"]
    data[HOSTILE[4]] = data[HOSTILE[4]].replace({"South": "<b>&amp;", "West": "=SUM(A1)"})
    data.loc[7, [HOSTILE[0], "name"]] = [70, "<img src=x>"]
    return data


def troubled():
    data = ordinary(150)
    data["c"] = data.a + data.b + np.random.default_rng(3).normal(0, 0.1, 150)
    data["y"] = np.exp(data.y / 4).round(1)
    data.loc[[4, 9], "y"] = np.nan
    return data


def changed(**columns):
    return lambda: ordinary().assign(**columns)


AB = {"y": "y", "x": ["a", "b"]}
SCENARIOS = {
    "simple": (ordinary, {"y": "y", "x": "a", "at": {"a": 20}}),
    "long": (
        long_names,
        {"y": "Overall satisfaction with municipal services", "x": [], "method": "stepwise"},
    ),
    "long_enter": (long_names, {"y": "Overall satisfaction with municipal services", "x": []}),
    "wordy": (
        long_and_troubled,
        {
            "y": "Overall satisfaction with municipal services",
            "x": [],
            "method": "backward",
            "missing": "mean",
            "fit_where": "period<380",
        },
    ),
    "null": (ordinary, {"y": "w", "x": ["a", "c"]}),
    "one_small_p": (ordinary, {"y": "w", "x": ["a", "b", "c"]}),
    "none_qualifies": (ordinary, {"y": "w", "x": ["a", "c"], "method": "stepwise"}),
    "empty_origin": (ordinary, {"y": "y", "blocks": [("remove", ["a"])], "no_constant": True}),
    "hostile": (hostile, {"y": HOSTILE[0], "x": HOSTILE[1:], "id": "name", "title": "<i>{{x}}"}),
    "troubled": (troubled, {"y": "y", "x": ["a", "b", "c"], "id": "name", "robust": "hc3"}),
    "products": (ordinary, {"y": "log(y)", "x": ["a*site", "b", "b^2", "log(c)"]}),
    "factor_only": (ordinary, {"y": "y", "x": "site"}),
    "origin": (ordinary, {**AB, "no_constant": True, "weights": "w"}),
    "root": (ordinary, {"y": "sqrt(y)", "x": "a", "fit_where": "c<7", "threshold": 2}),
    "untestable": (ordinary, {"y": "y", "x": ["a", "site"], "fit_where": "site!=West"}),
    "perfect": (changed(y=lambda d: 1 + 2 * d.a), AB),
    "dependent": (changed(c=lambda d: d.a + d.b, w=1), {"y": "y", "x": ["a", "b", "c", "w"]}),
    "extreme": (changed(a=lambda d: d.a * 1e-40, y=lambda d: d.y * 1e60), AB),
    "three_rows": (lambda: ordinary(3), {"y": "y", "x": "a"}),
    "pairwise": (changed(a=lambda d: d.a.where(d.c > 2)), {**AB, "missing": "pairwise"}),
    "mean": (changed(a=lambda d: d.a.where(d.c > 2)), {**AB, "missing": "mean"}),
    "confidential": (troubled, {**AB, "id": "name", "no_data": True, "fit_where": "b<8"}),
    "many_rows": (lambda: ordinary(6000), {**AB, "fit_where": "c<8"}),
    "groups": (changed(site=lambda d: d.site.where(d.index > 0, "Tiny")), {**AB, "by": "site"}),
    "many_groups": (
        lambda: ordinary(200).assign(site=np.arange(200) % 9),
        {**AB, "by": "site", "method": "stepwise"},
    ),
}
