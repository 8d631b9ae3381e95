"""Measure the verdicts on simulated data: python tests/calibrate.py [SCALE]

Prints the tables of docs/checks.md, and exits with status 1 if well-specified data show a
"problem" in a tenth of the reports of any cell. SCALE multiplies the number of reports.
"""

import os
import sys
import zlib
from collections import Counter

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from scipy import signal

from reportgen.data.dataset import Dataset, Source, Variable
from reportgen.design.build import build_design
from reportgen.design.model import model_of
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.request.spec import make_spec

REPORTS = {20: 600, 50: 500, 200: 300, 2_000: 300, 100_000: 60}
DESIGNS = {
    "1 predictor": {"k": 1},
    "3 predictors": {"k": 3},
    "10 predictors": {"k": 10},
    "3 and a factor of 4 levels": {"k": 3, "factor": True},
    "3, weighted": {"k": 3, "weighted": True},
    "3, no constant": {"k": 3, "constant": False},
    "3, skewed": {"k": 3, "skewed": True},
    "10, weighted, no constant": {"k": 10, "weighted": True, "constant": False},
    "3, with `--order`": {"k": 3, "ordered": True},
}


def simulate(
    random,
    n,
    k,
    factor=False,
    weighted=False,
    constant=True,
    ordered=False,
    skewed=False,
    fault=None,
):
    """The verdicts on one sample. Predictors are normal, correlate at 0.2, and explain half."""
    z = (random.normal(size=(k, n)) + 0.5 * random.normal(size=n)) / np.sqrt(1.25)
    z, error = np.exp(0.7 * z) if skewed else z, random.normal(size=n)
    if fault:
        error = fault(z, error, random)
    signal_part = z.sum(axis=0) / np.sqrt(k + 0.2 * k * (k - 1))
    columns = {f"x{j}": 50 + 10 * values for j, values in enumerate(z)}
    options = {"y": "y", "x": list(columns), "no_constant": not constant}
    if weighted:
        columns["w"], options["weights"] = random.uniform(0.2, 5, n), "w"
        error = error / np.sqrt(columns["w"])
    if ordered:
        columns["t"], options["order"] = np.arange(n, dtype=float), "t"
    if factor:
        columns["g"] = random.permutation(np.arange(n) % 4).astype(float)
        options["x"].append("factor(g)")
        signal_part = signal_part + 0.5 * columns["g"]
    # This intercept puts the plane through the origin.
    columns["y"] = 5 * k / np.sqrt(k + 0.2 * k * (k - 1)) + signal_part + error
    variables = {name: Variable(name, "number", values) for name, values in columns.items()}
    dataset, spec = Dataset(Source("simulated"), variables, np.arange(n) + 2), make_spec(options)
    return LinearAnalysis(build_design(dataset, model_of(dataset, spec), spec), spec).verdicts


def curve(size):
    return lambda z, error, random: error + size * (z[0] ** 2 - 1) / np.sqrt(2)


def funnel(ratio):
    """The error's spread grows by `ratio` from -2 to +2 standard deviations of a predictor."""
    return lambda z, error, random: error * ratio ** (z[0] / 4)


def autocorrelation(rho):
    return lambda z, error, random: signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], error)


def outlier(size):
    return lambda z, error, random: np.append(size, error[1:])


def influential(z, error, random):
    """One row far enough out to have leverage near a half, 8 errors off the plane."""
    z[0, 0] = np.sqrt(len(error))
    return np.append(8, error[1:])


def heavy_tails(df):
    return lambda z, error, random: random.standard_t(df, len(error))


def skew(shape):
    return lambda z, error, random: (random.gamma(shape, size=len(error)) - shape) / np.sqrt(shape)


PLANTED = {
    "Curve as large as the error": ("linearity", {"fault": curve(1)}),
    "Funnel, spread × 6": ("equal_variance", {"fault": funnel(6)}),
    "Autocorrelation 0.6, with `--order`": (
        "independence",
        {"fault": autocorrelation(0.6), "ordered": True},
    ),
    "Autocorrelation 0.6, file order": ("independence", {"fault": autocorrelation(0.6)}),
    "Exponential errors": ("normality", {"fault": skew(1)}),
    "One outlier of 7 SD": ("outliers", {"fault": outlier(7)}),
    "One remote row, 8 SD off": ("influence", {"fault": influential}),
}
TRIVIAL = {
    "Curve of 0.05 SD": {"fault": curve(0.05)},
    "Funnel, spread × 1.2": {"fault": funnel(1.2)},
    "Autocorrelation 0.05, with `--order`": {"fault": autocorrelation(0.05), "ordered": True},
    "Skewness 0.2": {"fault": skew(100)},
    "t errors on 15 df": {"fault": heavy_tails(15)},
    "One outlier of 7 SD": {"fault": outlier(7)},
}


def reports(name, n, count, settings):
    random = np.random.default_rng([zlib.crc32(name.encode()), n])
    return [simulate(random, n, **{"k": 2, **settings}) for _ in range(max(round(count), 1))]


def share(found, verdicts, check=None):
    """Of the reports that have one of `verdicts`, on `check` or else on any check."""
    hits = [any(v in verdicts for c, v in one.items() if check in (None, c)) for one in found]
    return np.mean(hits)


def line(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def header(title, columns):
    print()
    line(title, *columns)
    line("---", *["---:"] * len(columns))


def main(scale):
    sizes, worst, causes, total = [f"{n:,} rows" for n in REPORTS], 0, Counter(), 0
    header("Any problem", sizes)
    for name, settings in DESIGNS.items():
        cells = [reports(name, n, count * scale, settings) for n, count in REPORTS.items()]
        rates = [share(found, ["problem"]) for found in cells]
        line(name, *(f"{rate:.1%}" for rate in rates))
        worst, total = max(worst, *rates), total + sum(map(len, cells))
        causes.update(pair for found in cells for one in found for pair in one.items())
    header("All of those reports", ["Problem", "Caution"])
    for check in cells[0][0]:
        line(
            check, *(f"{causes[check, verdict] / total:.1%}" for verdict in ("problem", "caution"))
        )
    header("Problem (problem or caution)", sizes)
    for name, (check, settings) in PLANTED.items():
        cells = [reports(name, n, count * scale / 3, settings) for n, count in REPORTS.items()]
        rates = [[share(f, v, check) for v in (["problem"], ["problem", "caution"])] for f in cells]
        line(name, *(f"{problem:.0%} ({either:.0%})" for problem, either in rates))
    header("Trivial, in 100,000 rows", ["Any problem"])
    for name, settings in TRIVIAL.items():
        line(name, f"{share(reports(name, 100_000, 20 * scale, settings), ['problem']):.0%}")
    return int(worst >= 0.1)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 1))
