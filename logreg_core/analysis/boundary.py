"""The regions and borders that a model makes on part of a plane."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from logreg_core.analysis.model import Model
from logreg_core.analysis.plane import Plane, Span
from logreg_core.arrays import Indices, Matrix


@dataclass(frozen=True, eq=False)
class Shading:
    """Both (cells, cells), from the lowest y up, and measured at the centres of the cells."""

    predicted: Indices
    margin: Matrix  # the top probability minus the second: 0 on a boundary


def shading(plane: Plane, model: Model, x: Span, y: Span, cells: int) -> Shading:
    centres = (np.arange(cells) + 0.5) / cells
    across, up = (low + centres * (high - low) for low, high in (x, y))
    scores = plane.scores(model, across[None, :], up[:, None])
    top = second = np.zeros((cells, cells))
    for probability in model.probabilities(scores - model.cutoff):
        top, second = np.maximum(top, probability), np.maximum(second, np.minimum(top, probability))
    return Shading(model.predict(scores), np.nan_to_num(top - second))


def boundary(plane: Plane, model: Model, x: Span, y: Span, cells: int = 96) -> Matrix:
    """Line segments along which the prediction changes, as (segments, 2 ends, xy).

    The plane is cut into triangles, inside which every score is linear, or for a curved model
    all but linear. There two classes tie along one segment, which is a boundary for as long as
    no third class beats them.
    """
    cells = cells if plane.problem.is_nonlinear else 1
    across, up = plane.x.corners(x, cells), plane.y.corners(y, cells)
    scores = plane.scores(model, across[None, :], up[:, None])
    winners = model.predict(scores).ravel()
    if len(scores) == 1:
        scores = np.concatenate((scores, np.full_like(scores, model.cutoff)))
    # A point is its x, its y and then every score, so that all are interpolated together.
    points = np.empty((len(up), len(across), 2 + len(scores)))
    points[..., 0], points[..., 1], points[..., 2:] = across, up[:, None], scores.transpose(1, 2, 0)

    corners = _triangles(len(up), len(across))
    contested = corners[(winners[corners] != winners[corners[:, :1]]).any(axis=1)]
    triangles = points.reshape(len(winners), -1)[contested]
    segments, tied = _ties(triangles[np.isfinite(triangles).all(axis=(1, 2))])  # as for log(−1)
    return _where_unbeaten(segments, tied)


@lru_cache
def _triangles(rows: int, columns: int) -> Indices:
    """The three corners of each half of each cell of a grid."""
    firsts = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    halves = np.array([(0, 1, columns), (1, columns, columns + 1)])
    return np.reshape(firsts + halves, (-1, 3))


@lru_cache
def _pairs(classes: int) -> Indices:
    return np.array(list(combinations(range(classes), 2)))


def _ties(triangles: Matrix) -> tuple[Matrix, Indices]:
    """Where two scores are equal: (segments, 2 ends, point), and the two classes of each."""
    pairs = _pairs(triangles.shape[2] - 2)
    gaps = (triangles[..., 2 + pairs[:, 0]] - triangles[..., 2 + pairs[:, 1]]).transpose(0, 2, 1)
    # A gap changes sign along none of a triangle's edges, or along exactly two.
    triangle, pair, start = np.nonzero((gaps >= 0) != (gaps[..., [1, 2, 0]] >= 0))
    end = (start + 1) % 3
    before, after = gaps[triangle, pair, start], gaps[triangle, pair, end]
    origin, share = triangles[triangle, start], (before / (before - after))[:, None]
    crossings = origin + share * (triangles[triangle, end] - origin)
    return crossings.reshape(-1, 2, triangles.shape[2]), pairs[pair[::2]]


def _where_unbeaten(segments: Matrix, tied: Indices) -> Matrix:
    """The xy of the part of each segment where no other score is above the two that tie."""
    each, scores = np.arange(len(segments)), segments[..., 2:]
    lead = scores[each, :, tied[:, 0]][..., None] - scores
    lead[each, :, tied[:, 1]] = 0
    at_start, at_end = lead[:, 0], lead[:, 1]
    with np.errstate(divide="ignore", invalid="ignore"):
        level_at = at_start / (at_start - at_end)
    first = np.where(at_start < 0, np.where(at_end < 0, 1, level_at), 0).max(axis=1)
    last = np.where(at_end < 0, np.where(at_start < 0, 0, level_at), 1).min(axis=1)
    start, end = segments[:, :1, :2], segments[:, 1:, :2]
    parts: Matrix = (start + np.column_stack((first, last))[..., None] * (end - start))[
        first < last
    ]
    return parts
