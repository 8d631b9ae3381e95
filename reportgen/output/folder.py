"""A run's folder: the reports, the analysis file that repeats them, and the record for verify."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.errors import OutputError, RequestError
from reportgen.messages import Remedy
from reportgen.output.corrections import edition
from reportgen.output.delivery import deliver, holding, recover
from reportgen.output.dropped import Witness, check_rows, witness_of, witnesses_in
from reportgen.output.inputs import input_digests, inputs_of
from reportgen.output.manifest import digest, digest_of, is_ours, read_manifest
from reportgen.output.room import check_room, elsewhere
from reportgen.request.analysis_file import (
    ANALYSIS_FILE,
    portable,
    read_analysis_file,
    read_dropped_from,
    write_analysis_file,
)
from reportgen.request.job import BY_NUMBER, Job, load_job, numbered_rows, stale_rows
from reportgen.request.spec import FORMATS, OPTIONS, Spec, make_spec
from reportgen.words import quoted

if TYPE_CHECKING:
    from reportgen.topics.results import Results

REPORTS = tuple(f"report.{kind}" for kind in FORMATS)


def open_job(
    path: Path, options: Mapping[str, Any], describe: Callable[..., Any], frame: Any = None
) -> Job:
    """`load_job`, in the light of what earlier runs left. A DataFrame may be the data."""
    if os.path.isdir(path) or path.name.lower() == ANALYSIS_FILE:
        recover(path if os.path.isdir(path) else path.parent)
    job = load_job(path, options, describe, frame)
    for option in BY_NUMBER:
        if numbered_rows(job.specs, option) and options.get(option) is None:
            if frame is not None:
                raise stale_rows(job, option)
            recover(job.folder)
            check_rows(job, option, Folder(job, job.folder).witnesses())
    return job


def figures_digest(results: Results) -> str:
    """The final models to eight digits, which rounding on another computer leaves alone."""
    figures = []
    for analysis in results.study.analyses:
        final = analysis.final
        numbers = [
            *(c.b for c in final.coefficients),
            *(c.se for c in final.coefficients),
            final.r2,
        ]
        figures.append([analysis.n, *final.names, *(f"{value:.7e}" for value in numbers)])
    return digest(repr(figures).encode())


@dataclass(frozen=True)
class Folder:
    """`named` says that the user chose `path` for this run, and no file or default did."""

    job: Job
    path: Path
    force: bool = False
    named: bool = True

    def check(self, formats: Sequence[str]) -> None:
        """Refuse before the work is done what `write` would refuse after it."""
        with holding(self.path):
            self._check([f"report.{kind}" for kind in formats])

    def write(self, results: Results, made: dict[str, bytes]) -> list[Path]:
        if not made:
            return []
        dataset = results.study.dataset
        files = {f"report.{kind}": content for kind, content in made.items()}
        witness = witness_of(results.study.specs, dataset)
        with holding(self.path, create=True):
            self._check(list(files), dataset.source.sheet)
            stale = self._stale(list(files))
            if not self._keeps_analysis_file():
                specs = [replace(spec, output=self.path) for spec in results.study.specs]
                text = write_analysis_file(specs, self.path, witness.brief() if witness else None)
                files[ANALYSIS_FILE] = text.encode()
            delivered: dict[str, Any] = {ANALYSIS_FILE: digest_of(self.path / ANALYSIS_FILE)}
            run = {
                "edition": edition(),
                "origin": self._origin(),
                "data": dataset.source.sha256,
                "sheet": dataset.source.sheet,
                **input_digests(self.job),
                "dropped": self._dropped(witness),
                "figures": figures_digest(results),
                "files": delivered | {name: digest(content) for name, content in files.items()},
            }
            deliver(self.path, files, run, stale)
        return [self.path / name for name in files]

    def left_over(self, written: Sequence[Path]) -> list[Path]:
        """Files that are named like reports, and that no run wrote."""
        reports = (self.path / name for name in REPORTS)
        return [path for path in reports if path not in written and path.exists()]

    def witnesses(self) -> list[Witness]:
        """What earlier runs of the job's file recorded about its row numbers, likeliest first."""
        origin = self.job.origin
        if origin is None or origin.suffix.lower() != ".toml":
            return []
        mine = self._origin()
        is_earlier_run = read_manifest(self.path).run.get("origin", mine) == mine
        return [
            *(_witnesses_of(self.path) if is_earlier_run else ()),
            *(_witnesses_of(origin.parent) if origin.name.lower() == ANALYSIS_FILE else ()),
            *witnesses_in([read_dropped_from(origin)]),
        ]

    def _dropped(self, witness: Witness | None) -> list[dict[str, Any]]:
        """Rows that the job's file still names stay on record when options override them."""
        kept = [witness] if witness else []
        waiting = set(self.job.stored_rows) - set(numbered_rows(self.job.specs))
        for earlier in self.witnesses() if waiting and not self._runs_own_file() else ():
            if waiting & set(earlier.rows):
                kept.append(earlier)
                waiting -= set(earlier.rows)
        return [own.record(self.job.specs[0].no_data) for own in kept]

    def _check(self, reports: list[str], sheet: str = "") -> None:
        if not self.named:
            self._check_same_analysis(sheet)
        names, inputs = [*reports, *self._stale(reports)], inputs_of(self.job)
        if not self._keeps_analysis_file():
            names.append(ANALYSIS_FILE)
            if self._runs_own_file() and not is_ours(self.path / ANALYSIS_FILE):
                inputs.append(self.path / ANALYSIS_FILE)
        check_room(self.path, names, inputs, self.force)

    def _stale(self, reports: list[str]) -> list[str]:
        """Reports of an earlier run, in formats that this one does not write."""
        written = read_manifest(self.path).written
        return [name for name in REPORTS if name in written and name not in reports]

    def _check_same_analysis(self, sheet: str) -> None:
        (written, run), new = read_manifest(self.path), self.job.specs
        ours = (name for name in (*REPORTS, ANALYSIS_FILE) if name in written)
        if self._keeps_analysis_file() or not any(os.path.exists(self.path / n) for n in ours):
            return  # `check_room` guards anyone else's files
        old = _specs_in(self.path)
        # A run is refined by other predictors or options. Another file may only repeat it.
        is_refined = run.get("origin", "") == self._origin() and _subjects(old) <= _subjects(new)
        is_same_sheet = not sheet or run.get("sheet", sheet) in (sheet, "")
        if old and is_same_sheet and (is_refined or _models(old) == _models(new)):
            return
        about = f", of {quoted(dict.fromkeys(spec.y for spec in old), 3)}" if old else ""
        raise OutputError(
            "other_analysis",
            f"{self.path} holds the report of another analysis{about}, so nothing was written.",
            elsewhere(self.path),
            Remedy("replace that report", {"output": str(self.path)}),
            option="output",
            file=str(self.path),
        )

    def _origin(self) -> str:
        """A digest of the way to the file that the analysis came from, or "" for a command."""
        if self._runs_own_file():
            return read_manifest(self.path).run.get("origin", "")
        origin = self.job.origin
        return digest(os.fsencode(portable(origin, self.path))) if origin else ""

    def _runs_own_file(self) -> bool:
        origin, own = self.job.origin, self.path / ANALYSIS_FILE
        if origin is None or not (os.path.exists(own) and os.path.exists(origin)):
            return False
        return own.samefile(origin) and self.path.samefile(origin.parent)

    def _keeps_analysis_file(self) -> bool:
        """An analysis file that is run as it stands is already the one that repeats the run."""
        is_as_read = digest_of(self.path / ANALYSIS_FILE) == digest(self.job.origin_bytes)
        return self._runs_own_file() and not self.job.overridden and is_as_read


def _specs_in(folder: Path) -> list[Spec]:
    try:
        return [make_spec(options) for options in read_analysis_file(folder / ANALYSIS_FILE)]
    except RequestError:
        return []


def _subjects(specs: Sequence[Spec]) -> set[tuple[Any, str]]:
    return {(_value(spec, "data"), "".join(spec.y.casefold().split())) for spec in specs}


def _models(specs: Sequence[Spec]) -> list[list[Any]]:
    """Everything but where the report goes and in which formats."""
    names = [name for name in OPTIONS if name not in ("output", "formats")]
    return [[_value(spec, name) for name in names] for spec in specs]


def _value(spec: Spec, name: str) -> Any:
    value = getattr(spec, name)
    return os.path.normcase(os.path.realpath(value)) if isinstance(value, Path) else value


def _witnesses_of(folder: Path) -> list[Witness]:
    """A manifest of the first edition has only the digest of the data."""
    run = read_manifest(folder).run
    if "dropped" in run:
        return witnesses_in(run["dropped"])
    specs = _specs_in(folder) if run.get("data") else []
    return [Witness(numbered_rows(specs), str(run["data"]), specs[0].sheet or "")] if specs else []
