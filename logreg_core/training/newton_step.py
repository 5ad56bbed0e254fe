"""The step to the minimum of a quadratic model of the cost, with or without an L1 penalty."""

from functools import cached_property

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.training import kernels

_ROUNDS = 60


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
        kernels.cholesky_solve(self._factor, step)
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
        kernels.cholesky(factor)
        return factor


def lasso_step(hessian: Matrix, gradient: Vector, l1: Vector, theta: Vector) -> Vector:
    """The d that minimises ∇J·d + dᵀHd/2 + Σ l1·|θ + d|.

    Sweeps find which weights are 0. The rest then follow from one linear solve, however alike
    their terms are, as far as the first weight that would change sign.
    """
    new = theta.copy()
    for _ in range(_ROUNDS):
        slope = gradient + hessian @ (new - theta)
        kernels.coordinate_descent(hessian, slope, l1, new, 10)
        free = np.flatnonzero((new != 0) | (l1 == 0))
        move = QuasiNewtonHessian(hessian[np.ix_(free, free)]).newton_step(
            (slope + l1 * np.sign(new))[free]
        )
        crosses = (l1[free] > 0) & (new[free] * (new[free] + move) < 0)
        reach = np.where(crosses, -new[free] / np.where(crosses, move, 1), 1.0)
        new[free] = np.where(crosses & (reach == reach.min()), 0, new[free] + reach.min() * move)
        pull = np.abs(gradient + hessian @ (new - theta))
        if not crosses.any() and np.all((pull <= l1 + 1e-13)[(new == 0) & (l1 > 0)]):
            break
    return new - theta
