import errno
import json
import os
import shutil
from pathlib import Path

import pytest
from harness import command
from scenarios import ordinary

import reportgen
from reportgen.cli import main
from reportgen.output.manifest import digest

posix = pytest.mark.skipif(os.name == "nt", reason="needs modes and symbolic links")
windows = pytest.mark.skipif(os.name != "nt", reason="only Windows locks an open file")
RUN = ["run", "data.csv", "-y", "y", "--formats", "json,xlsx", "-o", "out", "-x", "a"]


def contents():
    return {path.name: path.read_bytes() for path in Path("out").iterdir()}


@pytest.fixture(autouse=True)
def delivered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ordinary().to_csv("data.csv", index=False)
    assert main(RUN) == 0
    return contents()


def test_untouched_outputs_are_replaced(delivered):
    assert main([*RUN, "b"]) == 0
    assert contents().keys() == delivered.keys()
    assert contents()["report.json"] != delivered["report.json"]


@pytest.mark.parametrize("name", ["report.xlsx", "analysis.toml"])
def test_a_changed_file_is_replaced_only_with_force(name, capsys):
    Path("out", name).write_bytes(b"a reviewer's notes")
    before = contents()
    assert main([*RUN, "b"]) == 2
    assert f"{name} was changed" in capsys.readouterr().err
    assert contents() == before
    assert main([*RUN, "b", "--force"]) == 0
    assert contents()[name] != before[name]


def test_an_unrelated_file_is_not_replaced_from_python():
    result = reportgen.analyze("data.csv", y="y", x="a")
    Path("mine.json").write_text("mine")
    with pytest.raises(reportgen.OutputError):
        result.save("mine.json")
    assert Path("mine.json").read_text(encoding="utf-8") == "mine"
    assert result.save("new.json") == result.save("new.json")


def test_the_input_is_never_replaced(capsys):
    ordinary().to_excel("report.xlsx", index=False)
    before = Path("report.xlsx").read_bytes()
    assert main(["run", "report.xlsx", "-y", "y", "-x", "a", "-o", ".", "--force"]) == 2
    assert "an input" in capsys.readouterr().err
    assert Path("report.xlsx").read_bytes() == before


def test_an_edited_analysis_file_runs_in_place_and_is_kept():
    path = Path("out/analysis.toml")
    edited = path.read_text(encoding="utf-8").replace('["a"]', '["a", "b"]') + "# my note\n"
    path.write_text(edited)
    assert main(["run", str(path)]) == 0
    assert main(["verify", "out"]) == 0
    assert main(["run", str(path), "--style", "audit", "--force"]) == 2
    assert path.read_text(encoding="utf-8") == edited


def test_a_workbook_that_is_open_stops_the_run(capsys):
    Path("out/~$report.xlsx").touch()
    assert main(RUN) == 2
    assert "open in another program" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 1),
        (PermissionError(errno.EACCES, "In use"), 2),
        (KeyboardInterrupt(), 1),
    ],
)
def test_a_failure_midway_leaves_the_earlier_files_whole(delivered, monkeypatch, fault, status):
    real, calls = os.replace, []

    def second_fails(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise fault
        return real(*arguments)

    monkeypatch.setattr("os.replace", second_fails)
    assert main([*RUN, "b"]) == status
    assert contents() == delivered


def test_verify_passes_when_nothing_has_changed(capsys):
    assert main(["verify", "out"]) == 0
    assert "Every figure in report.json is unchanged" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("harm", "says"),
    [
        (
            lambda: ordinary(seed=2).to_csv("data.csv", index=False),
            ["data.csv has", "Figures have"],
        ),
        (lambda: Path("out/report.xlsx").write_bytes(b""), ["report.xlsx has changed"]),
        (lambda: os.remove("out/report.xlsx"), ["report.xlsx is missing"]),
        (lambda: Path("out/report.json").write_text("{}"), ["report.json has changed"]),
    ],
)
def test_verify_says_what_changed(capsys, harm, says):
    harm()
    assert main(["verify", "out"]) == 1
    shown = capsys.readouterr().out
    assert all(words in shown for words in says)


def test_verify_finds_moved_data_and_needs_no_json():
    assert main([*RUN[:4], "-x", "a", "--formats", "xlsx", "-o", "plain"]) == 0
    os.rename("data.csv", "moved.csv")
    assert main(["verify", "plain"]) == 2
    assert main(["verify", "plain", "--data", "moved.csv"]) == 0


def test_verify_sees_a_change_in_the_rows_to_predict(capsys):
    Path("new.csv").write_text("a\n3\n")
    assert main([*RUN, "--predict", "new.csv"]) == 0
    Path("new.csv").write_text("a\n4\n")
    assert main(["verify", "out"]) == 1
    assert "The rows to predict have changed" in capsys.readouterr().out


