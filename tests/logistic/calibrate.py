"""Measure a logistic model's verdicts and ranges on simulated data, for docs/logistic.md.

python tests/logistic/calibrate.py [SCALE]    SCALE multiplies the number of reports
"""

import os
import sys
from collections import Counter

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from scipy.special import expit

from reportgen import DataError
from reportgen.data.dataset import Dataset, Source, Variable
from reportgen.design.build import build_design
from reportgen.design.model import model_of
from reportgen.models.logistic.analysis import LogisticAnalysis
from reportgen.request.spec import make_spec

REPORTS = {50: 300, 200: 300, 2_000: 200, 20_000: 200}
CHECKS = ("linearity", "calibration", "influence")
SPEC = make_spec({"y": "y", "x": ["a", "b", "c"], "model": "logistic"})


def draw(kind, n, random):
    a, b, c = random.normal(size=(3, n))
    if kind == "sound, skewed predictor":
        c = random.lognormal(size=n)
    logits = 0.8 * a - 0.5 * b + 0.3 * c - (3 if kind == "sound, 7% events" else 0.4)
    chance = expit(logits + 0.6 * (a**2 - 1) * (kind == "a curve"))
    if kind == "chances level off":
        chance = 0.1 + 0.5 * expit(6 * logits)
    y = (random.random(n) < chance).astype(float)
    if kind == "one wild row":
        a[0], y[0] = 12, 0
    return {"a": a, "b": b, "c": c, "y": y}, np.mean(expit(logits + 0.8) - expit(logits))


def measure(kind, n, reports):
    random, seen = np.random.default_rng(n), Counter()
    for _ in range(reports):
        columns, truth = draw(kind, n, random)
        variables = {name: Variable(name, "number", own) for name, own in columns.items()}
        dataset = Dataset(Source("simulated"), variables, np.arange(n) + 2)
        try:
            found = LogisticAnalysis(build_design(dataset, model_of(dataset, SPEC), SPEC), SPEC)
        except DataError:
            continue
        effect = next(effect for effect in found.effects if effect.move.column == "a")
        seen.update([*found.verdicts.items(), "fitted"])
        seen["covered"] += effect.low < truth < effect.high
    cells = [
        " / ".join(f"{100 * seen[check, v] / seen['fitted']:.0f}" for v in ("caution", "problem"))
        for check in CHECKS
    ]
    return [*cells, f"{100 * seen['covered'] / seen['fitted']:.0f}" if "sound" in kind else ""]


if __name__ == "__main__":
    scale = float(sys.argv[1]) if sys.argv[1:] else 1
    print(
        "| Data | Rows | Linearity | Calibration | Influence | Range covers |\n" + "|---" * 6 + "|"
    )
    sound = ("sound", "sound, skewed predictor", "sound, 7% events")
    for kind in (*sound, "a curve", "chances level off", "one wild row"):
        for n, reports in REPORTS.items():
            print(f"| {kind} | {n:,} | {' | '.join(measure(kind, n, int(reports * scale)))} |")
