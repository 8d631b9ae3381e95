"""What has been read from one file, shared by every thread that reads it."""

from collections.abc import Callable, Hashable, Mapping
from threading import RLock
from typing import Any, TypeVar

from reportgen.reading.cells import Cells

Made = TypeVar("Made")


class Memo:
    """Without `keeps_columns`, a column's memory is free again once its reader has done."""

    def __init__(self, keeps_columns: bool) -> None:
        self._keeps_columns = keeps_columns
        self._made: dict[Hashable, Any] = {}
        self._lock = RLock()

    def get(self, key: Hashable, make: Callable[[], Made]) -> Made:
        with self._lock:
            if key not in self._made:
                self._made[key] = make()
            return self._made[key]

    def columns(
        self, keys: Mapping[int, Hashable], read: Callable[[list[int]], dict[int, Cells]]
    ) -> dict[int, Cells]:
        """The columns at these positions. `read` gets those that are not here yet."""
        if not self._keeps_columns:
            return read(list(keys))
        with self._lock:
            if absent := [i for i, key in keys.items() if key not in self._made]:
                for i, cells in read(absent).items():
                    cells.numbers.flags.writeable = False
                    self._made[keys[i]] = cells
            return {i: self._made[key] for i, key in keys.items()}
