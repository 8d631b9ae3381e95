"""Turn a spreadsheet into a finished linear-regression report. Start at `analyze`."""

from reportgen.api import Data, Result, analyze, load
from reportgen.errors import (
    Cancelled,
    DataError,
    LimitError,
    OutputError,
    ReportgenError,
    RequestError,
    SetupError,
)
from reportgen.version import VERSION as __version__

__all__ = [
    "Cancelled",
    "Data",
    "DataError",
    "LimitError",
    "OutputError",
    "ReportgenError",
    "RequestError",
    "Result",
    "SetupError",
    "__version__",
    "analyze",
    "load",
]
