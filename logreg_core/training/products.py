"""The two matrix products of a step, for one block. Taking rows four at a time saves loads."""

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.blocks import BLOCK
from logreg_core.training.compiling import compiled
from logreg_core.training.prefetch import prefetch

_CELLS_PER_CACHE_LINE = 8


@compiled("contract", helper=True)
def block_scores(x: Matrix, theta: Vector, scores: int, z: Matrix) -> None:
    """z = Xθ, in the first rows of `z`. `theta` holds each score's weights, end to end."""
    terms = len(x)
    for k in range(scores):
        for row in range(BLOCK):
            z[k, row] = theta[k * terms]
    fours = 1 + (terms - 1) // 4 * 4
    for term in range(1, fours, 4):
        for k in range(scores):
            at = k * terms + term
            a, b, c, d = theta[at], theta[at + 1], theta[at + 2], theta[at + 3]
            for row in range(BLOCK):
                z[k, row] += (
                    a * x[term, row]
                    + b * x[term + 1, row]
                    + c * x[term + 2, row]
                    + d * x[term + 3, row]
                )
    for term in range(fours, terms):
        for k in range(scores):
            weight = theta[k * terms + term]
            for row in range(BLOCK):
                z[k, row] += weight * x[term, row]


@compiled("contract", "reassoc", helper=True)
def four_dots(rows: Matrix, first: int, vector: Vector) -> tuple[float, float, float, float]:
    """Four of `rows`, from the `first`, each times `vector`."""
    a = b = c = d = 0.0
    for n in range(BLOCK):
        value = vector[n]
        a, b = a + rows[first, n] * value, b + rows[first + 1, n] * value
        c, d = c + rows[first + 2, n] * value, d + rows[first + 3, n] * value
    return a, b, c, d


@compiled("contract", "reassoc", helper=True)
def add_block_gradient(x: Matrix, error: Vector, share: float, gradient: Vector) -> None:
    """Add one block's part of Xᵀ·error/m."""
    for term in range(len(x)):
        fetch_ahead(x, term)
        total = 0.0
        for row in range(BLOCK):
            total += x[term, row] * error[row]
        gradient[term] += total * share


@compiled("contract", "reassoc", helper=True)
def add_block_gradients(x: Matrix, errors: Matrix, scores: int, gradient: Vector) -> None:
    """Add Xᵀ·errors for each score, end to end. `errors` has three rows to spare."""
    for term in range(len(x)):
        fetch_ahead(x, term)
        for first in range(0, scores, 4):
            totals = four_dots(errors, first, x[term])
            for n in range(4):
                if first + n < scores:
                    gradient[(first + n) * len(x) + term] += totals[n]


@compiled(helper=True)
def fetch_ahead(x: Matrix, term: int) -> None:
    """The next block's cells of this term. Memory would otherwise idle during the arithmetic."""
    for cell in range(0, BLOCK, _CELLS_PER_CACHE_LINE):
        prefetch(x, x.size + term * BLOCK + cell)
