"""A model's decision regions and boundaries on a plane, and the handles that move a boundary."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.gradient_descent import sigmoid
from logreg_core.model.prediction import Model
from logreg_core.plotting.axes import Span
from logreg_core.plotting.plane import Plane

_FIRST_STEEPNESS = 12.0  # the rise in z across the view, for a model that has no line yet
_LEAD = 2.0  # with one feature, how far above the threshold the second handle's z is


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


def boundary_segments(plane: Plane, model: Model, x: Span, y: Span, cells: int = 96) -> Matrix:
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


def why_no_handles(plane: Plane) -> str:
    if plane.problem.family.is_joint:
        return "Softmax boundaries each depend on two classes' weights, so they cannot be dragged."
    if plane.problem.is_nonlinear:
        return "A nonlinear boundary does not follow from two handles, so it cannot be dragged."
    if plane.unused:
        return "The model does not use both axes, so its boundary cannot be dragged here."
    if any(axis.is_strips and axis.feature is not None for axis in plane.axes):
        return "Across a category the boundary is not one line, so it cannot be dragged."
    if plane.y.feature is None and not plane.is_sigmoid:
        return "With one feature, only a boundary between two classes can be dragged."
    return ""


def handles_of(plane: Plane, model: Model, score: int, x: Span, y: Span) -> Matrix:
    """(2, xy), in view. Going from the first to the second, the positive side is on the left.

    With one feature they are on the S-curve, at the threshold and part of the way up from it.
    """
    own, (corner, size) = model.binary_model(score), _frame(x, y)
    slopes = _slopes(plane, own) * size
    if plane.is_sigmoid:
        heights = sigmoid(own.cutoff + np.array([0, _LEAD]))
        with np.errstate(all="ignore"):
            along = (np.array([0, _LEAD]) + own.cutoff - _score(plane, own, corner)) / slopes[0]
        along = along if np.all((along > 0) & (along < 1)) else np.array([0.5, 0.65])
        return np.column_stack((corner[0] + along * size[0], heights))
    shares = np.array([[0.3, 0.7], [0.7, 0.3]])
    ends = (boundary_segments(plane, own, x, y).reshape(-1, 2) - corner) / size
    if len(ends) and slopes.any():
        along = ends @ (slopes[1], -slopes[0])
        first, last = ends[along.argmin()], ends[along.argmax()]
        if np.hypot(*(last - first)) > 0.1:
            shares = first + np.array([[0.25], [0.75]]) * (last - first)
    handles: Matrix = corner + shares * size
    return handles


def through_handles(
    plane: Plane, model: Model, score: int, handles: Matrix, x: Span, y: Span
) -> Matrix:
    """θ with one model's line moved. It stays as steep on screen, and its other weights stay."""
    own, (_, size) = model.binary_model(score), _frame(x, y)
    across, up = (handles[1] - handles[0]) / size
    if plane.is_sigmoid:
        slopes = np.array([_LEAD / (across or 1e-3), 0]) / size
    else:
        steepness = np.hypot(*(_slopes(plane, own) * size)) or _FIRST_STEEPNESS
        slopes = steepness * np.array([-up, across]) / (np.hypot(across, up) or 1) / size
    theta = model.theta.copy()
    for place, spread, slope in zip(*_axis_terms(plane), slopes, strict=False):
        theta[score, place] = slope * spread
    moved = Model(plane.problem, theta, model.threshold, model.slice_values).binary_model(score)
    theta[score, 0] += own.cutoff - _score(plane, moved, handles[0])
    return theta


def _frame(x: Span, y: Span) -> tuple[Vector, Vector]:
    return np.array([x[0], y[0]]), np.array([x[1] - x[0], y[1] - y[0]])


def _score(plane: Plane, own: Model, place: Vector) -> float:
    return float(plane.scores(own, place[:1], place[1:])[0, 0])


def _axis_terms(plane: Plane) -> tuple[list[int], list[float]]:
    """Each axis's place in θ, and the spread that it is divided by."""
    factors = [term.powers[0][0] for term in plane.problem.terms]
    features = [factor.feature for factor in factors]
    places = [features.index(axis.feature) for axis in plane.axes if axis.feature is not None]
    return [1 + n for n in places], [factors[n].spread for n in places]


def _slopes(plane: Plane, own: Model) -> Vector:
    places, spreads = _axis_terms(plane)
    return np.append(own.theta[0, places] / spreads, 0)[:2]
