"""SPSS's variables: a .sav file with its labels and missing codes, or data typed into syntax."""

from __future__ import annotations

import io
import struct
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen import limits
from reportgen.data.dataset import Dataset, Source, Variable
from reportgen.errors import DataError
from reportgen.messages import Notice, per_case
from reportgen.names import Names, tidy
from reportgen.reading.cells import Cells, cell_text, cells_of
from reportgen.reading.header import Header, Request, requests_of
from reportgen.reading.memo import Memo
from reportgen.reading.patterns import late
from reportgen.reading.table.previews import mark_previews, preview_marks
from reportgen.reading.table.roles import left_out, notices_of
from reportgen.reading.values.codes import with_unmatched_codes
from reportgen.reading.values.column import Context
from reportgen.reading.values.survey import Survey
from reportgen.reading.values.text_column import text_variable
from reportgen.reading.values.variables import formatted, read_variable
from reportgen.request.spec import Spec
from reportgen.request.wanted import Wanted
from reportgen.words import quoted

if TYPE_CHECKING:
    from reportgen.request.spss.inline import Table

_LAYOUT_AT, _WEIGHT_AT, _DICTIONARY_AT = 64, 76, 176
# Both kinds of format store seconds; a date counts them from here.
_EPOCH = datetime(1582, 10, 14)
_DATE = late(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*")
# SPSS stores 45% as 45.
_FORMATS = {"DOLLAR": '"$"#,##0.00', "PCT": '0.0"%"', "MOYR": "mmm yyyy"}
_DURATION = late(r"[DM]?TIME[\d.]*")


def read_sav(
    data: bytes | Table, wanted: Wanted, spec: Spec, source: Source, memo: Memo, is_fitted: bool
) -> Dataset:
    """Rows are numbered as SPSS's Data View numbers them."""
    file, encoding = source.name, spec.encoding
    about = memo.get(encoding, lambda: sav_about(data, file, encoding))
    limits.ROWS.check(about.number_rows or 0, file)
    stored = about.column_names
    header = Header([tidy(name or "") for name in stored]).meaning(spec.use_column)
    if weight := saved_weight(data, about, file) if is_fitted else "":
        wanted = replace(wanted, optional=(*wanted.optional, weight))
    labels = Names([tidy(label or "") for label in about.column_labels])
    for typed in header.lacks(wanted):
        if labelled := [header.names[i] for i in labels.matches(typed)]:
            raise DataError(
                "label_for_name",
                f'{file} has no column "{typed}", which is a variable label. Use the '
                f"variable's name: {quoted(labelled, joint='or')}.",
                file=file,
                column=typed,
            )
    requests = requests_of(header, wanted, spec, file)

    def read(absent: list[int]) -> dict[int, Cells]:
        columns = _open(data, file, encoding, usecols=[stored[i] for i in absent])[0]
        return {i: cells_of(list(columns.pop(stored[i], ()))) for i in absent}

    cells = memo.columns(
        {i: (encoding, i) for i in (*requests, *preview_marks(header.names))}, read
    )
    rows = np.arange(max((len(column.numbers) for column in cells.values()), default=0)) + 1
    if not len(rows):
        text = f"{file} has no cases. Save the data into it, or name another file."
        raise DataError("no_rows", text, file=file)
    roles = np.zeros(len(rows), np.int8)
    if marks := mark_previews(roles, rows, header.names, cells, spec):
        rows, cells = rows[roles == 0], {i: cells[i].only(roles == 0) for i in requests}
    tested = [(request, Survey(cells[i])) for i, request in requests.items() if request.filters]
    context = Context(file, rows, spec, columns=tested, dropped=wanted.dropped)
    read_as = (
        _variable(r, stored[i], cells.pop(i), about, context) for i, r in sorted(requests.items())
    )
    variables, skipped = {variable.name: variable for variable in read_as}, left_out(roles, 1)
    dataset = Dataset(source, variables, rows, skipped, notices_of(skipped), marks, header.names)
    if weight:
        dataset = replace(dataset, frequency=dataset.names.find(weight) or "")
    return with_unmatched_codes(dataset, header, spec) if is_fitted else dataset


def sav_about(data: bytes | Table, file: str, encoding: str | None) -> Any:
    """pyreadstat's record of the dictionary."""
    return _open(data, file, encoding, metadataonly=True)[1]


def is_moment(form: str) -> bool:
    return bool(_DATE.fullmatch(form) or _DURATION.fullmatch(form))


def saved_weight(data: bytes | Table, about: Any, file: str) -> str:
    """The weight that was on when the file was saved, which pyreadstat does not report.

    The header has its place among the dictionary's records. A text takes a record for every eight
    bytes, so only the numbers' records are counted.
    """
    if not isinstance(data, bytes):
        return ""
    order = "<" if data[_LAYOUT_AT] else ">"
    if (place := struct.unpack_from(f"{order}i", data, _WEIGHT_AT)[0]) <= 0:
        return ""
    numbers = [name for name, kind in about.readstat_variable_types.items() if kind != "string"]
    at, passed = _DICTIONARY_AT, 0
    for position in range(1, place + 1):
        record, width, is_labelled, codes = struct.unpack_from(f"{order}4i", data, at)
        if record != 2:
            break
        if position == place and not width:
            return tidy(numbers[passed])
        at, passed = at + 32, passed + (not width)
        if is_labelled:
            at += 4 + (struct.unpack_from(f"{order}i", data, at)[0] + 3) // 4 * 4
        at += 8 * abs(codes)
    text = (
        f"{file} is damaged: its weight is no numeric variable. Open it in SPSS and save it again."
    )
    raise DataError("damaged", text, file=file)


def _open(data: bytes | Table, file: str, encoding: str | None, **options: Any) -> tuple[Any, Any]:
    import pyreadstat

    if not isinstance(data, bytes):
        return {field.name: values for field, values in data}, pyreadstat.metadata_container(
            column_names=[field.name for field, _ in data],
            original_variable_types={f.name: f"A{f.width}" if f.width else "F" for f, _ in data},
            readstat_variable_types={f.name: "string" if f.width else "double" for f, _ in data},
        )
    options |= {"user_missing": True, "disable_datetime_conversion": True, "output_format": "dict"}
    try:
        return pyreadstat.read_sav(io.BytesIO(data), encoding=encoding, **options)
    except Exception:  # the parser raises many kinds of error on a damaged file
        raise DataError(
            "damaged",
            f"{file} is damaged, protected by a password, or in another encoding. Open it in "
            "SPSS and save it again.",
            see=("encoding",),
            file=file,
        ) from None


def _variable(
    request: Request, stored: str, cells: Cells, about: Any, context: Context
) -> Variable:
    is_text = about.readstat_variable_types[stored] == "string"
    spans = [] if request.as_spss else about.missing_ranges.get(stored, [])
    if is_text:
        present = cells.text.distinct[0] if cells.text and spans else []
    else:
        present = np.unique(cells.numbers).tolist() if spans else []
    declared = {
        value
        for span in spans
        for value in present
        if type(value) is type(span["lo"]) is type(span["hi"]) and span["lo"] <= value <= span["hi"]
    }
    codes = sorted(filter(None, map(cell_text, declared)))
    # In full, a declared code matches its cells however many digits it has.
    request = request._replace(missing=(*request.missing, *map(str, declared)))
    labels = {} if is_text and request.as_spss else about.variable_value_labels.get(stored, {})
    if is_text:
        variable = text_variable(request, cells, context)
        shown = tuple(tidy(labels.get(level, "")) or level for level in variable.levels)
        if len(set(shown)) == len(shown):
            variable = replace(variable, levels=shown)
    else:
        form = about.original_variable_types.get(stored) or ""
        if is_moment(form) and not request.as_spss:
            seconds, is_date = cells.numbers.tolist(), _DATE.fullmatch(form)
            cells = cells_of([s if s in declared else _moment(s, bool(is_date)) for s in seconds])
        variable = read_variable(request, Survey(cells, request.missing), context, labels)
        variable = formatted(variable, _FORMATS.get(form.rstrip("0123456789."), ""))
    text = (
        f'The file declares {per_case(quoted(codes, 5), "some codes")} missing in "{request.name}".'
    )
    notice = Notice("declared_missing", text, "reading", facts={"column": request.name})
    return replace(
        variable,
        label=tidy(about.column_names_to_labels.get(stored) or ""),
        value_labels=labels if len(set(labels.values())) == len(labels) else {},
        notices=(*variable.notices, *([notice] if codes else [])),
    )


def _moment(seconds: float, is_date: bool) -> datetime | timedelta | float:
    """A gap, or a number that no calendar reaches, stays as it is."""
    try:
        return _EPOCH + timedelta(seconds=seconds) if is_date else timedelta(seconds=seconds)
    except (OverflowError, ValueError):
        return seconds
