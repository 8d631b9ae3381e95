"""Strict JSON at full precision, with one table row to a line."""

import io
from typing import Any

import orjson

from reportgen.document.model import Table
from reportgen.document.text import plain

_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_PASSTHROUGH_DATACLASS


def render_json(record: dict[str, Any]) -> bytes:
    """NaN and the infinities become null."""
    options = _OPTIONS | orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    try:
        return orjson.dumps(record, _rows, options)
    except TypeError as error:  # which orjson makes of any error, even a lack of memory
        raise error.__cause__ or error from None


def _rows(table: Table) -> orjson.Fragment:
    keys = [column.key for column in table.columns]
    columns = [
        column.values
        if column.format.is_number
        else [plain(value) if isinstance(value, str) else value for value in column.values]
        for column in table.columns
    ]
    text = io.BytesIO()  # one buffer, since a list of every case may take gigabytes
    text.write(b"[")
    for at, row in enumerate(zip(*columns, strict=True)):
        text.write(b",\n" if at else b"\n")
        text.write(orjson.dumps(dict(zip(keys, row, strict=True)), option=_OPTIONS))
    text.write(b"]")
    return orjson.Fragment(text.getvalue())
