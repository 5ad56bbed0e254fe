"""Newton's method: θ' = θ − α·H⁻¹∇J, with the step halved for as long as it raises the cost."""

from typing import NamedTuple, Self

import numpy as np

from logreg_core.arrays import Memory, Vector
from logreg_core.settings import Settings
from logreg_core.training.bowl import Bowl
from logreg_core.training.curvature import hessian
from logreg_core.training.meter import Meter

_ROUNDING = 1e-13


class Newton(NamedTuple):
    meter: Meter

    @classmethod
    def start(cls, meter: Meter, settings: Settings) -> Self:
        return cls(meter)

    def memory(self) -> Memory:
        return ()

    def step(
        self,
        model: int,
        theta: Vector,
        gradient: Vector,
        alpha: float,
        l1: Vector,
        proposed: Vector,
    ) -> None:
        with Meter(self.meter.objective.only(model), self.meter.rows) as meter:
            cost, _ = meter.cost_and_gradient(theta)
            move = alpha * Bowl(hessian(meter, theta)).newton_step(gradient)
            move *= cost > 0  # on separable rows it reaches 0, and there is nothing left to gain
            if (scores := meter.objective.scores) > 1:
                # Adding the same to every class's weight changes nothing, so rounding would drift.
                by_class = move.reshape(scores, -1)
                by_class -= by_class.mean(axis=0) * (meter.objective.l2[: by_class.shape[1]] == 0)
            highest = cost + _ROUNDING
            while np.isfinite(move).all() and meter.cost_and_gradient(theta + move)[0] > highest:
                move /= 2
        proposed[:] = theta + move
