"""Newton's method: θ' = θ − α·H⁻¹∇J, with the step halved for as long as it raises the cost."""

from typing import NamedTuple, Self

import numpy as np

from logreg_core.arrays import Matrix, NamedArrays, Vector
from logreg_core.settings import Settings
from logreg_core.training.bowl import Bowl
from logreg_core.training.collinearity import row_space_projection
from logreg_core.training.curvature import hessian
from logreg_core.training.meter import Meter

_ROUNDING = 1e-13


class Newton(NamedTuple):
    meter: Meter
    projection: Matrix | None  # of each step, where collinear terms leave H singular

    @classmethod
    def start(cls, meter: Meter, settings: Settings) -> Self:
        return cls(meter, row_space_projection(meter.objective, meter.rows))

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
        with Meter(self.meter.objective.only(model), self.meter.rows) as meter:
            cost, _ = meter.cost_and_gradient(theta)
            move = alpha * Bowl(hessian(meter, theta)).newton_step(gradient)
            move *= cost > 0  # on separable rows it reaches 0, and there is nothing left to gain
            if self.projection is not None:  # or else rounding would move the weights for ever
                move = (move.reshape(-1, len(self.projection)) @ self.projection).ravel()
            if (scores := meter.objective.scores) > 1:
                # Adding the same to every class's weight changes only the penalty, so that part of
                # the step is known exactly. Left to H, it would be mostly rounding.
                by_class = move.reshape(scores, -1)
                is_penalised = meter.objective.l2[: by_class.shape[1]] > 0
                shared = theta.reshape(scores, -1).mean(axis=0) * is_penalised
                by_class -= by_class.mean(axis=0) + alpha * shared
            highest = cost + _ROUNDING
            while np.isfinite(move).all() and meter.cost_and_gradient(theta + move)[0] > highest:
                move /= 2
        proposed[:] = theta + move
