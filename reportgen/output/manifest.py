"""The hidden file that records what reportgen wrote in a folder, and what it was made from.

A folder may have come from anyone, so nothing in its manifest is trusted to be well formed.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

MANIFEST = ".reportgen.json"


class Manifest(NamedTuple):
    """`written` maps file names to digests, and `run` describes the last whole run."""

    written: dict[str, str]
    run: dict[str, Any]

    def encode(self) -> bytes:
        return json.dumps(self._asdict(), indent=1).encode()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of(path: Path) -> str | None:
    """None for anything but a readable file: a device or a pipe might never end."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def read_manifest(folder: Path, name: str = MANIFEST) -> Manifest:
    """Empty if there is none. A name that would lead out of the folder is passed over."""
    try:
        stored = json.loads((folder / name).read_bytes()) if os.path.isfile(folder / name) else {}
        run = dict(stored["run"])
        if run:
            run["files"] = _own_files(run["files"])
        return Manifest(_own_files(stored["written"]), run)
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return Manifest({}, {})


def _own_files(digests: Any) -> dict[str, str]:
    return {
        name: value
        for name, value in dict(digests).items()
        if isinstance(value, str) and name == Path(name).name and not re.search(r"[\0-\x1f]", name)
    }


def is_ours(path: Path) -> bool:
    """Whether reportgen wrote this file, and nobody has changed it since."""
    recorded = read_manifest(path.parent).written.get(path.name, "")
    return not path.is_symlink() and recorded == digest_of(path)
