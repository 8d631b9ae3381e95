"""An expression as a spreadsheet's formula for one row.

Inside a formula a gap is the error #N/A, which spreads as a gap does. A cell shows one as blank.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data.dataset import Variable
from reportgen.expression import COMPARISONS, Call, Name, Node, Number, Text
from reportgen.names import key, tidy
from reportgen.prepare.evaluate import COUNTED_LEVELS, Evaluation, Use

Writing = Callable[["Writer", Call], str]
ATOM = 3
_SIGNS = {"+": 1, "-": 1, "*": 2, "/": 2}
_TESTS = (*COMPARISONS, "and", "or", "not", "missing")
_TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_DATE_PARTS = {
    "year": "YEAR({0})",
    "day": "DAY({0})",
    "month": "MONTH({0})",
    "quarter": "INT((MONTH({0})+2)/3)",
    "weekday": "WEEKDAY({0},2)",
}
_FIRST_SURE_DATE = 61  # spreadsheets disagree about the days before March 1900
# Excel's limits, with room for addresses that are longer than their placeholders.
_LONGEST, _DEEPEST, _LONGEST_TEXT, _MOST_ARGUMENTS = 3_000, 60, 255, 255


class Unwritable(Exception):
    """No formula would be sure to give the same values."""


def literal(text: str) -> str:
    """A brace would be taken for a placeholder, and _x for the start of an escape."""
    if len(text) > _LONGEST_TEXT or not text.isprintable() or re.search("[{}]|_x", text):
        raise Unwritable
    return '"' + text.replace('"', '""') + '"'


def number(value: float) -> str:
    text = repr(float(value)).removesuffix(".0").upper()
    return f"({text})" if value < 0 else text


@dataclass(frozen=True)
class Writer:
    """`cells` has a placeholder for each column, and `evaluation` their values in the rows shown.

    `levels` are the texts of the result, and `writings` how each function is written.
    """

    cells: Mapping[str, str]
    evaluation: Evaluation
    levels: Sequence[str]
    writings: Mapping[str, Writing]

    def formula(self, node: Node) -> str:
        text = f'IFERROR({self.value(node)},"")' if self.has_gaps(node) else self.value(node)
        signs = [1 if sign == "(" else -1 for sign in re.findall("[()]", text)]
        if len(text) > _LONGEST or np.cumsum([0, *signs]).max() > _DEEPEST:
            raise Unwritable
        return text

    def use(self, call: Call) -> Use:
        return Use(call, self.evaluation, self.evaluation.rows.kept)

    def variable(self, node: Node) -> Variable:
        return self.evaluation.value(node, self.evaluation.rows.kept)

    def has_gaps(self, *nodes: Node) -> bool:
        return any(np.isnan(self.variable(node).values).any() for node in nodes)

    def cell(self, node: Name) -> str:
        return self.cells[node.name]

    def value(self, node: Node, binding: int = 0) -> str:
        """In parentheses, if its sign binds less tightly than `binding`."""
        if isinstance(node, Number):
            return number(node.value)
        if isinstance(node, Text):
            alike = (own for own in self.levels if key(own) == key(node.value))
            text = node.value if node.value in self.levels else next(alike, tidy(node.value))
            return literal(text) if text else "NA()"
        if isinstance(node, Name):
            cell = self.cell(node)
            return f'IF({cell}="",NA(),{cell})' if self.has_gaps(node) else cell
        if len(node.arguments) > _MOST_ARGUMENTS:
            raise Unwritable
        text = self.writings[node.function](self, node)
        return f"({text})" if _SIGNS.get(node.function, ATOM) < binding else text

    def figure(self, call: Call, i: int, binding: int = 0) -> str:
        """An argument as a number: January and Q1 are 1, and a quoted date is its serial number."""
        node = call.arguments[i]
        if isinstance(node, Text):
            (use := self.use(call)).read_dates()
            if use.argument(i).kind != "date":
                raise Unwritable
            return number(use.numbers(i)[0])
        if not (levels := self.variable(node).levels):
            return self.value(node, binding)
        if levels not in COUNTED_LEVELS:
            raise Unwritable
        if isinstance(node, Call) and node.function in _DATE_PARTS:
            return _date_number(self, node)
        size = len(levels[0])
        return f"((FIND({self.value(node)},{literal(''.join(levels))})+{size - 1})/{size})"

    def figures(self, call: Call) -> list[str]:
        return [self.figure(call, i) for i in range(len(call.arguments))]

    def test(self, node: Node) -> str:
        """TRUE or FALSE."""
        if isinstance(node, Call) and node.function in _TESTS:
            return _logic(self, node)
        if self.variable(node).kind == "text":  # a column of TRUE and FALSE
            return f'LOWER({self.value(node)})="true"'
        return f"{self.value(node)}<>0"

    def items(self, nodes: Sequence[Node]) -> str:
        """Each is a cell or a number, for a function that passes over blank cells."""
        if any(self.variable(node).kind == "text" for node in nodes):
            raise Unwritable
        return ",".join(self.cell(n) if isinstance(n, Name) else self.value(n) for n in nodes)

    def summary(self, function: str, nodes: Sequence[Node], fewest: str) -> str:
        cells = self.items(nodes)
        return f"IF(COUNT({cells})>={fewest},{function}({cells}),NA())"


def called(name: str) -> Writing:
    return lambda writer, call: f"{name}({','.join(writer.figures(call))})"


def _arithmetic(writer: Writer, call: Call) -> str:
    if len(call.arguments) == 1:
        return f"-{writer.figure(call, 0, ATOM)}"
    own = _SIGNS[call.function]
    return f"{writer.figure(call, 0, own)}{call.function}{writer.figure(call, 1, own + 1)}"


def _logic(writer: Writer, call: Call) -> str:
    name, parts = call.function, call.arguments
    if name in ("and", "or", "not"):
        return f"{name.upper()}({','.join(map(writer.test, parts))})"
    if name == "missing":
        only = parts[0]
        return (
            f'{writer.cell(only)}=""'
            if isinstance(only, Name)
            else f"ISERROR({writer.value(only)})"
        )
    for of, i in ((0, 1), (1, 0)):
        if isinstance(parts[i], Number | Text) and isinstance(parts[of], Name | Call):
            return _against(writer, call, of, i, name if i else _TURNED.get(name, name))
    if not all(writer.variable(part).kind == "text" for part in parts):
        return name.join(writer.figures(call))
    if name not in ("=", "<>"):
        raise Unwritable
    return name.join(f"LOWER({writer.value(part)})" for part in parts)


def _against(writer: Writer, call: Call, of: int, i: int, sign: str) -> str:
    """An argument compared with a typed constant, which may be a label or a whole month."""
    from reportgen.prepare.logic import constant_of

    use, constant, is_equality = writer.use(call), call.arguments[i], sign in ("=", "<>")
    if isinstance(constant, Number) and use.raw(of).levels in COUNTED_LEVELS:
        return f"{writer.figure(call, of)}{sign}{number(constant.value)}"
    if use.raw(of).kind == "text" and not is_equality:
        raise Unwritable
    (variable, start, end), value = constant_of(use, of, i), writer.value(call.arguments[of])
    if variable.kind != use.raw(of).kind or (variable.kind == "text" and start < 0):
        raise Unwritable
    if variable.kind == "text":
        test = f"EXACT({value},{literal(variable.levels[int(start)])})"
    elif end <= start:
        return f"{value}{sign}{number(start)}"
    elif is_equality:
        test = f"AND({value}>={number(start)},{value}<{number(end)})"
    else:
        edge = number(start if sign in ("<", ">=") else end)
        return f"{value}{'<' if '<' in sign else '>='}{edge}"
    return test if sign == "=" else f"NOT({test})"


def _require_sure(writer: Writer, dates: Node) -> None:
    if (writer.variable(dates).values < _FIRST_SURE_DATE).any():
        raise Unwritable


def _date_number(writer: Writer, call: Call) -> str:
    _require_sure(writer, call.arguments[0])
    return _DATE_PARTS[call.function].format(writer.value(call.arguments[0]))


def _date_part(writer: Writer, call: Call) -> str:
    text, levels = _date_number(writer, call), writer.variable(call).levels
    return f"CHOOSE({text},{','.join(map(literal, levels))})" if levels else text


def _date(writer: Writer, call: Call) -> str:
    _require_sure(writer, call)
    return called("DATE")(writer, call)


def _if(writer: Writer, call: Call) -> str:
    test, yes, no = call.arguments
    return f"IF({writer.test(test)},{writer.value(yes)},{writer.value(no)})"


def _recode(writer: Writer, call: Call) -> str:
    parts = call.arguments
    is_same_kind = writer.variable(parts[0]).kind == writer.variable(call).kind
    text = writer.value(parts[0]) if is_same_kind else "NA()"
    for i in reversed(range(1, len(parts), 2)):
        text = f"IF({_against(writer, call, 0, i, '=')},{writer.value(parts[i + 1])},{text})"
    return text


def _round(writer: Writer, call: Call) -> str:
    value, digits, *_ = [*writer.figures(call), "0"]
    return f"ROUND({value},{digits})"


def _reverse(writer: Writer, call: Call) -> str:
    value, low, high = (writer.figure(call, i, 2) for i in range(3))
    return f"IF(AND({value}>={low},{value}<={high}),{low}+{high}-{value},NA())"


def _scale(writer: Writer, call: Call) -> str:
    from reportgen.prepare.scales import fewest_answers

    return writer.summary("AVERAGE", call.arguments, str(fewest_answers(len(call.arguments))))


WRITINGS: dict[str, Writing] = {
    **{name: called(name.upper()) for name in ("abs", "int", "mod", "sqrt", "exp", "log10")},
    **{name: called(name.upper()) for name in ("min", "max", "sum")},
    **{"log": called("LN"), "mean": called("AVERAGE"), "^": called("POWER"), "gap": called("NA")},
    **dict.fromkeys(_SIGNS, _arithmetic),
    **dict.fromkeys(_TESTS, lambda writer, call: f"IF({_logic(writer, call)},1,0)"),
    **dict.fromkeys(_DATE_PARTS, _date_part),
    **{"date": _date, "if": _if, "recode": _recode, "round": _round},
    **{"reverse": _reverse, "scale": _scale},
}
