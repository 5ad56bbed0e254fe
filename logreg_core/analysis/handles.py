"""A straight boundary as two handles, and the weights that put it through them."""

import numpy as np

from logreg_core.analysis.boundary import boundary
from logreg_core.analysis.model import Model
from logreg_core.analysis.plane import Plane, Span
from logreg_core.arrays import Matrix, Vector
from logreg_core.gradient_descent import sigmoid

_FIRST_STEEPNESS = 12.0  # the rise in z across the view, for a model that has no line yet
_LEAD = 2.0  # with one feature, how far above the threshold the second handle's z is


def why_no_handles(plane: Plane) -> str:
    if plane.problem.softmax:
        return "Softmax boundaries each depend on two classes' weights, so they cannot be dragged."
    if plane.problem.is_nonlinear:
        return "A curved boundary does not follow from two handles, so it cannot be dragged."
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
    ends = (boundary(plane, own, x, y).reshape(-1, 2) - corner) / size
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
