"""The lower half of the Calculator, which follows `models.linear.forecast` from the reported fit.

Its formulas use these labels from the upper half: checks, level, runs and weight.
"""

from __future__ import annotations

from reportgen.document.workbook import Area, Formula, Style, Value
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.linear.solution import DEPENDENCE_SLACK
from reportgen.topics.results import Reported
from reportgen.words import column_letter
from reportgen.workbook.data import model_codings
from reportgen.workbook.numbers import figure_style
from reportgen.workbook.page import NUMBER, TEXT, Header, Page
from reportgen.workbook.terms import Operands

INVALID = "needs a value"
_MATRIX = 5
_ELEMENT = Style(number="0.000E+00;-0.000E+00;0", align="right")


def add_steps(page: Page, item: Reported, operands: Operands) -> None:
    analysis, final, solution = item.analysis, item.analysis.final, item.analysis.solution
    page.heading("How it is worked out")
    page.headers(
        [Header("Step", "On the fitted scale.", align="left"), Header("Value", "Do not edit.")]
    )

    def add(label: str, title: str, value: float | str, size: float = 0) -> None:
        """`size` is about how large a formula's result will be."""
        size = value if isinstance(value, float) else size
        page.label(label, 1)
        page.add(
            [title, Formula(value) if isinstance(value, str) else value],
            [TEXT, figure_style(size) if size else NUMBER],
        )

    tests = [f'COUNTIF({{checks}},"{INVALID}")=0', "ISNUMBER({estimate})"]
    if solution.dependences:
        tests.append(f"SUM({{obeyed}})={len(solution.dependences)}")
    add("ready", "The values can be used", f"AND({','.join(tests)})")
    centre = "Mean of the response" if final.constant else "Starting point"
    add("centre", centre, float(solution.means[-1]))
    estimate = "{centre}+SUMPRODUCT({slopes},{deviations})" if final.names else "{centre}"
    add("estimate", "Estimate", estimate, solution.sizes[-1])
    add("leverage", "Leverage", "SUMSQ({basis})" if final.names else "0", 1 / solution.weight)
    highest = ("Highest fitted leverage", solution.most_leverage)
    usual = ("Three times the mean leverage", 3 * len(final.names) / solution.weight)
    add("most_leverage", *item.screen.choose(highest, usual))
    variance = "{leverage}"
    if analysis.forecasting.spread is not None:
        add("variance", "Its robust counterpart", "SUMSQ({robust})", 1 / solution.weight)
        variance = "{variance}"
    add("s", "Std. Error of the Estimate", final.s)
    add("df", "Degrees of freedom", analysis.forecasting.df)
    add("t", "Critical t", "TINV(1-{level}/100,{df})", 2)
    own, spread = (
        "1/({runs}*{weight})" if analysis.spec.weights else "1/{runs}",
        solution.spreads[-1],
    )
    add("mean_margin", "Margin for the mean", f"{{t}}*{{s}}*SQRT({variance})", spread)
    add("margin", "Margin for future cases", f"{{t}}*{{s}}*SQRT({variance}+{own})", spread)
    for coding in model_codings(analysis):
        for step, function in enumerate(coding.piece.functions):
            if function == "center":
                label = operands.centre(coding, step).strip("{}")
                add(label, f"Centre in {coding.piece.name}", coding.centres[step])
    if final.names:
        _add_terms(page, analysis, operands)
    if solution.dependences:
        _add_dependences(page, analysis, operands)


def _matrices(analysis: LinearAnalysis) -> dict[str, tuple[list[Header], list[list[float]]]]:
    """By label, the columns that the deviations are multiplied by."""
    solution, spread, constant = (
        analysis.solution,
        analysis.forecasting.spread,
        analysis.final.constant,
    )
    note = "A column of T, where TT′ is the inverse of X′WX for the centred predictors."
    roots = {"basis": ("T", note, solution.root)}
    if spread is not None:
        note = "A column of R, where s²RR′ is the robust covariance for the centred predictors."
        roots["robust"] = ("R", note, solution.root @ spread)
    found = {
        label: ([Header(f"{letter}{j + 1}", note, 13) for j in range(len(root))], root.T.tolist())
        for label, (letter, note, root) in roots.items()
    }
    note = "How a column that was dropped from the fit follows from the others."
    for at, own in enumerate(solution.dependences):
        header = Header(analysis.design.columns[own.column].name, note, 13)
        slopes = own.slopes.tolist()
        found[f"implied{at}"] = [header], [[0.0, *slopes] if constant else slopes]
    return found


def _add_terms(page: Page, analysis: LinearAnalysis, operands: Operands) -> None:
    final, solution, matrices = analysis.final, analysis.solution, _matrices(analysis)
    columns = [column for _, own in matrices.values() for column in own]
    page.gap()
    page.headers(
        [
            Header("Term", "A column of the model.", align="left"),
            Header("Value", "The column at the typed values."),
            Header("Mean", "The column's mean in the fit; zero with no constant."),
            Header("Deviation", "The value less the mean."),
            Header("Slope", "The reported coefficient."),
            *(header for headers, _ in matrices.values() for header in headers),
        ]
    )
    top, bottom, elements = page.at, page.at + len(final.names) - 1, [_ELEMENT] * len(columns)
    for at, own in enumerate(final.coefficients):
        j, deviation = at - final.constant, Formula(f"B{page.at + 1}-C{page.at + 1}")
        values: list[Value] = [1, 0, deviation, None]
        if own.predictor:
            value = Formula(operands.product(own.predictor.parts))
            values = [value, solution.means[j], deviation, own.b]
        shown = figure_style(solution.sizes[j] if own.predictor else 1)
        page.add(
            [own.term, *values, *(column[at] for column in columns)],
            [TEXT, shown, shown, shown, figure_style(own.b), *elements],
        )
    page.labels["deviations"] = Area(top, 3, bottom, 3)
    page.labels["slopes"] = Area(top, 4, bottom, 4)
    left = _MATRIX
    for label, (headers, _) in matrices.items():
        page.labels[label] = Area(page.at, left, page.at, left + len(headers) - 1)
        left += len(headers)
    letters = map(column_letter, range(_MATRIX, left))
    sums = [Formula(f"SUMPRODUCT({{deviations}},{c}{top + 1}:{c}{bottom + 1})") for c in letters]
    page.add(["Deviations × column", *[None] * 4, *sums], [TEXT] * _MATRIX + elements)


def _add_dependences(page: Page, analysis: LinearAnalysis, operands: Operands) -> None:
    """Where they break, as in a combination of levels with no rows, there is no one estimate."""
    dependences = analysis.solution.dependences
    page.gap()
    page.headers(
        [
            Header("Dropped column", "In the data, it follows from the others.", align="left"),
            Header("Value", "The column at the typed values."),
            Header("Implied", "What the other columns imply for it."),
            Header("Agrees", "1 if they agree. If not, the data cannot support a prediction."),
        ]
    )
    page.labels["obeyed"] = Area(page.at, 3, page.at + len(dependences) - 1, 3)
    for at, (j, mean, size, _) in enumerate(dependences):
        column, own, implied = analysis.design.columns[j], f"B{page.at + 1}", f"C{page.at + 1}"
        formulas = (
            operands.product(column.parts),
            f"{mean!r}+{{implied{at}}}",
            f"IFERROR(IF(ABS({own}-{implied})>{DEPENDENCE_SLACK:f}*(ABS({own})+{size!r}),0,1),0)",
        )
        page.add([column.name, *map(Formula, formulas)], [TEXT, NUMBER, NUMBER, NUMBER])
