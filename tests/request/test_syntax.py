from pathlib import Path

import pytest

from reportgen.errors import DataError, RequestError
from reportgen.request.spec import make_spec
from reportgen.request.spss.dictionary import Dictionary, Entry
from reportgen.request.spss.syntax import read_syntax_file

EXAMPLES = Path(__file__).parents[2] / "examples"
DATA = Path("data.csv")
COLUMNS = ["id", "a", "b", "Exam score", "c", "d", "w"]
NAMES = [*COLUMNS, "y", "z", "g", "year", "town", "name", "größe", "доход"]
SIMPLE = "REGRESSION /DEPENDENT y /METHOD=ENTER a b.\n"
PLAIN = {"data": DATA, "y": "y", "blocks": (("enter", ("a", "b")),), "tolerance": 0.0001}
PLAIN |= {"model": "linear"}


@pytest.fixture
def run(tmp_path):
    def run(text, columns=None, **given):
        def describe(data, options, words):
            return Dictionary([Entry(name) for name in columns or NAMES])

        path = tmp_path / "job.sps"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        analyses = read_syntax_file(path, {"data": DATA} | given, describe).analyses
        for options in analyses:
            make_spec(options)
        return analyses

    return run


def test_the_example_as_spss_pastes_it_is_read(run):
    header = (EXAMPLES / "study.csv").read_text(encoding="utf-8").splitlines()[0].split(",")
    (options,) = run((EXAMPLES / "study.sps").read_bytes(), header)
    assert make_spec(options) == make_spec(
        {
            "data": DATA,
            "y": "Exam score",
            "blocks": [("enter", "Age"), ("stepwise", header[2:6])],
            "id": "Student",
            "casewise": 2,
            "model": "linear",
            "tolerance": 0.0001,
        }
    )


@pytest.mark.parametrize(
    "text",
    [
        "reg dep=y/ent a,b",
        "Regr /Depend = y\r\n/Meth Enter a\r\nb .\r\n",
        "REGRESSION VARIABLES=(COLLECT)\r/DEPENDENT y\r/ENTER a b\r\rEXECUTE.",
        "\ufeff* Encoding: UTF-8.\n" + SIMPLE,
        "* Don't stop\n  here: a regression of y on a.\n" + SIMPLE,
        "COMMENT ended by a blank line\n\n" + SIMPLE,
        "*REGRESSION /DEPENDENT q\n /ENTER r.\n" + SIMPLE,
        "/* it's so. */\nREG /* x */ /DEP y /* open\n/* own line */\n/ENTER a b. /* end */",
        "REGRESSION /DEP y /ENTER a b /* the end.\nEXECUTE.",
        "TITLE Bob's model.\nFILTER OFF.\nuse all.\nWEIGHT OFF.\nSPLIT FILE OFF.\nEXE.\n" + SIMPLE,
        "VARIABLE LABELS\nweight 'Mass /* kg.'\n/c 'C'.\nSET DECIMAL=DOT.\n" + SIMPLE,
        "DATASET ACTIVATE DataSet1.\nDATASET CLOSE other.\n" + SIMPLE,
        "REGRESSION /DESCRIPTIVES /STATISTICS ALL /DEP y /ENTER a b /PARTIALPLOT ALL"
        " /SCATTERPLOT=(*SDRESID ,*ZPRED) (y, a) /CASEWISE PLOT(ZRESID) ALL /RESIDUALS DURBIN.",
    ],
)
def test_spelling_comments_and_harmless_commands_change_nothing(run, text):
    assert run(text) == [PLAIN]


@pytest.mark.parametrize(
    ("name", "declared", "encoding"),
    [
        ("größe", "", "utf-8"),
        ("größe", "", "utf-16"),
        ("größe", "", "cp1252"),
        ("доход", "* Encoding: windows-1251.\n", "cp1251"),
        ("größe", "* Encoding: UTF-8.\n", "cp1252"),
        ("größe", "* Encoding: windows-1252.\n", "utf-8"),
    ],
)
def test_names_survive_the_files_encoding(run, name, declared, encoding):
    text = f"{declared}REGRESSION /DEPENDENT {name} /METHOD=ENTER a."
    assert run(text.encode(encoding))[0]["y"] == name


