"""Making sure that stored row numbers still name the cases that they named when they were run.

A run leaves a `Witness` in its manifest, and the part of it that tells nothing about any case in
its analysis file, which may travel alone.
"""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.errors import RequestError
from reportgen.output.manifest import digest, digest_of
from reportgen.request.job import Job, numbered_rows, stale_rows
from reportgen.request.spec import Spec
from reportgen.words import agree, row_list

if TYPE_CHECKING:
    from reportgen.arrays import Floats
    from reportgen.data.dataset import Dataset

_DIGITS = 10


@dataclass(frozen=True)
class Witness:
    """`rows` were named in `sheet`, as typed, of the file whose digest is `data`.

    `table` is a digest of `columns` over all `count` cases, and `cases` has one for each of `rows`.
    A case's values could be found from its digest by trial, so no_data leaves `cases` empty.
    """

    rows: list[int]
    data: str
    sheet: str = ""
    columns: list[str] = field(default_factory=list)
    count: int = 0
    table: str = ""
    cases: list[str] = field(default_factory=list)

    def record(self, no_data: bool) -> dict[str, Any]:
        return asdict(replace(self, cases=[]) if no_data else self)

    def brief(self) -> dict[str, Any]:
        return {"rows": self.rows, "data": self.data} | (
            {"sheet": self.sheet} if self.sheet else {}
        )


def witnesses_in(records: Any) -> list[Witness]:
    try:
        return [
            Witness(
                [int(row) for row in record["rows"]],
                str(record["data"]),
                str(record.get("sheet", "")),
                [str(name) for name in record.get("columns", ())],
                int(record.get("count", 0)),
                str(record.get("table", "")),
                [str(case) for case in record.get("cases", ())],
            )
            for record in records
        ]
    except (TypeError, ValueError, KeyError, OverflowError):
        return []


def witness_of(specs: Sequence[Spec], dataset: Dataset) -> Witness | None:
    rows = numbered_rows(specs)
    if not (rows and dataset.source.sha256):
        return None
    names, count = list(dataset.variables), len(dataset.rows)
    columns = _columns(dataset, names)
    return Witness(
        rows,
        dataset.source.sha256,
        specs[0].sheet or "",
        names,
        count,
        _table_digest(dataset, columns, count),
        _case_digests(columns, dataset.rows.searchsorted(rows).clip(max=count - 1)),
    )


def check_rows(job: Job, option: str, witnesses: Iterable[Witness]) -> None:
    """Each row is judged by the first witness that knows it. A row that none knows is new."""
    waiting = set(numbered_rows(job.specs, option))
    for witness in witnesses:
        if rows := waiting & set(witness.rows):
            _check(job, option, witness, rows)
            waiting -= rows


def _check(job: Job, option: str, witness: Witness, rows: set[int]) -> None:
    spec = job.specs[0]
    now = digest_of(spec.data) if spec.data else None
    if spec.data is None or now is None:
        return  # reading says why
    is_same_sheet = witness.sheet == (spec.sheet or "")
    if is_same_sheet and now == witness.data:
        return
    if option == "last_row":  # new cases may stand below it, where nothing would show them
        why = f"{spec.data.name} has changed since, so the table may end elsewhere"
        raise stale_rows(job, option, why)
    if is_same_sheet and _only_grew(spec.data, witness.data):
        return
    dataset = _reread(job, witness.columns)
    if dataset is None:
        raise _changed(job, option, sorted(rows))
    columns = _columns(dataset, witness.columns)
    if _table_digest(dataset, columns, witness.count) == witness.table:
        return
    was = dict(zip(witness.rows, witness.cases, strict=False))
    holds = dict(zip(dataset.rows.tolist(), _case_digests(columns, slice(None)), strict=True))
    # Someone who has renumbered the list may now mean one of its other cases by a number.
    is_renumbered = numbered_rows(job.specs) != witness.rows
    meant = {row: was.values() if is_renumbered else [was.get(row)] for row in rows}
    wrong = sorted(row for row in rows if holds.get(row, "") not in meant[row])
    if not wrong:
        return
    places: dict[str, list[int]] = {was.get(row, ""): [] for row in wrong}
    for row, case in holds.items():
        places.get(case, []).append(row)
    found = {row: places[was.get(row, "")] for row in wrong}
    is_traced = all(len(at) == 1 for at in found.values())
    raise _changed(
        job, option, wrong, {row: at[0] for row, at in found.items()} if is_traced else None
    )


def _changed(
    job: Job, option: str, rows: list[int], moved: dict[int, int] | None = None
) -> RequestError:
    name, cases = (job.specs[0].data or Path()).name, agree(len(rows), "case", "cases")
    why = f"{name} has changed since, so {row_list(rows)} may no longer hold the same {cases}"
    if moved:
        why = (
            f"{name} has changed since: the {cases} from {row_list(rows)} "
            f"{agree(len(rows), 'is', 'are')} now in {row_list(sorted(moved.values()))}"
        )
    return stale_rows(job, option, why, moved)


def _only_grew(path: Path, earlier: str) -> bool:
    """Whether the file is the one with the digest `earlier`, with more lines after it."""
    start = hashlib.sha256()
    with path.open("rb") as file:
        for line in file:
            start.update(text := line.rstrip(b"\r\n"))
            if start.hexdigest() == earlier:
                return True
            start.update(line[len(text) :])
            if start.hexdigest() == earlier:
                return True
    return False


def _reread(job: Job, names: list[str]) -> Dataset | None:
    """The data with these columns, if it still has them."""
    if not names:
        return None
    from reportgen.reading.source import read
    from reportgen.request.wanted import wanted_by

    wanted, spec = wanted_by(job.specs), job.specs[0]
    dataset = read(spec.data, replace(wanted, optional=(*wanted.optional, *names)), spec)
    return dataset if set(names) <= dataset.variables.keys() else None


def _columns(dataset: Dataset, names: list[str]) -> list[Floats]:
    """Numbers that depend on each cell alone, as a level's position does not."""
    import numpy as np

    columns = []
    for variable in (dataset.variables[name].as_levels for name in names):
        values = variable.values
        if variable.kind == "text":
            codes = [zlib.crc32(level.encode(errors="replace")) for level in variable.levels]
            values = np.array([*codes, np.nan])[np.nan_to_num(values, nan=-1).astype(int)]
        columns.append(np.where(np.isnan(values), np.inf, values + 0.0))
    return columns


def _table_digest(dataset: Dataset, columns: list[Floats], count: int) -> str:
    whole = hashlib.sha256()
    for column in (dataset.rows, *columns):
        whole.update(column[:count].astype("<f8").tobytes())
    return whole.hexdigest()[:_DIGITS]


def _case_digests(columns: list[Floats], positions: Any) -> list[str]:
    import numpy as np

    cases = np.column_stack([column[positions] for column in columns]).astype("<f8", copy=False)
    return [digest(case.tobytes())[:_DIGITS] for case in cases]
