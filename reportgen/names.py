"""Matching the names that users type with the names that files hold."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

# A terminal's colour codes, what XML forbids, invisible marks, and the noncharacters of our markup.
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)
_SPACING, _BETWEEN_DIGITS = re.compile(r"[\s_]+"), re.compile(r"(?<=\d)[\s_]+(?=\d)")


def tidy(text: str) -> str:
    """Text on one line, without padding or unprintable characters."""
    return " ".join(unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text)).split())


def key(text: str) -> str:
    """What is left of a name when case and spacing are ignored. Q1_1 is still not Q11."""
    if text.isascii() and text.isalnum():
        return text.lower()
    plain = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return _SPACING.sub("", _BETWEEN_DIGITS.sub("\0", plain))


def natural(text: str) -> list[tuple[str, int]]:
    """A sort key that ignores case and puts "week 2" before "week 10"."""
    runs = re.findall("([^0-9]*)([0-9]{0,18})", text.casefold())
    return [(letters, int(digits or -1)) for letters, digits in runs]


class Names:
    """A list of names, searched by exact spelling, then in any case, and then by `key`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self._by_key: defaultdict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(names):
            if name:
                self._by_key[key(name)].append(position)

    def matches(self, text: str) -> list[int]:
        near = self._by_key.get(key(text), [])
        if len(near) < 2:
            return near
        text = tidy(text)
        exact = [i for i in near if self.names[i] == text]
        return exact or [i for i in near if self.names[i].casefold() == text.casefold()] or near

    def find(self, text: str) -> str | None:
        """The name that `text` stands for, if any does."""
        matches = self.matches(text)
        return self.names[matches[0]] if matches else None
