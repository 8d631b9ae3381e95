"""Helper processes, which load a slow library while the main one is busy.

A helper is a fresh interpreter that runs this module. It never imports the caller's script, so it
is safe on every system, in notebooks, and without a main guard.
"""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from reportgen.errors import ReportgenError


def _charts() -> Callable[..., Any]:
    from reportgen.render.chart.picture import render_chart

    return lambda charts, late: [render_chart(chart) for chart in charts]


def _pdf() -> Callable[..., Any]:
    from reportgen.render.pdf import load_weasyprint, render_pdf

    load_weasyprint()
    return render_pdf


# Each loads its libraries and returns the task, whose last argument fetches a late input.
TASKS = {"charts": _charts, "pdf": _pdf}
_LIBRARIES = {"charts": "matplotlib", "pdf": "weasyprint"}
_PAGED = {"html", "pdf", "docx"}


class Task:
    """Runs the task in this process, when its result is asked for."""

    def __init__(self, name: str) -> None:
        self._name = name

    def start(self, *arguments: Any) -> None:
        self._arguments: Sequence[Any] = arguments

    def finish(self, late: Any = None) -> Any:
        return TASKS[self._name]()(*self._arguments, lambda: late)


class Helper(Task):
    """Runs the task in another process, from the moment that it is started."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )

    def start(self, *arguments: Any) -> None:
        super().start(*arguments)
        # The pipe blocks until the helper has loaded, so a thread does the waiting.
        self._sender = threading.Thread(
            target=self._send, args=[pickle.dumps(arguments)], daemon=True
        )
        self._sender.start()

    def _send(self, message: bytes) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # a helper that has failed says why in its answer
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def finish(self, late: Any = None) -> Any:
        assert self._process.stdout
        self._sender.join()
        if late is not None:
            self._send(pickle.dumps(late))
        try:
            result = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return super().finish(late)  # it died without a word; here the cause will show
        if isinstance(result, BaseException):
            raise result
        return result

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


@contextlib.contextmanager
def helpers_for(formats: Sequence[str]) -> Iterator[dict[str, Task]]:
    """A helper for each task whose library is still to be loaded, where Python can be started."""
    can_start = os.path.basename(sys.executable or "").lower().startswith("python")
    with contextlib.ExitStack() as stack:
        yield {
            name: stack.enter_context(contextlib.closing(Helper(name)))
            if can_start and _LIBRARIES[name] not in sys.modules
            else Task(name)
            for name in ["pdf"] * ("pdf" in formats) + ["charts"] * bool(_PAGED & set(formats))
        }


def _serve(name: str) -> None:
    gc.disable()
    if name == "charts" and hasattr(os, "nice"):
        os.nice(5)  # the pictures are needed last, so the other processes go first
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not reach the pipe
    result: Any
    try:
        task = TASKS[name]()
        result = task(*pickle.load(requests), lambda: pickle.load(requests))
    except (ReportgenError, MemoryError) as error:
        result = error
    except Exception:
        result = RuntimeError(f"The {name} helper failed.\n{traceback.format_exc()}")
    pickle.dump(result, answers)
    answers.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1])
