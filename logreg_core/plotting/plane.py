"""The scatter plot of a problem: where its rows lie on two axes, and the tooltips for it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.problem import Problem
from logreg_core.data.table import Column
from logreg_core.formatting import counted
from logreg_core.model.prediction import Model
from logreg_core.plotting.axes import Span

Axes = tuple[int, int | None]  # features; a table with only one has nothing for y
_JITTER = 0.3
MAX_POINTS = 3000
_MAX_RARE_ROWS = 400  # a class with no more rows than this in view is still drawn row by row
_MAX_FEATURES, _MAX_CLASSES = 8, 4  # in a tooltip


@dataclass(frozen=True, eq=False)
class Axis:
    """One axis of a scatter plot. Each level of a category is a strip of width 1, with jitter."""

    feature: int | None  # None spreads the rows out, one strip for each class
    column: Column
    positions: Vector  # of each row in training order; NaN where the value is missing
    span: Span  # shows every row, with a margin

    @property
    def is_categorical(self) -> bool:
        return self.column.kind != "number"

    def values_at(self, places: Vector) -> Vector:
        """Convert axis coordinates to feature values, which for a category are level numbers."""
        if not self.is_categorical:
            return places
        return np.asarray(np.clip(np.round(places), 0, len(self.column.levels) - 1))

    def corners(self, span: Span, cells: int) -> Vector:
        """The ends of evenly sized cells, or both edges of every strip."""
        if not self.is_categorical or self.feature is None:
            return np.linspace(*span, cells + 1)
        edges = np.arange(len(self.column.levels) - 1) + 0.5
        edges = edges[(edges > span[0] + 1e-5) & (edges < span[1] - 1e-5)]
        return np.sort(np.concatenate((span, edges - 1e-6, edges + 1e-6)))


@dataclass(frozen=True, eq=False)
class Plane:
    """A problem plotted on two axes."""

    problem: Problem
    x: Axis
    y: Axis

    @property
    def axes(self) -> tuple[Axis, Axis]:
        return self.x, self.y

    @property
    def is_sigmoid(self) -> bool:
        """Whether y can show the probability, as it can with one feature and two classes."""
        return self.y.feature is None and len(self.problem.classes.names) == 2

    @property
    def off_axis(self) -> list[int]:
        """The model's inputs that are on neither axis, and so are fixed across the plane."""
        shown = (self.x.feature, self.y.feature)
        table = self.problem.table
        hidden = (each for each in self.problem.task.features if each not in shown)
        sources = {source for each in hidden for source in table.sources_of(each)}
        return [each for each in sorted(sources) if each not in shown]

    @property
    def unused(self) -> list[str]:
        """The features on the axes that the model does not use."""
        known = (None, *self.problem.task.features, *self.problem.inputs)
        return [axis.column.name for axis in self.axes if axis.feature not in known]

    def place_of(self, values: Mapping[int, Vector]) -> tuple[Vector, ...]:
        """Return a new row's (x, y), in the middle of any axis that it has no value for."""
        known: dict[int | None, Vector] = dict(values.items())
        return tuple(known.get(axis.feature, np.array([sum(axis.span) / 2])) for axis in self.axes)

    def scores(self, model: Model, x: Vector, y: Vector) -> Matrix:
        """z at places on the plane, where x and y broadcast together."""
        places = zip(self.axes, (x, y), strict=True)
        values = {axis.feature: axis.values_at(at) for axis, at in places}
        scores = model.scores_at({f: at for f, at in values.items() if f is not None})
        return np.broadcast_to(scores, (len(scores), *np.broadcast_shapes(x.shape, y.shape)))


def plane_of(problem: Problem, axes: Axes) -> Plane:
    """Place a problem's rows on the axes of two features."""
    return Plane(problem, _axis(problem, axes[0]), _axis(problem, axes[1]))


def _axis(problem: Problem, feature: int | None) -> Axis:
    if feature is None:
        values = problem.labels.astype(float)
        column = Column(problem.classes.column.name, "category", values, problem.classes.names)
    else:
        column, values = problem.table.columns[feature], problem.values(feature)

    if column.kind != "number":
        random = np.random.default_rng(0 if feature is None else feature + 1)
        jitter = random.uniform(-_JITTER, _JITTER, problem.table.n_rows)[problem.table_rows]
        if feature is None and len(column.levels) == 2:  # these are y = 0 and y = 1
            return Axis(feature, column, values + jitter / 8, (-0.12, 1.12))
        return Axis(feature, column, values + jitter, (-0.5, len(column.levels) - 0.5))
    low, high = (float(f.reduce(values, initial=np.nan)) for f in (np.fmin, np.fmax))
    if column.extent:
        fixed = _with_margin(*column.extent)
        if not (low < fixed[0] or high > fixed[1]):
            return Axis(feature, column, values, fixed)
        low, high = min(low, column.extent[0]), max(high, column.extent[1])
    return Axis(feature, column, values, _with_margin(*np.nan_to_num((low, high)).tolist()))


