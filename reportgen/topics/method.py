"""The Method section's sentences: who was studied, and how the model was fitted."""

from __future__ import annotations

from reportgen.document.formats import tally
from reportgen.document.text import italic
from reportgen.models.analysis import Analysis
from reportgen.topics.errors import errors_in_full
from reportgen.topics.mediation_apa import mediation_method
from reportgen.topics.naming import counted, noun
from reportgen.words import agree, count, joined, number_text, series

_VERBS = {
    "enter": "entered",
    "remove": "removed",
    "stepwise": "offered for stepwise selection",
    "forward": "offered for forward selection",
    "backward": "entered and then offered for backward elimination",
}
_GAP_RULES = {
    "listwise": "listwise deletion",
    "pairwise": "pairwise deletion",
    "mean": "mean substitution",
}
_NOT_CASES = ("empty", "units", "note", "repeated_header", "other_table", "workings", "total")
_MOST_REASONS = 4


def sample_text(analysis: Analysis) -> str:
    spec, design, n = (
        analysis.spec,
        analysis.design,
        f"{italic('N')}\xa0=\xa0{tally(analysis.size)}",
    )
    source = f" from {design.dataset.source.name}" if spec.data else ""
    sample = f"The sample was {counted(analysis, len(design.used), 'cases')}{source}."
    if spec.frequency:
        sample = f"The sample was {count(analysis.n, 'row')}{source}, weighted by "
        sample += f"{spec.frequency} to {n} {noun(analysis, 'cases')}."
    elif analysis.size != len(design.used):
        sample += f" The tests use the fewest that any two variables share, {n}."
    lost = [entry for entry in design.left_out if entry.code not in _NOT_CASES]
    others = sum(len(entry.rows) for entry in lost)
    reasons = [
        entry.reason[:1].lower() + entry.reason[1:] + f" ({len(entry.rows):,})" * bool(lost[1:])
        for entry in lost
    ]
    left_out = (
        f"A further {counted(analysis, others, 'cases')} {agree(others, 'was', 'were')} not fitted"
    )
    has_gaps = spec.missing != "listwise" or any(e.code in ("gap", "undecided") for e in lost)
    return joined(
        sample,
        lost
        and f"{left_out}: {'; '.join(reasons[:_MOST_REASONS])}"
        + ("; and other reasons." if reasons[_MOST_REASONS:] else "."),
        has_gaps and f"Missing values were handled by {_GAP_RULES[spec.missing]}.",
    )


def method_text(analysis: Analysis, model: str, estimator: str) -> str:
    """`model` is such as "linear regression", and `estimator` "ordinary least squares"."""
    spec, design = analysis.spec, analysis.design
    is_simple, blocks = len(design.columns) == 1 and not spec.stepped, design.model.blocks
    kind = "simple" if is_simple else "hierarchical" if blocks[1:] else "multiple"
    method = f"A {kind} {model} of {design.response.title}"
    method += f" on {analysis.term_title(0)}" * is_simple + " through the origin" * spec.no_constant
    method += f" was fitted by {estimator}"
    if not analysis.asked.is_ordinary:
        method += f", with {errors_in_full(analysis)}"
    moves = [
        f"{series(map(analysis.term_title, terms), 10)} {agree(len(terms), 'was', 'were')} "
        f"{_VERBS[how]}"
        for how, terms in blocks
    ]
    entry = f"First {', and then '.join(moves)}." if moves[1:] else f"As predictors, {moves[0]}."
    factors = [c for c in design.codings(range(len(design.columns))).values() if c.levels[1:]]
    references = series((f"“{coding.levels[0]}” for {coding.label}" for coding in factors), 6)
    coded = (effect.move for effect in analysis.effects if effect.move.kind == "level")
    codes = [
        f"{number_text(start)} ({coding.variable.shown(start)}) and {number_text(end)}"
        f" ({coding.variable.shown(end)}) for {coding.label}"
        for coding, _, start, end in coded
        if not coding.levels and coding.variable.value_labels
    ]
    return joined(
        f"{method}.",
        not is_simple and entry,
        factors and f"Categories were dummy coded, against {references}.",
        codes and f"The codes were {series(codes, 4)}.",
        analysis.mediation and mediation_method(analysis, analysis.mediation),
    )
