"""The exponential and the matrix products of one block, written so that they vectorise."""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.blocks import BLOCK
from logreg_core.optimizers.base import soft_threshold
from logreg_core.training.kernels.compiling import allow_in_kernels, compiled

_LOG2_E = 1 / math.log(2)
# ln 2 in two parts, the first with enough trailing zero bits that k times it is exact.
_LN2_HIGH = float.fromhex("0x1.62e42fee00000p-1")
_LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
# Adding this rounds to a whole number, and leaves that number in the low bits of the float.
_ROUNDER = 1.5 * 2.0**52
_SERIES = tuple(1 / math.factorial(power) for power in range(13))
# e⁻⁶⁰⁰ is 1e-261. Calling it 0 keeps clear of subnormal numbers, which are very slow.
_UNDERFLOW = 600.0

_CELLS_PER_CACHE_LINE = 8

allow_in_kernels(soft_threshold)


@compiled("contract", helper=True)
def exp_of_minus(x: float) -> float:
    """Return e⁻ˣ for x ≥ 0, as 2ᵏ·eʳ with k whole and eʳ from its Taylor series, |r| ≤ ln(2)/2."""
    rounded = _ROUNDER - x * _LOG2_E
    k = rounded - _ROUNDER
    r = -x - k * _LN2_HIGH - k * _LN2_LOW
    c, r2 = _SERIES, r * r
    even = c[2] + r2 * (c[4] + r2 * (c[6] + r2 * (c[8] + r2 * (c[10] + r2 * c[12]))))
    odd = c[3] + r2 * (c[5] + r2 * (c[7] + r2 * (c[9] + r2 * c[11])))
    series = 1.0 + (r + r2 * (even + r * odd))
    two_to_k = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return series * two_to_k if x < _UNDERFLOW else 0.0


def _prefetch(_typing: Any, array: Any, cell: Any) -> Any:
    """Start to fetch `array.flat[cell]` into the cache. Past the array's end it does nothing."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address, word = builder.gep(data, [arguments[1]]), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(hint, [address, word(0), word(2), word(1)])  # to read, into L2, as data

    return types.void(array, types.intp), generate


prefetch = cast(Callable[[Matrix, int], None], intrinsic(_prefetch))


@compiled("contract", helper=True)
def block_scores(x: Matrix, theta: Vector, scores: int, z: Matrix) -> None:
    """Write z = Xθ for one block to the first `scores` rows of `z`.

    `x` is (terms, BLOCK), and `theta` holds each score's weights, end to end.
    """
    terms = len(x)
    for k in range(scores):
        for row in range(BLOCK):
            z[k, row] = theta[k * terms]
    unrolled = 1 + (terms - 1) // 4 * 4
    for term in range(1, unrolled, 4):  # four terms at a time, to read and write z less often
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
    for term in range(unrolled, terms):
        for k in range(scores):
            weight = theta[k * terms + term]
            for row in range(BLOCK):
                z[k, row] += weight * x[term, row]


@compiled("contract", "reassoc", helper=True)
def four_dots(rows: Matrix, first: int, vector: Vector) -> tuple[float, float, float, float]:
    """Return the dot product of `vector` with each of `rows[first : first + 4]`."""
    a = b = c = d = 0.0
    for n in range(BLOCK):
        value = vector[n]
        a, b = a + rows[first, n] * value, b + rows[first + 1, n] * value
        c, d = c + rows[first + 2, n] * value, d + rows[first + 3, n] * value
    return a, b, c, d


@compiled("contract", "reassoc", helper=True)
def add_block_gradient(x: Matrix, error: Vector, scale: float, gradient: Vector) -> None:
    """Add scale·Xᵀ·error for one block to `gradient`."""
    for term in range(len(x)):
        _prefetch_next_block(x, term)
        total = 0.0
        for row in range(BLOCK):
            total += x[term, row] * error[row]
        gradient[term] += total * scale


@compiled("contract", "reassoc", helper=True)
def add_block_gradients(x: Matrix, errors: Matrix, scores: int, gradient: Vector) -> None:
    """Add Xᵀ·errors[k] for each score k to `gradient`, end to end.

    Scores are taken four at a time, so `errors` needs three spare rows.
    """
    for term in range(len(x)):
        _prefetch_next_block(x, term)
        for first in range(0, scores, 4):
            totals = four_dots(errors, first, x[term])
            for n in range(4):
                if first + n < scores:
                    gradient[(first + n) * len(x) + term] += totals[n]


@compiled(helper=True)
def _prefetch_next_block(x: Matrix, term: int) -> None:
    """Prefetch this term of the next block, so that reading memory overlaps the arithmetic."""
    for cell in range(0, BLOCK, _CELLS_PER_CACHE_LINE):
        prefetch(x, x.size + term * BLOCK + cell)
