"""Gradient descent: θ' = θ − α·∇J."""

from typing import NamedTuple, Self

from logreg_core.arrays import NamedArrays, Vector
from logreg_core.settings import Settings
from logreg_core.training.compiling import compiled
from logreg_core.training.meter import LossEvaluator


class GradientDescent(NamedTuple):
    nothing_to_remember: bool = True

    @classmethod
    def start(cls, evaluator: LossEvaluator, settings: Settings) -> Self:
        return cls()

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
        descend_by(theta, gradient, alpha, l1, proposed)


@compiled(helper=True)
def descend_by(theta: Vector, gradient: Vector, alpha: float, l1: Vector, proposed: Vector) -> None:
    for n in range(len(theta)):
        proposed[n] = soft_threshold(theta[n] - alpha * gradient[n], alpha * l1[n])


@compiled(helper=True)
def soft_threshold(weight: float, by: float) -> float:
    """Towards 0, and no further. This is how the L1 penalty acts, and why it gives exact zeros."""
    return weight - by if weight > by else weight + by if weight < -by else weight - weight
