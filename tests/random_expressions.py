"""Seeded formulas, terms and conditions, well formed or nearly so, through to a report.

python tests/random_expressions.py FROM TO    runs those seeds, and prints each kind of fault once
"""

import random
import sys
import traceback
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from random_jobs import flaws_in, texts_in

import reportgen
from reportgen.prepare.functions import FUNCTIONS
from reportgen.styles.report import build_report
from reportgen.workbook import build_workbook

_DRAW = np.random.default_rng(1)
DATA = pd.DataFrame(
    {
        "y": _DRAW.normal(size=24),
        "x": _DRAW.normal(size=24),
        "a": [0, 1, -1, 2.5, None, 3, 7, 1e6] * 3,
        "q": _DRAW.integers(1, 6, 24),
        "huge": _DRAW.normal(size=24) * 1e140,
        "empty": np.nan,
        "flag": _DRAW.random(24) > 0.5,
        "g": ["North", "south", None, "Jan"] * 6,
        "mixed": ["1", "2", "3", "4", "5", "none"] * 4,
        "d": pd.date_range("2023-11-30", periods=24, freq="17D"),
        "Cost ($)": _DRAW.uniform(1, 9, 24),
    }
)
COLUMNS = [*"aaaqqqxxgd", "huge", "empty", "flag", "mixed", "[Cost ($)]", "y"]
CONSTANTS = [*"0112235", "-1", "0.5", "1e300", "1e-320", "5%", "2024", "true", "gap()"]
CONSTANTS += ['""', '"North"', '"none"', '"2024-03"', '"mean"', '"days"', '"="', '"RESID"', '"{0}"']
SIGNS = [name for name in FUNCTIONS if not name[0].isalpha()] + ["and", "or"]
NAMES = [name for name in FUNCTIONS if name[0].isalpha()]
NAMES += [name for name in NAMES if "." not in name] * 2
STRAYS = [*"()[],=*:^\"'-. \n\0²", "", "1e999"]


def formula(dice, depth):
    kind = dice.random()
    if not depth or kind < 0.15:
        return dice.choice(dice.choice([COLUMNS, COLUMNS, CONSTANTS]))
    if kind < 0.4:
        return f"({formula(dice, depth - 1)} {dice.choice(SIGNS)} {formula(dice, depth - 1)})"
    function = FUNCTIONS[name := dice.choice(NAMES)]
    size = dice.randint(function.fewest, min(function.most, function.fewest + 2))
    parts = [
        dice.choice(CONSTANTS) if at and dice.random() < 0.4 else formula(dice, depth - 1)
        for at in range(size)
    ]
    return f"{name}({', '.join(parts)})"


def options_of(dice):
    text = formula(dice, dice.choice([1, 1, 2, 2, 3]))
    if dice.random() < 0.1:
        at = dice.randrange(len(text))
        text = text[:at] + dice.choice(STRAYS) + text[at + dice.randrange(2) :]
    test = f"{text}{dice.choice(['=', '<', '>=', '!='])}{dice.choice(CONSTANTS)}"
    made = {"compute": f"n = {text}", "x": ["x", "n"]}
    uses = [
        *[made] * 3,
        made | {"at": ["x=1", "a=2", "q=3"]},
        {"compute": f"n = {text}", "y": "n"},
        {"compute": f"n = {text}", dice.choice(["by", "order", "id", "weights", "cluster"]): "n"},
        {"compute": f"{dice.choice(['keep if', 'sort by'])} {text}"},
        {"x": [dice.choice(["{}", "x*{}", "log({})", "factor({})", "{}^2"]).format(text)]},
        {"y": text},
        {dice.choice(["where", "fit_where"]): test},
        {dice.choice(["by", "order", "id", "frequency", "complete", "focus"]): text},
    ]
    return {"y": "y", "x": ["x"], "no_data": dice.random() < 0.1} | dice.choice(uses)


def faults_of(seed):
    """Whether the job ran, and what is wrong with its texts."""
    try:
        result = reportgen.analyze(DATA, **options_of(random.Random(seed)))
    except reportgen.ReportgenError:
        return False, []
    texts = list(texts_in(build_report(result._results)))
    build_workbook(result._results)
    try:
        result.predict(DATA[:5])
    except reportgen.ReportgenError as error:
        texts.append(" ".join(str(error).split()))
    return True, [flaw for text in texts for flaw in flaws_in(text, 0.05) if flaw[0] == "no value"]


if __name__ == "__main__":
    warnings.simplefilter("error")
    tally, seen = Counter(), set()
    for seed in range(*map(int, sys.argv[1:3])):
        try:
            has_run, faults = faults_of(seed)
        except Exception:
            lines = traceback.format_exc().splitlines()
            own = [line for line in lines if "/reportgen/" in line][-1:]
            has_run, faults = True, [(own[0], lines[-1])]
        tally.update({"jobs": 1, "reports": has_run, "faulty": bool(faults)})
        for kind, text in faults:
            if (kind, text[:12]) not in seen:
                seen.add((kind, text[:12]))
                print(seed, options_of(random.Random(seed)), kind, text, sep="\n  ", flush=True)
    print(dict(tally))
