"""The threshold of a two-class model."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from logreg_core.settings import OPTIONS

from ..state.lab import Session
from ..widgets import accessible, set_value_silently
from .setting_editors import NumberSetting


class ThresholdControl(NumberSetting):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "threshold")
        self.slider = accessible(
            QSlider(Qt.Orientation.Horizontal), "Threshold slider", OPTIONS["threshold"].help
        )
        self.slider.setRange(1, 99)
        self.slider.valueChanged.connect(lambda percent: session.set(threshold=percent / 100))
        self.top_row.insertWidget(1, self.slider, 100)
        self.show_only_if(lambda: len(session.prepared.problem.classes.names) == 2)

    def show_setup(self) -> None:
        super().show_setup()
        set_value_silently(self.slider, round(100 * self.value))
