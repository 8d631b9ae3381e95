"""Variables, amounts and cases in the user's own words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from reportgen.data.dataset import Variable
from reportgen.data.serial import MONTHS, WEEKDAYS
from reportgen.data.units import is_currency
from reportgen.document.formats import MINUS, rounded
from reportgen.document.model import Facts, Paragraph, Table
from reportgen.models.analysis import Analysis
from reportgen.names import key, tidy
from reportgen.words import count, sentence, singular

_NAMING_KEYS = ("term", "entered", "removed", "dependent")
_MOST_GLOSSED = 4
_WIDEST_FIGURE = 14
_SCALED = re.compile(r"(.+?) ?(k|m|mn|bn|(?:thousand|million|billion)s?)", re.IGNORECASE)
_NUMBER_OF = re.compile(r"^(number|no\.|count) of ", re.IGNORECASE)
_MULTIPLES = {"100": "hundred", "1000": "thousand", "1000000": "million"}
# Values that name their cases, each as an adjective and as a noun.
_PEOPLE = {
    **dict.fromkeys(("woman", "women"), ("", "women")),
    **dict.fromkeys(("man", "men"), ("", "men")),
    **dict.fromkeys(("girl", "girls"), ("", "girls")),
    **dict.fromkeys(("boy", "boys"), ("", "boys")),
    **dict.fromkeys(("female", "females"), ("female", "females")),
    **dict.fromkeys(("male", "males"), ("male", "males")),
}
_PREPOSITIONS = ("with", "without", "in", "on", "at", "from")
_ADJECTIVE = re.compile("[a-z-]{3,}(ic|ed|al|ive|ous)")
# A label that may be an adjective, a person or a question cannot follow "with".
_NO_THING = re.compile(
    r"(ed|er|or|ist|[ae]nt|ive|al|le|ic|ous|an|\?)$|^(?i:is|was|does|did)\b|^\w+s "
)
_TIMES = {"weekend": "at weekends", "weekday": "on weekdays"}
_TIMES |= {own: f"in {name.title()}" for name in MONTHS for own in (name, name[:3])}
_TIMES |= {own: f"on {name.title()}s" for name in WEEKDAYS for own in (name, name[:3])}


def titled(table: Table, titles: Mapping[str, str]) -> Table:
    """The table with its terms as the reader knows them. In report.json they keep their names."""
    columns = [
        replace(column, names=titles)
        if column.key in _NAMING_KEYS
        else replace(column, title=titles.get(column.title, column.title))
        if "[" in column.key or column.key == "observed"
        else column
        for column in table.columns
    ]
    return replace(table, columns=columns) if titles else table


def noun(analysis: Analysis, otherwise: str = "rows") -> str:
    """What the cases are, in the plural."""
    is_paper = analysis.spec.style == "assignment"
    are_not_rows = otherwise == "rows" and (is_paper or analysis.frequencies is not None)
    return tidy(analysis.spec.cases or "") or ("cases" if are_not_rows else otherwise)


def counted(analysis: Analysis, number: int, otherwise: str = "rows") -> str:
    """ "39 employees", of a number of rows. Rows that stand for several stay rows."""
    plural = noun(analysis, otherwise) if analysis.frequencies is None else "rows"
    return count(number, singular(plural), plural)


def with_unit(number: str, unit: str) -> str:
    if (scaled := _SCALED.fullmatch(unit)) and is_currency(scaled[1]):
        size = scaled[2] if len(scaled[2]) <= 2 else f"\xa0{scaled[2].removesuffix('s')}"
        return with_unit(number, scaled[1]) + size
    if is_currency(unit):
        sign = MINUS if number.startswith(MINUS) else ""
        space = "\xa0" if unit.isalpha() else ""
        return f"{sign}{unit}{space}{number.removeprefix(MINUS)}"
    if unit[:1].isdigit():
        first, space, rest = unit.partition(" ")
        word = _MULTIPLES.get(first.replace(",", "").removesuffix("s"), f"×\xa0{first}")
        return f"{number}\xa0{word}{space}{rest}"
    if unit in ("", "%") or unit.startswith("°"):
        return number + unit
    return f"{number}\xa0{singular(unit) if number == '1' else unit}"


def in_millions(unit: str) -> str:
    """ "$ million" for "$ thousands", and nothing for any other unit."""
    scaled = _SCALED.fullmatch(unit)
    is_thousands = scaled and is_currency(scaled[1]) and scaled[2].lower()[0] in "kt"
    return f"{scaled[1]} million" if scaled and is_thousands else ""


def scale_of(variable: Variable) -> int:
    """From a stored value to the one that the file shows."""
    return 100 if variable.is_fraction else 1


def amount(variable: Variable, value: float, digits: int = 3) -> str:
    """A value of the column: "$1,200", "12.5%", "3.20 years" or "Mar 2012"."""
    if variable.kind != "number" or value in variable.value_labels:
        return variable.shown(value)
    return with_unit(_number(value * scale_of(variable), digits, variable.unit), variable.unit)


def difference(variable: Variable, value: float, digits: int = 3) -> str:
    """A difference between two of its values: "$1,200", "3 percentage points" or "7 days"."""
    unit = difference_unit(variable)
    return with_unit(_number(value * scale_of(variable), digits, unit), unit)


def difference_unit(variable: Variable) -> str:
    if variable.kind == "date":
        return "days"
    return "percentage points" if variable.unit == "%" else variable.unit


def _number(value: float, digits: int, unit: str) -> str:
    """A whole number has no decimals, money has two if it has any, and 0.5 is not padded."""
    if abs(value) < 1e13 and abs(value - round(value)) <= 1e-12 * abs(value):
        return rounded(round(value), 1) if abs(value) < 10 else f"{value:,.0f}".replace("-", MINUS)
    if is_currency(unit) and 0.1 <= abs(value) < 99.995:
        return f"{value:.2f}".replace("-", MINUS)
    exact = (own for own in range(1, digits) if float(f"{value:.{own}g}") == value)
    return rounded(value, next(exact, digits))


def axis_title(variable: Variable) -> str:
    return caption(variable) + unit_after(variable)


def unit_after(variable: Variable) -> str:
    """ " (kg)", unless its name says so. A fraction is shown as it is stored, so it has none."""
    is_said = re.search(rf"(?<![^\W_]){re.escape(variable.unit)}(?![^\W_])", variable.title)
    return f" ({variable.unit})" if variable.unit and not (variable.is_fraction or is_said) else ""


def caption(variable: Variable) -> str:
    """Outside a sentence, a label takes a capital. A column's name stays as it is spelt."""
    return variable.title if variable.title == variable.name else as_title(variable.title)


