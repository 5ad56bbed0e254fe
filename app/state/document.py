"""The window's work as an experiment: saving it, opening one, and what has not been saved."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from logreg_core.data.table import Table
from logreg_core.lessons import Lesson, ViewState
from logreg_core.live.opening import restore_run_state
from logreg_core.live.scene import PreparedSetup, prepare_saved
from logreg_core.live.takes import Pin
from logreg_core.messages import quoted
from logreg_core.saved.experiment import Experiment, SavedPin
from logreg_core.saved.reopening import open_experiment, reporting_damage
from logreg_core.saved.saving import save_experiment, what_is_saved
from logreg_core.saved.writing import check_output_path
from logreg_core.training.recording import Recording

from ..background import ProgressCallback
from .course import LessonPlayer
from .notice import Notice

_SAVING = "saving"


class UnsavedWork(NamedTuple):
    """What nothing but a saved file could bring back."""

    tables: frozenset[Table] = frozenset()
    runs: frozenset[Recording | None] = frozenset()  # those that the user pinned
    lesson: Lesson | None = None


def unsaved_work_in(experiment: Experiment) -> UnsavedWork:
    pins = tuple(pin for pin in experiment.pins if not pin.from_race)
    edited = frozenset(table for table in replace(experiment, pins=pins).tables if table.is_edited)
    runs = frozenset(pin.saved_run.recording for pin in pins)
    return UnsavedWork(edited, runs, experiment.lesson if experiment.lesson.scenes else None)


class Document(QObject):
    path_changed = Signal()  # opened or saved, as `path`
    interrupted = Signal(object)  # an opening, by new unsaved work; with a function to try again

    def __init__(self, player: LessonPlayer, view_state: Callable[[], ViewState]) -> None:
        super().__init__(player)
        self.session, self._player, self._view_state = player.session, player, view_state
        self.path: Path | None = None
        self._saved = UnsavedWork()
        self._tables: list[Table] = []  # those in the file
        self._stamp: object = None
        self.session.table_replaced.connect(self._leave_the_file)

    @property
    def experiment(self) -> Experiment:
        session = self.session
        pins = (
            SavedPin(p.name, p.colour, p.verdicts, p.is_automatic, p.saved_run)
            for p in session.pins.with_hidden
        )
        other_tables = tuple(session.open_tables.edited)
        return Experiment(
            session.saved_run,
            self._view_state(),
            tuple(pins),
            self._player.own,
            other_tables,
            session.pins.race,
        )

    @property
    def unsaved(self) -> list[str]:
        """In words."""
        now, saved = unsaved_work_in(self.experiment), self._saved
        is_saved = {
            "edited points": now.tables <= saved.tables,
            "pinned runs": now.runs <= saved.runs,
            "scenes": now.lesson in (None, saved.lesson),
        }
        return [what for what in is_saved if not is_saved[what]]

    @property
    def is_saving(self) -> bool:
        return self.session.jobs.progress(_SAVING) is not None

    @property
    def was_changed_elsewhere(self) -> bool:
        return self.path is not None and _stamp_of(self.path) not in (None, self._stamp)

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        if self.is_saving:
            self.session.notify(
                Notice("The last save is still being written. Save again after it.")
            )
            return
        experiment = self.experiment

        def work(_: ProgressCallback) -> None:
            check_output_path(path, experiment.tables, replace=True)
            save_experiment(experiment, path)

        def done(_: None) -> None:
            self._belong_to(path, experiment)
            self.session.notify(Notice(f"Saved {quoted(path.name)}. {what_is_saved(experiment)}"))
            then()

        self.session.jobs.submit(_SAVING, work, done, self.session.report_error)

    def open(self, path: Path, recovered: Callable[[], None] | None = None) -> None:
        """A copy that is `recovered` is no file of the user's, so its contents count as unsaved."""
        discarded = unsaved_work_in(self.experiment)

        def done(loaded: tuple[Experiment, PreparedSetup, list[Pin]]) -> None:
            if self.unsaved and unsaved_work_in(self.experiment) != discarded:
                # It is read again, since the answer may be to save over this very file.
                self.interrupted.emit(lambda: self.open(path, recovered))
                return
            experiment, prepared, pins = loaded
            self.session.show_saved_run(experiment.saved_run, prepared)
            self.session.open_tables.setups = list(experiment.other_tables)
            self.session.pins.resume(pins, experiment.race, experiment.saved_run.recording)
            self._player.adopt(experiment.lesson)
            self.session.setup_changed.emit()
            self._player.view_state_requested.emit(experiment.view_state)
            self._belong_to(None if recovered else path, self.experiment)
            if recovered:
                recovered()

        self.session.load(
            path, lambda on_progress: _loaded(path, on_progress), done, self.session.report_error
        )

    def _belong_to(self, path: Path | None, experiment: Experiment) -> None:
        self.path, self._tables, self._stamp = path, experiment.tables, path and _stamp_of(path)
        self._saved = unsaved_work_in(experiment) if path else UnsavedWork()
        self.path_changed.emit()

    def _leave_the_file(self, earlier: Table) -> None:
        """With other data on show, Save asks for a name, and does not put it in the old file."""
        self._tables.append(earlier)
        if self.path and self.session.prepared.setup.table not in self._tables:
            self.path = None
            self.path_changed.emit()
        if self.path is None:
            self._tables = []


def _stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _loaded(
    path: Path, on_progress: ProgressCallback
) -> tuple[Experiment, PreparedSetup, list[Pin]]:
    experiment = open_experiment(path, on_progress)
    with reporting_damage(path):
        # Each run is tried now, so that a bad one is refused with its file and not met later.
        runs = {
            saved_run: restore_run_state(saved_run)
            for saved_run in experiment.saved_runs
            if saved_run.recording
        }
        pins = [
            Pin(
                each.name,
                each.colour,
                each.saved_run.setup,
                runs[each.saved_run],
                each.verdicts,
                each.from_race,
            )
            for each in experiment.pins
        ]
        on_progress(0.9)
        return experiment, prepare_saved(experiment.saved_run), pins
