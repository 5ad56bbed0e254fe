"""Detection of quasi-complete separation, under which some weights have no finite estimate.

A direction d separates when it lowers no row's margin over a rival class, and raises some. At the
optimum the gradient is 0, so such a d changes no margin over a rival that still has probability.
That confines d to a small space, often empty. A linear program decides the rest.
"""

import numpy as np

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.data.blocks import PADDING
from logreg_core.training.conditioning import squared_row_norms
from logreg_core.training.evaluator import LossEvaluator, pairwise_gram, row_probabilities

_MIN_PROBABILITY = 1e-3  # a rival class with less probability than this may be separable
_ZERO_EIGENVALUE = 1e-13
_MAX_CONSTRAINT_CELLS = 20_000_000


def unbounded_directions(
    evaluator: LossEvaluator, theta: Vector, free: Indices, seconds: float
) -> Matrix | None:
    """Return a basis, (free weights, directions), of the directions in which θ is unbounded.

    `free` lists linearly independent weights. None means that it could not be decided in time.
    """
    objective, labels = evaluator.objective, evaluator.blocks.labels
    own = objective.outcomes(labels)
    p = row_probabilities(evaluator, theta)
    is_rival = (own != np.arange(len(p))[:, None, None]) & (labels != PADDING)
    is_unlikely = is_rival & (p < _MIN_PROBABILITY)
    if not is_unlikely.any():
        return np.empty((len(free), 0))

    norms = squared_row_norms(evaluator.blocks)

    def null_directions(counted: Mask) -> Matrix:
        """The directions that change none of the `counted` margins."""
        matrix = pairwise_gram(
            evaluator, lambda a, b: ((own == a) & counted[b] | (own == b) & counted[a]) / norms
        )
        eigenvalues, directions = np.linalg.eigh(matrix[np.ix_(free, free)])
        return directions[:, eigenvalues <= _ZERO_EIGENVALUE * max(eigenvalues[-1], 1)]

    candidates = null_directions(is_rival & ~is_unlikely)
    rival, block, place = np.nonzero(is_unlikely)
    if not candidates.shape[1]:
        return candidates
    if len(rival) * candidates.shape[1] > _MAX_CONSTRAINT_CELLS:
        return None

    moves = np.zeros((len(p) * evaluator.blocks.x.shape[1], candidates.shape[1]))
    moves[len(moves) - len(theta) + free] = candidates  # with one score, the other class's is 0
    gains = np.zeros((len(rival), candidates.shape[1]))
    for k, move in enumerate(moves.reshape(len(p), -1, candidates.shape[1])):
        for sign, among in ((1, own[block, place] == k), (-1, rival == k)):
            gains[among] += sign * evaluator.blocks.x[block[among], :, place[among]] @ move
    separated = _separable_margins(gains / np.sqrt(norms[block, place, None]), seconds)
    if separated is None:
        return None
    is_rival[rival[separated], block[separated], place[separated]] = False
    return null_directions(is_rival)


def _separable_margins(gains: Matrix, seconds: float) -> Mask | None:
    """Return which entries of gains·u can be positive while none is negative, or None on failure.

    Maximise Σ tᵢ with gains·u ≥ t and 0 ≤ t ≤ 1. Each tᵢ comes out as 0 or 1.
    """
    from scipy import sparse  # SciPy is slow to import, and seldom needed
    from scipy.optimize import linprog

    lengths = np.linalg.norm(gains, axis=1)
    moved = lengths > 1e-7
    raised = np.zeros(len(gains), bool)
    if not moved.any():
        return raised
    units = (gains[moved] / lengths[moved, None]).round(10)
    distinct, which = np.unique(units, axis=0, return_inverse=True)
    count, width = distinct.shape
    result = linprog(
        c=np.repeat([0.0, -1.0], [width, count]),
        A_ub=sparse.hstack((sparse.csr_array(-distinct), sparse.eye_array(count))),
        b_ub=np.zeros(count),
        bounds=[(-1e6, 1e6)] * width + [(0, 1)] * count,  # so that rounding cannot pass for a gap
        options={"time_limit": max(seconds, 0.0)},
    )
    if not result.success:
        return None
    raised[moved] = (result.x[width:] > 0.5)[which]
    return raised
