"""The one figure that a study leads with, and that a check sets beside another split's."""

from dataclasses import dataclass

import numpy as np

from ..core.messages import DASH
from ..data.target import Classes, Target
from .figures import Ratio
from .metrics import METRICS, Metric
from .tally import Answers


def headline_metric(target: Target) -> Metric:
    return METRICS["accuracy" if isinstance(target, Classes) else "r2"]


@dataclass(frozen=True)
class Headline:
    """`value` is None where no row counts. An accuracy also keeps its `count` of rows."""

    metric: Metric
    value: float | None
    count: Ratio | None = None

    @classmethod
    def of(cls, answers: Answers, target: Target) -> "Headline":
        if isinstance(target, Classes):
            return cls.of_accuracy(answers.right)
        value = (metric := headline_metric(target)).of(answers)
        return cls(metric, None if np.isnan(value) else value)

    @classmethod
    def of_accuracy(cls, right: Ratio) -> "Headline":
        return cls(METRICS["accuracy"], right.value, right)

    def __str__(self) -> str:
        if self.count is not None:
            return self.count.percent
        return DASH if self.value is None else self.metric.text(self.value)
