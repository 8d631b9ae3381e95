"""A whole report: its style's sections for each analysis, with what stands before and after."""

from __future__ import annotations

import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from reportgen.document.model import Contents, Figure, Paragraph, Report, Section, Table
from reportgen.errors import RequestError
from reportgen.names import tidy
from reportgen.styles.apa import apa, with_callouts
from reportgen.styles.assignment import assignment_sections
from reportgen.styles.audit import audit_sections, sign_off
from reportgen.styles.full import brief_section, full_sections
from reportgen.styles.parts import MOST_NOTICES, Parts, section, shortened, source_fields
from reportgen.styles.summary import summary_of_several, summary_sections
from reportgen.topics.comparison import comparison_figure
from reportgen.topics.phrases import elsewhere
from reportgen.topics.results import Results
from reportgen.topics.worked import worked_calculation
from reportgen.words import quoted

# Past the first, each group gets a short section; past the second, only a row in the comparison.
MOST_IN_FULL = 6
MOST_IN_BRIEF = 30
_LOGO_PIXELS = (900, 300)
_STYLES: dict[str, Callable[[Parts], list[Section]]] = {
    "full": full_sections,
    "summary": summary_sections,
    "assignment": assignment_sections,
    "audit": audit_sections,
}


def build_report(results: Results) -> Report:
    study, spec, style = results.study, results.study.spec, results.study.spec.style
    if results.is_several:
        body = _several(results)
    else:
        body = _STYLES[style](Parts(results, results.analyses[0]))
    front = [_own_text("Introduction", spec.introduction)]
    if style != "summary":
        front.insert(0, section("", Contents()))
    if style == "audit":
        front.insert(0, sign_off())
    if style == "full":
        front.append(section("Source", source_fields(study)))
    # Page one belongs to the finding, so only a summary opens with the author's words.
    at = int(style != "summary")
    body[at:at] = front
    body.append(
        _own_text("Author's Conclusion" if style == "assignment" else "Conclusion", spec.conclusion)
    )
    if style == "assignment" and len(results.analyses) <= MOST_IN_FULL:
        for item in results.analyses:
            whose = f", {item.name}" if results.is_several else ""
            body.append(
                section(f"Appendix: Worked Calculation{whose}", *worked_calculation(item.analysis))
            )
    shown = (
        section(s.title, *results.screen(s.blocks), level=s.level, verdict=s.verdict) for s in body
    )
    source = study.dataset.source
    report = Report(
        title=results.title,
        subtitle=f"Data: {source.name}" + (f", sheet {tidy(source.sheet)}" if source.sheet else ""),
        author=tidy(spec.author or ""),
        style=style,
        paper="letter" if spec.paper == "letter" else "a4",
        sections=[_unnumbered(own) if style == "summary" else own for own in shown if own.blocks],
        logo=_logo(spec.logo) if spec.logo else None,
    )
    return with_callouts(report) if style == "assignment" else report


def _several(results: Results) -> list[Section]:
    """The comparison, then each analysis under its own name."""
    study, items, style = results.study, results.analyses, results.study.spec.style
    troubled = quoted((a.name for a in study.analyses if "problem" in a.verdicts.values()), 4)
    warning = f"Read this with care: the checks found a problem in {troubled}."
    alarm = Paragraph(warning, "warning") if troubled else None
    figure = comparison_figure(study) if study.is_grouped else None
    if style == "summary":
        return summary_of_several(results, alarm, figure)
    first, *others = (apa(t) if style == "assignment" else t for t in results.tables.values())
    notices = shortened((notice.text for notice in results.notices), MOST_NOTICES)
    sections = [section("Comparison", alarm, first, figure, *others, notices)]
    if len(items) > MOST_IN_BRIEF:
        note = f"With more than {MOST_IN_BRIEF} analyses, none has a section of its own. "
        return [*sections, section("", Paragraph(note + elsewhere("every table of each")))]
    for parts in (Parts(results, item) for item in items):
        if len(items) > MOST_IN_FULL and style != "audit":
            sections.append(brief_section(parts))
        else:
            opening, *rest = (own for own in _STYLES[style](parts) if own.blocks)
            sections += [
                replace(opening, title=parts.item.name),
                *(replace(s, level=2) for s in rest),
            ]
    return sections


def _own_text(title: str, text: str | None) -> Section:
    """The author's words, as paragraphs split at blank lines."""
    parts = (text or "").replace("\r\n", "\n").split("\n\n")
    return section(title, *(Paragraph(tidy(part)) for part in parts))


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
