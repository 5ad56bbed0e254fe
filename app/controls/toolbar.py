"""The toolbar: the workspace switch, and the controls that belong to each workspace."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QSlider, QWidget

from logreg_core.formatting import shortened

from ..state.explain import Computation, Explainer, reporting
from ..state.session import WORKSPACES, Session
from ..state.trainer import Trainer
from ..state.worker import AUTO, SPEEDS
from ..view import View
from ..widgets.basic import accessible, as_wide_as, button, label, set_value_silently
from ..widgets.keys import with_keys
from ..widgets.layouts import LazyWidget, column, framed, hidden_when_presenting, row
from ..widgets.theme import icon_path, theme

_TRAIN_TEXT = {"paused": "Train", "training": "Pause", "finished": "Train again"}
_QUESTIONS = {
    "data": "What is in my table? ({Ctrl+D})",
    "learn": "How does it learn? ({Ctrl+L})",
    "explain": "What does my data say? ({Ctrl+I})",
}
_SLIDER_STEPS = 10_000
_MIN_WIDTH = 640


class Toolbar(View):
    """The workspace switch, the current workspace's controls, and the buttons common to all."""

    def __init__(
        self,
        explainer: Explainer,
        open_data: Callable[[], None],
        export_report: Callable[[], None],
        show_lessons: Callable[[QPoint], None],
        present: Callable[[], None],
    ) -> None:
        super().__init__(session := explainer.session)
        self._segments = {}
        for key, title in WORKSPACES.items():
            segment = self._segments[key] = button(
                title, with_keys(_QUESTIONS[key]), partial(self._choose, key), "segment"
            )
            segment.setCheckable(True)
            segment.setAccessibleName(f"{title} workspace")
        switch = framed(row(*self._segments.values(), spacing=0, margins=(2, 2, 2, 2)), "switch")
        tip = with_keys("Open a table of your own, or a saved experiment ({Ctrl+O})")
        self._open = button("Open data…", tip, open_data)
        opening = hidden_when_presenting(row(switch, self._open))
        self.run = RunControls(session)
        self._parts = {
            "data": QWidget(),
            "learn": self.run,
            "explain": LazyWidget(lambda: RowsInUse(explainer, export_report)),
        }
        lessons: QWidget = button(
            "Lessons",
            "A course in logistic regression, one scene at a time",
            lambda: show_lessons(lessons.mapToGlobal(lessons.rect().bottomLeft())),
        )
        self._lessons = lessons
        self._present = button(
            "Present", with_keys("Full screen, with large type ({F11})"), present
        )
        self._exit_hint = label("Esc leaves", muted=True)
        bar = row(
            opening,
            row(*self._parts.values(), spacing=0),
            hidden_when_presenting(row(lessons, self._present)),
            self._exit_hint,
            margins=(9, 4, 9, 7),
            wide=1,
        )
        self.setLayout(column(framed(bar, "toolbar")))
        session.workspace_changed.connect(self.show_setup)
        self.setMinimumWidth(_MIN_WIDTH)
        self.show_setup()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window, leave out what the menus also have."""
        letters = self.width() / self.fontMetrics().horizontalAdvance("n")
        self.run.speed_label.setVisible(letters > 150)
        self.run.speed_title.setVisible(letters > 140)
        self._open.setVisible(letters > 112)
        self._lessons.setVisible(letters > 120)
        self._present.setVisible(letters > 140)
        self.run.speed.setVisible(letters > 98)

    def show_setup(self) -> None:
        self._exit_hint.setVisible(theme().is_presenting)
        for key in sorted(WORKSPACES, key=self.session.workspace.__eq__):
            self._segments[key].setChecked(key == self.session.workspace)
            self._parts[key].setVisible(key == self.session.workspace)

    def _choose(self, key: str) -> None:
        self.session.show_workspace(key)
        self.show_setup()  # a second click must not release the button


class RowsInUse(View):
    """Explain's part of the toolbar: the table, its rows in use, and its missing values."""

    def __init__(self, explainer: Explainer, export_report: Callable[[], None]) -> None:
        super().__init__(session := explainer.session)
        self._explainer = explainer
        self.table, self.rows = label(name="heading"), label(name="rows", muted=True)
        self.missing = button(
            "", "Change what happens to rows with missing values", self._toggle_missing, "link"
        )
        report = button(
            "Export report…", "One HTML page that opens with the Overview", export_report
        )
        self.setLayout(
            row(
                self.table,
                self.rows,
                hidden_when_presenting(self.missing),
                None,
                hidden_when_presenting(report),
                spacing=12,
                margins=(10, 0, 0, 0),
            )
        )
        self._counted: Computation[tuple[str, bool]] = Computation(
            session.jobs, "", self._show, lambda _: self._show(("", True))
        )
        self.missing.hide()

    def show_setup(self) -> None:
        explanation = self._explainer.explanation()
        self.table.setText(shortened(self.session.table.name, 32))
        self._counted.update(
            explanation.analysis,
            None,
            lambda on_progress: reporting(explanation, on_progress).rows_in_use,
        )

    def _show(self, found: tuple[str, bool]) -> None:
        self.rows.setText(found[0])
        action = "Leave them out" if self.session.settings.missing == "fill" else "Impute them"
        self.missing.setText(action)
        self.missing.setAccessibleName(action)
        self.missing.setVisible(
            found[1] and any(each.n_missing for each in self.session.table.columns)
        )

    def _toggle_missing(self) -> None:
        self.session.set(missing="drop" if self.session.settings.missing == "fill" else "fill")


class RunControls(View):
    """The buttons that train, step and reset, with the speed and timeline sliders."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.train = button("Train", "Train or pause (Space)", session.train_or_pause, "primary")
        as_wide_as("nnnn Train again nn", self.train)
        self.step = button("Step", with_keys("Take one step ({Ctrl+Right})"), session.trainer.step)
        reset = button("Reset", with_keys("Go back to step 0 ({Ctrl+R})"), session.reset)
        tip = "Steps a second. Auto starts slowly and speeds up, so a run takes about ten seconds."
        self.speed = accessible(QSlider(Qt.Orientation.Horizontal), "Speed", tip)
        self.speed.setMaximum(len(SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.setFixedWidth(70)
        self.speed.setValue(SPEEDS.index(AUTO))
        self.speed.valueChanged.connect(lambda n: session.trainer.set_speed(SPEEDS[n]))
        self.speed_label = as_wide_as("100,000/s ", label(AUTO.label))
        self.counter = as_wide_as("step 1,000,0000", label())
        tip = with_keys("Go back to any step. {Ctrl+Left} goes back one.")
        self.timeline = accessible(TimelineSlider(session.trainer), "Timeline", tip)
        timeline = row(self.timeline, self.counter, wide=0)
        self._icons = {name: QIcon(icon_path(f"{name}.svg")) for name in ("play", "pause")}
        self.speed_title = label("Speed", muted=True)
        speed = row(self.speed_title, self.speed, self.speed_label, margins=(6, 0, 0, 0))
        run = row(self.train, self.step, reset, margins=(6, 0, 0, 0))
        self.setLayout(row(run, hidden_when_presenting(speed), timeline, wide=2))
        self._shown_activity = ""

    def show_setup(self) -> None:
        self.train.setIconSize(QSize(16, 16) * theme().zoom)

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
