"""An expression as a spreadsheet's formula for one row.

Inside a formula a gap is the error #N/A, which spreads as a gap does. A cell shows one as blank.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from reportgen.data.dataset import Variable
from reportgen.expression import COMPARISONS, Call, Name, Node, Number, Text
from reportgen.names import key, tidy
from reportgen.prepare.evaluate import MONTH_NAMES, QUARTER_NAMES, Evaluation, Use
from reportgen.prepare.logic import constant_of
from reportgen.prepare.scales import fewest_answers

_CALLS = {
    **{name: name.upper() for name in ("abs", "int", "mod", "sqrt", "exp", "log10", "min", "max")},
    **{"sum": "SUM", "log": "LN", "mean": "AVERAGE", "^": "POWER", "gap": "NA"},
    **{f"spss.{name}": name.upper() for name in ("sqrt", "exp", "ln", "sin", "cos")},
    **{"spss.lg10": "LOG10", "spss.arsin": "ASIN", "spss.artan": "ATAN"},
}
# These pass over gaps. SPSS's take the fewest values that they need as their first argument.
_SUMMARIES = {
    **{f"spss.{name}": name.upper() for name in ("sum", "min", "max", "median")},
    **{"spss.mean": "AVERAGE", "spss.variance": "VAR", "spss.sd": "STDEV", "scale": "AVERAGE"},
}
# Each of their items needs a cell of its own, since only there is a gap passed over.
OF_ITEMS = {*_SUMMARIES, "spss.nvalid", "spss.nmiss"}
# Where their arguments have no gaps, SPSS's functions are the plain ones.
_PLAIN = {
    "spss.times": "*",
    "spss.divide": "/",
    "spss.power": "^",
    "spss.and": "and",
    "spss.or": "or",
}
_SIGNS = {"+": 1, "-": 1, "*": 2, "/": 2}
_ATOM = 3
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


class Operand(NamedTuple):
    """A column that a formula may read: its placeholder, and whether it has gaps."""

    cell: str
    has_gaps: bool


def formula_of(
    node: Node, result: Variable, operands: Mapping[str, Operand], evaluation: Evaluation
) -> str:
    """`evaluation` holds the same columns, and tells what kind of value each part has."""
    writer = _Writer(operands, evaluation, result)
    text = writer.value(node)
    if writer.has_gaps(node):
        text = f'IFERROR({text},"")'
    signs = [1 if sign == "(" else -1 for sign in re.findall("[()]", text)]
    if len(text) > _LONGEST or np.cumsum([0, *signs]).max() > _DEEPEST:
        raise Unwritable
    return text


def literal(text: str) -> str:
    """A brace would be taken for a placeholder, and _x for the start of an escape."""
    if len(text) > _LONGEST_TEXT or not text.isprintable() or re.search("[{}]|_x", text):
        raise Unwritable
    return '"' + text.replace('"', '""') + '"'


def number(value: float) -> str:
    text = repr(float(value)).removesuffix(".0").upper()
    return f"({text})" if value < 0 else text


class _Writer:
    def __init__(
        self, operands: Mapping[str, Operand], evaluation: Evaluation, result: Variable
    ) -> None:
        self._operands, self._evaluation = operands, evaluation
        self._spelt = {key(level): level for level in result.levels}

    def _variable(self, node: Node) -> Variable:
        return self._evaluation.value(node, self._evaluation.rows.kept)

    def has_gaps(self, *nodes: Node) -> bool:
        return any(np.isnan(self._variable(node).values).any() for node in nodes)

    def _plain(self, node: Node) -> Node:
        if isinstance(node, Call) and node.function == "spss.truth":
            return self._plain(node.arguments[0])
        if (
            isinstance(node, Call)
            and node.function in _PLAIN
            and not self.has_gaps(*node.arguments)
        ):
            return Call(_PLAIN[node.function], node.arguments)
        return node

    def value(self, node: Node, binding: int = 0) -> str:
        """In parentheses, if its sign binds less tightly than `binding`."""
        if isinstance(node := self._plain(node), Number):
            return number(node.value)
        if isinstance(node, Text):
            text = self._spelt.get(key(node.value), tidy(node.value))
            return literal(text) if text else "NA()"
        if isinstance(node, Name):
            cell, has_gaps = self._operands[node.name]
            return f'IF({cell}="",NA(),{cell})' if has_gaps else cell
        name, parts = node.function, node.arguments
        if len(parts) > _MOST_ARGUMENTS:
            raise Unwritable
        if name == "-" and len(parts) == 1:
            return f"(-{self.figure(node, 0, _ATOM)})"
        if own := _SIGNS.get(name):
            text = f"{self.figure(node, 0, own)}{name}{self.figure(node, 1, own + 1)}"
            return text if own >= binding else f"({text})"
        if name in _CALLS:
            return f"{_CALLS[name]}({','.join(self.figures(node))})"
        if name in _DATE_PARTS:
            return self._date_part(node)
        if name in OF_ITEMS:
            return self._summary(node)
        if name in _WRITERS:
            return _WRITERS[name](self, node)
        return f"IF({self._logic(node)},1,0)"

    def figure(self, call: Call, i: int, binding: int = 0) -> str:
        """An argument as a number: January and Q1 are 1, and a quoted date is its serial number."""
        node = call.arguments[i]
        if isinstance(node, Text):
            (use := Use(call, self._evaluation, self._evaluation.rows.kept)).read_dates()
            if use.argument(i).kind != "date":
                raise Unwritable
            return number(use.numbers(i)[0])
        if not (levels := self._variable(node).levels):
            return self.value(node, binding)
        if levels not in (MONTH_NAMES, QUARTER_NAMES):
            raise Unwritable
        if isinstance(node, Call) and node.function in _DATE_PARTS:
            return self._date_number(node)
        size = len(levels[0])
        return f"((FIND({self.value(node)},{literal(''.join(levels))})+{size - 1})/{size})"

    def figures(self, call: Call) -> list[str]:
        return [self.figure(call, i) for i in range(len(call.arguments))]

    def test(self, node: Node) -> str:
        """TRUE or FALSE."""
        if isinstance(node := self._plain(node), Call) and node.function in _TESTS:
            return self._logic(node)
        if self._variable(node).kind == "text":  # a column of TRUE and FALSE
            return f'LOWER({self.value(node)})="true"'
        return f"{self.value(node)}<>0"

    def _logic(self, call: Call) -> str:
        name, first = call.function, next(iter(call.arguments), None)
        if name in ("and", "or", "not"):
            return f"{name.upper()}({','.join(map(self.test, call.arguments))})"
        if name == "missing" and isinstance(first, Name):
            return f'{self._operands[first.name].cell}=""'
        if name == "missing" and first:
            return f"ISERROR({self.value(first)})"
        if name not in COMPARISONS:
            raise Unwritable
        left, right = call.arguments
        for of, i in ((0, 1), (1, 0)):
            if isinstance(call.arguments[i], Number | Text) and isinstance(
                call.arguments[of], Name | Call
            ):
                return self._against(call, of, i, name if i else _TURNED.get(name, name))
        if "text" not in {self._variable(left).kind} & {self._variable(right).kind}:
            return name.join(self.figures(call))
        if name not in ("=", "<>"):
            raise Unwritable
        return f"LOWER({self.value(left)}){name}LOWER({self.value(right)})"

    def _against(self, call: Call, of: int, i: int, sign: str) -> str:
        """An argument compared with a typed constant, which may be a label or a whole month."""
        use, constant = Use(call, self._evaluation, self._evaluation.rows.kept), call.arguments[i]
        if isinstance(constant, Number) and use.raw(of).levels in (MONTH_NAMES, QUARTER_NAMES):
            return f"{self.figure(call, of)}{sign}{number(constant.value)}"
        if use.raw(of).kind == "text" and sign not in ("=", "<>"):
            raise Unwritable
        variable, start, end = constant_of(use, of, i)
        value = self.value(call.arguments[of])
        if variable.kind != use.raw(of).kind:
            raise Unwritable
        if variable.kind == "text":
            if start < 0:
                raise Unwritable
            test = f"EXACT({value},{literal(variable.levels[int(start)])})"
        elif end <= start:
            return f"{value}{sign}{number(start)}"
        elif sign in ("=", "<>"):
            test = f"AND({value}>={number(start)},{value}<{number(end)})"
        else:
            edge = number(start if sign in ("<", ">=") else end)
            return f"{value}{'<' if '<' in sign else '>='}{edge}"
        return test if sign == "=" else f"NOT({test})"

    def _date_number(self, call: Call) -> str:
        if (self._variable(call.arguments[0]).values < _FIRST_SURE_DATE).any():
            raise Unwritable
        return _DATE_PARTS[call.function].format(self.value(call.arguments[0]))

    def _date_part(self, call: Call) -> str:
        text = self._date_number(call)
        levels = self._variable(call).levels
        return f"CHOOSE({text},{','.join(map(literal, levels))})" if levels else text

    def date(self, call: Call) -> str:
        if (self._variable(call).values < _FIRST_SURE_DATE).any():
            raise Unwritable
        return f"DATE({','.join(self.figures(call))})"

    def choice(self, call: Call) -> str:
        test, yes, no = call.arguments
        return f"IF({self.test(test)},{self.value(yes)},{self.value(no)})"

    def recoded(self, call: Call) -> str:
        parts = call.arguments
        is_same_kind = self._variable(parts[0]).kind == self._variable(call).kind
        text = self.value(parts[0]) if is_same_kind else "NA()"
        for i in reversed(range(1, len(parts), 2)):
            text = f"IF({self._against(call, 0, i, '=')},{self.value(parts[i + 1])},{text})"
        return text

    def rounded(self, call: Call) -> str:
        value, digits, *_ = [*self.figures(call), "0"]
        return f"ROUND({value},{digits})"

    def reversed(self, call: Call) -> str:
        value, low, high = (self.figure(call, i, 2) for i in range(3))
        return f"IF(AND({value}>={low},{value}<={high}),{low}+{high}-{value},NA())"

    def _summary(self, call: Call) -> str:
        name, items = call.function, call.arguments
        fewest = str(fewest_answers(len(items)))
        if name in _SUMMARIES and name != "scale":
            fewest, items = f"MAX({self.value(items[0])},1)", items[1:]
        if any(self._variable(item).kind == "text" for item in items):
            raise Unwritable
        cells = ",".join(
            self._operands[item.name].cell if isinstance(item, Name) else self.value(item)
            for item in items
        )
        if name not in _SUMMARIES:
            return f"COUNT({cells})" if name == "spss.nvalid" else f"({len(items)}-COUNT({cells}))"
        return f"IF(COUNT({cells})>={fewest},{_SUMMARIES[name]}({cells}),NA())"

    def _holds(self, node: Node, outcome: bool = True) -> str:
        """Whether the test has this outcome. A gap has neither."""
        test = self.test(node) if outcome else f"NOT({self.test(node)})"
        return f"IFERROR({test},FALSE)" if self.has_gaps(node) else test

    def with_zero(self, call: Call) -> str:
        """To SPSS, zero times a gap is zero, and so is zero over a gap."""
        a, b = call.arguments
        plain = self.value(Call(_PLAIN[call.function], call.arguments))
        zeros = [self._holds(a, False), self._holds(b, False)]
        if call.function == "spss.divide":
            return f"IF(AND({zeros[0]},ISERROR({self.value(b)})),0,{plain})"
        return f"IF(OR({','.join(zeros)}),0,{plain})"

    def decided(self, call: Call) -> str:
        """One false part decides SPSS's AND, and one true part its OR."""
        outcome = call.function == "spss.or"
        deciding = ",".join(self._holds(part, outcome) for part in call.arguments)
        plain = self.value(Call(_PLAIN[call.function], call.arguments))
        return f"IF(OR({deciding}),{outcome:d},{plain})"

    def chosen(self, call: Call) -> str:
        *pairs, last = call.arguments
        if self._variable(call).kind == "text":
            raise Unwritable
        text = self.value(last)
        for test, value in reversed(list(zip(pairs[::2], pairs[1::2], strict=True))):
            text = f"IF({self._holds(test)},{self.value(value)},{text})"
        return text

    def among(self, call: Call) -> str:
        first, *others = call.arguments
        if self._variable(first).kind == "text":
            return self.spelt(call)
        if self.has_gaps(*others):
            raise Unwritable
        value, ends = self.value(first), list(map(self.value, others))
        tests = [f"{value}={end}" for end in ends]
        if call.function == "spss.range":
            spans = zip(ends[::2], ends[1::2], strict=True)
            tests = [f"AND({value}>={low},{value}<={high})" for low, high in spans]
        return f"IF(OR({','.join(tests)}),1,0)"

    def spelt(self, call: Call) -> str:
        """SPSS's test of a column's strings, among which a blank is one."""
        match call.function, call.arguments:
            case "spss.compare", (Name(name=name), Text(value="=" | "<>" as sign), Text() as one):
                strings = [one]
            case "spss.any", (Name(name=name), *others):
                strings, sign = [other for other in others if isinstance(other, Text)], "="
                if strings != others:
                    raise Unwritable
            case _:
                raise Unwritable
        tests = (f"EXACT({self._operands[name].cell},{literal(own.value)})" for own in strings)
        return f"IF(OR({','.join(tests)}),{'1,0' if sign == '=' else '0,1'})"

    def counted(self, call: Call) -> str:
        return f"SUM({','.join(f'IFERROR({self.value(part)},0)' for part in call.arguments)})"

    def to_unit(self, call: Call) -> str:
        value, *unit = (self.value(part, _ATOM) for part in call.arguments)
        name = "ROUND" if call.function == "spss.rnd" else "ROUNDDOWN"
        return f"({name}({value}/{unit[0]},0)*{unit[0]})" if unit else f"{name}({value},0)"


_TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_TESTS = (*COMPARISONS, "and", "or", "not", "missing")
_WRITERS: dict[str, Callable[[_Writer, Call], str]] = {
    "if": _Writer.choice,
    "recode": _Writer.recoded,
    "round": _Writer.rounded,
    "reverse": _Writer.reversed,
    **dict.fromkeys(("spss.times", "spss.divide"), _Writer.with_zero),
    **dict.fromkeys(("spss.and", "spss.or"), _Writer.decided),
    **dict.fromkeys(("spss.any", "spss.range"), _Writer.among),
    **dict.fromkeys(("spss.rnd", "spss.trunc"), _Writer.to_unit),
    "spss.choose": _Writer.chosen,
    "spss.compare": _Writer.spelt,
    "spss.count": _Writer.counted,
    "date": _Writer.date,
}
WRITABLE = {*_CALLS, *_SIGNS, *_DATE_PARTS, *_TESTS, *_WRITERS, *OF_ITEMS, *_PLAIN, "spss.truth"}
