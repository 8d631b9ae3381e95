from pathlib import Path

import calibrate
import numpy as np
import pandas as pd
import pytest
from reference.fitting import analyse, drawn, figures, said, study_of

N = 120
MODELS = {
    "plain": {},
    "weighted": {"weights": "w"},
    "no constant": {"no_constant": True},
    "both": {"weights": "w", "no_constant": True},
}


def verdicts(model, fault=None):
    random = np.random.default_rng(4)
    z, error = random.normal(size=(2, N)), random.normal(size=N)
    w = random.uniform(0.5, 2, N) if "weights" in model else np.ones(N)
    error = fault(z, error, random) if fault else error
    frame = pd.DataFrame({"a": z[0], "b": z[1], "w": w, "y": 2 * z[0] + z[1] + error / w**0.5})
    return analyse(frame, ["a", "b"], **model).diagnosis.verdicts


def near_copy(z, error, random):
    z[1] = z[0] + 0.1 * z[1]
    return error


FAULTS = {
    "linearity": calibrate.curve(1),
    "independence": calibrate.autocorrelation(0.7),
    "normality": calibrate.skew(0.7),
    "equal_variance": calibrate.funnel(8),
    "collinearity": near_copy,
    "outliers": calibrate.outlier(8),
    "influence": calibrate.influential,
}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("check", FAULTS)
def test_a_check_fires_on_its_fault_and_not_on_sound_data(check, model):
    assert verdicts(MODELS[model])[check] == "ok"
    assert verdicts(MODELS[model], FAULTS[check])[check] == "problem"


def test_anscombes_four_sets_share_a_line_and_get_four_diagnoses():
    frame = pd.read_csv(Path(__file__).parents[2] / "examples" / "anscombe.csv")
    analyses = study_of(frame, x=["x"], by="Set").analyses
    np.testing.assert_allclose([a.fit.b for a in analyses], [[3, 0.5]] * 4, atol=0.003)
    problems = {
        a.group: {check for check, verdict in a.diagnosis.verdicts.items() if verdict == "problem"}
        for a in analyses
    }
    assert problems["I"] == set()
    assert problems["II"] == {"linearity"}
    assert "outliers" in problems["III"]
    assert problems["IV"] == {"influence"}


@pytest.mark.parametrize("departure", calibrate.TRIVIAL)
def test_a_trivial_departure_in_many_rows_is_no_problem(departure):
    (found,) = calibrate.reports(departure, 100_000, 1, calibrate.TRIVIAL[departure])
    assert "problem" not in found.values()


def test_sound_small_samples_seldom_show_a_problem():
    assert calibrate.share(calibrate.reports("sound", 20, 200, {"k": 3}), ["problem"]) < 0.1


def test_mild_autocorrelation_is_a_problem_only_in_a_named_order():
    def verdict(ordered):
        fault, random = calibrate.autocorrelation(0.25), np.random.default_rng(0)
        return calibrate.simulate(random, 2000, 1, ordered=ordered, fault=fault)["independence"]

    assert (verdict(ordered=False), verdict(ordered=True)) == ("caution", "problem")


def test_a_funnel_so_wide_that_a_few_squares_swamp_the_rest_is_still_a_problem():
    (found,) = calibrate.reports("wide", 20_000, 1, {"fault": calibrate.funnel(400)})
    assert found["equal_variance"] == "problem"


def test_negative_autocorrelation_is_caught():
    assert verdicts({}, calibrate.autocorrelation(-0.7))["independence"] == "problem"


def test_a_column_and_its_square_overlap_by_construction():
    found = analyse(drawn().assign(a=lambda f: f.a + 20), ["a", "a^2"]).diagnosis
    assert found.overlap.by_construction
    assert found.verdicts["collinearity"] == "caution"


def test_without_a_constant_distance_from_zero_is_only_a_caution():
    frame = drawn().assign(a=lambda f: f.a + 20, b=lambda f: f.b + 20)
    found = analyse(frame, ["a", "b"], no_constant=True).diagnosis
    assert found.overlap.from_origin
    assert found.verdicts["collinearity"] == "caution"


def test_condition_indices_name_the_terms_involved():
    frame = drawn().assign(near=lambda f: f.a + 0.01 * f.c)
    overlap = analyse(frame, ["a", "b", "near"]).diagnosis.overlap
    assert overlap.entangled == [0, 2]
    assert [pair[:2] for pair in overlap.pairs] == [(0, 2)]


def test_a_row_that_all_but_decides_a_slope_is_a_problem_even_on_the_line():
    frame = drawn(slopes=(1, 0, 0))
    frame.loc[5, ["a", "y"]] = [300, 280]
    found = analyse(frame, ["a"]).diagnosis.verdicts
    assert (found["outliers"], found["influence"]) == ("ok", "problem")


def test_a_conclusion_that_rests_on_one_row_is_named():
    frame = drawn(slopes=(0, 0, 0))
    frame.loc[5, ["a", "y"]] = [12, 35]
    found = analyse(frame, ["a"], robust="none").without_influential
    assert (found.cases.tolist(), found.changed) == ([5], ["a"])


@pytest.mark.parametrize("model", MODELS)
def test_a_perfect_fit_leaves_the_residual_checks_untestable(model):
    frame = drawn(noise=0).assign(y=lambda f: f.y - 20)
    analysis = analyse(frame, ["a", "b", "c"], **MODELS[model])
    tested = {
        check for check, found in analysis.diagnosis.verdicts.items() if found != "untestable"
    }
    assert tested == {"collinearity"}
    assert not analysis.fit.se.any()
    assert np.isnan(figures(analysis.final.coefficients, "p")).all()
    assert "fit is perfect" in said(analysis)


def test_tiny_residuals_are_not_taken_for_a_perfect_fit():
    assert analyse(drawn(noise=1e-9), ["a", "b", "c"]).fit.s == pytest.approx(1e-9, rel=0.3, abs=0)


def test_one_residual_degree_of_freedom_tests_nothing():
    found = analyse(drawn(4), ["a", "b"]).diagnosis.verdicts
    assert {found[check] for check in FAULTS if check != "collinearity"} == {"untestable"}


def test_a_leverage_of_one_is_explained_and_never_infinite():
    analysis = analyse(drawn().assign(spike=[1] + [0] * 39), ["a", "spike"], robust="hc3")
    assert "without row 2 (leverage 1)" in said(analysis)
    assert np.isnan([analysis.jackknife.press, analysis.cases.cooks_distance[0]]).all()
    others = analyse(drawn()[1:], ["a"], robust="hc3").coefficients
    np.testing.assert_allclose(
        figures(analysis.coefficients, "se"), [*figures(others, "se"), np.nan]
    )
    assert np.isfinite(analysis.jackknife.mmre)
    assert analysis.diagnosis.verdicts["influence"] == "problem"


def test_a_zero_response_is_left_out_of_the_relative_errors():
    frame = drawn()
    frame.loc[2, "y"] = 0
    analysis = analyse(frame, ["a"], y="center(y)")
    assert "zero in row 4" in said(analysis)
    relative = analysis.jackknife.relative_error
    assert analysis.jackknife.mmre == pytest.approx(np.delete(relative, 2).mean())
