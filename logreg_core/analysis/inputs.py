"""The values that a prediction needs, to be slid or typed, and the prediction for one row."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from logreg_core.analysis.model import Model
from logreg_core.arrays import Vector
from logreg_core.data.factors import fill_value
from logreg_core.data.problem import Problem
from logreg_core.data.table import Column


@dataclass(frozen=True, eq=False)
class FeatureInput:
    """A column that a prediction needs, and what its training rows are like."""

    feature: int
    column: Column
    low: float
    typical: float
    high: float
    central: float  # the mean of a number, which is where a slice lies, or the commonest level

    def stops_described(self, count: int) -> Vector:
        """Round values from the lowest to the highest, for a slider."""
        step = (self.high - self.low) / count or 1.0
        decimals = 0 if self.column.is_whole else 1 - math.floor(math.log10(step * 10) - 0.5)
        return np.linspace(self.low, self.high, count + 1).round(decimals)


def inputs_of(problem: Problem, features: Iterable[int]) -> list[FeatureInput]:
    sample = slice(0, problem.train.n_rows, 1 + problem.train.n_rows // 5000)
    means = {f.feature: f.mean for term in problem.terms for f, _ in term.powers if f.level is None}
    inputs = []
    for feature in features:
        column, values = problem.table.columns[feature], problem.values(feature, sample)
        values = np.zeros(1) if np.isnan(values).all() else values
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        typical = fill_value(column, values)
        usual = float(np.nanmean(values)) if column.kind == "number" else typical
        inputs.append(FeatureInput(feature, column, low, typical, high, means.get(feature, usual)))
    return inputs


def completed(problem: Problem, row: Mapping[int, float]) -> dict[int, Vector]:
    """One row of inputs as arrays, with its added features."""
    return problem.with_added({feature: np.array([value], float) for feature, value in row.items()})


def prediction_at(model: Model, row: Mapping[int, float]) -> tuple[int, Vector] | None:
    """The label and the probabilities, or None where the model has no value, as at log(0)."""
    with np.errstate(all="ignore"):
        scores = model.scores_at(completed(model.problem, row))
    if not np.isfinite(scores).all():
        return None
    return int(model.predict(scores)[0]), model.probabilities(scores)[:, 0]
