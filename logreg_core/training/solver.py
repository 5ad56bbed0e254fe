"""The exact solver, which finds where a problem's cost is lowest in as few passes as it can.

It is Newton's method with a line search. Where a Hessian costs many passes, the first comes from a
sample of the rows and later ones from the BFGS update, until progress slows.
"""

import math
import time
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.blocks import Blocks, every_nth_block
from logreg_core.data.problem import Problem
from logreg_core.errors import CancelCheck
from logreg_core.training.conditioning import Rescaled, clip_outliers, decorrelated, well_scaled
from logreg_core.training.defaults import MAX_HESSIAN_SIDE
from logreg_core.training.evaluator import LossEvaluator, hessian
from logreg_core.training.newton_step import QuasiNewtonHessian, lasso_step
from logreg_core.training.objective import Objective, objective_of

BUDGET_SECONDS = 30.0

_BFGS_TOLERANCE_PER_WEIGHT, _MAX_BFGS_TOLERANCE = 2e-12, 5e-10
_TOLERANCE = 1e-13  # tolerances are on the squared Newton decrement, ∇JᵀH⁻¹∇J
_MAX_ITERATIONS = 300
_SAMPLE_ROWS_PER_WEIGHT, _MIN_SAMPLE_ROWS = 50, 6000
_MANY_WEIGHTS, _HESSIAN_ROWS_PER_WEIGHT = 150, 4


