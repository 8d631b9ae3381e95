"""Repeating a delivered run, to say whether its inputs, figures and files are unchanged."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from reportgen.errors import DataError, ReportgenError, RequestError
from reportgen.models.study import run_study
from reportgen.output import corrections
from reportgen.output.compare import Difference, coefficients_corrected, differences
from reportgen.output.delivery import unfinished
from reportgen.output.folder import REPORTS, figures_digest
from reportgen.output.inputs import input_digests
from reportgen.output.manifest import MANIFEST, digest_of, read_manifest
from reportgen.output.record import record_of
from reportgen.output.room import has_owner_file, is_held
from reportgen.reading.dictionary import dictionary_of
from reportgen.render.json import render_json
from reportgen.request.analysis_file import ANALYSIS_FILE
from reportgen.request.job import Job, load_job
from reportgen.topics.results import Results
from reportgen.words import series

# Each input's key in the manifest, its subject, and the words for it.
_INPUTS = (
    ("rows_to_predict", "Data", "The rows to predict", "are", "have"),
    ("logo", "Input", "The logo", "is", "has"),
    ("template", "Input", "The template", "is", "has"),
)


class Finding(NamedTuple):
    subject: str
    state: Literal["ok", "corrected", "changed", "unread"]
    text: str

    @property
    def passes(self) -> bool:
        return self.state in ("ok", "corrected")


def verify(folder: Path, data: Path | None = None) -> list[Finding]:
    """Nothing in the folder is written to."""
    written, run = read_manifest(folder)
    job = _job(folder, run, data)
    source = job.specs[0].data
    if source is None or not run.get("data"):
        raise RequestError(
            "made_from_frame",
            f"{folder} was made from a DataFrame, so there is no data file to verify.",
            file=str(folder),
        )
    if not os.path.isfile(source):
        raise DataError(
            "data_not_found",
            f"The data file {source} was not found. Name it with --data FILE.",
            option="data",
            file=str(source),
        )
    inputs = [_file("Data", source, run["data"]), *_inputs(job, run)]
    files = {name: _file("File", folder / name, was) for name, was in run["files"].items()}
    for name in REPORTS:
        if name in written and name not in files and os.path.exists(folder / name):
            files[name] = Finding("File", "changed", f"{name} is not from the last run.")
    basis = [finding for finding in inputs if finding.subject == "Data"]
    basis += [files[name] for name in (ANALYSIS_FILE, "report.json") if name in files]
    if any(finding.state == "unread" for finding in basis):
        figures = [Finding("Figures", "unread", "They cannot be compared without every file.")]
    else:
        figures = _figures(job, folder, run, all(finding.passes for finding in basis))
    return [*inputs, *figures, *files.values()]


def _job(folder: Path, run: dict[str, Any], data: Path | None) -> Job:
    if unfinished(folder):
        raise RequestError(
            "unfinished_run",
            f"A run into {folder} is under way, or was interrupted. Let it end, or run it again.",
            file=str(folder),
        )
    if not os.path.isfile(folder / ANALYSIS_FILE):
        raise RequestError(
            "no_analysis_file",
            f"{folder} has no {ANALYSIS_FILE}. Name the folder that a run wrote.",
            file=str(folder),
        )
    if not run:
        raise RequestError(
            "no_manifest",
            f"{folder} lacks the hidden file {MANIFEST}, which records what was delivered. Copy "
            "or zip the whole folder, not its files one by one.",
            file=str(folder / MANIFEST),
        )
    job = load_job(folder / ANALYSIS_FILE, {"unset": "output"}, dictionary_of)
    return job._replace(specs=[replace(spec, data=data or spec.data) for spec in job.specs])


def _file(subject: str, path: Path, recorded: str) -> Finding:
    found = digest_of(path)
    if found == recorded:
        return Finding(subject, "ok", f"{path.name} is unchanged.")
    if found or not os.path.isfile(path):
        return Finding(
            subject, "changed", f"{path.name} {'has changed' if found else 'is missing'}."
        )
    if is_held(path) or has_owner_file(path):
        text = f"{path.name} is open in another program. Close it, and verify again."
        return Finding(subject, "unread", text)
    return Finding(subject, "unread", f"{path.name} cannot be read. Check its permissions.")


def _inputs(job: Job, run: dict[str, Any]) -> Iterator[Finding]:
    """The first edition's manifest has no record of a logo or template."""
    now = input_digests(job)
    closed = [s.predict for s in job.specs if s.predict and digest_of(s.predict) is None]
    for key, subject, words, is_, has in _INPUTS:
        if key not in run or not (run[key] or now[key]):
            continue
        if now[key] == run[key]:
            yield Finding(subject, "ok", f"{words} {is_} unchanged.")
        elif key == "rows_to_predict" and closed:
            yield _file(subject, closed[0], "")
        else:
            state = f"{has} changed" if now[key] else f"{is_} missing"
            yield Finding(subject, "changed", f"{words} {state}.")


def _figures(job: Job, folder: Path, run: dict[str, Any], is_intact: bool) -> list[Finding]:
    """A correction accounts for a difference only if what the figures rest on `is_intact`.

    The first edition abridged no table.
    """
    ours, recorded = corrections.edition(), run.get("edition", 1)
    theirs = recorded if is_intact and type(recorded) is int else ours
    specs = [replace(spec, all_tables=True) if recorded == 1 else spec for spec in job.specs]
    try:
        results = Results(run_study(specs))
    except ReportgenError as error:
        if theirs < ours:
            text = f"Its inputs are the same, but a later release stops at them. {error}"
            return [Finding("Figures", "unread", text)]
        return [Finding("Figures", "changed", f"The analysis can no longer be repeated. {error}")]
    has_json = "report.json" in run["files"]
    if not has_json and figures_digest(results) == run.get("figures"):
        return [Finding("Figures", "ok", "The final coefficients are unchanged.")]
    repeated = json.loads(render_json(record_of(results)))
    if not has_json:
        found = [Difference("the final coefficients", coefficients_corrected(repeated, theirs))]
    else:
        try:
            path = folder / "report.json"
            stored = json.loads(path.read_bytes()) if path.is_file() else {}
            found = differences(stored, repeated, theirs)
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            text = "report.json does not match the repeated analysis."
            return [Finding("Figures", "changed", text)]
    if found and theirs > ours:
        text = "A newer reportgen wrote these figures. Install it, and verify again."
        return [Finding("Figures", "unread", text)]
    findings = []
    for reason in dict.fromkeys(own.reason for own in found):
        tables = series((own.table for own in found if own.reason == reason), 6)
        if reason is None:
            findings.append(Finding("Figures", "changed", f"Figures have changed in {tables}."))
        else:
            text = f"A later release corrected {tables}. {reason}"
            findings.append(Finding("Figures", "corrected", text))
    if has_json and all(finding.passes for finding in findings):
        every = "Every other figure" if findings else "Every figure"
        findings.append(Finding("Figures", "ok", f"{every} in report.json is unchanged."))
    return findings
