"""What a command that cannot be run might have changed."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from reportgen.errors import RequestError
from reportgen.request.spss.active import Active, Branch, Variable
from reportgen.request.spss.catalogue import ADDING, REPLACING, SAMPLING, may_save
from reportgen.request.spss.declarations import SETTINGS
from reportgen.request.spss.expressions import Expressions
from reportgen.request.spss.formulas import Step, Stop
from reportgen.request.spss.tokens import Cursor, Token, split

DUMMIES = "SPSSINC CREATE DUMMIES"
_ON_CASES = (*SETTINGS, "SELECT IF", "DO IF", "ELSE IF")
_ON_EVERYTHING = (*REPLACING, "MATCH FILES", "TEMPORARY", "ELSE", "ELSE IF", "VECTOR")


def mark_unknown(
    data: Active, name: str, tokens: Sequence[Token], stop: Stop, macros: Collection[str]
) -> None:
    """`tokens` follow the command's name."""
    # A macro could stand for any variables, unless it is only read.
    words = tokens[:1] if name == "COMPUTE" else () if name in _ON_CASES else tokens
    if any(token.text[:1] == "!" or token.text.casefold() in macros for token in words):
        data.halt(stop)
    elif name == "DO IF":
        data.branches.append(Branch(stop, stop))
    elif name in ("ELSE IF", "ELSE") and data.branches:
        data.branches[-1] = Branch(stop, stop, data.branches[-1].closer)
    elif name in SETTINGS:
        data.settings[name] = stop
    elif name == "BOOTSTRAP":
        data.resampling = stop
    elif name in ("SELECT IF", "N OF CASES", "N", "SORT CASES", "SORT", *SAMPLING):
        data.select(stop, stop.line)
    elif name == "DESCRIPTIVES":
        is_named = may_save("", tokens).fullmatch
        data.may_add(lambda text: text[:1] in "zZ" or is_named(text), stop)
    elif name in ADDING:
        data.may_add(may_save(name, tokens).fullmatch, stop)
        roots = tuple(f"{token.text.casefold()}_" for token in tokens if name == DUMMIES)
        for replaced in [v for key, v in data.variables.items() if key.startswith(roots)]:
            data.spoil(replaced, stop)
    elif name in _ON_EVERYTHING:
        data.halt(stop)
    elif name not in ("END IF", "END LOOP"):
        for variable in list(_set_by(name, data, tokens)):
            data.spoil(variable, stop)
            for valid in data.reads.get(variable.identity, ()) if name == "MISSING VALUES" else ():
                valid.value = Step(variable.name, stop, stop.line)


def _set_by(name: str, data: Active, tokens: Sequence[Token]) -> Iterator[Variable]:
    if name == "RECODE":
        lists = []
        for part in split(tokens):
            into = next((at + 1 for at, token in enumerate(part) if token.spells("INTO")), 0)
            lists += part[into:] if part[into:] and into else part
        yield from _named_in(data, lists, may_be_new=True)
    elif name in ("COMPUTE", "IF", "COUNT", "CREATE", "RMV"):
        pieces = Expressions(Cursor(tokens, 0), data).rest()
        depth = 0
        for token, following in zip(pieces, [*pieces[1:], *pieces[:1]], strict=True):
            depth += token.spells("(") - token.spells(")")
            if following.spells("(") and (elements := data.vectors.get(token.text.casefold())):
                yield from filter(None, map(data.find, elements))
            elif following.spells("=") and (depth <= 0 or name != "IF"):
                yield from _named_in(data, [token], may_be_new=True)
                if name == "COMPUTE":
                    return
        if name in ("CREATE", "RMV"):
            yield from (v for v in _named_in(data, tokens, True) if not data.find(v.name))
    else:
        yield from _named_in(data, tokens, may_be_new=name != "MISSING VALUES")


def _named_in(data: Active, tokens: Sequence[Token], may_be_new: bool) -> Iterator[Variable]:
    """The variables that these tokens could name, however they are arranged."""
    for at, token in enumerate(tokens):
        if token.spells("ALL"):
            yield from list(data.variables.values())
        elif token.spells("TO") and 0 < at < len(tokens) - 1:
            try:
                yield from map(data.target, data.targets(Cursor(tokens[at - 1 : at + 2], 0)))
            except RequestError:
                yield from list(data.variables.values())
        elif found := data.find(token.text) if token.kind == "word" else None:
            yield found
        elif may_be_new and not re.fullmatch(
            "THRU|ELSE|COPY|SYSMIS|MISSING|INTO", token.text.upper()
        ):
            with suppress(RequestError):
                yield data.target(token)
