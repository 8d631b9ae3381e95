"""The summary style: the answer for a stakeholder, without jargon."""

from __future__ import annotations

from reportgen.document.model import Bullets, Figure, Paragraph, Section
from reportgen.document.text import bold
from reportgen.models.study import Account
from reportgen.styles.parts import Parts, section, shortened
from reportgen.styles.preparation import definitions, on_page_one
from reportgen.styles.questions import Answer
from reportgen.topics import findings
from reportgen.topics.checks.overview import meanings
from reportgen.topics.coefficients import beta_figure
from reportgen.topics.comparison import errors_of_several
from reportgen.topics.fit import fit_figure
from reportgen.topics.naming import glossary
from reportgen.topics.phrases import STEPPING_CAVEAT, elsewhere
from reportgen.topics.results import Reported, Results
from reportgen.topics.rows import rows_in_brief
from reportgen.topics.validation import validation_in_brief
from reportgen.words import agree, joined, quoted

MOST_SUMMARIZED = 5
# With more words than this, a summary keeps to two pages by showing one chart.
_LETTERS_BESIDE_TWO_CHARTS = 1_300


def _trust(item: Reported) -> Bullets:
    passed, made = len(item.graded("ok")), len(item.checks) - len(item.graded("untestable"))
    tally = f"The model passed {passed} of {made} standard checks."
    if made < len(item.checks):
        tally = (
            f"Of {len(item.checks)} standard checks, {made} could be made here, and the model "
            f"passed {passed}."
        )
    doubts = item.graded("problem")[2:] + item.graded("caution")
    return shortened([*validation_in_brief(item.analysis), tally, *(c.meaning for c in doubts)], 7)


def summary_sections(parts: Parts) -> list[Section]:
    analysis, tables = parts.analysis, parts.tables
    limits = [
        rows_in_brief(len(analysis.design.used), analysis.design.left_out),
        *parts.caveats(3),
        "The results describe rows like these, and may not hold for other times, places or ranges.",
    ]
    opening = [
        Paragraph(parts.item.finding, "lead"),
        glossary(analysis),
        on_page_one(parts),
        parts.alarm(plain_words=True),
    ]
    trust, picture = _trust(parts.item), parts.screen(fit_figure(analysis, parts.cloud, 54))
    texts = [*(paragraph.text for paragraph in opening if paragraph), *trust.items, *limits]
    has_room = not picture or sum(map(len, parts.screen(texts))) < _LETTERS_BESIDE_TWO_CHARTS
    strengths = beta_figure(analysis, 6, plain_words=True) if has_room else None
    answer = Answer(parts)
    if answer.figure:
        strengths = picture = None
    if turns := None if analysis.focus else answer.curves(turning_only=True):
        strengths = turns
    made = definitions([parts.item], 4) if parts.is_alone and not on_page_one(parts) else None
    effects = None if analysis.focus else tables.get("effects")
    return [
        section("The answer", *opening, findings.facts(analysis), answer.table, answer.figure),
        section("What goes with the outcome", effects, strengths),
        section("How far to trust it", trust, picture),
        section("Keep in mind", Bullets(limits), made),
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
        said.append(f"There {agree(more, 'is', 'are')} {more:,} more. {elsewhere()}")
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
