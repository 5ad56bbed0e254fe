"""The two axes of the cost plot. They grow in round jumps, so they rarely need redrawing."""

import math
from dataclasses import dataclass

import numpy as np

from logreg_core.analysis.plane import Span
from logreg_core.analysis.ticks import Ticks, even_ticks, round_up
from logreg_core.arrays import Vector
from logreg_core.messages import short_number

_SMALLEST_COST = 1e-16  # a cost below this is rounding error
_LARGEST_COST = 1e300


@dataclass(frozen=True)
class StepScale:
    """The log scale is log(1 + step), which has a place for step 0."""

    log: bool
    last: float

    @classmethod
    def reaching(cls, step: int, log: bool) -> "StepScale":
        reach = max(step, 10)
        return cls(log, 10.0 ** math.ceil(math.log10(reach)) if log else round_up(reach))

    @property
    def span(self) -> Span:
        return 0.0, math.log10(1 + self.last) if self.log else self.last

    def place(self, steps: Vector) -> Vector:
        return np.log10(1 + steps) if self.log else steps

    def step_at(self, place: float) -> int:
        return max(0, round(10 ** min(place, 10) - 1 if self.log else place))

    def ticks(self, most: float) -> Ticks:
        if not self.log:
            return [(at, _compact(at)) for at, _ in even_ticks(0, self.last, most)]
        decades = round(math.log10(self.last))
        stride = math.ceil(decades / max(most, 1))
        steps = [0, *(10**n for n in range(decades, 0 if decades > 3 else -1, -stride))]
        return [(math.log10(1 + step), _compact(step)) for step in steps]


@dataclass(frozen=True)
class CostScale:
    log: bool
    span: Span

    @classmethod
    def holding(cls, lowest: float, highest: float, log: bool) -> "CostScale":
        lowest, highest = (min(max(c, _SMALLEST_COST), _LARGEST_COST) for c in (lowest, highest))
        if log:
            bottom = math.floor(math.log10(lowest))
            return cls(log, (bottom, max(math.ceil(math.log10(highest)), bottom + 1)))
        step = round_up(highest / 8)
        return cls(log, (0.0, step * math.ceil(highest / step)))

    def place(self, costs: Vector) -> Vector:
        return np.log10(np.maximum(costs, _SMALLEST_COST)) if self.log else costs

    def ticks(self, most: float) -> Ticks:
        if not self.log:
            return even_ticks(*self.span, most)
        low, high = map(round, self.span)
        factors = (1, 2, 5) if 3 * (high - low) <= most else (1,)
        decades = range(high, low - 1, -math.ceil((high - low) / max(most, 1)))
        costs = [factor * 10.0**n for n in decades for factor in factors if n < high or factor == 1]
        return [(math.log10(cost), short_number(cost)) for cost in costs]


def _compact(step: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if step >= size:
            return f"{step / size:g}{suffix}"
    return f"{step:g}"
