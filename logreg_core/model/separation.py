"""Whether some weights have no finite best value, because they can split rows off perfectly.

A direction d separates when it lowers no row's margin over a rival class, and raises some. At the
optimum the gradient is 0, so such a d must leave alone every margin that is still in doubt. That
confines d to a small space, often empty. A linear program decides what is left.
"""

import numpy as np

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.data.blocks import PADDING
from logreg_core.training.conditioning import row_sizes
from logreg_core.training.evaluator import LossEvaluator, over_pairs, row_probabilities

_IN_DOUBT = 1e-3  # a rival with less probability than this may have been split off
_FLAT = 1e-13
_MOST_CONSTRAINT_CELLS = 20_000_000


def unbounded_directions(
    evaluator: LossEvaluator, theta: Vector, free: Indices, seconds: float
) -> Matrix | None:
    """A basis, (free weights, directions), of the ways in which the optimum runs off to infinity.

    `free` lists weights of which none is a mix of others. None means that time ran out.
    """
    objective, labels = evaluator.objective, evaluator.blocks.labels
    own = objective.outcomes(labels)
    p = row_probabilities(evaluator, theta)
    is_rival = (own != np.arange(len(p))[:, None, None]) & (labels != PADDING)
    is_beaten = is_rival & (p < _IN_DOUBT)
    if not is_beaten.any():
        return np.empty((len(free), 0))

    row_size = row_sizes(evaluator.blocks)

    def flat_directions(counted: Mask) -> Matrix:
        """Those that change none of the `counted` margins."""
        matrix = over_pairs(
            evaluator, lambda a, b: ((own == a) & counted[b] | (own == b) & counted[a]) / row_size
        )
        sizes, directions = np.linalg.eigh(matrix[np.ix_(free, free)])
        return directions[:, sizes <= _FLAT * max(sizes[-1], 1)]

    candidates = flat_directions(is_rival & ~is_beaten)
    rival, block, place = np.nonzero(is_beaten)
    if not candidates.shape[1]:
        return candidates
    if len(rival) * candidates.shape[1] > _MOST_CONSTRAINT_CELLS:
        return None

    moves = np.zeros((len(p) * evaluator.blocks.x.shape[1], candidates.shape[1]))
    moves[len(moves) - len(theta) + free] = candidates  # with one score, the other class's is 0
    gains = np.zeros((len(rival), candidates.shape[1]))
    for k, move in enumerate(moves.reshape(len(p), -1, candidates.shape[1])):
        for sign, among in ((1, own[block, place] == k), (-1, rival == k)):
            gains[among] += sign * evaluator.blocks.x[block[among], :, place[among]] @ move
    split_off = _can_be_raised(gains / np.sqrt(row_size[block, place, None]), seconds)
    if split_off is None:
        return None
    is_rival[rival[split_off], block[split_off], place[split_off]] = False
    return flat_directions(is_rival)


def _can_be_raised(gains: Matrix, seconds: float) -> Mask | None:
    """Which rows of `gains` some u makes positive, while it makes none negative.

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
    answer = linprog(
        c=np.repeat([0.0, -1.0], [width, count]),
        A_ub=sparse.hstack((sparse.csr_array(-distinct), sparse.eye_array(count))),
        b_ub=np.zeros(count),
        bounds=[(-1e6, 1e6)] * width + [(0, 1)] * count,  # so that rounding cannot pass for a gap
        options={"time_limit": max(seconds, 0.0)},
    )
    if not answer.success:
        return None
    raised[moved] = (answer.x[width:] > 0.5)[which]
    return raised
