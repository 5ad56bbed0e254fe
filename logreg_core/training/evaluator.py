"""The cost, its gradient and its Hessian on a set of rows, on several threads where that pays."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise
from typing import Self

import numpy as np

from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.blocks import BLOCK, Blocks, aligned_zeros
from logreg_core.training import kernels
from logreg_core.training.objective import SPARE_ROWS, LogLoss, Objective, PerRow

_CORES = os.cpu_count() or 1
_WORK_PER_THREAD = 1_000_000
_BLOCKS_PER_CHUNK, _MIN_CHUNKS = 32, 8
_GRAM_PARTS = 8  # fixed, so that the sum does not depend on the number of threads


def effort_per_block(objective: Objective, blocks: Blocks) -> int:
    """Estimate the work of one block in cells of X, counting an exponential as ten cells."""
    return int(BLOCK * (blocks.x.shape[1] + 10) * objective.n_models * objective.n_scores)


class LossEvaluator:
    """Computes an objective's cost and gradient on a set of rows.

    It uses a thread pool inside a `with` block, and only the caller's thread outside one.
    """

    def __init__(self, objective: Objective, blocks: Blocks, threads: int | None = None) -> None:
        self.objective, self.blocks = objective, blocks
        models, count = objective.n_models, len(blocks.x)
        self.effort = count * effort_per_block(objective, blocks)
        useful_threads = 1 + self.effort // _WORK_PER_THREAD
        # Even a few rows are worth splitting into chunks if they have many terms.
        min_chunks = min(count, _MIN_CHUNKS) if useful_threads > 2 else 1
        chunks = max(-(-count // _BLOCKS_PER_CHUNK), min_chunks)
        self.threads = max(1, min(threads or _CORES, chunks, useful_threads))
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
        own, *rest = pairwise(count * n // self.threads for n in range(self.threads + 1))
        others = [self._pool.submit(task, *span, n) for n, span in enumerate(rest, start=1)]
        task(*own, 0)
        for other in others:
            other.result()

    def accumulate(self, theta: Matrix, active: Mask) -> None:
        """Fill `sums` with each chunk's loss and gradient at θ, for the active models."""

        def task(first: int, last: int, thread: int) -> None:
            sums, work = self.sums, self.work[thread]
            kernels.accumulate(self.objective, self.blocks, theta, active, sums, first, last, work)

        self.parallel_for(len(self.sums), task)

    def cost_and_gradient(self, theta: Vector) -> tuple[float, Vector]:
        """Return J(θ), and ∇J(θ) without its L1 part, for an objective of one model."""
        self.accumulate(theta[None], self._every_model)
        gradient = np.zeros(len(theta))
        return kernels.total_cost(self.objective, self.sums, 0, theta, gradient), gradient


def costs_at(objective: Objective, blocks: Blocks, thetas: Matrix) -> Vector:
    """Return one model's cost at each row of `thetas`, which is (points, weights)."""
    evaluator, costs = LossEvaluator(objective, blocks, threads=1), np.empty(len(thetas))
    active, work = np.ones(1, bool), evaluator.work[0]
    kernels.cost_at_each(objective, blocks, thetas, active, evaluator.sums, work, costs)
    return costs


def gram(evaluator: LossEvaluator, weights: PerRow) -> Matrix:
    """Return XᵀWX, (terms, terms), where W is diagonal and holds the rows' `weights`."""
    x = evaluator.blocks.x
    terms, count = x.shape[1], _GRAM_PARTS if len(x) > 4 * _GRAM_PARTS else 1
    parts = np.zeros((count, terms + 3, terms))

    def task(first: int, last: int, thread: int) -> None:
        for n in range(first, last):
            blocks = len(x) * n // count, len(x) * (n + 1) // count
            kernels.add_gram(x, weights, *blocks, parts[n], evaluator.work[thread])

    evaluator.parallel_for(count, task)
    return np.asarray(parts.sum(axis=0) if count > 1 else parts[0])[:terms]


def row_probabilities(evaluator: LossEvaluator, theta: Vector) -> PerRow:
    """Return one model's probabilities, as (outcomes, blocks, BLOCK). If binary, 1 is positive."""
    scores = theta.reshape(evaluator.objective.n_scores, -1) @ evaluator.blocks.x
    return evaluator.objective.family.probabilities(scores.transpose(1, 0, 2))


def pairwise_gram(evaluator: LossEvaluator, weights_of: Callable[[int, int], PerRow]) -> Matrix:
    """Return Σ (eₐ − e_b)(eₐ − e_b)ᵀ ⊗ Xᵀ·diag(weights_of(a, b))·X over the pairs of classes.

    The result is (weights, weights). For a binary model it is just Xᵀ·diag(weights_of(0, 1))·X.
    """
    classes, terms = evaluator.objective.n_scores, evaluator.blocks.x.shape[1]
    if classes == 1:
        return gram(evaluator, weights_of(0, 1))
    matrix = np.zeros((classes, terms, classes, terms))
    for a, b in combinations(range(classes), 2):
        pair = gram(evaluator, weights_of(a, b))
        matrix[a, :, a] += pair
        matrix[b, :, b] += pair
        matrix[a, :, b] = matrix[b, :, a] = -pair
    return matrix.reshape(classes * terms, -1)


def hessian(evaluator: LossEvaluator, theta: Vector) -> Matrix:
    """Return the Hessian of one model's cost, (weights, weights), with λ₂/m on its diagonal.

    binary:    H = Xᵀ·diag(w·h·(1 − h))·X / m
    softmax:   H = Σ over pairs of classes (eₐ − e_b)(eₐ − e_b)ᵀ ⊗ Xᵀ·diag(w·pₐ·p_b)·X / m
    """
    loss, rows = evaluator.objective.loss, evaluator.blocks
    if isinstance(loss, LogLoss):
        curvatures = np.empty(rows.labels.shape)
        kernels.set_curvatures(loss, rows, theta, curvatures)
        matrix = gram(evaluator, curvatures)
    else:
        p = row_probabilities(evaluator, theta)
        scale = loss.class_weights[rows.labels] * rows.sample_weights / rows.n_cases
        matrix = pairwise_gram(evaluator, lambda a, b: scale * p[a] * p[b])
    matrix.flat[:: len(theta) + 1] += evaluator.objective.l2
    return matrix
