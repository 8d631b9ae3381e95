"""Putting files on disk: all of them or none, and never over anyone's work.

A hidden manifest in the folder holds the SHA-256 of each file that reportgen wrote there.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from reportgen.errors import OutputError, SetupError
from reportgen.words import agree, series

MANIFEST = ".reportgen.json"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def read_manifest(folder: Path) -> dict[str, Any]:
    """ "written" maps names to digests, and "run" describes the last whole run. Empty if none."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return {"written": dict(manifest["written"]), "run": dict(manifest["run"])}
    except (OSError, ValueError, KeyError, TypeError):
        return {"written": {}, "run": {}}


def is_ours(path: Path) -> bool:
    """Whether reportgen wrote this file, and nobody has changed it since."""
    return read_manifest(path.parent)["written"].get(path.name, "") == digest_of(path)


def check_room(folder: Path, names: Iterable[str], inputs: Iterable[Path], force: bool) -> None:
    """Refuse to replace an input, a file that is open, or anyone's work."""
    if os.path.exists(folder) and not folder.is_dir():
        raise OutputError(
            "not_a_folder", f"{folder} is a file, not a folder. Choose another place with -o."
        )
    present = [folder / name for name in names if os.path.exists(folder / name)]
    for path in present:
        if path.is_dir() or any(os.path.exists(own) and path.samefile(own) for own in inputs):
            what = "a folder" if path.is_dir() else "an input of this analysis"
            raise OutputError(
                "is_input",
                f"{path} is {what}, and is never replaced. Choose another place with -o.",
            )
    if force:
        return
    for path in present:
        locks = (f"~${path.name}", f"~${path.name[2:]}", f".~lock.{path.name}#")
        if any((folder / lock).exists() for lock in locks):
            raise OutputError(
                "file_open", f"{path} is open in another program. Close it, and run again."
            )
    if foreign := [path.name for path in present if not is_ours(path)]:
        n = len(foreign)
        raise OutputError(
            "foreign_file",
            f"In {folder}, {series(foreign)} {agree(n, 'was', 'were')} changed since reportgen "
            f"wrote {agree(n, 'it', 'them')}, or came from elsewhere, so nothing was written. "
            f"Choose another place with -o, or add --force to replace {agree(n, 'it', 'them')}.",
        )


def deliver(folder: Path, files: Mapping[str, bytes], run: dict[str, Any] | None = None) -> None:
    """Write everything aside first, then swap it in. Any failure puts the old files back."""
    manifest = read_manifest(folder)
    manifest["written"] |= {name: digest(content) for name, content in files.items()}
    manifest["run"] = run or manifest["run"]
    files = {**files, MANIFEST: json.dumps(manifest, indent=1).encode()}
    name = ""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".reportgen-", dir=folder) as aside:
            swapped = []
            try:
                for name, content in files.items():
                    # Created in the folder itself, so that it takes the folder's permissions.
                    _staged(folder, aside, name).write_bytes(content)
                    if (folder / name).exists():
                        shutil.copy2(folder / name, Path(aside, name))
                for name in files:
                    swapped.append(name)
                    os.replace(_staged(folder, aside, name), folder / name)
            except BaseException:
                _restore(folder, aside, swapped, files)
                raise
    except PermissionError:
        raise OutputError(
            "cannot_write",
            f"Cannot write {folder / name}. If it is open in Excel or a viewer, close it; "
            "otherwise choose another place with -o. The earlier files are as they were.",
        ) from None
    except OSError as error:
        kind = (
            OutputError if isinstance(error, NotADirectoryError | FileExistsError) else SetupError
        )
        raise kind(
            "cannot_write",
            f"Cannot write {folder / name}: {error.strerror}. Make room, or choose another place "
            "with -o. The earlier files are as they were.",
        ) from None


def _staged(folder: Path, aside: str, name: str) -> Path:
    return folder / f"{Path(aside).name}-{name}"


def _restore(folder: Path, aside: str, swapped: list[str], names: Iterable[str]) -> None:
    for name in names:
        with contextlib.suppress(OSError):
            if _staged(folder, aside, name).exists():
                _staged(folder, aside, name).unlink()
            elif name in swapped and Path(aside, name).exists():
                os.replace(Path(aside, name), folder / name)
            elif name in swapped:
                (folder / name).unlink()
