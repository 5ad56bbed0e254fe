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
_FLAT = 1e-14  # a gradient below this is rounding error
_SLOW_ITERATIONS = 4  # after a solve that takes more, the Hessian is computed again


class PenaltyPath(NamedTuple):
    """The lowest cost J, and the weights as trained, at each value of λ."""

    lambdas: Vector
    costs: Vector
    theta: Matrix  # (lambdas, 1 + terms), or with more classes (lambdas, classes, 1 + terms)


def default_lambdas(problem: Problem, penalty: Penalty) -> Vector:
    """Return falling values of λ, evenly spaced on a log scale. For L1 the first zeroes all."""
    m = problem.train.n_cases
    if penalty == "l1":
        steepest = max(_steepest_slope(problem, model) for model in range(problem.n_models))
        largest = m * steepest * (1 + 1e-9) if steepest > _FLAT else 1.0
        smallest = largest * (1e-4 if m > len(problem.terms) else 1e-2)
    else:
        largest, smallest = 10.0 * m, min(1e-5 * m, 1.0)
    lambdas = np.geomspace(largest, smallest, N_LAMBDAS)
    return np.array([largest, *(float(f"{each:.3g}") for each in lambdas[1:])])


def _steepest_slope(problem: Problem, model: int) -> float:
    """The largest |∂J/∂θⱼ| of any slope, at the model with an intercept alone."""
    objective = objective_of(problem).only(model)
    with LossEvaluator(objective, problem.train) as evaluator:
        _, gradient = evaluator.cost_and_gradient(intercept_only(objective, problem.train, 1e-12))
    return float(np.abs(gradient.reshape(objective.n_scores, -1)[:, 1:]).max(initial=0))


def solve_path(
    problem: Problem,
    penalty: Penalty,
    lambdas: Sequence[float] | Vector,
    on_progress: ProgressCallback = lambda _: None,
) -> PenaltyPath:
    """Minimise the cost at each λ. The other penalty stays as the problem has it.

    For one-vs-rest, each cost is the sum over the models. Nearly separable classes can have an
    optimum too flat to find at a small λ. The path then leaves out that λ and all smaller ones.
    """
    check_hessian_fits(problem, "The penalty path")
    lambdas, rescaled = np.array(lambdas, float), well_scaled(problem)
    at_one = replace(problem, l1=1.0) if penalty == "l1" else replace(problem, l2=1.0)
    units, falling = objective_in(at_one, rescaled), np.argsort(-lambdas)
    thetas = np.zeros((len(lambdas), problem.n_models, len(units.l2)))
    costs = np.zeros(len(lambdas))
    for model in range(problem.n_models):
        unit = units.only(model)
        theta = intercept_only(unit, rescaled.blocks, 1e-12)
        unpenalised: Matrix | None = None  # the Hessian of the loss, at some recent θ
        with LossEvaluator(unit, rescaled.blocks) as evaluator:
            for done, n in enumerate(falling, start=model * len(lambdas)):
                strengths = {penalty: lambdas[n] * getattr(unit, penalty)}
                evaluator.objective = unit._replace(**strengths)
                ridge = np.diag(evaluator.objective.l2)
                if unpenalised is None:
                    unpenalised = hessian(evaluator, theta) - ridge
                check = partial(on_progress, done / (problem.n_models * len(lambdas)))
                found = minimise_from(evaluator, theta, unpenalised + ridge, check)
                if not found.solved:
                    falling = falling[lambdas[falling] > lambdas[n]]
                    break
                theta = thetas[n, model] = found.theta
                costs[n] += found.cost
                unpenalised = unpenalised if found.iterations <= _SLOW_ITERATIONS else None
    solved = np.sort(falling)
    if not len(solved):
        raise no_optimum_error(lambdas.max())
    trained = np.array([as_trained(at_one, rescaled, each) for each in thetas[solved]])
    theta = trained if trained.shape[1] > 1 else trained[:, 0]
    return PenaltyPath(lambdas[solved], costs[solved], theta)


def no_optimum_error(strength: float) -> InputError:
    """Return the error for a λ whose optimum was not found."""
    return InputError(
        f"The optimum at λ = {strength:.3g} was not found. Standardise, or use a larger λ."
    )
