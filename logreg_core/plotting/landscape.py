"""The cost landscape: the cost over two of a model's weights, with the others held fixed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.blocks import every_nth_block
from logreg_core.data.problem import Problem
from logreg_core.errors import CancelCheck
from logreg_core.plotting.axes import Span
from logreg_core.plotting.plane import Plane
from logreg_core.training.evaluator import costs_at, effort_per_block
from logreg_core.training.objective import objective_of
from logreg_core.training.snapshot import Snapshot

_EFFORT = 150_000_000  # for one picture, in the units of LossEvaluator.effort: some 30 ms
_MIN_CELLS, _MAX_CELLS = 33, 81  # along a side
_MIN_SAMPLE_BLOCKS = 8
_CONTOURS = 16
_ARROW_DECADES = 4  # of the gradient's norm, from the longest arrow to none


@dataclass(frozen=True)
class WeightSlice:
    """A plane in weight space along two of a model's weights, and the part of it in view."""

    problem: Problem
    model: int
    weights: tuple[int, int]  # indices in the model's flat weights
    fixed_weights: tuple[float, ...]  # all of those weights, with 0 for the two that vary
    x: Span
    y: Span

    @classmethod
    def through(
        cls,
        point: Vector,
        problem: Problem,
        model: int,
        weights: tuple[int, int],
        view: tuple[Span, Span],
    ) -> Self:
        """Return the slice that passes through `point`, a model's flat weights."""
        fixed = point.copy()
        fixed[list(weights)] = 0  # so that moving within a slice gives an equal slice
        return cls(problem, model, weights, tuple(fixed.tolist()), *view)

    def theta_at(self, x: Vector | float, y: Vector | float) -> Matrix:
        """Return the model's weights at points on the slice, as (points, weights)."""
        theta = np.tile(np.array(self.fixed_weights, float), (np.broadcast(x, y).size, 1))
        theta[:, self.weights[0]], theta[:, self.weights[1]] = x, y
        return theta

    def start_at(self, run: Snapshot, x: float, y: float) -> Matrix:
        """Return a run's θ, with this model's weights moved to a point on the slice."""
        theta = run.theta.reshape(len(run.steps), -1).copy()
        theta[self.model] = self.theta_at(x, y)[0]
        return theta.reshape(run.theta.shape)


@dataclass(frozen=True, eq=False)
class Landscape:
    """The cost on a grid over a `WeightSlice`, with its contour lines."""

    weight_slice: WeightSlice
    costs: Matrix  # (cells, cells), from the lowest y up, with the corners on the edge of the view
    depth: Matrix  # 1 at the bottom and 0 at the top, evenly by contour
    contours: list[tuple[float, list[Matrix]]]  # each cost, with its lines as (points, xy)
    n_rows: int  # how many training rows it was worked out from

    def cost_near(self, x: float, y: float) -> float:
        """Return the cost at the nearest point of the grid."""
        last = len(self.costs) - 1
        column, row = (
            min(max(round((at - low) / (high - low) * last), 0), last)
            for at, (low, high) in ((x, self.weight_slice.x), (y, self.weight_slice.y))
        )
        return float(self.costs[row, column])


