"""The files that a report is made from, beside its data."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from reportgen.output.manifest import digest, digest_of
from reportgen.request.job import Job

_TEMPLATES = (".j2", ".css", ".js")
_ASSETS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".ttf", ".otf", ".woff", ".woff2")
_QUOTED = re.compile(r"""(?=["']([^"'\0\n]{1,200})["'])""")


def inputs_of(job: Job) -> list[Path]:
    return [path for s in job.specs for path in (s.data, s.predict, s.logo) if path]


def input_digests(job: Job) -> dict[str, Any]:
    """By their keys in the manifest."""
    spec = job.specs[0]
    return {
        "rows_to_predict": [digest_of(own.predict) for own in job.specs if own.predict],
        "logo": digest_of(spec.logo) if spec.logo else None,
        "template": _template_digest(spec.template) if spec.template else None,
    }


def _template_digest(folder: Path) -> str | None:
    """Its templates, pictures and fonts, and whatever else in it they name.

    The folder may also hold the data, the report, or much that has nothing to do with either.
    """
    folder, found = Path(os.path.realpath(folder)), {}
    try:
        waiting = [p.name for p in folder.iterdir() if p.suffix.lower() in _TEMPLATES + _ASSETS]
        while waiting:
            named = Path(os.path.normpath(folder / waiting.pop()))
            if not (named.is_relative_to(folder) and os.path.isfile(named)):
                continue
            name = named.relative_to(folder).as_posix()
            if name not in found and named.resolve().is_relative_to(folder):
                found[name] = digest_of(named)
                if named.suffix.lower() in (*_TEMPLATES, ".html"):
                    waiting += _QUOTED.findall(named.read_text("utf-8", "replace"))
    except OSError:
        return None
    return digest(ascii(sorted(found.items())).encode())
