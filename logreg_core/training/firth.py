"""Firth's method, whose estimates are finite even when the classes are separated.

It minimises J(θ) − log det H(θ) / 2m, where H is the Hessian of J. The gradient of that is
∇J − Xᵀ·ℓ·(½ − h)/m, where ℓ holds each row's leverage.
"""

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.blocks import squared_lengths
from logreg_core.data.problem import Problem
from logreg_core.errors import CancelCheck, InputError
from logreg_core.training.conditioning import Basis, basis_in, well_scaled
from logreg_core.training.evaluator import LossEvaluator, hessian, row_probabilities
from logreg_core.training.newton_step import QuasiNewtonHessian
from logreg_core.training.objective import objective_of
from logreg_core.training.solver import Optimum, Solution

_MAX_ITERATIONS, _MAX_HALVINGS, _UPDATES_PER_HESSIAN = 2000, 40, 10
_TOLERANCE = 1e-15  # on the fall in log-likelihood that a step promises
_MAX_ROUNDING, _STEPS_WITHIN_ROUNDING = 1e-4, 10


def why_not_firth(problem: Problem) -> str:
    """Why Firth's method does not apply to a problem, or "" if it does."""
    if len(problem.classes.names) > 2:
        return "Firth's method takes two classes. Choose two, or one against the rest."
    if problem.penalised or problem.balanced:
        return "Firth's method cannot be combined with an L1 or L2 penalty, or with class weights."
    return ""


def solve_firth(problem: Problem, check: CancelCheck = lambda: None) -> Optimum:
    """Return Firth's estimate of the weights. Its cost is the plain log loss at them."""
    if why := why_not_firth(problem):
        raise InputError(why)
    objective = objective_of(problem)
    basis = basis_in(objective, well_scaled(problem))
    with LossEvaluator(objective, basis.blocks) as evaluator:
        found = minimise_firth(evaluator, basis, np.eye(len(basis.kept)), check)
        cost = evaluator.cost_and_gradient(found.theta)[0]
    theta = found.theta[None] @ basis.to_trained.T
    return Optimum(problem, theta, (cost,), (False,), (found.iterations,), is_firth=True)


def minimise_firth(
    evaluator: LossEvaluator, basis: Basis, span: Matrix, check: CancelCheck
) -> Solution:
    """Minimise the penalised cost by BFGS, over the kept weights that are `span` @ u for some u."""
    rows, kept = evaluator.blocks, basis.kept
    to_theta = np.eye(rows.x.shape[1])[:, kept] @ span

    def evaluate(u: Vector) -> tuple[float, Vector, Matrix, float]:
        """The cost, its gradient, the Hessian of J, and the cost's rounding error."""
        cost, gradient = evaluator.cost_and_gradient(theta := to_theta @ u)
        curvature = hessian(evaluator, theta)
        values, vectors = np.linalg.eigh(curvature[np.ix_(kept, kept)])
        if not values[0] > 0:
            return np.inf, u, curvature, 0.0
        root = np.zeros((len(kept), len(theta)))  # H⁻¹ = rootᵀ·root
        root[:, kept] = (vectors / np.sqrt(values)).T
        other, h = row_probabilities(evaluator, theta)
        leverage = rows.sample_weights * h * other * squared_lengths(rows, root) / rows.n_cases
        gradient -= np.einsum("btr,br->t", rows.x, leverage * (0.5 - h)) / rows.n_cases
        cost -= float(np.log(values).sum()) / (2 * rows.n_cases)
        # log det H loses as many digits as H's condition number has, which separation makes many.
        lost = min(np.finfo(float).eps * values[-1] / values[0], _MAX_ROUNDING)
        rounding = 1e-14 + lost / rows.n_cases
        return cost, gradient @ to_theta, to_theta.T @ curvature @ to_theta, rounding

    u = np.zeros(span.shape[1])
    cost, gradient, curvature, rounding = evaluate(u)
    steps_within_rounding = 0
    for iteration in range(_MAX_ITERATIONS):
        check()
        if iteration < _UPDATES_PER_HESSIAN or iteration % _UPDATES_PER_HESSIAN == 0:
            quasi_newton = QuasiNewtonHessian(curvature)
        step = quasi_newton.newton_step(gradient)
        gain = -float(gradient @ step)
        steps_within_rounding += gain < rounding
        is_tiny = gain < _TOLERANCE / min(rows.n_cases, 1e6)
        if is_tiny or steps_within_rounding > _STEPS_WITHIN_ROUNDING:
            return Solution(to_theta @ u, cost, iteration, solved=True)
        for _ in range(_MAX_HALVINGS):
            new_cost, new_gradient, curvature, new_rounding = evaluate(u + step)
            if new_cost <= cost + rounding:
                break
            step /= 2
        else:
            break
        quasi_newton.update(step, new_gradient - gradient)
        u, cost, gradient, rounding = u + step, new_cost, new_gradient, new_rounding
    raise InputError("Firth's method did not converge. Use fewer terms, or an L2 penalty.")
