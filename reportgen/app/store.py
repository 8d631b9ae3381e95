"""The user's work on disk: a folder for each, with its files and the drafts that undo walks."""

from __future__ import annotations

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from threading import RLock
from typing import IO, Any

import platformdirs

from reportgen.app.draft import Draft, plain
from reportgen.errors import RequestError
from reportgen.names import tidy
from reportgen.output.lock import locked

MOST_UNDONE = 100
_FORMAT = 1
_ID = re.compile(r"[0-9a-f]{16}")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)


def default_home() -> Path:
    named = os.environ.get("REPORTGEN_HOME")
    return Path(named).absolute() if named else platformdirs.user_data_path("reportgen", False)


def private_folder(path: Path) -> Path:
    path.mkdir(0o700, parents=True, exist_ok=True)
    return path


def private_file(path: Path) -> IO[bytes]:
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600))


def safe_name(name: str) -> str:
    """The last part of a path, as any system would take it for a plain file's name."""
    name = re.sub(r'[<>:"|?*]', "_", tidy(PureWindowsPath(name).name)).strip(". ") or "data"
    stem, suffix = os.path.splitext(name)
    name = stem.encode()[:150].decode(errors="ignore") + suffix[:12]
    return f"_{name}" if _DEVICE.fullmatch(name) else name


@dataclass
class Work:
    """`at` is the place in `history` that undo has reached. `revision` counts every change."""

    folder: Path
    history: list[dict[str, Any]] = field(default_factory=lambda: [vars(Draft())])
    at: int = 0
    revision: int = 0
    saved: float = 0.0

    @property
    def id(self) -> str:
        return self.folder.name

    def draft(self) -> Draft:
        """A copy, to read or to change."""
        return Draft(**plain(self.history[self.at]))

    def record(self, draft: Draft, in_place: bool = False) -> None:
        """Make `draft` the present. `in_place`, it is no step for undo."""
        if in_place:
            self.history[self.at] = vars(draft)
        else:
            self.history = [*self.history[: self.at + 1][-MOST_UNDONE:], vars(draft)]
            self.at = len(self.history) - 1

    def step(self, by: int) -> None:
        self.at = min(max(self.at + by, 0), len(self.history) - 1)

    def new_place(self) -> Path:
        return private_folder(private_folder(self.folder / "files") / secrets.token_hex(4))

    def keep(self, name: str, content: IO[bytes], place: Path | None = None) -> str:
        """Copy a file in, and give the path by which a draft knows it."""
        path = (place or self.new_place()) / safe_name(name)
        with private_file(path) as file:
            shutil.copyfileobj(content, file, 1 << 20)
        return self.known_as(path)

    def known_as(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def save(self) -> None:
        self.revision, self.saved = self.revision + 1, time.time()
        record = {name: value for name, value in vars(self).items() if name != "folder"}
        with private_file(self.folder / "work.new") as file:
            file.write(json.dumps({"format": _FORMAT, **record}).encode())
        os.replace(self.folder / "work.new", self.folder / "work.json")


class Store:
    """The disk is the only copy, so any number of tabs and servers agree."""

    def __init__(self, home: Path) -> None:
        self.home = private_folder(home)
        self._works = private_folder(home / "work")
        self._lock = RLock()  # Windows cannot replace a file that another thread is reading

    @contextmanager
    def new(self) -> Iterator[Work]:
        """A work that is kept only if the block succeeds."""
        work = Work(private_folder(self._works / secrets.token_hex(8)))
        try:
            yield work
            work.save()
        except BaseException:
            shutil.rmtree(work.folder, ignore_errors=True)
            raise

    def get(self, name: str) -> Work:
        if _ID.fullmatch(name):
            with self._lock, suppress(OSError, ValueError, TypeError, LookupError, AttributeError):
                record = json.loads((self._works / name / "work.json").read_bytes())
                if record.pop("format") == _FORMAT:
                    work = Work(self._works / name, **record)
                    work.draft()
                    return work
        raise RequestError("no_such_work", "This work has been deleted, or cannot be read.")

    @contextmanager
    def editing(self, name: str) -> Iterator[Work]:
        with self._lock, locked(self.get(name).folder):
            work = self.get(name)
            yield work
            work.save()

    def recent(self) -> list[Work]:
        works = []
        for folder in self._works.iterdir():
            with suppress(RequestError):
                works.append(self.get(folder.name))
        return sorted(works, key=lambda work: -work.saved)

    def delete(self, name: str) -> None:
        with self._lock:
            shutil.rmtree(self.get(name).folder)

    def invite(self) -> str:
        """A token for one visit. Other users can read the command that starts a browser."""
        token = secrets.token_hex(24)
        private_file(private_folder(self.home / "invitations") / token).close()
        return token

    def redeem(self, token: str) -> bool:
        for path in self.home.glob("invitations/*"):
            with suppress(OSError):
                is_old = time.time() - path.stat().st_mtime > 600
                if is_old or secrets.compare_digest(path.name.encode(), token.encode()):
                    path.unlink()
                    if not is_old:
                        return True
        return False
