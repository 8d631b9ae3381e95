"""LibreOffice recalculates the workbook of a logistic model."""

import pytest
from logistic.drawn import R, table
from scipy.special import expit, ndtri
from workbook.books import (
    OLD_FUNCTIONS,
    book_of,
    edited,
    failures,
    functions_in,
    line,
    misstored,
    needs_libreoffice,
    recalculated,
    tie_out,
)

pytestmark = needs_libreoffice

MODELS = {
    "plain": {"x": ["a", "b", "g"], "at": ["a=1", "b=5", "g=q"]},
    "words": {"y": "left", "x": ["center(a)*g", "log(b)"], "frequency": "f", "cluster": "site"},
    "computed": {"y": "any", "compute": ["any = f > 2"], "x": ["a"], "order": "c", "cut": 0.45},
    "no constant": {"x": ["a", "b"], "no_constant": True, "method": "backward"},
    "constant only": {"x": ["c"], "method": "forward", "p_enter": 1e-6},
    "groups": {"x": ["a"], "by": "g"},
}


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logistic")
    frame = table().assign(left=lambda f: f.y.map({0: "stayed", 1: "went"}))
    frame.to_csv(folder / "data.csv", index=False)
    made = {name: book_of(folder / "data.csv", **options) for name, options in MODELS.items()}
    made["outcome"] = edited(made["plain"], "Data", 5, "y", lambda value: 1 - value)
    made["slope"] = edited(made["plain"], "Coefficients", 2, "B", lambda value: value * 1.00001)
    return made, recalculated(folder, made)


@pytest.mark.parametrize("name", MODELS)
def test_the_model_ties_out(books, name):
    book, sheets = (own[name] for own in books)
    assert (failures(sheets), tie_out(sheets)) == ([], True)
    assert misstored(book, sheets) == []
    assert functions_in(book) <= OLD_FUNCTIONS | {"NORMSINV", "NORMSDIST", "TANH"}


@pytest.mark.parametrize("name", ["outcome", "slope"])
def test_a_change_breaks_the_score_equations(books, name):
    assert tie_out(books[1][name]) is False
    assert "Sum of residual × column" in [row[1] for row in failures(books[1][name])]


def test_the_calculator_gives_the_chance_and_its_interval(books):
    logit, se = R["at"]
    expected = expit(logit + se * ndtri([0.5, 0.025, 0.975]))
    assert line(books[1]["plain"]["Calculator"], "Chance")[:3] == pytest.approx(expected)
