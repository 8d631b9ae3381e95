"""Synthetic data with two outcomes, and a slow logistic fit to compare with."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from reportgen.models.study import run_study
from reportgen.request.spec import make_spec

DATA = Path(__file__).with_name("synthetic.csv")
R = json.loads(
    DATA.with_name("reference.json").read_text(encoding="utf-8")
)  # from make_reference.R


def table():
    return pd.read_csv(DATA)


def fitted(frame=None, x=("a", "b", "g"), **options):
    terms = {} if "blocks" in options else {"x": x}
    spec = make_spec({"y": "y", "model": "logistic", **terms, **options})
    return run_study([spec], table() if frame is None else frame).analyses[0]


def drawn(n, slopes, seed=0, constant=-0.3):
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, len(slopes)))
    frame = pd.DataFrame(x, columns=[f"x{j}" for j in range(len(slopes))])
    return frame.assign(y=(random.random(n) < expit(constant + x @ slopes)).astype(int))


def newton(x, y):
    """The coefficients, their covariance and the deviance. `x` has its column of ones."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    b = np.zeros(x.shape[1])
    for _ in range(14):
        p = expit(x @ b)
        covariance = np.linalg.inv((x.T * p * (1 - p)) @ x)
        b += covariance @ x.T @ (y - p)
    return b, covariance, -2 * np.log(np.where(y, p, 1 - p)).sum()


def columns(frame, *names):
    return np.column_stack([np.ones(len(frame)), *(frame[name] for name in names)])
