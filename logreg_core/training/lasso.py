"""The bottom of a quadratic bowl with an L1 penalty on it."""

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.training.bowl import QuasiNewtonHessian
from logreg_core.training.compiling import compiled
from logreg_core.training.optimizers.plain import soft_threshold

_ROUNDS = 60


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


def lasso_step(hessian: Matrix, gradient: Vector, l1: Vector, theta: Vector) -> Vector:
    """The d that minimises ∇J·d + dᵀHd/2 + Σ l1·|θ + d|.

    Sweeps find which weights are 0. The rest then follow from one linear solve, however alike
    their terms are, as far as the first weight that would change sign.
    """
    new = theta.copy()
    for _ in range(_ROUNDS):
        slope = gradient + hessian @ (new - theta)
        coordinate_descent(hessian, slope, l1, new, 10)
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
