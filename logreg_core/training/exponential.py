"""e⁻ˣ in plain arithmetic. A call to the maths library would stop a loop from vectorising."""

import math

import numpy as np

from logreg_core.training.compiling import compiled

_LOG2_E = 1 / math.log(2)
# ln 2 in two parts, the first with enough trailing zero bits that k times it is exact.
_LN2_HIGH = float.fromhex("0x1.62e42fee00000p-1")
_LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
# Adding this rounds to a whole number, and leaves that number in the low bits of the float.
_ROUNDER = 1.5 * 2.0**52
_SERIES = tuple(1 / math.factorial(power) for power in range(13))
# e⁻⁶⁰⁰ is 1e-261. Calling it 0 keeps clear of subnormal numbers, which are very slow.
_VANISHES = 600.0


@compiled("contract", helper=True)
def exp_of_minus(x: float) -> float:
    """e⁻ˣ for x ≥ 0, as 2ᵏ·eʳ with k whole and |r| ≤ ln(2)/2, where a short series is exact."""
    rounded = _ROUNDER - x * _LOG2_E
    k = rounded - _ROUNDER
    r = -x - k * _LN2_HIGH - k * _LN2_LOW
    c, r2 = _SERIES, r * r
    even = c[2] + r2 * (c[4] + r2 * (c[6] + r2 * (c[8] + r2 * (c[10] + r2 * c[12]))))
    odd = c[3] + r2 * (c[5] + r2 * (c[7] + r2 * (c[9] + r2 * c[11])))
    series = 1.0 + (r + r2 * (even + r * odd))
    two_to_k = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return series * two_to_k if x < _VANISHES else 0.0
