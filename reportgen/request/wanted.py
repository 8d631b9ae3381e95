"""Which columns a request needs. The reader finds the table by them."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.request.conditions import parse_condition
from reportgen.request.spec import Spec
from reportgen.request.terms import Finder, parse, unknown_part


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
    # What every analysis leaves out, so that the reader need not ask about it.
    filters: tuple[str, ...] = ()
    dropped: tuple[int, ...] = ()

    def codes(self, find: Finder) -> list[str]:
        """The columns whose numbers name groups or levels, so that 1.1 is not 1.10."""
        terms = (term for text in self.terms for term in parse(text, find) or ())
        pieces = (piece for term in terms for piece in term.pieces)
        return [*self.groups, *(piece.column for piece in pieces if "factor" in piece.functions)]

    def resolve(self, find: Finder) -> tuple[list[str], list[str]]:
        """The names, as typed, that `find` knows, and those that it does not."""
        names = list(self.columns)
        names += [parse_condition(text, find).column for text in self.conditions]
        in_terms: list[str] = []
        for text in self.terms:
            terms = parse(text, find)
            if terms is None:
                in_terms.append(unknown_part(text, find))
            else:
                in_terms += [column for term in terms for column in term.columns]
        names = list(dict.fromkeys(in_terms + names))
        known = [name for name in names if find(name) is not None]
        return known, [name for name in names if name not in known]


def wanted_by(specs: Sequence[Spec]) -> Wanted:
    terms = [spec.y for spec in specs]
    terms += [term for spec in specs for block in spec.blocks for term in block.terms]
    named = [
        (*spec.id, spec.order, spec.by, spec.weights, spec.cluster, *spec.complete)
        for spec in specs
    ]
    return Wanted(
        terms=tuple(dict.fromkeys(terms)),
        columns=tuple(name for names in named for name in names if name),
        conditions=tuple(text for spec in specs for text in spec.where + spec.fit_where),
        verbatim=tuple(name for spec in specs for name in spec.id),
        groups=tuple(name for spec in specs for name in (spec.by, spec.cluster) if name),
        everything=any(
            not block.terms and block.method != "remove" for spec in specs for block in spec.blocks
        )
        or any(not spec.blocks[0].terms for spec in specs),
        filters=tuple(text for text in specs[0].where if all(text in s.where for s in specs)),
        dropped=tuple(sorted(set.intersection(*(set(spec.drop_rows) for spec in specs)))),
    )
