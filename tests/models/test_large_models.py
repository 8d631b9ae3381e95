"""What the tables of a large model leave out, and that its shortcuts change no figure."""

import numpy as np
import pandas as pd
import pytest
from logistic.drawn import columns, drawn, fitted, newton

import reportgen
from reportgen import limits
from reportgen.models.logistic import analysis as logistic

ALL_ENTER = {"method": "stepwise", "p_enter": 0.9, "p_remove": 0.95}


def wide(rows, width):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, width))).add_prefix("x")
    return frame.assign(y=frame.sum(axis=1) + random.normal(size=rows)), list(frame.columns)


def test_many_steps_keep_their_summaries_and_the_last_coefficients(monkeypatch):
    frame, names = wide(300, 80)
    cut = reportgen.analyze(frame, y="y", x=names, **ALL_ENTER)
    assert len(cut.table("model_summary")) == 80
    assert set(cut.table("coefficients").model) == {80}
    assert any("For their size" in notice for notice in cut.notices)

    whole = reportgen.analyze(frame, y="y", x=names, all_tables=True, **ALL_ENTER)
    assert not any("For their size" in notice for notice in whole.notices)
    step = whole.table("coefficients").query("model == 60")
    x = columns(frame, *step.term[1:])
    b, sse = np.linalg.lstsq(x, frame.y)[:2]
    np.testing.assert_allclose(step.b, b)
    np.testing.assert_allclose(step.se, np.sqrt(np.diag(np.linalg.inv(x.T @ x)) * sse / 239))

    monkeypatch.setattr(limits, "MATRIX_VALUES", limits.MATRIX_VALUES._replace(most=9))
    with pytest.raises(reportgen.LimitError):
        reportgen.analyze(frame, y="y", x=names, all_tables=True, **ALL_ENTER).table("coefficients")


@pytest.mark.parametrize(("all_tables", "across", "dfbetas"), [(False, 1, 0), (True, 161, 322)])
def test_many_columns_lose_their_square_matrices(all_tables, across, dfbetas):
    frame, names = wide(1000, 160)
    result = reportgen.analyze(frame, y="y", x=names, all_tables=all_tables)
    assert result.table("correlations").shape == (161, 1 + across)
    assert result.table("cases").filter(like="beta[").shape == (1000, dfbetas)


def test_no_term_loses_less_than_its_bound():
    frame = drawn(60, [2, 1, 0.3, 0])
    fit, names = fitted(frame, list(frame.columns[:-1])).fit, set(frame.columns[:-1])
    for at in range(4):
        loss = newton(columns(frame, *names - {f"x{at}"}), frame.y)[2] - fit.deviance
        assert 0 < fit.least_loss(np.array(fit.wald([at]))) <= loss


@pytest.mark.parametrize("method", ["enter", "stepwise"])
def test_rough_folds_give_nearly_the_exact_auc(monkeypatch, method):
    frame = drawn(600, np.linspace(0, 0.6, 12))
    exact = fitted(frame, list(frame.columns[:-1]), method=method).cross_validation.auc
    monkeypatch.setattr(logistic, "WIDE", 1)
    rough = fitted(frame, list(frame.columns[:-1]), method=method).cross_validation.auc
    assert rough == pytest.approx(exact, abs=0.005)


def test_a_wide_selection_takes_the_same_steps(monkeypatch):
    frame = drawn(500, np.linspace(0, 0.8, 10)).assign(f=lambda f: 1 + f.index % 3)
    options = {"x": list(frame.columns[:10]), "method": "stepwise", "frequency": "f"}
    exact = fitted(frame, **options).stages
    monkeypatch.setattr("reportgen.stats.logistic.selection.WIDE", 1)
    quick = fitted(frame, **options).stages
    assert [own.entered for own in quick] == [own.entered for own in exact]
    np.testing.assert_allclose(*([own.reason.value for own in run] for run in (quick, exact)), 1e-8)
