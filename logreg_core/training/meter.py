"""Measures an objective on a set of rows, on several threads where that pays."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Self

import numpy as np

from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.blocks import BLOCK, Blocks, aligned_zeros
from logreg_core.training.objective import Objective, accumulate, total_cost
from logreg_core.training.softmax import SPARE_ROWS

_CORES = os.cpu_count() or 1
_WORK_PER_THREAD = 1_000_000
_BLOCKS_PER_CHUNK, _FEWEST_CHUNKS = 32, 8


def effort_per_block(objective: Objective, blocks: Blocks) -> int:
    """Counted in cells of X, with the exponential of a row worth about ten of them."""
    return int(BLOCK * (blocks.x.shape[1] + 10) * objective.n_models * objective.n_scores)


class LossEvaluator:
    """Inside a `with` block it uses its threads, and outside only the caller's."""

    def __init__(self, objective: Objective, blocks: Blocks, threads: int | None = None) -> None:
        self.objective, self.blocks = objective, blocks
        models, count = objective.n_models, len(blocks.x)
        self.effort = count * effort_per_block(objective, blocks)
        worthwhile = 1 + self.effort // _WORK_PER_THREAD
        # Few rows can be much work, if they are wide, so those too make several chunks.
        chunks = max(
            -(-count // _BLOCKS_PER_CHUNK), min(count, _FEWEST_CHUNKS) if worthwhile > 2 else 1
        )
        self.threads = max(1, min(threads or _CORES, chunks, worthwhile))
        self.shape = models, len(objective.l2)  # of the weights
        self.sums = np.zeros((chunks, models, len(objective.l2) + 1))
        self.work = aligned_zeros(self.threads, objective.n_scores + SPARE_ROWS, BLOCK)
        self._every_model = np.ones(models, bool)
        self._pool: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        if self.threads > 1:
            self._pool = ThreadPoolExecutor(self.threads - 1)
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    def parallel_for(self, count: int, task: Callable[[int, int, int], None]) -> None:
        """Call `task(first, last, thread)` on ranges that together cover `count` items."""
        if self._pool is None:
            task(0, count, 0)
            return
        mine, *rest = pairwise(count * n // self.threads for n in range(self.threads + 1))
        others = [self._pool.submit(task, *share, n) for n, share in enumerate(rest, start=1)]
        task(*mine, 0)
        for other in others:
            other.result()

    def accumulate(self, theta: Matrix, wanted: Mask) -> None:
        def task(first: int, last: int, thread: int) -> None:
            accumulate(
                self.objective,
                self.blocks,
                theta,
                wanted,
                self.sums,
                first,
                last,
                self.work[thread],
            )

        self.parallel_for(len(self.sums), task)

    def cost_and_gradient(self, theta: Vector) -> tuple[float, Vector]:
        """For an objective of one model."""
        self.accumulate(theta[None], self._every_model)
        gradient = np.zeros(len(theta))
        return total_cost(self.objective, self.sums, 0, theta, gradient), gradient
