"""The sheet that accounts for each row that was not used."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from reportgen.arrays import Ints
from reportgen.document.workbook import Area, Sheet, Style, Value
from reportgen.topics.results import Results
from reportgen.words import count, runs_of
from reportgen.workbook.page import REVIEW_NOTE, ROW, TEXT, Header, Page, width_for

# The most lines that the sheet gives to rows, and then to runs of rows.
_MOST_LINES = 5_000
_COUNT = Style(number="#,##0", align="right")


class _Reason(NamedTuple):
    """`rows` is None for a group that could not be fitted, of which only the size is known."""

    owner: str
    text: str
    size: int
    rows: Ints | None


def _reasons(results: Results) -> list[_Reason]:
    study = results.study
    lists = [("All groups", study.ungrouped)]
    lists += [(each.name, each.analysis.design.left_out) for each in results.analyses]
    found = [
        _Reason(name, why, len(rows), rows)
        for name, its in lists
        for code, why, rows in its
        if code != "held_out"
    ]
    found += [
        _Reason(f.group, f"Not fitted. {f.reason.text}", f.rows, None) for f in study.failures
    ]
    return [reason for reason in found if reason.size]


def left_out_sheet(name: str, results: Results) -> Sheet:
    page, reasons, spec = Page(name), _reasons(results), results.study.spec
    page.say("Rows left out", "title")
    if any(len(analysis.design.held_out) for analysis in results.study.analyses):
        page.say("The rows that were kept for the test are on Predictions, and not here.")
    if not reasons:
        page.say("No row was left out.")
        page.sheet.hidden = spec.style in ("summary", "audit")
        return page.finish()
    total = sum(reason.size for reason in reasons)
    is_shared = results.is_several
    reading = "Each row that was not fitted, under the first reason that applied to it."
    if not is_shared:
        reading = f"{count(total, 'row')} not fitted, each under the first reason that applied."
    size = Header("Rows", "The number of rows.", 12)
    lines: Iterator[tuple[_Reason, list[Value]]]
    if total > _MOST_LINES:
        reading += " Neighbouring rows with the same reason share a line."
        note = "row of the run, as numbered in the source file."
        headers = [
            Header(f"{end} row", f"The {end.lower()} {note}", 11, "center")
            for end in ("First", "Last")
        ]
        headers, styles = [*headers, size], [ROW, ROW, _COUNT]
        lines = _run_lines(
            reasons, None if spec.all_cases else max(_MOST_LINES // len(reasons), 20)
        )
    else:
        headers = [Header("Sheet row", "The row's number in the source file.", 11, "center")]
        styles, lines = [ROW], _row_lines(reasons)
    page.say(reading)
    page.gap(4)
    owners = [reason.owner for reason in reasons]
    before = [Header("Analysis", "The analysis or group.", width_for(owners), "left")] * is_shared
    after = [
        Header(
            "Reason", "Why it was not fitted.", 10 + width_for([r.text for r in reasons]), "left"
        ),
        Header("Review", REVIEW_NOTE, 18, "left"),
    ]
    top = page.at
    page.headers([*before, *headers, *after])
    styles = [*[TEXT] * is_shared, *styles, TEXT, TEXT]
    for reason, cells in lines:
        page.add([*[reason.owner] * is_shared, *cells, reason.text, None], styles)
    page.keep_in_view(top, top)
    page.sheet.filtered = Area(top, 0, page.at - 1, len(styles) - 1)
    return page.finish()


def _row_lines(reasons: list[_Reason]) -> Iterator[tuple[_Reason, list[Value]]]:
    """By analysis, and within it by row."""
    places = {owner: at for at, owner in enumerate(dict.fromkeys(r.owner for r in reasons))}
    listed = [(row, r) for r in reasons if r.rows is not None for row in r.rows.tolist()]
    for row, reason in sorted(listed, key=lambda pair: (places[pair[1].owner], pair[0])):
        yield reason, [row]
    for reason in reasons:
        if reason.rows is None:
            yield reason, [f"all {reason.size:,}"]


def _run_lines(reasons: list[_Reason], most: int | None) -> Iterator[tuple[_Reason, list[Value]]]:
    """At most `most` runs for each reason, and then one line for the rest."""
    for reason in reasons:
        if reason.rows is None:
            yield reason, [None, None, reason.size]
            continue
        starts, stops = runs_of(reason.rows)
        firsts, lasts = reason.rows[starts], reason.rows[stops - 1]
        for first, last in zip(firsts[:most].tolist(), lasts[:most].tolist(), strict=True):
            yield reason, [first, last, last - first + 1]
        if most and len(firsts) > most:
            rest = int((lasts[most:] - firsts[most:] + 1).sum())
            text = f"{reason.text} (scattered between these rows)"
            yield reason._replace(text=text), [int(firsts[most]), int(lasts[-1]), rest]
