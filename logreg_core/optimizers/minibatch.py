"""Mini-batch descent. One step is an epoch: an update for each batch of the shuffled rows."""

from typing import Any, NamedTuple

import numpy as np

from logreg_core.arrays import Indices, NamedArrays, Vector
from logreg_core.optimizers.base import CostFunction, Optimizer, batch_gradient, soft_threshold
from logreg_core.textbook import optimizers as textbook

_MAX_SHUFFLES, _MAX_SHUFFLED_ROWS = 256, 2_000_000
_SHIFT = 7919  # a shuffle that is used again starts this many rows further on


class MiniBatch(NamedTuple):
    """Mini-batch descent's state: the shuffles of the rows, and each model's number of epochs."""

    shuffles: Indices  # (shuffles, m), used in turn
    batches: int  # in an epoch
    epochs: Indices  # (models,)
    buffers: Any
    gradient: Vector  # of the current batch

    def saved_arrays(self) -> NamedArrays:
        return {"epochs": self.epochs}

    def step(
        self, model: int, theta: Vector, gradient: Vector, alpha: float, l1: Vector, out: Vector
    ) -> None:
        turn, which = divmod(self.epochs[model], len(self.shuffles))
        order, start, m = self.shuffles[which], turn * _SHIFT, self.shuffles.shape[1]
        self.epochs[model] += 1
        for n in range(len(theta)):
            out[n] = theta[n]
        for batch in range(self.batches):
            # Batches differ by one row at most: a tiny last one would make each epoch jump.
            first, last = start + m * batch // self.batches, start + m * (batch + 1) // self.batches
            batch_gradient(self.buffers, model, order, first, last, out, self.gradient)
            for n in range(len(theta)):
                out[n] = soft_threshold(out[n] - alpha * self.gradient[n], alpha * l1[n])


def count_batches(m: int, batch_size: int) -> int:
    """The number of updates in an epoch over m rows."""
    return -(-m // batch_size)


def batches_in_epoch(m: int, batch_size: int, seed: int, epoch: int, most: int) -> list[Indices]:
    """The rows of the first `most` batches that `MiniBatch.step` takes in an epoch."""
    shuffles, batches = _shuffles(m, seed), count_batches(m, batch_size)
    turn, which = divmod(epoch, len(shuffles))
    order = np.roll(shuffles[which], -turn * _SHIFT)
    return [order[m * n // batches : m * (n + 1) // batches] for n in range(min(batches, most))]


def _shuffles(m: int, seed: int) -> Indices:
    shuffles = np.tile(np.arange(m), (min(_MAX_SHUFFLES, 1 + _MAX_SHUFFLED_ROWS // m), 1))
    return np.random.default_rng([seed, 1]).permuted(shuffles, axis=1, out=shuffles)


def _start(cost: CostFunction, batch_size: int, seed: int) -> MiniBatch:
    m, (models, weights) = cost.n_rows, cost.shape
    shuffles, batches, epochs = (
        _shuffles(m, seed),
        count_batches(m, batch_size),
        np.zeros(models, int),
    )
    return MiniBatch(shuffles, batches, epochs, cost.batch_buffers(), np.zeros(weights))


OPTIMIZER = Optimizer(
    name="minibatch",
    label="Mini-batch",
    formula="θ after one update for each batch of shuffled rows, by that batch's own gradient",
    # A smaller batch is noisier, and needs shorter steps.
    default_alpha=lambda safe, batch_size: min(0.1, safe / 4) * min(1.0, batch_size / 32),
    start=_start,
    stepper=MiniBatch,
    numpy_form=textbook.minibatch,
    numpy_arguments=lambda s: {"shuffles": s.shuffles, "batches": s.batches, "shift": _SHIFT},
    uses_batches=True,
)