@pytest.mark.parametrize(
    ("subcommands", "options"),
    [
        ("/ORIGIN", {"no_constant": True}),
        ("/NOORIGIN", {"no_constant": False}),
        ("/REGWGT=w", {"weights": "w"}),
        ("/MISSING PAIRWISE", {"missing": "pairwise"}),
        ("/MISSING=MEANSUB", {"missing": "mean"}),
        ("/SELECT=year LE 2025", {"fit_where": ("year<=2025",)}),
        ("/SELECT g ~= -1.5", {"fit_where": ("g!=-1.5",)}),
        ("/SELECT=town EQ 'St John''s / W.'", {"fit_where": ('town="St John\'s / W."',)}),
        ("/CRITERIA=PIN(.01) POUT(.02)", {"p_enter": 0.01, "p_remove": 0.02}),
        ("/CRITERIA=PIN(.01) FIN(4) FOUT", {"f_enter": 4, "f_remove": 2.71}),
        ("/CRITERIA TOL(1E-6) MAXSTEPS(3)", {"tolerance": 1e-6, "max_steps": 3}),
        ("/CRITERIA TOL(.1) PIN(.2) /CRITERIA DEFAULTS", {}),
        ("/CRITERIA CIN(90)", {"confidence": 90}),
        ("/STATISTICS COEFF TOL CI(99) /CRITERIA CIN(95)", {"confidence": 99}),
        ("/CASEWISE OUTLIERS(2.5)", {"casewise": 2.5}),
        ("/RESIDUALS OUTLIERS(COOK) ID(name)", {"id": ("name",)}),
        ("/SAVE PRED(fit) ZRESID COOK", {"all_cases": True}),
    ],
)
def test_a_subcommand_sets_its_option(run, subcommands, options):
    assert run(f"REGRESSION {subcommands} /DEPENDENT y /ENTER a b.") == [PLAIN | options]


def test_only_the_criterion_that_the_methods_use_need_be_an_f(run):
    (options,) = run("REGRESSION /CRITERIA FIN(5) POUT(.2) /DEP y /FORWARD a b.")
    assert options["f_enter"] == 5
    assert "p_remove" not in options


def test_later_criteria_may_not_change_an_earlier_method(run):
    start = "REG /DEP y /ENTER a /CRITERIA PIN(.9) POUT(.95)\n /STEPWISE w\n /CRITERIA "
    with pytest.raises(RequestError, match=r"line 2.*later /CRITERIA"):
        run(start + "PIN(.01) POUT(.02) /STEPWISE b.")
    assert run(start + "PIN(.9) CIN(90) /STEPWISE b.")[0]["p_enter"] == 0.9
    assert run("REG /DEP y /FORWARD a /CRITERIA PIN(.05) POUT(.2) /BACKWARD b.")


def test_blocks_keep_their_order(run):
    (options,) = run("REG /DEP y /ENTER a /METHOD=STEP b c /BACK d /FORW w /METHOD=REMOVE a.")
    methods = [block.method for block in options["blocks"]]
    assert methods == ["enter", "stepwise", "backward", "forward", "remove"]


@pytest.mark.parametrize(
    ("subcommands", "terms", "complete"),
    [
        ("/DEP d /ENTER A to exam_score", ("a", "b", "Exam score"), None),
        ("/DEP Exam_score /ENTER a TO d b", ("a", "b", "c", "d"), None),
        ("/REGWGT w /DEP Exam_score /ENTER ALL /RESID ID(id)", ("a", "b", "c", "d"), None),
        ("/VARIABLES=ALL /DEP Exam_score /ENTER a TO c", ("a", "b", "c"), ("id", "d", "w")),
        ("/VARIABLES=y d b a c /DEP y /ENTER d TO a", ("d", "b", "a"), ("c",)),
        ("VARIABLES=y d b /DEP Y /METHOD=STEPWISE", ("d", "b"), None),
        ("/DEP x_1 /ENTER x1 'Cost (EUR)' q.2", ("x1", "Cost (EUR)", "q.2"), None),
    ],
)
def test_variable_lists_are_spelled_out(run, subcommands, terms, complete):
    others = [] if "ALL" in subcommands else ["y", "x_1", "x1", "Cost (EUR)", "q.2"]
    (options,) = run(f"REGRESSION {subcommands}.", COLUMNS + others)
    assert (options["blocks"][0].terms, options.get("complete")) == (terms, complete)


def test_several_dependents_are_analysed_on_the_same_rows(run):
    first, second = run("REGRESSION /VARIABLES y z a /DEPENDENT y z /ENTER.")
    assert (first["y"], first["complete"], second["y"], second["complete"]) == (
        *("y", ("z",)),
        *("z", ("y",)),
    )
    assert first["blocks"] == second["blocks"] == (("enter", ("a",)),)


