"""The table of functions and operators, and the check of an expression against it."""

from __future__ import annotations

from reportgen.expression import Call, Node, walk
from reportgen.prepare import arithmetic, calendar, columnwise, logic, scales, spss
from reportgen.prepare.evaluate import Function
from reportgen.request.expressions import mistake
from reportgen.words import count

FUNCTIONS: dict[str, Function] = {
    **arithmetic.FUNCTIONS,
    **logic.FUNCTIONS,
    **columnwise.FUNCTIONS,
    **calendar.FUNCTIONS,
    **scales.FUNCTIONS,
    **spss.FUNCTIONS,
}


def check(typed: str, *nodes: Node) -> None:
    """Refuse an unknown function, or one with the wrong number of arguments."""
    for call in (node for node in walk(*nodes) if isinstance(node, Call)):
        name, given = call.function, len(call.arguments)
        if name not in FUNCTIONS:
            raise mistake("bad_expression", typed, call.place, f'There is no function "{name}".')
        usage, fewest, most, *_ = FUNCTIONS[name]
        if not fewest <= given <= most:
            what = f"{name} cannot take {count(given, 'argument')}. Write {usage}."
            raise mistake("bad_arguments", typed, call.place, what)
