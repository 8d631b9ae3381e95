"""Which sheets a workbook has, and what each analysis adds to them."""

from __future__ import annotations

from reportgen.document.workbook import Workbook
from reportgen.topics.results import Reported, Results
from reportgen.words import series
from reportgen.workbook.calculator import add_calculator
from reportgen.workbook.data import add_data, data_layout, data_summary
from reportgen.workbook.index import TieOut, index_sheet
from reportgen.workbook.left_out import left_out_sheet
from reportgen.workbook.order import Listed, arranged
from reportgen.workbook.page import Page, SheetNames
from reportgen.workbook.plots import chart_sheets
from reportgen.workbook.precision import obstacles
from reportgen.workbook.recompute import add_recompute, add_refusal
from reportgen.workbook.tables import Entry, Places, table_sheet
from reportgen.workbook.workings import add_workings, begin_workings

# This many analyses get sheets of their own. The others share one more set, with no Calculator.
MOST_OWN = 12


def build_workbook(results: Results) -> Workbook:
    spec, book = results.study.spec, _Book(results)
    book.add_tables()
    verdicts = {}
    for number, item in enumerate(results.analyses, 1):
        if verdict := book.add_analysis(item, number):
            verdicts[item.name] = verdict
    if results.screen.shows_cases:
        book.add_cases()
    listed = arranged(book.finish(), spec.style)
    tie_out = TieOut(verdicts, _caveat(book.reasons, len(results.analyses)))
    index, cell = index_sheet(book.index_name, results, listed, tie_out)
    sheets = [index, *(entry.sheet for entry in listed)]
    return Workbook(results.title, spec.author or "", spec.paper, sheets, {"TieOut": cell})


class _Book:
    def __init__(self, results: Results) -> None:
        self.results, self.reasons, self.names = results, obstacles(results), SheetNames()
        self.index_name = self.names.take("Index")
        self.places: Places = {}
        self._listed: list[Listed] = []
        self._pages: dict[tuple[str, int], Page] = {}

    def add_tables(self) -> None:
        results, stacks = self.results, dict[str, list[Entry]]()
        owners = [("", results.tables), *((each.name, each.tables) for each in results.analyses)]
        for owner, tables in owners:
            for table in tables.values():
                if table.sheet:
                    stacks.setdefault(table.sheet, []).append(Entry(owner, table))
        for name, entries in stacks.items():
            titles = list(dict.fromkeys(entry.table.title for entry in entries))
            sheet = table_sheet(self.names.take(name), entries, self.places)
            self._listed.append(Listed(sheet, name, "; ".join(titles[:8]) + "."))

    def add_cases(self) -> None:
        take, results = self.names.take, self.results
        charts, numbers = chart_sheets(
            take("Charts"), take("Chart data"), results.analyses[:MOST_OWN]
        )
        left_out = left_out_sheet(take("Left out"), results)
        self._listed += [
            Listed(charts, "Charts", "The fit and the residuals."),
            Listed(numbers, "Chart data", "The numbers behind the charts."),
            Listed(left_out, "Left out", "The rows that were not fitted, and why."),
        ]

    def _page(self, kind: str, item: Reported, number: int, description: str) -> Page:
        """The page of this kind on which the analysis goes."""
        owner, total = item.name, len(self.results.analyses)
        suffix = f" {number}" if number > 1 else ""
        if number > MOST_OWN and total > MOST_OWN + 1:
            number, owner = MOST_OWN + 1, "The other analyses"
            suffix = f" {number} to {total}"
        if (kind, number) not in self._pages:
            page = self._pages[kind, number] = Page(self.names.take(kind + suffix))
            text = f"{owner}. {description}" if owner else description
            self._listed.append(Listed(page.sheet, kind, text, number))
        return self._pages[kind, number]

    def add_analysis(self, item: Reported, number: int) -> str:
        """Returns the cell that says whether it ties out, if it can."""
        analysis, reason = item.analysis, self.reasons.get(item.name)
        is_shared = number > MOST_OWN
        if not is_shared:
            text = "Type values, and get the prediction and its intervals."
            add_calculator(self._page("Calculator", item, number, text), item)
        if item.screen.shows_cases:
            page = self._page("Data", item, number, data_summary(item, is_shared))
            layout = data_layout(page, item, is_shared)
            add_data(page, layout, item)
        if reason:
            text = "Why the model is not recomputed here."
            add_refusal(self._page("Recompute", item, number, text), item.name, reason)
            return ""
        text = "Each row's model columns, predicted value and residual."
        rows = self._page("Workings", item, number, text)
        text = "The final model again, by live formulas, beside the report."
        figures = self._page("Recompute", item, number, text)
        workings = begin_workings(rows, analysis, layout)
        labels = add_recompute(figures, workings, self.places, is_shared, {})
        add_workings(rows, workings, labels, self.places[item.name]["cases"], is_shared)
        return labels["verdict"]

    def finish(self) -> list[Listed]:
        for (kind, _), page in self._pages.items():
            page.finish().landscape &= kind != "Recompute"
        return self._listed


def _caveat(reasons: dict[str, str], analyses: int) -> str:
    """What TieOut does not cover."""
    if not reasons:
        return ""
    if len(reasons) == analyses and len(set(reasons.values())) == 1:
        return next(iter(reasons.values()))
    return (
        f"It covers {analyses - len(reasons):,} of the {analyses:,} analyses. The Recompute "
        f"sheets say why it leaves out {series(reasons, 4)}."
    )
