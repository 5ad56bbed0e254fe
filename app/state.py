"""What the window shows. Controls call its methods, and views listen to its signals.

A change takes effect only once its scene has been built, so bad input loses nothing.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from app.answers import Answers
from app.background import Background, Report
from app.notice import Notice, can_be_reviewed, notice_of_opening
from logreg_core.analysis.remedies import Remedy
from logreg_core.arrays import Indices
from logreg_core.data.loading import load, read
from logreg_core.data.pairs import Pair
from logreg_core.data.source import Reading, Source
from logreg_core.data.table import Table
from logreg_core.data.task import task_from_names
from logreg_core.lessons import Lesson
from logreg_core.live.frame import Activity, Frame
from logreg_core.live.pace import Pace
from logreg_core.live.scene import Scene, Setup, first_setup, stage
from logreg_core.messages import InputError
from logreg_core.settings import Settings

_QUICK_CELLS = 100_000
_LOADING, _STAGING = "loading", "staging"


class Lab(QObject):
    scene_changed = Signal()  # also after a refused change, so that controls go back
    frame_changed = Signal()  # `frame` or `activity`
    selection_changed = Signal()
    probe_changed = Signal()
    opened = Signal()
    notice_changed = Signal()
    theme_changed = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.background = Background(self)
        self.answers = Answers(self.background)
        self.answers.changed.connect(self.frame_changed)
        self.probe: Mapping[int, float] = {}  # feature values that the user wants a prediction for
        self.scene = stage(first_setup(load("iris"), Settings()))
        self.frame: Frame | None = None  # always of the current scene's run
        self.activity: Activity = "paused"
        self.notice: Notice | None = None
        self.selection: Indices = np.empty(0, int)  # rows of the table
        self.loading: Source = "iris"  # the last source asked for
        self._wanted = self.scene.setup  # runs ahead of the scene while that is being built
        self._lesson: Lesson | None = None
        self._settings_before_lesson = Settings()
        self._following = False
        self._trainer = self.background.trainer
        self._first_fresh_command = 0
        self.background.ticked.connect(self._take_frame)
        self.reset()

    @property
    def is_settled(self) -> bool:
        """Whether the outcome of everything asked for so far is on show."""
        obeyed = self.frame is not None and self.frame.command == self._trainer.commands_sent
        return obeyed and self.background.is_idle

    # Choosing what to learn

    def open(
        self, source: Source, reading: Reading | None = None, ready: Table | None = None
    ) -> None:
        """Read a table and show it. `ready` is the table, where it has been read already."""
        asked, settings = reading or Reading(), self._own_settings()

        def work(report: Report) -> Scene:
            table = ready or read(source, asked, report=report)
            report(0.95)
            return stage(first_setup(table, settings))

        def refused(error: InputError) -> None:
            self.refuse(error, review=(source, asked) if can_be_reviewed(source) else None)

        self.loading = source
        self.background.submit(_LOADING, work, self._opened, refused)

    @property
    def load_progress(self) -> float | None:
        return self.background.progress(_LOADING)

    def cancel_loading(self) -> None:
        self.background.cancel(_LOADING)

    def open_lesson(self, lesson: Lesson) -> None:
        table = load(lesson.data)
        setup = Setup(table, task_from_names(table, **lesson.task), lesson.settings, on_pair=False)
        settings = self._own_settings()
        self.cancel_loading()
        self._replace_table(stage(setup))
        self._lesson, self._settings_before_lesson = lesson, settings
        self.tell(Notice(f"{lesson.title}. {lesson.caption}"))

    def change(
        self, edit: Callable[[Setup], Setup], then: Callable[[], None] = lambda: None
    ) -> None:
        try:
            setup = self._wanted = edit(self._wanted)
        except InputError as error:
            self.refuse(error)
            return
        earlier = self.scene
        only_tuned = earlier.serves(setup) and setup.axes == earlier.axes
        cells = setup.table.rows * len(setup.table.columns) * setup.settings.degree**4

        def staged(scene: Scene) -> None:
            self._show(scene)
            then()

        quick = only_tuned or cells < _QUICK_CELLS
        self.background.submit(
            _STAGING, lambda _: stage(setup, earlier), staged, self.refuse, quick
        )

    def set(self, **values: Any) -> None:
        self.change(lambda setup: setup.with_settings(values))

    def apply(self, remedy: Remedy) -> None:
        def train() -> None:
            if remedy.restart:
                self.reset()
            self._play(True)

        self.change(lambda setup: setup.with_settings(remedy.changes), then=train)

    def enlarge(self, pair: Pair) -> None:
        """Put a panel of "All pairs" on the axes, with the run that it has."""
        setup = replace(self.scene.setup, axes=pair)
        features = setup.features_for(pair)
        if not (setup.on_pair and self.frame and features in self.frame.runs):
            self.change(lambda wanted: replace(wanted, axes=pair))
            return
        self.background.cancel(_STAGING)
        self.frame = replace(self.frame, lead=self.frame.runs[features])
        self.scene = stage(setup, self.scene, self.frame.lead.snapshot.problem)
        self._wanted = setup
        self._trainer.promote(features)
        self.answers.work_out(self.scene.problem)
        self._first_fresh_command = self._trainer.commands_sent
        self.scene_changed.emit()
        self.frame_changed.emit()

    def follow_pairs(self, following: bool) -> None:
        """While "All pairs" is in sight, each of its panels may need a run of its own."""
        self._following, setup = following, self.scene.setup
        pairs = self.scene.pairs if following and setup.on_pair else ()
        self._trainer.follow(tuple(map(setup.features_for, pairs)))

    def select(self, rows: Indices) -> None:
        self.selection = rows
        self.selection_changed.emit()

    def set_probe(self, values: Mapping[int, float]) -> None:
        self.probe = dict(values)
        self.probe_changed.emit()

    # Running

    def train_or_pause(self) -> None:
        playing = self.activity != "training"
        if self.activity == "finished":
            self.reset()
        self._play(playing)

    def jump(self) -> None:
        """Adopt the optimum, for each model that has one."""
        optimum = self.answers.optimum
        if optimum and optimum.attained.any():
            self._trainer.jump(optimum)
        elif optimum and all(optimum.separable):
            self.refuse(
                InputError("Separable classes have no optimum to jump to. A penalty makes one.")
            )
        else:
            self.refuse(
                InputError(
                    "The optimum is not known"
                    + (": it could not be found." if optimum else " yet.")
                )
            )

    def step(self) -> None:
        if self.activity != "finished":
            self._trainer.step()
            self._expect("paused")

    def reset(self) -> None:
        self._begin()
        self.frame_changed.emit()

    def set_pace(self, pace: Pace) -> None:
        self._trainer.set_pace(pace)

    # Messages

    def tell(self, notice: Notice | None) -> None:
        self.notice = notice
        self.notice_changed.emit()

    def refuse(self, error: InputError, review: tuple[Source, Reading] | None = None) -> None:
        self._wanted = self.scene.setup
        self.tell(Notice(str(error), is_error=True, review=review))
        self.scene_changed.emit()

    def _own_settings(self) -> Settings:
        """The user's settings. Those that a lesson brought do not carry over to other data."""
        now = self._wanted.settings
        if self._lesson is None:
            return now
        since = {k: v for k, v in vars(now).items() if v != getattr(self._lesson.settings, k)}
        return replace(self._settings_before_lesson, **since)

    def _opened(self, scene: Scene) -> None:
        settings = self._own_settings()
        self._replace_table(scene)
        self.tell(notice_of_opening(scene))
        if settings != scene.setup.settings:  # they were changed while the file was loading
            self.change(lambda setup: replace(setup, settings=settings))
        self.opened.emit()

    def _replace_table(self, scene: Scene) -> None:
        self.background.cancel(_STAGING)
        self._lesson, self.selection, self.probe = None, np.empty(0, int), {}
        self._show(scene)

    def _show(self, scene: Scene) -> None:
        earlier, self.scene, self._wanted = self.scene, scene, scene.setup
        if scene.problem is not earlier.problem:
            self.answers.forget()
            self._begin()
        elif scene.setup.settings != earlier.setup.settings:
            self._trainer.retune(scene.setup.settings)
            only_threshold = scene.setup.with_settings(
                {"threshold": earlier.setup.settings.threshold}
            )
            if self.activity == "finished" and only_threshold.settings != earlier.setup.settings:
                self.activity = "paused"
        self.follow_pairs(self._following)
        was, now = earlier.problem.classes.column, scene.problem.classes.column
        is_outdated = scene.setup.table is earlier.setup.table and was.levels != now.levels
        if self.notice and (self.notice.is_error or is_outdated):
            self.tell(None)
        self.scene_changed.emit()
        self.frame_changed.emit()

    def _begin(self) -> None:
        self._trainer.begin(self.scene.problem, self.scene.setup.settings)
        self._first_fresh_command = self._trainer.commands_sent
        self.frame, self.activity = None, "paused"

    def _play(self, playing: bool) -> None:
        self._trainer.play(playing)
        self._expect("training" if playing else "paused")

    def _expect(self, activity: Activity) -> None:
        """Show a command's effect at once. The worker's next frame has the last word."""
        self.activity = activity
        self.frame_changed.emit()

    def _take_frame(self) -> None:
        if not self._trainer.failures.empty():
            self._expect("finished")
            self.failed.emit(self._trainer.failures.get())
        frame = self._trainer.frame
        if frame and frame is not self.frame and frame.command >= self._first_fresh_command:
            self.frame = frame
            self.answers.work_out(self.scene.problem)  # only now, so that it never holds up the run
            if frame.command == self._trainer.commands_sent:
                self.activity = frame.activity
            self.frame_changed.emit()
