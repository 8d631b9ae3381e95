"""APA 7 conventions: symbols, notes, and naming each table and figure in the text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from reportgen.document.formats import SHARE, Format
from reportgen.document.model import Figure, Paragraph, Report, Table
from reportgen.document.numbering import numbered
from reportgen.document.text import italic, sub, sup
from reportgen.topics.phrases import APA_AMOUNT as AMOUNT
from reportgen.topics.phrases import R2, STATISTIC
from reportgen.words import joined, series

# APA's symbols and formats by column key. A value that cannot pass 1 has no leading zero.
_APA: dict[str, tuple[str, Format | None]] = {
    "mean": (italic("M"), AMOUNT),
    "sd": (italic("SD"), AMOUNT),
    "n": (italic("N"), None),
    "r": (italic("R"), None),
    "r2": (R2, None),
    "adj_r2": (f"Adjusted {R2}", None),
    "se": (italic("SE"), AMOUNT),
    "r2_change": (f"Δ{R2}", None),
    "f_change": (f"Δ{italic('F')}", STATISTIC),
    "df1": (italic("df") + sub("1"), None),
    "df2": (italic("df") + sub("2"), None),
    "p_change": (italic("p"), None),
    "ss": (italic("SS"), AMOUNT),
    "df": (italic("df"), None),
    "ms": (italic("MS"), AMOUNT),
    "f": (italic("F"), STATISTIC),
    "p": (italic("p"), None),
    "predicted_r2": (f"Predicted {R2}", None),
    "fitted_r2": (R2, None),
    "b": (italic("B"), AMOUNT),
    "sr2": (italic("sr") + sup("2"), SHARE),
    "beta": ("β", STATISTIC),
    "t": (italic("t"), STATISTIC),
    "ci_low": (italic("LL"), AMOUNT),
    "ci_high": (italic("UL"), AMOUNT),
    "vif": ("VIF", STATISTIC),
    "ordinary_se": (italic("SE"), AMOUNT),
    "ordinary_p": (italic("p"), None),
    "p_holm": (f"Holm’s {italic('p')}", None),
    "robust_f": (italic("F"), STATISTIC),
    "robust_p": (italic("p"), None),
}
_ABBREVIATIONS = {
    "ci_low": f"CI = confidence interval; {italic('LL')} = lower limit; {italic('UL')} = "
    "upper limit",
    "sr2": f"{italic('sr')}{sup('2')} = squared semipartial correlation",
    "vif": "VIF = variance inflation factor",
    "gvif": "GVIF = generalized variance inflation factor",
}


def apa(
    table: Table | None, *keys: str, groups: Mapping[str, str] | None = None, **changes: Any
) -> Table | None:
    """The table with APA's symbols and notes. With `keys`, only those columns.

    `groups` replaces the titles over the columns, by their keys.
    """
    if table is None:
        return None
    table = replace(table.showing(*keys) if keys else table, **changes)
    columns = []
    for column in table.columns:
        kind, _, subject = column.key.partition("[")
        title, form = _APA.get(kind, (column.title, None))
        if column.title in ("AME", "z"):
            title = italic(column.title)
        if kind == "r" and subject:
            title, form = column.title, SHARE
        if table.key == "cross_validation" and kind == "r2":
            title = f"Cross-Validated {R2}"
        if form is None and column.format.kind == "amount":
            form = column.format._replace(leading_zero=True)
        group = column.group if groups is None else groups.get(column.key, "")
        columns.append(
            replace(column, title=title, format=form or column.format, group=group, highlights=())
        )
    general = [note.text for note in table.notes if note.column is None]
    general += [_ABBREVIATIONS[c.key] for c in columns if c.printed and c.key in _ABBREVIATIONS]
    legend = joined(*(f"{text}." for text in general), table.legend)
    return replace(
        table, columns=columns, notes=[n for n in table.notes if n.column], legend=legend
    )


def with_callouts(report: Report) -> Report:
    """Name each table in the sentence before it, and a section's figures in its first paragraph."""
    sections = []
    for section, marked in numbered(report):
        figures = [own.number for own in marked if isinstance(own.block, Figure) and own.number]
        blocks, cited = list(section.blocks), defaultdict[int, list[str]](list)
        texts = [at for at, b in enumerate(blocks) if isinstance(b, Paragraph) and b.role == "body"]
        for at, (block, number, _) in enumerate(marked):
            if isinstance(block, Table) and number:
                is_after_text = not block.reading and at - 1 in texts
                cited[at - is_after_text].append(f"Table\xa0{number}")
        if figures and texts:
            cited[texts[0]].append(_citing(figures))
        for at, names in cited.items():
            callout = f"See {series(names)}."
            if isinstance(block := blocks[at], Table):
                blocks[at] = replace(block, reading=joined(block.reading, callout))
            elif isinstance(block, Paragraph):
                blocks[at] = block._replace(text=joined(block.text, callout))
        sections.append(replace(section, blocks=blocks))
    return replace(report, sections=sections)


def _citing(figures: list[str]) -> str:
    if len(figures) == 1:
        return f"Figure\xa0{figures[0]}"
    return f"Figures\xa0{figures[0]} {'and' if len(figures) == 2 else 'to'} {figures[-1]}"
