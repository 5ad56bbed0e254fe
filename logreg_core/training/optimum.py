"""Where a problem's cost is lowest."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.conditioning import Rescaled, decorrelated, well_scaled
from logreg_core.data.problem import Problem
from logreg_core.training.defaults import MAX_HESSIAN_SIDE

BUDGET_SECONDS = 30.0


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
    from logreg_core.training.objective import objective_of  # these load Numba
    from logreg_core.training.solver import minimise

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
    if problem.softmax:  # adding the same to every score changes nothing, so they sum to 0
        free = slice(1 if problem.penalised else None)
        theta[:, free] -= theta[:, free].mean(axis=0)
    return Optimum(problem, theta, tuple(costs), tuple(separable), tuple(iterations))
