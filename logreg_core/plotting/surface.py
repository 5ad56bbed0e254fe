"""A surface over a grid, cut along its contours into bands.

Seen from above, the higher of two points in line is the nearer. Drawing the bands from the lowest
up is therefore the painter's algorithm at every azimuth, with nothing to sort.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.plotting.axes import Span
from logreg_core.plotting.camera import Camera

MESH_CELLS = 16  # along a side
_RAY_STEPS = np.linspace(0.03, 1.3, 14)[:, None, None]
_HIDDEN_DEPTH = 0.01  # how far below the surface a ray must pass, in the unit cube


class Band(NamedTuple):
    """The part of a surface between two levels, in the unit cube."""

    value: float  # half way between the levels
    outline: Matrix  # (points, xyz) of one polygon, to fill by the even-odd rule
    mesh: Matrix  # (segments, 2, xyz)
    lines: Matrix  # (segments, 2, xyz) of the rim, and of any contour at the lower level


@dataclass(frozen=True, eq=False)
class Surface:
    """Values on a grid, drawn at heights that rise with them."""

    xs: Vector
    ys: Vector
    values: Matrix  # (ys, xs)
    z: Span  # the range of heights on the axis
    height_of: Callable[[Vector], Vector] = np.asarray

    @property
    def spans(self) -> tuple[Span, Span, Span]:
        (left, right), (front, back) = self.xs[[0, -1]].tolist(), self.ys[[0, -1]].tolist()
        return (left, right), (front, back), self.z

    def in_cube(self, x: Vector, y: Vector, height: Vector) -> Matrix:
        """Convert data coordinates to the unit cube, as (..., xyz)."""
        low, high = np.array(self.spans).T
        return np.asarray((np.stack((x, y, height), axis=-1) - low) / (high - low))

    def above(self, points: Matrix) -> Matrix:
        """Return the points of the surface over (..., xy) in data coordinates, in the unit cube."""
        x, y = points[..., 0], points[..., 1]
        columns, rows = (
            np.interp(at, grid, np.arange(len(grid))) for at, grid in ((x, self.xs), (y, self.ys))
        )
        return self.in_cube(x, y, self.height_of(self._values_at(columns, rows)))

    def contains(self, points: Matrix) -> Mask:
        """Whether each of (..., xy) in data coordinates is on the grid."""
        low, high = np.array(self.spans[:2]).T
        return np.asarray(((points >= low) & (points <= high)).all(axis=-1))

    def path_above(self, path: Matrix) -> Matrix:
        """Return the steps of a path, (points, xy), as (segments, 2, xyz) that end on the surface.

        A step is cut short where it leaves the grid, and steps that look alike are given once.
        """
        low, high = np.array(self.spans[:2]).T
        with np.errstate(all="ignore"):
            cells = np.round((path - low) / (high - low) * 250)
            path = path[np.append(True, np.diff(cells, axis=0).any(axis=1))]
        segments = self.above(clipped(segments_of(path), low, high))
        keys = np.round(250 * segments[..., :2]).reshape(-1, 4) @ 256.0 ** np.arange(4)
        return segments[np.unique(keys, return_index=True)[1]]

    def hides(self, points: Matrix, camera: Camera) -> Mask:
        """Whether the surface lies between the viewer and each of (points, xyz) in the cube."""
        rays = points + _RAY_STEPS * camera.basis[2]
        low, high = np.array(self.spans[:2]).T
        places = low + rays[..., :2] * (high - low)
        is_under = rays[..., 2] < self.above(places)[..., 2] - _HIDDEN_DEPTH
        return np.asarray((is_under & self.contains(places)).any(axis=0))

    def clearest_camera(self, preferred: Camera) -> Camera:
        """Return `preferred`, unless the surface hides far less of itself from another side."""
        points = self.above(np.dstack(np.meshgrid(self.xs[2::5], self.ys[2::5])).reshape(-1, 2))
        azimuths = (90 * quarter + rest for quarter in range(4) for rest in (25, 40, 50, 65))
        others = (Camera(azimuth, preferred.elevation) for azimuth in azimuths)
        hidden = {each: self.hides(points, each).mean() for each in (preferred, *others)}
        hidden[preferred] -= 0.1
        return min(hidden, key=hidden.__getitem__)

    def contour(self, value: float) -> Matrix:
        """Return the contour at a value, as (segments, 2, xyz) in the unit cube."""
        pairs = map(segments_of, self._generator.lines(value))
        ends = np.concatenate((np.empty((0, 2, 2)), *pairs))
        return self._at_indices(ends[..., 0], ends[..., 1], np.full(ends.shape[:2], value))

    def bands(self, levels: Vector, contours: Vector) -> list[Band]:
        """Cut the surface at rising `levels`, with a line at those that are among `contours`."""
        rows, columns = self.values.shape
        mesh = self._cut(_mesh_lines(self.xs), _mesh_lines(self.ys), levels)
        lines = self._cut(np.array([0, columns - 1]), np.array([0, rows - 1]), levels)
        for n in np.flatnonzero(np.isin(levels[:-1], contours)):
            lines[n] = np.concatenate((lines[n], self.contour(levels[n])))
        middles = ((levels[:-1] + levels[1:]) / 2).tolist()
        bands = map(Band, middles, self._outlines(levels), mesh, lines)
        return [band for band in bands if len(band.outline)]

    @cached_property
    def _generator(self) -> Any:
        """Traces contours in fractional indices of the grid."""
        from contourpy import contour_generator

        return contour_generator(
            z=self.values, fill_type="ChunkCombinedOffset", line_type="Separate"
        )

    def _values_at(self, columns: Vector, rows: Vector) -> Vector:
        """Interpolate bilinearly at fractional indices."""
        values = np.nan_to_num(self.values)
        i = np.minimum(rows.astype(np.intp), len(self.ys) - 2)
        j = np.minimum(columns.astype(np.intp), len(self.xs) - 2)
        up, right = rows - i, columns - j
        front, back = (values[k, j] * (1 - right) + values[k, j + 1] * right for k in (i, i + 1))
        return np.asarray(front * (1 - up) + back * up)

    def _outlines(self, levels: Vector) -> list[Matrix]:
        """Each band's polygon, as (points, xyz)."""
        filled = (self._generator.filled(*pair) for pair in pairwise(levels.tolist()))
        polygons = [_joined(points, starts) for (points,), (starts,) in filled]
        sizes, (columns, rows) = [len(each) for each in polygons], np.concatenate(polygons).T
        lower, upper = np.repeat((levels[:-1], levels[1:]), sizes, axis=1)
        values = self._values_at(columns, rows).clip(lower, upper)
        return np.split(self._at_indices(columns, rows, values), np.cumsum(sizes)[:-1])

    def _at_indices(self, columns: Vector, rows: Vector, values: Vector) -> Matrix:
        x, y = (
            np.interp(at, np.arange(len(grid)), grid)
            for at, grid in ((columns, self.xs), (rows, self.ys))
        )
        return self.in_cube(x, y, self.height_of(values))

    def _cut(self, columns: Indices, rows: Indices, levels: Vector) -> list[Matrix]:
        """Cut some lines of the grid at the levels, into each band's (segments, 2, xyz)."""
        grid = np.dstack((*np.meshgrid(*map(np.arange, self.values.T.shape)), self.values))
        lines = grid[rows], grid[:, columns].swapaxes(0, 1)
        ends = np.concatenate([np.stack((a[:, :-1], a[:, 1:]), 2).reshape(-1, 2, 3) for a in lines])
        ends = ends[np.isfinite(ends).all(axis=(1, 2))]
        ends = np.where((ends[:, 0, 2] > ends[:, 1, 2])[:, None, None], ends[:, ::-1], ends)
        first, last = levels.searchsorted(ends[..., 2].T) - 1
        first, last = np.maximum(first, 0), np.minimum(last, len(levels) - 2)
        counts = np.maximum(last - first + 1, 0)
        band = np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        order = band.argsort(kind="stable")
        band, ends = band[order], np.repeat(ends, counts, axis=0)[order]
        start, step = ends[:, :1], ends[:, 1:] - ends[:, :1]
        with np.errstate(all="ignore"):
            shares = (levels[band[:, None] + (0, 1)] - start[..., 2]) / step[..., 2]
        shares = np.where(step[..., 2] > 0, shares.clip(0, 1), (0, 1))
        pieces = self._at_indices(*np.moveaxis(start + shares[..., None] * step, 2, 0))
        return np.split(pieces, band.searchsorted(np.arange(1, len(levels) - 1)))