def nonsingular(low: float, high: float) -> Span:
    """Return the span, widened if floating point can barely tell its ends apart."""
    least = max(1e-13 * max(abs(low), abs(high)), 1e-290)
    return (low, high) if high - low >= least else (low - least, high + least)


def _with_margin(low: float, high: float) -> Span:
    margin = 0.07 * (high - low) or 0.1 * abs(low) or 1.0
    return nonsingular(low - margin, high + margin)


@dataclass(frozen=True, eq=False)
class Density:
    """A two-dimensional histogram of the rows, by class, from the lowest y up."""

    x: Span
    y: Span
    shares: Matrix  # (cells, cells, classes), summing to 1 in a cell that has rows
    strength: Matrix  # (cells, cells), 0 for no rows, and 1 at the peak of any class


@dataclass(frozen=True, eq=False)
class VisiblePoints:
    """The rows in view: those drawn as points, and a density for the rest."""

    rows: Indices  # drawn one by one
    density: Density | None = None


def visible_points_in(
    plane: Plane, x: Span, y: Span, cells: int, most: int = MAX_POINTS
) -> VisiblePoints:
    """Find the rows in view. Above `most` of them, all but rare classes become a density."""
    xs, ys = plane.x.positions, plane.y.positions
    rows = np.flatnonzero((xs >= x[0]) & (xs <= x[1]) & (ys >= y[0]) & (ys <= y[1]))
    if len(rows) <= most:
        return VisiblePoints(rows)

    classes = len(plane.problem.classes.names)
    labels = plane.problem.labels[rows]
    totals = np.bincount(labels, minlength=classes)
    is_rare = totals <= min(_MAX_RARE_ROWS, most // classes)

    def cell(positions: Matrix, span: Span) -> Indices:
        scaled = (positions[rows] - span[0]) * (cells / (span[1] - span[0]))
        return np.minimum(scaled.astype(np.intp), cells - 1)

    index = (cell(ys, y) * cells + cell(xs, x)) * classes + labels
    counts = np.bincount(index, minlength=cells**2 * classes).reshape(cells, cells, classes)
    counts[..., is_rare] = 0
    # Each class is measured against its own size, so that a big one cannot hide a small one.
    shares = counts / np.maximum(totals, 1)
    mix = shares / np.maximum(shares.sum(axis=2, keepdims=True), 1e-300)
    strength = np.sqrt((counts / np.maximum(counts.max(axis=(0, 1)), 1)).max(axis=2))
    return VisiblePoints(rows[is_rare[labels]], Density(x, y, mix, strength))


def row_tooltip(plane: Plane, model: Model | None, row: int) -> list[str]:
    """Return the tooltip lines for a row: its class, its features and its probabilities."""
    problem, rows = plane.problem, np.array([row])
    names, label = problem.classes.titles, problem.labels[row]
    level = problem.classes.column.text_of(problem.classes.column.values[problem.table_rows[row]])
    level = problem.classes.title_of(level)
    part = "training" if row < problem.train.n_rows else "test"
    part += "" if problem.counts is None else f", {counted(int(problem.counts[row]), 'case')}"
    lines = [f"Row {problem.row_name(row)}: {level} ({part})"]

    shown = [axis.feature for axis in plane.axes if axis.feature is not None]
    features = list(dict.fromkeys([*shown, *problem.task.features]))
    for feature in features[:_MAX_FEATURES]:
        column = problem.table.columns[feature]
        filled = " (filled in)" if np.isnan(column.values[problem.table_rows[row]]) else ""
        lines.append(f"{column.name}: {column.text_of(problem.values(feature, rows)[0])}{filled}")
    if len(features) > _MAX_FEATURES:
        lines.append(f"and {len(features) - _MAX_FEATURES:,} more features")

    if model is not None:
        scores = model.score_of_row(row)
        lines += _probability_lines(model, scores)
        predicted = model.predict(scores)[0]
        if predicted != label and not model.is_blank:
            lines.append(f"Misclassified as {names[predicted]}")
    return lines


def point_tooltip(plane: Plane, model: Model, x: float, y: float) -> list[str]:
    """Return the tooltip lines for a point on the plane: its coordinates and probabilities."""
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
    likeliest = np.argsort(-probabilities, kind="stable")[:_MAX_CLASSES].tolist()
    labels = [1] if len(names) == 2 else likeliest
    return [f"P({names[label]}) = {probabilities[label]:.3f}" for label in labels]
