"""The exact solver, which finds where a problem's cost is lowest.

The lowest cost of one model, in as few passes over the rows as can be.

It is Newton's method with a line search. Where a Hessian costs many passes, the first comes from a
sample of the rows and later ones from the BFGS update, until progress slows.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.blocks import Blocks, every_nth_block
from logreg_core.data.problem import Problem
from logreg_core.training.conditioning import Rescaled, decorrelated, well_scaled, without_outliers
from logreg_core.training.defaults import MAX_HESSIAN_SIDE
from logreg_core.training.evaluator import LossEvaluator, hessian
from logreg_core.training.newton_step import QuasiNewtonHessian, lasso_step
from logreg_core.training.objective import Objective, objective_of

BUDGET_SECONDS = 30.0

_LEFT_PER_WEIGHT, _MOST_LEFT = 2e-12, 5e-10  # of the gain, when BFGS stops
_FINEST_GAIN = 1e-13
_MOST_ITERATIONS = 300
_SAMPLE_ROWS_PER_WEIGHT, _FEWEST_SAMPLE_ROWS = 50, 6000
_MANY_WEIGHTS, _GLANCE_ROWS_PER_WEIGHT = 150, 4


class _OutOfTime(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Optimum:
    """Tuples have one entry for each model."""

    problem: Problem
    theta: Matrix  # (scores, 1 + terms), as trained
    costs: tuple[float | None, ...]  # J*, attained or not; None where it was not found
    separable: tuple[bool, ...]  # there θ is just one set of weights that gets every row right
    iterations: tuple[int, ...]

    @cached_property
    def attained(self) -> Mask:
        pairs = zip(self.costs, self.separable, strict=True)
        return np.array([cost is not None and not separable for cost, separable in pairs])

    def weights_of(self, model: int) -> Vector | None:
        return self.theta.reshape(len(self.costs), -1)[model] if self.attained[model] else None

    def in_place_of(self, theta: Matrix) -> Matrix:
        """A run's weights, with each model that has an optimum moved to it."""
        return np.where(self.attained[:, None], self.theta, theta)


def solve(
    problem: Problem, budget: float = BUDGET_SECONDS, check: Callable[[], None] = lambda: None
) -> Optimum:
    """`check` is called often, and may raise to give up."""
    deadline = time.monotonic() + budget

    def check_time() -> None:
        check()
        if time.monotonic() > deadline:
            raise _OutOfTime

    scaled = well_scaled(problem)
    optimum = _solve_in(problem, scaled, check_time)
    # A penalty is on the terms as they are, so only a plain cost can change to others.
    if (
        None in optimum.costs
        and not problem.penalised
        and time.monotonic() < deadline
        and any(optimum.iterations)
    ):
        return _solve_in(problem, decorrelated(scaled), check_time)
    return optimum


def _solve_in(problem: Problem, rescaled: Rescaled, check: Callable[[], None]) -> Optimum:

    objective, to_trained = objective_of(problem), rescaled.to_trained
    if problem.penalised:  # the penalty stays that of the weights as trained
        size = np.tile(to_trained.diagonal(), objective.n_scores)
        objective = objective._replace(l2=objective.l2 * size**2, l1=objective.l1 * size)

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

    theta = theta.reshape(-1, len(to_trained)) @ to_trained.T
    if problem.family.is_joint:  # adding the same to every score changes nothing, so they sum to 0
        free = slice(1 if problem.penalised else None)
        theta[:, free] -= theta[:, free].mean(axis=0)
    return Optimum(problem, theta, tuple(costs), tuple(separable), tuple(iterations))


class Solution(NamedTuple):
    theta: Vector
    cost: float
    iterations: int
    separates: bool  # every row is on its right side with no penalty, so J* is 0 and never reached
    solved: bool
    is_exact: bool = False  # it ended on a true Newton step, and not one of BFGS


