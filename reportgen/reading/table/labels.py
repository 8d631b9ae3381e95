"""Words that suggest a summary row. They only add to what a row's figures show."""

import re
from collections.abc import Iterable

import numpy as np

from reportgen.reading.arrow import to_numpy, to_strings
from reportgen.reading.cells import Cells

_TOTALS = (
    r"σ|(sub|grand)?[- ]?totals?|totale|totaal|totalt|totaux|sum|summe|summa|gesamt\w*|"
    r"zwischensumme|insgesamt|somme|suma|soma|razem|ogółem|celkem|yhteensä|összesen|toplam|jumlah|"
    r"итого|всего|合计|合計|总计|總計|小计|小計|합계|소계|전국|overall|nationwide|world|both sexes"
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
_ALL = r"all( \w+s| people)?"
_ANY = f"{_TOTALS}|{_AVERAGES}|{_OTHERS}|^all"
_LONGEST = 80


def _says(words: str, text: str) -> bool:
    return bool(re.search(rf"\b({words})\b", text.replace("_", " "), re.IGNORECASE))


def names_a_summary(text: str) -> bool:
    return len(text) <= _LONGEST and _says(_ANY, text)


def names_a_total_or_average(text: str) -> bool:
    return _says(rf"{_TOTALS}|{_AVERAGES}|^{_ALL}$", text)


def is_just_a_total(text: str) -> bool:
    """Whether the label says nothing else, unlike "Total knee replacement"."""
    return _says(rf"^({_TOTALS}|{_ALL})$", text)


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
        labels |= {at: text.at(at) for at in np.flatnonzero(is_label[codes]).tolist()}
    return dict(sorted(labels.items()))
