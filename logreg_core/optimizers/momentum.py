"""Momentum: θ ← θ − α·∇J + 0.9·(the step before)."""

from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Matrix, NamedArrays, Vector
from logreg_core.optimizers.base import Optimizer, soft_threshold
from logreg_core.textbook import optimizers as textbook

_BETA = 0.9


class Momentum(NamedTuple):
    """Momentum's state: each model's velocity, which is its last step."""

    velocity: Matrix  # (models, weights)

    def saved_arrays(self) -> NamedArrays:
        return {"velocity": self.velocity}

    def step(
        self, model: int, theta: Vector, gradient: Vector, alpha: float, l1: Vector, out: Vector
    ) -> None:
        velocity = self.velocity[model]
        for n in range(len(theta)):
            new = theta[n] - alpha * gradient[n] + _BETA * velocity[n]
            out[n] = soft_threshold(new, alpha * l1[n])
            velocity[n] = out[n] - theta[n]


OPTIMIZER = Optimizer(
    name="momentum",
    label="Momentum",
    formula="θ − α·gradient + 0.9·(the step before)",
    default_alpha=lambda safe, batch_size: min(0.3, safe / 2),
    start=lambda cost, batch_size, seed: Momentum(np.zeros(cost.shape)),
    stepper=Momentum,
    numpy_form=textbook.momentum,
    overshoots=True,
)
