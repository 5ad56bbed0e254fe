"""Newton's method: θ' = θ − α·H⁻¹∇J, with the step halved for as long as it raises the cost."""

from typing import NamedTuple, Self

import numpy as np

from logreg_core.arrays import Matrix, NamedArrays, Vector
from logreg_core.settings import Settings
from logreg_core.training.bowl import QuasiNewtonHessian
from logreg_core.training.collinearity import row_space_projection
from logreg_core.training.curvature import hessian
from logreg_core.training.meter import LossEvaluator

_ROUNDING = 1e-13


class Newton(NamedTuple):
    evaluator: LossEvaluator
    projection: Matrix | None  # of each step, where collinear terms leave H singular

    @classmethod
    def start(cls, evaluator: LossEvaluator, settings: Settings) -> Self:
        return cls(evaluator, row_space_projection(evaluator.objective, evaluator.blocks))

    def memory(self) -> NamedArrays:
        return {}

    def step(
        self,
        model: int,
        theta: Vector,
        gradient: Vector,
        alpha: float,
        l1: Vector,
        proposed: Vector,
    ) -> None:
        with LossEvaluator(
            self.evaluator.objective.only(model), self.evaluator.blocks
        ) as evaluator:
            cost, _ = evaluator.cost_and_gradient(theta)
            move = alpha * QuasiNewtonHessian(hessian(evaluator, theta)).newton_step(gradient)
            move *= cost > 0  # on separable rows it reaches 0, and there is nothing left to gain
            if self.projection is not None:  # or else rounding would move the weights for ever
                move = (move.reshape(-1, len(self.projection)) @ self.projection).ravel()
            if (scores := evaluator.objective.n_scores) > 1:
                # Adding the same to every class's weight changes only the penalty, so that part of
                # the step is known exactly. Left to H, it would be mostly rounding.
                by_class = move.reshape(scores, -1)
                is_penalised = evaluator.objective.l2[: by_class.shape[1]] > 0
                shared = theta.reshape(scores, -1).mean(axis=0) * is_penalised
                by_class -= by_class.mean(axis=0) + alpha * shared
            highest = cost + _ROUNDING
            while (
                np.isfinite(move).all() and evaluator.cost_and_gradient(theta + move)[0] > highest
            ):
                move /= 2
        proposed[:] = theta + move
