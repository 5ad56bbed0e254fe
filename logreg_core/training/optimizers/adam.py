"""Adam: θ' = θ − α·m̂/(√v̂ + 10⁻⁸), where m and v are running means of ∇J and of its square."""

import math
from typing import NamedTuple, Self

import numpy as np

from logreg_core.arrays import Matrix, NamedArrays, Vector
from logreg_core.settings import Settings
from logreg_core.training.meter import LossEvaluator
from logreg_core.training.optimizers.plain import soft_threshold

MEAN_KEPT, SQUARE_KEPT = 0.9, 0.999


class Adam(NamedTuple):
    mean: Matrix  # (models, weights)
    square: Matrix
    taken: Vector  # (models,)

    @classmethod
    def start(cls, evaluator: LossEvaluator, settings: Settings) -> Self:
        return cls(
            np.zeros(evaluator.shape), np.zeros(evaluator.shape), np.zeros(evaluator.shape[0])
        )

    def memory(self) -> NamedArrays:
        return {"first_moment": self.mean, "second_moment": self.square, "updates": self.taken}

    def step(
        self,
        model: int,
        theta: Vector,
        gradient: Vector,
        alpha: float,
        l1: Vector,
        proposed: Vector,
    ) -> None:
        mean, square = self.mean[model], self.square[model]
        self.taken[model] += 1
        # Both means start at 0, and the hats undo the pull of that.
        mean_hat = 1 / (1 - MEAN_KEPT ** self.taken[model])
        square_hat = 1 / (1 - SQUARE_KEPT ** self.taken[model])
        for n in range(len(theta)):
            mean[n] = MEAN_KEPT * mean[n] + (1 - MEAN_KEPT) * gradient[n]
            square[n] = SQUARE_KEPT * square[n] + (1 - SQUARE_KEPT) * gradient[n] ** 2
            rate = alpha / (math.sqrt(square[n] * square_hat) + 1e-8)
            # L1 shrinks at each weight's own rate. At α, the run would settle beside the optimum.
            proposed[n] = soft_threshold(theta[n] - rate * mean[n] * mean_hat, rate * l1[n])
