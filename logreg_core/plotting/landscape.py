"""The cost over two of a model's weights, with the others held."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.blocks import every_nth_block
from logreg_core.data.problem import Problem
from logreg_core.plotting.axes import Span
from logreg_core.plotting.plane import Plane
from logreg_core.training.evaluator import costs_at, effort_per_block
from logreg_core.training.objective import objective_of
from logreg_core.training.snapshot import Snapshot

_EFFORT = 150_000_000  # for one picture, in the units of Meter.effort: some 30 ms
_FEWEST_CELLS, _MOST_CELLS = 33, 81  # along a side
_FEWEST_SAMPLE_BLOCKS = 8
_CONTOURS = 16
_ARROW_DECADES = 4  # of the gradient's norm, from the longest arrow to none


@dataclass(frozen=True)
class WeightSlice:
    """A slice through weight space, and the part of it that is in view."""

    problem: Problem
    model: int
    weights: tuple[int, int]  # places in the model's flat weights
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
        held = point.copy()
        held[list(weights)] = 0  # so that moving within a slice makes an equal cut
        return cls(problem, model, weights, tuple(held.tolist()), *view)

    def theta_at(self, x: Vector | float, y: Vector | float) -> Matrix:
        """(places, weights)."""
        theta = np.tile(np.array(self.fixed_weights, float), (np.broadcast(x, y).size, 1))
        theta[:, self.weights[0]], theta[:, self.weights[1]] = x, y
        return theta

    def start_at(self, run: Snapshot, x: float, y: float) -> Matrix:
        """A run's θ, with this model's weights moved to a place on the slice."""
        theta = run.theta.reshape(len(run.steps), -1).copy()
        theta[self.model] = self.theta_at(x, y)[0]
        return theta.reshape(run.theta.shape)


@dataclass(frozen=True, eq=False)
class Landscape:
    cut: WeightSlice
    costs: Matrix  # (cells, cells), from the lowest y up, with the corners on the edge of the view
    depth: Matrix  # 1 at the bottom and 0 at the top, evenly by contour
    contours: list[tuple[float, list[Matrix]]]  # each cost, with its lines as (points, xy)
    n_rows: int  # how many training rows it was worked out from

    def cost_near(self, x: float, y: float) -> float:
        last = len(self.costs) - 1
        column, row = (
            min(max(round((at - low) / (high - low) * last), 0), last)
            for at, (low, high) in ((x, self.cut.x), (y, self.cut.y))
        )
        return float(self.costs[row, column])


def compute_landscape(cut: WeightSlice, check: Callable[[], None] = lambda: None) -> Landscape:
    """`check` is called often, and may raise to give up."""
    from contourpy import LineType, contour_generator

    objective, rows = objective_of(cut.problem).only(cut.model), cut.problem.train
    per_block = effort_per_block(objective, rows)
    cells = int(np.clip((_EFFORT / per_block / len(rows.x)) ** 0.5, _FEWEST_CELLS, _MOST_CELLS))
    affordable = max(_FEWEST_SAMPLE_BLOCKS, 2 * _EFFORT // (per_block * cells**2))
    if len(rows.x) > 2 * affordable:
        rows = every_nth_block(rows, len(rows.x) // affordable)
    across, up = np.linspace(*cut.x, cells), np.linspace(*cut.y, cells)
    at_once = max(1, 200_000 // (cells * len(cut.fixed_weights)))  # lines of the grid
    parts = []
    for first in range(0, cells, at_once):
        check()
        x, y = np.meshgrid(across, up[first : first + at_once])
        parts.append(costs_at(objective, rows, cut.theta_at(x.ravel(), y.ravel())))
    costs = np.nan_to_num(np.concatenate(parts), nan=1e300, posinf=1e300).reshape(cells, cells)

    # Costs near the bottom differ by little, so the contours are spaced by their height above it.
    floor = (
        costs.min() - max(np.quantile(costs, 0.01) - costs.min(), 1e-12 * costs.min(), 1e-300) / 3
    )
    heights = np.log(costs - floor)
    low, high = heights.min(), heights.max()
    tracer = contour_generator(across, up, heights, line_type=LineType.Separate)
    levels = {
        _rounded(floor + np.exp(h), np.exp(h)) for h in np.linspace(low, high, _CONTOURS + 2)[1:-1]
    }
    contours = [
        (level, [np.asarray(line) for line in tracer.lines(np.log(level - floor))])
        for level in sorted(levels)
        if level > floor
    ]
    return Landscape(cut, costs, (high - heights) / (high - low or 1), contours, rows.n_rows)


def _rounded(cost: float, height: float) -> float:
    """To the leading digit of its height above the floor, so that it makes a short label."""
    return round(float(cost), -int(np.floor(np.log10(height / 2))))


def negative_gradient(run: Snapshot, model: int) -> Vector:
    """−∇J for one model's weights, with the pull of an L1 penalty."""
    strength = run.problem.l1 / run.problem.train.n_rows
    # At a weight of 0, the subgradient nearest to 0: the penalty cancels what it can.
    at_zero = np.clip(-run.gradient, -strength, strength)
    pull = np.where(run.theta == 0, at_zero, strength * np.sign(run.theta))
    pull[:, 0] = 0
    slope: Vector = (run.gradient + pull).reshape(len(run.steps), -1)[model]
    return -slope


def gradient_arrow(gradient: Vector, curvature: float) -> Vector:
    """The gradient's direction, with a length from 0 to 1 that follows the log of its norm."""
    norm = float(np.hypot(*gradient))
    if not 0 < norm < np.inf:
        return np.zeros(2)
    # √L bounds the norm while every probability is 0.5, whatever the features' units.
    decades = np.log10(norm) - np.log10(curvature) / 2
    arrow: Vector = gradient / norm * np.clip(1 + decades / _ARROW_DECADES, 0, 1)
    return arrow


def view_around(
    points: Matrix, curvature: float, earlier: tuple[Span, Span] | None
) -> tuple[Span, Span]:
    """A view of these (points, xy), which is the earlier one for as long as that will do."""
    low, high = np.clip((points.min(axis=0), points.max(axis=0)), -1e12, 1e12)
    # Over 1/√L the steepest wall can rise by a half, so this holds a few of the first steps.
    reach = max(0.8 * float((high - low).max()), 0.25 / curvature**0.5)
    if earlier:
        starts, ends = np.array(earlier).T
        margin = 0.04 * (ends - starts)
        is_inside = np.all(starts + margin < low) and np.all(high < ends - margin)
        if is_inside and (ends - starts).max() < 12 * reach:
            return earlier
    x, y = ((float(middle - reach), float(middle + reach)) for middle in (low + high) / 2)
    return x, y


def first_terms(plane: Plane) -> tuple[int, int]:
    """The two weights to show at first: those of the plotted features, where it has them."""
    features = [term.powers[0][0].feature for term in plane.problem.terms]
    plotted = [1 + features.index(axis.feature) for axis in plane.axes if axis.feature in features]
    first, second, *_ = *dict.fromkeys([*plotted, 0, min(1, len(features))]), 0
    return (first, second) if second else (second, first)
