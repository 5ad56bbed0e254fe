"""The usual measures of a classifier on one set of rows, and their spread over folds."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from logreg_core.analysis.metrics import Evaluation, evaluate
from logreg_core.analysis.model import Model
from logreg_core.analysis.ranking import RocMetrics, mean_of_known, roc_metrics
from logreg_core.data.building import build_problem
from logreg_core.data.problem import Problem
from logreg_core.messages import InputError, quoted
from logreg_core.settings import Settings
from logreg_core.training.optimum import solve

MOST_FOLDS = 20


class Metrics(NamedTuple):
    """Of the positive class, or with more classes their plain mean. NaN where a measure is 0/0."""

    accuracy: float
    baseline: float
    precision: float
    recall: float
    f1: float
    log_loss: float
    auc: float


METRIC_TITLES = ("Accuracy", "Baseline", "Precision", "Recall", "F1", "Log loss", "AUC")


def classification_metrics(evaluation: Evaluation, roc: RocMetrics, test: bool) -> Metrics:
    confusion = evaluation.test if test else evaluation.train
    measures = confusion.precision_recall_f1()[:, evaluation.model.problem.classes.positives]
    if measures.shape[1] > 1:  # a class that occurs but is never predicted counts as 0
        measures = np.nan_to_num(measures[:, ~np.isnan(measures[2])])
    precision, recall, f1 = map(mean_of_known, measures)
    baseline = evaluation.baseline(confusion).correct / confusion.n_rows
    accuracy = confusion.correct / confusion.n_rows
    return Metrics(accuracy, baseline, precision, recall, f1, roc.log_loss, roc.auc)


def check_folds(problem: Problem, folds: float) -> None:
    """Raise `InputError` unless the problem can be cross-validated with this many folds."""
    most = min(MOST_FOLDS, len(problem.table_rows))
    if not (2 <= folds <= most and float(folds).is_integer()):
        raise InputError(f"The number of folds must be a whole number from 2 to {most}.")
    counts = np.bincount(problem.labels)
    if np.count_nonzero(counts > 1) < 2:
        lone = quoted(problem.classes.titles[int(np.argmax(counts == 1))])
        raise InputError(
            f"Class {lone} has only one row, so it cannot be both trained and tested on."
        )


def cross_validate(
    problem: Problem,
    settings: Settings,
    folds: float,
    on_progress: Callable[[float], None] = lambda _: None,
) -> list[Metrics]:
    """Score each stratified fold of all the rows in use, by the optimum of the other folds."""
    check_folds(problem, folds)
    cards = []
    for fold in range(int(folds)):
        part = build_problem(problem.table, problem.task, settings, (fold, int(folds)))
        if not part.test.n_rows:  # each had a level that the other folds lack
            continue
        optimum = solve(part, math.inf, partial(on_progress, fold / folds))
        if None in optimum.costs:
            raise InputError(f"The optimum of fold {fold + 1} was not found. Try a penalty.")
        model = Model(part, optimum.theta, settings.threshold)
        cards.append(
            classification_metrics(evaluate(model), roc_metrics(model, test=True), test=True)
        )
    if not cards:
        raise InputError("No fold has a row that the others can predict. Use fewer categories.")
    return cards


def mean_and_deviation(cards: list[Metrics]) -> list[str]:
    """Each measure as its mean ± its standard deviation over the folds."""
    known = [column[~np.isnan(column)] for column in np.array(cards).T]
    return [
        f"{each.mean():.3f} ± {each.std(ddof=1):.3f}" if len(each) > 1 else "–" for each in known
    ]
