"""The interface of an optimizer, and the functions that optimizers share.

No optimizer imports Numba, so the window can list them before that has loaded.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from logreg_core.arrays import Indices, Matrix, NamedArrays, Vector


class CostFunction(Protocol):
    """The cost on the training rows, as an optimizer sees it."""

    @property
    def shape(self) -> tuple[int, int]:
        """The number of models (one for each class in one-vs-rest), and of weights in each."""

    @property
    def n_rows(self) -> int:
        """The number of training rows, m."""

    @property
    def projection(self) -> Matrix | None:
        """The projection onto the minimum-norm step, or None if no terms are collinear."""

    def batch_buffers(self) -> Any:
        """The training rows and scratch arrays, to pass to `batch_gradient`."""

    def value(self, model: int, theta: Vector) -> float:
        """J(θ) for one model."""

    def newton_direction(self, model: int, theta: Vector, gradient: Vector) -> Vector:
        """−H⁻¹∇J for one model."""


class Stepper(Protocol):
    """An optimizer's state during a run. It must be a NamedTuple of arrays and numbers."""

    def saved_arrays(self) -> NamedArrays:
        """The arrays that `step` changes, by the names that checkpoints and files use."""

    def step(
        self, model: int, theta: Vector, gradient: Vector, alpha: float, l1: Vector, out: Vector
    ) -> None:
        """Write one model's next θ to `out`. `l1` holds each weight's λ₁/m.

        Numba compiles this, so it loops over the weights and creates no arrays.
        """


@dataclass(frozen=True)
class Optimizer:
    """An optimizer's names, its compiled and NumPy forms, and the traits that other code uses."""

    name: str  # in options and saved files
    label: str  # on screen
    formula: str  # for the new θ, in the "This step" view
    # From the batch size and `safe`, the α up to which plain descent always lowers the cost.
    default_alpha: Callable[[float, int], float]
    start: Callable[[CostFunction, int, int], Stepper]  # from the cost, batch size and seed
    stepper: type[Stepper]  # the class of the state that `start` returns
    numpy_form: Callable[..., Any]  # in textbook/optimizers.py
    numpy_arguments: Callable[[Any], dict[str, Any]] = lambda stepper: {}  # any beyond the usual
    is_monotone: bool = False  # every step lowers the cost while α is below `safe`
    overshoots: bool = False  # at the default α the cost may rise at first, but then settles
    uses_batches: bool = False  # so the cost never stops fluctuating
    uses_hessian: bool = False  # so it needs a smooth cost and few weights, and is not compiled


def soft_threshold(weight: float, amount: float) -> float:
    """Return sign(weight)·max(|weight| − amount, 0), the L1 step that makes weights exactly 0."""
    if weight > amount:
        return weight - amount
    return weight + amount if weight < -amount else weight - weight  # NaN stays NaN


def batch_gradient(
    buffers: Any, model: int, order: Indices, first: int, last: int, theta: Vector, out: Vector
) -> None:
    """Write ∇J over the rows `order[first:last]`, wrapping round its end, to `out`.

    Only compiled code can call this. Numba takes its body from training/kernels/loss.py.
    """
    raise NotImplementedError
