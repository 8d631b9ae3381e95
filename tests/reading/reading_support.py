"""Writing small files and reading them back."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from reportgen.data.dataset import Dataset
from reportgen.errors import DataError
from reportgen.messages import disclosed
from reportgen.reading.source import read
from reportgen.request.spec import amended, make_spec
from reportgen.request.wanted import wanted_by

FILES = Path(__file__).parent / "files"
NAMES = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak", "Pine", "Yew"]
Y = [12.5, 17.0, 9.25, 21.0, 14.5, 30.0, 11.0, 19.75]
X = [3.0, 8.0, 2.0, 9.0, 5.0, 12.0, 4.0, 7.0]
HEADER = ["name", "y", "x"]
ROWS = [list(row) for row in zip(NAMES, Y, X, strict=True)]


def read_as(data, y="y", x=("x",), **options) -> Dataset:
    spec = make_spec({"y": y, "x": x, **options})
    return read(data, wanted_by([spec]), spec)


def answers(data, code, y="y", x=("x",), **options) -> list[Dataset]:
    """What each remedy gives, for a file that raises the question `code`."""

    def sound(spec):
        dataset = read(data, wanted_by([spec]), spec)
        for variable in dataset.variables.values():
            variable.sound()
        return dataset

    spec = make_spec({"y": y, "x": x, **options})
    with pytest.raises(DataError) as raised:
        sound(spec)
    message = raised.value.message
    assert (message.code, "--" in message.text) == (code, False)
    return [sound(amended(spec, remedy.change)) for remedy in message.remedies]


def lines(rows, separator=",") -> str:
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def workbook(sheets: dict[str, list] | list, edit: Callable | None = None) -> bytes:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in (sheets if isinstance(sheets, dict) else {"Data": sheets}).items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book.worksheets[0])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def values(dataset: Dataset, name: str) -> list:
    """A column's numbers, or its texts, with None for a gap."""
    variable = dataset[name].sound()
    shown = float if variable.kind == "number" else variable.text_of
    return [None if np.isnan(value) else shown(value) for value in variable.values]


def notices(dataset: Dataset, word=disclosed) -> str:
    own = [notice for variable in dataset.variables.values() for notice in variable.notices]
    return word(" ".join(notice.text for notice in [*dataset.notices, *own]))


def skipped(dataset: Dataset) -> list[int]:
    return sorted(row for left_out in dataset.skipped for row in left_out.rows.tolist())


def is_the_table(dataset: Dataset) -> bool:
    return (values(dataset, "y"), values(dataset, "x")) == (Y, X)
