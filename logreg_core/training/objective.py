"""The cost that is lowered, J = loss + λ₂/2m·Σθ² + λ₁/m·Σ|θ|, and its gradient.

A model's weights are one flat vector: one row of θ, or for softmax all its rows end to end. Rows
are measured in fixed chunks whose sums are added in order, so the result is the same bit for bit
however many threads share the chunks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import Blocks
from logreg_core.data.problem import Problem
from logreg_core.families import LOGISTIC, SOFTMAX, Family

SPARE_ROWS = 3

Sums = NDArray[np.float64]  # (chunks, models, weights + 1): a part of ∇J, then of J
PerRow = NDArray[np.float64]  # (..., blocks, BLOCK)


class LogLoss(NamedTuple):
    """For models that each tell one class from the others. Each array is (models,)."""

    positive: Indices
    positive_weight: Vector
    other_weight: Vector


class SoftmaxLoss(NamedTuple):
    class_weights: Vector


class Objective(NamedTuple):
    loss: LogLoss | SoftmaxLoss
    l2: Vector  # (weights,) λ/m, and 0 for an intercept
    l1: Vector

    @property
    def n_models(self) -> int:
        return len(self.loss.positive) if isinstance(self.loss, LogLoss) else 1

    @property
    def n_scores(self) -> int:
        """In each model."""
        return 1 if isinstance(self.loss, LogLoss) else len(self.loss.class_weights)

    @property
    def family(self) -> Family:
        return LOGISTIC if isinstance(self.loss, LogLoss) else SOFTMAX

    @property
    def outcome_weights(self) -> Vector:
        """For an objective of one model, as is `outcomes`."""
        loss = self.loss
        if isinstance(loss, SoftmaxLoss):
            return loss.class_weights
        return np.concatenate((loss.other_weight, loss.positive_weight))

    def outcomes(self, labels: Indices) -> Indices:
        """Labels as the model sees them. With one score, 1 is positive and 0 any other."""
        loss = self.loss
        return (
            labels if isinstance(loss, SoftmaxLoss) else (labels == loss.positive[0]).view(np.int8)
        )

    def only(self, model: int) -> "Objective":
        if isinstance(self.loss, SoftmaxLoss):
            return self
        return self._replace(loss=LogLoss._make(each[model : model + 1] for each in self.loss))


class BatchBuffers(NamedTuple):
    """What the gradient over a mini-batch needs."""

    objective: Objective
    blocks: Blocks
    x: Matrix  # one block, into which the batch is gathered
    labels: Indices
    work: Matrix


def objective_of(problem: Problem) -> Objective:
    weights, positive = problem.class_weights, np.array(problem.classes.positives)
    per_row = np.full(
        (len(positive) // problem.n_models, 1 + len(problem.terms)), 1 / problem.train.n_rows
    )
    per_row[:, 0] = 0
    l2, l1 = problem.l2 * per_row.ravel(), problem.l1 * per_row.ravel()
    if problem.family.is_joint:
        return Objective(SoftmaxLoss(weights[0]), l2, l1)
    models = np.arange(problem.n_models)
    return Objective(
        LogLoss(positive, weights[models, positive], weights[models, positive - 1]), l2, l1
    )
