"""What to say about one row, or one place on a plane, when it is pointed at."""

import numpy as np

from logreg_core.analysis.model import Model
from logreg_core.analysis.plane import Plane
from logreg_core.arrays import Matrix

_MOST_FEATURES = 8
_MOST_CLASSES = 4


def about_row(plane: Plane, model: Model | None, row: int) -> list[str]:
    problem, rows = plane.problem, np.array([row])
    names, label = problem.classes.titles, problem.labels[row]
    level = problem.classes.column.text_of(problem.classes.column.values[problem.table_rows[row]])
    level = problem.classes.title_of(level)
    part = "training" if row < problem.train.n_rows else "test"
    lines = [f"Row {problem.table_rows[row] + 1:,}: {level} ({part})"]

    shown = [axis.feature for axis in plane.axes if axis.feature is not None]
    features = list(dict.fromkeys([*shown, *problem.task.features]))
    for feature in features[:_MOST_FEATURES]:
        column = problem.table.columns[feature]
        filled = " (filled in)" if np.isnan(column.values[problem.table_rows[row]]) else ""
        lines.append(f"{column.name}: {column.text_of(problem.values(feature, rows)[0])}{filled}")
    if len(features) > _MOST_FEATURES:
        lines.append(f"and {len(features) - _MOST_FEATURES:,} more features")

    if model is not None:
        scores = model.score_of_row(row)
        lines += _probability_lines(model, scores)
        predicted = model.predict(scores)[0]
        if predicted != label and not model.is_blank:
            lines.append(f"Misclassified as {names[predicted]}")
    return lines


def about_place(plane: Plane, model: Model, x: float, y: float) -> list[str]:
    at = np.array([x]), np.array([y])
    lines = []
    for axis, place in zip(plane.axes, at, strict=True):
        if axis.feature is not None:
            value = axis.values_at(place)[0]
            digits = max(0, 2 - int(np.floor(np.log10(axis.span[1] - axis.span[0]))))
            lines.append(f"{axis.column.name}: {axis.column.text_of(round(value, digits))}")
    return lines + _probability_lines(model, plane.scores(model, *at))


def _probability_lines(model: Model, scores: Matrix) -> list[str]:
    names, probabilities = model.problem.classes.titles, model.probabilities(scores)[:, 0]
    if np.isnan(probabilities).any():
        return ["The model has no value here."]
    labels = (
        [1]
        if len(names) == 2
        else np.argsort(-probabilities, kind="stable")[:_MOST_CLASSES].tolist()
    )
    return [f"P({names[label]}) = {probabilities[label]:.3f}" for label in labels]
