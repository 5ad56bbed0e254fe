"""The log loss and its gradient, in one pass over the rows.

    z = Xθ                                X is (m, terms), with a column of ones first
    h = σ(z) = 1 / (1 + e⁻ᶻ)
    J = mean of w·(−y·log h − (1 − y)·log(1 − h))         w is the weight of the row's class
    ∇J = Xᵀw(h − y) / m

Each row is worked from its margin t, which is z for a positive row and −z for any other. With
e = exp(−|z|), which cannot overflow,

    loss = max(−t, 0) + log(1 + e)
    |h − y| = e / (1 + e) where t > 0, and 1 / (1 + e) elsewhere

so the cost is finite for every finite score.
"""

import math
from typing import NamedTuple

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import BLOCK, PADDING
from logreg_core.training.compiling import compiled
from logreg_core.training.exponential import exp_of_minus
from logreg_core.training.products import add_block_gradient, block_scores


class LogLoss(NamedTuple):
    """For models that each tell one class from the others. Each array is (models,)."""

    positive: Indices
    positive_weight: Vector
    other_weight: Vector


def log_loss_block(
    loss: LogLoss,
    model: int,
    x: Matrix,
    labels: Indices,
    theta: Vector,
    share: float,
    gradient: Vector,
    work: Matrix,
) -> float:
    """One block's part of J, where a row's `share` is 1/m. Adds its part of ∇J to `gradient`."""
    z, error, positive = work[0], work[1], loss.positive[model]
    share *= loss.other_weight[model]
    block_scores(x, theta, 1, work)
    cost = _loss_and_errors(z, labels, positive, share, error)
    if loss.positive_weight[model] != loss.other_weight[model]:
        ratio = loss.positive_weight[model] / loss.other_weight[model]
        cost += _weigh_positives(z, labels, positive, share, ratio, error)
    add_block_gradient(x, error, share, gradient)
    return cost


@compiled("contract", "reassoc", helper=True)
def _loss_and_errors(
    z: Vector, labels: Indices, positive: int, share: float, error: Vector
) -> float:
    """The loss of a block whose rows count equally. Leaves h − y in `error`."""
    wrong_side = 0.0
    product = 1.0  # the log of a product is one log a block, not one a row; at most 2¹²⁸
    for row in range(BLOCK):
        is_positive = labels[row] == positive
        margin = z[row] if is_positive else -z[row]
        margin = math.inf if labels[row] == PADDING else margin
        e = exp_of_minus(abs(margin))
        wrong_side += 0.0 if margin > 0 else -margin * share
        product *= 1.0 + e
        miss = (e if margin > 0 else 1.0) / (1.0 + e)
        error[row] = -miss if is_positive else miss
    return wrong_side + math.log(product) * share


@compiled("contract", "reassoc", helper=True, rare=True)
def _weigh_positives(
    z: Vector, labels: Indices, positive: int, share: float, ratio: float, error: Vector
) -> float:
    """Make positive rows count `ratio` times. Returns what that adds to the loss."""
    wrong_side, product = 0.0, 1.0
    for row in range(BLOCK):
        miss = -error[row] if labels[row] == positive else 0.0
        wrong_side += -z[row] * share if miss >= 0.5 else 0.0
        product *= max(miss, 1 - miss)  # which is 1 / (1 + e)
        error[row] -= (ratio - 1) * miss
    return (ratio - 1) * (wrong_side - math.log(product) * share)
