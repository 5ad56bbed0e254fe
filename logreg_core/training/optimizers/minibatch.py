"""Mini-batch descent. One step is an epoch: a plain update for each batch of the shuffled rows."""

from typing import NamedTuple, Self

import numpy as np

from logreg_core.arrays import Indices, Matrix, NamedArrays, Vector
from logreg_core.data.blocks import BLOCK, PADDING, Blocks, aligned_zeros
from logreg_core.settings import Settings
from logreg_core.training.meter import LossEvaluator
from logreg_core.training.objective import Objective, add_block
from logreg_core.training.optimizers.plain import descend_by

_MOST_ORDERS, _MOST_SHUFFLED = 256, 2_000_000
SHIFT = 7919  # a shuffle that comes round again is cut at another place


def shuffles(rows: int, seed: int) -> Indices:
    orders = np.tile(np.arange(rows), (min(_MOST_ORDERS, 1 + _MOST_SHUFFLED // rows), 1))
    return np.random.default_rng([seed, 1]).permuted(orders, axis=1, out=orders)


def batches_in(rows: int, batch_size: int) -> int:
    return -(-rows // batch_size)


class MiniBatch(NamedTuple):
    objective: Objective
    rows: Blocks
    batches: int  # in an epoch
    orders: Indices  # (orders, m) shuffles, used in turn
    epochs: Indices  # (models,)
    x: Matrix  # one block, into which a batch is gathered
    labels: Indices
    slope: Vector
    work: Matrix

    @classmethod
    def start(cls, evaluator: LossEvaluator, settings: Settings) -> Self:
        rows, (models, weights) = evaluator.blocks, evaluator.shape
        orders = shuffles(rows.n_rows, settings.seed)
        block = aligned_zeros(rows.x.shape[1], BLOCK), np.zeros(BLOCK, np.int8)
        batches, epochs = batches_in(rows.n_rows, settings.batch_size), np.zeros(models, int)
        return cls(
            evaluator.objective,
            rows,
            batches,
            orders,
            epochs,
            *block,
            np.zeros(weights),
            evaluator.work[0],
        )

    def memory(self) -> NamedArrays:
        return {"epochs": self.epochs}

    def step(
        self,
        model: int,
        theta: Vector,
        gradient: Vector,
        alpha: float,
        l1: Vector,
        proposed: Vector,
    ) -> None:
        m, epoch = self.rows.n_rows, self.epochs[model]
        order = self.orders[epoch % len(self.orders)]
        start = epoch // len(self.orders) * SHIFT
        self.epochs[model] += 1
        for n in range(len(theta)):
            proposed[n] = theta[n]
        for batch in range(self.batches):
            # Batches differ by one row at most: a tiny last one would give each epoch a jolt.
            first, last = m * batch // self.batches, m * (batch + 1) // self.batches
            for n in range(len(theta)):
                self.slope[n] = self.objective.l2[n] * proposed[n]
            for at in range(first, last, BLOCK):
                for slot in range(BLOCK):
                    self.labels[slot] = PADDING
                for slot in range(min(BLOCK, last - at)):
                    block, place = divmod(order[(start + at + slot) % m], BLOCK)
                    self.labels[slot] = self.rows.labels[block, place]
                    for term in range(len(self.x)):
                        self.x[term, slot] = self.rows.x[block, term, place]
                loss, share = self.objective.loss, 1.0 / (last - first)
                add_block(loss, model, self.x, self.labels, proposed, share, self.slope, self.work)
            descend_by(proposed, self.slope, alpha, l1, proposed)
