"""The buttons that run the training, and its speed."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QSlider

from logreg_core.live.pace import AUTO, SPEEDS

from ..layouts import column, framed, hidden_when_presenting, row
from ..state.lab import Session
from ..text import label
from ..theme import icon_path, theme
from ..view import View
from ..widgets import accessible, as_wide_as, button, set_value_silently
from .timeline import TimelineSlider

_TRAIN_TEXT = {"paused": "Train", "training": "Pause", "finished": "Train again"}


class Toolbar(View):
    def __init__(
        self, session: Session, open_data: Callable[[], None], present: Callable[[], None]
    ) -> None:
        super().__init__(session)
        opener = button(
            "Open data…", "Open a table of your own, or a saved experiment (Ctrl+O)", open_data
        )
        self.train = button("Train", "Train or pause (Space)", session.train_or_pause, "primary")
        as_wide_as("nnnn Train again nn", self.train)
        self.step = button("Step", "Take one step (Ctrl+Right)", session.playback.step)
        reset = button("Reset", "Go back to step 0 (Ctrl+R)", session.reset)
        pin = button("Pin run", "Keep this run as a ghost, to compare with (Ctrl+P)", session.pin)
        self.speed = accessible(
            QSlider(Qt.Orientation.Horizontal),
            "Speed",
            "Steps a second. Auto starts slowly and speeds up, so a run takes about ten seconds.",
        )
        self.speed.setMaximum(len(SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.setFixedWidth(100)
        self.speed.setValue(SPEEDS.index(AUTO))
        self.speed.valueChanged.connect(lambda n: session.playback.set_speed(SPEEDS[n]))
        self.speed_label = label(AUTO.label)
        self.counter = label()
        as_wide_as("100,000/s ", self.speed_label)
        as_wide_as("step 100,000,000", self.counter)
        self.timeline = accessible(
            TimelineSlider(session.playback),
            "Timeline",
            "Go back to any step. Ctrl+Left goes back one.",
        )
        timeline = row(label("Timeline", muted=True), self.timeline, self.counter, wide=1)
        self._icons = {name: QIcon(icon_path(f"{name}.svg")) for name in ("play", "pause")}
        speed = hidden_when_presenting(
            row(label("Speed", muted=True), self.speed, self.speed_label, margins=(12, 0, 0, 0))
        )
        presenter = button("Present", "Full screen, with large type (F11)", present)
        self._way_out = label("Esc leaves", muted=True)
        running = row(
            self.train, self.step, reset, hidden_when_presenting(pin), margins=(6, 0, 0, 0)
        )
        bar = row(
            hidden_when_presenting(opener),
            running,
            speed,
            timeline,
            hidden_when_presenting(presenter),
            self._way_out,
            margins=(12, 5, 12, 8),
            wide=3,
        )
        self.setLayout(column(framed(bar, "toolbar")))
        self._shown = ""

    def show_setup(self) -> None:
        self.train.setIconSize(QSize(16, 16) * theme().zoom)
        self._way_out.setVisible(theme().is_presenting)

    def show_frame(self) -> None:
        activity, frame = self.session.activity, self.session.frame
        self.counter.setText(f"step {frame.main.snapshot.step if frame else 0:,}")
        self.timeline.show_frame()
        self.speed_label.setText(self.session.playback.speed.label)
        set_value_silently(self.speed, SPEEDS.index(self.session.playback.speed))
        if activity != self._shown:
            self._shown = activity
            self.train.setText(_TRAIN_TEXT[activity])
            self.train.setAccessibleName(_TRAIN_TEXT[activity])
            self.train.setIcon(self._icons["pause" if activity == "training" else "play"])
            self.step.setEnabled(activity != "finished")
