"""Cutting SPSS syntax into commands and tokens, by the rules of SPSS's syntax window."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reportgen.errors import RequestError

_TOKEN = re.compile(
    r"""(?P<comment>/\*.*?(?:\*/|$))
    | (?P<string>'(?:[^']|'')*+'|"(?:[^"]|"")*+")
    | (?P<word>[^\s/=(),'"*<>~]+)
    | (?P<mark><=|>=|<>|~=|\S)""",
    re.VERBOSE,
)
_COMMENT_COMMAND = re.compile(r"\s*(\*|comm(e|en|ent)?\b)", re.IGNORECASE)
# The unmistakable start of a command. After a line with no full stop, SPSS runs it in a batch
# job and swallows it in a syntax window, so neither reading is safe.
_COMMAND_START = re.compile(
    r"""\s*+( reg(?:r|ress|ression)? (?=\s*+(?:$|/)|\s++(?:var|dep)\w*+\s*+=)
    | comp(?:ute)? (?=\s++[^\s=]++\s*+=) | recode (?=[^(]*+\([^=]*+=) | (?:do\s++)?if (?=\s*+\()
    | (?:filter|weight)\s++by | split\s++file | select\s++if | sort\s++cases | get\s++file
    | missing\s++values (?=[^(]*+\() | temporary (?=\.) )""",
    re.IGNORECASE | re.VERBOSE,
)


def line_fault(line: int, text: str) -> RequestError:
    """The reader of the file puts the file's name in front."""
    return RequestError("syntax", f"line {line}: {text}", line=line)


class Token(NamedTuple):
    """`kind` is word (a name, keyword or number), string (without its quotes) or mark."""

    kind: str
    text: str
    line: int

    def means(self, keyword: str) -> bool:
        """Whether this is `keyword`, in any case, whole or cut to three letters or more."""
        typed = self.text.upper()
        return (
            self.kind != "string"
            and keyword.startswith(typed)
            and (len(typed) >= min(3, len(keyword)))
        )

    def among(self, keywords: Iterable[str]) -> str | None:
        """The first of `keywords` that this token means."""
        return next(filter(self.means, keywords), None)

    def fault(self, message: str) -> RequestError:
        return line_fault(self.line, message)


def starts_with(tokens: Sequence[Token], phrase: str) -> bool:
    keywords = phrase.split()
    return len(tokens) >= len(keywords) and all(map(Token.means, tokens, keywords))


def commands_in(text: str) -> Iterator[list[Token]]:
    """Each command but comments. A full stop at the end of a line, or a blank line, ends one."""
    command: list[Token] = []
    in_comment = False
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if (command or in_comment) and (name := _command_started_by(line)):
            raise line_fault(
                number,
                f"{name} follows a {'comment' if in_comment else 'command'} that "
                "has not ended. Put a full stop at the end of the line before it.",
            )
        in_comment = in_comment or (not command and bool(_COMMENT_COMMAND.match(line)))
        tokens, stopped = _tokens(line, number)
        if in_comment:
            stopped = stopped or line.rstrip().endswith(".")
        else:
            command += tokens
        if stopped or not line.strip():
            if command:
                yield _strings_joined(command)
            command, in_comment = [], False
    if command:
        yield _strings_joined(command)


def _command_started_by(line: str) -> str | None:
    match = _COMMAND_START.match(line)
    return " ".join(match[1].upper().split()) if match else None


def _tokens(line: str, number: int) -> tuple[list[Token], bool]:
    """The tokens of one line, and whether a full stop ends it."""
    tokens = []
    for match in _TOKEN.finditer(line):
        kind, text = str(match.lastgroup), match[0]
        if kind == "string":
            text = text[1:-1].replace(text[0] * 2, text[0])
        if kind != "comment":
            tokens.append(Token(kind, text, number))
    if tokens and tokens[-1].kind == "word" and tokens[-1].text.endswith("."):
        last = tokens.pop()
        return tokens + ([last._replace(text=last.text[:-1])] if last.text != "." else []), True
    return tokens, bool(tokens) and line.rstrip().endswith(".")


def _strings_joined(tokens: list[Token]) -> list[Token]:
    """SPSS pastes a long path as 'one part'+ 'the next'."""
    joined: list[Token] = []
    for token in tokens:
        follows_plus = len(joined) > 1 and joined[-1].means("+") and joined[-2].kind == "string"
        if token.kind == "string" and follows_plus:
            joined[-2:] = [joined[-2]._replace(text=joined[-2].text + token.text)]
        else:
            joined.append(token)
    return joined
