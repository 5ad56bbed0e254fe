"""Rows that a model has not seen, put in the terms of its problem."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from logreg_core.analysis.model import Model
from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.coding import filled
from logreg_core.data.factors import fill_value
from logreg_core.data.in_memory import column_from
from logreg_core.data.labels import label_key
from logreg_core.data.problem import Problem
from logreg_core.data.table import Column, find_column
from logreg_core.messages import InputError, counted, listed, quoted


def scores_for(model: Model, rows: Any) -> Matrix:
    """From named columns, or from rows in the order of the features."""
    problem = model.problem
    names = problem.input_names
    if hasattr(rows, "keys") or hasattr(rows, "columns"):
        keys = list(getattr(rows, "columns", rows))
        texts = [str(key) for key in keys]
        exact = dict(zip(texts, keys, strict=True))
        given = [
            rows[exact[name] if name in exact else keys[find_column(texts, name)]] for name in names
        ]
    else:
        grid = np.asarray(rows, dtype=getattr(rows, "dtype", object))
        if grid.ndim != 2 or grid.shape[1] != len(names):
            wanted = f"{counted(len(names), 'value')}: {listed(map(quoted, names))}"
            raise InputError(f"Give a list of rows, each with {wanted}.")
        given = list(grid.T)

    values = {}
    for feature, cells in zip(problem.inputs, given, strict=True):
        values[feature] = _coded_like(problem, feature, cells)
    if len({len(each) for each in values.values()}) > 1:
        raise InputError("The columns must all have the same number of rows.")
    values = problem.with_added(values)
    for feature in problem.task.features:
        values[feature] = filled(values[feature], problem.fills.get(feature))
    scores = model.scores_of_new_rows(values)
    is_finite = np.isfinite(scores).all()
    for feature in problem.task.features:
        column = problem.table.columns[feature]
        if not (is_finite and column.kind == "number") and len(
            gaps := np.flatnonzero(~np.isfinite(values[feature]))
        ):
            raise InputError(f"Row {gaps[0] + 1} has no value for {quoted(column.name)}.")
    return scores


def _coded_like(problem: Problem, feature: int, cells: Any) -> Vector:
    known = problem.table.columns[feature]
    new = column_from(known.name, cells, to_keep=False)
    if known.kind == "number" and new.kind != "number":
        raise InputError(f"{quoted(known.name)} needs numbers, not {quoted(new.levels[-1])}.")
    values, is_unseen = recoded(problem, feature, new)
    if is_unseen.any():
        unseen = quoted(new.text_of(new.values[is_unseen.argmax()]))
        raise InputError(f"{quoted(known.name)} has no level {unseen} in the data that was fitted.")
    return values


def recoded(problem: Problem, feature: int, new: Column) -> tuple[Vector, Mask]:
    """New values as the model knows them, and which are a category that no training row has."""
    known = problem.table.columns[feature]
    if known.kind == "number":
        return new.values, np.zeros(len(new.values), bool)
    training = problem.values(feature, slice(problem.train.rows)).astype(np.intp)
    new, levels = (
        new.as_category,
        {known.levels[n]: n for n in np.flatnonzero(np.bincount(training)).tolist()},
    )
    alike = {label_key(name): n for name, n in levels.items()}
    positions = [levels.get(name, alike.get(label_key(name), -1)) for name in new.levels]
    values = np.array([*positions, np.nan])[np.fmin(new.values, len(positions)).astype(np.intp)]
    return values, values < 0


@dataclass(frozen=True, eq=False)
class Input:
    """A column that a prediction needs, and what its training rows are like."""

    feature: int
    column: Column
    low: float
    typical: float
    high: float
    central: float  # the mean of a number, which is where a slice lies, or the commonest level

    def stops(self, count: int) -> Vector:
        """Round values from the lowest to the highest, for a slider."""
        step = (self.high - self.low) / count or 1.0
        decimals = 0 if self.column.is_whole else 1 - math.floor(math.log10(step * 10) - 0.5)
        return np.linspace(self.low, self.high, count + 1).round(decimals)


def inputs_of(problem: Problem, features: Iterable[int]) -> list[Input]:
    sample = slice(0, problem.train.rows, 1 + problem.train.rows // 5000)
    means = {f.feature: f.mean for term in problem.terms for f, _ in term.powers if f.level is None}
    inputs = []
    for feature in features:
        column, values = problem.table.columns[feature], problem.values(feature, sample)
        values = np.zeros(1) if np.isnan(values).all() else values
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        typical = fill_value(column, values)
        usual = float(np.nanmean(values)) if column.kind == "number" else typical
        inputs.append(Input(feature, column, low, typical, high, means.get(feature, usual)))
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
    return int(model.labels(scores)[0]), model.probabilities(scores)[:, 0]
