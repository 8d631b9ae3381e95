"""Which columns a request needs. The reader finds the table by them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reportgen.expression import Assign, Call, Name, expressions_of, names_in, walk
from reportgen.names import Names, key
from reportgen.request.conditions import parse_condition
from reportgen.request.expressions import parse_expression, parse_step, pointer
from reportgen.request.spec import Spec
from reportgen.request.terms import Finder, Term, expression_for, parse, unknown_part


class Mention(NamedTuple):
    """A file's column, where the text of a `step` first names it."""

    name: str
    step: str
    place: tuple[int, int]


@dataclass(frozen=True)
class Wanted:
    terms: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    # Columns whose text must be kept as typed, so that an account "007" stays "007".
    verbatim: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    everything: bool = False
    # The first column too, whatever its name.
    leftmost: bool = False
    # What every analysis leaves out, so that the reader need not ask about it.
    filters: tuple[str, ...] = ()
    dropped: tuple[int, ...] = ()
    # What the steps read from the file, and the columns that they make for each of `terms`.
    mentions: tuple[Mention, ...] = ()
    computed: tuple[tuple[str, ...], ...] = ()

    @cached_property
    def _made(self) -> dict[str, Names]:
        return dict(zip(self.terms, map(Names, self.computed), strict=False))

    @property
    def first(self) -> str | None:
        """A term or a name, of which some part must be in the file."""
        names = (*(mention.name for mention in self.mentions), *self.terms, *self.columns)
        return next(iter(names), None)

    def place_of(self, name: str) -> str:
        """The start of a message about a column that a step names."""
        return next((pointer(m.step, m.place) for m in self.mentions if m.name == name), "")

    def _read(self, text: str, find: Finder) -> tuple[list[Term], list[str]]:
        """The terms that `text` stands for, and the names that it needs from the file."""
        made = self._made.get(text) or Names([])

        def either(name: str) -> str | None:
            return made.find(name) or find(name)

        terms = parse(text, either) or []
        names = [name for term in terms for name in term.sources]
        return terms, [n for n in names or [unknown_part(text, either)] if not made.find(n)]

    def _sources(self, name: str, find: Finder) -> list[str]:
        made = Names([own for names in self.computed for own in names] if "(" in name else [])
        node = expression_for(name, lambda text: find(text) or made.find(text))
        return [own for own in names_in(node) if not made.find(own)] if node else [name]

    def check_terms(self, name: str) -> None:
        """Show the mistake in a term whose arguments were taken for the unknown column `name`."""
        for text in self.terms if re.search("[,;<>=]", name) else ():
            if name in text and name != text:
                parse_expression(text)

    def codes(self, find: Finder) -> list[str]:
        """The columns whose numbers name groups or levels, so that 1.1 is not 1.10."""
        terms = (term for text in self.terms for term in self._read(text, find)[0])
        pieces = (piece for term in terms for piece in term.pieces)
        return [*self.groups, *(piece.column for piece in pieces if "factor" in piece.functions)]

    def resolve(self, find: Finder) -> tuple[list[str], list[str]]:
        """The names, as typed, that `find` knows, and those that it does not."""
        names = list(self.columns)
        names += [parse_condition(text, find).column for text in self.conditions]
        names = [source for name in names for source in self._sources(name, find)]
        response, *others = [self._read(text, find)[1] for text in self.terms] or [[]]
        in_steps = [mention.name for mention in self.mentions]
        in_terms = [name for own in others for name in own]
        names = list(dict.fromkeys([*response, *in_steps, *in_terms, *names]))
        known = [name for name in names if find(name) is not None]
        return known, [name for name in names if name not in known]


def _steps_of(spec: Spec) -> tuple[list[Mention], Names]:
    """What the steps read from the file, and the columns that they make."""
    mentions, made = dict[str, Mention](), dict[str, str]()
    for text in spec.compute:
        step = parse_step(text)
        for node in walk(*expressions_of(step)):
            if isinstance(node, Name) and key(node.name) not in made:
                mentions.setdefault(node.name, Mention(node.name, text, node.place))
        if isinstance(step, Assign):
            made.setdefault(key(step.name), step.name)
    return list(mentions.values()), Names(list(made.values()))


def _functions_of(spec: Spec) -> set[str]:
    """Those that it calls. In a term, center sees only the fitted rows, and so does not count."""
    nodes = (node for text in spec.compute for node in walk(*expressions_of(parse_step(text))))
    texts = (*spec.terms, *spec.tests)
    in_terms = {name.lower() for text in texts for name in re.findall(r"(\w+)\s*\(", text)}
    return {node.function for node in nodes if isinstance(node, Call)} | in_terms - {"center"}


def wanted_by(specs: Sequence[Spec]) -> Wanted:
    mentions, made = zip(*map(_steps_of, specs), strict=True)
    terms: dict[str, list[str]] = {spec.y: made[at].names for at, spec in enumerate(specs)}
    for spec, own in zip(specs, made, strict=True):
        for term in spec.terms:
            terms[term] = list(filter(own.find, terms.get(term, own.names)))
    tests = [
        [text for text in spec.tests if not own.find(parse_condition(text, own.find).column)]
        for spec, own in zip(specs, made, strict=True)
    ]
    # An ID may name only the rows to predict.
    named = [spec.roles[len(spec.id) if spec.predict else 0 :] for spec in specs]
    # A row that is left out still counts in a mean, or is looked back to, so it must be read well.
    called = {name for spec in specs for name in _functions_of(spec)}
    looks_back = bool(called & {"lag", "diff"})
    needs_all = looks_back or any(
        name in ("center", "z", "scale") or "." in name for name in called
    )
    filters = [text for text in tests[0] if all(text in s.where for s in specs)]
    dropped = set.intersection(*(set(spec.drop_rows) for spec in specs))
    return Wanted(
        terms=tuple(terms),
        mentions=tuple({m.name: m for own in mentions for m in own}.values()),
        computed=tuple(map(tuple, terms.values())),
        columns=tuple(
            name
            for names, own in zip(named, made, strict=True)
            for name in names
            if not own.find(name)
        ),
        conditions=tuple(text for own in tests for text in own),
        optional=tuple(name for spec in specs if spec.predict for name in spec.id),
        verbatim=tuple(name for spec in specs for name in spec.id),
        groups=tuple(name for spec in specs for name in (spec.by, spec.cluster) if name),
        everything=any(
            not block.terms and block.method != "remove" for spec in specs for block in spec.blocks
        )
        or any(not spec.blocks[0].terms for spec in specs),
        filters=() if needs_all else tuple(filters),
        dropped=() if looks_back else tuple(sorted(dropped)),
    )
