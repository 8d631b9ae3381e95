"""The content of report.json."""

from typing import Any

from reportgen.topics.results import Results
from reportgen.version import VERSION

FORMAT = 1


def record_of(results: Results) -> dict[str, Any]:
    """Tables stay Tables; the renderer writes their rows."""
    source = results.study.dataset.source
    return {
        "format": FORMAT,
        "generator": f"reportgen {VERSION}",
        "title": results.title,
        "source": {
            "file": source.name,
            "sheet": source.sheet or None,
            "header_row": source.header_row or None,
            "sha256": source.sha256 or None,
        },
        "analyses": [
            {
                "name": item.name or None,
                "group": item.analysis.group or None,
                "dependent": item.analysis.dependent,
                "n": item.analysis.n,
                "finding": item.finding,
                "errors": item.analysis.inference.kind,
                "notices": [
                    {"code": n.code, "text": n.text, "topic": n.topic, "warning": n.warning}
                    for n in results.notices + item.notices
                ],
                "tables": dict(item.tables),
            }
            for item in results.analyses
        ],
        "tables": results.tables,
    }
