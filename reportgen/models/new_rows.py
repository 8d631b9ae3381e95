"""The rows to predict, from typed points, another file or the data, coded as the fit's were."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.data.dataset import Dataset, Variable
from reportgen.design.build import Design
from reportgen.design.coding import Coding
from reportgen.design.levels import level_position
from reportgen.design.rows import members, typed_value
from reportgen.errors import DataError, RequestError
from reportgen.messages import Notice
from reportgen.names import Names
from reportgen.reading.source import read
from reportgen.reading.table.structure import OTHER_TABLE
from reportgen.reading.table.totals import TOTAL
from reportgen.reading.values.text_column import as_code
from reportgen.request.conditions import parse_pair
from reportgen.request.spec import Spec
from reportgen.request.terms import Piece
from reportgen.request.wanted import Wanted
from reportgen.words import nearest, quoted, row_list

AT, FILE, BLANK, HELD_OUT, FITTED = "--at", "file", "blank response", "test period", "fitted"


class NewRows(NamedTuple):
    """Rows to predict, with each piece's values in the terms of the fitted data's variable."""

    source: str
    rows: list[int | None]
    labels: list[str]
    values: dict[Piece, Floats]
    observed: Floats
    weights: Floats
    notes: dict[int, str]


class NewData:
    """A path or DataFrame of rows to predict. It is read once, however many groups use it."""

    def __init__(self, data: Any, spec: Spec) -> None:
        self.data, self.spec = data, spec
        self._read: dict[Wanted, Dataset] = {}
        self._groups: dict[str, Ints] | None = None

    def rows(self, design: Design, codings: dict[Piece, Coding]) -> NewRows:
        dataset = self._dataset(design, codings)
        return rows_of(dataset, self._positions(dataset, design), FILE, design, codings, self.spec)

    @property
    def all_rows(self) -> set[int]:
        """The sheet rows that have been read, of whichever group."""
        return {row for dataset in self._read.values() for row in dataset.rows.tolist()}

    def _dataset(self, design: Design, codings: dict[Piece, Coding]) -> Dataset:
        spec = self.spec
        optional = (design.response.piece.column, *spec.id, spec.weights, spec.by)
        columns = sorted({piece.column for piece in codings}) or design.model.terms[0].columns
        # A level such as "01" must not be read as the number 1.
        texts = sorted({c.piece.column for c in codings.values() if c.variable.kind == "text"})
        wanted = Wanted(
            columns=tuple(columns),
            optional=tuple(name for name in optional if name),
            verbatim=tuple(name for name in (*spec.id, spec.by, *texts) if name),
        )
        if wanted not in self._read:
            self._read[wanted] = read(self.data, wanted, spec, design.dataset.source)
        return self._read[wanted]

    def _positions(self, dataset: Dataset, design: Design) -> Ints:
        """The rows of the design's --by group, or all of them if they name no group."""
        if not self.spec.by or not dataset.names.find(self.spec.by):
            return np.arange(len(dataset.rows))
        if self._groups is None:
            self._groups = _groups_of(dataset[self.spec.by], design.dataset[self.spec.by].as_levels)
        return self._groups.get(group_of(design, self.spec), np.arange(0))

    def notices(self, groups: Collection[str] | None = None) -> list[Notice]:
        """About the reading, and about the rows that belong to none of the fitted `groups`."""
        found: list[Notice] = []
        for dataset in self._read.values():
            own = [notice for v in dataset.variables.values() for notice in v.notices]
            own += dataset.notices
            for _, reason, rows in dataset.skipped:
                if reason not in (TOTAL, OTHER_TABLE):  # these have notices of their own
                    text = f"No prediction is made for {row_list(rows)}. {reason}."
                    own.append(Notice("not_predicted", text, "rows", warning=True))
            if groups is not None and self._groups is not None:
                stray = np.ones(len(dataset.rows), bool)
                for group in groups:
                    stray[self._groups.get(group, np.arange(0))] = False
                if stray.any():
                    text = (
                        f"No prediction is made for {row_list(dataset.rows[stray])}, where "
                        f'"{self.spec.by}" names no group that was fitted.'
                    )
                    own.append(Notice("not_predicted", text, "rows", warning=True))
            found += [n.at(f"In {dataset.source.name}: ") for n in own]
        return list(dict.fromkeys(found))


def requested_rows(
    design: Design, codings: dict[Piece, Coding], spec: Spec, file: NewData | None
) -> list[NewRows]:
    """For --at, the rows with a blank response, the test period and `file`, in that order."""
    batches = [rows for point in spec.at if (rows := typed_point(point, design, codings, spec))]
    blank = design.unanswered
    for coding in codings.values():
        blank = blank[~np.isnan(coding.variable.values[blank])]
    for source, positions in ((BLANK, blank), (HELD_OUT, design.held_out)):
        if len(positions):
            batches.append(rows_of(design.dataset, positions, source, design, codings, spec))
    if file and (new := file.rows(design, codings)).rows:
        batches.append(new)
    return batches


def group_of(design: Design, spec: Spec) -> str:
    by = design.dataset[spec.by or ""].as_levels
    return by.text_of(by.values[design.used[0]])


