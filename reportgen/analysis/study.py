"""All the analyses of one report: one for each specification, and for each --by group."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from reportgen import limits
from reportgen.analysis.new_rows import AT, NewData, point_label
from reportgen.analysis.result import Analysis
from reportgen.analysis.run import fit_analysis, run_analysis, with_predictions
from reportgen.arrays import Ints
from reportgen.data.dataset import Dataset, LeftOut, Variable
from reportgen.design.coding import usable
from reportgen.design.levels import sort_values
from reportgen.design.model import Model, model_of
from reportgen.design.rows import Ledger, compared, members, subset
from reportgen.errors import DataError, LimitError, ReportgenError, RequestError
from reportgen.messages import Notice
from reportgen.reading.source import read
from reportgen.request.conditions import parse_condition
from reportgen.request.spec import Spec
from reportgen.request.wanted import wanted_by
from reportgen.words import row_list

Progress = Callable[[str], None]


class Failure(NamedTuple):
    """A group that could not be fitted."""

    group: str
    rows: int
    reason: str


class Account(NamedTuple):
    """What became of the file's rows, over all the groups of one specification."""

    name: str
    used: int
    left_out: list[LeftOut]


@dataclass(frozen=True)
class Study:
    """`ungrouped` lists the rows that reached no group; `notices` are about the reading."""

    specs: Sequence[Spec]
    dataset: Dataset
    analyses: list[Analysis]
    failures: list[Failure]
    ungrouped: list[LeftOut]
    accounts: list[Account]
    notices: list[Notice]

    @property
    def spec(self) -> Spec:
        """For the options that every analysis shares."""
        return self.specs[0]

    @property
    def is_grouped(self) -> bool:
        return any(spec.by for spec in self.specs)


def run_study(specs: Sequence[Spec], frame: Any = None, progress: Progress | None = None) -> Study:
    """`frame`, a DataFrame, stands in for the data file."""
    say = progress or (lambda text: None)
    if frame is None and specs[0].data is None:
        raise RequestError(
            "no_data_file", 'No data file is named. Add --data FILE, or data = "FILE" in the file.'
        )
    say("Reading the data")
    dataset = read(specs[0].data if frame is None else frame, wanted_by(specs), specs[0])
    study = Study(
        specs,
        dataset,
        analyses=[],
        failures=[],
        ungrouped=[],
        accounts=[],
        notices=list(dataset.notices),
    )
    read_as: list[Variable] = []
    for number, spec in enumerate(specs, 1):
        say("Analysing")
        if len(specs) == 1:
            read_as += _run_spec(study, spec, say)
            continue
        name = spec.name or f"Analysis {number}"
        try:
            read_as += _run_spec(study, replace(spec, name=name), say)
        except ReportgenError as error:
            raise error.at(f"{name}: ") from None
    study.notices.extend(dict.fromkeys(n for variable in read_as for n in variable.notices))
    return study


def _run_spec(study: Study, spec: Spec, say: Progress) -> list[Variable]:
    """Add the specification's analyses to the study, and return the columns that they use."""
    dataset = study.dataset
    model = model_of(dataset, spec)
    if spec.drop_rows and len(absent := np.setdiff1d(spec.drop_rows, dataset.rows)):
        raise RequestError(
            "no_such_row",
            f"--drop-rows names {row_list(absent)}, where {dataset.source.name} has no case. "
            "Use the row numbers that a spreadsheet shows.",
        )
    if spec.by:
        _run_groups(study, model, spec, say)
    else:
        study.analyses.append(run_analysis(dataset, model, spec))
    return _readings(dataset, model, spec)


def _readings(dataset: Dataset, model: Model, spec: Spec) -> list[Variable]:
    """Each column that the analysis uses, as it uses it."""
    pieces = (model.response, *(piece for term in model.terms for piece in term.pieces))
    tested = (parse_condition(text, dataset.names.find) for text in spec.where + spec.fit_where)
    return [
        *(usable(piece, dataset[piece.column]) for piece in pieces),
        *(dataset[name] for name in (spec.weights, spec.order, *spec.complete) if name),
        *(compared(dataset[condition.column], condition) for condition in tested),
        *(dataset[name].as_levels for name in (spec.by, spec.id) if name),
    ]


def _run_groups(study: Study, model: Model, spec: Spec, say: Progress) -> None:
    dataset = study.dataset
    for piece in (model.response, *(piece for term in model.terms for piece in term.pieces)):
        usable(piece, dataset[piece.column])  # a fault in a column is no fault of one group
    by = dataset[spec.by or ""].as_levels
    ledger = Ledger(dataset)
    for condition in spec.where:
        ledger.apply(dataset, condition, spec, "where", f"Does not meet {condition}")
    ledger.drop(np.isnan(by.values), "gap", f"No value for {by.name}")
    positions = np.flatnonzero(ledger.kept)
    codes, places = members(by.values[positions])
    limits.GROUPS.check(len(codes), f'"{by.name}"')
    file = NewData(spec.predict, spec) if spec.predict else None
    analyses, failures = [], []
    for done, at in enumerate(np.argsort(sort_values(by, codes), kind="stable")):
        say(f"Analysing group {done + 1} of {len(codes)}")
        group, rows = by.text_of(codes[at]), positions[places[at]]
        try:
            analysis = fit_analysis(subset(dataset, rows), model, replace(spec, where=()), group)
        except LimitError:
            raise
        except (DataError, RequestError) as error:
            is_safe = not spec.no_data or error.message.code == "too_few_rows"
            reason = str(error) if is_safe else "Its rows cannot support the model."
            failures.append(Failure(group, len(rows), reason))
        else:
            analyses.append(with_predictions(analysis, file))  # a fault here is the request's
    if not analyses:
        first = f' For "{failures[0].group}": {failures[0].reason}' if failures else ""
        raise DataError("no_group_fitted", f'No group of "{by.name}" could be fitted.{first}')
    study.analyses.extend(analyses)
    study.failures.extend(failures)
    study.ungrouped.extend(
        entry
        for entry in ledger.left_out
        if all(entry.reason != old.reason for old in study.ungrouped)
    )
    study.notices.extend(ledger.notices)
    study.accounts.append(_account(dataset, spec, ledger.left_out, analyses))
    study.notices.extend(file.notices([analysis.group for analysis in analyses]) if file else ())
    answered = {
        label
        for found in (analysis.predictions for analysis in analyses)
        if found and spec.at
        for label in found.labels[: found.sources.count(AT)]
    }
    for point in spec.at:
        if (label := point_label(point, dataset)) not in answered:
            text = f"No prediction is made at {label}, which names no group that was fitted."
            study.notices.append(Notice("not_predicted", text, "rows", warning=True))


def _account(
    dataset: Dataset, spec: Spec, ungrouped: list[LeftOut], groups: list[Analysis]
) -> Account:
    by_reason: dict[tuple[str, str], list[Ints]] = {}
    for code, reason, rows in [
        *ungrouped,
        *(entry for group in groups for entry in group.design.left_out),
    ]:
        by_reason.setdefault((code, reason), []).append(rows)
    left_out = [LeftOut(*why, np.sort(np.concatenate(rows))) for why, rows in by_reason.items()]
    used = [group.design.dataset.rows[group.design.used] for group in groups]
    lost = dataset.rows[
        ~np.isin(dataset.rows, np.concatenate([*used, *(e.rows for e in left_out)]))
    ]
    left_out += [LeftOut("group_not_fitted", "In a group that could not be fitted", lost)] * bool(
        len(lost)
    )
    return Account(spec.name or "", sum(map(len, used)), left_out)
