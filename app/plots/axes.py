"""Axes with few, plainly written ticks."""

import math
from collections.abc import Sequence

import pyqtgraph as pg

from app.text import shortened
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
    if decimals > 4 or step >= 1e6:
        return [(place, short_number(place)) for place in places]
    grouping = "," if step >= 1000 else ""
    return [(place, f"{place:{grouping}.{decimals}f}".replace("-", "−")) for place in places]


class Axis(pg.AxisItem):  # type: ignore[misc]
    """Ticks at round numbers, or at the strips of a category when it has `levels`."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self._levels: Sequence[str] | None = None
        self._texts: dict[float, str] = {}

    def set_levels(self, levels: Sequence[str] | None) -> None:
        if levels != self._levels:
            self._levels, self.picture = levels, None
            self.update()

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        upright = self.orientation == "left"
        if self._levels is None:
            ticks = even_ticks(low, high, max(4.5, pixels / (50 if upright else 60)))
        else:
            shown = range(max(0, math.ceil(low)), min(len(self._levels), math.floor(high) + 1))
            shown = shown[:: 1 + int(len(shown) * (16 if upright else 30) / max(pixels, 1))]
            letters = 14 if upright else max(3, int(pixels / max(len(shown), 1) / 8))
            ticks = [(n, shortened(self._levels[n], letters)) for n in shown]
        self._texts = dict(ticks)
        return [(1.0, list(self._texts))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._texts[value] for value in values]
