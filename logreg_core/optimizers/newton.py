"""Newton's method: θ ← θ − α·H⁻¹∇J, with the step halved for as long as it raises the cost."""

from typing import Any, NamedTuple

import numpy as np

from logreg_core.arrays import NamedArrays, Vector
from logreg_core.optimizers.base import CostFunction, Optimizer
from logreg_core.textbook import optimizers as textbook

_COST_TOLERANCE = 1e-13  # a rise this small is rounding error


class Newton(NamedTuple):
    """Newton's method, which needs only the cost function."""

    cost: CostFunction

    def saved_arrays(self) -> NamedArrays:
        return {}

    def step(
        self, model: int, theta: Vector, gradient: Vector, alpha: float, l1: Vector, out: Vector
    ) -> None:
        before = self.cost.value(model, theta)
        step = alpha * self.cost.newton_direction(model, theta, gradient)
        step *= before > 0  # on separable rows the cost reaches 0, and nothing is left to gain
        highest = before + _COST_TOLERANCE
        while np.isfinite(step).all() and self.cost.value(model, theta + step) > highest:
            step /= 2
        out[:] = theta + step


def _numpy_arguments(newton: Newton) -> dict[str, Any]:
    return {} if newton.cost.projection is None else {"projection": newton.cost.projection}


OPTIMIZER = Optimizer(
    name="newton",
    label="Newton",
    formula="θ − α·H⁻¹·gradient, with the step halved while it raises the cost",
    default_alpha=lambda safe, batch_size: 1.0,
    start=lambda cost, batch_size, seed: Newton(cost),
    stepper=Newton,
    numpy_form=textbook.newton,
    numpy_arguments=_numpy_arguments,
    uses_hessian=True,
)