def test_commands_are_independent_but_save_applies_to_the_report(run):
    _, second = run("REGRESSION /ORIGIN /DEP z /ENTER a /SAVE PRED.\n" + SIMPLE)
    assert second == PLAIN | {"all_cases": True}


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("'data/s.sav'", "data/s.sav"),
        (r'"data\s.sav"', "data/s.sav"),
        (r"'C:\Users\Ann\s.sav'", "s.sav"),
        ("'/Users/ann/a very '+\n  'long path/s.sav'", "s.sav"),
    ],
)
def test_get_file_is_found_from_the_syntax_file(run, tmp_path, typed, found):
    (tmp_path / "data").mkdir()
    (tmp_path / found).touch()
    opening = f"GET\n  FILE={typed}.\nDATASET NAME D1 WINDOW=FRONT.\nDATASET ACTIVATE d1.\n"
    analyses = run((opening + SIMPLE) * 2, data=None)
    assert [options["data"] for options in analyses] == [tmp_path / found] * 2


def test_data_on_the_command_line_wins(run):
    assert run("GET FILE='absent.sav'.\n" + SIMPLE) == [PLAIN]


@pytest.mark.parametrize("opening", ["", "GET FILE='absent.sav'.\n"])
def test_without_data_the_error_suggests_the_option(run, opening):
    with pytest.raises(RequestError, match="--data FILE"):
        run(opening + SIMPLE, data=None)


def test_a_fault_in_the_data_is_not_blamed_on_the_syntax(tmp_path):
    def describe(*arguments):
        raise DataError("empty_file", "data.csv is empty.")

    (tmp_path / "job.sps").write_text("REGRESSION /DEP y /ENTER ALL.")
    with pytest.raises(DataError, match=r"^data\.csv is empty"):
        read_syntax_file(tmp_path / "job.sps", {"data": DATA}, describe)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("* Nothing.", "no REGRESSION command"),
        (b"\x00\x81\x8d\x00\x00\xd8\x90", "Save it again as UTF-8"),
        ("REGRESION /DEP y /ENTER a.", 'Did you mean "REGRESSION"'),
        ("REG /DEP y\n\n/ENTER a.", "line 3: /ENTER belongs to no command"),
        ("REG /DEP y /METHOD=TEST (a) (b).", "METHOD=TEST"),
        ("REG MATRIX=IN(*) /DEP y /ENTER a.", "MATRIX IN"),
        ("REG /DEP y /ENTER yeer.", 'no variable "yeer". Did you mean "year"'),
        ("BEGIN GPL\n  DATA: a\n" + SIMPLE, "line 1: BEGIN is never ended"),
        ("REG /ENTER a.", "Add /DEPENDENT"),
        ("REG /DEP y.", "Add /METHOD"),
        ("REG /DEP y /METHOD=ENTER.", "ENTER has no predictors"),
        ("REG /VAR y a /DEP y /REMOVE.", "REMOVE has no predictors"),
        ("REG /DEP y /ENTER a Y.", "among the predictors"),
        ("REG /DEP y /ENTER a /DEP z /ENTER b.", "/DEPENDENT is given twice"),
        ("REG /DEP y\n/METOD=ENTER a.", 'line 2: .*Did you mean "METHOD"'),
        ("REG /STATISTICS R ORIGIN /DEP y /ENTER a.", '"ORIGIN". Put a slash before it'),
        ("REG /DEP y METHOD=ENTER a /ENTER b.", "lost slash"),
        ("REG /DEP y /ENTER a /PARTIALPLOT ALL METHOD=ENTER b.", "lost slash"),
        ("REG /CRITERIA PIN(5) /DEP y /ENTER a.", r"PIN\(5\).*below 1"),
        ("REG /CRITERIA PIN(0,05) /DEP y /ENTER a.", "PIN"),
        ("REG /CRITERIA PIN(.05 /DEP y /ENTER a.", "never closed"),
        ("REG /CRITERIA FIN(4) /DEP y /STEPWISE a.", "FIN with FOUT"),
        ("REG /STAT CI(90) /DEP y /ENTER a /SAVE ICIN.", "one confidence level"),
        ("REG /SELECT a EQ 1 AND b EQ 2 /DEP y /ENTER a.", "one comparison"),
        ("REG /REGWGT w v /DEP y /ENTER a.", "one variable"),
        ("REG /DEP y /ENTER d TO a.", "Write a TO d"),
        ("REG /DEP y /ENTER a TO.", "each side"),
        ("REG /DEP y /ENTER a TO Exam_scor.", 'Did you mean "Exam score"'),
    ],
)
def test_a_mistake_is_named_with_its_fix(run, text, message):
    with pytest.raises(RequestError, match=rf"^job\.sps.*{message}"):
        run(text)
