"""Whether polynomial terms would help a model, by cross-validation on its training rows."""

import math
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import blocks_for, rows_of, set_term
from logreg_core.data.preprocessing import count_products, highest_power, multiplied, products_of
from logreg_core.data.problem import Problem, terms_fit
from logreg_core.data.split import fold_cases
from logreg_core.errors import CancelCheck
from logreg_core.model.metrics import null_cost
from logreg_core.training.conditioning import Rescaled
from logreg_core.training.objective import Objective, objective_of
from logreg_core.training.solver import minimise

_MAX_DEGREE, _FOLDS = 3, 5
_MAX_ROWS, _MIN_ROWS_PER_TERM = 2000, 3
_MAX_WEIGHTS = 150  # in all the models together
_MIN_L2 = 0.1  # a fold can be separable where the whole is not
_MIN_PROBABILITY = 1e-3  # so that one stray row cannot decide the comparison
_MIN_GAIN = 0.05  # as a share of the intercept-only model's cost
_STANDARD_ERRORS = 2


class BetterDegree(NamedTuple):
    """A degree that lowers a model's cost on held-out rows."""

    degree: int
    cost_before: float
    cost_after: float


def better_degree(
    problem: Problem, model: int, check: CancelCheck = lambda: None
) -> BetterDegree | None:
    """Return the lowest degree up to 3 that clearly helps, or None."""
    m, current = problem.train.n_rows, max((term.degree for term in problem.terms), default=1)
    size = min(m, _MAX_ROWS)
    degrees = [d for d in range(current + 1, _MAX_DEGREE + 1) if _can_try(problem, d, size)]
    if not degrees or problem.task.interactions or problem.counts is not None:
        return None
    rows = np.random.default_rng(0).choice(m, size, replace=False)
    before = _held_out_losses(problem, model, rows, current, check)
    min_gain = _MIN_GAIN * null_cost(problem, model)
    for degree in degrees:
        after = _held_out_losses(problem, model, rows, degree, check)
        gains = before - after
        standard_error = gains.std(ddof=1) / math.sqrt(size)
        if gains.mean() > max(min_gain, _STANDARD_ERRORS * standard_error):
            return BetterDegree(degree, float(before.mean()), float(after.mean()))
    return None


def _can_try(problem: Problem, degree: int, rows: int) -> bool:
    """Whether a degree adds terms, and few enough for a quick and fair trial."""
    columns = (problem.table.columns[feature] for feature in problem.task.features)
    products = count_products([highest_power(column, degree) for column in columns], degree)
    terms = 1 + sum(term.is_linear for term in problem.terms) + products
    most = min(_MAX_WEIGHTS / len(problem.classes.positives), rows / _MIN_ROWS_PER_TERM)
    return terms <= most and terms_fit(problem, degree)


def _held_out_losses(
    problem: Problem, model: int, rows: Indices, degree: int, check: CancelCheck
) -> Vector:
    """Each row's weighted log loss under the optimum of the folds that it is not in."""
    x, labels = _model_matrix(problem, rows, degree), problem.labels[rows]
    objective, losses = _objective(problem, model, len(x)), np.zeros(len(rows))
    outcomes = objective.outcomes(labels)
    for is_held_out in fold_cases(outcomes, None, _FOLDS, 0):
        train = blocks_for(labels[~is_held_out], len(x))
        for term in range(1, len(x)):
            set_term(train, term, x[term, ~is_held_out])
        theta = minimise(objective, Rescaled(train, np.eye(len(x))), check).theta
        p = problem.family.probabilities(theta.reshape(-1, len(x)) @ x[:, is_held_out])
        own = p[outcomes[is_held_out], np.arange(p.shape[1])]
        losses[is_held_out] = -np.log(np.maximum(own, _MIN_PROBABILITY))
    return np.asarray(losses * objective.outcome_weights[outcomes])


def _model_matrix(problem: Problem, rows: Indices, degree: int) -> Matrix:
    """(1 + terms, rows): ones, then the standardised terms of this degree."""
    x = rows_of(problem.train, rows).T[1:]
    coded = {
        term.powers[0][0]: _standardised(values)
        for term, values in zip(problem.terms, x, strict=True)
        if term.is_linear
    }
    highest = {f: highest_power(problem.table.columns[f.feature], degree) for f in coded}
    products = (_standardised(multiplied(each, coded)) for each in products_of(highest, degree))
    return np.array([np.ones(len(rows)), *coded.values(), *products])


def _standardised(values: Vector) -> Vector:
    offsets = values - values[0]  # so that rounding cannot make a constant vary
    return np.asarray((offsets - offsets.mean()) / (offsets.std() or 1))


def _objective(problem: Problem, model: int, terms: int) -> Objective:
    """One model's loss and penalties, for this many terms."""
    objective = objective_of(problem).only(model)
    per_row = np.tile(np.arange(terms) > 0, objective.n_scores) / problem.train.n_rows
    return objective._replace(l2=max(problem.l2, _MIN_L2) * per_row, l1=problem.l1 * per_row)
