"""Putting files on disk: all of them or none, even if the process is killed.

A delivery has a hidden folder of its own, ASIDE. It writes each new file as ASIDE-NAME, with the
manifest last. Then it moves all the old files into ASIDE, and only then the new ones into place, so
that two runs' files never stand side by side. Replacing the manifest completes it. Until then it
is undone, by this process or by the next one that holds the folder.
"""

from __future__ import annotations

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from reportgen.errors import OutputError, SetupError
from reportgen.output.lock import locked
from reportgen.output.manifest import MANIFEST, Manifest, digest, digest_of, read_manifest
from reportgen.output.room import check_name, check_room
from reportgen.request.spec import FORMATS

_PREFIX = ".reportgen-"
_ASIDE = re.compile(re.escape(_PREFIX) + r"[a-z0-9_]{8}")
_DELIVERED = re.compile(rf"analysis\.toml|.*\.({'|'.join(FORMATS)})", re.I)


@contextmanager
def holding(folder: Path, create: bool = False) -> Iterator[None]:
    """Have the folder to ourselves, with any interrupted delivery undone."""
    check_name(folder)
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise OutputError(
            "not_a_folder",
            f"{folder} is a file, not a folder. Choose another place.",
            option="output",
            file=str(folder),
        )
    try:
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        if not folder.is_dir():
            yield
            return
        with locked(folder):
            for aside in unfinished(folder):
                _settle(aside)
            yield
    except OSError as error:
        is_place = isinstance(error, PermissionError | NotADirectoryError | FileExistsError)
        fix = "If a report is open, close it" if is_place else "If the disk is full, make room"
        raise (OutputError if is_place else SetupError)(
            "cannot_write",
            f"Cannot write to {folder}: {error.strerror}. {fix}; otherwise choose another place. "
            "The earlier files are as they were.",
            option="output",
            file=str(folder),
        ) from None


def unfinished(folder: Path) -> list[Path]:
    """The ASIDE of each delivery that is under way, or was interrupted."""
    found = []
    with suppress(OSError):
        for path in folder.iterdir():
            with suppress(OSError):
                is_aside = _ASIDE.fullmatch(path.name) and not path.is_symlink()
                if is_aside and all(map(_DELIVERED.fullmatch, os.listdir(path))):
                    found.append(path)
    return found


def recover(folder: Path) -> None:
    if unfinished(folder):
        with holding(folder):
            pass


def deliver_one(path: Path, content: bytes, inputs: Iterable[Path], force: bool) -> None:
    check_name(path)
    with holding(path.parent, create=True):
        check_room(path.parent, [path.name], inputs, force)
        deliver(path.parent, {path.name: content})


def deliver(
    folder: Path,
    files: Mapping[str, bytes],
    run: dict[str, Any] | None = None,
    remove: Sequence[str] = (),
) -> None:
    """Write `files` and delete `remove`, in a folder that the caller is `holding`."""
    before = read_manifest(folder)
    written = {name: value for name, value in before.written.items() if name not in remove}
    written |= {name: digest(content) for name, content in files.items()}
    staged = {**files, MANIFEST: Manifest(written, run or before.run).encode()}
    aside = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=folder))
    try:
        for name, content in staged.items():
            _stage(_staged(aside, name), content, folder / name)
        for name in (*files, *remove):
            if os.path.lexists(folder / name):
                os.replace(folder / name, aside / name)
        for name in staged:
            os.replace(_staged(aside, name), folder / name)
    finally:
        with suppress(OSError):  # the next run tries again
            try:
                _settle(aside)
            except KeyboardInterrupt:
                _settle(aside)
                raise


def _staged(aside: Path, name: str) -> Path:
    """In the folder itself, so that a new file takes the folder's permissions."""
    return aside.with_name(f"{aside.name}-{name}")


def _stage(path: Path, content: bytes, old: Path) -> None:
    """A file that replaces another is at no time open to more people than that one."""
    inherits = old.is_file() and not old.is_symlink()
    mode = 0o600 if inherits else 0o666
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        if inherits:
            with suppress(OSError):  # a memory stick has no owners or modes
                _inherit(path, old)
        file.write(content)


def _inherit(path: Path, old: Path) -> None:
    """The group goes first: where it cannot be kept, the file stays private."""
    status = old.stat()
    if status.st_gid != path.stat().st_gid:
        shutil.chown(path, group=status.st_gid)
    shutil.copystat(old, path)
    if status.st_uid != path.stat().st_uid:
        shutil.chown(path, user=status.st_uid)


def _settle(aside: Path) -> None:
    """Undo the delivery unless it was completed, and clear up. This too may be interrupted."""
    folder = aside.parent
    if planned := read_manifest(folder, _staged(aside, MANIFEST).name).written:
        before = read_manifest(folder).written
        for name, new in planned.items():
            is_placed = not _staged(aside, name).exists() and digest_of(folder / name) == new
            if is_placed and (before.get(name) != new or os.path.lexists(aside / name)):
                _delete(folder / name)
        for old in aside.iterdir():
            if not os.path.lexists(folder / old.name):  # or else someone has edited the new one
                os.replace(old, folder / old.name)
    _delete(_staged(aside, MANIFEST))
    staged = [path for path in folder.iterdir() if path.name.startswith(f"{aside.name}-")]
    for path in (*staged, *aside.iterdir()):
        _delete(path)
    aside.rmdir()


def _delete(path: Path) -> None:
    if os.name == "nt" and path.is_file() and not path.is_symlink():
        path.chmod(stat.S_IWRITE)  # Windows keeps a read-only file
    path.unlink(missing_ok=True)
