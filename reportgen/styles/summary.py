"""The summary style: the answer for a stakeholder, without jargon."""

from __future__ import annotations

from reportgen.document.model import Bullets, Figure, Paragraph, Section
from reportgen.document.text import bold
from reportgen.models.study import Account
from reportgen.styles.parts import Parts, section, shortened
from reportgen.styles.preparation import definitions, on_page_one
from reportgen.styles.questions import Answer
from reportgen.topics import findings
from reportgen.topics.checks.overview import is_weak, meanings
from reportgen.topics.coefficients import beta_figure
from reportgen.topics.comparison import errors_of_several
from reportgen.topics.fit import fit_figure
from reportgen.topics.naming import glossary, noun
from reportgen.topics.phrases import STEPPING_CAVEAT
from reportgen.topics.results import MOST_ALARMS, Reported, Results
from reportgen.topics.rows import rows_in_brief
from reportgen.topics.validation import validation_in_brief
from reportgen.words import agree, joined, quoted, series

MOST_SUMMARIZED = 5
# What one page holds once it is fitted, and what its parts take, in letters of running text.
_PAGE, _TABLE, _ROW, _CHART = 4_900, 520, 110, 1_750


def _trust(item: Reported) -> str:
    outcomes = {
        "ok": "passed",
        "caution": "gave reason for caution",
        "problem": "found a problem",
        "untestable": "could not be made",
    }
    counts = (
        f"{n} {outcome}"
        for verdict, outcome in outcomes.items()
        if (n := len(item.graded(verdict)))
    )
    tally = f"Of {len(item.checks)} standard checks, {series(counts)}."
    if len(item.graded("ok")) == len(item.checks):
        tally = f"The model passed all {len(item.checks)} standard checks."
    if is_weak(item.analysis):
        tally += " With so few rows, they would catch only a gross fault."
    told = item.alarming[:MOST_ALARMS]
    doubts = [check for check in item.graded("problem", "caution") if check not in told]
    return joined(tally, *(c.sentences[0] for c in doubts[:2]))


def limits_of(parts: Parts) -> list[str]:
    design = parts.analysis.design
    return [
        _trust(parts.item),
        rows_in_brief(len(design.used), design.left_out) if design.left_out else "",
        *parts.caveats(3),
        f"The results describe {noun(parts.analysis)} like these, and may not hold for other "
        "times, places or ranges.",
    ]


def summary_sections(parts: Parts) -> list[Section]:
    """One table and one chart. The chart gives way if it would start a second page."""
    analysis, answer = parts.item.linear, Answer(parts)
    limits = [*validation_in_brief(analysis), *limits_of(parts)]
    opening = [
        Paragraph(parts.item.finding, "lead"),
        glossary(analysis),
        on_page_one(parts),
        parts.alarm(plain_words=True),
    ]
    made = definitions([parts.item], 4) if parts.is_alone and not on_page_one(parts) else None
    table, figure = answer.table or parts.tables.get("effects"), answer.figure
    texts = [block.text for block in (*opening, opening[0], made) if isinstance(block, Paragraph)]
    used = sum(map(len, parts.screen([*texts, *filter(None, limits)])))
    used += _TABLE + _ROW * len(table.excerpt or range(len(table))) if table else 0
    has_other_answer = analysis.predictions is not None
    if not figure and used + _CHART < _PAGE and not has_other_answer:
        line = (
            parts.screen(fit_figure(analysis, parts.cloud, 50)) if analysis.lone_predictor else None
        )
        figure = (
            line or answer.curves(turning_only=True) or beta_figure(analysis, 6, plain_words=True)
        )
    return [
        section("The answer", *opening, findings.facts(analysis), table, figure),
        section("How far to trust it", shortened(filter(None, limits), 8), made),
    ]


def summary_of_several(
    results: Results, alarm: Paragraph | None, figure: Figure | None
) -> list[Section]:
    study, last = results.study, results.analyses[-1]
    said = [
        joined(bold(f"{item.name}:"), item.finding, meanings(item.graded("problem")[:1]))
        for item in results.analyses[:MOST_SUMMARIZED]
    ]
    if more := len(results.analyses[MOST_SUMMARIZED:]):
        said.append(f"There {agree(more, 'is', 'are')} {more:,} more.")
    effects = None if study.is_grouped else last.tables.get("effects")
    accounts = study.accounts or [
        Account("", len(a.design.used), a.design.left_out) for a in study.analyses
    ]
    limits = []
    if effects is None:
        limits.append(
            "These are associations in the rows analysed; they do not show what causes what."
        )
    if study.failures:
        limits.append(
            f"No model could be fitted for {quoted((f.group for f in study.failures), 4)}."
        )
    limits += [rows_in_brief(used, left_out) for _, used, left_out in accounts][:3]
    limits.append(errors_of_several(study.analyses))
    limits += [notice.text for notice in results.notices if notice.warning]
    if any(spec.stepped for spec in study.specs):
        limits.append(STEPPING_CAVEAT)
    return [
        section("The answer", alarm, Bullets(said), figure),
        section(f"In detail: {last.name}", effects),
        section("Keep in mind", shortened(limits, 6), definitions(results.analyses, 4)),
    ]
