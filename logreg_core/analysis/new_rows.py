"""Rows that a model has not seen, put in the terms of its problem."""

from collections import Counter
from typing import Any

import numpy as np

from logreg_core.analysis.model import Model
from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.coding import filled
from logreg_core.data.in_memory import column_from
from logreg_core.data.labels import label_key
from logreg_core.data.missing_codes import without_codes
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
    values, is_unseen = recoded(problem, feature, without_codes(new, known.missing_codes))
    if is_unseen.any():
        unseen = quoted(new.text_of(new.values[is_unseen.argmax()]))
        raise InputError(f"{quoted(known.name)} has no level {unseen} in the data that was fitted.")
    return values


def recoded(problem: Problem, feature: int, new: Column) -> tuple[Vector, Mask]:
    """New values as the model knows them, and which are a category that no training row has."""
    known = problem.table.columns[feature]
    if known.kind == "number":
        return new.values, np.zeros(len(new.values), bool)
    new = new.as_category
    levels = {known.levels[n]: n for n in problem.training_levels[feature]}
    # Where the model tells AA from Aa, a third spelling is neither.
    keys = Counter(map(label_key, known.levels))
    alike = {key: n for name, n in levels.items() if keys[key := label_key(name)] == 1}
    positions = [levels.get(name, alike.get(label_key(name), -1)) for name in new.levels]
    values = np.array([*positions, np.nan])[np.fmin(new.values, len(positions)).astype(np.intp)]
    return values, values < 0
