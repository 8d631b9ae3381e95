"""Reading an SPSS syntax file: which commands are run, which pass and which are refused."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from reportgen.encoding import decode
from reportgen.errors import RequestError
from reportgen.request.spss.regression import regression_options
from reportgen.request.spss.tokens import Token, commands_in, starts_with
from reportgen.words import nearest, series

Command = list[Token]

_DECLARED_ENCODING = re.compile(rb"\* *Encoding: *([A-Za-z0-9-]+)", re.IGNORECASE)
_NAMING = ("DATASET NAME", "DATASET COPY")
_RUN = ("REGRESSION", "GET FILE", "GET / FILE", "DATASET ACTIVATE", *_NAMING)
# Harmless when nothing follows them.
_BARE = (
    *("EXECUTE", "CACHE", "PRESERVE", "RESTORE"),
    *("USE ALL", "FILTER OFF", "WEIGHT OFF", "SPLIT FILE OFF"),
)
# Harmless whatever follows them: they change how SPSS shows things, and no figure.
_COSMETIC = (
    *("TITLE", "SUBTITLE", "ECHO", "SET", "SHOW", "FORMATS"),
    *("DATASET CLOSE", "DATASET DECLARE", "DATASET DISPLAY"),
    *("VARIABLE LABELS", "VARIABLE LEVEL", "VARIABLE WIDTH", "VARIABLE ALIGNMENT"),
    *("VALUE LABELS", "ADD VALUE LABELS"),
)
_SAVE_FIRST = "Run it in SPSS, save the data, and remove it from this file."
_USE_WHERE = 'Remove it, and choose the rows with --where, as in --where "age>=18".'
_CHANGES_DATA = {
    "FILTER": _USE_WHERE,
    "SELECT IF": _USE_WHERE,
    "TEMPORARY": _USE_WHERE,
    "USE": _USE_WHERE,
    "SPLIT FILE": "Remove it, and use --by COLUMN.",
    "WEIGHT": "Frequency weights are not supported; /REGWGT gives weighted least squares.",
    "MISSING VALUES": "Remove it, and give the codes with --missing-values, as in q1=9.",
    "SORT CASES": "Remove it, and give the run order with --order COLUMN.",
    "GET DATA": "Remove it, and name the file with --data.",
    **dict.fromkeys(("COMPUTE", "RECODE", "AUTORECODE", "COUNT", "IF", "DO IF"), _SAVE_FIRST),
    **dict.fromkeys(("SAMPLE", "N OF CASES", "RENAME VARIABLES", "AGGREGATE"), _SAVE_FIRST),
    **dict.fromkeys(("MATCH FILES", "ADD FILES", "DATA LIST"), _SAVE_FIRST),
}


def read_syntax_file(
    path: Path, given: dict[str, Any], columns_of: Callable[[Path], list[str]]
) -> list[dict[str, Any]]:
    """The options of each analysis that the file's REGRESSION commands ask for.

    `given` holds the command line's options; its data wins over GET FILE. `columns_of` gives a
    data file's column names in order, and is called at most once, for TO or ALL.
    """
    try:
        return _analyses(path, given, columns_of)
    except RequestError as error:
        raise error.at(f"{path.name}, ") if "line" in error.message.facts else error from None


def _analyses(
    path: Path, given: dict[str, Any], columns_of: Callable[[Path], list[str]]
) -> list[dict[str, Any]]:
    commands = list(commands_in(_text_of(path)))
    _refuse_what_is_not_run(commands)
    regressions, file = _regressions_and_file(commands)
    if not regressions:
        raise RequestError(
            "no_regression",
            f"{path.name} has no REGRESSION command. Paste one from SPSS.",
            file=path.name,
        )
    data = given.get("data") or (_data_path(file, path.parent) if file else None)
    if data is None:
        raise RequestError(
            "no_data_file",
            f"{path.name} has no GET FILE command. Name the data with --data FILE.",
            option="data",
        )
    columns = cache(lambda: columns_of(data))
    analyses = [
        options
        for command in regressions
        for options in regression_options(command, columns, given)
    ]
    shared: dict[str, Any] = {"data": data}
    if any("all_cases" in options for options in analyses):
        shared["all_cases"] = True
    return [options | shared for options in analyses]


def _text_of(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise RequestError(
            "cannot_read", f"Cannot read {path}: {error.strerror}. Check the path.", file=path.name
        ) from None
    declared = _DECLARED_ENCODING.match(content)
    # An editor may have saved the file in another encoding than its first line declares.
    text = decode(content, path.name, hint=declared[1].decode() if declared else "")[0]
    if "\0" in text:
        raise RequestError(
            "unknown_encoding",
            f"{path.name} is not text in a known encoding. Save it again as UTF-8.",
            file=path.name,
        )
    return text


def _refuse_what_is_not_run(commands: Sequence[Command]) -> None:
    refused = [command for command in commands if not _is_accepted(command)]
    if not refused:
        return
    first, others = refused[0], [f"{_name(c)} (line {c[0].line})" for c in refused[1:]]
    name = _name(first)
    if name in _CHANGES_DATA:
        message = f"{name} would change the data, and reportgen does not run it. "
        message += _CHANGES_DATA[name]
    elif first[0].means("/"):
        message = f"{name} belongs to no command. Remove the blank line or full stop before it."
    else:
        hint = nearest(name, ["REGRESSION"]) if name.startswith("REG") else ""
        message = f"reportgen does not run {name}.{hint or ' Remove it, or put * before it.'}"
    raise first[0].fault(message + (f" Also refused: {series(others)}." if others else ""))


def _is_accepted(command: Command) -> bool:
    bare = [phrase for phrase in _BARE if len(phrase.split()) == len(command)]
    return any(starts_with(command, phrase) for phrase in (*_RUN, *_COSMETIC, *bare))


def _name(command: Command) -> str:
    """The command's full name where it is known, and otherwise what was typed."""
    typed = "".join(token.text for token in command[: 2 if command[0].means("/") else 1])
    return next((name for name in _CHANGES_DATA if starts_with(command, name)), typed.upper())


