import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from scenarios import ordinary

import reportgen
from reportgen.cli import main

DATA = ordinary()
GROWN = pd.concat([DATA, ordinary(5, seed=2).assign(site="East")])
SHIFTED = DATA.drop(index=0)
MODEL = ["-y", "y", "-x", "a", "site", "--formats", "json", "--drop-rows", "5", "6", "-o", "out"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(frame, name="data.csv"):
    (frame.to_csv if name.endswith("csv") else frame.to_excel)(name, index=False)


def first_run(*more, name="data.csv"):
    save(DATA, name)
    assert main(["run", name, *MODEL, *more]) == 0


def question(path="out", **options):
    with pytest.raises(reportgen.RequestError) as caught:
        reportgen.load(path, **options)
    assert caught.value.message.code == "stale_rows"
    return caught.value.message


def edit(path, old, new):
    assert old in Path(path).read_text(encoding="utf-8")
    Path(path).write_text(Path(path).read_text(encoding="utf-8").replace(old, new))


@pytest.mark.parametrize("name", ["data.csv", "data.xlsx"])
@pytest.mark.parametrize("more", [[], ["--no-data"]])
@pytest.mark.parametrize("edited", [GROWN, DATA.assign(c=0, new=1)])
def test_new_rows_below_and_other_columns_do_no_harm(name, more, edited):
    first_run(*more, name=name)
    save(edited, name)
    assert reportgen.load("out").n == reportgen.load("out", x=["b"]).n == len(edited) - 2


def test_another_case_may_be_corrected():
    first_run()
    save(DATA.assign(y=DATA.y.mask(DATA.index == 0, 1.5)))
    assert main(["run", "out"]) == 0


def test_a_case_that_has_moved_is_found_and_the_remedy_drops_it():
    first_run()
    save(SHIFTED)
    change = question().remedies[0].change
    assert change == {"drop_rows": (4, 5)}
    expected = reportgen.analyze(DATA.drop(index=[0, 3, 4]), y="y", x=["a", "site"])
    found = reportgen.load("out", **change)
    assert list(found.table("coefficients").b) == pytest.approx([*expected.table("coefficients").b])
    assert main(["run", "out", "--drop-rows", "4", "5"]) == main(["run", "out"]) == 0


def test_the_rows_may_be_renumbered_in_the_file():
    first_run()
    save(SHIFTED)
    edit("out/analysis.toml", "drop_rows = [5, 6]", "drop_rows = [4, 5]")
    assert main(["run", "out"]) == main(["run", "out"]) == 0


def test_a_changed_case_is_asked_about_once_even_in_an_edited_file():
    first_run()
    edit("out/analysis.toml", "format = 2", "format = 2  # my note")
    save(DATA.assign(y=DATA.y.mask(DATA.index == 3, 1.5)))
    assert question().remedies[0].change == {"drop_rows": (5, 6)}
    assert main(["run", "out", "--drop-rows", "5", "6"]) == main(["run", "out"]) == 0
    assert "my note" in Path("out/analysis.toml").read_text(encoding="utf-8")


def test_no_data_stores_nothing_about_one_case_and_still_notices():
    first_run()
    cases = json.loads(Path("out/.reportgen.json").read_text(encoding="utf-8"))["run"]["dropped"][
        0
    ]["cases"]
    assert main(["run", "out", "--no-data", "--drop-rows", "5", "6"]) == 0
    stored = "".join(path.read_text("utf-8") for path in Path("out").iterdir())
    assert len(cases) == 2
    assert not any(case in stored for case in cases)
    save(SHIFTED)
    question()


def test_an_analysis_file_that_travels_alone_still_notices():
    first_run()
    shutil.copy("out/analysis.toml", "out/copy.toml")
    os.remove("out/.reportgen.json")
    save(GROWN)
    assert reportgen.load("out/copy.toml").n == 63
    save(SHIFTED)
    question("out/copy.toml")


def test_a_file_written_by_hand_is_checked_against_its_last_run():
    save(DATA)
    Path("mine.toml").write_text('data="data.csv"\ny="y"\nx="a"\nformats="json"\ndrop_rows=[5]')
    assert main(["run", "mine.toml"]) == 0
    save(SHIFTED)
    question("mine.toml")
    assert main(["run", "mine.toml", "--drop-rows", "4"]) == 0
    question("mine.toml")  # the file still says 5
    edit("mine.toml", "[5]", "[4]")
    assert main(["run", "mine.toml"]) == 0


def test_other_data_are_never_taken_for_the_same():
    first_run()
    save(ordinary(seed=2), "next.csv")
    question(data=DATA)
    question(data="next.csv")
    edit("out/analysis.toml", "../data.csv", "../next.csv")
    question()


def test_a_stored_last_row_does_not_cut_off_new_cases():
    save(DATA)
    assert main(["run", "data.csv", *MODEL[:7], "--last-row", "30", "-o", "out"]) == 0
    assert reportgen.load("out").n == 29
    save(GROWN)
    same, afresh = question().remedies
    assert reportgen.load("out", **same.change).n == 29
    assert afresh.change == {"last_row": None}
    assert reportgen.load("out", unset=["last_row"]).n == len(GROWN)


def test_stored_keep_rows_follow_their_cases():
    save(DATA)
    assert main(["run", "data.csv", *MODEL[:7], "--keep-rows", "9", "-o", "out"]) == 0
    save(GROWN)
    assert reportgen.load("out").n == len(GROWN)
    save(SHIFTED)
    assert question().remedies[0].change == {"keep_rows": (8,)}
