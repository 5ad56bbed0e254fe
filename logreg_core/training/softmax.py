"""The softmax loss. Each class k has a score zₖ = Xθₖ, and

    pₖ = exp(zₖ) / Σ exp(zⱼ)
    J = mean of −w·log p_y                y is the row's class, and w the weight of that class
    ∇ₖJ = Xᵀw(pₖ − [y = k]) / m

Taking the top score off every score changes no p, and keeps the exponentials from overflowing.
"""

import math
from typing import NamedTuple

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import BLOCK, PADDING
from logreg_core.training.compiling import compiled
from logreg_core.training.exponential import exp_of_minus
from logreg_core.training.products import add_block_gradients, block_scores

SPARE_ROWS = 3


class SoftmaxLoss(NamedTuple):
    class_weights: Vector


def softmax_block(
    loss: SoftmaxLoss,
    model: int,
    x: Matrix,
    labels: Indices,
    theta: Vector,
    share: float,
    gradient: Vector,
    work: Matrix,
) -> float:
    """One block's part of J, where a row's `share` is 1/m. Adds its part of ∇J to `gradient`."""
    block_scores(x, theta, len(loss.class_weights), work)
    cost = _scores_to_errors(work, labels, loss.class_weights, share)
    add_block_gradients(x, work, len(loss.class_weights), gradient)
    return cost


@compiled("contract", "reassoc", helper=True)
def _scores_to_errors(work: Matrix, labels: Indices, weights: Vector, share: float) -> float:
    """One block's part of J. `work` starts with a row of scores for each class, and ends with
    w(pₖ − [y = k])/m in their place. A row's `share` is 1/m."""
    classes = len(weights)
    top, total, row_share = work[classes], work[classes + 1], work[classes + 2]
    for row in range(BLOCK):
        top[row], total[row], row_share[row] = work[0, row], 0.0, 0.0
    for k in range(classes):
        own_share = share * weights[k]
        for row in range(BLOCK):
            top[row] = work[k, row] if work[k, row] > top[row] else top[row]
            row_share[row] += own_share if labels[row] == k else 0.0

    loss, even = 0.0, True
    for k in range(classes):
        even &= weights[k] == 1
        for row in range(BLOCK):
            behind = top[row] - work[k, row]
            loss += behind * row_share[row] if labels[row] == k else 0.0
            work[k, row] = exp_of_minus(behind)
            total[row] += work[k, row]

    if even:
        product = 1.0  # at most 100¹²⁸
        for row in range(BLOCK):
            product *= 1.0 if labels[row] == PADDING else total[row]
        loss += share * math.log(product)
    else:
        for row in range(BLOCK):
            loss += row_share[row] * math.log(total[row])

    for row in range(BLOCK):
        total[row] = row_share[row] / total[row]
    for k in range(classes):
        for row in range(BLOCK):
            work[k, row] = work[k, row] * total[row] - (row_share[row] if labels[row] == k else 0.0)
    return loss