def segments_of(line: Matrix) -> Matrix:
    """Return a polyline, (points, ...), as (segments, 2, ...)."""
    return np.stack((line[:-1], line[1:]), axis=1)


def clipped(segments: Matrix, low: Vector, high: Vector) -> Matrix:
    """Return the parts of (segments, 2, xy) that are in the rectangle with these corners."""
    for axis in range(2):  # most are far away, and are quick to rule out
        first, last = segments[..., axis].T
        is_near = (np.maximum(first, last) >= low[axis]) & (np.minimum(first, last) <= high[axis])
        segments = segments[is_near]
    start, step = segments[:, 0], segments[:, 1] - segments[:, 0]
    with np.errstate(all="ignore"):
        enters, leaves = np.sort([(low - start) / step, (high - start) / step], axis=0)
        shares = np.column_stack((enters.max(axis=1), leaves.min(axis=1))).clip(0, 1)
        ends = start[:, None] + shares[..., None] * step[:, None]
    return np.asarray(ends[shares[:, 0] < shares[:, 1]].clip(low, high))


def _mesh_lines(grid: Vector) -> Indices:
    """The indices of the grid's lines that are nearest to those of an even mesh."""
    wanted = np.linspace(grid[0], grid[-1], MESH_CELLS + 1)[1:-1]
    return np.asarray(np.abs(grid - wanted[:, None]).argmin(axis=1))


def _joined(points: Matrix | None, starts: Indices | None) -> Matrix:
    """Make one polygon of closed rings, by returning to the first point after each."""
    if points is None or starts is None:
        return np.empty((0, 2))
    return (
        points
        if len(starts) == 2
        else np.insert(points, starts[2:].astype(np.intp), points[0], axis=0)
    )
