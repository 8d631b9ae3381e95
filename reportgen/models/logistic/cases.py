"""A logistic model's figures for single cases."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from reportgen.arrays import Floats
from reportgen.models.logistic.diagnosis import Diagnosis
from reportgen.models.records import CaseValues
from reportgen.stats.logistic.fit import Logit


def _of_diagnosis(name: str) -> Any:
    return property(lambda self: getattr(self._diagnosis, name)[self.at])


@dataclass(frozen=True)
class LogisticCases(CaseValues):
    """`observed` is 1 for the event, and `predicted` is its chance."""

    _fit: Logit
    _diagnosis: Diagnosis

    std_residual, studentized, leverage, cooks_d = map(
        _of_diagnosis, ("pearson", "studentized", "leverage", "cooks")
    )

    @property
    def observed(self) -> Floats:
        return self._fit.sample.response[self.at]

    @property
    def logit(self) -> Floats:
        return self._fit.logits[self.at]

    @property
    def predicted(self) -> Floats:
        return np.where(np.isin(self.at, self._fit.separated), self.observed, expit(self.logit))

    @property
    def residual(self) -> Floats:
        return self._fit.chances.residual[self.at]

    @property
    def frequency(self) -> Floats | None:
        found = self._fit.sample.frequencies
        return None if found is None else found[self.at]