def minimise(objective: Objective, rescaled: Rescaled, check: Callable[[], None]) -> Solution:
    """`check` is called between iterations, and may raise to give up."""
    rows = rescaled.blocks
    theta = _intercepts_alone(objective, rows)
    if rescaled.has_outliers:
        # A far row bends the cost so sharply that Newton would creep. Start beyond it if that pays.
        tamed = minimise(
            objective, Rescaled(without_outliers(rows), rescaled.to_trained), check
        ).theta
        with LossEvaluator(objective, rows) as evaluator:
            start = min(theta, tamed, key=lambda each: evaluator.cost_and_gradient(each)[0])
            return polish(evaluator, start, check)

    stride = rows.n_rows // max(_FEWEST_SAMPLE_ROWS, _SAMPLE_ROWS_PER_WEIGHT * len(theta))
    if stride < 3 and len(theta) < _MANY_WEIGHTS:
        with LossEvaluator(objective, rows) as evaluator:
            return polish(evaluator, theta, check)
    if stride < 3:  # too few rows to solve on a sample, but one still gives the bowl's rough shape
        glance = every_nth_block(
            rows, max(1, rows.n_rows // (_GLANCE_ROWS_PER_WEIGHT * len(theta)))
        )
        with LossEvaluator(objective, glance) as evaluator:
            quasi_newton = QuasiNewtonHessian(hessian(evaluator, theta))
        with LossEvaluator(objective, rows) as evaluator:
            return _iterate(evaluator, theta, quasi_newton, _FINEST_GAIN, check)

    sample = every_nth_block(rows, stride)
    # A sample can be separable where the whole is not, so it gets a slight penalty.
    damping = np.full(len(theta), 0.01 / sample.n_rows)
    with LossEvaluator(objective._replace(l2=objective.l2 + damping), sample) as evaluator:
        # It is no use coming closer to the sample's optimum than that is to the whole's.
        theta = _iterate(evaluator, theta, None, 0.3 * len(theta) / sample.n_rows, check).theta
        quasi_newton = QuasiNewtonHessian(hessian(evaluator, theta))
    with LossEvaluator(objective, rows) as evaluator:
        return _iterate(
            evaluator, theta, quasi_newton, min(_LEFT_PER_WEIGHT * len(theta), _MOST_LEFT), check
        )


def polish(evaluator: LossEvaluator, theta: Vector, check: Callable[[], None]) -> Solution:
    """So near the optimum that even one row which can be split off has been."""
    tolerance = min(_FINEST_GAIN, 1e-8 / evaluator.blocks.n_rows)
    near = _iterate(evaluator, theta, None, tolerance, check)
    if near.is_exact or near.separates or not near.solved:
        return near
    last = _iterate(evaluator, near.theta, None, tolerance, check)  # begins with a true Newton step
    return last._replace(iterations=near.iterations + last.iterations)


def _intercepts_alone(objective: Objective, rows: Blocks) -> Vector:
    """The best weights that ignore the features, which is a far better start for a rare class."""
    outcomes = objective.outcomes(rows.labels.ravel()[: rows.n_rows])
    weights = objective.outcome_weights
    counts = [np.count_nonzero(outcomes == k) + 0.5 for k in range(len(weights))]
    logs = np.log(weights * counts)
    theta = np.zeros(len(objective.l2))
    theta[:: rows.x.shape[1]] = logs if objective.n_scores > 1 else logs[1] - logs[0]
    return theta


def _iterate(
    evaluator: LossEvaluator,
    theta: Vector,
    quasi_newton: QuasiNewtonHessian | None,
    tolerance: float,
    check: Callable[[], None],
) -> Solution:
    objective, terms = evaluator.objective, evaluator.blocks.x.shape[1]
    l1, has_l1 = objective.l1, bool(objective.l1.any())
    # A row on the wrong side costs at least log 2 by itself.
    one_miss = math.log(2) * objective.outcome_weights.min() / evaluator.blocks.n_rows
    separating_cost = -1.0 if has_l1 or objective.l2.any() else 0.01 * one_miss
    passes_per_hessian = 3 + terms * objective.n_scores / 12

    is_cheap = evaluator.blocks.x.size * len(theta) < 2_000_000

    cost, gradient = evaluator.cost_and_gradient(theta)
    slow_passes, earlier_gain = 0, math.inf
    for iteration in range(_MOST_ITERATIONS):
        check()
        if cost < separating_cost:
            return Solution(theta, cost, iteration, separates=True, solved=True)
        is_fresh = quasi_newton is None
        quasi_newton = quasi_newton or QuasiNewtonHessian(hessian(evaluator, theta))
        move = (
            lasso_step(quasi_newton.as_matrix(), gradient, l1, theta)
            if has_l1
            else quasi_newton.newton_step(gradient)
        )
        gain = -float(gradient @ move)  # twice what the bowl promises
        if has_l1:
            gain -= float(l1 @ (np.abs(theta + move) - np.abs(theta)))
        if is_fresh:  # near an optimum, each true Newton step squares what is left
            is_last = gain < min(1e-5 / evaluator.blocks.n_rows, 1e-8, 30 * earlier_gain**2)
        else:  # and a BFGS step takes about the same share of it as the step before did
            is_last = 0 <= gain < 50 * tolerance and gain * gain < tolerance * earlier_gain
        is_there = gain < tolerance and (is_fresh or gain >= 0)
        if is_there or (is_last and iteration > 0 and not has_l1):
            return Solution(
                theta + move,
                cost - gain / 2,
                iteration + 1,
                separates=False,
                solved=True,
                is_exact=is_fresh,
            )

        if objective.n_scores == 1 and iteration == 0 and not theta[1:].any():
            # From there `gain` is R², and Newton's step is 1 − R² of a discriminant analysis's.
            move /= max(1 - gain, 0.4)
        # A sample that lacks a rare level promises far more gain than there is cost.
        for _ in range(80 if is_fresh else 4 * (0 < gain < 100 * cost)):
            new_cost, new_gradient = evaluator.cost_and_gradient(theta + move)
            if new_cost <= cost + 1e-15:
                break
            move /= 3
        else:
            if is_fresh:  # rounding hides whatever is left
                return Solution(theta, cost, iteration + 1, separates=False, solved=gain < 1e-9)
            quasi_newton = None
            continue

        slow_passes = slow_passes + 1 if gain > earlier_gain / 8 else 0
        if is_cheap or slow_passes >= passes_per_hessian / 2:
            quasi_newton, slow_passes = None, 0
        else:
            quasi_newton.update(move, new_gradient - gradient)
        theta, cost, gradient, earlier_gain = theta + move, new_cost, new_gradient, gain
    return Solution(theta, cost, _MOST_ITERATIONS, separates=False, solved=False)
