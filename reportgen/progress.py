"""Telling a watcher how far a job has come, and stopping the job when the watcher asks.

The watcher belongs to the calling thread, so jobs that run side by side never meet.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import NamedTuple

from reportgen.errors import Cancelled


class Watcher(NamedTuple):
    progress: Callable[[str], None] | None = None
    cancel: Event | None = None

    def check(self) -> None:
        if self.cancel and self.cancel.is_set():
            raise Cancelled("cancelled", "The job was cancelled.")


_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def watcher() -> Watcher:
    return _WATCHER.get() or Watcher()


@contextmanager
def watched(by: Watcher) -> Iterator[None]:
    token = _WATCHER.set(by)
    try:
        yield
    finally:
        _WATCHER.reset(token)


def announce(step: str) -> None:
    """Say what comes next, unless the job has been cancelled."""
    current = watcher()
    current.check()
    if current.progress:
        current.progress(step)
