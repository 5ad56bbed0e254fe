"""The model matrix, laid out for the compiled kernel.

Rows come in blocks of BLOCK, stored term by term. A block stays in the processor's cache while
its scores, cost and gradient are worked out, and every inner loop has the same fixed length.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Indices, Matrix, Vector

BLOCK = 128
PADDING = -1  # the label of the unused places in the last block
_BLOCKS_PER_PART = 128


class Blocks(NamedTuple):
    """The model matrix X and its labels, stored in blocks of BLOCK rows."""

    x: NDArray[np.float64]  # (blocks, terms, BLOCK); term 0 is the column of ones
    labels: NDArray[np.int8]  # (blocks, BLOCK); PADDING after the last row, where x is 0
    n_rows: int


def aligned_zeros(*shape: int) -> NDArray[np.float64]:
    """Return zeros that start on a cache line, which makes the kernel a third faster."""
    size = math.prod(shape)
    buffer = np.zeros(size + 8)
    start = -buffer.ctypes.data % 64 // 8
    return buffer[start : start + size].reshape(shape)


def blocks_for(labels: Indices, terms: int) -> Blocks:
    """Allocate blocks with their labels and column of ones in place, and the other terms zero."""
    count = -(-len(labels) // BLOCK)
    x = aligned_zeros(count, terms, BLOCK)
    blocks = Blocks(x, np.full((count, BLOCK), PADDING, np.int8), len(labels))
    blocks.labels.reshape(-1)[: len(labels)] = labels
    blocks.x[:, 0] = blocks.labels != PADDING
    return blocks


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
    return Blocks(x, labels, int(np.count_nonzero(labels != PADDING)))


def rows_of(blocks: Blocks, rows: Indices) -> Matrix:
    """Return the given rows of X, as (rows, terms)."""
    return blocks.x[rows // BLOCK, :, rows % BLOCK]


def scores_in_parts(blocks: Blocks, theta: Matrix) -> Iterator[Matrix]:
    """Yield z = Xθ in parts of consecutive rows. θ is (scores, terms), a part (scores, rows)."""
    for first in range(0, len(blocks.x), _BLOCKS_PER_PART):
        scores = theta @ blocks.x[first : first + _BLOCKS_PER_PART]
        yield scores.transpose(1, 0, 2).reshape(len(theta), -1)[:, : blocks.n_rows - first * BLOCK]


def second_moments(blocks: Blocks, class_weights: Vector | None = None) -> Matrix:
    """Return XᵀWX/m, (terms, terms), where W holds the weight of each row's class."""
    terms = blocks.x.shape[1]
    total = np.zeros((terms, terms))
    for first in range(0, len(blocks.x), _BLOCKS_PER_PART):
        span = slice(first, first + _BLOCKS_PER_PART)
        part = blocks.x[span].transpose(1, 0, 2).reshape(terms, -1)
        if class_weights is not None:
            part = part * np.sqrt(class_weights)[blocks.labels[span].ravel()]
        total += part @ part.T
    return total / max(blocks.n_rows, 1)
