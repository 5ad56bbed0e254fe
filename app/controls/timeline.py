"""The slider that rewinds the run. Like the cost plot, it gives the early steps more room."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSlider

from ..state.playback import Playback
from ..widgets import set_value_silently

_STOPS = 10_000


class TimelineSlider(QSlider):
    def __init__(self, playback: Playback) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(_STOPS)
        self.setPageStep(_STOPS // 10)
        self._playback = playback
        self.valueChanged.connect(self._seek)
        self.sliderReleased.connect(self.show_frame)

    def show_frame(self) -> None:
        frame = self._playback.frame
        if not self.isSliderDown():
            share = math.log1p(frame.tick) / math.log1p(frame.end) if frame and frame.end else 0
            set_value_silently(self, round(_STOPS * share))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Down):
            self._playback.step_back()
        elif event.key() in (Qt.Key.Key_Right, Qt.Key.Key_Up):
            self._playback.step()
        else:
            super().keyPressEvent(event)

    def _seek(self, stop: int) -> None:
        if frame := self._playback.frame:
            self._playback.seek(round(math.expm1(math.log1p(frame.end) * stop / _STOPS)))
