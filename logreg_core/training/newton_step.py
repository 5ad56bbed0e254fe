"""The step to the minimum of a quadratic model of the cost, with or without an L1 penalty."""

from functools import cached_property

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.training import kernels

_MAX_ROUNDS = 60


class QuasiNewtonHessian:
    """A Hessian H, factored once, and the BFGS updates made to it since."""

    def __init__(self, hessian: Matrix) -> None:
        self._hessian = hessian
        self._updates: list[tuple[Vector, Vector, float]] = []

    def newton_step(self, gradient: Vector) -> Vector:
        """Return −H⁻¹∇J, applying the updates by the two-loop recursion."""
        step, alphas = -gradient, []
        for s, y, curvature in reversed(self._updates):
            alphas.append(s @ step / curvature)
            step -= alphas[-1] * y
        kernels.cholesky_solve(self._factor, step)
        for s, y, curvature in self._updates:
            step += (alphas.pop() - y @ step / curvature) * s
        return step

    def update(self, s: Vector, y: Vector) -> None:
        """Apply the BFGS update for a step `s` that changed the gradient by `y`, so Hs = y."""
        if (curvature := float(s @ y)) > 0:
            self._updates.append((s, y, curvature))

    def as_matrix(self) -> Matrix:
        """Return H with the updates written in, as `lasso_step` needs it."""
        for s, y, curvature in self._updates:
            hs = np.einsum("ij,j", self._hessian, s)  # unlike @, this starts no BLAS threads
            if (shs := float(s @ hs)) > 0:
                added = np.outer(y, y / curvature)
                self._hessian = self._hessian + added - np.outer(hs, hs / shs)
        self._updates.clear()
        vars(self).pop("_factor", None)
        return self._hessian

    @cached_property
    def _factor(self) -> Matrix:
        factor = self._hessian.copy()
        kernels.cholesky(factor)
        return factor


def lasso_step(hessian: Matrix, gradient: Vector, l1: Vector, theta: Vector) -> Vector:
    """Return the d that minimises ∇J·d + dᵀHd/2 + Σ l1·|θ + d|.

    Coordinate descent finds which weights are 0. One linear solve then gives the rest, however
    correlated their terms are, as far as the first weight that would change sign.
    """
    new = theta.copy()
    for _ in range(_MAX_ROUNDS):
        new_gradient = gradient + hessian @ (new - theta)
        kernels.coordinate_descent(hessian, new_gradient, l1, new, 10)
        free = np.flatnonzero((new != 0) | (l1 == 0))
        free_gradient = (new_gradient + l1 * np.sign(new))[free]
        step = QuasiNewtonHessian(hessian[np.ix_(free, free)]).newton_step(free_gradient)
        crosses = (l1[free] > 0) & (new[free] * (new[free] + step) < 0)
        limit = np.where(crosses, -new[free] / np.where(crosses, step, 1), 1.0)
        new[free] = np.where(crosses & (limit == limit.min()), 0, new[free] + limit.min() * step)
        size = np.abs(gradient + hessian @ (new - theta))
        if not crosses.any() and np.all((size <= l1 + 1e-13)[(new == 0) & (l1 > 0)]):
            break
    return new - theta
