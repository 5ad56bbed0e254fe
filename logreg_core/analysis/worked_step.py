"""The next update of one score's weights, in enough detail to check by hand."""

from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import rows_of
from logreg_core.data.problem import Problem
from logreg_core.gradient_descent import sigmoid
from logreg_core.training.probability import probabilities_from
from logreg_core.training.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class WorkedStep:
    """`x` and `shares` are (rows, terms). The gradient is the sum of shares, rest and penalty."""

    rows: Indices  # in training order
    x: Matrix
    z: Vector
    h: Vector
    y: Vector
    row_weights: Vector
    shares: Matrix  # w·(h − y)·x/m
    rest: Vector  # the shares of all the other training rows
    penalty: Vector  # λθ/m
    gradient: Vector
    before: Vector
    after: Vector
    mean_change: float  # over all of the model's weights, which is what ε judges
    is_jump: bool


def first_rows(problem: Problem, score: int) -> Indices:
    """The first two training rows with y = 1, and the first two with y = 0."""
    y = problem.labels[: problem.train.n_rows] == problem.classes.positives[score]
    return np.sort(np.concatenate([np.flatnonzero(side)[:2] for side in (y, ~y)]))


def worked_step(
    run: Snapshot, next_theta: Matrix, score: int, rows: Indices, is_jump: bool = False
) -> WorkedStep:
    problem, m = run.problem, run.problem.train.n_rows
    x, labels = rows_of(problem.train, rows), problem.labels[rows]
    with np.errstate(all="ignore"):
        scores = run.theta @ x.T
        h = (probabilities_from(scores, softmax=True) if problem.softmax else sigmoid(scores))[
            score
        ]
    y = (labels == problem.classes.positives[score]).astype(float)
    row_weights = problem.class_weights[problem.model_of(score), labels]
    shares = (row_weights * (h - y) / m)[:, None] * x
    before, gradient = run.theta[score], run.gradient[score]
    penalty = problem.l2 / m * np.append(0, before[1:])
    change = np.abs(next_theta - run.theta)
    return WorkedStep(
        rows=rows,
        x=x,
        z=scores[score],
        h=h,
        y=y,
        row_weights=row_weights,
        shares=shares,
        rest=gradient - penalty - shares.sum(axis=0),
        penalty=penalty,
        gradient=gradient,
        before=before,
        after=next_theta[score],
        mean_change=float((change if problem.softmax else change[score]).mean()),
        is_jump=is_jump,
    )
