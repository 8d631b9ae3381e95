"""Regular expressions that are compiled when first used: a clean table needs few of them."""

import re
from typing import Any, AnyStr, cast


class _Late:
    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(*self._arguments), name))
        return found


def late(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    return cast(re.Pattern[AnyStr], _Late(pattern, flags))


LETTER, YEAR = late(r"[^\W\d]"), late(r"(19|20)\d\d")
