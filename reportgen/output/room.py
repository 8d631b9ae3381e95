"""Whether files may be put in a folder: never over an input, an open file or anyone's work."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterable
from pathlib import Path

from reportgen.errors import OutputError
from reportgen.messages import Remedy
from reportgen.output.manifest import is_ours
from reportgen.words import agree, series

_LONGEST_NAME = 255
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\0-\x1f]| $|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)


def elsewhere(folder: Path) -> Remedy:
    """Writing to a new folder beside this one."""
    base, number = folder.resolve() if folder.name in ("", "..") else folder, 2
    while os.path.lexists(f"{base}-{number}"):
        number += 1
    return Remedy("write to a new folder", {"output": f"{base}-{number}"})


def check_name(path: Path) -> None:
    """Refuse a name that this system cannot give to a file or folder."""
    parts = path.parts[1:] if path.anchor else path.parts
    fault = ""
    if os.name == "nt" and any(map(_NOT_ON_WINDOWS.search, parts)):
        fault = 'Windows allows none of < > : " | ? *, no last space, and no device such as CON'
    elif any(len(part) > _LONGEST_NAME for part in parts):
        fault = "it is too long"
    else:
        try:
            path.stat()
        except OSError as error:
            if error.errno in (errno.ENAMETOOLONG, errno.EINVAL, errno.ELOOP):
                fault = str(error.strerror)
    if fault:
        raise OutputError(
            "bad_name",
            f"{path} cannot be used as a name: {fault}. Choose another.",
            option="output",
            file=str(path),
        )


def is_held(path: Path) -> bool:
    """Whether Windows keeps this file from us because another program has it open."""
    if os.name != "nt" or not os.path.isfile(path):
        return False
    try:
        path.open("r+b" if os.access(path, os.W_OK) else "rb").close()
    except PermissionError:
        return True
    return False


def has_owner_file(path: Path) -> bool:
    """Whether Excel, Word or LibreOffice has marked this file as open."""
    marks = (f"~${path.name}", f"~${path.name[2:]}", f".~lock.{path.name}#")
    return any(os.path.exists(path.parent / mark) for mark in marks)


def check_room(folder: Path, names: Iterable[str], inputs: Iterable[Path], force: bool) -> None:
    """`names` are about to be replaced or removed."""
    inputs = [path for path in inputs if os.path.exists(path)]
    present = [folder / name for name in names if os.path.lexists(folder / name)]
    for path in filter(os.path.exists, present):
        if path.is_dir() or any(map(path.samefile, inputs)):
            what = "a folder" if path.is_dir() else "an input of this analysis"
            raise OutputError(
                "is_input",
                f"{path} is {what}, and is never replaced.",
                elsewhere(folder),
                file=str(path),
            )
    for path in present:
        if is_held(path) or (has_owner_file(path) and not force):  # a crash leaves its owner file
            raise OutputError(
                "file_open",
                f"{path} is open in another program. Close it, and run again.",
                file=str(path),
            )
    if not force and (foreign := [path.name for path in present if not is_ours(path)]):
        was, it = agree(len(foreign), "was", "were"), agree(len(foreign), "it", "them")
        raise OutputError(
            "foreign_file",
            f"In {folder}, {series(foreign)} {was} changed since reportgen wrote {it}, or came "
            f"from elsewhere, so nothing was written. Move {it}, or give {it} up with --force.",
            elsewhere(folder),
            file=str(folder / foreign[0]),
        )
