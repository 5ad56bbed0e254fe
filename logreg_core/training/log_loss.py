"""The log loss and its gradient, in one pass over the rows.

    z = Xθ                                X is (m, terms), with a column of ones first
    h = σ(z) = 1 / (1 + e⁻ᶻ)
    J = mean of −y·log h − (1 − y)·log(1 − h)
    ∇J = Xᵀ(h − y) / m

Each row is worked from its margin t, which is z for a positive row and −z for any other. With
e = exp(−|z|), which cannot overflow,

    loss = max(−t, 0) + log(1 + e)
    |h − y| = e / (1 + e) where t > 0, and 1 / (1 + e) elsewhere

so the cost is finite for every finite score.
"""

import math

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import BLOCK, PADDING
from logreg_core.training.compiling import compiled
from logreg_core.training.exponential import exp_of_minus


@compiled("contract", "reassoc", helper=True)
def block_loss(
    x: Matrix, labels: Indices, positive: int, theta: Vector, share: float, error: Vector
) -> float:
    """One block's part of J, where a row's `share` is 1/m. Leaves h − y in `error`."""
    z = error
    for row in range(BLOCK):
        z[row] = theta[0]
    for term in range(1, len(theta)):
        weight = theta[term]
        for row in range(BLOCK):
            z[row] += weight * x[term, row]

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


@compiled("contract", "reassoc", helper=True)
def add_block_gradient(x: Matrix, error: Vector, share: float, gradient: Vector) -> None:
    """Add one block's part of Xᵀ(h − y)/m."""
    for term in range(len(gradient)):
        total = 0.0
        for row in range(BLOCK):
            total += x[term, row] * error[row]
        gradient[term] += total * share
