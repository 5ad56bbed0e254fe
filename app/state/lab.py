"""The scene on show, and every way to another.

A change takes effect only once its scene has been built, so bad input loses nothing.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from logreg_core.analysis.remedies import Remedy
from logreg_core.data.checks import DataRemedy, Question
from logreg_core.data.loading import changed_read_options, load, read, with_kinds_and_roles
from logreg_core.data.pairs import Pair
from logreg_core.data.source import ReadOptions, Shape, Source, name_of
from logreg_core.data.table import Table
from logreg_core.live.frame import Activity, Frame
from logreg_core.live.opening import Opening
from logreg_core.live.scene import PreparedSetup, prepare, prepare_saved
from logreg_core.live.setup import Setup, first_setup
from logreg_core.live.takes import SavedRun
from logreg_core.messages import InputError
from logreg_core.settings import Settings

from ..background import BackgroundJobs, ProgressCallback
from .answers import OptimumTask
from .focus import Selection
from .notice import Notice, can_be_reviewed, notice_of_opening
from .pins import Pins
from .playback import Playback
from .shelf import OpenTables

_QUICK_CELLS = 100_000
_LOADING, _PREPARING = "loading", "staging"


class Session(QObject):
    setup_changed = Signal()  # also after a refused change, so that controls go back
    frame_changed = Signal()  # the run, or what is known or pinned or in focus around it
    dragged = Signal()  # in place of `setup_changed` during a drag, for the plot under the hand
    table_replaced = Signal(object)  # that one, by another, and not by an edit of itself
    opened = Signal()
    asked = Signal(object)  # a `Question`, which holds up the table that is being opened
    notice_changed = Signal()
    theme_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.prepared = prepare(first_setup(load("iris"), Settings()))
        self.jobs = BackgroundJobs(self)
        self.playback, self.optimum_task = Playback(self.jobs), OptimumTask(self.jobs)
        self.selection, self.open_tables = Selection(self, self.prepared.problem), OpenTables()
        self.pins = Pins(self.playback, self.optimum_task, self.prepared)
        self.notice: Notice | None = None
        self.setups_shown = 0  # those in the middle of a drag do not count
        self._wanted = self.prepared.setup  # runs ahead of the scene while that is being built
        self._following = False
        for part in (self.playback, self.optimum_task, self.selection, self.pins):
            part.changed.connect(self.frame_changed)
        self.playback.arrived.connect(self._follow_frame)
        self.reset()

    @property
    def frame(self) -> Frame | None:
        return self.playback.frame

    @property
    def activity(self) -> Activity:
        return self.playback.activity

    @property
    def is_settled(self) -> bool:
        """Whether the outcome of everything asked for so far is on show."""
        return self.playback.is_settled and self.jobs.is_idle

    @property
    def saved_run(self) -> SavedRun:
        return SavedRun(self.prepared.setup, self.frame.main.recording if self.frame else None)

    # Another table

    def open(
        self,
        source: Source,
        read_options: ReadOptions | None = None,
        ready: Table | None = None,
        cut: float | None = None,
    ) -> None:
        """Read a table and show it. `ready` is the table, where it has been read already."""
        asked, keeps_settings = read_options or ReadOptions(), self._is_reload(source, read_options)
        settings = self._wanted.settings if keeps_settings else Settings()

        def work(on_progress: ProgressCallback) -> PreparedSetup:
            table = ready or read(source, asked, on_progress=on_progress)
            on_progress(0.95)
            return prepare(first_setup(table, settings, cut))

        def done(prepared: PreparedSetup) -> None:
            latest = self._wanted.settings  # which may have been changed during the load
            self._show(prepared, is_new_table=True)
            self.notify(notice_of_opening(prepared))
            if keeps_settings and latest != settings:
                self.change(lambda setup: replace(setup, settings=latest))
            self.opened.emit()

        def refused(error: InputError) -> None:
            if isinstance(error, Question):
                self.asked.emit(error)
            else:
                self.report_error(
                    error, review=(source, asked) if can_be_reviewed(source) else None
                )

        self.load(source, work, done, refused)

    def answer(self, table: Table, changes: Mapping[str, Any], cut: float | None = None) -> None:
        """Open a table that posed a question, with the kinds or roles that answer it."""
        with self.reporting_errors():
            ready = with_kinds_and_roles(table, changes)
            assert ready.origin is not None
            self.open(ready.origin.source, ready.origin.read_options, ready, cut)

    def load(
        self,
        source: Source,
        work: Callable[[ProgressCallback], Any],
        done: Callable[[Any], None],
        refused: Callable[[InputError], None],
    ) -> None:
        """In place of whatever else is being loaded."""
        self.jobs.submit(_LOADING, work, done, refused, title=f"Loading {name_of(source)}")

    def cancel_loading(self) -> None:
        self.jobs.cancel(_LOADING)

    def restore(
        self,
        saved_run: SavedRun,
        then: Callable[[], None] = lambda: None,
        from_start: bool = False,
        is_same_table: bool = False,
    ) -> None:
        """Show a kept setup, and its run."""
        earlier = self.prepared

        def ready(prepared: PreparedSetup) -> None:
            self.show_saved_run(
                SavedRun(saved_run.setup) if from_start else saved_run, prepared, is_same_table
            )
            then()

        self.cancel_loading()
        self._prepare(lambda: prepare_saved(saved_run, earlier), ready, _is_small(saved_run.setup))

    def show_saved_run(
        self, saved_run: SavedRun, prepared: PreparedSetup, is_same_table: bool = False
    ) -> None:
        setup = saved_run.setup
        opening = replace(prepared.opening(), recording=saved_run.recording)
        self._show(
            prepared, opening, not is_same_table and setup.table is not self.prepared.setup.table
        )

    # The same table

    def change(
        self, edit: Callable[[Setup], Setup], then: Callable[[], None] = lambda: None
    ) -> None:
        try:
            setup = edit(self._wanted)
        except InputError as error:
            self.report_error(error)
            return
        if not setup.keeps_the_start_of(self._wanted):
            setup = replace(setup, start=None)
        earlier, self._wanted = self.prepared, setup

        def ready(prepared: PreparedSetup) -> None:
            self._show(prepared)
            then()

        only_tuned = earlier.serves(setup) and setup.axes == earlier.axes
        self._prepare(lambda: prepare(setup, earlier), ready, only_tuned or _is_small(setup))

    def set(self, **values: Any) -> None:
        self.change(lambda setup: setup.with_settings(values))

    def apply(self, remedy: Remedy) -> None:
        def train() -> None:
            if remedy.restart:
                self.reset()
            self.playback.play(True)

        if data := remedy.data:
            self.change(lambda setup: setup.with_remedy(data), then=train)
        else:
            self.change(lambda setup: setup.with_settings(remedy.changes), then=train)

    def apply_to_data(self, remedy: DataRemedy) -> None:
        """Make the change that answers a data check."""
        table, task = self.prepared.setup.table, self.prepared.setup.task
        if not remedy.needs_the_file:
            self.notify(None)  # it may count the features as they were
            self.change(lambda setup: setup.with_remedy(remedy))
        elif table.origin and not table.is_edited:
            changes = {**remedy.read_options, "roles": {task.target + 1: "target"}}
            self.open(table.origin.source, changed_read_options(table, changes), cut=task.cut)
        else:
            self.show_error("That changes how the file is read. Open the file itself again.")

    def show_edit(self, prepared: PreparedSetup, opening: Opening, is_dragging: bool) -> None:
        """To a scene made by hand, with no gap in the picture."""
        self.pins.end_race()
        self.playback.begin(opening, smoothly=True)
        self._adopt(prepared, is_dragging=is_dragging)
        (self.dragged if is_dragging else self.setup_changed).emit()
        self.frame_changed.emit()

    def enlarge(self, pair: Pair) -> None:
        """Put a panel of "All pairs" on the axes, with the run that it has."""
        setup = replace(self.prepared.setup, axes=pair)
        features = setup.features_for(pair)
        follower = self.frame.runs.get(features) if setup.on_pair and self.frame else None
        if follower is None or follower.snapshot.problem is self.prepared.problem:
            self.change(lambda wanted: replace(wanted, axes=pair))
            return
        self.pins.end_race()
        self.playback.promote(features)
        self._adopt(prepare(replace(setup, start=None), self.prepared, follower.snapshot.problem))
        self.setup_changed.emit()

    def follow_pairs(self, following: bool) -> None:
        """While "All pairs" is in sight, each of its panels may need a run of its own."""
        self._following, setup = following, self.prepared.setup
        pairs = self.prepared.pairs if following and setup.on_pair else ()
        self.playback.follow(tuple(map(setup.features_for, pairs)))

    # The same scene

    def train_or_pause(self) -> None:
        playing = self.activity != "training"
        if self.activity == "finished":
            self.reset()
        self.playback.play(playing)

    def reset(self) -> None:
        self.playback.begin(self.prepared.opening(self.pins.race))
        self.frame_changed.emit()

    def pin(self) -> None:
        with self.reporting_errors():
            self.pins.pin()

    def jump(self) -> None:
        with self.reporting_errors():
            self.playback.jump(self.optimum_task.to_jump_to())

    # Messages

    def notify(self, notice: Notice | None) -> None:
        self.notice = notice
        self.notice_changed.emit()

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Bad input in here becomes a message."""
        try:
            yield
        except InputError as error:
            self.report_error(error)

    def show_error(self, why: str) -> None:
        self.report_error(InputError(why))

    def report_error(
        self, error: InputError, review: tuple[Source, ReadOptions] | None = None
    ) -> None:
        self._wanted = self.prepared.setup
        self.notify(Notice(str(error), is_error=True, review=review))
        self.setup_changed.emit()

    @property
    def _has_ended(self) -> bool:
        return self.activity == "finished" and bool(self.frame and self.frame.tick)

    def _is_reload(self, source: Source, read_options: ReadOptions | None) -> bool:
        """Whether this is the current table's source, with other read options, rows or noise."""
        origin = self.prepared.setup.table.origin
        if origin is None:
            return False
        if isinstance(source, Shape) and isinstance(origin.source, Shape):
            return source.name == origin.source.name
        return read_options is not None and source == origin.source

    def _prepare(
        self, make: Callable[[], PreparedSetup], done: Callable[[PreparedSetup], None], quick: bool
    ) -> None:
        self.jobs.submit(_PREPARING, lambda _: make(), done, self.report_error, quick)

    def _show(
        self,
        prepared: PreparedSetup,
        opening: Opening | None = None,
        is_new_table: bool = False,
    ) -> None:
        earlier, setup = self.prepared, prepared.setup
        alpha_differs = setup.settings.alpha != earlier.setup.settings.alpha
        if opening is None and not prepared.continues(earlier):
            opening = prepared.opening()
        elif opening is None and self._has_ended and alpha_differs:
            self.pins.keep_as_previous()
            opening = prepared.opening()
        if opening:
            self.pins.end_race()
            self.playback.begin(opening)
        else:
            self.playback.update_settings(setup.settings, earlier.setup.settings)
        self._adopt(prepared, is_new_table)
        self.follow_pairs(self._following)
        was, now = earlier.problem.classes.column, prepared.problem.classes.column
        if self.notice and (self.notice.is_error or is_new_table or was.levels != now.levels):
            self.notify(None)
        if is_new_table:
            self.table_replaced.emit(earlier.setup.table)
        self.setup_changed.emit()

    def _adopt(
        self, prepared: PreparedSetup, is_new_table: bool = False, is_dragging: bool = False
    ) -> None:
        self.jobs.cancel(_PREPARING)
        self.setups_shown += not is_dragging
        if is_new_table:
            self.open_tables.swap(self.prepared.setup, prepared.setup.table)
        if prepared.problem is not self.prepared.problem:
            self.optimum_task.forget()
        self.prepared, self._wanted = prepared, prepared.setup
        self.selection.follow(prepared.problem, is_new_table)
        self.pins.follow(prepared, is_new_table)

    def _follow_frame(self) -> None:
        self.optimum_task.start_for(
            self.prepared.problem
        )  # only now, so that it never holds up the run
        setup = self.prepared.setup
        if self.frame and self.playback.is_settled and self._wanted is setup:
            # On the timeline, the controls show the settings of that moment.
            then = setup.as_of(self.frame.main.snapshot)
            if then.settings != setup.settings:
                self._adopt(replace(self.prepared, setup=then))
                self.setup_changed.emit()


def _is_small(setup: Setup) -> bool:
    return setup.table.n_rows * len(setup.table.columns) * setup.settings.degree**4 < _QUICK_CELLS
