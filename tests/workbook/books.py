"""Making workbooks from small data sets, and having LibreOffice recalculate them."""

import csv
import shutil
import subprocess
from copy import deepcopy
from datetime import date, timedelta
from io import BytesIO

import numpy as np
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from reportgen.models.study import run_study
from reportgen.render.xlsx.book import render_xlsx
from reportgen.request.spec import make_spec
from reportgen.topics.results import Results
from reportgen.workbook import build_workbook

SOFFICE = shutil.which("soffice") or shutil.which("libreoffice")
needs_libreoffice = pytest.mark.skipif(not SOFFICE, reason="LibreOffice is not installed")


def columns(n=40):
    random = np.random.default_rng(7)
    a, b = random.uniform(1, 9, n).round(3), random.normal(50, 10, n).round(2)
    region = np.resize(["East", "North", "South"], n)
    y = 20 + 2 * a + 0.3 * b + 3 * (region == "North") + random.normal(0, 1.5, n)
    return {
        "name": [f"case {i}" for i in range(n)],
        "y": y.round(4),
        "a": a,
        "b": b,
        "region": region,
        "gears": random.choice([0, 4, 6], n),
        "w": random.uniform(0.5, 4, n).round(2),
        "day": [date(2024, 1, 1) + timedelta(int(i)) for i in random.permutation(n)],
        "exact": (1 + 2 * a).round(3),
        "noise": random.normal(size=n).round(3),
        "wide": np.geomspace(1e-6, 1e6, n),
        "holes": ["" if i % 9 == 4 else value for i, value in enumerate(b)],
        "kind": ["" if i % 11 == 3 else "xy"[i % 2] for i in range(n)],
    }


def write_csv(path, table):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([table, *zip(*table.values(), strict=True)])
    return path


def results_of(data, **options):
    return Results(run_study([make_spec({"data": data, "y": "y", **options})]))


def book_of(data, **options):
    return build_workbook(results_of(data, **options))


def opened(book):
    """The file as it was written, with its formulas."""
    return openpyxl.load_workbook(BytesIO(render_xlsx(book)))


def sheet_of(book, name):
    return next(sheet for sheet in book.sheets if sheet.name == name)


def edited(book, name, row, column, change):
    """A copy of `book` with `change` applied to one cell. `column` may be a header in row 1."""
    book = deepcopy(book)
    rows = sheet_of(book, name).rows
    column = rows[0].values.index(column) if isinstance(column, str) else column
    values = list(rows[row].values)
    values[column] = change(values[column])
    rows[row] = rows[row]._replace(values=values)
    return book


def recalculated(folder, books):
    """The rows of each sheet of each book (a Workbook or a file's bytes), once recalculated."""
    paths = {key: folder / f"{at}.xlsx" for at, key in enumerate(books)}
    for key, book in books.items():
        paths[key].write_bytes(book if isinstance(book, bytes) else render_xlsx(book))
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [SOFFICE, profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "done"]
    subprocess.run([*command, *paths.values()], check=True, capture_output=True, timeout=600)
    return {key: _values(folder / "done" / path.name) for key, path in paths.items()}


def _values(path):
    book = CalamineWorkbook.from_filelike(BytesIO(path.read_bytes()))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        for name in book.sheet_names
    }


def line(rows, label):
    """The cells to the right of `label`, in the first row that starts with it."""
    return next(row[1:] for row in rows if row and row[0] == label)


def tie_out(sheets):
    return line(sheets["Index"], "TieOut")[0]


def failures(sheets):
    return [row[:6] for row in sheets["Recompute"] if "FAIL" in row]


def words(sheet):
    """All the text of a sheet of the model."""
    return " ".join(v for row in sheet.rows for v in row.values if isinstance(v, str))
