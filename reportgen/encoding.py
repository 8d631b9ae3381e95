"""Turning the bytes of a text file into UTF-8, for data files and syntax files alike."""

import numpy as np
from charset_normalizer import from_bytes

from reportgen.errors import DataError, RequestError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BLOCK = 1 << 16


def to_utf8(data: bytes, name: str, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it had."""
    if not encoding:
        # At the usual threshold, a column of € or ° signs passes for noise, and a few true minus
        # signs make cp1252 outrank UTF-8.
        answers = from_bytes(_telling(data), cp_isolation=_ENCODINGS, threshold=1)
        best = max(answers, key=lambda answer: answer.encoding == "utf_8", default=None)
        if best is None:
            raise DataError(
                "unknown_encoding",
                f"{name} is damaged, or is text in an encoding that was not recognised. Name it "
                "with --encoding (such as cp1252 or cp1251), or save the file as CSV UTF-8.",
            )
        if (encoding := best.encoding) == "utf_8":
            return data, encoding
    try:
        return str(data, encoding).encode(), encoding
    except UnicodeError:
        raise DataError(
            "wrong_encoding", f"{name} is not {encoding} text. Try another --encoding."
        ) from None
    except (LookupError, ValueError):
        raise RequestError(
            "no_such_encoding", f'There is no encoding "{encoding}". Try utf-8 or cp1252.'
        ) from None


def _telling(data: bytes) -> bytes:
    """The text without its later blocks of pure ASCII, which say nothing about the encoding."""
    starts = np.arange(0, len(data), _BLOCK)
    blocks = np.frombuffer(data, np.uint8, len(data) // _BLOCK * _BLOCK).reshape(-1, _BLOCK)
    telling = np.append(blocks.max(axis=1) > 127, True)[: len(starts)] | (starts == 0)
    return b"".join(data[start : start + _BLOCK] for start in starts[telling])
