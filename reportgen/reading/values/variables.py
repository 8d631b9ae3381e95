"""Turning one surveyed column into a Variable. Every decision holds for the whole column."""

from dataclasses import replace

import numpy as np

from reportgen.data.dataset import Variable
from reportgen.errors import DataError
from reportgen.reading.values.column import Column, Context
from reportgen.reading.values.date_column import read_dates
from reportgen.reading.values.number_column import read_numbers
from reportgen.reading.values.survey import Kind, Survey
from reportgen.reading.values.text_column import code_variable, text_variable


def read_variable(
    name: str, survey: Survey, context: Context, verbatim: bool = False, are_codes: bool = False
) -> Variable:
    """A `verbatim` column names rows, and one whose cells `are_codes` names levels or groups."""
    if survey.kind == "text":
        return text_variable(name, survey.cells, context)
    column = Column(name, survey, context)
    try:
        values = read_dates(column) if survey.kind == "date" else read_numbers(column)
        if values is None:
            return text_variable(name, survey.cells, context)
        notices = tuple(column.notices)
        variable = Variable(name, survey.kind, values, notices=notices, is_time=column.is_time)
    except DataError as fault:
        blank = np.full(len(context.rows), np.nan)
        variable = Variable(name, survey.kind, blank, fault=str(fault))
    if survey.cells.text and (variable.fault or verbatim or survey.where(Kind.WORD).any()):
        as_text = text_variable(name, survey.cells, context, survey.where(Kind.MARK), are_codes)
        variable = replace(variable, as_text=as_text)
    elif survey.cells.text and are_codes and survey.kind == "number":
        variable = replace(variable, as_text=code_variable(variable, survey.cells))
    return variable
