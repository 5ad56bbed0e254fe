"""The model matrix, laid out for the compiled kernel.

Rows come in blocks of BLOCK, stored term by term. A block stays in the processor's cache while
its scores, cost and gradient are worked out, and every inner loop has the same fixed length.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Cases, Indices, Matrix, Vector

BLOCK = 128
PADDING = -1  # the label of the unused places in the last block
_BLOCKS_PER_PART = 128


class Blocks(NamedTuple):
    """The model matrix X and its labels, stored in blocks of BLOCK rows."""

    x: NDArray[np.float64]  # (blocks, terms, BLOCK); term 0 is the column of ones
    labels: NDArray[np.int8]  # (blocks, BLOCK); PADDING after the last row, where x is 0
    counts: NDArray[np.float64]  # (blocks, BLOCK) cases in each row; (blocks, 0) if each is one
    n_rows: int
    n_cases: int  # m, by which sums over the rows are divided

    @property
    def has_counts(self) -> bool:
        return bool(self.counts.shape[1])

    @property
    def sample_weights(self) -> NDArray[Any]:
        """(blocks, BLOCK): each row's number of cases, which is 0 in the padding."""
        return self.counts if self.has_counts else self.labels != PADDING


def aligned_zeros(*shape: int) -> NDArray[np.float64]:
    """Return zeros that start on a cache line, which makes the kernel a third faster."""
    size = math.prod(shape)
    buffer = np.zeros(size + 8)
    start = -buffer.ctypes.data % 64 // 8
    return buffer[start : start + size].reshape(shape)


def blocks_for(labels: Indices, terms: int, counts: Cases | None = None) -> Blocks:
    """Allocate blocks with their labels and column of ones in place, and the other terms zero."""
    count, rows = -(-len(labels) // BLOCK), len(labels)
    blocks = Blocks(
        x=aligned_zeros(count, terms, BLOCK),
        labels=np.full((count, BLOCK), PADDING, np.int8),
        counts=np.zeros((count, 0 if counts is None else BLOCK)),
        n_rows=rows,
        n_cases=rows if counts is None else int(counts.sum()),
    )
    blocks.labels.reshape(-1)[:rows] = labels
    if counts is not None:
        blocks.counts.reshape(-1)[:rows] = counts
    blocks.x[:, 0] = blocks.labels != PADDING
    return blocks


def without_cases(blocks: Blocks, removed: Cases) -> Blocks:
    """Return the same X with some cases of each row removed. A row with none left is padding."""
    left = blocks.sample_weights.astype(float)
    left.reshape(-1)[: blocks.n_rows] -= removed
    return blocks._replace(
        labels=np.where(left > 0, blocks.labels, np.int8(PADDING)),
        counts=left if blocks.has_counts else blocks.counts,
        n_cases=blocks.n_cases - int(removed.sum()),
    )


def set_term(blocks: Blocks, term: int, values: Vector) -> None:
    """Write one column of X, given as (rows,), into the blocks."""
    full, remainder = divmod(blocks.n_rows, BLOCK)
    blocks.x[:full, term] = values[: full * BLOCK].reshape(full, BLOCK)
    if remainder:
        blocks.x[full, term, :remainder] = values[-remainder:]


def every_nth_block(blocks: Blocks, stride: int) -> Blocks:
    """Return a sample of the rows, made of every `stride`-th block."""
    if stride == 1:
        return blocks
    x = aligned_zeros(*blocks.x[::stride].shape)
    x[:], labels = blocks.x[::stride], blocks.labels[::stride].copy()
    rows = int(np.count_nonzero(labels != PADDING))
    sample = Blocks(x, labels, blocks.counts[::stride].copy(), rows, rows)
    return sample._replace(n_cases=int(sample.sample_weights.sum()))


def with_terms(blocks: Blocks, terms: Indices) -> Blocks:
    """Return the same rows with only some of the columns of X."""
    x = aligned_zeros(len(blocks.x), len(terms), BLOCK)
    return blocks._replace(x=np.take(blocks.x, terms, axis=1, out=x, mode="clip"))


def squared_lengths(blocks: Blocks, matrix: Matrix) -> Matrix:
    """Return ‖Ax‖² for each row x, as (blocks, BLOCK), where A is (any, terms)."""
    starts = range(0, len(blocks.x), _BLOCKS_PER_PART)
    parts = (matrix @ blocks.x[first : first + _BLOCKS_PER_PART] for first in starts)
    return np.concatenate([np.einsum("bar,bar->br", part, part) for part in parts])


def rows_of(blocks: Blocks, rows: Indices) -> Matrix:
    """Return the given rows of X, as (rows, terms)."""
    return blocks.x[rows // BLOCK, :, rows % BLOCK]


def scores_in_parts(blocks: Blocks, theta: Matrix) -> Iterator[Matrix]:
    """Yield z = Xθ in parts of consecutive rows. θ is (scores, terms), a part (scores, rows)."""
    for first in range(0, len(blocks.x), _BLOCKS_PER_PART):
        scores = theta @ blocks.x[first : first + _BLOCKS_PER_PART]
        yield scores.transpose(1, 0, 2).reshape(len(theta), -1)[:, : blocks.n_rows - first * BLOCK]


def second_moments(blocks: Blocks, class_weights: Vector | None = None) -> Matrix:
    """Return XᵀWX/m, (terms, terms), where W holds each row's count and class weight."""
    terms = blocks.x.shape[1]
    total = np.zeros((terms, terms))
    for first in range(0, len(blocks.x), _BLOCKS_PER_PART):
        span = slice(first, first + _BLOCKS_PER_PART)
        part = blocks.x[span].transpose(1, 0, 2).reshape(terms, -1)
        if class_weights is not None:
            part = part * np.sqrt(class_weights)[blocks.labels[span].ravel()]
        if blocks.has_counts:
            part = part * np.sqrt(blocks.counts[span].ravel())
        total += part @ part.T
    return total / max(blocks.n_cases, 1)
