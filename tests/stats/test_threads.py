from concurrent.futures import ThreadPoolExecutor

import pytest
from reference.fitting import drawn
from threadpoolctl import ThreadpoolController

import reportgen


def test_analyses_side_by_side_never_change_the_hosts_blas(monkeypatch):
    blas = ThreadpoolController().select(user_api="blas")
    frame, before = drawn(3000), blas.info()

    def coefficients():
        return reportgen.analyze(frame, y="y", x=["a", "b", "g"]).table("coefficients")["b"]

    alone = coefficients()
    monkeypatch.setattr("reportgen.arrays.WORTH_THREADS", 0)
    monkeypatch.setattr("reportgen.stats.sample.BLOCK_ROWS", 100)
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(coefficients) for _ in range(4)]
        while not all(run.done() for run in runs):
            assert blas.info() == before
        assert blas.info() == before
    for run in runs:
        assert list(run.result()) == pytest.approx(list(alone), rel=1e-12)
