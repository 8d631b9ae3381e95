"""The data sets that a syntax file opens, names, copies and saves. A report reads one file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import takewhile

from reportgen.errors import RequestError
from reportgen.request.spss import catalogue
from reportgen.request.spss.active import Active
from reportgen.request.spss.declarations import reshape
from reportgen.request.spss.dictionary import Dictionary
from reportgen.request.spss.files import (
    Opening,
    file_name,
    name_by_position,
    path_after,
    place_of,
    read_get,
    read_get_data,
    read_handle,
    with_handles,
)
from reportgen.request.spss.formulas import Stop
from reportgen.request.spss.tokens import Command, Cursor, Token, stop_of

OPEN_AT_START = ""
UNOPENED = "<"  # starts the origin of a data set that the syntax activates, but never opens
TYPED = "DATA LIST:"  # starts the origin of data that are typed into the syntax, and can be read
_ANOTHER = Stop(1, "The data open at the start are another data set, and a report reads one file.")


class DataSets:
    """Only data sets whose origin is `home` are known; `dictionary` describes its file.

    `named_data` is the name of the file that the user gave. `openings` has each origin's GET, and
    `changed` the origins of the data sets that some command changes. `labels` has the names that
    each origin goes by. If the user `is_sure` of the home, another name means other data.
    `typed` has what each DATA LIST opens, by its line.
    """

    COMMANDS = (
        *("GET", "GET DATA", "BEGIN DATA", "SAVE", "FILE HANDLE", *catalogue.OPENING),
        *(f"DATASET {word}" for word in ("NAME", "ACTIVATE", "COPY", "CLOSE", "DECLARE")),
    )

    def __init__(
        self,
        home: str | None,
        dictionary: Callable[[], Dictionary],
        named_data: str,
        is_sure: bool,
        typed: Mapping[int, Opening | Stop],
    ) -> None:
        self._is_sure, self._typed = is_sure, typed
        self.labels: dict[str, list[str]] = {}
        self._home, self._dictionary, self._named_data = home, dictionary, named_data
        self._names: dict[str, Active] = {}
        self._saved: dict[str, tuple[str, Active]] = {}
        self._handles: dict[str, str] = {}
        self._is_any_named = False
        self._unfilled: Active | None = None  # the data set that waits for BEGIN DATA
        self.openings: dict[str, Opening] = {}
        self.changed: set[str] = set()
        # By origin: the names that a small made data set can have, and the data that it displaced.
        self._columns: dict[str, set[str]] = {}
        self._displaced: dict[str, Active] = {}
        self.active = _unknown(OPEN_AT_START, _ANOTHER)
        # Until a home that is never opened is activated, any other name could be for the same data.
        self._perhaps: tuple[Active, Active] | None = None
        if home == OPEN_AT_START:
            self.active = Active(home, dictionary())
        elif home and home.startswith(UNOPENED):
            self.active = Active(OPEN_AT_START, dictionary())
            self._perhaps = self.active, self.active.copy()

    @property
    def open(self) -> list[Active]:
        return [self.active, *self._names.values(), *self._displaced.values()]

    @property
    def stop(self) -> Stop | None:
        """Why no analysis can run on the active data."""
        return self.active.stop or (_ANOTHER if self.active.origin != self._home else None)

    def is_a_file(self, origin: str) -> bool:
        """As against data that a command makes."""
        return origin in self.openings or origin[:1] in (OPEN_AT_START, UNOPENED)

    def turn_back(self, command: Command) -> bool:
        """To the data displaced by a few figures for a chart, if `command` cannot be on those."""
        origin = self.active.origin
        if origin in self.changed or origin not in self._displaced:
            return False
        if self._columns[origin] & {token.text.casefold() for token in command.tokens[1:]}:
            return False
        self.active = self._displaced[origin]
        return True

    def _opened(self, origin: str, line: int, subject: str) -> Active:
        if origin == self._home and self._perhaps:
            (changed, as_read), self._perhaps = self._perhaps, None
            changed.end_pass()
            data = changed.copy()
            text = f"{subject} what may be a second data set, so the changes before it may not "
            data.doubt(as_read, Stop(line, f"{text}count. Remove the line if they do."))
            data.origin, changed.stop = origin, _ANOTHER
            return data
        if origin == self._home:
            return Active(origin, self._dictionary())
        may_be_home = origin[:1] == UNOPENED or file_name(origin) == self._named_data
        if self._perhaps and may_be_home and not self._is_sure:
            return self._perhaps[0]
        text = f"{subject} a second data set, and a report reads one. Run the syntax again on "
        return _unknown(
            origin, Stop(line, f"{text}those data, or remove the line if they are the same.")
        )

    def run(self, name: str, cursor: Cursor, command: Command) -> None:
        before, label = self.active, cursor.peek().text.casefold()
        cursor = Cursor(with_handles(cursor.rest(), self._handles), cursor.line)
        if name == "FILE HANDLE":
            self._handles |= read_handle(cursor.rest())
        elif name == "BEGIN DATA":
            if command.fault:
                raise command.fault
            if self.active is not self._unfilled:
                text = "BEGIN DATA has no DATA LIST. Check the full stop before that command."
                self.active.halt(Stop(cursor.line, text))
            self.active.end_pass()
            self._unfilled = None
        elif name in catalogue.OPENING:
            text = f"reportgen does not run {name}. Save these data, and open them with GET FILE."
            found = self._typed.get(cursor.line, Stop(cursor.line, text))
            if isinstance(found, Stop):
                self.active = _unknown(f"{name} {cursor.line}", found)
            else:
                self.openings[origin := f"{TYPED}{cursor.line}"] = found
                self.active = self._opened(origin, cursor.line, f"{name} opens")
            self._unfilled = self.active
            self._note_columns(self.active, cursor.rest() if name == "DATA LIST" else [])
        elif name in ("GET", "GET DATA"):
            self._get(name, cursor, command)
        elif name == "SAVE":
            self._save(cursor)
        elif name == "DATASET NAME":
            self._names = {n: data for n, data in self._names.items() if data is not before}
            self._names[label], self._is_any_named = before, True
        elif name == "DATASET COPY":
            self._names[label] = self._snapshot()
            self._is_any_named = True
        elif name == "DATASET DECLARE":
            self._names[label] = _made(label, cursor.line, "A procedure")
        elif name == "DATASET CLOSE":
            self._names = {n: data for n, data in self._names.items() if label not in (n, "all")}
        elif label:
            self._activate(cursor.peek())
        if name.startswith("DATASET") and label in self._names:
            self.labels.setdefault(self._names[label].origin, []).append(cursor.peek().text)
        if self.active is not before and self.active.origin in self._columns:
            before.end_pass()
            if before.origin not in self._columns:
                self._displaced[self.active.origin] = before
            elif before.origin in self._displaced.keys() - self.changed:
                self._displaced[self.active.origin] = self._displaced[before.origin]
        if command.follows and self.active is not before and before.origin == self.active.origin:
            self.active.stop = self.active.stop or command.doubt(name)

    def _note_columns(self, made: Active, tokens: list[Token]) -> None:
        """`tokens` include the name of each of its variables, unless they have a TO."""
        if tokens and not any(token.spells("TO") for token in tokens):
            self._columns[made.origin] = {t.text.casefold() for t in tokens if t.is_name}

    def _activate(self, token: Token) -> None:
        """A name that the file never gave is the data's own, if it is the first such."""
        label = token.text.casefold()
        if label not in self._names:
            is_own = not self._is_any_named or (
                self.active.origin == OPEN_AT_START and self.active not in self._names.values()
            )
            subject = f"DATASET ACTIVATE {token.text[:40]} turns to"
            own = self.active if is_own else self._opened(UNOPENED + label, token.line, subject)
            self._names[label], self._is_any_named = own, True
            if self._is_sure and self._perhaps and own is self._perhaps[0]:
                # Only the changes so far, under no name, may have been to the home.
                self._perhaps, own.stop = (own.copy(), self._perhaps[1]), _ANOTHER
        if self._names[label] is not self.active:
            self.active.end_pass()
            self.active = self._names[label]

    def _get(self, name: str, cursor: Cursor, command: Command) -> None:
        origin = f"{name} {cursor.line}"
        try:
            opening = (read_get if name == "GET" else read_get_data)(cursor)
            if opening.file.text.casefold() in self._names:
                raise opening.file.fault("GET names an open data set. Use DATASET ACTIVATE.")
            origin = place_of(opening.file)
            if command.fault:
                raise command.fault
            place, saved = self._saved.get(file_name(origin), ("", None))
            is_as_given = file_name(origin) == self._named_data and origin not in self.openings
            if saved and not is_as_given:
                self.active = saved.copy()
                if place != origin:
                    text = "It is not clear whether this is the file that an earlier line saved."
                    self.active.stop = Stop(cursor.line, text)
            else:
                first = self.openings.setdefault(origin, opening)
                if first.options != opening.options:  # such as another sheet
                    self.openings.setdefault(origin := f"{origin}?{opening.options}", opening)
                self.active = self._opened(origin, cursor.line, f"{name} opens")
            if not self.active.stop and name == "GET":
                reshape(self.active, cursor.parts())
            elif (
                not self.active.stop
                and opening.names
                and self._named_data in ("", file_name(origin))
            ):
                name_by_position(self.active, opening)
        except RequestError as error:
            if command.follows != "comment" or origin == self._home:
                self.active = _unknown(origin, stop_of(error, cursor.line))

    def _snapshot(self) -> Active:
        """The data as a command would write them now, without the filter and the split."""
        data = self.active.copy()
        data.permanent = None
        data.end_pass()
        data.settings = {name: held for name, held in data.settings.items() if name == "WEIGHT"}
        self.active.end_pass()
        return data

    def _save(self, cursor: Cursor) -> None:
        filters, data = self.active.filters(cursor.line), self._snapshot()
        if not (file := path_after(cursor.rest(), "OUTFILE") or cursor.peek()).text:
            return
        try:
            for part in cursor.parts():
                if part.peek().means("UNSELECTED") and part.tokens[-1].means("DELETE"):
                    for test in filters:
                        data.select(test, cursor.line)
            reshape(data, [] if data.stop else cursor.parts())
        except RequestError as error:
            data.stop = stop_of(error, cursor.line)
        self._saved[file_name(file.text)] = (place_of(file), data)

    def sends_elsewhere(self, name: str, tokens: list[Token]) -> bool:
        """Whether AGGREGATE leaves the active data as they are, or puts others in their place."""
        outfile = path_after(tokens, "OUTFILE") if name == "AGGREGATE" else None
        return bool(outfile) and not any(token.means("ADDVARIABLES") for token in tokens)

    def note_written(self, name: str, tokens: list[Token]) -> bool:
        """Remember the files that a command would write, and say if one is the active data."""
        replaces, tokens = False, with_handles(tokens, self._handles)
        for at in (at for at, token in enumerate(tokens) if token.spells("OUTFILE", "OUT")):
            following = [token for token in tokens[at + 1 : at + 6] if not token.spells("=", "(")]
            for token in takewhile(lambda token: not token.spells("/"), following[:2]):
                replaces = replaces or token.spells("*")
                if token.kind == "string":
                    made = _made(token.text, token.line, name)
                    self._saved[file_name(token.text)] = (place_of(token), made)
                    if name == "MATRIX" and (rest := Cursor(tokens[at:], 0).parts()[1:]):
                        is_named = rest[0].peek().means("VARIABLES")
                        self._note_columns(made, rest[0].rest() if is_named else [])
                elif token.text.casefold() in self._names:
                    self._names[token.text.casefold()] = _made(token.text, token.line, name)
        return replaces


def _unknown(origin: str, stop: Stop) -> Active:
    data = Active(origin, Dictionary([]))
    data.stop = stop
    return data


def _made(label: str, line: int, maker: str) -> Active:
    text = f"{maker} makes this data set, and reportgen does not run it."
    return _unknown(f"{label} {line}", Stop(line, text))
