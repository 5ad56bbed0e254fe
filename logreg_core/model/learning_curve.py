"""Learning curves: the optimum's accuracy against the number of rows that it is fitted on."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Matrix
from logreg_core.data.blocks import Blocks, blocks_for, rows_of, set_term
from logreg_core.data.problem import Problem
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.model.metrics import evaluate
from logreg_core.model.prediction import Model
from logreg_core.training.solver import solve

_MAX_CASES = 50_000
_VALIDATION_SHARE = 0.2
_SIZES = 8
_MIN_REPEATS, _MAX_REPEATS = 2, 30
_EFFORT = 200_000_000  # rows × weights², summed over the repeats


class LearningCurve(NamedTuple):
    """Accuracies as (repeats, sizes), on the rows that were fitted and on rows held out."""

    sizes: Indices
    training: Matrix
    validation: Matrix


def compute_learning_curve(
    problem: Problem, threshold: float, seed: int, on_progress: ProgressCallback = lambda _: None
) -> LearningCurve:
    """Fit growing stratified samples of the training rows, and score each on a held-out fifth."""
    random, m = np.random.default_rng(seed), problem.train.n_rows
    counts = np.ones(m, np.int64) if problem.counts is None else problem.counts[:m].astype(np.int64)
    if counts.sum() > _MAX_CASES:
        counts = random.multinomial(_MAX_CASES, counts / counts.sum())
    cases = np.arange(m).repeat(counts)
    most = len(cases) - round(_VALIDATION_SHARE * len(cases))
    least = max(2 * len(problem.classes.names), 4, most // 300)
    if most < 2 * least:
        raise InputError("There are too few training rows for a learning curve.")
    sizes = np.unique(np.geomspace(least, most, _SIZES).round().astype(int))
    effort = most * problem.n_models * problem.weights_per_model**2
    repeats = int(np.clip(min(_EFFORT // effort, 100_000 // most), _MIN_REPEATS, _MAX_REPEATS))
    accuracies = np.empty((2, repeats, len(sizes)))
    for repeat in range(repeats):
        order = cases[_stratified_order(problem.labels[cases], random)]
        for n, size in enumerate(sizes):
            part = _on_rows(problem, order[:size], order[most:])
            optimum = solve(part, check=partial(on_progress, (repeat + n / len(sizes)) / repeats))
            if None in optimum.costs:
                raise InputError(
                    f"The optimum on {size:,} rows was not found. Try an L2 penalty, or fewer "
                    "terms."
                )
            found = evaluate(Model(part, optimum.theta, threshold))
            accuracies[:, repeat, n] = found.train.accuracy, found.test.accuracy
    return LearningCurve(sizes, *accuracies)


def _stratified_order(labels: Indices, random: np.random.Generator) -> Indices:
    """A shuffle that starts with a row of each class, and keeps the classes' shares throughout."""
    places = np.empty(len(labels))
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        places[members] = random.permutation(len(members)) / len(members)
    return np.argsort(places, kind="stable")


def _on_rows(problem: Problem, training: Indices, test: Indices) -> Problem:
    """The problem with some of its training rows to fit, and others of them as its test rows."""

    def blocks(rows: Indices) -> Blocks:
        x = rows_of(problem.train, rows)
        made = blocks_for(problem.labels[rows], x.shape[1])
        for term in range(1, x.shape[1]):
            set_term(made, term, x[:, term])
        return made

    rows = np.concatenate((training, test))
    return replace(
        problem,
        table_rows=problem.table_rows[rows],
        labels=problem.labels[rows],
        counts=None,
        train=blocks(training),
        test=blocks(test),
    )
