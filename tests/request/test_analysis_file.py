from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reportgen.errors import RequestError
from reportgen.request.analysis_file import read_analysis_file, write_analysis_file
from reportgen.request.spec import DEFAULTS, METHODS, OPTIONS, SHARED, Block, Spec, make_spec

FORMAT_1 = Path(__file__).with_name("format_1.toml")
EXAMPLES = Path(__file__).parents[2] / "examples"
MODEL = {"y": "y", "x": "a"}


def read(folder, text):
    path = folder / "analysis.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_analysis_file(path)


def test_a_file_of_format_1_always_opens():
    first, second, *_ = map(make_spec, read_analysis_file(FORMAT_1))
    assert first.data == second.data == FORMAT_1.parent / "data" / "sales.xlsx"
    assert first.blocks == (
        ("enter", ("Price", "Region")),
        ("stepwise", ()),
        ("remove", ("Price",)),
    )
    assert first.at[1] == ("Price=5", "Region=South")
    assert second.blocks == (("backward", ("Price", "Ad spend")),)


def test_the_format_1_file_sets_every_option():
    specs = [make_spec(options) for options in read_analysis_file(FORMAT_1)]
    unset = [n for n in OPTIONS if all(getattr(s, n) == getattr(DEFAULTS, n) for s in specs)]
    assert not unset, "add a line for each new option"


def test_the_example_holds_three_analyses_of_its_data():
    specs = [make_spec(options) for options in read_analysis_file(EXAMPLES / "study.toml")]
    assert [(spec.y, spec.data) for spec in specs] == [("Exam score", EXAMPLES / "study.csv")] * 3


def test_one_analysis_needs_no_table_and_may_come_from_notepad(tmp_path):
    options = read(tmp_path, '\ufeffy = "é"\r\nx = ["a"]\r\n')
    assert options == [{"y": "é", "blocks": (Block("enter", ("a",)),)}]


def test_an_analysis_overrides_the_keys_above_it(tmp_path):
    analyses = read(tmp_path, "alpha = 0.01\n[[analysis]]\n[[analysis]]\nalpha = 0.1")
    assert [options["alpha"] for options in analyses] == [0.01, 0.1]


@pytest.mark.parametrize(
    ("above", "own"),
    [
        ('x = ["a"]', 'method = "forward"'),
        ('method = "forward"', 'x = ["a"]'),
        ('x = ["b"]', 'blocks = [{forward = ["a"]}]'),
        ('blocks = [{enter = ["b"]}]', 'x = ["a"]\nmethod = "forward"'),
    ],
)
def test_x_and_method_are_inherited_separately(tmp_path, above, own):
    (options,) = read(tmp_path, f"{above}\n[[analysis]]\n{own}")
    assert options["blocks"] == (Block("forward", ("a",)),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('wieghts = "w"', 'no option "wieghts". Did you mean "weights"'),
        ('[[analyses]]\ny = "y"', r"Did you mean \[\[analysis\]\]"),
        ("format = 3\nnew_key = 1", "Install a newer reportgen"),
        ('format = "pdf"', "Write format = 2"),
        ("analysis = 1", "Start each analysis"),
        ('[[analysis]]\n[[analysis]]\nstyle = "audit"', '"style" applies to the whole report'),
        ("y = Revenue", "line 1.*Text needs quotes"),
        (r'data = "C:\Users\a.csv"', "Windows path"),
        ('y = "é"'.encode("cp1252"), "Save it again as UTF-8"),
        pytest.param("alpha = " + "9" * 5000, "too long", id="long number"),
        pytest.param("alpha = 0x" + "f" * 5000, "--alpha must be", id="long hexadecimal"),
        pytest.param("at = " + "[" * 5000, "too deep|not valid", id="deep brackets"),
    ],
)
def test_a_fault_names_the_file_and_the_fix(tmp_path, text, message):
    with pytest.raises(RequestError, match=f"^analysis.toml.*({message})"):
        read(tmp_path, text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(RequestError, match=r"Cannot read .*absent\.toml"):
        read_analysis_file(tmp_path / "absent.toml")


def test_a_moved_folder_still_finds_its_data(tmp_path, monkeypatch):
    out = tmp_path / "job" / "out"
    out.mkdir(parents=True)
    (out.parent / "a.csv").write_text("y,a")
    monkeypatch.chdir(out.parent)
    text = write_analysis_file([make_spec(MODEL | {"data": "a.csv"})], Path("out"))
    assert 'data = "../a.csv"' in text
    monkeypatch.chdir(tmp_path)
    moved = out.parent.rename(tmp_path / "mailed")
    assert read(moved / "out", text)[0]["data"].read_text(encoding="utf-8") == "y,a"


@pytest.mark.parametrize("folder", ["elsewhere", "home", "home/jsmith/reports/out"])
def test_no_home_path_or_login_name_is_written(tmp_path, monkeypatch, folder):
    home, out = tmp_path / "home" / "jsmith", tmp_path / folder
    out.mkdir(parents=True)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    paths = {name: home / name for name, option in OPTIONS.items() if option.kind == "path"}
    text = write_analysis_file([make_spec(MODEL | paths)], out)
    assert "jsmith" not in text
    (options,) = read(out, text)
    assert {name: options[name].resolve() for name in paths} == paths


def test_a_file_named_like_a_home_folder_stays_beside_the_analysis(tmp_path):
    text = write_analysis_file([make_spec(MODEL | {"data": tmp_path / "~" / "a.csv"})], tmp_path)
    assert read(tmp_path, text)[0]["data"] == tmp_path / "~" / "a.csv"


def values_of(option, folder):
    text = st.text("aé Ω\"'\\\n\r\t\0\x7f#=[]{},\u2028😀", max_size=8)
    texts = st.lists(text, max_size=12).map(tuple)
    pairs = st.lists(text.map("{}=1".format), min_size=1, max_size=3).map(tuple)
    low, high = option.within
    choice = st.sampled_from(option.choices or [""])
    return {
        "text": text,
        "texts": texts,
        "columns": texts.map(lambda names: tuple(dict.fromkeys(filter(None, names)))),
        "pairs": pairs,
        "points": st.lists(pairs, max_size=2).map(tuple),
        "blocks": st.lists(st.builds(Block, st.sampled_from(METHODS), texts), max_size=3).map(
            tuple
        ),
        "path": st.sampled_from([folder, folder / "é #1" / "a b.csv", folder.parent / "up.csv"]),
        "flag": st.booleans(),
        "count": st.integers(int(max(low, 0)) + 1, int(min(high, 10**9)) - 1),
        "counts": st.lists(st.integers(1, 10**9), max_size=3).map(tuple),
        "number": st.floats(max(low, 0), high, exclude_min=True, exclude_max=True),
        "amount": st.sampled_from([0.25, 5000.0, "5%", "0.5%"]),
        "choice": choice,
        "formats": st.lists(choice, min_size=1, unique=True).map(tuple),
    }[option.kind]


def test_any_specs_survive_writing_and_reading(tmp_path):
    folder = tmp_path.resolve()
    values = {name: values_of(option, folder) for name, option in OPTIONS.items()}
    specs = st.fixed_dictionaries({}, optional=values).map(lambda options: Spec(**options))

    @settings(
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=60,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.lists(specs, min_size=1, max_size=3))
    def round_trip(drawn):
        shared = {name: getattr(drawn[0], name) for name in SHARED}
        written = [replace(spec, **shared) for spec in drawn]
        found = [
            Spec(**{n: v.resolve() if isinstance(v, Path) else v for n, v in options.items()})
            for options in read(folder, write_analysis_file(written, folder))
        ]
        assert found == written

    round_trip()
