"""Axes with few, plainly written ticks."""

import math
from collections.abc import Sequence

import pyqtgraph as pg

from logreg_core.analysis.plane import nonsingular
from logreg_core.analysis.ticks import even_ticks
from logreg_core.messages import shortened


class TickAxis(pg.AxisItem):  # type: ignore[misc]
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
        pixels = self.height() if upright else self.width()  # as they are before any zoom
        if self._levels is None:
            ticks = even_ticks(*nonsingular(low, high), max(4.5, pixels / (50 if upright else 60)))
        else:
            shown = range(max(0, math.ceil(low)), min(len(self._levels), math.floor(high) + 1))
            shown = shown[:: 1 + int(len(shown) * (16 if upright else 30) / max(pixels, 1))]
            letters = 14 if upright else max(3, int(pixels / max(len(shown), 1) / 8))
            ticks = [(n, shortened(self._levels[n], letters)) for n in shown]
        self._texts = dict(ticks)
        return [(1.0, list(self._texts))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._texts[value] for value in values]