def _regressions_and_file(commands: Sequence[Command]) -> tuple[list[Command], Token | None]:
    """The REGRESSION commands, which must all read one data set, and the file that GET names."""
    regressions: list[Command] = []
    file: Token | None = None
    aliases: set[str] = set()
    other_dataset: Token | None = None
    for command in commands:
        if starts_with(command, "REGRESSION"):
            if other_dataset:
                raise other_dataset.fault(
                    f"DATASET ACTIVATE {other_dataset.text} turns to a second data set, and a "
                    "report reads one. Split the file, or remove the line if the data are the same."
                )
            regressions.append(command)
        elif starts_with(command, "GET"):
            opened = _file_of(command)
            is_second = opened.text != file.text if file else bool(regressions)
            if is_second:
                raise opened.fault(
                    "GET FILE opens a second data set, and a report reads one. Split the syntax "
                    "into one file for each."
                )
            file, other_dataset = opened, None
        elif len(command) > 2 and starts_with(command, "DATASET ACTIVATE"):
            aliases = aliases or {command[2].text.casefold()}
            other_dataset = None if command[2].text.casefold() in aliases else command[2]
        elif not other_dataset and any(starts_with(command, phrase) for phrase in _NAMING):
            aliases.update(token.text.casefold() for token in command[2:3])
    return regressions, file


def _file_of(command: Command) -> Token:
    _, _, *rest = (token for token in command if not token.among(("/", "=")))
    if not rest or rest[0].kind != "string":
        raise command[0].fault("GET FILE needs a path in quotes, as in GET FILE='study.sav'.")
    if rest[1:]:
        raise rest[1].fault(f"GET FILE with {rest[1].text.upper()} is not supported. {_SAVE_FIRST}")
    return rest[0]


def _data_path(file: Token, folder: Path) -> Path:
    """The file as named, or else its namesake beside the syntax: pasted paths rarely travel."""
    typed = PureWindowsPath(file.text)
    for candidate in (folder / os.path.expanduser(typed.as_posix()), folder / typed.name):
        if os.path.isfile(candidate):
            return candidate
    raise file.fault(
        f"GET FILE names {file.text}, which does not exist. Put {typed.name} beside the syntax "
        "file, or name the data with --data FILE."
    )
