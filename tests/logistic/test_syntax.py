import numpy as np
import pytest
from logistic.drawn import DATA, R, fitted

import reportgen


@pytest.fixture
def run(tmp_path):
    def run_syntax(text):
        (job := tmp_path / "job.sps").write_text(f"{text}.\n")
        return reportgen.load(job, data=DATA)

    return run_syntax


def final(result, key="b"):
    rows = result.table("coefficients")
    return rows[rows.model == rows.model.max()].set_index("term")[key].to_dict()


def test_a_pasted_command_runs(run):
    result = run(
        """LOGISTIC REGRESSION VARIABLES y
  /METHOD=ENTER a
  /METHOD=ENTER b g
  /CONTRAST (g)=Indicator(1)
  /CLASSPLOT
  /CASEWISE OUTLIER(2)
  /PRINT=GOODFIT ITER(1) CI(90)
  /CRITERIA=PIN(0.05) POUT(0.10) ITERATE(20) CUT(0.3)"""
    )
    assert list(final(result).values()) == pytest.approx(R["b"])
    assert final(result, "or_low")["a"] == pytest.approx(np.exp(R["b"][1] - 1.6448536 * R["se"][1]))
    assert (
        result.table("classification").true_positive[0] == fitted(cut=0.3).trial.classification[3]
    )
    assert result.table("model_summary").minus2ll[0] == pytest.approx(R["first_block"][0])


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("y WITH a g", ["a", "g[p]", "g[q]"]),
        ("VAR=y WITH a f /CATEGORICAL=f", ["a", "f[1]", "f[2]", "f[3]"]),
        ("y /ENTER f /CONTRAST(f)=IND(2)", ["f[1]", "f[3]", "f[4]"]),
        ("y /METHOD=ENTER a b a*b c", ["a", "b", "a:b", "c"]),
        ("y WITH a TO c a BY c", ["a", "b", "c", "a:c"]),
        ("y WITH a c /METHOD=FSTEP(LR)", ["a"]),
        ("y /METHOD=BSTEP(WALD) a c", ["a"]),
    ],
)
def test_the_terms_and_their_references(run, text, terms):
    assert list(final(run(f"LOGISTIC REGRESSION {text}")))[1:] == terms


def test_data_commands_and_weights_apply(run):
    result = run("COMPUTE out = 2 + y.\nWEIGHT BY f.\nLOGISTIC REG out WITH a b g /CON(g)=IND(1)")
    assert list(final(result, "se").values()) == pytest.approx(R["weighted_se"])


def test_regression_stays_linear(run):
    assert "anova" in run("REGRESSION /DEPENDENT y /METHOD=ENTER a").tables


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("y WITH g /CONTRAST(g)=Helmert", "Indicator"),
        ("y", "no predictors"),
        ("y WITH a y", "among the predictors"),
        ("y WITH a /CRITERIA=CUT(2)", "CUT"),
        ("y /FSTEP(LR) a /BSTEP(WALD) b", "one test"),
    ],
)
def test_what_cannot_be_run_is_refused_at_its_line(run, text, says):
    with pytest.raises(reportgen.RequestError, match=f"line 1.*{says}"):
        run(f"LOGISTIC REGRESSION {text}")
