"""The audit style: an expectation, its precision, and the exceptions from it."""

from __future__ import annotations

from dataclasses import replace

from reportgen.document.model import Fields, Paragraph, Section
from reportgen.styles.parts import Parts, section, shortened, source_fields
from reportgen.topics import expectation, findings
from reportgen.topics.coefficients import final_coefficients
from reportgen.topics.errors import errors_sentence
from reportgen.topics.phrases import predictor_labels, response_label
from reportgen.topics.predictions import tested_rows
from reportgen.words import joined, series


def _purpose(parts: Parts) -> Paragraph:
    analysis, period = parts.analysis, parts.analysis.spec.fit_where
    scope = "fitted on one set of rows and applied to another"
    if analysis.tested.are_fitted:
        scope = "fitted on the same rows"
    elif period:
        scope = f"fitted on the rows where {series(period)} and applied to the others"
    purpose = (
        f"To compare recorded {response_label(analysis)} with an expectation built from "
        f"{series(predictor_labels(analysis), 6) or 'its average'}, and to list the differences "
        f"that call for an explanation. The expectation is a linear regression {scope}."
    )
    return Paragraph(joined(purpose, errors_sentence(analysis, "The ranges of its coefficients")))


def audit_sections(parts: Parts) -> list[Section]:
    analysis, tables, found = parts.analysis, parts.tables, parts.analysis.tested
    total = None if found.are_fitted else tables.get("prediction_total")
    exceptions = parts.screen(expectation.exceptions_table(analysis))
    if exceptions is None:
        withheld = "Single rows are confidential, so none is listed."
        exceptions = Paragraph(withheld if len(found.exceptions) else "None was found.")
    no_total = "The total of the rows that the model was fitted on is no independent test."
    doubts = [
        joined(f"{check.name}: {check.meaning}", check.advice and check.advice.in_words)
        for check in parts.item.graded("problem", "caution")
    ]
    shown = ("term", "b", "se", "t", "p", "ci_low", "ci_high")
    return [
        section(
            "Purpose and result",
            _purpose(parts),
            Paragraph(tested_rows(analysis, found), "lead"),
            Paragraph(total.reading) if total else None,
            expectation.untested_warning(found),
            expectation.imprecision_warning(analysis),
            parts.alarm(),
            expectation.expectation_figure(analysis, found),
        ),
        section("Exceptions", exceptions),
        section(
            "Period total",
            Paragraph(no_total) if found.are_fitted else total and replace(total, reading=""),
            expectation.blunt_total_warning(analysis),
        ),
        section(
            "Source and reconciliation", source_fields(parts.study), tables["rows"], parts.notes()
        ),
        section(
            "Expectation model and its precision",
            Paragraph(parts.item.finding),
            findings.equation(analysis),
            expectation.precision_facts(analysis),
            final_coefficients(analysis, analysis.inference, *shown),
            tables["checks"].showing("name", "verdict", "evidence"),
        ),
        section("Rows tested", tables.get("predictions")),
        section(
            "Limitations",
            shortened([*expectation.limitations(found), *doubts, *parts.caveats(6)], 30),
        ),
    ]


def sign_off() -> Section:
    labels = ("Prepared by", "Date", "Reviewed by", "Date")
    return section("Sign-off", Fields([(label, "") for label in labels]))