def key_figures(items: Iterable[tuple[str, str]]) -> Facts:
    """A figure too wide for its box hands its unit to the caption, or else takes more room."""
    fitted = []
    for value, text in items:
        number, _, unit = value.rpartition("\xa0")
        is_wide = len(value) > _WIDEST_FIGURE and number and unit[:1].isalpha()
        is_wide = is_wide and not unit.endswith(("illion", "thousand"))  # which is part of it
        fitted.append((number, f"{unit}, {text}") if is_wide else (value, text))
    is_wide = any(len(value) > _WIDEST_FIGURE for value, _ in fitted)
    return Facts(fitted[:3] if is_wide else fitted)


def heading(analysis: Analysis) -> str:
    """What the model estimates, for a title: "Cost", or "Chance of Churn"."""
    response = analysis.estimated
    if is_chance(analysis):
        return sentence(response.label.removeprefix("the "))
    return response.label if response.reversible else response.title


def as_title(text: str) -> str:
    """With a capital, unless its first word is a symbol or a code, such as kWh or log_y."""
    word = text.partition(" ")[0].rstrip(":")
    return sentence(text) if word.isalpha() and word.islower() and len(word) > 2 else text


def is_chance(analysis: Analysis) -> bool:
    return analysis.design.model.event is not None


def response_axis(analysis: Analysis) -> str:
    response = analysis.design.response
    return axis_title(response.variable) if response.reversible else response.title