def _groups_of(new: Variable, fitted: Variable) -> dict[str, Ints]:
    """The rows of `new` under the names that the fitted data give their groups."""
    new = _as_fitted(new, fitted)
    names, groups = Names(list(fitted.levels)), dict[str, Ints]()
    for value, rows in zip(*members(new.values), strict=True):
        text = new.text_of(value)
        if matches := names.matches(text) or names.matches(as_code(text)):
            text = fitted.levels[matches[0]]
        elif new.kind == fitted.kind == "number":
            text = fitted.text_of(value)
        groups[text] = np.union1d(groups[text], rows) if text in groups else rows
    return groups


def _as_fitted(new: Variable, fitted: Variable) -> Variable:
    """The reading of a column of levels that can be matched with the fitted one."""
    if new.as_text is fitted:
        return fitted
    return new.as_text if new.as_text and (new.fault or fitted.kind == "text") else new.sound()


def rows_of(
    dataset: Dataset,
    positions: Ints,
    source: str,
    design: Design,
    codings: dict[Piece, Coding],
    spec: Spec,
) -> NewRows:
    def optional(name: str | None) -> Floats:
        if not name or not dataset.names.find(name) or dataset[name].kind == "text":
            return np.full(len(positions), np.nan)
        return dataset[name].sound().values[positions]

    notes: dict[int, str] = {}
    values = {
        piece: _like(coding, dataset[piece.column], positions, notes)
        for piece, coding in codings.items()
    }
    return NewRows(
        source=source,
        rows=dataset.rows[positions].tolist(),
        labels=dataset.row_names(spec.id, positions),
        values=values,
        observed=optional(design.response.piece.column),
        weights=optional(spec.weights),
        notes=notes,
    )


def _like(coding: Coding, variable: Variable, positions: Ints, notes: dict[int, str]) -> Floats:
    """A new column's values, with a factor's levels matched to those of the fit by their text."""
    known = coding.codes
    if not coding.levels and coding.variable.value_labels and variable.kind == "text":
        known = tuple(coding.variable.value_labels)
    elif not coding.levels:
        if variable.kind != coding.variable.kind and not np.isnan(variable.values).all():
            raise DataError(
                "other_kind",
                f'In the rows to predict, "{variable.name}" holds {variable.kind} values, but '
                f"the model was fitted on {coding.variable.kind} values. Correct the column.",
            )
        return variable.sound().values[positions]
    variable = _as_fitted(variable, coding.variable)
    codes = np.full(len(positions), np.nan)
    for value, rows in zip(*members(variable.values[positions]), strict=True):
        if variable is coding.variable:
            at = known.index(value) if value in known else None
        elif text := variable.text_of(value):
            at = level_position(coding.variable, known, text)
        else:
            at = None
        if at is not None:
            codes[rows] = known[at]
        elif text := variable.text_of(value):
            notes |= dict.fromkeys(rows.tolist(), _unseen(coding, text))
    return codes


def _unseen(coding: Coding, text: str) -> str:
    return f'{coding.variable.name} is "{text}", a level that the fitted rows do not have.'


def point_label(point: Sequence[str], dataset: Dataset) -> str:
    typed = dict(parse_pair(text, dataset.names.find) for text in point)
    return ", ".join(f"{column} = {text}" for column, text in typed.items())


def typed_point(
    point: Sequence[str], design: Design, codings: dict[Piece, Coding], spec: Spec
) -> NewRows | None:
    """None if the point names another --by group."""
    names = Names([*design.dataset.variables])
    typed: dict[str, str] = {}
    for column, value in (parse_pair(text, names.find) for text in point):
        if column in typed:
            raise RequestError(
                "at_twice",
                f'--at gives "{column}" twice in one point. Start each point with its own --at.',
            )
        typed[column] = value
    for column in typed.keys() - names.names:
        raise RequestError(
            "at_unknown",
            f'--at names "{column}", which the model does not use.{nearest(column, names.names)}',
        )
    if spec.by and (group := typed.get(names.find(spec.by) or "")):
        by = design.dataset[spec.by].as_levels
        if level_position(by, by.values[design.used[:1]].tolist(), group) is None:
            return None
    if absent := list(dict.fromkeys(p.column for p in codings if not typed.get(p.column))):
        raise RequestError(
            "at_incomplete",
            f"--at needs a value for {quoted(absent)}, which the final model uses. "
            f'Add "{absent[0]}=VALUE".',
        )
    values, notes = {}, {}
    for piece, coding in codings.items():
        text = typed[piece.column]
        if not coding.levels:
            values[piece] = np.array([typed_value(coding.variable, text, spec)])
        elif (at := level_position(coding.variable, coding.codes, text)) is None:
            values[piece], notes[0] = np.array([np.nan]), _unseen(coding, text)
        else:
            values[piece] = np.array([coding.codes[at]])

    def optional(name: str | None) -> Floats:
        text = typed.get(names.find(name or "") or "")
        return np.array(
            [typed_value(design.dataset[name], text, spec) if name and text else np.nan]
        )

    return NewRows(
        source=AT,
        rows=[None],
        labels=[point_label(point, design.dataset)],
        values=values,
        observed=optional(design.response.piece.column),
        weights=optional(spec.weights),
        notes=notes,
    )
