"""Which sheets a workbook has, their names and their order."""

from __future__ import annotations

from reportgen.document.workbook import Sheet, Workbook
from reportgen.topics.results import Reported, Results
from reportgen.words import series
from reportgen.workbook.calculator import calculator_sheet
from reportgen.workbook.data import data_layout, data_sheet, data_summary
from reportgen.workbook.index import TieOut, index_sheet
from reportgen.workbook.left_out import left_out_sheet
from reportgen.workbook.page import SheetNames
from reportgen.workbook.plots import chart_sheets
from reportgen.workbook.precision import obstacle
from reportgen.workbook.recompute import recompute, refusal
from reportgen.workbook.tables import Entry, table_sheet
from reportgen.workbook.workings import Workings

# This many analyses get sheets of their own; the tables of the others are still stacked.
MOST_LIVE = 12
# A sheet, and what the index says about it.
Listed = tuple[Sheet, str]


def build_workbook(results: Results) -> Workbook:
    spec, names = results.study.spec, SheetNames()
    index_name, live = names.take("Index"), results.analyses[:MOST_LIVE]
    own: list[Listed] = []
    verdicts = []
    for number, item in enumerate(live, 1):
        sheets, verdict = _own_sheets(item, names, f" {number}" if number > 1 else "")
        own += sheets
        verdicts += [verdict] if verdict else []
    listed = _report_sheets(results, names)
    if results.screen.shows_cases:
        left_out = left_out_sheet(names.take("Left out"), results)
        charts, numbers = chart_sheets(names.take("Charts"), names.take("Chart data"), live)
        listed.append((charts, "The fit and the residuals."))
        own.append((left_out, "The rows that were not fitted, and why."))
        own.append((numbers, "The numbers behind the charts."))
    listed += own
    contents = [(sheet.name, description) for sheet, description in listed]
    tie_out = TieOut(verdicts, _caveat(results, len(verdicts)))
    index, cell = index_sheet(index_name, results, contents, tie_out)
    sheets_in_order = [index, *(sheet for sheet, _ in listed)]
    return Workbook(results.title, spec.author or "", spec.paper, sheets_in_order, {"TieOut": cell})


def _report_sheets(results: Results, names: SheetNames) -> list[Listed]:
    """A sheet that only a later analysis needs goes where that analysis would have it."""
    order: list[str] = []
    stacks: dict[str, list[Entry]] = {}
    owners = [("", results.tables), *((each.name, each.tables) for each in results.analyses)]
    for owner, tables in owners:
        place = len(order)
        for table in tables.values():
            if table.sheet:
                if table.sheet not in stacks:
                    order.insert(place, table.sheet)
                place = order.index(table.sheet) + 1
                stacks.setdefault(table.sheet, []).append(Entry(owner, table))
    listed = []
    for name in order:
        titles = list(dict.fromkeys(entry.table.title for entry in stacks[name]))
        listed.append((table_sheet(names.take(name), stacks[name]), "; ".join(titles[:8]) + "."))
    return listed


def _own_sheets(item: Reported, names: SheetNames, suffix: str) -> tuple[list[Listed], str]:
    """An analysis's sheets, and the cell that says whether they tie out, if they can."""
    analysis, owner, reason = item.analysis, item.name, obstacle(item)
    listed: list[Listed] = []
    name, verdict = names.take(f"Recompute{suffix}"), ""
    if item.screen.shows_cases:
        layout = data_layout(names.take(f"Data{suffix}"), item)
        listed.append((data_sheet(layout, item), data_summary(layout, item)))
    if reason:
        listed.append((refusal(name, owner, reason), "Why the model is not recomputed here."))
    else:
        workings = Workings(names.take(f"Workings{suffix}"), analysis, layout)
        figures, rows, verdict = recompute(name, owner, workings)
        listed.append((figures, "The final model again, by live formulas, beside the report."))
        listed.append((rows, "Each row's model columns, predicted value and residual."))
    calculator = calculator_sheet(names.take(f"Calculator{suffix}"), item)
    listed.append((calculator, "Type values, and get the prediction and its intervals."))
    return [(sheet, f"{owner}. {text}" if owner else text) for sheet, text in listed], verdict


def _caveat(results: Results, recomputed: int) -> str:
    """What TieOut does not cover."""
    analyses = results.analyses
    if recomputed == len(analyses):
        return ""
    reasons = {each.name: reason for each in analyses[:MOST_LIVE] if (reason := obstacle(each))}
    if not recomputed and len(set(reasons.values())) == 1:
        return next(iter(reasons.values()))
    parts = [f"It covers {recomputed} of the {len(analyses):,} analyses."]
    if reasons:
        parts.append(f"The Recompute sheets say why it leaves out {series(reasons, 4)}.")
    if len(analyses) > MOST_LIVE:
        parts.append(
            f"Only the first {MOST_LIVE} have data, charts and formulas here; pick others with "
            "--where."
        )
    return " ".join(parts)
