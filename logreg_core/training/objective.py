"""The description of the cost to minimise, J = loss + λ₂/2m·Σθ² + λ₁/m·Σ|θ|, for the kernels.

A model's weights are one flat vector: one row of θ, or for softmax all its rows end to end. Rows
are summed in fixed chunks whose sums are added in order, so the result is the same bit for bit
however many threads share the chunks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import Blocks
from logreg_core.data.problem import Problem
from logreg_core.families import LOGISTIC, SOFTMAX, Family

SPARE_ROWS = 3  # that the kernels need in a work array, after one for each score

Sums = NDArray[np.float64]  # (chunks, models, weights + 1): a part of ∇J, then of J
PerRow = NDArray[np.float64]  # (..., blocks, BLOCK)


class LogLoss(NamedTuple):
    """The log loss of binary models: each one's positive class and class weights, as (models,)."""

    positive: Indices
    positive_weight: Vector
    other_weight: Vector


class SoftmaxLoss(NamedTuple):
    """The softmax (multinomial) loss, with a weight for each class."""

    class_weights: Vector


class Objective(NamedTuple):
    """A loss together with the L2 and L1 penalty on each weight."""

    loss: LogLoss | SoftmaxLoss
    l2: Vector  # (weights,) λ/m, and 0 for an intercept
    l1: Vector

    @property
    def n_models(self) -> int:
        return len(self.loss.positive) if isinstance(self.loss, LogLoss) else 1

    @property
    def n_scores(self) -> int:
        """The number of scores in each model."""
        return 1 if isinstance(self.loss, LogLoss) else len(self.loss.class_weights)

    @property
    def family(self) -> Family:
        return LOGISTIC if isinstance(self.loss, LogLoss) else SOFTMAX

    @property
    def outcome_weights(self) -> Vector:
        """The class weight of each value of `outcomes`, for an objective of one model."""
        loss = self.loss
        if isinstance(loss, SoftmaxLoss):
            return loss.class_weights
        return np.concatenate((loss.other_weight, loss.positive_weight))

    def outcomes(self, labels: Indices) -> Indices:
        """Encode labels for an objective of one model: if binary, 1 for positive and else 0."""
        if isinstance(self.loss, SoftmaxLoss):
            return labels
        return np.asarray(labels == self.loss.positive[0]).view(np.int8)

    def only(self, model: int) -> "Objective":
        """Return the objective of one of the models."""
        if isinstance(self.loss, SoftmaxLoss):
            return self
        return self._replace(loss=LogLoss._make(each[model : model + 1] for each in self.loss))


class BatchBuffers(NamedTuple):
    """The data and scratch arrays for computing the gradient over a mini-batch."""

    objective: Objective
    blocks: Blocks
    x: Matrix  # one block, into which the batch is gathered
    labels: Indices
    counts: Vector
    work: Matrix


def objective_of(problem: Problem) -> Objective:
    """Build the objective from a problem's family, class weights and penalties."""
    weights, positive = problem.class_weights, np.array(problem.classes.positives)
    shape = len(positive) // problem.n_models, 1 + len(problem.terms)
    scale = np.full(shape, 1 / problem.train.n_cases)
    scale[:, 0] = 0  # the intercept is not penalised
    l2, l1 = problem.l2 * scale.ravel(), problem.l1 * scale.ravel()
    if problem.family.is_joint:
        return Objective(SoftmaxLoss(weights[0]), l2, l1)
    models = np.arange(problem.n_models)
    loss = LogLoss(positive, weights[models, positive], weights[models, positive - 1])
    return Objective(loss, l2, l1)
