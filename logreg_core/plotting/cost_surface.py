"""A cost over two weights as a surface, and the squared error to compare with the log loss."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.blocks import rows_of
from logreg_core.data.problem import Problem
from logreg_core.errors import CancelCheck
from logreg_core.gradient_descent import sigmoid
from logreg_core.plotting.axes import Span
from logreg_core.plotting.landscape import WeightSlice, compute_landscape
from logreg_core.plotting.plane import nonsingular
from logreg_core.plotting.surface import MESH_CELLS, Band, Surface

MAX_COMPARED_STEPS = 10_000
_CELLS = 3 * MESH_CELLS + 1  # points along a side
_BANDS = 32
_MAX_COMPARED_ROWS = 1000


class CostSurface(NamedTuple):
    """A cost's surface, with its bands and the depth by which to colour each."""

    surface: Surface
    bands: list[Band]
    depths: Vector  # from 0 at the top to 1 at the bottom
    n_rows: int  # how many training rows it was computed from


def compute_cost_surface(
    weight_slice: WeightSlice, check: CancelCheck = lambda: None
) -> CostSurface:
    """Return the surface of a slice's landscape, with the same spacing of contours."""
    landscape = compute_landscape(weight_slice, check, _CELLS)
    costs, contours = landscape.costs, np.array([cost for cost, _ in landscape.contours])
    lowest, highest = nonsingular(float(costs.min()), float(costs.max()))
    # The axis starts at 0, unless that would leave the surface looking flat.
    bottom = 0 if lowest < highest / 2 else lowest - (highest - lowest) / 8
    xs, ys = (np.linspace(*span, len(costs)) for span in (weight_slice.x, weight_slice.y))
    surface = Surface(xs, ys, costs, (bottom, highest))
    bands = surface.bands(np.union1d(_even_levels(lowest, highest), contours), contours[::2])
    values, order = np.array([band.value for band in bands]), costs.argsort(axis=None)
    depths = np.interp(values, costs.flat[order], landscape.depth.flat[order])
    return CostSurface(
        surface, bands, (depths + _depths(values, lowest, highest)) / 2, landscape.n_rows
    )


def _even_levels(lowest: float, highest: float) -> Vector:
    return np.linspace(lowest - 1e-3 * (highest - lowest), highest, _BANDS + 1)


def _depths(values: Vector, lowest: float, highest: float) -> Vector:
    return np.clip((highest - values) / (highest - lowest), 0, 1)


@dataclass(frozen=True)
class LossComparison:
    """The squared error and the log loss of h = σ(z), for one class, over two of its weights.

    The other weights stay at their initial values, and there is no penalty. Results have the
    squared error first and the log loss second.
    """

    problem: Problem
    score: int
    terms: tuple[int, int]
    start: tuple[float, ...]  # the initial θ, with its rows end to end

    @property
    def n_rows(self) -> int:
        return len(self._rows[0])

    def losses(self, points: Matrix) -> Matrix:
        """Return the means of (h − y)² and −log P(y) at (points, 2), as (2, points)."""
        x, offset, y, weight = self._rows
        z = points @ x.T + offset
        return np.array([(sigmoid(z) - y) ** 2 @ weight, np.logaddexp(0, z - 2 * y * z) @ weight])

    def descents(self, alpha: float, steps: int, check: CancelCheck = lambda: None) -> Matrix:
        """Return the paths of gradient descent on each loss, as (2, 1 + steps, 2)."""
        x, offset, y, weight = self._rows
        paths, scaled = np.empty((2, 1 + steps, 2)), alpha * weight[:, None] * x
        paths[:, 0] = self._theta[self.score, list(self.terms)]
        for step in range(steps):
            check()
            h = sigmoid(paths[:, step] @ x.T + offset)
            errors = h - y
            errors[0] *= 2 * h[0] * (1 - h[0])  # near 0 for a confident h, even a wrong one
            paths[:, step + 1] = paths[:, step] - errors @ scaled
        return paths

    def surfaces(self, x: Span, y: Span) -> list[CostSurface]:
        """Return the surface of each loss over these ranges of the two weights."""
        xs, ys = np.linspace(*x, _CELLS), np.linspace(*y, _CELLS)
        lines = [self.losses(np.column_stack((xs, np.full(_CELLS, at)))) for at in ys]
        surfaces = []
        for costs in np.stack(lines, axis=1):
            lowest, highest = nonsingular(float(costs.min()), float(costs.max()))
            surface, levels = Surface(xs, ys, costs, (0, highest)), _even_levels(lowest, highest)
            bands = surface.bands(levels, levels[1::4])
            depths = _depths(np.array([band.value for band in bands]), lowest, highest)
            surfaces.append(CostSurface(surface, bands, depths, self.n_rows))
        return surfaces

    @property
    def _theta(self) -> Matrix:
        return np.reshape(self.start, (-1, len(self.problem.term_names)))

    @cached_property
    def _rows(self) -> tuple[Matrix, Vector, Vector, Vector]:
        """A sample of rows: the two columns of X, the rest of z, y, and weights that sum to 1."""
        problem, terms, m = self.problem, list(self.terms), self.problem.train.n_rows
        rows = np.arange(m)
        if m > _MAX_COMPARED_ROWS:
            rows = np.random.default_rng(0).choice(m, _MAX_COMPARED_ROWS, replace=False)
        x, labels, others = rows_of(problem.train, rows), problem.labels[rows], self._theta
        others[self.score, terms] = 0
        weight = problem.class_weights[problem.model_of(self.score)][labels]
        weight = weight if problem.counts is None else weight * problem.counts[rows]
        y = (labels == problem.classes.positives[self.score]).astype(float)
        offset = problem.family.log_odds(others @ x.T, self.score)
        return x[:, terms], offset, y, weight / weight.sum()
