"""Any mixture of awkward data and options ends in a full result or a clear refusal."""

import re

import numpy as np
import pandas as pd
import pytest
from reference.fitting import study_of

from reportgen.errors import ReportgenError
from reportgen.output.record import record_of
from reportgen.output.terminal import summary_of
from reportgen.render.json import render_json
from reportgen.request.spec import STYLES
from reportgen.styles.report import build_report
from reportgen.topics.results import Results
from reportgen.workbook import build_workbook

TERMS = [
    *("a", "b", "c", "a", "b", "sum", "same", "zero", "spike", "near", "g", "nested", "lone"),
    *("g*h", "a*g", "a*b", "a:g", "a^2", "log(c)", "center(a)^2", "factor(code)", "c^-1"),
]
RESPONSES = ["y"] * 8 + ["log(y)", "log10(y)", "sqrt(y)", "y^2", "y^-1", "y^3", "center(y)^2"]
METHODS = ["enter", "enter", "stepwise", "stepwise", "forward", "backward"]


def awkward_frame(random):
    n = random.choice([2, 3, 4, 5, 6, 8, 12, 25, 25, 60, 60])
    a, b = random.normal(size=(2, n))
    if random.random() < 0.3:
        a, b = (2 * a).round(), b.round()
    nested = random.integers(0, 5, n)
    noise = random.choice([0, 1e-9, 1, 1, 1]) * random.normal(size=n)
    shapes = [10 + a + 2 * b + noise, a + noise, np.exp(a + noise), nested + noise, noise.round()]
    y = shapes[random.integers(len(shapes))]
    y[0] += random.choice([0, 0, 0, 50])
    frame = pd.DataFrame({"y": y, "a": a, "b": b, "c": random.uniform(1, 9, n), "sum": a + b})
    frame = frame.assign(
        same=0.1,
        zero=0.0,
        spike=np.arange(n) == 1,
        near=a + random.choice([1e-3, 1e-8, 1e-13]) * random.normal(size=n),
        g=[f"g{code // 2}" for code in nested],
        nested=[f"n{code}" for code in nested],
        h=random.choice(["p", "q", "r"], n),
        lone="only",
        code=random.integers(0, 3, n),
        w=random.uniform(0.1, 5, n) * random.choice([1, 1, 1e-30, 1e30]),
        t=random.integers(0, n, n).astype(float),
    ).astype({"spike": float})
    for column in ("y", "a", "b"):
        frame[column] *= random.choice([1, 1, 1, 1, 1, 1e-100, 1e100])
    if random.random() < 0.4:
        for column in ("y", "a", "c", "g", "t"):
            frame.loc[random.random(n) < 0.1, column] = None
    return frame


def awkward_options(random):
    blocks = [
        (random.choice(METHODS), random.choice(TERMS, random.integers(1, 5)).tolist())
        for _ in range(random.choice([1, 1, 2]))
    ]
    if random.random() < 0.2:
        blocks.append(("remove", blocks[0][1][: random.integers(1, 4)]))
    choices = {
        "no_constant": [True],
        "weights": ["w"],
        "missing": ["pairwise", "mean"],
        "order": ["t", "h"],
        "fit_where": ["t<20", "h!=p"],
        "future_runs": [4],
        "robust": ["hc3", "hac", "none"],
        "cluster": [None, "h", "t"],
        "bootstrap": [None, 100],
        "no_data": [None, True],
        "by": [None, "h"],
        "p_enter": [0.5],
        "tolerance": [None, 0.01],
    }
    chosen = {
        name: values[random.integers(len(values))]
        for name, values in choices.items()
        if random.random() < 0.25
    }
    return {
        "y": random.choice(RESPONSES),
        "blocks": blocks,
        "style": random.choice(STYLES),
        **chosen,
    }


def read_everything(results):
    """Every figure and sentence that a report can show."""
    for analysis in results.study.analyses:
        for stage in analysis.stages:
            assert stage.df >= 1
            assert 0 <= stage.r2 <= 1 + 1e-9
            assert np.isfinite([(own.b, own.se) for own in stage.coefficients]).all()
            assert not stage.change.p > 1
        for own in analysis.coefficients:
            assert not own.ci_low > own.ci_high
            assert np.isnan(own.p) or (own.p < 0.05) == (own.ci_low > 0 or own.ci_high < 0)
        assert not any(np.isinf(figure).any() for figure in analysis.jackknife)
        if found := analysis.predictions:
            assert not np.isinf([found.predicted, found.low, found.high]).any()
            assert not (found.low > found.high).any()
            assert all(found.notes[i] for i in np.flatnonzero(np.isnan(found.predicted)))
    texts = [summary_of(results), render_json(record_of(results)).decode()]
    for section in build_report(results).sections:
        for block in section.blocks:
            texts += [getattr(block, "text", ""), getattr(block, "reading", "")]
    assert not re.findall(r".{0,60}(?:\bnan\b|\binf\b|[\ufde0-\ufde2]).{0,20}", "\n".join(texts))


def try_seed(seed):
    random = np.random.default_rng(seed)
    try:
        study = study_of(awkward_frame(random), **awkward_options(random))
    except ReportgenError:
        return False
    read_everything(Results(study))
    if not seed % 5:
        build_workbook(Results(study))
    return True


@pytest.mark.parametrize("batch", range(4))
def test_awkward_requests_neither_crash_nor_warn(batch):
    finished = [try_seed(seed) for seed in range(100 * batch, 100 * (batch + 1))]
    assert sum(finished) > 30
