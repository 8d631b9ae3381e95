"""SPSS's functions as formulas, with SPSS's own rules for gaps and for strings."""

from __future__ import annotations

from collections.abc import Callable

from reportgen.expression import Call, Name, Node, Text
from reportgen.workbook.expressions import ATOM, Unwritable, Writer, Writing, called, literal

_SUMMARIES = {name: name.upper() for name in ("sum", "min", "max", "median")}
_SUMMARIES |= {"mean": "AVERAGE", "variance": "VAR", "sd": "STDEV"}
OF_ITEMS = {f"spss.{name}" for name in (*_SUMMARIES, "nvalid", "nmiss")}


def _holds(writer: Writer, node: Node, outcome: bool = True) -> str:
    """Whether the test has this outcome. A gap has neither."""
    test = writer.test(node) if outcome else f"NOT({writer.test(node)})"
    return f"IFERROR({test},FALSE)" if writer.has_gaps(node) else test


def _plain(sign: str, with_gaps: Callable[[Writer, Call, str], str] | None = None) -> Writing:
    """The plain operator, unless an argument has gaps."""

    def write(writer: Writer, call: Call) -> str:
        text = writer.value(Call(sign, call.arguments), ATOM)
        if not writer.has_gaps(*call.arguments):
            return text
        if not with_gaps:
            raise Unwritable
        return with_gaps(writer, call, text)

    return write


def _decided_by(outcome: bool) -> Callable[[Writer, Call, str], str]:
    """One zero decides a product or AND, and one true part OR, whatever gaps the others have."""

    def write(writer: Writer, call: Call, plain: str) -> str:
        deciding = ",".join(_holds(writer, part, outcome) for part in call.arguments)
        return f"IF(OR({deciding}),{outcome:d},{plain})"

    return write


def _zero_over_gap(writer: Writer, call: Call, plain: str) -> str:
    above, below = call.arguments
    return f"IF(AND({_holds(writer, above, False)},ISERROR({writer.value(below)})),0,{plain})"


def _remainder(writer: Writer, call: Call) -> str:
    """It has the sign of the first argument."""
    if writer.has_gaps(call.arguments[1]):
        raise Unwritable
    a, b = writer.figures(call)
    return f"(SIGN({a})*MOD(ABS({a}),ABS({b})))"


def _chosen(writer: Writer, call: Call) -> str:
    *pairs, last = call.arguments
    text = writer.value(last)
    for test, value in reversed(list(zip(pairs[::2], pairs[1::2], strict=True))):
        text = f"IF({_holds(writer, test)},{writer.value(value)},{text})"
    return text


def _string(writer: Writer, node: Node) -> str:
    """A gap is the blank string."""
    if isinstance(node, Text):
        return literal(node.value)
    return writer.cell(node) if isinstance(node, Name) else f'IFERROR({writer.value(node)},"")'


def _compared(writer: Writer, call: Call) -> str:
    left, sign, right = call.arguments
    if sign not in (Text("="), Text("<>")):
        raise Unwritable
    outcomes = "1,0" if sign == Text("=") else "0,1"
    return f"IF(EXACT({_string(writer, left)},{_string(writer, right)}),{outcomes})"


def _among(writer: Writer, call: Call) -> str:
    first, *others = call.arguments
    if any(writer.variable(part).kind == "text" for part in call.arguments):
        tests = [f"EXACT({_string(writer, first)},{_string(writer, own)})" for own in others]
    elif writer.has_gaps(*others):
        raise Unwritable
    elif call.function == "spss.any":
        tests = [f"{writer.value(first)}={writer.value(own)}" for own in others]
    else:
        value, *ends = writer.figures(call)
        spans = zip(ends[::2], ends[1::2], strict=True)
        tests = [f"AND({value}>={low},{value}<={high})" for low, high in spans]
    return f"IF(OR({','.join(tests)}),1,0)"


def _counted(writer: Writer, call: Call) -> str:
    return f"SUM({','.join(f'IFERROR({part},0)' for part in writer.figures(call))})"


def _to_unit(name: str) -> Writing:
    def write(writer: Writer, call: Call) -> str:
        value, *unit = (writer.value(part, ATOM) for part in call.arguments)
        return f"({name}({value}/{unit[0]},0)*{unit[0]})" if unit else f"{name}({value},0)"

    return write


def _summary(writer: Writer, call: Call) -> str:
    """Its first argument is the fewest values that it needs."""
    fewest, *items = call.arguments
    name = _SUMMARIES[call.function.removeprefix("spss.")]
    return writer.summary(name, items, f"MAX({writer.value(fewest)},1)")


WRITINGS: dict[str, Writing] = {
    f"spss.{name}": writing
    for name, writing in {
        **{name: called(name.upper()) for name in ("sqrt", "exp", "ln", "sin", "cos")},
        **{"lg10": called("LOG10"), "arsin": called("ASIN"), "artan": called("ATAN")},
        **dict.fromkeys(_SUMMARIES, _summary),
        "times": _plain("*", _decided_by(False)),
        "divide": _plain("/", _zero_over_gap),
        "power": _plain("^"),
        "and": _plain("and", _decided_by(False)),
        "or": _plain("or", _decided_by(True)),
        "truth": lambda writer, call: writer.value(call.arguments[0], ATOM),
        "mod": _remainder,
        "choose": _chosen,
        "compare": _compared,
        "any": _among,
        "range": _among,
        "count": _counted,
        "rnd": _to_unit("ROUND"),
        "trunc": _to_unit("ROUNDDOWN"),
        "nvalid": lambda writer, call: f"COUNT({writer.items(call.arguments)})",
        "nmiss": lambda w, call: f"({len(call.arguments)}-COUNT({w.items(call.arguments)}))",
    }.items()
}