def mail(text):
    os.mkdir("mail")
    Path("mail/analysis.toml").write_text(f'x = ["b"]\nformats = ["json"]\n{text}')
    ordinary(seed=2).to_csv("mail/data.csv", index=False)


@pytest.mark.parametrize("data", ["data.csv", "../data.csv"])
@pytest.mark.parametrize("force", [[], ["--force"]])
def test_a_mailed_file_does_not_replace_another_analysis(delivered, capsys, data, force):
    mail(f'data = "{data}"\ny = "y"\noutput = "../out"')
    assert main(["run", "mail/analysis.toml", *force]) == 2
    assert "another analysis" in capsys.readouterr().err
    assert contents() == delivered
    assert main(["run", "mail/analysis.toml", "-o", "out"]) == 0


@pytest.mark.parametrize("formats", ["json", "xlsx"])
def test_a_mailed_file_spares_a_report_that_was_saved_alone(formats):
    saved = reportgen.analyze("data.csv", y="y", x="a").save("mine/report.json")
    before = saved.read_bytes()
    mail('data = "../data.csv"\ny = "y"\noutput = "../mine"')
    assert main(["run", "mail", "--formats", formats]) == 2
    assert saved.read_bytes() == before


def test_a_mailed_file_spares_an_analysis_file_whose_reports_are_gone(delivered):
    for name in ("report.json", "report.xlsx"):
        os.remove(f"out/{name}")
    mail('data = "data.csv"\ny = "y"\noutput = "../out"')
    assert main(["run", "mail"]) == 2
    assert contents()["analysis.toml"] == delivered["analysis.toml"]


def test_the_default_folder_takes_other_predictors_but_not_another_response(capsys):
    run = ["run", "data.csv", "--formats", "json", "-y"]
    assert main([*run, "y", "-x", "a"]) == main([*run, "Y", "-x", "a", "b"]) == 0
    assert main([*run, "c", "-x", "a"]) == main(["run", "data-report", "-y", "c"]) == 2
    said = capsys.readouterr().err
    for folder in ("data-report-2", "data-report"):
        assert f"add -o {folder}." in said
        assert main([*run, "c", "-x", "a", "-o", folder]) == 0


def test_another_file_or_sheet_of_the_same_name_is_another_analysis():
    import pandas as pd

    with pd.ExcelWriter("data.xlsx") as book:
        for seed in (1, 2):
            ordinary(seed=seed).to_excel(book, sheet_name=f"year {seed}", index=False)
    model = ["-y", "y", "-x", "a", "--formats", "json"]
    assert main(["run", "data.xlsx", "--sheet", "year 1", *model]) == 0
    assert main(["run", "data.xlsx", "--sheet", "1", *model]) == 0
    assert main(["run", "data.xlsx", "--sheet", "year 2", *model]) == 2
    assert main(["run", "data.csv", *model]) == 2


def test_an_authors_own_file_may_be_edited_and_run_again():
    path, text = Path("mine.toml"), 'data = "data.csv"\ny = "y"\nformats = "json"\n'
    for predictors in ('["a"]', '["a", "b"]'):
        path.write_text(f"{text}x = {predictors}")
        assert main(["run", "mine.toml"]) == main(["run", "data-report", "--alpha", ".01"]) == 0
    assert main(["run", "data.csv", "-y", "y", "-x", "c", "--formats", "json"]) == 2


def test_a_path_given_to_save_replaces_another_analysis():
    reportgen.analyze("data.csv", y="c", x="a", formats="json").save("out")
    assert contents().keys() == {"report.json", "analysis.toml", ".reportgen.json"}
    assert main(["verify", "out"]) == 0


def test_a_folder_holds_one_run(capsys):
    Path("out/report.docx").write_text("an essay of my own")
    assert main(["run", "out", "--formats", "json", "--no-data"]) == 0
    assert contents().keys() == {"report.json", "report.docx", "analysis.toml", ".reportgen.json"}
    assert "report.docx" in capsys.readouterr().out
    assert main(["verify", "out"]) == 0


def test_an_edited_report_in_another_format_stops_the_run():
    Path("out/report.xlsx").write_text("a reviewer's notes")
    before = contents()
    assert main(["run", "out", "--formats", "json"]) == 2
    assert contents() == before


def edit_manifest(change):
    manifest = json.loads(Path("out/.reportgen.json").read_text(encoding="utf-8"))
    change(manifest)
    Path("out/.reportgen.json").write_text(json.dumps(manifest))


def test_verify_notices_a_report_of_an_earlier_run(capsys):
    edit_manifest(lambda manifest: manifest["run"]["files"].pop("report.xlsx"))
    assert main(["verify", "out"]) == 1
    assert "report.xlsx is not from the last run" in capsys.readouterr().out


