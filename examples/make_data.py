"""Write the example data sets into this folder: python examples/make_data.py

All are synthetic and seeded, except Anscombe's quartet, which is published data.
"""

import csv
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from pathlib import Path

import numpy as np
from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

Rows = Iterable[Sequence[object]]


def study(path: Path) -> None:
    """A well-specified model in which Age has no effect."""
    random, n = np.random.default_rng(1), 120
    programme = random.choice(["Biology", "Economics", "Psychology"], n, p=[0.3, 0.3, 0.4])
    diligence = random.normal(size=n)
    hours = (14 + 2 * diligence + random.normal(0, 3.8, n)).clip(2, 30).round(1)
    attendance = (80 + 4 * diligence + random.normal(0, 8, n)).clip(40, 100).round()
    stress = random.normal(20, 6, n).clip(2, 40).round()
    sleep = (7 - 0.05 * (stress - 20) + random.normal(0, 0.85, n)).round(1)
    age = 18 + random.gamma(2, 1.6, n).astype(int)
    score = 20 + 1.2 * hours + 2.2 * sleep - 0.45 * stress + 0.25 * attendance
    score += np.select([programme == "Economics", programme == "Psychology"], [-3, 2.5])
    score = (score + random.normal(0, 5.5, n)).round()
    ids = [f"S{number:03}" for number in range(1, n + 1)]
    columns = [score.astype(int), hours, sleep, stress.astype(int), attendance.astype(int), age]
    rows = [list(row) for row in zip(ids, *columns, programme, strict=True)]
    for row, column in ((16, 3), (41, 4), (77, 3), (102, 5)):
        rows[row][column] = ""
    header = ["Student", "Exam score", "Study hours", "Sleep hours", "Stress", "Attendance"]
    write_csv(path, [[*header, "Age", "Programme"], *rows])


def costs(path: Path) -> None:
    """Monthly production cost. March and September 2026 are misstated."""
    random, n = np.random.default_rng(1), 48
    months = [date(2023 + index // 12, index % 12 + 1, 1) for index in range(n)]
    season = np.sin(2 * np.pi * (np.arange(n) - 2) / 12)
    units = (5200 + 750 * season + random.normal(0, 420, n)).round()
    hours = (520 + 0.14 * units + random.normal(0, 105, n)).round()
    cost = 42_000 + 18.5 * units + 31 * hours + random.normal(0, 1600, n)
    cost[months.index(date(2026, 3, 1))] += 14_500
    cost[months.index(date(2026, 9, 1))] += 11_000
    write_workbook(
        path,
        "Costs",
        {"Month": "mmm yyyy", "Year": "0", "Units": "#,##0", "Machine hours": "#,##0"}
        | {"Cost": "#,##0.00"},
        zip(months, [month.year for month in months], units, hours, cost.round(2), strict=True),
        title="Production cost by month, 2023 to 2026 (synthetic data)",
    )


def defects(path: Path) -> None:
    """Defects per KLOC, log-linear in Complexity, Churn and Coverage alone."""
    random, n = np.random.default_rng(3), 70
    areas = ["auth", "billing", "catalog", "export", "ledger", "mail", "orders", "search"]
    areas += ["shipping", "users"]
    layers = ["api", "cache", "core", "jobs", "store", "sync", "ui"]
    modules = [f"{area}-{layer}" for area in areas for layer in layers]
    team = random.choice(["Payments", "Platform", "Storefront"], n).tolist()
    kloc = random.lognormal(2.3, 0.55, n).round(1)
    complexity = (4 + 2.6 * np.log(kloc) + random.normal(0, 2.8, n)).clip(2).round(1)
    churn = random.gamma(6, 4, n).round()
    coverage = (100 * random.beta(8, 4, n)).round()
    reviewers = 1 + random.binomial(4, 0.4, n)
    log_density = 0.7 + 0.075 * complexity + 0.02 * churn - 0.018 * coverage
    density = np.exp(log_density + random.normal(0, 0.2, n)).round(2)
    write_workbook(
        path,
        "Modules",
        {"Module": "General", "Team": "General", "KLOC": "0.0", "Complexity": "0.0"}
        | {"Churn": "0", "Coverage": "0", "Reviewers": "0", "Defect density": "0.00"},
        zip(modules, team, kloc, complexity, churn, coverage, reviewers, density, strict=True),
    )


def survey(path: Path) -> None:
    """Five answers from 1 to 5 measure belonging. b3 and b5 are worded the other way round."""
    random, n = np.random.default_rng(2), 140
    belonging, age = random.normal(size=n), 18 + random.gamma(2, 2, n).astype(int)
    noisy = np.outer(belonging, [0.9, 0.8, -0.8, 0.7, -0.9]) + random.normal(0, 0.75, (n, 5))
    answers = (3 + noisy).round().clip(1, 5).astype(int).astype(object)
    answers[[11, 58, 58, 97], [1, 0, 3, 4]] = ""
    wellbeing = (48 + 4.5 * belonging + random.normal(0, 6.5, n)).round().astype(int)
    rows = zip(*answers.T, age, wellbeing, strict=True)
    write_csv(path, [("b1", "b2", "b3", "b4", "b5", "Age", "Wellbeing"), *rows])


def anscombe(path: Path) -> None:
    """F. J. Anscombe (1973), Graphs in Statistical Analysis, The American Statistician 27(1)."""
    x = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
    sets = {
        "I": (x, [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]),
        "II": (x, [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]),
        "III": (x, [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]),
        "IV": (
            [8, 8, 8, 8, 8, 8, 8, 19, 8, 8, 8],
            [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.50, 5.56, 7.91, 6.89],
        ),
    }
    rows = [(name, *point) for name, both in sets.items() for point in zip(*both, strict=True)]
    write_csv(path, [("Set", "x", "y"), *rows])


def write_csv(path: Path, rows: Rows) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def write_workbook(
    path: Path, name: str, formats: dict[str, str], rows: Rows, title: str = ""
) -> None:
    """One sheet. `formats` gives each column's heading and number format."""
    book = Workbook()
    book.properties.creator = "reportgen examples"
    book.properties.created = datetime(2027, 1, 1)
    sheet = book.worksheets[0]
    sheet.title = name
    if title:
        sheet.append([title])
        sheet["A1"].font = Font(bold=True, size=13)
    sheet.append(list(formats))
    for cell in sheet[sheet.max_row]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(cell.column)].width = 16
    for row in rows:
        sheet.append(list(row))
        for cell, number_format in zip(sheet[sheet.max_row], formats.values(), strict=True):
            cell.number_format = number_format
    book.save(path)


if __name__ == "__main__":
    folder = Path(__file__).parent
    study(folder / "study.csv")
    costs(folder / "costs.xlsx")
    defects(folder / "defects.xlsx")
    survey(folder / "survey.csv")
    anscombe(folder / "anscombe.csv")
