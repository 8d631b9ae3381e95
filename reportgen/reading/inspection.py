"""What `reportgen inspect` shows: how a file is read, and a command to start from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.data.dataset import Dataset, Source, Variable
from reportgen.errors import DataError
from reportgen.names import Names, tidy
from reportgen.reading.formats.sav import SAV, read_sav
from reportgen.reading.formats.sheet import Sheet
from reportgen.reading.source import content_of, pick_sheets, sheets_of
from reportgen.reading.table.extract import read_table
from reportgen.reading.table.locate import locate
from reportgen.reading.table.structure import OTHER_TABLE
from reportgen.request.command_text import option_words, shell_words
from reportgen.request.spec import DEFAULTS, Spec, flag
from reportgen.request.wanted import Wanted
from reportgen.words import count, quoted, row_list

_EVERYTHING = Wanted(everything=True)
_REPEATED_OPTIONS = ("sheet", "header_row", "decimal", "date_order", "encoding", "missing_values")
_RESPONSE_NAMES = re.compile(r"y|target|response|outcome", re.IGNORECASE)
_MOST_PREDICTORS, _MOST_LEVELS, _NAME_WIDTH = 5, 10, 40


def describe_file(path: Path, options: dict[str, Any]) -> str:
    spec, content, source = Spec(**options), content_of(path), Source(tidy(path.name))
    if content[:4] in SAV:
        dataset = read_sav(bytes(content), _EVERYTHING, spec, source)
        return "\n".join([*_description(dataset), "", *_advice(path, dataset, spec)])
    sheets = sheets_of(content, source.name, _EVERYTHING, spec)
    lines = []
    if sheets and sheets[0].name:
        names = ", ".join(f'"{tidy(s.name)}"' + " (hidden)" * s.hidden for s in sheets)
        lines += [f"{source.name} has {count(len(sheets), 'sheet')}: {names}", ""]
    datasets: dict[Sheet, Dataset] = {}
    picked = pick_sheets(sheets, spec.sheet, source.name)
    for sheet in picked:
        try:
            place = locate([sheet], _EVERYTHING, spec.header_row, source.name)
            datasets[sheet] = read_table(
                place, _EVERYTHING, replace(spec, header_row=place.row + 1), source
            )
            lines += [*_description(datasets[sheet]), ""]
        except DataError as error:
            if len(picked) == 1:
                raise
            lines += [f'Sheet "{tidy(sheet.name)}": {error if sheet.head else "empty"}', ""]
    if not datasets:
        raise DataError(
            "no_table", "\n".join([f"No table was found in {source.name}.", *lines[2:]]).strip()
        )
    best = max(datasets, key=lambda sheet: (not sheet.hidden, _figures(datasets[sheet])))
    return "\n".join(lines + _advice(path, datasets[best], spec, sheets))


def _figures(dataset: Dataset) -> int:
    numeric = (v.values for v in dataset.variables.values() if v.kind == "number")
    return int(sum(np.count_nonzero(~np.isnan(values)) for values in numeric))


def _description(dataset: Dataset) -> list[str]:
    source, variables = dataset.source, dataset.variables.values()
    title = f'Sheet "{tidy(source.sheet)}"' if source.sheet else source.name
    title += f": {count(len(dataset.rows), 'row')}, {count(len(variables), 'column')}"
    title += f", names in row {source.header_row}" if source.header_row else ""
    table = [("Column", "Kind", "Gaps", "Values"), *map(_summary, variables)]
    name_width = min(max(len(row[0]) for row in table), _NAME_WIDTH)
    gaps_width = max(len(row[2]) for row in table)
    lines = [title, ""]
    lines += [f"  {a:{name_width}}  {b:6}  {c:>{gaps_width}}  {d}" for a, b, c, d in table]
    notices = [*dataset.notices, *(notice for v in variables for notice in v.notices)]
    sections = {
        "Left out": [f"{reason}: {row_list(rows)}" for _, reason, rows in dataset.skipped],
        "How it was read": [notice.text for notice in notices],
        "To mend before use": [variable.fault for variable in variables if variable.fault],
    }
    for heading, items in sections.items():
        lines += ["", f"{heading}:", *(f"  - {item}" for item in items)] if items else []
    return lines


def _summary(variable: Variable) -> tuple[str, str, str, str]:
    if variable.fault:
        return variable.name, variable.kind, "?", "cannot be read: see below"
    present = variable.values[~np.isnan(variable.values)]
    if not len(present):
        shown = "empty"
    elif variable.kind == "text":
        levels = [level[:30] for level in variable.levels]
        shown = f"{count(len(levels), 'level')}: {quoted(levels, 4)}"
    else:
        write = variable.text_of if variable.kind == "date" else "{:.10g}".format
        shown = f"{write(present.min())} to {write(present.max())}"
    shown += f" ({variable.label})" if variable.label else ""
    return variable.name, variable.kind, f"{len(variable.values) - len(present):,}", shown


def _advice(path: Path, dataset: Dataset, spec: Spec, sheets: Sequence[Sheet] = ()) -> list[str]:
    names = _starting_model(dataset)
    if len(names) < 2:
        return ["A regression needs a column of numbers, another column, and at least three rows."]
    if sheets:
        # Say where the table is only if the names alone would not find it.
        source = dataset.source
        is_stacked = any(reason == OTHER_TABLE for _, reason, _ in dataset.skipped)
        for pinned in ({}, {"sheet": source.sheet or None}):
            spec = replace(spec, **pinned)  # type: ignore[arg-type]
            if not is_stacked and _is_found(names, sheets, source, spec):
                break
        else:
            only_sheet = spec.sheet if len(sheets) > 1 else None
            spec = replace(spec, sheet=only_sheet, header_row=source.header_row)
    file = str(path) if not str(path).startswith("-") else f"./{path}"
    words = ["reportgen", "run", file, *option_words("-y", names[:1])]
    words += option_words("-x", names[1:])
    for name in _REPEATED_OPTIONS:
        if (value := getattr(spec, name)) != getattr(DEFAULTS, name):
            words += option_words(flag(name), value if isinstance(value, tuple) else [str(value)])
    return [
        "A command to start from (-y is the column to explain, -x its predictors):",
        f"  {shell_words(words)}",
    ]


def _is_found(names: list[str], sheets: Sequence[Sheet], source: Source, spec: Spec) -> bool:
    try:
        picked = pick_sheets(sheets, spec.sheet, source.name)
        place = locate(picked, Wanted(terms=tuple(names)), spec.header_row, source.name)
    except DataError:
        return False
    return (place.sheet.name, place.row + 1) == (source.sheet, source.header_row)


def _starting_model(dataset: Dataset) -> list[str]:
    """A response and a few predictors that leave enough complete rows to fit."""
    names = Names([re.sub(r" \(column [A-Z]+\)$", "", name) for name in dataset.variables])
    usable = [
        variable
        for variable in dataset.variables.values()
        if len(names.matches(variable.name)) == 1 and _varies(variable.values)
    ]
    worded = [variable for variable in usable if re.search(r"[^\W\d]", variable.name)]
    usable = worded if sum(variable.kind == "number" for variable in worded) > 1 else usable
    numbers = [variable for variable in usable if variable.kind == "number"]
    # A column that counts the rows is the last resort.
    measures = [variable for variable in numbers if not (np.diff(variable.values) == 1).all()]
    if not numbers:
        return []
    named = [variable for variable in numbers if _RESPONSE_NAMES.fullmatch(variable.name)]
    full = [v for v in measures if np.isnan(v.values).mean() < 0.1 and not v.value_labels]
    chosen = [(named or full or measures or numbers)[-1]]
    factors = [v for v in usable if v.kind == "text" and len(v.levels) <= _MOST_LEVELS]
    dates = [variable for variable in usable if variable.kind == "date"]
    complete, terms = ~np.isnan(chosen[0].values), 1
    for candidates in (measures + factors, numbers + dates):
        for variable in (v for v in candidates if v is not chosen[0]):
            rows = complete & ~np.isnan(variable.values)
            more = terms + max(len(variable.levels) - 1, 1)
            is_enough = rows.sum() > (more if terms == 1 else max(2 * more, 0.7 * complete.sum()))
            if is_enough and all(_varies(v.values[rows]) for v in (*chosen, variable)):
                chosen, complete, terms = [*chosen, variable], rows, more
            if len(chosen) > _MOST_PREDICTORS:
                break
        if len(chosen) > 1:
            break
    return [variable.name for variable in chosen]


def _varies(values: np.ndarray) -> bool:
    return bool(np.fmin.reduce(values, initial=np.inf) < np.fmax.reduce(values, initial=-np.inf))
