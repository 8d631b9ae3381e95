"""Helper processes: they load a slow library while the main one is busy, and can be stopped.

A helper is a fresh interpreter that runs this module and makes one call. multiprocessing's pools
would import the caller's script again, which fails without a main guard; loky's does not, but
takes a tenth as long to start as a whole small report.
"""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import pkgutil
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from reportgen.errors import ReportgenError

if TYPE_CHECKING:
    from reportgen.render.allowance import Allowance
    from reportgen.request.spec import Spec

T = TypeVar("T")
_LARGE_FILE = 500_000  # bytes
_WATCH_EVERY = 0.05  # seconds
PAGED = {"html", "pdf", "docx"}
# For each job, what its helper loads while it waits, and the libraries that make it slow to load.
_JOBS = {
    "charts": ("reportgen.render.chart.picture", ["matplotlib"]),
    "pdf": ("reportgen.render.pdf:warm_up", ["weasyprint", "plutoprint"]),
    "print": ("reportgen.render.template_folder", []),
    "screen": ("reportgen.render.template_folder", []),
}


class Stopped(Exception):
    """A helper died, or a call with an allowance passed it or failed in an unforeseen way."""


class Here:
    """Makes the call in this process, when its result is first asked for."""

    def start(
        self, call: Callable[..., T], late: Future[Any] | None = None, within: object = None
    ) -> Callable[[], T]:
        return cache(partial(call, late.result) if late else call)


class Helper:
    """Starts by loading `ahead`: a module, or "module:function" to call."""

    def __init__(self, ahead: str) -> None:
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._waiter = ThreadPoolExecutor(1)
        paths = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, ahead],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": paths, "TMPDIR": self._scratch.name},
        )

    def start(
        self,
        call: Callable[..., T],
        late: Future[Any] | None = None,
        within: Allowance | None = None,
    ) -> Callable[[], T]:
        """Gives a function that waits for the result.

        With `late`, the call gets one more argument: a function that waits for that future.
        """
        future = self._waiter.submit(self._call, call, late, within)

        @cache
        def wait() -> T:
            try:
                return future.result()
            except Stopped:
                if within:
                    raise
            return Here().start(call, late)()  # it died without a word; here the cause will show

        return wait

    def _call(
        self, call: Callable[..., T], late: Future[Any] | None, within: Allowance | None
    ) -> T:
        requests = self._process.stdin
        assert requests
        with ThreadPoolExecutor(1) as watcher:
            excess = watcher.submit(self._watch, within) if within else None
            try:
                with contextlib.suppress(OSError):  # a helper that has failed says why below
                    requests.write(pickle.dumps((call, bool(late))))
                    requests.flush()
                answer, _ = self._process.communicate(pickle.dumps(late.result()) if late else None)
            finally:
                self._process.kill()
                self._process.wait()
        if excess and excess.result():
            raise Stopped(excess.result())
        if self._process.returncode:
            raise Stopped("the process that ran it crashed")
        result, trace = pickle.loads(answer)
        if not trace:
            return result
        if isinstance(result, ReportgenError):
            raise result
        if within:
            raise Stopped(f"the page cannot be made ({trace.splitlines()[-1][:200]})")
        raise result or RuntimeError(f"A helper failed.\n{trace}")

    def _watch(self, allowance: Allowance) -> str:
        """Stop the process if it passes its allowance, and say how it did."""
        import psutil

        # Turns are counted, not the clock read, so that a laptop's sleep is not held against it.
        for _ in range(round(allowance.seconds / _WATCH_EVERY)):
            if self._process.returncode is not None:
                return ""
            with contextlib.suppress(psutil.Error):
                # On Windows a virtual environment's python.exe only starts the real one.
                first = psutil.Process(self._process.pid)
                family = [first, *first.children(recursive=True)]
                if sum(member.memory_info().rss for member in family) > allowance.memory:
                    self._process.kill()
                    return f"it took over {allowance.memory / 1e6:,.0f} MB of memory"
            time.sleep(_WATCH_EVERY)
        self._process.kill()
        return f"it was still running after {allowance.seconds:,} seconds"

    def close(self) -> None:
        # Closing the pipe to a process that has ended can fail, which does no harm.
        with self._scratch, contextlib.suppress(OSError), self._process, self._waiter:
            self._process.kill()


class Helpers(contextlib.ExitStack):
    """The helpers of one report, which are stopped on leaving the `with` block."""

    def __init__(self) -> None:
        super().__init__()
        self._started: dict[str, Helper] = {}

    def start(self, job: str, apart: bool = False) -> None:
        """Only if that saves loading a library here, or the job must be kept `apart`."""
        ahead, libraries = _JOBS[job]
        pays = libraries and not any(library in sys.modules for library in libraries)
        # Python that is embedded in another program cannot be started again.
        can_start = os.path.basename(sys.executable or "").lower().startswith("python")
        if can_start and (apart or pays):
            self._started[job] = self.enter_context(contextlib.closing(Helper(ahead)))

    def __getitem__(self, job: str) -> Helper | Here:
        return self._started.get(job) or Here()


@contextlib.contextmanager
def helpers_for(formats: Sequence[str], spec: Spec) -> Iterator[Helpers]:
    """Start the helpers that pay for these formats."""
    with Helpers() as helpers:
        # In a small job this process has time for the charts while the PDF is laid out.
        if PAGED & set(formats) and ("pdf" not in formats or _is_large(spec.data)):
            helpers.start("charts")
        for job, kind in (("pdf", "pdf"), ("print", "pdf"), ("screen", "html")):
            if kind in formats:
                helpers.start(job, apart=bool(spec.template))
        yield helpers


def _is_large(data: Path | None) -> bool:
    return bool(data and os.path.isfile(data) and os.path.getsize(data) > _LARGE_FILE)


def _serve(ahead: str) -> None:
    gc.disable()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not reach the pipe
    try:
        if callable(load := pkgutil.resolve_name(ahead)):
            load()
        receive = partial(pickle.load, sys.stdin.buffer)
        call, has_late = receive()
        answer = call(receive) if has_late else call(), ""
    except Exception as error:
        foreseen = isinstance(error, ReportgenError | MemoryError)
        answer = error if foreseen else None, traceback.format_exc()
    pickle.dump(answer, answers)
    answers.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1])