def level_name(variable: Variable, value: float) -> str:
    """As `amount`, but the "yes" of a thing that the user has named is "with a garage"."""
    text, title = amount(variable, value), variable.title
    levels = {key(own) for own in variable.levels or variable.value_labels.values()}
    thing = re.sub("^has[ _]", "", title, flags=re.IGNORECASE)
    is_thing = thing != title or (title != variable.name and not _NO_THING.search(title))
    having = {"yes": "with", "no": "without"}
    return (
        f"{having[key(text)]} {thing}"
        if is_thing and levels == {*having} and key(text) in having
        else text
    )


def is_count(variable: Variable) -> bool:
    """Whether its label names the things that it counts, as "lines of code" does."""
    things = variable.title.partition(" of ")[0]
    is_named = variable.title != variable.name and things.islower() and not variable.unit
    return is_named and singular(things) != things and not (variable.values[:1000] % 1 > 0).any()


def counted_in(variable: Variable) -> str:
    """ "pregnancies" for "number of pregnancies", and "frost days" if its unit is days."""
    things, unit = _NUMBER_OF.sub("", variable.title), variable.unit
    if not unit:
        return things * (things != variable.title)
    is_said = unit in things.split() and singular(unit) != unit and f" in {unit}" not in things
    return things * is_said


def among(analysis: Analysis, variable: Variable, value: float, again: bool = False) -> str:
    """ "for women", "at weekends" or "where Grade is B"; `again` gives "where it is B"."""
    text, plural = level_name(variable, value), noun(analysis, "")
    siblings = (text, *(variable.levels or variable.value_labels.values()))
    if people := _PEOPLE.get(key(text)):
        is_named = people[0] and plural not in ("", "people")
        return f"for {people[0]} {plural}" if is_named else f"for {people[1]}"
    if (word := text.partition(" ")[0]) in _PREPOSITIONS and word != text:
        is_short = again and text != amount(variable, value)
        return f"for those {word}" if is_short else f"for {plural or 'those'} {text}"
    if all(key(own) in _TIMES for own in siblings):
        return _TIMES[key(text)]
    if all(own[:1].isalpha() and own.islower() and singular(own) != own for own in siblings):
        return f"for {text}"
    if plural and all(map(_ADJECTIVE.fullmatch, siblings)):
        return f"for {text} {plural}"
    is_phrase = any(" " in own or key(own) in ("yes", "no", "none") for own in siblings)
    text = f"“{text}”" if is_phrase and variable.kind != "date" else text
    return f"where {'it' if again else variable.title} is {text}"


def those(
    analysis: Analysis, variable: Variable, value: float, again: bool = False, number: float = 2
) -> str:
    """After a `number`: "women", or "employees where Grade is B"."""
    text, plural = among(analysis, variable, value, again), noun(analysis)
    if text.startswith("for "):
        text = text.removeprefix("for ").removeprefix("those ")
    elif not again:
        text = f"{plural} {text}"
    if number != 1:
        return text
    return text.replace(plural, singular(plural), 1) if " " in text else singular(text)


def long_labels(analysis: Analysis) -> list[Variable]:
    """The final model's columns whose labels page one spells out."""
    codings = (analysis.design.response, *analysis.codings.values())
    variables = {coding.variable.name: coding.variable for coding in codings}
    return [v for v in variables.values() if v.label and v.goes_by_name][:_MOST_GLOSSED]


def is_self_explained(analysis: Analysis) -> bool:
    """Whether the user has put each computed column into words, so that its formula can rest."""
    made = (own for own in analysis.design.dataset.variables.values() if own.origin)
    return all(own.title != own.name for own in made)


def glossary(analysis: Analysis) -> Paragraph:
    said = (f"{v.name} stands for “{v.label.rstrip('.')}”." for v in long_labels(analysis))
    return Paragraph(" ".join(said), "small")
