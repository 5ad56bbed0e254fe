"""The step to the bottom of the bowl that a Hessian describes."""

import math
from functools import cached_property

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.training.compiling import compiled

_RIDGE = 1e-13


class QuasiNewtonHessian:
    """A Hessian H, and the BFGS corrections learnt since. H is factored only once."""

    def __init__(self, hessian: Matrix) -> None:
        self._hessian = hessian
        self._corrections: list[tuple[Vector, Vector, float]] = []

    def newton_step(self, gradient: Vector) -> Vector:
        """−H⁻¹∇J, with the corrections applied by the two-loop recursion."""
        step, shares = -gradient, []
        for move, change, curvature in reversed(self._corrections):
            shares.append(move @ step / curvature)
            step -= shares[-1] * change
        cholesky_solve(self._factor, step)
        for move, change, curvature in self._corrections:
            step += (shares.pop() - change @ step / curvature) * move
        return step

    def update(self, move: Vector, change: Vector) -> None:
        """Become the nearest bowl that foresees this `change` of gradient for this `move`."""
        if (curvature := float(move @ change)) > 0:
            self._corrections.append((move, change, curvature))

    def as_matrix(self) -> Matrix:
        """With the corrections written in, for the L1 step, which solves for some weights only."""
        for move, change, curvature in self._corrections:
            foreseen = np.einsum("ij,j", self._hessian, move)  # which wakes no BLAS threads
            if (expected := float(move @ foreseen)) > 0:
                gained = np.outer(change, change / curvature)
                self._hessian = self._hessian + gained - np.outer(foreseen, foreseen / expected)
        self._corrections.clear()
        vars(self).pop("_factor", None)
        return self._hessian

    @cached_property
    def _factor(self) -> Matrix:
        factor = self._hessian.copy()
        cholesky(factor)
        return factor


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
