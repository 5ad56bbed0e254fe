"""Newton's method: θ' = θ − α·H⁻¹∇J, with the step halved for as long as it raises the cost."""

from typing import NamedTuple, Self

import numpy as np

from logreg_core.arrays import Memory, Vector
from logreg_core.settings import Settings
from logreg_core.training.curvature import hessian, newton_step
from logreg_core.training.meter import Meter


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
            move = alpha * newton_step(hessian(meter, theta), gradient)
            move *= cost > 0  # on separable rows it reaches 0, and there is nothing left to gain
            while np.isfinite(move).all() and meter.cost_and_gradient(theta + move)[0] > cost:
                move /= 2
        proposed[:] = theta + move
