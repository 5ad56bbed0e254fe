"""Compiled linear algebra for Newton's method: XᵀWX, Cholesky and coordinate descent."""

import math

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.blocks import BLOCK, Blocks
from logreg_core.optimizers.base import soft_threshold
from logreg_core.training.kernels.arithmetic import block_scores, exp_of_minus, four_dots
from logreg_core.training.kernels.compiling import compiled
from logreg_core.training.objective import LogLoss, PerRow

_RIDGE = 1e-13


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


@compiled("contract", "reassoc")
def cholesky(matrix: Matrix) -> None:
    """H = LLᵀ, in place. LAPACK's threads would go on spinning, and slow the next pass.

    A trace of ridge keeps L finite where terms are collinear or the bowl is flat.
    """
    for n in range(len(matrix)):
        row, ridge = matrix[n], _RIDGE * max(matrix[n, n], 1e-20)
        for other in range(n + 1):
            left, above = row[other], matrix[other]
            for k in range(other):
                left -= row[k] * above[k]
            row[other] = left / above[other] if other < n else math.sqrt(max(left, 0.0) + ridge)


@compiled("contract", "reassoc")
def cholesky_solve(lower: Matrix, vector: Vector) -> None:
    """v becomes (LLᵀ)⁻¹v."""
    for n in range(len(vector)):
        left = vector[n]
        for k in range(n):
            left -= lower[n, k] * vector[k]
        vector[n] = left / lower[n, n]
    for n in range(len(vector) - 1, -1, -1):
        solved = vector[n] = vector[n] / lower[n, n]
        for k in range(n):
            vector[k] -= lower[n, k] * solved


@compiled("contract")
def coordinate_descent(
    hessian: Matrix, slope: Vector, l1: Vector, theta: Vector, sweeps: int
) -> None:
    """Coordinate descent: set each weight in turn to its best value, and keep `slope` current."""
    for _ in range(sweeps):
        for n in range(len(theta)):
            curvature = max(hessian[n, n], 1e-20)
            move = soft_threshold(theta[n] - slope[n] / curvature, l1[n] / curvature) - theta[n]
            if move != 0:
                theta[n] += move
                for other in range(len(theta)):
                    slope[other] += move * hessian[n, other]
