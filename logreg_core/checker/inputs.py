"""What a checked file must define, and the inputs that its functions are called on."""

from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.blocks import rows_of
from logreg_core.data.problem import Problem
from logreg_core.gradient_descent import add_intercept

CONTRACT = {
    "cost(theta, X, y)": "returns the mean log loss, as one number",
    "gradient(theta, X, y)": "returns its gradient, with one number for each weight",
    "theta": "the n weights, of which theta[0] is the intercept",
    "X": "m rows and n columns, with a column of ones first",
    "y": "the m labels, each 0 or 1",
}
STARTER = '''"""Logistic regression. Fill in both functions, and save this file to check it again.

theta   (n,)     the weights, of which theta[0] is the intercept
X       (m, n)   a row for each example, with a column of ones first
y       (m,)     the labels, 0 or 1

For an L2 penalty, give each function a fourth argument, lam=0. The penalty adds
lam / (2m) times the sum of the squared weights to the cost, leaving out the intercept.
"""

import numpy as np


def cost(theta, X, y):
    """The mean of -y*log(h) - (1 - y)*log(1 - h), where h = 1 / (1 + exp(-X @ theta))."""
    raise NotImplementedError


def gradient(theta, X, y):
    """The derivative of the cost by each weight, as an array of n numbers."""
    raise NotImplementedError
'''

# m and n differ in each, and from one to the next, so that each wrong divisor gives itself away.
_SHAPES = (5, 3), (12, 2), (37, 6), (7, 10)
_ORDINARY_SCORE = 3  # small enough that clipping h changes nothing
EXTREME_SCORES = 40, 800  # at which h rounds to 1, and at which eᶻ overflows


class Rows(NamedTuple):
    """The rows of a two-class problem."""

    X: Matrix
    y: Vector


class Input(NamedTuple):
    """The arguments of one call."""

    theta: Vector
    X: Matrix
    y: Vector
    l2: float = 0.0

    @property
    def z(self) -> Vector:
        return self.X @ self.theta


def training_rows(problem: Problem, score: int, max_cells: int) -> Rows:
    """One class against the rest, with a row for each case, evenly sampled if there are many."""
    train = problem.train
    m = min(train.n_cases, max(max_cells // len(problem.term_names), 20))
    rows = np.arange(m) * train.n_cases // m
    if problem.counts is not None:
        rows = np.cumsum(problem.counts[: train.n_rows]).searchsorted(rows, "right")
    y = problem.labels[rows] == problem.classes.positives[score]
    return Rows(rows_of(train, rows), y.astype(float))


def ordinary_inputs(own: Rows | None) -> list[Input]:
    """Inputs with moderate scores and no penalty: some random ones, and then one on `own` rows."""
    random = np.random.default_rng(0)
    tables = [
        Rows(add_intercept(random.normal(0.5, 1, (m, n - 1))), np.resize([1.0, 0, 1], m))
        for m, n in _SHAPES
    ]
    inputs = []
    for X, y in [*tables, own] if own else tables:
        theta = random.uniform(0.5, 1, X.shape[1]) * random.choice([-1, 1], X.shape[1])
        inputs.append(Input(theta * _ORDINARY_SCORE / np.abs(X @ theta).max(), X, y))
    return inputs


def extreme_inputs() -> list[Input]:
    """For each of `EXTREME_SCORES`, right and wrong predictions with that score of either sign."""
    X, y = add_intercept(np.array([1, 1, -1, -1, 0.01])), np.array([1.0, 0, 1, 0, 1])
    return [Input(np.array([0.0, score]), X, y) for score in EXTREME_SCORES]
