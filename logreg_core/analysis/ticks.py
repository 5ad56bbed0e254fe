"""Round places along an axis, plainly written."""

import math

import numpy as np

from logreg_core.messages import short_number

Ticks = list[tuple[float, str]]


def round_up(value: float) -> float:
    """The next of 1, 2, 5, 10, 20… at or above a positive value."""
    decade = 10.0 ** math.floor(math.log10(value))
    return next(step * decade for step in (1, 2, 5, 10) if step * decade >= value * (1 - 1e-9))


def even_ticks(low: float, high: float, most: float) -> Ticks:
    step = round_up((high - low) / max(most, 2))
    places = [n * step for n in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    if step >= 1e6:
        brief = (np.format_float_scientific(each, 9, trim="-", exp_digits=1) for each in places)
        return [
            (at, text.replace("+", "") if at else "0")
            for at, text in zip(places, brief, strict=True)
        ]
    if decimals > 4:
        return [(place, short_number(place)) for place in places]
    grouping = "," if step >= 1000 else ""
    return [(place, f"{place:{grouping}.{decimals}f}".replace("-", "−")) for place in places]
