"""The toolbar: the buttons that run the training, its speed and its timeline."""

import math
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QSlider

from ..state.session import Session
from ..state.trainer import Trainer
from ..state.worker import AUTO, SPEEDS
from ..view import View
from ..widgets.basic import accessible, as_wide_as, button, label, set_value_silently
from ..widgets.layouts import column, framed, hidden_when_presenting, row
from ..widgets.theme import icon_path, theme

_TRAIN_TEXT = {"paused": "Train", "training": "Pause", "finished": "Train again"}
_SLIDER_STEPS = 10_000


class Toolbar(View):
    """The row of buttons that train, step, reset and pin, with the speed and timeline sliders."""

    def __init__(
        self, session: Session, open_data: Callable[[], None], present: Callable[[], None]
    ) -> None:
        super().__init__(session)
        tip = "Open a table of your own, or a saved experiment (Ctrl+O)"
        open_button = hidden_when_presenting(button("Open data…", tip, open_data))
        self.train = button("Train", "Train or pause (Space)", session.train_or_pause, "primary")
        as_wide_as("nnnn Train again nn", self.train)
        self.step = button("Step", "Take one step (Ctrl+Right)", session.trainer.step)
        reset = button("Reset", "Go back to step 0 (Ctrl+R)", session.reset)
        pin = button("Pin run", "Keep this run on the plots, to compare with (Ctrl+P)", session.pin)
        tip = "Steps a second. Auto starts slowly and speeds up, so a run takes about ten seconds."
        self.speed = accessible(QSlider(Qt.Orientation.Horizontal), "Speed", tip)
        self.speed.setMaximum(len(SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.setFixedWidth(100)
        self.speed.setValue(SPEEDS.index(AUTO))
        self.speed.valueChanged.connect(lambda n: session.trainer.set_speed(SPEEDS[n]))
        self.speed_label = as_wide_as("100,000/s ", label(AUTO.label))
        self.counter = as_wide_as("step 100,000,000", label())
        tip = "Go back to any step. Ctrl+Left goes back one."
        self.timeline = accessible(TimelineSlider(session.trainer), "Timeline", tip)
        timeline = row(label("Timeline", muted=True), self.timeline, self.counter, wide=1)
        self._icons = {name: QIcon(icon_path(f"{name}.svg")) for name in ("play", "pause")}
        speed = row(label("Speed", muted=True), self.speed, self.speed_label, margins=(12, 0, 0, 0))
        tip = "Full screen, with large type (F11)"
        present_button = hidden_when_presenting(button("Present", tip, present))
        self._exit_hint = label("Esc leaves", muted=True)
        run = row(self.train, self.step, reset, hidden_when_presenting(pin), margins=(6, 0, 0, 0))
        parts = open_button, run, hidden_when_presenting(speed), timeline, present_button
        bar = row(*parts, self._exit_hint, margins=(12, 5, 12, 8), wide=3)
        self.setLayout(column(framed(bar, "toolbar")))
        self._shown_activity = ""

    def show_setup(self) -> None:
        self.train.setIconSize(QSize(16, 16) * theme().zoom)
        self._exit_hint.setVisible(theme().is_presenting)

    def show_frame(self) -> None:
        activity, snapshot = self.session.activity, self.session.snapshot
        self.counter.setText(f"step {snapshot.step if snapshot else 0:,}")
        self.timeline.show_frame()
        self.speed_label.setText(self.session.trainer.speed.label)
        set_value_silently(self.speed, SPEEDS.index(self.session.trainer.speed))
        if activity != self._shown_activity:
            self._shown_activity = activity
            self.train.setText(_TRAIN_TEXT[activity])
            self.train.setAccessibleName(_TRAIN_TEXT[activity])
            self.train.setIcon(self._icons["pause" if activity == "training" else "play"])
            self.step.setEnabled(activity != "finished")


class TimelineSlider(QSlider):
    """A slider that rewinds the run, on a logarithmic scale so that early steps have room."""

    def __init__(self, trainer: Trainer) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(_SLIDER_STEPS)
        self.setPageStep(_SLIDER_STEPS // 10)
        self._trainer = trainer
        self.valueChanged.connect(self._seek)
        self.sliderReleased.connect(self.show_frame)

    def show_frame(self) -> None:
        frame = self._trainer.frame
        if not self.isSliderDown():
            share = math.log1p(frame.tick) / math.log1p(frame.end) if frame and frame.end else 0
            set_value_silently(self, round(_SLIDER_STEPS * share))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Down):
            self._trainer.step_back()
        elif event.key() in (Qt.Key.Key_Right, Qt.Key.Key_Up):
            self._trainer.step()
        else:
            super().keyPressEvent(event)

    def _seek(self, stop: int) -> None:
        if frame := self._trainer.frame:
            self._trainer.seek(round(math.expm1(math.log1p(frame.end) * stop / _SLIDER_STEPS)))
