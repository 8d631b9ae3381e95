"""Repeating a delivered run, to say whether its data, figures and files are unchanged."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.analysis.study import run_study
from reportgen.content.record import record_of
from reportgen.content.tabulate import tabulate
from reportgen.errors import DataError, ReportgenError, RequestError
from reportgen.output.delivery import MANIFEST, digest_of, read_manifest
from reportgen.output.folder import ANALYSIS_FILE, figures_digest, predict_digests
from reportgen.reading.source import column_names
from reportgen.render.json import render_json
from reportgen.request.job import Job, load_job
from reportgen.words import series

# Another computer's arithmetic may differ in the last digits.
_TOLERANCE = 1e-7


class Finding(NamedTuple):
    subject: str
    unchanged: bool
    text: str


def verify(folder: Path, data: Path | None = None) -> list[Finding]:
    if not (folder / ANALYSIS_FILE).is_file():
        raise RequestError(
            "no_analysis_file",
            f"{folder} has no {ANALYSIS_FILE}. Name the folder that a run wrote.",
        )
    run = read_manifest(folder)["run"]
    if not isinstance(run.get("files"), dict):
        raise RequestError(
            "no_manifest",
            f"{folder} lacks the hidden file {MANIFEST}, which records what was delivered. Copy "
            "or zip the whole folder, not its files one by one.",
        )
    job = load_job(folder / ANALYSIS_FILE, {}, column_names)
    job = job._replace(specs=[replace(spec, data=data or spec.data) for spec in job.specs])
    source = job.specs[0].data
    now = digest_of(source) if source else None
    if source is None or not run.get("data"):
        raise RequestError(
            "made_from_frame",
            f"{folder} was made from a DataFrame, so there is no data file to verify.",
        )
    if now is None:
        raise DataError(
            "data_not_found", f"The data file {source} was not found. Name it with --data FILE."
        )
    same = now == run.get("data")
    findings = [
        Finding("Data", same, f"{source.name} {'is unchanged' if same else 'has changed'}.")
    ]
    if digests := predict_digests(job):
        same = digests == run.get("rows_to_predict")
        findings.append(
            Finding(
                "Data", same, f"The rows to predict {'are unchanged' if same else 'have changed'}."
            )
        )
    findings.append(_figures(job, folder, run))
    for name, recorded in run["files"].items():
        found = digest_of(folder / Path(name).name)
        state = (
            "is missing"
            if found is None
            else "is unchanged"
            if found == recorded
            else "has changed"
        )
        findings.append(Finding("File", found == recorded, f"{name} {state}."))
    return findings


def _figures(job: Job, folder: Path, run: dict[str, Any]) -> Finding:
    try:
        results = tabulate(run_study(job.specs))
    except ReportgenError as error:
        return Finding("Figures", False, f"The analysis can no longer be repeated. {error}")
    if "report.json" not in run["files"]:
        same = figures_digest(results) == run.get("figures")
        return Finding(
            "Figures",
            same,
            f"The final coefficients {'are unchanged' if same else 'have changed'}.",
        )
    try:
        stored = json.loads((folder / "report.json").read_bytes())["analyses"]
        fresh = json.loads(render_json(record_of(results)))["analyses"]
        differ = [
            name
            for old, new in zip(stored, fresh, strict=True)
            for name, rows in old["tables"].items()
            if not _same_table(rows, new["tables"].get(name, []))
        ]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return Finding("Figures", False, "report.json does not match the repeated analysis.")
    if differ:
        return Finding(
            "Figures", False, f"Figures have changed in {series(dict.fromkeys(differ), 6)}."
        )
    return Finding("Figures", True, "Every figure in report.json is unchanged.")


def _same_table(old: list[dict[str, Any]], new: list[dict[str, Any]]) -> bool:
    """Numbers are compared on the scale of their column. Wording may change between releases."""
    if len(old) != len(new):
        return False
    for key in old[0] if old else ():
        pairs = [(a[key], b.get(key)) for a, b in zip(old, new, strict=True)]
        scale = max((abs(a) for a, _ in pairs if isinstance(a, float)), default=0)
        for a, b in pairs:
            if isinstance(a, float) and isinstance(b, int | float):
                if abs(a - b) > _TOLERANCE * max(abs(a), 1e-5 * scale):
                    return False
            elif a != b and not (isinstance(a, str) and key != "term"):
                return False
    return True
