"""Times and durations are the numbers that the file stores. files/hours.* hold DAYS as h:mm."""

import io
from datetime import datetime

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from reading.reading_support import FILES, answers, read_as, values

DAYS = [0.25, 1, 1.5, 59.5, 60.5, -0.25, -1.5]
SHOWN = ["06:00", "24:00", "36:00", "1428:00", "1452:00", "-06:00", "-36:00"]


def hours_book(days, form="h:mm", epoch=WINDOWS_EPOCH):
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.append(["y", "x"])
    for n, value in enumerate(days):
        book.active.append([n * n, value])
        book.active.cell(n + 2, 2).number_format = form
    book.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
@pytest.mark.parametrize("form", ["h:mm", "[h]:mm", "mm:ss", 'hh"h"mm', "h:mm AM/PM", "d hh:mm"])
def test_a_workbooks_durations_are_its_stored_numbers(saved, epoch, form):
    dataset = read_as(saved(hours_book(DAYS, form, epoch), "data.xlsx"))
    assert (dataset["x"].values.tolist(), values(dataset, "x")) == (DAYS, SHOWN)


@pytest.mark.parametrize("name", ["hours.xls", "hours.ods"])
def test_so_are_those_of_other_formats(name):
    assert read_as(FILES / name)["x"].sound().values.tolist() == DAYS


@pytest.mark.parametrize("form", ["h:mm", "yyyy-mm-dd h:mm", "d-mmm h:mm"])
def test_a_date_stays_a_date_however_it_is_shown(saved, form):
    dataset = read_as(saved(hours_book([45717.5, 45718.25], form), "data.xlsx"))
    assert values(dataset, "x") == ["2025-03-01 12:00", "2025-03-02 06:00"]


def test_durations_may_be_typed(column):
    assert column(["25:30", "-1:30", "0:00"])["x"].values.tolist() == [25.5 / 24, -1.5 / 24, 0]


def sav(folder, seconds, form, **options):
    frame = pd.DataFrame({"y": range(len(seconds)), "x": seconds})
    pyreadstat.write_sav(frame, path := folder / "data.sav", variable_format={"x": form}, **options)
    return path


@pytest.mark.parametrize("form", ["TIME11", "DTIME11"])
def test_spss_durations_pass_a_day_and_zero(tmp_path, form):
    path = sav(tmp_path, [86400.0 * days for days in DAYS], form)
    assert read_as(path)["x"].sound().values.tolist() == DAYS


def test_a_date_code_past_every_calendar_is_only_a_code(tmp_path):
    day = (datetime(2025, 3, 1) - datetime(1582, 10, 14)).total_seconds()
    seconds, dates = [day, day + 86400, 999999999999.0], ["2025-03-01", "2025-03-02", None]
    path = sav(tmp_path, seconds, "DATE11", missing_ranges={"x": seconds[2:]})
    assert values(read_as(path), "x") == dates
    assert [values(d, "x") for d in answers(sav(tmp_path, seconds, "DATE11"), "bad_cell")] == [
        dates
    ]
