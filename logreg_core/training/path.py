"""The penalty path: the optimum at each of many values of λ, each found from the one before."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.problem import Problem
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.training.conditioning import well_scaled
from logreg_core.training.defaults import check_hessian_fits
from logreg_core.training.evaluator import LossEvaluator, hessian
from logreg_core.training.objective import objective_of
from logreg_core.training.solver import as_trained, intercept_only, minimise_from, objective_in

Penalty = Literal["l1", "l2"]
N_LAMBDAS = 50
_SLOW_ITERATIONS = 4  # after a solve that takes more, the Hessian is computed again


class PenaltyPath(NamedTuple):
    """The lowest cost J, and the weights as trained, at each value of λ."""

    lambdas: Vector
    costs: Vector
    theta: Matrix  # (lambdas, 1 + terms), or for softmax (lambdas, classes, 1 + terms)


def default_lambdas(problem: Problem, penalty: Penalty) -> Vector:
    """Return falling values of λ, evenly spaced on a log scale. For L1 the first zeroes all."""
    if problem.n_models > 1:
        raise InputError(
            "A penalty path of three or more classes takes softmax, and not one-vs-rest."
        )
    m = problem.train.n_cases
    if penalty == "l1":
        objective = objective_of(problem)
        with LossEvaluator(objective, problem.train) as evaluator:
            gradient = evaluator.cost_and_gradient(intercept_only(objective, problem.train, 1e-12))[
                1
            ]
        slopes = gradient.reshape(objective.n_scores, -1)[:, 1:]
        largest = m * float(np.abs(slopes).max(initial=0)) * (1 + 1e-9) or 1.0
        smallest = largest * (1e-4 if m > len(problem.terms) else 1e-2)
    else:
        largest, smallest = 10.0 * m, min(1e-5 * m, 1.0)
    lambdas = np.geomspace(largest, smallest, N_LAMBDAS)
    return np.array([largest, *(float(f"{each:.3g}") for each in lambdas[1:])])


def solve_path(
    problem: Problem,
    penalty: Penalty,
    lambdas: Sequence[float] | Vector,
    on_progress: ProgressCallback = lambda _: None,
) -> PenaltyPath:
    """Minimise the cost of one model at each λ. The other penalty stays as the problem has it."""
    check_hessian_fits(problem, "The penalty path")
    lambdas, rescaled = np.array(lambdas, float), well_scaled(problem)
    at_one = replace(problem, l1=1.0) if penalty == "l1" else replace(problem, l2=1.0)
    unit = objective_in(at_one, rescaled)
    theta = intercept_only(unit, rescaled.blocks, 1e-12)
    thetas, costs = np.zeros((len(lambdas), len(theta))), np.zeros(len(lambdas))
    unpenalised: Matrix | None = None  # the Hessian of the loss, at some recent θ
    with LossEvaluator(unit, rescaled.blocks) as evaluator:
        for done, n in enumerate(np.argsort(-lambdas)):
            evaluator.objective = unit._replace(**{penalty: lambdas[n] * getattr(unit, penalty)})
            ridge = np.diag(evaluator.objective.l2)
            if unpenalised is None:
                unpenalised = hessian(evaluator, theta) - ridge
            check = partial(on_progress, done / len(lambdas))
            found = minimise_from(evaluator, theta, unpenalised + ridge, check)
            if not found.solved:
                raise InputError(f"The optimum at λ = {lambdas[n]:.3g} was not found. Standardise.")
            theta, thetas[n], costs[n] = found.theta, found.theta, found.cost
            unpenalised = unpenalised if found.iterations <= _SLOW_ITERATIONS else None
    trained = np.array([as_trained(at_one, rescaled, each) for each in thetas])
    return PenaltyPath(lambdas, costs, trained if problem.family.is_joint else trained[:, 0])
