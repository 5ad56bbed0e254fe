"""A model's decision regions and boundaries on a plane, and the handles that move a boundary."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.problem import Problem
from logreg_core.gradient_descent import sigmoid
from logreg_core.model.prediction import Model
from logreg_core.plotting.axes import Span, round_up
from logreg_core.plotting.plane import Plane

_DEFAULT_STEEPNESS = 12.0  # the rise in z across the view, for a model that has no line yet
_HANDLE_GAP = 2.0  # with one feature, the second handle's z minus the first's


@dataclass(frozen=True, eq=False)
class Shading:
    """The decision regions on a grid. Both arrays are (cells, cells), from the lowest y up."""

    predicted: Indices
    margin: Matrix  # the top probability minus the second: 0 on a boundary


def shading(plane: Plane, model: Model, x: Span, y: Span, cells: int) -> Shading:
    """Predict at the centre of each cell of a grid over the view."""
    centres = (np.arange(cells) + 0.5) / cells
    xs, ys = (low + centres * (high - low) for low, high in (x, y))
    scores = plane.scores(model, xs[None, :], ys[:, None])
    top = second = np.zeros((cells, cells))
    for probability in model.probabilities(scores - model.cutoff):
        top, second = np.maximum(top, probability), np.maximum(second, np.minimum(top, probability))
    return Shading(model.predict(scores), np.nan_to_num(top - second))


def boundary_segments(plane: Plane, model: Model, x: Span, y: Span, cells: int = 96) -> Matrix:
    """Return the decision boundary as line segments, (segments, 2 ends, xy).

    The plane is cut into triangles, inside which every score is linear, or nearly so for a
    nonlinear model. There two classes tie along one segment, which is a boundary for as long as
    no third class has a higher score.
    """
    cells = cells if plane.problem.is_nonlinear else 1
    xs, ys = plane.x.corners(x, cells), plane.y.corners(y, cells)
    scores = plane.scores(model, xs[None, :], ys[:, None])
    labels = model.predict(scores).ravel()
    if len(scores) == 1:
        scores = np.concatenate((scores, np.full_like(scores, model.cutoff)))
    # A point is its x, its y and then every score, so that all are interpolated together.
    points = np.empty((len(ys), len(xs), 2 + len(scores)))
    points[..., 0], points[..., 1], points[..., 2:] = xs, ys[:, None], scores.transpose(1, 2, 0)

    corners = _triangles(len(ys), len(xs))
    mixed = corners[(labels[corners] != labels[corners[:, :1]]).any(axis=1)]
    triangles = points.reshape(len(labels), -1)[mixed]
    segments, tied = _ties(triangles[np.isfinite(triangles).all(axis=(1, 2))])  # as for log(−1)
    return _clip_to_top_classes(segments, tied)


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
    origin, fraction = triangles[triangle, start], (before / (before - after))[:, None]
    crossings = origin + fraction * (triangles[triangle, end] - origin)
    return crossings.reshape(-1, 2, triangles.shape[2]), pairs[pair[::2]]


def _clip_to_top_classes(segments: Matrix, tied: Indices) -> Matrix:
    """The xy of the part of each segment where no other score is above the two that tie."""
    each, scores = np.arange(len(segments)), segments[..., 2:]
    lead = scores[each, :, tied[:, 0]][..., None] - scores
    lead[each, :, tied[:, 1]] = 0
    at_start, at_end = lead[:, 0], lead[:, 1]
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = at_start / (at_start - at_end)
    first = np.where(at_start < 0, np.where(at_end < 0, 1, crossing), 0).max(axis=1)
    last = np.where(at_end < 0, np.where(at_start < 0, 0, crossing), 1).min(axis=1)
    start, end = segments[:, :1, :2], segments[:, 1:, :2]
    clipped = start + np.column_stack((first, last))[..., None] * (end - start)
    return np.asarray(clipped[first < last])


def why_no_handles(plane: Plane) -> str:
    """Return why the boundary on this plane cannot be dragged, or "" if it can."""
    if plane.problem.family.is_joint:
        return "Softmax boundaries each depend on two classes' weights, so they cannot be dragged."
    if plane.problem.is_nonlinear:
        return "A nonlinear boundary does not follow from two handles, so it cannot be dragged."
    if plane.unused:
        return "The model does not use both axes, so its boundary cannot be dragged here."
    if any(axis.is_categorical and axis.feature is not None for axis in plane.axes):
        return "Across a category the boundary is not one line, so it cannot be dragged."
    if plane.y.feature is None and not plane.is_sigmoid:
        return "With one feature, only a boundary between two classes can be dragged."
    return ""


def handles_of(plane: Plane, model: Model, score: int, x: Span, y: Span) -> Matrix:
    """Return two points in view, (2, xy), by which to drag one model's boundary.

    Going from the first to the second, the positive side is on the left. With one feature they
    are on the sigmoid curve, at the threshold and part of the way up from it.
    """
    binary, (corner, size) = model.binary_model(score), _corner_and_size(x, y)
    slopes = _slopes(plane, binary) * size
    if plane.is_sigmoid:
        gaps = np.array([0, _HANDLE_GAP])
        with np.errstate(all="ignore"):
            along = (gaps + binary.cutoff - _score(plane, binary, corner)) / slopes[0]
        along = along if np.all((along > 0) & (along < 1)) else np.array([0.5, 0.65])
        return np.column_stack((corner[0] + along * size[0], sigmoid(binary.cutoff + gaps)))
    fractions = np.array([[0.3, 0.7], [0.7, 0.3]])
    ends = (boundary_segments(plane, binary, x, y).reshape(-1, 2) - corner) / size
    if len(ends) and slopes.any():
        along = ends @ (slopes[1], -slopes[0])
        first, last = ends[along.argmin()], ends[along.argmax()]
        if np.hypot(*(last - first)) > 0.1:
            fractions = first + np.array([[0.25], [0.75]]) * (last - first)
    return np.asarray(corner + fractions * size)


def through_handles(
    plane: Plane, model: Model, score: int, handles: Matrix, x: Span, y: Span
) -> Matrix:
    """Return θ with one model's boundary moved to pass through the handles.

    The score stays as steep on screen, and the weights of the features not plotted are kept.
    """
    binary, (_, size) = model.binary_model(score), _corner_and_size(x, y)
    dx, dy = (handles[1] - handles[0]) / size
    if plane.is_sigmoid:
        slopes = np.array([_HANDLE_GAP / (dx or 1e-3), 0]) / size
    else:
        steepness = np.hypot(*(_slopes(plane, binary) * size)) or _DEFAULT_STEEPNESS
        slopes = steepness * np.array([-dy, dx]) / (np.hypot(dx, dy) or 1) / size
    theta = model.theta.copy()
    for index, spread, slope in zip(*_axis_terms(plane), slopes, strict=False):
        theta[score, index] = slope * spread
    moved = Model(plane.problem, theta, model.threshold, model.slice_values).binary_model(score)
    theta[score, 0] += binary.cutoff - _score(plane, moved, handles[0])
    return theta


def score_slopes(plane: Plane, model: Model) -> Vector | None:
    """Return (∂z/∂x, ∂z/∂y) for a two-class model that is linear in both axes, or else None."""
    if len(model.theta) > 1 or plane.is_sigmoid or why_no_handles(plane):
        return None
    return _slopes(plane, model)


def weight_limits(problem: Problem, theta: Vector, count: int) -> list[float]:
    """Round limits for sliders of the first weights, which hold θ and can change a score by 5."""
    if problem.scaled:
        return count * [round_up(max(1.05 * np.abs(theta[:count]).max(), 5))]
    sizes = np.abs(problem.train.x[:1, :count]).max(axis=(0, 2), initial=0)
    return [
        round_up(max(1.05 * abs(weight), 5 / (size or 1)))
        for weight, size in zip(theta, sizes, strict=False)
    ]


def _corner_and_size(x: Span, y: Span) -> tuple[Vector, Vector]:
    return np.array([x[0], y[0]]), np.array([x[1] - x[0], y[1] - y[0]])


def _score(plane: Plane, binary: Model, place: Vector) -> float:
    return float(plane.scores(binary, place[:1], place[1:])[0, 0])


def _axis_terms(plane: Plane) -> tuple[list[int], list[float]]:
    """Return each axis's index in θ, and the spread that its feature is divided by."""
    factors = [term.powers[0][0] for term in plane.problem.terms]
    features = [factor.feature for factor in factors]
    indices = [features.index(axis.feature) for axis in plane.axes if axis.feature is not None]
    return [1 + n for n in indices], [factors[n].spread for n in indices]


def _slopes(plane: Plane, binary: Model) -> Vector:
    """Return (∂z/∂x, ∂z/∂y) in the units of the axes."""
    indices, spreads = _axis_terms(plane)
    return np.append(binary.theta[0, indices] / spreads, 0)[:2]