def compute_landscape(
    weight_slice: WeightSlice, check: CancelCheck = lambda: None, max_cells: int = _MAX_CELLS
) -> Landscape:
    """Evaluate the cost over a slice, sampling rows if need be."""
    from contourpy import LineType, contour_generator

    objective, rows = (
        objective_of(weight_slice.problem).only(weight_slice.model),
        weight_slice.problem.train,
    )
    per_block = effort_per_block(objective, rows)
    cells = int(np.clip((_EFFORT / per_block / len(rows.x)) ** 0.5, _MIN_CELLS, max_cells))
    affordable = max(_MIN_SAMPLE_BLOCKS, 2 * _EFFORT // (per_block * cells**2))
    if len(rows.x) > 2 * affordable:
        rows = every_nth_block(rows, len(rows.x) // affordable)
    xs, ys = np.linspace(*weight_slice.x, cells), np.linspace(*weight_slice.y, cells)
    at_once = max(1, 200_000 // (cells * len(weight_slice.fixed_weights)))  # lines of the grid
    parts = []
    for first in range(0, cells, at_once):
        check()
        x, y = np.meshgrid(xs, ys[first : first + at_once])
        parts.append(costs_at(objective, rows, weight_slice.theta_at(x.ravel(), y.ravel())))
    costs = np.nan_to_num(np.concatenate(parts), nan=1e300, posinf=1e300).reshape(cells, cells)

    # Costs near the bottom differ by little, so the contours are spaced by their height above it.
    lowest = costs.min()
    floor = lowest - max(np.quantile(costs, 0.01) - lowest, 1e-12 * lowest, 1e-300) / 3
    heights = np.log(costs - floor)
    low, high = heights.min(), heights.max()
    generator = contour_generator(xs, ys, heights, line_type=LineType.Separate)
    log_heights = np.linspace(low, high, _CONTOURS + 2)[1:-1]
    levels = {_rounded(floor + np.exp(h), np.exp(h)) for h in log_heights}
    contours = [
        (level, [np.asarray(line) for line in generator.lines(np.log(level - floor))])
        for level in sorted(levels)
        if level > floor
    ]
    return Landscape(
        weight_slice, costs, (high - heights) / (high - low or 1), contours, rows.n_rows
    )


def _rounded(cost: float, height: float) -> float:
    """Round a cost to about the leading digit of its height above the floor, for a short label."""
    return round(float(cost), -int(np.floor(np.log10(height / 2))))


def negative_gradient(run: Snapshot, model: int) -> Vector:
    """Return −∇J for one model's weights, including the subgradient of an L1 penalty."""
    strength = run.problem.l1 / run.problem.train.n_cases
    # At a weight of 0, the subgradient nearest to 0: the penalty cancels what it can.
    at_zero = np.clip(-run.gradient, -strength, strength)
    subgradient = np.where(run.theta == 0, at_zero, strength * np.sign(run.theta))
    subgradient[:, 0] = 0
    return np.asarray(-(run.gradient + subgradient).reshape(len(run.steps), -1)[model])


def gradient_arrow(gradient: Vector, curvature: float) -> Vector:
    """Return the gradient's direction, with a length from 0 to 1 that follows its log norm."""
    norm = float(np.hypot(*gradient))
    if not 0 < norm < np.inf:
        return np.zeros(2)
    # √L bounds the norm while every probability is 0.5, whatever the features' units.
    decades = np.log10(norm) - np.log10(curvature) / 2
    return np.asarray(gradient / norm * np.clip(1 + decades / _ARROW_DECADES, 0, 1))


def view_around(
    points: Matrix, curvature: float, earlier: tuple[Span, Span] | None
) -> tuple[Span, Span]:
    """Return x and y ranges that hold these (points, xy), keeping `earlier` while it fits them."""
    low, high = np.clip((points.min(axis=0), points.max(axis=0)), -1e12, 1e12)
    # Over 1/√L the curvature adds at most ½ to the cost, so this holds a few of the first steps.
    radius = max(0.8 * float((high - low).max()), 0.25 / curvature**0.5)
    if earlier:
        starts, ends = np.array(earlier).T
        margin = 0.04 * (ends - starts)
        is_inside = np.all(starts + margin < low) and np.all(high < ends - margin)
        if is_inside and (ends - starts).max() < 12 * radius:
            return earlier
    x, y = ((float(middle - radius), float(middle + radius)) for middle in (low + high) / 2)
    return x, y


def default_weight_pair(plane: Plane) -> tuple[int, int]:
    """Return the two weights to show by default, preferring those of the plotted features."""
    features = [term.powers[0][0].feature for term in plane.problem.terms]
    plotted = [1 + features.index(axis.feature) for axis in plane.axes if axis.feature in features]
    if len(plotted) == 2:
        return plotted[0], plotted[1]
    return 0, plotted[0] if plotted else min(1, len(features))  # the intercept, and one slope
