"""The Recompute sheet: the final model derived from Data by formulas, beside the report."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from reportgen.document.workbook import Area, Formula, Shading, Sheet, Style, Value
from reportgen.workbook import comparisons
from reportgen.workbook.comparisons import Comparison
from reportgen.workbook.data import model_codings
from reportgen.workbook.numbers import DIFFERENCE, figure_style
from reportgen.workbook.page import (
    CENTRED,
    REVIEW_NOTE,
    TEXT,
    Header,
    Page,
    width_for,
)
from reportgen.workbook.precision import Precision, precision_of
from reportgen.workbook.workings import (
    ENABLE_EDITING,
    FAIL,
    PASS,
    Workings,
    shade_marks,
    workings_sheet,
)

NOT_RECOMPUTED = "Not recomputed"
VERDICT = Style("result", align="center")
_COUNT = Style(number="#,##0", align="right")
_CONTROL_TOTALS = (
    "Control totals catch a change that is too small to move the fit. The checksum adds "
    "logarithms, so that a small value counts as much as a large one."
)
_RECOMPUTED, _MARK = 3, 6
_HEADERS = (
    Header("Subject", "The term, column or source that the figure belongs to.", 16, "left"),
    Header("Figure", "What is compared, or the level whose rows are counted.", 25, "left"),
    Header("Reported", "The figure in the report, stored at full precision.", 19),
    Header("Recomputed", "Computed by this spreadsheet from the data.", 19),
    Header("Difference", "Recomputed less reported.", 13),
    Header("Allowed", "The largest difference that rounding can explain.", 13),
    Header("Check", "A blank or an error never passes.", 8, "center"),
    Header("Review", REVIEW_NOTE, 14, "left"),
)


class Recomputed(NamedTuple):
    """`verdict` refers to the cell that is TRUE when every figure agrees."""

    figures: Sheet
    rows: Sheet
    verdict: str


def shade_verdict(page: Page, cell: Area) -> None:
    """With its label: LibreOffice prints 1 for a TRUE that nothing to its left has asked for."""
    area, value = cell._replace(left=0), cell.absolute
    page.sheet.shadings += [
        Shading(area, f"{value}=TRUE", "ok"),
        Shading(area, f"AND(ISLOGICAL({value}),{value}=FALSE)", "problem"),
    ]


def _start(name: str, owner: str) -> Page:
    page = Page(name, "live")
    page.say(f"Recompute: {owner}" if owner else "Recompute", "title")
    return page


def refusal(name: str, owner: str, reason: str) -> Sheet:
    page = _start(name, owner)
    page.need(0, 22)
    page.need(1, 70)
    page.flow([NOT_RECOMPUTED, reason], [Style("label", shade="untestable"), Style("text")])
    page.gap()
    page.say(
        "This is a limit of the workbook, and no sign of a fault in the figures. The command "
        "reportgen verify repeats the run, and says whether the data or the figures have changed."
    )
    return page.finish()


def recompute(name: str, owner: str, workings: Workings) -> Recomputed:
    page, precision = _start(name, owner), precision_of(workings.analysis)
    sections = {
        "The fit": list(comparisons.fit_figures(workings, precision)),
        "The coefficients": list(comparisons.coefficient_figures(workings, precision)),
        "The data": list(comparisons.data_figures(workings)),
    }
    count = sum(map(len, sections.values()))
    page.say(
        f"Your spreadsheet fits the final model again from {workings.data.name}, by way of "
        f"{workings.name}, and compares each figure with the report. It does not repeat the "
        "choice of rows or predictors, and its standard errors are the ordinary ones. "
        f"{ENABLE_EDITING}"
    )
    if not precision.has_residuals:
        page.say(
            "The fit is perfect, or nearly so, and its residuals are mostly rounding. Figures "
            "that are derived from them (standard errors, t, F, VIF, Durbin-Watson) are not "
            "compared."
        )
    verdict = Area.cell(page.at, 1)
    passed = f'COUNTIF({{marks}},"{PASS}")'
    page.flow(
        ["All agree", Formula(f"{passed}={count}"), Formula(f'{passed}&" of {count} checks pass"')],
        [Style("result"), VERDICT, Style("result")],
    )
    shade_verdict(page, verdict)
    page.gap(4)
    top = page.at
    page.headers(_HEADERS)
    page.keep_in_view(top, top)
    for title, figures in sections.items():
        if figures:
            page.say(title, "heading")
            page.say(_CONTROL_TOTALS if title == "The data" else "", "small")
            _add_comparisons(page, figures)
    page.labels["marks"] = marks = Area(top + 1, _MARK, page.at - 1, _MARK)
    shade_marks(page, marks)
    _add_solution(page, workings)
    _add_constants(page, workings, precision)
    page.resolve()
    labels = {label: area.on(name) for label, area in page.labels.items()}
    sheet = page.finish()
    sheet.landscape = False
    return Recomputed(sheet, workings_sheet(workings, labels, owner), verdict.on(name))


def _add_comparisons(page: Page, figures: Iterable[Comparison]) -> None:
    subjects: list[str] = []
    for figure in figures:
        row = page.at + 1
        if figure.label:
            page.label(figure.label, _RECOMPUTED)
        if figure.detail_label:
            page.label(figure.detail_label, 1)
        number = _COUNT if isinstance(figure.reported, int) else figure_style(figure.reported)
        is_repeat = subjects[-1:] == [figure.subject]
        mark = f'IF(COUNT(C{row}:F{row})<4,"{FAIL}",IF(ABS(E{row})<=F{row},"{PASS}","{FAIL}"))'
        values: list[Value] = [figure.subject, figure.detail, figure.reported]
        values += [Formula(figure.formula), Formula(f"D{row}-C{row}"), figure.allowed]
        styles = [Style("repeat") if is_repeat else TEXT, figure.detail_style, number, number]
        page.add([*values, Formula(mark), None], [*styles, DIFFERENCE, DIFFERENCE, CENTRED, TEXT])
        subjects.append(figure.subject)
    page.need(0, min(width_for(subjects), 36))


def _linest(workings: Workings) -> str:
    """With weights, the column √w stands in for the constant."""
    final = workings.analysis.final
    if workings.weights:
        x = workings.range("root" if final.constant else "wx0", f"wx{final.k - 1}")
        return f"LINEST({workings.range('wy')},{x},FALSE,TRUE)"
    x = workings.range("x0", f"x{final.k - 1}")
    return f"LINEST({workings.range('y')},{x},{str(final.constant).upper()},TRUE)"


def _add_solution(page: Page, workings: Workings) -> None:
    final = workings.analysis.final
    if not len(final.names):
        return
    page.heading("The least-squares solution")
    page.say(
        "One array formula. LINEST lists the predictors in reverse order, and the constant last."
        if final.k
        else "With no predictor, the constant is the mean of the response.",
        "small",
    )
    page.headers(
        [
            Header("Term", "A column of the model.", align="left"),
            Header("From", "Where the column stands.", align="left"),
            Header("B", "The coefficient."),
            Header("Std. Error", "The standard error of the coefficient."),
        ]
    )
    cells: list[Value] = [Formula("{mean_y}"), Formula(f"{{s}}/SQRT({_weight(workings)})")]
    if final.k:
        cells = [Formula(f"TRANSPOSE({_linest(workings)})", (len(final.names), 2)), None]
    for at in reversed(range(len(final.names))):
        j = at - final.constant
        key, own = "_constant" if j < 0 else str(j), final.coefficients[at]
        page.label(f"solved_b{key}", 2)
        page.label(f"solved_se{key}", 3)
        source = workings.place(f"wx{j}" if workings.weights else f"x{j}") if j >= 0 else None
        page.add(
            [own.term, source, *cells], [TEXT, TEXT, figure_style(own.b), figure_style(own.se)]
        )
        cells = [None, None]


def _weight(workings: Workings) -> str:
    return f"SUM({workings.data.range(workings.weights)})" if workings.weights else "{n}"


def _add_constants(page: Page, workings: Workings, precision: Precision) -> None:
    analysis, operands = workings.analysis, workings.operands(whole=True)
    final, design, solution = analysis.final, analysis.design, analysis.solution
    page.heading("Intermediate figures")
    page.headers([*_HEADERS[:2], Header("Value", "Used by the formulas above and on the rows.")])

    def add(label: str, subject: str, figure: str, value: Value, size: float) -> None:
        page.label(label, 2)
        page.add([subject, figure, value], [TEXT, TEXT, figure_style(size)])

    for coding in model_codings(analysis):
        for step, function in enumerate(coding.piece.functions):
            if function == "center":
                present = operands.present([(coding, None)])
                mean = Formula(
                    f"AVERAGE(IF({present},{operands.transformed(coding, step)}))", (1, 1)
                )
                label = workings.centre_label(coding, step)
                add(label, coding.piece.name, "Centre", mean, coding.centres[step])
    weighted = "Weighted " if workings.weights else ""
    for at, (key, column) in enumerate(workings.variables.items(), -1):
        if workings.has_gaps(column):
            given = f"IF({operands.present(column.parts)},{operands.product(column.parts)})"
            mean = Formula(f"AVERAGE({given})", (1, 1))
            add(
                f"fill_{key}",
                column.name,
                "Mean that fills a gap",
                mean,
                design.fills[(*final.columns, -1)[at]],
            )
        if final.constant:
            text = f"AVERAGE({workings.range(key)})"
            if workings.weights:
                weights = workings.data.range(workings.weights)
                text = f"SUMPRODUCT({weights},{workings.range(key)})/{_weight(workings)}"
            add(f"mean_{key}", column.name, f"{weighted}Mean", Formula(text), solution.means[at])
        squares = Formula(comparisons.squares_about(workings, key, f"{{mean_{key}}}"))
        size = solution.lengths[at] ** 2
        add(f"squares_{key}", column.name, f"{weighted}Sum of Squares", squares, size)
    critical = Formula(f"TINV(1-{analysis.spec.confidence!r}/100,{{df}})")
    add("critical", "Intervals", "Critical t", critical, 2)
    page.label("residual_allowance", 2)
    allowance = workings.residual_allowance(precision)
    page.add(["Each residual", "Allowed difference", allowance], [TEXT, TEXT, DIFFERENCE])
