"""Generated programs give the columns that PSPP gave, and mangled ones only our own errors."""

import json
import random
import re
from contextlib import suppress

import pytest
from spss_programs import STORED, by_reportgen, differing, save_data

from reportgen.errors import ReportgenError

PROGRAMS = json.loads(STORED.read_text(encoding="utf-8"))
STRAYS = [
    *"()/*=<>'\",.+-&|~!#$ \n",
    *("", "1e999", "**", ".\n", "\n\n", " TO ", " ALL ", " THRU ", " INTO ", " BY ", "town", "$X"),
    *(
        ".\nDO IF a.\n",
        ".\nEND IF.\n",
        ".\nLOOP #i=1 TO 2.\n",
        ".\nEND REPEAT.\n",
        ".\nTEMPORARY.\n",
    ),
    *(".\nVECTOR v=a TO c.\n", ".\nSTRING s(A2).\n", ".\nLEAVE a.\n", ".\nDELETE VARIABLES b.\n"),
    *(".\nDEFINE !m() a b !ENDDEFINE.\n", " !m ", ".\nSAVE OUTFILE='s'.\n", ".\nGET FILE='s'.\n"),
    *(".\nDATASET COPY c.\n", ".\nDATASET ACTIVATE c.\n", ".\nRELIABILITY VARIABLES=a b.\n"),
    *(".\nREG /DEP a /ENT b /SAVE RESID(r) COOK.\n", ".\nPROCESS y=a/x=b/w=c/model=1/center=2.\n"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    save_data(folder := tmp_path_factory.mktemp("spss"))
    return folder


@pytest.mark.parametrize("program", PROGRAMS, ids=range(len(PROGRAMS)))
def test_the_columns_are_those_of_pspp(folder, program):
    found = by_reportgen(program["syntax"], list(program["columns"])[1:], folder)
    assert differing(found, program["columns"]) == []


def mangled(text, dice):
    parts = re.findall(r"'[^'\n]*'|\w+|.", text, re.DOTALL)
    for _ in range(dice.randint(1, 3)):
        at = dice.randrange(len(parts) + 1)
        parts[at : at + dice.choice([0, 1, 1, 3])] = [dice.choice(dice.choice([STRAYS, parts]))]
    return "".join(parts)


def test_mangled_programs_raise_nothing_but_our_own_errors(folder):
    dice, finished = random.Random(3), 0
    for program in PROGRAMS * 4:
        with suppress(ReportgenError):
            by_reportgen(mangled(program["syntax"], dice), list(program["columns"])[1:3], folder)
            finished += 1
    assert finished > len(PROGRAMS)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("NUMBER(s, COMMA8.2)", [0.15, 1.5, 1234.5, None, 0.12, -3.25, None]),
        ("NUMBER(s, DOT8.1)", [1.5, 1.5, None, 1234.5, 1.2, -3.25, 0.5]),
        ("CHAR.LENGTH(SUBSTR(s, INDEX(s, ',') + 1))", [1, 3, 5, 1, 2, 2, 1]),
        ("NUMBER(SUBSTR('123456789', b, g), F8)", [5, 45, None, 23, 1, 34, 3]),
    ],
)
def test_strings_are_cut_and_read_as_pspp_does(folder, formula, expected):
    text = "SELECT IF id < 8.\nSTRING s (A12).\nRECODE id (1='1,5') (2='1.5') (3='1,234.5') "
    text += f"(4='1.234,5') (5='12') (6='-3,25') (7=',5') INTO s.\nCOMPUTE n = {formula}.\n"
    assert differing(by_reportgen(text, ["n"], folder), {"n": expected}) == []
