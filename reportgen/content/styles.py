"""The four styles, each a choice and order of sections."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.analysis.study import Account
from reportgen.content import model_figures
from reportgen.content.apa import apa, with_callouts
from reportgen.content.assignment import assignment_sections
from reportgen.content.audit import audit_sections, sign_off
from reportgen.content.comparison import comparison_figure
from reportgen.content.data_tables import rows_sentence
from reportgen.content.phrases import STEPPING_CAVEAT, elsewhere
from reportgen.content.results import Results
from reportgen.content.sections import (
    Sections,
    meanings,
    own_text,
    section,
    shortened,
    source_fields,
)
from reportgen.content.worked import worked_calculation
from reportgen.data.dataset import LeftOut
from reportgen.document.model import Bullets, Contents, Figure, Paragraph, Report, Section, Table
from reportgen.document.text import bold
from reportgen.errors import RequestError
from reportgen.names import tidy
from reportgen.words import agree, quoted

# Past the first, each group gets a short section; past the second, only a row in the comparison.
MOST_IN_FULL = 6
MOST_IN_BRIEF = 30
MOST_SUMMARIZED = 5
# With more words than this, a summary keeps to two pages by showing one chart.
_LETTERS_BESIDE_TWO_CHARTS = 1_300
_LOGO_PIXELS = (900, 300)


def _full(parts: Sections) -> list[Section]:
    return [
        parts.overview(),
        parts.data(),
        parts.model(),
        *parts.assumptions(),
        parts.validation(),
        parts.predictions(),
    ]


def _rows_in_brief(used: int, left_out: Sequence[LeftOut]) -> str:
    reasons = [f"{reason} ({len(rows):,})." for _, reason, rows in left_out]
    return " ".join(
        [rows_sentence(used, left_out, "read"), *(reasons if len(reasons) <= 3 else [])]
    )


def _summary(parts: Sections) -> list[Section]:
    analysis, tables, tested = parts.analysis, parts.tables, parts.test_of_period()
    asked = (analysis.spec.at or analysis.spec.predict) and not tested
    outlook = [tables[key].reading for key in ("predictions", "prediction_total") if key in tables]
    limits = [
        _rows_in_brief(len(analysis.design.used), analysis.design.left_out),
        *parts.caveats(3),
    ]
    limits.append(
        "The results describe rows like these, and may not hold for other times, places or ranges."
    )
    lead, alarm, trust = (
        Paragraph(parts.item.finding, "lead"),
        parts.alarm(),
        shortened(parts.trust(), 7),
    )
    texts = [
        *(paragraph.text for paragraph in (lead, alarm, tested) if paragraph),
        *trust.items,
        *limits,
    ]
    has_room = sum(map(len, texts)) < _LETTERS_BESIDE_TWO_CHARTS or analysis.spec.no_data
    strengths = model_figures.beta_figure(analysis, 6, plain_words=True) if has_room else None
    return [
        section("The answer", lead, alarm, tested, parts.facts()),
        section("What goes with the outcome", tables.get("effects"), strengths),
        section("Outlook", Bullets(outlook if asked else [])),
        section(
            "How far to trust it",
            trust,
            model_figures.fit_figure(parts.cloud, 54),
        ),
        section("Keep in mind", Bullets(limits)),
    ]


_STYLES: dict[str, Callable[[Sections], list[Section]]] = {
    "full": _full,
    "summary": _summary,
    "assignment": assignment_sections,
    "audit": audit_sections,
}


def _several(results: Results) -> list[Section]:
    """The comparison, then each analysis under its own name."""
    study, items, style = results.study, results.analyses, results.study.spec.style
    everyone = [Sections(study, item, alone=False) for item in items[:MOST_IN_BRIEF]]
    troubled = [i.name for i in items if "problem" in i.analysis.diagnosis.verdicts.values()]
    alarm = (
        Paragraph(
            f"Read this with care: the checks found a problem in {quoted(troubled, 4)}.", "warning"
        )
        if troubled
        else None
    )
    figure = comparison_figure(study, items) if study.is_grouped else None
    if style == "summary":
        return _several_in_brief(results, everyone, alarm, figure)
    first, *others = (apa(t) if style == "assignment" else t for t in results.tables.values())
    notices = shortened((notice.text for notice in study.notices), 40)
    sections = [section("Comparison", alarm, first, figure, *others, notices)]
    if len(items) > MOST_IN_BRIEF:
        note = f"With more than {MOST_IN_BRIEF} analyses, none has a section of its own. "
        return [*sections, section("", Paragraph(note + elsewhere("every table of each")))]
    for parts in everyone:
        if len(items) > MOST_IN_FULL and style != "audit":
            sections.append(parts.brief())
        else:
            opening, *rest = (own for own in _STYLES[style](parts) if own.blocks)
            sections += [
                replace(opening, title=parts.item.name),
                *(replace(s, level=2) for s in rest),
            ]
    return sections


def _several_in_brief(
    results: Results, everyone: list[Sections], alarm: Paragraph | None, figure: Figure | None
) -> list[Section]:
    study, findings = results.study, []
    for parts in everyone[:MOST_SUMMARIZED]:
        problems = meanings(parts.graded("problem")[:1])
        findings.append(f"{bold(parts.item.name + ':')} {parts.item.finding} {problems}".strip())
    if more := len(results.analyses[MOST_SUMMARIZED:]):
        findings.append(f"There {agree(more, 'is', 'are')} {more:,} more. {elsewhere()}")
    accounts = study.accounts or [
        Account("", len(a.design.used), a.design.left_out) for a in study.analyses
    ]
    limits = [_rows_in_brief(used, left_out) for _, used, left_out in accounts][:3]
    limits += [notice.text for notice in study.notices if notice.warning]
    if study.failures:
        limits.insert(
            0, f"No model could be fitted for {quoted((f.group for f in study.failures), 4)}."
        )
    limits += [STEPPING_CAVEAT] * any(analysis.stepped for analysis in study.analyses)
    last = results.analyses[-1]
    effects = None if study.is_grouped else last.tables.get("effects")
    closing = "These are associations in the rows analysed; they do not show what causes what."
    return [
        section("The answer", alarm, Bullets(findings), figure),
        section(f"In detail: {last.name}", effects),
        section("Keep in mind", shortened([*[closing] * (effects is None), *limits], 6)),
    ]


def build_report(results: Results) -> Report:
    study, spec, items = results.study, results.study.spec, results.analyses
    style = spec.style
    body = _several(results) if results.tables else _STYLES[style](Sections(study, items[0]))
    introduction = own_text("Introduction", spec.introduction)
    if style == "summary":
        body.insert(0, introduction)
    else:
        # Page one belongs to the finding; the contents and the author's opening follow it.
        front = [section("Source", source_fields(study))] * (style == "full")
        body[1:1] = [
            *[sign_off()] * (style == "audit"),
            section("", Contents()),
            introduction,
            *front,
        ]
    body.append(
        own_text("Author's Conclusion" if style == "assignment" else "Conclusion", spec.conclusion)
    )
    if style == "assignment" and len(items) <= MOST_IN_FULL:
        for item in items:
            title = "Appendix: Worked Calculation" + f", {item.name}" * bool(results.tables)
            body.append(worked_calculation(item.analysis, title))
    sections = [own for own in body if own.blocks]
    if style == "summary":
        sections = [_unnumbered(own) for own in sections]
    elif style == "assignment":
        sections = with_callouts(sections)
    source = study.dataset.source
    return Report(
        title=results.title,
        subtitle=f"Data: {source.name}" + f", sheet {tidy(source.sheet)}" * bool(source.sheet),
        author=tidy(spec.author or ""),
        style=style,
        paper="letter" if spec.paper == "letter" else "a4",
        sections=sections,
        logo=_logo(spec.logo) if spec.logo else None,
    )


def _unnumbered(own: Section) -> Section:
    blocks = [
        replace(b, numbered=False) if isinstance(b, Table | Figure) else b for b in own.blocks
    ]
    return replace(own, blocks=blocks)


def _logo(path: Path) -> bytes:
    """As a small PNG with nothing of the original file but its pixels."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path, formats=["PNG", "JPEG", "GIF", "WEBP", "BMP"]) as image:
            picture = (ImageOps.exif_transpose(image) or image).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise RequestError(
            "bad_logo", f"--logo: {path} is missing, or is not a PNG or JPEG picture."
        ) from None
    picture.thumbnail(_LOGO_PIXELS)
    picture.info.clear()
    picture.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
