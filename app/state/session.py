"""The window's state: the current table, settings and run.

A change takes effect only once its problem has been built, so bad input loses nothing.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from logreg_core.arrays import Matrix
from logreg_core.data import Problem, Table, load
from logreg_core.errors import InputError
from logreg_core.model import Evaluation, Remedy
from logreg_core.plotting import Pair, Plane
from logreg_core.project import Experiment, SavedRun, Setup, default_setup
from logreg_core.settings import Settings
from logreg_core.training import Optimum, Recording, Snapshot

from .jobs import BackgroundJobs
from .opening import TableOpener
from .optimum import OptimumTask
from .pins import Pins
from .prepared import PreparedSetup, prepare, prepare_saved
from .run_group import Activity, Frame
from .selection import Selection
from .tables import OpenTables, describe_opened
from .trainer import Trainer

WORKSPACES = {"data": "Data", "learn": "Learn", "explain": "Explain"}
_QUICK_CELLS = 100_000  # a smaller problem is built on the GUI thread
_PREPARING = "preparing"  # a job channel


@dataclass(frozen=True)
class Notice:
    """A message for the bar under the views."""

    text: str
    is_error: bool = False
    is_about_data: bool = False  # so it has a link to the Data workspace


class Session(QObject):
    """The current setup, run, selection and pins, and the methods that change them."""

    setup_changed = Signal()  # also after a refused change, so that controls go back
    frame_changed = Signal()  # the run, its optimum, the pins or the selection
    dragged = Signal()  # in place of `setup_changed` during a drag, for the plot being dragged
    table_replaced = Signal(object)  # carries the earlier table; an edit does not emit it
    workspace_changed = Signal()
    notice_changed = Signal()
    theme_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.prepared = prepare(default_setup(load("iris"), Settings()))
        self.jobs = BackgroundJobs(self)
        self.trainer, self.optimum_task = Trainer(self.jobs), OptimumTask(self.jobs)
        self.selection, self.open_tables = Selection(self, self.problem), OpenTables()
        self.pins = Pins(self.jobs, self.trainer, self.optimum_task, self.prepared)
        self.notice: Notice | None = None
        self.opener = TableOpener(self)
        self.workspace = "learn"
        self.setups_shown = 0  # counts changes of setup, except those during a drag
        self.requested = self.setup  # ahead of `setup` while its problem is being built
        self._follows_pairs = False
        self._jumps_when_solved = False  # as the refit of a run that ended in a jump does
        for part in (self.trainer, self.optimum_task, self.selection, self.pins):
            part.changed.connect(self.frame_changed)
        self.trainer.frame_arrived.connect(self._on_frame)
        self.optimum_task.changed.connect(self._jump_if_due)
        self.reset()

    @property
    def setup(self) -> Setup:
        return self.prepared.setup

    @property
    def settings(self) -> Settings:
        return self.prepared.setup.settings

    @property
    def table(self) -> Table:
        return self.prepared.setup.table

    @property
    def problem(self) -> Problem:
        return self.prepared.problem

    @property
    def plane(self) -> Plane:
        return self.prepared.plane

    @property
    def snapshot(self) -> Snapshot | None:
        """The main run at the step on show, once the worker has sent it."""
        return self.frame.main.snapshot if self.frame else None

    @property
    def evaluation(self) -> Evaluation | None:
        """The model at the step on show, with its predictions."""
        return self.frame.main.evaluation if self.frame else None

    @property
    def optimum(self) -> Optimum | None:
        """The problem's optimum, once it has been found."""
        return self.optimum_task.optimum

    @property
    def frame(self) -> Frame | None:
        """The newest frame from the worker, or None if this run has sent none."""
        return self.trainer.frame

    @property
    def activity(self) -> Activity:
        return self.trainer.activity

    @property
    def has_begun(self) -> bool:
        """Whether there is a model worth scoring: one after a step, or one set by hand."""
        frame = self.frame
        return frame is not None and (frame.tick > 0 or frame.main.recording.has_own_start)

    @property
    def is_settled(self) -> bool:
        """Whether every command and job so far has finished and its result is shown."""
        return self.trainer.is_settled and self.jobs.is_idle

    @property
    def saved_run(self) -> SavedRun:
        """The current setup, with the main run's recording if there is one."""
        return SavedRun(self.setup, self.frame.main.recording if self.frame else None)

    def show_workspace(self, key: str) -> None:
        """Switch to one of `WORKSPACES`. Training pauses while it is out of sight."""
        if key == self.workspace:
            return
        if self.workspace == "data":
            self.opener.forget_unopened()
        self.workspace = key
        if key != "learn" and self.activity == "training":
            self.trainer.play(False)
        if key == "learn" and self.frame:
            self.optimum_task.start_for(self.problem)
        self.workspace_changed.emit()

    # Showing another table or a saved run

    def show_table(self, prepared: PreparedSetup) -> None:
        """Show a table that has just been read, with a notice of how it was read."""
        self._show(prepared, is_new_table=True)
        about = "" if self.workspace == "data" else describe_opened(prepared.setup)
        self.notify(Notice(about, is_about_data=True) if about else None)

    def restore(
        self,
        saved_run: SavedRun,
        then: Callable[[], None] = lambda: None,
        from_start: bool = False,
        is_same_table: bool = False,
    ) -> None:
        """Show a saved setup and, unless `from_start`, its run. `then` is called afterwards."""
        earlier = self.prepared

        def ready(prepared: PreparedSetup) -> None:
            is_new_table = not is_same_table and prepared.setup.table is not self.table
            recording = None if from_start else saved_run.recording
            self._show(prepared, recording, restarts=True, is_new_table=is_new_table)
            then()

        self.opener.cancel_loading()
        self._prepare(lambda: prepare_saved(saved_run, earlier), ready, _is_small(saved_run.setup))

    def show_experiment(self, experiment: Experiment, prepared: PreparedSetup) -> None:
        """Show an experiment's run, with its pins and its other tables."""
        recording = experiment.saved_run.recording
        is_new_table = prepared.setup.table is not self.table
        self._show(prepared, recording, restarts=True, is_new_table=is_new_table)
        self.open_tables.setups = list(experiment.other_tables)
        self.pins.resume(experiment.pins, experiment.race, recording)
        self.setup_changed.emit()

    # Changing the setup

    def change(
        self, edit: Callable[[Setup], Setup], then: Callable[[], None] = lambda: None
    ) -> None:
        """Apply `edit` to the setup, and call `then` once the result is shown."""
        try:
            setup = edit(self.requested)
        except InputError as error:
            self.report_error(error)
            return
        if not setup.keeps_initial_weights(self.requested):
            setup = replace(setup, start=None)
        earlier, self.requested = self.prepared, setup

        def ready(prepared: PreparedSetup) -> None:
            self._show(prepared)
            then()

        is_same_plot = earlier.has_problem_of(setup) and setup.axes == earlier.axes
        self._prepare(lambda: prepare(setup, earlier), ready, is_same_plot or _is_small(setup))

    def set(self, **values: Any) -> None:
        """Change settings by name."""
        self.change(lambda setup: setup.with_settings(values))

    def apply(self, remedy: Remedy) -> None:
        """Make the change that a verdict suggests, and train."""

        def train() -> None:
            if remedy.restart:
                self.reset()
            self.trainer.play(True)

        if remedy.is_firth:
            explained = self.setup.trained_task
            self.change(
                lambda setup: setup.with_task(explained).with_firth(),
                partial(self.show_workspace, "explain"),
            )
        elif data := remedy.data:
            self.change(lambda setup: setup.with_remedy(data), then=train)
        else:
            self.change(lambda setup: setup.with_settings(remedy.changes), then=train)

    def set_dragging(self, is_dragging: bool, has_changed: bool) -> None:
        """Begin or end a drag. During one, only the plot under the pointer follows the setup."""
        self.optimum_task.is_suspended = is_dragging  # each result would be stale at once
        if not is_dragging and has_changed:
            self.setup_changed.emit()
        if not is_dragging and self.frame:
            self.optimum_task.start_for(self.problem)

    def show_edit(
        self,
        prepared: PreparedSetup,
        theta: Matrix | None,
        playing: bool,
        is_dragging: bool,
        head_start: int = 0,
    ) -> None:
        """Switch to edited points or weights, and a run from `theta`, without clearing the plot."""
        self.pins.end_race()
        self.trainer.start_at(prepared, theta, playing, head_start)
        self._set_prepared(prepared, is_dragging=is_dragging)
        (self.dragged if is_dragging else self.setup_changed).emit()
        self.frame_changed.emit()

    def enlarge(self, pair: Pair) -> None:
        """Put a panel of "All pairs" on the axes, with the run that it has."""
        setup = replace(self.setup, axes=pair)
        features = setup.features_for(pair)
        pair_run = self.frame.runs.get(features) if setup.on_pair and self.frame else None
        if pair_run is None or pair_run.snapshot.problem is self.problem:
            self.change(lambda requested: replace(requested, axes=pair))
            return
        self.pins.end_race()
        self.trainer.promote(features)
        problem = pair_run.snapshot.problem
        self._set_prepared(prepare(replace(setup, start=None), self.prepared, problem))
        self.setup_changed.emit()

    def follow_pairs(self, following: bool) -> None:
        """Set whether each panel of "All pairs" trains its own run, where it needs one."""
        self._follows_pairs, setup = following, self.setup
        pairs = self.prepared.pairs if following and setup.on_pair else ()
        self.trainer.set_feature_sets(tuple(map(setup.features_for, pairs)))

    # Controlling the run

    def train_or_pause(self) -> None:
        playing = self.activity != "training"
        if self.activity == "finished":
            self.reset()
        self.trainer.play(playing)

    def reset(self) -> None:
        """Restart the run, and any race, at step 0."""
        self.trainer.start(self.prepared, race=self.pins.race)
        self.frame_changed.emit()

    def pin(self) -> None:
        with self.reporting_errors():
            self.pins.pin()

    def jump(self) -> None:
        """Move the run to the optimum, or tell the user why it cannot."""
        with self.reporting_errors():
            self.trainer.jump(self.optimum_task.jump_target())

    def announce_theme(self) -> None:
        """Have every view redraw itself in the current theme."""
        self.theme_changed.emit()

    # Messages

    def notify(self, notice: Notice | None) -> None:
        """Show a notice, or clear it with None."""
        self.notice = notice
        self.notice_changed.emit()

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Catch an `InputError` in the block, and show it as a notice."""
        try:
            yield
        except InputError as error:
            self.report_error(error)

    def show_error(self, why: str) -> None:
        self.report_error(InputError(why))

    def report_error(self, error: InputError, is_about_data: bool = False) -> None:
        """Show an error, and put the controls back to the current setup."""
        self.requested = self.setup
        self.notify(Notice(str(error), is_error=True, is_about_data=is_about_data))
        self.setup_changed.emit()

    def _prepare(
        self, make: Callable[[], PreparedSetup], done: Callable[[PreparedSetup], None], quick: bool
    ) -> None:
        self.jobs.submit(_PREPARING, lambda _: make(), done, self.report_error, quick)

    def _show(
        self,
        prepared: PreparedSetup,
        recording: Recording | None = None,
        restarts: bool = False,
        is_new_table: bool = False,
    ) -> None:
        """Make a prepared setup current, restarting the run if it cannot continue."""
        earlier, setup = self.prepared, prepared.setup
        refits = not restarts and self.trainer.has_result and prepared.refits(earlier)
        has_jumped = bool(self.snapshot and "optimum" in self.snapshot.stopped)
        self._jumps_when_solved = refits and (has_jumped or self._jumps_when_solved)
        restarts = restarts or not prepared.continues(earlier)
        has_ended = self.activity == "finished" and bool(self.frame and self.frame.tick)
        if not restarts and has_ended and setup.settings.alpha != self.settings.alpha:
            self.pins.keep_as_previous()
            restarts = True
        if refits:
            self.pins.end_race()
            self.trainer.refit(prepared)
        elif restarts:
            self.pins.end_race()
            self.trainer.start(prepared, recording)
        else:
            self.trainer.update_settings(setup.settings, self.settings)
        self._set_prepared(prepared, is_new_table)
        self.follow_pairs(self._follows_pairs)
        was, now = earlier.problem.classes.column, prepared.problem.classes.column
        if self.notice and (self.notice.is_error or is_new_table or was.levels != now.levels):
            self.notify(None)
        if is_new_table:
            self.table_replaced.emit(earlier.setup.table)
        self.setup_changed.emit()

    def _set_prepared(
        self, prepared: PreparedSetup, is_new_table: bool = False, is_dragging: bool = False
    ) -> None:
        self.jobs.cancel(_PREPARING)
        self.setups_shown += not is_dragging
        if is_new_table:
            self.open_tables.swap(self.setup, prepared.setup.table)
        if prepared.problem is not self.problem:
            self.optimum_task.clear()
        self.prepared, self.requested = prepared, prepared.setup
        self.selection.set_problem(prepared.problem, is_new_table)
        self.pins.set_prepared(prepared, is_new_table)

    def _jump_if_due(self) -> None:
        if self._jumps_when_solved and self.optimum:
            self._jumps_when_solved = False
            with suppress(InputError):  # with no optimum, the refit trains to its end instead
                self.trainer.jump(self.optimum_task.jump_target())

    def _on_frame(self) -> None:
        if self.workspace == "learn":
            self.optimum_task.start_for(self.problem)  # only now, so that it never delays the run
        setup = self.setup
        if self.snapshot and self.trainer.is_settled and self.requested is setup:
            # On the timeline, the controls show the settings of that moment.
            at_step = setup.with_settings_of(self.snapshot)
            if at_step.settings != setup.settings:
                self._set_prepared(replace(self.prepared, setup=at_step))
                self.setup_changed.emit()


def _is_small(setup: Setup) -> bool:
    return setup.table.n_rows * len(setup.table.columns) * setup.settings.degree**4 < _QUICK_CELLS
