"""Data typed into the syntax. The expected columns are those that PSPP 1.6.2 reads."""

import pytest

import reportgen
from reportgen.cli import main
from reportgen.reading.dictionary import dictionary_of
from reportgen.request.job import load_job
from reportgen.request.spss.inline import table_of

ON_X = "REGRESSION /DEP y /ENTER x.\n"
LINE = "1 2\n2 1\n3 5\n4 4\n5 8\n. 3"  # by hand, the slope is 15 / 10


def typed(head, body):
    return f"DATA LIST {head}.\nBEGIN DATA\n{body}\nEND DATA.\n"


@pytest.fixture
def job(tmp_path):
    def job_of(text, **options):
        (tmp_path / "job.sps").write_text(text, encoding="utf-8")
        return load_job(tmp_path / "job.sps", options, dictionary_of)

    return job_of


@pytest.mark.parametrize(
    ("head", "body", "columns"),
    [
        (
            "FREE /a b",
            "1 2 3\n\n4,5 , .\n-1.5e2 +.5",
            {"a": [1.0, 3.0, 5.0, -150.0], "b": [2.0, 4.0, None, 0.5]},
        ),
        (
            "FREE /a (F4.2) s (A3) b",
            "125 'x y' 2 3 abcdef\n4\n5,,6",
            {"a": [125.0, 3.0, 5.0], "s": ["x y", "abc", ""], "b": [2.0, 4.0, 6.0]},
        ),
        (
            "LIST NOTABLE /x1 TO x3 * s (A4) t (A4)",
            "1 2 3 NA \"a,b\"\n\n4,,6 it's ''\n1.234 -99 . Total .",
            {
                "x1": [1.0, None, 4.0, 1.234],
                "x2": [2.0, None, None, -99.0],
                "x3": [3.0, None, 6.0, None],
                "s": ["NA", "", "it's", "Tota"],
                "t": ["a,b", "", "", "."],
            },
        ),
        (
            'LIST (";") /a (F8.2) s (A5) b (F2)',
            "1;a b;300\n;;2\n 4 ; c;",
            {"a": [1.0, None, 4.0], "s": ["a b", "", " c"], "b": [300.0, 2.0, None]},
        ),
        ("LIST (TAB) /a b", "1\t2\n\t3", {"a": [1.0, None], "b": [2.0, 3.0]}),
        (
            "/a 1-3 (2) s 4-5 (A) q1 TO q3 6-8 b 9 - 12 (F,1)",
            "125ab1 3-12\n1.5 c.23 4.5\n\n  7",
            {
                "a": [1.25, 1.5, None, 0.07],
                "s": ["ab", " c", "", ""],
                "q1": [1.0, None, None, None],
                "q2": [None, 2.0, None, None],
                "q3": [3.0, 3.0, None, None],
                "b": [-1.2, 4.5, None, None],
            },
        ),
        (
            "FIXED RECORDS=1 /1 a, b 1-4 c 2-3",
            "1234\n 5 6 ignored",
            {"a": [12.0, 5.0], "b": [34.0, 6.0], "c": [23.0, 5.0]},
        ),
    ],
)
def test_values_are_those_of_pspp(head, body, columns):
    table = table_of(typed(head, body).encode(), "job.sps", None)
    assert {f.name: [v if v == v else None for v in values] for f, values in table} == columns


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (typed("FREE /x y", "1 2 3"), "line 2: These 3 values"),
        (typed("FREE /x y", "1,5 2,5"), "line 3: .* commas"),
        (typed("FREE /x y", "1 '2"), "quotes"),
        (typed("LIST (';') /x y", "1\t;2"), "tabs"),
        (typed("LIST /x y", "1 2\n3"), "line 4: This case has 1"),
        (typed("LIST /x y", "1 2\n3 NA"), "line 4: The value of y"),
        (typed("LIST /x y (A3)", "1 2"), "which of these variables"),
        (typed("LIST /x * y (DATE11)", "1 2"), "DATE11"),
        (typed("LIST SKIP=1 /x y", "1 2"), "settings"),
        (typed("LIST /x X y", "1 2 3"), "name twice"),
        (typed("/x 1 /y 1", "1\n2"), "several records"),
        (typed("/x y (2F1.0)", "12"), "for the columns"),
        (typed("/x 1 2 y 3", "123"), "for the columns"),
        (typed("/x y 1-3", "123"), "do not divide"),
        (typed("/x 1 y 3", "1\t2"), "a tab"),
        ("SET BLANKS=0.\n" + typed("/x 1 y 2", "1"), "SET BLANKS"),
        ("DATA LIST FILE='a.txt' /x 1 y 2.\n", "without a BEGIN DATA"),
        ("INPUT PROGRAM.\n" + typed("FREE /x y.\nEND INPUT PROGRAM", LINE), "without a BEGIN"),
        (typed("FREE /x y", LINE) + "* No stop\n" + typed("FREE /y x", LINE), "no DATA LIST"),
    ],
)
def test_what_spss_might_read_otherwise_is_a_stop(job, text, reason):
    with pytest.raises(reportgen.RequestError, match=reason):
        job(text + ON_X)


def test_other_data_never_stand_in_for_typed_ones(job, tmp_path, frame):
    frame.to_csv(data := tmp_path / "d.csv", index=False)
    with pytest.raises(reportgen.RequestError, match="without other data"):
        job(typed("FREE /x y", LINE) + ON_X, data=data)
    mixed = job(
        f"{typed('FREE /x y', LINE)}{ON_X}GET FILE='e.sav'.\nREG /DEP y /ENTER g.", data=data
    )
    assert [spec.terms for spec in mixed.specs] == [["y", "g"]]


def test_begin_data_runs_the_commands_that_wait(job):
    text = typed("FREE /a y.\nCOMPUTE x = a", LINE) + f"MISSING VALUES a (5).\n{ON_X}"
    assert job(text).specs[0].compute == ("x = a",)


def test_each_table_gets_a_report_that_repeats_and_verifies(tmp_path):
    syntax = tmp_path / "job.sps"
    syntax.write_text(typed("LIST /x y", LINE) + ON_X + typed("FREE /y x", LINE) + ON_X)
    assert main(["run", str(syntax), "--formats", "json"]) == 0
    for name, slope in (("job-report", 15 / 10), ("job-report-2", 15 / 30)):
        assert main(["verify", str(tmp_path / name)]) == 0
        again = reportgen.load(tmp_path / name / "analysis.toml")
        assert again.table("coefficients").b.iloc[1] == pytest.approx(slope)
    syntax.write_text(syntax.read_text().replace("5 8", "5 9"))
    assert main(["verify", str(tmp_path / "job-report")]) != 0
