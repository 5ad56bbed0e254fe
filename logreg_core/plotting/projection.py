"""A projection of a model with many features, in which every row is on its true side."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.problem import Problem
from logreg_core.data.split import sample_for_plot
from logreg_core.formatting import shortened
from logreg_core.model.prediction import Model, terms_of_rows
from logreg_core.plotting.axes import Span, round_up
from logreg_core.plotting.boundary import Shading

_MAX_ROWS = 1500
_POWER_ITERATIONS = 100
_FAR = 1e9  # the length of a boundary that has no end


@dataclass(frozen=True, eq=False)
class ProjectedRows:
    """Some rows of a problem, placed on two axes that are computed from a model's scores."""

    model: Model
    rows: Indices  # in training order
    x: Vector
    y: Vector
    titles: tuple[str, str]
    description: str
    boundary: Matrix  # (segments, 2, xy); empty before the first step
    strips: tuple[str, ...] | None = None  # the class of each strip, if y shows the classes

    @property
    def spans(self) -> tuple[Span, Span]:
        """Round ranges of x and y that hold the rows and the boundary."""
        x = _round_span(np.append(self.x, self.model.cutoff))
        return x, (-0.5, len(self.strips) - 0.5) if self.strips else _round_span(self.y)

    @cached_property
    def misclassified(self) -> Indices:
        """The positions in `rows` of those that the model gets wrong."""
        is_wrong = self.model.predict_rows(self.rows) != self.model.problem.labels[self.rows]
        return np.flatnonzero(is_wrong & bool(len(self.boundary)))

    def shading(self, cells: int) -> Shading | None:
        """The decision regions over `spans`, or None if a place does not decide the class."""
        if self.strips or not len(self.boundary):
            return None
        centres = (np.arange(cells) + 0.5) / cells
        x, y = np.meshgrid(*(low + centres * (high - low) for low, high in self.spans))
        scores = np.array([0 * x + self.model.cutoff, x, y][: max(2, len(self.model.theta))])
        second, top = np.sort(scores, axis=0)[-2:]
        return Shading(scores.argmax(axis=0), np.tanh((top - second) / 2))


def _round_span(values: Vector) -> Span:
    low, high = min(float(values.min()), 0), max(float(values.max()), 0)
    step = round_up(max(high - low, 1e-9) / 12)
    return step * math.floor(low / step - 0.3), step * math.ceil(high / step + 0.3)


class Projector:
    """Projects a sample of one problem's rows, for any weights."""

    def __init__(self, problem: Problem) -> None:
        self.rows = sample_for_plot(problem.labels, _MAX_ROWS)
        self._x = terms_of_rows(problem, self.rows)

    def project(self, model: Model, gradient: Matrix) -> ProjectedRows:
        """Project the rows. While θ is 0, the scores are those of the first step, along −∇J."""
        theta = -gradient if model.is_blank else model.theta
        with np.errstate(all="ignore"):
            z = np.clip(np.nan_to_num(np.dot(theta, self._x.T)), -1e100, 1e100)
        names = [shortened(name, 20) for name in model.problem.classes.titles]
        line = np.array([[[model.cutoff, -_FAR], [model.cutoff, _FAR]]])
        strips = None
        if len(z) == 1:
            x, y, boundary = z[0], self._remaining_component(z[0]), line
            titles = f"score z for {names[1]}", "main direction apart from the score"
            description = (
                "Each row at its score, against the direction in which the rows vary most apart "
                "from that."
            )
        elif len(z) == 3:
            x, y = z[1] - z[0], z[2] - z[0]
            boundary = _FAR * np.array([[[0, 0], end] for end in ((0, -1), (-1, 0), (1, 1))])
            titles = f"z({names[1]}) − z({names[0]})", f"z({names[2]}) − z({names[0]})"
            description = "Each row at the differences between its three scores."
        else:
            labels = model.problem.labels[self.rows]
            is_own = labels == np.arange(len(z))[:, None]
            x, boundary = z.T[is_own.T] - np.where(is_own, -np.inf, z).max(axis=0), line
            y = labels + np.random.default_rng(0).uniform(-0.3, 0.3, len(labels))
            titles, strips = ("margin: own score − highest other score", ""), tuple(names)
            description = "Each row at its margin. Those left of the line are misclassified."
        if model.is_blank:
            boundary = boundary[:0]
            description = "No boundary yet. The axes preview the scores after one step of training."
        return ProjectedRows(model, self.rows, x, y, titles, description, boundary, strips)

    @cached_property
    def _standardised(self) -> Matrix:
        centred = self._x[:, 1:] - self._x[:, 1:].mean(axis=0)
        spread = centred.std(axis=0)
        return np.asarray(centred / np.where(spread > 1e-12, spread, np.inf))

    @cached_property
    def _gram(self) -> Matrix:
        return np.asarray(np.dot(self._standardised.T, self._standardised))

    def _remaining_component(self, z: Vector) -> Vector:
        """The first principal component of the standardised terms, after regressing them on z."""
        unit = z - z.mean()
        unit /= np.linalg.norm(unit) or 1
        explained = np.dot(unit, self._standardised)
        # From a fixed start, power iteration changes smoothly with θ, as an SVD's sign does not.
        direction = np.random.default_rng(0).uniform(0.5, 1, len(explained))
        for _ in range(_POWER_ITERATIONS):
            direction = np.dot(self._gram, direction) - explained * (explained @ direction)
            direction /= np.linalg.norm(direction) or 1
        return np.asarray(np.dot(self._standardised, direction) - unit * (explained @ direction))
