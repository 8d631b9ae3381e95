"""All the checks together: their verdicts, their meaning, and the tests behind them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from reportgen.document.formats import DECIMAL, INTEGER, TEXT, VERDICT, P
from reportgen.document.model import Figure, Highlight, Table
from reportgen.messages import Message
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.records import Test
from reportgen.models.study import Regression
from reportgen.topics.checks import (
    collinearity,
    independence,
    influence,
    linearity,
    normality,
    outliers,
    spread,
)
from reportgen.topics.cloud import Cloud
from reportgen.topics.columns import Field, table
from reportgen.topics.phrases import level
from reportgen.words import count, joined, series

# Each has a NAME, a `wording` and its `figures`.
_TOPICS: dict[str, Any] = {
    "linearity": linearity,
    "independence": independence,
    "normality": normality,
    "equal_variance": spread,
    "collinearity": collinearity,
    "outliers": outliers,
    "influence": influence,
}
_BY_TEST = ("linearity", "independence", "normality", "equal_variance", "calibration")
_WEAK_BELOW = 30
_OPENINGS = {
    "problem": "There is a problem with",
    "caution": "Take care over",
    "untestable": "There was no way to test",
}


class Check(NamedTuple):
    key: str
    name: str
    verdict: str
    evidence: str
    sentences: tuple[str, ...]
    advice: Message | None = None
    overturns: bool = False

    @property
    def meaning(self) -> str:
        return joined(*self.sentences)

    @property
    def in_full(self) -> str:
        if self.verdict == "untestable":
            return self.evidence
        return joined(self.evidence, self.meaning)


class _Checks(NamedTuple):
    """Those of one kind of model."""

    topics: dict[str, Any]
    why_untestable: Callable[[Any, str], str]
    is_weak: Callable[[Any], bool]


def _own(analysis: Regression) -> _Checks:
    if isinstance(analysis, LinearAnalysis):
        return _Checks(_TOPICS, _why_untestable, lambda own: own.diagnosis.df < _WEAK_BELOW)
    from reportgen.topics.logistic import checks as logistic

    return _Checks(logistic.TOPICS, logistic.why_untestable, logistic.is_weak)


def checks_of(analysis: Regression) -> list[Check]:
    checks = []
    for key, verdict in analysis.verdicts.items():
        topic = _own(analysis).topics[key]
        if verdict == "untestable":
            words: Any = (
                _own(analysis).why_untestable(analysis, key),
                ("This could not be checked.",),
            )
        else:
            evidence, fine, *fault = topic.wording(analysis)
            if is_weak(analysis) and key in _BY_TEST:
                fine += " With so few rows, the test would catch only a gross fault."
            words = (evidence, (fine,)) if verdict == "ok" else (evidence, *fault)
        checks.append(Check(key, topic.NAME, verdict, *words))
    return checks


def is_weak(analysis: Regression) -> bool:
    """Whether a test of the residuals has little power."""
    return _own(analysis).is_weak(analysis)


def _why_untestable(analysis: LinearAnalysis, key: str) -> str:
    if not analysis.final.k and key in ("linearity", "equal_variance", "collinearity", "influence"):
        return "The model has no predictors."
    if key == "independence" and analysis.frequencies is not None:
        return "The rows are weighted by frequency, and the cases within a row have no order."
    if analysis.diagnosis.perfect:
        return "The fit is perfect, so there are no residuals to examine."
    if key in ("linearity", "equal_variance") and analysis.diagnosis.df > 2:
        return "The predictors take too few different values for a test."
    return "There are too few rows, or too little variety in the residuals, for a test."


def figures_for(check: Check, analysis: Regression, cloud: Cloud) -> list[Figure]:
    """A perfect fit has no residuals to draw."""
    if (
        isinstance(analysis, LinearAnalysis)
        and analysis.final.perfect
        and check.key != "collinearity"
    ):
        return []
    return list(_own(analysis).topics[check.key].figures(analysis, cloud))


def meanings(checks: Iterable[Check]) -> str:
    """What the checks mean, without saying any sentence twice."""
    return joined(*dict.fromkeys(text for check in checks for text in check.sentences))


def checks_reading(analysis: Regression) -> str:
    names = {
        opening: [
            _own(analysis).topics[key].NAME.lower()
            for key, own in analysis.verdicts.items()
            if own == verdict
        ]
        for verdict, opening in _OPENINGS.items()
    }
    said = joined(*(f"{opening} {series(own)}." for opening, own in names.items() if own))
    weak = "With so few rows, the checks have little power." if is_weak(analysis) else ""
    return joined(said or "None of the checks found cause for concern.", weak)


def _checks(analysis: Regression) -> Table:
    rules = [Highlight("is", "problem", "problem", ""), Highlight("is", "caution", "caution", "")]
    fields = [
        Field("check", "Key", TEXT, "The check's name in report.json.", of="key", printed=False),
        Field("name", "Check", TEXT, "The assumption that was checked.", stub=True),
        Field("verdict", "Verdict", VERDICT, "A problem needs both strong evidence and a departure "
              "large enough to matter; a caution has less of either.", highlights=rules),
        Field("evidence", "Evidence", TEXT, "The test and its result."),
        Field("meaning", "What It Means", TEXT, "What follows for the conclusions."),
        Field("advice", "What to Try", TEXT, "A next step, with the options that take it.",
              of=lambda check: (check.advice and check.advice.typed) or None),
    ]  # fmt: skip
    title, reading = "Checks of the Assumptions", checks_reading(analysis)
    return table(title, checks_of(analysis), fields, reading, sheet="Checks")


class _Row(NamedTuple):
    key: str
    name: str
    hypothesis: str
    test: Test


def _tests(analysis: LinearAnalysis) -> Table | None:
    found, alpha, rows = analysis.diagnosis, analysis.spec.alpha, []
    if test := found.reset:
        rows.append(_Row("reset", "Ramsey RESET F", "The fit's square and cube add nothing", test))
    if test := found.normality:
        is_small = test.statistic == "W"
        names = (
            ("shapiro_wilk", "Shapiro-Wilk W") if is_small else ("jarque_bera", "Jarque-Bera χ²")
        )
        rows.append(_Row(*names, "The residuals are normal", test))
    if tests := found.spread:
        rows += [
            _Row("breusch_pagan", "Breusch-Pagan χ² (Koenker)",
                 "The spread is unrelated to the predictors", tests[0]),
            _Row("spread_by_fit", "Breusch-Pagan χ² on the fit",
                 "The spread is unrelated to the predicted value", tests[1]),
        ]  # fmt: skip
    if not rows:
        return None
    fields = [
        Field("test", "Key", TEXT, "The test's name in report.json.", of="key", printed=False),
        Field("name", "Test", TEXT, "The test and its statistic.", stub=True),
        Field("hypothesis", "Null Hypothesis", TEXT, "What a small p speaks against."),
        Field("value", "Statistic", DECIMAL, "The value of the test statistic.", of="test.value"),
        Field("df1", "df1", INTEGER, "Degrees of freedom.", of=lambda row: (*row.test.df, None)[0]),
        Field("df2", "df2", INTEGER, "Residual degrees of freedom, for an F test.",
              of=lambda row: (*row.test.df, None, None)[1]),
        Field("p", "Sig.", P, "The chance of so extreme a statistic if the null hypothesis held.",
              of="test.p"),
    ]  # fmt: skip
    reading = (
        f"{sum(row.test.p < alpha for row in rows)} of {count(len(rows), 'test')} had p below "
        f"{level(alpha)}. The verdicts also weigh the size of each departure."
    )
    return table("Tests of the Residuals", rows, fields, reading, alpha=alpha, sheet="Tests")


SHARED_TABLES = {"checks": _checks}
TABLES = {**SHARED_TABLES, "tests": _tests}
