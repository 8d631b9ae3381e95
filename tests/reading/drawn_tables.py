"""Random tables of real cases, of the kinds in which a summary could appear by coincidence."""

import numpy as np


def small_integers(random, n, k):
    return random.integers(0, random.choice([2, 4, 10]), (n, k))


def likert(random, n, k):
    mood = random.normal(size=(n, 1))
    return np.clip(np.rint(3 + mood + 0.6 * random.normal(size=(n, k))), 1, 5)


def sliders(random, n, k):
    """From 0 to 100, with some who answer alike to everything."""
    table = np.clip(np.rint(random.normal(75, 25, (n, 1)) + random.normal(0, 9, (n, k))), 0, 100)
    table[random.integers(0, n, 3)] = [[0], [50], [100]]
    return table


def counts(random, n, k):
    return random.poisson(random.choice([0.3, 2, 30]) * random.lognormal(size=(n, 1)), (n, k))


def signed(random, n, k):
    return random.integers(-3, 4, (n, k))


def measurements(random, n, k):
    shared = random.normal(size=(n, 1))
    return (50 + 10 * shared + random.choice([1, 10]) * random.normal(size=(n, k))).round(
        random.choice([0, 1, 2])
    )


def sizes(random, n, k):
    size = random.lognormal(5, 1.5, (n, 1))
    table = (size * random.lognormal(0, 0.3, (n, k))).round()
    return table[np.argsort(table[:, 0])[:: random.choice([1, -1])]]


def ties(random, n, k):
    return measurements(random, 3, k)[random.integers(0, 3, n)]


def constant_columns(random, n, k):
    table = measurements(random, n, k)
    table[:, 1:] = random.choice([0, 1, 2020], k - 1)
    return table


def time_series(random, n, k):
    walk = np.cumsum(random.normal(random.choice([0, 1]), 1, (n, k)), axis=0).round(1)
    walk[:, 0] = np.arange(n) + random.choice([0, 1, 1990])
    return walk


def growth(random, n, k):
    rate = random.choice([1.1, 1.618, 2, 3])
    return (rate ** np.arange(min(n, 25))[:, None] * random.integers(1, 5, k)).round()


def inflation(random, n, k):
    rates = random.normal(1.9, 0.15, (min(n, 20), 1)) + random.normal(0, 0.05, (min(n, 20), k))
    return (100 * np.cumprod(rates, axis=0)).round()


def straight_line(random, n, k):
    return np.arange(1, n + 1)[:, None] * random.integers(1, 4, k) + random.integers(0, 2, k)


def one_at_the_mean(random, n, k):
    """Ratings, of which the last is the others' mean as nearly as a rating can be."""
    table = likert(random, n, k)
    table[-1] = table[:-1].mean(axis=0).round()
    return table


def centre_points(random, n, k):
    """An experiment's corners, and then its centre."""
    corners = np.array([[100 + 100 * (run >> j & 1) for j in range(k)] for run in range(2**k)])
    table = np.vstack([corners, np.full((random.integers(1, 4), k), 150)]).astype(float)
    table[:, 0] = (table[:, 1:].sum(axis=1) / 20 + random.normal(size=len(table))).round(1)
    return table


def one_gap_filled_with_the_mean(random, n, k):
    table = measurements(random, n, k)
    table[-1, 0] = table[:-1, 0].mean()
    return table


KINDS = [
    *(small_integers, likert, sliders, counts, signed, measurements, sizes, ties, constant_columns),
    *(time_series, growth, inflation, straight_line, one_at_the_mean, centre_points),
    one_gap_filled_with_the_mean,
]
STATISTICS = {
    "sum": lambda t: t.sum(axis=0),
    "mean": lambda t: t.mean(axis=0),
    "sd": lambda t: t.std(axis=0, ddof=1),
    "variance": lambda t: t.var(axis=0, ddof=1),
    "population variance": lambda t: t.var(axis=0),
    "range": lambda t: np.ptp(t, axis=0),
    "median": lambda t: np.median(t, axis=0),
    "min": lambda t: t.min(axis=0),
    "max": lambda t: t.max(axis=0),
    "count": lambda t: np.full(t.shape[1], len(t)),
}
