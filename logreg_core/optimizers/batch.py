"""Gradient descent on all the rows: θ ← θ − α·∇J."""

from typing import NamedTuple

from logreg_core.arrays import NamedArrays, Vector
from logreg_core.optimizers.base import Optimizer, soft_threshold
from logreg_core.textbook import optimizers as textbook


class GradientDescent(NamedTuple):
    """Gradient descent, which has no state."""

    unused: bool = True

    def saved_arrays(self) -> NamedArrays:
        return {}

    def step(
        self, model: int, theta: Vector, gradient: Vector, alpha: float, l1: Vector, out: Vector
    ) -> None:
        for n in range(len(theta)):
            out[n] = soft_threshold(theta[n] - alpha * gradient[n], alpha * l1[n])


OPTIMIZER = Optimizer(
    name="gd",
    label="Gradient descent",
    formula="θ − α·gradient",
    default_alpha=lambda safe, batch_size: min(1.0, safe),
    start=lambda cost, batch_size, seed: GradientDescent(),
    stepper=GradientDescent,
    numpy_form=textbook.batch,
    is_monotone=True,
)
