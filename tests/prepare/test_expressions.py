"""The language itself: what parses to what, how it is printed, and how a mistake is shown."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.errors import LimitError, ReportgenError, RequestError
from reportgen.expression import COMPARISONS, Assign, Call, Keep, Name, Number, Sort, Text, walk
from reportgen.prepare.functions import FUNCTIONS
from reportgen.request import expressions
from reportgen.request.expressions import parse_expression, parse_step

SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)
a, b, c = Name("a"), Name("b"), Name("c")


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("a+b*c", "a + b * c"),
        ("((a+b))*c", "(a + b) * c"),
        ("a-(b-c)", "a - (b - c)"),
        ("-a^2", "-a^2"),
        ("(-2)**-a", "(-2)^(-a)"),
        ("LN( Fuel  price )", "log([Fuel price])"),
        ("[a]]b] × 5% − .5e1", "[a]]b] * 0.05 - 5"),
        ("a>=1 AND NOT b!=2 Or c==TRUE", "a >= 1 and not b <> 2 or c = 1"),
        ("AND(a, OR(b, c))", "a and (b or c)"),
        ("NOT(a)*2", "(not a) * 2"),
        ("a and(b or c)", "a and (b or c)"),
        ("order or android", "order or android"),
        ("if(a = 'it''s', “x”, \"\"\"\")", 'if(a = "it\'s", "x", """")'),
        ("AVERAGE(q.1, Größe_2, [true])", "mean(q.1, Größe_2, [true])"),
    ],
)
def test_what_is_typed_has_one_canonical_text(typed, canonical):
    assert str(parse_expression(typed)) == canonical


def test_operators_bind_as_in_algebra():
    assert parse_expression("-a^2") == Call("-", (Call("^", (a, Number(2))),))
    assert parse_expression("a/b/c") == Call("/", (Call("/", (a, b)), c))
    assert parse_expression("a or b and c") == Call("or", (a, Call("and", (b, c))))
    assert parse_expression("not a = b") == Call("not", (Call("=", (a, b)),))


@pytest.mark.parametrize(
    ("typed", "step"),
    [
        ("Cost (k$) = a", Assign("Cost (k$)", a)),
        ("[x=y]=a=b", Assign("x=y", Call("=", (a, b)))),
        ("keep if = a", Assign("keep if", a)),
        ("KEEP IF a = b", Keep(Call("=", (a, b)))),
        ("sort by a descending, b ascending, c", Sort(((a, True), (b, False), (c, False)))),
    ],
)
def test_steps(typed, step):
    assert parse_step(typed) == step == parse_step(str(step))


def test_each_node_knows_its_place():
    text = "x = 2 * log([a b])"
    parts = [text[slice(*node.place)] for node in walk(parse_step(text).expression)]
    assert parts == ["2 * log([a b])", "2", "log([a b])", "[a b]"]


@pytest.mark.parametrize(
    ("typed", "marked", "hint"),
    [
        ("x = sqr(a)", "sqr", 'Did you mean "sqrt"'),
        ("x = __import__('os').getpid()", "__import__", "no function"),
        ("x = Cost (EUR) * 2", "Cost", "goes in brackets"),
        ("x = max(a; b)", ";", "with commas"),
        ("x = max(a, 1,000)", "000", "thousands"),
        ("x = 0,5 * a", ",", "decimal point"),
        ("x = 1 < a < 5", "<", "two things at a time"),
        ("x = a => 5", ">", "The comparisons are"),
        ("x = a^b^c", "^", "parentheses"),
        ("x = 2a", "a", "operator"),
        ("x = (a + b", "", '")" is missing'),
        ("x = a +", "", "A value should follow"),
        ('x = a = "b', '"', "never closed"),
        ("x = 1e999", "1e999", "too large"),
        ("a >= 5", "a", "Give the new column a name"),
    ],
)
def test_a_mistake_is_marked_at_its_place(typed, marked, hint):
    with pytest.raises(RequestError) as caught:
        parse_step(typed)
    _, line, marks, text = str(caught.value).split("\n")
    assert line[marks.index("^") : len(marks)] == marked
    assert hint in text


@pytest.mark.parametrize(
    "typed",
    ["a+" * 20_000 + "a", "abs(" * 500 + "a" + ")" * 500, "-" * 9_000 + "a", "a+" * 500 + "a"],
)
def test_length_and_nesting_are_limited(typed):
    with pytest.raises(LimitError):
        parse_step(f"x = {typed}")


def test_the_parser_and_the_evaluator_know_the_same_functions():
    assert {*expressions.FUNCTIONS} == {name for name in FUNCTIONS if name.isalnum()}


def _trees(inner):
    signs = st.sampled_from([*"+-*/^", *COMPARISONS, "and", "or"])
    unnumbered = inner.filter(lambda node: not isinstance(node, Number))
    return st.one_of(
        st.builds(Call, signs, st.tuples(inner, inner)),
        st.builds(Call, st.sampled_from(["-", "not"]), st.tuples(unnumbered)),
        st.builds(
            Call, st.sampled_from(["if", "and", "spss.f"]), st.lists(inner, max_size=3).map(tuple)
        ),
    )


_NAMES = st.text(min_size=1) | st.sampled_from(["or", "OR.x", "not", "True", "e5", "a.", "a  b"])
_LEAVES = st.builds(Name, _NAMES) | st.builds(Text, st.text())
_LEAVES |= st.builds(Number, st.floats(allow_nan=False, allow_infinity=False))


@SEEDED
@given(st.recursive(_LEAVES, _trees, max_leaves=10))
def test_a_printed_tree_parses_back(tree):
    assert parse_expression(str(tree)) == tree


_BITS = [*"()[],=<>+-*/^\"' .%1e\n\0", "a", "x = ", "if(", " and ", "not ", "keep if ", "sort by "]


@SEEDED
@given(st.lists(st.sampled_from(_BITS) | st.characters(), max_size=14).map("".join))
def test_any_text_is_a_step_or_a_clear_error(text):
    for typed in (text, f"x = {text}"):
        with suppress(ReportgenError):
            step = parse_step(typed)
            assert parse_step(str(step)) == step
