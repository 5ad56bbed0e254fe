"""Ticks, scales and colours of plots."""

import math
from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Indices, Vector
from logreg_core.formatting import short_number
from logreg_core.training.state import CostCurve

CLASS_COLOURS: tuple[str, ...] = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#8a7b00",
)
CLASS_COLOURS += ("#6a4cc7", "#7a4a22", "#b3124f", "#2f3e50")
REST_COLOUR = "#7b8594"
# For lines that stand for something other than a class.
SERIES_COLOURS = ("#2563eb", "#d55e00", "#0f9488", "#8e44d6", "#c2185b", "#8a7b00", "#475569")
LIGHT_COLOURS = {
    "card": "#ffffff",
    "border": "#d7dce3",
    "grid": "#eceff3",
    "text": "#1c2430",
    "muted": "#616c7c",
    "accent": "#2563eb",
    "danger": "#d21f1f",
}

Ticks = list[tuple[float, str]]
Span = tuple[float, float]

_MIN_COST = 1e-16  # a cost below this is rounding error
_MAX_COST = 1e300


def round_up(value: float) -> float:
    """Round a positive value up to 1, 2 or 5 times a power of ten."""
    decade = 10.0 ** math.floor(math.log10(value))
    return next(step * decade for step in (1, 2, 5, 10) if step * decade >= value * (1 - 1e-9))


def even_ticks(low: float, high: float, most: float) -> Ticks:
    """Return labelled ticks at round values, which cut the range into at most `most` intervals."""
    step = round_up((high - low) / max(most, 2))
    values = [n * step for n in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    if step >= 1e6:
        texts = (np.format_float_scientific(at, 9, trim="-", exp_digits=1) for at in values)
        pairs = zip(values, texts, strict=True)
        return [(at, text.replace("+", "") if at else "0") for at, text in pairs]
    if decimals > 4:
        return [(value, short_number(value)) for value in values]
    grouping = "," if step >= 1000 else ""
    return [(value, f"{value:{grouping}.{decimals}f}".replace("-", "−")) for value in values]


def log_ticks(low: float, high: float, most: float) -> Ticks:
    """Return ticks at round values on an axis whose positions are natural logarithms."""
    low, high = max(low, -690), min(high, 690)
    if high - low < math.log(4):
        ticks = even_ticks(math.exp(low), math.exp(high), most) if high > low else []
        return [(math.log(value), text) for value, text in ticks]
    first, last = math.floor(low / math.log(10)), math.ceil(high / math.log(10))
    decades = (high - low) / math.log(10)
    factors = (1, 2, 5) if 3 * decades <= most or decades < 2 else (1,)
    stride = math.ceil(decades / most)
    values = [float(f"{f}e{n}") for n in range(first, last + 1) if n % stride == 0 for f in factors]
    texts = (
        f"{each:,.0f}" if 1 <= each < 1e6 else short_number(each) if each < 1 else f"{each:.0e}"
        for each in values
    )
    ticks = [
        (math.log(value), text.replace("e+0", "e").replace("e+", "e"))
        for value, text in zip(values, texts, strict=True)
    ]
    return [tick for tick in ticks if low - 1e-9 <= tick[0] <= high + 1e-9]


@dataclass(frozen=True)
class StepScale:
    """A linear or logarithmic axis of steps. The log is of 1 + step, so that step 0 is on it."""

    log: bool
    last: float

    @classmethod
    def covering(cls, step: int, log: bool) -> "StepScale":
        """Return a scale that ends at a round number at or after `step`."""
        last = max(step, 10)
        return cls(log, 10.0 ** math.ceil(math.log10(last)) if log else round_up(last))

    @property
    def span(self) -> Span:
        return 0.0, math.log10(1 + self.last) if self.log else self.last

    def place(self, steps: Vector) -> Vector:
        """Convert steps to axis coordinates."""
        return np.log10(1 + steps) if self.log else steps

    def step_at(self, place: float) -> int:
        """Convert an axis coordinate to the nearest step."""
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
    """A linear or logarithmic axis of costs."""

    log: bool
    span: Span

    @classmethod
    def covering(cls, lowest: float, highest: float, log: bool) -> "CostScale":
        """Return a scale with round ends that covers this range of costs."""
        lowest, highest = (min(max(c, _MIN_COST), _MAX_COST) for c in (lowest, highest))
        if log:
            bottom = math.floor(math.log10(lowest))
            return cls(log, (bottom, max(math.ceil(math.log10(highest)), bottom + 1)))
        step = round_up(highest / 8)
        return cls(log, (0.0, step * math.ceil(highest / step)))

    def place(self, costs: Vector) -> Vector:
        """Convert costs to axis coordinates."""
        return np.log10(np.maximum(costs, _MIN_COST)) if self.log else costs

    def ticks(self, most: float) -> Ticks:
        if not self.log:
            return even_ticks(*self.span, most)
        low, high = map(round, self.span)
        factors = (1, 2, 5) if 3 * (high - low) <= most else (1,)
        decades = range(high, low - 1, -math.ceil((high - low) / max(most, 1)))
        costs = [factor * 10.0**n for n in decades for factor in factors if n < high or factor == 1]
        return [(math.log10(cost), short_number(cost)) for cost in costs]


def downsample_curve(curve: CostCurve, columns: Vector) -> tuple[Indices, Vector]:
    """Downsample a cost curve to (records, costs), given the pixel column of each record.

    A column needs only its last cost while the curve falls, and also its extremes where it jumps.
    """
    firsts = np.flatnonzero(np.diff(np.floor(columns), prepend=-np.inf))
    lasts = np.append(firsts[1:], len(columns)) - 1
    cost = curve.cost[lasts]
    highest = np.maximum.reduceat(curve.highest, firsts)
    lowest = np.minimum.reduceat(curve.lowest, firsts)
    before = np.append(np.inf, cost[:-1])
    needed = np.column_stack(
        (highest > np.maximum(before, cost), lowest < np.minimum(before, cost), lasts >= 0)
    )
    needed[0, 0] = highest[0] > cost[0]
    return np.repeat(lasts, needed.sum(axis=1)), np.column_stack((highest, lowest, cost))[needed]


def _compact(step: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if step >= size:
            return f"{step / size:g}{suffix}"
    return f"{step:g}"
