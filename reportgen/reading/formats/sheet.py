"""What the reader needs from a sheet, whatever the file's format."""

from collections.abc import Collection, Sequence
from mmap import mmap
from typing import Any, Protocol

from reportgen.messages import Notice
from reportgen.reading.cells import Cells
from reportgen.request.spec import Spec

# A file's bytes. A large file is mapped, not copied.
Content = bytes | mmap


def head_rows(spec: Spec) -> int:
    """How far down a header is looked for."""
    return 300 + (spec.header_row or 0)


class Sheet(Protocol):
    """Rows and columns count from 0, from cell A1."""

    name: str
    hidden: bool
    separator: str  # empty for a workbook

    @property
    def head(self) -> Sequence[Sequence[Any]]:
        """The first rows."""

    def columns(
        self, header: int, used: Collection[int], labels: Collection[int], verbatim: Collection[int]
    ) -> tuple[dict[int, Cells], list[Notice]]:
        """The cells under row `header` in the `used` columns and in those that may hold `labels`.

        The `verbatim` columns, which are among the `used`, keep their text as it was typed.
        """
