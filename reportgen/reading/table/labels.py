"""Words that suggest a summary row. They only add to what a row's figures show."""

import re
from collections.abc import Iterable

import numpy as np

from reportgen.reading.arrow import to_numpy, to_strings
from reportgen.reading.cells import Cells
from reportgen.reading.patterns import late

_TOTALS = (
    r"σ|(sub|grand)?[- ]?totals?|totale|totaal|totalt|totaux|sum|summe|summa|gesamt\w*|"
    r"zwischensumme|insgesamt|somme|suma|soma|razem|ogółem|celkem|yhteensä|összesen|toplam|jumlah|"
    r"итого|всего|合计|合計|总计|總計|小计|小計|합계|소계|전국|全国|"
    r"overall|nationwide|world|both sexes"
)
_AVERAGES = (
    r"means?|averages?|avg|median|mittelwert|durchschnitt|moyenne|promedio|média|średnia|"
    r"среднее|平均|평균|rata-rata"
)
_OTHERS = (
    r"min|minimum|max|maximum|range|count|sd|std|stdev|st(d|andard)?\.? ?dev(iation)?|variance"
)
_WORKINGS = (
    r"slope|intercept|(?-i:b[01])|correl\w*|covariance|r[ ^]?(2|²|squared?)|multiple r|ss[ert]|"
    r"s_?[xy]{2}"
)
# What the World Bank, Eurostat and their like sort among the countries, and no figure can betray.
_PARTS_OF_THE_WORLD = late(
    r"world|arab world|(high|(lower|upper)?[ -]?middle|low( & middle)?)[ -]income( countries)?"
    r"|(ida|ibrd)\b.*|.*(small states|demographic dividend|countries\b.*|\(excluding high income\))"
    r"|fragile and conflict.*|oecd\b.*|euro (area|zone)\b.*|european union\b.*|not classified"
    r"|(.*,)?(eu|ea|eea)\d\d(_\d{4})?|(.*,)?efta|central europe and the baltics"
    r"|(east asia|europe|latin america|middle east)(,| &| and) .*|africa (eastern|western) and .*"
    r"|((north|south|east|west)(ern)?|latin|central|sub-saharan) (america|asia|europe)( \(.*)?"
    r"|((north|east|west)(ern)?|southern|sub-saharan) africa( \(.*)?|africa|americas|asia|europe"
    r"|oceania",
    re.IGNORECASE,
)
_ALL = r"all( \w+s| people)?"
_ANY = f"{_TOTALS}|{_AVERAGES}|{_OTHERS}|^all"
_LONGEST, _FEWEST_COUNTRIES, _MOST_COUNTRIES = 80, 20, 400


def _says(words: str, text: str) -> bool:
    return bool(re.search(rf"\b({words})\b", text.replace("_", " "), re.IGNORECASE))


def names_a_summary(text: str) -> bool:
    return len(text) <= _LONGEST and _says(_ANY, text)


def names_a_total_or_average(text: str) -> bool:
    return _says(rf"{_TOTALS}|{_AVERAGES}|^{_ALL}$", text)


def is_only_a_label(text: str) -> bool:
    return _says(rf"^({_TOTALS}|{_AVERAGES}|{_ALL})$", text.rstrip(":"))


def ends_in_total(text: str) -> bool:
    """As "North total" does, and "Total knee replacement" does not."""
    return _says(rf"({_TOTALS}|^{_ALL})$", text)


def groups_of_countries(cells: Cells) -> dict[int, str]:
    """The rows that name such a group, in a column that mostly names single countries."""
    if not cells.text or not _FEWEST_COUNTRIES <= len(cells.text.shapes[0]) <= _MOST_COUNTRIES:
        return {}
    if cells.text.height > 5_000 and not cells.text.repeats:
        return {}
    names, codes = cells.text.distinct
    groups = [n for n, name in enumerate(names) if _PARTS_OF_THE_WORLD.fullmatch(name[:_LONGEST])]
    if not 3 <= len(groups) < len(names) / 3:
        return {}
    return {at: names[codes[at]] for at in np.flatnonzero(np.isin(codes, groups)).tolist()}


def names_workings(text: str) -> bool:
    return text.endswith("=") or _says(f"^({_WORKINGS}):?$", text)


def summary_labels(columns: Iterable[Cells]) -> dict[int, str]:
    """The rows that carry a word such as Total or Mean, with that cell's text."""
    labels: dict[int, str] = {}
    for text in (cells.text for cells in columns if cells.text):
        import pyarrow.compute as pc

        shapes, codes = text.shapes
        pattern = rf"(^|[^\pL])({_ANY})([^\pL]|$)"
        found = pc.match_substring_regex(to_strings(shapes), pattern, ignore_case=True)
        is_label = to_numpy(found.cast("uint8"), np.uint8).astype(bool)
        is_label &= np.fromiter(map(len, shapes), int) <= _LONGEST
        # What nearly every row says sets none apart.
        is_label &= np.bincount(codes, minlength=len(shapes)) < max(0.7 * len(codes), 3)
        labels |= {at: text.at(at) for at in np.flatnonzero(is_label[codes]).tolist()}
    return dict(sorted(labels.items()))
