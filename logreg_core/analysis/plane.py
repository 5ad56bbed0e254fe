"""A problem seen on two axes: where its rows are, and what the model says at each place."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from logreg_core.analysis.model import Model
from logreg_core.arrays import Matrix, Vector
from logreg_core.data.problem import Problem
from logreg_core.data.table import Column

Span = tuple[float, float]
Axes = tuple[int, int | None]  # features; a table with only one has nothing for y
_JITTER = 0.3


@dataclass(frozen=True, eq=False)
class Axis:
    """A number is at its value. A level is a strip of width 1, with its rows scattered inside."""

    feature: int | None  # None spreads the rows out, one strip for each class
    column: Column
    positions: Vector  # of each row in training order; NaN where the value is missing
    span: Span  # shows every row, with a margin

    @property
    def is_strips(self) -> bool:
        return self.column.kind != "number"

    def values_at(self, places: Vector) -> Vector:
        if not self.is_strips:
            return places
        levels: Vector = np.clip(np.round(places), 0, len(self.column.levels) - 1)
        return levels

    def corners(self, span: Span, cells: int) -> Vector:
        """The ends of evenly sized cells, or both edges of every strip."""
        if not self.is_strips or self.feature is None:
            return np.linspace(*span, cells + 1)
        edges = np.arange(len(self.column.levels) - 1) + 0.5
        edges = edges[(edges > span[0] + 1e-5) & (edges < span[1] - 1e-5)]
        return np.sort(np.concatenate((span, edges - 1e-6, edges + 1e-6)))


@dataclass(frozen=True, eq=False)
class Plane:
    problem: Problem
    x: Axis
    y: Axis

    @property
    def axes(self) -> tuple[Axis, Axis]:
        return self.x, self.y

    @property
    def is_sigmoid(self) -> bool:
        """With one feature and two classes, the way up can show the probability."""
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
        """Where a row would be drawn. Along an axis that it has no value for, in the middle."""
        known: dict[int | None, Vector] = dict(values.items())
        return tuple(known.get(axis.feature, np.array([sum(axis.span) / 2])) for axis in self.axes)

    def scores(self, model: Model, x: Vector, y: Vector) -> Matrix:
        """z at places on the plane, where x and y broadcast together."""
        places = zip(self.axes, (x, y), strict=True)
        values = {axis.feature: axis.values_at(at) for axis, at in places}
        scores = model.scores_at({f: at for f, at in values.items() if f is not None})
        return np.broadcast_to(scores, (len(scores), *np.broadcast_shapes(x.shape, y.shape)))


def plane_of(problem: Problem, axes: Axes) -> Plane:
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
    """The span, widened if floating point can barely tell its ends apart."""
    least = max(1e-13 * max(abs(low), abs(high)), 1e-290)
    return (low, high) if high - low >= least else (low - least, high + least)


def _with_margin(low: float, high: float) -> Span:
    margin = 0.07 * (high - low) or 0.1 * abs(low) or 1.0
    return nonsingular(low - margin, high + margin)
