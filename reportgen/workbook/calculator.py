"""The Calculator sheet: type the predictors' values, and read the prediction and its intervals.

It works from the reported fit, so it needs no data.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.design.coding import Coding
from reportgen.design.levels import level_position
from reportgen.design.rows import typed_value
from reportgen.document.workbook import Area, Choice, Formula, Shading, Style, Value
from reportgen.request.conditions import parse_pair
from reportgen.request.terms import Piece
from reportgen.topics.errors import errors_in_full
from reportgen.topics.results import Reported
from reportgen.workbook.calculator_steps import INVALID, Point, add_steps, most_leverage
from reportgen.workbook.data import Field, model_codings, model_fields
from reportgen.workbook.numbers import data_style, figure_style
from reportgen.workbook.page import CENTRED, TEXT, Header, Page, width_for
from reportgen.workbook.terms import Operands, decreases, restored

# The sheet holds a square matrix with a row for each coefficient.
MOST_COEFFICIENTS = 250
_OK, _OUTSIDE = "ok", "outside the range"
_BEYOND, _UNUSUAL = "A value is outside the fitted range.", "An unusual combination of values."
_UNUSABLE = "A value is missing, or the model cannot use these values."
_ENTRY, _STATUS = 1, 4
_WIDTH = 17


def add_calculator(page: Page, item: Reported) -> None:
    page.begin(f"Calculator: {item.name}" if item.name else "Calculator")
    if (size := len(item.analysis.final.names)) > MOST_COEFFICIENTS:
        page.say(
            f"The model has {size:,} coefficients, and the calculator takes at most "
            f"{MOST_COEFFICIENTS}. Predict with --at or --predict."
        )
        return
    _Calculator(page, item).write()
    page.resolve()


class _Calculator:
    def __init__(self, page: Page, item: Reported) -> None:
        self.page, self.item, self.screen = page, item, item.screen
        self.analysis = analysis = item.analysis
        self.fields = model_fields(analysis)
        self.codings = model_codings(analysis)
        self.sources: dict[str, list[Coding]] = {}
        for coding in self.codings[1:]:
            self.sources.setdefault(coding.piece.column, []).append(coding)
        self.entries = {source: f"entry{at}" for at, source in enumerate(self.sources)}
        self.numbers = {coding.piece: at for at, coding in enumerate(self.codings)}
        self.operands = Operands(
            lambda source: f"{{{self.entries[source]}}}",
            lambda coding, level: f"{{level{self.numbers[coding.piece]}_{level}}}",
            lambda coding, step: f"{{centre{self.numbers[coding.piece]}_{step}}}",
            frozenset(source for source, field in self.fields.items() if field.as_text),
        )
        find = analysis.design.dataset.names.find
        point = analysis.spec.at[0] if analysis.spec.at else ()
        self.typed = dict(parse_pair(text, find) for text in point)
        # What the cells hold at first.
        self.start: dict[Piece, float] = {}
        self.weight, self.is_outside = 1.0, False

    def write(self) -> None:
        page = self.page
        page.say(
            "Type in the yellow cells, after Enable Editing if your spreadsheet asks for it. The "
            "prediction uses the final model as reported."
        )
        self._add_inputs()
        point = Point(self.analysis, self.start, self.weight)
        self._add_results(point)
        page.sheet.printed = Area(0, 0, page.at - 1, _STATUS)
        add_steps(page, self.item, self.operands, point)
        self._add_levels()

    def _some_values(self, coding: Coding) -> Floats:
        """A few thousand at most, which is enough to choose a starting value or a format."""
        used = self.analysis.design.used
        values = coding.variable.values[used[:: max(len(used) // 5_000, 1)]]
        values = values[~np.isnan(values)]
        return values if len(values) else np.array([coding.low, coding.high])

    def _add_inputs(self) -> None:
        page, spec = self.page, self.analysis.spec
        page.heading("Values")
        hidden = self.screen.choose("", " Left out of a confidential report.")
        page.headers(
            [
                Header("Input", "A predictor of the final model, or a setting.", 30, "left"),
                Header("Value", "Type a number, or choose a level from the list.", _WIDTH),
                Header("Lowest fitted", f"The least value in the rows used.{hidden}", _WIDTH),
                Header("Highest fitted", f"The greatest value in the rows used.{hidden}", _WIDTH),
                Header("Check", "Whether the value can be used.", 19, "center"),
            ]
        )
        page.need(0, min(width_for(list(self.sources)), 40))
        top = page.at
        for source, codings in self.sources.items():
            page.label(self.entries[source], _ENTRY)
            if factor := next((coding for coding in codings if coding.levels), None):
                value = self._add_factor(source, factor)
            else:
                value = self._add_number(source, codings[0])
            self.start |= {coding.piece: value for coding in codings}
        if spec.weights:
            variable = self.analysis.design.dataset[spec.weights]
            weight = self.analysis.solution.mean_weight
            if text := self.typed.get(variable.name):
                weight = max(typed_value(variable, text, spec), 0) or weight
            self.weight = weight
            self._add_setting("weight", f"Weight ({variable.name})", weight, "{weight}>0")
        self._add_setting("runs", "Future cases averaged", spec.future_runs, "{runs}>=1")
        test = "AND({level}>0,{level}<100)"
        self._add_setting("level", "Confidence (%)", spec.confidence, test)
        page.labels["checks"] = checks = Area(top, _STATUS, page.at - 1, _STATUS)
        first = Area.cell(top, _STATUS).relative
        page.sheet.shadings += [
            Shading(checks, f'{first}="{_OUTSIDE}"', "caution"),
            Shading(checks, f'{first}="{INVALID}"', "problem"),
        ]

    def _add_input(
        self, title: str, value: Value, number: str, check: Formula, limits: Sequence[Value] = ()
    ) -> None:
        shown = Style(number=number, align="right")
        self.page.add(
            [title, value, *(limits or (None, None)), check],
            [TEXT, shown._replace(role="input"), shown, shown, CENTRED],
        )

    def _add_setting(self, label: str, title: str, value: float, test: str) -> None:
        self.page.label(label, _ENTRY)
        check = f'IF(ISNUMBER({{{label}}}),IF({test},"{_OK}","{INVALID}"),"{INVALID}")'
        is_short = float(f"{value:.8g}") == value
        self._add_input(
            title, value, "General" if is_short else figure_style(value).number, Formula(check, _OK)
        )

    def _add_factor(self, source: str, coding: Coding) -> float:
        field, typed = self.fields[source], self.typed.get(source)
        level = level_position(coding.variable, coding.codes, typed) if typed else 0
        value = typed if level is None else field.cell(coding.codes[level])
        entry, levels = self.operands.source(source), f"{{levels{self.numbers[coding.piece]}}}"
        matches = f"EXACT({entry},{levels})" if field.as_text else f"({entry}={levels})"
        check = f'IF(SUMPRODUCT({matches}*({entry}<>""))=1,"{_OK}","{INVALID}")'
        style, width = field.style(np.array(coding.codes))
        self.page.need(_ENTRY, min(width, 36))
        # In a cell formatted as text, Excel does not turn a level such as "1-2" into a date.
        self._add_input(
            source,
            value,
            "@" if field.as_text else style.number,
            Formula(check, INVALID if level is None else _OK),
        )
        return math.nan if level is None else coding.codes[level]

    def _add_number(self, source: str, coding: Coding) -> float:
        spec, field, row = self.analysis.spec, self.fields[source], self.page.at + 1
        values, typed = self._some_values(coding), self.typed.get(source)
        value = typed_value(coding.variable, typed, spec) if typed else _typical(values, coding)
        inside = f'IF(OR(B{row}<C{row},B{row}>D{row}),"{_OUTSIDE}","{_OK}")'
        inside, limits = self.screen.choose((inside, [coding.low, coding.high]), (f'"{_OK}"', []))
        check = f'IF(ISNUMBER(B{row}),{inside},"{INVALID}")'
        is_outside = bool(limits) and not coding.low <= value <= coding.high
        self.is_outside |= is_outside
        stored = Formula(check, _OUTSIDE if is_outside else _OK)
        self._add_input(source, value, _entry_format(field, coding), stored, limits)
        return value

    def _add_results(self, point: Point) -> None:
        page, response = self.page, self.analysis.design.response
        steps = response.piece.steps if response.reversible else ()
        centres = [self.operands.centre(response, at) for at in range(len(steps))]
        page.heading(f"Predicted {response.piece.column if steps else response.piece.name}")
        page.headers(
            [
                Header(
                    "Result",
                    "The confidence interval, and then the prediction interval.",
                    align="left",
                ),
                Header("Predicted", "The model's estimate at these values."),
                Header("Lower", "The interval's lower limit."),
                Header("Upper", "The interval's upper limit."),
            ]
        )
        values = response.comparable(self._some_values(response))
        size = float(np.abs(values).mean())
        is_date = response.variable.kind == "date" and response.reversible
        shown = data_style(values, True)[0] if is_date else figure_style(size, 5)
        shown = shown._replace(role="result")

        def result(text: str, value: float) -> Formula:
            value = float(response.restore(np.array([value]))[0])
            stored = value if math.isfinite(value) else "undefined"
            formula = f'IF({{ready}},IFERROR({restored(text, response, centres)},"undefined"),"")'
            return Formula(formula, stored if point.is_ready else "")

        signs = {"-": -1, "+": 1}
        if response.reversible and decreases(response):
            signs = {"+": 1, "-": -1}
        for title, label, margin in (
            ("Interval for the mean", "{mean_margin}", point.mean_margin),
            ("Interval for future cases", "{margin}", point.margin),
        ):
            cells = [result("{estimate}", point.estimate)]
            for text, sign in signs.items():
                cells.append(result(f"({{estimate}}{text}{label})", point.estimate + sign * margin))
            page.add([title, *cells], [Style("result"), shown, shown, shown])
        self._add_flag(point)
        if any(step.function != "center" for step in steps):
            note = "so the estimate is a median, not a mean."
            page.say(f"Transformed back from {response.piece.name}, {note}", "small")

    def _add_flag(self, point: Point) -> None:
        page = self.page
        outside = f'COUNTIF({{checks}},"{_OUTSIDE}")>0'
        flag = f'IF({{ready}},IF(OR({outside},{{leverage}}>{{most_leverage}}),"yes","no"),"")'
        reason = (
            f'IF({{ready}},IF({outside},"{_BEYOND}",'
            f'IF({{leverage}}>{{most_leverage}},"{_UNUSUAL}","")),"{_UNUSABLE}")'
        )
        is_remote = point.leverage > most_leverage(self.item)[1]
        why = _BEYOND if self.is_outside else _UNUSUAL if is_remote else ""
        said, why = ("yes" if why else "no", why) if point.is_ready else ("", _UNUSABLE)
        cell = Area.cell(page.at, 1)
        page.flow(
            ["Extrapolation", Formula(flag, said), Formula(reason, why)],
            [Style("result"), Style("result", align="right"), Style("text")],
        )
        page.sheet.shadings.append(Shading(cell, f'{cell.absolute}="yes"', "caution"))
        weaker = (
            "The data's ranges are confidential, so the flag means only that the leverage is over "
            "three times the average."
        )
        page.say(self.screen.choose("", weaker), "small")
        if not self.analysis.forecasting.is_ordinary:
            errors = errors_in_full(self.analysis)
            page.say(f"The uncertainty of the estimate comes from {errors}.", "small")

    def _add_levels(self) -> None:
        page = self.page
        for coding in (coding for coding in self.codings if coding.levels):
            source, number = coding.piece.column, self.numbers[coding.piece]
            field = self.fields[source]
            style = field.style(np.array(coding.codes))[0]._replace(align="left")
            page.gap()
            note = "The drop-down list. The first level is the reference."
            page.headers([Header(f"Levels of {source}", note, align="left")])
            options = Area(page.at, 0, page.at + len(coding.codes) - 1, 0)
            page.labels[f"levels{number}"] = options
            for level, code in enumerate(coding.codes):
                page.label(f"level{number}_{level}", 0)
                page.add([field.cell(code)], [style])
            entry = page.labels[self.entries[source]]
            if all(choice.cell != entry for choice in page.sheet.choices):
                page.sheet.choices.append(Choice(entry, options))


def _typical(values: Floats, coding: Coding) -> float:
    """The mean, rounded to about a hundredth of the range, or to a whole number among such."""
    places = 2 - math.floor(math.log10(coding.high - coding.low or 1))
    if not (values % 1).any():
        places = min(places, 0)
    return round(float(values.mean()), places)


def _entry_format(field: Field, coding: Coding) -> str:
    if field.variable.kind != "date":
        return "General"
    return field.style(np.array([coding.low, coding.high]))[0].number
