"""The cost that is lowered, J = loss + λ₂/2m·Σθ² + λ₁/m·Σ|θ|, and its gradient.

A model's weights are one flat vector: one row of θ, or for softmax all its rows end to end. Rows
are measured in fixed chunks whose sums are added in order, so the result is the same bit for bit
however many threads share the chunks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.data.blocks import Blocks
from logreg_core.data.problem import Problem
from logreg_core.training.compiling import by_kind, compiled
from logreg_core.training.log_loss import LogLoss, log_loss_block
from logreg_core.training.softmax import SoftmaxLoss, softmax_block

Sums = NDArray[np.float64]  # (chunks, models, weights + 1): a part of ∇J, then of J


add_block = by_kind({LogLoss: log_loss_block, SoftmaxLoss: softmax_block})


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


def objective_of(problem: Problem) -> Objective:
    weights, positive = problem.class_weights, np.array(problem.classes.positives)
    per_row = np.full(
        (len(positive) // problem.n_models, 1 + len(problem.terms)), 1 / problem.train.n_rows
    )
    per_row[:, 0] = 0
    l2, l1 = problem.l2 * per_row.ravel(), problem.l1 * per_row.ravel()
    if problem.softmax:
        return Objective(SoftmaxLoss(weights[0]), l2, l1)
    models = np.arange(problem.n_models)
    return Objective(
        LogLoss(positive, weights[models, positive], weights[models, positive - 1]), l2, l1
    )


@compiled()
def accumulate(
    objective: Objective,
    rows: Blocks,
    theta: Matrix,
    wanted: Mask,
    sums: Sums,
    first: int,
    last: int,
    work: Matrix,
) -> None:
    """Fill in chunks `first` to `last` − 1 of `sums`, for the `wanted` models."""
    share, per_chunk = 1.0 / rows.n_rows, (len(rows.x) + len(sums) - 1) // len(sums)
    for chunk in range(first, last):
        for model in range(len(theta)):
            for n in range(sums.shape[2]):
                sums[chunk, model, n] = 0.0
        for block in range(chunk * per_chunk, min((chunk + 1) * per_chunk, len(rows.x))):
            x, labels = rows.x[block], rows.labels[block]
            for model in range(len(theta)):
                if wanted[model]:
                    own = sums[chunk, model]
                    cost = add_block(
                        objective.loss, model, x, labels, theta[model], share, own, work
                    )
                    own[-1] += cost


@compiled()
def total_cost(
    objective: Objective, sums: Sums, model: int, theta: Vector, gradient: Vector
) -> float:
    """J from measured sums. `gradient` becomes ∇J, without the L1 part."""
    cost = 0.0
    for n in range(len(theta)):
        slope = objective.l2[n] * theta[n]
        cost += slope * theta[n] / 2 + objective.l1[n] * abs(theta[n])
        for chunk in range(len(sums)):
            slope += sums[chunk, model, n]
        gradient[n] = slope
    for chunk in range(len(sums)):
        cost += sums[chunk, model, len(theta)]
    return cost
