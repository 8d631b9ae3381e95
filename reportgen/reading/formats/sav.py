"""SPSS .sav files, with their labels and the codes that they declare missing."""

from __future__ import annotations

import io
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.data.dataset import Dataset, Source, Variable
from reportgen.errors import DataError
from reportgen.messages import Notice
from reportgen.names import Names, tidy
from reportgen.reading.cells import cell_text, cells_of
from reportgen.reading.table.locate import as_typed, chosen_columns
from reportgen.reading.values.column import Context
from reportgen.reading.values.survey import Survey
from reportgen.reading.values.text_column import text_variable
from reportgen.reading.values.variables import read_variable
from reportgen.request.spec import Spec
from reportgen.request.wanted import Wanted
from reportgen.words import quoted

SAV = (b"$FL2", b"$FL3")


def read_sav(data: bytes, wanted: Wanted, spec: Spec, source: Source) -> Dataset:
    """Rows are numbered as SPSS's Data View numbers them."""
    about = _open(data, source.name, spec.encoding, metadataonly=True)[1]
    limits.ROWS.check(about.number_rows or 0, source.name)
    stored = about.column_names
    names = Names([tidy(name or "") for name in stored])
    labels = Names([tidy(label or "") for label in about.column_labels])
    for typed in wanted.resolve(as_typed(names))[1]:
        if labelled := [names.names[i] for i in labels.matches(typed)]:
            raise DataError(
                "label_for_name",
                f'{source.name} has no column "{typed}", which is a variable label. Use the '
                f"variable's name: {quoted(labelled, joint='or')}.",
            )
    chosen = chosen_columns(names, wanted, source.name)
    columns, about = _open(data, source.name, spec.encoding, usecols=[stored[i] for i in chosen])
    rows = np.arange(len(next(iter(columns.values()), []))) + 1
    if not len(rows):
        raise DataError(
            "no_rows", f"{source.name} has no cases. Save the data into it, or name another file."
        )
    context = Context(source.name, rows, spec)
    variables = {
        name: _variable(name, stored[i], list(columns.pop(stored[i])), about, context)
        for i, name in chosen.items()
    }
    return Dataset(source, variables, rows)


def sav_names(data: bytes, file: str, encoding: str | None) -> list[str]:
    return [
        tidy(name or "") for name in _open(data, file, encoding, metadataonly=True)[1].column_names
    ]


def _open(data: bytes, file: str, encoding: str | None, **options: Any) -> tuple[Any, Any]:
    import pyreadstat

    try:
        return pyreadstat.read_sav(
            io.BytesIO(data), encoding=encoding, user_missing=True, output_format="dict", **options
        )
    except Exception:  # the parser raises many kinds of error on a damaged file
        raise DataError(
            "damaged",
            f"{file} is damaged, protected by a password, or in another --encoding. Open it in "
            "SPSS and save it again.",
        ) from None


def _variable(name: str, stored: str, values: list[Any], about: Any, context: Context) -> Variable:
    declared = {
        value
        for span in about.missing_ranges.get(stored, [])
        for value in set(values)
        if type(value) is type(span["lo"]) is type(span["hi"]) and span["lo"] <= value <= span["hi"]
    }
    codes = sorted(map(cell_text, declared))
    spec = replace(context.spec, missing_values=(*context.spec.missing_values, *codes))
    context = context._replace(spec=spec)
    # As text, a declared code matches its cells exactly, however many digits it has.
    cells = cells_of([cell_text(v) if v in declared else v for v in values] if declared else values)
    labels = about.variable_value_labels.get(stored, {})
    if about.readstat_variable_types[stored] == "string":
        variable = text_variable(name, cells, context)
        shown = tuple(tidy(labels.get(level, "")) or level for level in variable.levels)
        if len(set(shown)) == len(shown):
            variable = replace(variable, levels=shown)
    else:
        variable = read_variable(name, Survey(cells, spec.missing_values), context)
    text = f'The file declares {quoted(codes, 5)} missing in "{name}".'
    notice = Notice(
        "declared_missing",
        text,
        "reading",
        discreet=f'The file declares some codes missing in "{name}".',
    )
    return replace(
        variable,
        label=tidy(about.column_names_to_labels.get(stored) or ""),
        value_labels=labels if len(set(labels.values())) == len(labels) else {},
        notices=(*variable.notices, *([notice] if codes else [])),
    )
