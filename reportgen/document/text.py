"""Inline styles inside ordinary strings.

A style starts at one of Unicode's noncharacters, which `names.tidy` removes from users' text, so
wording can be built with f-strings while nothing that a user typed is ever taken for markup.
Styles nest.
"""

import re

_STYLES = {
    "\ufdd0": "",
    "\ufdd1": "italic",
    "\ufdd2": "bold",
    "\ufdd3": "code",
    "\ufdd4": "sub",
    "\ufdd5": "sup",
}
_MARKS = {style: mark for mark, style in _STYLES.items()}
_MARK = re.compile(f"([{''.join(_STYLES)}])")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")

# The styles of a run, the outermost first. Plain text has none.
Styles = tuple[str, ...]


def _styled(style: str, text: str) -> str:
    return _MARKS[style] + text + _MARKS[""]


def italic(text: str) -> str:
    return _styled("italic", text)


def bold(text: str) -> str:
    return _styled("bold", text)


def code(text: str) -> str:
    return _styled("code", text)


def sub(text: str) -> str:
    return _styled("sub", text)


def sup(text: str) -> str:
    return _styled("sup", text)


def spans(text: str) -> list[tuple[Styles, str]]:
    """(styles, text) runs. An end mark closes the latest style that is still open."""
    first, *rest = _MARK.split(text)
    runs: list[tuple[Styles, str]] = [((), first)]
    opened: Styles = ()
    for mark, run in zip(rest[::2], rest[1::2], strict=True):
        opened = (*opened, _STYLES[mark]) if _STYLES[mark] else opened[:-1]
        runs.append((tuple(dict.fromkeys(opened)), run))
    return [(styles, run) for styles, run in runs if run]


def plain(text: str) -> str:
    return _MARK.sub("", text)


def writable(text: str) -> str:
    """Without the characters that XML cannot hold."""
    return _NOT_XML.sub("", text)


def script_of(styles: Styles) -> str:
    """The innermost of "sub" and "sup", if any, for a format that cannot set both."""
    return next((style for style in reversed(styles) if style in ("sub", "sup")), "")
