"""A slider over round values that span many powers of ten."""

import math

from PySide6.QtCore import QLineF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSlider

from ..theme import theme
from ..widgets import set_value_silently

_PER_DECADE = ("1", "1.5", "2", "3", "5", "7")
_HANDLE = 14


class LogSlider(QSlider):
    slid = Signal(float)

    def __init__(self, lowest_power: int, highest_power: int, with_zero: bool = False) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        powers = range(lowest_power, highest_power)
        self._stops = [0.0] * with_zero + [float(f"{n}e{p}") for p in powers for n in _PER_DECADE]
        self._stops.append(10.0**highest_power)
        self._mark: float | None = None
        self.setRange(0, len(self._stops) - 1)
        self.setPageStep(len(_PER_DECADE))
        self.valueChanged.connect(lambda position: self.slid.emit(self._stops[position]))

    def show_value(self, value: float, mark: float | None = None) -> None:
        """`mark` is a value to point out on the track."""
        self._mark = mark
        set_value_silently(self, round(self._position(value)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._mark is not None and self._stops[0] < self._mark < self._stops[-1]:
            x = _HANDLE / 2 + (self.width() - _HANDLE) * self._position(self._mark) / self.maximum()
            with QPainter(self) as painter:
                painter.setPen(QPen(QColor(theme().muted), 1))
                painter.drawLine(QLineF(x, 2, x, self.height() - 3))

    def _position(self, value: float) -> float:
        above = next((n for n, stop in enumerate(self._stops) if stop >= value), self.maximum())
        low, high = self._stops[max(above - 1, 0)], self._stops[above]
        return above - math.log(high / value, high / low) if 0 < low < value < high else above
