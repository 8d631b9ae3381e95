"""The works that a paper cites for its methods."""

from __future__ import annotations

from reportgen.document.model import Paragraph
from reportgen.document.text import italic

COHEN, CRONBACH = "Cohen, 1988", "Cronbach, 1951"
JOHNSON_NEYMAN, PREACHER_HAYES = "Johnson & Neyman, 1936", "Preacher & Hayes, 2008"
_WORKS = {
    COHEN: f"Cohen, J. (1988). {italic('Statistical power analysis for the behavioral sciences')} "
    "(2nd ed.). Lawrence Erlbaum Associates.",
    CRONBACH: "Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests. "
    f"{italic('Psychometrika, 16')}(3), 297–334.",
    JOHNSON_NEYMAN: "Johnson, P. O., & Neyman, J. (1936). Tests of certain linear hypotheses and "
    "their application to some educational problems. "
    f"{italic('Statistical Research Memoirs, 1')}, 57–93.",
    PREACHER_HAYES: "Preacher, K. J., & Hayes, A. F. (2008). Asymptotic and resampling strategies "
    "for assessing and comparing indirect effects in multiple mediator models. "
    f"{italic('Behavior Research Methods, 40')}(3), 879–891.",
}


def references(method: str) -> list[Paragraph]:
    """Of the works that the text of the Method cites."""
    return [Paragraph(work, "reference") for cited, work in _WORKS.items() if cited in method]
