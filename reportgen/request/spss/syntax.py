"""Reading an SPSS syntax file into the options of its analyses."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from reportgen import limits
from reportgen.encoding import decode
from reportgen.errors import RequestError
from reportgen.messages import Notice
from reportgen.names import key, tidy
from reportgen.request.spss.datasets import OPEN_AT_START, UNOPENED, DataSets
from reportgen.request.spss.dictionary import Describer, Dictionary
from reportgen.request.spss.files import Opening, data_path, file_name
from reportgen.request.spss.session import Session
from reportgen.request.spss.tokens import Command, Stop, commands_in, line_fault
from reportgen.words import agree, series

_DECLARED_ENCODING = re.compile(rb"\* *Encoding: *([A-Za-z0-9-]+)", re.IGNORECASE)


class Syntax(NamedTuple):
    """`notices` name the commands that were passed over, and the analyses that were stopped."""

    analyses: list[dict[str, Any]]
    notices: list[Notice]


def read_syntax_file(
    path: Path, given: Mapping[str, Any], describe: Describer, frame: Any = None
) -> Syntax:
    """`given` holds the command line's options; its data, or else a `frame`, win over GET."""
    try:
        return _read(path, given, describe, frame)
    except RequestError as error:
        raise error.at(f"{path.name}, ") if "line" in error.message.facts else error from None


def _read(path: Path, given: Mapping[str, Any], describe: Describer, frame: Any) -> Syntax:
    has_data = frame is not None or bool(given.get("data"))
    commands = commands_in(_text_of(path))
    named = file_name(given.get("data") or "")
    # A first run, with no data, shows which data set each analysis is on.
    survey = _run(commands, None, lambda: Dictionary([]), named, given)
    if not survey.outcomes:
        text = f"{path.name} has no REGRESSION command. Paste one from SPSS."
        raise RequestError("no_regression", text, file=path.name)
    home, opening = _home(survey, named, has_data, path.parent)
    data = given.get("data") or (None if has_data else _data_of(survey, opening, path))
    is_its_file = opening and file_name(opening.file.text) == file_name(data or "")
    shared = opening.options if opening and is_its_file else {}
    words = {key(token.text) for command in commands for token in command.tokens}
    dictionary = cache(lambda: describe(data or frame, {**shared, **given}, words))
    session = _run(commands, home, dictionary, named, given)
    analyses = [analysis for outcome in session.outcomes for analysis in outcome.analyses]
    if not analyses:
        stops = [o.stop for o in sorted(session.outcomes, key=lambda o: o.origin != home) if o.stop]
        raise line_fault(stops[0].line, stops[0].reason)
    sources = {name for analysis in analyses for name in analysis.needs.sources}
    as_spss = {name for analysis in analyses for name in analysis.needs.as_spss}
    found = [analysis.finished(sources, as_spss) for analysis in analyses]
    shared = shared | ({"data": data} if data else {})
    shared |= {"as_spss": tuple(sorted(as_spss))} if as_spss else {}
    shared |= {"all_cases": True} if any("all_cases" in options for options in found) else {}
    return Syntax([options | shared for options in found], _notices(session, tidy(path.name)))


def _run(
    commands: Sequence[Command],
    home: str | None,
    dictionary: Callable[[], Dictionary],
    named: str,
    given: Mapping[str, Any],
) -> Session:
    words = {token.text.casefold() for command in commands for token in command.tokens}
    session = Session(DataSets(home, dictionary, named), given, words)
    session.run(commands)
    return session


def _home(survey: Session, named: str, has_data: bool, folder: Path) -> tuple[str, Opening | None]:
    """The data set that the report reads: the one in the file named, or the first analysed."""
    openings = survey.sets.openings

    def is_at_hand(origin: str) -> bool:
        if not (opening := openings.get(origin)):
            return False
        if has_data:
            return file_name(opening.file.text) == named
        return bool(data_path(opening.file, folder))

    origins = [outcome.origin for outcome in survey.outcomes]
    if OPEN_AT_START in survey.changed:  # then the data given are those, not some never opened
        origins = [OPEN_AT_START if origin.startswith(UNOPENED) else origin for origin in origins]
    home = next(filter(is_at_hand, origins), origins[0])
    return home, openings.get(home)


def _data_of(survey: Session, opening: Opening | None, path: Path) -> Path:
    if not opening:
        stop = survey.outcomes[0].stop
        if stop and survey.outcomes[0].origin[:1] not in (OPEN_AT_START, UNOPENED):
            raise line_fault(stop.line, stop.reason)
        text = f"{path.name} has no GET FILE command. Name the data with --data FILE."
        raise RequestError("no_data_file", text, option="data")
    if found := data_path(opening.file, path.parent):
        return found
    raise opening.file.fault(
        f"GET names {opening.file.text}, which does not exist. Put "
        f"{PureWindowsPath(opening.file.text).name} beside the syntax file, or name the data with "
        "--data FILE."
    )


def _notices(session: Session, file: str) -> list[Notice]:
    stopped: defaultdict[Stop, list[int]] = defaultdict(list)
    for outcome in session.outcomes:
        if outcome.stop:
            stopped[outcome.stop].append(outcome.line)
    notices = []
    for stop, lines in stopped.items():
        subject = agree(len(lines), "The analysis on line", "The analyses on lines")
        text = (
            f"{subject} {series(map(str, lines), 30)} of {file} {agree(len(lines), 'was', 'were')} "
        )
        text += f"not run. Line {stop.line}: {tidy(stop.reason)}"
        facts = {"line": stop.line, "lines": lines}
        notices.append(Notice("analysis_stopped", text, "reading", warning=True, facts=facts))
    passed = dict(session.passed)
    if any(not scale.is_shown for data in session.sets.open for scale in data.scales):
        passed["RELIABILITY for a scale whose score no analysis computes"] = None
    if passed:
        text = f"These commands of {file} only print or write, and were passed over: "
        notices.append(Notice("passed_over", f"{text}{tidy(series(passed, 30))}.", "reading"))
    told = {stop.line for stop in stopped}
    if unrun := [f"{name} (line {n})" for name, n in dict.fromkeys(session.unrun) if n not in told]:
        text = f"These parts of {file} could not be run, and no analysis shown depends on them: "
        notices.append(Notice("not_run", f"{text}{tidy(series(unrun))}.", "reading"))
    return notices


def _text_of(path: Path) -> str:
    try:
        limits.SYNTAX_SIZE.check(path.stat().st_size // limits.MEGABYTE, path.name)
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
