"""The threshold of a two-class model."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from logreg_core.settings import OPTIONS

from ..state.lab import Lab
from ..widgets import described, move_quietly
from .setting_editors import NumberSetting


class ThresholdControl(NumberSetting):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab, "threshold")
        self.slider = described(
            QSlider(Qt.Orientation.Horizontal), "Threshold slider", OPTIONS["threshold"].help
        )
        self.slider.setRange(1, 99)
        self.slider.valueChanged.connect(lambda percent: lab.set(threshold=percent / 100))
        self.top_row.insertWidget(1, self.slider, 100)
        self.show_only_if(lambda: len(lab.scene.problem.classes.names) == 2)

    def show_scene(self) -> None:
        super().show_scene()
        move_quietly(self.slider, round(100 * self.value))
