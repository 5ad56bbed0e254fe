"""The single updates within one epoch of mini-batch descent, which a run takes as one step."""

from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import rows_of
from logreg_core.gradient_descent import soft_threshold
from logreg_core.optimizers.minibatch import batches_in_epoch, count_batches
from logreg_core.training.evaluator import costs_at
from logreg_core.training.objective import objective_of
from logreg_core.training.snapshot import Snapshot

MAX_UPDATES = 200


class Epoch(NamedTuple):
    """The first updates of the epoch that follows a snapshot."""

    run: Snapshot
    n_updates: int  # in the whole epoch, which can be more than are listed
    batches: list[Indices]  # the training rows of each update of one model
    thetas: Matrix  # (1 + updates, scores, 1 + terms): θ before the first, and after each
    costs: Vector  # that model's cost on all the training rows, at each θ


def next_epoch(run: Snapshot, model: int) -> Epoch:
    """Work out the next epoch's updates in NumPy. Another model that has stopped stays as it is."""
    problem, settings = run.problem, run.settings
    m = problem.train.n_rows
    batches = [
        batches_in_epoch(m, settings.batch_size, settings.seed, epoch, MAX_UPDATES)
        for epoch in run.steps
    ]
    thetas = np.repeat(run.theta[None], 1 + len(batches[model]), axis=0)
    for n in (n for n, stopped in enumerate(run.stopped) if n == model or not stopped):
        scores = slice(None) if problem.family.is_joint else n
        for update, rows in enumerate(batches[n]):
            thetas[update + 1, scores] = _updated(run, n, thetas[update, scores].T, rows).T
    own = np.ascontiguousarray(thetas.reshape(len(thetas), problem.n_models, -1)[:, model])
    costs = costs_at(objective_of(problem).only(model), problem.train, own)
    return Epoch(run, count_batches(m, settings.batch_size), batches[model], thetas, costs)


def _updated(run: Snapshot, model: int, theta: Matrix, rows: Indices) -> Matrix:
    """One model's θ after an update by the gradient of these training rows."""
    problem, alpha = run.problem, run.rule.alpha
    labels, m = problem.labels[rows], problem.train.n_cases
    positives = np.array(problem.classes.positives)
    y = labels[:, None] == positives if problem.family.is_joint else labels == positives[model]
    weights = problem.class_weights[model, labels]
    if problem.counts is not None:
        weights = weights * problem.counts[rows] * problem.train.n_rows / m
    x, l2 = rows_of(problem.train, rows), problem.l2 * len(rows) / m
    with np.errstate(all="ignore"):
        gradient = problem.family.numpy_form.gradient(theta, x, y, l2, weights)
        return soft_threshold(theta - alpha * gradient, alpha * problem.l1 / m)
