"""One writer at a time in a folder. The system frees the lock when its process dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from reportgen.errors import OutputError

_PATIENCE = 60  # seconds


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    deadline = time.monotonic() + _PATIENCE
    while True:
        with ExitStack() as release:
            if _take(folder, release):
                yield
                return
        if time.monotonic() > deadline:
            raise OutputError(
                "folder_busy",
                f"Another run is writing to {folder}. Run again when it has ended.",
                file=str(folder),
            )
        time.sleep(0.05)


if sys.platform == "win32":

    def _take(folder: Path, release: ExitStack) -> bool:
        """Windows does not delete an open file, so a lock that can be deleted has no holder."""
        path = folder / ".reportgen.lock"

        def clear() -> None:
            with suppress(OSError):
                path.unlink()

        clear()
        try:
            handle = os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY)
        except FileExistsError:
            return False
        release.callback(clear)
        release.callback(os.close, handle)
        return True

else:
    import fcntl

    def _take(folder: Path, release: ExitStack) -> bool:
        handle = os.open(folder, os.O_RDONLY)
        release.callback(os.close, handle)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:  # some network drives have no locks, and must still take reports
            return not isinstance(error, BlockingIOError)
        return True
