"""Compiled linear algebra for Newton's method: XᵀWX, Cholesky and coordinate descent."""

import math

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.blocks import BLOCK, PADDING, Blocks
from logreg_core.optimizers.base import soft_threshold
from logreg_core.training.kernels.arithmetic import block_scores, exp_of_minus, four_dots
from logreg_core.training.kernels.compiling import compiled
from logreg_core.training.objective import LogLoss, PerRow

_RIDGE = 1e-13


@compiled("contract", "reassoc")
def add_gram(x: PerRow, weights: PerRow, first: int, last: int, gram: Matrix, work: Matrix) -> None:
    """Add XᵀWX for blocks `first` to `last` − 1 to `gram`, which needs three spare rows.

    The lower triangle is computed four rows at a time, and then mirrored.
    """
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
    """Write each row's w·h·(1 − h)/m, using h·(1 − h) = e/(1 + e)² with e = exp(−|z|)."""
    positive = loss.positive[0]
    w1, w0 = loss.positive_weight[0] / rows.n_cases, loss.other_weight[0] / rows.n_cases
    for block in range(len(rows.x)):
        z, labels = curvatures[block], rows.labels[block]
        block_scores(rows.x[block], theta, 1, curvatures[block:])
        for row in range(BLOCK):
            e = exp_of_minus(abs(z[row]))
            w = w1 if labels[row] == positive else 0.0 if labels[row] == PADDING else w0
            z[row] = w * e / ((1 + e) * (1 + e))
        for row in range(rows.counts.shape[1]):
            z[row] *= rows.counts[block, row]


@compiled("contract", "reassoc")
def cholesky(matrix: Matrix) -> None:
    """Overwrite the lower triangle of H with its Cholesky factor L, where H = LLᵀ.

    A tiny ridge keeps L finite where H is singular. LAPACK is avoided because its threads go on
    spinning afterwards, which slows the next pass over the rows.
    """
    for n in range(len(matrix)):
        row, ridge = matrix[n], _RIDGE * max(matrix[n, n], 1e-20)
        for other in range(n + 1):
            rest, above = row[other], matrix[other]
            for k in range(other):
                rest -= row[k] * above[k]
            row[other] = rest / above[other] if other < n else math.sqrt(max(rest, 0.0) + ridge)


@compiled("contract", "reassoc")
def cholesky_solve(lower: Matrix, vector: Vector) -> None:
    """Overwrite `vector` with (LLᵀ)⁻¹·vector, by forward and back substitution."""
    for n in range(len(vector)):
        rest = vector[n]
        for k in range(n):
            rest -= lower[n, k] * vector[k]
        vector[n] = rest / lower[n, n]
    for n in range(len(vector) - 1, -1, -1):
        solved = vector[n] = vector[n] / lower[n, n]
        for k in range(n):
            vector[k] -= lower[n, k] * solved


@compiled("contract")
def coordinate_descent(
    hessian: Matrix, gradient: Vector, l1: Vector, theta: Vector, sweeps: int
) -> None:
    """Minimise a quadratic with an L1 penalty one weight at a time, updating θ and `gradient`."""
    for _ in range(sweeps):
        for n in range(len(theta)):
            curvature = max(hessian[n, n], 1e-20)
            step = soft_threshold(theta[n] - gradient[n] / curvature, l1[n] / curvature) - theta[n]
            if step != 0:
                theta[n] += step
                for other in range(len(theta)):
                    gradient[other] += step * hessian[n, other]
