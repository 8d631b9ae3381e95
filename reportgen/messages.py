"""What reportgen tells its user: notices, reasons, advice and errors are all a `Message`.

Code decides by a message's `code` and `facts`, never by its English.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from reportgen.words import series

# Noncharacters, which `names.tidy` removes from users' text.
_OPEN, _INSTEAD, _CLOSE = "\ufde0", "\ufde1", "\ufde2"
_PER_CASE = re.compile(f"{_OPEN}(.*?){_INSTEAD}(.*?){_CLOSE}", re.DOTALL)


def per_case(text: str, instead: str = "") -> str:
    """Mark words that give one case's value or name, and what --no-data says `instead`."""
    return f"{_OPEN}{disclosed(text)}{_INSTEAD}{instead}{_CLOSE}"


def disclosed(text: str) -> str:
    return _PER_CASE.sub(r"\1", text)


def withheld(text: str) -> str:
    return _PER_CASE.sub(r"\2", text)


@dataclass(frozen=True)
class Remedy:
    """An `action` in plain words, such as "treat -99 as missing", and the options that do it.

    In `change`, the items of a list are added to the option's own, and None unsets the option.
    """

    action: str
    change: Mapping[str, Any] = field(hash=False)

    @property
    def typed(self) -> str:
        """The remedy for someone at a terminal."""
        from reportgen.request.command_text import change_text

        verb = "use" if "y" in self.change else "add"  # a command has its response already
        return f"To {self.action}, {verb} {change_text(self.change)}."


@dataclass(frozen=True)
class Message:
    """`text` says what happened, and `facts` holds its particulars: a column, rows, an option.

    The text names no flag, since not everyone types one. The fact `see` lists the options that
    would help, where no remedy can give their values.
    """

    code: str
    text: str
    remedies: tuple[Remedy, ...] = field(default=(), kw_only=True)
    facts: Mapping[str, Any] = field(default_factory=dict, kw_only=True, compare=False)

    def at(self, place: str) -> Self:
        """The same message, after words that say where it arose."""
        return replace(self, text=place + self.text)

    @property
    def in_words(self) -> str:
        """The message for the reader of a report, who has no command to type."""
        actions = series((remedy.action for remedy in self.remedies), joint="or")
        return f"{self.text} One could {actions}.".strip() if actions else self.text

    @property
    def typed(self) -> str:
        """The message for someone at a terminal, who may see their own data."""
        from reportgen.request.spec import flag

        see = series(map(flag, self.facts.get("see", ())), joint="or")
        parts = [self.text, *(remedy.typed for remedy in self.remedies), see and f"See {see}."]
        return disclosed(" ".join(parts).strip())


@dataclass(frozen=True)
class Notice(Message):
    """Something the reader should know about how the result came about.

    `topic` is "reading", "rows" or "model". A warning also stands on page one.
    """

    topic: str
    warning: bool = False
