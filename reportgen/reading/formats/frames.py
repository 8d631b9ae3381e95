"""pandas DataFrames, whose columns already have types."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats
from reportgen.data.dataset import Dataset, Source, Variable
from reportgen.data.serial import SECONDS_A_DAY, UNIX_EPOCH
from reportgen.errors import DataError
from reportgen.names import tidy
from reportgen.reading.cells import Cells, cells_of
from reportgen.reading.header import Header, Request, plain_request, requests_of
from reportgen.reading.table.previews import mark_previews, preview_marks
from reportgen.reading.table.roles import Role, left_out, notices_of
from reportgen.reading.table.totals import Clues, find_totals
from reportgen.reading.values.codes import with_unmatched_codes
from reportgen.reading.values.column import Context, gap_notices
from reportgen.reading.values.survey import Survey
from reportgen.reading.values.variables import read_variable
from reportgen.request.spec import Spec
from reportgen.request.wanted import Wanted

if TYPE_CHECKING:
    import pandas as pd

_SOURCE = Source("the DataFrame", header_row=1)
_MOST_LABEL_COLUMNS = 3


def read_frame(frame: pd.DataFrame, wanted: Wanted, spec: Spec, is_fitted: bool) -> Dataset:
    """Rows are numbered as they would be in a spreadsheet saved from the frame."""
    limits.ROWS.check(len(frame), _SOURCE.name)
    if not len(frame):
        raise DataError("no_rows", "The DataFrame has no rows.")
    if frame_header(frame).lacks(wanted) and any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = frame_header(frame).meaning(spec.use_column)
    requests = requests_of(header, wanted, spec, _SOURCE.name)
    rows, roles = np.arange(len(frame)) + 2, np.zeros(len(frame), np.int8)

    def read() -> tuple[pd.DataFrame, Context, dict[str, Variable]]:
        part = frame.iloc[roles == 0] if roles.any() else frame

        def head() -> Any:
            return zip(*part.head(300).to_numpy(object, na_value=None), strict=True)

        tested = [(r, Survey(_cells(part.iloc[:, i]))) for i, r in requests.items() if r.filters]
        context = Context(_SOURCE.name, rows[roles == 0], spec, "", head, tested, wanted.dropped)
        variables = (_variable(r, part.iloc[:, i], context) for i, r in sorted(requests.items()))
        return part, context, {variable.name: variable for variable in variables}

    signs = {i: _cells(frame.iloc[:, i]) for i in preview_marks(header.names)}
    marks = mark_previews(roles, rows, header.names, signs, spec)
    part, context, variables = read()
    columns = {-1: part.index.to_series(), **{i: part.iloc[:, i] for i in range(part.shape[1])}}
    worded = (i for i, column in columns.items() if column.dtype.kind in "OU")
    labels = [
        (requests.get(i) or plain_request(header, i, spec), _cells(columns[i]))
        for nth, i in enumerate(worded)
        if nth < _MOST_LABEL_COLUMNS or i in requests
    ]
    measures = (variables[r.name] for r in requests.values() if not r.is_as_typed)
    numbers = [variable.values for variable in measures if variable.kind == "number"]
    none = np.zeros(len(part), bool)
    totals = find_totals(Clues(numbers, [], labels, none, none, none), context, is_fitted)
    if totals.found.any():
        roles[context.rows[totals.found] - 2] = Role.TOTAL
        _, context, variables = read()
    skipped = left_out(roles, 2)
    notices, names = notices_of(skipped, totals.names), (*totals.names, *marks)
    dataset = Dataset(_SOURCE, variables, context.rows, skipped, notices, names, header.names)
    return with_unmatched_codes(dataset, header, spec) if is_fitted else dataset


def frame_header(frame: pd.DataFrame) -> Header:
    """The parts of a name on several levels are joined by spaces."""
    parts = (name if isinstance(name, tuple) else (name,) for name in frame.columns.tolist())
    return Header([tidy(" ".join(map(str, name))) for name in parts])


def _variable(request: Request, series: pd.Series, context: Context) -> Variable:
    import pandas as pd

    def typed(kind: Any, values: Floats, levels: tuple[str, ...] = ()) -> Variable:
        notices = gap_notices(request.name, {"": np.flatnonzero(np.isnan(values))}, context.rows)
        return Variable(request.name, kind, values, levels, notices=tuple(notices))

    if isinstance(series.dtype, pd.CategoricalDtype):
        names = series.cat.categories.map(lambda level: tidy(str(level)))
        marks = tuple(level for level in names if level in ("", *request.missing))
        levels = tuple(dict.fromkeys(level for level in names if level not in marks))
        places = {level: place for place, level in enumerate(levels)}
        level_of = np.array([*(places.get(level, np.nan) for level in names), np.nan], float)
        variable = typed("text", level_of[series.cat.codes.to_numpy()], levels)
        return replace(variable, gap_marks=marks)
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if series.dtype.kind == "b":
        return typed("text", series.to_numpy(float, na_value=np.nan), ("False", "True"))
    if series.dtype.kind == "M":
        clock = pd.DatetimeIndex(series).tz_localize(None).to_numpy()
        return typed("date", _days(clock - np.datetime64(0, "s")) + UNIX_EPOCH)
    if series.dtype.kind == "m":
        return typed("number", _days(pd.TimedeltaIndex(series).to_numpy()))
    return read_variable(request, Survey(_cells(series), request.missing), context)


def _days(durations: np.ndarray) -> Floats:
    return durations / np.timedelta64(1, "s") / SECONDS_A_DAY


def _cells(series: pd.Series) -> Cells:
    if series.dtype.kind in "iuf":
        return Cells(series.to_numpy(float, na_value=np.nan, copy=True))
    values = series.to_numpy(object, copy=True)
    values[series.isna().to_numpy()] = None
    return cells_of([value if type(value) is str else _plain(value) for value in values.tolist()])


def _plain(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return str(value)
    return float(value) if isinstance(value, Real | Decimal) else value
