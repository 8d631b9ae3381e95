import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.request.command_text import (
    command_for,
    decoded,
    option_words,
    shell_words,
    windows_word,
)
from reportgen.request.spec import make_spec

posix = pytest.mark.skipif(os.name == "nt", reason="shlex follows POSIX quoting")


@posix
@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.text(" \t\n\"'\\$`!*<>;~#(é-a")))
def test_a_shell_gives_the_words_back(words):
    assert shlex.split(shell_words(words)) == words


@posix
def test_what_a_shell_would_expand_is_in_single_quotes():
    assert shell_words(["a", "Ad spend", "a*b", "$HOME"]) == """a "Ad spend" "a*b" '$HOME'"""


def test_the_command_holds_what_differs_from_the_defaults_and_no_folders():
    spec = make_spec(
        {
            "data": "/home/ann/my sales.xlsx",
            "y": "log(Revenue)",
            "blocks": [("enter", ["Ad spend"]), ("stepwise", [])],
            "no_constant": True,
            "confidence": 90,
            "at": [["a=1", "b=2"], ["a=3"]],
            "formats": "pdf,docx",
            "logo": "/home/ann/logo.png",
            "output": "/home/ann/out",
            "introduction": "Long text.",
        }
    )
    assert shlex.split(command_for(spec)) == [
        *("reportgen", "run", "my sales.xlsx", "-y", "log(Revenue)"),
        *("--enter", "Ad spend", "--stepwise", "--no-constant", "--confidence", "90"),
        *("--at", "a=1", "b=2", "--at", "a=3", "--formats", "pdf,docx", "--logo", "logo.png"),
    ]


def test_a_leading_dash_is_shielded_unless_it_is_a_number():
    words = option_words("-x", ["-a", "-1st", "-99", "-.5", "-"])
    assert words == ["-x", " -a", " -1st", "-99", "-.5", "-"]
    assert "run ./-a.csv" in command_for(make_spec({"data": "-a.csv", "y": "y", "x": "a"}))


AWKWARD = [
    *("Cost ($US)", "%OS% share", "$x", "$(1+1)", "${a}", "$$", "US$", "5% to 10%", "%OS:a", "b%"),
    *('5" disk', "“best”", "it's", "a`tb", "a^2", "R&D|x", "a>=1", "a!=b", "x,y;z", "@a #b", "Ω é"),
    *("C:\\my files\\", "two\nlines", "{U+0024}", " -a"),
]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


@settings(derandomize=True, database=None)
@given(st.lists(st.sampled_from([*'$%"`\\{}: a\n', "{U+0024}", "U+"])).map("".join))
def test_codes_give_the_text_back(text):
    assert decoded(windows_word(text)[1:-1]) == text
    if os.name != "nt":
        assert decoded(*shlex.split(shell_words([text]))) == text


def test_only_what_windows_would_expand_is_coded():
    assert windows_word("5% to 10% (US$)") == '"5% to 10% (US$)"'


@pytest.mark.skipif(os.name != "nt", reason="needs cmd")
def test_cmd_gives_the_words_back():
    line = f'"{sys.executable}" -c "{ECHO}" {shell_words(AWKWARD)}'
    shown = subprocess.run(line, shell=True, capture_output=True, check=True).stdout
    assert [decoded(word) for word in json.loads(shown)] == AWKWARD


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
@pytest.mark.parametrize("passing", ["Legacy", "Standard"])  # the first is that of version 5.1
def test_powershell_gives_the_words_back(passing, tmp_path):
    words = " ".join(map(windows_word, AWKWARD))
    line = (
        f"$PSNativeCommandArgumentPassing = '{passing}'; & '{sys.executable}' -c '{ECHO}' {words}"
    )
    (script := tmp_path / "paste.ps1").write_text(line, "utf-8-sig")
    quiet = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    shown = subprocess.check_output(["pwsh", "-NoProfile", "-File", script], env=quiet)
    assert [decoded(word) for word in json.loads(shown)] == AWKWARD
