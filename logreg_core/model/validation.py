"""Cross-validation: each row's scores from a model that was fitted without it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Vector
from logreg_core.data.blocks import scores_in_parts, without_cases
from logreg_core.data.problem import Problem, build_problem
from logreg_core.data.split import Fold, fold_cases
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import quoted
from logreg_core.model.inference import Statistics, basis_of, compute_statistics
from logreg_core.model.metrics import Metrics, ScoredRows
from logreg_core.model.prediction import Model
from logreg_core.settings import Settings
from logreg_core.training.evaluator import LossEvaluator, hessian
from logreg_core.training.firth import solve_firth
from logreg_core.training.objective import objective_of
from logreg_core.training.path import Penalty, default_lambdas, solve_path
from logreg_core.training.solver import Optimum, minimise_from, solve

_DEFAULT_FOLDS, _MAX_FOLDS = 5, 20
_LARGE_CELLS = 200_000
_COMMON_LEVEL = 50  # cases; every fold's model is sure to see a level with this many
_CERTAIN_LOSS = 10  # the true class was given a probability under 5e-5


def default_folds(problem: Problem) -> int:
    """Five folds, or one for each case where there are fewer."""
    return min(_DEFAULT_FOLDS, problem.train.n_cases)


def check_folds(problem: Problem, folds: float) -> None:
    """Raise `InputError` unless the problem can be cross-validated with this many folds."""
    counts = np.bincount(problem.labels, problem.counts)
    most = min(_MAX_FOLDS, int(counts.sum()))
    if not (2 <= folds <= most and float(folds).is_integer()):
        raise InputError(f"The number of folds must be a whole number from 2 to {most}.")
    if np.count_nonzero(counts > 1) < 2:
        lone = quoted(problem.classes.titles[int(np.argmax(counts == 1))])
        raise InputError(
            f"Class {lone} has only one {problem.noun}, so it cannot be both trained and tested on."
        )


def fold_problems(
    problem: Problem, settings: Settings, folds: float, takes_test_rows: bool = True
) -> Iterator[Problem]:
    """Yield a problem for each stratified fold, with that fold as its test rows."""
    check_folds(problem, folds)
    has_any = False
    for fold in range(int(folds)):
        part = build_problem(
            problem.table, problem.task, settings, Fold(fold, int(folds), takes_test_rows)
        )
        if part.test.n_rows:  # or else each had a level that the other folds lack
            has_any = True
            yield part
    if not has_any:
        raise InputError("No fold has a row that the others can predict. Use fewer categories.")


def score_folds(
    problem: Problem,
    settings: Settings,
    folds: float,
    on_progress: ProgressCallback = lambda _: None,
    firth: bool = False,
) -> list[ScoredRows]:
    """Return the rows of each fold, scored by the optimum of the other folds."""
    scored = []
    for n, part in enumerate(fold_problems(problem, settings, folds)):
        check = partial(on_progress, n / folds)
        optimum = solve_firth(part, check) if firth else solve(part, math.inf, check)
        if None in optimum.costs:
            raise InputError(f"The optimum of fold {n + 1} was not found. Try a penalty.")
        scored.append(score_test_rows(optimum))
    return scored


def score_test_rows(optimum: Optimum) -> ScoredRows:
    """Return an optimum's test rows, marked if separation makes their log loss arbitrary."""
    rows = ScoredRows.of(Model(optimum.problem, optimum.theta), test=True)
    # An unbounded weight does no harm to a row that agrees with it, whose loss tends to 0.
    is_separated = any(optimum.separable) or (
        rows.losses.max() > _CERTAIN_LOSS
        and any(each.unbounded_terms for each in compute_statistics(optimum))
    )
    return replace(rows, is_separated=bool(is_separated))


def cross_validate(
    problem: Problem,
    settings: Settings,
    folds: float,
    on_progress: ProgressCallback = lambda _: None,
    firth: bool = False,
) -> list[Metrics]:
    """Return the metrics of each stratified fold, predicted by the optimum of the other folds."""
    scored = score_folds(problem, settings, folds, on_progress, firth)
    return [each.metrics(settings.threshold) for each in scored]


