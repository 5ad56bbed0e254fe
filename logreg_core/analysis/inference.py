"""Optimum → Statistics. The covariance of the weights is the inverse of m times the Hessian."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from logreg_core.analysis.basis import basis_of
from logreg_core.analysis.centring import centring_of
from logreg_core.analysis.equation import TABLE_DIGITS, digits_needed
from logreg_core.analysis.metrics import null_cost
from logreg_core.analysis.model import Model
from logreg_core.analysis.separation import unbounded_directions
from logreg_core.analysis.statistics import Contrast, Statistics
from logreg_core.arrays import Mask, Matrix
from logreg_core.data.problem import Problem
from logreg_core.training.collinearity import Basis
from logreg_core.training.curvature import hessian, row_probabilities
from logreg_core.training.meter import LossEvaluator
from logreg_core.training.objective import objective_of
from logreg_core.training.optimum import BUDGET_SECONDS, Optimum
from logreg_core.training.solver import polish


def compute_statistics(
    optimum: Optimum, budget: float = BUDGET_SECONDS, check: Callable[[], None] = lambda: None
) -> tuple[Statistics, ...]:
    """One for each model. `check` is called between them, and may raise to give up."""
    problem, deadline = optimum.problem, time.monotonic() + budget
    if problem.penalised:
        reason = "A penalty pulls the weights towards 0, so their standard errors would mislead."
        return (Statistics(withheld=reason),) * problem.n_models

    basis = basis_of(optimum)
    collinear = tuple(np.array(problem.term_names, object)[basis.dropped])

    found = []
    for model in range(problem.n_models):
        check()
        if optimum.costs[model] is None:
            statistics = Statistics("The optimum could not be found.", unbounded_terms=None)
        elif optimum.separable[model]:
            reason = "The classes are completely separated, so no weight has a finite best value."
            statistics = Statistics(reason, unbounded_terms=problem.term_names)
        else:
            with LossEvaluator(objective_of(problem).only(model), basis.blocks) as evaluator:
                statistics = _statistics(
                    optimum, model, evaluator, basis, deadline - time.monotonic(), check
                )
        found.append(replace(statistics, collinear_terms=collinear))
    digits = _digits(optimum, found, check)
    return tuple(replace(each, digits=digits) for each in found)


def _digits(optimum: Optimum, found: list[Statistics], check: Callable[[], None]) -> int:
    """The digits that the coefficients of all the models' tables need together."""
    problem, weights = optimum.problem, np.zeros_like(optimum.theta)
    for statistics in found:
        for contrast in statistics.centred_contrasts:
            score = problem.classes.positives.index(problem.classes.names.index(contrast.positive))
            weights[score] = np.nan_to_num(contrast.coefficients)
    if not weights.any():
        return TABLE_DIGITS
    model = Model(problem, optimum.theta)
    return digits_needed(model, weights, model.centring.from_trained, TABLE_DIGITS, check)


def _statistics(
    optimum: Optimum,
    model: int,
    evaluator: LossEvaluator,
    basis: Basis,
    seconds: float,
    check: Callable[[], None],
) -> Statistics:
    problem, kept = optimum.problem, basis.kept
    names, terms = problem.classes.names, len(problem.term_names)
    theta = (optimum.theta if problem.softmax else optimum.theta[[model]]) @ basis.from_trained.T
    polished = polish(evaluator, theta.ravel(), check)
    theta = polished.theta.reshape(theta.shape) @ basis.to_trained.T @ basis.from_trained.T
    if problem.softmax:
        reference = _reference_class(problem, evaluator, theta)
        theta = theta - theta[reference]
        scores = [k for k in range(len(names)) if k != reference]
        pairs = [(names[k], names[reference]) for k in scores]
    else:
        scores = [0]
        pairs = [
            (names[problem.classes.positives[model]], names[0] if len(names) == 2 else "the rest")
        ]
    free = (terms * np.array(scores)[:, None] + kept).ravel()

    runaway = unbounded_directions(evaluator, theta.ravel(), free, seconds)
    if runaway is None:
        return Statistics("There was no time to check for separation.", unbounded_terms=None)
    is_kept = np.tile(np.isin(np.arange(terms), kept), len(scores))

    def from_free(from_trained: Matrix) -> Matrix:
        return np.asarray(np.kron(np.eye(len(scores)), from_trained @ basis.to_trained[:, kept]))

    def unbounded(to_units: Matrix) -> Mask:
        drift = np.linalg.norm(to_units @ runaway, axis=1)
        is_drifting = drift > 1e-7 * np.linalg.norm(to_units, axis=1)
        return np.reshape(is_kept & is_drifting, (-1, terms))

    to_own = from_free(problem.terms.to_own_units)
    is_unbounded = unbounded(to_own)
    separated = [name for (name, _), row in zip(pairs, is_unbounded, strict=True) if row.any()]
    facts = Statistics(
        unbounded_terms=tuple(np.array(problem.term_names, object)[is_unbounded.any(axis=0)]),
        separated_classes=tuple(separated) if problem.softmax else (),
    )
    if problem.balanced:
        reason = "Class weights count rows unequally, so the standard errors would be wrong."
        return replace(facts, withheld=reason)

    m = problem.train.n_rows
    information = hessian(evaluator, theta.ravel())[np.ix_(free, free)] + runaway @ runaway.T
    size = np.sqrt(
        information.diagonal()
    )  # evened out first, since the terms' bends can differ hugely
    covariance = np.linalg.pinv(m * information / np.outer(size, size), rcond=1e-15, hermitian=True)

    def contrasts_in(to_units: Matrix) -> tuple[Contrast, ...]:
        even = to_units / size
        variances = ((even @ covariance) * even).sum(axis=1)
        shown = is_kept.reshape(-1, terms) & ~unbounded(to_units)
        errors = np.where(shown, np.sqrt(np.abs(variances)).reshape(-1, terms), np.nan)
        coefficients = np.where(shown, (to_units @ theta.ravel()[free]).reshape(-1, terms), np.nan)
        rows = zip(pairs, coefficients, errors, strict=True)
        return tuple(Contrast(*pair, *row) for pair, *row in rows)

    centring = centring_of(problem)
    contrasts = centred = contrasts_in(to_own)
    if centring.origins:
        centred = contrasts_in(from_free(centring.from_trained))
    return replace(
        facts,
        contrasts=contrasts,
        centred_contrasts=centred,
        deviance=2 * m * polished.cost,
        null_deviance=2 * m * null_cost(problem, model),
        parameters=len(free),
    )


def _reference_class(problem: Problem, evaluator: LossEvaluator, theta: Matrix) -> int:
    """The first class, unless it is split off: then every contrast with it would be unbounded."""
    p = row_probabilities(evaluator, theta.ravel())
    is_mixed = ((p > 1e-4) & (p < 1 - 1e-4) & (evaluator.blocks.labels >= 0)).any(axis=(1, 2))
    return int(np.argmax(is_mixed & (problem.training_counts > 0)))
