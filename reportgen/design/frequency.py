"""Frequency weights: which column holds them, and what a reader must know of them."""

from __future__ import annotations

from dataclasses import replace

from reportgen import limits
from reportgen.arrays import Floats, Ints
from reportgen.data.dataset import Dataset
from reportgen.design.rows import pick
from reportgen.errors import RequestError
from reportgen.messages import Notice, Remedy
from reportgen.request.spec import Spec
from reportgen.stats.frequencies import is_whole, size_of
from reportgen.words import count

_UNWEIGHTED = Remedy("count each row once", {"no_frequency": True})
# Fractional weights that make N this much larger than the rows are hardly counts of cases.
_INFLATED = 1.1


def with_saved_frequency(dataset: Dataset, spec: Spec) -> Spec:
    """`spec`, with the weight that its file was saved with, unless it names one or wants none."""
    if spec.no_frequency:
        return replace(spec, frequency=None)
    if spec.frequency or not dataset.frequency:
        return spec
    if spec.weights and dataset.names.find(spec.weights) == dataset.frequency:
        raise RequestError(
            "weighted_twice",
            f'{dataset.source.name} was saved with "{dataset.frequency}" as its frequency weight, '
            "so weighted least squares would apply it a second time.",
            Remedy("use it for the least squares only", {"no_frequency": True}),
            Remedy("use it as a frequency only", {"weights": None}),
            option="weights",
        )
    return replace(spec, frequency=dataset.frequency)


def frequencies_of(dataset: Dataset, spec: Spec, used: Ints) -> Floats | None:
    """None where every row is one case."""
    if not spec.frequency:
        return None
    variable = dataset[spec.frequency]
    values: Floats = pick(variable.values, used)
    limits.CASES.check(int(values.clip(max=1e18).sum()), f'By "{variable.name}", the analysis')
    return None if (values == 1).all() else values


def frequency_notices(
    dataset: Dataset, spec: Spec, used: Ints, found: Floats | None
) -> list[Notice]:
    if not spec.frequency:
        if not dataset.frequency:
            return []
        text = f'The weight "{dataset.frequency}" that the file was saved with was not applied.'
        return [Notice("saved_weight_off", text, "rows", facts={"column": dataset.frequency})]
    name, size = dataset[spec.frequency].name, size_of(len(used), found)
    facts = {"column": name, "cases": size}
    text = f'Each row counts as many times as its frequency weight "{name}" says, so N is '
    text += f"{round(size, 2):,}, from {count(len(used), 'row')}."
    notices = [Notice("frequency", text, "rows", facts=facts)]
    if name == dataset.frequency:
        text = f'The file was saved with the weight "{name}" on, so it is applied, as in SPSS.'
        notices.insert(
            0, Notice("saved_weight", text, "rows", remedies=(_UNWEIGHTED,), facts=facts)
        )
    if not is_whole(found):
        text = (
            f'"{name}" holds fractions. If it is a survey\'s sampling weight, the tests take it '
            "for a count of cases, and the results look more certain than they are."
        )
        change = {"no_frequency": True, "weights": name, "robust": "hc3"}
        is_free = not (spec.weights or spec.cluster or spec.bootstrap or spec.missing == "pairwise")
        remedies = (Remedy("treat it as a sampling weight", change),) if is_free else ()
        is_inflated = size > _INFLATED * len(used)
        notices.append(Notice("fractional_frequency", text, "rows", is_inflated, remedies=remedies))
    return notices
