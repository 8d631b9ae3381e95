"""The figures in each example's report.json, against those pinned in tests/pins/.

Wording is not pinned, and a new table or key passes. After changing a figure on purpose, run
`python tests/test_examples.py` from the project's top folder, and read the difference in git.
"""

import json
import math
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PINS = ROOT / "tests" / "pins"
COMMANDS = {
    name: shlex.split(words)
    for words, name in re.findall(
        r"^reportgen (run .*) -o out/(\w+)$",
        (ROOT / "examples" / "README.md").read_text(encoding="utf-8"),
        re.M,
    )
}
# Text that names a row or gives a verdict, and so is not wording.
NAMES = {"term", "id", "check", "test", "verdict", "entered", "removed"}
LISTED = 24  # a longer column is pinned by its sums
DIGITS = 9
# Rounding to DIGITS costs up to 5e-9. Another BLAS moves these figures by far less.
TOLERANCE = 2e-8
NOISE = 1e-11  # of a column's largest figure; a mean residual is zero but for rounding


def columns_of(name):
    """Each column of each table of the example, by "analysis/table/key"."""
    with tempfile.TemporaryDirectory() as folder:
        words = [*COMMANDS[name], "--formats", "json", "--quiet", "-o", folder]
        subprocess.run([sys.executable, "-m", "reportgen", *words], cwd=ROOT, check=True)
        record = json.loads(Path(folder, "report.json").read_bytes())
    columns = {"study/analyses/n": [analysis["n"] for analysis in record["analyses"]]}
    for owner, holder in [*enumerate(record["analyses"], 1), ("study", record)]:
        for table, rows in holder["tables"].items():
            for key in rows[0] if rows else ():
                columns[f"{owner}/{table}/{key}"] = [row[key] for row in rows]
    return columns


def is_figure(value):
    return isinstance(value, int | float)


def digest(key, values):
    """A long column gives its length, its count of figures and two sums.

    Each row has a weight of its own, so a figure that changes or moves changes the sums. Logarithms
    let the second sum feel a small figure, such as a p-value, beside large ones.
    """
    if key.rpartition("/")[2] not in NAMES:
        values = [value if is_figure(value) else None for value in values]
    if len(values) <= LISTED:
        return values
    numbers = [
        (2 + math.sin(row), value if is_figure(value) else sum(repr(value).encode()))
        for row, value in enumerate(values)
        if value is not None
    ]
    floor = 1e-4 * max((abs(value) for _, value in numbers), default=0) or 1
    return {
        "rows": len(values),
        "filled": len(numbers),
        "size": sum(weight * abs(value) for weight, value in numbers),
        "log": sum(weight * math.asinh(value / floor) for weight, value in numbers),
    }


def matches(found, pinned, key):
    if isinstance(pinned, dict):
        # The signed sum can cancel to nothing, so its tolerance goes by the number of rows.
        floors = {"log": TOLERANCE * pinned["rows"]}
        return all(
            math.isclose(found[name], old, rel_tol=TOLERANCE, abs_tol=floors.get(name, 0))
            for name, old in pinned.items()
        )
    is_p = re.search(r"/p(_\w+|\[.*)?$", key)
    floor = 0 if is_p else NOISE * max((abs(v) for v in pinned if is_figure(v)), default=0)
    return len(found) == len(pinned) and all(
        math.isclose(new, old, rel_tol=TOLERANCE, abs_tol=floor)
        if is_figure(new) and is_figure(old)
        else new == old
        for new, old in zip(found, pinned, strict=True)
    )


def test_every_example_has_a_pin():
    assert set(COMMANDS) == {path.stem for path in PINS.glob("*.json")} != set()


@pytest.mark.parametrize("name", COMMANDS)
def test_the_figures_are_those_pinned(name):
    columns, changed = columns_of(name), {}
    for table, pins in json.loads((PINS / f"{name}.json").read_bytes()).items():
        for column, pinned in pins.items():
            key = f"{table}/{column}"
            found = digest(key, columns.get(key, []))
            if type(found) is not type(pinned) or not matches(found, pinned, key):
                changed[key] = {"pinned": pinned, "found": found}
    assert changed == {}


def write_pin(name):
    """One table to a line."""
    tables = {}
    for key, values in columns_of(name).items():
        owner, table, column = key.split("/", 2)
        if column in NAMES or any(map(is_figure, values)):
            tables.setdefault(f"{owner}/{table}", {})[column] = digest(key, values)
    rounded = json.loads(json.dumps(tables), parse_float=lambda x: float(f"{float(x):.{DIGITS}g}"))
    lines = (f'"{k}":{json.dumps(v, separators=(",", ":"))}' for k, v in rounded.items())
    (PINS / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", newline="\n")


if __name__ == "__main__":
    for example in COMMANDS:
        write_pin(example)
