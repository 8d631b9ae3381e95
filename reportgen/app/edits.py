"""What each click does to a draft. Every edit returns a few words on itself, for undo."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from reportgen import limits
from reportgen.app import forms
from reportgen.app.controls import TASKS, title_of
from reportgen.app.draft import EVERY, Draft, plain, store
from reportgen.app.forms import Form
from reportgen.app.table import Table
from reportgen.design.coding import is_factor
from reportgen.errors import ReportgenError, RequestError
from reportgen.names import Names
from reportgen.request.conditions import parse_pair
from reportgen.request.expressions import parse_step
from reportgen.request.spec import METHODS, OPTIONS, Spec, convert
from reportgen.request.terms import Piece, Step, Term, parse

_EDITS: dict[str, Callable[[Editor, Form], str]] = {}


def _edit(method: Callable[[Editor, Form], str]) -> Callable[[Editor, Form], str]:
    _EDITS[method.__name__] = method
    return method


class Editor:
    """On the Data page, a change goes `everywhere`: to every model."""

    def __init__(self, draft: Draft, table: Table | None, everywhere: bool = False) -> None:
        self.draft, self.table, self.everywhere = draft, table, everywhere
        self.names = table.dataset.names if table else Names([])
        with suppress(ReportgenError):  # the report says why
            self._spell_out()

    def make(self, form: Form) -> str:
        factors = self._factors()
        said = _EDITS[form["do"]](self, form)
        if form["do"] not in ("remedy", "show_model", "drop_model"):
            for column in factors - self._factors():  # its reference would now be an error
                for item in self.pairs_of("reference", column):
                    store(
                        self.draft.model,
                        "reference",
                        [*filter(item.__ne__, self.draft["reference"])],
                    )
        return said

    def _spell_out(self) -> None:
        """Name the columns of an "every other column" block, so that each can be clicked."""
        for block in self.draft.model.get("blocks", ()):
            if self.table and block[1] == [EVERY] and block[0] != "remove":
                spec = Spec(**convert(self.draft.options(Path(), self.draft.current)))
                used = self.used()
                free = (own for own in self.table.others(spec) if own not in used)
                block[1] = list(map(self._term_for, free))

    def _pieces(self) -> list[Piece]:
        texts = (text for _, own in self.draft.model.get("blocks", ()) for text in own)
        terms = (term for text in texts for term in parse(text, self.names.find) or ())
        return [piece for term in terms for piece in term.pieces]

    def used(self) -> set[str]:
        """The columns behind the predictors and the mediators."""
        return {name for piece in self._pieces() for name in piece.sources} | {
            *self.draft["mediator"]
        }

    def _factors(self) -> set[str]:
        pieces = (piece for piece in self._pieces() if self.names.find(piece.column))
        return {
            p.column for p in pieces if self.table and is_factor(p, self.table.dataset[p.column])
        }

    def columns_in(self, text: str) -> list[str]:
        terms = parse(text, self.names.find) or ()
        return list(dict.fromkeys(name for term in terms for name in term.sources))

    def _term_for(self, column: str) -> str:
        return f"factor({column})" if column in self.draft.categories else column

    def _uses(self, column: str) -> bool:
        terms = (term for method, own in self.draft.blocks if method != "remove" for term in own)
        return any(self.columns_in(term) == [column] for term in terms)

    def _keep_terms(self, keep: Callable[[str], bool]) -> None:
        for block in self.draft.blocks:
            block[1] = list(filter(keep, block[1]))

    def _put_term(self, term: str, at: int) -> None:
        """Past the last block means the last that enters terms."""
        blocks = self.draft.blocks
        entering = [block for block in blocks if block[0] != "remove"]
        block = blocks[at] if at < len(blocks) else (entering or blocks)[-1]
        if block[0] != "remove":
            for other in entering:
                other[1] = [own for own in other[1] if own != term]
        block[1] = [*(own for own in block[1] if own not in (EVERY, term)), term]
        self.draft.changed = "blocks"

    def _settle(self, name: str) -> None:
        """A column has one role, and the predictor in question is a predictor."""
        draft = self.draft
        if name == "y":
            draft.model.pop("event", None)
        if name in ("y", "mediator"):
            taken = {*self.columns_in(draft["y"]), *draft.model.get("mediator", ())}
            self._keep_terms(lambda term: not taken & {*self.columns_in(term)})
            if draft["focus"] in taken:
                del draft.model["focus"]
        elif name == "focus" and draft["focus"] and not self._uses(draft["focus"]):
            draft.blocks[0][1].insert(0, self._term_for(draft["focus"]))

    @_edit
    def set(self, form: Form) -> str:
        self.draft.put(name := form["option"], form.get("value"), self.everywhere)
        self._settle(name)
        return f"change “{title_of(name)}”"

    @_edit
    def add(self, form: Form) -> str:
        name, value = form["option"], form["value"].strip()
        if not value or form.get("column") == "":
            raise RequestError("empty", "Fill this in first.", option=name)
        if "column" in form:
            self._set_pair(name, form["column"], value)
        else:
            is_counts = OPTIONS[name].kind == "counts"
            items = re.split(r"[\s,;]+", value) if is_counts else [value]
            self.draft.amend({name: items}, self.everywhere)
        self._settle(name)
        return f"add {value} to “{title_of(name)}”"

    @_edit
    def take_out(self, form: Form) -> str:
        self.draft.take_out(form["option"], form["item"], self.everywhere)
        return f"change “{title_of(form['option'])}”"

    @_edit
    def remedy(self, form: Form) -> str:
        self.draft.current = range(len(self.draft.models))[form.get("of", self.draft.current)]
        change = dict(form["change"])
        for method, terms in change.pop("blocks", ()):
            self._amend_blocks(method, terms)
        self.draft.amend(change, self.everywhere)
        self._keep_terms(lambda term: term not in form["change"].get("id", ()))
        return str(form["action"])

    def _amend_blocks(self, method: str, terms: list[str]) -> None:
        """A command can only add a block. Here the list itself changes, where that is the same."""
        blocks = self.draft.blocks
        if method == "remove" and {*terms} <= {term for _, own in blocks for term in own}:
            self._keep_terms(lambda term: term not in terms)
        elif method == "enter" == blocks[-1][0]:
            for term in terms:
                self._put_term(term, len(blocks))
        else:
            blocks.append([method, terms])
        self._without("")

    @_edit
    def task(self, form: Form) -> str:
        draft, task = self.draft, TASKS[form["value"]]
        draft.changed, before = "", TASKS.get(draft.model.get("task", ""))
        for name in {*(before.owns if before else ())} - {*task.owns}:
            draft.model.pop(name, None)
        draft.model.pop("every_row", None)
        draft.model["task"] = form["value"]
        if form["value"] == "test":
            draft.put("style", "audit")
        elif draft["style"] == "audit" and all(m.get("task") != "test" for m in draft.models):
            draft.put("style", None)
        return f"choose “{task.title}”"

    @_edit
    def period(self, form: Form) -> str:
        """A suggested period leaves alone what the user has already set."""
        change = {name: v for name, v in form.get("change", {}).items() if not self.draft[name]}
        self.draft.amend(change)
        self.draft.model["every_row"], self.draft.changed = not change, "fit_where"
        return "choose the rows to test"

    @_edit
    def months(self, form: Form) -> str:
        """Months before the base or after the test are filtered out."""
        column = form["column"]
        ends = [
            f"{column} {sign} {form[end]}"
            for end, sign in (("first", ">="), ("last", "<="))
            if form[end]
        ]
        self.draft.amend({"where": ends})
        split = {"fit_where": [f"{column} < {form['split']}"]}
        return self.period({"change": split | form["roles"]})

    @_edit
    def no_period(self, form: Form) -> str:
        self.draft.model.pop("every_row", None)
        return "change the rows to test"

    @_edit
    def pick(self, form: Form) -> str:
        """A click on a column fills the first empty place, or takes the column out again."""
        draft, column = self.draft, form["column"].strip()
        if "to" not in form and column in self.columns_in(draft["y"]):
            return self.set({"option": "y"})
        if "to" not in form and column in draft["mediator"]:
            return self.take_out({"option": "mediator", "item": column})
        if "to" not in form and column in self.used() and not self.vacancy():
            self._keep_terms(lambda term: column not in self.columns_in(term))
            return self._without(column)
        if to := form.get("to", self.vacancy()):
            is_list = isinstance(draft[to], list)
            return (self.add if is_list else self.set)({"option": to, "value": column})
        self._put_term(self._term_for(column), form.get("block", len(draft.blocks)))
        return f"add {column}"

    def vacancy(self) -> str:
        if not self.draft["y"]:
            return "y"
        return (
            "focus" if self.draft.model.get("task") == "focus" and not self.draft["focus"] else ""
        )

    def _without(self, what: str) -> str:
        if (focus := self.draft["focus"]) and not self._uses(focus):
            del self.draft.model["focus"]
        self.draft.changed = "blocks"
        return f"take out {what}"

    @_edit
    def add_term(self, form: Form) -> str:
        if not (term := form["term"].strip()):
            raise RequestError("empty", "Type a term first.")
        self._put_term(term, int(form["block"]))
        return f"add {term}"

    @_edit
    def add_others(self, form: Form) -> str:
        self.draft.blocks[form["block"]][1], self.draft.changed = [EVERY], "blocks"
        self._spell_out()
        return "add every other column"

    @_edit
    def drop_term(self, form: Form) -> str:
        block = self.draft.blocks[form["block"]]
        block[1] = [term for term in block[1] if term != form["term"]]
        return self._without(form["term"])

    @_edit
    def change_term(self, form: Form) -> str:
        if not (new := form["value"].strip()):
            raise RequestError("empty", "Type a term first.")
        for block in self.draft.blocks:
            block[1] = list(dict.fromkeys(new if t == form["term"] else t for t in block[1]))
        self._without(form["term"])
        return f"use {new} for {form['term']}"

    @_edit
    def interaction(self, form: Form) -> str:
        first, second, at = form["first"], form["value"], int(form["block"])
        if not (first and second) or first == second:
            raise RequestError("two_columns", "Choose two different columns.")
        parts = []
        for column in (first, second):
            if not self._uses(column):
                self._put_term(self._term_for(column), at)
            terms = (term for _, own in self.draft.blocks for term in own)
            parts.append(next(term for term in terms if self.columns_in(term) == [column]))
        self._put_term(":".join(parts), at)
        return f"add the interaction of {first} and {second}"

    @_edit
    def add_block(self, form: Form) -> str:
        self.draft.blocks.append(["enter", []])
        return "add a block"

    @_edit
    def drop_block(self, form: Form) -> str:
        del self.draft.blocks[form["block"]]
        self.draft.blocks[:] = self.draft.blocks or [["enter", []]]
        return self._without("a block")

    @_edit
    def method(self, form: Form) -> str:
        self.draft.blocks[form["block"]][0] = METHODS[METHODS.index(form["value"])]
        self.draft.changed = "blocks"
        return "change the method"

    @_edit
    def add_model(self, form: Form) -> str:
        draft = self.draft
        limits.GROUPS.check(len(draft.models) + 1, "The comparison")
        draft.models.append({name: v for name, v in plain(draft.model).items() if name != "name"})
        draft.current = len(draft.models) - 1
        return "add a model"

    @_edit
    def drop_model(self, form: Form) -> str:
        draft, name = self.draft, self.draft.name_of(self.draft.current)
        if draft.models[1:]:
            del draft.models[draft.current]
            draft.current = max(draft.current - 1, 0)
        return f"delete {name}"

    @_edit
    def show_model(self, form: Form) -> str:
        """No change to undo, so it has no words."""
        self.draft.current = range(len(self.draft.models))[form["value"]]
        return ""

    @_edit
    def dismiss(self, form: Form) -> str:
        self.draft.notes = []
        return ""

    @_edit
    def sheet(self, form: Form) -> str:
        """Row numbers belong to the sheet that they were counted in."""
        for name in ("header_row", "last_row", "keep_rows", "drop_rows"):
            self.draft.put(name, None, everywhere=True)
        self.draft.put("sheet", form["value"])
        return f"open the sheet {form['value']}"

    def pairs_of(self, option: str, column: str) -> dict[str, str]:
        """The option's items about this column, and what each says."""
        pairs = (
            (item, parse_pair(item, self.names.find)) for item in self.draft[option] if "=" in item
        )
        return {item: value for item, (name, value) in pairs if name == column}

    def _set_pair(self, option: str, column: str, *values: str) -> None:
        for item in self.pairs_of(option, column):
            self.draft.take_out(option, item, self.everywhere)
        pairs = [f"{column}={value.strip()}" for value in values if value.strip()]
        self.draft.amend({option: pairs}, self.everywhere)

    @_edit
    def pair(self, form: Form) -> str:
        self._set_pair(form["option"], form["column"], form["value"])
        return f"change “{title_of(form['option'])}” for {form['column']}"

    @_edit
    def column(self, form: Form) -> str:
        draft, column = self.draft, form["column"]
        for option in form.keys() & {"label", "unit"}:
            self._set_pair(option, column, form[option])
        if "missing_values" in form:
            self._set_pair("missing_values", column, *form["missing_values"].split(";"))
        if "values" in form:
            for item in (own for own in draft["value_label"] if own.startswith(f"{column}:")):
                draft.take_out("value_label", item)
            pairs = zip(form["values"], form["value_labels"], strict=True)
            draft.amend({"value_label": [f"{column}:{v}={text}" for v, text in pairs if text]})
        if "kind" in form and (form["kind"] == "categories") != (column in draft.categories):
            self._mark(column, form["kind"] == "categories")
        if form.get("kind") == "amounts":
            draft.amounts = sorted({*draft.amounts, column})
        draft.changed = ""
        return f"describe {column}"

    def _mark(self, column: str, is_coded: bool) -> None:
        marked = {*self.draft.categories} - {column}
        self.draft.categories = sorted(marked | {column} if is_coded else marked)
        pieces = Piece(column), Piece(column, (Step("factor"),))
        old, new = pieces if is_coded else pieces[::-1]

        def rewritten(text: str) -> Sequence[str]:
            terms = parse(text, self.names.find) or []
            if not any(old in term.pieces for term in terms):
                return [text]
            return [Term(tuple(new if p == old else p for p in t.pieces)).name for t in terms]

        for block in (block for model in self.draft.models for block in model.get("blocks", ())):
            block[1] = list(dict.fromkeys(own for text in block[1] for own in rewritten(text)))

    @_edit
    def compute(self, form: Form) -> str:
        """In the Model step, the new column goes straight into the model."""
        if not self.table:
            raise RequestError("not_ready", "The data have not been read yet.")
        step, old = forms.step_of(form, self.table), form.get("old")
        if form.get("order"):
            self.draft.put("order", form["order"], everywhere=True)
        for model in self.draft.models:
            steps = [step if own == old else own for own in model.get("compute", [])]
            store(model, "compute", steps if step in steps else [*steps, step])
        name, was = (getattr(parse_step(own), "name", own) for own in (step, old or step))
        self.draft.forms.pop(old or "", None)
        if form["kind"] != "step":
            self.draft.forms[step] = {**form, "name": name, "old": step, "term": None}
        if was != name:
            self._rename(was, name)
        if (term := form.get("term")) and term != self.draft["y"]:
            self.change_term({"term": term, "value": name})
        elif not (self.everywhere or old):
            self.pick({"column": name, "to": "y" if term else self.vacancy()})
        self.draft.changed = "compute" if self.everywhere else "blocks"
        return f"compute {name}"

    def _rename(self, old: str, new: str | None) -> None:
        """In every model. With no `new` name, whatever uses the column goes too."""
        for model in self.draft.models:
            for block in model.get("blocks", ()):
                terms = (new if term == old else term for term in block[1])
                block[1] = [t for t in terms if t and (new or old not in self.columns_in(t))]
            for name, value in list(model.items()):
                if name == "y" or (name in OPTIONS and OPTIONS[name].metavar == "COLUMN"):
                    if isinstance(value, list):
                        store(model, name, [*filter(None, (new if v == old else v for v in value))])
                    elif value == old:
                        store(model, name, new)
        for option in ("label", "unit", "reference"):
            if values := self.pairs_of(option, old).values():
                self._set_pair(option, old)
                self._set_pair(option, new or old, *(values if new else ()))

    @_edit
    def drop_step(self, form: Form) -> str:
        name = getattr(parse_step(step := form["step"]), "name", "")
        self.draft.take_out("compute", step)
        others = {getattr(parse_step(own), "name", "") for own in self.draft["compute"]}
        if self.table and name not in {*others, *self.table.reading.dataset.variables, ""}:
            self._rename(name, None)
        return f"delete {name or step}"

    @_edit
    def condition(self, form: Form) -> str:
        return self.add({"option": form["option"], "value": forms.condition_of(form)})

    @_edit
    def point(self, form: Form) -> str:
        if "columns" not in form:
            raise RequestError("empty", "The model has kept no predictor to give a value for.")
        pairs = zip(form["columns"], form["values"], strict=True)
        self.draft.amend({"at": [[f"{column}={value}" for column, value in pairs]]})
        return "add a case to predict"
