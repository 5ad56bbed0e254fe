"""Adam: θ ← θ − α·m̂/(√v̂ + 10⁻⁸), where m and v are running means of ∇J and of its square."""

import math
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Matrix, NamedArrays, Vector
from logreg_core.optimizers.base import CostFunction, Optimizer, soft_threshold
from logreg_core.textbook import optimizers as textbook

_BETA_1, _BETA_2 = 0.9, 0.999


class Adam(NamedTuple):
    """Adam's state: each model's first and second moment estimates, and its number of updates."""

    m: Matrix  # (models, weights)
    v: Matrix
    t: Vector  # (models,)

    def saved_arrays(self) -> NamedArrays:
        return {"first_moment": self.m, "second_moment": self.v, "updates": self.t}

    def step(
        self, model: int, theta: Vector, gradient: Vector, alpha: float, l1: Vector, out: Vector
    ) -> None:
        m, v = self.m[model], self.v[model]
        self.t[model] += 1
        # Both means start at 0, which biases them towards it.
        m_correction = 1 / (1 - _BETA_1 ** self.t[model])
        v_correction = 1 / (1 - _BETA_2 ** self.t[model])
        for n in range(len(theta)):
            m[n] = _BETA_1 * m[n] + (1 - _BETA_1) * gradient[n]
            v[n] = _BETA_2 * v[n] + (1 - _BETA_2) * gradient[n] ** 2
            rate = alpha / (math.sqrt(v[n] * v_correction) + 1e-8)
            # L1 shrinks at each weight's own rate. At α, the run would settle beside the optimum.
            out[n] = soft_threshold(theta[n] - rate * m[n] * m_correction, rate * l1[n])


def _start(cost: CostFunction, batch_size: int, seed: int) -> Adam:
    return Adam(np.zeros(cost.shape), np.zeros(cost.shape), np.zeros(cost.shape[0]))


OPTIMIZER = Optimizer(
    name="adam",
    label="Adam",
    formula="θ − α·(running mean of the gradient)/√(running mean of its square)",
    # Adam moves each weight by about α, however large its term is.
    default_alpha=lambda safe, batch_size: min(0.05, math.sqrt(safe) / 10),
    start=_start,
    stepper=Adam,
    numpy_form=textbook.adam,
    overshoots=True,
)
