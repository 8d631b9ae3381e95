"""Data typed into the syntax: DATA LIST, with BEGIN DATA. What SPSS would warn of is refused."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen import limits
from reportgen.errors import RequestError
from reportgen.request.spss.active import Active
from reportgen.request.spss.dictionary import Dictionary
from reportgen.request.spss.tokens import (
    Command,
    Cursor,
    Stop,
    Token,
    commands_in,
    decoded,
    line_fault,
    starts_with,
    stop_of,
)
from reportgen.words import count

_HEAD = re.compile(r"(FIX(?:ED?)?|FREE?|LIST?)?(?:(?<!^)\(('[,;|]'|TAB)\))?")
_NO_EFFECT = re.compile(r"NOTABLE|TABLE|REC[A-Z]*=?1(?![0-9])|FILE=?INLINE")
_COLUMNS = re.compile(r"([0-9]{1,5})(?:-([0-9]{1,5}))?(?:\((?:(A)|F|(?:F,)?([0-9]|1[0-6]))\))?")
_FORMAT = re.compile(r"\*?|\(([0-9]{0,5})(?:A([1-9][0-9]{0,4})|F(?:[0-9]+(?:\.[0-9]+)?)?)\)")
_VALUE = re.compile(r"""\s*+(?:'([^']*+)'|"([^"]*+)"|([^\s,'"][^\s,]*+|(?=,)))(?:\s*+,|\s++|$)""")
# After any of these, BEGIN DATA is not simply the cases of the DATA LIST before it.
_APART = ("END INPUT", "END FILE", "REPEATING DATA", "GET", "NEW FILE", "DATASET ACTIVATE")


class Field(NamedTuple):
    """`width` is that of a string, and 0 for a number. Only fixed fields have `columns`."""

    name: str
    width: int = 0
    columns: slice | None = None
    decimals: int = 0


Table = list[tuple[Field, Sequence[float | str]]]


def tables_in(commands: Sequence[Command]) -> dict[int, Table | Stop]:
    """The data of each DATA LIST, by its line."""
    tables: dict[int, Table | Stop] = {}
    waiting, is_reset, values = None, False, 0
    for command in commands:
        tokens = command.tokens
        if starts_with(tokens, "SET"):
            is_reset |= any(token.among(("BLANKS", "COMMA", "LOCALE")) for token in tokens)
        elif waiting and starts_with(tokens, "BEGIN DATA"):
            try:
                if is_reset:
                    raise _unread(waiting.tokens[0], "after SET BLANKS, DECIMAL=COMMA or LOCALE")
                tables[waiting.line] = table = _table(waiting, command, values)
                values += len(table) * len(table[0][1])
            except RequestError as error:
                tables[waiting.line] = stop_of(error, waiting.line)
            waiting = None
        elif starts_with(tokens, "DATA LIST"):
            waiting, lack = command, _unread(tokens[0], "without a BEGIN DATA of its own")
            tables[command.line] = stop_of(lack, command.line)
        elif any(starts_with(tokens, name) for name in _APART):
            waiting = None
    return tables


