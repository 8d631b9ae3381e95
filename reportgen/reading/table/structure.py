"""Where a table's cases start and end, and what its other rows are. Only its own columns count."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from reportgen.arrays import Bools, Ints
from reportgen.names import key
from reportgen.reading.patterns import LETTER, YEAR, late
from reportgen.reading.table.labels import names_a_summary, names_workings
from reportgen.reading.table.likeness import Likeness
from reportgen.reading.table.roles import Role
from reportgen.reading.values.survey import Kind, Survey, means_no_value

# A table this short, beside one five times as long, is an excerpt or a summary.
EXCERPT_ROWS = 5

_NOTE_START = late(r"\s*(#+ |[*†]+\s*[^\W\d]|(data )?(sources?|notes?|quelle)\s*\d*:)", re.I)
_PROSE = late(r"([^\W\d]{2,}\W+){3}")
_TWO_FIGURES = late(r"\W*[\d.,]+\s*([-–~±(]|to )\s*-?[\d.,]+\)?|[^=]+=\s*-?[\d.,]+")
# A scale such as $000, or a column's number such as (2).
_SCALE, _NUMBERING = late(r"\D+000\D*|000\D+"), late(r"[(\[](\d\d?)[)\]]")
_MOST_HEADINGS, _LONGEST_WORKINGS, _SAMPLE = 12, 20, 1_000


def is_note(first_cell: str) -> bool:
    return bool(_NOTE_START.match(first_cell))


class Structure:
    """Gives each row under a header its role. `surveys` are the table's own columns.

    `marked` cases look unlike the others, and `doubtful` ones may be workings. `rival` is where
    a table with the same names starts, and `unsure` a row that may be a header or a case.
    """

    def __init__(
        self, surveys: dict[int, Survey], used: Collection[int], names: Sequence[str], height: int
    ) -> None:
        self._all = dict(sorted(surveys.items()))
        self._names = {i: key(names[i]) if i < len(names) else "" for i in self._all}
        self._used = {i: survey for i, survey in self._all.items() if i in used}
        self._numeric = {i: s for i, s in self._used.items() if _starts_with_figures(s)}
        size = len(next(iter(surveys.values())).kinds)
        self.roles = np.zeros(size, np.int8)
        self.marked, self.doubtful = np.zeros(size, bool), np.zeros(size, bool)
        self.rival: int | None = None
        self.unsure: int | None = None
        self._bare, self._full = np.ones(size, bool), np.ones(size, bool)
        for figures in (survey.figures for survey in self._numeric.values()):
            self._bare &= ~figures
            self._full &= figures
        bare = np.flatnonzero(self._bare)
        self.roles[bare[self._filled(bare, self._used) == 0]] = Role.EMPTY
        self._end_at(height, Role.PAST_LAST_ROW)
        is_plain = all(not s.cells.text and s.kinds.all() for s in self._all.values())
        if self._numeric and size and not is_plain:
            self._headings()
            self._footnotes()
            self._worded_rows()
            self._scribbles()
            self._workings()
            self._copies()

    def text(self, at: int, columns: Collection[int]) -> list[str]:
        return [self._all[i].cells.at(at) for i in columns]

    def words(self, at: int) -> list[str]:
        """What a row holds where the numbers in use would be."""
        return list(filter(None, self.text(at, self._numeric)))

    def title(self, at: int) -> str:
        """The words of a row that holds nothing else."""
        texts = list(filter(None, self.text(at, self._all)))
        return texts[0] if len(texts) == 1 else ""

    def _filled(self, rows: Ints, columns: Collection[int]) -> Ints:
        return sum((self._all[i].kinds[rows] != Kind.BLANK for i in columns), np.zeros_like(rows))

    def _with(self, role: Role, among: Bools | bool = True) -> Ints:
        return np.flatnonzero((self.roles == int(role)) & among)

    def _end_at(self, at: int, role: Role) -> None:
        rest = self.roles[at:]
        rest[rest != int(Role.PAST_LAST_ROW)] = role

    def _headings(self) -> None:
        """The rows straight under the header that hold labels, and any figures among those."""
        top = np.flatnonzero(self.roles[: 3 * _MOST_HEADINGS] == Role.CASE)[:_MOST_HEADINGS]
        below = np.flatnonzero(self._full[: 30 * _MOST_HEADINGS])[-20:]
        stub = next((s for s in self._all.values() if s.kinds[below].any()), None)
        usual = set(stub.kinds[below[len(below) // 2 :]].tolist()) if stub else set()
        has_years = any(_are_years(self.words(at)) for at in below[-1:].tolist())
        waiting: list[int] = []
        for at in top.tolist():
            cells = {i: (s.cells.at(at), s.kinds[at]) for i, s in self._numeric.items()}
            texts = {i: text for i, (text, _) in cells.items() if text}
            numbering = [_NUMBERING.fullmatch(text) for text in texts.values()]
            steps = {int(n[1]) - i if n else None for i, n in zip(texts, numbering, strict=True)}
            is_numbering = len(texts) > 1 and len(steps) == 1 and None not in steps
            stub_kind = None if stub is None or stub.kinds[at] in usual else stub.kinds[at]
            if is_numbering or all(_is_label(*cell) for cell in cells.values()):
                # A named case may have a dash in every column; a rule under the header has no name.
                others = self.text(at, self._all.keys() - cells)
                is_named = any(text.strip("-=") for text in others)
                if not texts or (is_named and all(map(_could_be_gap, texts.values()))):
                    continue
            elif stub_kind is None:
                break
            elif len(texts) < 2 or not _are_years(texts.values()) or has_years:
                # Such as a count of the observations, if more labels follow.
                is_heading = stub_kind != Kind.BLANK or len({*texts.values()}) == 1
                if not is_heading:
                    break
                waiting.append(at)
                continue
            self.roles[[*waiting, at]], waiting = Role.UNITS, []

    def _footnotes(self) -> None:
        """The last rows, where prose or a pair of figures, such as 3–12, stands for a number."""
        for at in self._with(Role.CASE)[::-1][:200].tolist():
            texts = self.words(at)
            if self._bare[at] and texts[1:] and all(map(_TWO_FIGURES.fullmatch, texts)):
                self.roles[at] = Role.TOTAL
            elif not self._full[at] and (self._is_note(at) or any(map(_PROSE.search, texts))):
                self.roles[at] = Role.NOTE
            elif not self._bare[at]:
                break

    def _is_note(self, at: int) -> bool:
        return is_note(self._all[min(self._all)].cells.at(at))

    def _worded_rows(self) -> None:
        """Rows with no figures in the columns used: titles, headers, or cases with only gaps."""
        bare = np.flatnonzero(self._bare & np.isin(self.roles, (Role.CASE, Role.NOTE)))
        if len(self._numeric) > 1:
            self.roles[bare[self._filled(bare, self._numeric) == 0]] = Role.NOTE
        kinds = np.array([survey.kinds[bare] for survey in self._numeric.values()])
        worded = bare[(kinds >= Kind.WORD).any(axis=0)].tolist()

        def keys(at: int) -> tuple[str, ...]:
            return tuple(map(key, self.text(at, self._numeric)))

        rows = list(map(keys, worded))
        uses = Counter(cell for row in rows for cell in enumerate(row))
        units = {keys(at): at for at in self._with(Role.UNITS).tolist()}
        names = {self._names[i] for i in self._used}
        own_names = tuple(self._names[i] for i in self._numeric)
        last = self._with(Role.CASE, ~self._bare).max(initial=0)
        for at, row in zip(worded, rows, strict=True):
            is_ours = row == own_names or len(names.intersection(row)) > 1
            before = self.roles[at - 1] if at else Role.UNITS
            if is_ours and list(map(key, self.text(at, self._all))) == [*self._names.values()]:
                self.roles[at] = Role.REPEATED_HEADER
            elif row in units and before in (Role.REPEATED_HEADER, Role.UNITS):
                self.roles[at] = Role.UNITS
            elif row in units:  # then the first such row was a case too, with words for its gaps
                self.roles[units.pop(row)] = Role.CASE
            elif self._is_note(at):
                self.roles[at] = Role.NOTE
            elif 0 < at < last and (is_ours or self._may_be_header(at, row, uses)):
                if is_ours and last - at > EXCERPT_ROWS:
                    self.rival = at
                elif not (is_ours or self._is_plainly_apart(at)):
                    self.unsure = at
                self._end_at(at, Role.OTHER_TABLE)
                break
            elif re.search(r"[^\W\d]{2}", "".join(row)):
                # A note has its row to itself; a case's "absent" has other cells beside it.
                is_alone = self._filled(np.array([at]), self._used)[0] == 1
                if is_alone or (at > last and before != Role.CASE):
                    self.roles[at] = Role.NOTE

    def _may_be_header(self, at: int, row: tuple[str, ...], uses: Counter) -> bool:
        """After a break, fresh words stand over the numeric columns, with no sign of a gap."""
        fresh = {text for i, text in enumerate(row) if LETTER.search(text) and uses[i, text] == 1}
        if any(survey.kinds[at] == Kind.GAP for survey in self._numeric.values()):
            return False
        if len(self._numeric) == 1:
            others = [s for s in self._used.values() if s.kind == "text"]
            is_header = bool(fresh and others) and all(_is_unique(s, at) for s in others)
        else:
            is_header = len(fresh) > 1
        is_header = is_header or len(self._words_over_figures(at)) > 2
        return is_header and self.roles[at - 1] in (Role.EMPTY, Role.NOTE)

    def _is_plainly_apart(self, at: int) -> bool:
        """A header has a title after a break, or words that no case's gaps would be."""
        above = range(np.flatnonzero(~self._bare[:at]).max(initial=-1) + 1, at)
        after_break = np.logical_or.accumulate(self.roles[above] == Role.EMPTY)
        if any(map(self.title, np.array(above, int)[after_break][-5:].tolist())):
            return True
        if {*map(key, self.text(at, self._all))} & {*self._names.values()} - {""}:
            return True
        if any(names_a_summary(word) or names_workings(word) for word in self.words(at)):
            return True
        return len(self._words_over_figures(at)) > 2 or not self._full[at:].any()

    def _words_over_figures(self, at: int) -> set[str]:
        worded = (s for s in self._all.values() if s.is_figures and s.kinds[at] >= Kind.WORD)
        return {survey.cells.at(at) for survey in worded}

    def _scribbles(self) -> None:
        """Past the last full row and a break, text among the figures shows that none are cases."""
        start = len(self._full) - int(self._full[::-1].argmax())
        rest = np.flatnonzero(np.logical_or.accumulate(self.roles[start:] != Role.CASE)) + start
        rest = rest[self.roles[rest] == Role.CASE]
        if any((survey.kinds[rest] == Kind.OTHER).any() for survey in self._numeric.values()):
            self.roles[rest] = Role.WORKINGS

    def _workings(self) -> None:
        """After an empty row, the table goes on only with rows that are like those above."""
        rows = self._with(Role.CASE).astype(np.int32)
        if len(rows) < 3:
            return
        # Each run is a stretch of `rows` with no empty row in it.
        leaps = np.flatnonzero(np.diff(rows) > 1) + 1
        empty = self._with(Role.EMPTY)
        empty = empty[self._filled(empty, [i for i, s in self._all.items() if s.is_figures]) < 2]
        starts = leaps[empty.searchsorted(rows[leaps]) > empty.searchsorted(rows[leaps - 1])]
        first_end = starts[starts >= 3].min(initial=len(rows))
        likeness = Likeness(self._all, self._used, rows[: min(first_end, _SAMPLE)])
        self.marked[rows] = likeness.has_odd_stub(rows)
        # Straight under the cases, a label among the figures gives a row away.
        foot = rows[:first_end][::-1][:_LONGEST_WORKINGS]
        is_odd = self.marked[foot] & likeness.of(foot).worded
        for at in foot[np.logical_and.accumulate(is_odd)].tolist():
            self.doubtful[at] = True
            self.roles[at] = Role.CASE if self._full[at] else self._kind_of_working(at)
        runs = list(pairwise([*starts[starts >= 3].tolist(), len(rows)]))
        signs, has_workings = likeness.of(rows[first_end:]), False
        for start, stop in runs:
            run = rows[start:stop]
            worded, named, computed, lacking = signs.of(slice(start - first_end, stop - first_end))
            if not (has_workings or (worded | named | computed).any() or lacking.any()):
                continue
            full, is_partial = self._full[run], bool(lacking.all())
            is_unlike = worded | named | computed | (full & (lacking >= 0.5))
            # A row that has all that a case has is never left out for one sign alone.
            is_whole = full & (lacking == 0) & ~named & ~(worded & computed)
            is_foreign = 2 * is_unlike.sum() >= len(run) and len(run) <= _LONGEST_WORKINGS
            ends_early = stop == len(rows) and Role.OTHER_TABLE in self.roles[run[-1] :][:50]
            if (is_foreign and not is_whole.any()) or (
                is_partial and (has_workings or (ends_early and not full.any()))
            ):
                self.roles[run] = list(map(self._kind_of_working, run.tolist()))
                has_workings |= Role.WORKINGS in self.roles[run]
            elif full.sum() <= EXCERPT_ROWS and (
                is_foreign or has_workings or (is_partial and len(runs) == 1)
            ):
                self.marked[run], self.doubtful[run] = True, full
                self.roles[run[~full & is_unlike]] = Role.WORKINGS

    def _kind_of_working(self, at: int) -> Role:
        return Role.TOTAL if any(map(names_a_summary, self.text(at, self._all))) else Role.WORKINGS

    def _copies(self) -> None:
        """A repeated header starts another table after workings, or where rows only recur."""
        repeats = np.flatnonzero(self.roles[: 2 * _SAMPLE] == Role.REPEATED_HEADER).tolist()
        rows = self._with(Role.CASE, ~self._bare)[: 2 * _SAMPLE] if repeats else np.arange(0)
        columns = [i for i, survey in self._all.items() if survey.is_figures]
        blocks = [
            [tuple(self.text(at, columns)) for at in block.tolist()]
            for block in np.split(rows, rows.searchsorted(repeats))
        ]
        above = blocks[0]
        for at, block in zip(repeats, blocks[1:], strict=True):
            few, many = sorted((above, block), key=len)
            recur = few and set(few) <= set(many) and len(set(many)) > 0.8 * len(many)
            is_excerpt = len(above) == 1 and len(block) > EXCERPT_ROWS
            if recur or is_excerpt or Role.WORKINGS in self.roles[:at]:
                self.rival, self.unsure = at if len(block) > EXCERPT_ROWS else None, None
                self._end_at(at, Role.OTHER_TABLE)
                return
            above = above + block


def _starts_with_figures(survey: Survey) -> bool:
    """Words in a long report further down do not make a column one of text."""
    kinds = survey.kinds[:100]
    first = kinds[kinds != Kind.BLANK][:4]
    return survey.kind != "text" or (
        len(first) > 3 and bool((first == Kind.NUMBER).all()) and Kind.BLANK in kinds
    )


def _are_years(texts: Collection[str]) -> bool:
    return all(map(YEAR.fullmatch, texts))


def _could_be_gap(text: str) -> bool:
    """A unit is often a letter or two, so those are not taken for gaps here."""
    return not text.strip("-–—.?*:") or (len(text) > 5 and means_no_value(text))


def _is_label(text: str, kind: int) -> bool:
    if kind == Kind.OTHER:
        return bool(re.search(r"[^\W\d]|=", text) or _SCALE.fullmatch(text))
    return kind in (Kind.BLANK, Kind.MARK, Kind.WORD) or bool(_SCALE.fullmatch(text))


def _is_unique(survey: Survey, at: int) -> bool:
    codes = survey.cells.text.distinct[1] if survey.cells.text else None
    return codes is not None and bool(codes[at]) and np.count_nonzero(codes == codes[at]) == 1
