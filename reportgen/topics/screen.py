"""The filter behind --no-data. Whatever is marked as one case's passes it only if allowed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, TypeVar

from reportgen.document.model import Figure, Table
from reportgen.messages import Message, disclosed, withheld

Part = TypeVar("Part")


@dataclass(frozen=True)
class Screen:
    shows_cases: bool

    def choose(self, per_case: Part, instead: Part) -> Part:
        return per_case if self.shows_cases else instead

    def text(self, text: str) -> str:
        return disclosed(text) if self.shows_cases else withheld(text)

    def __call__(self, part: Any) -> Any:
        """Text, a message, a block or a list of them, as the reader may see it; or else None."""
        if isinstance(part, str):
            return self.text(part)
        if isinstance(part, Message):
            facts = self.choose(part.facts, {})
            return replace(part, text=self.text(part.text), facts=facts)
        if isinstance(part, Table):
            return self._table(part)
        if isinstance(part, Figure):
            return None if part.per_case and not self.shows_cases else self._figure(part)
        if isinstance(part, list | tuple):
            return getattr(part, "_make", type(part))(map(self, part))
        return part

    def _figure(self, figure: Figure) -> Figure:
        title, reading, panels = self((figure.title, figure.reading, figure.chart.panels))
        chart = replace(figure.chart, panels=panels)
        return replace(figure, title=title, reading=reading, chart=chart)

    def _table(self, table: Table) -> Table | None:
        if table.per_case and not self.shows_cases:
            return None if table.instead is None else self._table(table.instead)
        columns = [
            column
            if table.per_case or column.format.is_number
            else replace(column, values=self(list(column.values)))
            for column in table.columns
            if self.shows_cases or not column.per_case
        ]
        texts = {key: self(getattr(table, key)) for key in ("title", "reading", "notes", "legend")}
        return replace(table, columns=columns, instead=None, **texts)
