"""Momentum: θ' = θ − α·∇J + 0.9·(the step before)."""

from typing import NamedTuple, Self

import numpy as np

from logreg_core.arrays import Matrix, NamedArrays, Vector
from logreg_core.settings import Settings
from logreg_core.training.meter import LossEvaluator
from logreg_core.training.optimizers.plain import soft_threshold

KEPT = 0.9


class Momentum(NamedTuple):
    velocity: Matrix  # (models, weights)

    @classmethod
    def start(cls, evaluator: LossEvaluator, settings: Settings) -> Self:
        return cls(np.zeros(evaluator.shape))

    def memory(self) -> NamedArrays:
        return {"velocity": self.velocity}

    def step(
        self,
        model: int,
        theta: Vector,
        gradient: Vector,
        alpha: float,
        l1: Vector,
        proposed: Vector,
    ) -> None:
        velocity = self.velocity[model]
        for n in range(len(theta)):
            proposed[n] = soft_threshold(
                theta[n] - alpha * gradient[n] + KEPT * velocity[n], alpha * l1[n]
            )
            velocity[n] = proposed[n] - theta[n]
