"""Seeded random requests end in a sound report or a refusal. The modules run more seeds by hand."""

import pytest
import random_expressions
import random_jobs

# Each of these once met a fault of its own kind.
JOBS = [8, 24, 64, 233, 449, 629, 645, 678, 1050, 1108]


@pytest.mark.parametrize("seed", JOBS)
def test_a_mixture_of_options_on_awkward_data(seed, tmp_path):
    assert random_jobs.faults_of(seed, tmp_path, ["json"])[1] == []


def test_formulas_terms_and_conditions():
    outcomes = [random_expressions.faults_of(seed) for seed in range(60)]
    assert [fault for _, faults in outcomes for fault in faults] == []
    assert sum(has_run for has_run, _ in outcomes) >= 10
