"""What --no-data refuses or rewrites, because a figure or an option would single out a case."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.data.dataset import Dataset
from reportgen.design.coding import Coding
from reportgen.design.model import Model
from reportgen.design.rows import Ledger
from reportgen.errors import DataError
from reportgen.messages import Remedy
from reportgen.request.conditions import parse_condition
from reportgen.request.spec import Spec
from reportgen.request.terms import Piece
from reportgen.words import count, row_list

FEWEST_CASES = 3


def exposure(subject: str, rows: Ints, fix: str) -> DataError:
    """The error for `rows`, which are too few to hide among each other."""
    return DataError(
        "too_few_to_hide",
        f"{subject} has {count(len(rows), 'case')} ({row_list(rows)}), so a confidential report "
        f"would give their values away. It needs at least {FEWEST_CASES}. {fix}",
        Remedy("leave those cases out", {"drop_rows": tuple(rows.tolist())}),
        rows=rows.tolist(),
    )


def require_crowds(
    model: Model,
    codings: Mapping[Piece, Coding],
    encoded: Mapping[Piece, Floats],
    rows: Ints,
    identifiers: list[str],
) -> None:
    """Refuse a level, a rare value or a cell of a product that is one case's, or two cases'."""
    if len(rows) < FEWEST_CASES:
        raise exposure("The analysis", rows, "Use more rows.")
    kinds: dict[Piece, Floats] = {}
    for piece, coding in codings.items():
        values, subject = encoded[piece], f'"{piece.column}"'
        known = np.flatnonzero(~np.isnan(values))
        if coding.levels and piece.column in identifiers:
            raise DataError(
                "identifier",
                f"{subject} names the rows, so a confidential report cannot list its levels. "
                "Take it out of the predictors.",
                column=piece.column,
            )
        if len(known) < FEWEST_CASES:
            raise exposure(f"The column {subject}", rows[known], "Leave the column out.")
        # Where all but two values are the same, that value is the median of any five.
        usual = np.median(values[known[:5]])
        others = known[values[known] != usual]
        is_rare = 0 < len(others) < FEWEST_CASES and len(known) - len(others) > 1
        if coding.levels:
            kinds[piece] = values
        elif is_rare or (len(others) and not np.ptp(values[others])):
            kinds[piece] = np.where(np.isnan(values), np.nan, values != usual)
    crossed = ([piece for piece in term.pieces if piece in kinds] for term in model.terms)
    for pieces in [*([piece] for piece in kinds), *(own for own in crossed if own[1:])]:
        cells = np.array([kinds[piece] for piece in pieces])
        known = np.flatnonzero(~np.isnan(cells).any(axis=0))
        codes = cells[:, known].astype(int)
        keys = np.ravel_multi_index(tuple(codes), tuple(codes.max(axis=1, initial=0) + 1))
        _, inverse, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        if len(sizes) and sizes.min() < FEWEST_CASES:
            own = known[inverse == sizes.argmin()]
            cell = " with ".join(_category(codings[p], kinds[p][own[0]]) for p in pieces)
            fix = "Combine it with another, or take the term out of the model."
            raise exposure(f"The category {cell}", rows[own], fix)


def _category(coding: Coding, place: float) -> str:
    if coding.levels:
        return f'"{coding.levels[int(place)]}" of "{coding.piece.column}"'
    return f'that one value of "{coding.piece.column}" marks'


def without_names(dataset: Dataset, spec: Spec) -> Spec:
    """`spec`, with row numbers in place of each condition that picks out particular cases.

    So neither a report nor its analysis file quotes the name or the value that was typed.
    """
    kept, dropped = [], set(spec.drop_rows)
    for text in (*spec.where, *spec.fit_where):
        ledger = Ledger(replace(dataset, excluded=()))
        failing = dataset.rows[ledger.apply(dataset, text, spec, "where", "")]
        condition = parse_condition(text, dataset.names.find)
        is_name = condition.operator == "!=" and condition.column in dataset.found(spec.id)
        if not 0 < len(failing) < FEWEST_CASES and not is_name:
            kept.append(text)
        elif text in spec.where:
            dropped.update(dataset.rows[~ledger.kept].tolist())
        elif len(failing):
            raise exposure("The period to be tested", failing, "Test more rows.")
    where = tuple(text for text in spec.where if text in kept)
    return replace(spec, where=where, drop_rows=tuple(sorted(dropped)))