class _OutOfTime(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Optimum:
    """The weights that minimise a problem's cost. Tuples have one entry for each model."""

    problem: Problem
    theta: Matrix  # (scores, 1 + terms), as trained
    costs: tuple[float | None, ...]  # J*, attained or not; None where it was not found
    separable: tuple[bool, ...]  # there θ is just one set of weights that gets every row right
    iterations: tuple[int, ...]
    is_firth: bool = False  # the weights are Firth's estimate, and the cost is J at them

    @cached_property
    def attained(self) -> Mask:
        """For each model, whether its minimum was found and lies at finite weights."""
        pairs = zip(self.costs, self.separable, strict=True)
        return np.array([cost is not None and not separable for cost, separable in pairs])

    def weights_of(self, model: int) -> Vector | None:
        """Return one model's optimal weights, or None if its minimum is not attained."""
        return self.theta.reshape(len(self.costs), -1)[model] if self.attained[model] else None

    def applied_to(self, theta: Matrix) -> Matrix:
        """Return a run's θ with each model that has an optimum moved to it."""
        return np.where(self.attained[:, None], self.theta, theta)


def solve(
    problem: Problem, budget: float = BUDGET_SECONDS, check: CancelCheck = lambda: None
) -> Optimum:
    """Minimise each model's cost within `budget` seconds."""
    deadline = time.monotonic() + budget

    def check_time() -> None:
        check()
        if time.monotonic() > deadline:
            raise _OutOfTime

    scaled = well_scaled(problem)
    optimum = _solve_in(problem, scaled, check_time)
    has_failed = None in optimum.costs and any(optimum.iterations)
    # A penalty is on the terms as they are, so only an unpenalised cost can be tried in others.
    if has_failed and not problem.penalised and time.monotonic() < deadline:
        return _solve_in(problem, decorrelated(scaled), check_time)
    return optimum


def _solve_in(problem: Problem, rescaled: Rescaled, check: CancelCheck) -> Optimum:
    """Solve each model in the rescaled terms, and convert θ back to the problem's own."""
    objective = objective_in(problem, rescaled)

    theta = np.zeros((problem.n_models, len(objective.l2)))
    costs: list[float | None] = [None] * problem.n_models
    separable, iterations = [False] * problem.n_models, [0] * problem.n_models
    for model in range(problem.n_models if len(objective.l2) <= MAX_HESSIAN_SIDE else 0):
        try:
            found = minimise(objective.only(model), rescaled, check)
        except _OutOfTime:
            break
        theta[model], separable[model] = found.theta, found.separates
        iterations[model] = found.iterations
        if found.solved:
            costs[model] = 0.0 if found.separates else found.cost

    theta = as_trained(problem, rescaled, theta)
    return Optimum(problem, theta, tuple(costs), tuple(separable), tuple(iterations))


def objective_in(problem: Problem, rescaled: Rescaled) -> Objective:
    """Return the objective in rescaled terms, whose penalty is still on the weights as trained."""
    objective = objective_of(problem)
    if not problem.penalised:
        return objective
    size = np.tile(rescaled.to_trained.diagonal(), objective.n_scores)
    return objective._replace(l2=objective.l2 * size**2, l1=objective.l1 * size)


def as_trained(problem: Problem, rescaled: Rescaled, theta: Matrix) -> Matrix:
    """Convert the weights of rescaled terms to the problem's own, as (scores, 1 + terms)."""
    theta = theta.reshape(-1, len(rescaled.to_trained)) @ rescaled.to_trained.T
    if problem.family.is_joint:  # adding the same to every score changes nothing, so they sum to 0
        free = slice(1 if problem.penalised else None)
        theta[:, free] -= theta[:, free].mean(axis=0)
    return theta


class Solution(NamedTuple):
    """The result of minimising one model's cost."""

    theta: Vector
    cost: float
    iterations: int
    solved: bool
    separates: bool = False  # every row is classified correctly with no penalty, so J* is 0
    is_exact: bool = False  # it ended on a true Newton step, and not one of BFGS


def minimise(objective: Objective, rescaled: Rescaled, check: CancelCheck) -> Solution:
    """Minimise one model's cost by the method that suits its size."""
    rows = rescaled.blocks
    theta = intercept_only(objective, rows)
    if rescaled.has_outliers:
        # An outlier curves the cost so sharply that Newton's steps would be tiny. The optimum
        # with outliers clipped is often a better start.
        clipped = minimise(objective, Rescaled(clip_outliers(rows), rescaled.to_trained), check)
        with LossEvaluator(objective, rows) as evaluator:
            start = min(theta, clipped.theta, key=lambda each: evaluator.cost_and_gradient(each)[0])
            return newton_minimise(evaluator, start, check)

    stride = rows.n_rows // max(_MIN_SAMPLE_ROWS, _SAMPLE_ROWS_PER_WEIGHT * len(theta))
    if stride < 3 and len(theta) < _MANY_WEIGHTS:
        with LossEvaluator(objective, rows) as evaluator:
            return newton_minimise(evaluator, theta, check)

    if stride < 3:  # too few rows to solve on a sample, but one still gives a rough Hessian
        stride = max(1, rows.n_rows // (_HESSIAN_ROWS_PER_WEIGHT * len(theta)))
        with LossEvaluator(objective, every_nth_block(rows, stride)) as evaluator:
            quasi_newton = QuasiNewtonHessian(hessian(evaluator, theta))
        tolerance = _TOLERANCE
    else:
        sample = every_nth_block(rows, stride)
        # A sample can be separable where the whole is not, so it gets a slight penalty.
        damping = np.full(len(theta), 0.01 / sample.n_cases)
        with LossEvaluator(objective._replace(l2=objective.l2 + damping), sample) as evaluator:
            # It is no use coming closer to the sample's optimum than that is to the whole's.
            theta = _iterate(evaluator, theta, None, 0.3 * len(theta) / sample.n_rows, check).theta
            quasi_newton = QuasiNewtonHessian(hessian(evaluator, theta))
        tolerance = min(_BFGS_TOLERANCE_PER_WEIGHT * len(theta), _MAX_BFGS_TOLERANCE)
    with LossEvaluator(objective, rows) as evaluator:
        return _iterate(evaluator, theta, quasi_newton, tolerance, check)


def newton_minimise(evaluator: LossEvaluator, theta: Vector, check: CancelCheck) -> Solution:
    """Minimise from θ to a tight tolerance, ending on an exact Newton step.

    The tolerance shrinks with m, so that separation of even a single row can be detected.
    """
    tolerance = min(_TOLERANCE, 1e-8 / evaluator.blocks.n_cases)
    near = _iterate(evaluator, theta, None, tolerance, check)
    if near.is_exact or near.separates or not near.solved:
        return near
    last = _iterate(evaluator, near.theta, None, tolerance, check)  # begins with a true Newton step
    return last._replace(iterations=near.iterations + last.iterations)


def minimise_from(
    evaluator: LossEvaluator, theta: Vector, curvature: Matrix, check: CancelCheck
) -> Solution:
    """Minimise from a θ near the optimum, starting with a Hessian from near there."""
    return _iterate(evaluator, theta, QuasiNewtonHessian(curvature), 100 * _TOLERANCE, check)


def intercept_only(objective: Objective, rows: Blocks, added: float = 0.5) -> Vector:
    """Return the intercept-only model's θ, with `added` cases more in each class.

    For a rare class that is a far better start than 0.
    """
    outcomes, weights = objective.outcomes(rows.labels), objective.outcome_weights
    cases = rows.sample_weights
    counts = [np.sum(cases * (outcomes == k)) + added for k in range(len(weights))]
    logs = np.log(weights * counts)
    theta = np.zeros(len(objective.l2))
    theta[:: rows.x.shape[1]] = logs if objective.n_scores > 1 else logs[1] - logs[0]
    return theta


def _iterate(
    evaluator: LossEvaluator,
    theta: Vector,
    quasi_newton: QuasiNewtonHessian | None,
    tolerance: float,
    check: CancelCheck,
) -> Solution:
    """Take Newton or BFGS steps from θ until the gain is below `tolerance`.

    The gain is −∇J·step, which is twice the fall in cost that the quadratic model predicts.
    Whenever `quasi_newton` is None, the exact Hessian is computed.
    """
    objective, terms = evaluator.objective, evaluator.blocks.x.shape[1]
    l1, has_l1 = objective.l1, bool(objective.l1.any())
    # A row on the wrong side costs at least log 2 by itself.
    min_error_cost = math.log(2) * objective.outcome_weights.min() / evaluator.blocks.n_cases
    separating_cost = -1.0 if has_l1 or objective.l2.any() else 0.01 * min_error_cost
    passes_per_hessian = 3 + terms * objective.n_scores / 12
    is_cheap = evaluator.blocks.x.size * len(theta) < 2_000_000

    cost, gradient = evaluator.cost_and_gradient(theta)
    slow_passes, earlier_gain = 0, math.inf
    for iteration in range(_MAX_ITERATIONS):
        check()
        if cost < separating_cost:
            return Solution(theta, cost, iteration, solved=True, separates=True)
        is_exact = quasi_newton is None
        quasi_newton = quasi_newton or QuasiNewtonHessian(hessian(evaluator, theta))
        if has_l1:
            step = lasso_step(quasi_newton.as_matrix(), gradient, l1, theta)
            gain = -float(gradient @ step) - float(l1 @ (np.abs(theta + step) - np.abs(theta)))
        else:
            step = quasi_newton.newton_step(gradient)
            gain = -float(gradient @ step)
        if is_exact:  # near an optimum, each true Newton step squares the gain
            is_last = gain < min(1e-5 / evaluator.blocks.n_cases, 1e-8, 30 * earlier_gain**2)
        else:  # and a BFGS step shrinks it by about the same factor as the step before did
            is_last = 0 <= gain < 50 * tolerance and gain * gain < tolerance * earlier_gain
        has_converged = gain < tolerance and (is_exact or gain >= 0)
        if has_converged or (is_last and iteration > 0 and not has_l1):
            theta, cost = theta + step, cost - gain / 2
            return Solution(theta, cost, iteration + 1, solved=True, is_exact=is_exact)

        if objective.n_scores == 1 and iteration == 0 and not theta[1:].any():
            # From there `gain` is R², and Newton's step is 1 − R² of a discriminant analysis's.
            step /= max(1 - gain, 0.4)
        # The Hessian of a sample that lacks a rare level predicts a gain far above the cost.
        bfgs_tries = 4 if 0 < gain < 100 * cost else 0
        for _ in range(80 if is_exact else bfgs_tries):  # a backtracking line search
            new_cost, new_gradient = evaluator.cost_and_gradient(theta + step)
            if new_cost <= cost + 1e-15:
                break
            step /= 3
        else:
            if is_exact:  # any gain that is left is below rounding error
                return Solution(theta, cost, iteration + 1, solved=gain < 1e-9)
            quasi_newton = None
            continue

        slow_passes = slow_passes + 1 if gain > earlier_gain / 8 else 0
        if is_cheap or slow_passes >= passes_per_hessian / 2:
            quasi_newton, slow_passes = None, 0
        else:
            quasi_newton.update(step, new_gradient - gradient)
        theta, cost, gradient, earlier_gain = theta + step, new_cost, new_gradient, gain
    return Solution(theta, cost, _MAX_ITERATIONS, solved=False)