def test_names_in_a_manifest_reach_no_other_file(capsys):
    Path("out/notes.txt").write_text("mine")
    Path("report.pdf").write_text("mine")
    claims = dict.fromkeys(["../report.pdf", os.path.abspath("report.pdf")], digest(b"mine"))
    edit_manifest(lambda manifest: manifest["run"]["files"].update(claims))
    edit_manifest(lambda m: m["written"].update(claims, **{"notes.txt": digest(b"mine")}))
    assert main(["verify", "out"]) == main([*RUN, "b"]) == 0
    assert "report.pdf" not in capsys.readouterr().out
    assert (
        Path("report.pdf").read_text(encoding="utf-8")
        == Path("out/notes.txt").read_text(encoding="utf-8")
        == "mine"
    )


@pytest.mark.parametrize("key", ["edition", "origin", "dropped", "sheet", "logo", "files", "data"])
@pytest.mark.parametrize("value", [None, 7, "x", [[]], {"a": {}}])
def test_a_mangled_manifest_gives_no_traceback(key, value):
    assert main([*RUN, "--formats", "json", "--drop-rows", "5"]) == 0
    edit_manifest(lambda manifest: manifest["run"].update({key: value}))
    assert {main(["verify", "out"]), main(["run", "out", "--formats", "json"])} <= {0, 1, 2}


@posix
@pytest.mark.parametrize("name", ["report.json", "analysis.toml", ".reportgen.json"])
def test_nothing_is_written_through_a_link(delivered, name):
    os.rename(f"out/{name}", "mine")
    os.symlink("../mine", f"out/{name}")
    assert main([*RUN, "b"]) == (0 if name.startswith(".") else 2)
    assert main([*RUN, "b", "--force"]) == 0
    assert Path("mine").read_bytes() == delivered[name]


@posix
@pytest.mark.parametrize("option", ["logo", "template", "predict", "output"])
def test_a_mailed_link_does_not_lead_out_of_its_folder(option):
    mail(f'data = "data.csv"\ny = "y"\n{option} = "innocent"')
    os.symlink("../data.csv", "mail/innocent")
    with pytest.raises(reportgen.RequestError, match="link that leaves") as caught:
        reportgen.load("mail")
    assert caught.value.message.facts["option"] == option
    assert reportgen.load("mail", **caught.value.message.remedies[0].change).n == 60
    assert reportgen.load("mail", unset=option).n == 60


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664, 0o400])
def test_modes_survive_a_rerun(mode):
    for path in Path("out").iterdir():
        path.chmod(mode)
    assert main([*RUN, "b"]) == 0
    assert {path.stat().st_mode & 0o777 for path in Path("out").iterdir()} == {mode}


@pytest.mark.parametrize("name", ["logo.png", "look/extra.css", "look/parts/mark.svg"])
def test_verify_notices_a_changed_logo_or_template(name, capsys):
    os.makedirs("look/parts")
    Path("look/extra.css").write_text('h1 { background: url({{ asset("parts/mark.svg") }}) }')
    for picture in ("logo.png", "look/parts/mark.svg"):
        Path(picture).write_text("first")
    assert main([*RUN, "--logo", "logo.png", "--template", "look"]) == 0
    shutil.copytree("out", "look/unrelated")
    assert main(["verify", "out"]) == 0
    Path(name).write_text("second")
    assert main(["verify", "out"]) == 1
    assert f"The {'logo' if 'logo' in name else 'template'} has changed" in capsys.readouterr().out


def test_an_analysis_file_edited_during_the_run_is_not_vouched_for():
    result = reportgen.load("out")
    path = Path("out/analysis.toml")
    path.write_text(edited := path.read_text(encoding="utf-8").replace('["a"]', '["b"]'))
    with pytest.raises(reportgen.OutputError):
        result.save("out")
    assert path.read_text(encoding="utf-8") == edited


@windows
@pytest.mark.parametrize("sharing", [0, 1])
def test_a_report_that_excel_holds_is_called_open(delivered, sharing):
    from ctypes import c_void_p, windll

    windll.kernel32.CreateFileW.restype = c_void_p
    handle = windll.kernel32.CreateFileW("out\\report.xlsx", 0x80000000, sharing, None, 3, 0, None)
    try:
        runs = [command(*RUN, "b"), command(*RUN, "b", "--force"), command("verify", "out")]
    finally:
        windll.kernel32.CloseHandle(c_void_p(handle))
    assert all("open in another program" in run.stderr for run in runs[:2])
    assert ("report.xlsx is unchanged" if sharing else "report.xlsx is open") in runs[2].stdout
    assert "CHANGED" not in runs[2].stdout
    assert contents() == delivered
