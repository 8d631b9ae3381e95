"""A whole report: its style's sections for each analysis, with what stands before and after."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from reportgen.document.model import (
    Bullets,
    Contents,
    Figure,
    Paragraph,
    Report,
    Section,
    Table,
)
from reportgen.document.text import bold
from reportgen.errors import RequestError
from reportgen.models.linear.analysis import LinearAnalysis
from reportgen.models.logistic.analysis import LogisticAnalysis
from reportgen.names import tidy
from reportgen.styles import logistic
from reportgen.styles.answers import estimate_sections, review_sections
from reportgen.styles.audit import audit_sections, closing, is_short, listing
from reportgen.styles.full import brief_section, full_sections
from reportgen.styles.parts import MOST_NOTICES, Parts, own_text, section, shortened, source_fields
from reportgen.styles.preparation import definitions, scale_tables
from reportgen.styles.questions import mediation_sections
from reportgen.styles.summary import background, summary_of_several, summary_sections
from reportgen.topics.comparison import comparison_figure
from reportgen.topics.outcome import result_in_brief
from reportgen.topics.results import Results
from reportgen.words import joined, quoted

# Past the first, each group gets a short section; past the second, only a row in the comparison.
MOST_IN_FULL = 6
MOST_IN_BRIEF = 30
_LOGO_PIXELS = (900, 300)


class _Styles(NamedTuple):
    """For one kind of model. A linear model's audit is that of its reviews."""

    sections: Mapping[str, Callable[[Parts], list[Section]]]
    brief: Callable[[Parts], Section]


_STYLES: dict[type, _Styles] = {
    LinearAnalysis: _Styles({"full": full_sections, "summary": summary_sections}, brief_section),
    LogisticAnalysis: _Styles(logistic.STYLES, logistic.brief_section),
}


def _sections(parts: Parts) -> list[Section]:
    return _STYLES[type(parts.analysis)].sections[parts.study.spec.style](parts)


def build_report(results: Results) -> Report:
    study, spec, style = results.study, results.study.spec, results.study.spec.style
    source = study.dataset.source
    cover = spec.affiliation, spec.course, spec.instructor, spec.date
    report = Report(
        title=results.title,
        subtitle=f"Data: {source.name}" + (f", sheet {tidy(source.sheet)}" if source.sheet else ""),
        author=tidy(spec.author or ""),
        style=style,
        paper="letter" if spec.paper == "letter" else "a4",
        sections=[],
        logo=_logo(spec.logo) if spec.logo else None,
        details=[tidy(line) for line in cover if line],
    )
    if style == "assignment":
        from reportgen.styles.paper import as_assignment

        briefs = _several(results) if results.analyses[MOST_IN_FULL:] else []
        return as_assignment(report, results, briefs)
    body, at = _audit(results) if style == "audit" and results.reviews else _answered(results)
    front = [own_text("Introduction", spec.introduction)]
    if style != "summary" and not (style == "audit" and is_short(results)):
        front.insert(0, section("", Contents()))
    if style == "full":
        front.append(section("Source", source_fields(study)))
    # Page one belongs to the answer, so only a summary opens with the author's words.
    at = 0 if style == "summary" else at
    body[at:at] = front
    if style == "audit" and results.reviews:
        untested = [
            item for item in results.analyses if isinstance(item.analysis, LogisticAnalysis)
        ]
        body += [own for item in untested for own in _under_name(Parts(results, item))]
    conclusion = own_text("Conclusion", spec.conclusion)
    body += [*closing(conclusion), *listing(results)] if style == "audit" else [conclusion]
    shown = (replace(s, blocks=section("", *results.screen(s.blocks)).blocks) for s in body)
    kept = [_unnumbered(own) if style == "summary" else own for own in shown if own.blocks]
    return replace(report, sections=kept)


def _audit(results: Results) -> tuple[list[Section], int]:
    """The sections, and how many of them are page one's."""
    reviews = [audit_sections(results, review) for review in results.reviews]
    estimates = [*mediation_sections(results), *estimate_sections(results)]
    if len(reviews) == 1:
        return [*estimates, *reviews[0]], len(estimates) + 2
    names = [review.first.spec.name or "" for review in results.reviews]
    headlines = [
        joined(bold(f"{name}:"), result_in_brief(review))
        for name, review in zip(names, results.reviews, strict=True)
    ]
    body = [*estimates, section("Results", Bullets(headlines), results.tables["comparison"])]
    for name, (opening, *rest) in zip(names, reviews, strict=True):
        body += [replace(opening, title=name), *(replace(own, level=2) for own in rest)]
    return body, len(estimates) + 1


def _answered(results: Results) -> tuple[list[Section], int]:
    """The same for another style. What was asked for comes before what the model is like."""
    style = results.study.spec.style
    alone = None if results.is_several else Parts(results, results.analyses[0])
    first, *rest = _sections(alone) if alone else _several(results)
    tests, evidence = review_sections(results)
    if any(a.focus and any(a.focus.headline) for a in results.study.analyses):
        # The reader's question is the finding's.
        tests, rest = [], [*tests, *rest]
    answers = [own for own in (*estimate_sections(results), *tests) if own.blocks]
    if style == "audit" and alone:  # its purpose comes before its result
        return [*answers, first, *rest], len(answers) + 2
    if answers and style == "summary":
        if behind := background(results, bool(tests)):
            answers[0] = answers[0] if answers[1:] else replace(answers[0], title="The answer")
            return [*answers, *behind], len(answers)
        first = replace(first, title="What lies behind it")
    return [*answers, first, *rest, *evidence], len(answers) + 1


def _several(results: Results) -> list[Section]:
    """The comparison, then each analysis under its own name."""
    study, items, style = results.study, results.analyses, results.study.spec.style
    troubled = quoted((a.name for a in study.analyses if "problem" in a.verdicts.values()), 4)
    warning = f"Read this with care: the checks found a problem in {troubled}."
    alarm = Paragraph(warning, "warning") if troubled else None
    figure = comparison_figure(study) if study.is_grouped else None
    if style == "summary":
        return summary_of_several(results, alarm, figure)
    tables = (t for t in results.tables.values() if t.sheet == "Comparison")
    first, *others = tables
    notices = shortened((notice.text for notice in results.notices), MOST_NOTICES)
    # A few findings say more than their table does.
    said = [Paragraph(joined(bold(f"{item.name}:"), item.finding)) for item in items[:MOST_IN_FULL]]
    said = [] if study.is_grouped or items[MOST_IN_FULL:] else said
    made = [definitions(items), *scale_tables(items)]
    sections = [section("Comparison", *said, alarm, first, figure, *others, notices, *made)]
    if len(items) > MOST_IN_BRIEF:
        note = f"With more than {MOST_IN_BRIEF} analyses, none has a section of its own."
        return [*sections, section("", Paragraph(note))]
    for parts in (Parts(results, item) for item in items):
        if len(items) > MOST_IN_FULL:
            sections.append(_STYLES[type(parts.analysis)].brief(parts))
        else:
            sections += _under_name(parts)
    return sections


def _under_name(parts: Parts) -> list[Section]:
    opening, *rest = (own for own in _sections(parts) if own.blocks)
    return [replace(opening, title=parts.item.name), *(replace(s, level=s.level + 1) for s in rest)]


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
            "bad_logo",
            f"The logo {path.name} is missing, or is not a PNG or JPEG picture.",
            option="logo",
        ) from None
    picture.thumbnail(_LOGO_PIXELS)
    picture.info.clear()
    picture.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
