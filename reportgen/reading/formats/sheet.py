"""What the reader needs from a sheet, whatever the file's format."""

from collections.abc import Collection, Mapping, Sequence
from mmap import mmap
from typing import Any, NamedTuple, Protocol

from reportgen.messages import Notice
from reportgen.reading.cells import Cells
from reportgen.request.spec import Spec

# A file's bytes. A large file is mapped, not copied.
Content = bytes | mmap
# How files of each kind start.
ZIP, COMPOUND, SAV = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", (b"$FL2", b"$FL3")


def head_rows(spec: Spec) -> int:
    """How far down a header is looked for."""
    return 300 + (spec.header_row or 0)


class Body(NamedTuple):
    """The cells under a header, and the positions of its `hidden` and perhaps `shifted` rows.

    `formats` holds the columns' number formats, where the file has them.
    """

    cells: dict[int, Cells]
    notices: list[Notice]
    hidden: Sequence[int] = ()
    shifted: Sequence[int] = ()
    formats: Mapping[int, str] = {}


class Sheet(Protocol):
    """Rows and columns count from 0, from cell A1."""

    name: str
    hidden: bool
    # Both are empty for a workbook.
    separator: str
    encoding: str

    @property
    def head(self) -> Sequence[Sequence[Any]]:
        """The first rows."""

    @property
    def is_small(self) -> bool:
        """Whether more columns than the request needs can be read at no noticeable cost."""

    def body(
        self, header: int, used: Collection[int], others: Collection[int], verbatim: Collection[int]
    ) -> Body:
        """The `used` and some `others` columns. The `verbatim` ones keep their text as typed."""