def out_of_fold(
    optimum: Optimum,
    statistics: Statistics,
    settings: Settings,
    folds: float,
    on_progress: ProgressCallback = lambda _: None,
) -> ScoredRows:
    """Return the rows of all folds together, each scored by the optimum of the other folds."""
    problem = optimum.problem
    check_folds(problem, folds)
    if _folds_can_share_terms(optimum, statistics):
        parts = list(_score_in_place(optimum, int(folds), settings.seed, on_progress))
    else:
        parts = score_folds(problem, settings, folds, on_progress, optimum.is_firth)
    cases = [each.counts for each in parts if each.counts is not None]
    counts = np.hstack(cases) if cases else None
    scores, labels = (
        np.hstack([each.scores for each in parts]),
        np.hstack([each.labels for each in parts]),
    )
    is_separated = any(each.is_separated for each in parts)
    return replace(
        ScoredRows.of_problem(problem, scores, labels), counts=counts, is_separated=is_separated
    )


def _folds_can_share_terms(optimum: Optimum, statistics: Statistics) -> bool:
    """Whether a table is large, and a fold's predictions do not depend on how X was made."""
    problem = optimum.problem
    is_plain = (
        problem.n_models == 1
        and statistics.covariance
        and not (statistics.unbounded_terms or optimum.is_firth)
    )
    has_all_rows = problem.task.test_where or not problem.test.n_rows
    if not (is_plain and has_all_rows) or problem.train.x.size < _LARGE_CELLS:
        return False
    is_imputed = any(problem.table.columns[each].n_missing for each in problem.fills)
    rows = slice(problem.train.n_rows)
    sizes = (
        np.bincount(problem.values(feature, rows).astype(np.intp), problem.counts_of(rows))[levels]
        for feature, levels in problem.training_levels.items()
    )
    return not is_imputed and all(each.min() >= _COMMON_LEVEL for each in sizes)


def _score_in_place(
    optimum: Optimum, folds: int, seed: int, on_progress: ProgressCallback
) -> Iterator[ScoredRows]:
    """Score each fold without copying X, by a few steps from the optimum on all rows."""
    problem, basis = optimum.problem, basis_of(optimum)
    objective, rows = objective_of(problem), slice(problem.train.n_rows)
    start, labels = (optimum.theta @ basis.from_trained.T).ravel(), problem.labels[rows]
    with LossEvaluator(objective, basis.blocks) as evaluator:
        curvature = hessian(evaluator, start)
    held_out, thetas = fold_cases(labels, problem.counts_of(rows), folds, seed), []
    for n, cases in enumerate(held_out):
        with LossEvaluator(objective, without_cases(basis.blocks, cases)) as evaluator:
            found = minimise_from(evaluator, start, curvature, partial(on_progress, n / folds))
        thetas.append(found.theta.reshape(optimum.theta.shape))
    every = np.hstack(list(scores_in_parts(basis.blocks, np.vstack(thetas))))
    for cases, scores in zip(held_out, np.split(every, folds), strict=True):
        own = np.flatnonzero(cases)
        scored = ScoredRows.of_problem(problem, scores[:, own], labels[own])
        yield replace(scored, counts=None if problem.counts is None else cases[own])


class PathValidation(NamedTuple):
    """The cross-validated log loss at each of some falling values of λ, with its standard error."""

    lambdas: Vector
    log_loss: Vector
    standard_error: Vector

    @property
    def best(self) -> int:
        """The position of the λ with the lowest log loss."""
        return int(self.log_loss.argmin())

    @property
    def one_standard_error(self) -> int:
        """The position of the largest λ whose log loss is within a standard error of the lowest."""
        return int(np.argmax(self.log_loss <= (self.log_loss + self.standard_error)[self.best]))


def validate_path(
    problem: Problem,
    settings: Settings,
    penalty: Penalty,
    folds: float,
    on_progress: ProgressCallback = lambda _: None,
) -> PathValidation:
    """Cross-validate the optimum at each default λ of a penalty, within the training rows."""
    lambdas, losses, sizes = default_lambdas(problem, penalty), [], []
    for n, part in enumerate(fold_problems(problem, settings, folds, takes_test_rows=False)):
        path = solve_path(part, penalty, lambdas, lambda done, n=n: on_progress((n + done) / folds))  # type: ignore[misc]
        lambdas = path.lambdas
        models = (Model(part, np.atleast_2d(theta)) for theta in path.theta)
        losses.append([ScoredRows.of(model, test=True).log_loss for model in models])
        sizes.append(part.test.n_cases)
    losses = [each[: len(lambdas)] for each in losses]  # a later fold may have ended sooner
    mean = np.average(losses, axis=0, weights=sizes)
    variance = np.average((np.array(losses) - mean) ** 2, axis=0, weights=sizes)
    return PathValidation(lambdas, mean, np.sqrt(variance / max(len(sizes) - 1, 1)))
