"""pandas DataFrames, whose columns already have types."""

from __future__ import annotations

from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats, Ints
from reportgen.data.dataset import Dataset, LeftOut, Source, Variable
from reportgen.data.serial import SECONDS_A_DAY, UNIX_EPOCH
from reportgen.errors import DataError
from reportgen.names import Names, tidy
from reportgen.reading.cells import Cells, cells_of
from reportgen.reading.table.locate import chosen_columns, has_all
from reportgen.reading.table.totals import TOTAL, find_totals
from reportgen.reading.values.column import Context, gap_notices
from reportgen.reading.values.numbers import marks_shown
from reportgen.reading.values.survey import Survey
from reportgen.reading.values.variables import read_variable
from reportgen.request.spec import Spec
from reportgen.request.wanted import Wanted

if TYPE_CHECKING:
    import pandas as pd

_SOURCE = Source("the DataFrame", header_row=1)
_MOST_LABEL_COLUMNS = 3


def read_frame(frame: pd.DataFrame, wanted: Wanted, spec: Spec) -> Dataset:
    """Rows are numbered as they would be in a spreadsheet saved from the frame."""
    limits.ROWS.check(len(frame), _SOURCE.name)
    if not len(frame):
        raise DataError("no_rows", "The DataFrame has no rows.")
    if not has_all(_names(frame), wanted) and any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    chosen = chosen_columns(_names(frame), wanted, _SOURCE.name)
    rows = np.arange(len(frame)) + 2
    variables = _variables(frame, chosen, rows, wanted, spec)

    columns = [frame.index.to_series(), *(frame.iloc[:, i] for i in range(frame.shape[1]))]
    labels = [column for column in columns if column.dtype.kind in "OU"][:_MOST_LABEL_COLUMNS]
    totals = find_totals(map(_cells, labels), variables.values(), rows, wanted.conditions)
    if not totals.positions:
        return Dataset(_SOURCE, variables, rows, notices=tuple(totals.notices))
    kept = np.delete(np.arange(len(frame)), totals.positions)
    variables = _variables(frame.iloc[kept], chosen, rows[kept], wanted, spec)
    skipped = (LeftOut("total", TOTAL, rows[totals.positions]),)
    return Dataset(_SOURCE, variables, rows[kept], skipped, tuple(totals.notices))


def _names(frame: pd.DataFrame) -> Names:
    """The parts of a name on several levels are joined by spaces."""
    parts = (name if isinstance(name, tuple) else (name,) for name in frame.columns.tolist())
    return Names([tidy(" ".join(map(str, name))) for name in parts])


def _variables(
    frame: pd.DataFrame, chosen: dict[int, str], rows: Ints, wanted: Wanted, spec: Spec
) -> dict[str, Variable]:
    def file_marks() -> set[str]:
        head = zip(*frame.head(300).to_numpy(object), strict=True)
        return set().union(*(marks_shown([c for c in cs if isinstance(c, str)]) for cs in head))

    context = Context(_SOURCE.name, rows, spec, file_marks=file_marks)
    verbatim = Names([tidy(name) for name in wanted.verbatim])
    codes = Names([tidy(name) for name in wanted.codes(_names(frame).find)])
    return {
        name: _variable(
            name, frame.iloc[:, i], context, bool(verbatim.matches(name)), bool(codes.matches(name))
        )
        for i, name in chosen.items()
    }


def _variable(
    name: str, series: pd.Series, context: Context, verbatim: bool, are_codes: bool
) -> Variable:
    import pandas as pd

    def typed(kind: Any, values: Floats, levels: tuple[str, ...] = ()) -> Variable:
        notices = gap_notices(name, {"": np.flatnonzero(np.isnan(values))}, context.rows)
        return Variable(name, kind, values, levels, notices=tuple(notices))

    if isinstance(series.dtype, pd.CategoricalDtype):
        names = series.cat.categories.map(lambda level: tidy(str(level)))
        declared = ["", *context.spec.missing_values]
        levels = tuple(dict.fromkeys(level for level in names if level not in declared))
        places = {level: place for place, level in enumerate(levels)}
        level_of = np.array([*(places.get(level, np.nan) for level in names), np.nan], float)
        return typed("text", level_of[series.cat.codes.to_numpy()], levels)
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if series.dtype.kind == "b":
        return typed("text", series.to_numpy(float, na_value=np.nan), ("False", "True"))
    if series.dtype.kind == "M":
        clock = pd.DatetimeIndex(series).tz_localize(None).to_numpy()
        return typed("date", _days(clock - np.datetime64(0, "s")) + UNIX_EPOCH)
    if series.dtype.kind == "m":
        return typed("number", _days(pd.TimedeltaIndex(series).to_numpy()))
    return read_variable(
        name, Survey(_cells(series), context.spec.missing_values), context, verbatim, are_codes
    )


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
