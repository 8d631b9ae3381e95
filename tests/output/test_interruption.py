"""A real process is stopped before each of its changes to the folder in turn."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from scenarios import ordinary

from reportgen.cli import main

FIRST = ["run", "data.csv", "-y", "y", "-x", "a", "--formats", "json,xlsx", "-o", "out"]
SECOND = ["run", "out", "-x", "a", "b", "--formats", "json"]
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)  # which nothing can catch on Windows
# Its arguments are the step, the signal (or 0, to wait for a line of input), and the command.
STOPPED = """
import os, sys
from reportgen.cli import launch
left, number = int(sys.argv.pop(1)), int(sys.argv.pop(1))
CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "open")
def watch(event, arguments):
    global left
    if event in CHANGES and ".reportgen-" in str(arguments[:2]):
        if event != "open" or arguments[2] & os.O_CREAT:
            left -= 1
            if left == -1 and number:
                os.kill(os.getpid(), number)
            elif left == -1:
                print("waiting", flush=True), input()
sys.addaudithook(watch)
launch()
"""


def line(step, number, words=SECOND):
    return [sys.executable, "-c", STOPPED, str(step), str(int(number)), *words]


def contents():
    return {p.name: p.is_file() and p.read_bytes() for p in Path("out").iterdir()}


def restore(copy):
    shutil.rmtree("out")
    shutil.copytree(copy, "out")


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    """The folder before and after the second run. It is left as before."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.chdir(tmp_path)
    ordinary().to_csv("data.csv", index=False)
    assert main(FIRST) == 0
    for path in Path("out").iterdir():
        path.chmod(0o600)
    shutil.copytree("out", "first")
    before = contents()
    assert main(SECOND) == 0
    after = contents()
    restore("first")
    return before, after


def is_of_one_run(runs):
    shown = {name: content for name, content in contents().items() if not name.startswith(".")}
    return any(shown.items() <= run.items() for run in runs)


def fail_a_run():
    assert main(["run", "out", "-x", "no such column"]) == 2


@pytest.mark.parametrize("number", [KILL, *([signal.SIGHUP] if os.name != "nt" else [])])
def test_the_next_run_recovers_from_a_stop_at_any_step(runs, number):
    for step in itertools.count():
        restore("first")
        done = subprocess.run(line(step, number), capture_output=True, text=True)
        if done.returncode == 0:
            break
        assert "Traceback" not in done.stderr
        assert is_of_one_run(runs)
        assert os.name == "nt" or not any(p.stat().st_mode & 0o077 for p in Path("out").rglob("*"))
        assert number == KILL or contents() in runs
        is_unfinished = any(Path("out").glob(".reportgen-*"))
        assert main(["verify", "out"]) == (2 if is_unfinished else 0)
        fail_a_run()
        assert contents() in runs
        assert main(SECOND) == 0
        assert contents() == runs[1]
    assert step > 12


def kill_when(is_reached):
    for step in itertools.count(8):
        restore("first")
        assert subprocess.run(line(step, KILL), capture_output=True).returncode
        if is_reached():
            return


def has_new_json(runs):
    return contents().get("report.json") == runs[1]["report.json"]


def test_the_recovery_may_itself_be_killed(runs):
    kill_when(lambda: has_new_json(runs))
    shutil.copytree("out", "killed")
    for step in itertools.count():
        restore("killed")
        subprocess.run(line(step, KILL, ["run", "out", "-x", "absent"]), capture_output=True)
        if contents() == runs[0]:
            break
        assert is_of_one_run(runs)
        fail_a_run()
        assert contents() == runs[0]
    assert step > 4


def test_a_file_edited_after_the_kill_is_kept(runs):
    kill_when(lambda: has_new_json(runs))
    Path("out/report.json").write_text("my notes")
    assert main(SECOND) == 2
    assert contents() == runs[0] | {"report.json": b"my notes"}


def test_what_a_killed_first_release_left_is_cleared(runs):
    """It copied the old files aside, and then replaced them one by one."""
    shutil.copytree("first", "out/.reportgen-ab12_xyz")
    Path("out/report.json").write_bytes(runs[1]["report.json"])
    for name in ("analysis.toml", ".reportgen.json"):
        Path(f"out/.reportgen-ab12_xyz-{name}").write_bytes(runs[1][name])
    fail_a_run()
    assert contents() == runs[0]


def test_a_second_writer_waits_for_the_first(runs, monkeypatch, capsys):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(line(9, 0), **pipes) as first:
        assert first.stdout.readline() == "waiting\n"
        midway = contents().keys()
        with monkeypatch.context() as patch:
            patch.setattr("reportgen.output.lock._PATIENCE", 0)
            assert main(FIRST) == 2
        assert "Another run is writing" in capsys.readouterr().err
        assert contents().keys() == midway
        print(file=first.stdin, flush=True)
        assert main(FIRST) == 0
        assert first.wait() == 0
    assert contents().keys() == runs[0].keys()
    assert main(["verify", "out"]) == 0
