import pytest

from reportgen.errors import RequestError
from reportgen.names import Names
from reportgen.request.spec import make_spec
from reportgen.request.terms import Piece, parse, unknown_part
from reportgen.request.wanted import wanted_by

find = Names([*"abcdefgh", "Ad spend", "log(z)", "Cost (EUR)", "in:out", "m^2"]).find


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("ad_SPEND", ["Ad spend"]),
        ("LN( a )", ["log(a)"]),
        ("centre(sqrt(a))^2", ["center(sqrt(a))^2"]),
        ("log10(a^2)", ["log10(a^2)"]),
        ("a ** (-.5)", ["a^-0.5"]),
        ("(a^2)", ["a^2"]),
        ("factor(a):b", ["factor(a):b"]),
        ("a*b", ["a", "b", "a:b"]),
        ("a**2*b", ["a^2", "b", "a^2:b"]),
        ("a:b*c", ["c", "a:b", "a:b:c"]),
        ("log(Cost (EUR))", ["log(Cost (EUR))"]),
    ],
)
def test_terms_get_their_standard_names(text, names):
    assert [term.name for term in parse(text, find)] == names


def test_crossing_three_columns_gives_every_product_lowest_order_first():
    assert [len(term.pieces) for term in parse("a*b*c", find)] == [1, 1, 1, 2, 2, 2, 3]


@pytest.mark.parametrize("column", ["log(z)", "in:out", "m^2"])
def test_a_column_name_wins_even_inside_a_term(column):
    assert parse(column, find)[0].pieces == (Piece(column),)
    assert parse(f"sqrt({column}):a", find)[0].columns == [column, "a"]


def test_a_product_is_the_same_in_either_order():
    assert parse("a:b", find)[0].identity == parse("b:a", find)[0].identity


@pytest.mark.parametrize(
    "text",
    [
        *("", "a+b", "a:", "cos(a)", "log(a", "a^b", "a^(2", "a^2)", "a^" + "9" * 400),
        *("log(factor(a))", "__import__('os')"),
    ],
)
def test_anything_else_is_no_term(text):
    assert parse(text, find) is None


def test_crossing_too_many_columns_is_refused():
    with pytest.raises(RequestError, match="crosses too many"):
        parse("*".join("abcdefgh"), find)


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("log(pirce)", "pirce"),
        ("a*pirce^2", "pirce"),
        ("cos(a)", "cos(a)"),
        ("lag(pirce, 2)", "pirce"),
        ("Max (kg)", "Max (kg)"),
    ],
)
def test_the_misspelt_part_of_a_term_is_singled_out(text, part):
    assert unknown_part(text, find) == part


def test_a_request_wants_the_columns_in_its_terms_options_and_conditions():
    spec = make_spec({"y": "log(a)", "x": ["b*pirce"], "id": "c", "where": "d>1", "by": "site"})
    wanted = wanted_by([spec])
    assert wanted.resolve(find) == (["a", "c", "d"], ["pirce", "site"])
    assert wanted.verbatim == ("c",)
    assert not wanted.everything


def test_a_block_without_names_wants_every_column():
    assert wanted_by([make_spec({"y": "a", "method": "stepwise"})]).everything
