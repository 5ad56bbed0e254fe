"""The rows in part of a plane: one by one where they are few, and as density where they are not."""

from dataclasses import dataclass

import numpy as np

from logreg_core.analysis.plane import Plane, Span
from logreg_core.arrays import Indices, Matrix

MOST_POINTS = 3000
_RARE = 400  # a class with no more rows than this in view is still drawn row by row


@dataclass(frozen=True, eq=False)
class Density:
    """Rows counted on a grid of cells, from the lowest y up."""

    x: Span
    y: Span
    shares: Matrix  # (cells, cells, classes), summing to 1 in a cell that has rows
    strength: Matrix  # (cells, cells), 0 for no rows, and 1 at the peak of any class


@dataclass(frozen=True, eq=False)
class VisiblePoints:
    rows: Indices  # drawn one by one
    density: Density | None = None


def visible_points_in(
    plane: Plane, x: Span, y: Span, cells: int, most: int = MOST_POINTS
) -> VisiblePoints:
    across, up = plane.x.positions, plane.y.positions
    rows = np.flatnonzero((across >= x[0]) & (across <= x[1]) & (up >= y[0]) & (up <= y[1]))
    if len(rows) <= most:
        return VisiblePoints(rows)

    classes = len(plane.problem.classes.names)
    labels = plane.problem.labels[rows]
    totals = np.bincount(labels, minlength=classes)
    is_rare = totals <= min(_RARE, most // classes)

    def cell(positions: Matrix, span: Span) -> Indices:
        scaled = (positions[rows] - span[0]) * (cells / (span[1] - span[0]))
        return np.minimum(scaled.astype(np.intp), cells - 1)

    place = (cell(up, y) * cells + cell(across, x)) * classes + labels
    counts = np.bincount(place, minlength=cells**2 * classes).reshape(cells, cells, classes)
    counts[..., is_rare] = 0
    # Each class is measured against its own size, so that a big one cannot bury a small one.
    shares = counts / np.maximum(totals, 1)
    mix = shares / np.maximum(shares.sum(axis=2, keepdims=True), 1e-300)
    strength = np.sqrt((counts / np.maximum(counts.max(axis=(0, 1)), 1)).max(axis=2))
    return VisiblePoints(rows[is_rare[labels]], Density(x, y, mix, strength))