def table_of(content: bytes, file: str, nth: str | None) -> Table:
    """The data of a syntax file's only DATA LIST, or of its `nth`."""
    limits.SYNTAX_SIZE.check(len(content) // limits.MEGABYTE, file)
    tables = tables_in(commands_in(decoded(content, file))).values()
    numbered = {str(at): table for at, table in enumerate(tables, 1)}
    if not (table := numbered.get(nth or ("1" if len(tables) == 1 else ""))):
        text = f"{file} has {count(len(tables), 'DATA LIST command')}. "
        text += "Give the number of one as the sheet." if tables else "Name a data file."
        raise RequestError("no_such_sheet", text, file=file, option="sheet")
    if isinstance(table, Stop):
        raise line_fault(table.line, table.reason).at(f"{file}, ")
    return table


def _unread(token: Token, how: str) -> RequestError:
    fix = "Save these data in SPSS, and open them with GET FILE."
    return token.fault(f"reportgen does not run DATA LIST {how}. {fix}")


def _spelt(tokens: Sequence[Token]) -> str:
    return "".join(f"'{t.text}'" if t.kind == "string" else t.text.upper() for t in tokens)


def _table(command: Command, block: Command, earlier_values: int) -> Table:
    first, tokens = command.tokens[0], command.tokens[2:]
    if fault := command.fault or block.fault:
        raise fault
    slashes = [at for at, token in enumerate(tokens) if token.spells("/")]
    head = len(slashes) == 1 and _HEAD.fullmatch(_NO_EFFECT.sub("", _spelt(tokens[: slashes[0]])))
    if not head or block.tokens[2:] or (head[2] and head[1][0] != "L"):
        raise _unread(first, "with these settings, or with several records to a case")
    kind, mark = (head[1] or "FIX")[:3], "\t" if head[2] == "TAB" else (head[2] or "")[1:-1]
    fields = _fields(Cursor(tokens[slashes[0] + 1 :], first.line), kind == "FIX")
    rows: list[Token] = []
    for number, line in enumerate(block.lines, block.line + 1):
        cells = _cells(Token("string", line, number), fields, kind, mark)
        rows += [Token("string", cell, number) for cell in cells]
        limits.SYNTAX_WORDS.check(earlier_values + len(rows), "With its data, the syntax")
    if not rows or len(rows) % len(fields):
        text = f"These {len(rows):,} values do not make whole cases of {len(fields)} variables."
        raise block.tokens[0].fault(f"{text} Put a full stop for each gap.")
    return [(f, [_value(c, f) for c in rows[at :: len(fields)]]) for at, f in enumerate(fields)]


def _fields(cursor: Cursor, is_fixed: bool) -> list[Field]:
    fields: list[Field] = []
    cursor.at += is_fixed and cursor.peek().spells("1")  # the record's number
    while cursor or not fields:
        start = cursor.at
        while cursor.peek().is_name or cursor.peek().spells(","):
            cursor.take()
        listed = [token for token in cursor.tokens[start : cursor.at] if token.is_name]
        names, form = Active("", Dictionary([])).targets(Cursor(listed, cursor.line)), list[str]()
        while cursor and (not cursor.peek().is_name or ("(" in form and ")" not in form)):
            form.append(cursor.take().text.upper())
        joined = re.sub(" ?([-(),]) ?", r"\1", " ".join(form)).rstrip(",")
        fields += (_fixed if is_fixed else _free)(names, joined)
        limits.FILE_COLUMNS.check(len(fields), "DATA LIST")
    if len({f.name.casefold() for f in fields if f.name[0] not in "#$"}) < len(fields):
        raise _unread(cursor.tokens[0], "with a scratch variable, or with a name twice")
    return fields


def _fixed(names: list[Token], form: str) -> Iterator[Field]:
    if not (found := _COLUMNS.fullmatch(form)):
        raise _unread(names[0], f'with "{form[:40]}" for the columns of {names[0].text}')
    start = int(found[1]) - 1
    width, spare = divmod(int(found[2] or found[1]) - start, len(names))
    if start < 0 or width < 1 or spare:
        raise names[0].fault(f"Columns {form} do not divide among the names before them.")
    for at, name in enumerate(names):
        columns = slice(start + at * width, start + (at + 1) * width)
        yield Field(name.text, width if found[3] else 0, columns, int(found[4] or 0))


def _free(names: list[Token], form: str) -> list[Field]:
    if not (found := _FORMAT.fullmatch(form)):
        raise _unread(names[0], f'with "{form[:40]}" for the format of {names[-1].text}')
    if found[2] and int(found[1] or 1) != len(names):
        text = "It is not clear which of these variables are strings. Give each its own format, "
        raise names[0].fault(f"{text}as in id (F8) name (A8).")
    return [Field(name.text, int(found[2] or 0)) for name in names]


def _cells(line: Token, fields: list[Field], kind: str, mark: str) -> list[str]:
    text = line.text
    if kind == "FIX":
        if "\t" in text or not text.isascii():
            raise _unread(line, "on fixed columns with a tab or a character beyond ASCII")
        return [text[field.columns or slice(0)] for field in fields]
    if not text.strip():
        return [""] * len(fields) if kind == "LIS" else []
    cells, at = [], 0
    while not mark and (found := _VALUE.match(text, at)):
        cells.append(found[1] or found[2] or found[3] or "")
        at = found.end()
    if mark and not re.search("['\"\t]", text.replace(mark, "")):
        cells = text.split(mark)
    elif text[at:].strip() or text.strip()[0] == "," or (kind == "FRE" and _is_doubtful(text)):
        raise _unread(line, "on a line with such quotes, tabs or commas")
    if kind == "LIS" and len(cells) != len(fields):
        text = f"This case has {len(cells)} values for {len(fields)} variables. Put a full stop "
        raise line.fault(f"{text}for each gap, and quotes round a string with a blank.")
    return cells


def _is_doubtful(text: str) -> bool:
    """A comma may be a decimal mark, as in "1,5 2,5", or at the line's end may leave a gap."""
    return text.rstrip()[-1] == "," or all(re.search(rf"\d{s}-?\d", text) for s in (",", r"\s+"))


def _value(cell: Token, field: Field) -> float | str:
    text = cell.text.strip()
    if field.width:
        if len(cell.text.encode()) > field.width and not cell.text.isascii():
            raise cell.fault(f"This value is too long for {field.name}. Widen its format.")
        return cell.text[: field.width].rstrip()
    if text in ("", "."):
        return math.nan
    is_implied = field.decimals and "." not in text
    number = Token("word", f"{text}e-{field.decimals}" if is_implied else text, 0).number
    if number is None:
        raise cell.fault(f"The value of {field.name} is no number. Put a full stop for a gap.")
    return number
