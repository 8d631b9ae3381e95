"""Short ways to run an analysis, and the slow definitions that tests compare it with."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from reportgen.messages import disclosed
from reportgen.models.new_rows import NewData
from reportgen.models.study import run_study
from reportgen.request.spec import make_spec


def study_of(frame, **options):
    return run_study([make_spec({"y": "y", **options})], frame)


def analyse(frame, x=None, **options):
    (analysis,) = study_of(frame, x=x, **options).analyses
    return analysis


def predictions_for(new, analysis):
    return analysis.predict_file(NewData(pd.DataFrame(new), analysis.spec))


def figures(records, name):
    """One figure of each estimate."""
    return np.array([getattr(record, name) for record in records])


def said(analysis):
    return " ".join(disclosed(notice.text) for notice in analysis.notices)


def terms_of(analysis, step=-1):
    return [analysis.term_name(term) for term in analysis.steps[step].terms]


def drawn(n=40, seed=0, slopes=(1, -2, 0.5), noise=1):
    """Columns y, then a, b, c... (mildly correlated), a factor g, and weights w."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, len(slopes))) + 0.4 * random.normal(size=(n, 1))
    frame = pd.DataFrame(x, columns=list("abcdef"[: len(slopes)]))
    frame.insert(0, "y", 20 + x @ slopes + noise * random.normal(size=n))
    frame["g"] = random.permutation(np.resize(["east", "north", "west"], n))
    frame["w"] = random.uniform(0.5, 3, n)
    return frame


class Slow(NamedTuple):
    b: np.ndarray
    covariance: np.ndarray
    sse: float
    df: int

    @property
    def se(self):
        return np.sqrt(np.diag(self.covariance))

    @property
    def p(self):
        return 2 * stats.t.sf(np.abs(self.b / self.se), self.df)


def matrix_of(frame, names, constant=True):
    """A text column becomes 0/1 columns for all but its first level."""
    parts = [np.ones((len(frame), int(constant)))]
    for name in names:
        parts.append(pd.get_dummies(frame[[name]], drop_first=True).to_numpy(float))
    return np.hstack(parts)


def slow_fit(x, y, weights=None):
    """Least squares by the pseudo-inverse."""
    root = np.ones(len(y)) if weights is None else np.sqrt(np.asarray(weights))
    x, y = x * root[:, None], np.asarray(y) * root
    inverse = np.linalg.pinv(x, rcond=1e-11)
    b, df = inverse @ y, len(y) - round(np.trace(inverse @ x))
    sse = float(np.square(y - x @ b).sum())
    return Slow(b, inverse @ inverse.T * sse / df, sse, df)


def slow_f(larger, smaller):
    """The partial F between two fits, and its p."""
    df1 = smaller.df - larger.df
    f = (smaller.sse - larger.sse) / df1 / (larger.sse / larger.df)
    return f, stats.f.sf(f, df1, larger.df)


def slow_selection(frame, names, method, constant=True, weights=None):
    """Each model's terms, with every candidate refitted on the rows."""

    def fit(terms):
        return slow_fit(matrix_of(frame, terms, constant), frame.y, weights)

    model = list(names) if method == "backward" else []
    models = [model] if model else []
    while True:
        leaving = {t: slow_f(fit(model), fit([o for o in model if o != t]))[1] for t in model}
        entering = {t: slow_f(fit([*model, t]), fit(model))[1] for t in names if t not in model}
        if method != "forward" and max(leaving.values(), default=0) > 0.10:
            model = [term for term in model if term != max(leaving, key=leaving.get)]
        elif method != "backward" and min(entering.values(), default=1) < 0.05:
            model = [*model, min(entering, key=entering.get)]
        else:
            return models or [[]]
        models.append(model)
