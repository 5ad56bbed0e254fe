"""The Hessian of the cost.

    one score:   H = Xᵀ·diag(w·h·(1 − h))·X / m
    softmax:     H = Σ over pairs of classes (eₐ − e_b)(eₐ − e_b)ᵀ ⊗ Xᵀ·diag(w·pₐ·p_b)·X / m

plus λ₂/m on the diagonal.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.blocks import BLOCK, Blocks
from logreg_core.training.compiling import compiled
from logreg_core.training.exponential import exp_of_minus
from logreg_core.training.log_loss import LogLoss
from logreg_core.training.meter import LossEvaluator
from logreg_core.training.probability import probabilities_from
from logreg_core.training.products import block_scores, four_dots

PerRow = NDArray[np.float64]  # (..., blocks, BLOCK)
_PARTS = 8  # fixed, so that the sum does not depend on the number of threads


@compiled("contract", "reassoc")
def add_gram(x: PerRow, weights: PerRow, first: int, last: int, gram: Matrix, work: Matrix) -> None:
    """Add XᵀWX for some blocks. Its lower triangle is worked out four rows at a time."""
    terms = x.shape[1]
    for block in range(first, last):
        for top in range(0, terms, 4):
            for n in range(4):
                for row in range(BLOCK):
                    work[n, row] = weights[block, row] * x[block, min(top + n, terms - 1), row]
            for other in range(min(top + 4, terms)):
                totals = four_dots(work, 0, x[block, other])
                for n in range(4):
                    gram[top + n, other] += totals[n]
    for term in range(terms):
        for other in range(term):
            gram[other, term] = gram[term, other]


@compiled("contract")
def set_curvatures(loss: LogLoss, rows: Blocks, theta: Vector, curvatures: PerRow) -> None:
    """w·h·(1 − h)/m for each row, where h·(1 − h) is e/(1 + e)² with e = exp(−|z|)."""
    positive = loss.positive[0]
    own, other = loss.positive_weight[0] / rows.n_rows, loss.other_weight[0] / rows.n_rows
    for block in range(len(rows.x)):
        z, labels = curvatures[block], rows.labels[block]
        block_scores(rows.x[block], theta, 1, curvatures[block:])
        for row in range(BLOCK):
            e = exp_of_minus(abs(z[row]))
            z[row] = (own if labels[row] == positive else other) * e / ((1 + e) * (1 + e))


def gram(evaluator: LossEvaluator, weights: PerRow) -> Matrix:
    """XᵀWX, (terms, terms)."""
    x = evaluator.blocks.x
    terms, count = x.shape[1], _PARTS if len(x) > 4 * _PARTS else 1
    parts = np.zeros((count, terms + 3, terms))

    def task(first: int, last: int, thread: int) -> None:
        for n in range(first, last):
            blocks = len(x) * n // count, len(x) * (n + 1) // count
            add_gram(x, weights, *blocks, parts[n], evaluator.work[thread])

    evaluator.parallel_for(count, task)
    matrix: Matrix = (parts.sum(axis=0) if count > 1 else parts[0])[:terms]
    return matrix


def row_probabilities(evaluator: LossEvaluator, theta: Vector) -> PerRow:
    """One model's probability of each class in each row. With one score: other, then positive."""
    scores = theta.reshape(evaluator.objective.n_scores, -1) @ evaluator.blocks.x
    return probabilities_from(scores.transpose(1, 0, 2), softmax=True)


def over_pairs(evaluator: LossEvaluator, weights_of: Callable[[int, int], PerRow]) -> Matrix:
    """Σ (eₐ − e_b)(eₐ − e_b)ᵀ ⊗ Xᵀ·diag(weights_of(a, b))·X, as a (weights, weights) matrix."""
    classes, terms = evaluator.objective.n_scores, evaluator.blocks.x.shape[1]
    if classes == 1:
        return gram(evaluator, weights_of(0, 1))
    matrix = np.zeros((classes, terms, classes, terms))
    for a, b in combinations(range(classes), 2):
        pair = gram(evaluator, weights_of(a, b))
        matrix[a, :, a] += pair
        matrix[b, :, b] += pair
        matrix[a, :, b] = matrix[b, :, a] = -pair
    return matrix.reshape(classes * terms, -1)


def hessian(evaluator: LossEvaluator, theta: Vector) -> Matrix:
    loss, rows = evaluator.objective.loss, evaluator.blocks
    if isinstance(loss, LogLoss):
        curvatures = np.empty(rows.labels.shape)
        set_curvatures(loss, rows, theta, curvatures)
        matrix = gram(evaluator, curvatures)
    else:
        p, shares = (
            row_probabilities(evaluator, theta),
            loss.class_weights[rows.labels] / rows.n_rows,
        )
        matrix = over_pairs(evaluator, lambda a, b: shares * p[a] * p[b])
    matrix.flat[:: len(theta) + 1] += evaluator.objective.l2
    return matrix
