"""One class's probability or score over a plane of two features, with the rows beside it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.gradient_descent import sigmoid
from logreg_core.model.prediction import Model
from logreg_core.plotting.axes import round_up
from logreg_core.plotting.camera import Axis3D, Camera
from logreg_core.plotting.plane import Plane
from logreg_core.plotting.surface import MESH_CELLS, Band, Surface

_MAX_ROWS = 600
_PROBABILITIES = np.array([0.002, 0.006, 0.015, 0.03, *np.arange(1, 10) / 20])  # and 1 minus each
_LEVELS = np.append(np.outer((1, -1), np.log(_PROBABILITIES / (1 - _PROBABILITIES))), 0)
_MAX_SCORE = 1e200
_NO_SEGMENTS: Matrix = np.empty((0, 2, 3))


class ModelSurface(NamedTuple):
    """A model's surface and rows, in the unit cube."""

    surface: Surface  # whose values are log-odds
    bands: list[Band]
    boundary: Matrix  # (segments, 2, xyz)
    rows: Matrix  # (rows, xyz)
    residuals: Matrix  # (segments, 2, xyz), from rows to the surface
    cutoff: float  # the value at the decision boundary


@dataclass(frozen=True, eq=False)
class SurfaceRows:
    """The rows that a 3D plot of a plane draws."""

    plane: Plane

    @cached_property
    def rows(self) -> Indices:
        """All rows that have a place, or a sample that keeps some of each class."""
        plane, labels = self.plane, self.plane.problem.labels
        rows = np.flatnonzero(np.isfinite(plane.x.positions + plane.y.positions))
        if not self.is_sample:
            return rows
        counts = np.maximum(np.bincount(labels), 1)
        shares = np.maximum(_MAX_ROWS / len(rows), _MAX_ROWS / 6 / len(counts) / counts)
        return rows[np.random.default_rng(0).random(len(rows)) < shares[labels[rows]]]

    @property
    def is_sample(self) -> bool:
        return len(self.plane.problem.labels) > _MAX_ROWS

    @cached_property
    def places(self) -> Matrix:
        """(rows, xy). With one feature, y only spreads the rows out."""
        x, y = (axis.positions[self.rows] for axis in self.plane.axes)
        if self.plane.y.feature is None:
            low, high = self.plane.y.span
            y = low + (high - low) * np.random.default_rng(0).uniform(0.1, 0.9, len(x))
        return np.column_stack((x, y))

    @cached_property
    def floor_axes(self) -> tuple[Axis3D, Axis3D]:
        x, y = (
            Axis3D(
                "" if axis.feature is None else axis.column.title,
                axis.span,
                tuple(axis.column.levels) if axis.is_categorical else (),
            )
            for axis in self.plane.axes
        )
        return x, y

    def is_positive(self, score: int) -> Mask:
        problem = self.plane.problem
        return np.asarray(problem.labels[self.rows] == problem.classes.positives[score])

    def camera(self, score: int) -> Camera:
        """A view from the side of the rise from the other rows to those of a score's class."""
        is_positive = self.is_positive(score)
        if self.plane.y.feature is None or is_positive.all() or not is_positive.any():
            return Camera(14, 16)
        rise = self.places[is_positive].mean(axis=0) - self.places[~is_positive].mean(axis=0)
        return Camera.showing(rise / [np.ptp(axis.span) for axis in self.plane.axes], 28, 20, 16)

    def surface_of(self, model: Model, score: int, as_scores: bool) -> ModelSurface:
        """Return σ(z) over rows at their labels, or `as_scores` z with rows at their own scores.

        Here z is the log-odds of the score's class against all the others.
        """
        plane, problem, (x, y) = self.plane, self.plane.problem, self.places.T
        is_flat = not (problem.is_nonlinear or problem.family.is_joint)
        cells = MESH_CELLS if is_flat else 2 * MESH_CELLS
        xs, ys = (
            np.union1d(np.linspace(*axis.span, cells + 1), axis.corners(axis.span, 1))
            for axis in plane.axes
        )
        with np.errstate(all="ignore"):  # as for log(−1), where the surface has a hole
            z = problem.family.log_odds(plane.scores(model, xs[None, :], ys[:, None]), score)
            z = np.where(np.isfinite(z), z.clip(-_MAX_SCORE, _MAX_SCORE), np.nan)
            own = problem.family.log_odds(model.scores_of_new_rows(self._values), score)
        own = np.nan_to_num(own).clip(-_MAX_SCORE, _MAX_SCORE)
        if as_scores:
            # A polynomial can be vast in a corner, and is cut off beyond the scores of the rows.
            shown = np.append(own, np.nan_to_num(z) if is_flat else [])
            reach = max(float(np.abs(shown).max(initial=0)), 1)
            step = round_up(reach / 5)
            top = step * float(np.ceil(reach / step))
            surface, heights = Surface(xs, ys, z, (-top, top)), own
            coarse = np.linspace(-top, top, 9)
        else:
            surface = Surface(xs, ys, z, (0, 1), sigmoid)
            heights = self.is_positive(score).astype(float)
            coarse = np.linspace(-2 * _MAX_SCORE, 2 * _MAX_SCORE, 2)
        rows, residuals = surface.in_cube(x, y, heights), _NO_SEGMENTS
        if not (as_scores or plane.off_axis or model.is_blank or self.is_sample):
            residuals = np.stack((rows, surface.in_cube(x, y, sigmoid(own))), axis=1)
        boundary = _NO_SEGMENTS if model.is_blank else surface.contour(model.cutoff)
        levels = np.unique(np.clip([*coarse, *_LEVELS, model.cutoff], coarse[0], coarse[-1]))
        bands = surface.bands(levels, np.empty(0))
        return ModelSurface(surface, bands, boundary, rows, residuals, model.cutoff)

    @cached_property
    def _values(self) -> dict[int, Vector]:
        problem = self.plane.problem
        return {feature: problem.values(feature, self.rows) for feature in problem.task.features}
