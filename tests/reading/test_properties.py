"""Random tables in random dialects come back whole, and damaged files never raise a traceback."""

import csv
import io
import random
import zipfile
from contextlib import suppress
from decimal import Decimal
from unittest.mock import patch

import pandas as pd
import pyreadstat
import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from reading.reading_support import FILES, HEADER, ROWS, lines, read_as, values, workbook

from reportgen.errors import ReportgenError
from reportgen.reading.formats import pieces
from reportgen.reading.inspection import describe_file

SPELLINGS = {
    "plain": lambda n: f"{n:.2f}",
    "short": lambda n: f"{float(n)!r}".removesuffix(".0"),
    "grouped": lambda n: f"{n:,.2f}",
    "spaced": lambda n: f"{n:,.2f}".replace(",", "\xa0"),
    "euros": lambda n: f"{n:,.2f} €",
    "accounting": lambda n: f" $({-n:,.2f})" if n < 0 else f" ${n:,.2f} " if n else " $-  ",
    "trailing minus": lambda n: f"{abs(n):.2f}" + "-" * (n < 0),
    "percent": lambda n: f"{100 * n:.1f}%",
    "scientific": lambda n: f"{float(n):.9E}",
}
LEVELS = ["North", "NA", "São Paulo", "a,b", "c;d|e", 'say "hi"', "two\nlines", "<b>"]
AMOUNTS = st.integers(-(10**8), 10**8).map(lambda cents: Decimal(cents) / 100)
CASES = st.tuples(AMOUNTS, st.none() | AMOUNTS, st.sampled_from(LEVELS))


@seed(20260101)
@settings(
    max_examples=120,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(cases=st.lists(CASES, min_size=1, max_size=25), random=st.randoms(use_true_random=True))
def test_a_table_in_any_dialect_is_read_back(saved, cases, random):
    marks = random.choice([{}, str.maketrans(".,", ",.")])
    spell_y, spell_x = random.choices(list(SPELLINGS.values()), k=2)
    gap = random.choice(["", "NA", "?", "n/a", "#N/A", "."])
    margin = [""] * random.choice([0, 0, 2])
    rows = random.choice([[], [["Sales, 2025; all shops"], []]])
    rows.append([*margin, "Région", random.choice(["y", " Y "]), "Ad spend"])
    numbers = []
    # The first case makes sure that each column shows its kind.
    cases = [(Decimal("1.25"), Decimal("2.75"), "North"), *cases]
    for y, x, level in cases:
        rows += [[]] * (random.random() < 0.1)
        x_text = gap if x is None else spell_x(x).translate(marks)
        rows.append([*margin, level, spell_y(y).translate(marks), x_text])
        numbers.append(len(rows))
    rows += random.choice([[], [[], ["Source: our own count, 2025"]]])
    if random.random() < 0.15:
        path = saved(workbook(rows), "data.xlsx")
    else:
        csv.writer(
            text := io.StringIO(),
            delimiter=random.choice(",;\t|"),
            lineterminator=random.choice(["\n", "\r\n"]),
            quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        ).writerows(rows)
        encoding = random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        path = saved(text.getvalue().encode(encoding))

    real = {number for case in cases for number in case[:2] if number}
    with patch.object(pieces, "PIECE_BYTES", random.choice([60, 1 << 20])):
        dataset = read_as(path, x=["ad spend", "région"], keep_values=["NA", *map(str, real)])

    assert dataset.rows.tolist() == numbers
    assert values(dataset, "y") == [float(y) for y, _, _ in cases]
    assert values(dataset, "Ad spend") == [None if x is None else float(x) for _, x, _ in cases]
    assert values(dataset, "Région") == [level.replace("\n", " ") for _, _, level in cases]


SPLINTERS = [
    b'"',
    b",",
    b";",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"-",
    b"9" * 20,
    b"e999",
    b"Total",
    b"%",
]


def mutated(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        start = chance.randrange(len(data) + 1)
        splinter = chance.choice([*SPLINTERS, b"", chance.randbytes(2), data[start : start + 30]])
        data = data[:at] + splinter + data[at + chance.choice([0, len(splinter), 9]) :]
    return data[: chance.randrange(len(data) + 1)] if chance.random() < 0.1 else data


def mutated_inside(data: bytes, chance: random.Random) -> bytes:
    """Damage one part of an archive, and leave its checksums right."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        victim = chance.choice([n for n in old.namelist() if "sheet" in n or "workbook" in n])
        for name in old.namelist():
            new.writestr(
                name, mutated(old.read(name), chance) if name == victim else old.read(name)
            )
    return out.getvalue()


def original(kind: str, folder) -> bytes:
    rows = [[*HEADER, "day"], *([*row, f"{n + 10}/03/2025"] for n, row in enumerate(ROWS))]
    rows += [["Total", "$135.00", 50, ""]]
    if kind == "sav":
        pyreadstat.write_sav(pd.DataFrame(ROWS, columns=HEADER), folder / "sound.sav")
        return (folder / "sound.sav").read_bytes()
    if kind in ("xls", "ods"):
        return (FILES / f"trees.{kind}").read_bytes()
    return lines(rows).encode() if kind == "csv" else workbook(rows)


@pytest.mark.parametrize(
    ("kind", "mutate", "trials"),
    [
        ("csv", mutated, 150),
        ("xlsx", mutated, 40),
        ("xlsx", mutated_inside, 100),
        ("ods", mutated, 40),
        ("xls", mutated, 100),
        ("sav", mutated, 100),
    ],
)
def test_a_damaged_file_gives_a_result_or_a_clear_error(saved, tmp_path, kind, mutate, trials):
    sound = original(kind, tmp_path)
    for trial in range(trials):
        path = saved(mutate(sound, random.Random(trial)), f"data.{kind}")
        with suppress(ReportgenError):
            read_as(path, id="name")
        with suppress(ReportgenError):
            describe_file(path, {})
