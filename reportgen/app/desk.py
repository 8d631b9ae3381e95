"""One open work in memory: its file, its table and its report, kept up with its draft."""

from __future__ import annotations

import logging
import secrets
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any, TypeVar

from reportgen.app.controls import in_group
from reportgen.app.download import write_folder, write_one
from reportgen.app.draft import Draft
from reportgen.app.preview import Preview
from reportgen.app.store import Work, private_folder
from reportgen.app.table import Table, read_all, sheet_names
from reportgen.errors import Cancelled, ReportgenError, RequestError
from reportgen.messages import Message
from reportgen.models.study import run_study
from reportgen.progress import Watcher, announce, watched
from reportgen.reading.source import DataFile
from reportgen.request.spec import FORMATS, Spec, convert
from reportgen.topics.results import Results

T = TypeVar("T")
_SHAPING = ("compute", "where", "drop_rows", "order", "by", "frequency", *in_group("words"))


def message_of(error: Exception) -> Message:
    if isinstance(error, ReportgenError):
        return error.message
    if isinstance(error, MemoryError):
        return Message("memory", "There is not enough memory for this. Use fewer rows or columns.")
    if isinstance(error, OSError):
        return Message("disk", f"A file could not be read or written: {error.strerror}.")
    logging.getLogger("reportgen").error("An unforeseen fault", exc_info=error)
    return Message("unforeseen", "reportgen met a fault of its own here. Your work is safe.")


class Job:
    """A call on a thread of its own, once it has its `turn`. `step` says how far it has come."""

    def __init__(self, call: Callable[[], object], turn: Lock, after: Job | None = None) -> None:
        self.step, self.cancel, self.done = "Working", Event(), Event()
        self.fault: Message | None = None
        self.has_succeeded = False
        Thread(target=self._run, args=(call, turn, after), daemon=True).start()

    def _run(self, call: Callable[[], object], turn: Lock, after: Job | None) -> None:
        if after:
            after.done.wait()
        watcher = Watcher(lambda step: setattr(self, "step", step), self.cancel)
        try:
            with turn, watched(watcher):
                watcher.check()
                call()
            self.has_succeeded = True
        except Cancelled:
            pass
        except Exception as error:
            self.fault = message_of(error)
        finally:
            self.done.set()

    @property
    def is_running(self) -> bool:
        return not (self.done.is_set() or self.cancel.is_set())


class Desk:
    """`table` and `preview` are the last that could be made, and may be behind the draft."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sheets: list[str] = []
        self.table: Table | None = None
        self.preview: Preview | None = None
        self.job: Job | None = None
        self.downloads: dict[str, tuple[Job, Path]] = {}
        self._turn, self._lock = Lock(), Lock()
        self._wanted, self._shown, self._revision = "", "", 0
        self._made: dict[str, tuple[object, Any]] = {}

    def follow(self, work: Work, again: bool = False) -> Job:
        """Start on its draft, unless that has been done or a later one has come."""
        draft = work.draft()
        wanted = repr((draft.options(self.folder, draft.current), self._key(draft)))
        with self._lock:
            if self.job and work.revision < self._revision:
                return self.job
            self._revision = work.revision
            if again or wanted != self._wanted or not self.job:
                if self.job:
                    self.job.cancel.set()
                self._wanted, self.job = wanted, Job(lambda: self._update(draft), self._turn)
            return self.job

    def is_fresh(self, draft: Draft) -> bool:
        return bool(self.preview) and self._shown == self._key(draft)

    def _key(self, draft: Draft) -> str:
        return repr([sorted(draft.options(self.folder, at).items()) for at in draft.ready])

    def _once(self, stage: str, key: object, make: Callable[[], T]) -> T:
        """Each stage remembers only its latest result."""
        if self._made.get(stage, (None,))[0] != key:
            self._made.pop(stage, None)
            self._made[stage] = key, make()
        return self._made[stage][1]

    def _file(self, path: Path) -> DataFile:
        return self._once("file", path, lambda: DataFile(path))

    def _update(self, draft: Draft) -> None:
        spec = Spec(**convert(draft.options(self.folder, draft.current)))
        if not spec.data:
            self.table = self.preview = None
            return
        announce("Reading the data")
        key = [getattr(spec, name) for name in in_group("reading")]
        sheets = []
        try:
            file = self._file(spec.data)
            sheets = self._once("sheets", key, lambda: sheet_names(file, spec))
            reading = self._once("reading", key, lambda: read_all(file, spec))
        except Exception:
            self.table = None
            raise
        finally:
            self.sheets = sheets
        key = [*key, *(getattr(spec, name) for name in _SHAPING)]
        self.table = self._once("table", key, lambda: Table(reading, spec))
        if not draft.ready:
            self.preview = None
        elif not self.is_fresh(draft):
            preview = Preview(Results(run_study(self._specs(draft), file)))
            self.preview, self._shown = preview, self._key(draft)

    def _specs(self, draft: Draft) -> list[Spec]:
        """Of several sheets, the report reads the one that the grid shows."""
        specs = draft.specs(self.folder)
        if self.table and self.sheets[1:] and not specs[0].sheet:
            return [replace(spec, sheet=self.table.dataset.source.sheet) for spec in specs]
        return specs

    def download(self, work: Work, kind: str) -> str:
        """Start on one format or on the "zip", and give the ticket for it."""
        draft, update = work.draft(), self.follow(work)
        if kind not in (*FORMATS, "zip"):
            raise RequestError("no_such_format", "There is no such format.")
        with self._lock:
            for ticket in [key for key, (job, _) in self.downloads.items() if job.done.is_set()][
                :-3
            ]:
                del self.downloads[ticket]
            for old in self.folder.glob("downloads/*"):
                if old.name not in self.downloads:
                    shutil.rmtree(old, ignore_errors=True)
            ticket = secrets.token_hex(6)
            place = private_folder(private_folder(self.folder / "downloads") / ticket)
            path = place / f"{Path(draft.file_name).stem}-report.{kind}"

            def write() -> None:
                if not (self.preview and self.is_fresh(draft)):
                    raise RequestError("not_ready", "There is no finished report to download yet.")
                if kind == "zip":
                    write_folder(self._specs(draft), self._file(self.folder / draft["data"]), path)
                else:
                    write_one(self.preview.results, path)

            self.downloads[ticket] = Job(write, self._turn, update), path
        return ticket

    def cancel(self) -> None:
        for job in (self.job, *(job for job, _ in self.downloads.values())):
            if job and job.is_running:
                job.cancel.set()
